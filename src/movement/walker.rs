//! One walker: from a goal to legs, and along them.

use super::Outcome;
use super::duty::{Duty, distance};
use super::planner::{Planner, Ticket};
use crate::event::{AlertKind, EntityKind};
use crate::fault::Fault;
use crate::geometry::{Point, distance_squared, widen, within};
use crate::ids::Slot;
use crate::terrain::{Progress, RouteRequest, Walls};
use crate::world::{Facing, Map, World};

/// Bounds the work of one walker in one tick, whatever its speed. A leg takes two turns.
const MAX_TURNS_PER_TICK: usize = 256;

/// What behaviour has a walker do in place of its duty.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Errand {
    /// Routes keep within `leash` of `home`.
    Pursue {
        target: Slot,
        home: Point,
    },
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
    Blocked(u64),
}

pub(super) struct Walker {
    /// Finer than the published position, so that slow walkers get somewhere on far maps.
    at: [f64; 2],
    pub duty: Duty,
    errand: Option<Errand>,
    trip: Trip,
    /// The waypoints after the current leg, last first.
    route: Vec<Point>,
    /// Where the target of a pursuit stands.
    quarry_at: Point,
    /// It has reported that its path is blocked, and has not moved since.
    told_blocked: bool,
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
    leash: f32,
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
            quarry_at: at,
            told_blocked: false,
        }
    }

    pub fn set_duty(&mut self, duty: Duty) {
        (self.duty, self.told_blocked) = (duty, false);
        if self.errand.is_none() {
            self.trip = Trip::None;
        }
    }

    pub fn set_errand(&mut self, errand: Option<Errand>) {
        if std::mem::replace(&mut self.errand, errand) != errand {
            self.trip = Trip::None;
        }
    }

    pub fn pursues(&self) -> bool {
        matches!(self.errand, Some(Errand::Pursue { .. }))
    }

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
    pub fn stride(&mut self, world: &mut World, slot: Slot, planner: &mut Planner) -> Stride {
        let profile = world.profile(slot);
        let heeds_doors = !world.config.planted.is(Fault::IgnoreDoors);
        let ground = Ground {
            slot,
            map: world.map_of(slot),
            looped: profile.looped,
            leash: profile.leash,
            heeds_doors,
        };
        let (mut here, mut heading) = (world.position(slot), None);
        let mut step = f64::from(profile.speed) / world.config.tick_rate;
        let mut stride = None;
        if let Some(Errand::Pursue { target, .. }) = self.errand {
            let Some(gap) = self.follow(world, slot, target) else { return Stride::default() };
            step = step.min(gap);
        }
        for _ in 0..MAX_TURNS_PER_TICK {
            stride = match &mut self.trip {
                Trip::None => self.set_off(here, &ground, planner),
                Trip::Waiting(_) => Some(Stride::default()),
                &mut Trip::Routed(walls) => self.next_leg(here, &ground.map.walls, walls),
                Trip::Blocked(_) => self.give_up(&mut here, &ground.map.walls),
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

    /// Turns to where the target now stands. Returns how far there is to go at most, unless the
    /// pursuer is within reach or the target is gone.
    fn follow(&mut self, world: &World, slot: Slot, target: Slot) -> Option<f64> {
        let (here, there, walls) = (world.position(slot), world.position(target), &world.map_of(slot).walls);
        let reach = world.profile(slot).reach;
        if !world.is_alive(target)
            || world.body(target).map != world.body(slot).map
            || within(here, there, reach) && !walls.between(here, there)
        {
            self.trip = Trip::None;
            return None;
        }
        let in_the_clear = !walls.bars(here, there);
        // A route is kept while its end is a fair stand-in for the target, so that a running target
        // does not cost a search each tick.
        let outdated = |leg: &Leg| {
            16.0 * distance_squared(self.route.first().copied().unwrap_or(leg.to), there)
                > distance_squared(here, there)
        };
        if in_the_clear || matches!(&self.trip, Trip::Going(leg) if outdated(leg)) {
            self.trip = Trip::None;
        }
        self.quarry_at = there;
        // Stopping a little inside reach leaves room for rounding.
        Some(if in_the_clear {
            distance(widen(here), widen(there)) - 0.95 * f64::from(reach)
        } else {
            f64::INFINITY
        })
    }

    fn set_off(&mut self, here: Point, ground: &Ground, planner: &mut Planner) -> Option<Stride> {
        let (to, leash) = match self.errand {
            Some(Errand::Pursue { home, .. }) => (Some(self.quarry_at), Some((home, ground.leash))),
            Some(Errand::Return(home)) => (Some(home), None),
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
            (Some(Errand::Pursue { .. }), _) if self.quarry_at != *here => return None,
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
fn published(at: [f64; 2], last: Point, map: &Map) -> Point {
    let rounded = map.bounds.clamp(at.map(|along| along as f32));
    if !map.walls.holds(rounded) || map.walls.holds(last) {
        return rounded;
    }
    let around = |along: f32| [along, along.next_down(), along.next_up()];
    let mut nearby = around(rounded[0]).into_iter().flat_map(|x| around(rounded[1]).map(|y| [x, y]));
    nearby.find(|&point| map.bounds.contains(point) && !map.walls.holds(point)).unwrap_or(last)
}
