//! Commands about what one entity makes of another.

use super::{Address, Call, Force, Noise, World};
use crate::error::{Error, ErrorKind, Id, Result};
use crate::event::EntityKind;
use crate::ids::{EntityId, MapId, MapSlot, Pair, Row, Slot};
use crate::limits;
use crate::pose::Pose;
use crate::settings::ticks;

impl World {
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

    pub fn resend(&mut self, player: EntityId) -> Result<()> {
        let here = self.address_of_kind(player, EntityKind::Player, "have a client")?;
        for Address { map, row, .. } in [here].into_iter().chain(self.origin(player.slot)) {
            self.edit(map).directives.resent.insert(row);
        }
        Ok(())
    }

    /// No index finds a forced pair that is far apart, so view is told of it. One of the two may be
    /// on its way back to the other's map, so the rows they began the tick in count too.
    pub(super) fn note_force(&mut self, slots: (Slot, Slot)) {
        self.commanded = true;
        let rows = |slot: Slot| [Some(self.directory[slot as usize]), self.travellers.get(&slot).copied()];
        let viewers = rows(slots.0);
        let subjects = rows(slots.1);
        // One that is forced into a view never rests.
        let Address { map, row, .. } = self.directory[slots.1 as usize];
        if self.map(map).walkers.resting.contains(row) {
            self.map_mut(map).walkers.rouse(row);
        }
        for viewer in viewers.into_iter().flatten() {
            if subjects.iter().flatten().any(|subject| subject.map == viewer.map) {
                self.edit(viewer.map).directives.reforced.insert(viewer.row);
            }
        }
    }

    pub(super) fn reforce(&mut self, slot: Slot) {
        if !self.forced.is_empty() {
            for pair in self.forced.pairs_of(slot).collect::<Vec<_>>() {
                self.note_force(pair);
            }
        }
    }

    fn check_foe(&self, monster: EntityId, foe: EntityId, complaint: &str) -> Result<()> {
        if self.body(self.address(foe)?).kind == EntityKind::Object || monster == foe {
            return Err(Error::new(ErrorKind::WrongKind, complaint));
        }
        Ok(())
    }

    pub fn provoke(&mut self, monster: EntityId, by: EntityId, threat: f64) -> Result<()> {
        self.address_of_kind(monster, EntityKind::Monster, "be provoked")?;
        if !threat.is_finite() {
            return Err(Error::invalid("threat", format_args!("must be a finite number, not {threat}")));
        }
        self.check_foe(monster, by, "only a player or another monster can provoke a monster")?;
        let [ours, theirs] = [monster, by].map(|id| {
            let Address { map, row, .. } = self.directory[id.slot as usize];
            self.map(map).entities.profile(row)
        });
        if theirs.kind == EntityKind::Monster && !ours.hunts.has(theirs.faction) {
            let warning = format!(
                "a provocation by a monster of faction {} has no effect, since that is not in its hunts",
                theirs.faction
            );
            let tag = self.body(self.directory[monster.slot as usize]).tag;
            self.warn(
                format_args!("the monster with tag {tag}"),
                Id::Entity(monster.to_bits()),
                vec![warning],
            );
        }
        let provocation = self.provoked.entry((monster.slot, by.slot)).or_default();
        *provocation = provocation.then(threat);
        self.commanded = true;
        Ok(())
    }

    /// Has an idle chaser that was provoked in this tick call for help, although it is about to be removed.
    pub(super) fn call_once_more(&mut self, slot: Slot) {
        let Address { map, row: caller, .. } = self.directory[slot as usize];
        if self.map(map).entities.profile(caller).chase && self.map(map).fights.pursuit_of(caller).is_none() {
            let provokers = self.provoked.range((slot, 0)..=(slot, Slot::MAX));
            let calls = Vec::from_iter(
                provokers.filter_map(|(&(_, by), _)| Some(Call { target: self.row_on(map, by)?, caller })),
            );
            self.edit(map).fights.last_calls.extend(calls);
        }
    }

    pub fn forget(&mut self, monster: EntityId, subject: EntityId, seconds: f64) -> Result<()> {
        let Address { map, row, .. } = self.address_of_kind(monster, EntityKind::Monster, "forget")?;
        self.check_foe(monster, subject, "a monster can only forget a player or another monster")?;
        limits::seconds("seconds", seconds)?;
        self.forgotten.set(
            (monster.slot, subject.slot),
            Some(self.tick + ticks(seconds, self.config.tick_rate) as u64),
        );
        self.edit(map).entities.note_sight_change(row);
        Ok(())
    }

    pub fn noise(
        &mut self,
        map: MapId,
        Pose { at, z, .. }: Pose,
        radius: f32,
        by: Option<EntityId>,
    ) -> Result<()> {
        let slot = self.map_slot(map)?;
        self.map(slot)
            .check_holds("at", at)
            .and(limits::coordinate("z", z.unwrap_or(0.0)))
            .and(limits::length("radius", radius))?;
        let by = by.map(|by| self.address(by)).transpose()?;
        let near = by.map_or(0.0, |by| self.map(by.map).entities.z(by.row));
        let at = [at[0], at[1], z.or_else(|| self.map(slot).terrain.floor_beside(at, near)).unwrap_or(0.0)];
        // Nobody watches for one who is on another map.
        if by.is_none_or(|by| by.map == slot) {
            self.edit(slot).fights.noises.push(Noise { at, radius, by: by.map(|by| by.row) });
        }
        Ok(())
    }

    /// `would_spot` says whether a pair of that map begins: by a provocation if there is one, and else by this order.
    pub fn order_target(
        &mut self,
        chaser: EntityId,
        subject: EntityId,
        seconds: f64,
        would_spot: impl Fn(&Self, MapSlot, Pair, bool) -> bool,
    ) -> Result<()> {
        let Address { map, row, .. } = self.address(chaser)?;
        let _ = self.address(subject)?;
        if !self.map(map).entities.profile(row).chase {
            return Err(Error::new(ErrorKind::WrongKind, "only a chaser has a target; set chase first"));
        }
        limits::seconds("seconds", seconds)?;
        let is_known = |&target: &Row| {
            self.map(map)
                .fights
                .chasers
                .get(row)
                .is_some_and(|chaser| !chaser.is_evading() && chaser.has_spotted(target))
                || would_spot(
                    self,
                    map,
                    (row, target),
                    self.provoked.contains_key(&(chaser.slot, subject.slot)),
                )
        };
        let unknown = || {
            Error::new(
                ErrorKind::NotNow,
                "a chaser can only target someone it has spotted; provoke it first, by one that it watches for, unless it has given up",
            )
        };
        let target = self.row_on(map, subject.slot).filter(is_known).ok_or_else(unknown)?;
        let held = ticks(seconds, self.config.tick_rate);
        let fights = &mut self.map_mut(map).fights;
        let pending = &mut fights.chasers.entry(row).pending;
        pending.target = Some(target);
        pending.taunt_ticks = held;
        fights.awake.insert(row);
        fights.ordered.push(row);
        Ok(())
    }
}
