//! Buffers that are published and later reused, so that publishing costs what changed.

use std::sync::Arc;

use crate::store::BitSet;

/// A buffer that has not been needed in this many publishings is left to its readers, or freed.
const KEPT_FOR: u64 = 256;

struct Entry<T, const N: usize> {
    buffer: Arc<T>,
    /// What has changed since the buffer was written.
    stale: [BitSet; N],
    written: u64,
}

pub(super) struct Pool<T, const N: usize> {
    entries: Vec<Entry<T, N>>,
    published: u64,
}

impl<T, const N: usize> Default for Pool<T, N> {
    fn default() -> Self {
        Self { entries: Vec::new(), published: 0 }
    }
}

impl<T: Default, const N: usize> Pool<T, N> {
    /// Brings a buffer that no reader holds up to date. `write` is told what is stale in it, or
    /// `None` if the buffer is new because readers hold all the others.
    pub fn publish(
        &mut self,
        changes: [&BitSet; N],
        write: impl FnOnce(&mut T, Option<&[BitSet; N]>),
    ) -> Arc<T> {
        self.published += 1;
        let turn = self.published;
        self.entries.retain(|entry| entry.written + KEPT_FOR > turn);
        for entry in &mut self.entries {
            for (stale, changed) in entry.stale.iter_mut().zip(changes) {
                stale.extend(changed);
            }
        }
        for entry in &mut self.entries {
            if let Some(buffer) = Arc::get_mut(&mut entry.buffer) {
                write(buffer, Some(&entry.stale));
                for stale in &mut entry.stale {
                    stale.clear();
                }
                entry.written = turn;
                return Arc::clone(&entry.buffer);
            }
        }
        let mut buffer = T::default();
        write(&mut buffer, None);
        let buffer = Arc::new(buffer);
        self.entries.push(Entry {
            buffer: Arc::clone(&buffer),
            stale: std::array::from_fn(|_| BitSet::default()),
            written: turn,
        });
        buffer
    }

    pub fn unheld(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().filter_map(|entry| Arc::get_mut(&mut entry.buffer))
    }
}
