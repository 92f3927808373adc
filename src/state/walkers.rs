//! Everything that the engine walks on one map, and how far each has got.
//!
//! A tick steps those that are on a [leg](Leg), and looks at a walker itself only when that ends, when it is *due*, or
//! while it pursues. So whatever could change a walker's mind has to make it due.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::sync::Arc;

use smallvec::SmallVec;

use super::duty::Duty;
use super::entities::Facing;
use super::leg::Leg;
use super::planner::{Planner, Ticket};
use crate::geometry::{Goal, Point, Rect, distance};
use crate::ids::{Row, Time};
use crate::store::{BitSet, Paged, prefetch, recycle};
use crate::terrain::{Corner, Progress};

/// So many walls that went up in one tick are told apart.
const MOST_BLOCKED: usize = 32;

/// What a fight or a fright has a walker do in place of its duty.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Errand {
    /// Routes keep within its leash of `centre`. With `spot`, it makes for that place. It goes
    /// on past its reach while the host says that the line `is_screened`.
    Pursue { target: Row, centre: Point, spot: Option<[f32; 3]>, is_screened: bool },
    /// To where it last sensed its target, within its leash of a centre; or to a noise.
    Look { at: Goal, centre: Option<Point> },
    /// To its home, where at a post it faces as it did.
    Return(Goal, Facing),
    /// From an entity while that is on the map, and from where it last stood; within its leash of a centre; until the
    /// first tick in which it no longer does.
    Flee { from: Option<Row>, source: Point, centre: Point, until: Time },
    /// Where the host has sent it in a fight.
    Walk(Goal),
    /// It stands.
    Wait,
}

/// An errand, and how far a pursuit is planned.
pub(crate) struct Mission {
    pub errand: Errand,
    /// Where its route leads.
    pub goal: Goal,
    /// Where the target stood when it last looked which way to go.
    pub aimed: Option<[f32; 3]>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Trip {
    /// It goes on along its route; with none, it picks a goal.
    #[default]
    Ready,
    /// On its leg, which leads towards the next corner of its route.
    Going,
    Waiting(Ticket),
    /// No route under this version of the walls.
    Blocked(u64),
    /// It sets off in this tick.
    Pausing(Time),
    /// A wanderer with nobody near.
    Resting,
}

#[derive(Default)]
pub(crate) struct Walker {
    pub duty: Duty,
    pub mission: Option<Box<Mission>>,
    pub trip: Trip,
    /// The corners that it has yet to get to, last first.
    pub route: SmallVec<[Corner; 1]>,
    /// The version of the walls under which that is known to be clear.
    pub checked: u64,
    /// How many times in a row it has found nowhere to stroll, or a route that took it no nearer to its target.
    pub failures: u8,
    /// It has reported that its path is blocked, and has not moved since.
    pub told_blocked: bool,
    /// Since it asked for its route, which so may not start where it stands.
    pub was_pushed: bool,
}

impl Walker {
    #[inline]
    pub fn errand(&self) -> Option<Errand> {
        Some(self.mission.as_ref()?.errand)
    }

    /// The goal of the host's walk: in a fight, or as its duty.
    pub fn ordered_walk(&self) -> Option<Goal> {
        match (self.errand(), &self.duty) {
            (Some(Errand::Walk(to)), _) | (None, &Duty::Walk(to)) => Some(to),
            _ => None,
        }
    }

    pub fn drop_trip(&mut self) {
        self.trip = Trip::Ready;
        self.route.clear();
    }

    /// Takes a route that is clear under this version of the walls.
    #[inline]
    pub fn take_route(&mut self, corners: &[Corner], walls: u64) {
        self.drop_trip();
        self.route.extend(corners.iter().rev().copied());
        self.checked = walls;
    }

    /// Takes the result of a search that began under version `walls`.
    pub fn receive(&mut self, result: &Progress, walls: u64) {
        match result {
            Progress::Searching => {}
            Progress::NoRoute => {
                self.route.clear();
                self.trip = Trip::Blocked(walls);
            }
            Progress::Found(corners) => self.take_route(corners, walls),
        }
    }

    /// The corners that it has yet to pass, as far as it knows them.
    pub fn ahead(&self) -> impl Iterator<Item = Goal> {
        self.route.iter().rev().map(|corner| corner.goal)
    }

    /// How far it has yet to go on the ground.
    pub fn way_left(&self, mut from: Point) -> f64 {
        let mut length = 0.0;
        for corner in self.ahead() {
            length += distance(from, corner.at);
            from = corner.at;
        }
        length
    }

