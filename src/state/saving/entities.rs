//! The entities of one map in a save.

use super::row_set;
use crate::each::Each;
use crate::error::{Error, Result, ensure};
use crate::event::EntityKind;
use crate::geometry::degrees;
use crate::ids::{Row, is_time};
use crate::limits::{MAX_COORDINATE, MAX_ROWS};
use crate::settings::{Config, Settings, ViewMode, load_profiles, store_profiles};
use crate::state::profile::ProfileId;
use crate::state::{Body, Facing, Map, Presence};
use crate::stored;

impl Map {
    pub(super) fn store_entities(&self) -> stored::Entities {
        let entities = &self.entities;
        let mut numbers = vec![None; entities.profiles.len()];
        let mut used = Vec::new();
        let mut number = |id: ProfileId| {
            *numbers[id as usize].get_or_insert_with(|| {
                used.push(&entities.profiles[id]);
                used.len() as u32 - 1
            })
        };
        let body = |row| {
            let &Body { slot, version, tag, serial, profile, .. } = entities.body(row);
            let at = entities.at(row);
            stored::Body {
                slot,
                version,
                tag,
                serial,
                born: entities.born(row),
                profile: number(profile),
                at,
            }
        };
        let edited = |holds: fn(&Body) -> bool| {
            entities.edited().iter().filter(|&row| holds(entities.body(row))).collect()
        };

        let facings = entities.headings.iter().filter_map(|(row, facing)| Some((row, (*facing)?)));
        let angles = (0..).zip(entities.angles().iter().copied()).filter(|&(row, angle)| {
            angle != 0.0 && entities.is_taken(row) && entities.headings.value(row).is_none()
        });
        let zones = self.zones.at();
        stored::Entities {
            free: entities.free.all(),
            held_back: entities.free.held_back.iter().map(|&(_, until)| until).collect(),
            bodies: entities.taken().map(body).collect(),
            z: entities.taken().map_while(|row| entities.heights.at().get(row as usize).copied()).collect(),
            was_tall: entities.is_tall() && entities.taken().next().is_none(),
            zone: entities
                .taken()
                .map_while(|row| Some(zones.get(row as usize)?.each(|along| along as u32)))
                .collect(),
            profiles: store_profiles(used.iter().map(|profile| (profile.kind, &profile.settings))),
            facings: facings.map(|(row, facing)| (row, facing.0)).collect(),
            angles: angles.collect(),
            moved: entities.places.moved().iter().map(|row| (row, entities.earlier_point(row))).collect(),
            turned: entities.turned.iter().collect(),
            edited: edited(|_| true),
            spawned: edited(|body| body.is_new),
            arrived: entities.newcomers.iter().collect(),
            departed: edited(|body| body.presence == Presence::Departed),
            despawned: edited(|body| body.presence == Presence::Despawned),
        }
    }

