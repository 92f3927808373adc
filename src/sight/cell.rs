//! The cell that a monster group shares with the map manager.

use parking_lot::{Mutex, MutexGuard};
use smallvec::SmallVec;

use crate::geometry::{Point, Rect, Square, Squares};
use crate::ids::{MapSlot, Slot};
use crate::store::square_at;

pub(crate) type GroupId = u32;

/// Where a group wants to hear of intruders.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct AlertArea {
    pub map: MapSlot,
    /// The piece that holds the members' anchors, and the scale of its level.
    pub piece: Square,
    pub piece_size: f32,
    pub pieces_per_unit: f64,
    /// The bounding rectangle of the members, widened by their radius and the slack.
    pub rect: Rect,
}

impl AlertArea {
    /// Whether a player anchored here is an intruder. The nine pieces cover the reach, but
    /// rounding may push the rectangle past them, and both ways of marking must agree.
    #[inline]
    pub fn covers(&self, map: MapSlot, anchor: Point) -> bool {
        self.map == map
            && self.rect.contains(anchor)
            && Squares::nine(self.piece).contains(square_at(anchor, self.pieces_per_unit))
    }
}

/// A mark: someone who is, or lately was, inside the alert area.
#[derive(Clone, Copy)]
pub(crate) struct Intruder(u32);

impl Intruder {
    const STALE: u32 = 1 << 31;

    pub fn new(slot: Slot) -> Self {
        Self(slot)
    }

    pub fn slot(self) -> Slot {
        self.0 & !Self::STALE
    }

    pub fn is_stale(self) -> bool {
        self.0 & Self::STALE != 0
    }

    pub fn make_stale(&mut self) {
        self.0 |= Self::STALE;
    }
}

#[derive(Default)]
#[repr(C)] // The marks come first, beside the lock.
pub(crate) struct CellContents {
    /// Written by the manager. Inline, so that marking an ordinary crowd does not allocate.
    pub intruders: SmallVec<[Intruder; 26]>,
    /// Written by the heartbeat; `None` once the group has dissolved.
    pub area: Option<AlertArea>,
}

/// The only way by which the manager's findings reach the heartbeat.
#[derive(Default)]
pub(crate) struct MonsterGroupCell(Mutex<CellContents>);

impl MonsterGroupCell {
    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, CellContents> {
        self.0.lock()
    }
}
