//! The ways in which commands change the world. Each checks first and then cannot fail.

use super::{Address, Body, Facing, Force, Map, Presence, World};
use crate::error::{Error, ErrorKind, Result};
use crate::event::EntityKind;
use crate::geometry::Point;
use crate::ids::{EntityId, MapId, MapSlot, Row, Slot};
use crate::settings::{EntityDef, MapDef, Settings};
use crate::store::grown;

/// `base` with what the def names: as the settings that entities share, and those that are one's own.
fn checked(def: &EntityDef, base: Settings, kind: EntityKind, map: &Map) -> Result<(Settings, Settings)> {
    def.check(kind)?;
    let own = def.over(base);
    own.path.0.iter().flat_map(|path| &**path).try_for_each(|&waypoint| map.check_holds("path", waypoint))?;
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

    pub fn add_map(&mut self, id: MapId, def: MapDef) -> Result<()> {
        let mut map = Box::new(Map::new(def, self.config.seed)?);
        (map.version, map.serial) = (id.version, self.next_serial());
        *grown(&mut self.maps, id.slot.into()) = Some(map);
        self.map_mut(id.slot);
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
        remaining.into_iter().for_each(|slot| self.remove(slot, Presence::Despawned));
        self.map_mut(slot).removed = true;
        Ok(())
    }

    pub fn set_wall(&mut self, id: MapId, area: [f32; 4], blocked: bool) -> Result<()> {
        self.map_mut(self.map_slot(id)?).set_wall(area, blocked)?;
        self.commanded = true;
        Ok(())
    }

    pub fn spawn(
        &mut self,
        id: EntityId,
        kind: EntityKind,
        map: MapId,
        at: Point,
        def: &EntityDef,
    ) -> Result<()> {
        let slot = self.map_slot(map)?;
        self.map(slot).check_holds("at", at).and(self.map(slot).check_room())?;
        let (shared, own) = checked(def, Settings::default(), kind, self.map(slot))?;
        let (serial, tick, tick_rate) = (self.next_serial(), self.tick, self.config.tick_rate);
        let map = self.edit(slot);
        let body = Body {
            tag: own.tag.0.unwrap_or(0),
            slot: id.slot,
            version: id.version,
            profile: map.entities.profiles.acquire(kind, shared, tick_rate),
            presence: Presence::Here,
            is_new: true,
            serial,
            kind,
        };
        let row = map.admit(body, map.time(tick), at);
        map.take_own(row, own);
        self.register(Address { version: id.version, row, map: slot });
        Ok(())
    }

    pub fn despawn(&mut self, id: EntityId) -> Result<()> {
        self.address(id).map(|_| self.remove(id.slot, Presence::Despawned))
    }

    /// Takes an entity out of the engine. Its pairs end for the reason that `presence` gives.
    pub fn remove(&mut self, slot: Slot, presence: Presence) {
        self.reforce(slot);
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
        self.by_tag.get_mut().map(|by_tag| by_tag.insert((tag, serial), slot));
    }

    pub(super) fn deregister(&mut self, slot: Slot) {
        let Body { tag, serial, .. } = *self.body(self.directory[slot as usize]);
        self.by_tag.get_mut().map(|by_tag| by_tag.remove(&(tag, serial)));
        self.forced.remove_all_of(slot);
        self.readdress(slot, Address::default());
        self.removed.push(slot);
    }

    pub fn set(&mut self, id: EntityId, def: &EntityDef) -> Result<()> {
        let address @ Address { map, row, .. } = self.address(id)?;
        let (profile, tick_rate) = (self.map(map).entities.profile(row), self.config.tick_rate);
        let (shared, own) = checked(def, profile.settings.clone(), profile.kind, self.map(map))?;
        if own.tag.0.is_some_and(|tag| tag != self.body(address).tag) {
            return Err(Error::invalid(
                "tag",
                "is fixed at spawn, so that ends carry the same tag as their begins",
            ));
        }
        let map = self.edit(map);
        map.entities.set(row, shared, tick_rate);
        map.take_own(row, own);
        self.reforce(id.slot);
        Ok(())
    }

    /// Makes the common move, that of a living entity which only the host moves, within its map.
    /// Anything else is left undone.
    #[inline(always)]
    pub fn try_step(&mut self, id: EntityId, to: Point) -> bool {
        let Some(&Address { version, row, map }) = self.directory.get(id.slot as usize) else { return false };
        let Some(Some(map)) = self.maps.get_mut(usize::from(map)) else { return false };
        (version == id.version) & (id.engine == self.engine) && map.try_step(row, to)
    }

    pub fn check_moves(&self, moves: &[(EntityId, Point)]) -> Result<()> {
        moves.iter().enumerate().try_for_each(|(index, &(id, to))| {
            let checked = self.address(id).and_then(|address| self.map(address.map).check_holds("to", to));
            checked.map_err(|error| error.after(format_args!("move {index}")))
        })
    }

    pub fn move_to(&mut self, id: EntityId, onto: Option<MapId>, to: Point) -> Result<()> {
        let Address { map: from, row, .. } = self.address(id)?;
        let onto = onto.map_or(Ok(from), |map| self.map_slot(map))?;
        self.map(onto).check_holds("to", to)?;
        if onto != from {
            self.map(onto).check_room()?;
        }
        self.commanded |= self.map(from).fights.chasers.contains_key(&row);
        let map = self.map_mut(from);
        map.walkers.stop(row);
        map.release(row);
        map.review_driven(row);
        let row = if onto == from { row } else { self.travel(id.slot, onto, to) };
        self.map_mut(onto).entities.place(row, to);
        Ok(())
    }

    /// Gives an entity a row on another map: the one it had, if it began the tick there.
    fn travel(&mut self, slot: Slot, onto: MapSlot, to: Point) -> Row {
        self.reforce(slot);
        let (from, tick, tick_rate) = (self.directory[slot as usize], self.tick, self.config.tick_rate);
        let origin = *self.travellers.entry(slot).or_insert(from);
        let old = self.edit(from.map);
        let (body, facing) = (*old.entities.body(from.row), Facing(old.entities.facing(from.row)));
        let (settings, born) = (old.entities.profile(from.row).settings.clone(), old.entities.born(from.row));
        let (blind, old_time) = (old.directives.blind.remove(&from.row), old.time(tick));
        old.dismiss(from.row, Presence::Departed);

        let new = self.edit(onto);
        let ahead = new.time(tick) - old_time;
        let row = if origin.map == onto {
            new.entities.set_presence(origin.row, Presence::Here);
            new.entities.set(origin.row, settings, tick_rate);
            origin.row
        } else {
            let profile = new.entities.profiles.acquire(body.kind, settings, tick_rate);
            new.admit(Body { profile, ..body }, born + ahead, to)
        };
        new.review_driven(row);
        new.entities.face(row, facing);
        new.entities.places.touch(row);
        new.directives
            .blind
            .extend(blind.map(|ticks| (row, ticks.start + ahead..ticks.end.saturating_add(ahead))));
        self.readdress(slot, Address { row, map: onto, ..from });
        self.reforce(slot);
        row
    }

    pub fn walk(&mut self, id: EntityId, to: Point) -> Result<()> {
        let Address { map, row, .. } = self.address(id)?;
        self.map(map).check_holds("to", to)?;
        self.commanded |= self.map(map).fights.chasers.contains_key(&row);
        let map = self.map_mut(map);
        map.release(row);
        map.walkers.walk(row, map.entities.at(row), to);
        map.review_driven(row);
        Ok(())
    }

    pub fn force(&mut self, viewer: EntityId, subject: EntityId, force: Force) -> Result<()> {
        self.address_of_kind(viewer, EntityKind::Player, "have a view").and(self.address(subject))?;
        if viewer == subject {
            return Err(Error::new(
                ErrorKind::InvalidValue,
                "a player never sees itself; name another subject",
            ));
        }
        self.forced.set((viewer.slot, subject.slot), Some(force).filter(|&force| force != Force::Auto));
        self.note_force((viewer.slot, subject.slot));
        Ok(())
    }

    /// No index finds a forced pair that is far apart, so view is told of it. One of the two may be
    /// on its way back to the other's map, so the rows they began the tick in count too.
    fn note_force(&mut self, slots: (Slot, Slot)) {
        self.commanded = true;
        let rows = |slot: Slot| [Some(self.directory[slot as usize]), self.travellers.get(&slot).copied()];
        let (viewers, subjects) = (rows(slots.0), rows(slots.1));
        for viewer in viewers.into_iter().flatten() {
            for subject in subjects.into_iter().flatten().filter(|subject| subject.map == viewer.map) {
                self.edit(viewer.map).directives.reforced.push((viewer.row, subject.row));
            }
        }
    }

    pub(super) fn reforce(&mut self, slot: Slot) {
        if !self.forced.is_empty() {
            self.forced.pairs_of(slot).collect::<Vec<_>>().into_iter().for_each(|pair| self.note_force(pair));
        }
    }

    pub fn provoke(&mut self, monster: EntityId, by: EntityId) -> Result<()> {
        self.address_of_kind(monster, EntityKind::Monster, "be provoked")?;
        if self.body(self.address(by)?).kind == EntityKind::Object || monster == by {
            return Err(Error::new(
                ErrorKind::WrongKind,
                "only a player or another monster can provoke a monster",
            ));
        }
        self.provoked.push((monster.slot, by.slot));
        self.commanded = true;
        Ok(())
    }

    pub fn order_target(&mut self, chaser: EntityId, subject: EntityId) -> Result<()> {
        let (Address { map, row, .. }, _) = (self.address(chaser)?, self.address(subject)?);
        if !self.map(map).entities.profile(row).chase {
            return Err(Error::new(ErrorKind::WrongKind, "only a chaser has a target; set chase first"));
        }
        let subject = self.row_on(map, subject.slot);
        let fights = &mut self.map_mut(map).fights;
        match (fights.chasers.get_mut(&row), subject) {
            (Some(chaser), Some(subject)) if !chaser.homing && chaser.has_spotted(subject) => {
                chaser.ordered_target = Some(subject);
                fights.awake.insert(row);
                Ok(())
            }
            _ => Err(Error::new(
                ErrorKind::NotNow,
                "a chaser can only target someone it has spotted; provoke it first",
            )),
        }
    }
}
