//! Walkers and their route searches in a save.

use super::row_set;
use crate::each::Each;
use crate::error::{Result, ensure};
use crate::geometry::Goal;
use crate::mirror::{Mirror, mirror};
use crate::state::duty::Pcg32;
use crate::state::planner::RouteQueue;
use crate::state::{Duty, Entities, Errand, Facing, Leg, Planner, RouteJob, Trip, Walker, Walkers};
use crate::stored;
use crate::terrain::Search;

mirror! {
    struct Walker { at, duty, errand, trip, route, stages, target_at, told_blocked, was_pushed }
    enum Errand { Pursue { target, centre, spot, is_screened }, Look { at, centre }, Return(home, facing), Wait }
    enum Trip { None, Waiting(ticket), Routed(walls), Going(leg), Blocked(walls), Pausing(ticks) }
    struct Leg { from, to, z, heading, length, done, checked }
    struct RouteJob { row, ticket, request, shares, is_patient, retries, is_far }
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

impl Mirror for Duty {
    type Stored = stored::Duty;

    fn store(&self) -> stored::Duty {
        match *self {
            Self::None => stored::Duty::None,
            Self::Path(ref path) => stored::Duty::Path {
                waypoints: path.waypoints.iter().map(Mirror::store).collect(),
                next: path.next as u64,
            },
            Self::Wander { centre, radius, stream: Pcg32 { state, increment } } => {
                stored::Duty::Wander { centre, radius, stream: (state, increment) }
            }
            Self::Walk(to) => stored::Duty::Walk(to.store()),
        }
    }

    fn load(stored: stored::Duty) -> Self {
        match stored {
            stored::Duty::None => Self::None,
            stored::Duty::Path { waypoints, next } => {
                Self::path(Vec::<Goal>::load(waypoints).into(), next as usize)
            }
            stored::Duty::Wander { centre, radius, stream: (state, increment) } => {
                Self::Wander { centre, radius, stream: Pcg32 { state, increment } }
            }
            stored::Duty::Walk(to) => Self::Walk(Goal::load(to)),
        }
    }
}

impl Mirror for Planner {
    type Stored = stored::Planner;

    fn store(&self) -> stored::Planner {
        let Self { queues, fields, tickets, budget: _, spent: _ } = self;
        let queue = |RouteQueue { jobs, search, started }: &RouteQueue| stored::RouteQueue {
            jobs: jobs.iter().map(Mirror::store).collect(),
            started: started.map(|(ticket, walls)| (ticket, walls, search.store())),
        };
        let fields = fields.iter().map(|(&target, fields)| (target, fields.store())).collect();
        stored::Planner { queues: queues.each_ref().each(queue), fields, tickets: *tickets }
    }

    fn load(stored::Planner { queues, fields, tickets }: stored::Planner) -> Self {
        let queue = |stored::RouteQueue { jobs, started }| {
            let (started, search) = started.map(|(ticket, walls, search)| ((ticket, walls), search)).unzip();
            RouteQueue {
                jobs: Vec::load(jobs).into(),
                search: search.map(Search::load).unwrap_or_default(),
                started,
            }
        };
        let fields = fields.into_iter().map(Mirror::load).collect();
        Self { queues: queues.each(queue), fields, tickets, budget: 0, spent: 0 }
    }
}

impl Walkers {
    pub(super) fn store(&self) -> stored::Walkers {
        let Self { all, active, stuck, planner, streams } = self;
        stored::Walkers {
            all: all.iter().filter_map(|(row, walker)| Some((row, walker.as_ref()?.store()))).collect(),
            active: active.iter().collect(),
            stuck: stuck.iter().collect(),
            planner: planner.as_deref().map(Mirror::store),
            streams: *streams,
        }
    }

    pub(super) fn load(stored: stored::Walkers, entities: &Entities) -> Result<Self> {
        let planner = stored.planner.map(|planner| Box::new(Planner::load(planner)));
        let mut walkers = Self { planner, streams: stored.streams, ..Self::default() };
        for (row, walker) in stored.all {
            ensure(entities.is_taken(row), "the walkers")?;
            *walkers.all.entry(row) = Some(Box::new(Walker::load(walker)));
        }
        walkers.active = row_set(&stored.active, |row| walkers.get(row).is_some(), "the walkers")?;
        walkers.stuck = row_set(&stored.stuck, |row| walkers.get(row).is_some(), "the walkers")?;
        Ok(walkers)
    }
}
