//! The arguments that name a world, which most commands share.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use encoding_rs::Encoding;
use ninegrid::{Config, EntityId, EntityKind};

use super::{Failure, show, show_all};
use crate::input::{self, Mapping, Options, Problem, Problems, Scenario, Source, Spawn, TimeUnit, Up};
use crate::output::check_outputs;
use crate::session::{Session, is_save};

#[derive(Args)]
pub struct WorldArgs {
    /// A scenario (.toml); or a spawn table or trace (.csv), Tiled map (.tmx, .tmj, .json), grid (.map), mesh (.obj, .glb, .gltf), navmesh (.bin, .nav, .navmesh), baked level (.level), save or recording
    pub file: PathBuf,
    /// More commands, as JSON Lines; may be given several times
    #[arg(long, value_name = "FILE", help_heading = "World")]
    commands: Vec<PathBuf>,
    /// In place of the scenario's seed
    #[arg(long, value_name = "N", help_heading = "World")]
    seed: Option<u64>,
    /// Add this many wandering players near the monsters
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true, help_heading = "World")]
    players: u64,
    /// Add this many wandering chasers, anywhere on the floor
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true, help_heading = "World")]
    monsters: u64,
    /// Without a scenario: the monsters' radius [default: 10]
    #[arg(long, value_name = "R", value_parser = length, help_heading = "World")]
    radius: Option<f32>,
    /// Without a scenario: decide view by this radius rather than by zones
    #[arg(long, value_name = "R", value_parser = length, help_heading = "World")]
    view_radius: Option<f32>,
    /// Which column or Tiled property holds which key, as in map=zone,name=player_name,level
    #[arg(long, value_name = "KEY=COLUMN", value_delimiter = ',', help_heading = "World")]
    columns: Vec<Mapping>,
    /// In meshes, and in tables with x, y and z: which is the height
    #[arg(long, value_name = "AXIS", help_heading = "World")]
    #[arg(value_parser = PossibleValuesParser::new(["y", "z"]).map(|word| Up::named(&word)))]
    up: Option<Up>,
    /// In traces: what their times count [default: s]
    #[arg(long, value_name = "UNIT", help_heading = "World")]
    #[arg(value_parser = PossibleValuesParser::new(["s", "ms"]).map(|word| TimeUnit::named(&word)))]
    time_unit: Option<TimeUnit>,
    /// The encoding of files without a byte-order mark, such as gbk or windows-1252 [default: guessed]
    #[arg(long, value_name = "NAME", value_parser = encoding, help_heading = "World")]
    encoding: Option<&'static Encoding>,
}

#[derive(Args)]
pub struct EngineArgs {
    /// From 1 to 64: the heartbeat, the map manager, and helpers
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=64))]
    pub threads: u8,
    /// Compare every tick with the all-pairs reference
    #[arg(long)]
    pub verify: bool,
    /// Also write a `moved` event for each new place that a client must be sent
    #[arg(long)]
    moves: bool,
    /// Write each client's frame, in place of `appear` and `disappear` events
    #[arg(long)]
    frames: bool,
    /// Go on from a save; the scenario gives only the commands and traces that are still to come
    #[arg(long, value_name = "FILE")]
    pub resume: Option<PathBuf>,
}

impl EngineArgs {
    pub fn config(&self) -> Config {
        Config::new().threads(self.threads).verify(self.verify).updates(self.moves).frames(self.frames)
    }
}

fn length(text: &str) -> Result<f32, String> {
    text.parse()
        .ok()
        .filter(|length| (0.0..=1_048_576.0).contains(length))
        .ok_or_else(|| "it must be a number from 0 to 1048576".into())
}

fn encoding(label: &str) -> Result<&'static Encoding, String> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| "try utf-8, utf-16le, windows-1252, gbk, big5 or shift_jis".into())
}

impl WorldArgs {
    fn load(&self, resumes: bool, problems: &mut Problems) -> Scenario {
        let Self { encoding, radius, view_radius, up, .. } = *self;
        input::load(
            &self.file,
            &Options {
                encoding,
                radius,
                view_radius,
                columns: self.columns.clone(),
                up,
                time_unit: self.time_unit,
                commands: self.commands.clone(),
                resumes,
                is_blank: resumes && is_save(&self.file),
                show_baking: Some(super::baking::show_progress),
                is_for_host: false,
            },
            problems,
        )
    }

