//! The monsters of one map confirming their own radius, on the heartbeat.
//!
//! Usually only the pairs that the index names are judged, and those that wait on a timer or the host. A monster that is
//! near its `sight_limit` is *surveyed* instead: it ranks those in its cell. So is every monster of a map that has
//! too many pairs to name. The result is the same.

use parking_lot::Mutex;

use super::chasing::News;
use super::survey::{Survey, SurveyScratch};
use crate::event::PackedAlert;
use crate::ids::{MapSlot, Pair};
use crate::index::{FoundPairs, NearestQuery, Scratch, SightIndex, TreeCache};
use crate::rules::{Fighting, Sight, Verdict, sight_limit};
use crate::settings::Pace;
use crate::simd::Kernel;
use crate::state::{Map, OnMap, Sighting, World};
use crate::store::{BitSet, Paged, recycle};

/// A pair whose record this tick changed: from what, and to what.
pub(crate) type Entry = (Pair, Option<Sighting>, Option<Sighting>);

#[derive(Default)]
pub(super) struct MapSight {
    /// None until the map has had a monster.
    pub index: Option<SightIndex>,
    /// What the parts of the scan have found, until it is gathered.
    scanned: Mutex<FoundPairs>,
    found: FoundPairs,
    /// How many pairs each watcher has, and the monsters that are at their limit.
    held: Paged<u32>,
    full: BitSet,
    surveyed: BitSet,
    survey: SurveyScratch,
    judged_each_tick: Vec<Pair>,
    fighting: Fighting,
    pub journal: Vec<Entry>,
    pub tested: u64,
}

/// Whether some pairs have to be judged in every tick, since the index cannot tell when they change.
fn needs_all_pairs(map: &Map) -> bool {
    map.paces.has(Pace::AllPairs) || !map.entities.all_pairs.is_empty()
}

impl MapSight {
    pub fn update(&mut self, world: &World, map: &Map) {
        recycle(&mut self.journal);
        let entities = &map.entities;

        match &mut self.index {
            Some(index) => index.update(map, world.tick),
            None if entities.watchers() == 0 && map.sightings.is_empty() => {}
            None => {
                self.index = Some(SightIndex::build(map, world.config.planted));
                for &(watcher, _) in map.sightings.keys() {
                    *self.held.entry(watcher) += 1;
                }
            }
        }
    }

    /// Call for each part, once the manager has checked this tick.
    pub fn scan(&self, map: &Map, (tick, part): (u64, usize), kernel: Kernel, scratch: &mut Scratch) {
        if let Some(index) = &self.index
            && !self.scanned.lock().swamped
        {
            let found = index.scan(map, (tick, part), kernel, scratch);
            self.scanned.lock().take_in(found);
        }
    }

    /// After the scan: settles which pairs are to be judged, and which monsters surveyed.
    pub fn gather(&mut self, map: &Map) {
        let Some(index) = &self.index else { return };
        self.fighting.chasers.clear();
        self.fighting.chasers.extend(&map.fights.fighting);
        std::mem::swap(&mut self.found, self.scanned.get_mut());
        self.tested = self.found.tested;
        self.found.pairs.append(&mut self.judged_each_tick);
        if index.is_new {
            self.found.pairs.extend(map.sightings.keys());
        }
        self.found.pairs.extend(map.directives.nudged.keys());
        if needs_all_pairs(map) {
            let entities = &map.entities;
            let meets_all = |row| map.paces.has(Pace::AllPairs) || map.entities.all_pairs.contains(row);
            let pairs =
                index.watchers().iter().flat_map(|watcher| entities.present().map(move |it| (watcher, it)));
            self.found.pairs.extend(pairs.filter(|pair| meets_all(pair.0) || meets_all(pair.1)));
            self.found.pairs.extend(map.sightings.keys());
        }
        self.surveyed.clear();
        if self.found.swamped {
            self.found.pairs.clear();
            self.surveyed.extend(index.watchers());
            for &(observer, _) in map.sightings.keys() {
                self.surveyed.insert(observer);
            }
            return;
        }
        self.found
            .pairs
            .sort_unstable_by_key(|&(monster, subject)| u64::from(monster) << 32 | u64::from(subject));
        self.found.pairs.dedup();
        for pairs in self.found.pairs.chunk_by(|a, b| a.0 == b.0) {
            if self.held.value(pairs[0].0) as usize + pairs.len() >= sight_limit(map, pairs[0].0) as usize {
                self.surveyed.insert(pairs[0].0);
            }
        }
        // An edit can lower the limit.
        for monster in map.entities.edited().iter().filter(|&row| self.held.value(row) > 0) {
            if self.held.value(monster) > sight_limit(map, monster) {
                self.surveyed.insert(monster);
            }
        }
        // Ranks change with any step, and with the target. The host is also asked about those that got no place.
        for monster in self.full.iter() {
            let profile = map.entities.profile(monster);
            let is_edited = map.entities.edited().contains(monster);
            if profile.chase || profile.ask_host || is_edited {
                self.surveyed.insert(monster);
            }
        }
        index.with_changes_near(map, &self.full, |monster| self.surveyed.insert(monster));
    }

