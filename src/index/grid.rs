//! Members, filed in groups by the piece they stand in and the layers they are on.
//!
//! Invariant: a member is in the group of its piece. One that leaves joins the next group, so a
//! chaser stretches nothing. A still member has not moved since its position was copied.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::group::{Group, GroupId, Lists, Member, Stay};
use super::layer_mask::LayerMask;
use super::shape::{Levels, PieceKey, Shape};
use crate::geometry::{Point, Rect, Squares};
use crate::ids::Row;
use crate::rules::Bounds;
use crate::state::Trail;
use crate::store::{BitSet, Paged, bits, grown, rows_in};

/// Past this many sets of layers in one piece, the rest share a group that everyone visits.
const MOST_GROUPS_IN_PIECE: usize = 128;

/// Where everyone is and was. Heights are given only to a grid whose rule reads them.
#[derive(Clone, Copy)]
pub(super) struct Space<'a> {
    pub places: &'a Trail<Point>,
    pub heights: Option<&'a Trail<f32>>,
}

impl Space<'_> {
    pub fn point(&self, row: Row) -> [f32; 3] {
        let [x, y] = self.places.at()[row as usize];
        [x, y, self.heights.map_or(0.0, |heights| heights.at()[row as usize])]
    }
}

/// How an entity is to be filed.
#[derive(Clone, Copy)]
pub(super) struct Listing {
    pub layer_mask: LayerMask,
    pub bounds: Bounds,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Seat {
    pub group: GroupId,
    /// Among the group's movers, or its stills.
    pub index: u32,
}

pub(super) struct Grid {
    pub shape: Shape,
    pub is_tall: bool,
    pub levels: Levels,
    pub groups: Vec<Group>,
    pub lists: Lists,
    pieces: FxHashMap<PieceKey, SmallVec<[GroupId; 2]>>,
    free: Vec<GroupId>,
    /// Groups with a member.
    pub populated: u64,
    /// The sum of the squares of their populations.
    squares: u64,
    pub seated: BitSet,
    pub seats: Paged<Seat>,
    /// Of movers: while one stands in this, it is in its group's piece.
    interiors: Paged<Rect>,
    /// Members that are among the movers.
    pub roaming: BitSet,
    /// Moved since their word of `roaming` was last reviewed.
    moved_lately: BitSet,

    /// Groups in which a member came, went or moved in this tick.
    pub dirty: BitSet,
    /// Those of them with a listing for one end of the tick only.
    pub untidy: BitSet,
    pub founded: Vec<GroupId>,
    pub dissolved: Vec<(GroupId, PieceKey)>,
}

impl Grid {
    /// Files everyone as standing. No scan finds their pairs in this tick.
    pub fn build(
        shape: Shape,
        space @ Space { places, .. }: Space,
        members: impl Iterator<Item = (Row, Listing)> + Clone,
    ) -> Self {
        let mut grid = Self {
            shape,
            is_tall: space.heights.is_some(),
            levels: 0,
            groups: Vec::new(),
            lists: Lists::default(),
            pieces: FxHashMap::default(),
            free: Vec::new(),
            populated: 0,
            squares: 0,
            seated: BitSet::default(),
            seats: Paged::default(),
            interiors: Paged::default(),
            roaming: BitSet::default(),
            moved_lately: BitSet::default(),
            dirty: BitSet::default(),
            untidy: BitSet::default(),

            founded: Vec::new(),
            dissolved: Vec::new(),
        };
        let key =
            |row: Row, bounds: Bounds| shape.key(shape.level_for(bounds.outer), places.at()[row as usize]);
        for (row, Listing { layer_mask, bounds }) in members.clone() {
            grid.join(row, key(row, bounds), layer_mask);
        }
        // In order of id, which is the order in which a scan reads them.
        for group in grid.groups.iter_mut() {
            grid.lists.reserve_stills(group, group.population);
        }
        for (row, Listing { bounds, .. }) in members {
            let group = &mut grid.groups[grid.seats.value(row).group as usize];
            grid.lists.push_still(group, Member::new(row, bounds), space.point(row));
        }
        for id in 0..grid.groups.len() as GroupId {
            grid.pack(id);
        }
        grid
    }

    /// Those that are not dissolved.
    pub fn ids(&self) -> impl Iterator<Item = GroupId> {
        self.pieces.values().flatten().copied()
    }

