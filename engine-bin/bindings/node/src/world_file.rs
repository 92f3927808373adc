//! Maps and spawns from files. `index.js` has the class that users see.

use napi::Env;
use napi::bindgen_prelude::{ClassInstance, Object};
use napi_derive::napi;
use ninegrid::Up;
use ninegrid_world::{Map, Marker, Properties, Spawn};
use serde_json::{Value, json};

use crate::arguments::{Given, Takes};
use crate::engine::Engine;
use crate::failure::{Outcome, Result, guard};
use crate::fields::fields;
use crate::ground::Ground;
use crate::ids::{entity_number, map_number};
use crate::settings::{listing, map_def_over, set_value};
use crate::values::{Id, exactly, whole};
use crate::wording;
use crate::wording::emit_warnings;

#[napi]
pub struct OpenFile {
    file: ninegrid_world::WorldFile,
}

impl Takes for ClassInstance<'_, Engine> {
    fn what() -> String {
        "an Engine".into()
    }
}

fn describe_properties<'env>(env: &'env Env, properties: &Properties) -> Outcome<Object<'env>> {
    let mut object = Object::new(env)?;
    for (name, value) in properties.iter() {
        set_value(&mut object, name, value)?;
    }
    Ok(object)
}

fn describe_marker<'env>(env: &'env Env, marker: &Marker) -> Outcome<Object<'env>> {
    let mut object = Object::new(env)?;
    object.set("id", marker.id)?;
    object.set("name", &*marker.name)?;
    object.set("kind", &*marker.kind)?;
    object.set("layer", &*marker.layer)?;
    object.set("at", json!(marker.at))?;
    object.set("area", json!(marker.area))?;
    object.set("points", json!(marker.points))?;
    object.set("properties", describe_properties(env, &marker.properties)?)?;
    Ok(object)
}

fn describe_map<'env>(env: &'env Env, map: &Map) -> Outcome<Object<'env>> {
    let mut object = Object::new(env)?;
    object.set("name", &*map.name)?;
    object.set("bounds", json!(map.bounds))?;
    object.set("properties", describe_properties(env, &map.properties)?)?;
    let markers: Outcome<Vec<_>> = map.markers.iter().map(|marker| describe_marker(env, marker)).collect();
    object.set("markers", markers?)?;
    Ok(object)
}

fn describe_spawn<'env>(env: &'env Env, spawn: &Spawn) -> Outcome<Object<'env>> {
    let mut object = Object::new(env)?;
    object.set("tag", exactly(spawn.tag))?;
    object.set("name", &*spawn.name)?;
    object.set("kind", &*spawn.kind)?;
    object.set("entityKind", spawn.entity_kind.name())?;
    object.set("map", spawn.map as u32)?;
    object.set("at", json!(spawn.at))?;
    object.set("z", spawn.z)?;
    object.set("area", json!(spawn.area))?;
    object.set("settings", listing(env, &spawn.def(Up::Z))?)?;
    object.set("properties", describe_properties(env, &spawn.properties)?)?;
    Ok(object)
}

#[napi]
impl OpenFile {
    #[napi(constructor)]
    pub fn new(env: &Env, path: Given<String>, first_tag: Given<f64>) -> Result<Self> {
        guard(|| {
            let first_tag = whole("firstTag", first_tag.get("firstTag")?)?;
            let file = ninegrid_world::WorldFile::open_with_tags(path.get("path")?, first_tag)?;
            emit_warnings(env, file.warnings())?;
            Ok(Self { file })
        })
    }

    #[napi]
    pub fn settings<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        guard(|| {
            let (tick_rate, seed, landscapes) = self.file.engine_settings();
            let mut object = Object::new(env)?;
            object.set("tickRate", tick_rate)?;
            object.set("seed", exactly(seed))?;
            object.set("grounds", Vec::from_iter(landscapes.map(|it| Ground::shared(it.ground.clone()))))?;
            Ok(object)
        })
    }

    #[napi]
    pub fn warnings(&self) -> Vec<String> {
        self.file.warnings().into()
    }

    #[napi]
    pub fn maps<'env>(&self, env: &'env Env) -> Result<Vec<Object<'env>>> {
        guard(|| self.file.maps().iter().map(|map| describe_map(env, map)).collect())
    }

    #[napi]
    pub fn spawns<'env>(&self, env: &'env Env) -> Result<Vec<Object<'env>>> {
        guard(|| self.file.spawns().iter().map(|spawn| describe_spawn(env, spawn)).collect())
    }

    #[napi]
    pub fn spawn_all(
        &self,
        env: &Env,
        engine: Given<ClassInstance<Engine>>,
        map_settings: Given<Option<Object>>,
    ) -> Result<Value> {
        let (spawned, warnings) = guard(|| engine.get("engine"))?.host.with(|host| {
            let fields = fields(map_settings.get("mapSettings")?)?;
            let mut defs = Vec::new();
            for map in self.file.maps().iter().rev() {
                defs.push(map_def_over(map.def.clone(), &fields)?);
            }
            let spawned =
                self.file.spawn_all_with(&mut host.engine, |_| defs.pop().expect("each map has a def"))?;
            Ok((spawned, wording::take_warnings(&mut host.engine, |it| self.file.has_warned(it))))
        })?;
        guard(|| Ok(emit_warnings(env, &warnings)?))?;
        Ok(json!({
            "maps": Value::from_iter(spawned.maps.iter().map(|map| map_number(map.to_bits()))),
            "entities": Value::from_iter(spawned.entities.iter().map(|it| entity_number(it.to_bits()))),
        }))
    }

    #[napi]
    pub fn respawn(
        &self,
        engine: Given<ClassInstance<Engine>>,
        tag: Given<f64>,
        map: Given<Id>,
    ) -> Result<f64> {
        guard(|| engine.get("engine"))?.host.with(|host| {
            let map = map.get("map")?.map(&host.engine)?;
            let entity = self.file.respawn(&mut host.engine, whole("tag", tag.get("tag")?)?, map)?;
            Ok(entity_number(entity.to_bits()))
        })
    }
}
