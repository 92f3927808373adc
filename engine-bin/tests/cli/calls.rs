//! What follows from the library's tables of commands and questions. `NINEGRID_GENERATE=1` writes the manual's anew.

use ninegrid::calls::{Argument, COMMANDS, Sort};
use ninegrid::{Aspect, Config, Engine, EntityDef, Force, MapDef, Pose, Replay, Up};
use ninegrid_cli::input::calls::{VERBS, Verb};
use serde_json::json;

use crate::desk::{Desk, FIELD, finish, in_package};

const OUR_OWN: &str = "\
| `spawn_player`, `spawn_monster`, `spawn_object` | its [settings](settings.md#every-entity) | Adds an entity. |
| `set` | `name`, any settings, (`unset`) | Changes settings. `unset` lists those that go back to following the map's or another setting. |
| `add_map` | its [settings](settings.md#maps), (`ground`) | Adds a map. `ground` names a declared map whose size, units and ground it shares. |
| `move_many` | `names`, `to`, (`facings`) | Makes many moves, or none if any is refused. `to` is one flat list, with two numbers for each name or three. |
| `advance_many` | the same | Does `advance` for many, or for none if any is refused. |
";

fn row(verb: &Verb) -> String {
    let keys = |required: bool| {
        let keys = verb.keys.iter().filter(|key| key.required == required);
        Vec::from_iter(keys.map(|key| format!("`{}`", key.name)))
    };
    let mut listed = keys(true);
    if !keys(false).is_empty() {
        listed.push(format!("({})", keys(false).join(", ")));
    }
    let answer = verb.answer_key.map_or(String::new(), |key| format!(" `{key}` |"));
    // The page says that once for all.
    let summary =
        verb.call.summary().replace(", as of the latest tick", "").replace(" as of the latest tick", "");
    format!("| `{}` | {} |{answer} {summary} |\n", verb.name, listed.join(", "))
}

/// The table that has this head.
fn keep_current(page: &str, head: &str, rows: &str) {
    let path = in_package(page);
    let old = std::fs::read_to_string(&path).unwrap();
    let (before, rest) = old.split_once(head).unwrap();
    let after = rest.strip_prefix('\n').unwrap_or_else(|| rest.split_once("\n\n").unwrap().1);
    let new = format!("{before}{head}{rows}\n{after}");
    if new != old {
        assert!(
            std::env::var_os("NINEGRID_GENERATE").is_some(),
            "{page} is stale; run this with NINEGRID_GENERATE=1"
        );
        std::fs::write(path, new).unwrap();
    }
}

#[test]
fn each_table_of_the_manual_is_current() {
    let rows = |of_queries: bool| {
        String::from_iter(VERBS.iter().filter(|verb| verb.answer_key.is_some() == of_queries).map(row))
    };
    let commands = format!("{OUR_OWN}{}", rows(false));
    keep_current("../docs/calls.md", "| `do` | keys | what it does |\n|---|---|---|\n", &commands);
    keep_current(
        "../docs/calls.md",
        "| query | keys | the pipe's answer | what it gives |\n|---|---|---|---|\n",
        &rows(true),
    );
}

#[test]
fn no_two_fields_of_an_entry_share_a_key() {
    for verb in VERBS.iter() {
        let mut names = vec!["tick", "do"];
        for key in &verb.keys {
            assert!(!names.contains(&key.name), "`{}` has two keys `{}`", verb.name, key.name);
            names.push(key.name);
        }
    }
}

/// A replay has z up, so a place that was recorded as the host gave it would be off the map, or elsewhere on it.
#[test]
fn every_command_with_a_place_is_replayed_as_it_was_given_with_y_up() {
    let mut replayed = Vec::new();
    for call in COMMANDS {
        if !call.fields.iter().any(|field| matches!(field.sort, Sort::Pose | Sort::Place | Sort::Point3)) {
            continue;
        }
        let mut engine = Engine::new(Config::new().up(Up::Y).record(10.0).threads(1)).unwrap();
        let map = engine.add_map(MapDef::new([50.0, 50.0])).unwrap();
        let monster =
            engine.spawn_monster(map, [5.0, 5.0], EntityDef::new().chase(true).hears(true)).unwrap();
        let player = engine.spawn_player(map, [30.0, 30.0], EntityDef::new()).unwrap();
        engine.tick().unwrap();

        let mut entities = [monster, player].into_iter().cycle();
        let place = [7.0, 300.0, 9.0];
        let arguments = call.fields.iter().map(|field| {
            Some(match field.sort {
                Sort::Entity => Argument::Entity(entities.next()?),
                Sort::Map => Argument::Map(map),
                Sort::Pose => Argument::Pose(Pose::new(place)),
                Sort::Place => Argument::Place(Pose::new(place)),
                Sort::Point => Argument::Point([7.0, 9.0]),
                Sort::Point3 => Argument::Point3(place),
                Sort::Area => Argument::Area([1.0, 1.0, 3.0, 3.0]),
                Sort::Length => Argument::Length(1.0),
                Sort::Number => Argument::Number(1.0),
                Sort::Seconds => Argument::Seconds(1.0),
                Sort::Flag => Argument::Flag(true),
                Sort::Whole => Argument::Whole(1),
                Sort::Byte => Argument::Byte(1),
                Sort::Bytes => Argument::Bytes(vec![1]),
                Sort::Force => Argument::Force(Force::Show),
                Sort::Aspect => Argument::Aspect(Aspect::Sight),
                Sort::Filter => return None,
            })
        });
        let command = ninegrid::calls::command(call, arguments).unwrap();
        engine.apply(command).unwrap_or_else(|error| panic!("{}: {error}", call.name));
        engine.tick().unwrap();

        let mut recording = Vec::new();
        engine.save_recording(&mut recording).unwrap();
        let (mut twin, mut replay) =
            Replay::open(&recording, Config::new(), |tag| tag, |_| Err("a ground".into())).unwrap();
        for _ in 0..2 {
            replay.tick(&mut twin).unwrap_or_else(|error| panic!("{}: {error}", call.name));
        }
        let places = |engine: &Engine| {
            Vec::from_iter(engine.snapshots().latest().entities().map(|it| (it.position, it.z)))
        };
        assert_eq!(places(&twin), places(&engine), "{}", call.name);
        replayed.push(call.name);
    }
    assert!(["Move", "Push", "Walk", "Attach", "Noise"].iter().all(|name| replayed.contains(name)));
}

#[test]
fn the_pipe_refuses_in_its_own_keys_and_names() {
    let cases = [
        (json!({ "do": "forget", "name": "rat", "subject": 2 }), "`subject` must be a name"),
        (json!({ "do": "attach", "name": "rat" }), "`attach` needs `to`"),
        (
            json!({ "do": "force", "observer": "ada", "subject": "rat", "view": "shew" }),
            "`view` must be one of",
        ),
        (json!({ "do": "remove_map" }), "`remove_map` needs `name`"),
        (
            json!({ "do": "line_of_sight", "from": [1, 1], "to": [2, 2], "to_z": "up" }),
            "`to_z` must be a finite number",
        ),
        (json!({ "do": "inside", "area": [0, 0, 9, 9], "except": "bat" }), "no entity `bat`"),
        (json!({ "do": "within_cone", "at": [1, 1], "facing": 0, "radius": 5 }), "needs `fov`"),
    ];
    let input = String::from_iter(cases.iter().map(|(line, _)| format!("{line}\n")));
    let desk = Desk::new();
    desk.file("w.toml", format!("{FIELD}[[monster]]\nname = \"rat\"\nat = [1, 1]\n"));
    let replies = finish(&mut desk.ninegrid("pipe w.toml"), input.as_bytes()).fails(1, &[]).json();
    assert_eq!(replies.len(), cases.len());
    for (reply, (_, words)) in replies.iter().zip(cases) {
        assert!(reply["reason"].as_str().unwrap().contains(words), "{reply}");
    }
}
