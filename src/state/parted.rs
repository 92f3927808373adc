//! Forces and forgettings between two entities of which one has left the engine.
//!
//! One of the two carries the tie, with a link to an anchor that the other has. It holds again as soon as one engine
//! has both. The one who leaves is the carrier, and one anchor serves any number of ties, so those who never return
//! leave nothing behind. Only a forgetting that runs out stays with its observer, whose clock counts.

use std::collections::{BTreeMap, BTreeSet};

use super::{Force, World};
use crate::each::Each;
use crate::event::EntityKind;
use crate::ids::Slot;
use crate::scatter::GOLDEN_64;

/// A forgetting with more ticks left than this never runs out.
const ENDLESS: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub(super) enum Tie {
    Force(Force),
    /// With the last tick in which it holds.
    Forget(u64),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Carried {
    pub holder: Slot,
    pub link: u64,
    pub is_observer: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Anchor {
    pub holder: Slot,
    pub link: u64,
}

/// What some entities have of their ties with others who are elsewhere.
#[derive(Clone, Default)]
pub(super) struct Ends {
    pub carried: BTreeMap<Carried, Tie>,
    pub anchors: BTreeSet<Anchor>,
}

#[derive(Default)]
pub(super) struct Cut {
    pub leaving: Ends,
    pub staying: Ends,
}

#[derive(Default)]
pub(super) struct Parted {
    ends: Ends,
    carried_by_link: BTreeSet<(u64, Slot, bool)>,
    anchors_by_link: BTreeSet<(u64, Slot)>,
}

impl Parted {
    fn carried_by(&self, holder: Slot) -> impl Iterator<Item = (Carried, Tie)> {
        let first = Carried { holder, link: 0, is_observer: false };
        let last = Carried { holder, link: u64::MAX, is_observer: true };
        self.ends.carried.range(first..=last).map(|(&carried, &tie)| (carried, tie))
    }

    fn anchors_of(&self, holder: Slot) -> impl Iterator<Item = Anchor> {
        self.ends.anchors.range(Anchor { holder, link: 0 }..=Anchor { holder, link: u64::MAX }).copied()
    }

    fn carry(&mut self, carried: Carried, tie: Tie) {
        self.ends.carried.insert(carried, tie);
        self.carried_by_link.insert((carried.link, carried.holder, carried.is_observer));
    }

    fn take(&mut self, carried: Carried) -> Option<Tie> {
        self.carried_by_link.remove(&(carried.link, carried.holder, carried.is_observer));
        self.ends.carried.remove(&carried)
    }

    fn anchor(&mut self, anchor: Anchor) {
        self.ends.anchors.insert(anchor);
        self.anchors_by_link.insert((anchor.link, anchor.holder));
    }

    pub fn all(&self) -> Ends {
        self.ends.clone()
    }

    pub fn list(&self, holder: Slot, ends: &mut Ends) {
        ends.carried.extend(self.carried_by(holder));
        ends.anchors.extend(self.anchors_of(holder));
    }

    fn drop_run_out(&mut self, holder: Slot, tick: u64) {
        for (carried, tie) in Vec::from_iter(self.carried_by(holder)) {
            if matches!(tie, Tie::Forget(until) if until < tick) {
                self.take(carried);
            }
        }
    }

    pub fn remove_all_of(&mut self, holder: Slot) {
        for (carried, _) in Vec::from_iter(self.carried_by(holder)) {
            self.take(carried);
        }
        for anchor in Vec::from_iter(self.anchors_of(holder)) {
            self.ends.anchors.remove(&anchor);
            self.anchors_by_link.remove(&(anchor.link, holder));
        }
    }
}

impl World {
    /// What becomes of the ties between these entities and any other, if they leave now.
    pub(super) fn cut_ties(&self, leaving: &BTreeSet<Slot>) -> Cut {
        let mut ties = Vec::new();
        for &slot in leaving {
            for pair in self.forced.pairs_of(slot) {
                ties.extend(self.forced.get(pair).map(|force| (pair, Tie::Force(force))));
            }
            for pair in self.forgotten.until.pairs_of(slot) {
                ties.extend(self.forgotten.until.get(pair).map(|until| (pair, Tie::Forget(until))));
            }
        }
        let mut cut = Cut::default();
        for ((observer, subject), tie) in ties {
            if leaving.contains(&observer) == leaving.contains(&subject) {
                continue;
            }
            let runs_out = matches!(tie, Tie::Forget(until) if until < self.tick + ENDLESS);
            let is_observer = runs_out || leaving.contains(&observer);
            let (holder, other) = if is_observer { (observer, subject) } else { (subject, observer) };
            let anchor = self.anchor_for(other);
            let Cut { leaving: going, staying } = &mut cut;
            let (ours, theirs) = if leaving.contains(&holder) { (going, staying) } else { (staying, going) };
            ours.carried.insert(Carried { holder, link: anchor.link, is_observer }, tie);
            theirs.anchors.insert(anchor);
        }
        cut
    }

    /// The one that it has, or else a new one. That depends on the commands alone, so that a replay makes the same.
    fn anchor_for(&self, holder: Slot) -> Anchor {
        if let Some(anchor) = self.parted.anchors_of(holder).next() {
            return anchor;
        }
        let address = self.directory[holder as usize];
        let [x, y] = self.map(address.map).entities.at(address.row).each(|along| u64::from(along.to_bits()));
        let body = self.body(address);
        let mut link = 0;
        for word in
            [body.tag, body.serial, x << 32 | y, self.config.salt, self.config.seed, self.tick, self.serials]
        {
            let product = u128::from(link ^ word ^ 0x2545_F491_4F6C_DD1D) * u128::from(GOLDEN_64);
            link = product as u64 ^ (product >> 64) as u64;
        }
        Anchor { holder, link }
    }

    /// Gives their ends to those who stay, before these entities leave. Returns those ends.
    pub fn part_from(&mut self, leaving: impl IntoIterator<Item = Slot>) -> crate::stored::Ties {
        let staying = self.cut_ties(&leaving.into_iter().collect()).staying;
        for holder in BTreeSet::from_iter(staying.carried.keys().map(|carried| carried.holder)) {
            self.parted.drop_run_out(holder, self.tick);
        }
        for (&carried, &tie) in &staying.carried {
            self.parted.carry(carried, tie);
        }
        for &anchor in &staying.anchors {
            self.parted.anchor(anchor);
        }
        self.store_ends(staying)
    }

    /// Ties its holder to the one with the anchor, if that is here.
    pub(super) fn add_carried(&mut self, carried: Carried, tie: Tie) {
        let mut anchored = self.parted.anchors_by_link.range((carried.link, 0)..=(carried.link, Slot::MAX));
        match anchored.find(|&&(_, other)| other != carried.holder) {
            Some(&(_, other)) => self.tie(carried, other, tie),
            None => self.parted.carry(carried, tie),
        }
    }

    /// Ties its holder to all who are here and carry a link to it.
    pub(super) fn add_anchor(&mut self, anchor: Anchor) {
        self.parted.anchor(anchor);
        let waiting =
            self.parted.carried_by_link.range((anchor.link, 0, false)..=(anchor.link, Slot::MAX, true));
        for (link, holder, is_observer) in Vec::from_iter(waiting.copied()) {
            let carried = Carried { holder, link, is_observer };
            if holder != anchor.holder
                && let Some(tie) = self.parted.take(carried)
            {
                self.tie(carried, anchor.holder, tie);
            }
        }
    }

    fn tie(&mut self, carried: Carried, other: Slot, tie: Tie) {
        let pair = if carried.is_observer { (carried.holder, other) } else { (other, carried.holder) };
        match tie {
            Tie::Force(force) if self.body(self.directory[pair.0 as usize]).kind == EntityKind::Player => {
                self.forced.set(pair, Some(force));
                self.note_force(pair);
            }
            Tie::Forget(until) if until >= self.tick => self.forgotten.set(pair, Some(until)),
            _ => {}
        }
    }
}
