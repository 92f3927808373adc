//! For each owner, everyone it could form a pair with before either is indexed again.
//!
//! Invariant: an owner's list holds exactly the entities its probe admits, and *strays*: live pairs
//! that have outlasted that, through memory, provocation or force.
//!
//! A lane never decides an event. It carries the pair's live bit and a squared distance, chosen so
//! that while "within it" equals the live bit the pair cannot have changed. A scan finds the other
//! lanes, and the exact rule judges them. To have a lane judged whatever the distance, it is given
//! a bound that contradicts its live bit.

use super::block::{Candidates, Columns, Lane, Placed, Roaming, SLOT_BITS, TOP_BIT as LIVE};
use super::kernel::{Kernel, LaneMath, with_kernel};
use crate::geometry::Point;
use crate::ids::Slot;
use crate::store::{Arena, Block, SlotSet, Span, bits, grown, prefetch, recycle};

const STRAY: u32 = 1 << 30;
const NEVER: f32 = -1.0;

fn contradicting(who: u32) -> f32 {
    if who & LIVE != 0 { NEVER } else { f32::INFINITY }
}

/// What the exact rule found for one pair.
pub(crate) struct Verdict {
    pub live: bool,
    /// While "within this squared distance" equals `live`, and neither entity is edited, the
    /// verdict stands.
    pub bound: f32,
    /// The bound contradicts `live` already: judge again next tick, even if nobody moves.
    pub again: bool,
}

impl Verdict {
    /// The pair cannot begin at any distance.
    pub const NEVER: Self = Self { live: false, bound: NEVER, again: false };
    /// The pair is live, but distance alone does not keep it so.
    pub const LIVE_FOR_NOW: Self = Self { live: true, bound: NEVER, again: true };
}

#[derive(Clone, Copy, Default)]
struct List {
    still: Span,
    moving: Span,
}

/// The lists of 64 consecutive slots, and one bit an owner for each of their states.
struct Page {
    has_still: u64,
    has_moving: u64,
    may_have_strays: u64,
    /// Moved, edited or asked for again: every lane must be scanned.
    due: u64,
    lists: [List; 64],
}

/// Doubtful lanes of one block.
#[derive(Clone, Copy, Default)]
struct Hit {
    /// With the mask of lanes in the top byte.
    owner: u32,
    /// With the top bit set for a roaming block.
    block: u32,
}

#[derive(Default)]
pub(crate) struct Hits {
    found: Vec<Hit>,
    len: usize,
    /// Owner, block, lane and who.
    lanes: Vec<[u32; 4]>,
}

impl Hits {
    /// Writes without branching on the mask, which would mostly be mispredicted.
    #[inline(always)]
    fn record<B>(&mut self, owner: Slot, first: u32, blocks: &[B], doubtful: impl Fn(&B) -> u32) {
        if self.found.len() < self.len + blocks.len() {
            self.grow(blocks.len());
        }
        let (found, mut len) = (&mut self.found[..], self.len);
        for (block, lanes) in (first..).zip(blocks) {
            let mask = doubtful(lanes);
            found[len] = Hit { owner: owner | mask << 24, block };
            len += usize::from(mask != 0);
        }
        self.len = len;
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        self.found.resize(2 * (self.len + more) + 1024, Hit::default());
    }

    pub fn len(&self) -> usize {
        self.len
    }
}

/// Scratch space for rebuilding one list: sift into `candidates`, then [`Watchlists::renew`].
#[derive(Default)]
pub(crate) struct Renewal {
    pub candidates: Candidates,
    was_live: Vec<Slot>,
    /// `was_live` as one bit a slot; all zero between renewals.
    live_bits: Vec<u64>,
}

#[derive(Default)]
pub(crate) struct Watchlists {
    pages: Vec<Option<Box<Page>>>,
    /// Pages with an owner that is due or lists someone moving.
    pub busy: SlotSet,
    still: Arena<Placed>,
    moving: Arena<Roaming>,
    ended_strays: Vec<Slot>,
    pub lanes: usize,
    /// Lanes scanned since the caller last reset this.
    pub tested: u64,
}

impl Watchlists {
    #[inline(always)]
    fn page(&self, owner: Slot) -> Option<&Page> {
        self.pages.get(owner as usize / 64)?.as_deref()
    }

    #[inline(always)]
    fn list(&self, owner: Slot) -> List {
        self.page(owner).map_or_else(List::default, |page| page.lists[owner as usize % 64])
    }

