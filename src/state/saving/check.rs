//! Whether the parts of a map that comes from a save fit one another.

use crate::error::{Result, ensure};
use crate::event::EntityKind;
use crate::geometry::Goal;
use crate::ids::{Pair, Row, Time, is_time};
use crate::limits::{self, MAX_COORDINATE, MAX_NESTING};
use crate::state::families::Mount;
use crate::state::planner::RouteQueue;
use crate::state::{
    Curiosity, Duty, Errand, Leg, Map, Mission, Planner, RouteJob, Sighting, Stance, Trip, Walker,
};

impl Map {
    /// `now` is the time of its coming tick.
    pub(super) fn check_loaded(&self, now: Time) -> Result<()> {
        ensure(is_time(self.clock) && !(self.removed && self.entities.population() > 0), "the maps")?;
        ensure(self.has_sound_families(), "the attachments")?;
        ensure(self.has_sound_pairs(), "the pairs")?;
        ensure(is_time(now) && self.has_sound_walkers(now), "the walkers")?;
        ensure(self.has_sound_fights(), "the fights")
    }

    fn has_sound_families(&self) -> bool {
        self.families.mounts().all(|(child, Mount { parent, offset })| {
            self.is_here(child)
                && self.is_here(parent)
                && self.families.ancestors(child).nth(MAX_NESTING).is_none()
                && offset.iter().all(|along| along.abs() <= MAX_COORDINATE)
        })
    }

    fn is_row(&self, row: Row) -> bool {
        row < self.entities.rows()
    }

    fn is_here(&self, row: Row) -> bool {
        self.is_row(row) && self.entities.is_here(row)
    }

    fn is_goal(&self, Goal { at, z }: Goal) -> bool {
        self.bounds.contains(at) && z.is_none_or(|z| z.abs() <= MAX_COORDINATE)
    }

    fn has_sound_pairs(&self) -> bool {
        let entities = &self.entities;
        let directives = &self.directives;
        let is_pair = |&(observer, subject): &Pair| self.is_row(observer) && self.is_row(subject);
        let is_live = |&(observer, subject): &Pair| entities.is_taken(observer) && entities.is_taken(subject);
        self.sightings.iter().all(|(pair, record)| {
            is_live(pair)
                && match (entities.body(pair.0).kind, *record) {
                    (EntityKind::Monster, Sighting::Spotted(since)) => since.is_none_or(is_time),
                    (EntityKind::Monster, Sighting::Suspected(_))
                    | (EntityKind::Object, Sighting::Inside) => true,
                    _ => false,
                }
        }) && directives.answers.iter().all(|(pair, answer)| is_live(pair) && is_time(answer.given))
            && directives
                .threat
                .iter()
                .all(|(pair, threat)| self.sightings.contains_key(pair) && (0.0..=f64::MAX).contains(threat))
            && directives.nudged.keys().chain(directives.shunned.keys()).all(is_pair)
            && directives.blind.iter().all(|(&row, ticks)| self.is_row(row) && is_time(ticks.start))
    }

