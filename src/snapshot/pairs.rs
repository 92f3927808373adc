//! The lists of pairs behind a snapshot's queries, which are made only when they are asked for.
//!
//! A tick only adds each pair that begins or ends to a log, and its snapshot keeps a bookmark. The first query takes the
//! lists of an earlier snapshot, and replays the log from that one's bookmark to its own.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use super::lists::Lists;
use super::pool::Pool;

/// In a log, marks the row whose subjects follow.
pub(crate) const OBSERVER: u32 = 1 << 31;

/// A reader holds the log for this many at a time, so that a tick never waits for long.
const READ_AT_ONCE: usize = 512;
/// A log starts again once it is so many times as long as a list of the live pairs.
const HISTORY: usize = 3;

/// A pair is live if it is in the log an odd number of times.
#[derive(Default)]
struct Log {
    /// Tells it from the map's earlier logs.
    number: u64,
    flips: Mutex<Vec<u32>>,
    /// So many of the first are the pairs that were live when it began.
    inherited: usize,
    /// The log before it, while it is the latest itself.
    earlier: Mutex<Option<Arc<Log>>>,
}

/// The log, as ticks keep it.
#[derive(Default)]
pub(crate) struct PairLog {
    log: Arc<Log>,
    pool: Pool<Log, 0>,
}

/// The pairs of one tick.
#[derive(Clone)]
pub(crate) struct Bookmark {
    log: Arc<Log>,
    len: usize,
}

impl PairLog {
    /// The first has to be an [`OBSERVER`]. The order of calls in one tick does not matter.
    pub fn append(&self, flips: &[u32]) {
        if self.log.number > 0 && !flips.is_empty() {
            self.log.flips.lock().extend_from_slice(flips);
        }
    }

    /// At the end of a tick. `list_all` writes the live pairs, which take about so many `words`.
    pub fn bookmark(&mut self, words: usize, list_all: impl FnOnce(&mut Vec<u32>)) -> Bookmark {
        let most = HISTORY * words + 256;
        let mut len = self.log.flips.lock().len();
        if self.log.number == 0 || len > most {
            let earlier = Arc::clone(&self.log);
            earlier.earlier.lock().take();
            self.log = self.pool.publish([], |log, _| {
                let flips = log.flips.get_mut();
                flips.clear();
                flips.shrink_to(4 * most);
                flips.reserve(2 * most);
                list_all(flips);
                len = flips.len();
                log.inherited = len;
                log.number = earlier.number + 1;
                *log.earlier.get_mut() = Some(earlier);
            });
        }
        Bookmark { log: Arc::clone(&self.log), len }
    }
}

/// The pairs of one tick by their observer, or by their subject.
#[derive(Default)]
pub(super) struct PairLists<const BY_SUBJECT: bool> {
    pub lists: Lists,
    /// How much of which log they have taken in.
    number: u64,
    len: usize,
}

impl<const BY_SUBJECT: bool> PairLists<BY_SUBJECT> {
    pub fn go_to(&mut self, Bookmark { log, len }: &Bookmark) {
        if self.number != log.number {
            let earlier = log.earlier.lock().clone();
            match earlier {
                Some(earlier) if self.number > 0 && self.number == earlier.number => {
                    let end = earlier.flips.lock().len();
                    self.replay(&earlier, self.len..end);
                    self.len = log.inherited;
                }
                _ => {
                    self.lists.clear();
                    self.len = 0;
                }
            }
        }
        // A flip is its own undoing, so this goes back as well.
        self.replay(log, self.len.min(*len)..self.len.max(*len));
        self.number = log.number;
        self.len = *len;
    }

    fn replay(&mut self, log: &Log, part: Range<usize>) {
        let mut observer = 0;
        let mut flips = [0; READ_AT_ONCE];
        for start in part.clone().step_by(READ_AT_ONCE) {
            let flips = &mut flips[..READ_AT_ONCE.min(part.end - start)];
            flips.copy_from_slice(&log.flips.lock()[start..start + flips.len()]);
            for &word in &*flips {
                if word & OBSERVER != 0 {
                    observer = word & !OBSERVER;
                } else if BY_SUBJECT {
                    self.lists.flip(word, observer);
                } else {
                    self.lists.flip(observer, word);
                }
            }
        }
    }
}
