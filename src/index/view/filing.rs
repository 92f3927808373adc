//! Filing again those that left their slack or changed, and telling the viewers who have to watch them.

use fearless_simd::prelude::*;

use super::{Anchor, Arrival, Circle, CircleGrid, Circles, Packed, Path, ViewIndex, ViewerInfo};
use crate::each::Each;
use crate::fault::Fault;
use crate::geometry::distance_squared;
use crate::ids::Row;
use crate::rules::Rank;
use crate::scatter::GOLDEN_32;
use crate::settings::Pace;
use crate::state::Map;
use crate::store::{bits, recycle, recycle_for, rows_in};

/// Slack is this many times the root of the step and the view range. More makes lists longer, and less has them
/// made more often.
const SLACK: f32 = 3.0;
/// Where a square of the view range holds more than so many movers, lists are long, and less slack is better.
const DENSE: f32 = 8.0;
const DENSE_SLACK: f32 = 1.7;
/// How much of its slack an anchor lies ahead of a mover.
const LEAD: f32 = 0.9;
/// One that has not moved for this many ticks, or twice as many, is filed as standing.
const TICKS_TO_SETTLE: u64 = 64;

/// Lists have everyone who is near, though one with a `visible_within` is seldom seen. Where there are so many of those, and
/// so many near a viewer, the table costs less.
const MANY_ROGUES: usize = 128;

/// After so many arrivals at one of its players, a team lists those near it anew.
const TEAM_ROOM: u32 = 64;

/// Where a subject is filed.
#[derive(Clone, Copy)]
struct Filing {
    circle: Circle,
    is_still: bool,
}

impl ViewIndex {
    /// All that a viewer could see, or still know, while it keeps within its slack.
    #[inline]
    pub fn viewer_circle(&self, map: &Map, row: Row, ViewerInfo { range, .. }: &ViewerInfo) -> Circle {
        let anchor = self.anchor(map, row);
        Circle {
            centre: anchor.at,
            radius: Circle::padded(self.space.reach(range) + anchor.slack()),
            z: anchor.z,
            layers: range.layers,
        }
    }

    /// None for one that nobody sees by its place.
    #[inline(always)]
    fn filing(&self, map @ Map { entities, families, .. }: &Map, row: Row) -> Option<Filing> {
        let packed = &self.packed[row as usize];
        if !entities.is_here(row) || packed.has(Packed::CHILD) {
            return None;
        }
        let anchor = self.anchor(map, row);
        let is_at_any_height =
            packed.has(Packed::FAR) || packed.has(Packed::SPECIAL) && families.is_parent(row);
        let circle = Circle {
            centre: anchor.at,
            radius: Circle::padded(self.spread(row) + anchor.slack()),
            z: if is_at_any_height { f32::NAN } else { anchor.z },
            layers: Circle::fold(entities.profile(row).appearance.shows_on()),
        };
        (circle.layers != 0).then_some(Filing { circle, is_still: anchor.is_still() })
    }

    fn can_stand(&self, map: &Map, row: Row) -> bool {
        // Only a rim can tell when a height is crossed, and with zones there is none.
        let paces: &[Pace] =
            if self.space.has_zones { &[Pace::ViewRings] } else { &[Pace::ViewRings, Pace::ViewHeight] };
        !self.packed[row as usize].has(Packed::SPECIAL)
            && !map.families.is_parent(row)
            && map.paces.are_plain_or(paces)
    }

    fn new_anchor(&self, map @ Map { entities, .. }: &Map, row: Row) -> Anchor {
        let at = self.space.at(map, row);
        let z = entities.z(row);
        // One that was edited counts as moving, since only the watched are checked for edits.
        let is_still =
            entities.is_newcomer(row) || self.is_new && !self.packed[row as usize].has(Packed::MOVED);
        if is_still && self.can_stand(map, row) {
            return Anchor { at, z, slack: -1.0 };
        }
        if self.space.has_zones {
            return Anchor { at, z, slack: 0.0 };
        }
        let was = entities.places.was()[row as usize];
        let step = distance_squared(at, was).sqrt();
        let most = self.usual_range / 2.0;
        if step == 0.0 || step > most {
            return Anchor { at, z, slack: most / 2.5 };
        }

        let density = self.circles.movers.density();
        let root = if density * self.usual_range * self.usual_range > DENSE { DENSE_SLACK } else { SLACK };
        let mut slack = (root * (step * self.usual_range).sqrt()).min(most);
        // Those who set off together would otherwise be filed again together, for as long as they keep their pace.
        if self.anchors.value(row).is_still() {
            slack *= (row.wrapping_mul(GOLDEN_32) >> 24) as f32 / 256.0;
        }
        let ahead = [0, 1].each(|axis| at[axis] + (at[axis] - was[axis]) * (LEAD * slack / step));
        // Far from the origin, rounding can carry it further than that.
        Anchor { at: if distance_squared(ahead, at) <= slack * slack { ahead } else { at }, z, slack }
    }

