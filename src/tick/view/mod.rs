//! Deciding what each client of one map knows, and what it must be sent.
//!
//! A viewer is judged in one of two ways, with the same result. Usually only the pairs that the
//! index names are. One that is at its limit, and everyone on a map that is new to its index or
//! overloaded, is *surveyed*: all its candidates are ranked afresh.

mod decide;
mod family;
mod judge;
mod updates;

use parking_lot::Mutex;

use super::stage::Worker;
use crate::event::EntityKind;
use crate::ids::{MapSlot, Pair, Row};
use crate::index::{CROWDED, Finds, Forest, Kernel, Scratch, ViewIndex};
use crate::rules::{Viewer, view_limit};
use crate::snapshot::Outbox;
use crate::state::{Acquaintance, Force, Lookup, Map, SHARDS, World, shard_of};
use crate::store::{BitSet, bits};
use decide::Decision;

/// One thread's room to work in, and what it has to tell.
#[derive(Default)]
pub(super) struct Desk {
    pub tasks_done: usize,
    pub scratch: Scratch,
    pub forest: Forest,
    pub outbox: Outbox,
    lookups: Vec<Lookup>,
    spare: Vec<Acquaintance>,
    forced: Vec<(Row, Force)>,
    decision: Decision,
}

/// What one shard of the viewers has to have judged.
#[derive(Default)]
struct Docket {
    /// Viewers in the high half, subjects in the low.
    asked: Vec<u64>,
    /// Viewers at their limit, and those that are owed an update, as of the latest tick.
    full: Vec<Row>,
    owed: Vec<Row>,
}

#[derive(Default)]
pub(super) struct MapView {
    index: Option<ViewIndex>,
    /// By [`Worker`].
    finds: [Mutex<Finds>; 2],
    dockets: Vec<Mutex<Docket>>,
    /// Viewers who may have an update coming, and those who are surveyed, in this tick.
    listening: BitSet,
    surveyed: BitSet,
    /// Each player that a chaser is after, and that chaser, in order.
    pursuers: Vec<Pair>,
    groups_seen: BitSet,
    pub tested: u64,
}

impl MapView {
    pub fn index(&self) -> &ViewIndex {
        self.index.as_ref().expect("the index is built before it is used")
    }

    /// Brings the index up to this tick, and notes who may have an update coming.
    pub fn update(&mut self, world: &World, slot: MapSlot) {
        let map = world.map(slot);
        match &mut self.index {
            Some(index) => index.update(map, world.tick),
            None => self.index = Some(ViewIndex::build(map, world.tick, world.config.planted)),
        }
        self.listening.clear();
        self.surveyed.clear();
        if world.config.updates {
            self.add_listeners(world, slot);
        }
    }

    pub fn is_to_scan(&self, map: &Map) -> bool {
        self.index().is_stirring() && !map.overloaded
    }

    pub fn scan(
        &self,
        world: &World,
        slot: MapSlot,
        part: [usize; 2],
        kernel: Kernel,
        worker: Worker,
        desk: &mut Desk,
    ) {
        let finds = &mut *self.finds[worker as usize].lock();
        self.index().scan(world.map(slot), world.tick, part, kernel, &mut desk.scratch, finds);
    }