    /// The groups of each piece.
    pub fn pieces(&self) -> impl Iterator<Item = &[GroupId]> {
        self.pieces.values().map(|groups| &groups[..])
    }

    #[inline]
    pub fn rows(&self, id: GroupId) -> (u32, impl Iterator<Item = Row>) {
        let group = &self.groups[id as usize];
        (group.population, self.lists.rows(group))
    }

    pub fn suits(&self, best: &Shape) -> bool {
        self.shape.is_near(best) && !self.lists.is_wasteful()
    }

    /// How many members there are to a unit of area, where they are.
    pub fn density(&self) -> f32 {
        self.squares as f32 / self.seated.len().max(1) as f32 / (self.shape.side * self.shape.side)
    }

    pub fn each_level(&self) -> impl Iterator<Item = u8> + use<> {
        bits(self.levels).map(|level| level as u8)
    }

    /// Visits the groups of some pieces, in time that follows the smaller of the range and the grid.
    #[inline]
    pub fn groups_in(&self, level: u8, range: Squares, mut visit: impl FnMut(GroupId)) {
        if range.count() > self.pieces.len() as u64 + 8 {
            for (key, groups) in &self.pieces {
                if key.level == level && range.contains(key.square) {
                    for &id in groups {
                        visit(id);
                    }
                }
            }
            return;
        }
        for y in range.min[1]..range.max[1] + 1 {
            for x in range.min[0]..range.max[0] + 1 {
                if let Some(groups) = self.pieces.get(&PieceKey { square: [x, y], level }) {
                    for &id in groups.iter() {
                        visit(id);
                    }
                }
            }
        }
    }

    /// Brings the grid up to a tick. Those in `relisted` are filed afresh, as `listing` says.
    pub fn update(
        &mut self,
        tick: u64,
        space @ Space { places, .. }: Space,
        relisted: &BitSet,
        listing: impl Fn(Row) -> Option<Listing>,
    ) {
        self.tidy();
        for row in relisted.iter() {
            if self.seated.contains(row) {
                self.leave(row);
            }
            if let Some(Listing { layer_mask, bounds }) = listing(row) {
                let key = self.shape.key(self.shape.level_for(bounds.outer), places.at()[row as usize]);
                self.arrive(Member::new(row, bounds), key, layer_mask);
            }
        }
        for (index, moved) in places.moved().words() {
            self.step(index, moved & self.seated.word(index) & !relisted.word(index), places.at());
        }
        self.review_roaming(tick, space);
    }

    /// Follows the moves of one word of rows.
    #[inline]
    fn step(&mut self, index: u32, moved: u64, at: &[Point]) {
        if moved == 0 {
            return;
        }
        let seats = self.seats.page(index).expect("every member has a seat");
        let nearby = &at[index as usize * 64..];
        let mut left = 0;
        let interiors = self.interiors.page(index).unwrap_or(&[Rect::NOTHING; 64]);
        for bit in bits(moved) {
            left |= u64::from(!interiors[bit as usize % 64].contains(nearby[bit as usize])) << bit;
            self.dirty.insert(seats[bit as usize % 64].group);
        }
        self.moved_lately.insert_word(index, moved);
        for row in rows_in(index, left | moved & !self.roaming.word(index)) {
            let id = self.seats.value(row).group;
            let Group { key, layer_mask, .. } = self.groups[id as usize];
            let now = self.shape.key(key.level, at[row as usize]);
            if now != key {
                let member = self.leave(row);
                self.arrive(member, now, layer_mask);
            } else if !self.roaming.contains(row) {
                let member = self.unlist(row);
                self.list_as_mover(id, member);
            }
        }
    }

    /// Those that stood for a whole round of 64 ticks are filed as still. A tick reviews one word in 64.
    fn review_roaming(&mut self, tick: u64, space: Space) {
        for index in (tick as u32 % 64..space.places.at().len().div_ceil(64) as u32).step_by(64) {
            for row in rows_in(index, self.roaming.word(index) & !self.moved_lately.word(index)) {
                let member = self.unlist(row);
                let seat = self.seats.entry(row);
                let id = seat.group;
                let group = &mut self.groups[seat.group as usize];
                seat.index = self.lists.push_still(group, member, space.point(row));
                if group.needs_packing() {
                    self.pack(id);
                }
            }
            self.moved_lately.remove_word(index, u64::MAX);
        }
    }