    /// Stores an edited list, and makes its owner due.
    #[inline]
    fn store(&mut self, owner: Slot, list: List, strays: Option<bool>) {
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
        self.lanes = self.lanes + (list.still.len + list.moving.len) as usize
            - (old.still.len + old.moving.len) as usize;
        let assign = |word: &mut u64, value: bool| *word = *word & !(1 << bit) | u64::from(value) << bit;
        assign(&mut page.has_still, list.still.len > 0);
        assign(&mut page.has_moving, list.moving.len > 0);
        if let Some(strays) = strays {
            assign(&mut page.may_have_strays, strays);
        }
        page.due |= 1 << bit;
        self.busy.insert(owner / 64);
    }

    /// Makes the owners that moved due, given as words of a slot set.
    pub fn wake(&mut self, moved: impl Iterator<Item = (u32, u64)>) {
        if self.lanes == 0 {
            return;
        }
        moved.for_each(|(index, word)| {
            if let Some(Some(page)) = self.pages.get_mut(index as usize) {
                page.due |= word;
                self.busy.insert(index);
            }
        });
    }

    /// Whether the lane is a roaming one, and its index.
    #[inline(always)]
    fn find(&self, math: impl LaneMath, list: List, other: Slot) -> Option<(bool, u32)> {
        for (index, block) in (0u32..).zip(self.moving.of(list.moving)) {
            let mask = math.holding(block, other);
            if mask != 0 {
                return Some((true, index * 8 + mask.trailing_zeros()));
            }
        }
        for (index, block) in (0u32..).zip(self.still.of(list.still)) {
            let mask = math.holding(&block.rest, other);
            if mask != 0 {
                return Some((false, index * 8 + mask.trailing_zeros()));
            }
        }
        None
    }

    #[inline(always)]
    fn get(&self, list: List, (roaming, index): (bool, u32)) -> Lane {
        if roaming { self.moving.get(list.moving, index) } else { self.still.get(list.still, index) }
    }

    pub fn is_live(&self, owner: Slot, other: Slot) -> bool {
        let list = self.list(owner);
        self.find((), list, other).is_some_and(|found| self.get(list, found).who & LIVE != 0)
    }

    /// Brings one entity up to date in a list: `admitted` is its indexed lane if the owner's probe
    /// now admits it, and `was_admitted` says whether it did before.
    #[inline(always)]
    pub fn patch(
        &mut self,
        math: impl LaneMath,
        owner: Slot,
        other: Slot,
        was_admitted: bool,
        admitted: Option<Lane>,
    ) {
        let mut list = self.list(owner);
        let mut who = other;
        if (was_admitted
            || self.page(owner).is_some_and(|page| page.may_have_strays >> (owner % 64) & 1 == 1))
            && let Some(found @ (roaming, index)) = self.find(math, list, other)
        {
            who |= self.get(list, found).who & LIVE;
            match roaming {
                true => self.moving.swap_remove(&mut list.moving, index),
                false => self.still.swap_remove(&mut list.still, index),
            };
        }
        let bound = contradicting(who);
        let strays = admitted.is_none() && who & LIVE != 0;
        match admitted {
            Some(lane) if lane.moves() => _ = self.moving.push(&mut list.moving, Lane { bound, who, ..lane }),
            Some(lane) => _ = self.still.push(&mut list.still, Lane { bound, who, ..lane }),
            None if strays => self.push_stray(&mut list, who),
            None => {}
        }
        self.store(owner, list, strays.then_some(true));
    }

    fn push_stray(&mut self, list: &mut List, who: u32) {
        self.moving
            .push(&mut list.moving, Lane { at: [0.0; 2], bound: contradicting(who), who: who | STRAY });
    }

    /// Has the pair judged in this tick. If it is not listed, `or_stray` lists it.
    pub fn poke(&mut self, kernel: Kernel, owner: Slot, other: Slot, or_stray: bool) {
        let mut list = self.list(owner);
        match with_kernel!(kernel, math => self.find(math, list, other)) {
            Some(found @ (roaming, index)) => {
                let lane = self.get(list, found);
                let lane = Lane { bound: contradicting(lane.who), ..lane };
                if roaming {
                    self.moving.set(list.moving, index, lane)
                } else {
                    self.still.set(list.still, index, lane)
                }
                self.store(owner, list, None);
            }
            None if or_stray => {
                self.push_stray(&mut list, other);
                self.store(owner, list, Some(true));
            }
            None => {}
        }
    }

