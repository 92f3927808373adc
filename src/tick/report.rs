//! The end of a tick: its counters and alerts are put together, and it is published.

use super::{Post, Ticker, exclusive, post};
use crate::event::{Alert, EntityKind};
use crate::ids::Ids;
use crate::index::SightIndex;
use crate::snapshot::Tick;
use crate::state::World;
use crate::stats::Counters;
use crate::store::recycle;

impl Ticker {
    pub(super) fn count(&mut self, world: &World) {
        let stage = exclusive(&mut self.stage);
        self.totals.pairs_tested = 0;
        for &slot in &self.maps {
            let (map, Post { sight, counters, .. }) = (world.map(slot), post(&mut self.posts, slot));
            let [groups, marks, stale_marks] = sight.index.as_ref().map_or([0; 3], SightIndex::counts);
            let now = Counters {
                players: map.entities.count(EntityKind::Player),
                monsters: map.entities.count(EntityKind::Monster),
                objects: map.entities.count(EntityKind::Object),
                sight_pairs: map.sightings.len() as u64,
                view_pairs: map.known.pairs(),
                pairs_possible: map.pairs_possible(),

                groups,
                marks,
                stale_marks,
                ..Counters::default()
            };
            self.totals.replace_share(&std::mem::replace(counters, now), &now);
            // A vector also covers a viewer's own lane and those that are leaving.
            let tested = sight.tested + stage.view_mut(slot).map_or(0, |view| view.tested());
            self.totals.pairs_tested += tested.min(now.pairs_possible);
        }
    }

    /// Map by map. An entity that changed map has alerts on two, so those come last, together.
    pub(super) fn list_alerts(&mut self, world: &World) {
        let mut of_travellers = Vec::new();
        for &slot in &self.maps {
            let (entities, happenings) =
                (&world.map(slot).entities, &mut post(&mut self.posts, slot).news.happenings);
            happenings.sort_unstable();
            for happening in &*happenings {
                let name = |row| entities.entity_ref(row, world.engine);
                let (observer, subject) = (name(happening.observer()), happening.subject().map(name));
                let alert = Alert { kind: happening.kind(), observer, subject, reason: happening.reason() };
                match entities.body(happening.observer()) {
                    body if world.has_travellers() && world.is_travelling(body.slot) => {
                        of_travellers.push((body.serial, alert))
                    }
                    _ => self.report.alerts.push(alert),
                }
            }
        }
        of_travellers.sort_by_key(|(serial, alert)| (*serial, alert.kind.is_begin(), alert.kind));
        self.report.alerts.extend(of_travellers.into_iter().map(|(_, alert)| alert));
    }

    pub(super) fn publish(&mut self, world: &mut World, ids: &Ids) -> Tick {
        self.list_alerts(world);
        self.report.counters = Counters {
            forced_pairs: world.forced.len() as u64,
            slots: world.directory().len() as u64,
            route_steps: self.report.counters.route_steps,
            route_backlog: self.report.counters.route_backlog,
            overruns: self.overruns,
            ..self.totals
        };
        if world.config.pair_queries || world.config.spatial_queries {
            for &slot in &self.maps {
                let happenings = &post(&mut self.posts, slot).news.happenings;
                self.publisher.update_lists(world, slot, &self.report.views, happenings);
            }
        }
        let stage = exclusive(&mut self.stage);
        world.end_tick(ids, |slot, map| {
            let Post { sight, news, .. } = post(&mut self.posts, slot);
            // What chasers decided bears on ranks in the next tick, and nudges are kept for one.
            let has_news = !(news.happenings.is_empty() && map.directives.nudged.is_empty());
            recycle(&mut news.happenings);
            news.outcomes.clear();
            news.lasting.clear();
            news.heard.clear();
            let is_moving =
                !map.walkers.active.is_empty() || map.walkers.planner.is_some() || map.fights.is_busy();
            has_news
                || is_moving
                || sight.is_busy(map)
                || stage.view_mut(slot).is_some_and(|view| view.is_busy())
        });
        for index in 0..self.maps.len() {
            if world.find_map(self.maps[index]).is_none() {
                self.forget_map(self.maps[index]);
            }
        }
        let lap = self.lap;
        self.publisher.publish_tick(&world.config, &mut self.report, |timings| {
            timings.publish += lap.elapsed();
            timings.total = timings.commands
                + timings.movement
                + timings.publish
                + timings.sight
                + timings.view
                + timings.behaviour;
        })
    }
}
