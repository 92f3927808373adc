//! The methods of `Engine` that take settings or move, and the short forms of other commands. The rest are in `calls`.

use napi::Env;
use napi::bindgen_prelude::{
    Float32ArraySlice, Float64ArraySlice, FromNapiValue, JsObjectValue, Object, This, Unknown,
};
use napi_derive::napi;
use ninegrid::{Added, Aspect, Command, EntityKind, Pose};
use serde_json::{Value, json};

use crate::arguments::{Given, Numbers, Place, Takes};
use crate::engine::Engine;
use crate::failure::{Failure, Outcome, Result, guard, invalid};
use crate::fields::property;
use crate::host::Host;
use crate::ids::{entity_bits, entity_number, map_number};
use crate::settings::{entity_def, map_def};
use crate::values::{Id, choose, whole};
use crate::wording;

fn column<T: Takes>(name: &str, value: Unknown) -> Outcome<T> {
    Given::from_unknown(value)?.get(name).map_err(|Failure(_, message)| invalid(message))
}

impl Host {
    fn read_moves(&mut self, moves: Given<Object>) -> Outcome<()> {
        let moves = moves.get("moves")?;
        let count: Option<f64> = property(&moves, "count")?;
        // Getters run before any array is borrowed.
        let [ids, places, facings] =
            ["ids", "places", "facings"].map(|name| moves.get_named_property_unchecked::<Unknown>(name));
        let ids: Float64ArraySlice = column("ids", ids?)?;
        let places: Float32ArraySlice = column("places", places?)?;
        let facings: Option<Float32ArraySlice> = column("facings", facings?)?;

        let room = ids.len();
        let count = match count {
            Some(count) => whole("count", count)? as usize,
            None => room,
        };
        let has_heights = places.len() != 2 * room;
        if count > room
            || has_heights && places.len() != 3 * room
            || facings.as_ref().is_some_and(|it| it.len() != room)
        {
            return Err(invalid(format!(
                "{room} ids take {} or {} places, {room} facings if any, and a count of at most {room}",
                2 * room,
                3 * room
            )));
        }
        self.moves.clear();
        for (index, &id) in ids[..count].iter().enumerate() {
            let mut pose = if has_heights {
                Pose::new(places.as_chunks::<3>().0[index])
            } else {
                Pose::new(places.as_chunks::<2>().0[index])
            };
            pose.facing = facings.as_ref().map(|facings| facings[index]);
            // What is no id names no entity, and is refused with its index like any other.
            self.moves.push((self.engine.entity_id(entity_bits(id).unwrap_or(0)), pose));
        }
        Ok(())
    }
}

impl Engine {
    /// Carries out a command that takes settings, and warns of those that can have no effect. Returns the id of what
    /// it adds, or 0.
    fn apply(&self, env: &Env, command: impl FnOnce(&mut Host) -> Outcome<Command>) -> Result<f64> {
        let (added, warnings) = self.host.with(|host| {
            let command = command(host)?;
            let added = host.engine.apply(command)?;
            Ok((added, wording::take_warnings(&mut host.engine, |_| false)))
        })?;
        guard(|| Ok(wording::emit_warnings(env, &warnings)?))?;
        Ok(match added {
            Added::Map(map) => map_number(map.to_bits()),
            Added::Entity(entity) => entity_number(entity.to_bits()),
            _ => 0.0,
        })
    }

    fn spawn(
        &self,
        env: &Env,
        kind: EntityKind,
        map: Given<Id>,
        at: Given<Place>,
        settings: Given<Option<Object>>,
    ) -> Result<f64> {
        self.apply(env, |host| {
            let map = map.get("map")?.map(&host.engine)?;
            Ok(Command::Spawn { kind, map, at: at.get("at")?.0, def: entity_def(settings.get("settings")?)? })
        })
    }
}

#[napi]
impl Engine {
    #[napi]
    pub fn add_map(&self, env: &Env, this: This, settings: Given<Object>) -> Result<f64> {
        let map = self.apply(env, |host| {
            Ok(Command::AddMap { def: map_def(settings.get("settings")?, &mut host.grounds)?.into() })
        })?;
        self.host.with(|host| host.grounds.hold(env, &this.object, &host.engine))?;
        Ok(map)
    }

