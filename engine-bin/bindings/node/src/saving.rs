//! The methods of `Engine` that save, and that take maps and entities to another engine.

use napi::bindgen_prelude::{Buffer, Uint8ArraySlice};
use napi_derive::napi;
use ninegrid::Arrival;
use serde_json::{Value, json};

use crate::engine::Engine;
use crate::failure::{Outcome, Result};
use crate::values::{self, Place, entity_number, map_number};

fn describe(arrival: &Arrival) -> Value {
    let renamed =
        arrival.entities.iter().map(|&(before, now)| json!([before, now.to_bits()].map(entity_number)));
    json!({ "map": map_number(arrival.map), "entities": Value::from_iter(renamed) })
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
    pub fn save_map(&self, map: f64) -> Result<Buffer> {
        self.write(|engine, to| Ok(engine.save_map(values::map(engine, map)?, to)?))
    }

    #[napi]
    pub fn take_map(&self, map: f64) -> Result<Buffer> {
        self.write(|engine, to| Ok(engine.take_map(values::map(engine, map)?, to)?))
    }

    #[napi]
    pub fn put_map(&self, save: Uint8ArraySlice) -> Result<Value> {
        self.host.with(|host| Ok(describe(&host.engine.put_map(&*save.to_vec())?)))
    }

    #[napi]
    pub fn take_entity(&self, entity: f64) -> Result<Buffer> {
        self.write(|engine, to| Ok(engine.take_entity(values::entity(engine, entity)?, to).map(drop)?))
    }

    #[napi]
    pub fn put_entity(&self, save: Uint8ArraySlice, map: f64, at: Place) -> Result<Value> {
        self.host.with(|host| {
            let map = values::map(&host.engine, map)?;
            Ok(describe(&host.engine.put_entity(&*save.to_vec(), map, at.0)?))
        })
    }
}
