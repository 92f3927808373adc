//! The members of one piece that are on the same layers.
//!
//! ```text
//! stills    | x: 16 lanes | y: 16 lanes | ...      positions copied; all that a plain scan reads
//! details   | rows | inner | outer | z | needs_rule | ...    a block for each block of stills
//! extents   | min x | min y | max x | max y | ...       a lane for each block of stills
//! movers    | row, bounds, ... | ...                positions looked up in each scan
//! ```
//!
//! A larger group packs its stills so that each block holds neighbours, and a scan skips the blocks that a
//! visitor is far from. One that leaves makes a hole, and one that comes goes last, until they are packed again.

use super::kernel::{AWAY, Column, Extents, LANES, reach_of};
use super::layer_mask::LayerMask;
use super::shape::PieceKey;
use crate::geometry::{Rect, flat};
use crate::ids::Row;
use crate::rules::Bounds;
use crate::store::{Arena, Branch, Span, grow_tree};

pub(super) type GroupId = u32;

/// In place of a still that has left.
const HOLE: Row = Row::MAX;
/// With no more stills than this, trying them all is cheaper than choosing blocks.
const FEW_STILLS: u32 = 2 * LANES as u32;

/// A member that stands, and where.
pub(super) type Still = (Member, [f32; 3]);

/// Which end of the tick a listing tells of. One that changes group or settings is listed twice for
/// that tick, so that every pair near either listing is found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Stay {
    #[default]
    Whole,
    /// It was here a tick ago.
    Leaving,
    /// It is here now.
    Arriving,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Member {
    pub row: Row,
    /// The squares of its inner and outer bound.
    pub bounds: [f32; 2],
    pub needs_rule: bool,
    pub stay: Stay,
}

