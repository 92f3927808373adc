//! Commands that add, change and remove maps and entities. Like all, each checks first and then cannot fail.

use std::sync::{Arc, Weak};

use super::{Address, Body, Map, Presence, World};
use crate::error::{Error, ErrorKind, Id, Result};
use crate::event::EntityKind;
use crate::ids::{EntityId, MapId, MapSlot, Slot};
use crate::pose::{Pose, Up};
use crate::settings::{EntityDef, MapDef, Settings};
use crate::store::grown;
use crate::terrain::{Aspect, SharedGround};

/// `base` with what the def names: as the settings that entities share, and those that are one's own.
fn checked(
    def: &EntityDef,
    base: Settings,
    kind: EntityKind,
    map: &Map,
    up: Up,
) -> Result<(Settings, Settings)> {
    def.check(kind)?;
    let mut own = def.over(base);
    own.path.0 = own.path.0.map(|path| up.level_path(&path));
    for waypoint in own.path.0.iter().flat_map(|path| &**path) {
        map.check_holds("path", waypoint.at)?;
    }
    Ok((own.shared(), own))
}

impl World {
    /// The map, for a command that has passed its checks.
    pub(super) fn edit(&mut self, map: MapSlot) -> &mut Map {
        self.commanded = true;
        self.map_mut(map)
    }

    pub(super) fn next_serial(&mut self) -> u64 {
        self.serials += 1;
        self.serials
    }

    pub(super) fn readdress(&mut self, slot: Slot, address: Address) {
        *grown(&mut self.directory, slot as usize) = address;
        self.readdressed.insert(slot);
    }

    /// Each sentence once, so that a spawn table cannot flood the log.
    pub(super) fn warn(&mut self, about: std::fmt::Arguments, id: Id, warnings: Vec<String>) {
        for warning in warnings {
            if !self.warned.insert(warning.clone()) {
                continue;
            }
            match &mut self.kept_warnings {
                Some(kept) => kept.push((Some(id), warning)),
                None => log::warn!("{about}: {warning}"),
            }
        }
    }

    pub fn warn_of_engine(&mut self, warning: String) {
        match &mut self.kept_warnings {
            Some(kept) => kept.push((None, warning)),
            None => log::warn!("{warning}"),
        }
    }

    /// Only the first entity with some settings is looked at.
    fn review_settings(&mut self, id: EntityId, address @ Address { map, row, .. }: Address) {
        let profile = self.map(map).entities.profile(row);
        let tag = self.body(address).tag;
        if profile.users == 1 && (self.kept_warnings.is_some() || log::log_enabled!(log::Level::Warn)) {
            let kind = profile.kind;
            let def = &self.map(map).def;
            let warnings = profile.warnings(kind, def.view, def.units_per_metre);
            self.warn(format_args!("the {kind} with tag {tag}"), Id::Entity(id.to_bits()), warnings);
        }
    }

    pub fn add_map(&mut self, id: MapId, def: MapDef) -> Result<()> {
        let warnings = def.warnings();
        let mut map = Box::new(Map::new(def.settings, def.ground.clone(), &self.config)?);
        if let Some(ground) = &def.ground {
            self.remember(ground);
        }
        self.warn(format_args!("{id:?}"), Id::Map(id.to_bits()), warnings);
        map.version = id.version;
        map.serial = self.next_serial();
        *grown(&mut self.maps, id.slot.into()) = Some(map);
        self.map_mut(id.slot);
        Ok(())
    }

    fn remember(&mut self, SharedGround(ground): &SharedGround) {
        self.grounds.retain(|known| known.strong_count() > 0 && !known.ptr_eq(&Arc::downgrade(ground)));
        self.grounds.push(Arc::downgrade(ground));
    }

    /// The ground that a save names: one of the config's, or one that a map has had and someone still holds.
    pub fn find_ground(&self, fingerprint: u64) -> Result<SharedGround> {
        let given = self.config.grounds.iter().flat_map(|grounds| grounds.iter().map(|it| Arc::clone(&it.0)));
        let found = given
            .chain(self.grounds.iter().filter_map(Weak::upgrade))
            .find(|it| it.fingerprint() == fingerprint);
        found.map(SharedGround).ok_or_else(|| {
            Error::bad_save(format_args!("has a map on the ground {fingerprint:016x}, which was not given; give the very level that it was saved on, which a world file's settings hold"))
        })
    }

    pub fn ground_changed(&mut self, id: MapId, area: [f32; 4]) -> Result<()> {
        self.map_mut(self.map_slot(id)?).note_ground_changed(area)?;
        self.commanded = true;
        Ok(())
    }

    pub fn remove_map(&mut self, id: MapId) -> Result<()> {
        let slot = self.map_slot(id)?;
        let entities = &self.map(slot).entities;
        let players = entities.count(EntityKind::Player);
        if players > 0 {
            let message = format!("players remain on the map ({players}); move or despawn them first");
            return Err(Error::new(ErrorKind::NotNow, message));
        }
        let remaining: Vec<Slot> = entities.present().map(|row| entities.body(row).slot).collect();
        for slot in remaining {
            self.remove(slot, Presence::Despawned);
        }
        self.map_mut(slot).removed = true;
        Ok(())
    }

