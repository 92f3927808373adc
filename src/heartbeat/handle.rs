//! The way in to a running engine, from any thread.

use std::fmt;
use std::sync::Arc;

use crossbeam_channel::Sender;
use parking_lot::Mutex;

use super::Batch;
use crate::error::{Error, ErrorKind, Result};
use crate::ids::Ids;
use crate::snapshot::{Snapshot, SnapshotReader};

/// Closing it under the lock means that a batch is either refused or sure to be applied.
pub(super) struct Gate {
    /// Or why no more batches are taken.
    pub queue: Result<Sender<(u64, Batch)>>,
    pub sent: u64,
}

/// Sends commands to a running engine and loads its snapshots. It is cheap to clone, `Send` and
/// `Sync`, and never waits for the engine.
#[derive(Clone)]
pub struct Handle {
    pub(super) ids: Arc<Ids>,
    pub(super) gate: Arc<Mutex<Gate>>,
    pub(super) snapshots: SnapshotReader,
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").finish_non_exhaustive()
    }
}

impl Handle {
    /// An empty batch for this engine.
    pub fn batch(&self) -> Batch {
        Batch::new(Arc::clone(&self.ids))
    }

    /// Queues the batch's commands for the next tick, and leaves the batch empty. Returns the number
    /// by which a [`Refusal`](crate::Refusal) names it.
    ///
    /// # Errors
    /// `Full` if [too many](crate::Config::command_queue) batches are waiting; `Stopped`, or the
    /// engine's failure; `InvalidValue` for another engine's batch. The batch keeps its commands.
    pub fn send(&self, batch: &mut Batch) -> Result<u64> {
        if !Arc::ptr_eq(&batch.ids, &self.ids) {
            return Err(Error::new(ErrorKind::InvalidValue, "the batch was made for another engine"));
        }
        let mut gate = self.gate.lock();
        let number = gate.sent + 1;
        let sent = gate
            .queue
            .as_ref()
            .map_err(Error::clone)?
            .try_send((number, std::mem::replace(batch, self.batch())));
        if let Err(refused) = sent {
            *batch = refused.into_inner().1;
            return Err(Error::new(
                ErrorKind::Full,
                "the command queue is full; read ticks and try again, or raise command_queue",
            ));
        }
        gate.sent = number;
        Ok(number)
    }

    /// The world at the end of the latest tick, loaded without a lock.
    pub fn snapshot(&self) -> Snapshot {
        self.snapshots.latest()
    }
}