impl Member {
    pub fn new(row: Row, Bounds { inner, outer, needs_rule }: Bounds) -> Self {
        Self { row, bounds: [inner * inner, outer * outer], needs_rule, stay: Stay::Whole }
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Stills(pub [Column; 2]);

impl Default for Stills {
    fn default() -> Self {
        Self([[AWAY; LANES]; 2])
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Details {
    pub rows: [Row; LANES],
    pub bounds: [Column; 2],
    pub z: Column,
    pub needs_rule: u16,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Group {
    pub stills: Span,
    pub details: Span,
    /// Empty, unless it had many stills when they were packed.
    pub extents: Span,
    pub movers: Span,
    /// With the holes.
    pub still_count: u32,
    holes: u32,
    /// Stills that came since they were packed.
    loose: u32,
    /// The one squared bound that its members have, but for the `irregular`.
    pub bound: f32,
    pub irregular: u32,
    /// Not counting those that are leaving.
    pub population: u32,
    /// A wall is within reach of its piece.
    pub walled: bool,
    pub key: PieceKey,
    pub layer_mask: LayerMask,
}

impl Group {
    pub fn is_regular(&self, member: &Member) -> bool {
        !member.needs_rule && member.bounds == [self.bound; 2]
    }

    pub fn needs_packing(&self) -> bool {
        self.holes + self.loose > 8 + self.still_count / 8 || self.holes > 0 && self.holes == self.still_count
    }

    fn count_in(&mut self, member: &Member) {
        if self.still_count - self.holes + self.movers.len == 0 {
            self.bound = member.bounds[1];
        }
        self.irregular += u32::from(!self.is_regular(member));
    }
}

/// The lists of all the groups of a grid.
#[derive(Default)]
pub(super) struct Lists {
    pub stills: Arena<Stills>,
    pub details: Arena<Details>,
    pub extents: Arena<Extents>,
    pub movers: Arena<Member>,
    /// Room for packing.
    unpacked: Vec<Still>,
    branches: Vec<Branch>,
}

impl Lists {
    pub fn is_wasteful(&self) -> bool {
        self.details.is_wasteful() || self.movers.is_wasteful()
    }

    #[inline]
    pub fn rows(&self, group: &Group) -> impl Iterator<Item = Row> + use<'_> {
        let stills = self
            .details
            .of(group.details)
            .iter()
            .flat_map(|block| block.rows)
            .take(group.still_count as usize)
            .filter(|&row| row != HOLE);
        stills
            .chain(self.movers.of(group.movers).iter().filter(|it| it.stay != Stay::Leaving).map(|it| it.row))
    }

    pub fn stills(&self, group: &Group) -> impl Iterator<Item = Still> {
        (0..group.still_count).map(|index| self.still(group, index)).filter(|(member, _)| member.row != HOLE)
    }

    pub fn still(&self, group: &Group, index: u32) -> Still {
        let block = index as usize / LANES;
        let lane = index as usize % LANES;
        let Stills(at) = &self.stills.of(group.stills)[block];
        let details = &self.details.of(group.details)[block];
        let bounds = [details.bounds[0][lane], details.bounds[1][lane]];
        let needs_rule = details.needs_rule >> lane & 1 == 1;
        (
            Member { row: details.rows[lane], bounds, needs_rule, stay: Stay::Whole },
            [at[0][lane], at[1][lane], details.z[lane]],
        )
    }

    fn write_still(&mut self, group: &Group, index: u32, (member, place): Still) {
        let block = index as usize / LANES;
        let lane = index as usize % LANES;
        let Stills(at) = &mut self.stills.of_mut(group.stills)[block];
        let details = &mut self.details.of_mut(group.details)[block];
        [at[0][lane], at[1][lane], details.z[lane]] = place;
        [details.bounds[0][lane], details.bounds[1][lane]] = member.bounds;
        details.rows[lane] = member.row;
        details.needs_rule = details.needs_rule & !(1 << lane) | u16::from(member.needs_rule) << lane;
    }

    pub fn reserve_stills(&mut self, group: &mut Group, count: u32) {
        self.stills.reserve(&mut group.stills, count.div_ceil(LANES as u32));
        self.details.reserve(&mut group.details, count.div_ceil(LANES as u32));
    }

    /// Returns its index.
    pub fn push_still(&mut self, group: &mut Group, member: Member, at: [f32; 3]) -> u32 {
        group.count_in(&member);
        if group.still_count.is_multiple_of(LANES as u32) {
            self.stills.push(&mut group.stills, Stills::default());
            self.details.push(&mut group.details, Details::default());
        }
        self.write_still(group, group.still_count, (member, at));
        if group.extents.len > 0 {
            self.extend_block(group, group.still_count, (member, at));
        }
        group.still_count += 1;
        group.loose += 1;
        group.still_count - 1
    }

    fn extend_block(&mut self, group: &mut Group, index: u32, (member, [x, y, _]): Still) {
        let block = index as usize / LANES;
        if block / LANES == group.extents.len as usize {
            self.extents.push(&mut group.extents, Extents::default());
        }
        self.extents.of_mut(group.extents)[block / LANES]
            .extend(block % LANES, Rect::around([x, y], reach_of(member.bounds)));
    }

    pub fn remove_still(&mut self, group: &mut Group, index: u32) -> Member {
        let member = self.still(group, index).0;
        self.write_still(group, index, (Member { row: HOLE, ..Member::default() }, [AWAY, AWAY, 0.0]));
        group.holes += 1;
        group.irregular -= u32::from(!group.is_regular(&member));
        member
    }

    /// Closes the holes and puts neighbours together. `reseat` is told each one's new index.
    pub fn pack(&mut self, group: &mut Group, mut reseat: impl FnMut(Row, u32)) {
        let mut stills = std::mem::take(&mut self.unpacked);
        stills.extend(self.stills(group));
        group.still_count = stills.len() as u32;
        group.holes = 0;
        group.loose = 0;
        let blocks = group.still_count.div_ceil(LANES as u32);
        let is_large = group.still_count > FEW_STILLS;
        self.stills.truncate(&mut group.stills, blocks);
        self.details.truncate(&mut group.details, blocks);
        if let Some(last) = self.stills.of_mut(group.stills).last_mut() {
            *last = Stills::default();
        }
        self.extents.truncate(&mut group.extents, 0);
        if is_large {
            self.branches.clear();
            grow_tree(&mut stills, 0, LANES, &|&(_, at)| (flat(at), 0), &mut self.branches);
        }
        for (index, &still) in (0..).zip(&stills) {
            self.write_still(group, index, still);
            if is_large {
                self.extend_block(group, index, still);
            }
            reseat(still.0.row, index);
        }
        crate::store::recycle(&mut stills);
        self.unpacked = stills;
    }

    /// Returns its index.
    pub fn push_mover(&mut self, group: &mut Group, member: Member) -> u32 {
        group.count_in(&member);
        self.movers.push(&mut group.movers, member);
        group.movers.len - 1
    }

    /// Returns the member, and the one that took its index unless that is leaving.
    pub fn remove_mover(&mut self, group: &mut Group, index: u32) -> (Member, Option<Row>) {
        let member = self.movers.swap_remove(&mut group.movers, index);
        group.irregular -= u32::from(!group.is_regular(&member));
        let swapped = self.movers.of(group.movers).get(index as usize);
        (member, swapped.filter(|mover| mover.stay != Stay::Leaving).map(|mover| mover.row))
    }
}
