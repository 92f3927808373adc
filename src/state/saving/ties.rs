//! What is said of two entities wherever they go, in a save.

use std::collections::BTreeSet;

use crate::event::EntityKind;
use crate::ids::{Pair, Slot};
use crate::mirror::{Mirror, mirror};
use crate::state::parted::{Half, Tie};
use crate::state::{Force, Provocation, World};
use crate::stored;

mirror! { enum Force { Auto, Show, Hide, Far, Near } }

impl World {
    /// Those among these entities, and their halves of those with any other.
    pub(super) fn store_ties_of(&self, among: &BTreeSet<Slot>) -> stored::Ties {
        let across = self.ties_across(among).into_iter().map(|[theirs, _]| theirs);
        let halves = among.iter().flat_map(|&slot| self.parted.of(slot)).chain(across);
        self.store_ties(|slot| among.len() > 1 && among.contains(&slot), halves)
    }

    pub(super) fn store_ties(
        &self,
        is_among: impl Fn(Slot) -> bool,
        halves: impl Iterator<Item = (Slot, Half, Tie)>,
    ) -> stored::Ties {
        let both = |&(one, other): &Pair| is_among(one) && is_among(other);
        let forgotten = self.forgotten.until.iter().filter(|(pair, _)| both(pair));
        let provoked = self.provoked.iter().filter(|(pair, _)| both(pair));
        stored::Ties {
            forced: self.forced.iter().filter(|(pair, _)| both(pair)).map(|tie| tie.store()).collect(),
            provoked: provoked.clone().map(|(&pair, _)| pair).collect(),
            threat: provoked.map(|(_, it)| (it.added, it.least)).collect(),
            forgotten: forgotten.map(|(pair, until)| (pair, until + 1 - self.tick)).collect(),
            ..self.store_halves(halves)
        }
    }

    pub(in crate::state) fn store_halves(
        &self,
        halves: impl Iterator<Item = (Slot, Half, Tie)>,
    ) -> stored::Ties {
        let half = |(holder, Half { link, is_observer }, tie)| {
            let (force, ticks) = match tie {
                Tie::Force(force) => (force, 0),
                Tie::Forget(until) => (Force::Auto, until.checked_sub(self.tick)? + 1),
            };
            Some(stored::Half { holder, link, is_observer, force: force.store(), ticks })
        };
        stored::Ties { halves: halves.filter_map(half).collect(), ..stored::Ties::default() }
    }

    /// `slot_of` says which slot each of the save's has now.
    pub fn load_ties(&mut self, ties: stored::Ties, slot_of: impl Fn(Slot) -> Option<Slot>) {
        let now = |(one, other): Pair| if one == other { None } else { slot_of(one).zip(slot_of(other)) };
        for (pair, force) in ties.forced.into_iter().filter_map(|(pair, force)| Some((now(pair)?, force))) {
            if self.body(self.directory[pair.0 as usize]).kind == EntityKind::Player {
                self.forced.set(pair, Some(Force::load(force)).filter(|&force| force != Force::Auto));
            }
        }
        let threats = ties.threat.into_iter().chain(std::iter::repeat((0.0, 0.0)));
        let threats = threats.map(|(added, least)| Provocation { added, least }.bounded());
        self.provoked
            .extend(ties.provoked.into_iter().zip(threats).filter_map(|(pair, it)| Some((now(pair)?, it))));
        for (pair, ticks) in ties.forgotten.into_iter().filter_map(|(pair, ticks)| Some((now(pair)?, ticks)))
        {
            self.forgotten.set(pair, Some(self.tick - 1 + ticks.min(1 << 63)));
        }
        for stored::Half { holder, link, is_observer, force, ticks } in ties.halves {
            let tie = match Force::load(force) {
                Force::Auto => Tie::Forget(self.tick - 1 + ticks.min(1 << 63)),
                force => Tie::Force(force),
            };
            if let Some(holder) = slot_of(holder) {
                self.add_half(holder, Half { link, is_observer }, tie);
            }
        }
    }
}
