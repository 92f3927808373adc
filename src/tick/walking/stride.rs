//! One walker: from a goal to legs, and along them.

use super::Outcome;
use crate::config::Config;
use crate::event::{AlertKind, EntityKind};
use crate::fault::Fault;
use crate::geometry::{Point, Rect, distance_squared, widen, within};
use crate::ids::Row;
use crate::state::{Duty, Entities, Errand, Facing, Leg, Planner, Ticket, Trip, Walker, distance};
use crate::terrain::{Obstacles, Progress, RouteRequest, Walls};

/// Bounds the work of one walker in one tick, whatever its speed. A leg takes two turns.
const MAX_TURNS_PER_TICK: usize = 256;

#[derive(Default)]
pub(super) struct Stride {
    pub outcome: Option<Outcome>,
    /// It has nowhere to go until something changes.
    pub rests: bool,
    /// A change of walls would be such a change.
    pub stuck: bool,
}

/// What a walker needs to know of the world during one stride.
struct Ground<'a> {
    row: Row,
    walls: &'a Walls,
    bounds: Rect,
    looped: bool,
    leash: f32,
    heeds_doors: bool,
}

impl Walker {
    pub fn awaits(&self, ticket: Ticket) -> bool {
        matches!(self.trip, Trip::Waiting(awaited) if awaited == ticket)
    }

    /// Takes the result of a search that began under version `walls`.
    pub fn receive(&mut self, result: Progress, walls: u64) {
        match result {
            Progress::Searching => {}
            Progress::NoRoute => self.trip = Trip::Blocked(walls),
            Progress::Found(waypoints) => {
                self.route = waypoints;
                self.route.reverse();
                self.trip = Trip::Routed(walls);
            }
        }
    }

    /// Walks for one tick.
    pub(super) fn stride(
        &mut self,
        row: Row,
        entities: &mut Entities,
        obstacles: &Obstacles,
        bounds: Rect,
        config: &Config,
        planner: &mut Planner,
    ) -> Stride {
        let (profile, heeds_doors) = (entities.profile(row), !config.planted.is(Fault::IgnoreDoors));
        let ground = Ground {
            row,
            walls: obstacles.walking(),
            bounds,
            looped: profile.looped,
            leash: profile.leash,
            heeds_doors,
        };
        let (mut here, mut heading) = (entities.at(row), None);
        let mut step = f64::from(profile.speed) / config.tick_rate;
        let mut stride = None;
        if let Some(Errand::Pursue { target, .. }) = self.errand {
            let Some(gap) = self.follow(entities, obstacles, row, target) else { return Stride::default() };
            step = step.min(gap);
        }
        for _ in 0..MAX_TURNS_PER_TICK {
            stride = match &mut self.trip {
                Trip::None => self.set_off(here, &ground, planner),
                Trip::Waiting(_) => Some(Stride::default()),
                &mut Trip::Routed(walls) => self.next_leg(here, ground.walls, walls),
                Trip::Blocked(_) => self.give_up(&mut here, ground.walls),
                Trip::Going(leg) if leg.checked != ground.walls.version && ground.heeds_doors => {
                    leg.checked = ground.walls.version;
                    if ground.walls.bars(here, leg.to) {
                        self.trip = Trip::None;
                    }
                    None
                }
                Trip::Going(leg) => {
                    if step > 0.0 && leg.length > 0.0 {
                        heading = Some(leg.heading);
                    }
                    self.go(&mut step, &mut here, &ground)
                }
            };
            if stride.is_some() {
                break;
            }
        }
        let heading = heading.filter(|_| profile.kind == EntityKind::Monster);
        entities.place(row, here);
        heading.inspect(|&heading| entities.face(row, Facing(heading)));
        stride.unwrap_or_default()
    }

    /// Turns to where the target now stands. Returns how far there is to go at most, unless the
    /// pursuer is within reach or the target is gone.
    fn follow(&mut self, entities: &Entities, obstacles: &Obstacles, row: Row, target: Row) -> Option<f64> {
        let (here, there, reach) = (entities.at(row), entities.at(target), entities.profile(row).reach);
        if !entities.is_here(target) || within(here, there, reach) && !obstacles.between(here, there) {
            self.trip = Trip::None;
            return None;
        }
        let in_the_clear = !obstacles.walking().bars(here, there);
        // A route is kept while its end is a fair stand-in for the target, so that a running target
        // does not cost a search each tick.
        let outdated = |leg: &Leg| {
            16.0 * distance_squared(self.route.first().copied().unwrap_or(leg.to), there)
                > distance_squared(here, there)
        };
        if in_the_clear || matches!(&self.trip, Trip::Going(leg) if outdated(leg)) {
            self.trip = Trip::None;
        }
        self.target_at = there;
        // Stopping a little inside reach leaves room for rounding.
        Some(if in_the_clear && !obstacles.sight().between(here, there) {
            distance(widen(here), widen(there)) - 0.95 * f64::from(reach)
        } else {
            f64::INFINITY
        })
    }

