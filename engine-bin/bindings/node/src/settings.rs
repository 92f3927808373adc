//! Settings as plain objects, whose keys are those of scenario files in camel case.

use heck::ToLowerCamelCase;
use napi::Env;
use napi::bindgen_prelude::{ClassInstance, Object};
use ninegrid::calls::ENGINE_SETTINGS;
use ninegrid::{Config, EntityDef, MapDef, Setting, Value};

use crate::failure::{Outcome, invalid};
use crate::fields::{Field, fields};
use crate::ground::{Ground, Grounds};
use crate::values::exactly;

/// The key and the value of a field, as a setting of this table.
fn setting(field: &Field, table: &[Setting]) -> Outcome<(&'static str, Value)> {
    let unknown = || field.unknown(table.iter().map(Setting::key));
    let setting = table.iter().find(|setting| field.is(setting.key())).ok_or_else(unknown)?;
    Ok((setting.key(), field.value(setting.domain())?))
}

pub fn entity_def(settings: Option<Object>) -> Outcome<EntityDef> {
    let mut def = EntityDef::new();
    for field in fields(settings)? {
        let (key, value) = setting(&field, EntityDef::SETTINGS)?;
        def = def.with(key, value)?;
    }
    Ok(def)
}

pub fn map_def(settings: Object, grounds: &mut Grounds) -> Outcome<MapDef> {
    let mut fields = fields(Some(settings))?;
    let is_sized = fields.iter().any(|field| field.key == "size");
    let ground = fields.extract_if(.., |field| field.key == "ground").next();
    let ground = ground.map(|field| field.get::<ClassInstance<Ground>>()).transpose()?;
    let mut def = match ground.as_deref().and_then(Ground::map) {
        Some(def) => def,
        None if is_sized => MapDef::new([1.0; 2]),
        None => return Err(invalid("a map needs a size, unless its ground is a level")),
    };
    if let Some(ground) = ground {
        def = def.ground(grounds.for_map(&ground)?);
    }
    map_def_over(def, &fields)
}

pub fn map_def_over(mut def: MapDef, fields: &[Field]) -> Outcome<MapDef> {
    for field in fields {
        let (key, value) = setting(field, MapDef::SETTINGS)?;
        def = def.with(key, value)?;
    }
    Ok(def)
}

/// The default is one thread: a Node server has a process for each core, and often
/// an engine for each room.
pub fn config(settings: Option<Object>) -> Outcome<(Config, Grounds)> {
    let fields = fields(settings)?;
    let threads = fields.iter().find(|field| field.key == "threads").map_or(Ok(1), Field::whole)?;
    let mut config = Config::new().threads(threads);
    let mut grounds = Grounds::new(threads);
    for field in &fields {
        if field.key == "grounds" {
            for ground in field.get::<Vec<ClassInstance<Ground>>>()? {
                config = config.ground(grounds.for_saves(&ground)?);
            }
            continue;
        }
        let unknown = || field.unknown(ENGINE_SETTINGS.iter().map(|setting| setting.key));
        let setting = ENGINE_SETTINGS.iter().find(|setting| field.is(setting.key)).ok_or_else(unknown)?;
        config = setting.apply(config, &field.value(setting.domain)?)?;
    }
    Ok((config, grounds))
}

pub fn listing<'env>(env: &'env Env, def: &EntityDef) -> Outcome<Object<'env>> {
    let mut object = Object::new(env)?;
    for (setting, value) in def.settings() {
        set_value(&mut object, &setting.key().to_lower_camel_case(), value)?;
    }
    Ok(object)
}

pub fn set_value(object: &mut Object, key: &str, value: &Value) -> napi::Result<()> {
    match value {
        &Value::Number(number) => object.set(key, number),
        &Value::Whole(whole) => object.set(key, exactly(whole)),
        &Value::Flag(on) => object.set(key, on),
        Value::Word(word) => object.set(key, &**word),
        Value::Set(members) => object.set(key, members.clone()),
        Value::Points(points) => object.set(key, Vec::from_iter(points.iter().map(|it| it.to_vec()))),
        Value::Waypoints(poses) => {
            object.set(key, Vec::from_iter(poses.iter().map(|it| [&it.at, it.z.as_slice()].concat())))
        }
        _ => object.set(key, napi::bindgen_prelude::Null),
    }
}
