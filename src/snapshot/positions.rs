//! The position snapshot that the heartbeat publishes for the manager and for readers.

use crate::event::EntityKind;
use crate::geometry::Point;
use crate::ids::{MapSlot, Slot};
use crate::store::{SlotSet, bits};
use crate::world::{Body, World};

#[derive(Clone, Copy, Default)]
pub(crate) struct Identity {
    pub tag: u64,
    pub version: u32,
    pub map: MapSlot,
    /// `None` for a free slot.
    pub kind: Option<EntityKind>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct MapFacts {
    pub version: u32,
    pub piece_size: f32,
}

#[derive(Default)]
pub(crate) struct Positions {
    pub tick: u64,
    pub engine: u32,
    pub at: Vec<Point>,
    pub identities: Vec<Identity>,
    pub maps: Vec<MapFacts>,
    pub moved: SlotSet,
}

impl Positions {
    /// What [`write`](Self::write) needs to be told of.
    pub(super) fn changes(world: &World) -> [&SlotSet; 3] {
        [&world.moved, &world.edited, &world.changed_maps]
    }

    pub(super) fn write(&mut self, world: &World, stale: Option<&[SlotSet; 3]>) {
        (self.tick, self.engine) = (world.tick, world.engine);
        self.moved.clear();
        self.moved.extend(&world.moved);
        self.at.resize(world.positions.len(), [0.0; 2]);
        self.identities.resize(world.bodies.len(), Identity::default());
        self.maps.resize(world.maps.len(), MapFacts::default());
        let Some([moved, edited, maps]) = stale else {
            (0..world.bodies.len() as Slot).for_each(|slot| self.write_entity(world, slot));
            return (0..world.maps.len() as u32).for_each(|map| self.write_map(world, map));
        };
        moved.words().for_each(|(index, word)| {
            let start = index as usize * 64;
            if word.count_ones() > 8 {
                let end = self.at.len().min(start + 64);
                self.at[start..end].copy_from_slice(&world.positions[start..end]);
            } else {
                bits(word)
                    .for_each(|bit| self.at[start + bit as usize] = world.positions[start + bit as usize]);
            }
        });
        edited.iter().for_each(|slot| self.write_entity(world, slot));
        maps.iter().for_each(|map| self.write_map(world, map));
    }

    fn write_entity(&mut self, world: &World, slot: Slot) {
        let body = world.body(slot);
        let kind = body.is(Body::ALIVE).then(|| world.profiles[body.profile].kind);
        self.identities[slot as usize] =
            Identity { tag: body.tag, version: body.version, map: body.map, kind };
        self.at[slot as usize] = world.position(slot);
    }

    fn write_map(&mut self, world: &World, index: u32) {
        let map = &world.maps[index as usize];
        self.maps[index as usize] = MapFacts { version: map.version, piece_size: map.tuning.piece };
    }
}
