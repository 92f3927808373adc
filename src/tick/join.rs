//! Where several tasks lead to one.

use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::Duration;

#[derive(Default)]
pub(super) struct Join {
    left: AtomicU32,
    longest: AtomicU64,
}

impl Join {
    pub fn expect(&self, tasks: usize) {
        self.left.fetch_add(tasks as u32, AcqRel);
    }

    /// The last to come is given the longest of their chains.
    pub fn arrive(&self, chain: Duration) -> Option<Duration> {
        self.longest.fetch_max(chain.as_nanos() as u64, Relaxed);
        let left = self.left.fetch_sub(1, AcqRel);
        debug_assert!(left > 0, "every task is expected before it arrives");
        (left == 1).then(|| Duration::from_nanos(self.longest.swap(0, Relaxed)))
    }
}
