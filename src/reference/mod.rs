//! The all-pairs reference: the rules as the manual states them, tried on every pair in every tick.
//!
//! It is written to be obviously right. It reads positions, settings and directives from the world,
//! keeps its own record of pairs and zones, and shares no index, rule or kernel with what it checks.

mod adoption;
mod client;
mod line_of_sight;
mod sight;
mod trigger;
mod view;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::each::Each;
use crate::event::{EntityKind, Reason};
use crate::ids::{EntityId, MapId, MapSlot, Row, Time};
use crate::scatter::GOLDEN_32;
use crate::settings::Settings;
use crate::snapshot::Report;
use crate::state::{Map, Presence, World};

/// An entity at the end of a tick.
#[derive(Clone, Copy)]
struct Actor<'a> {
    id: EntityId,
    row: Row,
    kind: EntityKind,
    serial: u64,
    at: [f32; 2],
    z: f32,
    settings: &'a Settings,
    record: Record,
    /// Where it was a tick ago, if that was on this map.
    came_from: Option<[f32; 3]>,
}

impl Actor<'_> {
    fn point(&self) -> [f32; 3] {
        [self.at[0], self.at[1], self.z]
    }

    fn ground_squared(&self, other: &Self) -> f32 {
        let dx = self.at[0] - other.at[0];
        let dy = self.at[1] - other.at[1];
        dx * dx + dy * dy
    }

    fn space_squared(&self, other: &Self) -> f32 {
        self.ground_squared(other) + (self.z - other.z) * (self.z - other.z)
    }

    fn is_within(&self, radius: f32, of: &Self) -> bool {
        self.ground_squared(of) <= radius * radius
    }

    fn is_level_with(&self, other: &Self, most: Option<f32>) -> bool {
        most.is_none_or(|most| (self.z - other.z).abs() <= most)
    }

    fn is_on_layers_of(&self, observer: &Self) -> bool {
        let seen_layers = observer.settings.sees.unwrap_or(observer.settings.layers);
        self.settings.layers.0 & seen_layers.0 != 0
            && self.settings.requires.0 & seen_layers.0 == self.settings.requires.0
    }

    fn is_eligible_for(&self, observer: &Self) -> bool {
        self.id != observer.id && self.is_on_layers_of(observer) && !self.settings.hidden
    }
}

/// What is remembered of an entity from one tick to the next.
#[derive(Clone, Copy)]
struct Record {
    map: MapId,
    tag: u64,
    zone: Option<[f64; 2]>,
    point: Option<[f32; 3]>,
    /// Ticks since the one in which it was spawned.
    age: Time,
}

/// An observer and a subject.
type Two = (EntityId, EntityId);
/// The two, the event's name, and its reason.
type Event = (Two, &'static str, Option<Reason>);

/// One map in one tick.
struct Scene<'a> {
    world: &'a World,
    map: &'a Map,
    now: Time,
    /// Players first, so that a monster that hunts nothing can stop after them.
    actors: Vec<Actor<'a>>,
}

fn is_followed(world: &World, observer: EntityId) -> bool {
    (observer.slot.wrapping_mul(GOLDEN_32) >> 8).is_multiple_of(world.config.verify_one_in)
}

impl<'a> Scene<'a> {
    /// The players, or else all the others.
    fn observers(&self, players: bool) -> impl Iterator<Item = &Actor<'a>> {
        self.actors.iter().filter(move |actor| {
            (actor.kind == EntityKind::Player) == players && is_followed(self.world, actor.id)
        })
    }

    fn ticks(&self, seconds: f64) -> f64 {
        (seconds * self.world.config.tick_rate).round()
    }
}

#[derive(Default)]
pub(crate) struct Reference {
    records: FxHashMap<EntityId, Record>,
    spotted: BTreeMap<Two, sight::Live>,
    visible: BTreeSet<Two>,
    lingering: view::Lingering,
}

