//! What a save holds of the world, of one map and of one entity, and putting each back.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Address, Force, Map, World};
use crate::config::Config;
use crate::envelope::{self, Sort};
use crate::error::{Error, Result, ensure};
use crate::event::EntityKind;
use crate::geometry::Point;
use crate::ids::{EntityId, Ids, MapId, MapSlot, Pair, Register, Row, Slot, Time, is_time};
use crate::limits::{MAX_COORDINATE, MAX_ENTITIES, MAX_MAPS};
use crate::settings::{EntityDef, Settings};
use crate::store::grown;

/// `M` is a map, borrowed to write it and owned once it is read.
#[derive(Serialize, Deserialize)]
struct SavedWorld<M> {
    tick_rate: f64,
    seed: u64,
    max_pairs: Option<u64>,
    tick: u64,
    serials: u64,
    ids: [Register; 2],
    maps: Vec<(MapSlot, M)>,
    ties: SavedTies,
    travellers: Vec<(Slot, Address)>,
    removed: Vec<Slot>,
}

/// What is said of two entities, by their slots.
#[derive(Serialize, Deserialize)]
struct SavedTies {
    forced: Vec<(Pair, Force)>,
    provoked: Vec<Pair>,
    /// With how many ticks that lasts from the coming one on.
    forgotten: Vec<(Pair, u64)>,
}

#[derive(Serialize, Deserialize)]
struct SavedMap<M> {
    tick_rate: f64,
    /// By the map's clock, of its coming tick.
    now: Time,
    map: M,
    ties: SavedTies,
}

/// An entity and then its children, with what is said of any two of them.
#[derive(Serialize, Deserialize)]
struct SavedFamily {
    members: Vec<SavedEntity>,
    ties: SavedTies,
}

#[derive(Serialize, Deserialize)]
struct SavedEntity {
    id: u64,
    kind: EntityKind,
    settings: Settings,
    offset: [f32; 3],
}

/// The number that each entity had, and the id that it has now.
pub(crate) type Renaming = Vec<(u64, EntityId)>;

impl World {
    fn ties_among(&self, is_among: impl Fn(Slot) -> bool) -> SavedTies {
        let both = |&(one, other): &Pair| is_among(one) && is_among(other);
        SavedTies {
            forced: self.forced.iter().filter(|(pair, _)| both(pair)).collect(),
            provoked: self.provoked.iter().copied().filter(both).collect(),
            forgotten: self
                .forgotten
                .until
                .iter()
                .filter(|(pair, _)| both(pair))
                .map(|(pair, until)| (pair, until + 1 - self.tick))
                .collect(),
        }
    }

    /// `slot_of` says which slot each of the save's has now.
    fn put_ties(&mut self, ties: SavedTies, slot_of: impl Fn(Slot) -> Option<Slot>) {
        let now = |(one, other): Pair| slot_of(one).zip(slot_of(other));
        for (pair, force) in ties.forced.into_iter().filter_map(|(pair, force)| Some((now(pair)?, force))) {
            if self.body(self.directory[pair.0 as usize]).kind == EntityKind::Player {
                self.forced.set(pair, Some(force));
            }
        }
        self.provoked.extend(ties.provoked.into_iter().filter_map(now));
        for (pair, ticks) in ties.forgotten.into_iter().filter_map(|(pair, ticks)| Some((now(pair)?, ticks)))
        {
            self.forgotten.set(pair, Some(self.tick - 1 + ticks.min(1 << 63)));
        }
    }

    fn is_alive(&self, slot: Slot) -> bool {
        self.directory.get(slot as usize).is_some_and(|address| address.map != MapSlot::MAX)
    }

    pub fn save(&self, ids: &Ids) -> Vec<u8> {
        let saved = SavedWorld {
            tick_rate: self.config.tick_rate,
            seed: self.config.seed,
            max_pairs: self.config.max_pairs.map(|most| most as u64),
            tick: self.tick,
            serials: self.serials,
            ids: ids.registers(),
            maps: self.maps().collect(),
            ties: self.ties_among(|slot| self.is_alive(slot)),
            travellers: self.travellers.iter().map(|(&slot, &origin)| (slot, origin)).collect(),
            removed: self.removed.clone(),
        };
        envelope::seal(Sort::World, &saved)
    }

