//! Queries by name, answered as JSON.

use ninegrid::{Entity, ErrorKind};
use serde_json::{Value, json};

use super::{Refused, Session};
use crate::input::Query;

/// Keeps an `f32` as short as it prints, rather than as long as its `f64` does.
fn exact(number: f32) -> Value {
    number.to_string().parse::<serde_json::Number>().map_or(Value::Null, Value::Number)
}

impl Session {
    /// The key of the answer, and its value. Lists are of the latest tick, and sorted by name; a view has parents first.
    pub fn answer(&self, query: &Query) -> Result<(&'static str, Value), Refused> {
        let (snapshot, names) = (self.engine.snapshots().latest(), &self.names);
        let entity = || names.entity(query.name.as_deref().unwrap_or_default());
        let map = || names.map(query.map.as_deref());
        let wanted = |entity: &Entity| {
            query.only.as_deref().is_none_or(|only| only == entity.kind.name())
                && query.layer.is_none_or(|layer| entity.is_on(layer))
        };
        let cause = |error: ninegrid::Error| {
            let reason = match error.kind() {
                ErrorKind::NotEnabled => "queries are off; start the pipe without --no-queries".to_owned(),
                ErrorKind::UnknownMap => {
                    "the map has not had a tick yet, and queries answer for the latest tick".to_owned()
                }
                _ => error.to_string(),
            };
            Refused::new(error.kind(), reason)
        };
        let found: ninegrid::Result<Vec<Entity>> = match query.what {
            "line_of_sight" => {
                return Ok((
                    "clear",
                    self.engine.line_of_sight(map()?, query.from, query.to).map_err(cause)?.into(),
                ));
            }
            "route" => {
                let route = self.engine.route(map()?, query.from, query.to).map_err(cause)?;
                let has_heights =
                    query.from.z.or(query.to.z).is_some() || self.engine.map_info(map()?)?.ground.is_some();
                return Ok((
                    "route",
                    route.map_or(Value::Null, |route| {
                        route
                            .iter()
                            .map(|point| json!(point.map(exact)[..2 + usize::from(has_heights)]))
                            .collect()
                    }),
                ));
            }
            "floor" => {
                return Ok((
                    "floor",
                    self.engine.floor(map()?, query.from).map_err(cause)?.map_or(Value::Null, exact),
                ));
            }
            "threat_of" => {
                let threats = self.engine.threat_of(entity()?)?.into_iter();
                return Ok((
                    "threat",
                    threats
                        .map(|(it, threat)| json!({ "name": names.of(it.tag()), "threat": threat }))
                        .collect(),
                ));
            }
            "goal_of" => {
                let goal = self.engine.entity_info(entity()?)?.goal;
                return Ok((
                    "goal",
                    goal.map_or(
                        Value::Null,
                        |[x, y, z]| json!({ "at": [exact(x), exact(y)], "z": exact(z) }),
                    ),
                ));
            }
            "viewers_of" => snapshot.viewers_of(entity()?).map(Iterator::collect),
            "view_of" => snapshot.view_of(entity()?).map(Iterator::collect),

            "spotted_by" => snapshot.spotted_by(entity()?).map(Iterator::collect),
            "within" if let Some(z) = query.from.z => snapshot
                .within_sphere(map()?, [query.from.at[0], query.from.at[1], z], query.radius)
                .map(|found| found.filter(wanted).collect()),
            "within" => snapshot
                .within(map()?, query.from.at, query.radius)
                .map(|found| found.filter(wanted).collect()),
            "inside" => snapshot.inside(map()?, query.area).map(|found| found.filter(wanted).collect()),
            _ => {
                let except = query.name.is_some().then(entity).transpose()?;
                snapshot
                    .nearest(map()?, query.from.at, |entity| wanted(entity) && Some(entity.id) != except)
                    .map(Vec::from_iter)
            }
        };
        let mut found = found.map_err(cause)?;
        let depth = |entity: &Entity| {
            std::iter::successors(Some(*entity), |it| snapshot.get(it.parent?.id())).count()
        };
        found.sort_by_cached_key(|entity| {
            ((query.what == "view_of").then(|| depth(entity)), names.of(entity.tag))
        });
        let describe = |entity: &Entity| {
            let (name, map, at) =
                (names.of(entity.tag), names.of_map(entity.map), entity.position.map(exact));
            let mut described = json!({ "name": name, "kind": entity.kind.name(), "map": map, "at": at });
            if entity.z != 0.0 {
                described["z"] = exact(entity.z);
            }
            if entity.facing != 0.0 {
                described["facing"] = exact(entity.facing);
            }
            described
        };
        Ok(("entities", found.iter().map(describe).collect()))
    }
}
