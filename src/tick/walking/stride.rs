//! One walker: from a goal to legs, and along them.

use super::Outcome;
use crate::each::Each;
use crate::event::AlertKind;
use crate::fault::Fault;
use crate::geometry::{Goal, Point, Rect, flat, widen, with_z, within};
use crate::ids::Row;
use crate::rules::{Chase, is_too_steep};
use crate::settings::Config;
use crate::state::{Duty, Errand, Leg, Planner, Profile, RouteJob, Ticket, Trip, Walker, distance};
use crate::terrain::{Progress, RouteRequest, Terrain, Walls};

/// Bounds the work of one walker in one tick, whatever its speed. A leg takes two turns.
const MAX_TURNS_PER_TICK: usize = 256;
/// Keeps the arithmetic finite at absurdly low tick rates.
const LONGEST_STEP: f64 = 1e18;
/// In tiles: a goal that is further away may be taken in stages.
const FAR: f32 = 96.0;

#[derive(Default)]
pub(super) struct Stride {
    pub outcome: Option<Outcome>,
    /// It has nowhere to go until something changes.
    pub rests: bool,
    /// A change of walls would be such a change.
    pub stuck: bool,
}

/// Where a stride leaves a walker.
pub(super) struct Footing {
    pub at: Point,
    pub z: f32,
    pub heading: Option<[f64; 2]>,
}

/// What a walker needs to know of the world during one stride.
pub(super) struct Context<'a> {
    pub row: Row,
    pub terrain: &'a Terrain,
    walls: &'a Walls,
    pub bounds: Rect,
    pub profile: &'a Profile,
    heeds_doors: bool,
    /// Of a pursuer that makes for its target itself: how near to that will do.
    pub reach: Option<f32>,
}

impl Context<'_> {
    /// `centre` is that of a leash.
    pub fn request(&self, from: [f32; 3], to: Goal, centre: Option<Point>) -> RouteRequest {
        let terrain = self.terrain;
        let leash = centre.map(|centre| (centre, self.profile.leash));
        let on_tiles = RouteRequest { leash, ..RouteRequest::between(flat(from), to.at) };
        if !terrain.has_own_routes() {
            return on_tiles;
        }
        let ([.., z], reach) =
            self.reach.map_or_else(|| terrain.landing(to, from[2]), |reach| (to.or_at(from[2]), reach));
        RouteRequest {
            heights: [from[2], z],
            reach,
            leash: leash.filter(|_| self.profile.patience_ticks == 0),
            ..on_tiles
        }
    }
}

impl Walker {
    pub fn awaits(&self, ticket: Ticket) -> bool {
        matches!(self.trip, Trip::Waiting(awaited) if awaited == ticket)
    }

    /// Takes the result of a search that began under version `walls`.
    pub fn receive(&mut self, result: &Progress, walls: u64) {
        match result {
            Progress::Searching => {}
            Progress::NoRoute => self.trip = Trip::Blocked(walls),
            Progress::Staged(stages) => {
                self.stages.clear();
                self.stages.extend(stages.iter().rev());
                self.trip = Trip::None;
            }
            Progress::Found(waypoints) => {
                self.route.clear();
                self.route.extend(waypoints.iter().rev());
                self.trip = Trip::Routed(walls);
            }
        }
    }

