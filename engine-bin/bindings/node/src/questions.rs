//! What questions are answered with, and the methods of `Engine` that have an answer of their own. The rest are in
//! `calls`.

use napi::Env;
use napi::bindgen_prelude::{Either, Float64ArraySlice, Function, Object};
use napi_derive::napi;
use ninegrid::calls::Filter;
use ninegrid::{Entity, EntityKind, EntityRef, Leg};
use serde_json::{Value, json};

use crate::arguments::{Given, Numbers, Place};
use crate::engine::Engine;
use crate::failure::{Outcome, Result, invalid};
use crate::fields::fields;
use crate::host::Host;
use crate::ids::{entity_number, map_number};
use crate::settings::listing;
use crate::values::{Id, choose, exactly, whole};

fn number(entity: EntityRef) -> f64 {
    entity_number(entity.id().to_bits())
}

/// `entities.js` makes an object of it, in a twentieth of the time that it would take here.
pub fn row_of(it: &Entity) -> [f64; 10] {
    let [x, y, z] = it.point.map(f64::from);
    let (id, map) = (entity_number(it.id.to_bits()), map_number(it.map.to_bits()));
    let parent = it.parent.map_or(0.0, number);
    [id, exactly(it.tag), (it.kind as u8).into(), map, x, y, z, it.facing.into(), it.size.into(), parent]
}

pub fn id_of(it: &Entity) -> [f64; 1] {
    [entity_number(it.id.to_bits())]
}

/// How many numbers were written to the caller's array, or a new one.
pub type Written<'env> = Either<u32, Float64ArraySlice<'env>>;

pub fn write<'env, const N: usize>(
    env: &'env Env,
    rows: impl Iterator<Item = [f64; N]>,
    mut into: Float64ArraySlice,
    numbers: &mut Vec<f64>,
) -> Outcome<Written<'env>> {
    numbers.clear();
    for row in rows {
        numbers.extend_from_slice(&row);
    }
    if numbers.len() > into.len() {
        return Ok(Either::B(Float64ArraySlice::copy_from(env, &*numbers)?));
    }
    if !numbers.is_empty() {
        // Safety: no JavaScript runs while it is borrowed.
        unsafe { into.as_mut()[..numbers.len()].copy_from_slice(numbers) };
    }
    Ok(Either::A(numbers.len() as u32))
}

pub fn describe_threat((subject, threat): (EntityRef, f64)) -> Value {
    json!({ "id": number(subject), "tag": exactly(subject.tag()), "threat": threat })
}

pub fn describe_leg(&Leg { walker, from, to, starts, arrives, is_link, .. }: &Leg) -> Value {
    let tag = exactly(walker.tag());
    json!({ "id": number(walker), "tag": tag, "from": from, "to": to, "starts": starts, "arrives": arrives, "isLink": is_link })
}

pub fn filter_of(object: Object, engine: &ninegrid::Engine) -> Outcome<Filter> {
    let mut filter = Filter::default();
    for field in fields(Some(object))? {
        match &*field.key {
            "kind" => {
                filter.kind =
                    Some(choose("kind", &field.get::<String>()?, EntityKind::ALL, EntityKind::name)?)
            }
            "layer" => match field.whole::<u64>()? {
                layer @ ..64 => filter.layers = 1 << layer,
                layer => return Err(invalid(format!("layer takes numbers from 0 to 63, not {layer}"))),
            },
            "except" => filter.except = Some(field.get::<Id>()?.entity(engine)?),
            key => return Err(invalid(format!("a filter has kind, layer and except, not {key:?}"))),
        }
    }
    Ok(filter)
}

