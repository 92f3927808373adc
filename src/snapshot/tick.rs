//! One finished tick, as the host reads it.

use std::fmt;

use super::Snapshot;
use crate::error::Error;
use crate::event::{Alert, Events, ViewBatch};
use crate::stats::{Counters, Timings};

/// The events of one tick, and the world at its end.
///
/// A tick is owned, `Send` and cheap to clone, so the host can command the engine while it reads.
/// Dropping it hands its buffers back for reuse.
#[derive(Clone)]
pub struct Tick(pub(super) Snapshot);

impl Tick {
    /// Ticks count from 1.
    pub fn number(&self) -> u64 {
        self.0.tick()
    }

    /// What monsters noticed and did, and what befell walkers. An observer's alerts stand together,
    /// its ends before its begins.
    #[inline]
    pub fn alerts(&self) -> impl ExactSizeIterator<Item = &Alert> {
        self.events().alerts.iter()
    }

    /// One batch for each player whose client has something to delete or create.
    #[inline]
    pub fn views(&self) -> impl Iterator<Item = ViewBatch<'_>> {
        self.events().views()
    }

    /// Commands sent through a [`Handle`](crate::Handle) that this tick refused.
    pub fn refusals(&self) -> impl ExactSizeIterator<Item = &Refusal> {
        self.0.0.report.refusals.iter()
    }

    /// The world at the end of this tick, however far the engine has gone on since.
    pub fn snapshot(&self) -> &Snapshot {
        &self.0
    }

    /// How long its phases took.
    pub fn timings(&self) -> &Timings {
        &self.0.0.report.timings
    }

    /// How large the world and the work were.
    pub fn counters(&self) -> &Counters {
        &self.0.0.report.counters
    }

    #[inline]
    pub(crate) fn events(&self) -> &Events {
        &self.0.0.report.events
    }
}

impl fmt::Debug for Tick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let views: Vec<_> = self.views().collect();
        f.debug_struct("Tick")
            .field("number", &self.number())
            .field("alerts", &self.events().alerts)
            .field("views", &views)
            .finish_non_exhaustive()
    }
}

/// A command of a [`Batch`](crate::Batch) that could not be carried out. The rest of the batch was.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// The number that [`Handle::send`](crate::Handle::send) returned.
    pub batch: u64,
    /// The command's place in the batch, from 0.
    pub index: usize,
    /// What the same call on an [`Engine`](crate::Engine) would have returned.
    pub error: Error,
}
