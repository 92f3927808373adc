//! The engine on a heartbeat thread of its own.
//!
//! The thread waits in two places only, for the clock and for room in the tick queue, and a stop
//! interrupts both. It answers questions in both. Senders never wait at all. So no way of sending,
//! reading or stopping deadlocks.

mod batch;
mod handle;
mod saving;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub use batch::Batch;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, select_biased};
pub use handle::Handle;
use handle::{Gate, Question};
use parking_lot::Mutex;

use crate::engine::Engine;
use crate::error::{Error, ErrorKind, Result};
use crate::event::Sightline;
use crate::snapshot::Tick;
use crate::tick::{Veto, spawn_thread};

type SentVeto = Box<dyn FnMut(&Sightline) -> bool + Send>;

/// Keeps deadlines representable at absurdly low tick rates.
const LONGEST_PERIOD: f64 = 1e9;

/// An engine that ticks by itself, made by [`Engine::start`].
///
/// Ticks arrive in order, and none is ever dropped: when [too many](crate::Config::tick_queue) are
/// unread, the engine waits. Dropping this stops the engine and discards the unread ticks.
pub struct Heartbeat {
    handle: Handle,
    ticks: Receiver<Tick>,
    /// Dropping it is the signal to stop.
    running: Option<Sender<()>>,
    thread: Option<JoinHandle<(Vec<Tick>, Engine)>>,
}

/// What [`Heartbeat::stop`] leaves.
#[derive(Debug)]
#[non_exhaustive]
pub struct Stopped {
    /// The ticks not yet read, in order.
    pub unread: Vec<Tick>,
    /// Why the engine had failed, if it had.
    pub failure: Option<Error>,
}

impl Engine {
    /// Moves the engine to a heartbeat thread of its own, which ticks at
    /// [`Config::tick_rate`](crate::Config::tick_rate), the first time at once.
    ///
    /// A beat that starts late is counted in [`Counters::overruns`](crate::Counters::overruns) and
    /// logged. The lost time is not made up, so lateness never builds.
    ///
    /// # Errors
    /// `Thread` if the thread cannot start, or the error of an engine that has failed. `NotNow` if a monster has
    /// [`ask_host`](crate::EntityDef::ask_host); a later command that would give one that is refused.
    pub fn start(self) -> Result<Heartbeat> {
        self.start_asking(None)
    }

    /// Like [`start`](Self::start), with each tick run by [`tick_with`](Self::tick_with).
    ///
    /// # Errors
    /// As for [`start`](Self::start).
    pub fn start_with(self, is_clear: impl FnMut(&Sightline) -> bool + Send + 'static) -> Result<Heartbeat> {
        self.start_asking(Some(Box::new(is_clear)))
    }

    fn start_asking(mut self, veto: Option<SentVeto>) -> Result<Heartbeat> {
        self.check_can_tick(veto.is_some())?;
        self.world.has_no_host = veto.is_none();
        let config = &self.world.config;
        let (queue, batches) = bounded(config.command_queue);
        let (outbox, ticks) = bounded(config.tick_queue);
        let (running, stop) = bounded(0);
        let gate = Arc::new(Mutex::new(Gate { queue: Ok(queue), sent: 0, heartbeat: None }));
        // With no room, a question is either answered or never handed over.
        let (asking, questions) = bounded(0);
        let handle = Handle {
            ids: Arc::clone(&self.ids),
            gate: Arc::clone(&gate),
            snapshots: self.snapshots(),
            questions: asking,
        };
        let mut heartbeat_loop = HeartbeatLoop {
            engine: self,
            veto,
            gate,
            batches,
            outbox,
            stop,
            questions,
            next_batch: 1,
            undelivered: Vec::new(),
        };
        let thread = spawn_thread("heartbeat", move || {
            heartbeat_loop.gate.lock().heartbeat = Some(std::thread::current().id());
            let outcome = catch_unwind(AssertUnwindSafe(|| heartbeat_loop.run()));
            if let Err(failure) = outcome.unwrap_or_else(|panic| Err(Error::panicked("heartbeat", &*panic))) {
                heartbeat_loop.engine.fail(&failure);
                heartbeat_loop.gate.lock().queue = Err(failure);
            }
            heartbeat_loop.engine.world.has_no_host = false;
            (heartbeat_loop.undelivered, heartbeat_loop.engine)
        })?;
        Ok(Heartbeat { handle, ticks, running: Some(running), thread: Some(thread) })
    }
}

/// The heartbeat thread's side.
struct HeartbeatLoop {
    engine: Engine,
    veto: Option<SentVeto>,
    gate: Arc<Mutex<Gate>>,
    batches: Receiver<(u64, Batch)>,
    outbox: Sender<Tick>,
    stop: Receiver<()>,
    questions: Receiver<Question>,
    next_batch: u64,
    undelivered: Vec<Tick>,
}

