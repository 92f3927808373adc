//! Rebuilding one watchlist from what its probe now admits.

use super::block::{Candidates, Columns, Placed, Roaming, SLOT_BITS};
use super::kernel::LaneMath;
use super::watchlists::{LIVE, NEVER, Watchlists};
use crate::ids::Slot;
use crate::store::bits;

/// Scratch space: sift into `candidates`, then call [`Watchlists::renew`].
#[derive(Default)]
pub(crate) struct Renewal {
    pub candidates: Candidates,
    was_live: Vec<Slot>,
    /// `was_live` as one bit a slot; all zero between renewals.
    live_bits: Vec<u64>,
}

impl Watchlists {
    /// Replaces a list with `scratch.candidates`, which it empties. Live pairs stay live, and are
    /// judged again.
    #[inline(always)]
    pub fn renew(&mut self, math: impl LaneMath, owner: Slot, scratch: &mut Renewal, slots: usize) {
        let Renewal { candidates: Candidates { still, moving }, was_live, live_bits } = scratch;
        let mut list = self.list(owner);
        if list.still.len + list.moving.len == 0 && still.len + moving.len == 0 {
            return;
        }
        live_bits.resize(slots.div_ceil(64), 0);
        was_live.clear();
        was_live.reserve(1024);
        let still_blocks = self.still.arena.of(list.still).iter().map(|block| &block.rest);
        for block in still_blocks.chain(self.moving.arena.of(list.moving)) {
            for lane in bits(math.live(block).into()) {
                let slot = block.who[lane as usize % 8] & SLOT_BITS;
                live_bits[slot as usize / 64] |= 1 << (slot % 64);
                was_live.push(slot);
            }
        }

        let carried = carry_over(still, live_bits) + carry_over(moving, live_bits);
        for (index, block) in
            self.still.arena.overwrite(&mut list.still, still.len as u32).iter_mut().enumerate()
        {
            *block =
                Placed { x: eight(&still.x, index), y: eight(&still.y, index), rest: roaming(still, index) };
        }
        for (index, block) in
            self.moving.arena.overwrite(&mut list.moving, moving.len as u32).iter_mut().enumerate()
        {
            *block = roaming(moving, index);
        }
        (still.len, moving.len) = (0, 0);

        let strays = carried < was_live.len();
        if strays {
            for &slot in was_live.iter() {
                if take_bit(live_bits, slot) {
                    self.push_stray(&mut list, slot | LIVE);
                }
            }
        }
        self.store(owner, list, Some(strays));
    }
}

#[inline(always)]
fn take_bit(words: &mut [u64], slot: Slot) -> bool {
    let word = &mut words[slot as usize / 64];
    let was_set = *word >> (slot % 64) & 1 == 1;
    *word &= !(1 << (slot % 64));
    was_set
}

/// Turns indexed lanes into watchlist lanes, taking their live bits out of `live_bits`, and pads
/// the last block. Returns how many were live.
#[inline(always)]
fn carry_over(lanes: &mut Columns, live_bits: &mut [u64]) -> usize {
    lanes.make_room(0);
    let mut carried = 0;
    for (who, bound) in lanes.who[..lanes.len].iter_mut().zip(&mut lanes.reach) {
        let slot = *who & SLOT_BITS;
        let live = take_bit(live_bits, slot);
        carried += usize::from(live);
        *who = slot | u32::from(live) << 31;
        let begins_within = *bound * *bound;
        *bound =
            f32::from_bits(std::hint::select_unpredictable(live, NEVER.to_bits(), begins_within.to_bits()));
    }
    lanes.reach[lanes.len..][..8].fill(NEVER);
    lanes.who[lanes.len..][..8].fill(0);
    carried
}

#[inline(always)]
fn eight<T: Copy>(column: &[T], block: usize) -> [T; 8] {
    column.as_chunks().0[block]
}

#[inline(always)]
fn roaming(lanes: &Columns, block: usize) -> Roaming {
    Roaming { bound: eight(&lanes.reach, block), who: eight(&lanes.who, block) }
}
