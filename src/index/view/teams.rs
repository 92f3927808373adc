//! What each team sees, worked out once for all its players.
//!
//! A team keeps one list of the subjects near its players, in place of a list for each. Its monsters and objects are
//! not filed as viewers, and look around afresh in each tick in which anything on the map changes.

use fearless_simd::prelude::*;
use rustc_hash::FxHashMap;

use super::{Circle, Packed, ViewIndex, zone_of};
use crate::each::Each;
use crate::event::EntityKind;
use crate::fault::Fault;
use crate::geometry::{Rect, Squares};
use crate::ids::Row;
use crate::rules::{Glimpse, Team, Viewpoint};
use crate::state::{Map, around};
use crate::store::{BitSet, Buffer, Paged};

#[derive(Default)]
struct TeamLists {
    team: Team,
    players: Vec<Row>,
    /// Its other members that see.
    wards: Vec<Row>,
    /// The members, and every subject whose circle meets a player's.
    near_players: Vec<Row>,
    is_unsorted: bool,
    near_wards: Vec<Row>,
    /// No player sees a plain subject from further away than this.
    furthest: f32,
    /// A member came, went or was edited.
    is_regrouped: bool,
}

/// The subjects near a team, and those in range with their distances.
type Scratch = (Vec<Row>, Buffer<(Row, [f32; 2])>);

#[derive(Default)]
pub(crate) struct Teams {
    /// In no order that matters.
    all: Vec<(u32, TeamLists)>,
    places: FxHashMap<u32, usize>,
    team_of: Paged<u32>,
    found: BitSet,
    scratch: Scratch,
}

impl Teams {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// None for team 0.
    #[inline(always)]
    pub fn get(&self, team: u32) -> Option<&Team> {
        (team != 0).then(|| &self.all[self.places[&team]].1.team)
    }

    fn entry(&mut self, team: u32) -> &mut TeamLists {
        let place = *self.places.entry(team).or_insert_with(|| {
            self.all.push((team, TeamLists::default()));
            self.all.len() - 1
        });
        &mut self.all[place].1
    }

    /// For an entity that came, went or was edited.
    #[inline]
    pub(super) fn enrol(&mut self, row: Row, team: u32) {
        for team in [self.team_of.take(row), team].into_iter().filter(|&team| team != 0) {
            self.entry(team).is_regrouped = true;
        }
        if team != 0 {
            *self.team_of.entry(row) = team;
        }
    }

    fn drop_empty(&mut self) {
        while let Some(place) = self.all.iter().position(|(_, lists)| lists.team.members.is_empty()) {
            self.places.remove(&self.all.swap_remove(place).0);
            if let Some((moved, _)) = self.all.get(place) {
                self.places.insert(*moved, place);
            }
        }
    }
}

impl TeamLists {
    fn regroup(&mut self, number: u32, Map { entities, .. }: &Map) {
        self.team.members.clear();
        self.players.clear();
        self.wards.clear();
        for row in entities.team(number) {
            self.team.members.push(row);
            if entities.body(row).kind == EntityKind::Player {
                self.players.push(row);
            } else if entities.profile(row).view_radius.is_some() {
                self.wards.push(row);
            }
        }
    }
}

/// Replaces a list with the members of a set, and empties that.
fn drain_into(list: &mut Vec<Row>, set: &mut BitSet) {
    list.clear();
    list.extend(set.iter());
    set.clear();
}

impl ViewIndex {
    /// Wakes all the players of a team if anything has happened near one of its members, and looks for them.
    #[inline(always)]
    pub(super) fn look_for_teams<S: Simd>(&mut self, simd: S, map: &Map) {
        if self.teams.is_empty() {
            return;
        }
        let mut teams = std::mem::take(&mut self.teams);
        self.arrivals.retain(|arrival| {
            let team = teams.team_of.value(arrival.viewer());
            if team != 0 && !self.planted.is(Fault::DeafTeams) {
                let lists = teams.entry(team);
                lists.near_players.push(arrival.subject());
                lists.is_unsorted = true;
            }
            team == 0
        });
        let Teams { all, found, scratch, .. } = &mut teams;
        let mut has_empty = false;
        let is_rewalled = map.def.view_walls && !map.rewalled().is_empty();
        for (number, lists) in all {
            let is_regrouped = std::mem::take(&mut lists.is_regrouped);
            if is_regrouped {
                lists.regroup(*number, map);
                lists.near_wards.clear();
                has_empty |= lists.team.members.is_empty();
            }
            if lists.players.is_empty() {
                continue;
            }
            if is_regrouped || lists.players.iter().any(|&row| self.renewed.contains(row)) {
                self.list_near_players(simd, map, lists, found);
            }
            let mut wakes = is_regrouped
                || lists
                    .team
                    .members
                    .iter()
                    .any(|&row| self.awake.contains(row) || self.flagged.contains(row));
            if !lists.wards.is_empty() && (is_regrouped || is_rewalled || !self.flagged.is_empty()) {
                wakes |= is_rewalled || lists.near_wards.iter().any(|&row| self.flagged.contains(row));
                for ward in lists.wards.iter().filter_map(|&row| Viewpoint::of(map, row)) {
                    self.find_near_ward(simd, map, &ward, found);
                }
                drain_into(&mut lists.near_wards, found);
                wakes |= lists.near_wards.iter().any(|&row| self.flagged.contains(row));
            }
            if wakes {
                for &row in lists.players.iter() {
                    self.awake.insert(row);
                }
                self.glimpse_all(map, *number, lists, scratch);
            }
        }
        if has_empty {
            teams.drop_empty();
        }
        self.teams = teams;
    }

