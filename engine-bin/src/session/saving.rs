//! A saved run: the engine's own save, and after it what the session knows besides.
//!
//! ```text
//! | the engine's save | the names, as `crate::stored` frames them | CRC-32 of the names: 4 |
//! ```

use std::fs::File;
use std::io::{BufReader, Read, Write};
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

fn read(mut file: impl Read, config: Config) -> Result<(Engine, StoredSession), Failure> {
    let mut rest = Vec::new();
    let engine = Engine::restore(&mut file, config)?;
    file.read_to_end(&mut rest)?;
    let (sealed, checksum) = rest
        .split_last_chunk()
        .ok_or("the save has no names: it is cut short, or another program wrote it")?;
    if crc32fast::hash(sealed).to_le_bytes() != *checksum {
        return Err("the save is cut short or damaged: the checksum of its names is wrong".into());
    }
    Ok((engine, stored::read::<_, v1::Session>(sealed)?.0))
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
        let file = File::open(path).map_err(Failure::from);
        let mut session = file
            .and_then(|file| Self::resume_from(scenario, config, BufReader::new(file)))
            .map_err(|error| Problem::of_file(path, error))?;
        session.skip_commands_done().map(|()| session)
    }

    /// For a scenario without commands.
    pub fn resume_from(scenario: Scenario, config: Config, file: impl Read) -> Result<Self, Failure> {
        let config =
            scenario.catalog.landscapes.values().fold(config, |config, it| config.ground(it.ground.clone()));
        let (engine, saved) = read(file, config)?;
        if saved.tick_rate != scenario.tick_rate {
            let (theirs, ours) = (saved.tick_rate, scenario.tick_rate);
            return Err(format!(
                "the save is of a run at {theirs} ticks a second, and the scenario has {ours}"
            )
            .into());
        }
        let names = Names::restored(saved.names, &engine)
            .ok_or("the save is damaged: its names do not fit its world")?;
        let StoredSession { seed, tick_begun, commands_done, given, traces, .. } = saved;
        let next_tick = engine.snapshots().latest().tick() + 1;
        let mut session =
            Self { names, next_tick, seed, tick_begun, commands_done, given, ..Self::on(engine, scenario) };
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
