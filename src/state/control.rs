//! Commands that take an entity's walking out of its own hands: roots, fear and following.

use super::{Address, Duty, Errand, Facing, Hold, Map, Order, Retreat, Stance, World};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{Point, flat, turned, with_z};
use crate::ids::{EntityId, Row, Slot, Time};
use crate::limits;
use crate::pose::Pose;
use crate::settings::ticks;

/// A follower whose leader has changed map.
pub(super) struct Straggler {
    pub follower: Slot,
    pub leader: Slot,
    pub offset: Point,
}

impl World {
    /// The first tick after so many seconds, which are at least a tick unless they are 0.
    fn end_after(&self, map: &Map, seconds: f64) -> Result<Option<Time>> {
        limits::seconds("seconds", seconds)?;
        let length = ticks(seconds, self.config.tick_rate).max(1);
        let end = if length == Time::MAX { length } else { map.time(self.tick).saturating_add(length) };
        Ok((seconds > 0.0).then_some(end))
    }

    pub fn hold(&mut self, id: EntityId, seconds: f64, is_stun: bool) -> Result<()> {
        let Address { map, row, .. } = self.address(id)?;
        let until = self.end_after(self.map(map), seconds)?;
        let now = self.map(map).time(self.tick);
        let map = self.edit(map);
        if until.is_some() || map.holds.has(row) {
            map.advances.free_from(row, until.unwrap_or(now));
        }
        map.set_hold(row, until.map(|until| Hold { until, is_stun }));
        Ok(())
    }

    pub fn flee(&mut self, id: EntityId, from: EntityId, seconds: f64) -> Result<()> {
        let Address { map, row, .. } = self.address(id)?;
        let feared = self.address(from)?;
        let until = self.end_after(self.map(map), seconds)?;
        if id == from {
            return Err(Error::invalid("from", "is the one that flees; name another"));
        }
        self.map(map).check_unattached(row)?;
        match until {
            None => self.edit(map).end_flight(row),
            Some(_) if feared.map != map => {
                return Err(Error::new(ErrorKind::NotNow, "nobody can flee from one who is on another map"));
            }
            Some(until) => self.edit(map).begin_flight(row, feared.row, until),
        }
        Ok(())
    }

    pub fn follow(&mut self, id: EntityId, leader: EntityId, offset: Point) -> Result<()> {
        let ours = self.address(id)?;
        let theirs = self.address(leader)?;
        limits::point("offset", offset)?;
        self.map(ours.map).check_unattached(ours.row)?;
        if ours.map == theirs.map && self.map(ours.map).leads(ours.row, theirs.row) {
            let message = "nothing can follow itself, what it carries, or what follows it";
            return Err(Error::new(ErrorKind::InvalidValue, message).about("leader"));
        }
        if ours.map == theirs.map {
            self.edit(ours.map).follow(ours.row, theirs.row, offset);
        } else {
            self.map(theirs.map).check_room(1 + self.map(ours.map).families.descendants(ours.row).len())?;
            self.stragglers.push(Straggler { follower: id.slot, leader: leader.slot, offset });
            self.bring_stragglers();
        }
        Ok(())
    }

    /// Puts followers in their places on their leaders' new maps, and then their own followers.
    pub(super) fn bring_stragglers(&mut self) {
        while let Some(Straggler { follower, leader, offset }) = self.stragglers.pop() {
            let ours = self.directory[follower as usize];
            let theirs = self.directory[leader as usize];
            let mut row = ours.row;
            if ours.map != theirs.map {
                let carried = self.map(ours.map).families.descendants(row).len();
                if self.map(theirs.map).check_room(1 + carried).is_err() {
                    continue;
                }
                let size = self.map(ours.map).entities.profile(row).size;
                let place = self.map(theirs.map).place_by(theirs.row, offset, size);
                row = self.travel_with_family(follower, theirs.map, place);
                self.map_mut(theirs.map).entities.pose(row, Pose::new(place));
            }
            if !self.map(theirs.map).leads(row, theirs.row) {
                self.edit(theirs.map).follow(row, theirs.row, offset);
            }
        }
    }
}

impl Map {
    pub(super) fn set_hold(&mut self, row: Row, hold: Option<Hold>) {
        let was_held = self.holds.set(row, hold).is_some();
        self.walkers.rouse(row);
        if let Some(chaser) = self.fights.wake(row) {
            chaser.pending.is_freed |= was_held && hold.is_none();
        }
    }

