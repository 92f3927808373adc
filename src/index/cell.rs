//! The cell that a group shares with whoever marks its intruders.

use super::group::GroupId;
use crate::ids::Row;
use crate::store::{Arena, Span, grown, prefetch};

/// Someone who is, or lately was, within reach of the group's piece.
///
/// ```text
/// | stale: 1 bit | the tick in which it became so, modulo 128: 7 | row: 24 |
/// ```
#[derive(Clone, Copy, Default)]
pub(super) struct Mark(u32);

impl Mark {
    pub fn new(row: Row) -> Self {
        Self(row)
    }

    #[inline(always)]
    pub fn row(self) -> Row {
        self.0 & 0xFF_FFFF
    }

    #[inline(always)]
    pub fn is_stale(self) -> bool {
        self.0 >> 31 == 1
    }

    /// One who left in this tick may have pairs to end.
    #[inline(always)]
    pub fn counts_in(self, tick: u64) -> bool {
        !self.is_stale() | (self.0 >> 24 == u32::from(tick as u8 | 0x80))
    }

    pub fn make_stale(&mut self, tick: u64) {
        debug_assert!(!self.is_stale(), "a mark holds the bits of one tick");
        self.0 |= u32::from(tick as u8 | 0x80) << 24;
    }
}

/// One group's marks: the only way by which the map manager's findings reach the heartbeat.
#[derive(Clone, Copy, Default)]
struct MonsterGroupCell {
    intruders: Span,
}

/// The cells of one grid. They are shared under one lock, since one each costs more than the scan.
#[derive(Default)]
pub(super) struct Cells {
    cells: Vec<MonsterGroupCell>,
    marks: Arena<Mark>,
}

impl Cells {
    pub fn count(&self) -> GroupId {
        self.cells.len() as GroupId
    }

    pub fn is_wasteful(&self) -> bool {
        self.marks.is_wasteful()
    }

    pub fn open(&mut self, group: GroupId) {
        grown(&mut self.cells, group as usize);
    }

    #[inline(always)]
    pub fn of(&self, group: GroupId) -> &[Mark] {
        self.marks.of(self.cells[group as usize].intruders)
    }

    #[inline]
    pub fn intruders(&self, group: GroupId) -> impl Iterator<Item = Row> {
        self.of(group).iter().filter(|mark| !mark.is_stale()).map(|mark| mark.row())
    }

    #[inline]
    pub fn of_mut(&mut self, group: GroupId) -> &mut [Mark] {
        self.marks.of_mut(self.cells[group as usize].intruders)
    }

    #[inline]
    pub fn mark(&mut self, group: GroupId, row: Row) {
        self.marks.push(&mut self.cells[group as usize].intruders, Mark::new(row));
    }

    /// Returns how many it took out.
    pub fn retain(&mut self, group: GroupId, keeps: impl FnMut(Mark) -> bool) -> u64 {
        let intruders = &mut self.cells[group as usize].intruders;
        let before = intruders.len;
        self.marks.retain(intruders, keeps);
        (before - intruders.len).into()
    }

    #[inline(always)]
    pub fn prefetch_head(&self, group: GroupId) {
        prefetch(&self.cells[group as usize]);
    }

    #[inline(always)]
    pub fn prefetch_marks(&self, group: GroupId) {
        self.marks.prefetch(self.cells[group as usize].intruders, 2);
    }
}
