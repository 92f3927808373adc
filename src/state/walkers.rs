//! Everything that the engine walks on one map, and how far each has got.

use std::sync::Arc;

use super::duty::{Duty, distance};
use super::entities::Facing;
use super::planner::{Planner, Ticket};
use crate::each::Each;
use crate::geometry::{Goal, Point, flat, widen, with_z};
use crate::ids::{Row, Time};
use crate::store::{BitSet, Paged, prefetch};
use crate::terrain::{Terrain, Walls};

/// What a fight has a walker do in place of its duty.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Errand {
    /// Routes keep within its leash of `centre`. With `spot`, it makes for that offset from the target. It goes
    /// on past its reach while the host says that the line `is_screened`.
    Pursue { target: Row, centre: Point, spot: Option<Point>, is_screened: bool },
    /// To where it last sensed its target, within its leash of a centre; or to a noise.
    Look { at: Goal, centre: Option<Point> },
    /// To its home, where at a post it faces as it did.
    Return(Goal, Facing),
    /// It stands.
    Wait,
}

#[derive(Clone, Copy)]
pub(crate) struct Leg {
    pub from: [f64; 2],
    pub to: Point,
    /// Of its end, on a route that the ground has given.
    pub z: Option<f32>,
    pub heading: [f64; 2],
    pub length: f64,
    pub done: f64,
    /// The version of the walls under which it is known to be clear.
    pub checked: u64,
}

#[derive(Default)]
pub(crate) enum Trip {
    #[default]
    None,
    Waiting(Ticket),
    /// Between legs, on a route that was found under this version of the walls.
    Routed(u64),
    Going(Leg),
    /// No route under this version of the walls.
    Blocked(u64),
    /// Stands for so many more ticks.
    Pausing(Time),
}

#[derive(Default)]
pub(crate) struct Walker {
    /// Finer than the published position, so that slow walkers get somewhere on far maps.
    pub at: [f64; 2],
    pub duty: Duty,
    pub errand: Option<Errand>,
    pub trip: Trip,
    /// The waypoints after the current leg, last first.
    pub route: Vec<Goal>,
    /// Of a long walk: where this stage ends and those after it, last first.
    pub stages: Vec<Point>,
    /// Where a pursuit leads.
    pub target_at: Goal,
    /// It has reported that its path is blocked, and has not moved since.
    pub told_blocked: bool,
    /// Since it asked for its route, which so may not start where it stands.
    pub was_pushed: bool,
}

impl Walker {
    pub fn begin_leg(&mut self, Goal { at: to, z }: Goal, walls: &Walls) {
        self.told_blocked = false;
        let length = distance(self.at, widen(to));
        let heading = [0, 1]
            .each(|axis| if length > 0.0 { (f64::from(to[axis]) - self.at[axis]) / length } else { 0.0 });
        self.trip =
            Trip::Going(Leg { from: self.at, to, z, heading, length, done: 0.0, checked: walls.version });
    }

    pub fn drop_trip(&mut self) {
        self.trip = Trip::None;
        self.stages.clear();
    }

    /// The corners that it has yet to pass, as far as it knows them.
    pub fn ahead(&self) -> impl Iterator<Item = Goal> {
        let (leg, corners) = match &self.trip {
            Trip::Going(leg) => (Some(Goal { at: leg.to, z: leg.z }), &self.route[..]),
            Trip::Routed(_) => (None, &self.route[..]),
            _ => (None, &[][..]),
        };
        let stages = self.stages.iter().rev().skip(usize::from(leg.is_some() || !corners.is_empty()));
        leg.into_iter().chain(corners.iter().rev().copied()).chain(stages.map(|&at| at.into()))
    }

    fn set_duty(&mut self, duty: Duty) {
        self.duty = duty;
        self.told_blocked = false;
        if self.errand.is_none() {
            self.drop_trip();
        }
    }

    fn set_errand(&mut self, errand: Option<Errand>) {
        let old = std::mem::replace(&mut self.errand, errand);
        // A new spot by the same target is no reason to drop a route to it.
        let without_spot = |errand| match errand {
            Some(Errand::Pursue { target, centre, .. }) => {
                Some(Errand::Pursue { target, centre, spot: None, is_screened: false })
            }
            other => other,
        };
        if without_spot(old) != without_spot(errand) {
            self.drop_trip();
        }
    }
}

