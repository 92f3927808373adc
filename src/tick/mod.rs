//! The phases of one tick, in the order of [`Ticker::run`]. `docs/architecture.md` shows which thread does what.
//!
//! The heartbeat takes view's tasks too whenever it is free. Only maps on which something is going
//! on are visited.

mod ask;
mod chasing;
mod manager;
mod report;
mod sight;
mod stage;
mod survey;
mod view;
mod walking;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use ask::Veto;
pub(crate) use manager::spawn_thread;

use crate::config::ticks;
use crate::error::{Error, ErrorKind, Result};
use crate::ids::{Ids, MapSlot, Pair};
use crate::index::{Forest, Kernel, Scratch, SightIndex};
use crate::reference::Reference;
use crate::rules::Sight;
use crate::settings::ViewMode;
use crate::snapshot::{Publisher, Report, Tick};
use crate::state::{Sighting, World};
use crate::stats::Counters;
use crate::store::grown;
use manager::{HandOff, Manager};
use sight::MapSight;
use stage::{Stage, Task, Worker};

/// With this many moves and edits, or pairs tested a tick ago, the manager is woken to help.
const CHANGES_WORTH_SHARING: usize = 256;
const PAIRS_WORTH_SHARING: u64 = 100_000;

/// What the heartbeat keeps for one map, besides its state.
#[derive(Default)]
struct Post {
    sight: MapSight,
    news: chasing::News,
    /// Its share of the engine's counters.
    counters: Counters,
}

/// Everything that a tick needs besides the world. None of it is saved.
pub(crate) struct Ticker {
    /// Being filled for the next tick.
    pub report: Report,
    pub publisher: Publisher,
    pub reference: Option<Reference>,
    pub overruns: u64,
    manager: Manager,
    stage: Arc<Stage>,
    /// By map.
    posts: Vec<Option<Box<Post>>>,
    /// Those that this tick visits.
    maps: Vec<MapSlot>,
    hand_off: HandOff,
    is_helped: bool,
    totals: Counters,
    chasing: chasing::Scratch,
    scratch: Scratch,
    forest: Forest,
    lap: Instant,
}

fn exclusive(stage: &mut Arc<Stage>) -> &mut Stage {
    Arc::get_mut(stage).expect("the manager has let go of the stage")
}

fn post(posts: &mut Vec<Option<Box<Post>>>, map: MapSlot) -> &mut Post {
    grown(posts, map.into()).get_or_insert_default()
}

impl Ticker {
    pub fn new(world: &World) -> Result<Self> {
        let (publisher, kernel) = (Publisher::new(world), Kernel::new(world.config.vector_kernel));
        log::debug!("new engine: {} threads, {} kernel", world.config.threads, kernel.name());
        Ok(Self {
            manager: Manager::new(world.config.threads, Arc::clone(&publisher.places))?,
            reference: world.config.verify.then(Reference::default),
            stage: Arc::new(Stage::new(kernel)),
            report: Report::default(),
            overruns: 0,
            posts: Vec::new(),
            maps: Vec::new(),
            hand_off: HandOff::default(),
            is_helped: false,
            totals: Counters::default(),
            chasing: chasing::Scratch::default(),
            scratch: Scratch::default(),
            forest: Forest::default(),
            lap: Instant::now(),
            publisher,
        })
    }

    pub fn run(&mut self, world: &mut World, ids: &Ids, mut veto: Option<&mut Veto>) -> Result<Tick> {
        log::trace!("tick {}: beat", world.tick);
        self.begin(world);
        self.walk(world);
        self.index(world)?;
        self.judge(world, veto.as_deref_mut())?;
        self.verify(world)?;
        self.chase(world, veto);
        Ok(self.publish(world, ids))
    }

    /// The time since this was last asked.
    fn lap(&mut self) -> Duration {
        let now = Instant::now();
        now - std::mem::replace(&mut self.lap, now)
    }

    fn begin(&mut self, world: &mut World) {
        self.lap();
        world.begin_tick();
        self.maps.clear();
        self.maps.extend(world.awake());
        let stage = exclusive(&mut self.stage);
        for &slot in self.maps.iter().filter(|&&slot| world.map(slot).def.view != ViewMode::Off) {
            grown(&mut stage.views, slot.into()).get_or_insert_default();
        }
        self.forest.begin_tick(world.tick);
    }

