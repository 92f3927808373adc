//! What clients must be told, as the threads write it and as the host reads it.

use std::ops::Range;

use crate::event::{EntityRef, ViewBatch, ViewChange};
use crate::ids::{MapSlot, Pair, Row};
use crate::store::recycle_for;

/// A viewer, and where among the changes its ends start, its begins start, and its begins stop.
type Batch = (EntityRef, [u32; 3]);

/// The batch of a viewer that changed map, and so may have another.
pub(crate) struct Traveller {
    pub serial: u64,
    pub batch: Batch,
}

/// What one task wrote: a run of each list of one outbox.
#[derive(Clone)]
pub(super) struct Part {
    order: usize,
    outbox: usize,
    pub map: MapSlot,
    batches: Range<usize>,
    listeners: Range<usize>,
    pairs: Range<usize>,
}

/// What one thread wrote in a tick.
#[derive(Default)]
pub(crate) struct Outbox {
    pub batches: Vec<Batch>,
    pub travellers: Vec<Traveller>,
    pub changes: Vec<ViewChange>,
    /// The same changes by rows, and whether each begins, if the snapshot's lists need them.
    pub pairs: Vec<(Pair, bool)>,
    /// Each viewer that gets updates, and its run of `updates`.
    listeners: Vec<(Row, [u32; 2])>,
    /// Longer than what is in use, so that it is written without being cleared.
    updates: Vec<Row>,
    updates_in_use: usize,
    parts: Vec<Part>,
}

impl Outbox {
    pub fn mark(&self) -> [usize; 3] {
        [self.batches.len(), self.listeners.len(), self.pairs.len()]
    }

    pub fn close_part(&mut self, order: usize, map: MapSlot, start: [usize; 3]) {
        let [batches, listeners, pairs] = [0, 1, 2].map(|list| start[list]..self.mark()[list]);
        self.parts.push(Part { order, outbox: 0, map, batches, listeners, pairs });
    }

    /// With one to spare, so that a loop can write each candidate before it knows whether to keep it.
    #[inline(always)]
    pub fn room_for_updates(&mut self, most: usize) -> &mut [Row] {
        let end = self.updates_in_use + most + 1;
        if self.updates.len() < end {
            self.updates.resize(end + end / 2, 0);
        }
        &mut self.updates[self.updates_in_use..end]
    }

    #[inline(always)]
    pub fn add_updates(&mut self, viewer: Row, count: usize) {
        let run = [self.updates_in_use, self.updates_in_use + count].map(|at| at as u32);
        self.updates_in_use += count;
        if count > 0 {
            self.listeners.push((viewer, run));
        }
    }

    fn sizes(&self) -> [usize; 6] {
        let [batches, listeners, pairs] = self.mark();
        [batches, listeners, pairs, self.changes.len(), self.updates_in_use, self.parts.len()]
    }

    fn recycle(&mut self, [batches, listeners, pairs, changes, updates, parts]: [usize; 6]) {
        recycle_for(&mut self.batches, batches);
        recycle_for(&mut self.listeners, listeners);
        recycle_for(&mut self.pairs, pairs);
        recycle_for(&mut self.changes, changes);
        recycle_for(&mut self.parts, parts);
        if self.updates.len() > 16 * updates + (1 << 16) {
            self.updates = Vec::new();
        }
        self.updates.reserve((2 * updates).saturating_sub(self.updates.len()));
        self.travellers.clear();
        self.updates_in_use = 0;
    }
}

/// The outboxes of one tick, with their parts in order.
#[derive(Default)]
pub(crate) struct Views {
    /// One for each thread, and one for the joined batches of travellers.
    outboxes: [Outbox; 3],
    parts: Vec<Part>,
}

impl Views {
    /// Takes the threads' outboxes, and leaves them empty ones.
    pub fn collect(&mut self, filled: [&mut Outbox; 2]) {
        let [one, other] = [filled[0].sizes(), filled[1].sizes()];
        self.parts.clear();
        for (index, (ours, theirs)) in self.outboxes.iter_mut().zip(filled).enumerate() {
            std::mem::swap(ours, theirs);
            // Either thread may get any share of the next tick.
            let is_used = index == 0 || !ours.parts.is_empty() || theirs.parts.capacity() > 0;
            theirs.recycle(std::array::from_fn(|list| if is_used { one[list] + other[list] } else { 0 }));
            self.parts.extend(ours.parts.iter().map(|part| Part { outbox: index, ..part.clone() }));
        }
        self.parts.sort_unstable_by_key(|part| part.order);
        self.join_travellers();
    }

    /// A traveller's ends are all on the map it left, and its begins on the one it came to.
    fn join_travellers(&mut self) {
        let [written @ .., joined] = &mut self.outboxes;
        joined.recycle(joined.sizes());
        let halves = written
            .iter()
            .flat_map(|outbox| outbox.travellers.iter().map(|half| (half, outbox.view(&half.batch))));
        let mut halves: Vec<_> = halves.map(|(half, batch)| (half.serial, batch)).collect();
        halves.sort_unstable_by_key(|&(serial, _)| serial);
        for halves in halves.chunk_by(|a, b| a.0 == b.0) {
            let start = joined.changes.len();
            joined.changes.extend(halves.iter().flat_map(|(_, batch)| batch.disappeared));
            let middle = joined.changes.len();
            joined.changes.extend(halves.iter().flat_map(|(_, batch)| batch.appeared));
            joined
                .batches
                .push((halves[0].1.viewer, [start, middle, joined.changes.len()].map(|at| at as u32)));
        }
    }

    #[inline]
    pub fn batches(&self) -> impl Iterator<Item = ViewBatch<'_>> {
        let runs = self.parts.iter().map(|part| (&self.outboxes[part.outbox], part.batches.clone()));
        let runs = runs.chain([(&self.outboxes[2], 0..self.outboxes[2].batches.len())]);
        runs.flat_map(|(outbox, run)| outbox.batches[run].iter().map(|batch| outbox.view(batch)))
    }

    pub(super) fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Each viewer of a part that gets updates, with their subjects.
    #[inline]
    pub(super) fn updates_in(&self, part: &Part) -> impl Iterator<Item = (Row, &[Row])> + use<'_> {
        let outbox = &self.outboxes[part.outbox];
        let listeners = outbox.listeners[part.listeners.clone()].iter();
        listeners.map(|&(viewer, [start, end])| (viewer, &outbox.updates[start as usize..end as usize]))
    }

    pub(super) fn pairs_in(&self, part: &Part) -> &[(Pair, bool)] {
        &self.outboxes[part.outbox].pairs[part.pairs.clone()]
    }
}

impl Outbox {
    #[inline]
    fn view(&self, &(viewer, [start, middle, end]): &Batch) -> ViewBatch<'_> {
        let [disappeared, appeared] =
            [start..middle, middle..end].map(|run| &self.changes[run.start as usize..run.end as usize]);
        ViewBatch { viewer, disappeared, appeared }
    }
}
