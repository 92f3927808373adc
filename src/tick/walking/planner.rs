//! Route searches under each map's own budget of steps per tick.
//!
//! A search starts in the first queue. One that outgrows a queue starts over in the next, and the later
//! queues get only a share of the budget while the earlier need it, so a long search holds up no short one.
//! Chasers of one target first try its *fields*, where each goes on with the work of the others.
//! A far goal is taken in *stages* when its search is long, or others wait. A ground with routes of its own answers at
//! once, and is charged by what it found.

use crate::geometry::{Point, distance_squared};
use crate::ids::Row;
use crate::state::{Planner, RouteJob as Job, Ticket, Walker};
use crate::store::Paged;
use crate::terrain::{Field, Progress, RouteRequest, Terrain};

/// The most steps of one search in each queue.
const LONGEST: [u32; 3] = [1024, 32_768, u32::MAX];
/// Each later queue is sure of one part in this many of the budget.
const SHARE: u32 = 16;
/// A field that has grown past this is of no use to anyone further out.
const LARGEST_FIELD: u32 = 65_536;
const FIELDS_OF_TARGET: usize = 4;
const FIELD_KEPT_FOR: u8 = 40;
/// How often "no route" is distrusted because a wall changed during the search.
const RETRIES: u8 = 2;
/// With so many long searches waiting, one more would keep its walker standing.
const LONG_WAIT: usize = 2;
/// What a ground's route costs in steps, for each of its corners; and what it costs to find none.
const STEPS_FOR_CORNER: u32 = 8;
const STEPS_FOR_NO_ROUTE: u32 = 128;

type Walkers = Paged<Option<Box<Walker>>>;

/// Whether a route that ends at `end` still does for a walker whose target has gone on to `target`.
pub(super) fn stands_in(end: Point, target: Point, walker: Point) -> bool {
    16.0 * distance_squared(end, target) <= distance_squared(walker, target)
}

impl Planner {
    fn spend(&mut self, steps: u32) {
        self.budget = self.budget.saturating_sub(steps);
        self.spent += u64::from(steps);
    }

    fn ask_ground(&mut self, terrain: &Terrain, request: &RouteRequest) -> Progress {
        let progress = request.on_ground(terrain);
        self.spend(match &progress {
            Progress::Found(corners) => STEPS_FOR_CORNER.saturating_mul(corners.len() as u32),
            _ => STEPS_FOR_NO_ROUTE,
        });
        progress
    }

    /// From the target's fields, in at most `most` steps. None if they are of no use for this request.
    fn share(
        &mut self,
        target: Row,
        terrain: &Terrain,
        request: &RouteRequest,
        most: u32,
    ) -> Option<Progress> {
        let walls = terrain.walking();
        let Some(ends) = request.ends(terrain) else { return Some(Progress::NoRoute) };
        let fields = self.fields.entry(target).or_default();
        let fits = |field: &Field| {
            field.version == walls.version
                && stands_in(field.goal, request.to, request.from)
                && !walls.bars(field.goal, request.to)
        };
        let found = fields.iter().position(|(field, _)| fits(field)).unwrap_or_else(|| {
            // The oldest is the largest, and serves those furthest away.
            fields.truncate(FIELDS_OF_TARGET - 1);
            fields.push((Field::new(walls, request.to, ends), 0));
            fields.len() - 1
        });
        let (field, unused_for) = &mut fields[found];
        let before = field.steps;
        let most = most.min(self.budget);
        let progress = field.route(walls, request.from, most.min(LARGEST_FIELD.saturating_sub(before)));
        let after = field.steps;
        field.steps = after.min(LARGEST_FIELD);
        *unused_for = 0;
        self.spend(after - before);
        match &progress {
            Progress::Found(route) if route.iter().all(|corner| request.allows(walls, corner.at)) => {
                Some(progress)
            }
            Progress::Searching if after < LARGEST_FIELD => Some(progress),
            _ => None,
        }
    }

    /// A newer route for one that still has a route to walk, if that is to be had cheaply.
    pub fn refresh(&mut self, target: Row, terrain: &Terrain, request: &RouteRequest) -> Option<Progress> {
        if self.budget == 0 || !self.queues[0].jobs.is_empty() {
            return Some(Progress::Searching);
        }
        if terrain.has_own_routes() {
            return Some(self.ask_ground(terrain, request));
        }
        self.share(target, terrain, request, LONGEST[0])
    }

