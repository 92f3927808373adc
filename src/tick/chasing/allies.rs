//! The allies that a call for help could reach, in trees that forget those who have heard one.
//!
//! When thousands engage at once, each calls thousands. A call skips a branch that is out of its range, behind a
//! wall, or already with it, so that it costs what it changes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::each::Each;
use crate::geometry::{PAD, Point, Squares, within};
use crate::ids::Row;
use crate::state::Entities;
use crate::store::{Branch, grow_tree};
use crate::terrain::Walls;

const LEAF: usize = 8;

/// A faction, and the target that its chasers have, if any.
pub(super) type Side = (u16, Option<Row>);

#[derive(Default)]
pub(super) struct Allies {
    /// The groups of the index that have been sorted into trees in this tick.
    filed: FxHashSet<u32>,
    roots: FxHashMap<(u32, Side), usize>,
    members: Vec<(Side, Row, Point)>,
    branches: Vec<Branch>,
    /// By branch: a caller that all its members are with.
    settled_by: Vec<Option<Row>>,
    /// The runs of wall that stopped the latest calls.
    shadows: Vec<Squares>,
    /// Allies about whom the host has yet to be asked.
    pub doubtful: Vec<Row>,
    pub packs_called: FxHashSet<(u64, Row)>,
}

/// One call, as a tree sees it.
pub(super) trait Caller {
    /// Whether those who are with this ally, or with this earlier caller, need no call.
    fn is_with(&self, other: Row) -> bool;
    /// Returns whether the ally is now with the caller.
    fn call(&mut self, ally: Row, doubtful: &mut Vec<Row>) -> bool;
}

/// Where a call comes from, and how far it goes.
#[derive(Clone, Copy)]
pub(super) struct Shout<'a> {
    pub caller: Row,
    pub from: Point,
    pub radius: f32,
    pub walls: &'a Walls,
}

impl Allies {
    pub fn clear(&mut self) {
        if !(self.filed.is_empty() && self.packs_called.is_empty()) {
            self.filed.clear();
            self.roots.clear();
            self.members.clear();
            self.branches.clear();
            self.settled_by.clear();
            self.shadows.clear();
            self.packs_called.clear();
        }
    }

    /// Sorts a group's chasers into trees, unless that is done.
    pub fn file(&mut self, group: u32, entities: &Entities, chasers: impl Iterator<Item = (Side, Row)>) {
        if !self.filed.insert(group) {
            return;
        }
        let mut start = self.members.len();
        self.members.extend(chasers.map(|(side, row)| (side, row, entities.at(row))));
        self.members[start..].sort_unstable_by_key(|&(side, ..)| side);
        while let Some(&(side, ..)) = self.members.get(start) {
            let end = start + self.members[start..].partition_point(|it| it.0 == side);
            self.roots.insert((group, side), self.branches.len());
            grow_tree(&mut self.members[start..end], start, LEAF, &|it| (it.2, 0), &mut self.branches);
            start = end;
        }
        self.settled_by.resize(self.branches.len(), None);
    }

    /// Calls those of one side in a group who are within the radius on the ground, with no wall between.
    pub fn call(&mut self, group: u32, side: Side, shout: Shout, caller: &mut impl Caller) {
        if let Some(&root) = self.roots.get(&(group, side)) {
            self.visit(root, shout, caller);
        }
    }

    /// Returns whether all of the branch are with the caller.
    fn visit(
        &mut self,
        index: usize,
        shout @ Shout { from, radius, walls, .. }: Shout,
        caller: &mut impl Caller,
    ) -> bool {
        let Branch { bounds, items, second } = self.branches[index].clone();
        if self.settled_by[index].is_some_and(|other| caller.is_with(other)) {
            return true;
        }
        if !within(bounds.clamp(from), from, radius * PAD)
            || self.shadows.iter().any(|&run| walls.is_in_shadow(from, bounds, run))
        {
            return false;
        }
        let mut is_settled = true;
        if let Some(second) = second {
            is_settled &= self.visit(index + 1, shout, caller);
            is_settled &= self.visit(second, shout, caller);
        } else {
            for member in items {
                is_settled &= self.try_one(member, shout, caller);
            }
        }
        if is_settled {
            self.settled_by[index] = Some(shout.caller);
        }
        is_settled
    }

    fn try_one(
        &mut self,
        member: usize,
        Shout { from, radius, walls, .. }: Shout,
        caller: &mut impl Caller,
    ) -> bool {
        let (_, ally, at) = self.members[member];
        if caller.is_with(ally) || !within(at, from, radius * PAD) {
            return caller.is_with(ally);
        }
        let Some(tile) = walls.blocker(from, at) else { return caller.call(ally, &mut self.doubtful) };
        if !self.shadows.iter().any(|run| run.contains(tile)) {
            let most = (2.0 * radius / walls.tile_size as f32).min(1024.0) as i32;
            let [across, along] = [0, 1].each(|axis| walls.run_through(tile, axis, most));
            self.shadows.truncate(3);
            self.shadows.insert(0, if across.count() > along.count() { across } else { along });
        }
        false
    }
}
