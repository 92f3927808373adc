//! Where chasers stand, so that they are neither on one another nor too near to their target.
//!
//! A chaser runs straight at its target. Only when it has stopped, or knows where it will, does it claim that place as
//! its *spot*; if that is taken, it claims the nearest that is [free](super::room). A spot is a place on the map, kept
//! for as long as it is good. So a chase costs nothing until its end, and once the target stands, everyone comes to rest.

use super::Scene;
use super::room::{Circle, Claimant, Room};
use crate::geometry::{flat, squared_apart};
use crate::ids::{Pair, Row, Time};
use crate::rules::reach_of;
use crate::state::{Spot, Trip};

/// A target counts as standing after so many ticks, since many hosts move a runner only in every second or third.
const TICKS_TO_STAND: u8 = 3;
/// How often those who found no room within reach look again.
const TICKS_BETWEEN_LOOKS: Time = 8;

#[derive(Default)]
pub(super) struct Scratch {
    /// Each a target and a chaser, in order, with where that would stand if it is to claim a spot now.
    spaced: Vec<(Row, Row, Option<[f32; 3]>)>,
    room: Room,
}

impl Scene<'_, '_> {
    pub(super) fn find_spots(&mut self, chasers: &[Row], Scratch { spaced, room }: &mut Scratch) {
        spaced.clear();
        for &row in chasers {
            let profile = self.entities.profile(row);
            let minds_its_place = profile.spacing > 0.0 || profile.min_reach > 0.0;
            if !minds_its_place && !self.entities.edited().contains(row) {
                continue;
            }
            let Some(target) = self.fights.target_of(row) else { continue };
            let pair = (row, target);
            self.review_spot(pair);
            if profile.spacing > 0.0 {
                spaced.push((target, row, self.stop_of(pair)));
            } else if self.is_crowded_by_target(pair) {
                let spot = self.claimant(pair).backed_off(self.entities.point(row), |_| true);
                self.give_spot(pair, spot.map(|at| (at, false)));
            }
        }
        spaced.sort_unstable_by_key(|&(target, row, _)| (target, row));
        for chasers in spaced.chunk_by(|a, b| a.0 == b.0) {
            if chasers.iter().any(|it| it.2.is_some()) {
                self.stand_around(chasers, room);
            }
        }
    }

    fn can_step(&self, pair @ (row, _): Pair) -> bool {
        !(self.holds.has(row)
            || self.walkers.is_fleeing(row)
            || self.chase.is_carried(pair)
            || self.directives.shuns(pair))
    }

    fn spot_of(&self, row: Row) -> Option<Spot> {
        self.fights.pursuit_of(row)?.spot
    }

    /// With whether it is a makeshift. With none, it keeps the one that it has.
    fn give_spot(&mut self, (row, target): Pair, spot: Option<([f32; 3], bool)>) {
        if let (Some(pursuit), Some((at, is_makeshift))) = (self.fights.chasers.pursuit_mut(row), spot) {
            pursuit.spot = Some(Spot { at, chosen_for: self.entities.point(target), is_makeshift });
        }
    }

    fn is_time_to_look(&self, target: Row) -> bool {
        (self.now + Time::from(target)) % TICKS_BETWEEN_LOOKS == 0
    }

    /// Drops a spot that the target has left behind.
    fn review_spot(&mut self, pair @ (row, target): Pair) {
        let Some(spot) = self.spot_of(row) else { return };
        let profile = self.entities.profile(row);
        let here = self.entities.point(row);
        let there = self.entities.point(target);
        let pitch = profile.spacing + 2.0 * profile.size;
        let is_good = if self.entities.edited().contains(row) || !self.can_step(pair) {
            false
        } else if spot.is_makeshift {
            squared_apart(there, spot.chosen_for) <= pitch * pitch
                && (!self.is_time_to_look(target) || self.chase.terrain.is_clear(spot.at, there))
        } else if there == spot.chosen_for {
            true
        } else {
            // One whose target comes to meet it does not run on past that.
            let is_far = squared_apart(here, spot.at) > (4.0 * pitch + profile.min_reach).powi(2);
            squared_apart(spot.at, there) <= self.chase.reach(pair).powi(2)
                && !(is_far && self.chase.is_in_reach(pair))
        };
        if !is_good && let Some(pursuit) = self.fights.chasers.pursuit_mut(row) {
            pursuit.spot = None;
        }
    }