    pub fn restore(from: impl std::io::Read, config: Config) -> Result<(Self, Ids)> {
        let SavedWorld {
            tick_rate,
            seed,
            max_pairs,
            tick,
            serials,
            ids: [mut entity_ids, mut map_ids],
            maps,
            ties,
            travellers,
            removed,
        } = envelope::open::<SavedWorld<Box<Map>>>(Sort::World, from)?;
        let max_pairs = max_pairs.map(|most| most.try_into().unwrap_or(usize::MAX));
        let config = Config { tick_rate, seed, max_pairs, ..config };
        ensure(
            config.check().is_ok() && (1..1 << 58).contains(&tick) && serials < 1 << 60,
            "the engine's settings",
        )?;
        map_ids.revive(MAX_MAPS, maps.iter().map(|(slot, map)| ((*slot).into(), Some(map.version))))?;
        let mut world = Self { config, tick, serials, commanded: true, ..Self::default() };
        for (slot, mut map) in maps {
            map.revive(tick_rate)?;
            ensure(!map.removed || map.entities.population() == 0, "the maps")?;
            *grown(&mut world.maps, slot.into()) = Some(map);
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
        living().for_each(|(map, row, body)| {
            directory[body.slot as usize] = Address { version: body.version, row, map }
        });
        let is_origin = |&(slot, Address { map, row, .. }): &(Slot, Address)| {
            world
                .find_map(map)
                .is_some_and(|map| map.entities.is_taken(row) && map.entities.body(row).slot == slot)
        };
        let has_slots = |map: &Map| {
            map.entities.taken().all(|row| (map.entities.body(row).slot as usize) < directory.len())
        };
        ensure(
            travellers.iter().all(is_origin) && world.maps().all(|(_, map)| has_slots(map)),
            "those who left a map",
        )?;
        (world.directory, world.removed, world.travellers) =
            (directory, removed, travellers.into_iter().collect());
        let alive: Vec<bool> = (0..world.directory.len() as Slot).map(|slot| world.is_alive(slot)).collect();
        world.put_ties(ties, |slot| alive.get(slot as usize)?.then_some(slot));
        let ids = Ids::new([entity_ids, map_ids]);
        Ok((Self { engine: ids.engine, ..world }, ids))
    }

    pub fn save_map(&self, slot: MapSlot) -> Vec<u8> {
        let (map, ties) = (self.map(slot), self.ties_among(|entity| self.row_on(slot, entity).is_some()));
        envelope::seal(
            Sort::Map,
            &SavedMap { tick_rate: self.config.tick_rate, now: map.time(self.tick), map, ties },
        )
    }

    /// Takes a map out at once. Its pairs do not end here, since they go on elsewhere.
    pub fn drop_map(&mut self, slot: MapSlot, ids: &Ids) {
        let entities = &self.map(slot).entities;
        let living: Vec<Slot> = entities.present().map(|row| entities.body(row).slot).collect();
        living.iter().for_each(|&entity| self.reforce(entity));
        living.iter().for_each(|&entity| self.deregister(entity));
        self.travellers.retain(|_, origin| origin.map != slot);
        self.awake.retain(|&other| other != slot);
        (self.maps[usize::from(slot)], self.commanded) = (None, true);
        ids.free_map(slot);
    }

    pub fn put_map(&mut self, from: impl std::io::Read, ids: &Ids) -> Result<(MapId, Renaming)> {
        let SavedMap { tick_rate, now, mut map, ties } =
            envelope::open::<SavedMap<Box<Map>>>(Sort::Map, from)?;
        if tick_rate != self.config.tick_rate {
            let ours = self.config.tick_rate;
            return Err(Error::invalid(
                "tick_rate",
                format_args!("must be {tick_rate} for this map's timers, but is {ours}"),
            ));
        }
        map.revive(tick_rate)?;
        ensure(is_time(now) && !map.removed, "the map's timers")?;
        // Those who have left get ids too, for the events that end their pairs.
        let mut rows: Vec<Row> = map.entities.taken().collect();
        rows.sort_by_key(|&row| map.entities.body(row).serial);
        let id = ids.new_map()?;
        let fresh = ids.new_entities(rows.len()).inspect_err(|_| ids.free_map(id.slot))?;
        (map.version, map.serial, map.clock) = (id.version, self.next_serial(), now - self.tick as Time);
        *grown(&mut self.maps, id.slot.into()) = Some(map);
        let (mut renaming, mut slots) = (Vec::new(), BTreeMap::new());
        for (row, new) in rows.into_iter().zip(fresh) {
            let (serial, entities) = (self.next_serial(), &mut self.edit(id.slot).entities);
            let (old, is_here) = (entities.entity_ref(row, 0).id, entities.is_here(row));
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
        self.put_ties(ties, |slot| slots.get(&slot).copied());
        Ok((id, renaming))
    }

    /// The entity, and those attached to it.
    pub fn family_of(&self, id: EntityId) -> Result<Vec<Slot>> {
        let Address { map, row, .. } = self.address(id)?;
        let Map { entities, families, .. } = self.map(map);
        Ok([row].into_iter().chain(families.children_of(row)).map(|row| entities.body(row).slot).collect())
    }

    pub fn save_family(&self, family: &[Slot]) -> Vec<u8> {
        let saved = |&slot: &Slot| {
            let Address { map, row, version } = self.directory[slot as usize];
            let (map, id) = (self.map(map), EntityId { slot, version, engine: self.engine }.to_bits());
            let settings = map.def_of(row).path::<Point>([]).wander(0.0).over(Settings::default());
            let offset = map.families.mount(row).map_or([0.0; 3], |mount| mount.offset);
            SavedEntity { id, kind: map.entities.body(row).kind, settings, offset }
        };
        let ties = self.ties_among(|slot| family.len() > 1 && family.contains(&slot));
        envelope::seal(Sort::Entity, &SavedFamily { members: family.iter().map(saved).collect(), ties })
    }

    pub fn put_family(
        &mut self,
        from: impl std::io::Read,
        map: MapId,
        at: Point,
        mut retag: impl FnMut(u64) -> u64,
        ids: &Ids,
    ) -> Result<Renaming> {
        let SavedFamily { members, ties } = envelope::open(Sort::Entity, from)?;
        let slot = self.map_slot(map)?;
        self.map(slot).check_holds("at", at).and(self.map(slot).check_room(members.len()))?;
        let defs: Vec<EntityDef> =
            members.iter().map(|it| it.settings.def(it.kind).path::<Point>([]).wander(0.0)).collect();
        let can_ride = |it: &SavedEntity| {
            !it.settings.chase && it.offset.iter().all(|along| along.abs() <= MAX_COORDINATE)
        };
        let is_sound = members.iter().zip(&defs).all(|(member, def)| def.check(member.kind).is_ok());
        ensure(
            is_sound && members.split_first().is_some_and(|(_, children)| children.iter().all(can_ride)),
            "the entities",
        )?;
        let (fresh, mut slots) = (ids.new_entities(members.len())?, BTreeMap::new());
        for ((member, def), &id) in members.iter().zip(defs).zip(&fresh) {
            self.spawn(id, member.kind, map, at, &def.tag(retag(member.settings.tag.0.unwrap_or(0))))?;
            slots.insert(member.id as Slot, id.slot);
            if id != fresh[0] {
                self.attach(id, fresh[0], member.offset)?;
            }
        }
        self.put_ties(ties, |slot| slots.get(&slot).copied());
        fresh.iter().for_each(|id| self.reforce(id.slot));
        Ok(members.iter().map(|member| member.id).zip(fresh).collect())
    }
}