    #[napi]
    pub fn spawn_player(
        &self,
        env: &Env,
        map: Given<Id>,
        at: Given<Place>,
        settings: Given<Option<Object>>,
    ) -> Result<f64> {
        self.spawn(env, EntityKind::Player, map, at, settings)
    }

    #[napi]
    pub fn spawn_monster(
        &self,
        env: &Env,
        map: Given<Id>,
        at: Given<Place>,
        settings: Given<Option<Object>>,
    ) -> Result<f64> {
        self.spawn(env, EntityKind::Monster, map, at, settings)
    }

    #[napi]
    pub fn spawn_object(
        &self,
        env: &Env,
        map: Given<Id>,
        at: Given<Place>,
        settings: Given<Option<Object>>,
    ) -> Result<f64> {
        self.spawn(env, EntityKind::Object, map, at, settings)
    }

    #[napi]
    pub fn set(&self, env: &Env, entity: Given<Id>, settings: Given<Object>) -> Result<()> {
        self.apply(env, |host| {
            let entity = entity.get("entity")?.entity(&host.engine)?;
            Ok(Command::Set { entity, def: entity_def(Some(settings.get("settings")?))? })
        })?;
        Ok(())
    }

    #[napi]
    pub fn set_wall(
        &self,
        map: Given<Id>,
        area: Given<Numbers<4>>,
        blocked: Given<bool>,
        only: Given<Option<String>>,
        z_range: Given<Option<Numbers<2>>>,
    ) -> Result<()> {
        self.host.with(|Host { engine, .. }| {
            let map = map.get("map")?.map(engine)?;
            let area = area.get("area")?.0;
            let blocked = blocked.get("blocked")?;
            let only =
                only.get("only")?.map(|word| choose("only", &word, Aspect::ALL, Aspect::name)).transpose()?;
            let z_range = z_range.get("zRange")?.map(|range| range.0);
            engine.apply(ninegrid::Command::Wall { map, area, only, blocked, z_range })?;
            Ok(())
        })
    }

    #[napi]
    pub fn move_to(&self, entity: Given<Id>, to: Given<Place>, facing: Given<Option<f64>>) -> Result<()> {
        self.host.with(|Host { engine, .. }| {
            let entity = entity.get("entity")?.entity(engine)?;
            Ok(engine.move_to(entity, to.get("to")?.facing(facing.get("facing")?))?)
        })
    }

    #[napi]
    pub fn move_to_map(
        &self,
        entity: Given<Id>,
        map: Given<Id>,
        to: Given<Place>,
        facing: Given<Option<f64>>,
    ) -> Result<()> {
        self.host.with(|Host { engine, .. }| {
            let entity = entity.get("entity")?.entity(engine)?;
            let map = map.get("map")?.map(engine)?;
            Ok(engine.move_to_map(entity, map, to.get("to")?.facing(facing.get("facing")?))?)
        })
    }

    #[napi]
    pub fn move_many(&self, moves: Given<Object>) -> Result<()> {
        self.host.with(|host| {
            host.read_moves(moves)?;
            Ok(host.engine.move_many(&host.moves)?)
        })
    }

    #[napi]
    pub fn advance_many(&self, moves: Given<Object>) -> Result<()> {
        self.host.with(|host| {
            host.read_moves(moves)?;
            Ok(host.engine.advance_many(&host.moves)?)
        })
    }

    #[napi]
    pub fn move_each(&self, moves: Given<Object>) -> Result<Vec<Value>> {
        self.host.with(|host| {
            host.read_moves(moves)?;
            let describe = |(index, error): (usize, ninegrid::Error)| {
                json!({ "index": index, "code": error.kind().name(), "message": wording::message(&error) })
            };
            Ok(host.engine.move_each(&host.moves)?.into_iter().map(describe).collect())
        })
    }

    #[napi]
    pub fn target(&self, chaser: Given<Id>, subject: Given<Id>) -> Result<()> {
        self.host.with(|Host { engine, .. }| {
            let chaser = chaser.get("chaser")?.entity(engine)?;
            Ok(engine.target(chaser, subject.get("subject")?.entity(engine)?)?)
        })
    }
}
