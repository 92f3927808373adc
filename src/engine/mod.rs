//! The engine: what a host owns, commands and ticks.

mod commands;
mod explaining;
mod limited;
mod queries;
mod questions;
mod recording;
mod replay;
mod saving;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub use replay::Replay;
pub use saving::{Arrival, retag};

use crate::error::{Error, Result};
use crate::event::Sightline;
use crate::ids::Ids;
use crate::recording::Recorder;
use crate::settings::Config;
use crate::snapshot::{SnapshotReader, Tick};
use crate::state::{World, nobody_to_ask};
use crate::tick::{Ticker, Veto};

/// A world of maps and entities, and the means to advance it.
///
/// The thread that calls [`tick`](Self::tick) is the heartbeat thread; or [`start`](Self::start)
/// gives the engine one of its own. Commands are checked and applied at once, in order, and show in
/// the events of the next tick. A refused command changes nothing.
///
/// Once the engine has [failed](Self::tick), every later call that can fail returns that same error, but for
/// [`save_recording`](Self::save_recording). Dropping the engine joins its threads.
pub struct Engine {
    pub(crate) world: World,
    pub(crate) ids: Arc<Ids>,
    pub(crate) ticker: Ticker,
    pub(crate) recorder: Option<Box<Recorder>>,
    failure: Option<Error>,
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
    /// `InvalidValue` for a bad setting; `Thread` if a thread cannot start.
    pub fn new(config: Config) -> Result<Self> {
        let config = config.checked()?;
        let ids = Ids::new(Default::default());
        Self::around(World::new(config, ids.engine), ids)
    }

    fn around(world: World, ids: Ids) -> Result<Self> {
        Ok(Self {
            ticker: Ticker::new(&world)?,
            ids: Arc::new(ids),
            recorder: Recorder::new(&world.config),
            failure: None,
            world,
        })
    }

    /// Advances everything that walks, decides sight and view, and lets chasers decide.
    ///
    /// # Errors
    /// `NotNow` if a monster has [`ask_host`](crate::EntityDef::ask_host), which needs
    /// [`tick_with`](Self::tick_with); then nothing has changed. `Mismatch` from [`Config::verify`], and `Thread`
    /// if a thread panicked; those two fail the engine for good.
    pub fn tick(&mut self) -> Result<Tick> {
        self.tick_asking(None)
    }

    /// Like [`tick`](Self::tick), for a host with a collision mesh of its own. `is_clear` is asked about each pair
    /// of a monster with [`ask_host`](crate::EntityDef::ask_host), live or not, that passes every other rule.
    /// For sight, `false` counts as a screen between the two.
    ///
    /// It is asked on this thread, at most once a tick for a pair, in an order that the commands alone decide.
    ///
    /// # Errors
    /// As for [`tick`](Self::tick). A panic in `is_clear` fails the engine too.
    pub fn tick_with(&mut self, mut is_clear: impl FnMut(&Sightline) -> bool) -> Result<Tick> {
        self.tick_asking(Some(&mut is_clear))
    }

    pub(crate) fn tick_asking(&mut self, veto: Option<&mut Veto>) -> Result<Tick> {
        self.check_can_tick(veto.is_some())?;
        let Some(mut recorder) = self.recorder.take() else { return self.run(veto) };
        let outcome = self.run_recorded(&mut recorder, veto);
        self.recorder = Some(recorder);
        outcome
    }

    fn run(&mut self, veto: Option<&mut Veto>) -> Result<Tick> {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.ticker.run(&mut self.world, &self.ids, veto)))
            .unwrap_or_else(|panic| Err(Error::panicked("heartbeat", &*panic)));
        if let Err(error) = &outcome {
            self.fail(error);
        }
        outcome
    }

    pub(crate) fn check_can_tick(&self, has_veto: bool) -> Result<()> {
        self.check_sound()?;
        if !has_veto && self.world.needs_host() { Err(nobody_to_ask()) } else { Ok(()) }
    }

    pub(crate) fn fail(&mut self, error: &Error) {
        self.failure = Some(error.clone());
        // Leaves no entity for the short path of `move_to` to find.
        self.world = World::default();
    }

    /// A way for other threads to load the latest snapshot.
    pub fn snapshots(&self) -> SnapshotReader {
        self.ticker.publisher.reader.clone()
    }

    /// The instructions in use: `"avx512"`, `"avx2"`, `"simd128"` or `"scalar"`; later releases
    /// may add more.
    pub fn kernel(&self) -> &'static str {
        self.ticker.kernel().name()
    }

    /// Throws every index away, for the next tick to build again. No event changes.
    #[doc(hidden)]
    pub fn rebuild_indexes(&mut self) {
        for slot in self.world.maps().map(|(slot, _)| slot).collect::<Vec<_>>() {
            self.ticker.forget_map(slot);
            self.world.map_mut(slot);
        }
    }

    /// The world, unless the engine has failed.
    fn sound(&mut self) -> Result<&mut World> {
        self.check_sound()?;
        Ok(&mut self.world)
    }

    #[inline]
    pub(crate) fn check_sound(&self) -> Result<()> {
        match &self.failure {
            Some(failure) => Err(failure.clone()),
            None => Ok(()),
        }
    }
}
