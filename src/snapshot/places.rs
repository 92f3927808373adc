//! The position snapshot that the heartbeat publishes for the manager and for readers.

use std::sync::Arc;

use super::Entity;
use crate::event::{EntityKind, EntityRef};
use crate::geometry::Point;
use crate::ids::{EntityId, MapId, MapSlot, Row, Slot};
use crate::state::{Address, Entities, World};
use crate::store::{BitSet, copy_members};

#[derive(Clone, Copy, Default)]
struct Identity {
    tag: u64,
    slot: Slot,
    version: u32,
}

/// Who is in each row. Ticks in which entities only move share one.
#[derive(Default)]
pub(super) struct Roster {
    identities: Vec<Identity>,
    /// None for a row without an entity.
    kinds: Vec<Option<EntityKind>>,
}

impl Roster {
    pub fn write(&mut self, entities: &Entities, stale: Option<&[BitSet; 1]>) {
        self.identities.resize(entities.rows() as usize, Identity::default());
        self.kinds.resize(self.identities.len(), None);
        let write = |row: Row| {
            let body = entities.body(row);
            self.identities[row as usize] =
                Identity { tag: body.tag, slot: body.slot, version: body.version };
            self.kinds[row as usize] = entities.is_here(row).then_some(body.kind);
        };
        match stale {
            Some([edited]) => edited.iter().for_each(write),
            None => (0..entities.rows()).for_each(write),
        }
    }
}

/// One map's entities, by row. Ticks in which the map does not change share one.
pub(super) struct MapPlaces {
    pub id: MapId,
    pub is_removed: bool,
    /// The tick in which it was written, and the only one that `moved` is of.
    pub tick: u64,
    pub moved: BitSet,
    pub at: Vec<Point>,
    pub roster: Arc<Roster>,
}

impl Default for MapPlaces {
    fn default() -> Self {
        Self {
            id: MapId { slot: 0, version: 0, engine: 0 },
            is_removed: false,
            tick: 0,
            moved: BitSet::EMPTY,
            at: Vec::new(),
            roster: Arc::default(),
        }
    }
}

impl MapPlaces {
    /// What [`write`](Self::write) needs to be told of.
    pub fn changes(entities: &Entities) -> [&BitSet; 2] {
        [entities.places.moved(), entities.edited()]
    }

    pub fn write(&mut self, world: &World, slot: MapSlot, roster: &Arc<Roster>, stale: Option<&[BitSet; 2]>) {
        let entities = &world.map(slot).entities;
        (self.id, self.tick, self.is_removed) = (world.map_id(slot), world.tick, world.map(slot).removed);
        self.roster = Arc::clone(roster);
        self.moved.clear();
        self.moved.extend(entities.places.moved());
        let Some(stale) = stale else { return self.at = entities.places.at().to_vec() };
        self.at.resize(entities.rows() as usize, [0.0; 2]);
        stale.iter().for_each(|rows| copy_members(&mut self.at, entities.places.at(), rows));
    }

    #[inline(always)]
    pub fn entity_ref(&self, row: Row) -> EntityRef {
        self.namer()(row)
    }

    /// For a loop, which then need not follow the pointers again.
    #[inline(always)]
    pub fn namer(&self) -> impl Fn(Row) -> EntityRef + use<'_> {
        let (identities, engine) = (&self.roster.identities[..], self.id.engine);
        move |row| {
            let Identity { tag, slot, version } = identities[row as usize];
            EntityRef { tag, id: EntityId { slot, version, engine } }
        }
    }

    #[inline(always)]
    pub fn entity(&self, row: Row) -> Option<Entity> {
        let (kind, EntityRef { tag, id }) = (self.roster.kinds[row as usize]?, self.entity_ref(row));
        Some(Entity { id, tag, kind, map: self.id, position: self.at[row as usize] })
    }
}

#[derive(Default)]
pub(crate) struct Places {
    pub tick: u64,
    pub(super) engine: u32,
    pub(super) directory: Arc<Vec<Address>>,
    pub(super) maps: Vec<Option<Arc<MapPlaces>>>,
}

impl Places {
    #[inline(always)]
    pub(super) fn map(&self, slot: MapSlot) -> Option<&MapPlaces> {
        self.maps.get(usize::from(slot))?.as_deref()
    }

    /// By row.
    pub fn positions(&self, slot: MapSlot) -> &[Point] {
        self.map(slot).map_or(&[], |map| &map.at)
    }
}
