//! The lanes that a scan finds in doubt, and their turning into pairs.

use super::group::{Details, Member};
use super::kernel::{KernelVisitor, LANES};
use crate::ids::{Pair, Row};
use crate::store::{bits, prefetch, recycle};

/// How many hits are gathered before their lanes are turned into rows.
pub(super) const HITS: usize = 128;

/// The pairs that a scan has found on one map: a watcher, and a subject.
#[derive(Default)]
pub(crate) struct FoundPairs {
    pub pairs: Vec<Pair>,
    /// There were too many to keep, so every pair of the map has to be judged.
    pub swamped: bool,
    pub tested: u64,
    most: usize,
}

impl FoundPairs {
    pub(super) fn allow_for(&mut self, rows: usize) {
        self.most = (1 << 20) + 4 * rows;
    }

    /// Leaves the other empty.
    pub fn take_in(&mut self, other: &mut Self) {
        self.swamped |= other.swamped || self.pairs.len() > other.most;
        self.tested += other.tested;
        if !self.swamped {
            self.pairs.extend_from_slice(&other.pairs);
        }
        other.clear();
    }

    pub fn clear(&mut self) {
        recycle(&mut self.pairs);
        self.swamped = false;
        self.tested = 0;
    }
}

/// A list of which a hit names sixteen members.
pub(super) trait Rows {
    fn row(list: &[Self], first: u32, lane: usize) -> &Row
    where
        Self: Sized;
}

impl Rows for Details {
    #[inline(always)]
    fn row(list: &[Self], first: u32, lane: usize) -> &Row {
        &list[first as usize].rows[lane % LANES]
    }
}

impl Rows for Member {
    #[inline(always)]
    fn row(list: &[Self], first: u32, lane: usize) -> &Row {
        &list[first as usize + lane].row
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Hit {
    visitor: Row,
    first: u32,
    lanes: u32,
}

impl Hit {
    /// `lanes` are those in doubt, of the block at `first`.
    #[inline(always)]
    pub fn new(kernel_visitor: &KernelVisitor, first: u32, lanes: u16) -> Self {
        Self { visitor: kernel_visitor.row, first, lanes: lanes.into() }
    }
}

/// Noting a hit takes no branch, since one that depends on a distance would be mispredicted.
pub(super) struct Hits<'a, T> {
    hits: [Hit; 2 * HITS],
    count: usize,
    list: &'a [T],
}

impl<'a, T: Rows> Hits<'a, T> {
    pub fn new(list: &'a [T]) -> Self {
        Self { hits: [Hit::default(); 2 * HITS], count: 0, list }
    }

    /// Notes the outcomes of at most [`HITS`] tries.
    #[inline(always)]
    pub fn note<I: Iterator>(
        &mut self,
        tries: I,
        found: &mut FoundPairs,
        mut test: impl FnMut(I::Item) -> Hit,
    ) {
        let mut count = self.count;
        for item in tries {
            let hit = test(item);
            self.hits[count % (2 * HITS)] = hit;
            count += usize::from(hit.lanes != 0);
        }
        self.count = count;
        if count >= HITS {
            self.name_pairs(found);
        }
    }

    #[inline(never)]
    pub fn name_pairs(&mut self, found: &mut FoundPairs) {
        let hits = &mut self.hits[..std::mem::take(&mut self.count)];
        found.swamped |= found.pairs.len() > found.most;
        if found.swamped {
            return;
        }
        for hit in hits.iter() {
            prefetch(T::row(self.list, hit.first, 0));
        }
        let pair = |hit: &Hit, lane: u32| (hit.visitor, *T::row(self.list, hit.first, lane as usize));
        // Nearly all have just one lane.
        found.pairs.extend(hits.iter().map(|hit| pair(hit, hit.lanes.trailing_zeros())));
        let mut left = 0;
        for index in 0..hits.len() {
            hits[left] = Hit { lanes: hits[index].lanes & (hits[index].lanes - 1), ..hits[index] };
            left += usize::from(hits[left].lanes != 0);
        }
        for hit in hits[..left].iter() {
            found.pairs.extend(bits(hit.lanes.into()).map(|lane| pair(hit, lane)));
        }
    }
}
