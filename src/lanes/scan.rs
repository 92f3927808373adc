//! Finding the watchlist lanes that are in doubt, and having them judged.

use super::block::{Roaming, SLOT_BITS, TOP_BIT};
use super::kernel::{Kernel, LaneMath, with_kernel};
use super::watchlists::{LIVE, NEVER, Page, STRAY, Shelf, Watchlists};
use crate::geometry::Point;
use crate::ids::Slot;
use crate::store::{BATCH, Block, bits, prefetch, recycle};

/// How many blocks ahead of itself an end-to-end scan loads.
const BLOCKS_AHEAD: usize = 24;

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

/// Doubtful lanes of one block.
#[derive(Clone, Copy)]
struct Hit {
    /// With the mask of lanes in the top byte.
    owner: u32,
    /// With the top bit set for a roaming block.
    block: u32,
}

#[derive(Default)]
pub(crate) struct Hits(Vec<Hit>);

impl Hits {
    /// Scans up to 64 blocks of a shelf. The masks go to fixed places and are looked at afterwards:
    /// a branch on each would be mispredicted, and a store to a place that depends on the one before
    /// would hold up the loads behind it.
    #[inline(always)]
    fn scan<B>(
        &mut self,
        shelf: &Shelf<B>,
        indexes: impl Iterator<Item = usize>,
        index_of: impl Fn(usize) -> usize,
        mark: u32,
        doubtful: impl Fn(usize, Slot) -> u32,
    ) {
        let (mut masks, mut any) = ([0u8; 64], 0u64);
        for (at, index) in indexes.enumerate() {
            let owner = shelf.owners[index];
            let mask = doubtful(index, owner);
            masks[at % 64] = mask as u8;
            any |= u64::from((mask != 0) & (owner != 0)) << (at % 64);
        }
        for at in bits(any) {
            let index = index_of(at as usize);
            self.0.push(Hit {
                owner: shelf.owners[index] | u32::from(masks[at as usize % 64]) << 24,
                block: index as u32 | mark,
            });
        }
    }
}

impl Watchlists {
    /// Makes the owners that moved due, given as words of a slot set.
    pub fn wake(&mut self, moved: impl Iterator<Item = (u32, u64)>) {
        if self.lanes() == 0 {
            return;
        }
        moved.for_each(|(index, word)| {
            if let Some(Some(page)) = self.pages.get_mut(index as usize) {
                page.due |= word;
                self.busy.insert(index);
            }
        });
    }

