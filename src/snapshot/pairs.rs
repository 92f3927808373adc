//! The lists of pairs behind a snapshot's queries. They cost nothing until they are asked for.
//!
//! The heartbeat only adds each pair that begins or ends to a log. A snapshot knows how long the log was in its
//! tick, and the first query replays it that far. Snapshots are reused, so that is mostly a tick or two.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::lists::Lists;
use super::pool::Pool;
use crate::ids::{Pair, Row};
use crate::store::BitSet;

/// A reader holds the log for this many at a time, so that the heartbeat never waits for long.
const READ_AT_ONCE: usize = 512;

/// A pair is live if it is in the log an odd number of times.
#[derive(Default)]
struct Log {
    /// Tells it from the map's earlier logs.
    number: u64,
    flips: Mutex<Vec<Pair>>,
}

/// The log, as the heartbeat keeps it.
#[derive(Default)]
pub(super) struct PairLog {
    log: Arc<Log>,
    len: usize,
    pool: Pool<Log, 0>,
}

impl PairLog {
    /// Adds what changed in a tick, and returns whether anything did. Once that is mostly history, it starts again
    /// from the `live` pairs, which `list_all` writes.
    pub fn follow(
        &mut self,
        live: usize,
        list_changes: impl FnOnce(&mut Vec<Pair>),
        list_all: impl FnOnce(&mut Vec<Pair>),
    ) -> bool {
        let number = self.log.number;
        let most = 4 * live + 1024;
        if number > 0 && self.len <= most {
            let flips = &mut *self.log.flips.lock();
            list_changes(flips);
            return std::mem::replace(&mut self.len, flips.len()) != flips.len();
        }
        self.log = self.pool.publish([], |log, _| {
            let flips = log.flips.get_mut();
            flips.clear();
            flips.shrink_to(4 * most);
            flips.reserve(2 * most);
            list_all(flips);
            log.number = number + 1;
            self.len = flips.len();
        });
        true
    }
}

/// Lists, and how much of which log they have taken in.
#[derive(Default)]
struct Replay {
    lists: Lists,
    number: u64,
    len: usize,
    changed: BitSet,
}

/// The pairs of one tick by their first row, or by their second.
#[derive(Default)]
pub(super) struct PairLists<const BY_SUBJECT: bool> {
    log: Arc<Log>,
    len: usize,
    ready: OnceLock<Replay>,
    /// From when this was the snapshot of another tick.
    earlier: Mutex<Replay>,
}

impl<const BY_SUBJECT: bool> PairLists<BY_SUBJECT> {
    pub fn point_to(&mut self, PairLog { log, len, .. }: &PairLog) {
        if let Some(replay) = self.ready.take() {
            *self.earlier.get_mut() = replay;
        }
        self.log = Arc::clone(log);
        self.len = *len;
    }

    /// In order of row.
    #[inline]
    pub fn get(&self, row: Row) -> &[Row] {
        self.ready.get_or_init(|| self.replay()).lists.get(row)
    }

    #[cold]
    fn replay(&self) -> Replay {
        let Replay { mut lists, number, len, mut changed } = std::mem::take(&mut *self.earlier.lock());
        if number != self.log.number {
            lists.clear();
        }
        for start in (if number == self.log.number { len } else { 0 }..self.len).step_by(READ_AT_ONCE) {
            let mut flips = [(0, 0); READ_AT_ONCE];
            let count = READ_AT_ONCE.min(self.len - start);
            flips[..count].copy_from_slice(&self.log.flips.lock()[start..start + count]);
            for &(observer, subject) in &flips[..count] {
                let (key, row) = if BY_SUBJECT { (subject, observer) } else { (observer, subject) };
                lists.push(key, row);
                changed.insert(key);
            }
        }
        for key in changed.iter() {
            lists.settle(key);
        }
        changed.clear();
        Replay { lists, number: self.log.number, len: self.len, changed }
    }
}
