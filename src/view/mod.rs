//! Which entities each player's client must know.
//!
//! A pair is visible by zone ([`zones`]), by distance ([`strips`]) or by force. The heartbeat brings
//! both indexes up to date. Then both threads sweep the strips, and take the viewers' [`SHARDS`].
//! Those share nothing, so the result is the same whichever thread takes which.

mod outbox;
mod rule;
mod shard;
mod strips;
mod zones;

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use crate::error::Result;
use crate::event::ViewBatches;
use crate::geometry::Square;
use crate::ids::Slot;
use crate::lanes::Kernel;
use crate::store::{SlotSet, recycle_unless_huge};
use crate::world::{Force, Pair, World};
use rule::Crossing;
use shard::Shard;
use strips::{Finds, Strips, Sweep};
use zones::Zones;

const SHARDS: usize = 16;

/// Runs of 64 slots are dealt to the shards in turn.
#[inline(always)]
fn shard_of(viewer: Slot) -> usize {
    viewer as usize / 64 % SHARDS
}

/// A thread that takes view work.
#[derive(Clone, Copy)]
pub(crate) enum Worker {
    Heartbeat,
    Manager,
}

pub(crate) struct View {
    kernel: Kernel,
    /// Edited in this tick in a way that matters to view.
    altered: SlotSet,
    zones: Zones,
    strips: Strips,
    sweep: Sweep,
    /// By [`Worker`].
    finds: Box<[Mutex<Finds>; 2]>,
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

    #[inline(always)]
    fn ask(&mut self, pair: Pair) {
        self.of(pair.0).to_judge.push(Crossing::asked(pair));
    }
}

impl View {
    pub fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            altered: SlotSet::default(),
            zones: Zones::default(),
            strips: Strips::default(),
            sweep: Sweep::default(),
            finds: Box::default(),
            shards: Box::default(),
            next_shard: AtomicUsize::new(0),
            begun: AtomicUsize::new(0),
            live: 0,
            tested: 0,
        }
    }

    /// Updates the indexes, and lays out the work that the threads share.
    pub fn prepare(&mut self, world: &World) -> Result<()> {
        (*self.next_shard.get_mut(), *self.begun.get_mut()) = (0, 0);
        self.altered.clear();
        world
            .edited
            .iter()
            .filter(|&slot| rule::is_altered(world, slot))
            .for_each(|slot| self.altered.insert(slot));
        let inboxes = &mut Inboxes(&mut self.shards);
        self.tested = self.zones.update(world, &self.altered, inboxes)?;
        self.strips.update(world, &self.altered);
        self.sweep.plan(&self.strips);
        for (&pair, forced) in &world.directives.forced {
            let altered = self.altered.contains(pair.0) || self.altered.contains(pair.1);
            if forced.now != forced.before || altered && forced.now == Force::Show {
                inboxes.ask(pair);
            }
        }
        Ok(())
    }

    /// Does one piece of work that no thread has taken yet, if there is one.
    pub fn run_next(&self, world: &World, worker: Worker) -> bool {
        if self.sweep.run_next(self.kernel, &self.strips, world, &mut self.finds[worker as usize].lock()) {
            return true;
        }
        let index = self.next_shard.fetch_add(1, Ordering::Relaxed);
        let Some(shard) = self.shards.get(index) else { return false };
        log::trace!("tick {}: view shard {index}", world.tick);
        let mut shard = shard.lock();
        // A thread holds its finds while it takes and does a task, so this waits for the last task.
        for finds in self.finds.iter() {
            let mut finds = finds.lock();
            if finds.failure.is_some() {
                shard.failure.clone_from(&finds.failure);
                return true;
            }
            shard.to_judge.extend(&finds.by_shard[index]);
            recycle_unless_huge(&mut finds.by_shard[index]);
        }
        shard.failure = shard.run(self, world).err();
        true
    }

    /// Hands over the batches, and takes the old buffers for reuse.
    pub fn collect(&mut self, batches: &mut Vec<ViewBatches>) -> Result<()> {
        batches.resize_with(SHARDS, ViewBatches::default);
        self.live = 0;
        for (shard, batches) in self.shards.iter_mut().map(Mutex::get_mut).zip(batches) {
            shard.failure.take().map_or(Ok(()), Err)?;
            std::mem::swap(&mut shard.output, batches);
            self.live += shard.live;
        }
        for finds in self.finds.iter_mut().map(Mutex::get_mut) {
            self.tested += std::mem::take(&mut finds.tested);
            finds.count = 0;
        }
        self.strips.end_tick();
        Ok(())
    }

    pub fn is_visible(&self, world: &World, pair: Pair) -> bool {
        self.shards[shard_of(pair.0)].lock().lingering.is_visible(world, &self.zones, pair)
    }

    pub fn zone_of(&self, slot: Slot) -> Option<Square> {
        self.zones.zone_of(slot)
    }
}
