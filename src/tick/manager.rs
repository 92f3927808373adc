//! The map-manager thread: the hand-off of position checks to it, and the sharing of work with it.
//! With one thread, the same jobs run in place.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use arc_swap::ArcSwap;
use crossbeam_channel::{Receiver, Sender, bounded};
use parking_lot::Mutex;

use super::stage::{Stage, Worker};
use crate::error::{Error, ErrorKind, Result};
use crate::ids::MapSlot;
use crate::index::PositionCheck;
use crate::snapshot::Places;

/// Within a tick the other thread usually answers sooner than a parked thread wakes.
const SPIN_WITHIN_TICK: Duration = Duration::from_micros(400);

/// The checks of one tick. They travel to the manager and back.
#[derive(Default)]
pub(super) struct HandOff {
    pub tick: u64,
    pub checks: Vec<(MapSlot, Box<PositionCheck>)>,
    pub took: Duration,
}

impl HandOff {
    fn run(&mut self, snapshot: &Places) {
        let started = Instant::now();
        log::trace!("tick {}: checking positions on {} maps", self.tick, self.checks.len());
        assert_eq!(snapshot.tick, self.tick, "the hand-off and the snapshot are of one tick");
        for (map, check) in &mut self.checks {
            check.run(self.tick, snapshot.positions(*map));
        }
        self.took = started.elapsed();
        log::trace!(
            "tick {}: {} marks stand",
            self.tick,
            self.checks.iter().map(|(_, it)| it.marks).sum::<u64>()
        );
    }
}

enum Job {
    Check(HandOff),
    /// Take tasks from the stage on the board, if one is still there.
    Help,
}

/// A job, and whether another follows in the same tick.
type Order = (Job, bool);

#[derive(Default)]
struct Board {
    stage: Option<Arc<Stage>>,
    failure: Option<Error>,
}

struct Helper {
    jobs: Option<Sender<Order>>,
    replies: Receiver<HandOff>,
    board: Arc<Mutex<Board>>,
    thread: Option<JoinHandle<()>>,
}

pub(super) struct Manager {
    places: Arc<ArcSwap<Places>>,
    helper: Option<Helper>,
    checked: Option<HandOff>,
}

/// Waits without parking, for a while.
fn spin(mut is_over: impl FnMut() -> bool, most: Duration) {
    let started = Instant::now();
    while !(0..32).any(|_| (std::hint::spin_loop(), is_over()).1) && started.elapsed() < most {
        // Yielding keeps a machine with one free core working.
        thread::yield_now();
    }
}

fn serve(places: &ArcSwap<Places>, board: &Mutex<Board>, jobs: &Receiver<Order>, replies: &Sender<HandOff>) {
    while let Ok((job, more_follows)) = jobs.recv() {
        match job {
            Job::Check(mut hand_off) => {
                hand_off.run(&places.load());
                _ = replies.send(hand_off);
            }
            Job::Help => {
                // The failure is on the board before the stage is let go of.
                let stage = board.lock().stage.clone();
                let work = || while stage.as_ref().is_some_and(|stage| stage.run_next(Worker::Manager)) {};
                if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
                    board.lock().failure = Some(Error::panicked("map-manager", &*panic));
                }
            }
        }
        if more_follows {
            spin(|| !jobs.is_empty(), SPIN_WITHIN_TICK);
        }
    }
}

pub(crate) fn spawn_thread<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<JoinHandle<T>> {
    let spawned = thread::Builder::new().name(format!("ninegrid-{name}")).spawn(work);
    spawned
        .map_err(|error| Error::new(ErrorKind::Thread, format!("the {name} thread could not start: {error}")))
}

impl Manager {
    pub fn new(threads: u8, places: Arc<ArcSwap<Places>>) -> Result<Self> {
        let start = || {
            // The thread owns the only sender of replies, so its death ends any wait for one.
            let ((jobs, inbox), (outbox, replies), board) = (bounded(8), bounded(1), Arc::default());
            let shared = (Arc::clone(&places), Arc::clone(&board));
            let thread = spawn_thread("manager", move || serve(&shared.0, &shared.1, &inbox, &outbox))?;
            Ok(Helper { jobs: Some(jobs), replies, board, thread: Some(thread) })
        };
        Ok(Self { helper: (threads == 2).then(start).transpose()?, places, checked: None })
    }

    pub fn begin_check(&mut self, mut hand_off: HandOff, more_follows: bool) {
        match self.helper.as_ref().and_then(|helper| helper.jobs.as_ref()) {
            // A dead thread is reported by the wait for its reply.
            Some(jobs) if !hand_off.checks.is_empty() => _ = jobs.send((Job::Check(hand_off), more_follows)),
            _ => {
                hand_off.took = Duration::ZERO;
                if !hand_off.checks.is_empty() {
                    hand_off.run(&self.places.load());
                }
                self.checked = Some(hand_off);
            }
        }
    }

    pub fn has_checked(&self) -> bool {
        self.checked.is_some() || self.helper.as_ref().is_some_and(|helper| !helper.replies.is_empty())
    }

    pub fn finish_check(&mut self) -> Result<HandOff> {
        let (None, Some(Helper { replies, thread, .. })) = (&self.checked, &mut self.helper) else {
            return Ok(self.checked.take().unwrap_or_default());
        };
        spin(|| !replies.is_empty(), SPIN_WITHIN_TICK);
        replies.recv().map_err(|_| match thread.take().map(JoinHandle::join) {
            Some(Err(panic)) => Error::panicked("map-manager", &*panic),
            _ => Error::new(ErrorKind::Thread, "the map-manager thread is gone"),
        })
    }

    /// Lets the manager take the stage's tasks too, until [`withdraw`](Self::withdraw).
    pub fn offer(&self, stage: &Arc<Stage>, more_follows: bool) {
        if let Some(Helper { jobs: Some(jobs), board, .. }) = &self.helper {
            board.lock().stage = Some(Arc::clone(stage));
            // With a full queue it is far behind, and the heartbeat does the work alone.
            _ = jobs.try_send((Job::Help, more_follows));
        }
    }

    /// Waits for the task that the manager is at, if any, but never for it to wake.
    pub fn withdraw(&self, stage: &Arc<Stage>) -> Result<()> {
        let Some(Helper { board, .. }) = &self.helper else { return Ok(()) };
        board.lock().stage = None;
        spin(|| Arc::strong_count(stage) == 1, Duration::MAX);
        board.lock().failure.take().map_or(Ok(()), Err)
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.jobs.take();
        self.thread.take().map(JoinHandle::join);
    }
}