    /// The map must be empty.
    pub(super) fn load_entities(&mut self, mut stored: stored::Entities, config: &Config) -> Result<()> {
        let bodies = stored.bodies.unpack().map_err(Error::damaged_save)?;
        let count = bodies.len();
        let has_zones = self.def.view == ViewMode::Zones;
        let stored::Entities { z, zone, free, .. } = &stored;
        let rows = count + free.len();
        ensure(
            [0, count].contains(&z.len())
                && zone.len() == if has_zones { count } else { 0 }
                && rows <= MAX_ROWS,
            "the counts of entities",
        )?;
        let free = row_set(free, |row| (row as usize) < rows, "the free rows")?;
        ensure(free.len() + count == rows, "the free rows")?;
        let changes = "the latest changes";
        let edited = row_set(&stored.edited, |row| (row as usize) < rows && !free.contains(row), changes)?;
        let of_edited = |rows: &[Row]| row_set(rows, |row| edited.contains(row), changes);
        let spawned = of_edited(&stored.spawned)?;
        let departed = of_edited(&stored.departed)?;
        let despawned = of_edited(&stored.despawned)?;
        self.entities.newcomers = of_edited(&stored.arrived)?;

        // The last is for the free rows.
        let profiles = load_profiles(std::mem::take(&mut stored.profiles))?;
        let profiles = Vec::from_iter(
            (profiles.into_iter().chain([(EntityKind::Object, Settings::default())]))
                .map(|(kind, settings)| (kind, self.entities.profiles.acquire(kind, settings, config))),
        );
        let across = self.zones_across();
        let mut next = 0..count;
        for row in 0..rows as Row {
            let (kind, profile) = profiles[profiles.len() - 1];
            let presence = Presence::Vacant;
            let mut body =
                Body { tag: 0, serial: 0, slot: 0, version: 0, profile, kind, presence, is_new: false };
            let mut born = 0;
            let mut at = [self.bounds.min[0], self.bounds.min[1], 0.0];
            let mut zone = [0; 2];
            if let Some(index) = (!free.contains(row)).then(|| next.next()).flatten() {
                let stored::Body { slot, version, tag, serial, profile, at: [x, y], .. } = bodies[index];
                ensure((profile as usize) < profiles.len() - 1, "the entities")?;
                let (kind, profile) = profiles[profile as usize];
                body = Body {
                    tag,
                    serial,
                    slot,
                    version,
                    profile: self.entities.profiles.share(profile),
                    kind,
                    presence: if despawned.contains(row) {
                        Presence::Despawned
                    } else if departed.contains(row) {
                        Presence::Departed
                    } else {
                        Presence::Here
                    },
                    is_new: spawned.contains(row),
                };
                at = [x, y, stored.z.get(index).copied().unwrap_or(0.0)];
                born = bodies[index].born;
                zone = stored.zone.get(index).copied().unwrap_or_default();
            }
            let is_zone = (0..2).all(|axis| zone[axis] < across[axis] as u32);
            ensure(self.is_place(at) && is_zone && body.serial < 1 << 60 && is_time(born), "the entities")?;
            self.entities.put(row, body, born, at);
            if has_zones {
                self.zones.start(row, zone.each(|along| along as f32));
            }
        }
        for &(_, profile) in profiles.iter() {
            self.entities.profiles.release(profile);
        }
        for row in edited.iter() {
            self.entities.note_edit(row, true);
        }
        self.load_stances(stored)
    }

    fn is_place(&self, [x, y, z]: [f32; 3]) -> bool {
        self.bounds.contains([x, y]) && z.abs() <= MAX_COORDINATE
    }

    /// Where the entities face, and where they were.
    fn load_stances(
        &mut self,
        stored::Entities { mut free, held_back, z, was_tall, facings, angles, moved, turned, .. }: stored::Entities,
    ) -> Result<()> {
        let is_sound = moved.iter().all(|&(row, was)| self.entities.is_taken(row) && self.is_place(was));
        ensure(is_sound, "the latest moves")?;
        let entities = &mut self.entities;
        entities.turned = row_set(&turned, |row| entities.is_taken(row), "the latest turns")?;
        ensure(held_back.len() <= free.len(), "the free rows")?;
        entities.free.held_back = free.drain(free.len() - held_back.len()..).zip(held_back).collect();
        entities.free.ready = free;
        if was_tall || !z.is_empty() {
            entities.leave_the_ground();
        }
        for (row, [x, y, z]) in moved {
            entities.places.moved_from(row, [x, y]);
            if entities.is_tall() {
                entities.heights.moved_from(row, z);
            }
        }
        for (row, facing) in facings {
            ensure(entities.is_taken(row) && Facing(facing).is_unit(), "the facings")?;
            entities.load_facing(row, degrees(facing) as f32, Some(Facing(facing)));
        }
        for (row, angle) in angles {
            ensure(entities.is_taken(row) && angle.abs() <= 180.0, "the facings")?;
            entities.load_facing(row, angle, None);
        }
        Ok(())
    }
}
