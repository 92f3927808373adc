//! The steps of one map's tick, in their order. Each takes the locks of just what it touches, and
//! [the stage](super::stage) sees to it that none has to wait for one.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use crate::clock::Instant;

use parking_lot::{
    MappedRwLockReadGuard, MappedRwLockWriteGuard, Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard,
};

use super::ask::{self, Asker, Veto};
use super::join::Join;
use super::sight::MapSight;
use super::view::{MapView, ViewScratch};
use super::{chasing, walking};
use crate::event::{Alert, AlertKind, EntityKind, PackedAlert};
use crate::ids::MapSlot;
use crate::index::{Scratch, SightIndex, TreeCache};
use crate::settings::{ViewMode, ticks};
use crate::simd::Kernel;
use crate::snapshot::{MapBuffers, Outbox};
use crate::state::{Map, World};
use crate::stats::{Counters, Timings};
use crate::store::recycle;

/// What the engine keeps for one map, besides its state.
#[derive(Default)]
pub(super) struct MapTick {
    /// Here only during a tick.
    pub map: RwLock<Option<Box<Map>>>,
    walking: Mutex<walking::MapWalking>,
    pub sight: RwLock<MapSight>,
    pub view: RwLock<MapView>,
    pub output: Mutex<MapOutput>,
    pub scanned: Join,
    pub judged: Join,
    /// Nanoseconds, in its latest tick.
    pub work: AtomicU64,
}

impl MapTick {
    /// Holds the indexes against the state that they were made from.
    pub fn audit(&mut self, map: &Map) -> Result<(), String> {
        if let Some(index) = &self.sight.get_mut().index {
            index.validate(map)?;
        }
        if map.def.view != ViewMode::Off {
            self.view.get_mut().index().validate(map)?;
        }
        Ok(())
    }
}

/// What a map's tick has to tell.
#[derive(Default)]
pub(super) struct MapOutput {
    pub news: chasing::News,
    pub buffers: MapBuffers,
    pub alerts: Vec<Alert>,
    /// Of entities that changed map, each with its serial.
    pub traveller_alerts: Vec<(u64, Alert)>,
    /// Its share of the engine's counters: in this tick, and as the engine has it.
    pub counters: [Counters; 2],
    /// It waits for the heartbeat, which has to ask the host or to verify.
    pub is_unfinished: bool,
}

/// One thread's room to work in, and what it has to tell.
#[derive(Default)]
pub(super) struct WorkerScratch {
    view: ViewScratch,
    scan: Scratch,
    pub trees: TreeCache,
    chasing: chasing::Scratch,

    chunks: Vec<Range<u32>>,
    pub outbox: Outbox,
    pub timings: Timings,
}

/// One thread at work on one map.
pub(super) struct Step<'a> {
    pub world: &'a World,
    pub kernel: Kernel,
    pub slot: MapSlot,
    pub turn: usize,
    pub tick: &'a MapTick,
    pub scratch: &'a mut WorkerScratch,
    pub lap: Instant,
}

