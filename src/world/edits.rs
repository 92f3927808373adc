//! The ways in which commands change the world. Each checks first and then cannot fail.

use super::{Birth, Body, EntityDef, Facing, Force, Map, MapDef, Settings, World};
use crate::error::{Error, ErrorKind, Result};
use crate::event::{EntityKind, Reason};
use crate::geometry::{Point, direction, distance_squared};
use crate::ids::{EntityId, MapId, MapSlot, Slot};
use crate::store::{grown, prefetch};

impl World {
    pub fn add_map(&mut self, id: MapId, def: MapDef) -> Result<()> {
        let map = Map::new(def, id.version)?;
        *grown(&mut self.maps, id.slot.into()) = map;
        self.changed_maps.insert(id.slot.into());
        Ok(())
    }

    /// The map must be empty by now. Its settings stay until the tick has ended its pairs.
    pub fn remove_map(&mut self, map: MapSlot) {
        self.removed_maps.push(self.map_id(map));
        self.maps[usize::from(map)].version = 0;
        self.changed_maps.insert(map.into());
    }

    pub fn set_wall(&mut self, id: MapId, area: [f32; 4], blocked: bool) -> Result<()> {
        let slot = self.map_slot_of(id)?;
        let map = &mut self.maps[usize::from(slot)];
        map.walls.set(area, blocked)?;
        map.tuning.has_walls |= blocked;
        self.changed_maps.insert(slot.into());
        self.commanded = true;
        Ok(())
    }

    fn check_def(&self, def: &EntityDef, kind: EntityKind, map: MapSlot) -> Result<()> {
        def.check(kind)?;
        def.over(Settings::default())
            .path
            .0
            .unwrap_or_default()
            .iter()
            .try_for_each(|&waypoint| self.map(map).check_holds("path", waypoint))
    }

    pub fn check_spawn(&self, kind: EntityKind, map: MapId, at: Point, def: &EntityDef) -> Result<()> {
        let map = self.map_slot_of(map)?;
        self.map(map).check_holds("at", at)?;
        self.check_def(def, kind, map)
    }

    pub fn spawn(&mut self, id: EntityId, kind: EntityKind, map: MapSlot, at: Point, def: &EntityDef) {
        let (index, settings) = (id.slot as usize, def.over(Settings::default()));
        *grown(&mut self.bodies, index) = Body {
            tag: settings.tag.0.unwrap_or(0),
            anchor: at,
            leeway: 0.0,
            version: id.version,
            profile: self.profiles.acquire(kind, settings, &self.config),
            map,
            flags: Body::ALIVE | Body::SPAWNED,
        };
        *grown(&mut self.positions, index) = at;
        *grown(&mut self.births, index) =
            Birth { tick: self.tick, order: self.spawns_this_tick, index_on_map: 0 };
        self.spawns_this_tick += 1;
        self.face(id.slot, def);
        self.edited.insert(id.slot);
        self.enter_map(id.slot);
    }

    pub fn despawn(&mut self, slot: Slot) {
        self.edit(slot);
        self.leave_map(slot);
        self.bodies[slot as usize].mark(Body::ALIVE, false);
    }

    pub fn set(&mut self, slot: Slot, def: &EntityDef) -> Result<()> {
        let (body, kind) = (*self.body(slot), self.profile(slot).kind);
        self.check_def(def, kind, body.map)?;
        let settings = def.over(self.profile(slot).settings.clone());
        if settings.tag.0.is_some_and(|tag| tag != body.tag) {
            return Err(Error::invalid(
                "tag",
                "is fixed at spawn, so that ends carry the same tag as their begins",
            ));
        }
        self.edit(slot);
        self.count(slot, -1);
        self.bodies[slot as usize].profile = self.profiles.acquire(kind, settings, &self.config);
        self.profiles.release(body.profile);
        self.count(slot, 1);
        self.face(slot, def);
        Ok(())
    }

