//! One tick of the whole engine: its maps are lent to [tasks](stage), the [threads](thread_pool) run those, and what the maps have to
//! tell is published. Only maps on which something is going on are visited.

mod ask;
mod chasing;
mod frames;
mod join;
mod map_tick;
mod sight;
mod stage;
mod survey;
mod thread_pool;
mod view;
mod walking;

use std::time::Duration;

use crate::clock::Instant;

pub(crate) use ask::Veto;
use map_tick::MapTick;
use stage::{Job, Lane, Stage, Task};
use thread_pool::ThreadPool;
pub(crate) use thread_pool::spawn_thread;

use crate::error::{Error, ErrorKind, Result};
use crate::ids::{Ids, MapSlot, Pair, Row};
use crate::index::SightIndex;
use crate::reference::Reference;
use crate::rules::Sight;
use crate::simd::Kernel;
use crate::snapshot::{Publisher, Report, Tick};
use crate::state::{Map, Sighting, World};
use crate::stats::{Counters, Timings};
use crate::store::{grown, recycle};

/// A thread is woken for each such amount of work, and a map with more is split.
const WORTH_A_THREAD: Duration = Duration::from_micros(150);
/// Roughly what one move or edit leads to, for a map whose latest tick was no guide.
const NANOSECONDS_FOR_CHANGE: u64 = 200;

/// Everything that a tick needs besides the world. None of it is saved.
pub(crate) struct Ticker {
    /// Being filled for the next tick.
    pub report: Report,
    pub publisher: Publisher,
    pub reference: Option<Reference>,
    pub overruns: u64,
    thread_pool: ThreadPool,
    tasks: Vec<(Lane, Task)>,
    totals: Counters,
}

impl Stage {
    /// Visits each map of this tick, with what the engine keeps for it.
    fn each_map(&mut self, mut visit: impl FnMut(&mut World, MapSlot, &mut MapTick)) {
        for &slot in &self.visited {
            visit(&mut self.world, slot, grown(&mut self.ticks, slot.into()).get_or_insert_default());
        }
    }

    fn lend_maps(&mut self) {
        self.each_map(|world, slot, tick| *tick.map.get_mut() = Some(world.lend_map(slot)));
    }

    fn return_maps(&mut self) {
        self.each_map(|world, slot, tick| world.return_map(slot, tick.map.get_mut().take()));
    }

    /// Has the heartbeat take a step on each map that waits for it.
    fn each_unfinished(&mut self, mut take: impl FnMut(&mut map_tick::Step)) {
        for turn in 0..self.visited.len() {
            let tick = self.ticks[usize::from(self.visited[turn])].as_mut();
            if tick.is_some_and(|tick| tick.output.get_mut().is_unfinished) {
                take(&mut self.step(turn, &mut self.scratches[0].lock()));
            }
        }
    }

    /// Map by map. An entity that changed map has alerts on two, so those come last, together.
    fn collect_alerts(&mut self, report: &mut Report) {
        let mut of_travellers = Vec::new();
        self.each_map(|_, _, tick| {
            let output = tick.output.get_mut();
            report.alerts.extend_from_slice(&output.alerts);
            recycle(&mut output.alerts);
            of_travellers.append(&mut output.traveller_alerts);
        });
        of_travellers.sort_by_key(|(serial, alert)| (*serial, alert.kind.is_begin(), alert.kind));
        report.alerts.extend(of_travellers.into_iter().map(|(_, alert)| alert));
    }

    fn verify(&mut self, reference: &mut Reference, report: &mut Report) -> Result<()> {
        self.return_maps();
        self.each_map(|world, slot, tick| tick.output.get_mut().list_alerts(world, world.map(slot)));
        self.collect_alerts(report);
        let mut checked = reference.compare(&self.world, report);
        report.alerts.clear();
        self.each_map(|world, slot, tick| {
            if checked.is_ok() && world.tick.is_multiple_of(world.config.verify_one_in.into()) {
                checked = tick.audit(world.map(slot));
            }
        });
        self.lend_maps();
        checked.map_err(|cause| {
            Error::new(ErrorKind::Mismatch, format!("tick {} fails verification: {cause}", self.world.tick))
        })
    }
}