    /// Has it plan its leg anew, from where it stands.
    pub fn leave_leg(&mut self) {
        match (self.trip, self.errand()) {
            // A pursuer's route is cut to where its target was.
            (Trip::Going, Some(Errand::Pursue { .. })) => self.drop_trip(),
            (Trip::Going, _) => self.trip = Trip::Ready,
            _ => {}
        }
    }
}

#[derive(Default)]
pub(crate) struct Walkers {
    pub all: Paged<Option<Walker>>,
    /// Those whose latest leg is no stop, and those legs. A command leaves both for the next tick to end.
    pub moving: BitSet,
    pub legs: Paged<Leg>,
    pub due: BitSet,
    /// On a path with no route to the next waypoint, until a wall changes.
    pub stuck: BitSet,
    /// Where walls have gone up or down since the latest tick.
    pub blocked: Vec<Rect>,
    pub planner: Option<Box<Planner>>,
    /// The engine's seed when the map was made, and how many wander streams the map has begun.
    pub streams: (u64, u64),

    // These follow from the walkers.
    pub pursuing: BitSet,
    pub fleeing: BitSet,
    /// Followers that have no errand; those who are followed; and each leader with each of its followers.
    pub following: BitSet,
    pub leaders: BitSet,
    pub(super) led: BTreeSet<(Row, Row)>,
    pub wanderers: BitSet,
    pub resting: BitSet,
    /// Some of those on a leg, with all whom rounding could put in a wall.
    pub grazing: BitSet,
    /// When each pause ends. Some may have been broken off.
    pub alarms: BinaryHeap<Reverse<(Time, Row)>>,

    /// The legs that began in this tick, and whose they are.
    pub begun: Vec<(Row, Leg)>,
    pub relaid: BitSet,
}

impl Walkers {
    #[inline]
    pub fn get(&self, row: Row) -> Option<&Walker> {
        self.all.get(row)?.as_ref()
    }

    pub fn leg_of(&self, row: Row) -> Option<Leg> {
        self.moving.contains(row).then(|| self.legs.value(row))
    }

    /// Starts loading a walker and its leg.
    #[inline]
    pub fn prefetch(&self, row: Row) {
        if let Some(walker) = self.all.get(row) {
            crate::store::prefetch_all(walker);
        }
        if let Some(leg) = self.legs.get(row) {
            prefetch(&leg.from);
            prefetch(&leg.arrives);
        }
    }

    /// Starts loading what a walker points to. It should be loaded itself by now.
    #[inline]
    pub fn prefetch_errand(&self, row: Row) {
        let Some(walker) = self.get(row) else { return };
        if let Some(corner) = walker.route.last() {
            prefetch(corner);
        }
        if let Some(mission) = &walker.mission {
            crate::store::prefetch_all(&**mission);
        }
    }

    /// Whether the coming tick has anything to do for them.
    pub fn are_busy(&self) -> bool {
        !(self.moving.is_empty()
            && self.due.is_empty()
            && self.pursuing.is_empty()
            && self.alarms.is_empty()
            && self.fleeing.is_empty())
            || self.planner.is_some()
    }

    /// Has an entity look again at what it is doing, if it is a walker.
    pub fn rouse(&mut self, row: Row) -> Option<&mut Walker> {
        self.get(row)?;
        Some(self.make_due(row))
    }

    fn make_due(&mut self, row: Row) -> &mut Walker {
        self.due.insert(row);
        self.stuck.remove(row);
        self.resting.remove(row);
        let walker = self.all.entry(row).get_or_insert_default();
        if walker.trip == Trip::Resting {
            walker.trip = Trip::Ready;
        }
        walker
    }

    pub(super) fn set_duty(&mut self, row: Row, duty: Duty) {
        self.forget_leader(row);
        if let Duty::Follow(following) = &duty {
            self.note_leader(row, following.leader);
        }
        self.wanderers.set(row, matches!(duty, Duty::Wander { .. }));
        let walker = self.make_due(row);
        walker.duty = duty;
        walker.told_blocked = false;
        walker.failures = 0;
        if walker.mission.is_none() {
            walker.drop_trip();
        }
        self.file(row);
    }

    /// Puts a walker in the sets that its duty and errand call for.
    pub(super) fn file(&mut self, row: Row) {
        let errand = self.get(row).and_then(Walker::errand);
        self.pursuing.set(row, matches!(errand, Some(Errand::Pursue { .. })));
        self.fleeing.set(row, matches!(errand, Some(Errand::Flee { .. })));
        self.following.set(row, errand.is_none() && self.leader_of(row).is_some());
    }

