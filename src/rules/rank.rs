//! Who is kept when not all can be.

use crate::ids::Row;

/// Lower is kept first.
///
/// ```text
/// | not a chaser of the viewer: 1 bit | 255 - priority: 8 | squared distance: 32 | serial: 62 | row: 24 | known: 1 |
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(u128);

impl Rank {
    pub const LAST: Self = Self(u128::MAX);

    /// Of one that is neither known nor chasing. No such rank with these numbers is lower.
    #[inline(always)]
    pub fn of_stranger(priority: u8, squared: f32, serial: u64) -> Self {
        let high = u128::from(0x100 | u16::from(!priority)) << 32 | u128::from(squared.to_bits());
        Self(high << 87 | u128::from(serial) << 25)
    }

    /// Halving the distance of the known makes a newcomer come clearly nearer to take a place.
    #[inline(always)]
    pub fn new(row: Row, chases: bool, priority: u8, squared: f32, known: bool, serial: u64) -> Self {
        let Self(rank) = Self::of_stranger(priority, if known { squared / 2.0 } else { squared }, serial);
        Self(rank & !(u128::from(chases) << 127) | u128::from(row) << 1 | u128::from(known))
    }

    #[inline(always)]
    pub fn row(self) -> Row {
        self.0 as Row >> 1 & 0xFF_FFFF
    }

    #[inline(always)]
    pub fn is_known(self) -> bool {
        self.0 & 1 == 1
    }
}

/// The first few of the ranks it is offered.
pub(crate) struct Selection {
    ranks: Vec<Rank>,
    places: usize,
    /// No rank from this one on is among the first.
    bound: Rank,
    /// The known among those that were dropped.
    pub pushed_out: Vec<Row>,
}

impl Default for Selection {
    fn default() -> Self {
        Self { ranks: Vec::new(), places: 0, bound: Rank::LAST, pushed_out: Vec::new() }
    }
}

impl Selection {
    pub fn start(&mut self, places: u32) {
        self.ranks.clear();
        self.pushed_out.clear();
        (self.places, self.bound) = (places as usize, if places == 0 { Rank(0) } else { Rank::LAST });
    }

    #[inline(always)]
    pub fn bound(&self) -> Rank {
        self.bound
    }

    #[inline(always)]
    pub fn offer(&mut self, rank: Rank) {
        self.ranks.push(rank);
        if self.ranks.len() > 2 * self.places {
            self.cut();
        }
    }

    /// After a cut.
    pub fn retain(&mut self, keeps: impl Fn(Rank) -> bool) {
        self.pushed_out.extend(
            self.ranks.extract_if(.., |rank| !keeps(*rank)).filter(|it| it.is_known()).map(Rank::row),
        );
    }

    /// Drops all but the first, and returns those in any order.
    pub fn cut(&mut self) -> &[Rank] {
        if self.ranks.len() > self.places {
            self.ranks.select_nth_unstable(self.places);
            self.pushed_out.extend(self.ranks.drain(self.places..).filter(|it| it.is_known()).map(Rank::row));
        }
        if self.ranks.len() == self.places {
            self.bound = self.ranks.iter().copied().max().unwrap_or(Rank(0));
        }
        &self.ranks
    }
}