impl Ticker {
    pub fn new(world: &World) -> Result<Self> {
        let kernel = Kernel::new(world.config.vector_kernel);
        let workers = if cfg!(target_family = "wasm") { 1 } else { world.config.threads.into() };
        log::debug!("new engine: {workers} threads, {} kernel", kernel.name());
        Ok(Self {
            thread_pool: ThreadPool::new(workers, Stage::new(kernel, workers))?,
            reference: world.config.verify.then(Reference::default),
            publisher: Publisher::new(world),
            report: Report::default(),
            overruns: 0,
            tasks: Vec::new(),
            totals: Counters::default(),
        })
    }

    pub fn run(&mut self, world: &mut World, ids: &Ids, mut veto: Option<&mut Veto>) -> Result<Tick> {
        log::trace!("tick {}: beat", world.tick);
        let started = Instant::now();
        let helpers = self.begin(world);
        let begun = started.elapsed();
        self.thread_pool.run(&mut self.tasks, helpers)?;

        let judged = Instant::now();
        let stage = &mut *self.thread_pool.stage().write();
        let mut timings = Timings { commands: self.report.timings.commands, ..Timings::default() };
        for scratch in stage.scratches.iter_mut() {
            timings.add(std::mem::take(&mut scratch.get_mut().timings));
        }
        self.report.views.collect(&mut stage.scratches, |scratch| &mut scratch.get_mut().outbox);
        stage.each_unfinished(|step| step.ask_and_confirm(veto.as_deref_mut()));
        if let Some(reference) = &mut self.reference {
            let started = Instant::now();
            stage.verify(reference, &mut self.report)?;
            timings.verify = started.elapsed();
        }
        stage.each_unfinished(|step| step.finish(veto.as_deref_mut()));
        let unfinished = std::mem::take(&mut stage.scratches[0].get_mut().timings);
        stage.return_maps();
        stage.collect_alerts(&mut self.report);

        Self::gather(stage, &mut self.publisher, &mut self.report, &mut self.totals);
        self.report.counters.overruns = self.overruns;
        std::mem::swap(&mut stage.world, world);
        world.end_tick(ids);
        for turn in 0..stage.visited.len() {
            if world.find_map(stage.visited[turn]).is_none() {
                Self::forget(stage, stage.visited[turn], &mut self.publisher, &mut self.totals);
            }
        }
        Ok(self.publisher.publish_tick(&world.config, &mut self.report, |published| {
            // All that came before the tasks and after them was the heartbeat's alone.
            let alone = begun + judged.elapsed() - timings.verify;
            timings.publish += alone.saturating_sub(unfinished.phases());
            timings.add(unfinished);
            *published = Timings {
                total: timings.commands + started.elapsed() - timings.verify,
                work: timings.phases(),
                chain: timings.commands + timings.chain + alone,
                ..timings
            };
        }))
    }

    /// Lends out the world, and plans the first task of each map. Returns how many threads are worth waking.
    fn begin(&mut self, world: &mut World) -> usize {
        world.begin_tick();
        self.publisher.let_go_of(world.awake());
        let stage = &mut *self.thread_pool.stage().write();
        std::mem::swap(&mut stage.world, world);
        let Stage { world, visited, scratches, .. } = stage;
        visited.clear();
        visited.extend(world.awake());
        for scratch in scratches.iter_mut() {
            scratch.get_mut().trees.begin_tick(world.tick);
        }
        // Verifying tries every way to share the work, however little there is.
        let is_verified = world.config.verify;
        let splits_all = visited.len() == 1 || is_verified && world.tick % 2 == 1;
        let mut all = Duration::ZERO;
        let mut most = (Duration::ZERO, 0);
        stage.each_map(|world, slot, tick| {
            let Map { entities, .. } = world.map(slot);
            let latest = std::mem::take(tick.work.get_mut());
            let changes = || (entities.places.moved().len() + entities.edited().len()) as u64;
            let work = Duration::from_nanos(if entities.rows() < 512 {
                latest
            } else {
                latest.max(NANOSECONDS_FOR_CHANGE * changes())
            });
            let turn = self.tasks.len();
            let is_split = splits_all || work > 2 * WORTH_A_THREAD;
            all += work;
            most = most.max((work, turn));
            let (lane, job) = if is_split { (Lane::Urgent, Job::Walk) } else { (Lane::Bulk, Job::Whole) };
            self.tasks.push((lane, Task { turn, job, chain: Duration::ZERO }));
            *tick.map.get_mut() = Some(world.lend_map(slot));
        });
        stage.busiest = most.1;
        if let Some((lane @ Lane::Urgent, _)) = self.tasks.get_mut(stage.busiest) {
            *lane = Lane::Heartbeat;
        }
        if is_verified { usize::MAX } else { (all.as_nanos() / WORTH_A_THREAD.as_nanos()) as usize }
    }