impl<'a> Step<'a> {
    fn map(&self) -> MappedRwLockReadGuard<'a, Map> {
        RwLockReadGuard::map(self.tick.map.read(), |map| map.as_deref().expect("the map is lent"))
    }

    fn map_mut(&self) -> MappedRwLockWriteGuard<'a, Map> {
        RwLockWriteGuard::map(self.tick.map.write(), |map| map.as_deref_mut().expect("the map is lent"))
    }

    /// Puts the time since the last lap down to a phase.
    fn lap(&mut self, phase: impl FnOnce(&mut Timings) -> &mut Duration) -> Duration {
        let now = Instant::now();
        let took = now.duration_since(std::mem::replace(&mut self.lap, now));
        *phase(&mut self.scratch.timings) += took;
        took
    }

    pub fn whole(&mut self) {
        self.walk();
        self.regroup();
        for part in 0..self.check() {
            self.scan(part);
        }
        self.confirm();
        let mut chunks = std::mem::take(&mut self.scratch.chunks);
        self.index(|some| chunks.push(some));
        for some in chunks.drain(..) {
            self.serve(some);
        }
        self.scratch.chunks = chunks;
        self.settle();
    }

    pub fn walk(&mut self) {
        let map = &mut *self.map_mut();
        let MapOutput { news, counters: [counters, _], .. } = &mut *self.tick.output.lock();
        *counters = Counters::default();
        self.tick.walking.lock().advance(self.world, map, &mut news.outcomes, counters);
        chasing::before_sight(map, map.time(self.world.tick));
        map.settle_zones();
        self.lap(|timings| &mut timings.movement);
    }

    /// Publishes the positions too. Returns whether the manager has any to check.
    pub fn regroup(&mut self) -> bool {
        let map = self.map();
        let mut sight = self.tick.sight.write();
        self.tick.output.lock().buffers.publish_places(self.world, self.slot, &map);
        self.lap(|timings| &mut timings.publish);
        sight.update(self.world, &map);
        self.lap(|timings| &mut timings.sight);
        sight.index.as_ref().is_some_and(|index| index.needs_check(self.world.tick))
    }

    /// Marks the intruders, from the published positions. Returns in how many parts the cells are to be scanned.
    pub fn check(&mut self) -> usize {
        let map = self.map();
        let mut sight = self.tick.sight.write();
        let tick = self.world.tick;
        let Some(index) = &mut sight.index else { return 0 };
        if index.needs_check(tick) {
            log::trace!("tick {tick}: checking positions");
            index.check_positions(tick, self.tick.output.lock().buffers.positions());
            log::trace!("tick {tick}: {} marks stand", index.counts()[1]);
            let took = self.lap(|timings| &mut timings.sight);
            self.scratch.timings.marking += took;
        }
        let parts = index.plan_scan(&map, tick);
        self.lap(|timings| &mut timings.sight);
        parts
    }

    pub fn scan(&mut self, part: usize) {
        self.tick.sight.read().scan(
            &self.map(),
            (self.world.tick, part),
            self.kernel,
            &mut self.scratch.scan,
        );
        self.lap(|timings| &mut timings.sight);
    }

    /// Those on a map with `ask_host` have to wait for the host, whose answers change the map.
    pub fn confirm(&mut self) {
        log::trace!("tick {}: confirming", self.world.tick);
        let map = self.map();
        let mut sight = self.tick.sight.write();
        sight.gather(&map);
        if !ask::concerns(&map) {
            sight.confirm(
                (self.world, self.slot, &map),
                &mut self.scratch.trees,
                &mut self.tick.output.lock().news,
            );
        }
        self.lap(|timings| &mut timings.sight);
    }

    /// Brings view's index up to date, and hands out the chunks of viewers to serve.
    pub fn index(&mut self, serve: impl FnMut(Range<u32>)) {
        let map = self.map();
        let mut view = self.tick.view.write();
        if map.def.view != ViewMode::Off {
            view.update((self.world, self.slot, &map), self.kernel);
            view.tasks(serve);
            self.lap(|timings| &mut timings.view);
        } else if self.world.config.frames {
            let WorkerScratch { view: scratch, outbox, .. } = &mut *self.scratch;
            let start = outbox.mark();
            view.frame_players(self.world, &map, scratch, outbox);
            outbox.close_part((self.turn, 0), self.slot, start);
            self.lap(|timings| &mut timings.view);
        }
    }

    pub fn serve(&mut self, chunks: Range<u32>) {
        log::trace!("tick {}: view task {}", self.world.tick, chunks.start);
        let map = self.map();
        let WorkerScratch { view, outbox, .. } = &mut *self.scratch;
        let start = outbox.mark();
        let order = (self.turn, chunks.start);
        self.tick.view.read().serve((self.world, self.slot, &map), chunks, self.kernel, view, outbox);
        outbox.close_part(order, self.slot, start);
        self.lap(|timings| &mut timings.view);
    }

    pub fn settle(&mut self) {
        let must_ask = ask::concerns(&self.map());
        if !must_ask {
            self.tick.sight.write().apply(&mut self.map_mut());
            self.lap(|timings| &mut timings.sight);
        }
        self.tick.output.lock().is_unfinished = true;
        if !(must_ask || self.world.config.verify) {
            self.finish(None);
        }
    }

    /// On the heartbeat, for a map that is unfinished.
    pub fn ask_and_confirm(&mut self, veto: Option<&mut Veto>) {
        let mut map = self.map_mut();
        let mut sight = self.tick.sight.write();
        if ask::concerns(&map) {
            let trees = &mut self.scratch.trees;
            Asker::new(self.world, self.slot, &map, veto)
                .ask_all(&mut map, |map| sight.questions((self.world, self.slot, map), trees));
            sight.confirm((self.world, self.slot, &map), trees, &mut self.tick.output.lock().news);
            sight.apply(&mut map);
            self.lap(|timings| &mut timings.sight);
        }
    }

    /// The chasers decide, and the map's alerts and counters are put together.
    pub fn finish(&mut self, veto: Option<&mut Veto>) {
        let world = self.world;
        let mut map = self.map_mut();
        let sight = self.tick.sight.read();
        let output = &mut *self.tick.output.lock();
        let rule = sight.rule(world, &map, world.tick);
        chasing::listen((self.slot, rule), sight.index.as_ref(), &mut self.scratch.trees, &mut output.news);
        let asker = Asker::new(world, self.slot, &map, veto);
        let times = [map.time(world.tick), ticks(1.0, world.config.tick_rate)];
        chasing::decide(
            &mut map,
            sight.index.as_ref(),
            &mut output.news,
            asker,
            times,
            &mut self.scratch.chasing,
        );
        let route_steps = map.terrain.take_route_steps();
        output.counters[0].route_steps += route_steps;
        let budget = map.def.route_budget;
        if let Some(planner) = &mut map.walkers.planner {
            planner.charge_chasers(budget, route_steps);
        }
        self.lap(|timings| &mut timings.behaviour);
        for row in map.advances.cut_short.iter() {
            output.news.packed_alerts.push(PackedAlert::new(row, AlertKind::CutShort, None, None));
        }
        output.list_alerts(world, &map);
        let [groups, marks, stale_marks] = sight.index.as_ref().map_or([0; 3], SightIndex::counts);
        let view = &mut *self.tick.view.write();
        output.counters[0] = Counters {
            players: map.entities.count(EntityKind::Player),
            monsters: map.entities.count(EntityKind::Monster),
            objects: map.entities.count(EntityKind::Object),
            resting: map.walkers.resting.len() as u64,
            sight_pairs: map.sightings.len() as u64,
            view_pairs: map.known.pairs(),
            pairs_possible: map.pairs_possible(),
            // A vector also covers a viewer's own lane and those that are leaving.
            pairs_tested: (sight.tested + view.tested()).min(map.pairs_possible()),
            groups,
            marks,
            stale_marks,
            ..output.counters[0]
        };
        output.is_unfinished = false;
        output.buffers.bookmark_pairs(&map, &mut view.log, &output.news.packed_alerts);
        output.end_tick(world, &mut map, &sight, view);
        self.lap(|timings| &mut timings.publish);
    }
}

