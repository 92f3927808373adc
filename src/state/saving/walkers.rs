//! Walkers and their route searches in a save.

use std::cmp::Reverse;

use serde::de::IgnoredAny;

use super::row_set;
use crate::error::{Error, Result, ensure};
use crate::geometry::{Goal, Rect};
use crate::ids::{Row, Time};
use crate::mirror::{Mirror, mirror};
use crate::state::duty::Pcg32;
use crate::state::planner::RouteQueue;
use crate::state::{
    Duty, Entities, Errand, Facing, Following, Leg, Mission, Planner, RouteJob, Trip, Walker, Walkers,
};
use crate::stored;
use crate::terrain::Search;

mirror! {
    struct Following { leader, offset, seen, place, goal, is_in_place, stuck_since }
    enum Trip { Ready, Going, Waiting(ticket), Blocked(walls), Pausing(until), Resting }
    struct Mission { errand, goal, aimed }
    struct Leg { from, to, starts, arrives, is_link }
    struct RouteJob { row, ticket, request, is_patient, retries }
}

impl Mirror for Errand {
    type Stored = stored::Errand;

    fn store(&self) -> stored::Errand {
        match *self {
            Self::Pursue { target, centre, spot, is_screened } => {
                stored::Errand::Pursue { target, centre, _spot: IgnoredAny, stand: spot, is_screened }
            }
            Self::Look { at, centre } => stored::Errand::Look { at: at.store(), centre },
            Self::Return(home, facing) => stored::Errand::Return(home.store(), facing.store()),
            Self::Flee { from, source, centre, until } => {
                stored::Errand::Flee { from, source, centre, until }
            }
            Self::Walk(to) => stored::Errand::Walk(to.store()),
            Self::Wait => stored::Errand::Wait,
        }
    }

    fn load(stored: stored::Errand) -> Self {
        match stored {
            stored::Errand::Pursue { target, centre, stand, is_screened, .. } => {
                Self::Pursue { target, centre, spot: stand, is_screened }
            }
            stored::Errand::Look { at, centre } => Self::Look { at: Goal::load(at), centre },
            stored::Errand::Return(home, facing) => Self::Return(Goal::load(home), Facing(facing)),
            stored::Errand::Flee { from, source, centre, until } => {
                Self::Flee { from, source, centre, until }
            }
            stored::Errand::Walk(to) => Self::Walk(Goal::load(to)),
            stored::Errand::Wait => Self::Wait,
        }
    }
}

impl Mirror for Facing {
    type Stored = [f64; 2];

    fn store(&self) -> [f64; 2] {
        self.0
    }

    fn load(stored: [f64; 2]) -> Self {
        Self(stored)
    }
}

impl Mirror for Goal {
    type Stored = stored::Goal;

    fn store(&self) -> stored::Goal {
        self.z.map_or(stored::Goal::Flat(self.at), |z| stored::Goal::High(self.or_at(z)))
    }

    fn load(stored: stored::Goal) -> Self {
        match stored {
            stored::Goal::Flat(at) => at.into(),
            stored::Goal::High(point) => point.into(),
        }
    }
}

fn pack(&Goal { at, z }: &Goal) -> stored::Corner {
    (at, z)
}

fn unpack((at, z): stored::Corner) -> Goal {
    Goal { at, z }
}

impl Mirror for Duty {
    type Stored = stored::Duty;

    fn store(&self) -> stored::Duty {
        match *self {
            Self::None | Self::Follow(_) => stored::Duty::None,
            Self::Path { ref waypoints, next } => {
                stored::Duty::Path { waypoints: waypoints.iter().map(pack).collect(), next: next as u64 }
            }
            Self::Wander { centre, radius, stream: Pcg32 { state, increment } } => stored::Duty::Wander {
                centre,
                radius,
                stream: [state.to_le_bytes(), increment.to_le_bytes()],
            },
            Self::Walk(ref to) => stored::Duty::Walk(pack(to)),
        }
    }

    fn load(stored: stored::Duty) -> Self {
        match stored {
            stored::Duty::None => Self::None,
            stored::Duty::Path { waypoints, next } => {
                Self::Path { waypoints: waypoints.into_iter().map(unpack).collect(), next: next as usize }
            }
            stored::Duty::Wander { centre, radius, stream: [state, increment] } => {
                let stream =
                    Pcg32 { state: u64::from_le_bytes(state), increment: u64::from_le_bytes(increment) };
                Self::Wander { centre, radius, stream }
            }
            stored::Duty::Walk(to) => Self::Walk(unpack(to)),
        }
    }
}

impl Mirror for Planner {
    type Stored = stored::Planner;

    fn store(&self) -> stored::Planner {
        let Self { queues, tickets, debt, budget: _, spent: _ } = self;
        let queue = |RouteQueue { jobs, search, started }: &RouteQueue| stored::RouteQueue {
            jobs: jobs.iter().map(Mirror::store).collect(),
            started: started.map(|(ticket, walls)| (ticket, walls, search.store())),
        };
        stored::Planner { queues: queues.each_ref().map(queue), tickets: *tickets, debt: *debt }
    }

    fn load(stored::Planner { queues, tickets, debt }: stored::Planner) -> Self {
        let queue = |stored::RouteQueue { jobs, started }| {
            let (started, search) = started.map(|(ticket, walls, search)| ((ticket, walls), search)).unzip();
            RouteQueue {
                jobs: Vec::load(jobs).into(),
                search: search.map(Search::load).unwrap_or_default(),
                started,
            }
        };
        Self { queues: queues.map(queue), tickets, debt, budget: 0, spent: 0 }
    }
}

