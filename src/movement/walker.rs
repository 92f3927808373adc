//! One walker: from a goal to legs, and along them.

use super::Outcome;
use super::duty::{Duty, distance};
use super::planner::{Planner, Ticket};
use crate::event::{AlertKind, EntityKind};
use crate::fault::Fault;
use crate::geometry::{Point, distance_squared, widen};
use crate::ids::Slot;
use crate::terrain::{Progress, RouteRequest, Walls};
use crate::world::{Facing, Map, World};

/// Bounds the work of one walker in one tick, whatever its speed.
const MAX_TURNS_PER_TICK: usize = 64;

/// What behaviour has a walker do in place of its duty.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Errand {
    Pursue { target: Point, leash: (Point, f32) },
    Hold,
    Return(Point),
}

#[derive(Clone, Copy)]
struct Leg {
    from: [f64; 2],
    to: Point,
    heading: [f64; 2],
    length: f64,
    done: f64,
    /// The version of the walls under which it is known to be clear.
    checked: u64,
}

#[derive(Default)]
enum Trip {
    #[default]
    None,
    Waiting(Ticket),
    /// Between legs, on a route that was found under this version of the walls.
    Routed(u64),
    Going(Leg),
    /// No route under this version of the walls.
    Blocked {
        walls: u64,
        told: bool,
    },
}

pub(super) struct Walker {
    /// Finer than the published position, so that slow walkers get somewhere on far maps.
    at: [f64; 2],
    pub duty: Duty,
    errand: Option<Errand>,
    trip: Trip,
    /// The waypoints after the current leg, last first.
    route: Vec<Point>,
    /// The target of a pursuit has moved since the trip was planned.
    target_moved: bool,
}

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
    slot: Slot,
    map: &'a Map,
    looped: bool,
    heeds_doors: bool,
}

impl Walker {
    pub fn new(at: Point) -> Self {
        Self {
            at: widen(at),
            duty: Duty::None,
            errand: None,
            trip: Trip::None,
            route: Vec::new(),
            target_moved: false,
        }
    }

    pub fn set_duty(&mut self, duty: Duty) {
        self.duty = duty;
        if self.errand.is_none() {
            self.trip = Trip::None;
        }
    }

    pub fn set_errand(&mut self, errand: Option<Errand>) {
        match (self.errand, errand) {
            (old, new) if old == new => {}
            (Some(Errand::Pursue { .. }), Some(Errand::Pursue { .. })) => self.target_moved = true,
            _ => self.trip = Trip::None,
        }
        self.errand = errand;
    }

    pub fn awaits(&self, ticket: Ticket) -> bool {
        matches!(self.trip, Trip::Waiting(awaited) if awaited == ticket)
    }

    /// Takes the result of a search that began under version `walls`.
    pub fn receive(&mut self, result: Progress, walls: u64) {
        match result {
            Progress::Searching => {}
            Progress::NoRoute => self.trip = Trip::Blocked { walls, told: false },
            Progress::Found(waypoints) => {
                self.route = waypoints;
                self.route.reverse();
                self.trip = Trip::Routed(walls);
            }
        }
    }

