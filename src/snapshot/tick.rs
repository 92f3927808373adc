//! One finished tick, as the host reads it.

use std::fmt;

use super::{Report, Snapshot, UpdateBatch, ViewBatch};
use crate::error::{Error, ErrorKind, Result};
use crate::event::Alert;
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
        self.report().alerts.iter()
    }

    /// One batch for each player whose client has something to delete or create. Those of players that
    /// were removed come first, so a client can go on with a new player in the same tick.
    #[inline]
    pub fn views(&self) -> impl Iterator<Item = ViewBatch<'_>> {
        let places = &*self.0.0.places;
        self.report().views.batches().map(move |changes| ViewBatch { changes, places })
    }

    /// One batch for each player whose client must be sent a new place: that of an entity which it
    /// knew before the tick, still knows, and which moved or turned. A map's
    /// [`update_rings`](crate::MapDef::update_rings) and [`update_limit`](crate::MapDef::update_limit) put some off to a
    /// later tick.
    ///
    /// # Errors
    /// `NotEnabled` without [`Config::updates`](crate::Config::updates).
    #[inline]
    pub fn updates(&self) -> Result<impl Iterator<Item = UpdateBatch<'_>>> {
        let published = &*self.0.0;
        let views = &self.report().views;
        if !published.has_updates {
            return Err(Error::new(
                ErrorKind::NotEnabled,
                "this query needs the engine's setting `updates` to be on",
            ));
        }
        let parts = views.parts().iter().filter_map(|part| Some((published.places.map(part.map)?, part)));
        Ok(parts.flat_map(|(places, part)| {
            views.updates_in(part).map(move |(viewer, subjects)| UpdateBatch { places, viewer, subjects })
        }))
    }

    /// The [numbers](crate::Handle::send) of the batches that this tick applied. Each batch up to `end - 1`
    /// shows in it. Without [`start`](crate::Engine::start), the range is empty.
    pub fn batches(&self) -> std::ops::Range<u64> {
        self.report().batches.clone()
    }

    /// Commands sent through a [`Handle`](crate::Handle) that this tick refused.
    pub fn refusals(&self) -> impl ExactSizeIterator<Item = &Refusal> {
        self.report().refusals.iter()
    }

    /// The world at the end of this tick, however far the engine has gone on since.
    pub fn snapshot(&self) -> &Snapshot {
        &self.0
    }

    /// How long its phases took.
    pub fn timings(&self) -> &Timings {
        &self.report().timings
    }

    /// How large the world and the work were.
    pub fn counters(&self) -> &Counters {
        &self.report().counters
    }

    #[inline]
    fn report(&self) -> &Report {
        &self.0.0.report
    }
}

impl fmt::Debug for Tick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let views: Vec<_> = self.views().collect();
        f.debug_struct("Tick")
            .field("number", &self.number())
            .field("alerts", &self.report().alerts)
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