    pub fn rule<'a>(&'a self, world: &'a World, map: &'a Map, tick: u64) -> Sight<'a> {
        Sight { map, now: map.time(tick), forgotten: &world.forgotten, fighting: &self.fighting }
    }

    /// The pairs of monsters with `ask_host` that pass every other rule, in order.
    pub fn questions(&mut self, (world, slot, map): OnMap, trees: &mut TreeCache) -> Vec<Pair> {
        let mut scratch = std::mem::take(&mut self.survey);
        let sight = self.rule(world, map, world.tick);
        let mut askers = map.entities.askers.clone();
        let mut pairs =
            Vec::from_iter(self.found.pairs.iter().copied().filter(|pair| askers.contains(pair.0)));
        askers.retain_words(|index| self.surveyed.word(index));
        self.survey((slot, sight), (&askers, false), trees, &mut scratch, |pair, _| pairs.push(pair));
        pairs.sort_unstable();
        pairs.dedup();
        pairs.retain(|&pair| sight.needs_answer(pair));
        self.survey = scratch;
        pairs
    }

    pub fn read_fights(&mut self, world: &World, map: &Map) {
        let mut fighting = std::mem::take(&mut self.fighting);
        fighting.shared.clear();
        fighting.searches.clear();
        let alone = self.rule(world, map, world.tick);
        for fight in map.fights.all.values() {
            let pairs = fight.members.iter().map(|&member| (member, fight.target));
            if fight.members.len() > 1 && pairs.clone().any(|pair| alone.senses_for_allies(pair)) {
                fighting.shared.extend(pairs.clone());
            }
            let searchers = pairs.filter(|pair| map.entities.profile(pair.0).search_ticks.is_some());
            fighting.searches.extend(
                searchers.filter_map(|pair| Some((pair, map.fights.pursuit_of(pair.0)?.searches_since))),
            );
        }
        self.fighting = fighting;
    }

    /// Judges, and writes the journal. The records are left as they are until [`apply`](Self::apply).
    pub fn confirm(&mut self, (world, slot, map): OnMap, trees: &mut TreeCache, news: &mut News) {
        self.read_fights(world, map);
        let mut journal = std::mem::take(&mut self.journal);
        let mut judged_each_tick = std::mem::take(&mut self.judged_each_tick);
        let mut scratch = std::mem::take(&mut self.survey);
        let sight = self.rule(world, map, world.tick);
        let entities = &map.entities;
        let mut take = |pair @ (monster, subject): Pair, before: Option<Sighting>, verdict: Verdict| {
            if verdict.record != before {
                journal.push((pair, before, verdict.record));
            }
            if verdict.judged_each_tick {
                judged_each_tick.push(pair);
            }
            match verdict.event {
                Some((kind, reason)) => {
                    news.packed_alerts.push(PackedAlert::new(monster, kind, Some(subject), reason))
                }
                None if matches!(before, Some(Sighting::Spotted(_)))
                    && entities.edited().contains(monster)
                    && entities.profile(monster).chase =>
                {
                    news.lasting.push(pair)
                }
                None => {}
            }
        };
        // In stages, so that the cache misses of a batch overlap.
        for pairs in self.found.pairs.chunks(64) {
            for &(monster, subject) in pairs.iter() {
                entities.prefetch_point(monster);
                entities.prefetch_point(subject);
            }
            let mut records = [None; 64];
            for (record, pair) in records.iter_mut().zip(pairs) {
                *record = map.sightings.get(pair).copied();
                // A pair that lasts is sure to have its line traced.
                if record.is_some() && map.terrain.has_ground() {
                    map.terrain.prefetch(entities.at(pair.0));
                }
            }
            for (&pair, before) in
                pairs.iter().zip(records).filter(|(pair, _)| !self.surveyed.contains(pair.0))
            {
                take(pair, before, sight.judge(pair, before, &mut ()));
            }
        }
        let mut tested = 0;
        self.survey((slot, sight), (&self.surveyed, true), trees, &mut scratch, |pair, verdict| {
            take(pair, map.sightings.get(&pair).copied(), verdict);
            tested += 1;
        });
        self.found.clear();
        self.journal = journal;
        self.judged_each_tick = judged_each_tick;
        self.survey = scratch;
        self.tested += tested;
    }

    pub fn apply(&mut self, map: &mut Map) {
        for &(pair, before, record) in &self.journal {
            match record {
                Some(record) => map.sightings.insert(pair, record),
                None => map.sightings.remove(&pair),
            };
            if record.is_none() {
                map.directives.threat.remove(&pair);
            }
            let held = self.held.entry(pair.0);
            *held = *held + u32::from(record.is_some()) - u32::from(before.is_some());
        }
        for monster in self.surveyed.iter() {
            self.full.set(monster, self.held.value(monster) >= sight_limit(map, monster));
        }
    }

    /// Hands `take` the verdicts of these monsters, with their limits or without.
    fn survey(
        &self,
        (slot, sight @ Sight { map, .. }): (MapSlot, Sight),
        (monsters, is_limited): (&BitSet, bool),
        trees: &mut TreeCache,
        SurveyScratch { listed, room }: &mut SurveyScratch,
        mut take: impl FnMut(Pair, Verdict),
    ) {
        let Some(index) = &self.index else { return };
        if monsters.is_empty() {
            return;
        }
        recycle(listed);
        // Any other that is named is also in the monster's cell.
        let named = if needs_all_pairs(map) { &self.found.pairs[..] } else { &[] };
        listed.extend(
            map.sightings
                .keys()
                .chain(map.directives.nudged.keys())
                .chain(named)
                .filter(|pair| monsters.contains(pair.0)),
        );
        listed.sort_unstable();
        let mut rest = &listed[..];
        for monster in monsters.iter() {
            let limit = if is_limited { sight_limit(map, monster) } else { u32::MAX };
            let mut survey = Survey::new(sight, monster, limit, room);
            let own = rest.split_off(..rest.iter().take_while(|pair| pair.0 == monster).count());
            for &(_, subject) in own.into_iter().flatten() {
                survey.consider(subject);
            }
            if index.watchers().contains(monster) {
                index.search((slot, map), monster, trees, &mut survey);
            }
            survey.finish(&mut take);
        }
    }

    /// Whether it has something to do in the next tick, even if nothing changes.
    pub fn is_busy(&self, map: &Map) -> bool {
        self.full.iter().any(|monster| map.entities.askers.contains(monster))
            || needs_all_pairs(map)
            || !(self.judged_each_tick.is_empty()
                && self.journal.is_empty()
                && self.fighting.shared.is_empty())
            || self.index.as_ref().is_some_and(SightIndex::is_busy)
    }
}
