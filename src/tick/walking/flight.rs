//! Where one that flees runs next.

use super::stride::{Next, Stride};
use crate::geometry::{Point, distance_squared, flat, within};
use crate::ids::Time;
use crate::state::Trip;
use crate::terrain::Escape;

/// How long one that is cornered cowers before it looks again.
const TICKS_COWERING: Time = 5;

impl Stride<'_> {
    /// Sets off on a second's run. `centre` is that of its leash, unless a fight has given it one.
    pub fn run_away(&mut self, source: Point, centre: Point) -> Option<Next> {
        let map = self.map;
        if map.terrain.has_own_routes() && self.planner.budget == 0 {
            return Some(Next::Tick);
        }
        let centre = map.fights.chasers.get(self.row).and_then(|it| it.centre).unwrap_or(centre);
        let leash = self.profile.leash;
        let escape = Escape {
            from: self.here,
            source,
            facing: map.entities.facing(self.row),
            length: self.profile.chase_speed.unwrap_or(self.profile.speed).min(leash),
            size: self.profile.size,
            bounds: map.bounds,
        };
        // One that is past its leash already may at least go no further.
        let most = (0.99 * leash).max(distance_squared(flat(self.here), centre).sqrt());
        let goal = map.terrain.way_away(&escape, |to| within(flat(to), centre, most));
        self.planner.spend(map.terrain.take_route_steps());
        let Some(goal) = goal else {
            self.walker.trip = Trip::Pausing(self.now + TICKS_COWERING);
            return Some(Next::Event);
        };
        // Without a ground it runs at whatever height the host gives it.
        self.go_straight(if map.terrain.has_ground() { goal.into() } else { flat(goal).into() });
        None
    }
}
