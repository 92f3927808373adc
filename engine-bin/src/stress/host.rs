//! An engine that is fed a workload through the public API. Tags are the workload's numbers.

use ninegrid::{Config, Engine, EntityDef, EntityId, MapDef, MapId, Result, Tick};

use super::workload::{Replacement, SIGHT_RADIUS, VIEW_RADIUS, Workload, ZONE_SIZE};

/// What is asked of a workload. Its radii are sharp, as those of the peers are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// Sight, and view by radius.
    Both,
    /// Those, and updates: what a server runs.
    Serve,
    /// View by zones with updates. The monsters are spawned as objects, which is how a host turns sight off.
    Zones,
}

impl Job {
    pub fn name(self) -> &'static str {
        ["both", "serve", "zones"][self as usize]
    }

    pub fn map(self, size: [f32; 2]) -> MapDef {
        let map = MapDef::new(size);
        if self == Self::Zones {
            map.zone_size(ZONE_SIZE)
        } else {
            map.view_radius(VIEW_RADIUS).view_margin(0.0)
        }
    }
}

pub struct Host {
    pub engine: Engine,
    pub maps: Vec<MapId>,
    job: Job,
    pub ids: Vec<EntityId>,
}

impl Host {
    pub fn new(workload: &Workload, job: Job, config: Config) -> Result<Self> {
        Self::with(workload, job, config, &[job.map([workload.spec.side; 2])], |_, def| def)
    }

    /// Deals the entities over the maps in turn, with settings that `dress` may add to.
    pub fn with(
        workload: &Workload,
        job: Job,
        config: Config,
        maps: &[MapDef],
        dress: impl Fn(u32, EntityDef) -> EntityDef,
    ) -> Result<Self> {
        let mut engine = Engine::new(config.updates(job != Job::Both))?;
        let maps = maps.iter().map(|def| engine.add_map(def.clone())).collect::<Result<_>>()?;
        let mut host = Self { engine, maps, job, ids: Vec::with_capacity(workload.ids()) };
        for (id, &at) in (0..).zip(&workload.start) {
            let def = dress(id, EntityDef::new());
            let entity = match (id as usize) < workload.spec.players {
                true => host.engine.spawn_player(host.map_of(id), at, def.tag(id.into()))?,
                false => host.spawn_monster(id, at, def)?,
            };
            host.ids.push(entity);
        }
        // Spare numbers get their real handle when they are spawned.
        host.ids.extend_from_within(..workload.ids() - workload.start.len());
        Ok(host)
    }

    fn map_of(&self, id: u32) -> MapId {
        self.maps[id as usize % self.maps.len()]
    }

    pub fn spawn_monster(&mut self, id: u32, at: [f32; 2], def: EntityDef) -> Result<EntityId> {
        let (map, def) = (self.map_of(id), def.tag(id.into()));
        match self.job {
            Job::Zones => self.engine.spawn_object(map, at, def),
            _ => self.engine.spawn_monster(map, at, def.radius(SIGHT_RADIUS).lose_radius(0.0)),
        }
    }

    /// Hands over the workload's current tick, and runs it.
    pub fn tick(&mut self, workload: &Workload) -> Result<Tick> {
        for &(id, to) in &workload.moves {
            self.engine.move_to(self.ids[id as usize], to)?;
        }
        for &Replacement { old, new, at } in &workload.replacements {
            self.engine.despawn(self.ids[old as usize])?;
            self.ids[new as usize] = self.spawn_monster(new, at, EntityDef::new())?;
        }
        self.engine.tick()
    }
}
