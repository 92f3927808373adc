//! A host's save or flight recording as a session. Its entities are named by their tags, and its maps by number.

use std::sync::Arc;
use std::time::Duration;

use ninegrid::{Config, Replay, Tick};

use super::{Names, Session};
use crate::input::{Landscape, Name, Scenario};

impl Session {
    /// The scenario gives only grounds, and commands for a save.
    pub(super) fn of_host(mut scenario: Scenario, config: Config, file: &[u8]) -> ninegrid::Result<Self> {
        let mut names = Names::default();
        let unpack = |bytes: &[u8]| {
            let landscape = Arc::new(Landscape::unpack(bytes)?);
            let ground = landscape.ground.clone();
            scenario.catalog.landscapes.insert(format!("{:016x}", ground.fingerprint()).into(), landscape);
            Ok(ground)
        };
        let (engine, replay) =
            Replay::open(file, config, |tag| names.reserve(tag.to_string().into()), unpack)?;
        names.follow(&engine);
        let (next_tick, Replay { tick_rate, seed, last_tick, .. }) =
            (engine.snapshots().latest().tick() + 1, &replay);
        let mut session =
            Self { names, next_tick, tick_rate: *tick_rate, seed: *seed, ..Self::on(engine, scenario) };
        if let Some(last_tick) = *last_tick {
            (session.ticks, session.replay) = (last_tick, Some(replay));
        }
        Ok(session)
    }

    pub fn is_recording(&self) -> bool {
        self.replay.is_some()
    }

    /// How long the latest tick took: the host, if it is a recording. None, if that does not say.
    pub fn time_of(&self, tick: &Tick) -> Option<Duration> {
        match &self.replay {
            Some(replay) => replay.host_time,
            None => Some(tick.timings().total),
        }
    }

    /// None, unless it is a recording.
    pub(super) fn replay_tick(&mut self) -> Option<ninegrid::Result<Tick>> {
        let replay = self.replay.as_mut()?;
        let tick = replay.tick(&mut self.engine);
        self.names.follow(&self.engine);
        self.wall_edits += u64::from(replay.has_built);
        let edited = replay.edited.iter().filter_map(|&id| self.engine.entity_info(id).ok());
        self.edited.extend(edited.map(|entity| Name::from(self.names.of(entity.tag))));
        Some(tick)
    }
}