    /// Makes the common move, that of a living entity which only the host moves, within its map.
    /// Anything else is left undone.
    #[inline(always)]
    pub fn try_step(&mut self, id: EntityId, to: Point) -> bool {
        let Some(body) = self.bodies.get(id.slot as usize) else { return false };
        let plain = (body.version == id.version)
            & (id.engine == self.engine)
            & (body.flags & (Body::ALIVE | Body::DRIVEN) == Body::ALIVE);
        let steps = plain && self.map(body.map).bounds.contains(to);
        if steps {
            // Hosts mostly move entities in the order they spawned them.
            self.bodies.get(id.slot as usize + 80).map(prefetch);
            self.positions.get(id.slot as usize + 160).map(prefetch);
            self.place(id.slot, to);
        }
        steps
    }

    /// Puts an entity at a point of its map.
    #[inline(always)]
    pub fn place(&mut self, slot: Slot, to: Point) {
        let body = &self.bodies[slot as usize];
        let from = std::mem::replace(&mut self.positions[slot as usize], to);
        if (from[0] != to[0]) | (from[1] != to[1]) {
            self.moved.insert(slot);
            if distance_squared(to, body.anchor) > body.leeway {
                self.reindexed.insert(slot);
            }
        }
    }

    pub fn warp(&mut self, slot: Slot, map: MapSlot, to: Point) {
        if map != self.body(slot).map {
            self.edit(slot);
            self.leave_map(slot);
            self.bodies[slot as usize].map = map;
            self.enter_map(slot);
            self.moved.insert(slot);
        }
        self.place(slot, to);
    }

    pub fn force(&mut self, viewer: EntityId, subject: EntityId, force: Force) -> Result<()> {
        let pair = (self.slot_of_kind(viewer, EntityKind::Player, "have a view")?, self.slot_of(subject)?);
        if viewer == subject {
            return Err(Error::new(
                ErrorKind::InvalidValue,
                "a player never sees itself; name another subject",
            ));
        }
        self.directives.forced.entry(pair).or_default().now = force;
        self.commanded = true;
        Ok(())
    }

    pub fn provoke(&mut self, monster: EntityId, by: EntityId) -> Result<()> {
        let pair = (self.slot_of_kind(monster, EntityKind::Monster, "be provoked")?, self.slot_of(by)?);
        if monster == by || self.profile(pair.1).kind == EntityKind::Object {
            return Err(Error::new(
                ErrorKind::WrongKind,
                "only a player or another monster can provoke a monster",
            ));
        }
        self.directives.nudged.insert(pair, Reason::Provoked);
        self.commanded = true;
        Ok(())
    }

    fn face(&mut self, slot: Slot, def: &EntityDef) {
        if let Some(degrees) = def.over(Settings::default()).facing.0 {
            *self.facings.entry(slot) = Facing(direction(degrees));
        }
    }

    /// Call before the change.
    fn edit(&mut self, slot: Slot) {
        if !self.edited.contains(slot) {
            self.edited.insert(slot);
            let Body { map, profile, .. } = *self.body(slot);
            self.profiles.retain(profile);
            self.previous.insert(slot, (map, profile));
        }
    }

    fn enter_map(&mut self, slot: Slot) {
        let members = &mut self.maps[usize::from(self.bodies[slot as usize].map)].members;
        self.births[slot as usize].index_on_map = members.len() as u32;
        members.push(slot);
        self.count(slot, 1);
    }

    fn leave_map(&mut self, slot: Slot) {
        let members = &mut self.maps[usize::from(self.bodies[slot as usize].map)].members;
        let index = self.births[slot as usize].index_on_map;
        members.swap_remove(index as usize);
        if let Some(&swapped) = members.get(index as usize) {
            self.births[swapped as usize].index_on_map = index;
        }
        self.count(slot, -1);
    }

    fn count(&mut self, slot: Slot, change: i32) {
        let body = &self.bodies[slot as usize];
        let (map, profile) = (&mut self.maps[usize::from(body.map)], &self.profiles[body.profile]);
        self.pairs_possible -= map.pairs_possible();
        map.count(profile, change);
        self.pairs_possible += map.pairs_possible();
        let of_kind = &mut self.census[profile.kind as usize];
        *of_kind = of_kind.wrapping_add_signed(change.into());
        self.changed_maps.insert(body.map.into());
    }
}
