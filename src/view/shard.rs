//! One share of the viewers: their watchlists, and the making of their batches.

use std::sync::atomic::Ordering;

use super::radius::viewer_probe;
use super::rule::{self, Corrections};
use super::{SHARDS, View};
use crate::error::{Error, Result};
use crate::event::{PairEvent, Reason, ViewBatches, ViewChange};
use crate::ids::Slot;
use crate::lanes::{Hits, Lane, LaneMath, Renewal, Watchlists, with_kernel};
use crate::store::{Paged, SlotSet, Span, bits, prefetch, recycle};
use crate::world::{Pair, World};

/// Doubtful blocks are judged in batches of about this many, while they are still in cache.
const HITS_PER_BATCH: usize = 32;

pub(super) struct Patch {
    pub viewer: Slot,
    pub subject: Slot,
    pub was_listed: bool,
    pub lane: Option<Lane>,
}

#[derive(Clone, Copy)]
pub(super) struct ZoneChange {
    pub viewer: Slot,
    pub begins: bool,
    pub change: ViewChange,
}

/// Working space of one thread.
#[derive(Default)]
pub(crate) struct Scratch {
    hits: Hits,
    renewal: Renewal,
    spans: Vec<Span>,
    corrections: Corrections,
    /// Per viewer: first how many ends and begins it has, then where the next of each goes.
    cursors: Paged<[u32; 2]>,
    viewers: SlotSet,
}

#[derive(Default)]
pub(super) struct Shard {
    pub patches: Vec<Patch>,
    pub zone_changes: Vec<ZoneChange>,
    /// Pairs that are shown by force, or whose force has changed.
    pub forced: Vec<Pair>,
    pub lists: Watchlists,
    pub output: ViewBatches,
    pub live: usize,
    pub failure: Option<Error>,
}

impl Shard {
    pub fn run(&mut self, index: usize, view: &View, world: &World, scratch: &mut Scratch) -> Result<()> {
        const EVERY_NTH_WORD: u64 = u64::MAX / ((1 << SHARDS) - 1);
        let stripe = EVERY_NTH_WORD << index;
        scratch.corrections.added.clear();
        scratch.corrections.cancelled.clear();
        self.lists.wake(world.moved.words_in(stripe));
        with_kernel!(view.kernel, math => {
            self.apply_patches(math, view);
            self.renew(math, stripe, view, world, scratch)
        })?;
        for (viewer, subject) in self.forced.drain(..) {
            self.lists.poke(view.kernel, viewer, subject, true);
        }
        if self.lists.lanes > 0 {
            // What the zones report may be overruled by distance or force.
            for zone in &self.zone_changes {
                self.lists.poke(view.kernel, zone.viewer, zone.change.subject.id.slot, false);
            }
        }
        self.scan(view, world, scratch)?;
        self.make_batches(world, scratch);
        Ok(())
    }

    #[inline(always)]
    fn apply_patches(&mut self, math: impl LaneMath, view: &View) {
        for patch in &self.patches {
            if !view.radius.renewing.contains(patch.viewer) {
                self.lists.patch(math, patch.viewer, patch.subject, patch.was_listed, patch.lane);
            }
        }
        recycle(&mut self.patches);
    }

