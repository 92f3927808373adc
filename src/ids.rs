//! Handles, and the allocator that any thread may draw them from.

use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;

use crate::error::{Error, ErrorKind, Result};
use crate::limits::{MAX_ENTITIES, MAX_MAPS};

/// An entity's index in the engine's directory. Slots are reserved on any thread, so they never
/// decide an event or its order.
pub(crate) type Slot = u32;
/// A map's index, under the same rule.
pub(crate) type MapSlot = u16;
/// An entity's index in the arrays of its map: below 2^24, and decided by that map's history alone.
///
/// A row is freed only when the tick that took its entity away is over, so within a tick it names
/// one entity.
pub(crate) type Row = u32;
/// An observer and a subject on one map.
pub(crate) type Pair = (Row, Row);
/// A tick by one map's clock, which goes with the map to another engine.
pub(crate) type Time = i64;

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

/// Dense slots, each with a version that is odd while it is in use.
#[derive(Clone, Default)]
pub(crate) struct Register {
    versions: Vec<u32>,
    free: Vec<u32>,
}

impl Register {
    fn reserve(&mut self, most: usize, what: &str) -> Result<(u32, u32)> {
        let slot = self.free.pop().unwrap_or(self.versions.len() as u32);
        if slot as usize == most {
            let message = format!("the world has reached the limit of {most} {what}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let version = crate::store::grown(&mut self.versions, slot as usize);
        *version += 1;
        Ok((slot, *version))
    }

    fn release(&mut self, slot: u32) {
        let version = &mut self.versions[slot as usize];
        *version = version.wrapping_add(1);
        self.free.push(slot);
    }
}

/// Hands out ids ahead of the tick that gives them an entity or a map.
pub(crate) struct Ids {
    pub engine: u32,
    entities: Mutex<Register>,
    maps: Mutex<Register>,
}

impl Ids {
    pub fn new() -> Self {
        static ENGINES: AtomicU32 = AtomicU32::new(1);
        let engine = ENGINES.fetch_add(1, Ordering::Relaxed);
        Self { engine, entities: Mutex::default(), maps: Mutex::default() }
    }

    pub fn new_entity(&self) -> Result<EntityId> {
        let (slot, version) = self.entities.lock().reserve(MAX_ENTITIES, "entities")?;
        Ok(EntityId { slot, version, engine: self.engine })
    }

    pub fn new_map(&self) -> Result<MapId> {
        let (slot, version) = self.maps.lock().reserve(MAX_MAPS, "maps")?;
        Ok(MapId { slot: slot as MapSlot, version, engine: self.engine })
    }

    pub fn free_entity(&self, slot: Slot) {
        self.entities.lock().release(slot);
    }

    pub fn free_map(&self, slot: MapSlot) {
        self.maps.lock().release(slot.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_on_entities_is_named() {
        let ids = Ids::new();
        let error = (0..=MAX_ENTITIES).find_map(|_| ids.new_entity().err()).unwrap();
        assert_eq!((error.kind(), ids.entities.lock().versions.len()), (ErrorKind::Limit, 16_000_000));
    }
}
