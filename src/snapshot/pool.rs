//! Buffers that are published and later reused, so that publishing costs what changed.

use std::sync::Arc;

use crate::store::SlotSet;

/// A buffer that has not been needed for this many ticks is left to its readers, or freed.
const KEPT_FOR: u64 = 256;

struct Entry<T, const N: usize> {
    buffer: Arc<T>,
    /// What has changed since the buffer was written.
    stale: [SlotSet; N],
    written: u64,
}

pub(super) struct Pool<T, const N: usize>(Vec<Entry<T, N>>);

impl<T, const N: usize> Default for Pool<T, N> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Default, const N: usize> Pool<T, N> {
    /// Brings a buffer that no reader holds up to date. `write` is told what is stale in it, or
    /// `None` if the buffer is new because readers hold all the others.
    pub fn publish(
        &mut self,
        tick: u64,
        changes: [&SlotSet; N],
        write: impl FnOnce(&mut T, Option<&[SlotSet; N]>),
    ) -> Arc<T> {
        self.0.retain(|entry| entry.written + KEPT_FOR > tick);
        for entry in &mut self.0 {
            entry.stale.iter_mut().zip(changes).for_each(|(stale, changed)| stale.extend(changed));
        }
        for entry in &mut self.0 {
            if let Some(buffer) = Arc::get_mut(&mut entry.buffer) {
                write(buffer, Some(&entry.stale));
                entry.stale.iter_mut().for_each(SlotSet::clear);
                entry.written = tick;
                return Arc::clone(&entry.buffer);
            }
        }
        let mut buffer = T::default();
        write(&mut buffer, None);
        let buffer = Arc::new(buffer);
        self.0.push(Entry {
            buffer: Arc::clone(&buffer),
            stale: std::array::from_fn(|_| SlotSet::default()),
            written: tick,
        });
        buffer
    }

    pub fn unheld(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().filter_map(|entry| Arc::get_mut(&mut entry.buffer))
    }
}
