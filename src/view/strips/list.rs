//! Entities in order of x, column by column.
//!
//! Invariant: every column ends in padding that is near nothing, so a kernel may read a whole step
//! from any index up to the length: [`LANES`] entries, and [`WIDE`] in a list longer than that.

use std::cmp::Ordering;

use crate::geometry::Point;
use crate::ids::Slot;
use crate::store::prefetch;

pub(super) const LANES: usize = 16;
pub(super) const WIDE: usize = 3 * LANES;
/// The y of an entry at a moment when it is not there.
pub(super) const AWAY: f32 = f32::INFINITY;
/// Leaves its list at the end of this tick.
pub(super) const SPENT: u32 = 1 << 30;
/// Has left. Its place in the order is kept for a newcomer.
const GAP: u32 = 1 << 31;
/// With more newcomers than this, sorting the list anew beats making room for each.
const MOST_INSERTIONS: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// The slot, and flags above it.
    pub who: u32,
    pub reach: f32,
    /// At the end of the previous tick.
    pub was: Point,
    pub at: Point,
}

impl Entry {
    #[inline(always)]
    pub fn slot(&self) -> Slot {
        slot_of(self.who)
    }

    /// The longer side of its step.
    #[inline(always)]
    pub fn stride(&self) -> f32 {
        let [dx, dy] = [0, 1].map(|axis| (self.at[axis] - self.was[axis]).abs());
        if dx > dy { dx } else { dy }
    }

    pub fn order(&self, other: &Self) -> Ordering {
        // Adding zero makes -0 and 0 one value.
        (self.at[0] + 0.0).total_cmp(&(other.at[0] + 0.0)).then(self.slot().cmp(&other.slot()))
    }
}

#[inline(always)]
pub(super) fn slot_of(who: u32) -> Slot {
    who & !(SPENT | GAP)
}

/// A list as the kernel reads it. All columns have one length.
#[derive(Clone, Copy)]
pub(super) struct Columns<'a> {
    pub who: &'a [u32],
    pub reach: &'a [f32],
    pub was: [&'a [f32]; 2],
    pub at: [&'a [f32]; 2],
}

impl Columns<'_> {
    #[inline(always)]
    pub fn entry(&self, index: usize) -> Entry {
        let point = |[x, y]: [&[f32]; 2]| [x[index], y[index]];
        Entry { who: self.who[index], reach: self.reach[index], was: point(self.was), at: point(self.at) }
    }

    /// Shows the compiler that the lengths are equal, which leaves one bounds check for all.
    #[inline(always)]
    pub fn evened(&self) -> Self {
        self.slice(0, self.who.len())
    }

    /// Starts loading who the entries are, and where.
    #[inline(always)]
    pub fn prefetch(&self) {
        for index in (0..self.who.len()).step_by(LANES) {
            prefetch(&self.who[index]);
            [self.was[0], self.was[1], self.at[0], self.at[1]]
                .iter()
                .for_each(|column| prefetch(&column[index]));
        }
    }

    #[inline(always)]
    pub fn slice(&self, start: usize, len: usize) -> Self {
        let end = start + len;
        Self {
            who: &self.who[start..end],
            reach: &self.reach[start..end],
            was: [&self.was[0][start..end], &self.was[1][start..end]],
            at: [&self.at[0][start..end], &self.at[1][start..end]],
        }
    }
}

/// Entries that stand still keep no second position.
#[derive(Default)]
pub(super) struct List<const MOVING: bool> {
    /// Gaps included.
    len: usize,
    gaps: usize,
    who: Vec<u32>,
    reach: Vec<f32>,
    was: [Vec<f32>; 2],
    at: [Vec<f32>; 2],
}

impl<const MOVING: bool> List<MOVING> {
    pub fn is_empty(&self) -> bool {
        self.len == self.gaps
    }