    /// Works on a job until it is settled, it has outgrown the queue, or the budget is spent. Returns the
    /// version of the walls that the answer is for, and whether the job may stay in this queue.
    fn work(&mut self, level: usize, job: &mut Job, terrain: &Terrain) -> (Progress, u64, bool) {
        let walls = terrain.walking();
        if terrain.has_own_routes() {
            return (self.ask_ground(terrain, &job.request), walls.version, true);
        }
        let is_hurried = level == 2 || self.queues[1].jobs.len() + self.queues[2].jobs.len() >= LONG_WAIT;
        if is_hurried && std::mem::take(&mut job.is_far) && job.request.ends(terrain).is_some() {
            let (stages, steps) = walls.stages(job.request.from, job.request.to);
            self.spend(steps);
            if let Some(stages) = stages {
                return (Progress::Staged(stages), walls.version, true);
            }
        }
        if let Some(target) = job.shares {
            match self.share(target, terrain, &job.request, 4 * LONGEST[0]) {
                Some(progress) => return (progress, walls.version, level > 0 || self.budget == 0),
                None => job.shares = None,
            }
        }
        let queue = &mut self.queues[level];
        let (mut progress, steps_before, began_under) = match queue.started {
            Some((ticket, version)) if ticket == job.ticket => {
                (Progress::Searching, queue.search.steps, version)
            }
            _ => (queue.search.start(terrain, &job.request), 0, walls.version),
        };
        if matches!(progress, Progress::Searching) {
            progress = queue.search.resume(
                walls,
                &job.request,
                self.budget.min(LONGEST[level].saturating_sub(queue.search.steps)),
            );
        }
        let steps = queue.search.steps;
        let stays = queue.search.steps < LONGEST[level];
        queue.started =
            (stays && matches!(progress, Progress::Searching)).then_some((job.ticket, began_under));
        self.spend(steps - steps_before);
        match progress {
            Progress::NoRoute if began_under != walls.version && job.retries < RETRIES => job.retries += 1,
            Progress::NoRoute if job.is_patient && job.request.leash.is_some() => job.request.leash = None,
            Progress::NoRoute => return (progress, walls.version, true),
            _ => return (progress, began_under, stays),
        }
        self.work(level, job, terrain)
    }

    /// Answers at once if the budget allows, or if there is no way at all; otherwise the walker gets its
    /// answer in a later tick.
    pub fn request(&mut self, mut job: Job, terrain: &Terrain) -> (Ticket, Progress) {
        self.tickets += 1;
        job.ticket = self.tickets;
        let (progress, _, stays) = if self.budget > 0 && self.queues[0].jobs.is_empty() {
            self.work(0, &mut job, terrain)
        } else {
            let may_have_one = terrain.has_own_routes() || job.request.ends(terrain).is_some();
            (if may_have_one { Progress::Searching } else { Progress::NoRoute }, 0, true)
        };
        if matches!(progress, Progress::Searching) {
            self.queues[usize::from(!stays)].jobs.push_back(job);
        }
        (job.ticket, progress)
    }

    /// Before anyone walks: renews the budget, and spends it on the short searches that are waiting.
    pub fn begin_tick(&mut self, budget: u32, terrain: &Terrain, walkers: &mut Walkers) {
        self.fields.retain(|_, fields| {
            fields.retain_mut(|(field, unused_for)| {
                *unused_for = unused_for.saturating_add(1);
                *unused_for < FIELD_KEPT_FOR && field.version == terrain.walking().version
            });
            !fields.is_empty()
        });
        self.spent = 0;
        for level in [2, 1] {
            self.budget = budget / SHARE;
            self.serve(level, terrain, walkers);
        }
        self.budget = budget.saturating_sub(self.spent as u32);
        self.serve(0, terrain, walkers);
    }

    /// After everyone has walked: what is left goes to the longer searches. Returns how many still wait.
    pub fn end_tick(&mut self, terrain: &Terrain, walkers: &mut Walkers) -> u64 {
        for level in [1, 2] {
            self.serve(level, terrain, walkers);
        }
        self.queues.iter().map(|queue| queue.jobs.len() as u64).sum()
    }

    fn serve(&mut self, level: usize, terrain: &Terrain, walkers: &mut Walkers) {
        let is_awaited = |job: &Job| {
            walkers.get(job.row).and_then(Option::as_deref).is_some_and(|walker| walker.awaits(job.ticket))
        };
        self.queues[level].jobs.retain(is_awaited);
        while self.budget > 0
            && let Some(mut job) = self.queues[level].jobs.pop_front()
        {
            match self.work(level, &mut job, terrain) {
                (Progress::Searching, _, true) => self.queues[level].jobs.push_front(job),
                (Progress::Searching, _, false) => self.queues[level + 1].jobs.push_back(job),
                (result, version, _) => {
                    for walker in walkers.entry(job.row).iter_mut() {
                        walker.receive(&result, version);
                    }
                }
            }
        }
    }
}
