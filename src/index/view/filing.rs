//! Filing again those that left their slack or changed, and telling the viewers who have to watch them.

use fearless_simd::prelude::*;

use super::zones::{Resident, around};
use super::{Anchor, Arrival, Circle, Filed, Packed, ViewIndex, ViewerInfo, zone_of};
use crate::fault::Fault;
use crate::geometry::{Square, distance_squared};
use crate::ids::Row;
use crate::rules::Rank;
use crate::state::Map;
use crate::store::{bits, recycle, recycle_for};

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

/// Where a subject is filed.
#[derive(Clone, Copy)]
struct Filing {
    circle: Circle,
    /// If it is in the zones' lists.
    zone: Option<Square>,
    is_still: bool,
}

impl ViewIndex {
    /// All that a viewer could see, or still know, while it keeps within its slack.
    #[inline]
    pub fn viewer_circle(&self, row: Row, ViewerInfo { range, .. }: &ViewerInfo) -> Circle {
        let anchor = &self.anchors[row as usize];
        // Slack is endless for one that only changing zone files again, and its range allows for that.
        let slack = if anchor.slack == f32::INFINITY { 0.0 } else { anchor.slack() };
        Circle {
            centre: anchor.at,
            radius: Circle::padded(range.furthest + slack),
            z: anchor.z,
            layers: range.layers,
        }
    }

    /// None for one that nobody sees by its place.
    fn filing(&self, map @ Map { entities, .. }: &Map, row: Row) -> Option<Filing> {
        if !entities.is_here(row) || self.packed[row as usize].has(Packed::CHILD) {
            return None;
        }
        let (subject, anchor) = (&entities.profile(row).appearance, &self.anchors[row as usize]);
        let is_far = subject.visible_from > 0.0;
        let circle = Circle {
            centre: anchor.at,
            radius: Circle::padded(subject.visible_from + anchor.slack()),
            z: if is_far { f32::NAN } else { anchor.z },
            layers: Circle::fold(subject.shows_on()),
        };
        let zone = (self.zones.is_some() && !is_far).then(|| zone_of(map, row));
        (circle.layers != 0).then_some(Filing { circle, zone, is_still: anchor.slack < 0.0 })
    }

    fn can_stand(&self, map: &Map, row: Row) -> bool {
        !self.packed[row as usize].has(Packed::SPECIAL)
            && !map.families.is_parent(row)
            && (self.zones.is_none() || map.def.view_vertical.is_none())
    }

    fn new_anchor(&self, map @ Map { entities, .. }: &Map, row: Row) -> Anchor {
        let (at, was, z) = (entities.at(row), entities.places.was()[row as usize], entities.z(row));
        // One that was edited counts as moving, since only the watched are checked for edits.
        let is_still =
            entities.is_newcomer(row) || self.is_new && !self.packed[row as usize].has(Packed::MOVED);
        if is_still && self.can_stand(map, row) {
            return Anchor { at, z, slack: -1.0 };
        }
        if self.zones.is_some() && entities.profile(row).appearance.visible_from == 0.0 {
            return Anchor { at, z, slack: f32::INFINITY };
        }
        let (step, most) = (distance_squared(at, was).sqrt(), self.usual_range / 2.0);
        if step == 0.0 || step > most {
            return Anchor { at, z, slack: most / 2.5 };
        }

        let density = self.circles.movers.density();
        let root = if density * self.usual_range * self.usual_range > DENSE { DENSE_SLACK } else { SLACK };
        let slack = (root * (step * self.usual_range).sqrt()).min(most);
        let ahead = [0, 1].map(|axis| at[axis] + (at[axis] - was[axis]) * (LEAD * slack / step));
        // Far from the origin, rounding can carry it further than that.
        Anchor { at: if distance_squared(ahead, at) <= slack * slack { ahead } else { at }, z, slack }
    }

