//! Generated from the library's tables. Do not edit.

#![allow(unused_imports, clippy::manual_map, clippy::manual_unwrap_or_default, reason = "it serves any entry")]
#![allow(clippy::needless_match, clippy::too_many_arguments, reason = "it serves any entry")]

use napi::Env;
use napi::bindgen_prelude::{Buffer, Float64ArraySlice, Object};
use napi_derive::napi;
use ninegrid::calls::Asking;
use serde_json::{Value, json};

use crate::arguments::{Byte, Given, Numbers, Payload, Place, Whole};
use crate::engine::Engine;
use crate::failure::Result;
use crate::questions::{Written, describe_leg, describe_threat, filter_of, id_of, row_of, write};
use crate::values::{Id, choose};

#[napi]
impl Engine {
    #[napi]
    pub fn remove_map(&self, map: Given<Id>) -> Result<()> {
        self.host.with(|host| {
            let map = map.get("map")?;
            let map = map.map(&host.engine)?;
            Ok(host.engine.remove_map(map)?)
        })
    }

    #[napi]
    pub fn ground_changed(&self, map: Given<Id>, area: Given<Numbers<4>>) -> Result<()> {
        self.host.with(|host| {
            let map = map.get("map")?;
            let map = map.map(&host.engine)?;
            let area = area.get("area")?;
            let area = area.0;
            Ok(host.engine.ground_changed(map, area)?)
        })
    }

    #[napi]
    pub fn despawn(&self, entity: Given<Id>) -> Result<()> {
        self.host.with(|host| {
            let entity = entity.get("entity")?;
            let entity = entity.entity(&host.engine)?;
            Ok(host.engine.despawn(entity)?)
        })
    }

    #[napi]
    pub fn advance(&self, entity: Given<Id>, to: Given<Place>, facing: Given<Option<f64>>) -> Result<()> {
        self.host.with(|host| {
            let entity = entity.get("entity")?;
            let entity = entity.entity(&host.engine)?;
            let to = to.get("to")?;
            let to = to.0;
            let to = Place(to).facing(facing.get("facing")?);
            Ok(host.engine.advance(entity, to)?)
        })
    }

    #[napi]
    pub fn push(&self, entity: Given<Id>, to: Given<Place>, facing: Given<Option<f64>>) -> Result<()> {
        self.host.with(|host| {
            let entity = entity.get("entity")?;
            let entity = entity.entity(&host.engine)?;
            let to = to.get("to")?;
            let to = to.0;
            let to = Place(to).facing(facing.get("facing")?);
            Ok(host.engine.push(entity, to)?)
        })
    }

    #[napi]
    pub fn walk(&self, entity: Given<Id>, to: Given<Place>) -> Result<()> {
        self.host.with(|host| {
            let entity = entity.get("entity")?;
            let entity = entity.entity(&host.engine)?;
            let to = to.get("to")?;
            let to = to.0;
            Ok(host.engine.walk(entity, to)?)
        })
    }

    #[napi]
    pub fn hold(&self, entity: Given<Id>, seconds: Given<f64>, stun: Given<Option<bool>>) -> Result<()> {
        self.host.with(|host| {
            let entity = entity.get("entity")?;
            let entity = entity.entity(&host.engine)?;
            let seconds = seconds.get("seconds")?;
            let stun = match stun.get("stun")? { Some(stun) => stun, None => Default::default() };
            Ok(host.engine.hold(entity, seconds, stun)?)
        })
    }

    #[napi]
    pub fn flee(&self, entity: Given<Id>, from: Given<Id>, seconds: Given<f64>) -> Result<()> {
        self.host.with(|host| {
            let entity = entity.get("entity")?;
            let entity = entity.entity(&host.engine)?;
            let from = from.get("from")?;
            let from = from.entity(&host.engine)?;
            let seconds = seconds.get("seconds")?;
            Ok(host.engine.flee(entity, from, seconds)?)
        })
    }

    #[napi]
    pub fn follow(&self, entity: Given<Id>, leader: Given<Id>, offset: Given<Option<Numbers<2>>>) -> Result<()> {
        self.host.with(|host| {
            let entity = entity.get("entity")?;
            let entity = entity.entity(&host.engine)?;
            let leader = leader.get("leader")?;
            let leader = leader.entity(&host.engine)?;
            let offset = match offset.get("offset")? { Some(offset) => offset.0, None => Default::default() };
            Ok(host.engine.follow(entity, leader, offset)?)
        })
    }

