//! Saving the world, and taking maps and entities to another engine.

use std::io::{Read, Write};

use super::Engine;
use crate::error::Result;
use crate::event::EntityRef;
use crate::ids::{EntityId, MapId, Slot};
use crate::mirror::Mirror;
use crate::pose::{IntoPose, Pose};
use crate::settings::Config;
use crate::state::{Address, Presence, World};
use crate::stored::{self, Step, open, seal, write};

/// What [`Engine::put_map`] or [`Engine::put_entity`] brought.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Arrival {
    /// The map it is all on.
    pub map: MapId,
    /// Each entity's [number](EntityId::to_bits) in the engine it came from, and its id in this one. Those
    /// that left a map since its latest tick are among them, for the events that end their pairs.
    pub entities: Vec<(u64, EntityId)>,
}

impl Engine {
    /// Writes the whole world, with the commands given since the last tick. The same world gives the same bytes.
    ///
    /// # Errors
    /// `Io`.
    pub fn save(&self, to: impl Write) -> Result<()> {
        self.check_sound()?;
        write(&seal(&self.world.store(&self.ids)), to)
    }

    /// An engine that goes on exactly as the saved one would, with no fresh `appear`. It reads no byte past
    /// the end of the save.
    ///
    /// `tick_rate` and `seed` come from the save, and the rest from `config`. The saved engine's
    /// ids are refused by this one, but their [numbers](EntityId::to_bits) hold.
    ///
    /// # Errors
    /// `BadSave`, also if `config` lacks the [ground](Config::ground) of a map; `Io`; those of [`new`](Self::new).
    pub fn restore(from: impl Read, config: Config) -> Result<Self> {
        config.check()?;
        Self::from_stored(open(from)?, config)
    }

    pub(super) fn from_stored(world: stored::World, config: Config) -> Result<Self> {
        let (world, ids) = World::load(world, config.checked()?)?;
        let mut engine = Self::around(world, ids)?;
        engine.ticker.resume(&mut engine.world);
        Ok(engine)
    }

    /// Writes one map with everything on it, for [`put_map`](Self::put_map), and leaves it in place.
    ///
    /// # Errors
    /// `UnknownMap`; `Io`.
    pub fn save_map(&self, map: MapId, to: impl Write) -> Result<()> {
        self.write_map(map, false, to)
    }

    fn write_map(&self, map: MapId, is_leaving: bool, to: impl Write) -> Result<()> {
        self.check_sound()?;
        write(&seal(&self.world.store_map(self.world.map_slot(map)?, is_leaving)), to)
    }

    /// Like [`save_map`](Self::save_map), and then takes the map out. No event comes of that: its pairs and
    /// fights go on in the engine that it is put into. A force or a `forget` with an entity on another map holds again
    /// once the two are in one engine.
    ///
    /// # Errors
    /// As for [`save_map`](Self::save_map), and then the map stays.
    pub fn take_map(&mut self, map: MapId, to: impl Write) -> Result<()> {
        self.write_map(map, true, to)?;
        let left_behind = self.world.drop_map(map.slot, &self.ids);
        if let Some(recorder) = self.recorder() {
            recorder.add(Step::TakeMap(map.slot.into(), left_behind));
        }
        self.ticker.forget_map(map.slot);
        for reference in self.ticker.reference.iter_mut() {
            reference.forget(map);
        }
        Ok(())
    }

    /// Adds a saved map. From the next tick on it gives the events that it would have given where it was. Its ground
    /// must be one of the [config's](Config::ground), or one that a map of this engine has had and you still hold.
    ///
    /// # Errors
    /// `BadSave`; `Io`; `InvalidValue` if it ran at another `tick_rate`; `Limit`.
    pub fn put_map(&mut self, from: impl Read) -> Result<Arrival> {
        self.check_sound()?;
        let lone: stored::LoneMap = open(from)?;
        let save = self.recorder().map(|_| seal(&lone));
        let (map, entities) = self.world.put_map(lone, &self.ids)?;
        for reference in self.ticker.reference.iter_mut() {
            reference.adopt(&self.world, map.slot);
        }
        Ok(self.record_arrival(save, None, Arrival { map, entities }))
    }

    fn record_arrival(&mut self, save: Option<Vec<u8>>, at: Option<Pose>, arrival: Arrival) -> Arrival {
        if let Some((recorder, save)) = self.recorder().zip(save) {
            let entities = arrival.entities.iter().map(|(_, id)| id.slot).collect();
            recorder.add(Step::Put { save, map: arrival.map.slot.into(), at: at.store(), entities });
        }
        arrival
    }

    /// Takes an entity out with its settings, its tag and all that it carries, for
    /// [`put_entity`](Self::put_entity). As with any change of map, its pairs end for the reason `Map`,
    /// and it drops its path or wander. A force or a `forget` with another entity holds again once the two are in one
    /// engine. Returns those taken, in the order in which they arrive.
    ///
    /// # Errors
    /// `UnknownEntity`; `Io`, and then the entity stays.
    pub fn take_entity(&mut self, entity: EntityId, to: impl Write) -> Result<Vec<EntityRef>> {
        let world = self.sound()?;
        let family = world.family_of(entity)?;
        write(&seal(&world.store_family(&family)), to)?;
        let left_behind = world.part_from(family.iter().copied());
        let take = |slot: Slot| {
            let Address { map, row, .. } = world.directory()[slot as usize];
            let taken = world.map(map).entities.entity_ref(row, world.engine);
            world.remove(slot, Presence::Departed);
            taken
        };
        let taken = family.into_iter().map(take).collect();
        if let Some(recorder) = self.recorder() {
            recorder.add(Step::TakeEntity(entity.slot, left_behind));
        }
        Ok(taken)
    }

    /// Spawns an entity that was taken out of any engine, at the height it had unless `at` has one. It is
    /// the first of the arrival.
    ///
    /// # Errors
    /// `BadSave`; `Io`; those of [`spawn_player`](Self::spawn_player).
    pub fn put_entity<const N: usize>(
        &mut self,
        from: impl Read,
        map: MapId,
        at: impl IntoPose<N>,
    ) -> Result<Arrival> {
        self.check_sound()?;
        let (family, at): (stored::Family, _) = (open(from)?, self.world.config.up.level(at.into_pose()));
        let save = self.recorder().map(|_| seal(&family));
        let entities = self.world.put_family(family, map, at, &self.ids)?;
        Ok(self.record_arrival(save, Some(at), Arrival { map, entities }))
    }
}

/// What [`Engine::take_entity`] wrote, with other tags: for hosts whose tags hold only in one process. `new_tag`
/// is given each one's old tag, in the order of arrival.
///
/// # Errors
/// `BadSave`.
pub fn retag(save: &[u8], mut new_tag: impl FnMut(u64) -> u64) -> Result<Vec<u8>> {
    let mut family: stored::Family = open(save)?;
    for member in family.members.iter_mut() {
        member.tag = new_tag(member.tag);
    }
    Ok(seal(&family))
}
