//! Reading a world's files, and trying them on an engine, which finds the first places and the last errors.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use ninegrid::{Engine, ErrorKind, MapId, calls};

use crate::contents::{Map, Spawn};
use crate::error::Error;
use crate::file::{WorldFile, spawn_at};
use crate::input::{self, Name, Options, Problem, Problems, Scenario, Spot, check_total, choose_map};
use crate::scatter::{Scatter, displaced};
use crate::text::quoted;

impl WorldFile {
    /// Reads a scenario (`.toml`), a Tiled map, a spawn table, a Moving AI grid, a mesh, a navmesh or a baked level. A
    /// mesh is baked here. Warnings go to the log too.
    ///
    /// # Errors
    /// [`Error::File`], with every problem that was found.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with_tags(path, 1)
    }

    /// Like [`open`](Self::open), with tags that count from `first_tag` and not from 1. Give each file of an engine a
    /// range of its own.
    ///
    /// # Errors
    /// Also if `first_tag` is over 2^52.
    pub fn open_with_tags(path: impl AsRef<Path>, first_tag: u64) -> Result<Self, Error> {
        // So that JavaScript holds every tag exactly.
        if first_tag > 1 << 52 {
            let message = format!("the first tag is {first_tag}, and may be at most 2^52");
            return Err(Error::Spawn(ErrorKind::InvalidValue, message));
        }
        let path = path.as_ref();
        let mut problems = Problems::default();
        let scenario = input::load(path, &Options { is_for_host: true, ..Options::default() }, &mut problems);
        if !scenario.commands.is_empty() || !scenario.tracks.is_empty() {
            let message = "its commands and traces are left out; only the command line plays those";
            problems.push(Problem::of_file(path, message).warning());
        }
        let mut file = None;
        if problems.errors == 0 {
            file = Trial::run(scenario, first_tag, &mut problems)?;
        }
        let (errors, warnings): (Vec<_>, Vec<_>) = problems.drain().partition(Problem::is_error);
        let lines = |problems: Vec<Problem>| Vec::from_iter(problems.iter().map(Problem::one_line));
        let Some(mut file) = file else { return Err(Error::File(lines(errors).join("\n"))) };
        file.warnings = lines(warnings);
        for warning in &file.warnings {
            log::warn!("{warning}");
        }
        Ok(file)
    }
}

struct Trial<'a> {
    file: WorldFile,
    engine: Engine,
    /// By name: each map's index in the file, and its id in the engine.
    maps: HashMap<Name, (usize, MapId)>,
    problems: &'a mut Problems,
    warned_of: BTreeSet<String>,
    /// The declarations that had to go to the nearest open tiles.
    displaced: Vec<input::Place>,
}

impl<'a> Trial<'a> {
    /// None, if it has found an error.
    fn run(
        mut scenario: Scenario,
        first_tag: u64,
        problems: &'a mut Problems,
    ) -> Result<Option<WorldFile>, Error> {
        let file = WorldFile {
            first_tag,
            tick_rate: scenario.tick_rate,
            seed: scenario.seed,
            catalog: std::mem::take(&mut scenario.catalog),
            maps: Vec::new(),
            spawns: Vec::new(),
            warnings: Vec::new(),
            declarations: Vec::new(),
        };
        let mut engine = Engine::new(file.config().threads(1))?;
        // They are asked for below, where their places are known.
        calls::keep_warnings(&mut engine);
        let mut trial = Self {
            file,
            engine,
            maps: HashMap::new(),
            problems,
            warned_of: BTreeSet::new(),
            displaced: Vec::new(),
        };
        for spec in &scenario.maps {
            let own = scenario.own_of_maps.remove(&spec.name).unwrap_or_default();
            let added = trial.add_map(spec, own);
            trial.problems.ok(added);
        }
        trial.problems.ok(check_total(&scenario.spawns));
        if trial.problems.errors > 0 {
            return Ok(None);
        }
        for (index, declaration) in scenario.spawns.iter().enumerate() {
            if let Err(cause) = trial.spawn(index, declaration) {
                trial.problems.push(declaration.blame(&cause));
            }
            if trial.problems.is_hopeless() {
                break;
            }
        }
        if let Some(first) = trial.displaced.first() {
            trial.problems.push(displaced(first, trial.displaced.len() as u64));
        }
        trial.file.declarations = scenario.spawns;
        Ok((trial.problems.errors == 0).then_some(trial.file))
    }

    fn add_map(&mut self, spec: &input::MapSpec, own: input::OwnOfMap) -> Result<(), Problem> {
        if self.maps.contains_key(&spec.name) {
            return Err(spec.place.error(format!("the map name {} is taken", quoted(&spec.name))));
        }
        let id = self.engine.add_map(spec.def.clone()).map_err(|error| spec.blame(&error))?;
        self.maps.insert(spec.name.clone(), (self.file.maps.len(), id));
        self.file.maps.push(Map {
            name: spec.name.to_string(),
            def: spec.def.clone(),
            bounds: self.engine.map_info(id).map_err(|error| spec.blame(&error))?.bounds,
            properties: own.properties,
            markers: own.markers,
        });
        for warning in spec.warnings() {
            self.problems.push(warning);
        }
        Ok(())
    }

    fn spawn(&mut self, index: usize, declaration: &input::Spawn) -> Result<(), Error> {
        let names = self.file.maps.iter().map(|map| map.name.as_str());
        let (map, id) = choose_map(declaration.map.as_deref(), names, |name| self.maps.get(name).copied())
            .map_err(Error::File)?;
        let scatter = Scatter {
            engine: &self.engine,
            map: id,
            catalog: &self.file.catalog,
            seed: self.file.seed,
            tick: 1,
        };
        let places = scatter.places(declaration)?;
        if places.is_displaced {
            self.displaced.push(declaration.place.clone());
        }
        let own = declaration.own.clone().unwrap_or_default();
        let kind = own.kind.unwrap_or_else(|| declaration.kind.name().into());
        let area = area_around(&declaration.spot);
        let is_like_the_last =
            self.file.spawns.last().is_some_and(|it| it.map == map && it.def == declaration.def);
        for (number, (name, pose)) in declaration.names().zip(places.poses).enumerate() {
            let mut spawn = Spawn {
                tag: self.file.first_tag + self.file.spawns.len() as u64,
                name: name.to_string(),
                kind: kind.clone(),
                entity_kind: declaration.kind,
                map,
                at: pose.at,
                z: 0.0,
                area,
                properties: own.properties.clone(),
                def: declaration.def.clone(),
                declaration: index,
            };
            let entity = spawn_at(&mut self.engine, &spawn, id, pose)?;
            spawn.z = self.engine.entity_info(entity)?.z;
            self.file.spawns.push(spawn);
            if number == 0 && !is_like_the_last {
                self.warn(declaration, calls::warnings_of(&self.engine, entity)?);
            }
        }
        Ok(())
    }

    /// Each sentence once, so that a table cannot flood the host.
    fn warn(&mut self, declaration: &input::Spawn, warnings: Vec<String>) {
        for warning in warnings {
            if self.warned_of.insert(warning.clone()) {
                self.problems.push(declaration.blame(&warning).warning());
            }
        }
    }
}

fn area_around(spot: &Spot) -> Option<[f32; 4]> {
    let Spot::Among { areas, .. } = spot else { return None };
    let mut around = [f32::MAX, f32::MAX, f32::MIN, f32::MIN];
    for &[x, y] in areas.as_flattened().as_chunks().0 {
        around = [around[0].min(x), around[1].min(y), around[2].max(x), around[3].max(y)];
    }
    (around[..2] != around[2..]).then_some(around)
}