    #[napi]
    pub fn attach(&self, child: Given<Id>, parent: Given<Id>, offset: Given<Option<Numbers<3>>>) -> Result<()> {
        self.host.with(|host| {
            let child = child.get("child")?;
            let child = child.entity(&host.engine)?;
            let parent = parent.get("parent")?;
            let parent = parent.entity(&host.engine)?;
            let offset = match offset.get("offset")? { Some(offset) => offset.0, None => Default::default() };
            Ok(host.engine.attach(child, parent, offset)?)
        })
    }

    #[napi]
    pub fn detach(&self, child: Given<Id>) -> Result<()> {
        self.host.with(|host| {
            let child = child.get("child")?;
            let child = child.entity(&host.engine)?;
            Ok(host.engine.detach(child)?)
        })
    }

    #[napi]
    pub fn force(&self, viewer: Given<Id>, subject: Given<Id>, force: Given<String>) -> Result<()> {
        self.host.with(|host| {
            let viewer = viewer.get("viewer")?;
            let viewer = viewer.entity(&host.engine)?;
            let subject = subject.get("subject")?;
            let subject = subject.entity(&host.engine)?;
            let force = force.get("force")?;
            let force = choose("force", &force, ninegrid::Force::ALL, ninegrid::Force::name)?;
            Ok(host.engine.force(viewer, subject, force)?)
        })
    }

    #[napi]
    pub fn resend(&self, player: Given<Id>) -> Result<()> {
        self.host.with(|host| {
            let player = player.get("player")?;
            let player = player.entity(&host.engine)?;
            Ok(host.engine.resend(player)?)
        })
    }

    #[napi]
    pub fn set_data(&self, entity: Given<Id>, slot: Given<Byte>, bytes: Given<Payload>) -> Result<()> {
        self.host.with(|host| {
            let entity = entity.get("entity")?;
            let entity = entity.entity(&host.engine)?;
            let slot = slot.get("slot")?;
            let slot = slot.0;
            let bytes = bytes.get("bytes")?;
            let bytes = bytes.0;
            Ok(host.engine.set_data(entity, slot, bytes)?)
        })
    }

    #[napi]
    pub fn say(&self, entity: Given<Id>, bytes: Given<Payload>) -> Result<()> {
        self.host.with(|host| {
            let entity = entity.get("entity")?;
            let entity = entity.entity(&host.engine)?;
            let bytes = bytes.get("bytes")?;
            let bytes = bytes.0;
            Ok(host.engine.say(entity, bytes)?)
        })
    }

    #[napi]
    pub fn provoke(&self, monster: Given<Id>, by: Given<Id>, threat: Given<Option<f64>>) -> Result<()> {
        self.host.with(|host| {
            let monster = monster.get("monster")?;
            let monster = monster.entity(&host.engine)?;
            let by = by.get("by")?;
            let by = by.entity(&host.engine)?;
            let threat = match threat.get("threat")? { Some(threat) => threat, None => Default::default() };
            Ok(host.engine.provoke_with(monster, by, threat)?)
        })
    }

    #[napi]
    pub fn noise(&self, map: Given<Id>, at: Given<Place>, radius: Given<f64>, by: Given<Option<Id>>) -> Result<()> {
        self.host.with(|host| {
            let map = map.get("map")?;
            let map = map.map(&host.engine)?;
            let at = at.get("at")?;
            let at = at.0;
            let radius = radius.get("radius")?;
            let radius = radius as f32;
            let by = match by.get("by")? { Some(by) => Some(by.entity(&host.engine)?), None => None };
            Ok(host.engine.noise(map, at, radius, by)?)
        })
    }

    #[napi]
    pub fn forget(&self, monster: Given<Id>, subject: Given<Id>, seconds: Given<Option<f64>>) -> Result<()> {
        self.host.with(|host| {
            let monster = monster.get("monster")?;
            let monster = monster.entity(&host.engine)?;
            let subject = subject.get("subject")?;
            let subject = subject.entity(&host.engine)?;
            let seconds = match seconds.get("seconds")? { Some(seconds) => seconds, None => Default::default() };
            Ok(host.engine.forget(monster, subject, seconds)?)
        })
    }

