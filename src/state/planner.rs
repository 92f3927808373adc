//! The route searches that are under way on one map.

use std::collections::VecDeque;

use crate::ids::Row;
use crate::terrain::{RouteRequest, Search};

pub(crate) type Ticket = u64;

#[derive(Clone, Copy)]
pub(crate) struct RouteJob {
    pub row: Row,
    pub ticket: Ticket,
    pub request: RouteRequest,
    /// With no route within the leash, it takes one that leaves it.
    pub is_patient: bool,
    pub retries: u8,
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
    pub tickets: Ticket,
    /// Steps that earlier ticks spent beyond their budgets.
    pub debt: u64,
    /// Steps left in this tick, and spent in it.
    pub budget: u32,
    pub spent: u64,
}
