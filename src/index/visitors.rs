//! Those who visit the groups of a grid, and the cells in which they are marked.
//!
//! A visitor has *slack*: a rectangle in which its marks stay right. It is checked again in the tick
//! in which it leaves that, or changes, so marks outlast many steps.

use std::sync::Arc;

use parking_lot::RwLock;

use super::cell::Cells;
use super::grid::Grid;
use super::group::GroupId;
use super::layer_mask::LayerMask;
use super::pieces::{MarkFilter, PositionCheck};
use super::shape::Levels;
use crate::each::Each;
use crate::fault::{Fault, Planted};
use crate::geometry::{Point, Rect};
use crate::ids::Row;
use crate::rules::Bounds;
use crate::state::Trail;
use crate::store::{BitSet, Paged, bits};

/// One that reaches over more pieces than this is not marked, and visits every group instead.
const WIDEST_REACH_IN_PIECES: f32 = 16.0;

/// How an entity visits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SightRange {
    pub looks_at: LayerMask,
    /// How far it reaches along either axis.
    pub reach: f32,
    pub bounds: Bounds,
}

impl SightRange {
    pub fn is_wide(&self, grid: &Grid) -> bool {
        self.reach > WIDEST_REACH_IN_PIECES * grid.shape.side
    }
}

/// What a scan reads of a visitor.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ScanBounds {
    /// Squared.
    pub bounds: [f32; 2],
    pub needs_rule: bool,
}

impl ScanBounds {
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        !self.needs_rule & (self.bounds[0] == self.bounds[1])
    }
}

impl From<SightRange> for ScanBounds {
    fn from(SightRange { bounds: Bounds { inner, outer, needs_rule }, .. }: SightRange) -> Self {
        Self { bounds: [inner * inner, outer * outer], needs_rule }
    }
}

pub(super) struct Visitors {
    pub all: BitSet,
    pub sight_ranges: Paged<Option<SightRange>>,
    pub scan_bounds: Paged<ScanBounds>,
    /// The bounds that all have, unless some have others.
    usual: (ScanBounds, u64),
    pub slacks: Paged<Rect>,
    /// Those who visit every group.
    pub wide: BitSet,
    levels: Levels,
    pub cells: Arc<RwLock<Cells>>,
    pub check: PositionCheck,
    planted: Planted,

    /// Moved, came, went or was edited in this tick.
    pub changed: BitSet,
    pub have_all_changed: bool,
    /// Those of them that have, for this tick, bounds that find all their old and new pairs.
    widened: BitSet,
    /// The groups to scan in this tick.
    pub due: Vec<GroupId>,
    wanted: BitSet,
}

impl Visitors {
    pub fn build(
        grid: &Grid,
        at: &[Point],
        planted: Planted,
        visitors: impl Iterator<Item = (Row, SightRange)>,
    ) -> Self {
        let check = PositionCheck::new(grid.shape, planted);
        let mut built = Self {
            all: BitSet::default(),
            sight_ranges: Paged::default(),
            scan_bounds: Paged::default(),
            usual: (ScanBounds::default(), 0),
            slacks: Paged::default(),
            wide: BitSet::default(),
            levels: grid.levels,
            cells: Arc::clone(&check.cells),
            check,
            planted,
            changed: BitSet::default(),
            have_all_changed: false,
            widened: BitSet::default(),
            due: Vec::new(),
            wanted: BitSet::default(),
        };
        built.take_up(grid, grid.ids());
        for (row, sight_range) in visitors {
            built.relist(grid, row, Some(sight_range), at);
        }
        built
    }

    /// The bounds of every visitor, if they all have the same.
    pub fn only_scan_bounds(&self) -> Option<ScanBounds> {
        (self.usual.1 == 0 && self.widened.is_empty()).then_some(self.usual.0)
    }

    pub fn is_busy(&self) -> bool {
        self.check.has_stale_marks() || !self.widened.is_empty()
    }

    /// Writes down what has to be checked after the grid's update. Those in `relisted` visit afresh,
    /// as `sight_range` says; the `floor_changed` only visit other floors.
    pub fn update(
        &mut self,
        grid: &Grid,
        places: &Trail<Point>,
        [relisted, floor_changed]: [&BitSet; 2],
        sight_range: impl Fn(Row) -> Option<SightRange>,
    ) {
        self.changed.clear();
        for row in self.widened.iter() {
            let sight_range = self.sight_ranges.value(row);
            *self.scan_bounds.entry(row) = sight_range.map(ScanBounds::from).unwrap_or_default();
            self.wide.set(row, sight_range.is_some_and(|sight_range| sight_range.is_wide(grid)));
        }
        self.widened.clear();
        let check = &mut self.check;
        check.left.clear();
        check.dissolved.extend(&grid.dissolved);
        self.take_up(grid, grid.founded.iter().copied());

        let has_new_level = std::mem::replace(&mut self.levels, grid.levels) != grid.levels;
        for row in relisted.iter() {
            let sight_range = sight_range(row);
            if sight_range.is_some() || self.all.contains(row) {
                self.relist(grid, row, sight_range, places.at());
            }
        }
        for row in floor_changed.iter().filter(|&row| !relisted.contains(row)) {
            if self.all.contains(row) {
                *self.sight_ranges.entry(row) = sight_range(row);
                self.recheck(grid, row, places.at());
            }
        }
        if has_new_level {
            let others: Vec<Row> = self.all.iter().filter(|&row| !relisted.contains(row)).collect();
            for row in others {
                self.recheck(grid, row, places.at());
            }
        }
        if grid.levels == 0 {
            return;
        }
        for (index, moved) in places.moved().words() {
            let moved = moved & self.all.word(index);
            if moved == 0 {
                continue;
            }
            let slacks = self.slacks.page(index).expect("every visitor has slack");
            let nearby = &places.at()[index as usize * 64..];
            let mut left = 0;
            for bit in bits(moved) {
                left |= u64::from(!slacks[bit as usize % 64].contains(nearby[bit as usize])) << bit;
            }
            self.changed.insert_word(index, moved);

            for bit in bits(left) {
                self.recheck(grid, index * 64 + bit, places.at());
            }
        }
    }