impl MapOutput {
    pub fn list_alerts(&mut self, world: &World, Map { entities, .. }: &Map) {
        self.news.packed_alerts.sort_unstable();
        for packed_alert in &self.news.packed_alerts {
            let name = |row| entities.entity_ref(row, world.engine);
            let observer = name(packed_alert.observer());
            let subject = packed_alert.subject().map(name);
            let alert = Alert { kind: packed_alert.kind(), observer, subject, reason: packed_alert.reason() };
            match entities.body(packed_alert.observer()) {
                body if world.has_travellers() && world.is_travelling(body.slot) => {
                    self.traveller_alerts.push((body.serial, alert))
                }
                _ => self.alerts.push(alert),
            }
        }
    }

    /// After this, the map no longer knows what changed in the tick.
    fn end_tick(&mut self, world: &World, map: &mut Map, sight: &MapSight, view: &mut MapView) {
        let news = &mut self.news;
        // What chasers decided bears on ranks in the next tick, and nudges are kept for one.
        let has_news = !(news.packed_alerts.is_empty() && map.directives.nudged.is_empty());
        let is_moving = map.walkers.are_busy() || map.fights.is_busy() || map.holds.next_end().is_some();
        let stays_awake = has_news || is_moving || sight.is_busy(map) || view.is_busy();
        map.end_tick(world.tick, world.config.tick_rate, stays_awake);
        recycle(&mut news.packed_alerts);
        news.outcomes.clear();
        news.lasting.clear();
        news.heard.clear();
        news.see_another.clear();
    }
}