    /// Walks for one tick.
    pub(super) fn stride(
        &mut self,
        row: Row,
        chase @ Chase { entities, terrain, .. }: Chase,
        bounds: Rect,
        config: &Config,
        planner: &mut Planner,
    ) -> (Stride, Footing) {
        let profile = entities.profile(row);
        let heeds_doors = !config.planted.is(Fault::IgnoreDoors);
        let mut context =
            Context { row, terrain, walls: terrain.walking(), bounds, profile, heeds_doors, reach: None };
        let mut here = entities.at(row);
        let mut heading = None;
        let mut stride = None;
        let speed = match self.errand {
            None | Some(Errand::Look { centre: None, .. }) => profile.speed,
            _ => profile.chase_speed.unwrap_or(profile.speed),
        };
        let mut z = entities.z(row);
        let Some(gap) = self.follow(chase, &mut context, planner) else {
            return (Stride::default(), Footing { at: here, z, heading });
        };
        let climb = self.climb(row, chase);
        let mut had_to_go = None;
        let mut step = (f64::from(speed) / config.tick_rate).min(LONGEST_STEP).min(gap);
        if speed == 0.0 && matches!(self.errand, Some(Errand::Return(..) | Errand::Look { .. })) {
            self.stages.clear();
            self.trip = Trip::Blocked(0);
        }
        for _ in 0..MAX_TURNS_PER_TICK {
            stride = match &mut self.trip {
                Trip::None => self.set_off(with_z(here, z), &context, planner),
                Trip::Waiting(_) => Some(Stride::default()),
                Trip::Pausing(..=0) => {
                    self.trip = Trip::None;
                    None
                }
                Trip::Pausing(left) => {
                    *left -= 1;
                    Some(Stride::default())
                }
                &mut Trip::Routed(walls) => self.next_leg(with_z(here, z), terrain, walls),
                Trip::Blocked(_) if !self.stages.is_empty() => {
                    self.drop_trip();
                    None
                }
                Trip::Blocked(_) => self.give_up(&mut here, &context),
                Trip::Going(leg) if leg.checked != context.walls.version && context.heeds_doors => {
                    leg.checked = context.walls.version;
                    if context.walls.bars(here, leg.to) {
                        self.trip = Trip::None;
                    }
                    None
                }
                Trip::Going(_)
                    if had_to_go.is_none()
                        && let Some((to, beyond)) = climb =>
                {
                    match self.rest() {
                        rest if is_too_steep(to - z, rest + beyond) => {
                            self.trip = Trip::Blocked(0);
                            self.stages = Vec::new();
                        }
                        rest => had_to_go = Some(rest),
                    }
                    None
                }
                Trip::Going(leg) => {
                    if step > 0.0 && leg.length > 0.0 {
                        heading = Some(leg.heading);
                    }
                    self.go(&mut step, (&mut here, &mut z), &context)
                }
            };
            if stride.is_some() {
                break;
            }
        }
        let stride = stride.unwrap_or_default();
        if let Some(((to, _), before)) = climb.zip(had_to_go) {
            z = match self.trip {
                Trip::Going(_) | Trip::Waiting(_) if self.rest() > 0.0 => {
                    z + ((f64::from(to) - f64::from(z)) * (1.0 - self.rest() / before)) as f32
                }
                _ if widen(here) == self.at
                    && stride.rests
                    && stride.outcome != Some(Outcome::ErrandBlocked) =>
                {
                    to
                }
                _ => z,
            };
        }
        if let (Some(Errand::Return(home, facing)), Some(_)) = (self.errand, stride.outcome) {
            z = home.z.unwrap_or(z);
            if here != home.at {
                z = terrain.floor_beside(here, z).unwrap_or(z);
            }
            heading = if matches!(self.duty, Duty::None) { Some(facing.0) } else { heading };
        }
        (stride, Footing { at: here, z, heading })
    }

    /// The height that it has to get to, if that is not its own; and how much further than its route goes it may
    /// take for that.
    fn climb(&self, row: Row, chase @ Chase { entities, .. }: Chase) -> Option<(f32, f64)> {
        let (to, beyond) = match self.errand.filter(|_| !chase.terrain.has_ground())? {
            Errand::Look { at: Goal { z, .. }, centre: Some(_) } | Errand::Return(Goal { z, .. }, _) => {
                (z?, 0.0)
            }
            Errand::Pursue { target, .. } if entities.z(target) != entities.z(row) => {
                let beyond = distance(widen(self.target_at.at), widen(entities.at(target)));
                (entities.z(target), if chase.is_in_reach((row, target)) { f64::INFINITY } else { beyond })
            }
            _ => return None,
        };
        (to != entities.z(row)).then_some((to, beyond))
    }

