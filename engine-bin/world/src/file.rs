//! A world's files once they are read, and putting what they hold into an engine.

use std::fmt;

use ninegrid::calls::Asking;
use ninegrid::{Added, Command, Config, Engine, EntityId, ErrorKind, MapDef, MapId, Pose};

use crate::contents::{Map, Spawn, Spawned};
use crate::error::Error;
use crate::input::{self, Catalog};
use crate::scatter::Scatter;

/// The maps and spawns of a file, and of the files that it names. One can fill any number of engines and instances.
pub struct WorldFile {
    pub(crate) tick_rate: f64,
    pub(crate) seed: u64,
    pub(crate) first_tag: u64,
    pub(crate) maps: Vec<Map>,
    pub(crate) spawns: Vec<Spawn>,
    pub(crate) warnings: Vec<String>,
    pub(crate) declarations: Vec<input::Spawn>,
    pub(crate) catalog: Catalog,
}

pub(crate) fn spawn_at(engine: &mut Engine, spawn: &Spawn, map: MapId, at: Pose) -> Result<EntityId, Error> {
    match engine.apply(Command::Spawn { kind: spawn.entity_kind, map, at, def: spawn.def(engine.up()) })? {
        Added::Entity(entity) => Ok(entity),
        _ => unreachable!("a spawn adds an entity"),
    }
}

impl WorldFile {
    /// A config with a scenario's `tick_rate` and `seed`, and with the grounds that saves of its maps need.
    pub fn config(&self) -> Config {
        let mut config = Config::new().tick_rate(self.tick_rate).seed(self.seed);
        for landscape in self.catalog.landscapes.values() {
            config = config.ground(landscape.ground.clone());
        }
        config
    }

    /// In the order of the file.
    pub fn maps(&self) -> &[Map] {
        &self.maps
    }

    /// In the order of their tags.
    pub fn spawns(&self) -> &[Spawn] {
        &self.spawns
    }

    /// The spawn with this tag, if the file has one.
    pub fn spawn_of(&self, tag: u64) -> Option<&Spawn> {
        self.spawns.get(usize::try_from(tag.checked_sub(self.first_tag)?).ok()?)
    }

    /// What in the files may not mean what it says, each with its place.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Adds every map and spawns every entity, just where `ninegrid run` does. Called again, it makes another instance.
    ///
    /// # Errors
    /// If the engine is full or has failed.
    pub fn spawn_all(&self, engine: &mut Engine) -> Result<Spawned, Error> {
        self.spawn_all_with(engine, |map| map.def.clone())
    }

    /// Like [`spawn_all`](Self::spawn_all), with a def of your own for each map: `|map| map.def.clone().view_radius(12.0)`.
    ///
    /// # Errors
    /// Also if the engine refuses such a def, or an entity on it.
    pub fn spawn_all_with(
        &self,
        engine: &mut Engine,
        def_of: impl FnMut(&Map) -> MapDef,
    ) -> Result<Spawned, Error> {
        let mut spawned = Spawned::default();
        let Err(error) = self.add_to(engine, def_of, &mut spawned) else { return Ok(spawned) };
        // What comes and goes within a tick makes no event.
        for entity in spawned.entities {
            engine.despawn(entity)?;
        }
        for map in spawned.maps {
            engine.remove_map(map)?;
        }
        Err(error)
    }

    fn add_to(
        &self,
        engine: &mut Engine,
        mut def_of: impl FnMut(&Map) -> MapDef,
        spawned: &mut Spawned,
    ) -> Result<(), Error> {
        for map in &self.maps {
            spawned.maps.push(engine.add_map(def_of(map))?);
        }
        for spawn in &self.spawns {
            let at = Pose::new(spawn.place(engine.up()));
            spawned.entities.push(spawn_at(engine, spawn, spawned.maps[spawn.map], at)?);
        }
        Ok(())
    }

    /// Spawns the entity with this tag anew: at its place, or at a new one in its area. `map` is the engine's id for
    /// its map. An earlier one that is still there stays.
    ///
    /// # Errors
    /// If the file has no such tag, if its area has no open place, or if the engine refuses it.
    pub fn respawn(&self, engine: &mut Engine, tag: u64, map: MapId) -> Result<EntityId, Error> {
        let at = Pose::new(self.new_place(engine, tag, map)?);
        spawn_at(engine, self.known(tag)?, map, at)
    }

    /// Where [`respawn`](Self::respawn) would put it before the next tick, in the engine's order.
    ///
    /// # Errors
    /// As for that.
    pub fn new_place(&self, engine: &Engine, tag: u64, map: MapId) -> Result<[f32; 3], Error> {
        let spawn = self.known(tag)?;
        if spawn.area.is_none() {
            return Ok(spawn.place(engine.up()));
        }
        let number = (tag - self.first_tag) as u32 + 1;
        let alone = input::Spawn {
            numbers: Some(number..number + 1),
            ..self.declarations[spawn.declaration].clone()
        };
        let tick = Asking::new(engine).latest().tick() + 1;
        let scatter = Scatter { engine, map, catalog: &self.catalog, seed: self.seed, tick };
        let pose = scatter.places(&alone)?.poses[0];
        Ok(crate::contents::in_order(engine.up(), pose.at, pose.z.unwrap_or(spawn.z)))
    }

    fn known(&self, tag: u64) -> Result<&Spawn, Error> {
        self.spawn_of(tag).ok_or_else(|| {
            let message = format!(
                "the file has no spawn with the tag {tag}; it has {}, from the tag {}",
                self.spawns.len(),
                self.first_tag
            );
            Error::Spawn(ErrorKind::InvalidValue, message)
        })
    }

    /// For the bindings: whether this warning of an engine is among the file's own.
    #[doc(hidden)]
    pub fn has_warned(&self, warning: &str) -> bool {
        let sentence = warning.split_once(": ").map_or(warning, |(_, sentence)| sentence);
        self.warnings.iter().any(|own| own.ends_with(sentence))
    }

    /// For the bindings, which have no `Config`: the tick rate, the seed and the grounds.
    #[doc(hidden)]
    pub fn engine_settings(&self) -> (f64, u64, impl Iterator<Item = &input::Landscape>) {
        (self.tick_rate, self.seed, self.catalog.landscapes.values().map(|it| &**it))
    }
}

impl fmt::Debug for WorldFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "WorldFile with {} maps and {} spawns", self.maps.len(), self.spawns.len())
    }
}
