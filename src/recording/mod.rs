//! The flight recorder: the last so many seconds of an engine, as a saved world and all that came after it.
//!
//! Invariant: an engine that is restored from a segment's world, and given its steps and answers, makes the host's
//! events. Only accepted commands are kept. Two segments are, so the older one always covers the time that was asked for.

mod commands;

use std::sync::Arc;

pub(crate) use commands::{load_command, load_moves, store_command};

use crate::error::{Error, ErrorKind, Result};
use crate::ids::EntityId;
use crate::pose::Pose;
use crate::settings::{Config, ticks};
use crate::stored::{self, GroundAnswer, Step, Stretch, TickRecord};
use crate::terrain::GroundLog;

/// A segment ends early past so many.
const MOST_BYTES: usize = 256 << 20;

struct Segment {
    world: Arc<stored::World>,
    stretches: Vec<Arc<Stretch>>,
    bytes: usize,
}

pub(crate) struct Recorder {
    ticks: u64,
    has_updates: bool,
    ground: GroundLog,
    older: Option<Segment>,
    /// None until the first tick, whose world holds all that came before.
    newer: Option<Segment>,
    steps: Vec<Step>,
}

impl Recorder {
    pub fn new(config: &Config) -> Option<Box<Self>> {
        Some(Box::new(Self {
            ground: config.ground_log.clone()?,
            ticks: ticks(config.record, config.tick_rate).max(1) as u64,
            has_updates: config.updates,
            older: None,
            newer: None,
            steps: Vec::new(),
        }))
    }

    pub fn has_begun(&self) -> bool {
        self.newer.is_some()
    }

    pub fn add(&mut self, step: Step) {
        if matches!(step, Step::Command(stored::Command::GroundChanged { .. }, _)) {
            self.end_stretch(None);
        }
        self.steps.push(step);
    }

    #[inline]
    pub fn add_moves(&mut self, moves: impl Iterator<Item = (EntityId, Pose)>) {
        if !matches!(self.steps.last(), Some(Step::Moves(_))) {
            self.steps.push(Step::Moves(Vec::new()));
        }
        if let Some(Step::Moves(words)) = self.steps.last_mut() {
            commands::store_moves(moves, words);
        }
    }

    pub fn is_due(&self, tick: u64) -> bool {
        self.newer
            .as_ref()
            .is_none_or(|newer| tick - newer.world.tick >= self.ticks || newer.bytes > MOST_BYTES)
    }

    /// Call just before a tick.
    pub fn begin_segment(&mut self, world: stored::World) {
        self.end_stretch(None);
        self.older = self.newer.replace(Segment { world: world.into(), stretches: Vec::new(), bytes: 0 });
    }

    pub fn end_stretch(&mut self, tick: Option<TickRecord>) {
        let answers = self.ground.take();
        let steps = std::mem::take(&mut self.steps);
        let Some(segment) = &mut self.newer else { return };
        let size = |step: &Step| match step {
            Step::Moves(words) => size_of_val(&words[..]),
            Step::Put { save, .. } => save.len(),
            _ => 2 * size_of::<Step>(),
        };
        segment.bytes +=
            steps.iter().map(size).sum::<usize>() + answers.len() * size_of::<(u64, GroundAnswer)>();
        segment.stretches.push(Stretch { answers, steps, tick }.into());
    }

    /// Up to the latest tick. It shares its contents, so it is quickly made.
    pub fn contents(recorder: Option<&Self>) -> Result<stored::Recording> {
        let Self { older, newer, has_updates, .. } = recorder.ok_or_else(|| {
            Error::new(ErrorKind::NotEnabled, "a recording needs the engine's setting `record`")
        })?;
        let first = older.as_ref().or(newer.as_ref());
        let first =
            first.ok_or_else(|| Error::new(ErrorKind::NotNow, "a recording begins with the first tick"))?;
        let stretches =
            older.iter().chain(newer).flat_map(|segment| segment.stretches.iter().cloned()).collect();
        Ok(stored::Recording {
            world: first.world.clone(),
            has_updates: *has_updates,
            rules: stored::RULES,
            stretches,
        })
    }
}
