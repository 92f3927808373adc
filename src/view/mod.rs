//! Which entities each player's client must know.
//!
//! A pair is visible by zone ([`zones`]) or by distance and force ([`radius`]). Both first work out,
//! on the heartbeat, what each viewer has to look at. Viewers are split into [`SHARDS`] that share
//! nothing, so both threads can then take shards in any order with the same result.

mod radius;
mod rule;
mod shard;
mod zones;

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

pub(crate) use shard::Scratch;

use crate::error::Result;
use crate::event::ViewBatches;
use crate::geometry::Square;
use crate::ids::Slot;
use crate::lanes::Kernel;
use crate::world::{Force, Pair, World};
use radius::RadiusIndex;
use shard::Shard;
use zones::Zones;

const SHARDS: usize = 16;

/// Runs of 64 slots are dealt to the shards in turn.
#[inline(always)]
fn shard_of(viewer: Slot) -> usize {
    viewer as usize / 64 % SHARDS
}

pub(crate) struct View {
    kernel: Kernel,
    zones: Zones,
    radius: RadiusIndex,
    shards: Box<[Mutex<Shard>; SHARDS]>,
    next_shard: AtomicUsize,
    /// Pairs that began in this tick so far, to stop early at the limit.
    begun: AtomicUsize,
    pub live: usize,
    pub tested: u64,
}

/// The shards, while the heartbeat has them to itself.
struct Inboxes<'a>(&'a mut [Mutex<Shard>; SHARDS]);

impl Inboxes<'_> {
    #[inline(always)]
    fn of(&mut self, viewer: Slot) -> &mut Shard {
        self.0[shard_of(viewer)].get_mut()
    }
}

impl View {
    pub fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            zones: Zones::default(),
            radius: RadiusIndex::default(),
            shards: Box::default(),
            next_shard: AtomicUsize::new(0),
            begun: AtomicUsize::new(0),
            live: 0,
            tested: 0,
        }
    }

    /// Updates the indexes and fills the shards' inboxes.
    pub fn prepare(&mut self, world: &World) -> Result<()> {
        (*self.next_shard.get_mut(), *self.begun.get_mut()) = (0, 0);
        let inboxes = &mut Inboxes(&mut self.shards);
        self.tested = self.zones.update(world, inboxes)?;
        self.radius.update(self.kernel, world, inboxes)?;
        for (&pair, forced) in &world.directives.forced {
            if forced.now == Force::Show || forced.now != forced.before {
                inboxes.of(pair.0).forced.push(pair);
            }
        }
        Ok(())
    }

    /// Runs one shard that no thread has taken yet, if there is one.
    pub fn run_next_shard(&self, world: &World, scratch: &mut Scratch) -> bool {
        let index = self.next_shard.fetch_add(1, Ordering::Relaxed);
        let Some(shard) = self.shards.get(index) else { return false };
        log::trace!("tick {}: view shard {index}", world.tick);
        let mut shard = shard.lock();
        shard.failure = shard.run(index, self, world, scratch).err();
        true
    }

    /// Hands over the batches, and takes the old buffers for reuse.
    pub fn collect(&mut self, world: &World, batches: &mut Vec<ViewBatches>) -> Result<()> {
        batches.resize_with(SHARDS, ViewBatches::default);
        let mut lanes = 0;
        self.live = 0;
        for (shard, batches) in self.shards.iter_mut().map(Mutex::get_mut).zip(batches) {
            shard.failure.take().map_or(Ok(()), Err)?;
            std::mem::swap(&mut shard.output, batches);
            self.live += shard.live;
            self.tested += std::mem::take(&mut shard.lists.tested);
            lanes += shard.lists.lanes();
        }
        world.config.pair_limit().check_candidates(lanes)
    }

    pub fn is_visible(&self, world: &World, pair @ (viewer, subject): Pair) -> bool {
        self.zones.visible(world, pair).1
            || self.shards[shard_of(viewer)].lock().lists.is_live(viewer, subject)
    }

    pub fn zone_of(&self, slot: Slot) -> Option<Square> {
        self.zones.zone_of(slot)
    }
}
