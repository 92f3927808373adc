//! An entity and those attached to it, on their way to another engine.

use rustc_hash::FxHashMap;

use super::Renaming;
use crate::error::{Result, ensure};
use crate::ids::{EntityId, Ids, MapId, Slot, Time};
use crate::limits::{self, MAX_COORDINATE, MAX_NESTING};
use crate::pose::Pose;
use crate::settings::{load_profiles, store_profiles};
use crate::state::data::Data;
use crate::state::{Address, Map, World};
use crate::stored;

impl World {
    /// The entity, and then all that it carries, parents first.
    pub fn family_of(&self, id: EntityId) -> Result<Vec<Slot>> {
        let Address { map, row, .. } = self.address(id)?;
        let Map { entities, families, .. } = self.map(map);
        Ok([row].into_iter().chain(families.descendants(row)).map(|row| entities.body(row).slot).collect())
    }

    pub fn store_family(&self, family: &[Slot]) -> stored::Family {
        let map = self.map(self.directory[family[0] as usize].map);
        let entities = &map.entities;
        let mut numbers = FxHashMap::default();
        let mut used = Vec::new();
        let places = FxHashMap::from_iter(family.iter().copied().zip(0..));
        let member = |&slot: &Slot| {
            let row = self.directory[slot as usize].row;
            let profile = *numbers.entry(entities.body(row).profile).or_insert_with(|| {
                used.push(entities.profile(row));
                used.len() as u32 - 1
            });
            stored::Member {
                id: entities.entity_ref(row, self.engine).id.to_bits(),
                profile,
                tag: entities.body(row).tag,
                z: entities.z(row),
                facing: entities.angle(row),
                offset: map.families.mount(row).map_or([0.0; 3], |mount| mount.offset),
                parent: map
                    .families
                    .parent_of(row)
                    .and_then(|parent| places.get(&entities.body(parent).slot).copied())
                    .unwrap_or(0),
            }
        };
        let mut holds = Vec::new();
        for (member, &slot) in (0..).zip(family) {
            let now = map.time(self.tick);
            if let Some(hold) = map.holds.get(self.directory[slot as usize].row)
                && hold.until > now
            {
                let ticks = if hold.until == Time::MAX { f64::INFINITY } else { (hold.until - now) as f64 };
                holds.push((member, ticks / self.config.tick_rate, hold.is_stun));
            }
        }
        stored::Family {
            holds,
            members: family.iter().map(member).collect(),
            profiles: store_profiles(used.iter().map(|profile| (profile.kind, &profile.settings))),
            ties: self.store_ties_of(&family.iter().copied().collect(), true),
            data: map.data.store(family.iter().map(|&slot| self.directory[slot as usize].row), |row| {
                if entities.is_here(row) { places.get(&entities.body(row).slot).copied() } else { None }
            }),
        }
    }

    pub fn put_family(
        &mut self,
        stored::Family { profiles, members, ties, data, holds }: stored::Family,
        map: MapId,
        at: Pose,
        ids: &Ids,
    ) -> Result<Renaming> {
        let slot = self.map_slot(map)?;
        let profiles = load_profiles(profiles)?;
        self.map(slot).check_holds("at", at.at)?;
        limits::optional_coordinate("z", at.z)?;
        limits::optional_coordinate("facing", at.facing)?;
        self.map(slot).check_room(members.len())?;
        let mut depths = Vec::new();
        let def = |(index, member): (usize, &stored::Member)| {
            let &(kind, ref settings) = profiles.get(member.profile as usize)?;
            let def = settings.def(kind).tag(member.tag).z(member.z).facing(member.facing);
            let depth = if index == 0 { 0 } else { depths.get(member.parent as usize)? + 1 };
            depths.push(depth);
            let can_ride =
                depth <= MAX_NESTING && member.offset.iter().all(|along| along.abs() <= MAX_COORDINATE);
            (def.check(kind).is_ok() && can_ride).then_some((kind, def))
        };
        let defs = Option::<Vec<_>>::from_iter(members.iter().enumerate().map(def)).unwrap_or_default();
        ensure(!defs.is_empty(), "the entities")?;
        Data::check(&data, |member| (member as usize) < members.len())?;
        for &(member, seconds, _) in &holds {
            ensure(
                (member as usize) < members.len() && limits::seconds("seconds", seconds).is_ok(),
                "the holds",
            )?;
        }
        let at = self.map(slot).on_floor(at, members[0].z);
        self.check_host(profiles.iter().any(|(_, settings)| settings.ask_host))?;
        let fresh = ids.new_entities(members.len())?;
        let mut slots = FxHashMap::default();
        for ((member, (kind, def)), &id) in members.iter().zip(defs).zip(&fresh) {
            let facing = if id == fresh[0] { at.facing } else { None };
            self.spawn(id, kind, map, Pose { facing, ..at }, def)?;
            slots.insert(member.id as Slot, id.slot);
            if id != fresh[0] {
                self.attach(id, fresh[member.parent as usize], member.offset)?;
            }
        }
        let rows = Vec::from_iter(fresh.iter().map(|id| self.directory[id.slot as usize].row));
        self.map_mut(slot).data.load(data, |member| rows[member as usize]);
        for (member, seconds, is_stun) in holds {
            self.hold(fresh[member as usize], seconds, is_stun)?;
        }
        self.load_ties(ties, |slot| slots.get(&slot).copied());
        for id in fresh.iter() {
            self.reforce(id.slot);
        }
        Ok(members.iter().map(|member| member.id).zip(fresh).collect())
    }
}
