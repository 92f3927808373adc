//! The methods of `Engine` that save, and that take maps and entities to another engine.

use napi::Env;
use napi::bindgen_prelude::{Buffer, This};
use napi_derive::napi;
use ninegrid::Arrival;
use serde_json::{Value, json};

use crate::arguments::{Bytes, Given, Place};
use crate::engine::Engine;
use crate::failure::{Outcome, Result};
use crate::ids::{entity_number, map_number};
use crate::values::Id;

fn describe(arrival: &Arrival) -> Value {
    let renamed =
        arrival.entities.iter().map(|&(before, now)| json!([before, now.to_bits()].map(entity_number)));
    json!({ "map": map_number(arrival.map.to_bits()), "entities": Value::from_iter(renamed) })
}

impl Engine {
    fn write(&self, call: impl FnOnce(&mut ninegrid::Engine, &mut Vec<u8>) -> Outcome<()>) -> Result<Buffer> {
        let mut bytes = Vec::new();
        self.host.with(|host| call(&mut host.engine, &mut bytes)).map(|()| bytes.into())
    }
}

#[napi]
impl Engine {
    #[napi]
    pub fn save(&self) -> Result<Buffer> {
        self.write(|engine, to| Ok(engine.save(to)?))
    }

    #[napi]
    pub fn save_recording(&self) -> Result<Buffer> {
        self.write(|engine, to| Ok(engine.save_recording(to)?))
    }

    #[napi]
    pub fn save_map(&self, map: Given<Id>) -> Result<Buffer> {
        self.write(|engine, to| Ok(engine.save_map(map.get("map")?.map(engine)?, to)?))
    }

    #[napi]
    pub fn take_map(&self, map: Given<Id>) -> Result<Buffer> {
        self.write(|engine, to| Ok(engine.take_map(map.get("map")?.map(engine)?, to)?))
    }

    #[napi]
    pub fn put_map(&self, env: &Env, this: This, save: Given<Bytes>) -> Result<Value> {
        self.host.with(|host| {
            let arrival = host.engine.put_map(&*save.get("save")?.0)?;
            host.grounds.hold(env, &this.object, &host.engine)?;
            Ok(describe(&arrival))
        })
    }

    #[napi]
    pub fn take_entity(&self, entity: Given<Id>) -> Result<Buffer> {
        self.write(|engine, to| {
            Ok(engine.take_entity(entity.get("entity")?.entity(engine)?, to).map(drop)?)
        })
    }

    #[napi]
    pub fn put_entity(&self, save: Given<Bytes>, map: Given<Id>, at: Given<Place>) -> Result<Value> {
        self.host.with(|host| {
            let map = map.get("map")?.map(&host.engine)?;
            Ok(describe(&host.engine.put_entity(&*save.get("save")?.0, map, at.get("at")?.0)?))
        })
    }
}
