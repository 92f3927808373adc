//! Who is kept when not all can be.

/// A parent's first children take no place under a view limit.
pub(crate) const FREE_CHILDREN: usize = 8;

/// Of a player in a team: what ranks after all that it sees by itself.
#[derive(Clone, Copy)]
pub(crate) enum Tier {
    Members = 1,
    Others,
}

/// Lower is kept first.
///
/// ```text
/// | tier: 2 bits | not preferred: 1 | 255 - priority: 8 | squared distance in space: 31 | serial: 64 |
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(u128);

impl Rank {
    pub const FIRST: Self = Self(0);
    pub const LAST: Self = Self(u128::MAX);

    /// A priority, as the high bits of a [key](Self::key).
    #[inline(always)]
    pub fn class(priority: u8) -> u32 {
        u32::from(!priority) << 23
    }

    #[inline(always)]
    pub fn priority(class: u32) -> u8 {
        !(class >> 23) as u8
    }

    /// Of one that is neither known nor preferred.
    #[inline(always)]
    pub fn of_stranger(class: u32, squared: f32, serial: u64) -> Self {
        Self(
            u128::from(1 << 39 | u64::from(class) << 8 | u64::from(squared.to_bits())) << 64
                | u128::from(serial),
        )
    }

    /// Halving the distance of the known makes a newcomer come clearly nearer to take a place.
    #[inline(always)]
    pub fn new(squared: f32, serial: u64, is_preferred: bool, class: u32, is_known: bool) -> Self {
        let Self(rank) = Self::of_stranger(class, squared * if is_known { 0.5 } else { 1.0 }, serial);
        Self(rank & !(u128::from(is_preferred) << 103))
    }

    #[inline(always)]
    pub fn in_tier(self, tier: Tier) -> Self {
        Self(self.0 | (tier as u128) << 104)
    }

    /// The squared distance and the serial up to which a stranger of some class ranks no worse. None if none does.
    #[inline(always)]
    pub fn reach_in(self, class: u32) -> Option<(f32, u64)> {
        if self < Self::of_stranger(class, 0.0, 0) {
            return None;
        }
        let Self(rank) = self.min(Self::of_stranger(class, f32::INFINITY, u64::MAX));
        Some((f32::from_bits((rank >> 64) as u32 & !(1 << 31)), rank as u64))
    }

    /// Its class and the high bits of its distance, for vector code. A lower key means a lower rank. It is
    /// negative for the preferred.
    #[inline(always)]
    pub fn key(self) -> i32 {
        ((self.0 >> 72) as u32 ^ 1 << 31) as i32
    }

    /// Whether one of this class could be known at this squared distance, and rank no worse.
    #[inline]
    pub fn could_hold(self, class: u32, squared: f32) -> bool {
        Self::of_stranger(class, squared / 2.0, 0) <= self
    }
}

/// Learns, from the ranks that it is offered, one that the first few of them do not pass.
#[derive(Default)]
pub(crate) struct Cutoff {
    ranks: Vec<Rank>,
    places: usize,
    bound: Rank,
}

impl Cutoff {
    #[inline]
    pub fn start(&mut self, places: u32) {
        self.ranks.clear();
        self.places = places as usize;
        self.bound = if places == 0 { Rank::FIRST } else { Rank::LAST };
    }

    /// It lags behind the offers until it is [settled](Self::settle).
    #[inline(always)]
    pub fn bound(&self) -> Rank {
        self.bound
    }

    #[inline(always)]
    pub fn offer(&mut self, rank: Rank) {
        if rank < self.bound {
            self.ranks.push(rank);
            if self.ranks.len() == self.places || self.ranks.len() > self.places + self.places / 2 {
                self.settle();
            }
        }
    }

    /// Makes the bound the last of the first few, if there are as many.
    pub fn settle(&mut self) {
        if self.places > 0 && self.ranks.len() >= self.places {
            self.bound = *self.ranks.select_nth_unstable(self.places - 1).1;
            self.ranks.truncate(self.places);
        }
    }
}
