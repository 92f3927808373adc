//! A scenario on an engine: names for its handles, and its commands and traces in their ticks.

mod commands;
mod extras;
mod hosted;
mod log;
mod names;
mod places;
mod queries;
mod refused;
mod saving;
mod stored;
mod travel;
mod v1;

use ninegrid::{Config, Engine, EntityDef, EntityId, EntityKind, Tick};

pub use names::Names;
pub use queries::with_keys;
pub use refused::Refused;
pub use saving::{begin_save, is_save};
pub use travel::Travellers;

use crate::input::{
    Catalog, Command, MapSpec, Name, Problem, Problems, RecordedLog, Scenario, Spawn, Timed, Timeline, Track,
    check_total, pose,
};
use crate::text::quoted;

/// A recorded player on its way.
struct Playback {
    track: Track,
    /// The first row whose tick has not passed.
    next: usize,
    player: Option<EntityId>,
}

pub struct Session {
    pub engine: Engine,
    pub names: Names,
    pub catalog: Catalog,
    pub tick_rate: f64,
    /// How many ticks the scenario asks for.
    pub ticks: u64,
    /// The tick that commands are now for.
    pub next_tick: u64,
    /// Commands of the scenario and its logs that could not be carried out, until they are taken.
    pub refusals: Vec<Problem>,
    /// Of the declared maps, for `check`.
    pub map_warnings: Vec<Problem>,
    /// Goes up with every change of walls.
    pub wall_edits: u64,
    /// Those whose settings a command of the latest tick may have changed.
    pub edited: Vec<Name>,
    pub seed: u64,
    /// What a pipe, or the log of an earlier one, has commanded for the coming tick, as the lines of that log.
    pub given: Vec<String>,
    /// The logs of `pipe --record` among its inputs.
    pub recorded_logs: Vec<RecordedLog>,
    replay: Option<ninegrid::Replay>,
    commands: Timeline,
    /// How many of those the coming tick has had, besides what is `given`.
    commands_done: usize,
    playbacks: Vec<Playback>,
    tick_begun: bool,
    /// A monster has wanted to ask the host.
    has_asked: bool,
    /// The first spawn that had to go to the nearest open tiles, and how many did.
    displaced: Option<(crate::input::Place, u64)>,
}

impl Session {
    /// Makes the maps and spawns the declared entities. `spawned` is shown each with its declaration.
    pub fn new(
        mut scenario: Scenario,
        config: Config,
        problems: &mut Problems,
        mut spawned: impl FnMut(&Spawn, EntityId),
    ) -> Option<Self> {
        let config = config.tick_rate(scenario.tick_rate).seed(scenario.seed);
        let engine = problems.ok(Engine::new(config).map_err(|error| Problem::general(error.to_string())))?;
        let (maps, spawns) = (std::mem::take(&mut scenario.maps), std::mem::take(&mut scenario.spawns));
        let mut session = Self::on(engine, scenario);
        let errors_before = problems.errors;
        maps.iter().for_each(|map| _ = problems.ok(session.add_map(map).map_err(|(_, problem)| problem)));
        session.map_warnings.extend(maps.iter().flat_map(MapSpec::warnings));
        problems.ok(check_total(&spawns))?;
        let maps_failed = problems.errors > errors_before || errors_before > 0;
        for spawn in spawns {
            // A map that failed has been reported, and need not be again for all that is on it.
            if problems.is_hopeless() || maps_failed && session.names.map(spawn.map.as_deref()).is_err() {
                continue;
            }
            let outcome = session.spawn(&spawn, |id| spawned(&spawn, id));
            problems.ok(outcome.map_err(|cause| spawn.blame(&cause)));
        }
        session.check_tracks(problems);
        if let Some((place, count)) = session.displaced.take() {
            problems.push(ninegrid_world::scatter::displaced(&place, count));
        }
        Some(session)
    }

    fn on(
        engine: Engine,
        Scenario { tick_rate, ticks, seed, catalog, tracks, commands, recorded_logs, .. }: Scenario,
    ) -> Self {
        Self {
            names: Names::default(),
            next_tick: 1,
            refusals: Vec::new(),
            map_warnings: Vec::new(),
            wall_edits: 0,
            edited: Vec::new(),
            given: Vec::new(),
            commands_done: 0,
            replay: None,
            recorded_logs,
            playbacks: tracks.into_iter().map(|track| Playback { track, next: 0, player: None }).collect(),
            tick_begun: false,
            has_asked: false,
            displaced: None,
            engine,
            commands,
            catalog,
            tick_rate,
            ticks,
            seed,
        }
    }