    fn take_up(&mut self, grid: &Grid, groups: impl Iterator<Item = GroupId>) {
        let home = |id: GroupId| (id, grid.groups[id as usize].key, grid.groups[id as usize].layer_mask);
        self.check.founded.extend(groups.map(home));
    }

    fn relist(&mut self, grid: &Grid, row: Row, sight_range: Option<SightRange>, at: &[Point]) {
        let [old, new] = [std::mem::replace(self.sight_ranges.entry(row), sight_range), sight_range]
            .each(|sight_range| sight_range.map(ScanBounds::from));
        if self.all.is_empty() {
            self.usual.0 = new.unwrap_or_default();
        }
        let is_unusual = |scan_bounds: Option<ScanBounds>| {
            u64::from(scan_bounds.is_some_and(|scan_bounds| scan_bounds != self.usual.0))
        };
        self.usual.1 = self.usual.1 + is_unusual(new) - is_unusual(old);

        let widest = old.unwrap_or_default().bounds[1].max(new.unwrap_or_default().bounds[1]);
        *self.scan_bounds.entry(row) = ScanBounds { bounds: [widest; 2], needs_rule: true };
        self.widened.insert(row);
        self.changed.insert(row);
        self.all.set(row, sight_range.is_some());
        self.recheck(grid, row, at);
    }

    fn recheck(&mut self, grid: &Grid, row: Row, at: &[Point]) {
        let sight_range = self.sight_ranges.value(row);
        let marked = sight_range.filter(|sight_range| !sight_range.is_wide(grid));
        if sight_range.is_some() && marked.is_none() {
            self.wide.insert(row);
        }
        let filter = marked.map_or_else(MarkFilter::default, |sight_range| MarkFilter {
            reach: sight_range.reach,
            looks_at: sight_range.looks_at,
            levels: grid.levels,
        });
        let slack = grid.shape.slack(filter.levels, at[row as usize], filter.reach);
        let short = self.planted.is(Fault::ShortSlack);
        *self.slacks.entry(row) = if short { slack.widened(grid.shape.side / 4.0) } else { slack };
        self.check.movers.push((row, filter));
    }

    /// After the check: chooses the groups that have a visitor, where it or a member has changed.
    pub fn plan_scan(&mut self, grid: &Grid, at: &[Point], rescanned: &BitSet) {
        self.due.clear();
        self.have_all_changed = self.all.words().all(|(index, word)| word & !self.changed.word(index) == 0);
        let mut wanted = std::mem::take(&mut self.wanted);
        let check = &self.check;
        if !self.wide.is_empty() {
            for groups in [&grid.dirty, rescanned] {
                wanted.extend(groups);
            }
        }
        if self.wide.iter().any(|row| self.changed.contains(row)) {
            for id in grid.ids() {
                wanted.insert(id);
            }
        } else if 2 * self.changed.len() > check.occupied.len() {
            wanted.extend(&check.occupied);
        } else {
            for (index, word) in grid.dirty.words().chain(rescanned.words()) {
                wanted.insert_word(index, word & check.occupied.word(index));
            }
            wanted.extend(&check.left);
            for (row, sight_range) in
                self.changed.iter().filter_map(|row| Some((row, self.sight_ranges.value(row)?)))
            {
                self.groups_around(grid, at[row as usize], &sight_range, |id| wanted.insert(id));
            }
        }
        self.due.extend(wanted.iter());
        wanted.clear();
        self.wanted = wanted;
    }

    pub fn is_wasteful(&self) -> bool {
        self.cells.read().is_wasteful()
    }

    #[inline]
    pub fn groups_around(
        &self,
        grid: &Grid,
        at: Point,
        sight_range: &SightRange,
        mut visit: impl FnMut(GroupId),
    ) {
        for level in grid.each_level() {
            grid.groups_in(level, grid.shape.footprint(level, at, sight_range.reach), |id| {
                if sight_range.looks_at.meets(grid.groups[id as usize].layer_mask) {
                    visit(id);
                }
            });
        }
    }
}