    fn pack(&mut self, id: GroupId) {
        self.lists.pack(&mut self.groups[id as usize], |row, index| self.seats.entry(row).index = index);
    }

    /// Takes a member out of its group's lists.
    fn unlist(&mut self, row: Row) -> Member {
        debug_assert!(self.seated.contains(row), "only a member has a seat");
        let Seat { group: id, index } = self.seats.value(row);
        let group = &mut self.groups[id as usize];
        if self.roaming.contains(row) {
            let (member, swapped) = self.lists.remove_mover(group, index);
            if let Some(other) = swapped {
                self.seats.entry(other).index = index;
            }
            self.roaming.remove(row);
            return member;
        }
        let member = self.lists.remove_still(group, index);
        if group.needs_packing() {
            self.pack(id);
        }
        member
    }

    fn list_as_mover(&mut self, id: GroupId, member: Member) {
        self.seats.entry(member.row).index = self.lists.push_mover(&mut self.groups[id as usize], member);
        *self.interiors.entry(member.row) = self.shape.interior(self.groups[id as usize].key);
        self.roaming.insert(member.row);
        self.moved_lately.insert(member.row);
    }

    fn leave(&mut self, row: Row) -> Member {
        let member = self.unlist(row);
        let id = self.seats.value(row).group;
        let group = &mut self.groups[id as usize];
        self.lists.push_mover(group, Member { stay: Stay::Leaving, ..member });
        group.population -= 1;
        self.squares -= 2 * u64::from(group.population) + 1;
        self.populated -= u64::from(group.population == 0);
        self.seated.remove(row);
        self.dirty.insert(id);
        self.untidy.insert(id);
        member
    }

    fn arrive(&mut self, member: Member, key: PieceKey, layer_mask: LayerMask) {
        let id = self.join(member.row, key, layer_mask);
        self.list_as_mover(id, Member { stay: Stay::Arriving, ..member });
        self.dirty.insert(id);
        self.untidy.insert(id);
    }

    /// Seats an entity in its group, which is founded if need be.
    fn join(&mut self, row: Row, key: PieceKey, layer_mask: LayerMask) -> GroupId {
        let piece = self.pieces.entry(key).or_default();
        let find =
            |layer_mask| piece.iter().copied().find(|&id| self.groups[id as usize].layer_mask == layer_mask);
        let layer_mask = if piece.len() < MOST_GROUPS_IN_PIECE || find(layer_mask).is_some() {
            layer_mask
        } else {
            LayerMask::ANY
        };
        let id = find(layer_mask).unwrap_or_else(|| {
            let id = self.free.pop().unwrap_or(self.groups.len() as GroupId);
            let group = grown(&mut self.groups, id as usize);
            group.key = key;
            group.layer_mask = layer_mask;
            self.free.reserve(self.groups.capacity() - self.free.len());
            self.levels |= 1 << key.level;
            self.founded.push(id);
            piece.push(id);
            id
        });
        let group = &mut self.groups[id as usize];
        self.populated += u64::from(group.population == 0);
        self.squares += 2 * u64::from(group.population) + 1;
        group.population += 1;
        self.seated.insert(row);
        *self.seats.entry(row) = Seat { group: id, index: 0 };
        id
    }

    /// Forgets the previous tick, and dissolves the groups that it emptied.
    fn tidy(&mut self) {
        self.founded.clear();
        self.dissolved.clear();
        for id in self.untidy.iter() {
            let group = &mut self.groups[id as usize];
            for index in (0..group.movers.len).rev() {
                let stay = &mut self.lists.movers.of_mut(group.movers)[index as usize].stay;
                if std::mem::replace(stay, Stay::Whole) == Stay::Leaving
                    && let Some(other) = self.lists.remove_mover(group, index).1
                {
                    self.seats.entry(other).index = index;
                }
            }
            if group.population == 0 {
                let piece = self.pieces.entry(group.key).or_default();
                piece.retain(|other| *other != id);
                if piece.is_empty() {
                    self.pieces.remove(&group.key);
                }
                self.free.push(id);
                self.dissolved.push((id, group.key));
            }
        }
        self.untidy.clear();

        self.dirty.clear();
    }
}
