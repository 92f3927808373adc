//! What the heartbeat publishes: positions for the manager, and whole ticks for the host.
//!
//! A published buffer is never written while anyone holds it, so no reader sees half a tick, and
//! a reader that holds on only makes the heartbeat take another buffer.

mod lists;
mod pool;
mod positions;
mod queries;
mod tick;

use std::sync::Arc;

use arc_swap::ArcSwap;

pub use queries::{Entity, Snapshot};
pub use tick::{Refusal, Tick};

pub(crate) use positions::Positions;

use crate::config::Config;
use crate::event::Events;
use crate::stats::{Counters, Timings};
use crate::world::World;
use lists::{Lists, QueryLists};
use pool::Pool;

/// What a tick has to tell besides the state of the world.
#[derive(Default)]
pub(crate) struct Report {
    pub events: Events,
    pub refusals: Vec<Refusal>,
    pub timings: Timings,
    pub counters: Counters,
}

/// One finished tick.
#[derive(Default)]
struct Frame {
    positions: Arc<Positions>,
    report: Report,
    lists: [Lists; 4],
    has_pairs: bool,
    buckets: u32,
}

/// Loads the latest [`Snapshot`] from any thread, without a lock.
#[derive(Clone)]
pub struct SnapshotReader(Arc<ArcSwap<Frame>>);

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

pub(crate) struct Publisher {
    /// Read by the manager in the middle of a tick.
    pub positions: Arc<ArcSwap<Positions>>,
    pub reader: SnapshotReader,
    position_pool: Pool<Positions, 3>,
    frame_pool: Pool<Frame, 4>,
    nothing: Arc<Positions>,
    query_lists: QueryLists,
}

impl Publisher {
    pub fn new(world: &World) -> Self {
        let nothing = Arc::new(Positions { engine: world.engine, ..Positions::default() });
        let (has_pairs, buckets) = (world.config.pair_queries, world.config.spatial_queries.into());
        let first = Frame { positions: Arc::clone(&nothing), has_pairs, buckets, ..Frame::default() };
        Self {
            positions: Arc::new(ArcSwap::new(Arc::clone(&nothing))),
            reader: SnapshotReader(Arc::new(ArcSwap::from_pointee(first))),
            position_pool: Pool::default(),
            frame_pool: Pool::default(),
            nothing,
            query_lists: QueryLists::default(),
        }
    }

    pub fn publish_positions(&mut self, world: &World) {
        // A frame that nobody holds must not keep its positions from being reused.
        self.frame_pool.unheld().for_each(|frame| frame.positions = Arc::clone(&self.nothing));
        let positions = self
            .position_pool
            .publish(world.tick, Positions::changes(world), |buffer, stale| buffer.write(world, stale));
        self.positions.store(positions);
    }

    /// Call once the tick's events are complete, while the world still knows what changed.
    pub fn update_queries(&mut self, world: &World, events: &Events) {
        self.query_lists.update(world, events);
    }

    /// Publishes the tick. `report` is exchanged for an old one to reuse, after `finish` has had the
    /// last word on it.
    pub fn publish_tick(
        &mut self,
        config: &Config,
        report: &mut Report,
        finish: impl FnOnce(&mut Report),
    ) -> Tick {
        let positions = self.positions.load_full();
        let QueryLists { tracked, buckets, .. } = &self.query_lists;
        let frame = self.frame_pool.publish(
            positions.tick,
            tracked.each_ref().map(|tracked| &tracked.changed),
            |frame, stale| {
                for (index, lists) in frame.lists.iter_mut().enumerate() {
                    lists.copy_from(&tracked[index].lists, stale.map(|stale| &stale[index]));
                }
                (frame.has_pairs, frame.buckets) = (config.pair_queries, *buckets);
                frame.positions = positions;
                finish(report);
                std::mem::swap(&mut frame.report, report);
            },
        );
        self.reader.0.store(Arc::clone(&frame));
        Tick(Snapshot(frame))
    }
}
