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

/// One map's entities, by row. Ticks in which the map does not change share one.
pub(super) struct MapPlaces {
    pub id: MapId,
    pub is_removed: bool,
    /// The tick in which it was written, and the only one that `moved` is of.
    pub tick: u64,
    pub moved: BitSet,
    pub at: Vec<Point>,
    identities: Vec<Identity>,
    /// None for a row without an entity.
    kinds: Vec<Option<EntityKind>>,
}

impl Default for MapPlaces {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl MapPlaces {
    pub const EMPTY: Self = Self {
        id: MapId { slot: 0, version: 0, engine: 0 },
        is_removed: false,
        tick: 0,
        moved: BitSet::EMPTY,
        at: Vec::new(),
        identities: Vec::new(),
        kinds: Vec::new(),
    };

    /// What [`write`](Self::write) needs to be told of.
    pub fn changes(entities: &Entities) -> [&BitSet; 2] {
        [entities.places.moved(), entities.edited()]
    }

    pub fn write(&mut self, world: &World, slot: MapSlot, stale: Option<&[BitSet; 2]>) {
        let entities = &world.map(slot).entities;
        (self.id, self.tick) = (world.map_id(slot), world.tick);
        self.is_removed = world.map(slot).removed;
        self.moved.clear();
        self.moved.extend(entities.places.moved());
        self.at.resize(entities.rows() as usize, [0.0; 2]);
        self.identities.resize(self.at.len(), Identity::default());
        self.kinds.resize(self.at.len(), None);
        let Some([moved, edited]) = stale else {
            return (0..entities.rows()).for_each(|row| self.write_entity(entities, row));
        };
        copy_members(&mut self.at, entities.places.at(), moved);
        edited.iter().for_each(|row| self.write_entity(entities, row));
    }

    fn write_entity(&mut self, entities: &Entities, row: Row) {
        let body = entities.body(row);
        self.identities[row as usize] = Identity { tag: body.tag, slot: body.slot, version: body.version };
        self.kinds[row as usize] = entities.is_here(row).then_some(body.kind);
        self.at[row as usize] = entities.at(row);
    }

    #[inline(always)]
    pub fn entity_ref(&self, row: Row) -> EntityRef {
        let Identity { tag, slot, version } = self.identities[row as usize];
        EntityRef { tag, id: EntityId { slot, version, engine: self.id.engine } }
    }

    #[inline(always)]
    pub fn entity(&self, row: Row) -> Option<Entity> {
        let (kind, EntityRef { tag, id }) = (self.kinds[row as usize]?, self.entity_ref(row));
        Some(Entity { id, tag, kind, map: self.id, position: self.at[row as usize] })
    }
}

#[derive(Default)]
pub(crate) struct Places {
    pub tick: u64,
    pub(super) engine: u32,
    pub(super) directory: Vec<Address>,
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
