//! `ninegrid pipe`

use serde_json::{Value, json};

use crate::desk::{BINARY, Desk, FIELD, finish, in_package};

fn lines(commands: &[Value]) -> Vec<u8> {
    commands.iter().map(|command| format!("{command}\r\n")).collect::<String>().into()
}

#[test]
fn bad_lines_are_refused_by_number_and_the_stream_goes_on() {
    let long = format!("{{\"do\":\"despawn\",\"name\":\"{}\"}}", "x".repeat(1 << 20));
    let input = [
        &b"{oops\n\n\xFF\n{\"do\":\"despawn\",\"name\":\"nobody\"}\n{\"do\":\"tick\",\"tick\":1}\n"[..],
        long.as_bytes(),
        b"\n{\"do\":\"tick\"}",
    ]
    .concat();
    let replies =
        finish(&mut Desk::new().file("w.toml", FIELD).ninegrid("pipe w.toml"), &input).fails(1, &[]).json();
    let expected = [
        (1, "not valid JSON"),
        (3, "not UTF-8"),
        (4, "no entity `nobody`"),
        (5, "unknown key `tick`"),
        (6, "1 MiB"),
    ];
    for (reply, (line, reason)) in replies.iter().zip(expected) {
        assert!(
            reply["event"] == "refused"
                && reply["line"] == line
                && reply["reason"].as_str().unwrap().contains(reason),
            "{reply}"
        );
    }
    assert_eq!(replies[5..], [json!({ "tick": 1, "event": "tick" })]);
}

