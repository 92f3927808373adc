//! The JSON Schema of scenario files, from the keys that the reader uses.

use ninegrid::EntityKind;
use serde_json::{Map, Value, json};

use crate::input::keys::{self, Key, Shape};

fn of_shape(shape: Shape) -> Value {
    let numbers = |count| json!({ "type": "array", "items": { "type": "number" }, "minItems": count, "maxItems": count });
    match shape {
        Shape::Flag => json!({ "type": "boolean" }),
        Shape::Number => json!({ "type": "number" }),
        Shape::Seconds => json!({ "type": "number", "minimum": 0 }),
        Shape::Whole => json!({ "type": "integer", "minimum": 0 }),
        Shape::UpTo(most) => json!({ "type": "integer", "minimum": 0, "maximum": most }),
        Shape::Name => json!({ "type": "string", "minLength": 1 }),
        Shape::Point => numbers(2),
        Shape::Area => numbers(4),
        Shape::OneOf(words) => json!({ "enum": words }),
        Shape::ListOf(item) => json!({ "type": "array", "items": of_shape(*item) }),
        Shape::Table | Shape::Columns => json!({ "type": "object" }),
    }
}

fn of_table(keys: &[Key]) -> Value {
    let property = |key: &Key| {
        let mut schema = of_shape(key.shape);
        schema["description"] = key.doc.into();
        (key.name.to_owned(), schema)
    };
    let required: Vec<_> = keys.iter().filter(|key| key.required).map(|key| key.name).collect();
    json!({ "type": "object", "properties": keys.iter().map(property).collect::<Map<_, _>>(), "required": required, "additionalProperties": false })
}

pub fn schema() -> Value {
    let command = |&verb: &&str| {
        let mut schema = of_table(&[&[keys::TICK, keys::DO], &keys::of_command(verb)?[..]].concat());
        schema["properties"]["do"] = json!({ "const": verb });
        schema["properties"]["tick"]["minimum"] = 1.into();
        Some(schema)
    };
    let mut schema = of_table(keys::TOP);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "ninegrid scenario".into();
    let top = &mut schema["properties"];
    top["map"]["items"] = of_table(&keys::of_declared_map());
    top["kind"]["additionalProperties"] = of_table(&keys::of_kind_table());
    top["command"]["items"] =
        json!({ "oneOf": keys::COMMANDS.iter().filter_map(command).collect::<Vec<_>>() });
    for kind in [EntityKind::Player, EntityKind::Monster, EntityKind::Object] {
        top[kind.name()]["items"] = of_table(&keys::of_entity(kind));
    }
    schema
}