    /// Starts loading a list that is about to be read.
    #[inline(always)]
    pub fn prefetch(&self, owner: Slot) {
        let list = self.list(owner);
        self.still.of(list.still).iter().take(8).for_each(Placed::prefetch);
        self.moving.of(list.moving).iter().take(8).for_each(prefetch);
    }

    /// Replaces a list with `scratch.candidates`, which it empties. Live pairs stay live.
    ///
    /// A pair begins no further away than the other's reach plus `own_reach`. A live one is judged,
    /// unless `holds_within` gives the squared distance within which it is sure to last.
    #[inline(always)]
    pub fn renew(
        &mut self,
        math: impl LaneMath,
        owner: Slot,
        scratch: &mut Renewal,
        slots: usize,
        own_reach: f32,
        holds_within: impl Fn(Slot) -> Option<f32>,
    ) {
        let Renewal { candidates: Candidates { still, moving }, was_live, live_bits } = scratch;
        let mut list = self.list(owner);
        if list.still.len + list.moving.len == 0 && still.len + moving.len == 0 {
            return;
        }
        live_bits.resize(slots.div_ceil(64), 0);
        was_live.clear();
        let still_blocks = self.still.of(list.still).iter().map(|block| &block.rest);
        for block in still_blocks.chain(self.moving.of(list.moving)) {
            for lane in bits(math.live(block).into()) {
                let slot = block.who[lane as usize % 8] & SLOT_BITS;
                live_bits[slot as usize / 64] |= 1 << (slot % 64);
                was_live.push(slot);
            }
        }

        let carried = carry_over(still, live_bits, own_reach, &holds_within)
            + carry_over(moving, live_bits, own_reach, &holds_within);
        for (index, block) in self.still.overwrite(&mut list.still, still.len as u32).iter_mut().enumerate() {
            *block =
                Placed { x: eight(&still.x, index), y: eight(&still.y, index), rest: roaming(still, index) };
        }
        for (index, block) in
            self.moving.overwrite(&mut list.moving, moving.len as u32).iter_mut().enumerate()
        {
            *block = roaming(moving, index);
        }
        (still.len, moving.len) = (0, 0);

        let strays = carried < was_live.len();
        if strays {
            for &slot in was_live.iter() {
                let word = &mut live_bits[slot as usize / 64];
                if *word >> (slot % 64) & 1 == 1 {
                    *word &= !(1 << (slot % 64));
                    self.push_stray(&mut list, slot | LIVE);
                }
            }
        }
        self.store(owner, list, Some(strays));
    }

    /// Finds the doubtful lanes of one page: all lanes of the owners that are due, and, with
    /// `all_moving`, the moving lanes of the rest.
    #[inline(always)]
    pub fn scan(
        &mut self,
        math: impl LaneMath,
        index: u32,
        all_moving: bool,
        positions: &[Point],
        hits: &mut Hits,
    ) {
        let Some(Some(page)) = self.pages.get_mut(index as usize) else { return };
        let due = std::mem::take(&mut page.due);
        let mut tested = 0;
        for bit in bits(due & page.has_still) {
            let (owner, span) = (index * 64 + bit, page.lists[bit as usize % 64].still);
            let from = positions[owner as usize];
            hits.record(
                owner,
                span.start,
                self.still.of(span),
                #[inline(always)]
                |block| math.doubtful(block, from),
            );
            tested += u64::from(span.len);
        }
        for bit in bits(if all_moving { page.has_moving } else { due & page.has_moving }) {
            let (owner, span) = (index * 64 + bit, page.lists[bit as usize % 64].moving);
            let from = positions[owner as usize];
            hits.record(
                owner,
                span.start | LIVE,
                self.moving.of(span),
                #[inline(always)]
                |block| math.doubtful_roaming(block, from, positions),
            );
            tested += u64::from(span.len);
        }
        self.tested += tested;
        if page.has_moving == 0 {
            self.busy.remove(index);
        }
    }

    /// Forgets the hits of lists that were edited after their scan.
    pub fn drop_outdated(&self, hits: &mut Hits) {
        let mut kept = 0;
        for index in 0..hits.len {
            let hit = hits.found[index];
            hits.found[kept] = hit;
            let owner = hit.owner & SLOT_BITS;
            kept += usize::from(self.page(owner).is_some_and(|page| page.due >> (owner % 64) & 1 == 0));
        }
        hits.len = kept;
    }

