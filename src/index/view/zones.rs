//! Who is in each zone. A pair changes only when one of the two changes zone, so no distance is measured.

use super::circles::{Circle, Rise};
use crate::geometry::{Square, Squares};
use crate::ids::Row;
use crate::store::{Arena, Paged, Span, Sparse};

/// One entity in a zone's list.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Resident {
    pub row: Row,
    layers: u32,
    z: f32,
}

impl Resident {
    pub(super) fn new(row: Row, &Circle { layers, z, .. }: &Circle) -> Self {
        Self { row, layers, z }
    }

    /// By layers and height.
    #[inline(always)]
    pub fn meets(&self, other: &Circle, rise: Option<Rise>) -> bool {
        (self.layers & other.layers != 0) & rise.is_none_or(|rise| (self.z - other.z).abs() <= rise.least)
    }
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
pub(super) fn around(zone: Square) -> Squares {
    Squares { min: zone, max: zone }.widened(1)
}

impl ZoneLists {
    pub(super) fn is_wasteful(&self) -> bool {
        self.residents.is_wasteful()
    }

    pub(super) fn zone_of(&self, row: Row) -> Option<Square> {
        self.seats.value(row).map(|(zone, _)| zone)
    }

    pub(super) fn insert(&mut self, zone: Square, resident: Resident) {
        let list = self.zones.entry(zone);
        *self.seats.entry(resident.row) = Some((zone, list.len));
        self.residents.push(list, resident);
        self.fullest = self.fullest.max(list.len);
    }

    /// Returns its zone, and a circle with its layers and height.
    pub(super) fn remove(&mut self, row: Row) -> Option<(Square, Circle)> {
        let (zone, index) = self.seats.take(row)?;
        let list = self.zones.entry(zone);
        let Resident { layers, z, .. } = self.residents.swap_remove(list, index);
        if let Some(moved) = self.residents.of(*list).get(index as usize) {
            *self.seats.entry(moved.row) = Some((zone, index));
        } else if list.len == 0 {
            self.zones.remove(zone);
        }
        Some((zone, Circle { layers, z, ..Circle::NOTHING }))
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

    /// No more than this many are in a zone and its neighbours.
    pub(super) fn most_near(&self) -> usize {
        9 * self.fullest as usize
    }
}
