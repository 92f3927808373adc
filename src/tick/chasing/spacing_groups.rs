//! The allies that a call for help could reach, in trees that forget those who have heard one.
//!
//! When thousands engage at once, each calls thousands. A call skips a branch that is out of its range, behind a
//! wall, or already with it, so that it costs what it changes.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::geometry::{PAD, Point, Rect, Squares, within};
use crate::ids::Row;
use crate::state::Entities;
use crate::terrain::Walls;

const LEAF: usize = 8;

/// A faction, and the target that its chasers have, if any.
pub(super) type Side = (u16, Option<Row>);

struct Branch {
    bounds: Rect,
    members: Range<usize>,
    /// The first of its two halves follows it; this is the second. None for a leaf.
    second: Option<usize>,
    /// All its members are with this caller.
    settled_by: Option<Row>,
}

#[derive(Default)]
pub(super) struct SpacingGroups {
    /// The groups of the index that have been sorted into trees in this tick.
    filed: FxHashSet<u32>,
    roots: FxHashMap<(u32, Side), usize>,
    members: Vec<(Side, Row, Point)>,
    branches: Vec<Branch>,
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

impl SpacingGroups {
    pub fn clear(&mut self) {
        if !(self.filed.is_empty() && self.packs_called.is_empty()) {
            self.filed.clear();
            self.roots.clear();
            self.members.clear();
            self.branches.clear();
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
            self.grow(start..end);
            start = end;
        }
    }

    fn grow(&mut self, members: Range<usize>) {
        let index = self.branches.len();
        let ours = &mut self.members[members.clone()];
        let bounds @ Rect { min, max } =
            ours.iter().map(|it| Rect::around(it.2, 0.0)).fold(Rect::NOTHING, Rect::union);
        self.branches.push(Branch { bounds, members: members.clone(), second: None, settled_by: None });
        if ours.len() > LEAF {
            let axis = usize::from(max[1] - min[1] > max[0] - min[0]);
            let half = ours.len() / 2;
            ours.select_nth_unstable_by(half, |a, b| a.2[axis].total_cmp(&b.2[axis]));
            self.grow(members.start..members.start + half);
            self.branches[index].second = Some(self.branches.len());
            self.grow(members.start + half..members.end);
        }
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
        let Branch { bounds, ref members, second, settled_by } = self.branches[index];
        if settled_by.is_some_and(|other| caller.is_with(other)) {
            return true;
        }
        if !within(bounds.clamp(from), from, radius * PAD)
            || self.shadows.iter().any(|&run| walls.is_in_shadow(from, bounds, run))
        {
            return false;
        }
        let is_settled = match second {
            Some(second) => self.visit(index + 1, shout, caller) & self.visit(second, shout, caller),
            None => members.clone().fold(true, |all, member| all & self.try_one(member, shout, caller)),
        };
        if is_settled {
            self.branches[index].settled_by = Some(shout.caller);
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
            let [across, along] = [0, 1].map(|axis| walls.run_through(tile, axis, most));
            self.shadows.truncate(3);
            self.shadows.insert(0, if across.count() > along.count() { across } else { along });
        }
        false
    }
}