    #[inline(always)]
    fn list_near_players<S: Simd>(&mut self, simd: S, map: &Map, lists: &mut TeamLists, found: &mut BitSet) {
        lists.furthest = 0.0;
        for &row in &lists.players {
            let info = *self.viewers.entry(row).entry(row);
            lists.furthest = lists.furthest.max(info.range.furthest);
            let zones = self.zones.is_some().then(|| around(zone_of(map, row)));
            self.find_subjects(simd, map, &self.viewer_circle(row, &info), zones, found);
        }
        for &row in lists.team.members.iter() {
            found.insert(row);
        }
        drain_into(&mut lists.near_players, found);
        lists.is_unsorted = false;
    }

    #[inline(always)]
    fn find_near_ward<S: Simd>(&self, simd: S, map: &Map, ward: &Viewpoint, found: &mut BitSet) {
        let radius = Circle::padded(ward.radius.unwrap_or(0.0) + ward.margin);
        // A subject can be a little way outside its zone.
        let zones = self.zones.is_some().then(|| {
            let Rect { min, max } = Rect::around(ward.at, radius);
            let [min, max] = [min, max].each(|corner| map.zone_at(corner).each(|along| along as i32));
            Squares { min, max }.widened(1)
        });
        self.find_subjects(
            simd,
            map,
            &Circle { centre: ward.at, radius, z: f32::NAN, layers: u32::MAX },
            zones,
            found,
        );
    }

    /// At any height.
    #[inline(always)]
    fn find_subjects<S: Simd>(
        &self,
        simd: S,
        map: &Map,
        circle: &Circle,
        zones: Option<Squares>,
        found: &mut BitSet,
    ) {
        for grid in [&self.circles.stills, &self.circles.movers] {
            grid.visit_meeting(simd, circle, None, |row| found.insert(row));
        }
        if let Some((index, zones)) = self.zones.as_ref().zip(zones) {
            for lists in [&*map.known.residents.read(), &index.others] {
                lists.visit_all(zones, |resident| found.insert(resident.row));
            }
        }
    }

    #[inline(always)]
    fn glimpse_all(&self, map: &Map, number: u32, lists: &mut TeamLists, (merged, in_range): &mut Scratch) {
        let TeamLists { team, near_players, near_wards, is_unsorted, furthest, .. } = lists;
        let Map { entities, families, .. } = map;
        if std::mem::take(is_unsorted) {
            near_players.sort_unstable();
            near_players.dedup();
        }
        let subjects = if near_wards.is_empty() {
            near_players
        } else {
            merged.clear();
            merged.extend(near_players.iter().chain(&*near_wards));
            merged.sort_unstable();
            merged.dedup();
            merged
        };
        for &row in subjects.iter() {
            crate::store::prefetch(&self.packed[row as usize]);
        }
        team.look_around(map);
        let reaches = team.viewpoints.iter().filter_map(|it| Some(it.radius? + it.margin));
        let furthest = Circle::padded(reaches.fold(*furthest, f32::max));
        // First those in range are listed, so that what the rule reads of them loads meanwhile.
        in_range.clear();
        let room = in_range.room(subjects.len());
        let mut count = 0;
        for &subject in &*subjects {
            let packed = &self.packed[subject as usize];
            room[count] = (subject, team.distances(packed.point()));
            count += usize::from((room[count].1[0] <= furthest * furthest) | packed.has(Packed::SPECIAL));
        }
        in_range.keep(count);
        for &(subject, _) in in_range.iter() {
            entities.prefetch(subject);
        }
        for &(subject, distances) in in_range.iter().filter(|it| entities.is_here(it.0)) {
            let packed = &self.packed[subject as usize];
            let traits = &entities.profile(subject).appearance;
            let seen = match traits.team == number {
                true => [Ok(()); 2],
                false if packed.has(Packed::CHILD) => continue,
                false => match team.best_viewpoint(map, subject, true).1 {
                    Ok(()) => [team.best_viewpoint(map, subject, false).1, Ok(())],
                    unseen => [unseen; 2],
                },
            };
            let is_plain = traits.requires == 0 && !families.is_parent(subject);
            team.glimpses.push(Glimpse { subject, seen, distances, layers: traits.shows_on(), is_plain });
        }
    }
}