    /// How far it has yet to go.
    fn rest(&self) -> f64 {
        let step =
            |(sum, from): (f64, [f64; 2]), to: Goal| (sum + distance(from, widen(to.at)), widen(to.at));
        match &self.trip {
            Trip::Going(leg) => self.ahead().skip(1).fold((leg.length - leg.done, widen(leg.to)), step).0,
            _ => self.ahead().fold((0.0, self.at), step).0,
        }
    }

    fn set_off(&mut self, point: [f32; 3], context: &Context, planner: &mut Planner) -> Option<Stride> {
        let &Context { row, terrain, walls, bounds, profile, .. } = context;
        let here = flat(point);
        let (to, centre, shares) = match self.errand {
            _ if let Some(&stage) = self.stages.last() => (Some(stage.into()), None, None),
            Some(Errand::Pursue { target, centre, .. }) => (Some(self.target_at), Some(centre), Some(target)),
            Some(Errand::Look { at, centre }) => (Some(at), centre, None),
            Some(Errand::Return(home, _)) => {
                (Some(Goal { at: open_place(home.at, here, terrain), ..home }), None, None)
            }
            Some(Errand::Wait) => (None, None, None),
            None => (self.duty.goal(point, terrain, bounds, profile.looped), None, None),
        };
        let Some(to) = to else {
            let keeps_trying = self.errand.is_none() && matches!(self.duty, Duty::Wander { .. });
            return Some(Stride { rests: !keeps_trying, ..Stride::default() });
        };
        self.route.clear();
        self.was_pushed = false;
        if terrain.has_own_routes() || walls.bars(here, to.at) {
            let request = context.request(point, to, centre);
            let is_far = centre.is_none()
                && self.stages.is_empty()
                && !within(here, to.at, FAR * walls.tile_size as f32);
            let is_patient = profile.patience_ticks > 0;
            let (ticket, result) = planner.request(
                RouteJob { row, ticket: 0, request, shares, is_patient, retries: 0, is_far },
                terrain,
            );
            self.trip = Trip::Waiting(ticket);
            self.receive(&result, walls.version);
        } else {
            self.begin_leg(to.at.into(), walls);
        }
        None
    }

    fn next_leg(&mut self, point: [f32; 3], terrain: &Terrain, routed_under: u64) -> Option<Stride> {
        let to = self.route.pop()?;
        let walls = terrain.walking();
        let here = flat(point);
        let current = routed_under == walls.version && !self.was_pushed;
        let is_open = if self.was_pushed {
            !terrain.is_off_floor(point) && terrain.is_straight(point, to.or_at(point[2]))
        } else {
            !walls.bars(here, to.at)
        };
        if is_open || current && walls.holds(here) {
            self.begin_leg(to, walls);
        } else {
            self.trip = if current { Trip::Blocked(routed_under) } else { Trip::None };
        }
        None
    }

    /// The height that it gets to in a step of this length, unless a floor says otherwise.
    fn planned_height(&self, z: f32, step: f64, leg: &Leg) -> f32 {
        let (to, rest) = match (leg.z, self.duty.next_goal().and_then(|goal| goal.z)) {
            (Some(to), _) => (to, leg.length - leg.done),
            (None, Some(to)) if self.errand.is_none() => (to, self.rest()),
            _ => return z,
        };
        if step < rest { z + ((f64::from(to) - f64::from(z)) * step / rest) as f32 } else { to }
    }

