//! Handles, and the allocator that any thread may draw them from.

use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;

use crate::error::{Error, ErrorKind, Id, Result, ensure};
use crate::limits::{MAX_ENTITIES, MAX_MAPS};
use crate::mirror::{Mirror, mirror};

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

/// Whether a time from a save leaves room for arithmetic.
pub(crate) fn is_time(time: Time) -> bool {
    time.unsigned_abs() < 1 << 58
}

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
        write!(f, "map {}v{}", self.slot, self.version & !MAP_MARK)
    }
}

impl EntityId {
    /// A plain number, never 0, that [`Engine::entity_id`](crate::Engine::entity_id) turns back. It stays good
    /// across a [restore](crate::Engine::restore).
    #[inline]
    pub fn to_bits(self) -> u64 {
        u64::from(self.version) << 32 | u64::from(self.slot)
    }

    #[inline]
    pub(crate) fn from_bits(bits: u64, engine: u32) -> Self {
        Self { slot: bits as Slot, version: (bits >> 32) as u32, engine }
    }

    /// An error whose message names this id.
    #[cold]
    pub(crate) fn error(self, kind: ErrorKind, message: String) -> Error {
        Error::new(kind, message).naming(self, Id::Entity(self.to_bits()))
    }

    #[cold]
    pub(crate) fn unknown_to(self, engine: u32) -> Error {
        let message = match self.version & MAP_MARK {
            0 => unknown(&self, self.engine == engine),
            _ => format!("{} is the id of a map, not of an entity", self.to_bits()),
        };
        self.error(ErrorKind::UnknownEntity, message)
    }
}

impl MapId {
    /// A plain number, never 0 or an entity's, that [`Engine::map_id`](crate::Engine::map_id) turns back. It stays
    /// good across a [restore](crate::Engine::restore).
    pub fn to_bits(self) -> u64 {
        u64::from(self.version) << 32 | u64::from(self.slot)
    }

    pub(crate) fn from_bits(bits: u64, engine: u32) -> Self {
        Self {
            slot: MapSlot::try_from(bits as u32).unwrap_or(MapSlot::MAX),
            version: (bits >> 32) as u32,
            engine,
        }
    }

    /// An error whose message names this id.
    #[cold]
    pub(crate) fn error(self, kind: ErrorKind, message: String) -> Error {
        Error::new(kind, message).naming(self, Id::Map(self.to_bits()))
    }

    #[cold]
    pub(crate) fn unknown_to(self, engine: u32) -> Error {
        self.error(ErrorKind::UnknownMap, unknown(&self, self.engine == engine))
    }
}

fn unknown(id: &dyn fmt::Debug, ours: bool) -> String {
    if ours {
        format!("{id:?} is not in the world: it was removed, or has not been added yet")
    } else {
        format!("{id:?} belongs to another engine; after a restore, get ids anew from their `to_bits`")
    }
}

/// Set in the version of a map and in no entity's, so that neither's number names the other.
const MAP_MARK: u32 = 1 << 30;

/// Dense slots, each with a version that is odd while it is in use.
#[derive(Clone, Default)]
pub(crate) struct Register {
    versions: Vec<u32>,
    free: Vec<u32>,
}

mirror! { struct Register as Ids { versions, free } }

impl Register {
    /// `mark` is what the version has of [`MAP_MARK`].
    fn reserve(&mut self, most: usize, what: &str, mark: u32) -> Result<(u32, u32)> {
        let slot = self.free.pop().unwrap_or(self.versions.len() as u32);
        if slot as usize == most {
            let message = format!("the world has reached the limit of {most} {what}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        if slot as usize == self.versions.len() {
            self.versions.push(0);
        }
        let version = &mut self.versions[slot as usize];
        *version = (*version + 1) & (MAP_MARK - 1) | mark;
        Ok((slot, *version))
    }

    /// Keeps the slots of a save that are `in_use`, each with its version unless that is on its way out. The
    /// rest were reserved for batches that it does not hold, and are freed.
    pub fn revive(&mut self, most: usize, in_use: impl Iterator<Item = (u32, Option<u32>)>) -> Result<()> {
        let mut seen = vec![false; self.versions.len()];
        let mut is_once =
            |slot: u32| seen.get_mut(slot as usize).is_some_and(|seen| !std::mem::replace(seen, true));
        let version = |slot: u32| self.versions[slot as usize];
        ensure(
            self.versions.len() <= most
                && self.free.iter().all(|&slot| is_once(slot) && version(slot) % 2 == 0),
            "the free ids",
        )?;
        for (slot, held) in in_use {
            ensure(
                is_once(slot) && version(slot) % 2 == 1 && held.is_none_or(|held| held == version(slot)),
                "the ids",
            )?;
        }
        let is_reserved = |(&version, &seen): (&u32, &bool)| seen || version % 2 == 1;
        ensure(self.versions.iter().zip(&seen).all(is_reserved), "the free ids")?;
        self.release_all_but(|slot| seen[slot as usize]);
        Ok(())
    }

    /// Frees the slots that are reserved, and not held.
    pub fn release_all_but(&mut self, is_held: impl Fn(u32) -> bool) {
        for slot in 0..self.versions.len() as u32 {
            if self.versions[slot as usize] % 2 == 1 && !is_held(slot) {
                self.release(slot);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.versions.len()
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
    pub fn new([entities, maps]: [Register; 2]) -> Self {
        static ENGINES: AtomicU32 = AtomicU32::new(1);
        Self { engine: ENGINES.fetch_add(1, Ordering::Relaxed), entities: entities.into(), maps: maps.into() }
    }

    pub fn registers(&self) -> [Register; 2] {
        [&self.entities, &self.maps].map(|register| register.lock().clone())
    }

    pub fn new_entity(&self) -> Result<EntityId> {
        let (slot, version) = self.entities.lock().reserve(MAX_ENTITIES, "entities", 0)?;
        Ok(EntityId { slot, version, engine: self.engine })
    }

    /// All, or none.
    pub fn new_entities(&self, count: usize) -> Result<Vec<EntityId>> {
        let mut ids = Vec::with_capacity(count);
        for _ in 0..count {
            match self.new_entity() {
                Ok(id) => ids.push(id),
                Err(error) => {
                    for id in ids.iter().rev() {
                        self.free_entity(id.slot);
                    }
                    return Err(error);
                }
            }
        }
        Ok(ids)
    }

    pub fn new_map(&self) -> Result<MapId> {
        let (slot, version) = self.maps.lock().reserve(MAX_MAPS, "maps", MAP_MARK)?;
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
        let ids = Ids::new(Default::default());
        let error = (0..=MAX_ENTITIES).find_map(|_| ids.new_entity().err()).unwrap();
        assert_eq!((error.kind(), ids.entities.lock().versions.len()), (ErrorKind::Limit, 16_000_000));
    }
}