    /// Frees those whose hold is over in this tick.
    pub fn end_holds(&mut self, now: Time) {
        while let Some((until, row)) = self.holds.next_end()
            && until <= now
        {
            self.set_hold(row, None);
        }
    }

    fn begin_flight(&mut self, row: Row, from: Row, until: Time) {
        let here = self.entities.point(row);
        if self.entities.profile(row).chase {
            let chaser = self.fights.chasers.entry(row);
            chaser.home.get_or_insert((here.into(), Facing(self.entities.facing(row))));
            if !chaser.is_evading() {
                chaser.centre.get_or_insert(flat(here));
            }
            self.fights.awake.insert(row);
        }
        let errand =
            Errand::Flee { from: Some(from), source: self.entities.at(from), centre: flat(here), until };
        self.walkers.send(row, Some(errand));
        self.review_driven(row);
    }

    /// Ends the flights whose time is over. Those who go on run from where their terror is now, or was last.
    pub fn follow_flights(&mut self, now: Time) {
        let mut next = self.walkers.fleeing.first_from(0);
        while let Some(row) = next {
            next = self.walkers.fleeing.first_from(row + 1);
            let Some(Errand::Flee { from, source, until, .. }) = self.walkers.errand_mut(row) else {
                continue;
            };
            from.take_if(|from| !self.entities.is_here(*from));
            if let Some(from) = *from {
                *source = self.entities.at(from);
            }
            if *until <= now {
                self.end_flight(row);
            }
        }
    }

    fn end_flight(&mut self, row: Row) {
        if self.walkers.is_fleeing(row) {
            // A chaser stands until it has decided what to do next.
            let stands = self.fights.wake(row).is_some();
            self.walkers.send(row, stands.then_some(Errand::Wait));
        }
    }

    fn follow(&mut self, row: Row, leader: Row, offset: Point) {
        self.walkers.follow(row, leader, offset);
        self.review_driven(row);
        let is_pet = self.walkers.is_pet(row, &self.entities);
        if is_pet {
            self.directives.blind.remove(&row);
        }
        let Some(chaser) = self.fights.wake(row) else { return };
        if chaser.is_in_a_fight() {
            chaser.pending.order = Some(Order::Recall);
            chaser.pending.target = None;
        } else if is_pet && chaser.is_evading() {
            chaser.stance = Stance::Returning(Retreat::Calm);
        }
    }

    /// Whether one entity is the other, or the other goes wherever it goes.
    fn leads(&self, row: Row, other: Row) -> bool {
        self.train_of(other).any(|it| it == row)
    }

    /// An entity, its parent or leader, and so on. Only a damaged save makes a ring of those.
    fn train_of(&self, row: Row) -> impl Iterator<Item = Row> {
        let ahead = |&it: &Row| self.families.parent_of(it).or(self.walkers.leader_of(it));
        std::iter::successors(Some(row), ahead).take(self.entities.rows() as usize)
    }

    /// Before a child is attached: a carrier that goes wherever the child goes stops following.
    pub(super) fn break_ring(&mut self, child: Row, parent: Row) {
        if self.leads(child, parent) {
            let root = self.families.root_of(parent);
            self.walkers.set_duty(root, Duty::None);
            self.fights.wake(root);
        }
    }

    /// A leader's place plus an offset that turns with it. Where a wall or an edge is in the way, it is nearer to the
    /// leader.
    pub fn place_by(&self, leader: Row, offset: Point, size: f32) -> [f32; 3] {
        let terrain = &self.terrain;
        let there = self.entities.point(leader);
        let [dx, dy] = turned(offset, self.entities.facing(leader));
        let on_floor = |at: Point| with_z(at, terrain.floor_beside(at, there[2]).unwrap_or(there[2]));
        let passage = terrain.passage(size, there[2]);
        for share in [1.0, 0.5, 0.25] {
            let place = on_floor(self.bounds.clamp([there[0] + dx * share, there[1] + dy * share]));
            if !passage.holds(flat(place)) && terrain.is_straight(there, place, 0.0) {
                return place;
            }
        }
        on_floor(passage.open_place(flat(there), flat(there)))
    }

    /// Those who followed one that is leaving the map stand where they are.
    pub(super) fn dismiss_followers(&mut self, leader: Row) {
        for follower in Vec::from_iter(self.walkers.followers_of(leader)) {
            self.walkers.set_duty(follower, Duty::None);
            self.fights.wake(follower);
        }
    }
}