    /// Gives a subject a new anchor. Returns where it was filed, and where it is.
    #[inline(always)]
    fn move_anchor(&mut self, map: &Map, row: Row, anchor: Anchor) -> [Option<Filing>; 2] {
        let was = if anchor.is_still() {
            self.anchors.take(row)
        } else {
            std::mem::replace(self.anchors.entry(row), anchor)
        };
        let is_still = was.is_still();
        let new = self.filing(map, row);
        self.roaming.set(row, new.is_some_and(|it| !it.is_still) && self.can_stand(map, row));
        let replaced = new.and_then(|new| self.circles.of(new.is_still).insert(row, new.circle));
        let is_in_same_grid = new.is_some_and(|new| new.is_still == is_still);
        let circle = if is_in_same_grid { replaced } else { self.circles.of(is_still).remove(row) };
        [circle.map(|circle| Filing { circle, is_still }), new]
    }

    fn take_out_viewer(&mut self, row: Row) {
        self.renewed.insert(row);
        self.circles.viewers.remove(row);
        self.crowded.remove(row);
    }

    #[inline(always)]
    pub(super) fn refile<S: Simd>(&mut self, simd: S, map: &Map, tick: u64) {
        recycle(&mut self.arrivals);
        self.renewed.extend(&self.rechecking);
        for (index, word) in self.refiled.words() {
            self.renewed.insert_word(index, word & self.all_viewers.word(index));
        }

        let mut rows = std::mem::take(&mut self.to_refile);
        rows.extend(self.refiled.iter());
        if self.is_new {
            // Cells that are filled one after the other leave no gaps, and neighbours lie together in memory.
            rows.sort_by_cached_key(|&row| self.circles.stills.cell_of(self.space.at(map, row)));
        }
        for &row in &rows {
            let [old, new] = self.move_anchor(map, row, self.new_anchor(map, row));
            self.announce(simd, row, old, new);
        }
        recycle_for(&mut rows, if self.is_new { 0 } else { self.refiled.len() });
        self.to_refile = rows;
        self.arrivals.sort_unstable();
        self.settle(map, tick);
        let mut next = 0;
        while let Some(row) = self.renewed.first_from(next) {
            if self.all_viewers.contains(row) {
                self.put_in_viewer(simd, map, row);
            } else {
                self.take_out_viewer(row);
            }
            next = row + 1;
        }
    }

    /// Has a subject watched by the viewers that it now meets, and by those who have it listed as standing.
    #[inline(always)]
    fn announce<S: Simd>(&mut self, simd: S, row: Row, old: Option<Filing>, new: Option<Filing>) {
        let first = self.arrivals.len();
        let was_still = old.is_some_and(|it| it.is_still);
        let stood = if was_still && !self.planted.is(Fault::ForgetStills) { old } else { None };
        // Whoever meets a mover's old circle watches it already.
        let except = old.filter(|old| !old.is_still).map_or(Circle::NOTHING, |old| old.circle);
        for Filing { circle, .. } in [new, stood].into_iter().flatten() {
            self.circles.viewers.visit(
                &circle,
                #[inline(always)]
                |block| {
                    let told =
                        block.meeting(simd, &circle, self.rise) & !block.meeting(simd, &except, self.rise);
                    for lane in bits(told.to_bitmask()) {
                        self.arrivals.push(Arrival::new(block.rows[lane as usize], row, was_still));
                    }
                },
            );
        }
        // Past some number, new lists cost less. That also bounds what a gathering crowd costs.
        for index in first..self.arrivals.len() {
            let viewer = self.arrivals[index].viewer();
            let room = &mut self.viewers.entry(viewer).entry(viewer).room_left;
            match room.checked_sub(1) {
                Some(left) => *room = left,
                None => self.take_out_viewer(viewer),
            }
        }
    }