    /// Walks for one tick.
    pub fn stride(&mut self, world: &mut World, slot: Slot, planner: &mut Planner) -> Stride {
        let profile = world.profile(slot);
        let heeds_doors = !world.config.planted.is(Fault::IgnoreDoors);
        let ground = Ground { slot, map: world.map_of(slot), looped: profile.looped, heeds_doors };
        let (mut here, mut heading) = (world.position(slot), None);
        let mut step = f64::from(profile.speed) / world.config.tick_rate;
        let mut stride = None;
        self.follow_target(here, &ground.map.walls);
        for _ in 0..MAX_TURNS_PER_TICK {
            stride = match &mut self.trip {
                Trip::None => self.set_off(here, &ground, planner),
                Trip::Waiting(_) => Some(Stride::default()),
                &mut Trip::Routed(walls) => self.next_leg(here, &ground.map.walls, walls),
                Trip::Blocked { .. } => self.give_up(&mut here, &ground.map.walls),
                Trip::Going(leg) if leg.checked != ground.map.walls.version && ground.heeds_doors => {
                    leg.checked = ground.map.walls.version;
                    if ground.map.walls.bars(here, leg.to) {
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
        if let Some(heading) = heading.filter(|_| profile.kind == EntityKind::Monster) {
            *world.facings.entry(slot) = Facing(heading);
        }
        world.place(slot, here);
        stride.unwrap_or_default()
    }

    /// A pursuer in the clear turns at once. One on a route keeps it while the route's end is a
    /// fair stand-in for the target, so that a running target does not cost a search each tick.
    fn follow_target(&mut self, here: Point, walls: &Walls) {
        let Some(Errand::Pursue { target, .. }) =
            self.errand.filter(|_| std::mem::take(&mut self.target_moved))
        else {
            return;
        };
        let keeps_route = walls.bars(here, target)
            && match self.trip {
                Trip::Going(leg) => {
                    let end = self.route.first().copied().unwrap_or(leg.to);
                    16.0 * distance_squared(end, target) <= distance_squared(here, target)
                }
                _ => true,
            };
        if !keeps_route {
            self.trip = Trip::None;
        }
    }

    fn set_off(&mut self, here: Point, ground: &Ground, planner: &mut Planner) -> Option<Stride> {
        let (to, leash) = match self.errand {
            Some(Errand::Pursue { target, leash }) => (Some(target), Some(leash)),
            Some(Errand::Return(home)) => (Some(home), None),
            Some(Errand::Hold) => (None, None),
            None => (self.duty.goal(here, ground.map, ground.looped), None),
        };
        let Some(to) = to else {
            let keeps_trying = self.errand.is_none() && matches!(self.duty, Duty::Wander { .. });
            return Some(Stride { rests: !keeps_trying, ..Stride::default() });
        };
        let walls = &ground.map.walls;
        self.route.clear();
        if walls.bars(here, to) {
            let (ticket, result) =
                planner.request(ground.slot, walls, RouteRequest { from: here, to, leash });
            self.trip = Trip::Waiting(ticket);
            self.receive(result, walls.version);
        } else {
            self.begin_leg(to, walls);
        }
        None
    }

    fn begin_leg(&mut self, to: Point, walls: &Walls) {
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
            self.trip = if current { Trip::Blocked { walls: routed_under, told: false } } else { Trip::None };
        }
        None
    }

    fn go(&mut self, step: &mut f64, here: &mut Point, ground: &Ground) -> Option<Stride> {
        let Trip::Going(leg) = &mut self.trip else { return None };
        let walls = &ground.map.walls;
        let rest = leg.length - leg.done;
        if *step < rest {
            leg.done += *step;
            self.at = [0, 1].map(|axis| leg.from[axis] + leg.heading[axis] * leg.done);
            *here = published(self.at, *here, ground.map);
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
            (Some(Errand::Pursue { target, .. }), _) if target != *here => return None,
            (Some(Errand::Pursue { .. } | Errand::Hold), _) => None,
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
        let Trip::Blocked { walls: blocked_under, told } = std::mem::take(&mut self.trip) else {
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
                self.trip = Trip::Blocked { walls: blocked_under, told: true };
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
fn published(at: [f64; 2], last: Point, map: &Map) -> Point {
    let rounded = map.bounds.clamp(at.map(|along| along as f32));
    if !map.walls.holds(rounded) || map.walls.holds(last) {
        return rounded;
    }
    let around = |along: f32| [along, along.next_down(), along.next_up()];
    let mut nearby = around(rounded[0]).into_iter().flat_map(|x| around(rounded[1]).map(|y| [x, y]));
    nearby.find(|&point| map.bounds.contains(point) && !map.walls.holds(point)).unwrap_or(last)
}
