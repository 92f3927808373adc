//! What commands and chasers tell sight and view about single pairs.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::Map;
use crate::event::Reason;
use crate::ids::{Pair, Row, Slot, Time};
use crate::named::named_enum;
use crate::store::BitSet;
use rustc_hash::FxHashMap;

named_enum! {
    /// An override of whether one player sees one entity.
    #[derive(Default)]
    Force {
        /// No override: the usual rules decide.
        #[default]
        Auto = "auto",
        /// Visible whenever both are on one map, hidden or not.
        Show = "show",
        /// Never visible.
        Hide = "hide",
        /// Visible at any distance whenever the pair is eligible: a party member.
        Far = "far",
    }
}

/// Something said of pairs of entities, which holds wherever the two go.
pub(crate) struct Ties<T> {
    by_observer: BTreeMap<(Slot, Slot), T>,
    by_subject: BTreeSet<(Slot, Slot)>,
}

impl<T> Default for Ties<T> {
    fn default() -> Self {
        Self { by_observer: BTreeMap::new(), by_subject: BTreeSet::new() }
    }
}

impl<T: Copy> Ties<T> {
    pub fn len(&self) -> usize {
        self.by_observer.len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.by_observer.is_empty()
    }

    pub fn get(&self, pair: (Slot, Slot)) -> Option<T> {
        self.by_observer.get(&pair).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = ((Slot, Slot), T)> {
        self.by_observer.iter().map(|(&pair, &tie)| (pair, tie))
    }

    pub fn subjects_of(&self, observer: Slot) -> impl Iterator<Item = (Slot, T)> {
        self.by_observer.range((observer, 0)..=(observer, Slot::MAX)).map(|(pair, &tie)| (pair.1, tie))
    }

    pub fn observers_of(&self, subject: Slot) -> impl Iterator<Item = Slot> {
        self.by_subject.range((subject, 0)..=(subject, Slot::MAX)).map(|pair| pair.1)
    }

    /// Every pair that the entity is in.
    pub fn pairs_of(&self, slot: Slot) -> impl Iterator<Item = (Slot, Slot)> {
        let as_observer = self.subjects_of(slot).map(move |(subject, _)| (slot, subject));
        as_observer.chain(self.observers_of(slot).map(move |observer| (observer, slot)))
    }

    pub(super) fn set(&mut self, pair @ (observer, subject): (Slot, Slot), tie: Option<T>) {
        match tie {
            Some(tie) => {
                _ = (self.by_observer.insert(pair, tie), self.by_subject.insert((subject, observer)))
            }
            None => _ = (self.by_observer.remove(&pair), self.by_subject.remove(&(subject, observer))),
        }
    }

    pub(super) fn remove_all_of(&mut self, slot: Slot) {
        if !self.is_empty() {
            self.pairs_of(slot).collect::<Vec<_>>().into_iter().for_each(|pair| self.set(pair, None));
        }
    }
}

/// Whom monsters do not watch for, each with the last tick of the engine in which that holds.
#[derive(Default)]
pub(crate) struct Forgotten {
    pub until: Ties<u64>,
    by_end: BTreeSet<(u64, (Slot, Slot))>,
}

impl Forgotten {
    pub(super) fn set(&mut self, pair: (Slot, Slot), until: Option<u64>) {
        self.until.get(pair).inspect(|&old| _ = self.by_end.remove(&(old, pair)));
        self.until.set(pair, until);
        self.by_end.extend(until.map(|until| (until, pair)));
    }

    /// Takes out one pair whose time is over in this tick.
    pub(super) fn pop_over(&mut self, tick: u64) -> Option<(Slot, Slot)> {
        let &(_, pair) = self.by_end.first().filter(|(until, _)| *until < tick)?;
        self.set(pair, None);
        Some(pair)
    }

    pub(super) fn remove_all_of(&mut self, slot: Slot) {
        if !self.until.is_empty() {
            Vec::from_iter(self.until.pairs_of(slot)).into_iter().for_each(|pair| self.set(pair, None));
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Answer {
    pub is_clear: bool,
    pub given: Time,
}

/// Those of one map.
#[derive(Default)]
pub(crate) struct Directives {
    /// Pairs that begin in this tick if eligible, with `Provoked` or `Help`. They are kept until the
    /// map's next tick, to explain this one.
    pub nudged: FxHashMap<Pair, Reason>,
    /// The ticks in which a monster that gave up spots nobody.
    pub blind: FxHashMap<Row, Range<Time>>,
    /// Pairs that may not begin for want of a route, with the version of the walls that had none.
    pub shunned: FxHashMap<Pair, u64>,
    /// Pairs whose force was changed in this tick, or that are forced and had an edit.
    pub reforced: Vec<Pair>,
    /// Players whose clients are sent everything again in this tick.
    pub resent: BitSet,
    /// What the host said of lines of sight, while that holds.
    pub answers: FxHashMap<Pair, Answer>,
}

impl Directives {
    #[inline]
    pub fn nudge(&self, pair: Pair) -> Option<Reason> {
        if self.nudged.is_empty() { None } else { self.nudged.get(&pair).copied() }
    }

    #[inline]
    pub fn is_blind(&self, monster: Row, now: Time) -> bool {
        !self.blind.is_empty() && self.blind.get(&monster).is_some_and(|ticks| ticks.contains(&now))
    }

    #[inline]
    pub fn shuns(&self, pair: Pair) -> bool {
        !self.shunned.is_empty() && self.shunned.contains_key(&pair)
    }
}

impl Map {
    /// Whether the subject and the walls are as they were, so far in this tick. A rider gets no nearer by its mount's steps.
    pub fn shun_holds(&self, (monster, subject): Pair, walls_version: u64) -> bool {
        let mover = self.families.root_of(subject);
        (mover == monster || !self.entities.places.moved().contains(mover))
            && !self.entities.edited().contains(subject)
            && self.entities.is_here(monster)
            && self.obstacles.walking().version == walls_version
    }
}
