//! One share of the viewers: judging their pairs, and making their batches.

use std::hint::select_unpredictable;
use std::sync::atomic::Ordering;

use super::View;
use super::outbox::Outbox;
use super::rule::{Crossing, Lingering};
use crate::error::{Error, Result};
use crate::event::{ViewBatches, ViewChange};
use crate::ids::Slot;
use crate::store::{BATCH, prefetch, recycle};
use crate::world::World;

/// How many pairs may begin between checks of the limit.
const BEGUN_AT_ONCE: usize = 1 << 14;

#[derive(Default)]
pub(super) struct Shard {
    pub to_judge: Vec<Crossing>,
    pub lingering: Lingering,
    pub outbox: Outbox,
    pub output: ViewBatches,
    pub live: usize,
    pub failure: Option<Error>,
}

impl Shard {
    pub fn run(&mut self, view: &View, world: &World) -> Result<()> {
        // The order of finding depends on the threads; that of events must not.
        self.to_judge.sort_unstable();
        self.to_judge.dedup_by(|later, kept| kept.absorb(*later));
        recycle(&mut self.output.viewers);
        // Without zones the changes come in order of viewer, and need no sorting.
        let in_order = self.outbox.is_empty();
        if in_order {
            recycle(&mut self.output.changes);
        }
        let load =
            |crossing: &Crossing| <[Slot; 2]>::from(crossing.pair()).map(|slot| prefetch(world.body(slot)));
        let (mut judged, mut loaded, mut begun) = (0, 0, 0);
        for crossings in self.to_judge.chunk_by(|a, b| a.pair().0 == b.pair().0) {
            judged += crossings.len();
            let ahead = self.to_judge.len().min(judged + BATCH);
            self.to_judge[std::mem::replace(&mut loaded, ahead)..ahead]
                .iter()
                .for_each(|later| _ = load(later));
            let (viewer, changes) = (crossings[0].pair().0, &mut self.output.changes);
            let (start, mut middle) = (changes.len(), changes.len());
            for &crossing in crossings {
                self.lingering.judge(world, &view.zones, crossing, |begins, reason| {
                    let change = ViewChange { subject: world.entity_ref(crossing.pair().1), reason };
                    begun += usize::from(begins);
                    if !in_order {
                        return self.outbox.post(viewer, begins, change);
                    }
                    let last = changes.len();
                    changes.push(change);
                    changes.swap(select_unpredictable(begins, last, middle), last);
                    middle += usize::from(!begins);
                });
            }
            if changes.len() > start {
                let bounds = [start, middle, changes.len()].map(|at| at as u32);
                self.output.viewers.push((world.entity_ref(viewer), bounds));
            }
            if begun > BEGUN_AT_ONCE {
                let begun = std::mem::take(&mut begun);
                world
                    .config
                    .pair_limit()
                    .check_live(view.begun.fetch_add(begun, Ordering::Relaxed) + begun)?;
            }
        }
        recycle(&mut self.to_judge);
        self.lingering.tidy();
        self.outbox.deliver(world, &mut self.output);
        let begins: usize =
            self.output.viewers.iter().map(|(_, [_, middle, end])| (end - middle) as usize).sum();
        self.live = self.live + 2 * begins - self.output.changes.len();
        Ok(())
    }
}
