//! One share of the viewers: their watchlists, and the making of their batches.

use std::sync::atomic::Ordering;

use super::radius::viewer_probe;
use super::rule::{self, Corrections};
use super::{SHARDS, View};
use crate::error::{Error, Result};
use crate::event::{PairEvent, Reason, ViewBatches, ViewChange};
use crate::ids::Slot;
use crate::lanes::{Hits, LaneMath, Patch, Probe, Renewal, Watchlists, with_kernel};
use crate::store::{Paged, SlotSet, Span, bits, recycle};
use crate::world::{Pair, World};

/// How many lists are loaded ahead of their renewal.
const RENEWALS_AT_ONCE: usize = 4;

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
    /// Viewers about to be renewed, with their probe and where their spans end.
    renewing: Vec<(Slot, Option<Probe>, usize)>,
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

#[inline(always)]
fn change_of(world: &World, event: &PairEvent) -> ViewChange {
    ViewChange { subject: world.entity_ref(event.subject()), reason: event.reason() }
}

impl Shard {
    pub fn run(&mut self, index: usize, view: &View, world: &World, scratch: &mut Scratch) -> Result<()> {
        const EVERY_NTH_WORD: u64 = u64::MAX / ((1 << SHARDS) - 1);
        let stripe = EVERY_NTH_WORD << index;
        scratch.corrections.added.clear();
        scratch.corrections.cancelled.clear();
        self.lists.wake(world.moved.words_in(stripe));
        with_kernel!(view.kernel, math => {
            self.lists.apply(math, &mut self.patches, &view.radius.renewing);
            self.renew(math, stripe, view, world, scratch)
        })?;
        for (viewer, subject) in self.forced.drain(..) {
            self.lists.poke(view.kernel, viewer, subject, true);
        }
        if self.lists.lanes() > 0 {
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
    fn renew(
        &mut self,
        math: impl LaneMath,
        stripe: u64,
        view: &View,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let Scratch { renewal, renewing, spans, .. } = scratch;
        let viewers = || {
            view.radius
                .renewing
                .words_in(stripe)
                .flat_map(|(index, word)| bits(word).map(move |bit| index * 64 + bit))
        };
        let (mut viewers, subjects) = (viewers().peekable(), &view.radius.subjects);
        while viewers.peek().is_some() {
            spans.clear();
            for viewer in viewers.by_ref().take(RENEWALS_AT_ONCE) {
                self.lists.prefetch_header(viewer);
                let probe = viewer_probe(world, viewer)
                    .inspect(|(map, probe)| subjects.spans(*map, probe.area(), spans));
                self.lists.prefetch(viewer);
                renewing.push((viewer, probe.map(|(_, probe)| probe), spans.len()));
            }
            let mut start = 0;
            for (viewer, probe, end) in renewing.drain(..) {
                for &span in &spans[std::mem::replace(&mut start, end)..end] {
                    if let Some(probe) = &probe {
                        math.sift(subjects.arena.of(span), probe, &mut renewal.candidates);
                    }
                }
                let map = world.map_of(viewer);
                let own = rule::own_radius(map, world.profile(viewer));
                let outer =
                    own.filter(|_| !world.rejudged.contains(viewer)).map(|own| own + map.def.view_margin);
                let holds_within =
                    |subject| outer.filter(|_| !world.rejudged.contains(subject)).map(|outer| outer * outer);
                self.lists.renew(
                    math,
                    viewer,
                    renewal,
                    world.bodies.len(),
                    own.unwrap_or(map.def.view_margin),
                    holds_within,
                );
            }
            world.config.pair_limit().check_candidates(self.lists.lanes())?;
        }
        Ok(())
    }

    fn scan(
        &mut self,
        view: &View,
        world: &World,
        Scratch { hits, corrections, .. }: &mut Scratch,
    ) -> Result<()> {
        self.lists.scan(view.kernel, true, &world.positions, hits);
        self.lists.settle(
            hits,
            |slot| world.prefetch(slot),
            |viewer, subject, was_live| {
                rule::judge(world, &view.zones, (viewer, subject), was_live, corrections)
            },
        );
        self.lists.sweep();
        // The order of lanes depends on the piece size; that of events must not.
        corrections.added.sort_unstable();
        let begun = corrections.added.iter().filter(|event| event.begins()).count();
        world.config.pair_limit().check_live(view.begun.fetch_add(begun, Ordering::Relaxed) + begun)
    }

    /// Without zones the events are in order already.
    fn batch_sorted(&mut self, world: &World, events: &[PairEvent]) {
        let ViewBatches { viewers, changes } = &mut self.output;
        changes.extend(events.iter().map(|event| change_of(world, event)));
        let mut end = 0;
        for batch in events.chunk_by(|a, b| a.observer() == b.observer()) {
            let begins = batch.iter().filter(|event| event.begins()).count();
            let start = end;
            end += batch.len();
            viewers.push((
                world.entity_ref(batch[0].observer()),
                [start, end - begins, end].map(|at| at as u32),
            ));
            self.live = self.live + 2 * begins - batch.len();
        }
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
        if self.zone_changes.is_empty() {
            self.batch_sorted(world, added);
            return recycle(added);
        }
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
            place(event.observer(), event.begins(), change_of(world, event));
        }
        viewers.iter().for_each(|viewer| _ = cursors.take(viewer));
        viewers.clear();
        recycle(&mut self.zone_changes);
        recycle(added);
    }
}
