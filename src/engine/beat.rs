//! The steps of one tick, in order, as the heartbeat thread takes them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Engine;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Alert, AlertKind};
use crate::manager::{Job, Reply, Stage};
use crate::snapshot::Tick;
use crate::stats::{Counters, Timings};
use crate::store::recycle;
use crate::view::Worker;
use crate::world::Force;

/// View work of this many lanes is worth waking the manager for, even with nothing to mark.
const VIEW_WORTH_SHARING: u64 = 80_000;

/// Charges the time since the last lap to one phase.
struct Stopwatch(Instant);

impl Stopwatch {
    fn lap(&mut self, phase: &mut Duration) {
        let now = Instant::now();
        *phase += now - std::mem::replace(&mut self.0, now);
    }
}

fn exclusive(stage: &mut Arc<Stage>) -> &mut Stage {
    Arc::get_mut(stage).expect("the manager lets go of the stage before it replies")
}

impl Engine {
    pub(super) fn beat(&mut self) -> Result<Tick> {
        log::trace!("tick {}: beat", self.world.tick);
        let (mut watch, mut timings) = (Stopwatch(Instant::now()), Timings::default());
        let route_steps = self.movement.advance(&mut self.world);
        self.behaviour.before_sight(&mut self.world);
        self.world.close_changes();
        watch.lap(&mut timings.movement);

        self.publisher.publish_positions(&self.world);
        watch.lap(&mut timings.publish);

        self.decide_sight_and_view(&mut watch, &mut timings)?;
        self.verify()?;
        watch.lap(&mut timings.verify);

        let alerts = &mut self.report.events.alerts;
        let from_sight = alerts.len();
        self.behaviour.decide(&mut self.world, &mut self.movement, &self.sight, alerts);
        if alerts.len() > from_sight {
            alerts.sort_unstable_by_key(|alert| {
                (alert.observer.id.slot, alert.kind, alert.subject.map(|subject| subject.id.slot))
            });
        }
        watch.lap(&mut timings.behaviour);

        self.report.counters = Counters { route_steps: route_steps.into(), ..self.count() };
        self.publisher.update_queries(&self.world, &self.report.events);
        self.world.end_tick(&self.ids);
        let tick = self.publisher.publish_tick(&self.world.config, &mut self.report, |report| {
            watch.lap(&mut timings.publish);
            timings.total =
                timings.movement + timings.publish + timings.sight + timings.view + timings.behaviour;
            report.timings = timings;
        });
        self.report.refusals.clear();
        Ok(tick)
    }

    /// Step 3. The manager marks intruders while the heartbeat prepares view. Then the heartbeat
    /// confirms, and whichever thread is free takes view work.
    fn decide_sight_and_view(&mut self, watch: &mut Stopwatch, timings: &mut Timings) -> Result<()> {
        let mut check = self.check.take().unwrap_or_default();
        self.sight.regroup(&self.world, &mut check);
        let view_work = if self.manager.has_thread() { self.stage.view.tested } else { 0 };
        let wakes_manager = check.is_needed() || view_work >= VIEW_WORTH_SHARING;
        let shares_view = wakes_manager && view_work > 0;
        if wakes_manager {
            self.manager.send(Job::Check { check, view_follows: shares_view });
        } else {
            self.check = Some(check);
        }
        watch.lap(&mut timings.sight);

        let stage = exclusive(&mut self.stage);
        stage.view.prepare(&self.world)?;
        std::mem::swap(&mut stage.world, &mut self.world);
        if shares_view {
            self.manager.send(Job::View(Arc::clone(&self.stage)));
        }
        watch.lap(&mut timings.view);

        let Stage { world, view } = &*self.stage;
        if wakes_manager && !self.manager.has_replied() {
            self.sight.scan_ahead(world);
        }
        watch.lap(&mut timings.sight);
        if wakes_manager {
            while !self.manager.has_replied() && view.run_next(world, Worker::Heartbeat) {}
            watch.lap(&mut timings.view);
            if let Reply::Checked(check) = self.manager.reply()? {
                timings.marking = check.took;
                self.check = Some(check);
            }
        }
        self.sight.confirm(world, &mut self.check.get_or_insert_default().changed_cells)?;
        let alerts = &mut self.report.events.alerts;
        recycle(alerts);
        alerts.extend(self.sight.rule.events.iter().map(|event| Alert {
            kind: if event.begins() { AlertKind::Spotted } else { AlertKind::Lost },
            observer: world.entity_ref(event.observer()),
            subject: Some(world.entity_ref(event.subject())),
            reason: Some(event.reason()),
        }));
        watch.lap(&mut timings.sight);

        while view.run_next(world, Worker::Heartbeat) {}
        if shares_view {
            self.manager.reply()?;
        }
        let stage = exclusive(&mut self.stage);
        std::mem::swap(&mut stage.world, &mut self.world);
        stage.view.collect(&mut self.report.events.views)?;
        watch.lap(&mut timings.view);
        self.world.config.pair_limit().check_live(stage.view.live + self.sight.rule.live)
    }

    fn verify(&mut self) -> Result<()> {
        let Some(reference) = &mut self.reference else { return Ok(()) };
        let world = &self.world;
        let audits_marks = world.tick.is_multiple_of(world.config.verify_one_in.into());
        match reference
            .compare(world, &self.report.events)
            .or_else(|| audits_marks.then(|| self.sight.wrong_mark(world))?)
        {
            Some(difference) => Err(Error::new(
                ErrorKind::Mismatch,
                format!("tick {} fails verification: {difference}", world.tick),
            )),
            None => Ok(()),
        }
    }

    fn count(&self) -> Counters {
        let ([players, monsters, objects], view) = (self.world.census, &self.stage.view);
        let (marks, stale_marks) =
            self.check.as_ref().map_or((0, 0), |check| (check.marks, check.stale_marks));
        Counters {
            players,
            monsters,
            objects,
            sight_pairs: self.sight.rule.live as u64,
            view_pairs: view.live as u64,
            // A vector also covers a viewer's own entry and vacant ones, which shows in a tiny world.
            pairs_tested: (self.sight.tested() + view.tested).min(self.world.pairs_possible),
            pairs_possible: self.world.pairs_possible,
            groups: self.sight.group_count() as u64,
            marks,
            stale_marks,
            forced_pairs: self
                .world
                .directives
                .forced
                .values()
                .filter(|forced| forced.now != Force::Auto)
                .count() as u64,
            slots: self.world.bodies.len().saturating_sub(1) as u64,
            route_steps: 0,
            overruns: self.overruns,
        }
    }
}
