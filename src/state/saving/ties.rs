//! What is said of two entities wherever they go, in a save.

use std::collections::BTreeSet;

use crate::event::EntityKind;
use crate::ids::{Pair, Slot};
use crate::mirror::{Mirror, mirror};
use crate::state::parted::{Anchor, Carried, Ends, Tie};
use crate::state::{Force, Provocation, World};
use crate::stored;

mirror! { enum Force { Auto, Show, Hide, Far, Near } }

impl stored::Ties {
    /// Those who have a tie with someone elsewhere.
    pub fn holders(&self) -> impl Iterator<Item = Slot> {
        let halves = self.halves.iter().chain(&self.carried).map(|half| half.holder);
        halves.chain(self.anchors.iter().map(|&(holder, _)| holder))
    }
}

impl World {
    /// Those among these entities, and their ends of those with anyone elsewhere. If they leave, that is everyone.
    pub(super) fn store_ties_of(&self, among: &BTreeSet<Slot>, are_leaving: bool) -> stored::Ties {
        let mut ends = Ends::default();
        if are_leaving {
            ends = self.cut_ties(among).leaving;
        }
        for &slot in among {
            self.parted.list(slot, &mut ends);
        }
        self.store_ties(|slot| among.len() > 1 && among.contains(&slot), ends)
    }

    pub(super) fn store_ties(&self, is_among: impl Fn(Slot) -> bool, ends: Ends) -> stored::Ties {
        let both = |&(one, other): &Pair| is_among(one) && is_among(other);
        let forgotten = self.forgotten.until.iter().filter(|(pair, _)| both(pair));
        let provoked = self.provoked.iter().filter(|(pair, _)| both(pair));
        stored::Ties {
            forced: self.forced.iter().filter(|(pair, _)| both(pair)).map(|tie| tie.store()).collect(),
            provoked: provoked.clone().map(|(&pair, _)| pair).collect(),
            threat: provoked.map(|(_, it)| (it.added, it.least)).collect(),
            forgotten: forgotten.map(|(pair, until)| (pair, until + 1 - self.tick)).collect(),
            ..self.store_ends(ends)
        }
    }

    pub(in crate::state) fn store_ends(&self, ends: Ends) -> stored::Ties {
        let mut ties = stored::Ties::default();
        for (Carried { holder, link, is_observer }, tie) in ends.carried {
            let (force, ticks) = match tie {
                Tie::Force(force) => (force, 0),
                Tie::Forget(until) if until >= self.tick => (Force::Auto, until - self.tick + 1),
                Tie::Forget(_) => continue,
            };
            ties.carried.push(stored::Half { holder, link, is_observer, force: force.store(), ticks });
        }
        ties.anchors.extend(ends.anchors.into_iter().map(|anchor| (anchor.holder, anchor.link)));
        ties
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
        let (mut carried, mut anchors) = (ties.carried, ties.anchors);
        // Of two halves, the observer's said what holds.
        for half in ties.halves {
            if half.is_observer {
                carried.push(half);
            } else {
                anchors.push((half.holder, half.link));
            }
        }
        for (holder, link) in anchors {
            if let Some(holder) = slot_of(holder) {
                self.add_anchor(Anchor { holder, link });
            }
        }
        for stored::Half { holder, link, is_observer, force, ticks } in carried {
            let tie = match Force::load(force) {
                Force::Auto => Tie::Forget(self.tick - 1 + ticks.min(1 << 63)),
                force => Tie::Force(force),
            };
            if let Some(holder) = slot_of(holder) {
                self.add_carried(Carried { holder, link, is_observer }, tie);
            }
        }
    }
}
