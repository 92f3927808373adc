//! The position snapshot that the heartbeat publishes for the manager and for readers.

use std::sync::Arc;

use super::Entity;
use crate::event::{EntityKind, EntityRef};
use crate::geometry::{Point, Rect};
use crate::ids::{EntityId, MapId, MapSlot, Row, Slot, Time};
use crate::pose::Up;
use crate::settings::ViewMode;
use crate::state::{Address, Leg, Map, OnMap};
use crate::store::{BitSet, Paged, copy_members, recycle_for};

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
    pub kinds: Vec<Option<EntityKind>>,
    /// None for layer 0 alone.
    layers: Paged<Option<u64>>,
    /// Of a child: its parent, and how many ancestors it has.
    mounts: Paged<Option<(Row, u8)>>,
    /// No less than the most of those.
    pub deepest: u8,
    sizes: Paged<f32>,
    pub largest_size: f32,
}

impl Roster {
    #[inline]
    pub fn depth(&self, row: Row) -> u8 {
        self.mounts.value(row).map_or(0, |(_, depth)| depth)
    }

    pub fn write(&mut self, map: &Map, stale: Option<&[BitSet; 1]>) {
        let rows = map.entities.rows();
        self.identities.resize(rows as usize, Identity::default());
        self.kinds.resize(rows as usize, None);
        self.largest_size = map.entities.largest_size();
        match stale {
            Some([edited]) => {
                for row in edited.iter() {
                    self.write_row(map, row);
                }
            }
            None => {
                for row in 0..rows {
                    self.write_row(map, row);
                }
            }
        }
    }

    fn write_row(&mut self, Map { entities, families, .. }: &Map, row: Row) {
        let body = entities.body(row);
        self.identities[row as usize] = Identity { tag: body.tag, slot: body.slot, version: body.version };
        if entities.is_here(row) {
            let profile = entities.profile(row);
            self.kinds[row as usize] = Some(body.kind);
            self.layers.set(row, Some(profile.appearance.layers).filter(|&layers| layers != 1));
            self.sizes.set(row, profile.size);
        } else {
            self.kinds[row as usize] = None;
        }
        let depth = families.ancestors(row).count() as u8;
        self.mounts.set(row, families.parent_of(row).map(|parent| (parent, depth)));
        self.deepest = self.deepest.max(depth);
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
    /// Empty on a flat map.
    pub z: Vec<f32>,
    /// Empty while nothing has turned.
    pub angles: Vec<f32>,
    /// Those that entities are on, and those that began in that tick.
    pub legs: Paged<Option<Leg>>,
    pub begun: Vec<(Row, Leg)>,
    /// How far the map's clock is ahead of the engine's.
    pub clock: Time,
    pub up: Up,
    pub bounds: Rect,
    /// How far players see, which is about how far hosts ask too.
    pub view_range: f32,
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
            z: Vec::new(),
            angles: Vec::new(),
            legs: Paged::default(),
            begun: Vec::new(),
            clock: 0,
            up: Up::Z,
            bounds: Rect::NOTHING,
            view_range: 0.0,
            roster: Arc::default(),
        }
    }
}

fn refresh<T: Copy>(copy: &mut Vec<T>, from: &[T], stale: &[BitSet]) {
    if from.is_empty() {
        return;
    }
    copy.extend_from_slice(&from[copy.len()..]);
    for rows in stale {
        copy_members(copy, from, rows);
    }
}

impl MapPlaces {
    /// What [`write`](Self::write) needs to be told of.
    pub fn changes(Map { entities, walkers, .. }: &Map) -> [&BitSet; 3] {
        [entities.places.moved(), entities.edited(), &walkers.relaid]
    }

    pub fn write(&mut self, (world, slot, map): OnMap, roster: &Arc<Roster>, stale: Option<&[BitSet; 3]>) {
        let entities = &map.entities;
        let id = MapId { slot, version: map.version, engine: world.engine };
        self.id = id;
        self.tick = world.tick;
        self.is_removed = map.removed;
        self.roster = Arc::clone(roster);
        self.moved.clear();
        self.moved.extend(entities.places.moved());
        self.clock = map.time(0);
        recycle_for(&mut self.begun, map.walkers.begun.len());
        self.begun.extend_from_slice(&map.walkers.begun);
        for row in stale.map_or(&map.walkers.moving, |[.., relaid]| relaid).iter() {
            self.legs.set(row, map.walkers.leg_of(row));
        }
        let stale = stale.map_or(&[][..], |stale| &stale[..2]);
        refresh(&mut self.at, entities.places.at(), stale);
        refresh(&mut self.z, entities.heights.at(), stale);
        refresh(&mut self.angles, entities.angles(), stale);
        self.up = world.config.up;
        self.bounds = map.bounds;
        self.view_range = match map.def.view {
            ViewMode::Off => f32::INFINITY,
            _ => map.def.zone_size.max(map.def.view_radius),
        };
    }

    #[inline(always)]
    pub fn z(&self, row: Row) -> f32 {
        self.z.get(row as usize).copied().unwrap_or(0.0)
    }

    #[inline(always)]
    pub fn facing(&self, row: Row) -> f32 {
        self.angles.get(row as usize).copied().unwrap_or(0.0)
    }

    #[inline(always)]
    pub fn parent(&self, row: Row) -> Option<EntityRef> {
        self.roster.mounts.value(row).map(|(parent, _)| self.entity_ref(parent))
    }

    #[inline(always)]
    pub fn size(&self, row: Row) -> f32 {
        self.roster.sizes.value(row)
    }

    #[inline(always)]
    pub fn entity_ref(&self, row: Row) -> EntityRef {
        let Identity { tag, slot, version } =
            self.roster.identities.get(row as usize).copied().unwrap_or_default();
        EntityRef { tag, id: EntityId { slot, version, engine: self.id.engine } }
    }

    /// For a loop, which then need not follow the pointers again.
    #[inline(always)]
    pub fn namer(&self) -> impl Fn(Row) -> EntityRef + use<'_> {
        let identities = &self.roster.identities[..];
        let engine = self.id.engine;
        move |row| {
            let Identity { tag, slot, version } = identities[row as usize];
            EntityRef { tag, id: EntityId { slot, version, engine } }
        }
    }

    #[inline(always)]
    pub fn entity(&self, row: Row) -> Option<Entity> {
        if self.roster.kinds[row as usize].is_some() { Some(self.entity_in(row)) } else { None }
    }

    /// For a row that has one. Nothing here can panic, so what a caller does not read is not loaded.
    #[inline(always)]
    pub fn entity_in(&self, row: Row) -> Entity {
        let kind = self.roster.kinds.get(row as usize).copied().flatten().unwrap_or(EntityKind::Object);
        let EntityRef { tag, id } = self.entity_ref(row);
        let layers = self.roster.layers.value(row).unwrap_or(1);
        let position @ [x, y] = self.at.get(row as usize).copied().unwrap_or_default();
        let z = self.z(row);
        let point = self.up.reorder([x, y, z]);
        let facing = self.facing(row);
        let parent = self.parent(row);
        let size = self.size(row);
        Entity { size, parent, id, tag, kind, map: self.id, position, z, point, facing, layers }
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

    #[inline]
    pub(super) fn find(&self, id: EntityId) -> Option<(&MapPlaces, Address)> {
        let address = Address::find(&self.directory, self.engine, id)?;
        Some((self.map(address.map)?, address))
    }
}
