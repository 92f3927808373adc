//! One shard's changes in any order, and their sorting into batches by counting.

use super::SHARDS;
use crate::event::{ViewBatches, ViewChange};
use crate::ids::Slot;
use crate::store::{SlotSet, bits, recycle};
use crate::world::World;

#[derive(Default)]
pub(super) struct Outbox {
    /// Each with the index of its cursor.
    posted: Vec<(u32, ViewChange)>,
    /// Two for each of the shard's slots: first how many ends and begins it has, then where the
    /// next of each goes.
    cursors: Vec<u32>,
    viewers: SlotSet,
}

#[inline(always)]
fn first_cursor(viewer: Slot) -> usize {
    2 * (viewer as usize / (64 * SHARDS) * 64 + viewer as usize % 64)
}

impl Outbox {
    pub fn is_empty(&self) -> bool {
        self.posted.is_empty()
    }

    #[inline(always)]
    pub fn post(&mut self, viewer: Slot, begins: bool, change: ViewChange) {
        let cursor = first_cursor(viewer) + usize::from(begins);
        if cursor >= self.cursors.len() {
            self.cursors.resize((cursor + 1).next_multiple_of(128), 0);
        }
        self.cursors[cursor] += 1;
        self.viewers.insert(viewer);
        self.posted.push((cursor as u32, change));
    }

    /// Sorts the changes, if there are any, into `output`: by viewer, ends first.
    pub fn deliver(&mut self, world: &World, output: &mut ViewBatches) {
        let Self { posted, cursors, viewers } = self;
        let Some(&(_, filler)) = posted.first() else { return recycle(posted) };
        let mut end = 0;
        for (index, word) in viewers.words() {
            for viewer in bits(word).map(|bit| index * 64 + bit) {
                let cursor = &mut cursors[first_cursor(viewer)..][..2];
                let bounds = [end, end + cursor[0], end + cursor[0] + cursor[1]];
                [cursor[0], cursor[1], end] = bounds;
                output.viewers.push((world.entity_ref(viewer), bounds));
            }
        }
        // What the buffer held is overwritten rather than cleared, unless its size is far off.
        if !(posted.len()..16 * posted.len() + 1024).contains(&output.changes.capacity()) {
            output.changes = Vec::with_capacity(2 * posted.len() + 256);
        }
        output.changes.resize(posted.len(), filler);
        let changes = &mut output.changes[..];
        for &(cursor, change) in posted.iter() {
            let cursor = &mut cursors[cursor as usize];
            changes[*cursor as usize] = change;
            *cursor += 1;
        }
        for (viewer, _) in &output.viewers {
            cursors[first_cursor(viewer.id.slot)..][..2].fill(0);
        }
        viewers.clear();
        recycle(posted);
    }
}
