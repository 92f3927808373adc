//! The world: all that a save holds, with notes of what the latest commands touched. Views also keep the index's
//! lists of who is near, which a save [leaves out](known).
//!
//! Each [`Map`] owns its entities, their pairs, walkers and fights. Only the directory from ids to
//! rows, and what is said of two entities wherever they go, belong to the [`World`]. Commands write
//! here and note what they touched; the indexes catch up once a tick.

mod advances;
mod chaser;
mod control;
mod data;
mod directives;
mod duty;
mod edits;
mod entities;
mod families;
mod fights;
mod following;
mod free_rows;
mod holds;
mod known;
mod leg;
mod map;
mod moves;
mod orders;
mod parted;
mod planner;
mod profile;
mod saving;
mod trail;
mod walkers;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

pub(crate) use chaser::{Chaser, Curiosity, Order, Pending, Pursuit, Retreat, Spot, Stance};
pub(crate) use data::{Datum, check_slot};
pub use directives::Force;
pub(crate) use directives::{Answer, Directives, Forgotten, Provocation, Shun, Ties};
pub(crate) use duty::Duty;
pub(crate) use entities::{Body, Entities, Facing, Presence};
pub(crate) use families::Families;
pub(crate) use fights::{Call, Fight, FightId, Fights, Noise};
pub(crate) use following::Following;
pub(crate) use holds::{Hold, Holds};
pub(crate) use known::{
    ASK, BLOCK, DUE, Entry, KNOWN, NO_ENTRY, OFF_THE_RIM, RIM_BLOCK, Unsent, View, ViewChunk, ViewMut,
    subject_of,
};
pub(crate) use leg::Leg;
pub(crate) use map::{Map, Sighting};
pub(crate) use planner::{Planner, RouteJob, Ticket};
pub(crate) use profile::{Appearance, Profile};
use rustc_hash::FxHashMap;
pub(crate) use trail::Trail;
pub(crate) use walkers::{Errand, Mission, Trip, Walker, Walkers};

use crate::error::{Error, ErrorKind, Result};
use crate::event::{EntityKind, Reason};
use crate::geometry::{Square, Squares};
use crate::ids::{EntityId, Ids, MapId, MapSlot, Pair, Row, Slot};
use crate::settings::Config;
use crate::store::BitSet;

/// A map during a tick, when the world has lent it out.
pub(crate) type OnMap<'a> = (&'a World, MapSlot, &'a Map);

/// Where an entity is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Address {
    pub version: u32,
    pub row: Row,
    pub map: MapSlot,
}

impl Default for Address {
    /// Of nobody: there is no such map.
    fn default() -> Self {
        Self { version: 0, row: 0, map: MapSlot::MAX }
    }
}

impl Address {
    #[inline(always)]
    pub fn find(directory: &[Self], engine: u32, id: EntityId) -> Option<Self> {
        let address = *directory.get(id.slot as usize)?;
        ((address.version == id.version) & (id.engine == engine) & (address.map != MapSlot::MAX))
            .then_some(address)
    }
}

#[cold]
pub(crate) fn nobody_to_ask() -> Error {
    let message =
        "a monster has ask_host, and there is nobody to ask; use tick_with or start_with, or turn it off";
    Error::new(ErrorKind::NotNow, message).about("ask_host")
}

/// Wall tiles, 64 to a word.
type WallWords = Vec<(Square, u64)>;

/// What commands have replaced since the latest tick, which only `explain` still needs.
#[derive(Default)]
struct Overwritten {
    settings: FxHashMap<Slot, crate::settings::Settings>,
    /// For each edit of what bars sight: the patches of tiles that it touched, and the walls that they had.
    walls: Vec<(MapSlot, Squares, WallWords)>,
    gates: FxHashMap<MapSlot, [Vec<crate::stored::Gate>; 2]>,
}

#[derive(Default)]
pub(crate) struct World {
    /// Those that its maps have had, for a map that is taken out and put back.
    grounds: Vec<std::sync::Weak<dyn crate::terrain::Ground>>,
    pub config: Config,
    pub engine: u32,
    /// The tick being prepared or run.
    pub tick: u64,
    maps: Vec<Option<Box<Map>>>,
    directory: Vec<Address>,
    /// By tag and serial, once a host has asked.
    by_tag: OnceLock<BTreeMap<(u64, u64), Slot>>,
    /// How many entities and maps there have been.
    serials: u64,
    pub forced: Ties<Force>,
    pub forgotten: Forgotten,
    parted: parted::Parted,
    /// Monsters, and who provoked them, in this tick.
    provoked: BTreeMap<(Slot, Slot), Provocation>,
    /// Entities that changed map in this tick, with the row in which they began it.
    travellers: FxHashMap<Slot, Address>,
    /// Only while a command is carried out.
    stragglers: Vec<control::Straggler>,
    /// Their slots are freed when the tick is over.
    removed: Vec<Slot>,

