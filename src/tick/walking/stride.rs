//! One walker's turn: from its duty or errand to a goal, from that to a route, and what it does at the end of that.

use super::Outcome;
use crate::event::AlertKind;
use crate::geometry::{Goal, Point, distance, flat, heading, squared_apart, with_z};
use crate::ids::{Row, Time};
use crate::index::Company;
use crate::rules::{disc_of_wanderer, may_rest};
use crate::state::{Duty, Errand, Leg, Map, Planner, Profile, RouteJob, Trip, Walker, World};
use crate::terrain::{Passage, RouteRequest};

/// Bounds the work of one walker in one tick, whatever its speed. A leg takes two or three moves.
const MOST_MOVES: u32 = 384;
/// After so many, a walker that nothing can get in the way of skips whole waypoints.
const MOVES_BEFORE_SKIPPING: u32 = 48;
/// Keeps the arithmetic finite at absurdly low tick rates.
const LONGEST_STEP: f64 = 1e18;
/// A wanderer that finds nowhere to go waits twice as long each time, up to two to this power of ticks.
const MOST_DOUBLINGS: u8 = 6;

/// When a walker needs its next turn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Next {
    Tick,
    /// When a wall changes.
    Walls,
    /// When its leg, pause, rest or search ends, or a command comes.
    Event,
}

/// Where a turn leaves a walker.
pub(super) struct Footing {
    pub place: [f32; 3],
    pub heading: Option<[f64; 2]>,
    pub leg: Option<Leg>,
    /// Rounding could put a place on that leg in a wall.
    pub grazes: bool,
    /// When it came to stand, if a stop has to be listed.
    pub stops_at: Option<f64>,
    pub outcome: Option<Outcome>,
    pub next: Next,
    /// How many it began.
    pub strolls: u32,
}

pub(super) struct Stride<'a> {
    world: &'a World,
    pub map: &'a Map,
    company: Option<&'a Company>,
    pub planner: &'a mut Planner,
    pub begun: &'a mut Vec<(Row, Leg)>,
    pub row: Row,
    pub walker: &'a mut Walker,
    pub profile: &'a Profile,
    pub passage: Passage<'a>,
    /// The end of this tick, and how far the walker has got in it.
    pub now: Time,
    pub time: f64,
    pub here: [f32; 3],
    /// While its trip is `Going`.
    pub leg: Leg,
    pub grazes: bool,
    /// It has passed no corner, and nothing has turned it, since it last faced along its way.
    pub faces_ahead: bool,
    pub heading: Option<[f64; 2]>,
    /// The latest leg that was listed for it does not say where it stands.
    pub is_under_way: bool,
    /// How often a pursuer has looked which way to go in this turn.
    pub aims: u8,
    /// How far a follower goes in this tick.
    pub pace: Option<f64>,
    outcome: Option<Outcome>,
    moves: u32,
    strolls: u32,
}