    fn set_off(&mut self, here: Point, ground: &Ground, planner: &mut Planner) -> Option<Stride> {
        let (to, leash) = match self.errand {
            Some(Errand::Pursue { home, .. }) => (Some(self.target_at), Some((home, ground.leash))),
            Some(Errand::Return(home)) => (Some(home), None),
            None => (self.duty.goal(here, ground.walls, ground.bounds, ground.looped), None),
        };
        let Some(to) = to else {
            let keeps_trying = self.errand.is_none() && matches!(self.duty, Duty::Wander { .. });
            return Some(Stride { rests: !keeps_trying, ..Stride::default() });
        };
        let walls = ground.walls;
        self.route.clear();
        if walls.bars(here, to) {
            let (ticket, result) = planner.request(ground.row, walls, RouteRequest { from: here, to, leash });
            self.trip = Trip::Waiting(ticket);
            self.receive(result, walls.version);
        } else {
            self.begin_leg(to, walls);
        }
        None
    }

    fn begin_leg(&mut self, to: Point, walls: &Walls) {
        self.told_blocked = false;
        let length = distance(self.at, widen(to));
        let heading = [0, 1]
            .map(|axis| if length > 0.0 { (f64::from(to[axis]) - self.at[axis]) / length } else { 0.0 });
        self.trip =
            Trip::Going(Leg { from: self.at, to, heading, length, done: 0.0, checked: walls.version });
    }

    fn next_leg(&mut self, here: Point, walls: &Walls, routed_under: u64) -> Option<Stride> {
        let to = self.route.pop()?;
        let current = routed_under == walls.version;
        if !walls.bars(here, to) || current && walls.holds(here) {
            self.begin_leg(to, walls);
        } else {
            self.trip = if current { Trip::Blocked(routed_under) } else { Trip::None };
        }
        None
    }

    fn go(&mut self, step: &mut f64, here: &mut Point, ground: &Ground) -> Option<Stride> {
        let Trip::Going(leg) = &mut self.trip else { return None };
        let walls = ground.walls;
        let rest = leg.length - leg.done;
        if *step < rest {
            leg.done += *step;
            self.at = [0, 1].map(|axis| leg.from[axis] + leg.heading[axis] * leg.done);
            *here = published(self.at, *here, ground);
            return Some(Stride::default());
        }
        *step -= rest;
        (*here, self.at) = (leg.to, widen(leg.to));
        if !self.route.is_empty() {
            // Under no version: a blocked later leg is always worth a new search.
            self.trip = Trip::Routed(u64::MAX);
            return None;
        }
        self.trip = Trip::None;
        let outcome = match (self.errand, &mut self.duty) {
            (Some(Errand::Pursue { .. }), _) if self.target_at != *here => return None,
            (Some(Errand::Pursue { .. }), _) => None,
            (Some(Errand::Return(_)), _) => Some(Outcome::ErrandDone),
            (None, Duty::Walk(_)) => {
                self.duty = Duty::None;
                Some(Outcome::Walk(AlertKind::Arrived))
            }
            (None, Duty::Path(path)) => {
                path.pass();
                if walls.is_empty() {
                    *here = path.skip(step, ground.looped);
                    self.at = widen(*here);
                }
                return None;
            }
            (None, _) => return None,
        };
        Some(Stride { outcome, rests: true, stuck: false })
    }

    fn give_up(&mut self, here: &mut Point, walls: &Walls) -> Option<Stride> {
        let Trip::Blocked(blocked_under) = std::mem::take(&mut self.trip) else {
            return None;
        };
        let blocked = Some(Outcome::Walk(AlertKind::Blocked));
        let outcome = match (self.errand, &self.duty) {
            (Some(Errand::Return(home)), _) => {
                (*here, self.at) = (home, widen(home));
                Some(Outcome::ErrandDone)
            }
            (Some(_), _) => Some(Outcome::ErrandBlocked),
            (None, Duty::Path(_)) if blocked_under != walls.version => return None,
            (None, Duty::Path(_)) => {
                self.trip = Trip::Blocked(blocked_under);
                let told = std::mem::replace(&mut self.told_blocked, true);
                return Some(Stride { outcome: blocked.filter(|_| !told), rests: true, stuck: true });
            }
            (None, Duty::Walk(_)) => {
                self.duty = Duty::None;
                blocked
            }
            (None, _) => return Some(Stride::default()),
        };
        Some(Stride { outcome, rests: true, stuck: false })
    }
}

/// The `f32` position for `at`. Rounding must not tip a walker that grazes a wall into it.
fn published(at: [f64; 2], last: Point, ground: &Ground) -> Point {
    let rounded = ground.bounds.clamp(at.map(|along| along as f32));
    if !ground.walls.holds(rounded) || ground.walls.holds(last) {
        return rounded;
    }
    let around = |along: f32| [along, along.next_down(), along.next_up()];
    let mut nearby = around(rounded[0]).into_iter().flat_map(|x| around(rounded[1]).map(|y| [x, y]));
    nearby.find(|&point| ground.bounds.contains(point) && !ground.walls.holds(point)).unwrap_or(last)
}
