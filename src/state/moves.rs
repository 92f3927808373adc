//! Commands that move entities, on their map and to another, or have them carried.

use super::families::Mount;
use super::{Address, Body, Facing, Map, Presence, World};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Point;
use crate::ids::{EntityId, MapId, MapSlot, Row, Slot};
use crate::limits::{self, MAX_COORDINATE};
use crate::pose::Pose;

fn not_now(complaint: &str) -> Result<()> {
    Err(Error::new(ErrorKind::NotNow, complaint))
}

#[inline(always)]
fn is_valid(id: EntityId, [version, engine]: [u32; 2], z: Option<f32>) -> bool {
    (version == id.version) & (engine == id.engine) & z.is_none_or(|z| z.abs() <= MAX_COORDINATE)
}

impl Map {
    pub(super) fn check_unattached(&self, row: Row) -> Result<()> {
        if self.families.is_child(row) {
            not_now("an attached entity moves only with its parent; move that, or detach it first")
        } else {
            Ok(())
        }
    }
}

impl World {
    /// Makes the common move, that of a living entity which only the host moves, within its map.
    /// Anything else is left undone.
    #[inline(always)]
    pub fn try_step(&mut self, id: EntityId, Pose { at: to, z }: Pose) -> bool {
        let Some(&Address { version, row, map }) = self.directory.get(id.slot as usize) else { return false };
        let Some(Some(map)) = self.maps.get_mut(usize::from(map)) else { return false };
        is_valid(id, [version, self.engine], z) && map.try_step(row, to, z)
    }

    /// Whether a move is of that common sort, which needs no other check.
    #[inline(always)]
    fn is_step(&self, id: EntityId, Pose { at: to, z }: Pose) -> bool {
        let Some(&Address { version, row, map }) = self.directory.get(id.slot as usize) else { return false };
        let Some(Some(map)) = self.maps.get(usize::from(map)) else { return false };
        is_valid(id, [version, self.engine], z) & map.is_step(row, to)
    }

    /// Where the entity is, and the map it would go to.
    #[inline]
    fn check_move(
        &self,
        id: EntityId,
        onto: Option<MapId>,
        Pose { at: to, z }: Pose,
    ) -> Result<(Address, MapSlot)> {
        let from = self.address(id)?;
        let onto = onto.map_or(Ok(from.map), |map| self.map_slot(map))?;
        self.map(onto).check_holds("to", to)?;
        z.map_or(Ok(()), |z| limits::coordinate("z", z))?;
        self.map(from.map).check_unattached(from.row)?;
        if onto != from.map {
            self.map(onto).check_room(1 + self.map(from.map).families.children_of(from.row).len())?;
        }
        Ok((from, onto))
    }

    /// Makes the moves if all are of the common sort, and on one map. Returns whether they were.
    #[inline]
    fn step_all(&mut self, moves: impl Iterator<Item = (EntityId, Pose)> + Clone) -> bool {
        let Some(Address { map: slot, .. }) = moves.clone().next().and_then(|(id, _)| self.address(id).ok())
        else {
            return false;
        };
        let (map, directory, engine) = (self.map(slot), &self.directory[..], self.engine);
        let (bounds, has_driven, mut are_steps, mut have_heights) =
            (map.bounds, !map.driven.is_empty(), true, false);
        for (id, Pose { at, z }) in moves.clone() {
            let Some(address) = directory.get(id.slot as usize) else { return false };
            are_steps &=
                is_valid(id, [address.version, engine], z) & (address.map == slot) & bounds.contains(at);
            are_steps &= !(has_driven && map.driven.contains(address.row));
            have_heights |= z.is_some();
        }
        if are_steps {
            self.map_mut(slot);
            let Self { maps, directory, .. } = self;
            let entities = &mut maps[usize::from(slot)].as_mut().expect("the slot is in use").entities;
            let rows = moves.map(|(id, pose)| (directory[id.slot as usize].row, pose));
            entities.places.set_many(rows.clone().map(|(row, pose)| (row, pose.at)));
            if have_heights {
                rows.for_each(|(row, pose)| _ = pose.z.inspect(|&z| entities.raise(row, z)));
            }
        }
        are_steps
    }

    /// All, or none.
    #[inline]
    pub fn move_many(&mut self, mut moves: impl Iterator<Item = (EntityId, Pose)> + Clone) -> Result<()> {
        if self.step_all(moves.clone()) {
            return Ok(());
        }
        for (index, (id, to)) in moves.clone().enumerate().filter(|&(_, (id, to))| !self.is_step(id, to)) {
            self.check_move(id, None, to).map_err(|error| error.after(format_args!("move {index}")))?;
        }
        moves.try_for_each(|(id, to)| if self.try_step(id, to) { Ok(()) } else { self.move_to(id, None, to) })
    }

