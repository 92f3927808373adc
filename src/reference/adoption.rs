//! Maps that come from a save, or go to one. The reference has to believe what the save says of the past.

use super::sight::Live;
use super::{Record, Reference};
use crate::each::Each;
use crate::event::EntityKind;
use crate::ids::{MapId, MapSlot};
use crate::state::{Sighting, World, subject_of};

impl Reference {
    pub fn adopt(&mut self, world: &World, slot: MapSlot) {
        let map = world.map(slot);
        let on = world.map_id(slot);
        let entities = &map.entities;
        let now = map.time(world.tick);
        let id = |row| entities.entity_ref(row, world.engine).id;
        let is_followed = |row| super::is_followed(world, id(row));
        for row in entities.taken().filter(|&row| !entities.body(row).is_new) {
            let body = entities.body(row);
            if world.origin(body.slot).is_none_or(|origin| (origin.map, origin.row) == (slot, row)) {
                let zone = map.zone_of(row).map(|zone| zone.each(f64::from));
                let age = now - 1 - entities.born(row);
                let point = (!entities.is_newcomer(row)).then(|| entities.earlier_point(row));
                self.records.insert(id(row), Record { map: on, tag: body.tag, zone, point, age });
            }
            if body.kind == EntityKind::Player && is_followed(row) {
                map.known.visit(row, |entry| _ = self.visible.insert((id(row), id(subject_of(entry)))));
                for &(subject, end) in map.known.chunk_of(row).lingering.get(row).into_iter().flatten() {
                    self.lingering.insert((id(row), id(subject)), end.saturating_sub(now) as f64);
                }
            }
        }
        for (&(monster, subject), record) in map.sightings.iter().filter(|(pair, _)| is_followed(pair.0)) {
            let live = match *record {
                Sighting::Spotted(since) => {
                    Live::Spotted { unsensed: since.map_or(0, |since| now - since) as u64 }
                }
                Sighting::Suspected(due) => Live::Suspected { ticks_left: (due - now + 1) as f64 },
                Sighting::Inside => Live::Inside,
            };
            self.spotted.insert((id(monster), id(subject)), live);
        }
    }

    pub fn forget(&mut self, map: MapId) {
        self.spotted.retain(|(observer, _), _| self.records[observer].map != map);
        self.visible.retain(|(observer, _)| self.records[observer].map != map);
    }
}
