//! Whose new place each client must be sent.

use super::MapView;
use crate::ids::{MapSlot, Row};
use crate::rules::Rings;
use crate::snapshot::Outbox;
use crate::state::{Acquaintance, Lookup, Map, View, World};
use crate::store::BitSet;

impl MapView {
    /// Notes every viewer who may know something that moved.
    pub(super) fn add_listeners(&mut self, world: &World, slot: MapSlot) {
        let (map, Some(index)) = (world.map(slot), &self.index) else { return };
        let moved = map.entities.places.moved();
        // A new index knows nothing of who is owed an update, and none knows who sees a family.
        if index.is_new
            || index.has_far_watch()
            || map.families.has_any_of(moved)
            || 4 * moved.len() > index.viewers().len()
        {
            return self.listening.extend(index.viewers());
        }
        index.add_viewers_near(map, moved, &mut self.groups_seen, &mut self.listening);
        for subject in moved.iter().take_while(|_| !world.forced.is_empty()) {
            let viewers = world.forced.observers_of(map.entities.body(subject).slot);
            viewers
                .filter_map(|viewer| world.row_on(slot, viewer))
                .for_each(|viewer| self.listening.insert(viewer));
        }
    }
}

/// One map in one tick, as updates read it.
pub(super) struct Courier<'a> {
    moved: &'a BitSet,
    rings: Option<Rings<'a>>,
}

impl<'a> Courier<'a> {
    pub fn new(map: &'a Map, tick: u64) -> Self {
        let (rings, places) = (&map.def.update_rings[..], &map.entities.places);
        Self {
            moved: places.moved(),
            rings: (!rings.is_empty()).then(|| Rings { rings, places, now: map.time(tick) }),
        }
    }

    /// Lists the updates for what a client knew, but for those that the `changes` end. Returns whether
    /// it is owed more.
    #[inline(always)]
    pub fn deliver(&self, viewer: Row, view: &mut View, changes: &[Lookup], outbox: &mut Outbox) -> bool {
        let (entries, mut count, mut owed, mut start) = (view.entries_mut(), 0, 0, 0);
        let room = outbox.room_for_updates(entries.len());
        for end in changes.iter().filter(|it| it.is_known).map(|it| it.place as usize).chain([entries.len()])
        {
            let lasting = &mut entries[std::mem::replace(&mut start, end + 1)..end];
            let Some(rings) = &self.rings else {
                count += pick_moved(lasting, self.moved, &mut room[count..]);
                continue;
            };
            for entry in lasting {
                let is_sent;
                (*entry, is_sent) = rings.advance(viewer, *entry);
                room[count] = entry.subject();
                (count, owed) = (count + usize::from(is_sent), owed | entry.due_in());
            }
        }
        outbox.add_updates(viewer, count);
        owed != 0
    }
}

/// Returns how many it wrote. On its own, the loop has the registers that it needs.
#[inline(never)]
fn pick_moved(entries: &[Acquaintance], moved: &BitSet, room: &mut [Row]) -> usize {
    let mut count = 0;
    for subject in entries.iter().map(|entry| entry.subject()) {
        room[count] = subject;
        count += usize::from(moved.contains(subject));
    }
    count
}