#[derive(Default)]
pub(crate) struct Walkers {
    pub all: Paged<Option<Box<Walker>>>,
    /// Have somewhere to go. Only these are visited in a tick.
    pub active: BitSet,
    /// On a path with no route to the next waypoint, until a wall changes.
    pub stuck: BitSet,
    pub planner: Option<Box<Planner>>,
    /// The engine's seed when the map was made, and how many wander streams the map has begun.
    pub streams: (u64, u64),
}

impl Walkers {
    pub fn get(&self, row: Row) -> Option<&Walker> {
        self.all.get(row)?.as_deref()
    }

    /// Starts loading a walker. Each is an allocation of its own, so the processor cannot guess the next.
    #[inline]
    pub fn prefetch(&self, row: Row) {
        if let Some(Walker { at, duty, errand, trip, route, target_at, .. }) = self.get(row) {
            prefetch(at);
            prefetch(duty);
            prefetch(errand);
            prefetch(trip);
            prefetch(route);
            prefetch(target_at);
        }
    }

    /// Sets an entity that stands at `at` going.
    fn rouse(&mut self, row: Row, at: Point) -> &mut Walker {
        self.active.insert(row);
        self.stuck.remove(row);
        self.all.entry(row).get_or_insert_with(|| Box::new(Walker { at: widen(at), ..Walker::default() }))
    }

    /// Applies the path or wander that a def names, and takes up a change of `looped`.
    pub(super) fn assign(&mut self, row: Row, at: Point, path: Option<Arc<[Goal]>>, wander: Option<f32>) {
        let duty = match (path, wander) {
            (Some(waypoints), _) if !waypoints.is_empty() => Duty::path(waypoints, 0),
            (_, Some(radius)) if radius > 0.0 => {
                self.streams.1 += 1;
                Duty::wander(at, radius, self.streams)
            }
            _ if self.get(row).is_none() => return,
            (None, None) => return self.active.insert(row),
            _ => Duty::None,
        };
        self.rouse(row, at).set_duty(duty);
    }

    pub(super) fn walk(&mut self, row: Row, at: Point, to: Goal) {
        let walker = self.rouse(row, at);
        walker.set_errand(None);
        walker.set_duty(Duty::Walk(to));
    }

    /// Sets the duty aside for an errand; or, with none, goes on with it.
    pub fn send(&mut self, row: Row, at: Point, errand: Option<Errand>) {
        self.rouse(row, at).set_errand(errand);
    }

    /// Has a walker that was put elsewhere go on from there, by the same way if that is still open.
    pub(super) fn displace(&mut self, row: Row, to: [f32; 3], terrain: &Terrain) {
        if self.get(row).is_some() {
            let walker = self.rouse(row, flat(to));
            walker.at = widen(flat(to));
            walker.was_pushed = true;
            match walker.trip {
                Trip::Going(Leg { to: at, z, .. })
                    if !terrain.is_off_floor(to)
                        && terrain.is_straight(to, with_z(at, z.unwrap_or(to[2]))) =>
                {
                    walker.begin_leg(Goal { at, z }, terrain.walking())
                }
                Trip::Going(_) | Trip::Blocked(_) => walker.trip = Trip::None,
                _ => {}
            }
        }
    }

    /// Has a walker that the host has been moving start afresh.
    pub(super) fn set_down(&mut self, row: Row, at: Point) {
        if self.get(row).is_some() {
            let walker = self.rouse(row, at);
            walker.at = widen(at);
            walker.drop_trip();
        }
    }

    pub(super) fn unstick(&mut self) {
        self.active.extend(&self.stuck);
        self.stuck.clear();
    }

    /// Has everyone who is on the way ask for a route again.
    pub(super) fn reroute(&mut self) {
        for row in self.active.iter() {
            let walker = self.all.entry(row).as_deref_mut();
            walker
                .into_iter()
                .filter(|it| matches!(it.trip, Trip::Going(_) | Trip::Routed(_)))
                .for_each(Walker::drop_trip);
        }
    }

    pub fn is_on_ordered_walk(&self, row: Row) -> bool {
        self.get(row).is_some_and(|walker| matches!(walker.duty, Duty::Walk(_)))
    }

    /// Forgets everything the entity was doing.
    pub(super) fn stop(&mut self, row: Row) {
        self.all.take(row);
        self.active.remove(row);
        self.stuck.remove(row);
    }
}
