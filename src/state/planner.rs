//! The route searches that are under way on one map.

use std::collections::{BTreeMap, VecDeque};

use crate::ids::Row;
use crate::terrain::{Field, RouteRequest, Search};

pub(crate) type Ticket = u64;

#[derive(Clone, Copy)]
pub(crate) struct RouteJob {
    pub row: Row,
    pub ticket: Ticket,
    pub request: RouteRequest,
    /// The target whose fields it tries first.
    pub shares: Option<Row>,
    /// With no route within the leash, it takes one that leaves it.
    pub is_patient: bool,
    pub retries: u8,
    /// It may be taken in stages.
    pub is_far: bool,
}

#[derive(Default)]
pub(crate) struct RouteQueue {
    pub jobs: VecDeque<RouteJob>,
    pub search: Search,
    /// The job that `search` is for, and the version of the walls when it began.
    pub started: Option<(Ticket, u64)>,
}

#[derive(Default)]
pub(crate) struct Planner {
    /// For short searches, longer ones and the longest.
    pub queues: [RouteQueue; 3],
    /// By target, each with how many ticks of walking ago it was used.
    pub fields: BTreeMap<Row, Vec<(Field, u8)>>,
    pub tickets: Ticket,
    /// Steps left in this tick, and spent in it.
    pub budget: u32,
    pub spent: u64,
}
