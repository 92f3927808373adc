//! The flight recorder: the last so many seconds of an engine, as a saved world and all that came after it.
//!
//! Invariant: an engine that is restored from a segment's world, and given its steps and answers, makes the host's
//! events. Only accepted commands are kept. Two segments are, so the older one covers the time that was asked for,
//! unless that takes more than [`MOST_BYTES`].

mod commands;

use std::sync::Arc;

pub(crate) use commands::{load_command, load_moves, store_command};

use postcard::experimental::serialized_size;

use crate::error::{Error, ErrorKind, Result};
use crate::ids::EntityId;
use crate::pose::Pose;
use crate::settings::{Config, ticks};
use crate::stored::{self, GroundAnswer, Packed, Step, Stretch, TickRecord, seal};
use crate::terrain::{GroundLog, SharedGround};

/// A segment ends early past so many.
pub(crate) const MOST_BYTES: usize = 256 << 20;

/// So many ticks show how fast a segment grows.
const TICKS_TO_JUDGE_BY: u64 = 10;

struct Segment {
    world: Arc<stored::World>,
    /// Those that are kept whole.
    grounds: Vec<SharedGround>,
    stretches: Vec<Arc<Stretch>>,
    bytes: usize,
    /// Those of its first tick, in which a host's ground is asked everything afresh.
    first_bytes: usize,
}

fn add_grounds(kept: &mut Vec<SharedGround>, more: impl IntoIterator<Item = SharedGround>) {
    for ground in more {
        if !kept.contains(&ground) {
            kept.push(ground);
        }
    }
}

/// A recording up to some tick. It shares all that it holds, so it is quickly made.
pub(crate) struct Contents {
    recording: stored::Recording,
    grounds: Vec<SharedGround>,
}

impl Contents {
    pub fn into_file(self) -> Vec<u8> {
        let grounds = self.grounds.iter().map(|ground| Packed::of_bytes(ground.0.pack())).collect();
        seal(&stored::Recording { grounds, ..self.recording })
    }
}

pub(crate) struct Recorder {
    ticks: u64,
    has_updates: bool,
    has_warned: bool,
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
            has_warned: false,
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

    /// Call just before a tick, with those of its maps' grounds that are kept whole.
    pub fn begin_segment(&mut self, world: stored::World, whole: Vec<SharedGround>) {
        self.end_stretch(None);
        let mut grounds = Vec::new();
        add_grounds(&mut grounds, whole);
        let segment =
            Segment { world: world.into(), grounds, stretches: Vec::new(), bytes: 0, first_bytes: 0 };
        self.older = self.newer.replace(segment);
    }

    /// How many ticks there is room for, the first time that this is seen to be fewer than were asked for.
    pub fn shortfall(&mut self, next_tick: u64) -> Option<u64> {
        let segment = self.newer.as_mut()?;
        let held = next_tick - segment.world.tick;
        if held == 1 {
            segment.first_bytes = segment.bytes;
        }
        let mut room = self.ticks;
        if segment.bytes > MOST_BYTES {
            room = held;
        } else if held > TICKS_TO_JUDGE_BY {
            let each_tick = (segment.bytes - segment.first_bytes) as u64 / (held - 1);
            room = held + (MOST_BYTES - segment.bytes) as u64 / each_tick.max(1);
        }
        if room >= self.ticks || self.has_warned {
            return None;
        }
        self.has_warned = true;
        Some(room)
    }

    pub fn end_stretch(&mut self, tick: Option<TickRecord>) {
        let answers = self.ground.take_answers();
        let whole = self.ground.take_whole();
        let steps = std::mem::take(&mut self.steps);
        let Some(segment) = &mut self.newer else { return };
        add_grounds(&mut segment.grounds, whole);
        let size = |step: &Step| match step {
            Step::Moves(words) => size_of_val(&words[..]),
            Step::Put { save, .. } => save.len(),
            Step::Command(command, _) => size_of::<Step>() + serialized_size(command).unwrap_or(0),
            _ => 2 * size_of::<Step>(),
        };
        segment.bytes +=
            steps.iter().map(size).sum::<usize>() + answers.len() * size_of::<(u64, GroundAnswer)>();
        segment.stretches.push(Stretch { answers, steps, tick }.into());
    }

    /// Up to the latest tick.
    pub fn contents(recorder: Option<&Self>) -> Result<Contents> {
        let Self { older, newer, has_updates, .. } = recorder.ok_or_else(|| {
            Error::new(ErrorKind::NotEnabled, "a recording needs the engine's setting `record`")
        })?;
        let first = older.as_ref().or(newer.as_ref());
        let first =
            first.ok_or_else(|| Error::new(ErrorKind::NotNow, "a recording begins with the first tick"))?;
        let mut stretches = Vec::new();
        let mut grounds = Vec::new();
        for segment in older.iter().chain(newer) {
            stretches.extend_from_slice(&segment.stretches);
            add_grounds(&mut grounds, segment.grounds.iter().cloned());
        }
        let recording = stored::Recording {
            world: first.world.clone(),
            has_updates: *has_updates,
            rules: stored::RULES,
            stretches,
            grounds: Vec::new(),
        };
        Ok(Contents { recording, grounds })
    }
}