    fn has_sound_walkers(&self, now: Time) -> bool {
        let walkers = &self.walkers;
        let is_place = |at: [f32; 3]| self.is_goal(at.into());
        let is_sound_mission = |&Mission { errand, goal, .. }: &Mission| match errand {
            Errand::Pursue { target, spot, .. } => {
                self.is_row(target) && spot.is_none_or(is_place) && goal.at.iter().all(|it| it.is_finite())
            }
            Errand::Look { at, .. } | Errand::Walk(at) => self.is_goal(at),
            Errand::Flee { from, source, centre, .. } => {
                from.is_none_or(|from| self.is_row(from))
                    && self.bounds.contains(source)
                    && self.bounds.contains(centre)
            }
            Errand::Return(home, facing) => self.is_goal(home) && facing.is_unit(),
            Errand::Wait => true,
        };
        let is_sound = |row: Row, walker: &Walker| {
            let duty = match &walker.duty {
                Duty::None => true,
                Duty::Path { waypoints, next } => {
                    let last = waypoints.len()
                        - usize::from(
                            !walker.route.is_empty() && walker.mission.is_none() && !waypoints.is_empty(),
                        );
                    !waypoints.is_empty() && *next <= last && waypoints.iter().all(|&at| self.is_goal(at))
                }
                Duty::Wander { centre, radius, .. } => {
                    self.bounds.contains(*centre) && limits::length("wander", *radius).is_ok()
                }
                Duty::Walk(to) => self.is_goal(*to),
                Duty::Follow(it) => {
                    self.is_here(it.leader)
                        && limits::point("offset", it.offset).is_ok()
                        && it.seen.is_none_or(|seen| self.bounds.contains(seen) && is_place(it.place))
                        && (it.goal == Goal::default() || self.is_goal(it.goal))
                        && it.stuck_since.is_none_or(is_time)
                }
            };
            let trip = match walker.trip {
                Trip::Going => walkers.moving.contains(row) && !walker.route.is_empty(),
                Trip::Resting => {
                    walkers.wanderers.contains(row) && self.def.wake_radius != Some(f32::INFINITY)
                }
                _ => true,
            };
            self.is_here(row)
                && duty
                && trip
                && walker.mission.as_deref().is_none_or(is_sound_mission)
                && walker.ahead().all(|at| self.is_goal(at))
        };
        let is_sound_leg = |Leg { from, to, starts, arrives, .. }| {
            is_place(from)
                && is_place(to)
                && starts <= (now - 1) as f64
                && starts > -1e18
                && arrives > (now - 1) as f64
                && arrives < 1e18
        };
        walkers.all.iter().all(|(row, walker)| walker.as_ref().is_none_or(|it| is_sound(row, it)))
            && walkers.moving.iter().all(|row| is_sound_leg(walkers.legs.value(row)))
            && walkers.streams.1 < 1 << 60
            && walkers.planner.as_deref().is_none_or(|planner| self.is_sound_planner(planner))
    }

    fn is_sound_planner(&self, planner: &Planner) -> bool {
        let bounds = self.bounds;
        let walls = self.terrain.walking();
        let is_on_map = |job: &RouteJob| {
            bounds.contains(job.request.from)
                && bounds.contains(job.request.to)
                && limits::length("size", job.request.size).is_ok()
                && job.request.leash.is_none_or(|(centre, leash)| bounds.contains(centre) && leash >= 0.0)
                && job.request.heights.iter().chain([&job.request.reach]).all(|it| it.is_finite())
        };
        let is_sound = |queue: &RouteQueue| {
            (queue.started.is_none() || queue.search.is_sound(walls)) && queue.jobs.iter().all(is_on_map)
        };
        planner.tickets < 1 << 60 && planner.debt < 1 << 60 && planner.queues.iter().all(is_sound)
    }

    fn has_sound_fights(&self) -> bool {
        let fights = &self.fights;
        let is_taken = |row| self.entities.is_taken(row);

        fights.chasers.iter().all(|(row, chaser)| {
            chaser.pending.taunt_ticks >= 0
                && chaser.pending.target.is_none_or(|target| self.is_row(target))
                && chaser.spared.iter().all(|&subject| chaser.has_spotted(subject))
                && chaser.spotted.keys().all(|&subject| self.sightings.contains_key(&(row, subject)))
                && chaser.pursuit().is_none_or(|it| {
                    is_taken(it.target)
                        && self.is_goal(it.last_seen)
                        && it.spot.is_none_or(|spot| self.is_goal(spot.at.into()))
                        && [it.searches_since, it.waits_since, it.stalls_since, it.called, it.beyond_since]
                            .into_iter()
                            .flatten()
                            .all(is_time)
                })
                && chaser.home.is_none_or(|(home, facing)| self.is_goal(home) && facing.is_unit())
                && match chaser.stance {
                    Stance::Curious(Curiosity::Going(at)) => self.is_goal(at),
                    Stance::Curious(Curiosity::Staying(since)) => is_time(since),
                    _ => true,
                }
        }) && fights
            .calls
            .iter()
            .all(|(&helper, call)| [helper, call.target, call.caller].into_iter().all(|row| self.is_row(row)))
            && fights.last_calls.iter().all(|call| is_taken(call.caller) && is_taken(call.target))
            && fights.noises.iter().all(|noise| {
                self.bounds.contains([noise.at[0], noise.at[1]])
                    && noise.by.is_none_or(is_taken)
                    && limits::length("radius", noise.radius).is_ok()
            })
    }
}
