//! The lists behind a snapshot's queries, kept up from the events for hosts that ask for them.

use crate::event::{AlertKind, Events};
use crate::geometry::{Point, Square};
use crate::ids::{MapSlot, Slot};
use crate::store::{Paged, SlotSet, square_at};
use crate::world::World;

/// Sorted lists of slots, by key.
#[derive(Clone, Default)]
pub(super) struct Lists(Paged<Vec<Slot>>);

impl Lists {
    pub fn get(&self, key: u32) -> &[Slot] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }

    pub fn copy_from(&mut self, source: &Self, stale: Option<&SlotSet>) {
        let Some(stale) = stale else { return self.clone_from(source) };
        for key in stale.iter() {
            let list = self.0.entry(key);
            list.clear();
            list.extend_from_slice(source.get(key));
            trim(list);
        }
    }
}

fn trim(list: &mut Vec<Slot>) {
    if list.capacity() > 64 && list.len() < list.capacity() / 8 {
        list.shrink_to(64);
    }
}

/// Lists, and which of them changed in this tick.
#[derive(Default)]
pub(super) struct Tracked {
    pub lists: Lists,
    pub changed: SlotSet,
}

impl Tracked {
    fn set(&mut self, key: u32, slot: Slot, member: bool) {
        let list = self.lists.0.entry(key);
        match (list.binary_search(&slot), member) {
            (Err(at), true) => list.insert(at, slot),
            (Ok(at), false) => _ = list.remove(at),
            _ => {}
        }
        trim(list);
        self.changed.insert(key);
    }
}

/// Which of a snapshot's lists is which.
pub(super) const VIEW_OF: usize = 0;
pub(super) const VIEWERS_OF: usize = 1;
pub(super) const SPOTTED_BY: usize = 2;
/// Entities by a hash of their map and square.
pub(super) const BUCKETS: usize = 3;

/// Squares for spatial queries are half a piece wide.
pub(super) fn query_square(piece_size: f32, point: Point) -> Square {
    square_at(point, 2.0 / f64::from(piece_size))
}

pub(super) fn bucket(buckets: u32, map: MapSlot, [x, y]: Square) -> u32 {
    let row = (u64::from(y as u32) << 16 | u64::from(map)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((row >> 32) as u32).wrapping_add(x as u32) & (buckets - 1)
}

#[derive(Default)]
pub(super) struct QueryLists {
    pub tracked: [Tracked; 4],
    /// A power of two, or 0 while spatial queries are off.
    pub buckets: u32,
    bucket_of: Paged<Option<u32>>,
}

impl QueryLists {
    pub fn update(&mut self, world: &World, events: &Events) {
        self.tracked.iter_mut().for_each(|tracked| tracked.changed.clear());
        if world.config.pair_queries {
            self.update_pairs(events);
        }
        if world.config.spatial_queries {
            let wanted = (world.bodies.len() as u32 / 2).max(64).next_power_of_two();
            if wanted > self.buckets {
                self.buckets = wanted;
                (0..world.bodies.len() as Slot).for_each(|slot| self.refile(world, slot));
            }
            world.moved.iter().chain(world.rejudged.iter()).for_each(|slot| self.refile(world, slot));
        }
    }

    fn update_pairs(&mut self, events: &Events) {
        for batch in events.views() {
            let viewer = batch.viewer().id.slot;
            for (changes, member) in [(batch.disappeared(), false), (batch.appeared(), true)] {
                for subject in changes.iter().map(|change| change.subject.id.slot) {
                    self.tracked[VIEW_OF].set(viewer, subject, member);
                    self.tracked[VIEWERS_OF].set(subject, viewer, member);
                }
            }
        }
        for alert in &events.alerts {
            if let (AlertKind::Spotted | AlertKind::Lost, Some(subject)) = (alert.kind, alert.subject) {
                self.tracked[SPOTTED_BY].set(
                    alert.observer.id.slot,
                    subject.id.slot,
                    alert.kind == AlertKind::Spotted,
                );
            }
        }
    }

    fn refile(&mut self, world: &World, slot: Slot) {
        let map = world.body(slot).map;
        let new = world.is_alive(slot).then(|| {
            bucket(self.buckets, map, query_square(world.map(map).tuning.piece, world.position(slot)))
        });
        let old = std::mem::replace(self.bucket_of.entry(slot), new);
        if old != new {
            old.inspect(|&key| self.tracked[BUCKETS].set(key, slot, false));
            new.inspect(|&key| self.tracked[BUCKETS].set(key, slot, true));
        }
    }
}
