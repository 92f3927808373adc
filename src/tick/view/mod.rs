//! Deciding what each client of one map knows, and what it must be sent.
//!
//! One viewer is one piece of work, and shares nothing with another. It [scans](scan) its own [lists](lists), and
//! only the few pairs that this leaves in doubt are [judged](decide). One at its [limit](limit) also ranks them.
//! With [zones], most viewers need none of that.
//! Viewers are served in order of row, so the events do not depend on how the work is cut.

mod decide;
mod limit;
mod lists;
mod scan;
mod serve;
mod zones;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::Level;
use parking_lot::Mutex;

pub(super) use serve::ViewScratch;

use crate::ids::{MapSlot, Pair};
use crate::index::{Aftermath, ViewIndex};
use crate::state::World;
use crate::store::CHUNK_ROWS;

/// A task has at least this many viewers, unless it is a map's last.
const VIEWERS_IN_TASK: u32 = 128;

#[derive(Default)]
pub(super) struct MapView {
    index: Option<ViewIndex>,
    aftermath: Mutex<Aftermath>,
    /// Each player that a chaser is after, and that chaser, in order.
    chasers: Vec<Pair>,
    tested: AtomicU64,
}

impl MapView {
    pub fn index(&self) -> &ViewIndex {
        self.index.as_ref().expect("the index is built before it is used")
    }

    /// Brings the index up to this tick.
    pub fn update(&mut self, world: &World, slot: MapSlot, level: Level) {
        let map = world.map(slot);
        let index = self.index.get_or_insert_with(|| ViewIndex::new(map, &world.config));
        index.update(world, slot, level, self.aftermath.get_mut());
        self.chasers.clear();
        self.chasers.extend(
            map.fights.all.values().flat_map(|fight| fight.members.iter().map(|&it| (fight.target, it))),
        );
        self.chasers.sort_unstable();
        *self.tested.get_mut() = 0;
    }

    /// Cuts the viewers that are awake into tasks, each a run of chunks.
    pub fn tasks(&self, mut add: impl FnMut(Range<u32>)) {
        let (mut chunks, mut viewers) = (0..0, 0);
        for (index, word) in self.index().awake.words() {
            let chunk = index * 64 / CHUNK_ROWS;
            if chunk >= chunks.end && viewers >= VIEWERS_IN_TASK {
                add(chunks.clone());
                viewers = 0;
            }
            chunks = if viewers == 0 { chunk } else { chunks.start }..chunk + 1;
            viewers += word.count_ones();
        }
        if viewers > 0 {
            add(chunks);
        }
    }

    /// How many pairs this tick looked at.
    pub fn tested(&self) -> u64 {
        self.tested.load(Ordering::Relaxed)
    }

    /// Whether it has something to do in the next tick, even if nothing changes.
    pub fn is_busy(&mut self) -> bool {
        !self.aftermath.get_mut().owed.is_empty()
    }
}