    fn check_tracks(&self, problems: &mut Problems) {
        for Playback { track, .. } in &self.playbacks {
            if self.names.entity(&track.name).is_ok() {
                problems
                    .push(track.rows[0].place.error(format!("the name {} is taken", quoted(&track.name))));
            }
            for row in &track.rows {
                let on_map = self.names.map(Some(&row.map)).ok().map(|map| self.engine.in_wall(map, row.at));
                let height = row.z.map(|z| EntityDef::new().z(z).check(EntityKind::Player));
                if let Some(error) = on_map.and_then(Result::err).or(height.and_then(Result::err))
                    && !problems.is_hopeless()
                {
                    problems.push(row.place.error(error.to_string()));
                }
            }
        }
    }

    pub fn has_commands(&self) -> bool {
        !self.commands.is_empty()
    }

    /// Takes out the next command that has not been applied.
    pub fn take_pending(&mut self) -> Option<Timed> {
        self.commands.next_until(u64::MAX, &self.catalog)?.ok()
    }

    /// The names of recorded players, and the last tick in which one moves.
    pub fn recorded(&self) -> impl Iterator<Item = (&str, u64)> {
        self.playbacks
            .iter()
            .filter_map(|playback| Some((&*playback.track.name, playback.track.rows.last()?.tick)))
    }

    /// Applies the traces and commands of the coming tick, once. Other commands come after them.
    fn begin_tick(&mut self) {
        if !std::mem::replace(&mut self.tick_begun, true) {
            self.edited.clear();
            self.play_traces();
        }
        while let Some(next) = self.commands.next_until(self.next_tick, &self.catalog) {
            let source = next.as_ref().ok().map(|timed| &timed.place.source);
            match source.filter(|source| self.recorded_logs.iter().any(|log| log.name == source.name)) {
                Some(line) => self.given.push(line.text.trim_start_matches('\u{FEFF}').into()),
                None => self.commands_done += 1,
            }
            let outcome = next.and_then(|Timed { tick, command, place }| {
                self.carry_out(&command).map_err(|cause| {
                    place.error(format!("command refused in tick {tick}: {cause}")).warning()
                })
            });
            self.refusals.extend(outcome.err());
        }
    }

    fn play_traces(&mut self) {
        let mut playbacks = std::mem::take(&mut self.playbacks);
        playbacks.retain_mut(|playback| {
            let played = self.play(playback);
            let row = &playback.track.rows[playback.next.min(playback.track.rows.len() - 1)];
            self.refusals.extend(played.as_ref().err().map(|cause| {
                row.place.error(format!("the trace stops in tick {}: {cause}", self.next_tick)).warning()
            }));
            played.is_ok() && playback.next < playback.track.rows.len()
        });
        self.playbacks = playbacks;
    }

    fn play(&mut self, playback: &mut Playback) -> Result<(), Refused> {
        let (Track { name, rows }, tick) = (&playback.track, self.next_tick);
        let (ahead, behind) = (&rows[playback.next], playback.next.checked_sub(1).map(|index| &rows[index]));
        let (at, z) = match behind {
            _ if ahead.tick == tick => (ahead.at, ahead.z),
            Some(behind) if behind.map == ahead.map => {
                let share = (tick - behind.tick) as f64 / (ahead.tick - behind.tick) as f64;
                let between = |(from, to): (f32, f32)| {
                    (f64::from(from) + (f64::from(to) - f64::from(from)) * share) as f32
                };
                (
                    [0, 1].map(|axis| between((behind.at[axis], ahead.at[axis]))),
                    behind.z.zip(ahead.z).map(between),
                )
            }
            _ => return Ok(()),
        };
        let map = self.names.map(Some(&ahead.map))?;
        match playback.player {
            Some(player) => {
                self.engine.move_to_map(player, map, pose(at, z))?;
            }
            None => {
                playback.player = Some(self.spawn_one(
                    EntityKind::Player,
                    name.clone(),
                    map,
                    pose(at, z),
                    EntityDef::new(),
                )?)
            }
        }
        playback.next += usize::from(ahead.tick == tick);
        Ok(())
    }

    /// Carries out a command in the coming tick, or says why not and changes nothing.
    pub fn apply(&mut self, command: &Command) -> Result<(), Refused> {
        self.begin_tick();
        self.carry_out(command)
    }

    /// Runs a tick. Its tags can be turned into names until the next one is run.
    pub fn tick(&mut self) -> Result<Tick, Refused> {
        self.begin_tick();
        let tick = match self.replay_tick().unwrap_or_else(|| self.engine.tick()) {
            Err(refusal) if refusal.setting() == Some("ask_host") => {
                if !std::mem::replace(&mut self.has_asked, true) {
                    ::log::warn!(
                        "a monster has ask_host, and here is no host to ask, so its lines count as clear"
                    );
                }
                self.engine.tick_with(|_| true)
            }
            outcome => outcome,
        };
        let tick = tick.map_err(|error| {
            Refused::new(
                error.kind(),
                format!("tick {}: {}", self.next_tick, self.names.spell_out_tags(&error.to_string())),
            )
        })?;
        self.names.end_tick();
        self.given.clear();
        self.next_tick += 1;
        self.tick_begun = false;
        self.commands_done = 0;
        Ok(tick)
    }
}