    #[inline(always)]
    fn renew(
        &mut self,
        math: impl LaneMath,
        stripe: u64,
        view: &View,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<()> {
        for (index, word) in view.radius.renewing.words_in(stripe) {
            for viewer in bits(word).map(|bit| index * 64 + bit) {
                let map = world.map_of(viewer);
                if let Some((map, probe)) = viewer_probe(world, viewer) {
                    scratch.spans.clear();
                    view.radius.subjects.spans(map, probe.area(), &mut scratch.spans);
                    self.lists.prefetch(viewer);
                    for &span in &scratch.spans {
                        math.sift(
                            view.radius.subjects.arena.of(span),
                            &probe,
                            &mut scratch.renewal.candidates,
                        );
                    }
                }
                let own = rule::own_radius(map, world.profile(viewer));
                let outer =
                    own.filter(|_| !world.rejudged.contains(viewer)).map(|own| own + map.def.view_margin);
                let holds_within =
                    |subject| outer.filter(|_| !world.rejudged.contains(subject)).map(|outer| outer * outer);
                self.lists.renew(
                    math,
                    viewer,
                    &mut scratch.renewal,
                    world.bodies.len(),
                    own.unwrap_or(map.def.view_margin),
                    holds_within,
                );
                world.config.pair_limit().check_candidates(self.lists.lanes)?;
            }
        }
        Ok(())
    }

    fn scan(
        &mut self,
        view: &View,
        world: &World,
        Scratch { hits, corrections, .. }: &mut Scratch,
    ) -> Result<()> {
        let mut next = self.lists.busy.first_from(0);
        while next.is_some() {
            with_kernel!(view.kernel, math => while let Some(page) = next.filter(|_| hits.len() < HITS_PER_BATCH) {
                self.lists.scan(math, page, true, &world.positions, hits);
                next = self.lists.busy.first_from(page + 1);
            });
            let start = corrections.added.len();
            let ahead = |subject: Slot| {
                prefetch(world.body(subject));
                prefetch(&world.positions[subject as usize]);
            };
            self.lists.settle(hits, ahead, |viewer, subject, was_live| {
                rule::judge(world, &view.zones, (viewer, subject), was_live, corrections)
            });
            // The order of lanes depends on the piece size; that of events must not.
            let batch = &mut corrections.added[start..];
            batch.sort_unstable();
            let begun = batch.iter().filter(|event| event.begins()).count();
            if begun > 1024 {
                world
                    .config
                    .pair_limit()
                    .check_live(view.begun.fetch_add(begun, Ordering::Relaxed) + begun)?;
            }
        }
        self.lists.sweep();
        Ok(())
    }

    /// Sorts the changes by viewer, ends first, by counting.
    fn make_batches(&mut self, world: &World, Scratch { corrections, cursors, viewers, .. }: &mut Scratch) {
        let Corrections { added, cancelled } = corrections;
        if !cancelled.is_empty() {
            cancelled.sort_unstable();
            let key = |zone: &ZoneChange| {
                PairEvent::new(zone.viewer, zone.begins, zone.change.subject.id.slot, Reason::View)
            };
            self.zone_changes.retain(|zone| cancelled.binary_search(&key(zone)).is_err());
        }
        let output = &mut self.output;
        recycle(&mut output.viewers);
        recycle(&mut output.changes);
        let mut count = |viewer, begins: bool| {
            viewers.insert(viewer);
            cursors.entry(viewer)[usize::from(begins)] += 1;
        };
        self.zone_changes.iter().for_each(|zone| count(zone.viewer, zone.begins));
        added.iter().for_each(|event| count(event.observer(), event.begins()));

        let mut end = 0;
        viewers.iter().for_each(|viewer| {
            let cursor = cursors.entry(viewer);
            let (start, [ends, begins]) = (end, *cursor);
            end += ends + begins;
            *cursor = [start, start + ends];
            output.viewers.push((world.entity_ref(viewer), [start, start + ends, end]));
            self.live = self.live + begins as usize - ends as usize;
        });
        let Some(&(subject, _)) = output.viewers.first() else { return };
        output.changes.resize(end as usize, ViewChange { subject, reason: Reason::View });
        let mut place = |viewer, begins: bool, change| {
            let cursor = &mut cursors.entry(viewer)[usize::from(begins)];
            output.changes[*cursor as usize] = change;
            *cursor += 1;
        };
        self.zone_changes.iter().for_each(|zone| place(zone.viewer, zone.begins, zone.change));
        for event in added.iter() {
            place(
                event.observer(),
                event.begins(),
                ViewChange { subject: world.entity_ref(event.subject()), reason: event.reason() },
            );
        }
        viewers.iter().for_each(|viewer| _ = cursors.take(viewer));
        viewers.clear();
        recycle(&mut self.zone_changes);
        recycle(added);
    }
}
