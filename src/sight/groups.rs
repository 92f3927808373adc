//! Monsters grouped by place: those anchored in one piece of one level form a group.
//!
//! A monster that leaves the piece joins the group of the next, so a chaser never stretches its
//! camp's rectangle, and a group registers in exactly one piece.

use std::sync::Arc;

use super::cell::{AlertArea, GroupId, MonsterGroupCell};
use super::pieces::PositionCheck;
use crate::geometry::{PAD, Point, Rect, Squares};
use crate::ids::{MapSlot, Slot};
use crate::lanes::{Lane, Placed};
use crate::store::{
    Arena, Levels, Paged, SlotSet, Span, grown, levels_of, prefetch, recycle_unless_huge, side_for,
};
use crate::world::{Placement, World};

#[repr(align(64))]
pub(super) struct Group {
    pub cell: Arc<MonsterGroupCell>,
    pub members: Span,
    pub area: AlertArea,
    /// Members that came, went or changed in this tick.
    pub edits: u16,
    /// The alert area has to be fitted to the members again.
    misfits: bool,
}

/// A monster's place among the groups. Group 0 is none.
#[derive(Clone, Copy, Default)]
struct Seat {
    group: GroupId,
    index: u32,
}

/// A monster that was indexed again in this tick, as it was before.
#[derive(Clone, Copy)]
pub(super) struct Regrouped {
    pub group: GroupId,
    pub lane: Lane,
}

#[derive(Default)]
pub(super) struct Groups {
    /// Indexed by id less one.
    all: Vec<Group>,
    free: Vec<GroupId>,
    by_piece: Vec<Levels<GroupId>>,
    arena: Arena<Placed>,
    seats: Paged<Seat>,
    pub edited: SlotSet,
    pub regrouped: Vec<Regrouped>,
}

impl Groups {
    #[inline]
    pub fn get(&self, id: GroupId) -> &Group {
        &self.all[id as usize - 1]
    }

    pub fn iter(&self) -> impl Iterator<Item = &Group> {
        self.all.iter().filter(|group| group.members.len > 0)
    }

    pub fn count(&self) -> usize {
        self.all.len() - self.free.len()
    }

    #[inline]
    pub fn blocks(&self, id: GroupId) -> &[Placed] {
        self.arena.of(self.get(id).members)
    }

    pub fn members(&self, group: &Group) -> impl Iterator<Item = Lane> {
        self.arena.items(group.members)
    }

    /// The monster's group and lane.
    #[inline]
    pub fn find(&self, slot: Slot) -> Option<(GroupId, Lane)> {
        let Seat { group, index } = self.seats.value(slot);
        (group != 0).then(|| (group, self.arena.get(self.get(group).members, index)))
    }

    /// Visits the groups registered in the nine pieces around a point, on every level.
    pub fn around(&self, map: MapSlot, point: Point, mut visit: impl FnMut(GroupId)) {
        for level in levels_of(&self.by_piece, map) {
            level.squares.visit(Squares::nine(level.square(point)), |_, &id| visit(id));
        }
    }

    /// Visits the monsters anchored in `area`, and perhaps some more.
    pub fn monsters_in(&self, map: MapSlot, area: Rect, mut visit: impl FnMut(Slot)) {
        for level in levels_of(&self.by_piece, map) {
            level.squares.visit(level.range(area), |_, &id| {
                self.members(self.get(id)).for_each(|lane| visit(lane.slot()))
            });
        }
    }

    /// Starts loading what [`regroup`](Self::regroup) reads for each of a batch.
    pub fn load(&self, world: &World, batch: &[Slot]) {
        for &slot in batch {
            world.prefetch(slot);
            self.seats.prefetch(slot);
        }
        let seated =
            || batch.iter().map(|&slot| (slot, self.seats.value(slot))).filter(|(_, seat)| seat.group != 0);
        for (slot, seat) in seated() {
            prefetch(self.get(seat.group));
            self.by_piece
                .get(usize::from(world.body(slot).map))
                .inspect(|levels| levels.prefetch(world.position(slot)));
        }
        for (slot, seat) in seated() {
            self.prefetch_members(seat.group);
            for level in levels_of(&self.by_piece, world.body(slot).map) {
                level.squares.get(level.square(world.position(slot))).inspect(|&&id| prefetch(self.get(id)));
            }
        }
    }

    #[inline]
    pub fn prefetch_members(&self, id: GroupId) {
        self.arena.prefetch(self.get(id).members);
    }

