//! Commands about two entities.

use super::{Address, Force, World};
use crate::config::ticks;
use crate::error::{Error, ErrorKind, Result};
use crate::event::EntityKind;
use crate::ids::{EntityId, Slot};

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

    pub fn forget(&mut self, monster: EntityId, subject: EntityId, seconds: f64) -> Result<()> {
        let Address { map, row, .. } = self.address_of_kind(monster, EntityKind::Monster, "forget")?;
        if self.body(self.address(subject)?).kind == EntityKind::Object || monster == subject {
            return Err(Error::new(
                ErrorKind::WrongKind,
                "a monster can only forget a player or another monster",
            ));
        }
        crate::limits::seconds("seconds", seconds)?;
        self.forgotten.set(
            (monster.slot, subject.slot),
            Some(self.tick + ticks(seconds, self.config.tick_rate) as u64),
        );
        self.edit(map).entities.stir(row);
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
