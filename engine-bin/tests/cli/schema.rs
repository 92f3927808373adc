//! The schema and the reader, side by side on every key of every table.

use ninegrid::Config;
use ninegrid_cli::input::{Options, Problems, load};
use ninegrid_cli::session::Session;
use serde_json::{Value, json};

use crate::desk::Desk;

/// What the reader refuses because of other values or files, which a schema cannot see.
const BEYOND_A_SCHEMA: [&str; 15] = [
    "as many numbers",
    "numbers for",
    "off the map",
    "this row has",
    "unknown map",
    "unknown kind",
    "No such file",
    "along one axis",
    "half of zone_size",
    "origin + size",
    "must rise",
    "no open",
    "is taken",
    "no table or spawn object",
    "wall tiles",
];

fn probes() -> Vec<Value> {
    let all = json!([
        -2e6,
        -1,
        0,
        0.5,
        1,
        2,
        63,
        64,
        256,
        361,
        1001,
        65536,
        2e6,
        17_000_000,
        5_000_000_000u64,
        true,
        "",
        "zones",
        "y",
        {},
        [],
        [1],
        [64],
        ["a"],
        [0, 0],
        [5, 5],
        [2e6, 1],
        [1, 1, 5, 5],
        [0, 0, 2e6, 1],
        [[5, 2]],
        [[5, 3]],
        [[-1, 2]],
        [[2e6, 2]],
        [[1, 1], [5, 2], [9, 4]],
        [[1, 1, 5, 5]]
    ]);
    all.as_array().unwrap().clone()
}

/// A sound table for this schema, of what it needs and no more.
fn least(schema: &Value) -> Value {
    let needed = [&schema["required"], &schema["oneOf"][0]["required"]]
        .into_iter()
        .filter_map(Value::as_array)
        .flatten();
    let value = |key: &str| match (key, &schema["properties"][key]) {
        ("name", _) if schema["properties"].get("at").or(schema["properties"].get("origin")).is_some() => {
            json!("new")
        }
        ("name" | "observer", _) => json!("a"),
        ("names", _) => json!(["a"]),
        ("bytes", _) => json!("b"),
        ("area", _) => json!([1, 1, 5, 5]),
        (_, it) => match it["type"].as_str() {
            Some("array") => json!([9, 9]),
            Some("string") => json!("b"),
            Some("boolean") => json!(true),
            Some(_) => json!(1),
            None => it.get("const").unwrap_or(&it["enum"][0]).clone(),
        },
    };
    Value::from_iter(needed.filter_map(Value::as_str).map(|key| (key, value(key))))
}

/// The table as it is, without each of its keys, and with each value for each key.
fn variants(schema: &Value, sound: Value) -> Vec<Value> {
    let mut all = vec![sound.clone()];
    for key in schema["properties"].as_object().unwrap().keys().chain([&"unheard_of".into()]) {
        all.push_mut(sound.clone()).as_object_mut().unwrap().remove(key);
        probes().into_iter().for_each(|probe| all.push_mut(sound.clone())[key] = probe);
    }
    all
}

/// Its errors, and whether a command is refused when its tick comes.
fn read(desk: &Desk, scenario: &Value) -> (Vec<String>, bool) {
    let (path, mut problems) =
        (desk.file("w.toml", toml::to_string(scenario).unwrap()).path("w.toml"), Problems::default());
    let read = load(&path, &Options::default(), &mut problems);
    let session = Session::new(read, Config::new().threads(1), &mut problems, |_, _| {});
    let errors =
        problems.drain().map(|problem| problem.render(false)).filter(|text| text.starts_with("error"));
    let is_refused = |mut session: Session| {
        session.has_commands() && session.tick().is_ok() && !session.refusals.is_empty()
    };
    (errors.collect(), session.is_some_and(is_refused))
}

#[test]
fn the_schema_refuses_what_the_reader_refuses_and_nothing_that_works() {
    let desk = Desk::new();
    let schema: Value = serde_json::from_str(&desk.run("schema").ok().out).unwrap();
    let (mut compiler, mut compiled) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:scenario", schema.clone()).unwrap();
    let index = compiler.compile("urn:scenario", &mut compiled).unwrap();

    let world = json!({
        "map": [{ "name": "m", "size": [99, 99] }],
        "player": [{ "name": "a", "at": [1, 1] }],
        "object": [{ "name": "b", "at": [2, 2] }],
    });
    let with = |key: &str, value: Value| {
        let mut world = if key == "map" { json!({}) } else { world.clone() };
        world[key] = value;
        world
    };
    let (top, mut scenarios) = (&schema["properties"], variants(&schema, json!({})));
    let commands =
        top["command"]["items"]["oneOf"].as_array().unwrap().iter().map(|table| ("command", table));
    for (key, table) in ["map", "player", "monster", "object"]
        .map(|key| (key, &top[key]["items"]))
        .into_iter()
        .chain(commands)
    {
        // These have the keys of the tables, and the same reader.
        let verb = table["properties"]["do"]["const"].as_str().unwrap_or_default();
        let most = if verb.starts_with("spawn_") { 250 } else { usize::MAX };
        scenarios
            .extend(variants(table, least(table)).into_iter().take(most).map(|it| with(key, json!([it]))));
    }
    scenarios.extend(
        variants(&top["kind"]["additionalProperties"], json!({}))
            .into_iter()
            .map(|it| with("kind", json!({ "k": it }))),
    );
    scenarios.push(with("monster", json!([{ "name": "c", "at": [1, 1], "path": [[2, 2]], "wander": 1 }])));
    scenarios.push(with("monster", json!([{ "name": "c", "count": 17_000_000, "area": [1, 1, 5, 5] }])));

    let (mut disagreements, mut verdicts) = (Vec::new(), [0, 0]);
    for scenario in scenarios {
        let (is_valid, (errors, is_refused)) =
            (compiled.validate(&scenario, index).is_ok(), read(&desk, &scenario));
        let is_missed = errors.iter().any(|error| !BEYOND_A_SCHEMA.iter().any(|cause| error.contains(cause)));
        if is_valid && is_missed || !is_valid && errors.is_empty() && !is_refused {
            disagreements
                .push(format!("{scenario}: {:?}", errors.first().and_then(|error| error.lines().next())));
        }
        verdicts[usize::from(is_valid)] += 1;
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert!(verdicts[0] > 5000 && verdicts[1] > 1000, "{verdicts:?}");
}
