//! Route searches under each map's own budget of steps per tick.
//!
//! A search starts in the quick queue. One that outgrows it starts over in the slow queue, which
//! has a budget of its own, so that a hopeless search never holds up a chase round a corner.

use crate::ids::Row;
use crate::state::{Planner, RouteJob as Job, RouteQueue as Queue, Ticket, Walker};
use crate::store::Paged;
use crate::terrain::{Progress, RouteRequest, Walls};

const QUICK_STEPS_PER_TICK: u32 = 3072;
const SLOW_STEPS_PER_TICK: u32 = 2048;
const LONGEST_QUICK_SEARCH: u32 = 1024;
/// How often "no route" is distrusted because a wall changed during the search.
const RETRIES: u8 = 2;

impl Queue {
    /// Works on `job` as far as the budget and `most` steps in all allow.
    fn work(&mut self, job: &Job, walls: &Walls, most: u32) -> (Progress, u64) {
        let (mut progress, mut steps_before) = (Progress::Searching, self.search.steps);
        let began_under = match self.started {
            Some((ticket, version)) if ticket == job.ticket => version,
            _ => {
                (progress, steps_before) = (self.search.start(walls, &job.request), 0);
                walls.version
            }
        };
        if matches!(progress, Progress::Searching) {
            progress = self.search.resume(
                walls,
                &job.request,
                self.budget.min(most.saturating_sub(self.search.steps)),
            );
        }
        self.started = matches!(progress, Progress::Searching).then_some((job.ticket, began_under));
        self.budget = self.budget.saturating_sub(self.search.steps - steps_before);
        (progress, began_under)
    }
}

impl Planner {
    /// Searches at once if the budget allows; otherwise the walker gets its answer in a later tick.
    pub fn request(&mut self, row: Row, walls: &Walls, request: RouteRequest) -> (Ticket, Progress) {
        self.tickets += 1;
        let job = Job { row, ticket: self.tickets, request, retries: 0 };
        let mut progress = Progress::Searching;
        if self.quick.budget > 0 && self.quick.jobs.is_empty() {
            progress = self.quick.work(&job, walls, LONGEST_QUICK_SEARCH).0;
        }
        if matches!(progress, Progress::Searching) {
            let outgrown = self.quick.started.is_some_and(|(ticket, _)| ticket == job.ticket)
                && self.quick.search.steps >= LONGEST_QUICK_SEARCH;
            if outgrown { &mut self.slow } else { &mut self.quick }.jobs.push_back(job);
        }
        (job.ticket, progress)
    }

    /// Renews the budgets, and spends them on the walkers that are waiting.
    pub fn serve_waiting(&mut self, walls: &Walls, walkers: &mut Paged<Option<Box<Walker>>>) {
        (self.quick.budget, self.slow.budget) = (QUICK_STEPS_PER_TICK, SLOW_STEPS_PER_TICK);
        while let Some(outgrown) = serve(&mut self.quick, LONGEST_QUICK_SEARCH, walls, walkers) {
            self.slow.jobs.push_back(outgrown);
        }
        serve(&mut self.slow, u32::MAX, walls, walkers);
    }

    /// Spent in this tick.
    pub fn steps(&self) -> u32 {
        QUICK_STEPS_PER_TICK - self.quick.budget + SLOW_STEPS_PER_TICK - self.slow.budget
    }
}

/// Serves a queue in order until its budget is spent, or a job needs more than `most` steps.
fn serve(
    queue: &mut Queue,
    most: u32,
    walls: &Walls,
    walkers: &mut Paged<Option<Box<Walker>>>,
) -> Option<Job> {
    let awaited = |walkers: &Paged<Option<Box<Walker>>>, job: &Job| {
        walkers.get(job.row).and_then(Option::as_deref).is_some_and(|walker| walker.awaits(job.ticket))
    };
    queue.jobs.retain(|job| awaited(walkers, job));
    while queue.budget > 0 {
        let job = queue.jobs.pop_front()?;
        match queue.work(&job, walls, most) {
            (Progress::Searching, _) if queue.search.steps >= most => return Some(job),
            (Progress::Searching, _) => queue.jobs.push_front(job),
            (Progress::NoRoute, version) if version != walls.version && job.retries < RETRIES => {
                queue.jobs.push_back(Job { retries: job.retries + 1, ..job });
            }
            (result, version) => walkers.entry(job.row).iter_mut().next()?.receive(result, version),
        }
    }
    None
}
