//! Route searches under each map's own budget of steps per tick.
//!
//! A search starts in the first queue. One that outgrows a queue starts over in the next, and the later
//! queues get only a share of the budget while the earlier need it, so a long search holds up no short one.
//! A ground with routes of its own answers at once, and what that takes beyond the budget is taken from later ticks.

use crate::geometry::distance;
use crate::state::{Planner, RouteJob as Job, Ticket, Trip, Walkers};
use crate::terrain::{Progress, RouteRequest, Terrain};

/// The most steps of one search in each queue.
const LONGEST: [u32; 3] = [512, 16_384, u32::MAX];
/// A search for a goal that is over so many tiles away would outgrow the middle queue too, and skips it.
const FAR: f64 = 512.0;
/// Each later queue is sure of one part in this many of the budget.
const SHARE: u32 = 16;
/// How often "no route" is distrusted because a wall changed during the search.
const RETRIES: u8 = 2;

fn next_level(level: usize, Job { request, .. }: &Job, terrain: &Terrain) -> usize {
    if distance(request.from, request.to) > FAR * terrain.walking().tile_size { 2 } else { level + 1 }
}

impl Planner {
    pub(super) fn spend(&mut self, steps: u64) {
        self.budget = u64::from(self.budget).saturating_sub(steps) as u32;
        self.spent += steps;
    }

    fn ask_ground(&mut self, terrain: &Terrain, request: &RouteRequest) -> Progress {
        let progress = request.on_ground(terrain);
        self.spend(terrain.take_route_steps());
        progress
    }

    fn can_answer_at_once(&self) -> bool {
        self.budget > 0 && self.queues[0].jobs.is_empty()
    }

    /// A newer route for one that still has a route to walk: `Searching` if that has to wait, and None if it takes a
    /// request.
    pub(super) fn renew(&mut self, request: &RouteRequest, terrain: &Terrain) -> Option<Progress> {
        if !self.can_answer_at_once() {
            return Some(Progress::Searching);
        }
        if terrain.has_own_routes() {
            return Some(self.ask_ground(terrain, request));
        }
        let queue = &mut self.queues[0];
        queue.started = None;
        let mut progress = queue.search.start(terrain, request);
        if matches!(progress, Progress::Searching) {
            progress = queue.search.resume(terrain, request, LONGEST[0]);
        }
        let steps = queue.search.steps;
        self.spend(steps.into());
        matches!(progress, Progress::Found(_)).then_some(progress)
    }

    /// Works on a job until it is settled, it has outgrown the queue, or the budget is spent. Returns the
    /// version of the walls that the answer is for, and whether the job may stay in this queue.
    fn work(&mut self, level: usize, job: &mut Job, terrain: &Terrain) -> (Progress, u64, bool) {
        let version = terrain.walking().version;
        if terrain.has_own_routes() {
            return (self.ask_ground(terrain, &job.request), version, true);
        }
        let queue = &mut self.queues[level];
        let (mut progress, steps_before, began_under) = match queue.started {
            Some((ticket, version)) if ticket == job.ticket => {
                (Progress::Searching, queue.search.steps, version)
            }
            _ => (queue.search.start(terrain, &job.request), 0, version),
        };
        if matches!(progress, Progress::Searching) {
            let most = self.budget.min(LONGEST[level].saturating_sub(queue.search.steps));
            progress = queue.search.resume(terrain, &job.request, most);
        }
        let steps = queue.search.steps;
        let stays = steps < LONGEST[level];
        queue.started =
            (stays && matches!(progress, Progress::Searching)).then_some((job.ticket, began_under));
        self.spend((steps - steps_before).into());
        match progress {
            Progress::NoRoute if began_under != version && job.retries < RETRIES => job.retries += 1,
            Progress::NoRoute if job.is_patient && job.request.leash.is_some() => job.request.leash = None,
            Progress::NoRoute => return (progress, version, true),
            _ => return (progress, began_under, stays),
        }
        self.work(level, job, terrain)
    }

    /// Answers at once if the budget allows, or if there is no way at all; otherwise the walker gets its
    /// answer in a later tick.
    pub(super) fn request(&mut self, mut job: Job, terrain: &Terrain) -> (Ticket, Progress) {
        self.tickets += 1;
        job.ticket = self.tickets;
        let (progress, _, stays) = if self.can_answer_at_once() {
            self.work(0, &mut job, terrain)
        } else if job.request.is_possible(terrain) {
            (Progress::Searching, 0, true)
        } else {
            (Progress::NoRoute, 0, true)
        };
        if matches!(progress, Progress::Searching) {
            self.queues[if stays { 0 } else { next_level(0, &job, terrain) }].jobs.push_back(job);
        }
        (job.ticket, progress)
    }

    /// Before anyone walks: renews the budget, and spends it on the short searches that are waiting.
    pub(super) fn begin_tick(&mut self, budget: u32, terrain: &Terrain, walkers: &mut Walkers) {
        let budget = u64::from(budget).saturating_sub(self.debt) as u32;
        self.spent = 0;
        for level in [2, 1] {
            self.budget = budget.div_ceil(SHARE);
            self.serve(level, terrain, walkers);
        }
        self.budget = u64::from(budget).saturating_sub(self.spent) as u32;
        self.serve(0, terrain, walkers);
    }

    /// After everyone has walked: what is left goes to the longer searches. Returns how many still wait.
    pub(super) fn end_tick(&mut self, budget: u32, terrain: &Terrain, walkers: &mut Walkers) -> u64 {
        for level in [1, 2] {
            self.serve(level, terrain, walkers);
        }
        self.debt = (self.debt + self.spent).saturating_sub(budget.into());
        self.queues.iter().map(|queue| queue.jobs.len() as u64).sum()
    }

    /// Charges what chasers have asked of the ground in deciding. That takes half a budget at most, or they would
    /// never get a route to walk.
    pub(in crate::tick) fn charge_chasers(&mut self, budget: u32, steps: u64) {
        self.debt = self.debt.max((self.debt + steps).min(u64::from(budget / 2)));
    }

    pub(super) fn is_idle(&self) -> bool {
        self.debt == 0 && self.queues.iter().all(|queue| queue.jobs.is_empty())
    }

    fn serve(&mut self, level: usize, terrain: &Terrain, walkers: &mut Walkers) {
        let is_awaited =
            |job: &Job| walkers.get(job.row).is_some_and(|it| it.trip == Trip::Waiting(job.ticket));
        self.queues[level].jobs.retain(is_awaited);
        while self.budget > 0
            && let Some(mut job) = self.queues[level].jobs.pop_front()
        {
            match self.work(level, &mut job, terrain) {
                (Progress::Searching, _, true) => self.queues[level].jobs.push_front(job),
                (Progress::Searching, _, false) => {
                    self.queues[next_level(level, &job, terrain)].jobs.push_back(job)
                }
                (result, version, _) => {
                    walkers.rouse(job.row).expect("it awaits this").receive(&result, version)
                }
            }
        }
    }
}
