//! Whom the chasers of one map are after, and with whom.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use slotmap::{SlotMap, new_key_type};

use super::{Chaser, Pursuit};
use crate::ids::{Pair, Row};
use crate::store::{BitSet, Paged, prefetch, prefetch_all};

new_key_type! {
    pub(crate) struct FightId;
}

/// Chasers that share one target, and sense it for one another.
pub(crate) struct Fight {
    pub target: Row,
    pub members: BTreeSet<Row>,
}

#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub target: Row,
    pub caller: Row,
}

#[derive(Clone, Copy)]
pub(crate) struct Noise {
    pub at: [f32; 3],
    pub radius: f32,
    pub by: Option<Row>,
}

/// By row. Only those that have spotted someone, or are away from their duty.
#[derive(Default)]
pub(crate) struct Chasers(Paged<Option<Box<Chaser>>>);

impl Chasers {
    #[inline]
    pub fn get(&self, row: Row) -> Option<&Chaser> {
        self.0.get(row)?.as_deref()
    }

    #[inline]
    pub fn get_mut(&mut self, row: Row) -> Option<&mut Chaser> {
        self.0.get_mut(row)?.as_deref_mut()
    }

    /// Starts loading the chasers that come some turns after this one.
    #[inline]
    pub fn prefetch(&self, rows: &[Row]) {
        if let Some(pointer) = rows.get(16).and_then(|&row| self.0.get(row)) {
            prefetch(pointer);
        }
        if let Some(chaser) = rows.get(8).and_then(|&row| self.get(row)) {
            prefetch_all(chaser);
        }
    }

    /// An idle one, if there is none yet.
    pub fn entry(&mut self, row: Row) -> &mut Chaser {
        self.0.entry(row).get_or_insert_default()
    }

    pub fn remove(&mut self, row: Row) {
        self.0.take(row);
    }

    pub fn iter(&self) -> impl Iterator<Item = (Row, &Chaser)> {
        self.0.iter().filter_map(|(row, chaser)| Some((row, chaser.as_deref()?)))
    }

    #[inline]
    pub fn pursuit_mut(&mut self, row: Row) -> Option<&mut Pursuit> {
        self.get_mut(row)?.pursuit_mut()
    }
}

#[derive(Default)]
pub(crate) struct Fights {
    pub chasers: Chasers,
    pub all: SlotMap<FightId, Fight>,
    /// Those that have a target.
    pub fighting: BitSet,
    /// Chasers that have something to decide in this tick.
    pub awake: BitSet,
    /// By the helper that is to answer in the next tick.
    pub calls: FxHashMap<Row, Call>,
    /// Of those that were provoked and removed in this tick.
    pub last_calls: Vec<Call>,
    /// Those that have been given a target since the latest tick.
    pub ordered: Vec<Row>,
    /// Made in this tick.
    pub noises: Vec<Noise>,
    /// Dropped a target or gave up in the latest tick, so their pairs must be judged afresh in the next.
    pub turned_away: Vec<Row>,
}

impl Fights {
    #[inline]
    pub fn pursuit_of(&self, row: Row) -> Option<&Pursuit> {
        self.chasers.get(row)?.pursuit()
    }

    #[inline]
    pub fn target_of(&self, row: Row) -> Option<Row> {
        Some(self.pursuit_of(row)?.target)
    }

    /// Has a chaser decide in this tick, unless it is idle and has spotted nobody.
    pub fn wake(&mut self, row: Row) -> Option<&mut Chaser> {
        let chaser = self.chasers.get_mut(row)?;
        self.awake.insert(row);
        Some(chaser)
    }

    /// Fills a list with each target and each chaser that is after it, in order.
    pub fn list_chasers(&self, pairs: &mut Vec<Pair>) {
        pairs.clear();
        for fight in self.all.values() {
            pairs.extend(fight.members.iter().map(|&chaser| (fight.target, chaser)));
        }
        pairs.sort_unstable();
    }

    pub fn is_busy(&self) -> bool {
        !(self.awake.is_empty() && self.calls.is_empty() && self.turned_away.is_empty())
    }
}
