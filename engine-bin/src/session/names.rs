//! Names of entities and maps. An entity's tag is its index here.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};

use ninegrid::{Engine, EntityId, ErrorKind, MapId};

use super::Refused;
use super::stored::StoredNames;
use crate::input::{Name, choose_map};
use crate::text::{quoted, suggestion};

const HINTS_IN_TICK: u32 = 3;

#[derive(Default)]
pub struct Names {
    by_tag: Vec<Name>,
    living: HashMap<Name, (EntityId, u32)>,
    free_tags: Vec<u32>,
    /// Tags of those removed for the coming tick, and in the latest, whose events still name them.
    leaving: [Vec<u32>; 2],
    /// In the order they were added.
    maps: Vec<MapId>,
    map_ids: HashMap<Name, MapId>,
    map_names: HashMap<MapId, Name>,
    leaving_maps: Vec<MapId>,
    /// How many unknown names have been asked for in this tick.
    misses: AtomicU32,
}

impl Names {
    pub fn of(&self, tag: u64) -> &str {
        &self.by_tag[tag as usize]
    }

    pub fn of_map(&self, map: MapId) -> &str {
        &self.map_names[&map]
    }

    pub fn living(&self) -> usize {
        self.living.len()
    }

    pub fn entities(&self) -> impl Iterator<Item = (&Name, EntityId)> {
        self.living.iter().map(|(name, &(id, _))| (name, id))
    }

    pub fn maps(&self) -> impl Iterator<Item = (&str, MapId)> {
        self.maps.iter().map(|&map| (self.of_map(map), map))
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.living.contains_key(name)
    }

    pub fn entity(&self, name: &str) -> Result<EntityId, Refused> {
        // Searching for a likeness in a large world, or for many, would cost more than a tick.
        let hint = || {
            let is_cheap =
                self.living.len() <= 2000 && self.misses.fetch_add(1, Ordering::Relaxed) < HINTS_IN_TICK;
            suggestion(name, self.living.keys().take_while(|_| is_cheap).map(|name| &**name))
        };
        self.living.get(name).map(|&(id, _)| id).ok_or_else(|| {
            Refused::new(
                ErrorKind::UnknownEntity,
                format!("there is no entity {} now{}", quoted(name), hint()),
            )
        })
    }

    /// The map of that name, or else the only one.
    pub fn map(&self, name: Option<&str>) -> Result<MapId, Refused> {
        let names = self.maps().map(|(name, _)| name);
        choose_map(name, names, |name| self.map_ids.get(name).copied())
            .map_err(|reason| Refused::new(ErrorKind::UnknownMap, reason))
    }

    /// Those that the next entities to be added get.
    pub(super) fn coming_tags(&self) -> impl Iterator<Item = u32> {
        self.free_tags.iter().rev().copied().chain(self.by_tag.len() as u32..)
    }

    /// Names the entity that `spawn` makes with the tag it is given.
    pub(super) fn add(
        &mut self,
        name: Name,
        spawn: impl FnOnce(u64) -> Result<EntityId, Refused>,
    ) -> Result<EntityId, Refused> {
        self.check_free(&name)?;
        let tag = self.coming_tags().next().unwrap_or_default();
        let id = spawn(tag.into())?;
        match self.free_tags.pop() {
            Some(_) => self.by_tag[tag as usize] = name.clone(),
            None => self.by_tag.push(name.clone()),
        }
        self.living.insert(name, (id, tag));
        Ok(id)
    }

    pub(super) fn check_free(&self, name: &str) -> Result<(), Refused> {
        if self.is_taken(name) {
            Err(Refused::name_taken(format!("the name {} is taken", quoted(name))))
        } else {
            Ok(())
        }
    }

    pub(super) fn remove(&mut self, name: &str) {
        self.leaving[0].extend(self.living.remove(name).map(|(_, tag)| tag));
    }

    pub(super) fn add_map(&mut self, name: Name, map: MapId) {
        self.maps.push(map);
        self.map_ids.insert(name.clone(), map);
        self.map_names.insert(map, name);
    }

    pub(super) fn has_map(&self, name: &str) -> bool {
        self.map_ids.contains_key(name)
    }

