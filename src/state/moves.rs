//! Commands that move entities, on their map and to another, or have them carried.

use super::control::Straggler;
use super::families::Mount;
use super::{Address, Body, Duty, Errand, Hold, Map, Order, Presence, Walker, World};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Goal;
use crate::ids::{EntityId, MapId, MapSlot, Row, Slot, Time};
use crate::limits::{self, MAX_COORDINATE, MAX_NESTING};
use crate::pose::Pose;

#[inline(always)]
fn is_valid(id: EntityId, [version, engine]: [u32; 2], Pose { z, facing, .. }: Pose) -> bool {
    let fits = |number: Option<f32>| number.is_none_or(|number| number.abs() <= MAX_COORDINATE);
    (version == id.version) & (engine == id.engine) & fits(z) & fits(facing)
}

impl Map {
    pub(super) fn check_unattached(&self, row: Row) -> Result<()> {
        if self.families.is_child(row) {
            Err(Error::new(
                ErrorKind::NotNow,
                "an attached entity moves only with its parent; move that, or detach it first",
            ))
        } else {
            Ok(())
        }
    }
}

impl World {
    /// Makes the common move, that of a living entity which only the host moves, within its map.
    /// Anything else is left undone.
    #[inline(always)]
    pub fn try_step(&mut self, id: EntityId, to: Pose) -> bool {
        let Some(&Address { version, row, map }) = self.directory.get(id.slot as usize) else { return false };
        let Some(Some(map)) = self.maps.get_mut(usize::from(map)) else { return false };
        is_valid(id, [version, self.engine], to) && map.try_step(row, to)
    }

    /// Whether a move is of that common sort, which needs no other check.
    #[inline(always)]
    fn is_step(&self, id: EntityId, to: Pose) -> bool {
        let Some(&Address { version, row, map }) = self.directory.get(id.slot as usize) else { return false };
        let Some(Some(map)) = self.maps.get(usize::from(map)) else { return false };
        is_valid(id, [version, self.engine], to) & map.is_step(row, to.at)
    }