    /// The maps that the coming tick visits.
    awake: Vec<MapSlot>,
    /// Slots whose address changed in this tick.
    readdressed: BitSet,
    /// The maps that had a monster with `ask_host` in the latest tick that visited them.
    asking: BitSet,
    /// The engine ticks by itself, and was given nobody to ask.
    pub has_no_host: bool,
    /// What the log has been told of settings without effect.
    warned: BTreeSet<String>,
    /// For a binding, whose user reads no log: those that it has yet to pass on.
    pub kept_warnings: Option<Vec<(Option<crate::error::Id>, String)>>,
    /// A command has changed something since the last tick.
    commanded: bool,
    overwritten: Overwritten,
}

impl World {
    pub fn new(config: Config, engine: u32) -> Self {
        Self { config, engine, tick: 1, ..Self::default() }
    }

    pub fn directory(&self) -> &[Address] {
        &self.directory
    }

    pub fn readdressed(&self) -> &BitSet {
        &self.readdressed
    }

    pub fn address(&self, id: EntityId) -> Result<Address> {
        Address::find(&self.directory, self.engine, id).ok_or_else(|| id.unknown_to(self.engine))
    }

    /// The earliest spawned of those with this tag.
    pub fn find_by_tag(&self, tag: u64) -> Option<EntityId> {
        let by_tag = self.by_tag.get_or_init(|| {
            let bodies =
                self.maps().flat_map(|(_, map)| map.entities.present().map(|row| map.entities.body(row)));
            bodies.map(|body| ((body.tag, body.serial), body.slot)).collect()
        });
        let (_, &slot) = by_tag.range((tag, 0)..=(tag, u64::MAX)).next()?;
        Some(EntityId { slot, version: self.directory[slot as usize].version, engine: self.engine })
    }

    /// `role` says what the entity has to be able to do, such as "be provoked".
    pub fn address_of_kind(&self, id: EntityId, kind: EntityKind, role: &str) -> Result<Address> {
        let address = self.address(id)?;
        match self.body(address).kind {
            actual if actual == kind => Ok(address),
            actual => {
                Err(Error::new(ErrorKind::WrongKind, format!("only {kind}s can {role}, not {actual}s")))
            }
        }
    }

    /// The entity's row, if it is on that map.
    #[inline]
    pub fn row_on(&self, map: MapSlot, slot: Slot) -> Option<Row> {
        let address = self.directory[slot as usize];
        (address.map == map).then_some(address.row)
    }

    pub fn body(&self, address: Address) -> &Body {
        self.map(address.map).entities.body(address.row)
    }

    #[inline]
    pub fn map_slot(&self, id: MapId) -> Result<MapSlot> {
        match self.find_map(id.slot) {
            Some(map) if map.version == id.version && id.engine == self.engine && !map.removed => Ok(id.slot),
            _ => Err(id.unknown_to(self.engine)),
        }
    }

    pub fn map_id(&self, slot: MapSlot) -> MapId {
        MapId { slot, version: self.map(slot).version, engine: self.engine }
    }

    pub fn find_map(&self, slot: MapSlot) -> Option<&Map> {
        self.maps.get(usize::from(slot))?.as_deref()
    }

    #[inline(always)]
    pub fn map(&self, slot: MapSlot) -> &Map {
        self.maps[usize::from(slot)].as_deref().expect("the slot is in use")
    }

    pub fn maps(&self) -> impl Iterator<Item = (MapSlot, &Map)> {
        (0..=MapSlot::MAX).zip(&self.maps).filter_map(|(slot, map)| Some((slot, map.as_deref()?)))
    }

    /// Also has the coming tick visit the map.
    #[inline]
    pub fn map_mut(&mut self, slot: MapSlot) -> &mut Map {
        let map = self.maps[usize::from(slot)].as_deref_mut().expect("the slot is in use");
        if !std::mem::replace(&mut map.awake, true) {
            self.awake.push(slot);
        }
        map
    }