    /// Applies the path or wander that a def names, and takes up any other change of settings.
    pub(super) fn assign(&mut self, row: Row, at: Point, path: Option<Arc<[Goal]>>, wander: Option<f32>) {
        match (path, wander) {
            (Some(waypoints), _) if !waypoints.is_empty() => {
                self.set_duty(row, Duty::Path { waypoints, next: 0 })
            }
            (_, Some(radius)) if radius > 0.0 => {
                self.streams.1 += 1;
                self.set_duty(row, Duty::wander(at, radius, self.streams));
            }
            (None, None) => {
                self.rouse(row);
            }
            _ if self.get(row).is_some() => self.set_duty(row, Duty::None),
            _ => {}
        }
    }

    pub(super) fn walk(&mut self, row: Row, to: Goal) {
        self.send(row, None);
        self.set_duty(row, Duty::Walk(to));
    }

    /// Sets the duty aside for an errand; or, with none, goes on with it.
    pub fn send(&mut self, row: Row, errand: Option<Errand>) {
        let old = self.get(row).and_then(Walker::errand);
        let chase_of = |errand| match errand {
            Some(Errand::Pursue { target, spot, is_screened, .. }) => Some((target, (spot, is_screened))),
            _ => None,
        };
        if errand.is_some() && errand == old {
            return;
        }
        // A leash that has moved is no reason to look again.
        if chase_of(errand).is_some()
            && chase_of(errand) == chase_of(old)
            && let (Some(old), Some(new)) = (self.errand_mut(row), errand)
        {
            *old = new;
            return;
        }
        let walker = self.make_due(row);
        // Nor is a new spot by the same target a reason to drop a route to it.
        let is_same_chase = chase_of(old).zip(chase_of(errand)).is_some_and(|(old, new)| old.0 == new.0);
        if errand != old && !is_same_chase {
            walker.drop_trip();
            walker.failures = 0;
            if let Duty::Follow(following) = &mut walker.duty {
                following.start_afresh();
            }
        }
        match (&mut walker.mission, errand) {
            (Some(mission), Some(errand)) => {
                mission.errand = errand;
                mission.aimed = None;
            }
            (None, Some(errand)) => {
                walker.mission = Some(Box::new(Mission { errand, goal: Goal::default(), aimed: None }))
            }
            (_, None) => walker.mission = None,
        }
        self.file(row);
    }

    /// Ends its errand, if it has one.
    pub fn take_up_duty(&mut self, row: Row) {
        if self.get(row).is_some_and(|walker| walker.mission.is_some()) {
            self.send(row, None);
        }
    }

    pub(super) fn errand_mut(&mut self, row: Row) -> Option<&mut Errand> {
        Some(&mut self.all.get_mut(row)?.as_mut()?.mission.as_mut()?.errand)
    }

    #[inline]
    pub fn is_fleeing(&self, row: Row) -> bool {
        self.fleeing.contains(row)
    }

    /// Has a walker that was put elsewhere go on from there, by the same way if that is still open.
    pub(super) fn displace(&mut self, row: Row) {
        let Some(walker) = self.rouse(row) else { return };
        walker.was_pushed = true;
        walker.leave_leg();
        if matches!(walker.trip, Trip::Blocked(_)) {
            walker.drop_trip();
        }
    }

    /// For a change of what bars walking. `blocked` is where walls went up or down.
    pub(super) fn note_walls(&mut self, blocked: Option<Rect>) {
        self.due.extend(&self.stuck);
        self.stuck.clear();
        let Some(area) = blocked else { return };
        if self.blocked.len() < MOST_BLOCKED {
            self.blocked.push(area);
        } else {
            self.blocked[0] = self.blocked[0].union(area);
        }
    }

    /// Has those whose route passes an area ask for one again.
    pub(super) fn reroute(&mut self, area: Rect, places: &[Point]) {
        let mut rows = self.moving.clone();
        rows.extend(&self.due);
        for row in rows.iter() {
            let Some(walker) = self.get(row) else { continue };
            let mut from = places[row as usize];
            if walker
                .ahead()
                .any(|corner| Rect::spanning(std::mem::replace(&mut from, corner.at), corner.at).meets(&area))
            {
                self.make_due(row).drop_trip();
            }
        }
    }

    pub fn ordered_walk(&self, row: Row) -> Option<Goal> {
        self.get(row)?.ordered_walk()
    }

    /// Forgets everything the entity was doing.
    pub(super) fn stop(&mut self, row: Row) {
        self.forget_leader(row);
        if self.all.take(row).is_some() {
            self.due.set(row, self.moving.contains(row));
            self.stuck.remove(row);
            self.file(row);
            self.wanderers.remove(row);
            self.resting.remove(row);
        }
    }

    pub(super) fn end_tick(&mut self) {
        recycle(&mut self.begun);
        self.relaid.clear();
    }
}