impl<'a> Stride<'a> {
    #[inline]
    pub fn new(
        (world, map, company): (&'a World, &'a Map, Option<&'a Company>),
        row: Row,
        walker: &'a mut Walker,
        time: Time,
        planner: &'a mut Planner,
        begun: &'a mut Vec<(Row, Leg)>,
    ) -> Self {
        let profile = map.entities.profile(row);
        Self {
            world,
            map,
            company,
            planner,
            begun,
            row,
            walker,
            profile,
            passage: map.terrain.passage(profile.size, map.entities.z(row)),
            now: map.time(world.tick),
            time: time as f64,
            here: map.entities.point(row),
            leg: map.walkers.legs.value(row),
            grazes: map.walkers.grazing.contains(row),
            faces_ahead: false,
            heading: None,
            is_under_way: map.walkers.moving.contains(row),
            aims: 0,
            pace: None,
            outcome: None,
            moves: 0,
            strolls: 0,
        }
    }

    /// Walks to the end of this tick.
    pub fn take(mut self, was_due: bool) -> Footing {
        self.faces_ahead = self.walker.trip == Trip::Going && !was_due;
        let is_on_link = self.stays_on_link();
        let next = if is_on_link {
            Next::Tick
        } else if self.map.holds.has(self.row) {
            self.stand_still()
        } else if self.map.families.is_child(self.row) || self.profile.is_host_moved() {
            self.stand_by()
        } else if self.steer() {
            self.walk()
        } else {
            Next::Event
        };
        self.face_target();
        let is_going = is_on_link || self.walker.trip == Trip::Going;
        Footing {
            place: self.here,
            heading: self.heading,
            leg: is_going.then_some(self.leg),
            grazes: self.grazes,
            stops_at: (self.is_under_way && !is_going).then_some(self.time),
            outcome: self.outcome,
            next,
            strolls: self.strolls,
        }
    }

    /// Each move returns when the walker is next needed, unless it goes on.
    fn walk(&mut self) -> Next {
        while self.moves < MOST_MOVES {
            self.moves += 1;
            let next = match self.walker.trip {
                Trip::Going => self.go(),
                Trip::Ready if self.walker.route.is_empty() => self.set_off(),
                Trip::Ready => self.begin_leg(),
                Trip::Blocked(walls) => self.give_up(walls),
                Trip::Pausing(until) if until <= self.now => {
                    self.walker.trip = Trip::Ready;
                    None
                }
                Trip::Pausing(_) | Trip::Waiting(_) | Trip::Resting => Some(Next::Event),
            };
            if let Some(next) = next {
                return next;
            }
        }
        self.walker.leave_leg();
        Next::Tick
    }

    /// How far it goes in a tick.
    pub fn step(&self) -> f64 {
        if let Some(pace) = self.pace {
            return pace;
        }
        let speed = match self.walker.errand() {
            None if !matches!(self.walker.duty, Duty::Follow(_)) => self.profile.speed,
            Some(Errand::Look { centre: None, .. } | Errand::Walk(_)) => self.profile.speed,
            _ => self.profile.chase_speed.unwrap_or(self.profile.speed),
        };
        (f64::from(speed) / self.world.config.tick_rate).min(LONGEST_STEP)
    }

    /// For one that is held. It is due again when it is free.
    fn stand_still(&mut self) -> Next {
        self.walker.leave_leg();
        if matches!(self.walker.trip, Trip::Pausing(until) if until <= self.now) {
            self.walker.trip = Trip::Ready;
        }
        if let Some(following) = self.following() {
            following.start_afresh();
            self.walker.drop_trip();
        }
        Next::Event
    }

    /// For one that the host moves, which has arrived once it is within its reach; or one that is carried, which is as
    /// near as it can get.
    fn stand_by(&mut self) -> Next {
        self.walker.drop_trip();
        let (goal, alert) = match (self.walker.errand(), &self.walker.duty) {
            (Some(Errand::Return(goal, _) | Errand::Look { at: goal, .. }), _) => (goal, None),
            (Some(Errand::Walk(to)), _) | (None, &Duty::Walk(to)) => (to, Some(AlertKind::Arrived)),
            (None, Duty::Follow(it)) => {
                (self.map.place_by(it.leader, it.offset, self.profile.size).into(), None)
            }
            _ => return Next::Event,
        };
        let reach = self.profile.reach;
        let is_there = self.map.families.is_child(self.row)
            || squared_apart(self.here, goal.or_at(self.here[2])) <= reach * reach;
        if let Some(following) = self.following() {
            following.is_in_place = is_there;
        } else if is_there {
            match alert {
                Some(kind) => self.end_walk(kind),
                None => self.outcome = Some(Outcome::ErrandDone),
            }
        }
        if is_there { Next::Event } else { Next::Tick }
    }

    /// The host's walk is over. One that was in a fight stands until it has decided what to do.
    fn end_walk(&mut self, kind: AlertKind) {
        match &mut self.walker.mission {
            Some(mission) => mission.errand = Errand::Wait,
            None => self.walker.duty = Duty::None,
        }
        self.outcome = Some(Outcome::Walk(kind));
    }

    fn set_off(&mut self) -> Option<Next> {
        let here = flat(self.here);
        self.faces_ahead = false;
        let (to, centre) = match self.walker.mission.as_deref().map(|it| (it.errand, it.goal)) {
            Some((Errand::Pursue { centre, .. }, goal)) => (goal, Some(centre)),
            Some((Errand::Look { at, centre }, _)) => (at, centre),
            Some((Errand::Return(home, _), _)) => {
                (Goal { at: self.passage.open_place(home.at, here), ..home }, None)
            }
            Some((Errand::Walk(to), _)) => (to, None),
            Some((Errand::Flee { source, centre, .. }, _)) => return self.run_away(source, centre),
            Some((Errand::Wait, _)) => return Some(Next::Event),
            None if matches!(self.walker.duty, Duty::Wander { .. }) => return self.stroll(),
            None => {
                self.walker.duty.go_round(self.profile.looped);
                let Some(goal) = self.walker.duty.next_goal() else { return Some(Next::Event) };
                (goal, None)
            }
        };
        let terrain = &self.map.terrain;
        if self.walker.ordered_walk().is_some()
            && !terrain.is_on_floor_of(to, terrain.landing(to, self.here[2]).0[2])
        {
            self.walker.trip = Trip::Blocked(0);
        } else if terrain.has_own_routes() || self.passage.bars(here, to.at) {
            self.ask_for_route(to, centre);
        } else {
            self.go_straight(to.at.into());
        }
        None
    }

    pub fn go_straight(&mut self, to: Goal) {
        self.walker.was_pushed = false;
        self.walker.take_route(&[to.into()], self.map.terrain.walking().version);
    }

    /// `centre` is that of a leash.
    pub fn request(&self, to: Goal, centre: Option<Point>) -> RouteRequest {
        let terrain = &self.map.terrain;
        let mut request = RouteRequest::between(flat(self.here), to.at);
        request.size = self.profile.size;
        request.heights[0] = self.here[2];
        if self.profile.leash.is_finite() {
            request.leash = centre.map(|centre| (centre, self.profile.leash));
        }
        if terrain.has_own_routes() {
            let ([.., z], reach) = match self.reach_of_goal() {
                Some(reach) => (to.or_at(self.here[2]), reach),
                None => terrain.landing(to, self.here[2]),
            };
            request.heights = [self.here[2], z];
            request.reach = match self.walker.errand() {
                // Its target may have stood where it cannot, and still within its reach.
                Some(Errand::Look { centre: Some(_), .. }) => {
                    reach.max(self.profile.size + self.profile.reach)
                }
                _ => reach,
            };
            if self.profile.patience_ticks > 0 {
                request.leash = None;
            }
        }
        request
    }

    fn ask_for_route(&mut self, to: Goal, centre: Option<Point>) {
        // One that is in the air falls first.
        if self.map.terrain.is_off_floor(self.here)
            && let Some(floor) = self.map.terrain.floor(flat(self.here), self.here[2])
            && floor < self.here[2]
        {
            self.here[2] = floor;
            self.is_under_way = true;
        }
        let request = self.request(to, centre);
        let job = RouteJob {
            row: self.row,
            ticket: 0,
            request,
            is_patient: self.profile.patience_ticks > 0,
            retries: 0,
        };
        let (ticket, result) = self.planner.request(job, &self.map.terrain);
        self.walker.was_pushed = false;
        self.walker.trip = Trip::Waiting(ticket);
        self.walker.receive(&result, self.map.terrain.walking().version);
    }

    fn stroll(&mut self) -> Option<Next> {
        let Map { terrain, def, bounds, .. } = self.map;
        if let (Some(company), &Duty::Wander { centre, radius, .. }) = (self.company, &self.walker.duty)
            && !company.is_near(disc_of_wanderer(def, self.profile, flat(self.here), (centre, radius)))
            && may_rest(self.world, self.map, self.row)
        {
            self.walker.trip = Trip::Resting;
            return Some(Next::Event);
        }
        if terrain.has_own_routes() && self.planner.budget == 0 {
            return Some(Next::Tick);
        }
        let is_astray = self.passage.holds(flat(self.here)) || terrain.is_off_floor(self.here);
        let goal = self.walker.duty.stroll(self.here, *bounds, self.passage, is_astray);
        self.planner.spend(terrain.take_route_steps());
        let Some(goal) = goal else { return self.back_off() };
        self.strolls += 1;
        if is_astray {
            self.ask_for_route(goal, None);
        } else {
            self.go_straight(goal);
        }
        None
    }

    fn back_off(&mut self) -> Option<Next> {
        self.walker.trip = Trip::Pausing(self.now + (1 << self.walker.failures.min(MOST_DOUBLINGS)));
        self.walker.failures = self.walker.failures.saturating_add(1);
        Some(Next::Event)
    }

    /// At the end of its route.
    pub fn arrive(&mut self) -> Option<Next> {
        if let Some(goal) = self.walker.ordered_walk() {
            let has_arrived = self.map.terrain.is_on_floor_of(goal, self.here[2]);
            self.end_walk(if has_arrived { AlertKind::Arrived } else { AlertKind::Blocked });
            return Some(Next::Event);
        }
        match (self.walker.errand(), &mut self.walker.duty) {
            (Some(Errand::Pursue { .. }), _) => {
                if self.here == self.map.entities.point(self.row) {
                    self.walker.failures = self.walker.failures.saturating_add(1);
                }
                return if self.steer() { None } else { Some(Next::Event) };
            }
            (Some(Errand::Flee { .. }), _) => return None,
            (Some(_), _) => self.end_errand(),
            (None, Duty::Follow(_)) => return Some(self.end_following_leg()),
            (None, Duty::Path { next, .. }) => {
                *next += 1;
                self.skip_waypoints();
                return self.pause();
            }
            (None, _) => return self.pause(),
        }
        Some(Next::Event)
    }

    fn end_errand(&mut self) {
        self.outcome = Some(Outcome::ErrandDone);
        let Some(Errand::Return(home, facing)) = self.walker.errand() else { return };
        let mut z = home.z.unwrap_or(self.here[2]);
        if flat(self.here) != home.at {
            z = self.map.terrain.floor_beside(flat(self.here), z).unwrap_or(z);
        }
        self.is_under_way |= z != self.here[2];
        self.here[2] = z;
        if matches!(self.walker.duty, Duty::None) {
            self.heading = Some(facing.0);
        }
    }

    /// The rest of this tick goes unused, and then it stands.
    fn pause(&mut self) -> Option<Next> {
        if self.profile.pause_ticks == 0 {
            return None;
        }
        self.walker.trip = Trip::Pausing(self.profile.pause_ticks.saturating_add(self.now + 1));
        Some(Next::Event)
    }

    /// Standing on a waypoint, jumps to the last one that this tick still reaches. This keeps any speed cheap where
    /// nothing can interfere.
    fn skip_waypoints(&mut self) {
        let step = self.step();
        let Duty::Path { waypoints, next } = &mut self.walker.duty else { return };
        if self.moves < MOVES_BEFORE_SKIPPING
            || !self.passage.solid.is_empty()
            || self.map.terrain.has_ground()
            || self.profile.pause_ticks > 0
            || waypoints.iter().any(|it| it.z.is_some())
        {
            return;
        }
        let count = waypoints.len();
        let length = |to: usize| distance(waypoints[(to + count - 1) % count].at, waypoints[to % count].at);
        let lap: f64 = (0..count).map(length).sum();
        let goes_round = self.profile.looped && lap > 0.0;
        let mut left = (self.now as f64 - self.time) * step;
        if goes_round {
            left %= lap;
        }
        while (*next < count || goes_round) && length(*next) <= left {
            left -= length(*next);
            self.heading = heading(waypoints[*next - 1].at, waypoints[*next % count].at).or(self.heading);
            *next = *next % count + 1;
        }
        self.here = with_z(waypoints[*next - 1].at, self.here[2]);
        self.time = self.time.max(self.now as f64 - left / step);
    }

    fn give_up(&mut self, blocked_under: u64) -> Option<Next> {
        let is_current = blocked_under == self.map.terrain.walking().version;
        self.walker.trip = Trip::Ready;
        match (self.walker.errand(), &self.walker.duty) {
            (Some(Errand::Return(home, _)), _) => {
                self.here = with_z(self.passage.open_place(home.at, flat(self.here)), self.here[2]);
                self.time = self.now as f64;
                self.is_under_way = true;
                self.end_errand();
            }
            (Some(Errand::Look { .. }), _) => self.end_errand(),
            (Some(Errand::Walk(_)), _) | (None, Duty::Walk(_)) => self.end_walk(AlertKind::Blocked),
            (Some(_), _) => self.outcome = Some(Outcome::ErrandBlocked),
            (None, Duty::Follow(_)) => return Some(self.wait_or_jump()),
            (None, Duty::Path { .. }) if !is_current && self.walker.told_blocked => return None,
            (None, Duty::Path { .. }) => {
                self.walker.trip = Trip::Blocked(blocked_under);
                if !std::mem::replace(&mut self.walker.told_blocked, true) {
                    self.outcome = Some(Outcome::Walk(AlertKind::Blocked));
                }
                return Some(if is_current { Next::Walls } else { Next::Tick });
            }
            (None, _) => return self.back_off(),
        }
        Some(Next::Event)
    }
}