    /// Deals what was found to the shards. Returns the most pairs that can be live after this tick.
    pub fn lay_out(&mut self, world: &World, map: &Map) -> u64 {
        let Self { index: Some(index), finds, dockets, listening, surveyed, .. } = self else { return 0 };
        dockets.resize_with(SHARDS.min(map.entities.rows().div_ceil(64) as usize), Default::default);
        let (mut surveys_all, mut asked) = (index.is_new || map.overloaded, 0);
        for docket in dockets.iter_mut().map(Mutex::get_mut) {
            docket.full.drain(..).for_each(|viewer| surveyed.insert(viewer));
            docket.owed.drain(..).for_each(|viewer| listening.insert(viewer));
        }
        let has_families = !map.families.is_empty();
        let mut ask = |&(viewer, subject): &Pair| {
            if subject == CROWDED {
                return surveyed.insert(viewer);
            }
            let docket = &mut dockets[shard_of(viewer)].get_mut().asked;
            let mut add = |subject| {
                docket.push(u64::from(viewer) << 32 | u64::from(subject));
                asked += 1;
            };
            add(subject);
            if has_families {
                map.families.dependants_of(subject).for_each(add);
            }
        };
        map.directives.reforced.iter().for_each(&mut ask);
        if has_families {
            family::pairs_in_doubt(world, map, |pair| ask(&pair));
        }
        self.tested = 0;
        let found: usize = finds.iter_mut().map(|finds| finds.get_mut().pairs.len()).sum();
        for finds in finds.iter_mut().map(Mutex::get_mut) {
            surveys_all |= finds.swamped;
            finds.pairs.iter().for_each(&mut ask);
            self.tested += finds.tested;
            finds.clear(found);
        }
        if surveys_all {
            self.survey_all(map);
        }
        // The index knows only the usual margin, for all but the view radius.
        let (def, index) = (&map.def, self.index());
        if def.view_margin.is_none() && (index.has_far_watch() || def.view_vertical.is_some()) {
            let own_radius = |&row: &Row| map.entities.profile(row).view_radius.is_some();
            Vec::from_iter(index.viewers().iter().filter(own_radius))
                .into_iter()
                .for_each(|row| self.surveyed.insert(row));
        }
        self.note_pursuers(map);
        let (population, entities) = (map.entities.population(), &map.entities);
        let most = |viewer| {
            view_limit(&map.def, &entities.profile(viewer).appearance)
                .map_or(population, |limit| u64::from(limit) + map.families.len() as u64 + 1)
        };
        map.known.pairs() + asked + self.surveyed.iter().map(most).sum::<u64>()
    }

    pub fn survey_all(&mut self, map: &Map) {
        let Some(index) = &self.index else { return };
        self.surveyed.extend(index.viewers());
        let players =
            map.entities.edited().iter().filter(|&row| map.entities.body(row).kind == EntityKind::Player);
        players.for_each(|row| self.surveyed.insert(row));
        self.tested = map.pairs_possible().min(self.surveyed.len() as u64 + map.known.pairs());
    }

    fn note_pursuers(&mut self, map: &Map) {
        self.pursuers.clear();
        let pursuers =
            map.fights.all.values().flat_map(|fight| fight.members.iter().map(|&it| (fight.target, it)));
        self.pursuers.extend(pursuers);
        self.pursuers.sort_unstable();
    }

    /// The shards that have a viewer to visit.
    pub fn shards_due(&mut self) -> impl Iterator<Item = usize> + use<> {
        let words = self.surveyed.words().chain(self.listening.words());
        let asked = (0..)
            .zip(&mut self.dockets)
            .filter_map(|(shard, it)| (!it.get_mut().asked.is_empty()).then_some(shard));
        let shards = words
            .map(|(index, _)| shard_of(index * 64))
            .chain(asked)
            .fold(0, |shards, shard| shards | 1 << shard);
        bits(shards).map(|shard| shard as usize)
    }

    /// How many pairs would be live if nothing were shed, or any number above `most` if more would.
    pub fn count(&self, world: &World, slot: MapSlot, most: u64, desk: &mut Desk) -> u64 {
        let (map, mut pairs) = (world.map(slot), 0);
        for row in self.index().viewers().iter() {
            let viewer = Viewer::new(world, slot, map, row, &mut desk.forced);
            pairs += map.known.read(row, |view| {
                desk.decision.survey(&viewer, view, None, (slot, self), &mut desk.forest);
                desk.decision.count(view)
            }) as u64;
            if pairs > most {
                break;
            }
        }
        pairs
    }

    /// Whether it has something to do in the next tick, even if nothing changes.
    pub fn is_busy(&mut self) -> bool {
        self.index().is_busy() || self.dockets.iter_mut().any(|docket| !docket.get_mut().owed.is_empty())
    }
}
