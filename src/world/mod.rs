//! Who is where, with which settings, and what has changed since the previous tick.
//!
//! Commands write here and only note what they touched. The indexes of sight and view catch up
//! once a tick, by comparing [`World::before`] with [`World::now`].

mod changes;
mod directives;
mod edits;
mod map;
mod profile;

use rustc_hash::FxHashMap;

pub(crate) use crate::settings::{EntityDef, MapDef, Settings, ViewMode};
pub use directives::Force;

pub(crate) use changes::Placement;
pub(crate) use directives::{Directives, Fight, FightId, Pair};
pub(crate) use map::Map;
pub(crate) use profile::{Profile, ProfileId, Profiles};

use crate::config::Config;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{EntityKind, EntityRef};
use crate::geometry::Point;
use crate::ids::{EntityId, MapId, MapSlot, Slot};
use crate::store::{Paged, SlotSet, prefetch};

/// What every move and every event needs of an entity, in half a cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Body {
    pub tag: u64,
    /// Where it stood when last indexed.
    pub anchor: Point,
    /// It is indexed again when its squared distance from the anchor passes this.
    leeway: f32,
    pub version: u32,
    pub profile: ProfileId,
    pub map: MapSlot,
    flags: u16,
}

impl Body {
    pub const ALIVE: u16 = 1;
    /// In this tick.
    pub const SPAWNED: u16 = 2;
    /// On another map than at the end of the previous tick.
    pub const WARPED: u16 = 4;
    /// Indexed as one that moves.
    const ROAMS: u16 = 8;
    /// May be walking or fighting, which a `move` has to stop.
    pub const DRIVEN: u16 = 16;

    #[inline(always)]
    pub fn is(&self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    #[inline(always)]
    pub fn mark(&mut self, flag: u16, on: bool) {
        self.flags = if on { self.flags | flag } else { self.flags & !flag };
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Birth {
    pub tick: u64,
    /// Among the spawns of that tick.
    pub order: u32,
    index_on_map: u32,
}

/// A unit vector.
#[derive(Clone, Copy)]
pub(crate) struct Facing(pub [f64; 2]);

impl Default for Facing {
    fn default() -> Self {
        Self([1.0, 0.0])
    }
}

#[derive(Default)]
pub(crate) struct World {
    pub config: Config,
    pub engine: u32,
    /// The tick being prepared or run.
    pub tick: u64,
    pub bodies: Vec<Body>,
    pub positions: Vec<Point>,
    pub births: Vec<Birth>,
    pub facings: Paged<Facing>,
    pub profiles: Profiles,
    pub maps: Vec<Map>,
    pub directives: Directives,
    pub census: [u64; 3],
    pub pairs_possible: u64,

    /// Changed position in this tick.
    pub moved: SlotSet,
    /// Spawned, removed, put on a map or given settings by the host in this tick.
    pub edited: SlotSet,
    /// All their pairs are judged again in this tick. Includes `edited`.
    pub rejudged: SlotSet,
    /// Get a new anchor in this tick. Includes `rejudged`.
    pub reindexed: SlotSet,
    /// Maps whose members, walls or existence changed in this tick.
    pub changed_maps: SlotSet,
    /// A wall or a pair directive was commanded in this tick.
    pub commanded: bool,
    /// The map and profile that edited entities had at the end of the previous tick.
    previous: FxHashMap<Slot, (MapSlot, ProfileId)>,
    /// Moved lately, so others look their position up rather than copy it.
    roaming: SlotSet,
    /// Moved since their word of `roaming` was last reviewed.
    stirred: SlotSet,
    removed_maps: Vec<MapId>,
    spawns_this_tick: u32,
}

impl World {
    pub fn new(config: Config, engine: u32) -> Self {
        Self { config, engine, tick: 1, ..Self::default() }
    }

    #[inline(always)]
    pub fn slot_of(&self, id: EntityId) -> Result<Slot> {
        match self.bodies.get(id.slot as usize) {
            Some(body)
                if (body.version == id.version) & (id.engine == self.engine) & body.is(Body::ALIVE) =>
            {
                Ok(id.slot)
            }
            _ => Err(id.unknown_to(self.engine)),
        }
    }

    /// `role` says what the entity has to be able to do, such as "be provoked".
    pub fn slot_of_kind(&self, id: EntityId, kind: EntityKind, role: &str) -> Result<Slot> {
        let slot = self.slot_of(id)?;
        match self.profile(slot).kind {
            actual if actual == kind => Ok(slot),
            actual => {
                Err(Error::new(ErrorKind::WrongKind, format!("only {kind}s can {role}, not {actual}s")))
            }
        }
    }

    pub fn map_slot_of(&self, id: MapId) -> Result<MapSlot> {
        match self.maps.get(usize::from(id.slot)) {
            Some(map) if map.version == id.version && id.engine == self.engine => Ok(id.slot),
            _ => Err(id.unknown_to(self.engine)),
        }
    }

    #[inline(always)]
    pub fn body(&self, slot: Slot) -> &Body {
        &self.bodies[slot as usize]
    }

    /// Starts loading what a rule reads of an entity.
    #[inline(always)]
    pub fn prefetch(&self, slot: Slot) {
        prefetch(self.body(slot));
        prefetch(&self.positions[slot as usize]);
    }

    #[inline(always)]
    pub fn is_alive(&self, slot: Slot) -> bool {
        self.body(slot).is(Body::ALIVE)
    }

    #[inline(always)]
    pub fn position(&self, slot: Slot) -> Point {
        self.positions[slot as usize]
    }

    #[inline(always)]
    pub fn profile(&self, slot: Slot) -> &Profile {
        &self.profiles[self.body(slot).profile]
    }

    #[inline(always)]
    pub fn map(&self, map: MapSlot) -> &Map {
        &self.maps[usize::from(map)]
    }

    #[inline(always)]
    pub fn map_of(&self, slot: Slot) -> &Map {
        self.map(self.body(slot).map)
    }

    #[inline(always)]
    pub fn entity_ref(&self, slot: Slot) -> EntityRef {
        let body = self.body(slot);
        EntityRef { tag: body.tag, id: EntityId { slot, version: body.version, engine: self.engine } }
    }

    pub fn map_id(&self, slot: MapSlot) -> MapId {
        MapId { slot, version: self.map(slot).version, engine: self.engine }
    }

    /// Sorts entities by when they were spawned.
    pub fn seniority(&self, slot: Slot) -> (u64, u32) {
        let birth = self.births[slot as usize];
        (birth.tick, birth.order)
    }

    /// Whether a command has changed anything since the last tick ended.
    pub fn has_changes(&self) -> bool {
        self.commanded || !(self.moved.is_empty() && self.edited.is_empty())
    }
}
