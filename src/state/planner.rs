//! The route searches that are under way on one map.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::geometry::Rect;
use crate::ids::Row;
use crate::terrain::{Field, RouteRequest, Search, Walls};

pub(crate) type Ticket = u64;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct RouteJob {
    pub row: Row,
    pub ticket: Ticket,
    pub request: RouteRequest,
    /// The target whose fields it tries first.
    pub shares: Option<Row>,
    /// With no route within the leash, it takes one that leaves it.
    pub is_patient: bool,
    pub retries: u8,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct RouteQueue {
    pub jobs: VecDeque<RouteJob>,
    pub search: Search,
    /// The job that `search` is for, and the version of the walls when it began.
    pub started: Option<(Ticket, u64)>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Planner {
    /// For short searches, longer ones and the longest.
    pub queues: [RouteQueue; 3],
    /// By target, each with how many ticks of walking ago it was used.
    pub fields: BTreeMap<Row, Vec<(Field, u8)>>,
    pub tickets: Ticket,
    /// Steps left in this tick, and spent in it.
    #[serde(skip)]
    pub budget: u32,
    #[serde(skip)]
    pub spent: u64,
}

impl Planner {
    /// For one that comes from a save.
    pub(super) fn is_sound(&self, bounds: Rect, walls: &Walls) -> bool {
        let is_on_map = |job: &RouteJob| bounds.contains(job.request.from) && bounds.contains(job.request.to);
        self.tickets < 1 << 60
            && self
                .queues
                .iter()
                .all(|queue| queue.search.is_sound(walls) && queue.jobs.iter().all(is_on_map))
            && self
                .fields
                .values()
                .flatten()
                .all(|(field, _)| field.is_sound(walls) && bounds.contains(field.goal))
    }
}
