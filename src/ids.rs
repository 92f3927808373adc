//! Handles, and the allocator that any thread may draw them from.

use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;
use slotmap::{DefaultKey, Key, KeyData, SlotMap};

use crate::error::{Error, ErrorKind, Result};
use crate::limits::{MAX_ENTITIES, MAX_MAPS};

/// An entity's index in every per-entity array: above 0, and below 2^24.
///
/// A slot is freed only when the tick that removed its entity is over, so within a tick it names
/// one entity.
pub(crate) type Slot = u32;
/// A map's index, under the same rule.
pub(crate) type MapSlot = u16;

/// Names one player, monster or object of one engine.
///
/// Once the entity is despawned the id is refused, even when its storage has been reused.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId {
    pub(crate) slot: Slot,
    pub(crate) version: u32,
    pub(crate) engine: u32,
}

/// Names one map of one engine. It is refused once the map is removed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MapId {
    pub(crate) slot: MapSlot,
    pub(crate) version: u32,
    pub(crate) engine: u32,
}

impl fmt::Debug for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "entity {}v{}", self.slot, self.version)
    }
}

impl fmt::Debug for MapId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "map {}v{}", self.slot, self.version)
    }
}

impl EntityId {
    #[cold]
    pub(crate) fn unknown_to(self, engine: u32) -> Error {
        Error::new(ErrorKind::UnknownEntity, unknown(&self, self.engine == engine))
    }
}

impl MapId {
    #[cold]
    pub(crate) fn unknown_to(self, engine: u32) -> Error {
        Error::new(ErrorKind::UnknownMap, unknown(&self, self.engine == engine))
    }
}

fn unknown(id: &dyn fmt::Debug, ours: bool) -> String {
    match ours {
        true => format!("{id:?} is not in the world: it was removed, or has not been added yet"),
        false => format!("{id:?} belongs to another engine"),
    }
}

/// Hands out ids ahead of the tick that gives them an entity or a map.
pub(crate) struct Ids {
    pub engine: u32,
    entities: Mutex<SlotMap<DefaultKey, ()>>,
    maps: Mutex<SlotMap<DefaultKey, ()>>,
}

impl Ids {
    pub fn new() -> Self {
        static ENGINES: AtomicU32 = AtomicU32::new(1);
        let engine = ENGINES.fetch_add(1, Ordering::Relaxed);
        Self { engine, entities: Mutex::default(), maps: Mutex::default() }
    }

    pub fn new_entity(&self) -> Result<EntityId> {
        let (slot, version) = reserve(&self.entities, MAX_ENTITIES, "entities")?;
        Ok(EntityId { slot, version, engine: self.engine })
    }

    pub fn new_map(&self) -> Result<MapId> {
        let (slot, version) = reserve(&self.maps, MAX_MAPS, "maps")?;
        Ok(MapId { slot: slot as MapSlot, version, engine: self.engine })
    }

    pub fn free_entity(&self, id: EntityId) {
        self.entities.lock().remove(key(id.slot, id.version));
    }

    pub fn free_map(&self, id: MapId) {
        self.maps.lock().remove(key(id.slot.into(), id.version));
    }
}

fn reserve(keys: &Mutex<SlotMap<DefaultKey, ()>>, most: usize, what: &'static str) -> Result<(u32, u32)> {
    let mut keys = keys.lock();
    if keys.len() >= most {
        return Err(Error::new(
            ErrorKind::Limit,
            format!("the world has reached the limit of {most} {what}"),
        ));
    }
    let bits = keys.insert(()).data().as_ffi();
    Ok((bits as u32, (bits >> 32) as u32))
}

fn key(slot: u32, version: u32) -> DefaultKey {
    KeyData::from_ffi(u64::from(version) << 32 | u64::from(slot)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_on_entities_is_named() {
        let ids = Ids::new();
        let error = (0..=MAX_ENTITIES).find_map(|_| ids.new_entity().err()).unwrap();
        assert_eq!((error.kind(), ids.entities.lock().len()), (ErrorKind::Limit, 16_000_000));
    }

    /// The flat arrays rest on how `slotmap` packs its keys, which it does not document.
    #[test]
    fn slots_count_from_one_and_are_reused_with_a_new_version() {
        let ids = Ids::new();
        let (first, second) = (ids.new_entity().unwrap(), ids.new_entity().unwrap());
        assert_eq!((first.slot, second.slot), (1, 2));
        ids.free_entity(first);
        let third = ids.new_entity().unwrap();
        assert_eq!(third.slot, 1);
        assert!(first.version > 0 && third.version > first.version);
    }
}
