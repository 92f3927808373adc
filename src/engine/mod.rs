//! The engine: what a host owns, commands and ticks.

mod beat;
mod commands;
mod questions;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::behaviour::Behaviour;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::ids::Ids;
use crate::lanes::Kernel;
use crate::manager::{Manager, Stage};
use crate::movement::Movement;
use crate::reference::Reference;
use crate::sight::{PositionCheck, Sight};
use crate::snapshot::{Publisher, Report, SnapshotReader, Tick};
use crate::view::View;
use crate::world::World;

/// A world of maps and entities, and the means to advance it.
///
/// The thread that calls [`tick`](Self::tick) is the heartbeat thread; or [`start`](Self::start)
/// gives the engine one of its own. Commands are checked and applied at once, in order, and show in
/// the events of the next tick. A refused command changes nothing.
///
/// A tick that returns an error fails the engine: every later call returns that same error.
/// Dropping the engine joins its map-manager thread.
pub struct Engine {
    pub(crate) world: World,
    pub(crate) ids: Arc<Ids>,
    /// Being filled for the next tick.
    pub(crate) report: Report,
    pub(crate) overruns: u64,
    failure: Option<Error>,
    kernel: Kernel,
    movement: Movement,
    behaviour: Behaviour,
    sight: Sight,
    stage: Arc<Stage>,
    manager: Manager,
    /// The hand-off, while the manager does not have it.
    check: Option<Box<PositionCheck>>,
    publisher: Publisher,
    reference: Option<Reference>,
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine")
            .field("next_tick", &self.world.tick)
            .field("failure", &self.failure)
            .finish_non_exhaustive()
    }
}

impl Engine {
    /// An engine with no maps.
    ///
    /// # Errors
    /// `InvalidValue` for a bad setting; `Thread` if the map-manager thread cannot start.
    pub fn new(config: Config) -> Result<Self> {
        config.check()?;
        let (ids, kernel) = (Arc::new(Ids::new()), Kernel::new(config.vector_kernel));
        log::debug!("new engine: {} threads, {} kernel", config.threads, kernel.name());
        let world = World::new(config, ids.engine);
        let publisher = Publisher::new(&world);
        Ok(Self {
            manager: Manager::new(&world.config, Arc::clone(&publisher.positions))?,
            reference: world.config.verify.then(Reference::default),
            stage: Arc::new(Stage { world: World::default(), view: View::new(kernel) }),
            sight: Sight::new(kernel),
            report: Report::default(),
            overruns: 0,
            failure: None,
            movement: Movement::default(),
            behaviour: Behaviour::default(),
            check: None,
            world,
            ids,
            kernel,
            publisher,
        })
    }

    /// Advances everything that walks, decides sight and view, and lets chasers decide.
    ///
    /// # Errors
    /// `TooManyPairs` past [`Config::max_pairs`], `Mismatch` from [`Config::verify`], and `Thread` if
    /// either thread panicked. Each fails the engine for good.
    pub fn tick(&mut self) -> Result<Tick> {
        self.check_sound()?;
        let outcome = catch_unwind(AssertUnwindSafe(|| self.beat()))
            .unwrap_or_else(|panic| Err(Error::panicked("heartbeat", &*panic)));
        outcome.inspect_err(|error| {
            self.failure = Some(error.clone());
            // Leaves no entity for the short path of `move_to` to find.
            self.world = World::default();
        })
    }

    /// A way for other threads to load the latest snapshot.
    pub fn snapshots(&self) -> SnapshotReader {
        self.publisher.reader.clone()
    }

    /// The instructions in use: `"avx512"`, `"avx2"`, `"simd128"` or `"scalar"`; later releases
    /// may add more.
    pub fn kernel(&self) -> &'static str {
        self.kernel.name()
    }

    pub(crate) fn check_sound(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }
}