    pub fn lend_map(&mut self, slot: MapSlot) -> Box<Map> {
        self.maps[usize::from(slot)].take().expect("the slot is in use")
    }

    pub fn return_map(&mut self, slot: MapSlot, map: Option<Box<Map>>) {
        debug_assert!(self.find_map(slot).is_none(), "only a map that was lent comes back");
        self.maps[usize::from(slot)] = map;
    }

    /// During a tick, in the order the maps were added.
    pub fn awake(&self) -> &[MapSlot] {
        &self.awake
    }

    pub fn is_travelling(&self, slot: Slot) -> bool {
        self.travellers.contains_key(&slot)
    }

    /// Where an entity that has changed map in this tick began it.
    pub fn origin(&self, slot: Slot) -> Option<Address> {
        self.travellers.get(&slot).copied()
    }

    /// The same for an id, if it was in the world then.
    pub fn origin_of(&self, id: EntityId) -> Option<Address> {
        self.address(id).ok()?;
        let then = self.origin(id.slot)?;
        if self.map(then.map).entities.is_newcomer(then.row) { None } else { Some(then) }
    }

    pub fn has_travellers(&self) -> bool {
        !self.travellers.is_empty()
    }

    /// Whether a command has changed anything since the last tick ended.
    pub fn has_changes(&self) -> bool {
        self.commanded || self.awake.iter().any(|&map| !self.map(map).entities.places.moved().is_empty())
    }

    /// Whether any monster has `ask_host`.
    pub fn needs_host(&self) -> bool {
        let maps = self.asking.iter().map(|slot| slot as MapSlot).chain(self.awake.iter().copied());
        maps.filter_map(|slot| self.find_map(slot)).any(|map| !map.entities.askers.is_empty())
    }

    /// For whatever would bring a monster with `ask_host` into the world.
    pub(super) fn check_host(&self, is_needed: bool) -> Result<()> {
        if is_needed && self.has_no_host { Err(nobody_to_ask()) } else { Ok(()) }
    }

    /// The map and rows of two entities, if they are on one map.
    fn pair_of(&self, (observer, subject): (Slot, Slot)) -> Option<(MapSlot, Pair)> {
        let Address { map, row, .. } = self.directory[observer as usize];
        if map == MapSlot::MAX {
            return None;
        }
        Some((map, (row, self.row_on(map, subject)?)))
    }

    /// Hands each map what was commanded of pairs that have ended up on it.
    pub fn begin_tick(&mut self) {
        while let Some((monster, _)) = self.forgotten.pop_over(self.tick) {
            let Address { map, row, .. } = self.directory[monster as usize];
            self.map_mut(map).entities.note_sight_change(row);
        }
        let provoked = std::mem::take(&mut self.provoked);
        for &slots in provoked.keys() {
            if let Some((map, _)) = self.pair_of(slots) {
                self.map_mut(map);
            }
        }
        let Self { awake, maps, .. } = self;
        awake.sort_unstable_by_key(|&slot| maps[usize::from(slot)].as_ref().map(|map| map.serial));
        for index in 0..self.awake.len() {
            self.map_mut(self.awake[index]).directives.nudged.clear();
        }
        for (slots, provocation) in provoked {
            if let Some((map, pair)) = self.pair_of(slots) {
                let directives = &mut self.map_mut(map).directives;
                directives.nudged.insert(pair, Reason::Provoked);
                directives.provoked.push((pair, provocation));
            }
        }
    }

    /// Forgets what the latest commands replaced.
    fn keep_changes(&mut self) {
        self.overwritten.settings.clear();
        self.overwritten.walls.clear();
        self.overwritten.gates.clear();
        self.forced.overwritten.clear();
        self.forgotten.until.overwritten.clear();
    }

    /// Call once each map has ended its tick. Those that are no longer awake are left alone, until a command concerns them.
    pub fn end_tick(&mut self, ids: &Ids) {
        self.awake.retain(|&slot| {
            let entry = &mut self.maps[usize::from(slot)];
            if entry.take_if(|map| map.removed).is_some() {
                ids.free_map(slot);
            }
            entry.as_deref().is_some_and(|map| {
                self.asking.set(slot.into(), !map.entities.askers.is_empty());
                map.awake
            })
        });
        for slot in self.removed.drain(..) {
            ids.free_entity(slot);
        }
        self.travellers.clear();
        self.readdressed.clear();
        self.keep_changes();
        self.commanded = false;
        self.tick += 1;
    }
}
