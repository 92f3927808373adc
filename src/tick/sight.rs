//! The monsters of one map confirming their own radius, on the heartbeat.
//!
//! Usually only the pairs that the index names are judged, and those that are restless. On a map
//! that is overloaded, or has too many to name, every monster is *surveyed* instead: it tries everyone
//! in its cell. The result is the same.

use super::chasing::News;
use crate::event::{EntityKind, Happening};
use crate::geometry::distance_squared;
use crate::ids::{MapSlot, Pair, Row};
use crate::index::{Finds, Forest, Kernel, Scratch, Seeker, SightIndex};
use crate::rules::{Fighting, Rank, Selection, Sight, Verdict};
use crate::state::{Map, Sighting, World};
use crate::store::{BitSet, recycle};

/// A pair whose record this tick changed: from what, and to what.
pub(crate) type Entry = (Pair, Option<Sighting>, Option<Sighting>);

#[derive(Default)]
pub(super) struct MapSight {
    /// None until the map has had a monster.
    pub index: Option<SightIndex>,
    finds: Finds,
    surveys_all: bool,
    restless: Vec<Pair>,
    fighting: Fighting,
    pub journal: Vec<Entry>,
    pub tested: u64,
}

/// Whether some pairs have to be judged in every tick, since the index cannot tell when they change.
fn has_unlisted(map: &Map) -> bool {
    map.is_unlisted || !map.entities.unlisted.is_empty()
}

impl MapSight {
    pub fn update(&mut self, world: &World, map: &Map) {
        recycle(&mut self.journal);
        let entities = &map.entities;

        match &mut self.index {
            Some(index) => index.update(map, world.tick),
            None if entities.watchers() == 0 && map.sightings.is_empty() => {}
            None => self.index = Some(SightIndex::build(map, world.config.planted)),
        }
    }

    /// Call once the manager has checked this tick.
    pub fn scan(&mut self, map: &Map, tick: u64, kernel: Kernel, scratch: &mut Scratch) {
        let Some(index) = &mut self.index else { return };
        index.check_hunters(map, tick);
        self.surveys_all = map.overloaded;
        index.scan(map, tick, kernel, scratch, &mut self.finds);
        (self.tested, self.surveys_all) = (self.finds.tested, self.surveys_all || self.finds.swamped);
        self.finds.pairs.append(&mut self.restless);
        if index.is_new {
            self.finds.pairs.extend(map.sightings.keys());
        }
        self.finds.pairs.extend(map.directives.nudged.keys());
        if has_unlisted(map) {
            let (entities, is_unlisted) =
                (&map.entities, |row| map.is_unlisted || map.entities.unlisted.contains(row));
            let pairs =
                index.watchers().iter().flat_map(|watcher| entities.present().map(move |it| (watcher, it)));
            self.finds.pairs.extend(pairs.filter(|pair| is_unlisted(pair.0) || is_unlisted(pair.1)));
            self.finds.pairs.extend(map.sightings.keys());
        }
    }

    pub fn rule<'a>(&'a self, world: &'a World, slot: MapSlot, tick: u64) -> Sight<'a> {
        let map = world.map(slot);
        Sight { map, now: map.time(tick), forgotten: &world.forgotten, fighting: &self.fighting }
    }

    /// The pairs of monsters with `ask_host` that pass every other rule, in order.
    pub fn questions(&self, world: &World, slot: MapSlot, forest: &mut Forest) -> Vec<Pair> {
        let sight = self.rule(world, slot, world.tick);
        let (askers, mut pairs) = (&sight.map.entities.askers, Vec::new());
        if self.surveys_all {
            self.survey(slot, sight, (None, askers), forest, |monster, verdicts| {
                pairs.extend(
                    verdicts
                        .iter()
                        .map(|&(subject, _)| (monster, subject))
                        .filter(|&pair| sight.needs_answer(pair)),
                );
                true
            });
        } else {
            pairs.extend(
                self.finds.pairs.iter().filter(|&&pair| askers.contains(pair.0) && sight.needs_answer(pair)),
            );
            pairs.sort_unstable();
            pairs.dedup();
        }
        pairs
    }