    /// Gives a subject a new anchor. Returns where it was filed, and where it is.
    #[inline(always)]
    fn move_anchor(&mut self, map: &Map, row: Row, anchor: Anchor) -> [Option<Filing>; 2] {
        let was = std::mem::replace(&mut self.anchors[row as usize], anchor);
        let (is_still, new) = (was.slack < 0.0, self.filing(map, row));
        self.roaming.set(row, new.is_some_and(|it| !it.is_still) && self.can_stand(map, row));
        let listed = self.zones.as_mut().and_then(|zones| zones.of(is_still).remove(row));
        let replaced = match (new, &mut self.zones) {
            (Some(Filing { circle, zone: Some(zone), is_still }), Some(zones)) => {
                zones.of(is_still).insert(zone, Resident::new(row, &circle));
                None
            }
            (new, _) => new.and_then(|new| self.circles.of(new.is_still).insert(row, new.circle)),
        };
        let is_in_same_grid = new.is_some_and(|new| new.zone.is_none() && new.is_still == is_still);
        let circle = if is_in_same_grid { replaced } else { self.circles.of(is_still).remove(row) };
        if let Some(circle) = circle.filter(|circle| circle.z.is_nan()) {
            self.were_far.insert(row, circle.radius);
        }
        let old = listed.map(|(zone, circle)| (Some(zone), circle)).or(circle.map(|circle| (None, circle)));
        [old.map(|(zone, circle)| Filing { circle, zone, is_still }), new]
    }

    fn take_out_viewer(&mut self, row: Row) {
        self.renewed.insert(row);
        _ = self.circles.viewers.remove(row).or_else(|| self.crowded.remove(row));
        self.zones.iter_mut().for_each(|zones| _ = zones.viewers.remove(row));
    }

