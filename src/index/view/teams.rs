//! What each team sees, worked out once for all its players.
//!
//! A team keeps one list of the subjects near its players, in place of a list for each. Its monsters and objects are
//! not filed as viewers, and look around afresh in each tick in which anything on the map changes.

use fearless_simd::prelude::*;
use rustc_hash::FxHashMap;

use super::{Circle, Offer, TeamView, ViewIndex};
use crate::event::EntityKind;
use crate::fault::Fault;
use crate::ids::Row;
use crate::rules::{Rank, Team};
use crate::state::Map;
use crate::store::{BitSet, Buffer, Paged, prefetch};

#[derive(Default)]
struct TeamLists {
    view: TeamView,
    players: Vec<Row>,
    /// Its other members that see.
    wards: Vec<Row>,
    /// The members, and every subject whose circle meets a player's.
    near_players: Vec<Row>,
    is_unsorted: bool,
    near_wards: Vec<Row>,
    /// A member came, went or was edited.
    is_regrouped: bool,
}

#[derive(Default)]
struct Scratch {
    /// The subjects near a team, and those in range with their distances.
    merged: Vec<Row>,
    in_range: Buffer<(Row, [f32; 2])>,
    ranked: Vec<(Rank, Offer)>,
}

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
    pub fn get(&self, team: u32) -> Option<&TeamView> {
        (team != 0).then(|| &self.all[self.places[&team]].1.view)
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
        while let Some(place) = self.all.iter().position(|(_, lists)| lists.view.team.members.is_empty()) {
            self.places.remove(&self.all.swap_remove(place).0);
            if let Some((moved, _)) = self.all.get(place) {
                self.places.insert(*moved, place);
            }
        }
    }
}

impl TeamLists {
    fn regroup(&mut self, number: u32, Map { entities, .. }: &Map) {
        self.view.team.members.clear();
        self.players.clear();
        self.wards.clear();
        for row in entities.team(number) {
            self.view.team.members.push(row);
            if entities.body(row).kind == EntityKind::Player {
                self.players.push(row);
            } else if entities.profile(row).view_radius.is_some() {
                self.wards.push(row);
            }
        }
    }

    /// The team as it now stands, and all who are near it in order of row.
    #[inline(always)]
    fn subjects<'a>(
        &'a mut self,
        map: &Map,
        found: &mut BitSet,
        merged: &'a mut Vec<Row>,
    ) -> (&'a Team, &'a [Row]) {
        self.view.team.look_around(map);
        if std::mem::take(&mut self.is_unsorted) {
            self.near_players.sort_unstable();
            self.near_players.dedup();
        }
        // Lines to children are dear, so the team traces them for all its players.
        let has_children = map.def.view_walls && !map.families.is_empty();
        if self.near_wards.is_empty() && !has_children {
            return (&self.view.team, &self.near_players);
        }
        for &row in self.near_players.iter().chain(&self.near_wards) {
            found.insert(row);
            if has_children {
                map.families.visit_descendants(row, &mut |child, _| found.insert(child));
            }
        }
        drain_into(merged, found);
        (&self.view.team, merged)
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
                has_empty |= lists.view.team.members.is_empty();
            }
            if lists.players.is_empty() {
                continue;
            }
            if is_regrouped || lists.players.iter().any(|&row| self.renewed.contains(row)) {
                self.list_near_players(simd, map, lists, found);
            }
            let is_astir = |&row: &Row| self.awake.contains(row) || self.flagged.contains(row);
            let mut wakes = is_regrouped || is_rewalled || lists.view.team.members.iter().any(is_astir);
            if !lists.wards.is_empty() && (is_regrouped || !self.flagged.is_empty()) {
                wakes |= lists.near_wards.iter().any(|&row| self.flagged.contains(row));
                for &ward in &lists.wards {
                    let furthest = map.def.furthest_view(map.entities.profile(ward).view_radius);
                    let radius = Circle::padded(self.space.span(furthest));
                    let circle =
                        Circle { centre: self.space.at(map, ward), radius, z: f32::NAN, layers: u32::MAX };
                    self.find_subjects(simd, &circle, found);
                }
                drain_into(&mut lists.near_wards, found);
                wakes |= lists.near_wards.iter().any(|&row| self.flagged.contains(row));
            }
            if wakes {
                let mut least_limit = u32::MAX;
                for &row in lists.players.iter() {
                    self.awake.insert(row);
                    let info = *self.viewers.entry(row).entry(row);
                    least_limit = least_limit.min(self.limit_of(&info));
                }
                let subjects = lists.subjects(map, found, &mut scratch.merged);
                self.find_in_range(map, subjects, &mut scratch.in_range);
                lists.view.look(map, &self.packed, *number, &scratch.in_range);
                if lists.view.plain.len() + lists.view.doubtful.len() > least_limit as usize {
                    lists.view.rank_offers(map, &self.packed, *number, &mut scratch.ranked);
                }
            }
        }
        if has_empty {
            teams.drop_empty();
        }
        self.teams = teams;
    }

    #[inline(always)]
    fn list_near_players<S: Simd>(&mut self, simd: S, map: &Map, lists: &mut TeamLists, found: &mut BitSet) {
        for &row in &lists.players {
            let info = *self.viewers.entry(row).entry(row);
            self.find_subjects(simd, &self.viewer_circle(map, row, &info), found);
        }
        for &row in lists.view.team.members.iter() {
            found.insert(row);
        }
        drain_into(&mut lists.near_players, found);
        lists.is_unsorted = false;
    }

    /// At any height.
    #[inline(always)]
    pub(super) fn find_subjects<S: Simd>(&self, simd: S, circle: &Circle, found: &mut BitSet) {
        for grid in [&self.circles.stills, &self.circles.movers] {
            grid.visit_meeting(simd, circle, None, |row| found.insert(row));
        }
    }

    /// First those in range are listed, so that what the rule reads of them loads meanwhile.
    #[inline(always)]
    fn find_in_range(
        &self,
        map: &Map,
        (team, subjects): (&Team, &[Row]),
        in_range: &mut Buffer<(Row, [f32; 2])>,
    ) {
        for &row in subjects {
            prefetch(&self.packed[row as usize]);
        }
        in_range.clear();
        let room = in_range.room(subjects.len());
        let mut count = 0;
        for &subject in subjects {
            let packed = &self.packed[subject as usize];
            room[count] = (subject, team.distances(packed.point()));
            count += usize::from((room[count].1[0] <= team.furthest * team.furthest) | !packed.is_plain());
        }
        in_range.keep(count);
        for &(subject, _) in in_range.iter() {
            map.entities.prefetch(subject);
        }
    }
}