    /// Takes in each map's positions, lists and counters.
    fn gather(stage: &mut Stage, publisher: &mut Publisher, report: &mut Report, totals: &mut Counters) {
        totals.pairs_tested = 0;
        totals.route_steps = 0;
        totals.strolls = 0;
        totals.route_backlog = 0;
        stage.each_map(|_, slot, tick| {
            let output = tick.output.get_mut();
            let [now, before] = &mut output.counters;
            totals.replace_share(&std::mem::replace(before, *now), now);
            totals.pairs_tested += now.pairs_tested;
            totals.route_steps += now.route_steps;
            totals.strolls += now.strolls;
            totals.route_backlog += now.route_backlog;
            publisher.take_from(slot, &mut output.buffers);
        });
        let world = &stage.world;
        publisher.publish_places(world);
        report.counters = Counters {
            forced_pairs: world.forced.len() as u64,
            slots: world.directory().len() as u64,
            ..*totals
        };
    }

    /// Takes up a world that was restored, and publishes it as of its latest tick.
    pub fn resume(&mut self, world: &mut World) {
        if let Some(reference) = &mut self.reference {
            for (slot, _) in world.maps() {
                reference.adopt(world, slot);
            }
        }
        world.tick -= 1;
        self.publisher.publish_afresh(world);
        world.tick += 1;
    }

    /// Throws a map's indexes away. If the map is still there, the next tick builds them again.
    pub fn forget_map(&mut self, slot: MapSlot) {
        Self::forget(&mut self.thread_pool.stage().write(), slot, &mut self.publisher, &mut self.totals);
    }

    fn forget(stage: &mut Stage, slot: MapSlot, publisher: &mut Publisher, totals: &mut Counters) {
        if let Some(tick) = stage.ticks.get_mut(usize::from(slot)).and_then(Option::take) {
            totals.replace_share(&tick.output.into_inner().counters[1], &Counters::default());
        }
        publisher.forget_map(slot);
    }

    pub fn kernel(&self) -> Kernel {
        self.thread_pool.stage().read().kernel
    }

    pub fn with_sight_index<T>(&self, slot: MapSlot, read: impl FnOnce(Option<&SightIndex>) -> T) -> T {
        let stage = self.thread_pool.stage().read();
        read(
            stage.tick_of(slot).map(|tick| tick.sight.read()).as_ref().and_then(|sight| sight.index.as_ref()),
        )
    }

    /// Each target, and each chaser that was after it when the latest tick began. If the map has been restored since,
    /// that is when the tick ended.
    pub fn latest_chasers(&self, world: &World, slot: MapSlot) -> Vec<Pair> {
        if let Some(tick) = self.thread_pool.stage().read().tick_of(slot) {
            return tick.view.read().chasers.clone();
        }
        let mut chasers = Vec::new();
        world.map(slot).fights.list_chasers(&mut chasers);
        chasers
    }

    /// `read` gets the rule as it stood in the latest tick, and the record that the observer had of any subject before
    /// it. If the map has been restored since, that is the record after it.
    pub fn with_latest_sight<T>(
        &self,
        world: &World,
        slot: MapSlot,
        observer: Row,
        read: impl FnOnce(Sight, &dyn Fn(Row) -> Option<Sighting>) -> T,
    ) -> T {
        let map = world.map(slot);
        let stage = self.thread_pool.stage().read();
        let mut restored = sight::MapSight::default();
        let ticked = stage.tick_of(slot).map(|tick| tick.sight.read());
        let sight = ticked.as_deref().unwrap_or_else(|| {
            restored.read_fights(world, map);
            &restored
        });
        let changes = Vec::from_iter(sight.journal.iter().filter(|entry| entry.0.0 == observer));
        let before = |subject| match changes.iter().find(|entry| entry.0.1 == subject) {
            Some(&&(_, before, _)) => before,
            None => map.sightings.get(&(observer, subject)).copied(),
        };
        read(sight.rule(world, map, world.tick - 1), &before)
    }
}
