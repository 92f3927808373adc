//! The methods of `Engine` that change the world.

use napi::bindgen_prelude::{Float32ArraySlice, Float64ArraySlice, FromNapiValue, JsObjectValue, Object};
use napi_derive::napi;
use ninegrid::{Added, Aspect, EntityKind, Force, Pose};
use serde_json::{Value, json};

use crate::engine::Engine;
use crate::failure::{Outcome, Result, guard, invalid};
use crate::host::Host;
use crate::settings::{entity_def, map_def};
use crate::values::{self, Numbers, Place, choose, entity_number, map_number, whole};

type Command = ninegrid::Command<f64, f64>;

impl Host {
    /// Returns the id of what it adds, or 0.
    fn apply(&mut self, command: &Command) -> Outcome<f64> {
        let engine = &self.engine;
        let command = command.rename(|&it| values::entity(engine, it), |&it| values::map(engine, it))?;
        Ok(match self.engine.apply(command)? {
            Added::Map(map) => map_number(map),
            Added::Entity(entity) => entity_number(entity.to_bits()),
            _ => 0.0,
        })
    }

    fn read_moves(&mut self, moves: Object) -> Outcome<()> {
        let missing = |name: &str| invalid(format!("the moves have no {name}"));
        let count: Option<f64> = moves.get_named_property_unchecked("count")?;
        // Getters run before any array is borrowed.
        let [ids, places, facings] = ["ids", "places", "facings"]
            .map(|name| moves.get_named_property_unchecked::<Option<napi::Unknown>>(name));
        let ids: Float64ArraySlice = cast("ids", "Float64Array", ids?.ok_or_else(|| missing("ids"))?)?;
        let places: Float32ArraySlice =
            cast("places", "Float32Array", places?.ok_or_else(|| missing("places"))?)?;
        let facings: Option<Float32ArraySlice> =
            facings?.map(|it| cast("facings", "Float32Array", it)).transpose()?;

        let (room, count) =
            (ids.len(), count.map_or(Ok(ids.len() as u64), |it| whole("count", it))? as usize);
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
            let mut pose = match has_heights {
                true => Pose::new(places.as_chunks::<3>().0[index]),
                false => Pose::new(places.as_chunks::<2>().0[index]),
            };
            pose.facing = facings.as_ref().map(|facings| facings[index]);
            // What is no id names no entity, and is refused with its index like any other.
            self.moves
                .push((values::entity(&self.engine, id).unwrap_or_else(|_| self.engine.entity_id(0)), pose));
        }
        Ok(())
    }
}

fn cast<T: FromNapiValue>(name: &str, wanted: &str, value: napi::Unknown) -> Outcome<T> {
    T::from_unknown(value).map_err(|_| invalid(format!("{name} must be a {wanted}")))
}

impl Engine {
    fn apply(&self, command: Command) -> Result<()> {
        self.host.with(|host| host.apply(&command).map(drop))
    }

    fn spawn(&self, kind: EntityKind, map: f64, at: Place, settings: Option<Object>) -> Result<f64> {
        self.host.with(|host| host.apply(&Command::Spawn { kind, map, at: at.0, def: entity_def(settings)? }))
    }
}

#[napi]
impl Engine {
    #[napi]
    pub fn add_map(&self, settings: Object) -> Result<f64> {
        self.host.with(|host| host.apply(&Command::AddMap { def: map_def(settings, host.threads)?.into() }))
    }

    #[napi]
    pub fn remove_map(&self, map: f64) -> Result<()> {
        self.apply(Command::RemoveMap { map })
    }

    #[napi]
    pub fn set_wall(&self, map: f64, area: Numbers<4>, blocked: bool, only: Option<String>) -> Result<()> {
        let only = guard(|| only.map(|word| choose("only", &word, Aspect::ALL, Aspect::name)).transpose())?;
        self.apply(Command::Wall { map, area: area.0, only, blocked })
    }

    #[napi]
    pub fn ground_changed(&self, map: f64, area: Numbers<4>) -> Result<()> {
        self.apply(Command::GroundChanged { map, area: area.0 })
    }

