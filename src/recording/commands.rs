//! Commands in their stored form, and back.

use std::convert::Infallible;
use std::sync::Arc;

use crate::command::Command;
use crate::command::sorts::Level;
use crate::error::{Result, ensure};
use crate::ids::{EntityId, Slot};
use crate::mirror::{Mirror, mirror};
use crate::pose::{Pose, Up};
use crate::settings::{EntityDef, MapDef, Value};
use crate::stored::{self, NamedValue};
use crate::table::commands;
use crate::terrain::{Aspect, Ground};

const HAS_HEIGHT: u32 = 1 << 30;
const HAS_FACING: u32 = 1 << 31;

/// By slots.
type Slotted = Command<Slot, Slot>;

mirror! {
    enum Aspect { Walking, Sight }
    struct Pose { at, z, facing }
}

#[inline]
pub(super) fn store_moves(moves: impl Iterator<Item = (EntityId, Pose)>, words: &mut Vec<u32>) {
    words.reserve(3 * moves.size_hint().0);
    for (entity, Pose { at: [x, y], z, facing }) in moves {
        let flags = (HAS_HEIGHT * u32::from(z.is_some())) | (HAS_FACING * u32::from(facing.is_some()));
        words.extend_from_slice(&[entity.slot | flags, x.to_bits(), y.to_bits()]);
        if let Some(z) = z {
            words.push(z.to_bits());
        }
        if let Some(facing) = facing {
            words.push(facing.to_bits());
        }
    }
}

pub(crate) fn load_moves(mut words: &[u32]) -> Result<Slotted> {
    let mut moves = Vec::new();
    while let Some((&[first, x, y], rest)) = words.split_first_chunk() {
        words = rest;
        // A number that is missing reads as one that no move takes.
        let mut next = || words.split_off_first().map_or(f32::NAN, |&bits| f32::from_bits(bits));
        let z = if first & HAS_HEIGHT != 0 { Some(next()) } else { None };
        let facing = if first & HAS_FACING != 0 { Some(next()) } else { None };
        moves.push((first % HAS_HEIGHT, Pose { at: [x, y].map(f32::from_bits), z, facing }));
    }
    ensure(words.is_empty(), "the moves")?;
    Ok(Command::MoveMany { moves })
}

fn store_value(value: &Value, up: Up) -> NamedValue {
    match value.clone() {
        Value::Unset => NamedValue::Unset,
        Value::Flag(flag) => NamedValue::Flag(flag),
        Value::Number(number) => NamedValue::Number(number),
        Value::Whole(whole) => NamedValue::Whole(whole),
        Value::Set(members) => NamedValue::Set(members),
        Value::Point(point) => NamedValue::Point(point),
        Value::Points(points) => NamedValue::Points(points.to_vec()),
        Value::Waypoints(poses) => {
            NamedValue::Waypoints(poses.iter().map(|&pose| up.level(pose).store()).collect())
        }
        Value::Areas(areas) => NamedValue::Areas(areas),
        Value::Word(word) => NamedValue::Word(word),
    }
}

fn load_value(value: NamedValue) -> Value {
    match value {
        NamedValue::Unset => Value::Unset,
        NamedValue::Flag(flag) => Value::Flag(flag),
        NamedValue::Number(number) => Value::Number(number),
        NamedValue::Whole(whole) => Value::Whole(whole),
        NamedValue::Set(members) => Value::Set(members),
        NamedValue::Point(point) => Value::Point(point),
        NamedValue::Points(points) => Value::Points(points.into()),
        NamedValue::Waypoints(poses) => Value::Waypoints(poses.into_iter().map(Pose::load).collect()),
        NamedValue::Areas(areas) => Value::Areas(areas),
        NamedValue::Word(word) => Value::Word(word),
    }
}

/// But for its tag.
fn store_def(def: &EntityDef, up: Up) -> Vec<(String, NamedValue)> {
    let named = def.settings().filter(|(setting, _)| setting.key() != "tag");
    named.map(|(setting, value)| (setting.key().into(), store_value(value, up))).collect()
}

fn load_def(settings: Vec<(String, NamedValue)>) -> Result<EntityDef> {
    let mut def = EntityDef::new();
    for (key, value) in settings {
        def = def.with(&key, load_value(value))?;
    }
    Ok(def)
}

fn store_map(def: &MapDef, up: Up) -> stored::Command {
    let settings = def.settings().map(|(setting, value)| (setting.key().into(), store_value(&value, up)));
    let ground = def.ground.as_ref().map(|ground| ground.0.fingerprint());
    stored::Command::AddMap { settings: settings.collect(), ground }
}

fn load_map(settings: Vec<(String, NamedValue)>) -> Result<MapDef> {
    let mut def = MapDef::new([1.0; 2]);
    for (key, value) in settings {
        def = def.with(&key, load_value(value))?;
    }
    Ok(def)
}

macro_rules! both_ways {
    ($(
        $(#[$doc:meta])*
        $variant:ident $(as $verb:literal)? $(fn $method:ident $(<$n:ident>)?)? {$(
            $(#[$field_doc:meta])*
            $field:ident $(as $key:literal)?: $sort:ident $(<$inner:ident>)? $(= $default:ident)?,
        )*} => $logic:path;
    )*) => {
        /// Nothing for many moves, which are recorded as they are made.
        pub(crate) fn store_command(command: &Command, up: Up) -> Option<stored::Command> {
            let Ok::<Slotted, Infallible>(command) = command.rename(|it| Ok(it.slot), |it| Ok(it.slot.into()));
            Some(match command {
                Command::AddMap { def } => store_map(&def, up),
                Command::Spawn { kind, map, at, def } => stored::Command::Spawn {
                    kind: kind.store(),
                    map,
                    at: up.level(at).store(),
                    tag: if let Some(&Value::Whole(tag)) = def.get("tag") { tag } else { 0 },
                    settings: store_def(&def, up),
                },
                Command::Set { entity, def } => stored::Command::Set { entity, settings: store_def(&def, up) },
                Command::MoveMany { .. } | Command::AdvanceMany { .. } => return None,
                $(Command::$variant { $($field),* } => {
                    stored::Command::$variant { $($field: $field.level(up).store()),* }
                })*
            })
        }

        pub(crate) fn load_command(
            command: stored::Command,
            find_ground: impl FnOnce(u64) -> Result<Arc<dyn Ground>>,
        ) -> Result<Slotted> {
            Ok(match command {
                stored::Command::AddMap { settings, ground } => {
                    let mut def = load_map(settings)?;
                    if let Some(fingerprint) = ground {
                        def = def.ground(find_ground(fingerprint)?);
                    }
                    Command::AddMap { def: def.into() }
                }
                stored::Command::Spawn { kind, map, at, tag, settings } => {
                    let def = load_def(settings)?.tag(tag);
                    Command::Spawn { kind: Mirror::load(kind), map, at: Pose::load(at), def }
                }
                stored::Command::Set { entity, settings } => Command::Set { entity, def: load_def(settings)? },
                $(stored::Command::$variant { $($field),* } => {
                    Command::$variant { $($field: Mirror::load($field)),* }
                })*
            })
        }
    };
}
commands!(both_ways);
