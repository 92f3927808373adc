//! The threads of an engine, and the queue from which they take a tick's tasks.
//!
//! Worker 0 is the heartbeat, which is whoever runs the tick. Worker 1 is the map manager, and the others only help.
//! Within a tick a worker that has nothing to do spins for a moment, since the next task is usually nearer than the
//! 40 microseconds that waking takes. Between ticks all are parked.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle, Thread};
use std::time::Duration;

use parking_lot::{Mutex, RwLock};

use super::stage::{Lane, Stage, Task};
use crate::clock::Instant;
use crate::error::{Error, ErrorKind, Result};

const SPIN_WITHIN_TICK: Duration = Duration::from_micros(400);

struct Board {
    stage: RwLock<Stage>,
    /// By [`Lane`]; and how long each is, for those who spin.
    lanes: Mutex<[VecDeque<Task>; 4]>,
    lengths: [AtomicUsize; 4],
    maps_left: AtomicUsize,
    /// The last worker that this tick has work enough for.
    last_wanted: AtomicUsize,
    /// A bit for each worker that is parked.
    parked: AtomicU64,
    /// From worker 1 on.
    threads: OnceLock<Vec<Thread>>,
    failure: Mutex<Option<Error>>,
    is_over: AtomicBool,
}

pub(super) struct ThreadPool {
    board: Arc<Board>,
    threads: Vec<JoinHandle<()>>,
}

pub(crate) fn spawn_thread<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<JoinHandle<T>> {
    let spawned = thread::Builder::new().name(format!("ninegrid-{name}")).spawn(work);
    spawned
        .map_err(|error| Error::new(ErrorKind::Thread, format!("the {name} thread could not start: {error}")))
}

/// Waits without parking, for a while.
fn spin(mut is_over: impl FnMut() -> bool, most: Duration) {
    let started = Instant::now();
    while started.elapsed() < most {
        for _ in 0..32 {
            if is_over() {
                return;
            }
            std::hint::spin_loop();
        }
        // Yielding keeps a machine with few free cores working.
        thread::yield_now();
    }
}

impl Board {
    /// The first lane that has a task for a worker.
    fn lane_for(&self, worker: usize) -> Option<usize> {
        let shared =
            if worker <= self.last_wanted.load(SeqCst) { &[Lane::Urgent, Lane::Bulk][..] } else { &[] };
        let own = [Lane::Heartbeat, Lane::Manager].get(worker).into_iter();
        own.chain(shared).map(|&lane| lane as usize).find(|&lane| self.lengths[lane].load(SeqCst) > 0)
    }

    fn is_running(&self) -> bool {
        self.maps_left.load(SeqCst) > 0 && !self.is_over.load(SeqCst)
    }

    /// Wakes the first of these workers that is parked.
    fn wake(&self, workers: u64) {
        let worker = (self.parked.load(SeqCst) & workers).trailing_zeros() as usize;
        if worker < 64
            && self.parked.fetch_and(!(1 << worker), SeqCst) >> worker & 1 == 1
            && let Some(threads) = self.threads.get()
        {
            threads[worker - 1].unpark();
        }
    }

    /// Each that wakes finds a task and wakes the next, so that no one pays for them all.
    fn wake_if_needed(&self) {
        if self.lengths[Lane::Manager as usize].load(SeqCst) > 0 {
            self.wake(0b10);
        }
        if [Lane::Urgent, Lane::Bulk].iter().any(|&lane| self.lengths[lane as usize].load(SeqCst) > 0) {
            self.wake(u64::MAX >> (63 - self.last_wanted.load(SeqCst)));
        }
    }

    fn add(&self, tasks: &mut Vec<(Lane, Task)>) {
        let is_alone = self.threads.get().is_none_or(Vec::is_empty);
        let mut lanes = self.lanes.lock();
        for (lane, task) in tasks.drain(..) {
            let lane = if is_alone && lane == Lane::Manager { Lane::Heartbeat } else { lane };
            lanes[lane as usize].push_back(task);
        }
        for (length, lane) in self.lengths.iter().zip(&*lanes) {
            length.store(lane.len(), SeqCst);
        }
    }