    /// Finds the doubtful lanes: among all lanes of the owners that are due, and, with
    /// `all_moving`, among the moving lanes of the rest.
    pub fn scan(&mut self, kernel: Kernel, all_moving: bool, positions: &[Point], hits: &mut Hits) {
        if self.busy.is_empty() {
            return;
        }
        with_kernel!(kernel, math => {
            let wanted = |page: &Page| page.due & page.has_still;
            self.tested += self.scan_shelf(&self.still, 0, wanted, all_moving, hits, #[inline(always)] |block, owner| {
                math.doubtful(block, positions[owner as usize])
            });
            let wanted = |page: &Page| if all_moving { page.has_moving } else { page.due & page.has_moving };
            self.tested += self.scan_shelf(&self.moving, TOP_BIT, wanted, all_moving, hits, #[inline(always)] |block, owner| {
                math.doubtful_roaming(block, positions[owner as usize], positions)
            });
        });
        let mut next = 0;
        while let Some(index) = self.busy.first_from(next) {
            next = index + 1;
            let Some(page) = &mut self.pages[index as usize] else { continue };
            page.due = 0;
            self.busy.set(index, page.has_moving != 0);
        }
    }

    /// Reading memory end to end is several times cheaper than list by list, so when many owners
    /// are wanted the rest are scanned too, if `may_take_all`. Returns how many lanes were wanted.
    #[inline(always)]
    fn scan_shelf<B: Block>(
        &self,
        shelf: &Shelf<B>,
        mark: u32,
        wanted: impl Fn(&Page) -> u64,
        may_take_all: bool,
        hits: &mut Hits,
        doubtful: impl Fn(&B, Slot) -> u32 + Copy,
    ) -> u64 {
        let pages = || self.busy.iter().filter_map(|index| self.pages[index as usize].as_deref());
        let owners: usize = pages().map(|page| wanted(page).count_ones() as usize).sum();
        let blocks = &shelf.arena.blocks[..];
        if may_take_all && 3 * owners >= self.owners && 8 * shelf.owners.len() < 3 * shelf.lanes + 8 * owners
        {
            for start in (0..shelf.owners.len()).step_by(64) {
                hits.scan(
                    shelf,
                    start..shelf.owners.len().min(start + 64),
                    |at| start + at,
                    mark,
                    #[inline(always)]
                    |index, owner| {
                        blocks.get(index + BLOCKS_AHEAD).map(B::prefetch);
                        doubtful(&blocks[index], owner)
                    },
                );
            }
            return shelf.lanes as u64;
        }
        let (mut lanes, mut batch, mut len) = (0, [0; 64], 0);
        for page in pages() {
            for list in bits(wanted(page)).map(|bit| &page.lists[bit as usize % 64]) {
                let span = if mark == 0 { list.still } else { list.moving };
                lanes += u64::from(span.len);
                for index in span.blocks(8) {
                    blocks[index].prefetch();
                    batch[len] = index;
                    len += 1;
                    if len == 64 {
                        hits.scan(
                            shelf,
                            batch.iter().copied(),
                            |at| batch[at],
                            mark,
                            #[inline(always)]
                            |index, owner| doubtful(&blocks[index], owner),
                        );
                        len = 0;
                    }
                }
            }
        }
        hits.scan(
            shelf,
            batch[..len].iter().copied(),
            |at| batch[at],
            mark,
            #[inline(always)]
            |index, owner| doubtful(&blocks[index], owner),
        );
        lanes
    }

    /// Forgets the hits of lists that were edited after their scan.
    pub fn drop_outdated(&self, hits: &mut Hits) {
        let is_current = |owner: Slot| self.page(owner).is_some_and(|page| page.due >> (owner % 64) & 1 == 0);
        hits.0.retain(|hit| is_current(hit.owner & SLOT_BITS));
    }

    /// Has `judge(owner, other, was_live)` decide every hit, and empties `hits`. `ahead` is shown
    /// each entity some time before, so that it can be loaded meanwhile.
    #[inline]
    pub fn settle(
        &mut self,
        hits: &mut Hits,
        ahead: impl Fn(Slot),
        mut judge: impl FnMut(Slot, Slot, bool) -> Verdict,
    ) {
        let found = &hits.0;
        // Three stages run down the hits, a step apart: load the block, load the entities, judge.
        const STEP: usize = BATCH / 2;
        for index in 0..found.len() + 2 * STEP {
            if let Some(hit) = found.get(index) {
                prefetch(self.block(hit.block));
            }
            if let Some(hit) = found.get(index.wrapping_sub(STEP)) {
                let block = self.block(hit.block);
                ahead(hit.owner & SLOT_BITS);
                bits((hit.owner >> 24).into())
                    .for_each(|lane| ahead(block.who[lane as usize % 8] & SLOT_BITS));
            }
            let Some(hit) = found.get(index.wrapping_sub(2 * STEP)) else { continue };
            for lane in bits((hit.owner >> 24).into()) {
                let (owner, lane) = (hit.owner & SLOT_BITS, lane as usize % 8);
                let block = self.block(hit.block);
                let who = block.who[lane];
                let mut verdict = judge(owner, who & SLOT_BITS, who & LIVE != 0);
                if who & STRAY != 0 && verdict.live {
                    verdict = Verdict::LIVE_FOR_NOW;
                }
                (block.bound[lane], block.who[lane]) =
                    (verdict.bound, who & !LIVE | u32::from(verdict.live) << 31);
                if who & STRAY != 0 && !verdict.live {
                    self.to_sweep.push(owner);
                }
                if verdict.again
                    && let Some(page) = &mut self.pages[owner as usize / 64]
                {
                    page.due |= 1 << (owner % 64);
                    self.busy.insert(owner / 64);
                }
            }
        }
        recycle(&mut hits.0);
    }

    #[inline(always)]
    fn block(&mut self, address: u32) -> &mut Roaming {
        match address & TOP_BIT {
            0 => &mut self.still.arena.blocks[address as usize].rest,
            _ => &mut self.moving.arena.blocks[(address & !TOP_BIT) as usize],
        }
    }
}
