//! For each owner, everyone it could form a pair with before either is indexed again.
//!
//! Invariant: an owner's list holds exactly the entities its probe admits, and *strays*: live pairs
//! that have outlasted that, through memory, provocation or help.
//!
//! A lane never decides an event. It carries the pair's live bit and a squared distance, chosen so
//! that while "within it" equals the live bit the pair cannot have changed. A [scan](super::scan)
//! finds the other lanes, and the exact rule judges them. To have a lane judged whatever the
//! distance, it is given a bound that contradicts its live bit.

use super::block::{Lane, Placed, Roaming, TOP_BIT};
use super::kernel::{Kernel, LaneMath, with_kernel};
use crate::ids::Slot;
use crate::store::{Arena, BATCH, SlotSet, Span, grown, prefetch, recycle};

pub(super) const LIVE: u32 = TOP_BIT;
pub(super) const STRAY: u32 = 1 << 30;
/// A bound that nothing is within.
pub(super) const NEVER: f32 = -1.0;

fn contradicting(who: u32) -> f32 {
    if who & LIVE != 0 { NEVER } else { f32::INFINITY }
}

/// Brings one entity up to date in one list.
#[derive(Clone, Copy)]
pub(crate) struct Patch {
    pub owner: Slot,
    pub other: Slot,
    /// Whether the owner's probe admitted it before.
    pub was_listed: bool,
    /// If it does now, its indexed lane.
    pub lane: Option<Lane>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct List {
    pub still: Span,
    pub moving: Span,
}

/// The lists of 64 consecutive slots, and one bit an owner for each of their states.
pub(super) struct Page {
    pub has_still: u64,
    pub has_moving: u64,
    may_have_strays: u64,
    /// Moved, edited or asked for again: every lane must be scanned.
    pub due: u64,
    pub lists: [List; 64],
}

/// The lanes of one sort, and whose each block is; slot 0 for a block not in use.
pub(super) struct Shelf<B> {
    pub arena: Arena<B>,
    pub owners: Vec<Slot>,
    pub lanes: usize,
}

impl<B> Default for Shelf<B> {
    fn default() -> Self {
        Self { arena: Arena::default(), owners: Vec::new(), lanes: 0 }
    }
}

impl<B> Shelf<B> {
    #[inline]
    fn hand_over(&mut self, owner: Slot, old: Span, new: Span) {
        self.lanes = self.lanes + new.len as usize - old.len as usize;
        if old.blocks(8) != new.blocks(8) {
            self.owners.resize(self.arena.blocks.len(), 0);
            self.owners[old.blocks(8)].fill(0);
            self.owners[new.blocks(8)].fill(owner);
        }
    }
}

#[derive(Default)]
pub(crate) struct Watchlists {
    pub(super) pages: Vec<Option<Box<Page>>>,
    /// Pages with an owner that is due or lists someone moving.
    pub(super) busy: SlotSet,
    pub(super) still: Shelf<Placed>,
    pub(super) moving: Shelf<Roaming>,
    /// Owners with a stray that has ended.
    pub(super) to_sweep: Vec<Slot>,
    /// How many lists are not empty.
    pub(super) owners: usize,
    /// Lanes scanned since the caller last reset this.
    pub tested: u64,
}

impl Watchlists {
    pub fn lanes(&self) -> usize {
        self.still.lanes + self.moving.lanes
    }

    #[inline(always)]
    pub(super) fn page(&self, owner: Slot) -> Option<&Page> {
        self.pages.get(owner as usize / 64)?.as_deref()
    }

    #[inline(always)]
    pub(super) fn list(&self, owner: Slot) -> List {
        self.page(owner).map_or_else(List::default, |page| page.lists[owner as usize % 64])
    }

    /// Stores an edited list, and makes its owner due.
    #[inline]
    pub(super) fn store(&mut self, owner: Slot, list: List, strays: Option<bool>) {
        let page = grown(&mut self.pages, owner as usize / 64).get_or_insert_with(|| {
            Box::new(Page {
                has_still: 0,
                has_moving: 0,
                may_have_strays: 0,
                due: 0,
                lists: [List::default(); 64],
            })
        });
        let bit = owner % 64;
        let old = std::mem::replace(&mut page.lists[bit as usize], list);
        let [before, now] = [old, list].map(|list| (list.still.len + list.moving.len) as usize);
        self.owners = self.owners + usize::from(now > 0) - usize::from(before > 0);
        self.still.hand_over(owner, old.still, list.still);
        self.moving.hand_over(owner, old.moving, list.moving);
        let assign = |word: &mut u64, value: bool| *word = *word & !(1 << bit) | u64::from(value) << bit;
        assign(&mut page.has_still, list.still.len > 0);
        assign(&mut page.has_moving, list.moving.len > 0);
        if let Some(strays) = strays {
            assign(&mut page.may_have_strays, strays);
        }
        page.due |= 1 << bit;
        self.busy.insert(owner / 64);
    }

    /// The first stage of loading a list that is about to be edited.
    #[inline(always)]
    pub fn prefetch_header(&self, owner: Slot) {
        self.page(owner).inspect(|page| prefetch(&page.lists[owner as usize % 64]));
    }