#[test]
fn queries_answer_for_the_latest_tick() {
    let desk = Desk::new();
    desk.file("w.toml", format!("{FIELD}walls = [[50, 0, 51, 99]]\n[[monster]]\nname = \"guard\"\nat = [10, 10]\n[[player]]\nname = \"ada\"\nat = [15, 10]\npath = [[19, 10]]\n[[player]]\nname = \"bo\"\nat = [30, 10]\n"));
    let input = lines(&[
        json!({ "do": "tick" }),
        json!({ "do": "move", "name": "ada", "to": [90, 90] }),
        json!({ "do": "viewers_of", "name": "guard" }),
        json!({ "do": "view_of", "name": "bo" }),
        json!({ "do": "spotted_by", "name": "guard" }),
        json!({ "do": "within", "at": [10, 10], "radius": 20, "only": "player" }),
        json!({ "do": "inside", "area": [0, 0, 20, 20] }),
        json!({ "do": "nearest", "at": [30, 10], "except": "bo" }),
        json!({ "do": "line_of_sight", "from": [1, 1], "to": [60, 1] }),
        json!({ "do": "route", "from": [1, 1], "to": [9.1, 1] }),
    ]);
    let answers: Vec<_> = finish(&mut desk.ninegrid("pipe w.toml"), &input)
        .ok()
        .json()
        .into_iter()
        .filter(|reply| reply["event"] == "answer")
        .collect();
    let names = |answer: &Value| {
        answer["entities"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entity| entity["name"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        answers[..6].iter().map(names).collect::<Vec<_>>(),
        ["ada bo", "ada guard", "ada", "ada bo", "ada guard", "ada"]
    );
    assert_eq!(
        answers[5]["entities"][0],
        json!({ "name": "ada", "kind": "player", "map": "field", "at": [15.25, 10] })
    );
    assert_eq!((&answers[6]["clear"], &answers[7]["route"]), (&json!(false), &json!([[9.1, 1]])));
}

#[test]
fn a_record_replays_to_the_same_events() {
    let (desk, mut commands) = (Desk::new(), Vec::new());
    for round in 0..450 {
        commands.extend(match round {
            3 => vec![json!({ "do": "add_map", "name": "cave", "size": [30, 30] }), json!({ "do": "spawn_monster", "name": "bat", "map": "cave", "count": 9, "area": [0, 0, 30, 30], "wander": 9 })],
            5 => vec![json!({ "do": "move", "name": "trader", "map": "cave", "to": [15.1, 15] }), json!({ "do": "remove_map", "name": "cave" })],
            430 => vec![json!({ "do": "despawn", "name": "trader" }), json!({ "do": "remove_map", "name": "cave" }), json!({ "do": "spawn_player", "name": "bat-1", "at": [96, 79] })],
            _ => vec![],
        });
        commands.push(json!({ "do": "tick" }));
    }
    let mut live =
        finish(&mut desk.ninegrid("pipe camp.toml --seed 7 --record log.jsonl"), &lines(&commands))
            .fails(1, &[])
            .json();
    assert_eq!(live.iter().filter(|reply| reply["event"] == "refused").count(), 1);
    live.retain(|reply| reply["event"] != "tick" && reply["event"] != "refused");
    assert!(live.len() > 50 && live.last().unwrap()["tick"] == 431);
    assert_eq!(desk.run("run camp.toml --commands log.jsonl --events -").ok().json(), live);
}

#[test]
fn the_python_client_runs() {
    let desk = Desk::new();
    if desk.command("python3").arg("--version").output().is_err() && std::env::var_os("CI").is_none() {
        return eprintln!("skipped: there is no python3");
    }
    let ran = finish(
        desk.command("python3")
            .arg(in_package("../docs/examples/pipe_client.py"))
            .args([BINARY, "camp.toml"]),
        b"",
    )
    .ok();
    assert_eq!(
        ran.out.lines().collect::<Vec<_>>(),
        ["tick 15: rat spotted ada", "tick 26: rat lost ada", "ada was sent 30 frames", "ada sees ['rat']"]
    );
}

#[test]
fn many_moves_are_all_made_or_none_and_a_log_has_them() {
    let desk = Desk::new();
    desk.file("field.toml", FIELD);
    let many = |names, to| json!({ "do": "move_many", "names": names, "to": to });
    let input = lines(&[
        json!({ "do": "spawn_player", "name": "ada", "at": [1, 1] }),
        json!({ "do": "spawn_player", "name": "b\"o", "at": [90, 90] }),
        many(json!(["ada"]), json!([2, 2])),
        json!({ "do": "move_many", "names": ["b\"o"], "to": [3, 3, 1], "facings": [90] }),
        many(json!(["ada", "cy"]), json!([9, 9, 9, 9])),
        many(json!(["ada", "ada"]), json!([9, 9, -1, 9])),
        many(json!(["ada"]), json!([9])),
        json!({ "do": "move_many", "names": ["ada"], "to": [9, 9], "facings": null }),
        json!({ "do": "tick" }),
    ]);
    let told = finish(&mut desk.ninegrid("pipe field.toml --record log"), &input).json();
    let kinds = Vec::from_iter(told[..4].iter().map(|line| line["kind"].as_str().unwrap()));
    assert_eq!(kinds, ["unknown_entity", "off_map", "malformed", "malformed"]);
    assert_eq!(told[2]["reason"], "`to` must have 2 or 3 numbers for 1 name, not 1");
    assert_eq!([&told[4]["z"], &told[4]["facing"], &told[5]["at"]], [&json!(1), &json!(90), &json!([2, 2])]);
    assert_eq!(desk.run("run field.toml --commands log --events -").ok().json(), told[4..6]);
}

#[test]
fn the_pipe_tells_of_an_entity_a_wall_and_a_verdict() {
    let input = lines(&[
        json!({ "do": "spawn_player", "name": "ada", "at": [1, 1] }),
        json!({ "do": "spawn_monster", "name": "rat", "at": [9, 1], "chase": true }),
        json!({ "do": "wall", "area": [50, 50, 52, 52], "blocked": true }),
        json!({ "do": "set_data", "name": "rat", "slot": 1, "bytes": "é" }),
        json!({ "do": "tick" }),
        json!({ "do": "get", "name": "rat" }),
        json!({ "do": "in_wall", "at": [51, 51] }),
        json!({ "do": "explain", "observer": "rat", "subject": "ada" }),
        json!({ "do": "data_of", "name": "rat", "slot": 1 }),
        json!({ "do": "known_as", "name": "ada", "frame_id": 1 }),
    ]);
    let desk = Desk::new();
    let told = finish(&mut desk.file("field.toml", FIELD).ninegrid("pipe field.toml"), &input).ok().json();
    let [.., get, in_wall, explain, data, known] = &told[..] else { panic!("{told:?}") };
    assert_eq!([&get["entity"]["state"], &get["entity"]["target"]], ["fighting", "ada"]);
    assert_eq!([&in_wall["in_wall"], &explain["verdict"], &explain["findings"][0]["holds"]], [true; 3]);
    assert_eq!([&data["bytes"], &known["entities"][0]["name"]], [&json!([0xC3, 0xA9]), &json!("rat")]);
}

#[test]
fn refusals_have_a_kind_and_a_failed_tick_has_a_line() {
    let spawn = |name, at| json!({ "do": "spawn_player", "name": name, "at": at });
    let input = lines(&[
        spawn("ada", [1, 1]),
        spawn("ada", [1, 1]),
        spawn("bo", [-1, 1]),
        json!({ "do": "dance" }),
        json!({ "do": "despawn", "name": "bo" }),
        json!({ "do": "remove_map", "name": "cave" }),
        json!({ "do": "remove_map", "name": "field" }),
        json!({ "do": "set", "name": "ada", "radius": 1 }),
        json!({ "do": "add_map", "name": "cave", "size": [0, 1] }),
        spawn("bo", [1, 1]),
        json!({ "do": "tick" }),
    ]);
    let pipe = Desk::new();
    pipe.file("w.toml", format!("{FIELD}[[monster]]\nname = \"guard\"\nat = [1, 1]\n"));
    let mut broken = pipe.ninegrid("pipe w.toml --verify");
    let replies =
        finish(broken.env("NINEGRID_PLANTED_FAULT", "DropMark"), &input).fails(1, &["verification"]).json();
    assert_eq!(
        Vec::from_iter(replies.iter().map(|reply| reply["kind"].as_str().unwrap())).join(" "),
        "name_taken off_map malformed unknown_entity unknown_map not_now wrong_kind invalid_value mismatch"
    );
    assert_eq!((&replies[8]["event"], &replies[8]["tick"]), (&json!("failed"), &json!(1)));
}

#[test]
fn a_setting_that_is_unset_follows_its_default_again() {
    let input = lines(&[
        json!({ "do": "spawn_player", "name": "ada", "at": [1, 1], "sees": [5] }),
        json!({ "do": "spawn_object", "name": "chest", "at": [2, 1] }),
        json!({ "do": "set", "name": "ada", "sees": [1], "unset": ["sees"] }),
        json!({ "do": "set", "name": "ada", "unset": ["speed"] }),
        json!({ "do": "tick" }),
        json!({ "do": "set", "name": "ada", "unset": ["sees", "view_radius"] }),
        json!({ "do": "tick" }),
    ]);
    let replies = finish(&mut Desk::new().file("w.toml", FIELD).ninegrid("pipe w.toml"), &input).json();
    assert_eq!(
        Vec::from_iter(replies.iter().map(|reply| reply["event"].as_str().unwrap())),
        ["refused", "refused", "tick", "appear", "tick"]
    );
}
