//! What clients must be told, as the threads write it and as the host reads it.

use std::ops::Range;

use super::frames::{Frame, FrameBox};
use crate::each::Each;
use crate::event::{EntityRef, ViewChange};
use crate::ids::{MapSlot, Row};
use crate::store::{Buffer, recycle_for};

/// A viewer, and where among the changes its ends start, its begins start, and its begins stop.
type Batch = (EntityRef, [u32; 3]);

/// The batch of a viewer that was removed, or that changed map and so may have another.
pub(crate) struct Leaver {
    /// Whether it is still in the world, and its serial.
    pub order: (bool, u64),
    pub batch: Batch,
}

/// One viewer's batch.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Changes<'a> {
    pub viewer: EntityRef,
    pub disappeared: &'a [ViewChange],
    pub appeared: &'a [ViewChange],
}

/// What one task wrote: a run of each list of one outbox.
#[derive(Clone)]
pub(super) struct Part {
    /// The turn of its map, and its first chunk.
    order: (usize, u32),
    outbox: usize,
    pub map: MapSlot,
    batches: Range<usize>,
    listeners: Range<usize>,
    frames: [Range<usize>; 2],
}

/// What one thread wrote in a tick.
#[derive(Default)]
pub(crate) struct Outbox {
    pub batches: Vec<Batch>,
    pub leavers: Vec<Leaver>,
    pub changes: Vec<ViewChange>,
    /// Each viewer that was served, and its run of `updates`, which may be empty.
    listeners: Vec<(Row, [u32; 2])>,
    pub updates: Buffer,
    pub frames: FrameBox,
    parts: Vec<Part>,
}

impl Outbox {
    pub fn mark(&self) -> [usize; 4] {
        let [farewells, frames] = self.frames.counts();
        [self.batches.len(), self.listeners.len(), farewells, frames]
    }

    pub fn close_part(&mut self, order: (usize, u32), map: MapSlot, start: [usize; 4]) {
        let end = self.mark();
        let [batches, listeners, farewells, frames] = [0, 1, 2, 3].each(|list| start[list]..end[list]);
        self.parts.push(Part { order, outbox: 0, map, batches, listeners, frames: [farewells, frames] });
    }

    /// For an engine that has them only for its frames: all updates, and the runs from this one on.
    pub fn drop_updates(&mut self, first_run: usize) {
        self.listeners.truncate(first_run);
        self.updates.clear();
    }

    /// Gives each viewer its run of the updates, and returns the number of the first run.
    #[inline(always)]
    pub fn add_updates(&mut self, runs: impl Iterator<Item = (Row, [u32; 2])>) -> usize {
        let first = self.listeners.len();
        self.listeners.extend(runs);
        first
    }

    /// Gives a run the updates from `start` on, in place of its own. Its viewer keeps its turn.
    #[inline(always)]
    pub fn set_updates(&mut self, run: usize, start: usize) {
        self.listeners[run].1 = [start as u32, self.updates.len() as u32];
    }

    #[inline(always)]
    pub fn updates_of(&self, run: usize) -> &[Row] {
        let [start, end] = self.listeners[run].1;
        &self.updates[start as usize..end as usize]
    }

    /// Takes a subject out of a run. Returns whether it was there.
    #[inline]
    pub fn withdraw_update(&mut self, run: usize, subject: Row) -> bool {
        let [start, end] = &mut self.listeners[run].1;
        let subjects = &mut self.updates[*start as usize..*end as usize];
        debug_assert!(subjects.is_sorted(), "a viewer's updates are in order of row");
        let Ok(index) = subjects.binary_search(&subject) else { return false };
        subjects.copy_within(index + 1.., index);
        *end -= 1;
        true
    }

    /// Takes some subjects out of a run.
    pub fn retain_updates(&mut self, run: usize, stays: impl Fn(Row) -> bool) {
        let [start, end] = &mut self.listeners[run].1;
        let subjects = &mut self.updates[*start as usize..*end as usize];
        let mut count = 0;
        for index in 0..subjects.len() {
            subjects[count] = subjects[index];
            count += usize::from(stays(subjects[index]));
        }
        *end = *start + count as u32;
    }

    fn sizes(&self) -> [usize; 7] {
        let [batches, listeners, _, frames] = self.mark();
        let updates = self.updates.len();
        [batches, listeners, self.changes.len(), updates, self.parts.len(), frames, self.frames.bytes.len()]
    }

    fn recycle(&mut self, [batches, listeners, changes, updates, parts, frames, bytes]: [usize; 7]) {
        self.frames.recycle(frames, bytes);
        recycle_for(&mut self.batches, batches);
        recycle_for(&mut self.listeners, listeners);
        recycle_for(&mut self.changes, changes);
        recycle_for(&mut self.parts, parts);
        // Those that were dropped once the frames were written took less room than these.
        self.updates.recycle_for(updates.max(bytes / 8));
        self.leavers.clear();
    }
}