#[napi]
impl Engine {
    #[napi]
    pub fn get<'env>(
        &self,
        env: &'env Env,
        into: Given<Float64ArraySlice>,
        entity: Given<Id>,
    ) -> Result<Written<'env>> {
        self.host.with(|Host { engine, numbers, .. }| {
            let id = entity.get("entity")?;
            let it = engine.entity_info(id.entity(engine)?)?;
            let [x, y, z] = it.point.map(f64::from);
            let [parent, target, leader] =
                [it.parent, it.target, it.leader].map(|other| other.map_or(0.0, number));
            let [kind, state, is_held, is_stunned] =
                [it.kind as u8, it.state as u8, it.is_held.into(), it.is_stunned.into()].map(f64::from);
            let [goal_x, goal_y, goal_z] = it.goal.unwrap_or([f32::NAN; 3]).map(f64::from);
            let map = map_number(it.map.to_bits());
            let rows = [
                [id.0, exactly(it.tag), kind, map, x, y, z, it.facing.into(), it.size.into(), parent],
                [target, goal_x, goal_y, goal_z, state, is_held, is_stunned, leader, 0.0, 0.0],
            ];
            write(env, rows.into_iter(), into.get("into")?, numbers)
        })
    }

    #[napi]
    pub fn settings_of<'env>(&self, env: &'env Env, entity: Given<Id>) -> Result<Object<'env>> {
        self.host.with(|Host { engine, .. }| {
            listing(env, &engine.entity_def(entity.get("entity")?.entity(engine)?)?)
        })
    }

    #[napi]
    pub fn find(&self, tag: Given<f64>) -> Result<Option<f64>> {
        self.host.with(|host| {
            let tag = whole("tag", tag.get("tag")?)?;
            Ok(host.engine.find(tag).map(|id| entity_number(id.to_bits())))
        })
    }

    #[napi]
    pub fn maps(&self) -> Result<Vec<f64>> {
        self.host.with(|host| Ok(host.engine.maps().map(|map| map_number(map.to_bits())).collect()))
    }

    #[napi]
    pub fn route(&self, map: Given<Id>, from: Given<Place>, to: Given<Place>) -> Result<Value> {
        self.host.with(|Host { engine, .. }| {
            let map = map.get("map")?.map(engine)?;
            let from = from.get("from")?.0;
            let to = to.get("to")?.0;
            Ok(match from.z {
                Some(_) => json!(engine.route(map, from, to)?),
                None => json!(engine.route(map, from.at, to)?),
            })
        })
    }

    #[napi]
    pub fn ray(&self, map: Given<Id>, from: Given<Place>, to: Given<Place>) -> Result<Value> {
        self.host.with(|Host { engine, .. }| {
            let map = map.get("map")?.map(engine)?;
            let from = from.get("from")?.0;
            let to = to.get("to")?.0;
            Ok(match from.z {
                Some(_) => json!(engine.ray(map, from, to)?),
                None => json!(engine.ray(map, from.at, to)?),
            })
        })
    }

    #[napi]
    pub fn explain(&self, observer: Given<Id>, subject: Given<Id>) -> Result<Value> {
        self.host.with(|Host { engine, .. }| {
            let observer = observer.get("observer")?.entity(engine)?;
            let found = engine.explain(observer, subject.get("subject")?.entity(engine)?)?;
            let findings = found
                .findings
                .iter()
                .map(|it| json!({ "rule": it.rule.name(), "holds": it.holds, "decides": it.decides, "detail": it.detail }));
            Ok(json!({ "verdict": found.verdict, "findings": Value::from_iter(findings) }))
        })
    }

    #[napi]
    pub fn nearest(
        &self,
        map: Given<Id>,
        to: Given<Numbers<2>>,
        accept: Given<Option<Function<Vec<f64>, Given<bool>>>>,
        filter: Given<Option<Object>>,
    ) -> Result<Option<Vec<f64>>> {
        self.host.with(|Host { engine, .. }| {
            let map = map.get("map")?.map(engine)?;
            let to = to.get("to")?.0;
            let accept = accept.get("accept")?;
            let filter = match filter.get("filter")? {
                Some(filter) => filter_of(filter, engine)?,
                None => Default::default(),
            };
            let ask = |entity: &Entity| match &accept {
                Some(accept) => accept.call(row_of(entity).into())?.get("the answer of accept"),
                None => Ok(filter.takes(entity)),
            };
            let mut failure = None;
            // Once the function has failed, everyone is taken, which ends the search soonest.
            let found = engine.nearest(map, to, |entity| {
                if failure.is_some() {
                    return true;
                }
                ask(entity).unwrap_or_else(|thrown| {
                    failure = Some(thrown);
                    true
                })
            })?;
            match failure {
                Some(failure) => Err(failure),
                None => Ok(found.map(|it| row_of(&it).into())),
            }
        })
    }
}