    fn go(&mut self, step: &mut f64, (here, z): (&mut Point, &mut f32), context: &Context) -> Option<Stride> {
        let Trip::Going(mut leg) = self.trip else { return None };
        let &Context { terrain, walls, profile, .. } = context;
        let rest = leg.length - leg.done;
        let from = with_z(*here, *z);
        let planned = self.planned_height(*z, step.min(rest), &leg);
        if *step < rest {
            leg.done += *step;
            self.at = [0, 1].each(|axis| leg.from[axis] + leg.heading[axis] * leg.done);
            *here = published(self.at, *here, context);
            self.trip = Trip::Going(leg);
            if *step > 0.0 {
                *z = terrain.floor_after(from, *here).unwrap_or(planned);
            }
            return Some(Stride::default());
        }
        *step -= rest;
        *here = leg.to;
        self.at = widen(leg.to);
        *z = terrain.floor_after(with_z(leg.to, planned), leg.to).unwrap_or(planned);
        if !self.route.is_empty() {
            // Under no version: a blocked later leg is always worth a new search.
            self.trip = Trip::Routed(u64::MAX);
            return None;
        }
        self.trip = Trip::None;
        if self.stages.pop().is_some() && !self.stages.is_empty() {
            return None;
        }
        let outcome = match (self.errand, &mut self.duty) {
            // A ground's route may end short of its goal.
            (Some(Errand::Pursue { .. }), _) if self.target_at.at != *here && !terrain.has_own_routes() => {
                return None;
            }
            (Some(Errand::Pursue { .. }), _) => None,
            (Some(_), _) => Some(Outcome::ErrandDone),
            (None, Duty::Walk(_)) => {
                self.duty = Duty::None;
                Some(Outcome::Walk(AlertKind::Arrived))
            }
            (None, Duty::Path(path)) => {
                path.pass();
                if walls.is_empty() && profile.pause_ticks == 0 && !path.has_heights && !terrain.has_ground()
                {
                    *here = path.skip(step, profile.looped);
                    self.at = widen(*here);
                }
                return self.pause(context);
            }
            (None, _) => return self.pause(context),
        };
        Some(Stride { outcome, rests: true, stuck: false })
    }

    /// The rest of this tick's step goes unused, and then it stands.
    fn pause(&mut self, Context { profile, .. }: &Context) -> Option<Stride> {
        (profile.pause_ticks > 0).then(|| {
            self.trip = Trip::Pausing(profile.pause_ticks);
            Stride::default()
        })
    }

    fn give_up(&mut self, here: &mut Point, &Context { terrain, walls, .. }: &Context) -> Option<Stride> {
        let Trip::Blocked(blocked_under) = std::mem::take(&mut self.trip) else {
            return None;
        };
        let blocked = Some(Outcome::Walk(AlertKind::Blocked));
        let outcome = match (self.errand, &self.duty) {
            (Some(Errand::Return(home, _)), _) => {
                *here = open_place(home.at, *here, terrain);
                self.at = widen(*here);
                Some(Outcome::ErrandDone)
            }
            (Some(Errand::Look { .. }), _) => Some(Outcome::ErrandDone),
            (Some(_), _) => Some(Outcome::ErrandBlocked),
            (None, Duty::Path(_)) if blocked_under != walls.version && self.told_blocked => return None,
            (None, Duty::Path(_)) => {
                self.trip = Trip::Blocked(blocked_under);
                let told = std::mem::replace(&mut self.told_blocked, true);
                return Some(Stride {
                    outcome: blocked.filter(|_| !told),
                    rests: blocked_under == walls.version,
                    stuck: true,
                });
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

/// `home`, or the nearest open place if it has been walled in. With none near, it is where the walker is.
fn open_place(home: Point, walker: Point, terrain: &Terrain) -> Point {
    if terrain.walking().holds(home) {
        terrain.way_out(home, walker).map_or(walker, |tile| terrain.walking().centre(tile))
    } else {
        home
    }
}

/// The `f32` position for `at`. Rounding must not tip a walker that grazes a wall into it.
fn published(at: [f64; 2], last: Point, context: &Context) -> Point {
    let rounded = context.bounds.clamp(at.each(|along| along as f32));
    if !context.walls.holds(rounded) || context.walls.holds(last) {
        return rounded;
    }
    let around = |along: f32| [along, along.next_down(), along.next_up()];
    let mut nearby = around(rounded[0]).into_iter().flat_map(|x| around(rounded[1]).each(|y| [x, y]));
    nearby.find(|&point| context.bounds.contains(point) && !context.walls.holds(point)).unwrap_or(last)
}
