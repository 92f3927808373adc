//! Settings in a save: each by its key and with its value, so that no change of a default reaches them.

use super::{Domain, EntityDef, MapDef, MapSettings, Setting, Settings, Value};
use crate::error::{Error, Result, ensure};
use crate::event::EntityKind;
use crate::mirror::{Mirror, mirror};
use crate::stored::{self, ADDED_SETTINGS, RETIRED_SETTINGS};

mirror! { enum EntityKind as Kind { Player, Monster, Object } }

/// A save holds these elsewhere: as the state of one entity, or as tiles.
const HELD_ELSEWHERE: [&str; 8] = ["tag", "z", "path", "wander", "facing", "walls", "barriers", "screens"];

fn store(value: Value) -> stored::Value {
    match value {
        Value::Unset => stored::Value::Unset,
        Value::Flag(flag) => stored::Value::Flag(flag),
        Value::Number(number) => stored::Value::Number(number),
        Value::Whole(whole) => stored::Value::Whole(whole),
        Value::Word(word) => stored::Value::Word(word),
        Value::Set(members) => stored::Value::List(members.into_iter().map(f32::from).collect()),
        Value::Point(point) => stored::Value::List(point.into()),
        Value::Points(points) => stored::Value::List(points.as_flattened().into()),
        Value::Waypoints(_) => unreachable!("a path is held elsewhere"),
        Value::Areas(areas) => stored::Value::List(areas.into_flattened()),
    }
}

fn load(setting: &Setting, value: &stored::Value) -> Result<Value> {
    let loaded = match (value, setting.domain) {
        (stored::Value::Unset, _) => Value::Unset,
        (&stored::Value::Flag(flag), _) => Value::Flag(flag),
        (&stored::Value::Number(number), _) => Value::Number(number),
        (&stored::Value::Whole(whole), _) => Value::Whole(whole),
        (stored::Value::Word(word), _) => Value::Word(word.clone()),
        (stored::Value::List(list), Domain::Point) => Value::Point(list[..].try_into().unwrap_or_default()),
        (stored::Value::List(list), Domain::Points) => Value::Points(list.as_chunks().0.into()),
        (stored::Value::List(list), _) => Value::set(list.iter().map(|&member| member as u16)),
    };
    setting.check(&loaded).map_err(Error::damaged_save)?;
    ensure(store(loaded.clone()) == *value, "the settings")?;
    Ok(loaded)
}

fn saved(table: &'static [Setting]) -> impl Iterator<Item = (usize, &'static Setting)> {
    table.iter().enumerate().filter(|(_, setting)| !HELD_ELSEWHERE.contains(&setting.key))
}

/// Where a save has each setting of a table.
enum Source {
    Column(usize),
    /// The setting is newer than the save.
    Fixed(&'static stored::Value),
}

fn sources(table: &'static [Setting], keys: &[String]) -> Result<Vec<(usize, Source)>> {
    let is_known = |key: &str| RETIRED_SETTINGS.contains(&key) || saved(table).any(|(_, it)| it.key == key);
    if let Some(key) = keys.iter().find(|key| !is_known(key)) {
        return Err(Error::newer_save(format_args!("unknown setting {key:?}")));
    }
    let source = |(index, &Setting { key, .. }): (usize, &Setting)| {
        let column = keys.iter().position(|stored| stored == key).map(Source::Column);
        let fixed =
            || ADDED_SETTINGS.iter().find(|added| added.0 == key).map(|added| Source::Fixed(&added.1));
        let missing = || Error::damaged_save(format_args!("it lacks the setting {key}"));
        Ok((index, column.or_else(fixed).ok_or_else(missing)?))
    };
    saved(table).map(source).collect()
}

impl Source {
    fn load(&self, setting: &Setting, values: &[stored::Value]) -> Result<Value> {
        load(
            setting,
            match *self {
                Self::Column(column) => &values[column],
                Self::Fixed(value) => value,
            },
        )
    }
}

fn store_all(table: &[Setting], values: impl Iterator<Item = Value>) -> impl Iterator<Item = stored::Value> {
    table
        .iter()
        .zip(values)
        .filter(|(it, _)| !HELD_ELSEWHERE.contains(&it.key))
        .map(|(_, value)| store(value))
}

impl MapSettings {
    pub fn store(&self) -> Vec<(String, stored::Value)> {
        let keys = saved(MapDef::SETTINGS).map(|(_, setting)| setting.key.into());
        keys.zip(store_all(MapDef::SETTINGS, self.values())).collect()
    }

    pub fn load(stored: Vec<(String, stored::Value)>) -> Result<Self> {
        let ((keys, values), mut settings): ((Vec<_>, Vec<_>), _) =
            (stored.into_iter().unzip(), Self::default());
        for (index, source) in sources(MapDef::SETTINGS, &keys)? {
            settings.set(index, &source.load(&MapDef::SETTINGS[index], &values)?);
        }
        Ok(settings)
    }
}

pub(crate) fn store_profiles<'a>(
    profiles: impl Iterator<Item = (EntityKind, &'a Settings)>,
) -> stored::Profiles {
    let values = |(kind, settings): (EntityKind, &Settings)| {
        (kind.store(), store_all(EntityDef::SETTINGS, settings.values()).collect())
    };
    let values = Vec::from_iter(profiles.map(values));
    if values.is_empty() {
        return stored::Profiles::default();
    }
    let keys = saved(EntityDef::SETTINGS).map(|(_, it)| it.key.into());
    stored::Profiles { keys: keys.collect(), values }
}

pub(crate) fn load_profiles(stored: stored::Profiles) -> Result<Vec<(EntityKind, Settings)>> {
    let stored::Profiles { keys, values } = stored;
    let sources = if values.is_empty() { Vec::new() } else { sources(EntityDef::SETTINGS, &keys)? };
    let profile = |(kind, values): (_, Vec<_>)| {
        let kind = EntityKind::load(kind);
        let mut settings = Settings::default();
        ensure(values.len() == keys.len(), "the settings")?;
        for (index, source) in &sources {
            let setting = &EntityDef::SETTINGS[*index];
            // One that is not for this kind stays at today's default, as it would in a new entity.
            if setting.is_for(kind) {
                settings.set(*index, &source.load(setting, &values)?);
            }
        }
        settings.def(kind).check(kind).map_err(Error::damaged_save)?;
        Ok((kind, settings))
    };
    values.into_iter().map(profile).collect()
}
