//! A saved run: the engine's own save, and after it what the session knows besides.
//!
//! ```text
//! | the engine's save | the names, as `crate::stored` frames them | CRC-32 of the names: 4 |
//! ```

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use ninegrid::{Config, Engine};

use super::stored::StoredSession;
use super::{Names, Session, v1};
use crate::input::{Problem, Scenario};
use crate::stored;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A file that takes the place of `path` only once it is whole and on the disk.
pub fn begin_save(path: &Path) -> Result<AtomicWriteFile, String> {
    if path == Path::new("-") || path.exists() && !path.is_file() {
        return Err(format!("cannot write {}: a save needs a file of its own", path.display()));
    }
    AtomicWriteFile::open(path).map_err(|error| format!("cannot write {}: {error}", path.display()))
}

/// Whether it is a save or a recording, of this command or of a host.
pub fn is_save(path: &Path) -> bool {
    let mut start = [0; 9];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(start.split_last(), Some((..=8, b"ninegrid")))
}

/// What follows the engine's save.
fn rest_of(file: &[u8]) -> Option<&[u8]> {
    let length = u64::from_le_bytes(*file.get(13..)?.first_chunk()?);
    file.get(usize::try_from(length).ok()?.checked_add(25)?..)
}

/// The names, if this command wrote the save and it is whole.
fn names_in(file: &[u8]) -> Option<&[u8]> {
    let (sealed, checksum) = rest_of(file)?.split_last_chunk()?;
    (crc32fast::hash(sealed).to_le_bytes() == *checksum && !sealed.is_empty()).then_some(sealed)
}

/// Whether what follows the engine's save begins as names do: a version, a count of fields, and the first field.
fn has_start_of_names(file: &[u8]) -> bool {
    rest_of(file).and_then(|rest| rest.get(2..)).is_some_and(|fields| fields.starts_with(b"\xA9tick_rate"))
}

impl Session {
    pub fn save(&self, path: &Path) -> Result<(), String> {
        let mut file = begin_save(path)?;
        let written = self.save_to(&mut file).and_then(|()| Ok(file.commit()?));
        written.map_err(|error| format!("cannot write {}: {error}", path.display()))
    }

    pub fn save_to(&self, mut file: impl Write) -> Result<(), Failure> {
        let saved = StoredSession {
            tick_rate: self.tick_rate,
            seed: self.seed,
            names: self.names.saved(),
            traces: self
                .playbacks
                .iter()
                .map(|it| (it.track.name.clone(), it.player.map(|id| id.to_bits())))
                .collect(),
            tick_begun: self.tick_begun,
            commands_done: self.commands_done,
            given: self.given.clone(),
        };
        self.engine.save(&mut file)?;
        let mut rest = stored::write(&saved);
        rest.extend(crc32fast::hash(&rest).to_le_bytes());
        Ok(file.write_all(&rest)?)
    }

    /// The world comes from the save. The scenario gives the kinds, and the commands and traces still to come.
    pub fn resume(scenario: Scenario, config: Config, path: &Path) -> Result<Self, Problem> {
        let mut session = std::fs::read(path)
            .map_err(Failure::from)
            .and_then(|file| Self::resume_from(scenario, config, &file))
            .map_err(|error| Problem::of_file(path, error))?;
        if session.is_recording() && session.has_commands() {
            return Err(Problem::of_file(path, "a recording has commands of its own, and takes no others"));
        }
        session.skip_commands_done().map(|()| session)
    }

    /// For a scenario without commands.
    pub fn resume_from(scenario: Scenario, config: Config, file: &[u8]) -> Result<Self, Failure> {
        let config =
            scenario.catalog.landscapes.values().fold(config, |config, it| config.ground(it.ground.clone()));
        let Some(names) = names_in(file) else { return Self::resume_without_names(scenario, config, file) };
        let (engine, saved) =
            (Engine::restore(file, config)?, stored::read::<StoredSession, v1::Session>(names)?.0);
        if saved.tick_rate != scenario.tick_rate && !scenario.is_blank {
            let (theirs, ours) = (saved.tick_rate, scenario.tick_rate);
            return Err(format!(
                "the save is of a run at {theirs} ticks a second, and the scenario has {ours}"
            )
            .into());
        }
        let names = Names::restored(saved.names, &engine)
            .ok_or("the save is damaged: its names do not fit its world")?;
        let StoredSession { tick_rate, seed, tick_begun, commands_done, given, traces, .. } = saved;
        let next_tick = engine.snapshots().latest().tick() + 1;
        let mut session = Self {
            names,
            next_tick,
            tick_rate,
            seed,
            tick_begun,
            commands_done,
            given,
            ..Self::on(engine, scenario)
        };
        let traces: std::collections::HashMap<_, _> = traces.into_iter().collect();
        session.playbacks.retain_mut(|playback| {
            let Some(player) = traces.get(&playback.track.name) else { return false };
            playback.player = player.map(|bits| session.engine.entity_id(bits));
            playback.next =
                playback.track.rows.partition_point(|row| row.tick < next_tick + u64::from(tick_begun));
            playback.next < playback.track.rows.len()
        });
        Ok(session)
    }

    /// A host may have put anything after its save, and has no scenario with entities.
    fn resume_without_names(scenario: Scenario, config: Config, file: &[u8]) -> Result<Self, Failure> {
        if has_start_of_names(file) {
            return Err("the save is cut short or damaged, within its names".into());
        }
        let is_bare = scenario.spawns.is_empty() && scenario.tracks.is_empty();
        let session = Self::of_host(scenario, config, file)?;
        if session.is_recording() {
            return Ok(session);
        }
        if !is_bare {
            return Err("the save is cut short or damaged: it has no names; if a host wrote it, give it in place of the scenario".into());
        }
        log::warn!(
            "the save has no names, so entities go by their tags; unless a host wrote it, it is cut short"
        );
        Ok(session)
    }

    fn skip_commands_done(&mut self) -> Result<(), Problem> {
        while self.commands.next_until(self.next_tick - 1, &self.catalog).transpose()?.is_some() {}
        for _ in 0..self.commands_done.saturating_add(self.given.len()) {
            if self.commands.next_until(self.next_tick, &self.catalog).transpose()?.is_none() {
                break;
            }
        }
        Ok(())
    }
}