impl Walker {
    /// But for its mission, its leader and its links.
    fn store(&self, row: Row) -> stored::Walker {
        let &Self { ref duty, mission: _, trip, ref route, checked, failures, told_blocked, was_pushed } =
            self;
        let route = route.iter().map(|corner| pack(&corner.goal)).collect();
        stored::Walker {
            row,
            duty: duty.store(),
            trip: trip.store(),
            route,
            checked,
            failures,
            told_blocked,
            was_pushed,
        }
    }

    fn load(stored: stored::Walker) -> Self {
        let stored::Walker { row: _, duty, trip, route, checked, failures, told_blocked, was_pushed } =
            stored;
        let route = route.into_iter().map(|corner| unpack(corner).into()).collect();
        Self {
            duty: Duty::load(duty),
            mission: None,
            trip: Trip::load(trip),
            route,
            checked,
            failures,
            told_blocked,
            was_pushed,
        }
    }
}

impl Walkers {
    pub(super) fn store(&self) -> stored::Walkers {
        let Self { all, moving, legs, due, stuck, blocked, planner, streams, .. } = self;
        let Self { fleeing: _, following: _, leaders: _, led: _, .. } = self;
        let Self {
            pursuing: _, wanderers: _, resting: _, grazing: _, alarms: _, begun: _, relaid: _, ..
        } = self;
        let mut packed = stored::Packed::default();
        let mut missions = Vec::new();
        let mut followers = Vec::new();
        let mut links = Vec::new();
        for (row, walker) in all.iter() {
            let Some(walker) = walker else { continue };
            packed.push(&walker.store(row));
            if let Some(mission) = &walker.mission {
                missions.push((row, mission.store()));
            }
            if let Duty::Follow(following) = &walker.duty {
                followers.push((row, following.store()));
            }
            for (index, _) in (0..).zip(&walker.route).filter(|(_, corner)| corner.is_link) {
                links.push((row, index));
            }
        }
        stored::Walkers {
            steppers: Vec::new(),
            packed,
            missions,
            followers,
            links,
            legs: moving.iter().map(|row| (row, legs.value(row).store())).collect(),
            active: due.iter().collect(),
            stuck: stuck.iter().collect(),
            blocked: blocked.iter().map(|area| area.corners()).collect(),
            _planner: IgnoredAny,
            searches: planner.as_deref().map(Mirror::store),
            streams: *streams,
        }
    }

    /// `now` is the time of the coming tick.
    pub(super) fn load(stored: stored::Walkers, entities: &Entities, now: Time) -> Result<Self> {
        let stored::Walkers {
            steppers,
            packed,
            mut missions,
            followers,
            links,
            legs,
            active,
            stuck,
            blocked,
            searches,
            streams,
            ..
        } = stored;
        let mut all = packed.unpack().map_err(Error::damaged_save)?;
        for (row, stepper) in steppers {
            let (walker, mission) = stepper.upgrade(row, now);
            all.push(walker);
            missions.extend(mission.map(|mission| (row, mission)));
        }
        let mut walkers = Self {
            planner: searches.map(|planner| Box::new(Planner::load(planner))),
            blocked: blocked.into_iter().map(Rect::from_corners).collect(),
            streams,
            ..Self::default()
        };
        for walker in all {
            let row = walker.row;
            ensure(entities.is_taken(row), "the walkers")?;
            let walker = Walker::load(walker);
            walkers.wanderers.set(row, matches!(walker.duty, Duty::Wander { .. }));
            walkers.resting.set(row, walker.trip == Trip::Resting);
            if let Trip::Pausing(until) = walker.trip
                && until != Time::MAX
            {
                walkers.alarms.push(Reverse((until, row)));
            }
            *walkers.all.entry(row) = Some(walker);
        }
        for (row, mission) in missions {
            ensure(walkers.get(row).is_some(), "the walkers")?;
            walkers.all.entry(row).get_or_insert_default().mission = Some(Box::new(Mission::load(mission)));
            walkers.file(row);
        }
        for (row, following) in followers {
            let following = Following::load(following);
            ensure(walkers.get(row).is_some() && entities.is_taken(following.leader), "the followers")?;
            ensure(walkers.leader_of(row).is_none(), "the followers")?;
            walkers.note_leader(row, following.leader);
            walkers.all.entry(row).get_or_insert_default().duty = Duty::Follow(Box::new(following));
            walkers.file(row);
        }
        for (row, index) in links {
            let walker = walkers.all.get_mut(row).and_then(Option::as_mut);
            let corner = walker.and_then(|walker| walker.route.get_mut(index as usize));
            corner.ok_or_else(|| Error::damaged_save("a link is not in its route"))?.is_link = true;
        }
        for (row, leg) in legs.unpack().map_err(Error::damaged_save)? {
            ensure(entities.is_taken(row), "the walkers")?;
            walkers.moving.insert(row);
            *walkers.legs.entry(row) = Leg::load(leg);
        }
        walkers.grazing.extend(&walkers.moving);
        walkers.due = row_set(&active, |row| entities.is_taken(row), "the walkers")?;
        walkers.stuck = row_set(&stuck, |row| walkers.get(row).is_some(), "the walkers")?;
        Ok(walkers)
    }
}