    pub fn set_wall(
        &mut self,
        id: MapId,
        area: [f32; 4],
        only: Option<Aspect>,
        blocked: bool,
        z_range: Option<[f32; 2]>,
    ) -> Result<()> {
        let slot = self.map_slot(id)?;
        if !self.overwritten.gates.contains_key(&slot) {
            self.overwritten.gates.insert(slot, self.map(slot).terrain.store_gates());
        }
        let map = self.map_mut(slot);
        let (covered, before) = map.terrain.sight().patches_under(crate::geometry::Rect::from_corners(area));
        map.set_wall(area, z_range, only, blocked)?;
        self.overwritten.walls.push((id.slot, covered, before));
        self.commanded = true;
        Ok(())
    }

    pub fn spawn(
        &mut self,
        id: EntityId,
        kind: EntityKind,
        map: MapId,
        Pose { at, z, facing }: Pose,
        mut def: EntityDef,
    ) -> Result<()> {
        if let Some(z) = z {
            def = def.z(z);
        }
        if let Some(facing) = facing {
            def = def.facing(facing);
        }
        let slot = self.map_slot(map)?;
        self.map(slot).check_holds("at", at).and(self.map(slot).check_room(1))?;
        let defaults = Settings::defaults(self.map(slot).def.units_per_metre);
        let (shared, mut own) = checked(&def, defaults, kind, self.map(slot), self.config.up)?;
        own.z.0 = own.z.0.or_else(|| self.map(slot).terrain.floor_beside(at, 0.0));
        self.check_host(shared.ask_host)?;
        let serial = self.next_serial();
        let tick = self.tick;
        let config = self.config.clone();
        let map = self.edit(slot);
        let body = Body {
            tag: own.tag.0.unwrap_or(0),
            slot: id.slot,
            version: id.version,
            profile: map.entities.profiles.acquire(kind, shared, &config),
            presence: Presence::Here,
            is_new: true,
            serial,
            kind,
        };
        let row = map.admit(body, map.time(tick), [at[0], at[1], own.z.0.unwrap_or(0.0)], tick);
        map.take_own(row, own);
        let address = Address { version: id.version, row, map: slot };
        self.register(address);
        self.review_settings(id, address);
        Ok(())
    }

    pub fn despawn(&mut self, id: EntityId) -> Result<()> {
        self.address(id)?;
        self.remove(id.slot, Presence::Despawned);
        Ok(())
    }

    /// Takes an entity out of the engine. Its pairs end for the reason that `presence` gives.
    pub fn remove(&mut self, slot: Slot, presence: Presence) {
        self.reforce(slot);
        self.call_once_more(slot);
        let Address { map, row, .. } = self.directory[slot as usize];
        if presence == Presence::Departed {
            self.edit(map).release(row);
        }
        self.edit(map).dismiss(row, presence);
        if let Some(&origin) = self.travellers.get(&slot) {
            self.edit(origin.map).dismiss(origin.row, presence);
        }
        self.deregister(slot);
    }

    /// Makes an entity that has a row known by its id and tag.
    pub(super) fn register(&mut self, address: Address) {
        let Body { slot, tag, serial, .. } = *self.body(address);
        self.readdress(slot, address);
        if let Some(by_tag) = self.by_tag.get_mut() {
            by_tag.insert((tag, serial), slot);
        }
    }

    pub(super) fn deregister(&mut self, slot: Slot) {
        let Body { tag, serial, .. } = *self.body(self.directory[slot as usize]);
        if let Some(by_tag) = self.by_tag.get_mut() {
            by_tag.remove(&(tag, serial));
        }
        self.forced.remove_all_of(slot);
        self.forgotten.remove_all_of(slot);
        self.parted.remove_all_of(slot);
        self.readdress(slot, Address::default());
        self.removed.push(slot);
    }

    pub fn set(&mut self, id: EntityId, def: &EntityDef) -> Result<()> {
        let address @ Address { map, row, .. } = self.address(id)?;
        let profile = self.map(map).entities.profile(row);
        let config = self.config.clone();
        let (shared, own) = checked(def, profile.settings.clone(), profile.kind, self.map(map), config.up)?;
        self.check_host(shared.ask_host)?;
        if own.tag.0.is_some_and(|tag| tag != self.body(address).tag) {
            return Err(Error::invalid(
                "tag",
                "is fixed at spawn, so that ends carry the same tag as their begins",
            ));
        }
        let walks = own.path.0.as_ref().is_some_and(|path| !path.is_empty()) || own.wander.0 > Some(0.0);
        if walks || own.z.0.is_some() {
            self.map(map).check_unattached(row)?;
        }
        let is_changed = shared != profile.settings;
        let is_edit = is_changed && def.bears_on_pairs();
        let walks_by = |it: &Settings| (it.speed, it.chase_speed);
        let needs_new_route =
            shared.size != profile.size || (shared.chase && shared.host_moves) != profile.is_host_moved();
        let needs_new_leg = walks_by(&shared) != walks_by(profile) || own.z.0.is_some();
        if is_edit && !self.body(address).is_new {
            let before = profile.settings.clone();
            self.overwritten.settings.entry(id.slot).or_insert(before);
        }
        let map = self.edit(map);
        if is_edit {
            map.entities.set(row, shared, &config);
        } else if is_changed {
            map.entities.set_unread(row, shared, &config);
        }
        if own.z.0.is_some() && map.terrain.has_own_routes() {
            map.walkers.displace(row);
        }
        match map.walkers.rouse(row) {
            Some(walker) if needs_new_route => walker.drop_trip(),
            Some(walker) if needs_new_leg => walker.leave_leg(),
            _ => {}
        }
        map.take_own(row, own);
        if is_edit {
            self.reforce(id.slot);
        }
        if is_changed {
            self.review_settings(id, address);
        }
        Ok(())
    }
}