    #[napi]
    pub fn spawn_player(&self, map: f64, at: Place, settings: Option<Object>) -> Result<f64> {
        self.spawn(EntityKind::Player, map, at, settings)
    }

    #[napi]
    pub fn spawn_monster(&self, map: f64, at: Place, settings: Option<Object>) -> Result<f64> {
        self.spawn(EntityKind::Monster, map, at, settings)
    }

    #[napi]
    pub fn spawn_object(&self, map: f64, at: Place, settings: Option<Object>) -> Result<f64> {
        self.spawn(EntityKind::Object, map, at, settings)
    }

    #[napi]
    pub fn despawn(&self, entity: f64) -> Result<()> {
        self.apply(Command::Despawn { entity })
    }

    #[napi]
    pub fn set(&self, entity: f64, settings: Object) -> Result<()> {
        self.apply(Command::Set { entity, def: guard(|| entity_def(Some(settings)))? })
    }

    #[napi]
    pub fn move_to(&self, entity: f64, to: Place, facing: Option<f64>) -> Result<()> {
        self.apply(Command::Move { entity, map: None, to: to.facing(facing) })
    }

    #[napi]
    pub fn move_to_map(&self, entity: f64, map: f64, to: Place, facing: Option<f64>) -> Result<()> {
        self.apply(Command::Move { entity, map: Some(map), to: to.facing(facing) })
    }

    #[napi]
    pub fn move_many(&self, moves: Object) -> Result<()> {
        self.host.with(|host| host.read_moves(moves).and_then(|()| Ok(host.engine.move_many(&host.moves)?)))
    }

    #[napi]
    pub fn move_each(&self, moves: Object) -> Result<Vec<Value>> {
        self.host.with(|host| {
            host.read_moves(moves)?;
            let describe = |(index, error): (usize, ninegrid::Error)| {
                json!({ "index": index, "code": error.kind().name(), "message": error.to_string() })
            };
            Ok(host.engine.move_each(&host.moves)?.into_iter().map(describe).collect())
        })
    }

    #[napi]
    pub fn push(&self, entity: f64, to: Place, facing: Option<f64>) -> Result<()> {
        self.apply(Command::Push { entity, to: to.facing(facing) })
    }

    #[napi]
    pub fn walk(&self, entity: f64, to: Place) -> Result<()> {
        self.apply(Command::Walk { entity, to: to.0 })
    }

    #[napi]
    pub fn attach(&self, child: f64, parent: f64, offset: Option<Numbers<3>>) -> Result<()> {
        self.apply(Command::Attach { child, parent, offset: offset.map_or([0.0; 3], |it| it.0) })
    }

    #[napi]
    pub fn detach(&self, child: f64) -> Result<()> {
        self.apply(Command::Detach { child })
    }

    #[napi]
    pub fn force(&self, viewer: f64, subject: f64, force: String) -> Result<()> {
        let force = guard(|| choose("force", &force, Force::ALL, Force::name))?;
        self.apply(Command::Force { viewer, subject, force })
    }

    #[napi]
    pub fn resend(&self, player: f64) -> Result<()> {
        self.apply(Command::Resend { player })
    }

    #[napi]
    pub fn provoke(&self, monster: f64, by: f64, threat: Option<f64>) -> Result<()> {
        self.apply(Command::Provoke { monster, by, threat: threat.unwrap_or(0.0) })
    }

    #[napi]
    pub fn noise(&self, map: f64, at: Place, radius: f64, by: Option<f64>) -> Result<()> {
        self.apply(Command::Noise { map, at: at.0, radius: radius as f32, by })
    }

    #[napi]
    pub fn forget(&self, monster: f64, subject: f64, seconds: f64) -> Result<()> {
        self.apply(Command::Forget { monster, subject, seconds })
    }

    #[napi]
    pub fn target(&self, chaser: f64, subject: f64) -> Result<()> {
        self.taunt(chaser, subject, 0.0)
    }

    #[napi]
    pub fn taunt(&self, chaser: f64, subject: f64, seconds: f64) -> Result<()> {
        self.apply(Command::Target { chaser, subject, seconds })
    }
}
