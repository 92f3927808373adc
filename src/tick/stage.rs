//! A tick as tasks, and which has to wait for which.
//!
//! Maps share nothing, so a small one's tick is one task. A large one's is split:
//!
//! ```text
//!        +- Regroup - Check - Scan, Scan, ... - Confirm -+
//! Walk --+                                               +-- Settle
//!        +- Index ----------- Serve, Serve, ... ---------+
//! ```
//!
//! No two tasks that can run at once write the same thing, and their results are put in order afterwards. So the events
//! are the same however a tick is split, and whichever thread takes which task.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::clock::Instant;

use parking_lot::Mutex;

use super::map_tick::{MapTick, Step, WorkerScratch};
use crate::ids::MapSlot;
use crate::simd::Kernel;
use crate::state::World;

/// Who may take a task. Those of the first two lanes are the roles of the two threads, on the busiest map.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lane {
    Heartbeat,
    Manager,
    /// Others wait for it.
    Urgent,
    Bulk,
}

#[derive(Clone)]
pub(super) enum Job {
    Whole,
    Walk,
    Regroup,
    Check,
    Scan(usize),
    Confirm,
    Index,
    /// The viewers in these chunks of rows.
    Serve(Range<u32>),
    Settle,
}

pub(super) struct Task {
    /// The map's place among those that the tick visits.
    pub turn: usize,
    pub job: Job,
    /// The longest run of tasks that had to come before it.
    pub chain: Duration,
}

pub(super) struct Stage {
    /// The engine lends its world for a tick, and that lends each map to its [`MapTick`].
    pub world: World,
    pub kernel: Kernel,
    /// By map.
    pub ticks: Vec<Option<Box<MapTick>>>,
    /// The maps that this tick visits, and the turn of the busiest.
    pub visited: Vec<MapSlot>,
    pub busiest: usize,
    /// By worker.
    pub scratches: Vec<Mutex<WorkerScratch>>,
}

impl Stage {
    pub fn new(kernel: Kernel, workers: usize) -> Self {
        let scratches = std::iter::repeat_with(Mutex::default).take(workers).collect();
        Self {
            world: World::default(),
            kernel,
            ticks: Vec::new(),
            visited: Vec::new(),
            busiest: 0,
            scratches,
        }
    }

    pub fn tick_of(&self, slot: MapSlot) -> Option<&MapTick> {
        self.ticks.get(usize::from(slot))?.as_deref()
    }

    pub fn step<'a>(&'a self, turn: usize, scratch: &'a mut WorkerScratch) -> Step<'a> {
        let slot = self.visited[turn];
        let tick = self.tick_of(slot).expect("a map that is visited has its tick");
        Step { world: &self.world, kernel: self.kernel, slot, turn, tick, scratch, lap: Instant::now() }
    }

    /// Adds the tasks that can now begin to `later`. Returns whether this was its map's last.
    pub fn run(&self, Task { turn, job, chain }: Task, worker: usize, later: &mut Vec<(Lane, Task)>) -> bool {
        let scratch = &mut *self.scratches[worker].lock();
        let mut step = self.step(turn, scratch);
        let started = step.lap;
        let MapTick { scanned, judged, work, .. } = step.tick;
        let own = |lane| if turn == self.busiest { lane } else { Lane::Urgent };
        let mut then = |lane, job| later.push((lane, Task { turn, job, chain }));
        let mut joins = None;
        match job {
            Job::Whole => step.whole(),
            Job::Walk => {
                step.walk();
                judged.expect(2);
                then(own(Lane::Heartbeat), Job::Regroup);
                then(Lane::Urgent, Job::Index);
            }
            Job::Regroup if step.regroup() => then(own(Lane::Manager), Job::Check),
            Job::Regroup | Job::Check => {
                let parts = step.check();
                scanned.expect(parts + 1);
                for part in 0..parts {
                    then(Lane::Urgent, Job::Scan(part));
                }
                joins = Some((scanned, own(Lane::Heartbeat), Job::Confirm));
            }
            Job::Scan(part) => {
                step.scan(part);
                joins = Some((scanned, own(Lane::Heartbeat), Job::Confirm));
            }
            Job::Confirm => step.confirm(),
            Job::Index => step.index(|chunks| {
                judged.expect(1);
                then(Lane::Bulk, Job::Serve(chunks));
            }),
            Job::Serve(ref chunks) => step.serve(chunks.clone()),
            Job::Settle => step.settle(),
        }
        if matches!(job, Job::Confirm | Job::Index | Job::Serve(_)) {
            joins = Some((judged, own(Lane::Heartbeat), Job::Settle));
        }
        let took = step.lap.duration_since(started);
        work.fetch_add(took.as_nanos() as u64, Relaxed);
        for (_, task) in later.iter_mut() {
            task.chain += took;
        }
        if let Some((join, lane, job)) = joins
            && let Some(chain) = join.arrive(chain + took)
        {
            later.push((lane, Task { turn, job, chain }));
        }
        scratch.timings.chain = scratch.timings.chain.max(chain + took);
        matches!(job, Job::Whole | Job::Settle)
    }
}