    #[napi]
    pub fn taunt(&self, chaser: Given<Id>, subject: Given<Id>, seconds: Given<Option<f64>>) -> Result<()> {
        self.host.with(|host| {
            let chaser = chaser.get("chaser")?;
            let chaser = chaser.entity(&host.engine)?;
            let subject = subject.get("subject")?;
            let subject = subject.entity(&host.engine)?;
            let seconds = match seconds.get("seconds")? { Some(seconds) => seconds, None => Default::default() };
            Ok(host.engine.taunt(chaser, subject, seconds)?)
        })
    }

    #[napi]
    pub fn entities<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let asking = Asking::new(&host.engine);
            let reply = asking.entities()?;
            write(env, reply.map(|it| row_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn entities_ids<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let asking = Asking::new(&host.engine);
            let reply = asking.entities()?;
            write(env, reply.map(|it| id_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn moved<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let asking = Asking::new(&host.engine);
            let reply = asking.moved()?;
            write(env, reply.map(|it| row_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn moved_ids<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let asking = Asking::new(&host.engine);
            let reply = asking.moved()?;
            write(env, reply.map(|it| id_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn viewers_of<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>, entity: Given<Id>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let entity = entity.get("entity")?;
            let entity = entity.entity(&host.engine)?;
            let asking = Asking::new(&host.engine);
            let reply = asking.viewers_of(entity)?;
            write(env, reply.map(|it| row_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn viewers_of_ids<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>, entity: Given<Id>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let entity = entity.get("entity")?;
            let entity = entity.entity(&host.engine)?;
            let asking = Asking::new(&host.engine);
            let reply = asking.viewers_of(entity)?;
            write(env, reply.map(|it| id_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn view_of<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>, player: Given<Id>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let player = player.get("player")?;
            let player = player.entity(&host.engine)?;
            let asking = Asking::new(&host.engine);
            let reply = asking.view_of(player)?;
            write(env, reply.map(|it| row_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn view_of_ids<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>, player: Given<Id>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let player = player.get("player")?;
            let player = player.entity(&host.engine)?;
            let asking = Asking::new(&host.engine);
            let reply = asking.view_of(player)?;
            write(env, reply.map(|it| id_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn known_as(&self, player: Given<Id>, frame_id: Given<Whole>) -> Result<Value> {
        self.host.with(|host| {
            let player = player.get("player")?;
            let player = player.entity(&host.engine)?;
            let frame_id = frame_id.get("frameId")?;
            let frame_id = frame_id.0;
            let asking = Asking::new(&host.engine);
            let reply = asking.known_as(player, frame_id)?;
            Ok(json!(reply.as_ref().map(row_of)))
        })
    }

    #[napi]
    pub fn frame_id(&self, entity: Given<Id>) -> Result<Value> {
        self.host.with(|host| {
            let entity = entity.get("entity")?;
            let entity = entity.entity(&host.engine)?;
            let asking = Asking::new(&host.engine);
            let reply = asking.frame_id(entity)?;
            Ok(json!(reply))
        })
    }

    #[napi]
    pub fn data_of(&self, entity: Given<Id>, slot: Given<Byte>) -> Result<Buffer> {
        self.host.with(|host| {
            let entity = entity.get("entity")?;
            let entity = entity.entity(&host.engine)?;
            let slot = slot.get("slot")?;
            let slot = slot.0;
            let asking = Asking::new(&host.engine);
            let reply = asking.data_of(entity, slot)?;
            Ok(reply.into())
        })
    }

    #[napi]
    pub fn spotted_by<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>, monster: Given<Id>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let monster = monster.get("monster")?;
            let monster = monster.entity(&host.engine)?;
            let asking = Asking::new(&host.engine);
            let reply = asking.spotted_by(monster)?;
            write(env, reply.map(|it| row_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn spotted_by_ids<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>, monster: Given<Id>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let monster = monster.get("monster")?;
            let monster = monster.entity(&host.engine)?;
            let asking = Asking::new(&host.engine);
            let reply = asking.spotted_by(monster)?;
            write(env, reply.map(|it| id_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn within<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>, map: Given<Id>, centre: Given<Place>, radius: Given<f64>, filter: Given<Option<Object>>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let map = map.get("map")?;
            let map = map.map(&host.engine)?;
            let centre = centre.get("centre")?;
            let centre = centre.0;
            let radius = radius.get("radius")?;
            let radius = radius as f32;
            let filter = match filter.get("filter")? { Some(filter) => filter_of(filter, &host.engine)?, None => Default::default() };
            let asking = Asking::new(&host.engine);
            let reply = asking.within(map, centre, radius, filter)?;
            write(env, reply.map(|it| row_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn within_ids<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>, map: Given<Id>, centre: Given<Place>, radius: Given<f64>, filter: Given<Option<Object>>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let map = map.get("map")?;
            let map = map.map(&host.engine)?;
            let centre = centre.get("centre")?;
            let centre = centre.0;
            let radius = radius.get("radius")?;
            let radius = radius as f32;
            let filter = match filter.get("filter")? { Some(filter) => filter_of(filter, &host.engine)?, None => Default::default() };
            let asking = Asking::new(&host.engine);
            let reply = asking.within(map, centre, radius, filter)?;
            write(env, reply.map(|it| id_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn within_cone<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>, map: Given<Id>, apex: Given<Numbers<2>>, facing: Given<f64>, fov: Given<f64>, radius: Given<f64>, filter: Given<Option<Object>>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let map = map.get("map")?;
            let map = map.map(&host.engine)?;
            let apex = apex.get("apex")?;
            let apex = apex.0;
            let facing = facing.get("facing")?;
            let facing = facing as f32;
            let fov = fov.get("fov")?;
            let fov = fov as f32;
            let radius = radius.get("radius")?;
            let radius = radius as f32;
            let filter = match filter.get("filter")? { Some(filter) => filter_of(filter, &host.engine)?, None => Default::default() };
            let asking = Asking::new(&host.engine);
            let reply = asking.within_cone(map, apex, facing, fov, radius, filter)?;
            write(env, reply.map(|it| row_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn within_cone_ids<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>, map: Given<Id>, apex: Given<Numbers<2>>, facing: Given<f64>, fov: Given<f64>, radius: Given<f64>, filter: Given<Option<Object>>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let map = map.get("map")?;
            let map = map.map(&host.engine)?;
            let apex = apex.get("apex")?;
            let apex = apex.0;
            let facing = facing.get("facing")?;
            let facing = facing as f32;
            let fov = fov.get("fov")?;
            let fov = fov as f32;
            let radius = radius.get("radius")?;
            let radius = radius as f32;
            let filter = match filter.get("filter")? { Some(filter) => filter_of(filter, &host.engine)?, None => Default::default() };
            let asking = Asking::new(&host.engine);
            let reply = asking.within_cone(map, apex, facing, fov, radius, filter)?;
            write(env, reply.map(|it| id_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn along<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>, map: Given<Id>, from: Given<Numbers<2>>, to: Given<Numbers<2>>, width: Given<Option<f64>>, filter: Given<Option<Object>>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let map = map.get("map")?;
            let map = map.map(&host.engine)?;
            let from = from.get("from")?;
            let from = from.0;
            let to = to.get("to")?;
            let to = to.0;
            let width = match width.get("width")? { Some(width) => width as f32, None => Default::default() };
            let filter = match filter.get("filter")? { Some(filter) => filter_of(filter, &host.engine)?, None => Default::default() };
            let asking = Asking::new(&host.engine);
            let reply = asking.along(map, from, to, width, filter)?;
            write(env, reply.map(|it| row_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn along_ids<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>, map: Given<Id>, from: Given<Numbers<2>>, to: Given<Numbers<2>>, width: Given<Option<f64>>, filter: Given<Option<Object>>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let map = map.get("map")?;
            let map = map.map(&host.engine)?;
            let from = from.get("from")?;
            let from = from.0;
            let to = to.get("to")?;
            let to = to.0;
            let width = match width.get("width")? { Some(width) => width as f32, None => Default::default() };
            let filter = match filter.get("filter")? { Some(filter) => filter_of(filter, &host.engine)?, None => Default::default() };
            let asking = Asking::new(&host.engine);
            let reply = asking.along(map, from, to, width, filter)?;
            write(env, reply.map(|it| id_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn inside<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>, map: Given<Id>, area: Given<Numbers<4>>, filter: Given<Option<Object>>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let map = map.get("map")?;
            let map = map.map(&host.engine)?;
            let area = area.get("area")?;
            let area = area.0;
            let filter = match filter.get("filter")? { Some(filter) => filter_of(filter, &host.engine)?, None => Default::default() };
            let asking = Asking::new(&host.engine);
            let reply = asking.inside(map, area, filter)?;
            write(env, reply.map(|it| row_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn inside_ids<'env>(&self, env: &'env Env, into: Given<Float64ArraySlice>, map: Given<Id>, area: Given<Numbers<4>>, filter: Given<Option<Object>>) -> Result<Written<'env>> {
        self.host.with(|host| {
            let map = map.get("map")?;
            let map = map.map(&host.engine)?;
            let area = area.get("area")?;
            let area = area.0;
            let filter = match filter.get("filter")? { Some(filter) => filter_of(filter, &host.engine)?, None => Default::default() };
            let asking = Asking::new(&host.engine);
            let reply = asking.inside(map, area, filter)?;
            write(env, reply.map(|it| id_of(&it)), into.get("into")?, &mut host.numbers)
        })
    }

    #[napi]
    pub fn threat_of(&self, monster: Given<Id>) -> Result<Value> {
        self.host.with(|host| {
            let monster = monster.get("monster")?;
            let monster = monster.entity(&host.engine)?;
            let asking = Asking::new(&host.engine);
            let reply = asking.threat_of(monster)?;
            Ok(reply.into_iter().map(describe_threat).collect())
        })
    }

    #[napi]
    pub fn would_evade(&self, monster: Given<Id>, by: Given<Id>) -> Result<Value> {
        self.host.with(|host| {
            let monster = monster.get("monster")?;
            let monster = monster.entity(&host.engine)?;
            let by = by.get("by")?;
            let by = by.entity(&host.engine)?;
            let asking = Asking::new(&host.engine);
            let reply = asking.would_evade(monster, by)?;
            Ok(json!(reply))
        })
    }

    #[napi]
    pub fn line_of_sight(&self, map: Given<Id>, from: Given<Place>, to: Given<Place>) -> Result<Value> {
        self.host.with(|host| {
            let map = map.get("map")?;
            let map = map.map(&host.engine)?;
            let from = from.get("from")?;
            let from = from.0;
            let to = to.get("to")?;
            let to = to.0;
            let asking = Asking::new(&host.engine);
            let reply = asking.line_of_sight(map, from, to)?;
            Ok(json!(reply))
        })
    }

    #[napi]
    pub fn in_wall(&self, map: Given<Id>, at: Given<Numbers<2>>) -> Result<Value> {
        self.host.with(|host| {
            let map = map.get("map")?;
            let map = map.map(&host.engine)?;
            let at = at.get("at")?;
            let at = at.0;
            let asking = Asking::new(&host.engine);
            let reply = asking.in_wall(map, at)?;
            Ok(json!(reply))
        })
    }

    #[napi]
    pub fn walls(&self, map: Given<Id>, barring: Given<Option<String>>) -> Result<Value> {
        self.host.with(|host| {
            let map = map.get("map")?;
            let map = map.map(&host.engine)?;
            let barring = match barring.get("barring")? { Some(barring) => Some(choose("barring", &barring, ninegrid::Aspect::ALL, ninegrid::Aspect::name)?), None => None };
            let asking = Asking::new(&host.engine);
            let reply = asking.walls(map, barring)?;
            Ok(json!(reply))
        })
    }

    #[napi]
    pub fn route_of(&self, entity: Given<Id>) -> Result<Value> {
        self.host.with(|host| {
            let entity = entity.get("entity")?;
            let entity = entity.entity(&host.engine)?;
            let asking = Asking::new(&host.engine);
            let reply = asking.route_of(entity)?;
            Ok(json!(reply))
        })
    }

    #[napi]
    pub fn legs(&self) -> Result<Value> {
        self.host.with(|host| {
            let asking = Asking::new(&host.engine);
            let reply = asking.legs()?;
            Ok(reply.iter().map(describe_leg).collect())
        })
    }

    #[napi]
    pub fn leg_of(&self, entity: Given<Id>) -> Result<Value> {
        self.host.with(|host| {
            let entity = entity.get("entity")?;
            let entity = entity.entity(&host.engine)?;
            let asking = Asking::new(&host.engine);
            let reply = asking.leg_of(entity)?;
            Ok(json!(reply.as_ref().map(describe_leg)))
        })
    }

    #[napi]
    pub fn floor(&self, map: Given<Id>, at: Given<Place>) -> Result<Value> {
        self.host.with(|host| {
            let map = map.get("map")?;
            let map = map.map(&host.engine)?;
            let at = at.get("at")?;
            let at = at.0;
            let asking = Asking::new(&host.engine);
            let reply = asking.floor(map, at)?;
            Ok(json!(reply))
        })
    }
}
