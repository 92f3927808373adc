//! A follower's way to its place by its leader.
//!
//! It takes its turn after its leader has moved, so it knows where it has to be when the tick ends. Beside a leader that
//! the engine walks, it takes a leg as long as the leader's.

use super::pursuit::LEG_KEPT_WITHIN;
use super::stride::{Next, Stride};
use crate::geometry::{distance, flat, lerp, squared_apart, with_z};
use crate::ids::Time;
use crate::state::{Duty, Following, Leg, Trip};

/// One that is behind, and is no faster than its leader, goes at so many times the leader's pace.
const HURRY: f64 = 1.25;
/// It is in its place while it is off by less than this share of a step.
const LEEWAY: f64 = 0.02;
/// How often it asks again for a route that there was not.
const TICKS_BETWEEN_TRIES: Time = 5;

impl Stride<'_> {
    pub fn following(&mut self) -> Option<&mut Following> {
        match &mut self.walker.duty {
            Duty::Follow(following) if self.walker.mission.is_none() => Some(following),
            _ => None,
        }
    }

    fn state(&mut self) -> &mut Following {
        self.following().expect("it follows")
    }

    /// Returns whether it has somewhere to go.
    pub fn keep_up(&mut self) -> bool {
        let map = self.map;
        let Following { leader, offset, seen, .. } = *self.state();
        let there = map.entities.at(leader);
        let leaders_leg = map.walkers.leg_of(leader);
        let moved = seen.map_or(0.0, |seen| distance(seen, there));
        let pace = if moved <= map.def.longest_step.into() || leaders_leg.is_some() { moved } else { 0.0 };
        let place = map.place_by(leader, offset, self.profile.size);
        let following = self.state();
        following.seen = Some(there);
        following.place = place;

        let gap = distance(flat(self.here), flat(place));
        let leeway = if map.terrain.has_ground() { map.terrain.stature() } else { 0.0 };
        let is_there = gap == 0.0 && (place[2] - self.here[2]).abs() <= leeway;
        if is_there {
            self.walker.drop_trip();
            self.heading = Some(map.entities.facing(leader));
            self.take_place();
            return false;
        }
        let own = self.step();
        let fastest = if own > 1.05 * pace { own } else { HURRY * pace };
        if gap <= fastest && self.step_into_place(place, gap, leaders_leg) {
            self.take_place();
        } else {
            self.state().is_in_place = false;
            self.catch_up(place, fastest);
        }
        true
    }

    fn take_place(&mut self) {
        let following = self.state();
        following.is_in_place = true;
        following.stuck_since = None;
    }

    /// Has it get to its place just as the tick ends, if the way is open.
    fn step_into_place(&mut self, place: [f32; 3], gap: f64, leaders_leg: Option<Leg>) -> bool {
        let now = self.now as f64;
        let leeway = LEEWAY * gap + f64::from(4.0 * f32::EPSILON * place[0].abs().max(place[1].abs()));
        let is_near = |other: [f32; 3]| distance(flat(other), flat(place)) <= leeway;
        self.pace = Some(gap);
        if self.walker.trip == Trip::Going && self.leg.arrives > now && is_near(self.leg.at(now)) {
            return true;
        }
        let terrain = &self.map.terrain;
        let on_floor = |to: [f32; 3]| {
            Some(with_z(flat(to), if terrain.has_ground() { terrain.floor(flat(to), to[2])? } else { to[2] }))
        };
        if let Some(leg) = leaders_leg {
            let leader = leg.at(now);
            let end = [0, 1, 2].map(|axis| place[axis] + (leg.to[axis] - leader[axis]));
            let ticks = leg.arrives - self.time;
            if ticks > 1.0
                && is_near(lerp(self.here, end, 1.0 / ticks))
                && self.map.bounds.contains(flat(end))
                && let Some(end) = on_floor(end)
                && !self.passage.holds(flat(end))
                && terrain.is_straight(self.here, end, self.profile.size)
            {
                self.pace = Some(distance(flat(self.here), flat(end)) / ticks);
                self.turn_to(end);
                return true;
            }
        }
        let is_open = terrain.is_straight(self.here, place, self.profile.size);
        if is_open {
            self.turn_to(place);
        }
        self.planner.spend(terrain.take_route_steps());
        is_open
    }

    fn turn_to(&mut self, place: [f32; 3]) {
        self.faces_ahead = false;
        self.go_straight(place.into());
        self.state().goal = place.into();
    }

    fn catch_up(&mut self, place: [f32; 3], pace: f64) {
        self.pace = Some(pace);
        let goal = self.state().goal;
        if self.walker.trip == Trip::Going {
            let Leg { from, to, starts, arrives, .. } = self.leg;
            let present = distance(flat(from), flat(to)) / (arrives - starts);
            if (present - pace).abs() > LEEWAY * pace {
                self.walker.leave_leg();
            }
        }
        let left = self.walker.way_left(flat(self.here));
        if !self.walker.route.is_empty()
            && f64::from(squared_apart(goal.or_at(place[2]), place)) <= (LEG_KEPT_WITHIN * left).powi(2)
        {
            return;
        }
        if self.map.terrain.has_own_routes() || self.passage.bars(flat(self.here), flat(place)) {
            self.state().goal = self.head_for(goal, place.into(), None);
        } else {
            self.turn_to(place);
        }
    }

    /// At the end of its route. One that has walked takes one more turn, to face as its leader does.
    pub fn end_following_leg(&mut self) -> Next {
        let following = self.state();
        let is_as_near_as_it_gets = following.goal == following.place.into();
        following.is_in_place |= is_as_near_as_it_gets;
        following.stuck_since = None;
        if self.is_under_way || !is_as_near_as_it_gets { Next::Tick } else { Next::Event }
    }

    /// With no route to its place, it waits for its patience, and is then put there.
    pub fn wait_or_jump(&mut self) -> Next {
        let now = self.now;
        let patience = self.profile.patience_ticks;
        let left = patience - (now - *self.state().stuck_since.get_or_insert(now));
        if left > 0 {
            self.walker.trip = Trip::Pausing(now + left.min(TICKS_BETWEEN_TRIES));
            return Next::Event;
        }
        self.here = self.state().place;
        self.time = now as f64;
        self.is_under_way = true;
        self.take_place();
        Next::Tick
    }
}