    /// Has `judge(owner, other, was_live)` decide every hit, and empties `hits`. `ahead` is shown
    /// each other entity some time before, so that it can be loaded meanwhile.
    #[inline]
    pub fn settle(
        &mut self,
        hits: &mut Hits,
        ahead: impl Fn(Slot),
        mut judge: impl FnMut(Slot, Slot, bool) -> Verdict,
    ) {
        for batch in hits.found[..std::mem::take(&mut hits.len)].chunks(64) {
            hits.lanes.clear();
            hits.lanes.reserve(64 * 8);
            for hit in batch {
                let block = self.block(hit.block);
                for lane in bits((hit.owner >> 24).into()) {
                    let who = block.who[lane as usize % 8];
                    ahead(who & SLOT_BITS);
                    hits.lanes.push([hit.owner & SLOT_BITS, hit.block, lane, who]);
                }
            }
            for &[owner, block, lane, who] in &hits.lanes {
                let other = who & SLOT_BITS;
                let mut verdict = judge(owner, other, who & LIVE != 0);
                if who & STRAY != 0 {
                    if verdict.live {
                        verdict = Verdict::LIVE_FOR_NOW;
                    } else {
                        self.ended_strays.push(owner);
                    }
                }
                let who = who & !LIVE | if verdict.live { LIVE } else { 0 };
                self.block(block).set(lane as usize % 8, Lane { at: [0.0; 2], bound: verdict.bound, who });
                if verdict.again
                    && let Some(page) = &mut self.pages[owner as usize / 64]
                {
                    page.due |= 1 << (owner % 64);
                    self.busy.insert(owner / 64);
                }
            }
        }
    }

    #[inline(always)]
    fn block(&mut self, address: u32) -> &mut Roaming {
        match address & LIVE {
            0 => &mut self.still.blocks[address as usize].rest,
            _ => &mut self.moving.blocks[(address & !LIVE) as usize],
        }
    }

    /// Removes the strays that ended. Call it once no hits are waiting, since lanes move.
    pub fn sweep(&mut self) {
        if self.ended_strays.is_empty() {
            return;
        }
        self.ended_strays.sort_unstable();
        self.ended_strays.dedup();
        for at in 0..self.ended_strays.len() {
            let owner = self.ended_strays[at];
            let (mut list, mut strays) = (self.list(owner), false);
            for index in (0..list.moving.len).rev() {
                match self.moving.get(list.moving, index).who & (STRAY | LIVE) {
                    STRAY => _ = self.moving.swap_remove(&mut list.moving, index),
                    flags => strays |= flags & STRAY != 0,
                }
            }
            self.store(owner, list, Some(strays));
        }
        recycle(&mut self.ended_strays);
    }
}

/// Turns indexed lanes into watchlist lanes, taking their live bits out of `live_bits`, and pads
/// the last block. Returns how many were live.
#[inline(always)]
fn carry_over(
    lanes: &mut Columns,
    live_bits: &mut [u64],
    own_reach: f32,
    holds_within: &impl Fn(Slot) -> Option<f32>,
) -> usize {
    lanes.make_room(0);
    let mut carried = 0;
    for (who, bound) in lanes.who[..lanes.len].iter_mut().zip(&mut lanes.reach) {
        let slot = *who & SLOT_BITS;
        let word = &mut live_bits[slot as usize / 64];
        let live = *word >> (slot % 64) & 1;
        *word &= !(1 << (slot % 64));
        carried += live as usize;
        *who = slot | (live as u32) << 31;
        let begins_within = (*bound + own_reach) * (*bound + own_reach);
        *bound = [begins_within, holds_within(slot).unwrap_or(NEVER)][live as usize];
    }
    lanes.reach[lanes.len..][..8].fill(NEVER);
    lanes.who[lanes.len..][..8].fill(0);
    carried
}

#[inline(always)]
fn eight<T: Copy + Default>(column: &[T], block: usize) -> [T; 8] {
    column.as_chunks().0[block]
}

#[inline(always)]
fn roaming(lanes: &Columns, block: usize) -> Roaming {
    Roaming { bound: eight(&lanes.reach, block), who: eight(&lanes.who, block) }
}
