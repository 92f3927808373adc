//! What each player's client knows.

use parking_lot::{Mutex, MutexGuard};

use crate::ids::Row;
use crate::store::{Paged, prefetch};

/// Viewers are dealt into shards, 64 rows at a time, so that both threads can judge them.
pub(crate) const SHARDS: usize = 16;
/// Room that an ordinary view never outgrows, so that a steady tick does not allocate.
const USUAL_VIEW: usize = 64;

#[inline(always)]
pub(crate) fn shard_of(viewer: Row) -> usize {
    viewer as usize / 64 % SHARDS
}

#[inline(always)]
fn index_in_shard(viewer: Row) -> u32 {
    viewer / (64 * SHARDS as u32) * 64 + viewer % 64
}

/// ```text
/// | subject's row: 24 bits | 0, or in how many ticks its place is due: 8 bits |
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Acquaintance(u32);

impl Acquaintance {
    #[inline(always)]
    pub fn new(subject: Row, due_in: u8) -> Self {
        Self(subject << 8 | u32::from(due_in))
    }

    #[inline(always)]
    pub fn subject(self) -> Row {
        self.0 >> 8
    }

    #[inline(always)]
    pub fn due_in(self) -> u8 {
        self.0 as u8
    }
}

/// One client's entities, in order of row.
#[derive(Default)]
pub(crate) struct View(Vec<Acquaintance>);

impl View {
    #[inline(always)]
    pub fn entries(&self) -> &[Acquaintance] {
        &self.0
    }

    /// The subjects must stay as they are.
    #[inline(always)]
    pub fn entries_mut(&mut self) -> &mut [Acquaintance] {
        &mut self.0
    }

    #[inline(always)]
    pub fn subjects(&self) -> impl ExactSizeIterator<Item = Row> {
        self.0.iter().map(|entry| entry.subject())
    }

    /// Starts loading it, unless it is long enough for the processor to see that coming.
    #[inline(always)]
    pub fn prefetch(&self) {
        self.0.iter().step_by(16).take(32).chain(self.0.last()).for_each(prefetch);
    }

    #[inline(always)]
    pub fn find(&self, subject: Row) -> Lookup {
        let place = self.0.partition_point(|entry| entry.subject() < subject);
        Lookup {
            subject,
            place: place as u32,
            is_known: self.0.get(place).is_some_and(|it| it.subject() == subject),
        }
    }

    /// Forgets the known and learns the others, given in order. The entries between two changes are
    /// moved together and once, so a change costs no more in a longer view.
    #[inline]
    pub fn toggle(&mut self, changes: &[Lookup], spare: &mut Vec<Acquaintance>) {
        let Some(first) = changes.first().map(|change| change.place as usize) else { return };
        if self.0.capacity() == 0 {
            self.0.reserve_exact(USUAL_VIEW.max(changes.len()));
        }
        if let [Lookup { subject, is_known, .. }] = *changes {
            return if is_known {
                _ = self.0.remove(first)
            } else {
                self.0.insert(first, Acquaintance::new(subject, 0))
            };
        }
        spare.clear();
        spare.extend_from_slice(&self.0[first..]);
        self.0.truncate(first);
        let mut read = 0;
        for &Lookup { subject, place, is_known } in changes {
            self.0.extend_from_slice(&spare[read..place as usize - first]);
            self.0.push(Acquaintance::new(subject, 0));
            self.0.truncate(self.0.len() - usize::from(is_known));
            read = place as usize - first + usize::from(is_known);
        }
        self.0.extend_from_slice(&spare[read..]);
        if self.0.capacity() > 8 * self.0.len() + 4 * USUAL_VIEW {
            self.0.shrink_to(2 * self.0.len() + USUAL_VIEW);
        }
    }
}

/// Where in a view a subject is, or would be.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lookup {
    pub subject: Row,
    pub place: u32,
    pub is_known: bool,
}

#[derive(Default)]
pub(crate) struct Shard {
    views: Paged<View>,
    pub pairs: u64,
}

impl Shard {
    #[inline(always)]
    pub fn get(&self, viewer: Row) -> &View {
        static NOTHING: View = View(Vec::new());
        self.views.get(index_in_shard(viewer)).unwrap_or(&NOTHING)
    }

    #[inline(always)]
    pub fn prefetch_head(&self, viewer: Row) {
        prefetch(self.get(viewer));
    }

    #[inline(always)]
    pub fn entry(&mut self, viewer: Row) -> &mut View {
        self.views.entry(index_in_shard(viewer))
    }
}

/// Has the shards that the map's rows reach.
#[derive(Default)]
pub(crate) struct Known(Vec<Mutex<Shard>>);

impl Known {
    pub(super) fn make_room(&mut self, viewer: Row) {
        crate::store::grown(&mut self.0, shard_of(viewer));
    }

    pub fn shard(&self, index: usize) -> MutexGuard<'_, Shard> {
        self.0[index].lock()
    }

    /// `viewer` must be a player.
    pub fn read<T>(&self, viewer: Row, read: impl FnOnce(&View) -> T) -> T {
        read(self.shard(shard_of(viewer)).get(viewer))
    }

    /// Gives a viewer that knows nothing its view from a save.
    pub(super) fn load(&mut self, viewer: Row, entries: Vec<Acquaintance>) {
        let shard = self.0[shard_of(viewer)].get_mut();
        shard.pairs += entries.len() as u64;
        shard.entry(viewer).0 = entries;
    }

    pub fn pairs(&self) -> u64 {
        self.0.iter().map(|shard| shard.lock().pairs).sum()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_view_is_an_ordered_set(rounds in prop::collection::vec(prop::collection::btree_set(0u32..60, 0..40), 1..6)) {
            let mut view = View::default();
            for wanted in rounds {
                let changes: Vec<_> = (0..60).map(|it| view.find(it)).filter(|it| it.is_known != wanted.contains(&it.subject)).collect();
                view.toggle(&changes, &mut Vec::new());
                prop_assert!(view.subjects().eq(wanted));
            }
        }
    }
}
