//! The whole world in a save, and one map that goes to another engine.

use rustc_hash::FxHashMap;

use super::Renaming;
use crate::each::Each;
use crate::error::{Error, Result, ensure};
use crate::ids::{Ids, MapId, MapSlot, Register, Row, Slot, Time, is_time};
use crate::limits::{MAX_ENTITIES, MAX_MAPS};
use crate::mirror::Mirror;
use crate::settings::Config;
use crate::state::{Address, Map, World};
use crate::store::grown;
use crate::stored;

impl World {
    pub fn is_alive(&self, slot: Slot) -> bool {
        self.directory.get(slot as usize).is_some_and(|address| address.map != MapSlot::MAX)
    }

    pub fn store(&self, ids: &Ids) -> stored::World {
        let [mut entity_ids, mut map_ids] = ids.registers();
        let mut is_held = Vec::from_iter((0..entity_ids.len() as Slot).map(|slot| self.is_alive(slot)));
        for &slot in self.removed.iter() {
            is_held[slot as usize] = true;
        }
        entity_ids.release_all_but(|slot| is_held[slot as usize]);
        map_ids.release_all_but(|slot| self.find_map(slot as MapSlot).is_some());
        let mut travellers =
            Vec::from_iter(self.travellers.iter().map(|(&slot, from)| (slot, from.map, from.row)));
        travellers.sort_unstable();
        stored::World {
            tick_rate: self.config.tick_rate,
            seed: self.config.seed,
            tick: self.tick,
            serials: self.serials,
            entity_ids: entity_ids.store(),
            map_ids: map_ids.store(),
            maps: self.maps().map(|(slot, map)| (slot, map.store(map.time(self.tick)))).collect(),
            ties: self.store_ties(|slot| self.is_alive(slot), self.parted.all()),
            travellers,
            removed: self.removed.clone(),
        }
    }

    pub fn load(stored: stored::World, config: Config) -> Result<(Self, Ids)> {
        let stored::World { tick_rate, seed, tick, serials, maps, removed, .. } = stored;
        let config = Config { tick_rate, seed, ..config };
        ensure(
            config.check().is_ok() && (1..1 << 58).contains(&tick) && serials < 1 << 60,
            "the engine's settings",
        )?;
        let [mut entity_ids, mut map_ids] = [stored.entity_ids, stored.map_ids].each(Register::load);
        map_ids.revive(MAX_MAPS, maps.iter().map(|(slot, map)| ((*slot).into(), Some(map.version))))?;
        let mut world = Self { config, tick, serials, commanded: true, ..Self::default() };
        for (slot, map) in maps {
            let now = map.clock.saturating_add(tick as Time);
            *grown(&mut world.maps, slot.into()) = Some(Map::load(map, &world, now)?);
            world.map_mut(slot);
        }
        let living = || {
            world.maps().flat_map(|(slot, map)| {
                map.entities.present().map(move |row| (slot, row, map.entities.body(row)))
            })
        };
        let in_use = living().map(|(_, _, body)| (body.slot, Some(body.version)));
        entity_ids.revive(MAX_ENTITIES, in_use.chain(removed.iter().map(|&slot| (slot, None))))?;
        let mut directory = vec![Address::default(); entity_ids.len()];
        for (map, row, body) in living() {
            directory[body.slot as usize] = Address { version: body.version, row, map };
        }
        let origin = |&(slot, map, row): &(Slot, MapSlot, Row)| {
            let entities = Some(&world.find_map(map)?.entities).filter(|entities| entities.is_taken(row))?;
            let body = entities.body(row);
            (body.slot == slot).then_some((slot, Address { version: body.version, row, map }))
        };
        let has_slots = |map: &Map| {
            map.entities.taken().all(|row| (map.entities.body(row).slot as usize) < directory.len())
        };
        let travellers: Option<_> = stored.travellers.iter().map(origin).collect();
        ensure(travellers.is_some() && world.maps().all(|(_, map)| has_slots(map)), "those who left a map")?;
        world.directory = directory;
        world.removed = removed;
        world.travellers = travellers.unwrap_or_default();
        let alive: Vec<bool> = (0..world.directory.len() as Slot).map(|slot| world.is_alive(slot)).collect();
        world.load_ties(stored.ties, |slot| alive.get(slot as usize)?.then_some(slot));
        world.keep_changes();
        let ids = Ids::new([entity_ids, map_ids]);
        Ok((Self { engine: ids.engine, ..world }, ids))
    }

    pub fn store_map(&self, slot: MapSlot, is_leaving: bool) -> stored::LoneMap {
        let map = self.map(slot);
        let living = map.entities.present().map(|row| map.entities.body(row).slot).collect();
        let ties = self.store_ties_of(&living, is_leaving);
        let now = map.time(self.tick);
        stored::LoneMap { tick_rate: self.config.tick_rate, now, map: map.store(now), ties }
    }

    /// Takes a map out at once. Its pairs do not end here, since they go on elsewhere. Returns the ends of
    /// ties that stay behind.
    pub fn drop_map(&mut self, slot: MapSlot, ids: &Ids) -> stored::Ties {
        let entities = &self.map(slot).entities;
        let living: Vec<Slot> = entities.present().map(|row| entities.body(row).slot).collect();
        let left_behind = self.part_from(living.iter().copied());
        for &entity in living.iter() {
            self.reforce(entity);
        }
        for &entity in living.iter() {
            self.deregister(entity);
        }
        self.travellers.retain(|_, origin| origin.map != slot);
        self.awake.retain(|&other| other != slot);
        self.maps[usize::from(slot)] = None;
        self.commanded = true;
        ids.free_map(slot);
        left_behind
    }

    pub fn put_map(&mut self, stored: stored::LoneMap, ids: &Ids) -> Result<(MapId, Renaming)> {
        let stored::LoneMap { tick_rate, now, map, ties } = stored;
        if tick_rate != self.config.tick_rate {
            let ours = self.config.tick_rate;
            return Err(Error::invalid(
                "tick_rate",
                format_args!("must be {tick_rate} for this map's timers, but is {ours}"),
            ));
        }
        let mut map = Map::load(map, self, now)?;
        ensure(is_time(now) && !map.removed, "the map's timers")?;
        self.check_host(!map.entities.askers.is_empty())?;
        // Those who have left get ids too, for the events that end their pairs.
        let mut rows: Vec<Row> = map.entities.taken().collect();
        rows.sort_unstable_by_key(|&row| map.entities.body(row).serial);
        let id = ids.new_map()?;
        let fresh = match ids.new_entities(rows.len()) {
            Ok(fresh) => fresh,
            Err(error) => {
                ids.free_map(id.slot);
                return Err(error);
            }
        };
        map.version = id.version;
        map.serial = self.next_serial();
        map.clock = now - self.tick as Time;
        *grown(&mut self.maps, id.slot.into()) = Some(map);
        let mut renaming = Vec::new();
        let mut slots = FxHashMap::default();
        for (row, new) in rows.into_iter().zip(fresh) {
            let serial = self.next_serial();
            let entities = &mut self.edit(id.slot).entities;
            let old = entities.entity_ref(row, 0).id;
            let is_here = entities.is_here(row);
            entities.rename(row, new, serial);
            renaming.push((old.to_bits(), new));
            if is_here {
                slots.insert(old.slot, new.slot);
                self.register(Address { version: new.version, row, map: id.slot });
            } else {
                self.readdress(new.slot, Address::default());
                self.removed.push(new.slot);
            }
        }
        self.edit(id.slot);
        self.load_ties(ties, |slot| slots.get(&slot).copied());
        Ok((id, renaming))
    }
}
