//! Filing again those that left their slack or changed, and telling the viewers who have to watch them.

use fearless_simd::prelude::*;

use super::zones::{CAME, LEFT, MOVED};
use super::{Anchor, Arrival, Circle, CircleGrid, Circles, Packed, ViewIndex, ViewerInfo, zone_of};
use crate::each::Each;
use crate::fault::Fault;
use crate::geometry::{Square, distance_squared};
use crate::ids::Row;
use crate::rules::Rank;
use crate::scatter::GOLDEN_32;
use crate::settings::Pace;
use crate::state::{Map, Resident, ZoneLists, around};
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

/// Whenever a zone has grown by so many, the viewers who go by it look whether they are in a crowd.
const CROWD_STEP: u32 = 256;

/// After so many arrivals at one of its players, a team lists those near it anew.
const TEAM_ROOM: u32 = 64;

/// Where a subject is filed.
#[derive(Clone, Copy)]
struct Filing {
    circle: Circle,
    /// If it is in the zones' lists.
    zone: Option<Square>,
    /// Among the map's residents, and not the others.
    is_resident: bool,
    is_still: bool,
}

impl ViewIndex {
    /// All that a viewer could see, or still know, while it keeps within its slack.
    #[inline]
    pub fn viewer_circle(&self, row: Row, ViewerInfo { range, .. }: &ViewerInfo) -> Circle {
        let anchor = self.anchor(row);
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
        let subject = &entities.profile(row).appearance;
        let anchor = self.anchor(row);
        let is_far = subject.visible_from > 0.0;
        let circle = Circle {
            centre: anchor.at,
            radius: Circle::padded(subject.visible_from + anchor.slack()),
            z: if is_far { f32::NAN } else { anchor.z },
            layers: Circle::fold(subject.shows_on()),
        };
        let zone = (self.zones.is_some() && !is_far).then(|| zone_of(map, row));
        let is_resident = zone.is_some() && self.can_stand(map, row) && subject.shows_on() >> 32 == 0;
        (circle.layers != 0).then_some(Filing { circle, zone, is_resident, is_still: anchor.is_still() })
    }

    fn can_stand(&self, map: &Map, row: Row) -> bool {
        // Only a rim can tell when a height is crossed, and with zones there is none.
        let paces: &[Pace] =
            if self.zones.is_some() { &[Pace::ViewRings] } else { &[Pace::ViewRings, Pace::ViewHeight] };
        !self.packed[row as usize].has(Packed::SPECIAL)
            && !map.families.is_parent(row)
            && map.paces.are_plain_or(paces)
    }

