//! The all-pairs reference: the rules as the manual states them, tried on every pair in every tick.
//!
//! It is written to be obviously right. It reads positions, settings and directives from the world,
//! keeps its own record of pairs and zones, and shares no index or kernel with what it checks.

mod line_of_sight;
mod sight;
mod view;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::event::{EntityKind, EntityRef, Events, Reason};
use crate::ids::{EntityId, MapId, Slot};
use crate::world::{Profile, World};

/// An entity at the end of a tick.
#[derive(Clone, Copy)]
struct Actor<'a> {
    id: EntityId,
    map: MapId,
    at: [f32; 2],
    zone: [f64; 2],
    settings: &'a Profile,
}

impl Actor<'_> {
    fn is_within(&self, radius: f32, of: &Self) -> bool {
        let (dx, dy) = (self.at[0] - of.at[0], self.at[1] - of.at[1]);
        dx * dx + dy * dy <= radius * radius
    }

    fn is_eligible_for(&self, observer: &Self) -> bool {
        let seen_layers = observer.settings.sees.unwrap_or(observer.settings.layers);
        self.id != observer.id
            && self.map == observer.map
            && self.settings.layers.0 & seen_layers.0 != 0
            && !self.settings.hidden
    }
}

/// What is remembered of an entity from one tick to the next.
#[derive(Clone, Copy)]
struct Record {
    map: MapId,
    zone: [f64; 2],
    spawned: u64,
    changed_map: bool,
}

/// Observer, subject, the event's name, and its reason.
type Event = (EntityId, EntityId, &'static str, Reason);

/// The world in one tick.
struct Scene<'a> {
    world: &'a World,
    records: &'a FxHashMap<EntityId, Record>,
    by_map: BTreeMap<MapId, Vec<Actor<'a>>>,
}

fn actor(world: &World, slot: Slot) -> Option<Actor<'_>> {
    world.is_alive(slot).then(|| Actor {
        id: world.entity_ref(slot).id,
        map: world.map_id(world.body(slot).map),
        at: world.position(slot),
        zone: [0.0; 2],
        settings: world.profile(slot),
    })
}

fn is_followed(world: &World, observer: EntityId) -> bool {
    (observer.slot.wrapping_mul(0x9E37_79B9) >> 8).is_multiple_of(world.config.verify_one_in)
}

impl<'a> Scene<'a> {
    /// The two of a live pair, or the reason that ends it before anything else is asked.
    fn both(&self, (observer, subject): (EntityId, EntityId)) -> Result<(Actor<'a>, Actor<'a>), Reason> {
        let find =
            |id: EntityId| actor(self.world, id.slot).filter(|actor| actor.id == id).ok_or(Reason::Despawn);
        let find = |id| find(id).map(|actor| Actor { zone: self.records[&id].zone, ..actor });
        let both = (find(observer)?, find(subject)?);
        if self.records[&observer].changed_map || self.records[&subject].changed_map {
            Err(Reason::Map)
        } else {
            Ok(both)
        }
    }

    /// Each followed observer of one kind, with everything on its map.
    fn observers(&self, kind: EntityKind) -> impl Iterator<Item = (&Actor<'a>, &[Actor<'a>])> {
        let all =
            self.by_map.values().flat_map(|actors| actors.iter().map(move |actor| (actor, &actors[..])));
        all.filter(move |(actor, _)| actor.settings.kind == kind && is_followed(self.world, actor.id))
    }
}

#[derive(Default)]
pub(crate) struct Reference {
    records: FxHashMap<EntityId, Record>,
    /// With how many ticks in a row each has not been sensed.
    spotted: BTreeMap<(EntityId, EntityId), u64>,
    visible: BTreeSet<(EntityId, EntityId)>,
}

impl Reference {
    /// Works out the tick's sight and view events, and describes the first that `events` gets wrong.
    pub fn compare(&mut self, world: &World, events: &Events) -> Option<String> {
        let mut by_map = BTreeMap::<MapId, Vec<Actor>>::new();
        let mut records = FxHashMap::with_capacity_and_hasher(self.records.len(), Default::default());
        for actor in (0..world.bodies.len() as Slot).filter_map(|slot| actor(world, slot)) {
            let before = self.records.get(&actor.id);
            let stayed = before.filter(|record| record.map == actor.map);
            let zone = view::zone(world, &actor, stayed.map(|record| record.zone));
            let spawned = before.map_or(world.tick, |record| record.spawned);
            records.insert(
                actor.id,
                Record { map: actor.map, zone, spawned, changed_map: before.is_some() && stayed.is_none() },
            );
            by_map.entry(actor.map).or_default().push(Actor { zone, ..actor });
        }
        self.records = records;
        // Players first, so that a monster that hunts nothing can stop after them.
        by_map.values_mut().for_each(|actors| actors.sort_by_key(|actor| actor.settings.kind));

        let (scene, mut expected) = (Scene { world, records: &self.records, by_map }, Vec::new());
        sight::advance(&scene, &mut self.spotted, &mut expected);
        view::advance(&scene, &mut self.visible, &mut expected);
        first_difference(world, expected, reported(world, events))
    }
}

fn reported(world: &World, events: &Events) -> Vec<Event> {
    let alerts = events
        .alerts
        .iter()
        .filter_map(|alert| Some((alert.observer.id, alert.subject?.id, alert.kind.name(), alert.reason?)));
    let views = events.views().flat_map(|batch| {
        let sides = [("disappear", batch.disappeared()), ("appear", batch.appeared())].into_iter();
        sides.flat_map(move |(name, changes)| {
            changes.iter().map(move |change| (batch.viewer().id, change.subject.id, name, change.reason))
        })
    });
    alerts.chain(views).filter(|event| is_followed(world, event.0)).collect()
}

fn first_difference(world: &World, mut expected: Vec<Event>, mut reported: Vec<Event>) -> Option<String> {
    expected.sort_unstable();
    reported.sort_unstable();
    let same = expected.iter().zip(&reported).take_while(|(right, ours)| right == ours).count();
    let (what, (observer, subject, name, reason)) = match (expected.get(same), reported.get(same)) {
        (Some(right), Some(ours)) if ours < right => ("wrongly reported", ours),
        (Some(right), _) => ("missed", right),
        (None, Some(ours)) => ("wrongly reported", ours),
        (None, None) => return None,
    };
    let [observer, subject] = [*observer, *subject].map(|id| EntityRef { id, tag: world.body(id.slot).tag });
    Some(format!("the engine {what} `{name}` ({reason}) with observer {observer:?} and subject {subject:?}"))
}
