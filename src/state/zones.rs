//! Lists of who is in each zone.

use crate::geometry::{Square, Squares};
use crate::ids::Row;
use crate::store::{Arena, Paged, Span, Sparse};

/// One entity in a zone's list.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Resident {
    pub row: Row,
    pub layers: u32,
    pub z: f32,
}

#[derive(Default)]
pub(crate) struct ZoneLists {
    zones: Sparse<Span>,
    residents: Arena<Resident>,
    seats: Paged<Option<(Square, u32)>>,
    /// The most that a zone has held.
    fullest: u32,
}

/// A zone and its eight neighbours.
#[inline(always)]
pub(crate) fn around(zone: Square) -> Squares {
    Squares { min: zone, max: zone }.widened(1)
}

impl ZoneLists {
    /// Gives back the memory that a crowd has left behind.
    pub fn tidy(&mut self) {
        if self.residents.is_wasteful() {
            let old = std::mem::take(self);
            for (zone, list) in old.zones.sorted() {
                for &resident in old.residents.of(list).iter() {
                    self.insert(zone, resident);
                }
            }
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.zones.is_empty()
    }

    #[inline]
    pub fn zone_of(&self, row: Row) -> Option<Square> {
        self.seats.value(row).map(|(zone, _)| zone)
    }

    /// Returns how many the zone then has.
    pub fn insert(&mut self, zone: Square, resident: Resident) -> u32 {
        debug_assert!(self.zone_of(resident.row).is_none(), "nobody is in two zones");
        let list = self.zones.entry(zone);
        *self.seats.entry(resident.row) = Some((zone, list.len));
        self.residents.push(list, resident);
        self.fullest = self.fullest.max(list.len);
        list.len
    }

    pub fn remove(&mut self, row: Row) -> Option<(Square, Resident)> {
        let (zone, index) = self.seats.take(row)?;
        let list = self.zones.entry(zone);
        let resident = self.residents.swap_remove(list, index);
        if let Some(moved) = self.residents.of(*list).get(index as usize) {
            *self.seats.entry(moved.row) = Some((zone, index));
        } else if list.len == 0 {
            self.zones.remove(zone);
        }
        Some((zone, resident))
    }

    /// Visits the lists of a zone and its neighbours.
    #[inline(always)]
    pub fn visit(&self, zone: Square, mut visit: impl FnMut(Square, &[Resident])) {
        self.zones.visit(
            around(zone),
            #[inline(always)]
            |zone, &list| visit(zone, self.residents.of(list)),
        );
    }

    pub fn visit_all(&self, zones: Squares, mut visit: impl FnMut(&Resident)) {
        self.zones.visit(zones, |_, &list| {
            for resident in self.residents.of(list) {
                visit(resident);
            }
        });
    }

    /// Starts loading the lists of a zone and its neighbours.
    #[inline]
    pub fn prefetch(&self, zone: Square) {
        self.zones.visit(around(zone), |_, &list| self.residents.prefetch(list, 1));
    }

    /// No more than this many are in a zone and its neighbours.
    pub fn most_near(&self) -> usize {
        9 * self.fullest as usize
    }
}
