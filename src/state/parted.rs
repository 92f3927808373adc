//! Forces and forgettings between two entities of which one has left the engine.
//!
//! Each of the two keeps a half, and both halves have the same link. The tie holds again as soon as one engine has
//! both. A half goes when its holder is removed, and the other then never finds it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Force, World};
use crate::each::Each;
use crate::event::EntityKind;
use crate::ids::Slot;
use crate::scatter::GOLDEN_64;

#[derive(Clone, Copy)]
pub(super) enum Tie {
    Force(Force),
    /// With the last tick in which it holds.
    Forget(u64),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Half {
    pub link: u64,
    pub is_observer: bool,
}

#[derive(Default)]
pub(super) struct Parted {
    by_holder: BTreeMap<(Slot, Half), Tie>,
    by_half: BTreeSet<(Half, Slot)>,
}

impl Parted {
    fn take(&mut self, holder: Slot, half: Half) -> Option<Tie> {
        self.by_half.remove(&(half, holder));
        self.by_holder.remove(&(holder, half))
    }

    pub fn of(&self, holder: Slot) -> impl Iterator<Item = (Slot, Half, Tie)> {
        let held = self.by_holder.range((holder, Half { link: 0, is_observer: false })..);
        held.map(|(&(holder, half), &tie)| (holder, half, tie)).take_while(move |it| it.0 == holder)
    }

    pub fn keep(&mut self, holder: Slot, half: Half, tie: Tie) {
        self.by_holder.insert((holder, half), tie);
        self.by_half.insert((half, holder));
    }

    pub fn iter(&self) -> impl Iterator<Item = (Slot, Half, Tie)> {
        self.by_holder.iter().map(|(&(holder, half), &tie)| (holder, half, tie))
    }

    pub fn remove_all_of(&mut self, holder: Slot) {
        for (_, half, _) in Vec::from_iter(self.of(holder)) {
            self.take(holder, half);
        }
    }
}

impl World {
    /// The ties between these entities and any other. Each comes as the halves of the one among them, and of the other.
    pub(super) fn ties_across(&self, among: &BTreeSet<Slot>) -> Vec<[(Slot, Half, Tie); 2]> {
        let ties_of = |&slot: &Slot| {
            let forced = &self.forced;
            let forgotten = &self.forgotten.until;
            let forces = forced.pairs_of(slot).filter_map(|pair| Some((pair, Tie::Force(forced.get(pair)?))));
            forces.chain(
                forgotten.pairs_of(slot).filter_map(|pair| Some((pair, Tie::Forget(forgotten.get(pair)?)))),
            )
        };
        let across = among
            .iter()
            .flat_map(ties_of)
            .filter(|(pair, _)| among.contains(&pair.0) != among.contains(&pair.1));
        let halves = |((observer, subject), tie): ((Slot, Slot), Tie)| {
            let link = self.link([observer, subject], tie);
            let mut halves = [(observer, true), (subject, false)]
                .each(|(holder, is_observer)| (holder, Half { link, is_observer }, tie));
            if !among.contains(&observer) {
                halves.swap(0, 1);
            }
            halves
        };
        across.map(halves).collect()
    }

    /// It depends on the commands alone, so that a replay makes the same.
    fn link(&self, pair: [Slot; 2], tie: Tie) -> u64 {
        let words = pair.into_iter().flat_map(|slot| {
            let address = self.directory[slot as usize];
            let [x, y] =
                self.map(address.map).entities.at(address.row).each(|along| u64::from(along.to_bits()));
            [self.body(address).tag, self.body(address).serial, x << 32 | y]
        });
        let rest = [
            self.config.salt,
            self.config.seed,
            self.tick,
            self.serials,
            matches!(tie, Tie::Force(_)).into(),
        ];
        words.chain(rest).fold(0, |link: u64, word| {
            let product = u128::from(link ^ word ^ 0x2545_F491_4F6C_DD1D) * u128::from(GOLDEN_64);
            product as u64 ^ (product >> 64) as u64
        })
    }

    /// Gives their halves to those who stay, before these entities leave. Returns those halves.
    pub fn part_from(&mut self, leaving: impl IntoIterator<Item = Slot>) -> crate::stored::Ties {
        let staying = Vec::from_iter(
            self.ties_across(&leaving.into_iter().collect()).into_iter().map(|[_, half]| half),
        );
        for &(holder, half, tie) in staying.iter() {
            self.parted.keep(holder, half, tie);
        }
        self.store_halves(staying.into_iter())
    }

    /// Ties the holder to the one with the other half, or else keeps this one.
    pub(super) fn add_half(&mut self, holder: Slot, half: Half, tie: Tie) {
        let other = Half { is_observer: !half.is_observer, ..half };
        let partner = self.parted.by_half.range((other, 0)..=(other, Slot::MAX)).find(|it| it.1 != holder);
        let Some(&(_, partner)) = partner else {
            return self.parted.keep(holder, half, tie);
        };
        let theirs = self.parted.take(partner, other).unwrap_or(tie);
        let (pair, tie) =
            if half.is_observer { ((holder, partner), tie) } else { ((partner, holder), theirs) };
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
