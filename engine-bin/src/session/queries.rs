//! Queries by name, answered as JSON.

use ninegrid::calls::{Answer, Argument, Asking};
use ninegrid::{Entity, EntityInfo, EntityRef, ErrorKind};
use serde_json::{Value, json};

use super::{Refused, Session};
use crate::input::Query;

/// Keeps an `f32` as short as it prints, rather than as long as its `f64` does.
fn exact(number: f32) -> Value {
    number.to_string().parse::<serde_json::Number>().map_or(Value::Null, Value::Number)
}

/// An object, with the keys of an answer after its own.
pub fn with_keys(mut line: Value, keys: Vec<(&'static str, Value)>) -> Value {
    for (key, value) in keys {
        line[key] = value;
    }
    line
}

fn describe_spot(spot: Option<[f32; 3]>) -> Value {
    spot.map_or(Value::Null, |[x, y, z]| json!({ "at": [exact(x), exact(y)], "z": exact(z) }))
}

fn refusal(error: ninegrid::Error) -> Refused {
    let reason = match error.kind() {
        ErrorKind::UnknownMap => {
            "the map has not had a tick yet, and queries answer for the latest tick".to_owned()
        }
        _ => error.to_string(),
    };
    Refused::new(error.kind(), reason)
}

impl Session {
    /// The keys of the answer, with their values.
    pub fn answer(&self, query: &Query) -> Result<Vec<(&'static str, Value)>, Refused> {
        let names = &self.names;
        let mut arguments = Vec::new();
        for argument in query.arguments.iter().cloned() {
            let by_id =
                argument.map(|it| it.rename(|name| names.entity(&name), |name| names.map(name.as_deref())));
            arguments.push(by_id.transpose()?);
        }
        let asking = Asking::new(&self.engine);
        let answer = asking.ask(query.verb.call, arguments.iter().cloned());
        let mut beside = None;
        let value = match answer
            .expect("the arguments were read by the question's own fields")
            .map_err(refusal)?
        {
            Answer::Flag(flag) => flag.into(),
            Answer::Whole(whole) => whole.into(),
            Answer::Bytes(bytes) => bytes.into(),
            Answer::Info(info) => self.describe_info(&info),
            Answer::Why(explanation) => {
                beside = Some(("verdict", explanation.verdict.into()));
                let findings = explanation.findings.iter();
                findings
                        .map(|it| json!({ "rule": it.rule.name(), "holds": it.holds, "decides": it.decides, "detail": it.detail }))
                        .collect()
            }
            Answer::Number(None) | Answer::Route(None) => Value::Null,
            Answer::Number(Some(number)) => exact(number),
            Answer::Spot(spot) => describe_spot(spot),
            Answer::Places(places) | Answer::Route(Some(places)) => {
                let numbers = if self.has_heights(&arguments)? { 3 } else { 2 };
                places.iter().map(|place| json!(place.map(exact)[..numbers])).collect()
            }
            Answer::Areas(areas) => areas.iter().map(|area| json!(area.map(exact))).collect(),
            Answer::OneEntity(entity) => self.describe_all(entity.as_slice()),
            Answer::Ranked(entities) => self.describe_all(&entities),
            Answer::Entities(mut entities) => {
                entities.sort_by_cached_key(|entity| names.of(entity.tag));
                if query.verb.name == "view_of" {
                    let parent = |child: &Entity| asking.latest().get(child.parent?.id());
                    entities
                        .sort_by_cached_key(|&entity| std::iter::successors(Some(entity), parent).count());
                }
                self.describe_all(&entities)
            }
            Answer::Legs(legs) => legs.iter().map(|leg| self.describe_leg(leg)).collect(),
            Answer::OneLeg(leg) => leg.map_or(Value::Null, |leg| self.describe_leg(&leg)),
            Answer::Threats(threats) => threats
                .iter()
                .map(|(it, threat)| json!({ "name": names.of(it.tag()), "threat": threat }))
                .collect(),
        };
        let mut keys = vec![(query.verb.answer_key.expect("a query has one"), value)];
        keys.extend(beside);
        if let ("goal_of", [Some(Argument::Entity(id))]) = (query.verb.name, &arguments[..]) {
            keys.push(("state", self.engine.entity_info(*id)?.state.name().into()));
        }
        Ok(keys)
    }

    /// Whether the query gave a height, or is about a map with ground.
    fn has_heights(&self, arguments: &[Option<Argument>]) -> Result<bool, Refused> {
        for argument in arguments.iter().flatten() {
            let has_height = match *argument {
                Argument::Pose(place) | Argument::Place(place) => place.z.is_some(),
                Argument::Map(map) => self.engine.map_info(map)?.ground.is_some(),
                _ => false,
            };
            if has_height {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn describe_info(&self, info: &EntityInfo) -> Value {
        let name = |other: Option<EntityRef>| other.map(|it| self.names.of(it.tag()));
        json!({
            "name": self.names.of(info.tag),
            "kind": info.kind.name(),
            "map": self.names.of_map(info.map),
            "at": info.position.map(exact),
            "z": exact(info.z),
            "facing": exact(info.facing),
            "size": exact(info.size),
            "parent": name(info.parent),
            "state": info.state.name(),
            "target": name(info.target),
            "leader": name(info.leader),
            "goal": describe_spot(info.goal),
            "is_held": info.is_held,
            "is_stunned": info.is_stunned,
        })
    }

    fn describe_leg(&self, leg: &ninegrid::Leg) -> Value {
        json!({
            "name": self.names.of(leg.walker.tag()),
            "from": leg.from.map(exact),
            "to": leg.to.map(exact),
            "starts": leg.starts,
            "arrives": leg.arrives,
            "is_link": leg.is_link,
        })
    }

    fn describe_all(&self, entities: &[Entity]) -> Value {
        entities.iter().map(|entity| self.describe_entity(entity)).collect()
    }

    fn describe_entity(&self, entity: &Entity) -> Value {
        let mut described = json!({
            "name": self.names.of(entity.tag),
            "kind": entity.kind.name(),
            "map": self.names.of_map(entity.map),
            "at": entity.position.map(exact),
        });
        if entity.z != 0.0 {
            described["z"] = exact(entity.z);
        }
        if entity.facing != 0.0 {
            described["facing"] = exact(entity.facing);
        }
        described
    }
}
