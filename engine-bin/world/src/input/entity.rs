//! Entities and their settings, from tables of keys, columns or properties.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use ninegrid::{EntityDef, EntityKind};

use super::fields::Fields;
use super::keys::{Key, MAX_ENTITIES, entity_settings};
use super::landscape::Landscape;
use super::model::{Name, OwnOfSpawn, Spawn, Spot};
use super::node::Node;
use super::problem::{Place, Problem, Problems};
use crate::text::{grouped, quoted, suggestion};

const MOST_PACK_NAMES: usize = 100_000;

/// What entities and commands refer to by name.
#[derive(Clone, Default)]
pub struct Catalog {
    /// Of the declared maps that have ground.
    pub landscapes: BTreeMap<Name, Arc<Landscape>>,
    /// Of those of them that name it.
    pub(super) units_per_metre: HashMap<Name, f32>,
    pub(super) kinds: HashMap<Name, Arc<EntityDef>>,
    /// What an imported monster of an undeclared kind starts from.
    pub(super) undeclared: Arc<EntityDef>,

    /// The kinds that imported monsters are of, each where it first stands.
    pub(super) imported: BTreeMap<Name, Place>,
    /// How many imported monsters have been named after each kind.
    named_after: HashMap<Name, u32>,
    /// The names of packs, for the replay page. A pipe may never stop naming new ones, so only so many are kept.
    packs: Arc<std::sync::Mutex<HashMap<u64, String>>>,
}

/// Refuses a number of entities that no engine takes, before anything is made for them.
pub fn check_count(count: u64) -> Result<u32, String> {
    if count <= MAX_ENTITIES {
        return Ok(count as u32);
    }
    Err(format!("a count of {} passes the limit of {} entities", grouped(count), grouped(MAX_ENTITIES)))
}

/// The same for all declarations together.
pub fn check_total(spawns: &[Spawn]) -> Result<(), Problem> {
    let mut total = 0;
    for spawn in spawns {
        total += spawn.count() as u64;
        check_count(total).map_err(|message| spawn.place.error(format!("with these, {message}")))?;
    }
    Ok(())
}

impl Catalog {
    /// The one whose ground has this fingerprint.
    pub fn landscape(&self, fingerprint: u64) -> Option<&Landscape> {
        self.landscapes.values().find(|it| it.ground.fingerprint() == fingerprint).map(|it| &**it)
    }
    pub fn pack_name(&self, pack: u64) -> Option<String> {
        self.packs.lock().ok()?.get(&pack).cloned()
    }

    /// `key` must be a setting, and `value` of its shape.
    pub(super) fn set(&self, def: EntityDef, key: &Key, value: &Node) -> EntityDef {
        if key.name == "pack" {
            // FNV-1a, so that a name means the same pack in a resumed run and in another process.
            let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3);
            let name = value.text().unwrap_or_default();
            let pack = name.bytes().fold(0xCBF2_9CE4_8422_2325, mix);
            if let Some(mut packs) = self.packs.lock().ok().filter(|packs| packs.len() < MOST_PACK_NAMES) {
                packs.entry(pack).or_insert_with(|| name.into());
            }
            return def.pack(pack);
        }
        def.with(key.name, key.shape.value(value)).expect("the keys are the engine's own")
    }

    /// `def` with every setting in `fields`.
    pub(super) fn settings(&self, def: EntityDef, fields: &Fields) -> EntityDef {
        entity_settings().fold(def, |def, setting| match fields.get(setting.key()) {
            Some(value) => self.set(def, &setting.into(), value),
            None => def,
        })
    }

    pub(super) fn spawn(&self, kind: EntityKind, fields: &Fields, problems: &mut Problems) -> Option<Spawn> {
        let base = fields.text("kind").map_or(Ok(EntityDef::new()), |name| {
            let hint = || suggestion(name, self.kinds.keys().map(|kind| &**kind));
            let unknown =
                || fields.place_of("kind").error(format!("unknown kind {}{}", quoted(name), hint()));
            self.kinds.get(name).map(|def| EntityDef::clone(def)).ok_or_else(unknown)
        });
        let base = problems.ok(base);
        let def = self.settings(base.clone().unwrap_or_default(), fields);
        let checked = problems.ok(def.check(kind).map_err(|error| fields.blame(&error)));
        let (spot, numbers) = problems.ok(fields.sound.then(|| placing(kind, fields))?)?;
        let place = fields.get("at").or(fields.get("area")).map_or(fields.place, |node| &node.place).clone();
        base.and(checked)?;
        Some(Spawn {
            kind,
            name: fields.name("name")?,
            numbers,
            map: fields.name("map"),
            spot,
            def: def.into(),
            place,
            own: fields
                .name("kind")
                .map(|kind| Box::new(OwnOfSpawn { kind: Some(kind), ..Default::default() })),
        })
    }

    /// The def that an imported monster of this kind starts from.
    pub(super) fn imported_kind(&mut self, kind: &str, place: &Place) -> Arc<EntityDef> {
        if !self.imported.contains_key(kind) {
            self.imported.insert(kind.into(), place.clone());
        }
        Arc::clone(self.kinds.get(kind).unwrap_or(&self.undeclared))
    }

    /// The kind's name, and the next `count` numbers to go with it.
    pub(super) fn number(
        &mut self,
        kind: &str,
        count: u32,
        place: &Place,
    ) -> Result<(Name, Range<u32>), Problem> {
        let (name, used) = self
            .named_after
            .get_key_value(kind)
            .map_or_else(|| (kind.into(), 0), |(name, &used)| (name.clone(), used));
        let last = check_count(u64::from(used) + u64::from(count)).map_err(|message| place.error(message))?;
        self.named_after.insert(name.clone(), last);
        Ok((name, used + 1..last + 1))
    }
}

fn placing(kind: EntityKind, fields: &Fields) -> Result<(Spot, Option<Range<u32>>), Problem> {
    match (fields.floats("at"), fields.whole("count"), fields.floats("area")) {
        (Some(at), None, None) => Ok((Spot::At(at), None)),
        (None, Some(count), Some(area)) => {
            let count = check_count(count).map_err(|message| fields.place_of("count").error(message))?;
            Ok((Spot::Among { areas: [area].into(), or_nearest: false }, Some(1..count + 1)))
        }
        _ => Err(fields.place.error(format!("give the {kind} either `at`, or both `count` and `area`"))),
    }
}