    /// Where the entity is, and the map it would go to.
    #[inline]
    fn check_move(
        &self,
        id: EntityId,
        onto: Option<MapId>,
        Pose { at: to, z, facing }: Pose,
    ) -> Result<(Address, MapSlot)> {
        let from = self.address(id)?;
        let onto = onto.map_or(Ok(from.map), |map| self.map_slot(map))?;
        self.map(onto).check_holds("to", to)?;
        limits::optional_coordinate("z", z)?;
        limits::optional_coordinate("facing", facing)?;
        self.map(from.map).check_unattached(from.row)?;
        if onto != from.map {
            self.map(onto).check_room(1 + self.map(from.map).families.descendants(from.row).len())?;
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
        let map = self.map(slot);
        let directory = &self.directory[..];
        let engine = self.engine;
        let bounds = map.bounds;
        let has_driven = !map.driven.is_empty();
        let mut are_steps = true;
        let mut have_more = false;
        for (id, to) in moves.clone() {
            let Some(address) = directory.get(id.slot as usize) else { return false };
            are_steps &=
                is_valid(id, [address.version, engine], to) & (address.map == slot) & bounds.contains(to.at);
            are_steps &= !(has_driven && map.driven.contains(address.row));
            have_more |= to.z.is_some() | to.facing.is_some();
        }
        if are_steps {
            self.map_mut(slot);
            let Self { maps, directory, .. } = self;
            let entities = &mut maps[usize::from(slot)].as_mut().expect("the slot is in use").entities;
            let rows = moves.map(|(id, pose)| (directory[id.slot as usize].row, pose));
            entities.places.set_many(rows.clone().map(|(row, pose)| (row, pose.at)));
            if have_more {
                for (row, Pose { z, facing, .. }) in rows {
                    if let Some(z) = z {
                        entities.raise(row, z);
                    }
                    if let Some(degrees) = facing {
                        entities.turn(row, degrees);
                    }
                }
            }
        }
        are_steps
    }

    /// Returns those that are refused, by index. If there are any, the others are made only `in_part`.
    #[inline]
    pub fn move_many(
        &mut self,
        moves: impl Iterator<Item = (EntityId, Pose)> + Clone,
        in_part: bool,
    ) -> Vec<(usize, Error)> {
        if self.step_all(moves.clone()) {
            return Vec::new();
        }
        let unusual = moves.clone().enumerate().filter(|&(_, (id, to))| !self.is_step(id, to));
        let refused = Vec::from_iter(
            unusual.filter_map(|(index, (id, to))| Some((index, self.check_move(id, None, to).err()?))),
        );
        if !in_part && !refused.is_empty() {
            return refused;
        }
        for (id, to) in moves {
            if !self.try_step(id, to) {
                // No move changes whether another is refused.
                _ = self.move_to(id, None, to);
            }
        }
        refused
    }

    #[inline(never)]
    pub fn move_to(&mut self, id: EntityId, onto: Option<MapId>, to: Pose) -> Result<()> {
        let (from, onto) = self.check_move(id, onto, to)?;
        let to = self.on_floor(from, onto, to);
        let row = if onto == from.map {
            let entities = &self.map(onto).entities;
            let stays = to.at == entities.at(from.row) && to.z.is_none_or(|z| z == entities.z(from.row));
            if !(stays || entities.profile(from.row).is_host_moved()) {
                self.take_over(from);
            } else if to.facing.is_some() {
                // One that is on its way faces ahead again.
                self.map_mut(onto).walkers.rouse(from.row);
            }
            from.row
        } else {
            self.travel_with_family(
                id.slot,
                onto,
                [to.at[0], to.at[1], to.z.unwrap_or(self.map(from.map).entities.z(from.row))],
            )
        };
        self.map_mut(onto).entities.pose(row, to);
        self.bring_stragglers();
        Ok(())
    }

    /// A move that goes nowhere leaves the height too.
    fn on_floor(&self, from: Address, onto: MapSlot, to: Pose) -> Pose {
        let [x, y, z] = self.map(from.map).entities.point(from.row);
        if onto == from.map && to.at == [x, y] { to } else { self.map(onto).on_floor(to, z) }
    }

    pub(super) fn travel_with_family(&mut self, slot: Slot, onto: MapSlot, to: [f32; 3]) -> Row {
        let Address { map, row, .. } = self.directory[slot as usize];
        let Map { entities, families, .. } = self.map(map);
        let children = families.children_of(row).iter();
        let children = Vec::from_iter(
            children.filter_map(|&child| Some((entities.body(child).slot, families.mount(child)?))),
        );
        let parent = self.travel(slot, onto, to);
        for (child, mount) in children {
            self.mount(child, onto, Mount { parent, ..mount });
        }
        parent
    }

    pub fn push(&mut self, id: EntityId, to: Pose) -> Result<()> {
        let (from @ Address { map, row, .. }, _) = self.check_move(id, None, to)?;
        let to = self.on_floor(from, map, to);
        let map = self.edit(map);
        let here = map.entities.point(row);
        let there = Goal::from(to).or_at(map.entities.z(row));
        if to.at != map.entities.at(row) || map.terrain.has_own_routes() && here != there {
            map.walkers.displace(row);
        } else if here != there
            && let Some(walker) = map.walkers.rouse(row)
        {
            walker.leave_leg();
        }
        map.walkers.rouse(row);
        map.directives.doubt_searches_of(row);
        map.entities.pose(row, to);
        Ok(())
    }

    /// Stops whatever the engine had an entity do.
    fn take_over(&mut self, Address { map, row, .. }: Address) {
        self.commanded |= self.map(map).fights.chasers.get(row).is_some();
        let map = self.map_mut(map);
        map.walkers.stop(row);
        map.release(row);
        map.directives.doubt_searches_of(row);
        map.review_driven(row);
    }

    /// Gives an entity a row on another map: the one it had, if it began the tick there.
    fn travel(&mut self, slot: Slot, onto: MapSlot, to @ [x, y, z]: [f32; 3]) -> Row {
        let from = self.directory[slot as usize];
        let tick = self.tick;
        let config = self.config.clone();
        self.take_over(from);
        self.reforce(slot);
        let origin = *self.travellers.entry(slot).or_insert(from);
        let Map { entities, walkers, .. } = self.map(from.map);
        let stragglers = Vec::from_iter(walkers.followers_of(from.row).filter_map(|row| {
            Some(Straggler {
                follower: entities.body(row).slot,
                leader: slot,
                offset: walkers.following_of(row)?.offset,
            })
        }));
        self.stragglers.extend(stragglers.into_iter().rev());
        let old = self.edit(from.map);
        let body = *old.entities.body(from.row);
        let angle = old.entities.angle(from.row);
        let heading = old.entities.headings.value(from.row);
        let is_resent = old.directives.resent.contains(from.row);
        let settings = old.entities.profile(from.row).settings.clone();
        let born = old.entities.born(from.row);
        let blind = old.directives.blind.remove(&from.row);
        let hold = old.holds.get(from.row);
        let spent = old.advances.spent(from.row);
        let data = old.data.of(from.row).to_vec();
        let said = old.data.said_by(from.row);
        let old_time = old.time(tick);
        old.dismiss(from.row, Presence::Departed);

        let new = self.edit(onto);
        let ahead = new.time(tick) - old_time;
        let row = if origin.map == onto {
            new.entities.set_presence(origin.row, Presence::Here);
            new.entities.set(origin.row, settings, &config);
            origin.row
        } else {
            let profile = new.entities.profiles.acquire(body.kind, settings, &config);
            new.admit(Body { profile, ..body }, born + ahead, to, tick)
        };
        new.review_driven(row);
        if angle != new.entities.angle(row) || heading != new.entities.headings.value(row) {
            new.entities.load_facing(row, angle, heading);
            new.entities.turned.insert(row);
        }
        new.directives.resent.set(row, is_resent);
        new.data.take_in(row, data, said);
        new.advances.spend(row, spent + ahead as f64);
        new.entities.place(row, [x, y]);
        new.entities.raise(row, z);
        new.entities.places.touch(row);
        new.directives
            .blind
            .extend(blind.map(|ticks| (row, ticks.start + ahead..ticks.end.saturating_add(ahead))));
        if let Some(hold @ Hold { until, .. }) = hold {
            new.holds.set(
                row,
                Some(Hold {
                    until: if until == Time::MAX { until } else { until.saturating_add(ahead) },
                    ..hold
                }),
            );
        }
        self.readdress(slot, Address { row, map: onto, ..from });
        self.reforce(slot);
        row
    }

    pub fn walk(&mut self, id: EntityId, to: Pose) -> Result<()> {
        let (Address { map, row, .. }, _) = self.check_move(id, None, to)?;
        let to = Goal::from(to);
        // One that has been drawn into a fight is still on its walk.
        let is_on_it =
            |it: &Walker| it.ordered_walk() == Some(to) || matches!(it.duty, Duty::Walk(goal) if goal == to);
        if self.map(map).walkers.get(row).is_some_and(is_on_it) {
            return Ok(());
        }
        self.commanded |= self.map(map).fights.chasers.get(row).is_some();
        let map = self.map_mut(map);
        match map.fights.wake(row) {
            // Its duty and its home wait for the end of the fight.
            Some(chaser)
                if chaser.is_in_a_fight()
                    && chaser.home.is_some()
                    && chaser.pending.order != Some(Order::Recall) =>
            {
                chaser.pending.order = Some(Order::Walk);
                chaser.pending.target = None;
                map.walkers.send(row, Some(Errand::Walk(to)));
            }
            _ => {
                map.release(row);
                map.walkers.walk(row, to);
            }
        }
        map.review_driven(row);
        Ok(())
    }

    pub fn attach(&mut self, child: EntityId, parent: EntityId, offset: [f32; 3]) -> Result<()> {
        let ours = self.address(child)?;
        let theirs = self.address(parent)?;
        limits::point("offset", [offset[0], offset[1]]).and(limits::coordinate("offset_z", offset[2]))?;
        let our_map = self.map(ours.map);
        let their_map = self.map(theirs.map);
        let is_carried =
            ours.map == theirs.map && our_map.families.ancestors(theirs.row).any(|row| row == ours.row);
        if child == parent || is_carried {
            return Err(Error::new(
                ErrorKind::InvalidValue,
                "nothing can be attached to itself, or to what it carries",
            ));
        }
        let depth = their_map.families.ancestors(theirs.row).count() + 1 + our_map.families.height(ours.row);
        if depth > MAX_NESTING {
            let message = format!("attachments would nest {depth} deep, past the limit of {MAX_NESTING}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        if ours.map != theirs.map {
            their_map.check_room(1 + our_map.families.descendants(ours.row).len())?;
        }
        self.mount(child.slot, theirs.map, Mount { parent: theirs.row, offset });
        self.bring_stragglers();
        Ok(())
    }

    /// A family is always on one map, so a child changes map at once. On its own map it waits for the tick.
    pub(super) fn mount(&mut self, child: Slot, map: MapSlot, mount: Mount) {
        let from = self.directory[child as usize];
        self.take_over(from);
        self.reforce(child);
        let row = if from.map == map {
            from.row
        } else {
            self.travel_with_family(child, map, self.map(map).place_on(mount))
        };
        self.edit(map).attach(row, mount);
    }

    pub fn detach(&mut self, child: EntityId) -> Result<()> {
        let Address { map, row, .. } = self.address(child)?;
        self.edit(map).detach(row);
        Ok(())
    }
}