    /// Looks at a few of the movers in each tick. Viewers go on watching one that stands until they make new lists.
    fn settle(&mut self, map @ Map { entities, .. }: &Map, tick: u64) {
        let first = (tick % TICKS_TO_SETTLE) as u32;
        for index in (first..entities.rows().div_ceil(64)).step_by(TICKS_TO_SETTLE as usize) {
            let idle = self.roaming.word(index) & !self.moved_lately.word(index) & !self.refiled.word(index);
            self.moved_lately.remove_word(index, u64::MAX);
            for row in rows_in(index, idle) {
                self.move_anchor(
                    map,
                    row,
                    Anchor { at: self.space.at(map, row), z: entities.z(row), slack: -1.0 },
                );
            }
        }
    }

    #[inline(always)]
    fn put_in_viewer<S: Simd>(&mut self, simd: S, map: &Map, row: Row) {
        let mut info = *self.viewers.entry(row).entry(row);
        let circle = self.viewer_circle(map, row, &info);
        if info.path == Path::Lists && self.is_crowded(simd, &circle, self.limit_of(&info), 1) {
            info.path = Path::Table;
            info.worst = Rank::FIRST;
        }
        if info.path == Path::Table {
            self.circles.viewers.remove(row);
            self.crowded.insert(row, circle);
            // It has no lists that a step could outdate, but in another zone it may no longer see what it knows.
            if info.range.is_by_zones && self.packed[row as usize].has(Packed::CHANGED) {
                self.rechecking.insert(row);
            }
        } else {
            self.crowded.remove(row);
            self.circles.viewers.insert(row, circle);
        }
        if info.path == Path::Team {
            info.room_left = TEAM_ROOM;
        }
        *self.viewers.entry(row).entry(row) = info;
    }

    #[inline(always)]
    pub fn limit_of(&self, viewer: &ViewerInfo) -> u32 {
        viewer.limit.map_or(self.usual_limit, u32::from)
    }

    /// Whether a viewer's lists would be several times as long as what it knows. Each subject counts `weight` times.
    #[inline(always)]
    pub fn is_crowded<S: Simd>(&self, simd: S, circle: &Circle, limit: u32, weight: usize) -> bool {
        let mut most = 4 * limit.min(1 << 24) as usize + 256;
        if weight * self.rogue_count > MANY_ROGUES {
            most = MANY_ROGUES;
        }
        most /= weight;
        let grids = [&self.circles.stills, &self.circles.movers];
        if grids[0].most_near(circle) + grids[1].most_near(circle) <= most {
            return false;
        }
        let mut count = 0;
        for grid in grids {
            grid.any_cell(
                circle,
                #[inline(always)]
                |blocks| {
                    for block in blocks {
                        count += block.meeting(simd, circle, self.rise).to_bitmask().count_ones() as usize;
                        if count > most {
                            return true;
                        }
                    }
                    false
                },
            );
        }
        count > most
    }

    /// Holds the index against the state that it was made from.
    pub fn validate(&self, map @ Map { entities, .. }: &Map) -> Result<(), String> {
        let is_right = |row: Row| {
            let anchor = self.anchor(map, row);
            let circle = if anchor.is_still() { &self.circles.stills } else { &self.circles.movers }.get(row);
            let is_viewer = self.circles.viewers.get(row).or(self.crowded.get(row)).is_some();
            circle.map(Circle::to_bits) == self.filing(map, row).map(|it| it.circle.to_bits())
                && is_viewer == self.all_viewers.contains(row)
                && (!entities.is_here(row)
                    || self.packed[row as usize].point() == entities.point(row)
                        && distance_squared(anchor.at, self.space.at(map, row))
                            <= anchor.slack() * anchor.slack())
        };
        match (0..entities.rows()).find(|&row| !is_right(row)) {
            Some(row) => Err(format!("view has row {row} filed wrongly")),
            None => Ok(()),
        }
    }
}

impl Circles {
    fn of(&mut self, is_still: bool) -> &mut CircleGrid {
        if is_still { &mut self.stills } else { &mut self.movers }
    }
}
