//! The map-manager thread and the hand-off to it. With one thread, the same jobs run in place.

use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use arc_swap::ArcSwap;
use crossbeam_channel::{Receiver, Sender, bounded};

use crate::config::Config;
use crate::error::{Error, ErrorKind, Result};
use crate::sight::{MapManager, PositionCheck};
use crate::snapshot::Positions;
use crate::view::{View, Worker};
use crate::world::World;

/// Within a tick the other thread usually answers sooner than a parked thread wakes.
const SPIN_WITHIN_TICK: Duration = Duration::from_micros(400);

/// What both threads read while they share the view work.
pub(crate) struct Stage {
    /// The engine lends its world for that span.
    pub world: World,
    pub view: View,
}

pub(crate) enum Job {
    Check { check: Box<PositionCheck>, view_follows: bool },
    View(Arc<Stage>),
}

pub(crate) enum Reply {
    Checked(Box<PositionCheck>),
    /// The manager has let go of the stage.
    Viewed,
}

pub(crate) enum Manager {
    InPlace {
        marker: Box<MapManager>,
        positions: Arc<ArcSwap<Positions>>,
        checked: Option<Box<PositionCheck>>,
    },
    Thread {
        jobs: Option<Sender<Job>>,
        replies: Receiver<Reply>,
        thread: Option<JoinHandle<()>>,
    },
}

fn receive_soon<T>(receiver: &Receiver<T>) -> Option<T> {
    let started = Instant::now();
    while receiver.is_empty() && started.elapsed() < SPIN_WITHIN_TICK {
        // Yielding rather than spinning keeps a machine with one free core working.
        thread::yield_now();
    }
    receiver.recv().ok()
}

fn serve(
    mut marker: MapManager,
    positions: &ArcSwap<Positions>,
    jobs: &Receiver<Job>,
    replies: &Sender<Reply>,
) {
    let mut expects_job = false;
    while let Some(job) = if expects_job { receive_soon(jobs) } else { jobs.recv().ok() } {
        expects_job = matches!(job, Job::Check { view_follows: true, .. });
        let reply = match job {
            Job::Check { mut check, .. } => {
                marker.run(&mut check, &positions.load_full());
                Reply::Checked(check)
            }
            Job::View(stage) => {
                while stage.view.run_next(&stage.world, Worker::Manager) {}
                Reply::Viewed
            }
        };
        if replies.send(reply).is_err() {
            return;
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
    pub fn new(config: &Config, positions: Arc<ArcSwap<Positions>>) -> Result<Self> {
        let marker = MapManager::new(config.planted);
        if config.threads == 1 {
            return Ok(Self::InPlace { marker: Box::new(marker), positions, checked: None });
        }
        // A tick has at most two jobs, so neither side ever blocks on sending. The thread owns the
        // only sender of replies, so its death ends any wait for one.
        let ((jobs, inbox), (outbox, replies)) = (bounded(2), bounded(2));
        let thread = spawn_thread("manager", move || serve(marker, &positions, &inbox, &outbox))?;
        Ok(Self::Thread { jobs: Some(jobs), replies, thread: Some(thread) })
    }

    pub fn has_thread(&self) -> bool {
        matches!(self, Self::Thread { .. })
    }

    pub fn send(&mut self, job: Job) {
        match (self, job) {
            (Self::InPlace { marker, positions, checked }, Job::Check { mut check, .. }) => {
                marker.run(&mut check, &positions.load_full());
                *checked = Some(check);
            }
            // A dead thread is reported by the wait for its reply.
            (Self::Thread { jobs: Some(jobs), .. }, job) => _ = jobs.send(job),
            _ => {}
        }
    }

    pub fn has_replied(&self) -> bool {
        match self {
            Self::InPlace { .. } => true,
            Self::Thread { replies, .. } => !replies.is_empty(),
        }
    }

    /// Replies come in the order of the jobs.
    pub fn reply(&mut self) -> Result<Reply> {
        match self {
            Self::InPlace { checked, .. } => Ok(checked.take().map_or(Reply::Viewed, Reply::Checked)),
            Self::Thread { replies, thread, .. } => {
                receive_soon(replies).ok_or_else(|| match thread.take().map(JoinHandle::join) {
                    Some(Err(panic)) => Error::panicked("map-manager", &*panic),
                    _ => Error::new(ErrorKind::Thread, "the map-manager thread is gone"),
                })
            }
        }
    }
}

impl Drop for Manager {
    fn drop(&mut self) {
        if let Self::Thread { jobs, thread, .. } = self {
            jobs.take();
            thread.take().map(JoinHandle::join);
        }
    }
}