    #[inline(always)]
    pub(super) fn refile<S: Simd>(&mut self, simd: S, map: &Map, tick: u64) {
        recycle(&mut self.arrivals);
        self.were_far.clear();

        self.renewed.extend(&self.doubting);
        for (index, word) in self.refiled.words() {
            self.renewed.insert_word(index, word & self.all_viewers.word(index));
        }

        let mut rows = std::mem::take(&mut self.to_refile);
        rows.extend(self.refiled.iter());
        if self.is_new {
            // Cells that are filled one after the other leave no gaps, and neighbours lie together in memory.
            rows.sort_by_cached_key(|&row| match self.zones {
                Some(_) => zone_of(map, row),
                None => self.circles.stills.cell_of(map.entities.at(row)),
            });
        }
        for &row in &rows {
            let [old, new] = self.move_anchor(map, row, self.new_anchor(map, row));
            self.announce(simd, map, row, old, new);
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
    fn announce<S: Simd>(&mut self, simd: S, map: &Map, row: Row, old: Option<Filing>, new: Option<Filing>) {
        let (first, was_still) = (self.arrivals.len(), old.is_some_and(|it| it.is_still));
        // Whoever meets a mover's old circle watches it already.
        let watched =
            old.filter(|old| !was_still && new.is_some_and(|new| new.zone.is_some() == old.zone.is_some()));
        let stood = old.filter(|_| was_still && !self.planted.is(Fault::ForgetStills));
        let except = watched.map_or(Circle::NOTHING, |old| old.circle);
        for Filing { circle, zone, .. } in [new, stood].into_iter().flatten() {
            let mut tell = |viewer| self.arrivals.push(Arrival::new(viewer, row, was_still));
            match self.zones.as_ref().zip(zone) {
                Some((zones, zone)) => zones.viewers.visit(zone, |zone, viewers| {
                    let was_near =
                        watched.and_then(|old| old.zone).is_some_and(|old| around(old).contains(zone));
                    if !(was_near && map.def.view_vertical.is_none() && except.layers == circle.layers) {
                        let told = viewers.iter().filter(|it| {
                            it.meets(&circle, self.rise) && !(was_near && it.meets(&except, self.rise))
                        });
                        told.for_each(|viewer| tell(viewer.row));
                    }
                }),
                None => self.circles.viewers.visit(
                    &circle,
                    #[inline(always)]
                    |block| {
                        let told = block.meeting(simd, &circle, self.rise)
                            & !block.meeting(simd, &except, self.rise);
                        bits(told.to_bitmask()).for_each(|lane| tell(block.rows[lane as usize]));
                    },
                ),
            }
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
            for row in bits(idle).map(|bit| index * 64 + bit) {
                self.move_anchor(map, row, Anchor { at: entities.at(row), z: entities.z(row), slack: -1.0 });
            }
        }
    }

    #[inline(always)]
    fn put_in_viewer<S: Simd>(&mut self, simd: S, map: &Map, row: Row) {
        let info = *self.viewers.entry(row).entry(row);
        let circle = self.viewer_circle(row, &info);
        let is_crowded = info.is_crowded || self.is_crowded(simd, map, row, &circle, self.limit_of(&info));
        self.zones.iter_mut().for_each(|zones| _ = zones.viewers.remove(row));
        if is_crowded {
            self.circles.viewers.remove(row);
            let worst = if info.is_crowded { info.worst } else { Rank::FIRST };
            *self.viewers.entry(row).entry(row) = ViewerInfo { is_crowded, worst, ..info };
            self.crowded.insert(row, circle);
            // It has no lists that a step could outdate, but in another zone it may no longer see what it knows.
            if self.zones.is_some() && self.packed[row as usize].has(Packed::CHANGED) {
                self.doubting.insert(row);
            }
            return;
        }
        self.crowded.remove(row);
        self.circles.viewers.insert(row, circle);
        self.zones
            .iter_mut()
            .for_each(|it| it.viewers.insert(zone_of(map, row), Resident::new(row, &circle)));
    }

    #[inline(always)]
    pub fn limit_of(&self, viewer: &ViewerInfo) -> u32 {
        viewer.limit.map_or(self.usual_limit, u32::from)
    }

    /// Whether a viewer's lists would be several times as long as its limit.
    #[inline(always)]
    pub fn is_crowded<S: Simd>(&self, simd: S, map: &Map, row: Row, circle: &Circle, limit: u32) -> bool {
        let (most, mut count) = (4 * limit.min(1 << 24) as usize + 256, 0);
        let (grids, zones) = (
            [&self.circles.stills, &self.circles.movers],
            self.zones.iter().flat_map(|it| [&it.stills, &it.movers]),
        );
        let in_zones: usize = zones.clone().map(|lists| lists.most_near()).sum();
        if in_zones + grids[0].most_near(circle) + grids[1].most_near(circle) <= most {
            return false;
        }
        for lists in zones {
            lists.visit(zone_of(map, row), |_, residents| {
                count += residents
                    .iter()
                    .filter(|it| it.meets(circle, self.rise))
                    .take((most + 1).saturating_sub(count))
                    .count();
            });
        }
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
            let (anchor, filing) = (&self.anchors[row as usize], self.filing(map, row));
            let is_still = anchor.slack < 0.0;
            let (circles, zones) = (&self.circles, self.zones.as_ref());
            let circle = if is_still { &circles.stills } else { &circles.movers }.get(row);
            let zone = zones.and_then(|it| if is_still { &it.stills } else { &it.movers }.zone_of(row));
            let is_viewer = circles.viewers.get(row).or(self.crowded.get(row)).is_some();
            (circle.map(Circle::to_bits), zone)
                == filing
                    .map_or((None, None), |it| (it.zone.is_none().then_some(it.circle.to_bits()), it.zone))
                && is_viewer == self.all_viewers.contains(row)
                && (!entities.is_here(row)
                    || self.packed[row as usize].point() == entities.point(row)
                        && distance_squared(anchor.at, entities.at(row)) <= anchor.slack() * anchor.slack())
        };
        (0..entities.rows())
            .find(|&row| !is_right(row))
            .map_or(Ok(()), |row| Err(format!("view has row {row} filed wrongly")))
    }
}

impl<T> Filed<T> {
    fn of(&mut self, is_still: bool) -> &mut T {
        if is_still { &mut self.stills } else { &mut self.movers }
    }
}
