//! The entities of a recording: their places, states and settings.

use std::collections::{HashMap, HashSet};

use ninegrid::{Config, Engine, Entity, EntityDef, EntityId, MapDef, Result, Value};
use serde::Serialize;
use serde_json::json;

use super::findings::Reach;
use super::maps::Maps;
use super::timeline::{Moment, Table, Timeline};
use crate::input::Catalog;
use crate::session::Session;

/// From when it holds; and x and y of each corner of a route, or the index and threat of each subject.
type List = (Moment, Vec<f32>);

/// Returns how many numbers were added.
fn set_list(lists: &mut Vec<List>, now: Moment, list: Vec<f32>) -> usize {
    if lists.last().map_or(&[][..], |it| &it.1) == list { 0 } else { 1 + lists.push_mut((now, list)).1.len() }
}

/// Name, kind, last moment, places, states, routes and threats.
#[derive(Serialize)]
struct EntityRecord(String, u8, Moment, Timeline, Timeline, Vec<List>, Vec<List>);

#[derive(Default, Serialize)]
pub struct Entities {
    #[serde(rename = "entities")]
    records: Vec<EntityRecord>,
    /// Each is a JSON object. The first three are the defaults of each kind, and the rest say how they differ.
    settings: Table<String>,
    #[serde(skip)]
    defaults: Vec<EntityDef>,
    #[serde(skip)]
    pub reaches: HashMap<EntityId, Reach>,
    /// The index of its record, and of its settings.
    #[serde(skip)]
    indexes: HashMap<EntityId, (u32, Option<u32>)>,
    /// The record that each tag last stood for, and whether that was on a map of the recording then, or a tick before.
    #[serde(skip)]
    by_tag: HashMap<u64, (u32, [bool; 2])>,
}

fn to_json(value: &Value) -> serde_json::Value {
    // Through text, so that 0.3 does not become 0.30000001192092896.
    let short = |number: f32| json!(number.to_string().parse::<f64>().unwrap_or_default());
    match value {
        &Value::Number(number) if number.is_infinite() => json!("unlimited"),
        &Value::Number(number) if f64::from(number as f32) == number => short(number as f32),
        Value::Number(number) => json!(number),
        Value::Flag(flag) => json!(flag),
        Value::Whole(whole) => json!(whole.to_string()),
        Value::Set(members) => json!(members),
        Value::Waypoints(poses) => {
            poses.iter().map(|it| json!(Vec::from_iter(it.at.into_iter().chain(it.z).map(short)))).collect()
        }
        Value::Points(points) => points.iter().map(|point| json!(point.map(short))).collect(),
        _ => serde_json::Value::Null,
    }
}

/// Those that are not as in `defaults`, nor part of its state.
fn differences(def: &EntityDef, defaults: &EntityDef, catalog: &Catalog) -> String {
    let differ = def.settings().filter(|(setting, value)| {
        !["tag", "z", "facing"].contains(&setting.key()) && defaults.get(setting.key()) != Some(value)
    });
    let shown = |key, value: &Value| match *value {
        Value::Whole(pack)
            if key == "pack"
                && let Some(name) = catalog.pack_name(pack) =>
        {
            json!(name)
        }
        _ => to_json(value),
    };
    serde_json::Value::from_iter(differ.map(|(setting, value)| (setting.key(), shown(setting.key(), value))))
        .to_string()
}

impl Entities {
    pub fn new() -> Result<Self> {
        let (mut entities, mut engine) = (Self::default(), Engine::new(Config::new().threads(1))?);
        let map = engine.add_map(MapDef::new([1.0; 2]))?;
        for spawn in [Engine::spawn_player, Engine::spawn_monster, Engine::spawn_object] {
            let id = spawn(&mut engine, map, [0.0f32; 2], EntityDef::new())?;
            let defaults = entities.defaults.push_mut(engine.entity_def(id)?);
            entities.settings.index_of(differences(defaults, &EntityDef::new(), &Catalog::default()));
        }
        Ok(entities)
    }

    pub fn index_of(&self, tag: u64) -> Option<u32> {
        self.by_tag.get(&tag).map(|&(index, _)| index)
    }

    /// Only if it is on a map of the recording; or, for an event that ends something, was a tick before.
    pub fn index_if_kept(&self, tag: u64, is_end: bool) -> Option<u32> {
        let &(index, [now, before]) = self.by_tag.get(&tag)?;
        if now || is_end && before { Some(index) } else { None }
    }

