//! When a client is sent the new place of something that it knows.

use crate::geometry::{Point, distance_squared, within};
use crate::ids::{Row, Time};
use crate::state::{Acquaintance, Trail};

/// A map's update rings in one tick. There is at least one.
pub(crate) struct Rings<'a> {
    /// Each a distance and a period.
    pub rings: &'a [Point],
    pub places: &'a Trail<Point>,
    pub now: Time,
}

impl Rings<'_> {
    /// Returns the entry as it is to be kept, and whether its update goes out in this tick.
    ///
    /// Each pair has its own ticks in every period, and those of a longer period are among those of a
    /// shorter. So updates are spread evenly, and a steady mover gets just one in a period.
    #[inline(always)]
    pub fn advance(&self, viewer: Row, entry: Acquaintance) -> (Acquaintance, bool) {
        let (subject, at) = (entry.subject(), self.places.at());
        let moved = self.places.moved().contains(subject);
        if !moved && entry.due_in() == 0 {
            return (entry, false);
        }
        let (here, there) = (at[viewer as usize], at[subject as usize]);
        let squared = distance_squared(here, there);
        let nearer = &self.rings[..self.rings.len() - 1];
        let ring: usize = nearer.iter().map(|[distance, _]| usize::from(squared > distance * distance)).sum();
        let phase =
            (viewer.wrapping_mul(0x9E37_79B9).wrapping_add(subject).wrapping_mul(0x9E37_79B9) >> 26) as u8;
        let by_ring = phase.wrapping_sub(self.now as u8) & (self.rings[ring][1] as u8 - 1);
        let jumped = !within(self.places.was()[subject as usize], there, self.rings[0][0]);
        let wait = if jumped { 0 } else { by_ring.min(entry.due_in().wrapping_sub(1)) };
        (Acquaintance::new(subject, wait), wait == 0)
    }
}