    #[inline(never)]
    pub fn move_to(
        &mut self,
        id: EntityId,
        onto: Option<MapId>,
        pose @ Pose { at: to, z }: Pose,
    ) -> Result<()> {
        let (from, onto) = self.check_move(id, onto, pose)?;
        let (old, mut row) = (self.map(from.map), from.row);
        let z = z.unwrap_or(old.entities.z(row));
        if onto == from.map {
            self.take_over(from);
            self.map_mut(onto).entities.place(row, to);
            self.map_mut(onto).entities.raise(row, z);
            return Ok(());
        }
        let children = old
            .families
            .children_of(row)
            .iter()
            .filter_map(|&child| Some((old.entities.body(child).slot, old.families.mount(child)?)));
        let children = Vec::from_iter(children);
        row = self.travel(id.slot, onto, [to[0], to[1], z]);
        children
            .into_iter()
            .for_each(|(child, mount)| self.mount(child, onto, Mount { parent: row, ..mount }));
        Ok(())
    }

    pub fn push(&mut self, id: EntityId, pose @ Pose { at: to, z }: Pose) -> Result<()> {
        let (Address { map, row, .. }, _) = self.check_move(id, None, pose)?;
        let map = self.edit(map);
        map.entities.place(row, to);
        z.inspect(|&z| map.entities.raise(row, z));
        map.walkers.displace(row, to);
        Ok(())
    }

    /// Stops whatever the engine had an entity do.
    fn take_over(&mut self, Address { map, row, .. }: Address) {
        self.commanded |= self.map(map).fights.chasers.contains_key(&row);
        let map = self.map_mut(map);
        map.walkers.stop(row);
        map.release(row);
        map.review_driven(row);
    }

    /// Gives an entity a row on another map: the one it had, if it began the tick there.
    fn travel(&mut self, slot: Slot, onto: MapSlot, to @ [x, y, z]: [f32; 3]) -> Row {
        let (from, tick, config) = (self.directory[slot as usize], self.tick, self.config.clone());
        self.take_over(from);
        self.reforce(slot);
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
            new.entities.set(origin.row, settings, &config);
            origin.row
        } else {
            let profile = new.entities.profiles.acquire(body.kind, settings, &config);
            new.admit(Body { profile, ..body }, born + ahead, to)
        };
        new.review_driven(row);
        new.entities.face(row, facing);
        new.entities.place(row, [x, y]);
        new.entities.raise(row, z);
        new.entities.places.touch(row);
        new.directives
            .blind
            .extend(blind.map(|ticks| (row, ticks.start + ahead..ticks.end.saturating_add(ahead))));
        self.readdress(slot, Address { row, map: onto, ..from });
        self.reforce(slot);
        row
    }

    pub fn walk(&mut self, id: EntityId, to: Point) -> Result<()> {
        let (Address { map, row, .. }, _) = self.check_move(id, None, Pose::new(to))?;
        self.commanded |= self.map(map).fights.chasers.contains_key(&row);
        let map = self.map_mut(map);
        map.release(row);
        map.walkers.walk(row, map.entities.at(row), to);
        map.review_driven(row);
        Ok(())
    }

    pub fn attach(&mut self, child: EntityId, parent: EntityId, offset: [f32; 3]) -> Result<()> {
        let (ours, theirs) = (self.address(child)?, self.address(parent)?);
        limits::point("offset", [offset[0], offset[1]]).and(limits::coordinate("offset_z", offset[2]))?;
        if child == parent {
            return Err(Error::new(ErrorKind::InvalidValue, "nothing can be attached to itself"));
        } else if self.map(ours.map).entities.profile(ours.row).chase {
            return Err(Error::new(
                ErrorKind::WrongKind,
                "a chaser cannot be attached; turn chase off first",
            ));
        } else if self.map(theirs.map).families.is_child(theirs.row) {
            return not_now("the parent is attached itself; attach both to its parent");
        } else if self.map(ours.map).families.is_parent(ours.row) {
            return not_now("an entity that carries others cannot be attached; detach them first");
        }
        self.map(theirs.map).check_room(usize::from(ours.map != theirs.map))?;
        self.mount(child.slot, theirs.map, Mount { parent: theirs.row, offset });
        Ok(())
    }

    /// A family is always on one map, so a child changes map at once. On its own map it waits for the tick.
    pub(super) fn mount(&mut self, child: Slot, map: MapSlot, mount: Mount) {
        let from = self.directory[child as usize];
        self.take_over(from);
        self.reforce(child);
        let row =
            if from.map == map { from.row } else { self.travel(child, map, self.map(map).place_on(mount)) };
        self.edit(map).attach(row, mount);
    }

    pub fn detach(&mut self, child: EntityId) -> Result<()> {
        let Address { map, row, .. } = self.address(child)?;
        self.edit(map).detach(row);
        Ok(())
    }
}