    /// The flags that give another command the same world.
    pub fn flags(&self, save: Option<&Path>) -> Vec<String> {
        let flag = |name, value: &dyn std::fmt::Display| format!("--{name}={value}");
        let mut flags = Vec::from_iter(self.commands.iter().map(|log| flag("commands", &log.display())));
        flags
            .extend(self.columns.iter().map(|it| flag("columns", &format_args!("{}={}", it.key, it.column))));
        let others = [
            self.seed.map(|seed| flag("seed", &seed)),
            (self.players > 0).then(|| flag("players", &self.players)),
            (self.monsters > 0).then(|| flag("monsters", &self.monsters)),
            self.radius.map(|radius| flag("radius", &radius)),
            self.view_radius.map(|radius| flag("view-radius", &radius)),
            self.up.map(|up| flag("up", &if up == Up::Y { "y" } else { "z" })),
            self.time_unit.map(|unit| flag("time-unit", &if unit == TimeUnit::Ms { "ms" } else { "s" })),
            self.encoding.map(|encoding| flag("encoding", &encoding.name())),
            save.map(|save| flag("resume", &save.display())),
        ];
        flags.extend(others.into_iter().flatten());
        flags
    }

    /// The save that the world comes from: that of `--resume`, or the file itself.
    pub fn save<'a>(&'a self, resume: Option<&'a Path>) -> Option<&'a Path> {
        resume.or(is_save(&self.file).then_some(&self.file))
    }

    /// Builds as much of the world as can be built. Also returns the files that were read.
    pub fn build(
        &self,
        config: Config,
        problems: &mut Problems,
        mut spawned: impl FnMut(&Spawn, EntityId),
    ) -> (Option<Session>, Vec<PathBuf>) {
        let mut scenario = self.load(false, problems);
        scenario.seed = self.seed.unwrap_or(scenario.seed);
        let (files, mut monsters) = (std::mem::take(&mut scenario.files), Vec::new());
        let mut session = Session::new(scenario, config, problems, |spawn, id| {
            monsters.extend((self.players > 0 && spawn.kind == EntityKind::Monster).then_some(id));
            spawned(spawn, id);
        });
        if problems.errors == 0
            && let Some(session) = &mut session
        {
            let place = Source::new("--monsters", String::new()).at(0..0);
            let added = session
                .add_monsters(self.monsters, self.radius.unwrap_or(10.0), &place, |id| monsters.push(id));
            problems.ok(added.map_err(|cause| Problem::general(format!("--monsters: {cause}"))));
            let place = Source::new("--players", String::new()).at(0..0);
            let added = session.add_players(self.players, &monsters, self.radius.unwrap_or(10.0), &place);
            problems.ok(added.map_err(|cause| Problem::general(format!("--players: {cause}"))));
        }
        (session, files)
    }

    /// The world, from `save` if there is one, provided that it is sound and `outputs` are safe to write. Also
    /// returns the files that were read, but for the save.
    pub fn open(
        &self,
        config: Config,
        save: Option<&Path>,
        outputs: &[&Path],
    ) -> Result<(Session, Vec<PathBuf>), Failure> {
        let (mut problems, save) = (Problems::default(), self.save(save));
        let (mut session, inputs) = match save {
            None => self.build(config, &mut problems, |_, _| {}),
            Some(save) => {
                let mut scenario = self.load(true, &mut problems);
                let files = std::mem::take(&mut scenario.files);
                (problems.ok(Session::resume(scenario, config, save)), files)
            }
        };
        if let Some(session) = &mut session {
            problems.ok(session.check_logs());
            if save == Some(&self.file) && session.ticks < session.next_tick {
                session.ticks += session.next_tick - 1;
            }
        }
        show_all(&mut problems)?;
        check_outputs(outputs, &[&inputs[..], save.map(PathBuf::from).as_slice()].concat())?;
        Ok((session.ok_or(Failure::Unusable(None))?, inputs))
    }
}

/// Shows the commands that the latest tick refused, and returns how many.
pub fn show_refusals(session: &mut Session) -> u64 {
    let refusals = std::mem::take(&mut session.refusals);
    for refusal in &refusals {
        show(refusal);
    }
    refusals.len() as u64
}

/// Runs up to and including `tick`, for commands that look at one moment. Returns how many commands
/// were refused.
pub fn run_to(session: &mut Session, tick: u64) -> Result<u64, Failure> {
    let (first, last) = (session.next_tick - 1, session.ticks);
    if session.is_recording() && !(first + 1..=last).contains(&tick) {
        return Err(Problem::general(format!("the recording has the ticks {} to {last}", first + 1)).into());
    } else if tick < first {
        return Err(
            Problem::general(format!("the save is of tick {first}; ask about that or a later one")).into()
        );
    }
    let mut refused = 0;
    while session.next_tick <= tick {
        let ran = session.tick();
        refused += show_refusals(session);
        ran?;
    }
    Ok(refused)
}

/// The moment to look at, unless one is named: the end of a recording, the tick of a save, or else the first.
pub fn usual_tick(session: &Session) -> u64 {
    if session.is_recording() { session.ticks } else { (session.next_tick - 1).max(1) }
}

/// Exit status 1 if commands were refused, which has been said already.
pub fn unless_refused(refused: u64) -> Result<(), Failure> {
    if refused == 0 { Ok(()) } else { Err(Failure::Failed(None)) }
}
