//! Commands in their stored form, and back.

use std::sync::Arc;

use crate::command::Command;
use crate::error::{Result, ensure};
use crate::ids::{EntityId, Slot};
use crate::mirror::{Mirror, mirror};
use crate::pose::{Pose, Up};
use crate::settings::{EntityDef, MapDef, Value};
use crate::stored::{self, NamedValue};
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
        let flags = z.map_or(0, |_| HAS_HEIGHT) | facing.map_or(0, |_| HAS_FACING);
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
        let [z, facing] = [HAS_HEIGHT, HAS_FACING].map(|flag| {
            (first & flag != 0)
                .then(|| words.split_off_first().map_or(f32::NAN, |&bits| f32::from_bits(bits)))
        });
        moves.push((first % HAS_HEIGHT, Pose { at: [x, y].map(f32::from_bits), z, facing }));
    }
    ensure(words.is_empty(), "the moves").map(|()| Command::MoveMany { moves })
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
    settings.into_iter().try_fold(EntityDef::new(), |def, (key, value)| def.with(&key, load_value(value)))
}

/// Puts the height last in each of its places.
fn level(command: &mut Slotted, up: Up) {
    match command {
        Command::Spawn { at: pose, .. }
        | Command::Noise { at: pose, .. }
        | Command::Move { to: pose, .. }
        | Command::Push { to: pose, .. }
        | Command::Walk { to: pose, .. } => *pose = up.level(*pose),
        Command::MoveMany { moves } => {
            for (_, pose) in moves.iter_mut() {
                *pose = up.level(*pose);
            }
        }
        Command::Attach { offset, .. } => *offset = up.reorder(*offset),
        _ => {}
    }
}

/// Those that are listed have the same fields in both forms.
macro_rules! both_ways {
    ($($command:ident { $($field:ident),* })*) => {
        pub(crate) fn store_command(command: &Command, up: Up) -> stored::Command {
            let Ok(mut command) = command.rename::<_, _, std::convert::Infallible>(|it| Ok(it.slot), |it| Ok(it.slot.into()));
            level(&mut command, up);
            match command {
                Command::AddMap { def } => stored::Command::AddMap {
                    settings: def.settings().map(|(setting, value)| (setting.key().into(), store_value(&value, up))).collect(),
                    ground: def.ground.map(|ground| ground.0.fingerprint()),
                },
                Command::Spawn { kind, map, at, def } => {
                    let tag = if let Some(&Value::Whole(tag)) = def.get("tag") { tag } else { 0 };
                    stored::Command::Spawn { kind: kind.store(), map, at: at.store(), tag, settings: store_def(&def, up) }
                }
                Command::Set { entity, def } => stored::Command::Set { entity, settings: store_def(&def, up) },
                $(Command::$command { $($field),* } => stored::Command::$command { $($field: $field.store()),* },)*
            }
        }

        pub(crate) fn load_command(
            command: stored::Command,
            find_ground: impl FnOnce(u64) -> Result<Arc<dyn Ground>>,
        ) -> Result<Slotted> {
            Ok(match command {
                stored::Command::AddMap { settings, ground } => {
                    let def = settings.into_iter().try_fold(MapDef::new([1.0; 2]), |def, (key, it)| def.with(&key, load_value(it)))?;
                    Command::AddMap { def: ground.map(find_ground).transpose()?.into_iter().fold(def, MapDef::ground).into() }
                }
                stored::Command::Spawn { kind, map, at, tag, settings } => {
                    Command::Spawn { kind: Mirror::load(kind), map, at: Pose::load(at), def: load_def(settings)?.tag(tag) }
                }
                stored::Command::Set { entity, settings } => Command::Set { entity, def: load_def(settings)? },
                $(stored::Command::$command { $($field),* } => Command::$command { $($field: Mirror::load($field)),* },)*
            })
        }
    };
}

both_ways! {
    RemoveMap { map }
    Wall { map, area, only, blocked }
    GroundChanged { map, area }
    Despawn { entity }
    Move { entity, map, to }
    MoveMany { moves }
    Push { entity, to }
    Walk { entity, to }
    Attach { child, parent, offset }
    Detach { child }
    Force { viewer, subject, force }
    Resend { player }
    Provoke { monster, by, threat }
    Noise { map, at, radius, by }
    Forget { monster, subject, seconds }
    Target { chaser, subject, seconds }
}
