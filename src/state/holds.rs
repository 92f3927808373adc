//! Who is rooted or stunned on one map, and until when.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::ids::{Row, Time};

#[derive(Clone, Copy)]
pub(crate) struct Hold {
    /// The first tick in which it is free.
    pub until: Time,
    pub is_stun: bool,
}

#[derive(Default)]
pub(crate) struct Holds {
    pub(in crate::state) by_row: FxHashMap<Row, Hold>,
    by_end: BTreeSet<(Time, Row)>,
}

impl Holds {
    #[inline]
    pub fn get(&self, row: Row) -> Option<Hold> {
        if self.by_row.is_empty() { None } else { self.by_row.get(&row).copied() }
    }

    #[inline]
    pub fn has(&self, row: Row) -> bool {
        self.get(row).is_some()
    }

    #[inline]
    pub fn stuns(&self, row: Row) -> bool {
        self.get(row).is_some_and(|hold| hold.is_stun)
    }

    /// Returns the hold that it replaces.
    pub(in crate::state) fn set(&mut self, row: Row, hold: Option<Hold>) -> Option<Hold> {
        let old = self.by_row.remove(&row);
        if let Some(old) = old {
            self.by_end.remove(&(old.until, row));
        }
        if let Some(hold) = hold {
            self.by_row.insert(row, hold);
            self.by_end.insert((hold.until, row));
        }
        old
    }

    /// The one that ends first, unless none ever does.
    pub fn next_end(&self) -> Option<(Time, Row)> {
        self.by_end.first().copied().filter(|&(until, _)| until != Time::MAX)
    }
}