    /// Whether its target is within its `min_reach`, and it is not already on its way out of that.
    fn is_crowded_by_target(&self, pair @ (row, target): Pair) -> bool {
        if self.entities.profile(row).min_reach == 0.0 || !self.can_step(pair) {
            return false;
        }
        let least = self.claimant(pair).least.powi(2);
        let here = self.entities.point(row);
        let there = self.entities.point(target);
        let is_on_its_way = self.spot_of(row).is_some_and(|spot| {
            flat(spot.at) != flat(here)
                && (spot.chosen_for == there || squared_apart(spot.at, there) >= least)
        });
        squared_apart(here, there) < least && !is_on_its_way && self.chase.terrain.is_clear(here, there)
    }

    /// Where a chaser would stand, if it has to claim a spot in this tick.
    fn stop_of(&self, pair @ (row, target): Pair) -> Option<[f32; 3]> {
        let pursuit = self.fights.pursuit_of(row)?;
        let here = self.entities.point(row);
        if self.is_crowded_by_target(pair) {
            return Some(here);
        }
        if let Some(spot) = pursuit.spot {
            return (spot.is_makeshift && self.is_time_to_look(target)).then_some(spot.at);
        }
        if here == self.entities.earlier_point(row) {
            return (self.can_step(pair) && self.chase.is_in_reach(pair)).then_some(here);
        }
        let there = self.entities.point(target);
        if pursuit.seen_standing < TICKS_TO_STAND || pursuit.last_seen != there.into() || !self.can_step(pair)
        {
            return None;
        }
        let walker = self.walkers.get(row)?;
        let (Trip::Going, [corner]) = (walker.trip, &walker.route[..]) else { return None };
        let stop = corner.goal.or_at(here[2]);
        // A route that ends on the target is one whose stop is not known yet.
        let is_short =
            flat(stop) != flat(there) && squared_apart(stop, there) <= self.chase.reach(pair).powi(2);
        (is_short && self.chase.terrain.is_clear(stop, there)).then_some(stop)
    }

    fn claimant(&self, pair @ (row, target): Pair) -> Claimant<'_> {
        let profile = self.entities.profile(row);
        let [bodies, reach] = reach_of(self.entities, pair);
        let centre = self.fights.chasers.get(row).and_then(|it| it.centre).unwrap_or(self.entities.at(row));
        Claimant {
            terrain: self.chase.terrain,
            bounds: self.bounds,
            target: self.entities.point(target),
            facing: self.entities.facing(row),
            size: profile.size,
            // It has to have room between the two.
            least: bodies + profile.min_reach.min(0.85 * reach),
            usual: bodies + reach - (0.05 * reach).max(0.001 * bodies),
            most: bodies + reach,
            leash: (centre, profile.leash),
        }
    }

    fn stand_around(&mut self, chasers: &[(Row, Row, Option<[f32; 3]>)], room: &mut Room) {
        let target = chasers[0].0;
        let mut spacing = 0.0f32;
        for &(_, row, _) in chasers {
            let profile = self.entities.profile(row);
            spacing = spacing.max(profile.spacing + 2.0 * profile.size);
        }
        let mut circle = Circle::new(self.entities.at(target), spacing, room);
        for &(_, row, _) in chasers {
            if let Some(spot) = self.spot_of(row) {
                circle.take(flat(spot.at));
            } else if self.holds.has(row) {
                circle.take(self.entities.at(row));
            }
        }
        for &(_, row, stop) in chasers {
            let Some(stop) = stop else { continue };
            let pair = (row, target);
            let claimant = self.claimant(pair);
            let held = self.spot_of(row);
            if let Some(held) = held {
                circle.give_back(flat(held.at));
            }
            let mut spot = None;
            if self.is_crowded_by_target(pair) {
                spot = claimant.backed_off(stop, |at| circle.is_free(at)).map(|at| (at, false));
            }
            let spot = match held {
                _ if spot.is_some() => spot,
                Some(held) if held.is_makeshift => circle.better(&claimant, held.at),
                Some(_) => None,
                None => Some(circle.nearest(&claimant, stop)),
            };
            self.give_spot(pair, spot);
            if let Some(spot) = self.spot_of(row) {
                circle.take(flat(spot.at));
            }
        }
    }
}