    fn walk(&mut self, world: &mut World) {
        let (config, tick, mut changes) = (world.config.clone(), world.tick, 0);
        for &slot in &self.maps {
            let (map, Post { news, .. }) = (world.map_mut(slot), post(&mut self.posts, slot));
            walking::advance(map, &config, &mut news.outcomes, &mut self.report.counters);
            map.carry_children();
            chasing::before_sight(map, map.time(tick));
            map.settle_zones();
            changes += map.entities.places.moved().len() + map.entities.edited().len();
        }
        self.is_helped = changes >= CHANGES_WORTH_SHARING || self.totals.pairs_tested >= PAIRS_WORTH_SHARING;
        self.report.timings.movement = self.lap();
    }

    /// Runs the stage's tasks on both threads, while the heartbeat first does what only it may.
    fn share(
        &mut self,
        world: &mut World,
        more_follows: bool,
        own_part: impl FnOnce(&mut Self, &Stage) -> Result<()>,
    ) -> Result<()> {
        std::mem::swap(&mut exclusive(&mut self.stage).world, world);
        let stage = Arc::clone(&self.stage);
        if self.is_helped && !stage.tasks.is_empty() {
            self.manager.offer(&stage, more_follows);
        }
        own_part(self, &stage)?;
        while stage.run_next(Worker::Heartbeat) {}
        drop(stage);
        self.manager.withdraw(&self.stage)?;
        let stage = exclusive(&mut self.stage);
        std::mem::swap(&mut stage.world, world);
        stage.clear_tasks();
        let took = self.lap();
        self.report.timings.view += took;
        Ok(())
    }

    fn lap_sight(&mut self) {
        let took = self.lap();
        self.report.timings.sight += took;
    }

    fn index(&mut self, world: &mut World) -> Result<()> {
        let stage = exclusive(&mut self.stage);
        for &slot in &self.maps {
            stage.tasks.extend(stage.view(slot).map(|_| (slot, Task::Index)));
        }
        self.share(world, true, |ticker, Stage { world, .. }| {
            ticker.publisher.publish_places(world);
            ticker.report.timings.publish = ticker.lap();
            let mut hand_off = HandOff { tick: world.tick, ..std::mem::take(&mut ticker.hand_off) };
            for &slot in &ticker.maps {
                let sight = &mut post(&mut ticker.posts, slot).sight;
                sight.update(world, world.map(slot));
                hand_off
                    .checks
                    .extend(sight.index.as_mut().and_then(|index| Some((slot, index.lend(world.tick)?))));
            }
            ticker.manager.begin_check(hand_off, ticker.is_helped);
            ticker.lap_sight();
            Ok(())
        })
    }

    /// Serves the viewers, while the monsters confirm. Those on a map with `ask_host` have to wait for the host,
    /// whose answers change the world.
    fn judge(&mut self, world: &mut World, veto: Option<&mut Veto>) -> Result<()> {
        let stage = exclusive(&mut self.stage);
        for &slot in &self.maps {
            if let Some(Some(view)) = stage.views.get_mut(usize::from(slot)) {
                view.get_mut().tasks(|chunks| stage.tasks.push((slot, Task::Serve(chunks))));
            }
        }
        self.share(world, false, |ticker, stage @ Stage { world, .. }| {
            while !ticker.manager.has_checked() && stage.run_next(Worker::Heartbeat) {}
            let took = ticker.lap();
            ticker.report.timings.view += took;
            ticker.hand_off = ticker.manager.finish_check()?;
            ticker.report.timings.marking = ticker.hand_off.took;
            for (slot, check) in ticker.hand_off.checks.drain(..) {
                post(&mut ticker.posts, slot)
                    .sight
                    .index
                    .as_mut()
                    .expect("it lent the check")
                    .take_back(check);
            }
            log::trace!("tick {}: confirming", world.tick);
            for &slot in &ticker.maps {
                let Post { sight, news, .. } = post(&mut ticker.posts, slot);
                sight.scan(world.map(slot), world.tick, stage.kernel, &mut ticker.scratch);
                if !ask::concerns(world.map(slot)) {
                    sight.confirm(world, slot, &mut ticker.forest, news);
                }
            }
            ticker.lap_sight();
            Ok(())
        })?;
        self.ask_and_confirm(world, veto);
        let scratches = exclusive(&mut self.stage).scratches.each_mut();
        self.report.views.collect(scratches.map(|scratch| &mut scratch.get_mut().outbox));
        for &slot in &self.maps {
            post(&mut self.posts, slot).sight.apply(world.map_mut(slot));
        }
        self.lap_sight();
        self.count(world);
        Ok(())
    }