    /// Does one task, if there is one for this worker. `later` is room for those that follow from it.
    fn run_next(&self, worker: usize, later: &mut Vec<(Lane, Task)>) -> bool {
        let Some(lane) = self.lane_for(worker) else { return false };
        if self.is_over.load(SeqCst) {
            return false;
        }
        let task = {
            let tasks = &mut self.lanes.lock()[lane];
            // From opposite ends, each mostly gets what it had a tick ago, and has in its cache.
            let task = if lane == Lane::Bulk as usize && worker.is_multiple_of(2) {
                tasks.pop_back()
            } else {
                tasks.pop_front()
            };
            self.lengths[lane].store(tasks.len(), SeqCst);
            task
        };
        let Some(task) = task else { return true };
        self.wake_if_needed();
        match catch_unwind(AssertUnwindSafe(|| self.stage.read().run(task, worker, later))) {
            Ok(ends_map) if later.is_empty() => {
                if ends_map {
                    self.maps_left.fetch_sub(1, SeqCst);
                }
            }
            Ok(_) => {
                self.add(later);
                self.wake_if_needed();
            }
            Err(panic) => {
                self.failure.lock().get_or_insert(Error::panicked(
                    ["heartbeat", "map-manager", "helper"][worker.min(2)],
                    &*panic,
                ));
                self.is_over.store(true, SeqCst);
            }
        }
        true
    }

    fn serve(&self, worker: usize) {
        let mut later = Vec::new();
        while !self.is_over.load(SeqCst) {
            while self.run_next(worker, &mut later) {}
            if worker <= self.last_wanted.load(SeqCst) {
                spin(|| self.lane_for(worker).is_some() || !self.is_running(), SPIN_WITHIN_TICK);
            }
            // A task that is added after this finds the bit set.
            self.parked.fetch_or(1 << worker, SeqCst);
            if self.lane_for(worker).is_none() && !self.is_over.load(SeqCst) {
                thread::park();
            }
            self.parked.fetch_and(!(1 << worker), SeqCst);
        }
    }
}

impl ThreadPool {
    pub fn new(workers: usize, stage: Stage) -> Result<Self> {
        let board = Board {
            stage: RwLock::new(stage),
            lanes: Mutex::default(),
            lengths: Default::default(),
            maps_left: AtomicUsize::new(0),
            last_wanted: AtomicUsize::new(0),
            parked: AtomicU64::new(0),
            threads: OnceLock::new(),
            failure: Mutex::new(None),
            is_over: AtomicBool::new(false),
        };
        let mut thread_pool = Self { board: Arc::new(board), threads: Vec::new() };
        for worker in 1..workers {
            let board = Arc::clone(&thread_pool.board);
            thread_pool
                .threads
                .push(spawn_thread(if worker == 1 { "manager" } else { "helper" }, move || {
                    board.serve(worker)
                })?);
        }
        thread_pool
            .board
            .threads
            .get_or_init(|| thread_pool.threads.iter().map(|it| it.thread().clone()).collect());
        Ok(thread_pool)
    }

    /// Nobody else has it between two runs.
    pub fn stage(&self) -> &RwLock<Stage> {
        &self.board.stage
    }

    /// Runs the first task of each map, and all that follow from them, with at most so many helpers.
    pub fn run(&self, tasks: &mut Vec<(Lane, Task)>, helpers: usize) -> Result<()> {
        let board = &*self.board;
        board.maps_left.store(tasks.len(), SeqCst);
        board.last_wanted.store(helpers.min(self.threads.len()), SeqCst);
        board.add(tasks);
        if helpers > 0 {
            board.wake(0b10);
        }
        while board.is_running() {
            if !board.run_next(0, tasks) {
                spin(|| board.lane_for(0).is_some() || !board.is_running(), Duration::MAX);
            }
        }
        // After a failure, this waits for the tasks that are under way.
        drop(board.stage.write());
        match board.failure.lock().take() {
            Some(failure) => Err(failure),
            None => Ok(()),
        }
    }
}

impl Drop for ThreadPool {
    fn drop(&mut self) {
        self.board.is_over.store(true, SeqCst);
        for thread in self.threads.iter() {
            thread.thread().unpark();
        }
        for thread in self.threads.drain(..) {
            _ = thread.join();
        }
    }
}
