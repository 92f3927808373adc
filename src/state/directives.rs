//! What commands and chasers tell sight and view about single pairs.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::event::Reason;
use crate::ids::{Pair, Row, Slot, Time};
use crate::named::named_enum;
use crate::store::BitSet;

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
        /// The usual rules decide, as if the subject were not hidden: loot that only its owner sees.
        Near = "near",
    }
}

/// Something said of pairs of entities, which holds wherever the two go.
pub(crate) struct Ties<T> {
    by_observer: BTreeMap<(Slot, Slot), T>,
    by_subject: BTreeSet<(Slot, Slot)>,
    /// What each change since the latest tick replaced.
    pub(super) overwritten: Vec<((Slot, Slot), Option<T>)>,
}

impl<T> Default for Ties<T> {
    fn default() -> Self {
        Self { by_observer: BTreeMap::new(), by_subject: BTreeSet::new(), overwritten: Vec::new() }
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
        self.overwritten.push((pair, self.get(pair)));
        if let Some(tie) = tie {
            self.by_observer.insert(pair, tie);
            self.by_subject.insert((subject, observer));
        } else {
            self.by_observer.remove(&pair);
            self.by_subject.remove(&(subject, observer));
        }
    }

    /// As they were at the end of the latest tick.
    pub(super) fn rewound(&self) -> Self {
        let mut then = Self {
            by_observer: self.by_observer.clone(),
            by_subject: self.by_subject.clone(),
            ..Self::default()
        };
        for &(pair, tie) in self.overwritten.iter().rev() {
            then.set(pair, tie);
        }
        then
    }

    pub(super) fn remove_all_of(&mut self, slot: Slot) {
        if !self.is_empty() {
            for pair in self.pairs_of(slot).collect::<Vec<_>>() {
                self.set(pair, None);
            }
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
    pub(super) fn of(until: Ties<u64>) -> Self {
        Self { by_end: until.iter().map(|(pair, end)| (end, pair)).collect(), until }
    }

    pub(super) fn set(&mut self, pair: (Slot, Slot), until: Option<u64>) {
        if let Some(old) = self.until.get(pair) {
            self.by_end.remove(&(old, pair));
        }
        self.until.set(pair, until);
        if let Some(until) = until {
            self.by_end.insert((until, pair));
        }
    }

    /// Takes out one pair whose time is over in this tick.
    pub(super) fn pop_over(&mut self, tick: u64) -> Option<(Slot, Slot)> {
        let &(_, pair) = self.by_end.first().filter(|(until, _)| *until < tick)?;
        self.set(pair, None);
        Some(pair)
    }

    pub(super) fn remove_all_of(&mut self, slot: Slot) {
        if !self.until.is_empty() {
            for pair in Vec::from_iter(self.until.pairs_of(slot)) {
                self.set(pair, None);
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Answer {
    pub is_clear: bool,
    pub given: Time,
    /// Where the two were then. A save of version 1 does not say.
    pub ends: Option<[[f32; 3]; 2]>,
}

impl Answer {
    /// Whether neither has moved by over a metre.
    pub fn is_near(&self, now: [[f32; 3]; 2], metre: f32) -> bool {
        self.ends.is_none_or(|then| {
            (0..2).all(|end| crate::geometry::squared_apart(then[end], now[end]) <= metre * metre)
        })
    }
}

/// What one tick's provocations do to the threat of a pair.
#[derive(Clone, Copy, Default)]
pub(crate) struct Provocation {
    pub added: f64,
    /// Above 0 if one of them raised the threat after another had taken it to 0.
    pub least: f64,
}

impl Provocation {
    /// Far enough from the largest number that no sum overflows.
    pub const MOST_THREAT: f64 = 1e300;

    pub(super) fn then(self, threat: f64) -> Self {
        Self { added: self.added + threat, least: self.least + threat }.bounded()
    }

    pub(super) fn bounded(self) -> Self {
        let bounded =
            |threat: f64, least: f64| if threat > least { threat.min(Self::MOST_THREAT) } else { least };
        Self { added: bounded(self.added, -Self::MOST_THREAT), least: bounded(self.least, 0.0) }
    }

    pub fn applied_to(self, threat: f64) -> f64 {
        (threat + self.added).max(self.least).min(Self::MOST_THREAT)
    }
}

/// The mark of a chaser that has no route to a subject.
#[derive(Clone, Copy)]
pub(crate) struct Shun {
    /// The version of the walls when it was made.
    pub walls: u64,
    /// Where the subject was then, if it took a search to know.
    pub searched: Option<[f32; 3]>,
}

/// Those of one map.
#[derive(Default)]
pub(crate) struct Directives {
    /// Pairs that begin in this tick if eligible, with `Provoked`, `Help` or `Ordered`. They are kept until the
    /// map's next tick, to explain this one.
    pub nudged: FxHashMap<Pair, Reason>,
    /// The ticks in which a monster that gave up spots nobody.
    pub blind: FxHashMap<Row, Range<Time>>,
    /// Such a pair does not begin, its provocations are evaded, and it is a target only for want of another.
    pub shunned: BTreeMap<Pair, Shun>,
    /// Of spotted pairs, where it is above 0.
    pub threat: BTreeMap<Pair, f64>,
    /// Of this tick, until they are added to that.
    pub provoked: Vec<(Pair, Provocation)>,
    /// Players with a force that was changed in this tick, or on someone who had an edit.
    pub reforced: BitSet,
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
    pub fn threat_of(&self, pair: Pair) -> f64 {
        self.threat.get(&pair).copied().unwrap_or(0.0)
    }

    /// In order of subject.
    pub fn threats(&self, monster: Row) -> impl Iterator<Item = (Row, f64)> {
        self.threat.range((monster, 0)..=(monster, Row::MAX)).map(|(pair, &threat)| (pair.1, threat))
    }

    pub fn set_threat(&mut self, pair: Pair, threat: f64) {
        debug_assert!(threat.is_finite(), "threats are ordered by their bits");
        if threat > 0.0 {
            self.threat.insert(pair, threat);
        } else {
            self.threat.remove(&pair);
        }
    }

    #[inline]
    pub fn shuns(&self, pair: Pair) -> bool {
        !self.shunned.is_empty() && self.shunned.contains_key(&pair)
    }

    /// For a chaser that the host has put elsewhere: it may have a route from there.
    pub(super) fn doubt_searches_of(&mut self, chaser: Row) {
        for (_, shun) in self.shunned.range_mut((chaser, 0)..=(chaser, Row::MAX)) {
            shun.searched = None;
        }
    }
}
