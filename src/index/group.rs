//! The members of one piece that are on the same layers.
//!
//! ```text
//! stills    | x: 16 lanes | y: 16 lanes | ...      positions copied; all that a plain scan reads
//! details   | rows | inner | outer | z | fuzzy | ...    a block for each block of stills
//! movers    | row, bounds, ... | ...                positions looked up in each scan
//! ```

use super::kernel::{AWAY, Column, LANES};
use super::shape::PieceKey;
use super::strata::Strata;
use crate::ids::Row;
use crate::rules::Bounds;
use crate::store::{Arena, Span};

pub(super) type GroupId = u32;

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
    pub fuzzy: bool,
    pub stay: Stay,
}

impl Member {
    pub fn new(row: Row, Bounds { inner, outer, fuzzy }: Bounds) -> Self {
        Self { row, bounds: [inner * inner, outer * outer], fuzzy, stay: Stay::Whole }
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
    pub fuzzy: u16,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Group {
    pub stills: Span,
    pub details: Span,
    pub movers: Span,
    pub still_count: u32,
    /// The one squared bound that its members have, but for the `irregular`.
    pub bound: f32,
    pub irregular: u32,
    /// Not counting those that are leaving.
    pub population: u32,
    /// A wall is within reach of its piece.
    pub walled: bool,
    pub key: PieceKey,
    pub strata: Strata,
}

impl Group {
    pub fn is_regular(&self, member: &Member) -> bool {
        !member.fuzzy && member.bounds == [self.bound; 2]
    }

    fn count_in(&mut self, member: &Member) {
        if self.still_count + self.movers.len == 0 {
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
    pub movers: Arena<Member>,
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
            .take(group.still_count as usize);
        stills
            .chain(self.movers.of(group.movers).iter().filter(|it| it.stay != Stay::Leaving).map(|it| it.row))
    }

    pub fn still(&self, group: &Group, index: u32) -> (Member, [f32; 3]) {
        let (block, lane) = (index as usize / LANES, index as usize % LANES);
        let (Stills(at), details) =
            (&self.stills.of(group.stills)[block], &self.details.of(group.details)[block]);
        let (bounds, fuzzy) =
            ([details.bounds[0][lane], details.bounds[1][lane]], details.fuzzy >> lane & 1 == 1);
        (
            Member { row: details.rows[lane], bounds, fuzzy, stay: Stay::Whole },
            [at[0][lane], at[1][lane], details.z[lane]],
        )
    }

    fn write_still(&mut self, group: &Group, index: u32, (member, place): (Member, [f32; 3])) {
        let (block, lane) = (index as usize / LANES, index as usize % LANES);
        let (Stills(at), details) =
            (&mut self.stills.of_mut(group.stills)[block], &mut self.details.of_mut(group.details)[block]);
        [at[0][lane], at[1][lane], details.z[lane]] = place;
        [details.bounds[0][lane], details.bounds[1][lane]] = member.bounds;
        details.rows[lane] = member.row;
        details.fuzzy = details.fuzzy & !(1 << lane) | u16::from(member.fuzzy) << lane;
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
        group.still_count += 1;
        group.still_count - 1
    }

    /// Returns the member, and the one that took its index.
    pub fn remove_still(&mut self, group: &mut Group, index: u32) -> (Member, Option<Row>) {
        group.still_count -= 1;
        let (member, last) = (self.still(group, index).0, self.still(group, group.still_count));
        self.write_still(group, index, last);
        self.write_still(group, group.still_count, (last.0, [AWAY, AWAY, 0.0]));
        self.stills.truncate(&mut group.stills, group.still_count.div_ceil(LANES as u32));
        self.details.truncate(&mut group.details, group.stills.len);
        group.irregular -= u32::from(!group.is_regular(&member));
        (member, (index < group.still_count).then_some(last.0.row))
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