impl HeartbeatLoop {
    fn run(&mut self) -> Result<()> {
        let period = Duration::from_secs_f64((1.0 / self.engine.world.config.tick_rate).min(LONGEST_PERIOD));
        let mut due = Instant::now();
        let first = self.engine.world.tick;
        while self.wait_until(due) {
            let tick = self.beat()?;
            if !self.deliver(&tick) {
                self.undelivered.push(tick);
                break;
            }
            due += period;
            if let Some(late) = Instant::now().checked_duration_since(due) {
                self.engine.ticker.overruns += 1;
                let overruns = self.engine.ticker.overruns;
                let level = if overruns.is_power_of_two() { log::Level::Warn } else { log::Level::Debug };
                log::log!(level, "tick {} starts {late:?} late (overrun {overruns})", tick.number() + 1);
                due += late;
            }
        }
        self.gate.lock().queue = Err(Error::new(ErrorKind::Stopped, "the heartbeat has stopped"));
        let was_handed_over = self.engine.world.tick > first && self.engine.world.has_changes();
        if was_handed_over || !self.batches.is_empty() {
            let last = self.beat()?;
            self.undelivered.push(last);
        }
        Ok(())
    }

    /// Returns false on a stop. Even when it is late, one question is answered, so none waits for ever.
    fn wait_until(&mut self, due: Instant) -> bool {
        loop {
            select_biased! {
                recv(self.stop) -> _ => return false,
                recv(self.questions) -> question => if let Ok(ask) = question { ask(&mut self.engine) },
                default(due.saturating_duration_since(Instant::now())) => {}
            }
            if Instant::now() >= due {
                return true;
            }
        }
    }

    /// Returns false on a stop.
    fn deliver(&mut self, tick: &Tick) -> bool {
        loop {
            select_biased! {
                send(self.outbox, tick.clone()) -> _ => return true,
                recv(self.stop) -> _ => return false,
                recv(self.questions) -> question => if let Ok(ask) = question { ask(&mut self.engine) },
            }
        }
    }

    fn beat(&mut self) -> Result<Tick> {
        let started = Instant::now();
        let first = self.next_batch;
        // Only those already waiting, so that eager senders cannot hold the tick up.
        for (number, batch) in self.batches.try_iter().take(self.batches.len()) {
            batch.carry_out(number, &mut self.engine);
            self.next_batch = number + 1;
        }
        let report = &mut self.engine.ticker.report;
        report.batches = first..self.next_batch;
        report.timings.commands = started.elapsed();
        self.engine.tick_asking(self.veto.as_deref_mut().map(|veto| veto as &mut Veto))
    }
}

impl Heartbeat {
    /// A handle for sending commands and loading snapshots.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Waits for the next tick.
    ///
    /// # Errors
    /// The engine's failure, once the ticks before it have been read.
    pub fn recv(&self) -> Result<Tick> {
        self.ticks.recv().map_err(|_| self.why_ended())
    }

    /// Waits at most `timeout` for the next tick; with zero, only looks.
    ///
    /// # Errors
    /// As for [`recv`](Self::recv).
    pub fn recv_timeout(&self, timeout: Duration) -> Result<Option<Tick>> {
        match self.ticks.recv_timeout(timeout) {
            Ok(tick) => Ok(Some(tick)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(self.why_ended()),
        }
    }

    /// Stops the engine and joins its threads. If accepted batches are still waiting, or
    /// something was taken or put since the latest tick, one last tick gives their events.
    pub fn stop(self) -> Stopped {
        self.stop_and_take().0
    }

    /// Like [`stop`](Self::stop), and gives the engine back, to be ticked, saved or started again. One that had
    /// failed stays failed. Handles of this run do not serve a later one.
    pub fn stop_and_take(mut self) -> (Stopped, Engine) {
        let (undelivered, engine) = self.join().expect("the thread catches its panics, and is joined once");
        let failure = Some(self.why_ended()).filter(|error| error.kind() != ErrorKind::Stopped);
        (Stopped { unread: self.ticks.try_iter().chain(undelivered).collect(), failure }, engine)
    }

    fn why_ended(&self) -> Error {
        self.handle.gate.lock().why_ended()
    }

    fn join(&mut self) -> Option<(Vec<Tick>, Engine)> {
        self.running.take();
        self.thread.take().and_then(|thread| thread.join().ok())
    }
}

impl Drop for Heartbeat {
    fn drop(&mut self) {
        self.join();
    }
}

impl fmt::Debug for Heartbeat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Heartbeat").field("unread", &self.ticks.len()).finish_non_exhaustive()
    }
}
