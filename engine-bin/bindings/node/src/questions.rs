//! The methods of `Engine` that ask about the world.

use napi::Env;
use napi::bindgen_prelude::{Function, Object};
use napi_derive::napi;
use ninegrid::{Entity, EntityId, EntityRef, MapId, Snapshot};
use serde_json::{Value, json};

use crate::engine::Engine;
use crate::failure::{Outcome, Result};
use crate::settings::listing;
use crate::values::{self, Numbers, Place, entity_number, exactly, map_number, whole};

fn number(entity: EntityRef) -> f64 {
    entity_number(entity.id().to_bits())
}

fn describe(it: &Entity) -> Value {
    json!({
        "id": entity_number(it.id.to_bits()),
        "tag": exactly(it.tag),
        "kind": it.kind.name(),
        "map": map_number(it.map),
        "place": it.point,
        "facing": it.facing,
        "size": it.size,
        "parent": it.parent.map(number),
    })
}

fn list(entities: impl Iterator<Item = Entity>) -> Outcome<Value> {
    Ok(entities.map(|it| describe(&it)).collect())
}

impl Engine {
    fn about_entity<T>(
        &self,
        entity: f64,
        ask: impl FnOnce(&ninegrid::Engine, EntityId) -> Outcome<T>,
    ) -> Result<T> {
        self.host.with(|host| ask(&host.engine, values::entity(&host.engine, entity)?))
    }

    fn about_map<T>(&self, map: f64, ask: impl FnOnce(&ninegrid::Engine, MapId) -> Outcome<T>) -> Result<T> {
        self.host.with(|host| ask(&host.engine, values::map(&host.engine, map)?))
    }
}

fn latest(engine: &ninegrid::Engine) -> Snapshot {
    engine.snapshots().latest()
}

#[napi]
impl Engine {
    #[napi]
    pub fn get(&self, entity: f64) -> Result<Value> {
        self.about_entity(entity, |engine, id| {
            let it = engine.entity_info(id)?;
            Ok(json!({
                "id": entity,
                "tag": exactly(it.tag),
                "kind": it.kind.name(),
                "map": map_number(it.map),
                "place": it.point,
                "facing": it.facing,
                "size": it.size,
                "parent": it.parent.map(number),
                "target": it.target.map(number),
                "goal": it.goal,
            }))
        })
    }

    #[napi]
    pub fn settings_of<'env>(&self, env: &'env Env, entity: f64) -> Result<Object<'env>> {
        self.about_entity(entity, |engine, id| listing(env, &engine.entity_def(id)?))
    }

    #[napi]
    pub fn find(&self, tag: f64) -> Result<Option<f64>> {
        self.host.with(|host| Ok(host.engine.find(whole("tag", tag)?).map(|id| entity_number(id.to_bits()))))
    }

    #[napi]
    pub fn maps(&self) -> Result<Vec<f64>> {
        self.host.with(|host| Ok(host.engine.maps().map(map_number).collect()))
    }

    #[napi]
    pub fn floor(&self, map: f64, at: Place) -> Result<Option<f32>> {
        self.about_map(map, |engine, map| Ok(engine.floor(map, at.0)?))
    }

    #[napi]
    pub fn line_of_sight(&self, map: f64, from: Place, to: Place) -> Result<bool> {
        self.about_map(map, |engine, map| Ok(engine.line_of_sight(map, from.0, to.0)?))
    }

    #[napi]
    pub fn in_wall(&self, map: f64, at: Numbers<2>) -> Result<bool> {
        self.about_map(map, |engine, map| Ok(engine.in_wall(map, at.0)?))
    }

    #[napi]
    pub fn route(&self, map: f64, from: Place, to: Place) -> Result<Value> {
        self.about_map(map, |engine, map| {
            Ok(match from.0.z {
                Some(_) => json!(engine.route(map, from.0, to.0)?),
                None => json!(engine.route(map, from.0.at, to.0)?),
            })
        })
    }

    #[napi]
    pub fn route_of(&self, entity: f64) -> Result<Value> {
        self.about_entity(entity, |engine, id| Ok(json!(engine.route_of(id)?)))
    }

    #[napi]
    pub fn threat_of(&self, monster: f64) -> Result<Value> {
        let describe = |(it, threat)| json!({ "id": number(it), "tag": exactly(it.tag()), "threat": threat });
        self.about_entity(monster, |engine, id| Ok(engine.threat_of(id)?.into_iter().map(describe).collect()))
    }

    #[napi]
    pub fn explain(&self, observer: f64, subject: f64) -> Result<Value> {
        self.about_entity(observer, |engine, observer| {
            let found = engine.explain(observer, values::entity(engine, subject)?)?;
            let findings = found
                .findings
                .iter()
                .map(|it| json!({ "rule": it.rule.name(), "holds": it.holds, "detail": it.detail }));
            Ok(json!({ "verdict": found.verdict, "findings": Value::from_iter(findings) }))
        })
    }

    #[napi]
    pub fn entities(&self) -> Result<Value> {
        self.host.with(|host| list(latest(&host.engine).entities()))
    }

    #[napi]
    pub fn moved(&self) -> Result<Value> {
        self.host.with(|host| list(latest(&host.engine).moved()))
    }

    #[napi]
    pub fn viewers_of(&self, entity: f64) -> Result<Value> {
        self.about_entity(entity, |engine, id| list(latest(engine).viewers_of(id)?))
    }

    #[napi]
    pub fn view_of(&self, player: f64) -> Result<Value> {
        self.about_entity(player, |engine, id| list(latest(engine).view_of(id)?))
    }

    #[napi]
    pub fn spotted_by(&self, monster: f64) -> Result<Value> {
        self.about_entity(monster, |engine, id| list(latest(engine).spotted_by(id)?))
    }

    #[napi]
    pub fn within(&self, map: f64, centre: Place, radius: f64) -> Result<Value> {
        self.about_map(map, |engine, map| match (centre.0.at, centre.0.z) {
            ([x, y], Some(z)) => list(latest(engine).within_sphere(map, [x, y, z], radius as f32)?),
            (at, None) => list(latest(engine).within(map, at, radius as f32)?),
        })
    }

    #[napi]
    pub fn inside(&self, map: f64, area: Numbers<4>) -> Result<Value> {
        self.about_map(map, |engine, map| list(latest(engine).inside(map, area.0)?))
    }

    #[napi]
    pub fn nearest(
        &self,
        map: f64,
        to: Numbers<2>,
        accept: Option<Function<Value, bool>>,
    ) -> Result<Option<Value>> {
        self.about_map(map, |engine, map| {
            let mut thrown = None;
            let found = latest(engine).nearest(map, to.0, |it| {
                let answer =
                    accept.as_ref().filter(|_| thrown.is_none()).map(|accept| accept.call(describe(it)));
                answer.unwrap_or(Ok(true)).unwrap_or_else(|error| thrown.replace(error).is_none())
            })?;
            thrown.map_or(Ok(found.as_ref().map(describe)), |error| Err(error.into()))
        })
    }
}