impl Reference {
    /// Works out the tick's sight and view events, and describes the first that `report` gets wrong.
    pub fn compare(&mut self, world: &World, report: &Report) -> Result<(), String> {
        let scenes: Vec<Scene> = world.maps().map(|(slot, map)| self.scene(world, slot, map)).collect();
        let records: FxHashMap<_, _> =
            scenes.iter().flat_map(|it| &it.actors).map(|it| (it.id, it.record)).collect();
        let before = std::mem::replace(&mut self.records, records);
        let mut expected = Vec::new();
        let mut lasts = |(observer, subject): Two, name| {
            let moves =
                [observer, subject].each(|id| self.records.get(&id).map(|now| now.map != before[&id].map));
            let taken = |id: EntityId| {
                let entities = &world.map(before[&id].map.slot).entities;
                let bodies = entities.edited().iter().map(|row| entities.body(row));
                bodies.filter(|body| body.slot == id.slot).any(|body| body.presence == Presence::Departed)
            };
            let is_gone =
                [observer, subject].into_iter().zip(moves).any(|(id, moved)| moved.is_none() && !taken(id));
            let reason = if is_gone {
                Some(Reason::Despawn)
            } else {
                (moves != [Some(false); 2]).then_some(Reason::Map)
            };
            if reason.is_some() {
                expected.push(((observer, subject), name, reason));
            }
            reason.is_none()
        };
        self.spotted.retain(|&two, live| lasts(two, live.end()));
        self.visible.retain(|&two| lasts(two, "disappear"));
        // A client that is sent everything again is told of no end, unless its player has been removed.
        let resent = world.maps().flat_map(|(_, map)| {
            map.directives.resent.iter().map(|row| map.entities.entity_ref(row, world.engine).id)
        });
        let resent = Vec::from_iter(resent.filter(|viewer| self.records.contains_key(viewer)));
        expected.retain(|((viewer, _), name, _)| *name != "disappear" || !resent.contains(viewer));

        let lingering = std::mem::take(&mut self.lingering);
        for scene in &scenes {
            let sight = sight::outcomes(scene, &self.spotted);
            let view = view::outcomes(scene, &self.visible, &lingering);
            if let Some(two) = sight::wrongly_asked(scene, &self.spotted) {
                return Err(format!("the engine is wrong on whether to ask the host about {two:?}"));
            }
            for outcome in sight.into_iter().flatten() {
                outcome.apply(&mut self.spotted, &mut expected);
            }
            for outcome in view {
                outcome.apply(&mut self.visible, &mut self.lingering, &mut expected);
            }
        }
        let reported = reported(world, report);
        let Some((what, ((observer, subject), name, reason))) = first_difference(expected, reported.clone())
        else {
            return Ok(());
        };
        let of_pair = Vec::from_iter(
            reported.iter().filter(|it| it.0 == (observer, subject)).map(|it| (it.1, it.2.map(Reason::name))),
        );
        let [observer, subject] = [observer, subject].each(|id| {
            format!(
                "{id:?} (tag {})",
                self.records.get(&id).or(before.get(&id)).map_or(0, |record| record.tag)
            )
        });
        let reason = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
        Err(format!(
            "the engine {what} `{name}`{reason} with observer {observer} and subject {subject}; it reported {of_pair:?}"
        ))
    }

    fn scene<'a>(&self, world: &'a World, slot: MapSlot, map: &'a Map) -> Scene<'a> {
        let actor = |row| {
            let body = map.entities.body(row);
            let at = map.entities.at(row);
            let id = map.entities.entity_ref(row, world.engine).id;
            let on = world.map_id(slot);
            let before = self.records.get(&id);
            let [x, y, _] = map.entities.earlier_point(row);
            let had = before.filter(|record| record.map == on).and_then(|record| record.zone);
            let zone = view::zone(map, at, had.or_else(|| Some(view::zone(map, [x, y], None))));
            let record = Record {
                map: on,
                tag: body.tag,
                zone: Some(zone),
                point: Some(map.entities.point(row)),
                age: before.map_or(0, |record| record.age + 1),
            };
            Actor {
                id,
                row,
                kind: body.kind,
                serial: body.serial,
                at,
                z: map.entities.z(row),
                settings: &map.entities.profile(row).settings,
                record,
                came_from: before.filter(|record| record.map == on).and_then(|record| record.point),
            }
        };
        let (mut actors, others): (Vec<Actor>, Vec<Actor>) =
            map.entities.present().map(actor).partition(|actor| actor.kind == EntityKind::Player);
        actors.extend(others);
        Scene { world, map, now: map.time(world.tick), actors }
    }
}

fn reported(world: &World, report: &Report) -> Vec<Event> {
    let alerts = report.alerts.iter();
    let alerts = alerts
        .filter_map(|alert| Some(((alert.observer.id, alert.subject?.id), alert.kind.name(), alert.reason)));
    let views = report.views.batches().flat_map(|batch| {
        let sides = [("disappear", batch.disappeared), ("appear", batch.appeared)].into_iter();
        sides.flat_map(move |(name, changes)| {
            changes
                .iter()
                .map(move |change| ((batch.viewer.id, change.subject.id), name, Some(change.reason)))
        })
    });
    alerts.chain(views).filter(|((observer, _), ..)| is_followed(world, *observer)).collect()
}

fn first_difference(mut expected: Vec<Event>, mut reported: Vec<Event>) -> Option<(&'static str, Event)> {
    expected.sort_unstable();
    reported.sort_unstable();
    let same = expected.iter().zip(&reported).take_while(|(right, ours)| right == ours).count();
    match (expected.get(same), reported.get(same)) {
        (Some(right), Some(ours)) if ours < right => Some(("wrongly reported", *ours)),
        (Some(right), _) => Some(("missed", *right)),
        (None, ours) => ours.map(|ours| ("wrongly reported", *ours)),
    }
}
