//! What the heartbeat publishes: positions for the manager, and whole ticks for the host.
//!
//! A published buffer is never written while anyone holds it, so no reader sees half a tick, and
//! a reader that holds on only makes the heartbeat take another buffer. Each map has buffers of its
//! own, so one that does not change costs nothing.

mod areas;
mod frames;
mod grid;
mod legs;
mod lists;
mod lookups;
mod outbox;
mod pairs;
mod places;
mod pool;
mod publisher;
mod queries;
mod share;
mod tick;
mod updates;
mod views;

use std::sync::Arc;

use arc_swap::ArcSwap;
pub use frames::Frame;
pub(crate) use frames::FrameBox;
pub use legs::Leg;
use lookups::Lookups;
pub(crate) use outbox::{Leaver, Outbox, Views};
pub(crate) use pairs::{OBSERVER, PairLog};
pub(crate) use places::Places;
pub(crate) use publisher::{MapBuffers, Publisher};
pub use queries::{Entity, Snapshot};
pub use share::Share;
pub use tick::{Refusal, Tick};
pub use updates::{Update, UpdateBatch};
pub use views::{Create, ViewBatch};

use crate::event::Alert;
use crate::stats::{Counters, Timings};

/// What a tick has to tell besides the state of the world.
#[derive(Default)]
pub(crate) struct Report {
    pub alerts: Vec<Alert>,
    pub views: Views,

    pub batches: std::ops::Range<u64>,
    pub refusals: Vec<Refusal>,
    pub timings: Timings,
    pub counters: Counters,
}

/// One finished tick.
#[derive(Default)]
struct Published {
    places: Arc<Places>,
    report: Report,
    lookups: Lookups,
    has_updates: bool,
    has_frames: bool,
    /// Stands in for the map of an entity that is not there.
    nowhere: places::MapPlaces,
}

/// Loads the latest [`Snapshot`] from any thread, without a lock.
#[derive(Clone)]
pub struct SnapshotReader(Arc<ArcSwap<Published>>);

impl SnapshotReader {
    /// The world at the end of the latest tick. Before the first, an empty world at tick 0.
    pub fn latest(&self) -> Snapshot {
        Snapshot(self.0.load_full())
    }

    pub(crate) fn latest_tick(&self) -> Tick {
        Tick(self.latest())
    }
}

impl std::fmt::Debug for SnapshotReader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SnapshotReader").finish_non_exhaustive()
    }
}