/// The outboxes of one tick, with their parts in order.
#[derive(Default)]
pub(crate) struct Views {
    /// One for each thread.
    outboxes: Vec<Outbox>,
    /// The batches of leavers.
    joined: Outbox,
    parts: Vec<Part>,
    /// Each leaver, with its outbox.
    leavers: Vec<((bool, u64), usize, Batch)>,
    /// How many of the joined batches are of viewers that were removed.
    removed: usize,
}

impl Views {
    /// Takes the threads' outboxes, and leaves them empty ones.
    pub fn collect<T>(&mut self, threads: &mut [T], outbox_of: impl Fn(&mut T) -> &mut Outbox) {
        let mut all = [0; 7];
        let mut used = 0;
        for outbox in threads.iter_mut().map(&outbox_of) {
            for (sum, size) in all.iter_mut().zip(outbox.sizes()) {
                *sum += size;
            }
            used += usize::from(!outbox.parts.is_empty());
        }
        self.parts.clear();
        self.outboxes.resize_with(threads.len(), Outbox::default);
        for (index, (ours, theirs)) in
            self.outboxes.iter_mut().zip(threads.iter_mut().map(outbox_of)).enumerate()
        {
            std::mem::swap(ours, theirs);
            // A thread may get twice its share of the next tick.
            let is_used = index == 0 || !ours.parts.is_empty() || theirs.parts.capacity() > 0;
            let own = ours.sizes();
            theirs.recycle(std::array::from_fn(|list| {
                if is_used { own[list].max(2 * all[list] / used.max(2)) } else { 0 }
            }));
            self.parts.extend(ours.parts.iter().map(|part| Part { outbox: index, ..part.clone() }));
        }
        self.parts.sort_unstable_by_key(|part| part.order);
        self.join_leavers();
    }

    /// A traveller's ends are all on the map it left, and its begins on the one it came to.
    fn join_leavers(&mut self) {
        let written = &self.outboxes;
        let joined = &mut self.joined;
        joined.recycle(joined.sizes());
        self.leavers.clear();
        for (index, outbox) in written.iter().enumerate() {
            self.leavers.extend(outbox.leavers.iter().map(|half| (half.order, index, half.batch)));
        }
        self.leavers.sort_unstable_by_key(|&(order, ..)| order);
        self.removed = 0;
        for halves in self.leavers.chunk_by(|a, b| a.0 == b.0) {
            let batches = halves.iter().map(|(_, outbox, batch)| written[*outbox].view(batch));
            let start = joined.changes.len();
            joined.changes.extend(batches.clone().flat_map(|batch| batch.disappeared));
            let middle = joined.changes.len();
            joined.changes.extend(batches.flat_map(|batch| batch.appeared));
            let ((is_in_world, _), _, (viewer, _)) = halves[0];
            joined.batches.push((viewer, [start, middle, joined.changes.len()].each(|at| at as u32)));
            self.removed += usize::from(!is_in_world);
        }
    }

    #[inline]
    pub fn batches(&self) -> impl Iterator<Item = Changes<'_>> {
        let runs = self.parts.iter().map(|part| (&self.outboxes[part.outbox], part.batches.clone()));
        let joined = &self.joined;
        let runs = [(joined, 0..self.removed)]
            .into_iter()
            .chain(runs)
            .chain([(joined, self.removed..joined.batches.len())]);
        runs.flat_map(|(outbox, run)| outbox.batches[run].iter().map(|batch| outbox.view(batch)))
    }

    #[inline]
    pub(super) fn frames(&self) -> impl Iterator<Item = Frame<'_>> {
        [0, 1].into_iter().flat_map(move |list| {
            let of_part =
                move |part: &Part| self.outboxes[part.outbox].frames.frames(list, part.frames[list].clone());
            self.parts.iter().flat_map(of_part)
        })
    }

    pub(super) fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Each viewer of a part that gets updates, with their subjects.
    #[inline]
    pub(super) fn updates_in(&self, part: &Part) -> impl Iterator<Item = (Row, &[Row])> + use<'_> {
        let outbox = &self.outboxes[part.outbox];
        let listeners =
            outbox.listeners[part.listeners.clone()].iter().filter(|(_, [start, end])| start != end);
        listeners.map(|&(viewer, [start, end])| (viewer, &outbox.updates[start as usize..end as usize]))
    }
}

impl Outbox {
    #[inline]
    pub fn changes_within(&self, [start, middle, end]: [u32; 3]) -> [&[ViewChange]; 2] {
        [start..middle, middle..end].each(|run| &self.changes[run.start as usize..run.end as usize])
    }

    #[inline]
    fn view(&self, &(viewer, bounds): &Batch) -> Changes<'_> {
        let [disappeared, appeared] = self.changes_within(bounds);
        Changes { viewer, disappeared, appeared }
    }
}
