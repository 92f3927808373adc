//! The way in to a running engine, from any thread.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::ThreadId;

use crossbeam_channel::{Sender, bounded};
use parking_lot::Mutex;

use super::Batch;
use crate::engine::Engine;
use crate::error::{Error, ErrorKind, Result};
use crate::ids::{EntityId, Ids, MapId};
use crate::snapshot::{Snapshot, SnapshotReader};

/// Closing it under the lock means that a batch is either refused or sure to be applied.
pub(super) struct Gate {
    /// Or why no more batches are taken.
    pub queue: Result<Sender<(u64, Batch)>>,
    pub sent: u64,
    pub heartbeat: Option<ThreadId>,
}

impl Gate {
    pub fn why_ended(&self) -> Error {
        self.queue
            .as_ref()
            .err()
            .cloned()
            .unwrap_or_else(|| Error::new(ErrorKind::Thread, "the heartbeat thread is gone"))
    }
}

pub(super) type Question = Box<dyn FnOnce(&mut Engine) + Send>;

/// Sends commands to a running engine and loads its snapshots. It is cheap to clone, `Send` and
/// `Sync`. Only [`ask`](Self::ask), and the calls that save, take or put, wait for the engine.
#[derive(Clone)]
pub struct Handle {
    pub(super) ids: Arc<Ids>,
    pub(super) gate: Arc<Mutex<Gate>>,
    pub(super) snapshots: SnapshotReader,
    pub(super) questions: Sender<Question>,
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

    /// Has the heartbeat thread ask the engine something between two ticks, such as [`Engine::explain`] or
    /// [`Engine::route`], and waits for the answer: at most for the tick that is running, however many are
    /// unread. Batches that wait for the next tick do not show. The time it takes can make that tick late.
    ///
    /// # Errors
    /// `Stopped`, or the engine's failure; `Thread` if `question` panics, which the engine survives; `NotNow`
    /// on the heartbeat thread itself.
    pub fn ask<T: Send + 'static>(&self, question: impl FnOnce(&Engine) -> T + Send + 'static) -> Result<T> {
        self.between_ticks(|engine| catch_unwind(AssertUnwindSafe(|| question(engine))))?
            .map_err(|panic| Error::panicked("heartbeat", &*panic))
    }

    /// A panic in it fails the engine, which may be half changed.
    pub(super) fn between_ticks<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut Engine) -> T + Send + 'static,
    ) -> Result<T> {
        if self.gate.lock().heartbeat == Some(std::thread::current().id()) {
            return Err(Error::new(ErrorKind::NotNow, "the heartbeat thread cannot wait for itself"));
        }
        let (reply, answer) = bounded(1);
        _ = self.questions.send(Box::new(move |engine| _ = reply.send(question(engine))));
        answer.recv().map_err(|_| self.gate.lock().why_ended())
    }

    /// As [`Engine::entity_id`].
    pub fn entity_id(&self, bits: u64) -> EntityId {
        EntityId::from_bits(bits, self.ids.engine)
    }

    /// As [`Engine::map_id`].
    pub fn map_id(&self, bits: u64) -> MapId {
        MapId::from_bits(bits, self.ids.engine)
    }

    /// The world at the end of the latest tick, loaded without a lock.
    pub fn snapshot(&self) -> Snapshot {
        self.snapshots.latest()
    }
}