    /// Returns how many numbers were added.
    pub fn record(
        &mut self,
        now: Moment,
        entities: &[Entity],
        session: &Session,
        maps: &Maps,
    ) -> Result<usize> {
        let (engine, mut numbers) = (&session.engine, 0);
        for entity in entities {
            if self.indexes.contains_key(&entity.id) {
                continue;
            }
            // The tag may have been another's, who was recorded.
            self.by_tag.remove(&entity.tag);
            if maps.keeps(entity.map) {
                let (index, name) = (self.records.len() as u32, session.names.of(entity.tag).into());
                self.indexes.insert(entity.id, (index, None));
                self.by_tag.insert(entity.tag, (index, [false; 2]));
                self.records.push(EntityRecord(
                    name,
                    entity.kind as u8,
                    now,
                    Timeline::default(),
                    Timeline::default(),
                    Vec::new(),
                    Vec::new(),
                ));
                numbers += 4;
            }
        }
        // Elsewhere, a straight way needs no drawing.
        let has_ground = |map| engine.map_info(map).is_ok_and(|info| info.ground.is_some());
        let edited = HashSet::<EntityId>::from_iter(
            session
                .edited
                .iter()
                .filter(|name| session.names.is_taken(name))
                .filter_map(|name| session.names.entity(name).ok()),
        );
        for entity in entities {
            // One that a save holds may have been removed for the coming tick.
            let (Some(&(index, settings)), Ok(info)) =
                (self.indexes.get(&entity.id), engine.entity_info(entity.id))
            else {
                continue;
            };
            let settings = match settings.filter(|_| !edited.contains(&entity.id)) {
                Some(known) => known,
                None => {
                    let def = engine.entity_def(entity.id)?;
                    let text = differences(&def, &self.defaults[entity.kind as usize], &session.catalog);
                    self.reaches.insert(entity.id, Reach::of(&def));
                    let (size, count) = (text.len(), self.settings.len());
                    let settings = self.settings.index_of(text);
                    numbers += (self.settings.len() - count) * size / super::BYTES_PER_NUMBER;
                    self.indexes.insert(entity.id, (index, Some(settings)));
                    settings
                }
            };
            self.by_tag.entry(entity.tag).and_modify(|(_, kept)| *kept = [maps.keeps(entity.map), kept[0]]);
            let [target, parent] = [info.target, info.parent].map(|other| {
                other.and_then(|other| self.index_of(other.tag())).map_or(-1.0, |index| index as f32)
            });
            let (map, reach) = (
                maps.index_of(entity.map).map_or(-1.0, |map| map as f32),
                info.radius.or(info.view_radius).unwrap_or(0.0),
            );
            let ([column, row], [x, y]) =
                (info.zone.unwrap_or_default().map(|along| along as f32), entity.position);
            let leader =
                info.leader.and_then(|it| self.index_of(it.tag())).map_or(-1.0, |index| index as f32);
            let threat = engine.threat_of(entity.id)?.into_iter();
            let threat = threat
                .filter_map(|(it, threat)| Some([self.index_of(it.tag())? as f32, threat.min(1e30) as f32]));
            let threat = Vec::from_iter(threat.flatten());
            let EntityRecord(_, _, last, places, states, routes, threats) = &mut self.records[index as usize];
            *last = now;
            let corners = Some(engine.route_of(entity.id)?)
                .filter(|corners| corners.len() > 1 || has_ground(entity.map));
            let route = Vec::from_iter(
                corners
                    .into_iter()
                    .flatten()
                    .flat_map(|[x, y, _]| [x, y])
                    .map(|along| (along * 10.0).round() / 10.0),
            );
            numbers += set_list(routes, now, route) + set_list(threats, now, threat);
            numbers += places.set(now, &[x, y, entity.z]) * 7 / 8;
            let state = info.state as u8 as f32;
            let hold = f32::from(u8::from(info.is_held) + u8::from(info.is_stunned));
            numbers += states.set(
                now,
                &[
                    map,
                    reach,
                    info.facing.round(),
                    target,
                    parent,
                    column,
                    row,
                    settings as f32,
                    state,
                    hold,
                    leader,
                ],
            ) / 2;
        }
        Ok(numbers)
    }
}
