//! What a client is told through the command line, from the scenarios in `tests/clients`.

use serde_json::json;

use crate::desk::{Desk, finish, in_package};

fn desk(name: &str) -> Desk {
    let desk = Desk::new();
    desk.file(
        "w.toml",
        std::fs::read(in_package("tests/clients").join(name).with_extension("toml")).unwrap(),
    );
    desk
}

#[test]
fn a_gunner_and_a_hound_sail_with_their_ship() {
    for (name, last_place) in
        [("cannon-on-a-ship", "40,ada,sea,32,50"), ("pet-on-a-ship", "40,hound,sea,31,50")]
    {
        let places = desk(name).run("run w.toml --verify --positions -").ok().out;
        assert!(places.lines().any(|row| row == last_place), "{places}");
    }
}

#[test]
fn turning_is_an_update_and_events_carry_the_pose() {
    let events = desk("turning").run("run w.toml --verify --moves --events -").ok().json();
    let of_ada = Vec::from_iter(events.into_iter().filter(|event| event["observer"] == "ada"));
    let event = |tick, name, subject, at: [u32; 2], facing| json!({ "tick": tick, "event": name, "observer": "ada", "subject": subject, "at": at, "z": 0, "facing": facing });
    assert_eq!([&of_ada[1]["at"], &of_ada[1]["facing"]], [&json!([55, 53]), &json!(0)]);
    assert_eq!(
        of_ada[2..],
        [event(5, "moved", "keeper", [50, 50], 180), event(10, "moved", "bo", [55, 53], 180)]
    );
}

#[test]
fn the_pipe_resends_and_lists_parents_first() {
    let lines = [
        r#"{"do":"attach","name":"bo","to":"keeper"}"#,
        r#"{"do":"tick"}"#,
        r#"{"do":"resend","name":"ada"}"#,
        r#"{"do":"move","name":"keeper","to":[51,50],"facing":270}"#,
        r#"{"do":"tick"}"#,
        r#"{"do":"view_of","name":"ada"}"#,
    ];
    let events =
        finish(&mut desk("turning").ninegrid("pipe w.toml"), lines.join("\n").as_bytes()).ok().json();
    let resent = events
        .iter()
        .filter(|event| event["reason"] == "resend")
        .map(|it| json!([it["subject"], it["facing"]]));
    assert_eq!(Vec::from_iter(resent), [json!(["keeper", -90]), json!(["bo", 0])]);
    let view = &events[events.len() - 1]["entities"];
    assert_eq!([&view[0]["name"], &view[1]["name"]], ["keeper", "bo"]);
}