    /// Moves a monster to the group where it now belongs, or out of all groups.
    pub fn regroup(&mut self, slot: Slot, now: Option<Placement>, check: &mut PositionCheck) {
        let Seat { group: old, index } = self.seats.value(slot);
        let new =
            now.map(|monster| (self.group_for(&monster, check), monster.lane(monster.profile.outer_radius)));
        let mut was = Regrouped { group: old, lane: Lane::indexed(slot, [0.0; 2], 0.0, false) };
        if old != 0 {
            let members = &mut self.all[old as usize - 1].members;
            was.lane = self.arena.get(*members, index);
            match new {
                Some((group, lane)) if group == old => self.arena.set(*members, index, lane),
                _ => {
                    if let Some(swapped) = self.arena.swap_remove(members, index) {
                        self.seats.entry(swapped.slot()).index = index;
                    }
                    self.seats.take(slot);
                }
            }
            let rect = &self.get(old).area.rect;
            let roams_on = |(monster, (group, lane)): (Placement, (GroupId, Lane))| {
                group == old
                    && lane.moves()
                    && rect.encloses(&Rect::around(lane.at, lane.reach_with(monster.tuning.slack)))
            };
            self.note_edit(old, !now.zip(new).is_some_and(roams_on));
        }
        if let Some((group, lane)) = new.filter(|&(group, _)| group != old) {
            let index = self.arena.push(&mut self.all[group as usize - 1].members, lane);
            *self.seats.entry(slot) = Seat { group, index };
            self.note_edit(group, true);
        }
        self.regrouped.push(was);
    }

    fn note_edit(&mut self, id: GroupId, misfits: bool) {
        let group = &mut self.all[id as usize - 1];
        (group.edits, group.misfits) = (group.edits.saturating_add(1), group.misfits | misfits);
        self.edited.insert(id);
    }

    fn group_for(&mut self, monster: &Placement, check: &mut PositionCheck) -> GroupId {
        // As if it roamed, so that setting off does not change a monster's level.
        let reach = Lane::indexed(0, monster.anchor, monster.profile.outer_radius, true)
            .reach_with(monster.tuning.slack);
        let piece_size = side_for(monster.tuning.piece, reach * PAD);
        let level = grown(&mut self.by_piece, monster.map_slot.into()).entry(piece_size);
        let (piece, pieces_per_unit) = (level.square(monster.anchor), level.per_unit);
        let id = level.squares.entry(piece);
        if *id == 0 {
            let area =
                AlertArea { map: monster.map_slot, piece, piece_size, pieces_per_unit, rect: Rect::NOTHING };
            *id = self.free.pop().unwrap_or_else(|| {
                let cell = Arc::<MonsterGroupCell>::default();
                check.new_cells.push(Arc::clone(&cell));
                self.all.push(Group { cell, members: Span::default(), area, edits: 0, misfits: false });
                self.all.len() as GroupId
            });
            self.all[*id as usize - 1].area = area;
        }
        *id
    }

    /// Fits the cells of edited groups to their members, and lists for the manager those that changed.
    pub fn reshape(&mut self, world: &World, check: &mut PositionCheck) {
        if self.arena.is_fragmented(world.edited.len()) {
            self.arena.repack(self.all.iter_mut().map(|group| &mut group.members));
        }
        for id in self.edited.iter() {
            let group = &mut self.all[id as usize - 1];
            let slack = world.map(group.area.map).tuning.slack;
            let (mut needed, mut restless) = (Rect::NOTHING, false);
            if !std::mem::take(&mut group.misfits) {
                continue;
            }
            for lane in self.arena.items(group.members) {
                needed = needed.union(Rect::around(lane.at, lane.reach_with(slack)));
                restless |= lane.moves();
            }
            // While members come and go, a rectangle that is too wide saves marking them again.
            if needed == group.area.rect && group.members.len > 0
                || restless && group.area.rect.encloses(&needed)
            {
                continue;
            }
            // And one that has to grow grows ahead of them.
            group.area.rect = if restless { needed.widened(slack / 2.0) } else { needed };
            group.cell.lock().area = (group.members.len > 0).then_some(group.area);
            check.reshaped.push(id);
        }
    }

    /// Dissolves the groups that lost their last member. Their cells are kept for reuse.
    pub fn end_tick(&mut self) {
        for id in self.edited.iter() {
            let group = &mut self.all[id as usize - 1];
            group.edits = 0;
            if group.members.len == 0 {
                self.by_piece[usize::from(group.area.map)].remove(group.area.piece_size, group.area.piece);
                self.free.push(id);
            }
        }
        self.edited.clear();
        recycle_unless_huge(&mut self.regrouped);
    }
}