    fn new_anchor(&self, map @ Map { entities, .. }: &Map, row: Row) -> Anchor {
        let at = entities.at(row);
        let was = entities.places.was()[row as usize];
        let z = entities.z(row);
        // One that was edited counts as moving, since only the watched are checked for edits.
        let is_still =
            entities.is_newcomer(row) || self.is_new && !self.packed[row as usize].has(Packed::MOVED);
        if is_still && self.can_stand(map, row) {
            return Anchor { at, z, slack: -1.0 };
        }
        if self.zones.is_some() && entities.profile(row).appearance.visible_from == 0.0 {
            return Anchor { at, z, slack: f32::INFINITY };
        }
        let step = distance_squared(at, was).sqrt();
        let most = self.usual_range / 2.0;
        if step == 0.0 || step > most {
            return Anchor { at, z, slack: most / 2.5 };
        }

        let density = self.circles.movers.density();
        let root = if density * self.usual_range * self.usual_range > DENSE { DENSE_SLACK } else { SLACK };
        let mut slack = (root * (step * self.usual_range).sqrt()).min(most);
        // Those who set off together would otherwise be filed again together, for as long as they keep their pace.
        if self.anchor(row).is_still() {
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
        let in_circles = new.filter(|new| new.zone.is_none());
        let replaced = in_circles.and_then(|new| self.circles.of(new.is_still).insert(row, new.circle));
        let is_in_same_grid = in_circles.is_some_and(|new| new.is_still == is_still);
        let circle = if is_in_same_grid { replaced } else { self.circles.of(is_still).remove(row) };
        if let Some(circle) = circle.filter(|circle| circle.z.is_nan()) {
            self.were_far.insert(row, circle.radius);
        }
        let in_zones = if self.zones.is_some() { self.change_zone(map, row, is_still, new) } else { None };
        [in_zones.or(circle.map(|circle| Filing { circle, zone: None, is_resident: false, is_still })), new]
    }

    /// Moves a subject in the zones' lists, and returns where it was there.
    fn change_zone(&mut self, map: &Map, row: Row, is_still: bool, new: Option<Filing>) -> Option<Filing> {
        let zones = self.zones.as_mut()?;
        let residents = &mut *map.known.residents.write();
        let new = new.and_then(|it| Some((it.zone?, it.circle.resident(row), it.is_resident)));
        let was = residents
            .zone_of(row)
            .map(|zone| (zone, Resident { row, layers: zones.layers[row as usize], z: 0.0 }));
        let is = new.filter(|it| it.2).map(|(zone, resident, _)| (zone, resident));
        let other = zones.others.remove(row);
        if let Some((zone, resident, _)) = new.filter(|it| !it.2) {
            zones.others.insert(zone, resident);
        }
        zones.layers[row as usize] = is.map_or(0, |(_, it)| it.layers);
        // A new index does not know the layers yet.
        if self.is_new || was.map(|(zone, it)| (zone, it.layers)) != is.map(|(zone, it)| (zone, it.layers)) {
            if let Some((zone, resident)) = residents.remove(row) {
                let moved = MOVED * u32::from(self.packed[row as usize].has(Packed::MOVED));
                if !self.planted.is(Fault::SilentZones) {
                    zones.news.add(zone, resident.layers, row, LEFT | moved);
                }
            }
            if let Some((zone, resident)) = is {
                zones.news.add(zone, resident.layers, row, CAME);
                zones.came.insert(row);
                if residents.insert(zone, resident).is_multiple_of(CROWD_STEP) {
                    zones.viewers[1].visit(zone, |_, viewers| {
                        for viewer in viewers {
                            self.renewed.insert(viewer.row);
                        }
                    });
                }
            }
        }
        was.or(other).map(|(zone, it)| {
            let circle = Circle { layers: it.layers, z: it.z, ..Circle::NOTHING };
            Filing { circle, zone: Some(zone), is_resident: was.is_some(), is_still }
        })
    }

    /// Adds the residents that moved within their zone to the news, and files it.
    #[inline(always)]
    pub(super) fn gather_news(&mut self, map: &Map) {
        let Some(zones) = &mut self.zones else { return };
        if zones.is_plain {
            for (index, word) in map.entities.places.moved().words() {
                for row in rows_in(index, word & !zones.came.word(index)) {
                    zones.news.add(zone_of(map, row), zones.layers[row as usize], row, MOVED);
                }
            }
        }
        zones.came.clear();
        zones.news.file();
    }

    fn take_out_viewer(&mut self, row: Row) {
        self.renewed.insert(row);
        self.circles.viewers.remove(row);
        self.crowded.remove(row);
        for lists in self.zones.iter_mut().flat_map(|it| &mut it.viewers) {
            lists.remove(row);
        }
    }

    #[inline(always)]
    pub(super) fn refile<S: Simd>(&mut self, simd: S, map: &Map, tick: u64) {
        recycle(&mut self.arrivals);
        self.were_far.clear();

        self.renewed.extend(&self.rechecking);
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
        // Whoever meets a mover's old circle watches it already.
        let watched =
            old.filter(|old| !was_still && new.is_some_and(|new| new.zone.is_some() == old.zone.is_some()));
        let stood = if was_still && !self.planted.is(Fault::ForgetStills) { old } else { None };
        let except = watched.map_or(Circle::NOTHING, |old| old.circle);
        let lists = self.zones.as_ref().map(|it| &it.viewers);
        if let Some((lists, Filing { circle, zone: Some(zone), is_resident: false, .. })) = lists.zip(new) {
            // Those who go by zone need lists for it.
            lists[1].visit(zone, |_, viewers| {
                let met = viewers.iter().filter(|it| circle.meets(it, self.rise) && it.row != row);
                self.arrivals.extend(met.map(|viewer| Arrival::new(viewer.row, row, false)));
            });
        }
        for Filing { circle, zone, .. } in [new, stood].into_iter().flatten() {
            let mut tell = |viewer| self.arrivals.push(Arrival::new(viewer, row, was_still));
            match lists.zip(zone) {
                Some(([lists, _], _)) if lists.is_empty() => {}
                Some(([lists, _], zone)) => lists.visit(zone, |zone, viewers| {
                    let was_near =
                        watched.and_then(|old| old.zone).is_some_and(|old| around(old).contains(zone));
                    if !(was_near && self.rise.is_none() && except.layers == circle.layers) {
                        let told = viewers.iter().filter(|it| {
                            circle.meets(it, self.rise) && !(was_near && except.meets(it, self.rise))
                        });
                        for viewer in told {
                            tell(viewer.row);
                        }
                    }
                }),
                None => self.circles.viewers.visit(
                    &circle,
                    #[inline(always)]
                    |block| {
                        let told = block.meeting(simd, &circle, self.rise)
                            & !block.meeting(simd, &except, self.rise);
                        for lane in bits(told.to_bitmask()) {
                            tell(block.rows[lane as usize]);
                        }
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
            for row in rows_in(index, idle) {
                self.move_anchor(map, row, Anchor { at: entities.at(row), z: entities.z(row), slack: -1.0 });
            }
        }
    }

    #[inline(always)]
    fn put_in_viewer<S: Simd>(&mut self, simd: S, map: &Map, row: Row) {
        let info = *self.viewers.entry(row).entry(row);
        let circle = self.viewer_circle(row, &info);
        let is_crowded = info.is_crowded
            || info.team == 0 && self.is_crowded(simd, map, row, &circle, self.limit_of(&info));
        for lists in self.zones.iter_mut().flat_map(|it| &mut it.viewers) {
            lists.remove(row);
        }
        if is_crowded {
            self.circles.viewers.remove(row);
            let worst = if info.is_crowded { info.worst } else { Rank::FIRST };
            *self.viewers.entry(row).entry(row) =
                ViewerInfo { is_crowded, worst, may_go_by_zone: false, goes_by_zone: false, ..info };
            self.crowded.insert(row, circle);
            // It has no lists that a step could outdate, but in another zone it may no longer see what it knows.
            if self.zones.is_some() && self.packed[row as usize].has(Packed::CHANGED) {
                self.rechecking.insert(row);
            }
            return;
        }
        self.crowded.remove(row);
        self.circles.viewers.insert(row, circle);
        if info.team != 0 {
            self.viewers.entry(row).entry(row).room_left = TEAM_ROOM;
        }
        let is_clear = info.team == 0
            && info.update_limit == u32::MAX
            && self.has_only_residents_near(simd, map, row, &circle);
        if let Some(zones) = &mut self.zones {
            let info = self.viewers.entry(row).entry(row);
            info.may_go_by_zone = is_clear;
            info.goes_by_zone &= is_clear && !self.rechecking.contains(row);
            if info.goes_by_zone {
                info.room_left = 0;
            }
            zones.viewers[usize::from(info.goes_by_zone)].insert(zone_of(map, row), circle.resident(row));
        }
    }

    #[inline(always)]
    fn has_only_residents_near<S: Simd>(&self, simd: S, map: &Map, row: Row, circle: &Circle) -> bool {
        let Some(zones) = self.zones.as_ref().filter(|it| it.is_plain) else { return false };
        let mut is_clear = true;
        if !zones.others.is_empty() {
            zones.others.visit(zone_of(map, row), |_, others| {
                is_clear = is_clear && !others.iter().any(|it| circle.meets(it, None) && it.row != row);
            });
        }
        for grid in [&self.circles.stills, &self.circles.movers] {
            grid.visit(
                circle,
                #[inline(always)]
                |block| is_clear &= !block.meeting(simd, circle, None).any_true(),
            );
        }
        is_clear
    }

    #[inline(always)]
    pub fn limit_of(&self, viewer: &ViewerInfo) -> u32 {
        viewer.limit.map_or(self.usual_limit, u32::from)
    }

    /// Whether a viewer's lists would be several times as long as its limit.
    #[inline(always)]
    pub fn is_crowded<S: Simd>(&self, simd: S, map: &Map, row: Row, circle: &Circle, limit: u32) -> bool {
        let most = 4 * limit.min(1 << 24) as usize + 256;
        let mut count = 0;
        let grids = [&self.circles.stills, &self.circles.movers];
        let residents = self.zones.as_ref().map(|it| (map.known.residents.read(), &it.others));
        let zones = residents.iter().flat_map(|(residents, others)| [residents, *others]);
        let in_zones: usize = zones.clone().map(ZoneLists::most_near).sum();
        if in_zones + grids[0].most_near(circle) + grids[1].most_near(circle) <= most {
            return false;
        }
        for lists in zones {
            lists.visit(zone_of(map, row), |_, residents| {
                count += residents
                    .iter()
                    .filter(|it| circle.meets(it, self.rise))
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
            let anchor = self.anchor(row);
            let filing = self.filing(map, row);
            let circle = if anchor.is_still() { &self.circles.stills } else { &self.circles.movers }.get(row);
            let resident = map.known.residents.read().zone_of(row);
            let zone = resident.or(self.zones.as_ref().and_then(|it| it.others.zone_of(row)));
            let is_viewer = self.circles.viewers.get(row).or(self.crowded.get(row)).is_some();
            (circle.map(Circle::to_bits), zone, resident.is_some())
                == filing.map_or((None, None, false), |it| {
                    (it.zone.is_none().then_some(it.circle.to_bits()), it.zone, it.is_resident)
                })
                && is_viewer == self.all_viewers.contains(row)
                && (!entities.is_here(row)
                    || self.packed[row as usize].point() == entities.point(row)
                        && distance_squared(anchor.at, entities.at(row)) <= anchor.slack() * anchor.slack())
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
