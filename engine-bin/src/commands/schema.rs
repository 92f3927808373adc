//! The JSON Schema of scenario files, from the keys that the reader uses.

use ninegrid::{Domain, EntityKind};
use serde_json::{Map, Value, json};

use crate::input::calls;
use crate::input::keys::{self, Key, MAX_COORDINATE, MAX_ENTITIES, Shape};

fn number(low: &str, least: f32, most: f32) -> Value {
    json!({ "type": "number", low: least, "maximum": most })
}

fn of_shape(shape: Shape, domain: Option<Domain>) -> Value {
    let coordinate = number("minimum", -MAX_COORDINATE, MAX_COORDINATE);
    let coordinates =
        |count| json!({ "type": "array", "items": coordinate, "minItems": count, "maxItems": count });
    match shape {
        Shape::Flag => json!({ "type": "boolean" }),
        Shape::Number => match domain {
            Some(Domain::Length) => number("minimum", 0.0, MAX_COORDINATE),
            Some(Domain::Size) => number("exclusiveMinimum", 0.0, MAX_COORDINATE),
            Some(Domain::UpTo(most)) => number("minimum", 0.0, most),
            _ => coordinate,
        },
        Shape::Seconds => json!({ "type": "number", "minimum": 0 }),
        Shape::Reach => {
            let endless = json!({ "type": "number", "minimum": crate::input::ENDLESS });
            json!({ "anyOf": [number("minimum", 0.0, MAX_COORDINATE), endless] })
        }
        Shape::Whole => json!({ "type": "integer", "minimum": 0 }),
        Shape::UpTo(most) => json!({ "type": "integer", "minimum": 0, "maximum": most }),
        Shape::Name => json!({ "type": "string", "minLength": 1 }),
        Shape::Point => coordinates(2),
        Shape::Place => json!({ "type": "array", "items": coordinate, "minItems": 2, "maxItems": 3 }),
        Shape::Grid => {
            let row = json!({ "type": "array", "items": coordinate, "minItems": 2 });
            json!({ "type": ["string", "array"], "minLength": 1, "items": row, "minItems": 2 })
        }
        Shape::Area => coordinates(4),
        Shape::Bytes => json!({ "type": ["string", "array"], "items": of_shape(Shape::UpTo(255), None) }),
        Shape::OneOf(words) => json!({ "enum": words }),
        Shape::ListOf(item) => json!({ "type": "array", "items": of_shape(*item, None) }),
        Shape::Table => json!({ "type": "object" }),
        Shape::Columns => of_table(&Vec::from_iter(keys::of_columns())),
    }
}

fn of_key(key: &Key) -> Value {
    let mut schema = of_shape(key.shape, key.domain);
    match (key.name, key.shape) {
        (_, Shape::Name) => {}
        ("version", _) => schema["const"] = 1.into(),
        ("tick", _) => schema["minimum"] = 1.into(),
        ("tick_rate", _) => schema = number("exclusiveMinimum", 0.0, 1000.0),
        ("count", _) => schema["maximum"] = MAX_ENTITIES.into(),
        ("route_budget", _) => schema["minimum"] = 64.into(),
        ("precision", _) => schema = number("minimum", 1.0 / 1024.0, MAX_COORDINATE),
        ("units_per_metre", _) => schema = number("minimum", 1.0 / 16.0, 4096.0),
        ("threat_switch", _) => schema["minimum"] = 1.into(),
        ("size", Shape::Point) => schema["items"] = of_shape(Shape::Number, Some(Domain::Size)),
        ("radius", _) => schema["minimum"] = 0.into(),
        ("trigger_polygon", _) => schema["not"] = json!({ "minItems": 1, "maxItems": 2 }),
        ("update_rings", _) => {
            schema["items"]["items"] =
                json!([of_shape(Shape::Number, Some(Domain::Length)), { "enum": [1, 2, 4, 8, 16, 32, 64] }])
        }
        _ => {}
    }
    schema["description"] = key.doc.into();
    schema
}

fn of_table(keys: &[Key]) -> Value {
    let has = |name| keys.iter().any(|key| key.name == name && key.shape != Shape::Name);
    let properties = Map::from_iter(keys.iter().map(|key| (key.name.into(), of_key(key))));
    let required = Vec::from_iter(keys.iter().filter(|key| key.required).map(|key| key.name));
    let mut schema = json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
    let only = |needed: &[&str], barred: &[&str]| json!({ "required": needed, "properties": Map::from_iter(barred.iter().map(|&key| (key.into(), false.into()))) });
    if has("count") {
        schema["oneOf"] = json!([only(&["at"], &["count", "area"]), only(&["count", "area"], &["at"])]);
    }
    if has("heights") {
        let of_files =
            Vec::from_iter(keys::TILED_LAYERS.iter().chain(&keys::TILED_TILES).map(|key| key.name));
        let of_files = [
            &of_files[..],
            &[
                "file",
                "navmesh",
                "area_costs",
                "exclude_flags",
                "up",
                "agent_radius",
                "agent_height",
                "max_climb",
            ],
        ]
        .concat();
        schema["oneOf"] = json!([
            only(&["size"], &[&of_files[..], &["heights", "height_scale", "max_slope"]].concat()),
            only(&["heights"], &of_files),
            only(&["file"], &["size", "origin"]),
            only(&["navmesh"], &["size", "origin", "file", "heights"]),
        ]);
    } else if has("origin") {
        schema["oneOf"] = json!([only(&["size"], &["ground"]), only(&["ground"], &["size", "origin"])]);
    }
    if has("path") {
        let both = json!({ "path": { "minItems": 1 }, "wander": { "exclusiveMinimum": 0 } });
        schema["not"] = json!({ "required": ["path", "wander"], "properties": both });
    }
    schema
}

/// A client may ask for any place.
fn drop_bounds(properties: &mut Value, keys: &[&str]) {
    for key in keys {
        let Some(property) = properties.get_mut(key) else { continue };
        let number = if property["type"] == "array" { &mut property["items"] } else { property };
        if let Some(number) = number.as_object_mut() {
            number.retain(|keyword, _| keyword != "minimum" && keyword != "maximum");
        }
    }
}

pub fn schema() -> Value {
    let command = |verb: &str| {
        let mut schema = of_table(&[&[keys::TICK, keys::DO], &calls::keys_of_verb(verb)?[..]].concat());
        schema["properties"]["do"] = json!({ "const": verb });
        if verb.starts_with("advance") {
            drop_bounds(&mut schema["properties"], &["to", "z", "facing", "facings"]);
        }
        Some(schema)
    };
    let mut schema = of_table(keys::TOP);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "ninegrid scenario".into();
    let top = &mut schema["properties"];
    top["map"]["items"] = of_table(&keys::of_declared_map());
    top["kind"]["additionalProperties"] = of_table(&keys::of_kind_table());
    top["command"]["items"] = json!({ "oneOf": Vec::from_iter(calls::commands().filter_map(command)) });
    for kind in [EntityKind::Player, EntityKind::Monster, EntityKind::Object] {
        top[kind.name()]["items"] = of_table(&keys::of_entity(kind));
    }
    schema
}