    /// The second stage.
    #[inline(always)]
    pub fn prefetch(&self, owner: Slot) {
        let list = self.list(owner);
        self.moving.arena.prefetch(list.moving);
        self.still.arena.of(list.still).iter().take(8).for_each(|block| prefetch(&block.rest));
    }

    /// Whether the lane is a roaming one, and its index.
    #[inline(always)]
    fn find(&self, math: impl LaneMath, list: List, other: Slot) -> Option<(bool, u32)> {
        for (index, block) in (0u32..).zip(self.moving.arena.of(list.moving)) {
            let mask = math.holding(block, other);
            if mask != 0 {
                return Some((true, index * 8 + mask.trailing_zeros()));
            }
        }
        for (index, block) in (0u32..).zip(self.still.arena.of(list.still)) {
            let mask = math.holding(&block.rest, other);
            if mask != 0 {
                return Some((false, index * 8 + mask.trailing_zeros()));
            }
        }
        None
    }

    #[inline(always)]
    fn get(&self, list: List, (roaming, index): (bool, u32)) -> Lane {
        if roaming {
            self.moving.arena.get(list.moving, index)
        } else {
            self.still.arena.get(list.still, index)
        }
    }

    pub fn is_live(&self, owner: Slot, other: Slot) -> bool {
        let list = self.list(owner);
        self.find((), list, other).is_some_and(|found| self.get(list, found).who & LIVE != 0)
    }

    /// Applies the patches, except to the lists that are about to be renewed, and empties them.
    #[inline(always)]
    pub fn apply(&mut self, math: impl LaneMath, patches: &mut Vec<Patch>, renewing: &SlotSet) {
        for batch in patches.chunks(BATCH) {
            batch.iter().for_each(|patch| self.prefetch_header(patch.owner));
            for patch in batch {
                let list = self.list(patch.owner);
                if patch.was_listed {
                    self.moving.arena.prefetch(list.moving);
                }
                self.moving.arena.of(list.moving).last().map(prefetch);
            }
            for patch in batch {
                if !renewing.contains(patch.owner) {
                    self.patch(math, patch);
                }
            }
        }
        recycle(patches);
    }

    #[inline(always)]
    fn patch(&mut self, math: impl LaneMath, &Patch { owner, other, was_listed, lane }: &Patch) {
        let mut list = self.list(owner);
        let mut who = other;
        if (was_listed || self.page(owner).is_some_and(|page| page.may_have_strays >> (owner % 64) & 1 == 1))
            && let Some(found @ (roaming, index)) = self.find(math, list, other)
        {
            who |= self.get(list, found).who & LIVE;
            match roaming {
                true => self.moving.arena.swap_remove(&mut list.moving, index),
                false => self.still.arena.swap_remove(&mut list.still, index),
            };
        }
        let listed = |lane: Lane| Lane {
            bound: if who & LIVE != 0 { NEVER } else { lane.bound * lane.bound },
            who,
            ..lane
        };
        let strays = lane.is_none() && who & LIVE != 0;
        match lane {
            Some(lane) if lane.moves() => _ = self.moving.arena.push(&mut list.moving, listed(lane)),
            Some(lane) => _ = self.still.arena.push(&mut list.still, listed(lane)),
            None if strays => self.push_stray(&mut list, who),
            None => {}
        }
        self.store(owner, list, strays.then_some(true));
    }

    pub(super) fn push_stray(&mut self, list: &mut List, who: u32) {
        self.moving
            .arena
            .push(&mut list.moving, Lane { at: [0.0; 2], bound: contradicting(who), who: who | STRAY });
    }

    /// Has the pair judged in this tick. If it is not listed, it becomes a stray.
    pub fn poke(&mut self, kernel: Kernel, owner: Slot, other: Slot) {
        let mut list = self.list(owner);
        match with_kernel!(kernel, math => self.find(math, list, other)) {
            Some(found @ (roaming, index)) => {
                let lane = self.get(list, found);
                let lane = Lane { bound: contradicting(lane.who), ..lane };
                if roaming {
                    self.moving.arena.set(list.moving, index, lane)
                } else {
                    self.still.arena.set(list.still, index, lane)
                }
                self.store(owner, list, None);
            }
            None => {
                self.push_stray(&mut list, other);
                self.store(owner, list, Some(true));
            }
        }
    }

    /// Removes the strays that ended. Call it once no hits are waiting, since lanes move.
    pub fn sweep(&mut self) {
        self.to_sweep.sort_unstable();
        self.to_sweep.dedup();
        for at in 0..self.to_sweep.len() {
            let owner = self.to_sweep[at];
            let (mut list, mut strays) = (self.list(owner), false);
            for index in (0..list.moving.len).rev() {
                match self.moving.arena.get(list.moving, index).who & (STRAY | LIVE) {
                    STRAY => _ = self.moving.arena.swap_remove(&mut list.moving, index),
                    flags => strays |= flags & STRAY != 0,
                }
            }
            self.store(owner, list, Some(strays));
        }
        recycle(&mut self.to_sweep);
    }
}
