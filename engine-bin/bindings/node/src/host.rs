//! An engine, and what is kept beside it between calls.

use std::sync::{Mutex, MutexGuard, TryLockError};

use ninegrid::{Engine, EntityId, Pose, Tick};

use crate::events::Tables;
use crate::failure::{Failure, Outcome, Result, guard};
use crate::ground::Grounds;

pub struct Host {
    pub engine: Engine,
    pub grounds: Grounds,
    pub latest: Option<Tick>,
    pub tables: Tables,
    pub moves: Vec<(EntityId, Pose)>,
    /// Of the latest answer that was entities or ids.
    pub numbers: Vec<f64>,
}

/// Refuses a call from a callback, one after a panic, and one after `close`.
pub struct Guarded(Mutex<Option<Host>>);

impl Guarded {
    pub fn new(mut engine: Engine, grounds: Grounds) -> Self {
        ninegrid::calls::keep_warnings(&mut engine);
        Self(Mutex::new(Some(Host {
            engine,
            grounds,
            latest: None,
            tables: Tables::default(),
            moves: Vec::new(),
            numbers: Vec::new(),
        })))
    }

    fn enter(&self) -> Outcome<MutexGuard<'_, Option<Host>>> {
        self.0.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Failure("busy", "a callback cannot call the engine".into()),
            TryLockError::Poisoned(_) => Failure("panic", "an earlier call panicked".into()),
        })
    }

    pub fn with<T>(&self, call: impl FnOnce(&mut Host) -> Outcome<T>) -> Result<T> {
        guard(|| {
            call(self.enter()?.as_mut().ok_or_else(|| Failure("stopped", "the engine is closed".into()))?)
        })
    }

    pub fn close(&self) -> Result<()> {
        self.0.clear_poison();
        guard(|| self.enter().map(|mut host| *host = None))
    }
}