    /// Forgets a map, and the entities for which `is_gone` holds.
    pub(super) fn remove_map(&mut self, map: MapId, is_gone: impl Fn(EntityId) -> bool) {
        self.maps.retain(|&other| other != map);
        self.map_ids.remove(&self.map_names[&map]);
        self.leaving_maps.push(map);
        let start = self.leaving[0].len();
        self.leaving[0]
            .extend(self.living.extract_if(|_, &mut (id, _)| is_gone(id)).map(|(_, (_, tag))| tag));
        self.leaving[0][start..].sort_unstable();
    }

    /// Returns a tag for an entity that a host's recording will bring.
    pub(super) fn reserve(&mut self, name: Name) -> u64 {
        self.by_tag.push(name);
        self.by_tag.len() as u64 - 1
    }

    /// Catches up with such a recording. One whose name is taken gets its place in the recording after it, as in `7#12`.
    pub(super) fn follow(&mut self, engine: &Engine) {
        let (world, mut is_named) = (engine.snapshots().latest(), vec![false; self.by_tag.len()]);
        self.living.retain(|_, &mut (id, tag)| {
            is_named[tag as usize] = true;
            world.get(id).is_some()
        });
        for entity in world.entities().filter(|entity| !is_named[entity.tag as usize]) {
            let name = &mut self.by_tag[entity.tag as usize];
            if self.living.contains_key(name) {
                *name = format!("{name}#{}", entity.tag + 1).into();
            }
            self.living.insert(name.clone(), (entity.id, entity.tag as u32));
        }
        let maps = Vec::from_iter(engine.maps());
        if !self.maps.iter().eq(&maps) {
            (self.maps, self.map_ids) = Default::default();
            for map in maps {
                let number = format!("map-{}", self.map_names.len() + 1);
                self.add_map(self.map_names.get(&map).cloned().unwrap_or(number.into()), map);
            }
        }
    }

    pub(super) fn end_tick(&mut self) {
        self.free_tags.append(&mut self.leaving[1]);
        self.leaving.swap(0, 1);
        *self.misses.get_mut() = 0;
        self.leaving_maps.drain(..).for_each(|map| _ = self.map_names.remove(&map));
    }

    pub(super) fn saved(&self) -> StoredNames {
        let named =
            |maps: &[MapId]| maps.iter().map(|map| (map.to_bits(), self.map_names[map].clone())).collect();
        let Self { by_tag, free_tags, leaving, .. } = self;
        StoredNames {
            by_tag: by_tag.clone(),
            free_tags: free_tags.clone(),
            leaving: leaving.clone(),
            maps: named(&self.maps),
            leaving_maps: named(&self.leaving_maps),
        }
    }

    /// None, unless they name just what the engine holds.
    pub(super) fn restored(
        StoredNames { by_tag, free_tags, leaving, maps, leaving_maps }: StoredNames,
        engine: &Engine,
    ) -> Option<Self> {
        let mut names = Self { by_tag, free_tags, leaving, ..Self::default() };
        maps.into_iter().for_each(|(bits, name)| names.add_map(name, engine.map_id(bits)));
        for (bits, name) in leaving_maps {
            names.leaving_maps.push(engine.map_id(bits));
            names.map_names.insert(engine.map_id(bits), name);
        }
        for entity in engine.snapshots().latest().entities() {
            let name = names.by_tag.get(usize::try_from(entity.tag).ok()?)?;
            names.living.insert(name.clone(), (entity.id, entity.tag as u32));
        }
        let tags_fit = names
            .leaving
            .iter()
            .flatten()
            .chain(&names.free_tags)
            .all(|&tag| (tag as usize) < names.by_tag.len());
        (tags_fit && engine.maps().all(|map| names.map_names.contains_key(&map))).then_some(names)
    }

    /// Puts names in place of the `(tag 7)` of the engine's messages.
    pub(super) fn spell_out_tags(&self, message: &str) -> String {
        let mut parts = message.split("(tag ");
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |spelt, part| {
            let named = part
                .split_once(')')
                .and_then(|(tag, rest)| Some((self.by_tag.get(tag.parse::<usize>().ok()?)?, rest)));
            named.map_or_else(
                || format!("{spelt}(tag {part}"),
                |(name, rest)| format!("{spelt}({}){rest}", quoted(name)),
            )
        })
    }
}
