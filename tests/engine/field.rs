//! A verified engine with one map, whose alerts read as sentences.

use ninegrid::{Config, Engine, EntityDef, EntityId, MapDef, MapId, ViewMode};

pub struct Field {
    pub engine: Engine,
    pub map: MapId,
    names: Vec<&'static str>,
    ids: Vec<EntityId>,
    /// Every alert so far, with its tick.
    pub log: Vec<(u64, String)>,
}

pub fn def() -> EntityDef {
    EntityDef::new()
}

pub fn chaser() -> EntityDef {
    def().chase(true).speed(10.0)
}

impl Field {
    pub fn new(walls: &[[f32; 4]]) -> Self {
        Self::with(Config::new().threads(1).verify(true), walls)
    }

    pub fn with(config: Config, walls: &[[f32; 4]]) -> Self {
        let mut engine = Engine::new(config).unwrap();
        let map =
            MapDef::new([400.0; 2]).origin([-200.0; 2]).view(ViewMode::Off).walls(walls.iter().copied());
        Self {
            map: engine.add_map(map).unwrap(),
            engine,
            names: Vec::new(),
            ids: Vec::new(),
            log: Vec::new(),
        }
    }

    fn add(
        &mut self,
        name: &'static str,
        spawn: impl FnOnce(&mut Engine, MapId, u64) -> ninegrid::Result<EntityId>,
    ) -> EntityId {
        let id = spawn(&mut self.engine, self.map, self.names.len() as u64).unwrap();
        self.names.push(name);
        self.ids.push(id);
        id
    }

    pub fn monster(&mut self, name: &'static str, at: [f32; 2], def: EntityDef) -> EntityId {
        self.add(name, |engine, map, tag| engine.spawn_monster(map, at, def.tag(tag)))
    }

    pub fn player(&mut self, name: &'static str, at: [f32; 2], def: EntityDef) -> EntityId {
        self.add(name, |engine, map, tag| engine.spawn_player(map, at, def.tag(tag)))
    }

    pub fn object(&mut self, name: &'static str, at: [f32; 2], def: EntityDef) -> EntityId {
        self.add(name, |engine, map, tag| engine.spawn_object(map, at, def.tag(tag)))
    }

    pub fn at(&self, id: EntityId) -> [f32; 2] {
        self.engine.entity_info(id).unwrap().position
    }

    /// Runs a tick, sees that nobody walked through a wall, and returns its alerts.
    pub fn tick(&mut self) -> Vec<String> {
        let on_map = |engine: &Engine, id| {
            engine.entity_info(id).ok().filter(|info| info.map == self.map).map(|info| info.position)
        };
        let places: Vec<_> = self.ids.iter().map(|&id| on_map(&self.engine, id)).collect();
        let tick = self.engine.tick().unwrap();
        let sentence = |alert: &ninegrid::Alert| {
            let subject = alert
                .subject()
                .map(|subject| format!(" {}", self.names[subject.tag() as usize]))
                .unwrap_or_default();
            let reason = alert.reason().map(|reason| format!(" ({reason})")).unwrap_or_default();
            format!("{} {}{subject}{reason}", self.names[alert.observer().tag() as usize], alert.kind())
        };
        let alerts: Vec<String> = tick.alerts().map(sentence).collect();
        for ((&id, from), name) in self.ids.iter().zip(&places).zip(&self.names) {
            let Some((from, to)) = from.zip(on_map(&self.engine, id)) else { continue };
            let excused =
                self.engine.in_wall(self.map, from).unwrap() || alerts.contains(&format!("{name} home"));
            assert!(
                excused
                    || self.engine.route(self.map, from, to).unwrap() == Some(vec![to])
                    || self.engine.line_of_sight(self.map, from, to).unwrap(),
                "{name} went through a wall, from {from:?} to {to:?}"
            );
        }
        self.log.extend(alerts.iter().map(|alert| (tick.number(), alert.clone())));
        alerts
    }

    pub fn run(&mut self, ticks: u32) -> Vec<String> {
        (0..ticks).flat_map(|_| self.tick()).collect()
    }

    /// Runs until this alert, and returns all up to the end of its tick.
    pub fn until(&mut self, alert: &str) -> Vec<String> {
        let mut alerts = Vec::new();
        for _ in 0..2000 {
            alerts.extend(self.tick());
            if alerts.iter().any(|seen| seen == alert) {
                return alerts;
            }
        }
        panic!("never `{alert}`, only {alerts:?}");
    }

    pub fn tick_of(&self, alert: &str) -> u64 {
        self.log
            .iter()
            .find(|(_, seen)| seen == alert)
            .unwrap_or_else(|| panic!("no `{alert}` in {:?}", self.log))
            .0
    }
}