    /// Without the padding.
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn columns(&self) -> Columns<'_> {
        let was = if MOVING { &self.was } else { &self.at };
        Columns {
            who: &self.who,
            reach: &self.reach,
            was: [&was[0], &was[1]],
            at: [&self.at[0], &self.at[1]],
        }
    }

    fn float_columns(&mut self) -> impl Iterator<Item = &mut Vec<f32>> {
        [&mut self.reach].into_iter().chain(&mut self.at).chain(self.was.iter_mut().filter(|_| MOVING))
    }

    #[inline(always)]
    fn write(&mut self, index: usize, entry: Entry) {
        (self.who[index], self.reach[index]) = (entry.who, entry.reach);
        [self.at[0][index], self.at[1][index]] = entry.at;
        if MOVING {
            [self.was[0][index], self.was[1][index]] = entry.was;
        }
    }

    #[inline]
    fn vacate(&mut self, index: usize, entry: Entry) {
        let nowhere = [entry.at[0], AWAY];
        self.write(index, Entry { who: entry.slot() | GAP, reach: 0.0, was: nowhere, at: nowhere });
        self.gaps += 1;
    }

    /// Keeps the first `len` entries, and pads after them. Spare room follows the length.
    fn set_len(&mut self, len: usize) {
        fn fit<T: Copy>(column: &mut Vec<T>, len: usize, padding: T) {
            column.truncate(len);
            let padded = len + if len > WIDE { WIDE } else { LANES };
            let roomy = padded + len / 4 + LANES;
            if column.capacity() < padded {
                column.reserve_exact(roomy - column.len());
            } else if column.capacity() > 2 * roomy + 256 {
                column.shrink_to(roomy);
            }
            column.resize(padded, padding);
        }
        self.len = len;
        fit(&mut self.who, len, GAP);
        fit(&mut self.reach, len, 0.0);
        self.float_columns().skip(1).for_each(|column| fit(column, len, AWAY));
    }

    /// The first index whose entry is not ordered before this one.
    fn place_of(&self, x: f32, slot: Slot) -> usize {
        let xs = &self.at[0][..self.len];
        let first = xs.partition_point(|&other| other < x);
        if xs.get(first) != Some(&x) {
            return first;
        }
        let ties = xs[first..].partition_point(|&other| other == x);
        first + self.who[first..first + ties].partition_point(|&other| slot_of(other) < slot)
    }

    /// Takes in `entries`, which must be in order.
    pub fn absorb(&mut self, entries: impl ExactSizeIterator<Item = Entry> + DoubleEndedIterator) {
        if entries.len() <= MOST_INSERTIONS {
            return entries.for_each(|entry| self.insert(entry));
        }
        self.close_gaps();
        let mut unmerged = self.len;
        self.set_len(self.len + entries.len());
        for (earlier, entry) in entries.enumerate().rev() {
            while unmerged > 0 && self.columns().entry(unmerged - 1).order(&entry).is_gt() {
                self.write(unmerged + earlier, self.columns().entry(unmerged - 1));
                unmerged -= 1;
            }
            self.write(unmerged + earlier, entry);
        }
    }

    /// Makes room by moving the entries between its place and a gap nearby.
    fn insert(&mut self, entry: Entry) {
        let place = self.place_of(entry.at[0], entry.slot());
        let is_gap = |who: &u32| who & GAP != 0;
        let (mut above, mut below) = (self.len, None);
        if self.gaps > 0 {
            above = self.who[place..].iter().position(is_gap).map_or(self.len, |steps| place + steps);
            below = self.who[..place].iter().rev().take(above - place).position(is_gap);
        }
        let (from, to, place) = match below {
            Some(steps) => (place - steps..place, place - steps - 1, place - 1),
            None => (place..above, place + 1, place),
        };
        if below.is_none() && above == self.len {
            self.set_len(self.len + 1);
        } else {
            self.gaps -= 1;
        }
        self.who.copy_within(from.clone(), to);
        self.float_columns().for_each(|column| column.copy_within(from.clone(), to));
        self.write(place, entry);
    }

    /// Closes the gaps if there are many.
    pub fn tidy(&mut self) {
        if 8 * self.gaps > self.len {
            self.close_gaps();
        }
    }

    fn close_gaps(&mut self) {
        if self.gaps == 0 {
            return;
        }
        let mut kept = 0;
        for index in 0..self.len {
            let entry = self.columns().entry(index);
            self.write(kept, entry);
            kept += usize::from(entry.who & GAP == 0);
        }
        self.gaps = 0;
        self.set_len(kept);
    }
}

impl List<false> {
    /// The entity must be listed at `x`.
    pub fn remove(&mut self, slot: Slot, x: f32) -> Entry {
        let index = self.place_of(x, slot);
        let entry = self.columns().entry(index);
        assert_eq!(entry.who, slot, "a still entity is listed at its anchor");
        self.vacate(index, entry);
        entry
    }
}

impl List<true> {
    /// Moves every entry to its new position, and takes out those for which `stays` does not hold.
    #[inline(always)]
    pub fn advance(&mut self, positions: &[Point], mut stays: impl FnMut(Entry) -> bool) {
        std::mem::swap(&mut self.was, &mut self.at);
        let len = self.len;
        let (whos, reaches) = (&mut self.who[..len], &self.reach[..len]);
        let [was_x, was_y] = self.was.each_mut().map(|column| &mut column[..len]);
        let [xs, ys] = self.at.each_mut().map(|column| &mut column[..len]);
        // A loop that does nothing else keeps many of these cache misses under way at once.
        for index in 0..len {
            [xs[index], ys[index]] = positions[slot_of(whos[index]) as usize];
        }
        for index in 0..len {
            let (who, was) = (whos[index], [was_x[index], was_y[index]]);
            if who & GAP != 0 || !stays(Entry { who, reach: reaches[index], was, at: [xs[index], ys[index]] })
            {
                self.gaps += usize::from(who & GAP == 0);
                (whos[index], was_y[index], xs[index], ys[index]) = (who | GAP, AWAY, was[0], AWAY);
            }
        }
    }

    /// Restores the order after [`advance`](Self::advance), which mostly leaves it nearly right.
    pub fn sort(&mut self, scratch: &mut Vec<Entry>) {
        let (mut index, mut budget) = (1, 16 * self.len);
        while let Some(steps) = self.at[0][index - 1..self.len].windows(2).position(|pair| pair[1] < pair[0])
        {
            index += steps;
            let (entry, mut place) = (self.columns().entry(index), index);
            while place > 0 && entry.at[0] < self.at[0][place - 1] {
                self.write(place, self.columns().entry(place - 1));
                place -= 1;
            }
            self.write(place, entry);
            let Some(left) = budget.checked_sub(index - place) else {
                scratch.extend((0..self.len).map(|index| self.columns().entry(index)));
                scratch.sort_unstable_by(Entry::order);
                return scratch.drain(..).enumerate().for_each(|(index, entry)| self.write(index, entry));
            };
            (index, budget) = (index + 1, left);
        }
    }

    /// Takes out the spent entries.
    pub fn drain_spent(&mut self, mut take: impl FnMut(Entry)) {
        let mut index = 0;
        while let Some(steps) = self.who[index..self.len].iter().position(|who| who & SPENT != 0) {
            index += steps;
            let entry = self.columns().entry(index);
            self.vacate(index, entry);
            take(Entry { who: entry.slot(), ..entry });
        }
    }
}
