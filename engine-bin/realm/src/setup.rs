//! A scenario, cut into its maps.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Result, bail};
use ninegrid::{Config, ErrorKind, Value};
use ninegrid_cli::input::{
    self, ByName, Catalog, Command, MapSpec, Name, Options, Problem, Problems, Scenario, Spawn, Timed,
};
use ninegrid_cli::session::{Refused, Session};
use ninegrid_cli::text::quoted;

/// Leaves room for its escaped form in a subject.
pub const LONGEST_NAME: usize = 64;

/// What all nodes of a realm must agree on, besides the scenario.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Output {
    /// Also publish `moved` events: the new places that clients must be sent
    #[arg(long)]
    pub moves: bool,
    /// Publish each client's frame, in place of `appear` and `disappear` events
    #[arg(long)]
    pub frames: bool,
}

pub struct MapSetup {
    map: MapSpec,
    pub spawns: Vec<Spawn>,
    /// In order of tick.
    commands: Vec<Timed>,
}

pub struct RealmSetup {
    pub maps: BTreeMap<Name, MapSetup>,
    pub tick_rate: f64,
    pub output: Output,
    /// Of the files and the output; and the one that its streams have if they were made with `--no-queries`, by 0.2.
    pub fingerprints: [u32; 2],
    seed: u64,
    pub catalog: Catalog,
}

impl RealmSetup {
    /// The result is whole only if `problems` has no error.
    pub fn load(file: &Path, output: Output, problems: &mut Problems) -> Self {
        let mut scenario = input::load(file, &Options::default(), problems);
        if !scenario.tracks.is_empty() || scenario.maps.is_empty() {
            problems.push(Problem::of_file(file, "a realm needs a map, and takes no traces"));
        }
        let mut contents = Vec::new();
        for file in &scenario.files {
            contents.extend(problems.ok(std::fs::read(file).map_err(|error| Problem::of_file(file, error))));
        }
        let fingerprints = [0, 1].map(|refused_queries| {
            let mut hasher = crc32fast::Hasher::new();
            hasher.update(&[u8::from(output.moves) | u8::from(output.frames) << 1, refused_queries]);
            for bytes in &contents {
                hasher.update(bytes);
            }
            hasher.finalize()
        });
        let Scenario { tick_rate, seed, .. } = scenario;
        let catalog = scenario.catalog.clone();
        let mut setup = Self { maps: BTreeMap::new(), tick_rate, output, fingerprints, seed, catalog };

        // Building it whole finds what no single map would, such as one name on two.
        let whole =
            Scenario { maps: scenario.maps.clone(), spawns: scenario.spawns.clone(), ..setup.blank() };
        Session::new(whole, setup.config(""), problems, |_, _| {});
        for map in scenario.maps.drain(..) {
            if map.name.len() > LONGEST_NAME {
                problems.push(
                    map.place.error(format!("in a realm, a map's name has at most {LONGEST_NAME} bytes")),
                );
            }
            setup.maps.insert(map.name.clone(), MapSetup { map, spawns: Vec::new(), commands: Vec::new() });
        }
        if problems.errors == 0 {
            setup.deal(scenario, problems);
        }
        setup
    }

