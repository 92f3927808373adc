//! From the corners of a route to legs, and along them.

use super::stride::{Next, Stride};
use crate::geometry::{Goal, Point, distance, flat, heading, squared_apart, with_z};
use crate::rules::is_too_steep;
use crate::state::{Errand, Leg, Trip};
use crate::terrain::{Corner, Progress};

/// In ticks. It keeps times finite, however slow a walker is.
const LONGEST_LEG: f64 = 1e15;
/// In ticks: a leg that ends so near to the end of a tick ends just then.
const ON_TIME: f64 = 1e-7;

impl Stride<'_> {
    /// Plans the next leg towards the next corner.
    pub fn begin_leg(&mut self) -> Option<Next> {
        let Corner { goal: corner, is_link } = *self.walker.route.last().expect("it has a route");
        let terrain = &self.map.terrain;
        let step = self.step();
        if !self.is_way_open(corner) {
            self.walker.drop_trip();
            self.steer();
            return None;
        }
        let is_rooted =
            step == 0.0 && matches!(self.walker.errand(), Some(Errand::Return(..) | Errand::Look { .. }));
        let (Some(z), false) = (self.height_at(corner), is_rooted) else {
            self.walker.route.clear();
            self.walker.trip = Trip::Blocked(0);
            return None;
        };
        let mut from = self.here;
        // Before the route is cut short, which holds only for a leg from where it now stands.
        if step == 0.0 && (is_link || flat(from) != corner.at) {
            return Some(Next::Event);
        }
        let mut to = if is_link { with_z(corner.at, z) } else { self.cut_short(with_z(corner.at, z)) };
        // A route over tiles knows only the gates at the height where it began.
        if !terrain.has_ground() && from[2] != to[2] && !terrain.walking_gates.is_empty() {
            self.walker.checked = u64::MAX;
            if terrain.is_gated(from, to) {
                self.walker.receive(&Progress::NoRoute, terrain.walking().version);
                return None;
            }
        }
        self.grazes = self.passage.grazes(flat(from), flat(to));
        if terrain.has_ground() && !is_link {
            let corner = flat(to);
            [from, to] = terrain.leg_on_floor(from, to);
            if flat(to) != corner {
                to = self.out_of_walls(to);
            }
        }
        // A ladder takes time too.
        let length =
            if is_link { squared_apart(from, to).sqrt().into() } else { distance(flat(from), flat(to)) };
        let mut arrives = self.time + if length > 0.0 { (length / step).min(LONGEST_LEG) } else { 0.0 };
        let whole = (arrives + 0.5) as i64 as f64;
        // An errand has no waypoints after it, so it can also make up for the rounding of its two ends.
        let rounding = if self.walker.mission.is_some() || self.pace.is_some() {
            f32::EPSILON * to[0].abs().max(to[1].abs())
        } else {
            0.0
        };
        let is_on_time =
            (arrives - whole).abs() < ON_TIME || (arrives - whole).abs() * step < rounding.into();
        if is_on_time && whole >= self.time {
            arrives = whole;
        }
        self.leg = Leg { from, to, starts: self.time, arrives, is_link };
        self.walker.trip = Trip::Going;
        self.walker.told_blocked = false;
        if to != self.here {
            self.walker.failures = 0;
            self.begun.push((self.row, self.leg));
            self.is_under_way = true;
        }
        None
    }

    /// Whether it can still go straight to a corner of its route.
    fn is_way_open(&mut self, corner: Goal) -> bool {
        let terrain = &self.map.terrain;
        let here = flat(self.here);
        if std::mem::take(&mut self.walker.was_pushed) {
            let is_open = !terrain.is_off_floor(self.here)
                && terrain.is_straight(self.here, corner.or_at(self.here[2]), self.profile.size);
            self.planner.spend(terrain.take_route_steps());
            return is_open;
        }
        self.walker.checked == terrain.walking().version
            || !self.passage.bars(here, corner.at)
            // A body that overlaps a wall has to leave it somehow.
            || self.passage.holds(here) && !self.passage.holds(corner.at) && self.is_way_out(corner.at)
    }

    /// Whether the way from where its body overlaps a wall is no more than a step out of that.
    fn is_way_out(&self, corner: Point) -> bool {
        let here = flat(self.here);
        !self.passage.solid.holds(here) && self.passage.open_place(here, corner) == corner
    }

    /// The height that it has at the next corner, unless a floor says otherwise. None if that is too steep.
    fn height_at(&self, corner: Goal) -> Option<f32> {
        let z = self.here[2];
        if let Some(z) = corner.z {
            return Some(z);
        }
        let terrain = &self.map.terrain;
        let (goal, beyond) = match self.walker.errand() {
            None => (self.walker.duty.next_goal().and_then(|goal| goal.z), f64::INFINITY),
            Some(Errand::Pursue { .. }) if terrain.has_ground() => {
                return terrain.floor(corner.at, z).or(Some(z));
            }
            Some(Errand::Walk(goal)) => (goal.z, f64::INFINITY),
            _ if terrain.has_ground() => return Some(z),
            Some(Errand::Pursue { spot: Some([.., z]), .. }) => (Some(z), 0.0),
            Some(Errand::Look { at: goal, centre: Some(_) } | Errand::Return(goal, _)) => (goal.z, 0.0),
            Some(Errand::Pursue { target, .. }) => {
                let there = self.map.entities.point(target);
                let beyond = distance(self.walker.route[0].goal.at, flat(there));
                (Some(there[2]), if self.is_in_reach(target) { f64::INFINITY } else { beyond })
            }
            Some(_) => return Some(z),
        };
        let Some(goal) = goal.filter(|&goal| goal != z) else { return Some(z) };
        let left = self.walker.way_left(flat(self.here));
        if is_too_steep(goal - z, left + beyond) {
            return None;
        }
        let length = distance(flat(self.here), corner.at);
        Some(if length < left { z + ((f64::from(goal) - f64::from(z)) * length / left) as f32 } else { goal })
    }

    /// Whatever else it has been told, one that is on an off-mesh link goes on to its end, unless the host has put it
    /// elsewhere. Returns whether that takes all of this tick.
    pub fn stays_on_link(&mut self) -> bool {
        let leg = self.leg;
        // A host's ground may not say which of its ways are links.
        let is_left_hanging = || {
            self.walker.trip != Trip::Going
                && !self.map.holds.has(self.row)
                && self.map.terrain.is_in_the_air(self.here)
                && !self.passage.bars(flat(self.here), flat(leg.to))
        };
        let is_link = self.is_under_way && (leg.is_link || is_left_hanging());
        if !is_link
            || self.here != leg.at(self.time)
            || self.map.families.is_child(self.row)
            || self.profile.is_host_moved()
        {
            return false;
        }
        let now = self.now as f64;
        self.here = leg.at(now);
        if leg.arrives > now {
            return true;
        }
        self.time = leg.arrives;
        if self.walker.trip == Trip::Going {
            self.walker.trip = Trip::Ready;
        }
        // What is left is a corner where it stands.
        if let Some(corner) = self.walker.route.last_mut()
            && corner.goal.at == flat(leg.to)
        {
            corner.is_link = false;
        }
        false
    }

    /// Along its leg: to the end of that, or of this tick.
    pub fn go(&mut self) -> Option<Next> {
        let now = self.now as f64;
        let leg = self.leg;
        let corner = self.walker.route.last().expect("a leg leads to a corner").goal.at;
        // One that sets off just as the tick ends turns in the next.
        if !self.faces_ahead && leg.starts < now {
            self.heading = heading(flat(leg.from), corner).or(self.heading);
            self.faces_ahead = true;
        }
        if leg.arrives > now {
            self.here = self.out_of_walls(leg.at(now));
            return Some(if self.faces_ahead { Next::Event } else { Next::Tick });
        }
        self.here = leg.to;
        self.time = self.time.max(leg.arrives);
        self.walker.trip = Trip::Ready;
        if flat(leg.to) != corner {
            return None;
        }
        self.faces_ahead = false;
        self.walker.route.pop();
        if self.walker.route.is_empty() { self.arrive() } else { None }
    }

    /// Rounding must not tip a walker that grazes a wall into it.
    pub fn out_of_walls(&self, place: [f32; 3]) -> [f32; 3] {
        let walls = self.passage.solid;
        if !self.grazes || !walls.holds(flat(place)) || walls.holds(flat(self.here)) {
            return place;
        }
        let around = |along: f32| [along, along.next_down(), along.next_up()];
        for x in around(place[0]) {
            for y in around(place[1]) {
                if self.map.bounds.contains([x, y]) && !walls.holds([x, y]) {
                    return [x, y, place[2]];
                }
            }
        }
        place
    }
}