    /// Call once the host has answered.
    pub fn read_fights(&mut self, world: &World, slot: MapSlot) {
        let mut fighting = std::mem::take(&mut self.fighting);
        fighting.shared.clear();
        fighting.searches.clear();
        let alone @ Sight { map, .. } = self.rule(world, slot, world.tick);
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

    /// The most pairs that can be live after this tick.
    pub fn most_pairs(&self, map: &Map) -> u64 {
        let Some(index) = &self.index else { return 0 };
        let surveyed = index.watchers().len() as u64 * map.entities.count(EntityKind::Player)
            + index.hunter_count() * map.entities.count(EntityKind::Monster);
        (map.sightings.len() + self.finds.pairs.len()) as u64 + if self.surveys_all { surveyed } else { 0 }
    }

    pub fn survey_all(&mut self) {
        self.surveys_all = true;
    }

    /// How many pairs would be live if nothing were shed, or any number above `most` if more would.
    pub fn count(&self, world: &World, slot: MapSlot, most: u64, forest: &mut Forest) -> u64 {
        let mut pairs = 0;
        self.survey(
            slot,
            self.rule(world, slot, world.tick),
            (None, &self.observers(world.map(slot))),
            forest,
            |_, verdicts| {
                pairs += verdicts.iter().filter(|(_, verdict)| verdict.record.is_some()).count() as u64;
                pairs <= most
            },
        );
        pairs
    }

    /// Judges, and writes the journal. The records are left as they are until [`apply`](Self::apply).
    pub fn confirm(&mut self, world: &World, slot: MapSlot, forest: &mut Forest, news: &mut News) {
        let (mut journal, mut restless) =
            (std::mem::take(&mut self.journal), std::mem::take(&mut self.restless));
        let mut pairs = std::mem::take(&mut self.finds.pairs);
        pairs.sort_unstable_by_key(|&(monster, subject)| u64::from(monster) << 32 | u64::from(subject));
        pairs.dedup();
        let (sight @ Sight { map, .. }, entities) =
            (self.rule(world, slot, world.tick), &world.map(slot).entities);
        let mut take = |pair @ (monster, subject): Pair, before: Option<Sighting>, verdict: Verdict| {
            journal.extend((verdict.record != before).then_some((pair, before, verdict.record)));
            restless.extend(verdict.restless.then_some(pair));
            match verdict.event {
                Some((kind, reason)) => {
                    news.happenings.push(Happening::new(monster, kind, Some(subject), reason))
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
        if self.surveys_all {
            let shed_to = map.overloaded.then_some(map.def.shed_to);
            self.survey(slot, sight, (shed_to, &self.observers(map)), forest, |monster, verdicts| {
                for &(subject, verdict) in verdicts {
                    take((monster, subject), map.sightings.get(&(monster, subject)).copied(), verdict);
                }
                true
            });
            self.tested += journal.len() as u64;
        } else {
            // In stages, so that the cache misses of a batch overlap.
            for pairs in pairs.chunks(64) {
                pairs
                    .iter()
                    .for_each(|&(monster, subject)| _ = [monster, subject].map(|it| entities.prefetch(it)));
                let mut records = [None; 64];
                records
                    .iter_mut()
                    .zip(pairs)
                    .for_each(|(record, pair)| *record = map.sightings.get(pair).copied());
                pairs
                    .iter()
                    .zip(records)
                    .for_each(|(&pair, before)| take(pair, before, sight.judge(pair, before, &mut ())));
            }
        }
        self.finds.pairs = pairs;
        self.finds.clear(self.finds.pairs.len());
        (self.journal, self.restless) = (journal, restless);
    }

    pub fn apply(&self, map: &mut Map) {
        for &(pair, _, record) in &self.journal {
            match record {
                Some(record) => map.sightings.insert(pair, record),
                None => map.sightings.remove(&pair),
            };
        }
    }

    /// Those that watch, and those that have pairs to end.
    fn observers(&self, map: &Map) -> BitSet {
        let mut observers = self.index.as_ref().map(|index| index.watchers().clone()).unwrap_or_default();
        map.sightings.keys().for_each(|&(observer, _)| observers.insert(observer));
        observers
    }

    /// Hands each monster's verdicts, in order of subject, to `take` for as long as that wants more.
    fn survey(
        &self,
        slot: MapSlot,
        sight: Sight,
        (shed_to, monsters): (Option<u32>, &BitSet),
        forest: &mut Forest,
        mut take: impl FnMut(Row, &[(Row, Verdict)]) -> bool,
    ) {
        let (map, Some(index)) = (sight.map, &self.index) else { return };
        let mut listed: Vec<Pair> =
            map.sightings.keys().chain(map.directives.nudged.keys()).copied().collect();
        listed.sort_unstable();
        listed.retain(|&(monster, _)| monsters.contains(monster));
        let mut rest = &listed[..];
        let mut survey = Survey {
            sight,
            monster: 0,
            is_limited: shed_to.is_some(),
            verdicts: Vec::new(),
            selection: Selection::default(),
            considered: BitSet::default(),
        };
        for monster in monsters.iter() {
            survey.monster = monster;
            survey.selection.start(shed_to.unwrap_or(u32::MAX));
            let own = rest.split_off(..rest.iter().take_while(|pair| pair.0 == monster).count());
            own.into_iter().flatten().for_each(|&(_, subject)| survey.consider(subject));
            survey.selection.cut();
            if index.watchers().contains(monster) {
                index.search((slot, map), monster, forest, &mut survey);
            }
            if !take(monster, survey.finish()) {
                return;
            }
            survey.verdicts.clear();
        }
    }

    /// Whether it has something to do in the next tick, even if nothing changes.
    pub fn is_busy(&self, map: &Map) -> bool {
        // A pair that is shed is not restless, but the host's answers decide when the map recovers.
        map.overloaded && !map.entities.askers.is_empty()
            || has_unlisted(map)
            || !(self.restless.is_empty() && self.journal.is_empty() && self.fighting.shared.is_empty())
            || self.index.as_ref().is_some_and(SightIndex::is_busy)
    }
}

struct Survey<'a> {
    sight: Sight<'a>,
    monster: Row,
    is_limited: bool,
    verdicts: Vec<(Row, Verdict)>,
    selection: Selection,
    considered: BitSet,
}

impl Survey<'_> {
    fn rank(&self, subject: Row) -> Rank {
        let entities = &self.sight.map.entities;
        let squared = distance_squared(entities.at(self.monster), entities.at(subject));
        Rank::new(subject, false, 0, squared, false, entities.body(subject).serial)
    }

    fn finish(&mut self) -> &[(Row, Verdict)] {
        self.selection.cut();
        self.verdicts.sort_unstable_by_key(|&(subject, _)| subject);
        for index in 0..self.verdicts.len() {
            let (subject, verdict) = self.verdicts[index];
            self.considered.remove(subject);
            if self.is_limited && verdict.record.is_some() && self.rank(subject) > self.selection.bound() {
                self.verdicts[index].1 =
                    Verdict::shed(self.sight.map.sightings.get(&(self.monster, subject)).copied());
            }
        }
        &self.verdicts
    }
}

impl Seeker for Survey<'_> {
    const HEEDS_PRIORITY: bool = false;

    fn bound(&self) -> Option<Rank> {
        self.is_limited.then(|| self.selection.bound())
    }

    fn consider(&mut self, subject: Row) {
        if self.considered.contains(subject) {
            return;
        }
        self.considered.insert(subject);
        let pair = (self.monster, subject);
        let verdict = self.sight.judge(pair, self.sight.map.sightings.get(&pair).copied(), &mut ());
        self.verdicts.push((subject, verdict));
        if self.is_limited && verdict.record.is_some() {
            self.selection.offer(self.rank(subject));
        }
    }
}