    fn verify(&mut self, world: &World) -> Result<()> {
        if self.reference.is_none() {
            return Ok(());
        }
        self.list_alerts(world);
        let difference = self.reference.as_mut().and_then(|reference| reference.compare(world, &self.report));
        self.report.alerts.clear();
        let mut checked = difference.map_or(Ok(()), Err);
        for &slot in self.maps.iter().filter(|_| world.tick.is_multiple_of(world.config.verify_one_in.into()))
        {
            let (map, view) = (world.map(slot), self.stage.view(slot));
            let sight = post(&mut self.posts, slot).sight.index.as_ref();
            checked = checked
                .and_then(|()| sight.map_or(Ok(()), |index| index.validate(map)))
                .and_then(|()| view.map_or(Ok(()), |view| view.read().index().validate(map)));
        }
        self.report.timings.verify = self.lap();
        checked.map_err(|cause| {
            Error::new(ErrorKind::Mismatch, format!("tick {} fails verification: {cause}", world.tick))
        })
    }

    fn chase(&mut self, world: &mut World, mut veto: Option<&mut Veto>) {
        let (tick, rest) = (world.tick, ticks(1.0, world.config.tick_rate));
        for &slot in &self.maps {
            let Post { sight, news, .. } = post(&mut self.posts, slot);
            chasing::listen(sight.rule(world, slot, tick), sight.index.as_ref(), news);
            let (asker, map) = (ask::Asker::new(world, slot, veto.as_deref_mut()), world.map_mut(slot));
            chasing::decide(
                map,
                sight.index.as_ref(),
                news,
                asker,
                [map.time(tick), rest],
                &mut self.chasing,
            );
        }
        self.report.timings.behaviour = self.lap();
    }

    /// Takes up a world that was restored, and publishes it as of its latest tick.
    pub fn resume(&mut self, world: &mut World) {
        if let Some(reference) = &mut self.reference {
            world.maps().for_each(|(slot, _)| reference.adopt(world, slot));
        }
        world.tick -= 1;
        self.publisher.publish_afresh(world);
        world.tick += 1;
    }

    /// Throws a map's indexes away. If the map is still there, the next tick builds them again.
    pub fn forget_map(&mut self, slot: MapSlot) {
        if let Some(post) = self.posts.get_mut(usize::from(slot)).and_then(Option::take) {
            self.totals.replace_share(&post.counters, &Counters::default());
        }
        exclusive(&mut self.stage).views.get_mut(usize::from(slot)).map(Option::take);
        self.publisher.forget_map(slot);
    }

    pub fn kernel(&self) -> Kernel {
        self.stage.kernel
    }

    fn sight(&self, slot: MapSlot) -> Option<&MapSight> {
        Some(&self.posts.get(usize::from(slot))?.as_ref()?.sight)
    }

    pub fn sight_index(&self, slot: MapSlot) -> Option<&SightIndex> {
        self.sight(slot)?.index.as_ref()
    }

    /// The rule as it stood in the latest tick, and the record that a pair had before it. None, if
    /// the map's indexes have not been through that tick.
    pub fn latest_sight<'a>(
        &'a self,
        world: &'a World,
        slot: MapSlot,
        pair: Pair,
    ) -> Option<(Sight<'a>, Option<Sighting>)> {
        let (map, sight) = (world.map(slot), self.sight(slot)?);
        let changed = sight.journal.iter().find(|entry| entry.0 == pair).map(|&(_, before, _)| before);
        let before = changed.unwrap_or_else(|| map.sightings.get(&pair).copied());
        Some((sight.rule(world, slot, world.tick - 1), before))
    }
}