    /// A command goes to the map on which the scenario last put the entity that it names.
    fn deal(&mut self, Scenario { spawns, mut commands, catalog, .. }: Scenario, problems: &mut Problems) {
        let (only, mut homes) =
            (self.maps.keys().next().filter(|_| self.maps.len() == 1).cloned(), HashMap::new());
        let settle = |homes: &mut HashMap<Name, Name>, spawn: &Spawn| {
            let map = spawn.map.clone().or(only.clone())?;
            homes.extend(spawn.names().map(|name| (name, map.clone())));
            Some(map)
        };
        for spawn in spawns {
            if let Some(map_setup) = settle(&mut homes, &spawn).and_then(|map| self.maps.get_mut(&map)) {
                map_setup.spawns.push(spawn);
            }
        }
        let mut parents: HashMap<Name, Name> = HashMap::new();
        while let Some(timed) = commands.next_until(u64::MAX, &catalog).and_then(|next| problems.ok(next)) {
            match &timed.command {
                Command::Other(ByName::Attach { child: name, parent: to, .. })
                    if homes.get(name).zip(homes.get(to)).is_some_and(|(one, other)| one != other) =>
                {
                    problems.push(timed.place.error("in a realm, `attach` needs both on one map"))
                }
                Command::Other(ByName::Attach { child: name, parent: to, .. }) => {
                    _ = parents.insert(name.clone(), to.clone())
                }
                Command::Other(ByName::Detach { child: name }) => _ = parents.remove(name),
                Command::Other(ByName::Despawn { entity: name }) => {
                    parents.retain(|child, parent| child != name && parent != name)
                }
                Command::Other(ByName::Move { entity: name, map: Some(Some(to)), .. }) => {
                    let children = parents.iter().filter(|(_, parent)| *parent == name);
                    homes.extend(children.map(|(child, _)| (child.clone(), to.clone())));
                }
                _ => {}
            }
            let map = match &timed.command {
                Command::AddMap(_) | Command::Other(ByName::RemoveMap { .. }) => {
                    problems.push(
                        timed.place.error("a realm has the maps that its scenario declares, and no others"),
                    );
                    continue;
                }
                Command::Spawn(spawn) => settle(&mut homes, spawn),
                Command::Other(ByName::Move { entity: name, map: Some(Some(to)), .. }) => {
                    homes.insert(name.clone(), to.clone())
                }
                Command::Other(ByName::Wall { map, .. } | ByName::Noise { map, .. }) => map.clone(),
                other => other.names().0.first().and_then(|&name| homes.get(name)).cloned(),
            };
            match map.or(only.clone()).and_then(|map| self.maps.get_mut(&map)) {
                Some(map_setup) => map_setup.commands.push(timed),
                None => problems
                    .push(timed.place.error("the scenario does not say which map this command is for")),
            }
        }
    }

    fn blank(&self) -> Scenario {
        Scenario {
            tick_rate: self.tick_rate,
            seed: self.seed,
            catalog: self.catalog.clone(),
            ..Scenario::default()
        }
    }

    /// The maps run side by side, so only where they are few does each have threads for every core.
    fn config(&self, map: &str) -> Config {
        let cores = crate::cores::count().min(64);
        let threads = (8 * cores / self.maps.len().max(1)).clamp(1, cores) as u8;
        let Output { moves, frames } = self.output;
        Config::new()
            .threads(threads)
            .salt(crc32fast::hash(map.as_bytes()).into())
            .updates(moves)
            .frames(frames)
    }

    pub fn begin(&self, map: &str) -> Result<Session> {
        let (MapSetup { map, spawns, .. }, mut problems) = (&self.maps[map], Problems::default());
        let scenario = Scenario { maps: vec![map.clone()], spawns: spawns.clone(), ..self.blank() };
        match Session::new(scenario, self.config(&map.name), &mut problems, |_, _| {}) {
            Some(session) if problems.errors == 0 => Ok(session),
            _ => bail!(String::from_iter(problems.drain().map(|problem| problem.render(false)))),
        }
    }

    pub fn resume(&self, map: &str, save: &[u8]) -> Result<Session> {
        Session::resume_from(self.blank(), self.config(map), save).map_err(anyhow::Error::from_boxed)
    }

    pub fn commands(&self, map: &str, tick: u64) -> impl Iterator<Item = &Timed> + use<'_> {
        let commands = &self.maps[map].commands;
        commands[commands.partition_point(|timed| timed.tick < tick)..]
            .iter()
            .take_while(move |timed| timed.tick == tick)
    }

    /// The low and the high corner.
    pub fn bounds(&self, map: &str) -> Option<[[f32; 2]; 2]> {
        let point = |key| {
            self.maps.get(map)?.map.def.settings().find_map(|(setting, value)| match value {
                Value::Point(point) if setting.key() == key => Some(point),
                _ => None,
            })
        };
        let ([x, y], [width, height]) = (point("origin")?, point("size")?);
        Some([[x, y], [x + width, y + height]])
    }

    /// The map that an entity leaves must check this, since the other cannot send it back.
    pub fn check_place(&self, map: &str, [x, y]: [f32; 2]) -> Result<(), Refused> {
        let unknown = || {
            Refused::new(ErrorKind::UnknownMap, input::unknown_map(map, self.maps.keys().map(|name| &**name)))
        };
        let [low, high] = self.bounds(map).ok_or_else(unknown)?;
        if (low[0]..=high[0]).contains(&x) && (low[1]..=high[1]).contains(&y) {
            return Ok(());
        }
        Err(Refused::new(
            ErrorKind::OffMap,
            format!("[{x}, {y}] is off the map {}, which covers {low:?} to {high:?}", quoted(map)),
        ))
    }
}
