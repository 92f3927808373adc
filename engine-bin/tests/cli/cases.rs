//! Small scenarios that each show one rule, beside their events.

use serde_json::json;

use crate::compatibility::check_folder;
use crate::desk::{Desk, FIELD, finish, in_package};

#[test]
fn every_case_gives_its_events() {
    check_folder("tests/cases", 18, |_| true);
}

#[test]
fn the_bridge_sample_does_what_it_says() {
    let mut command = Desk::new().ninegrid("run --verify");
    let out = finish(command.current_dir(in_package("scenarios")).arg("bridge.toml"), b"").ok().out;
    let alerts = [
        "archer suspects knight",
        "archer spotted knight",
        "knight entered trap",
        "knight exited trap (range)",
    ];
    assert!(alerts.iter().all(|alert| out.contains(alert)) && !out.contains("patrol"), "{out}");
}

#[test]
fn heights_and_layers_reach_positions_and_queries() {
    let desk = Desk::new();
    desk.file("w.toml", format!("{FIELD}[[player]]\nname = \"ada\"\nat = [5, 5]\nz = 4\nlayers = [2]\n[[object]]\nname = \"box\"\nat = [5, 5]\n"));
    assert_eq!(desk.spawned("w.toml"), ["ada,field,5,5", "box,field,5,5"]);
    assert_eq!(desk.spawned("w.toml --with-z"), ["ada,field,5,5,4", "box,field,5,5,0"]);
    let lines = [
        r#"{"do":"tick"}"#,
        r#"{"do":"within","at":[5,5],"z":5,"radius":1}"#,
        r#"{"do":"inside","area":[0,0,9,9],"layer":0}"#,
    ];
    let answers = finish(&mut desk.ninegrid("pipe w.toml"), lines.join("\n").as_bytes()).ok().json();
    assert_eq!(
        answers[1]["entities"],
        json!([{ "name": "ada", "kind": "player", "map": "field", "at": [5, 5], "z": 4 }])
    );
    assert_eq!(
        answers[2]["entities"],
        json!([{ "name": "box", "kind": "object", "map": "field", "at": [5, 5] }])
    );
}

#[test]
fn check_warns_of_settings_without_effect_and_run_of_a_missing_host() {
    let desk = Desk::new();
    let monster = "[[monster]]\nname = 'orc'\nat = [5, 5]\nleash = 9\nask_host = true\n";
    desk.file("w.toml", format!("{FIELD}view = 'off'\nview_limit = 5\n{monster}"));
    desk.run("check w.toml")
        .fails(0, &["w.toml:5: view_limit has no effect", "`orc`: leash has no effect without chase"]);
    desk.run("run w.toml").fails(0, &["no host to ask"]);
}

#[test]
fn a_key_that_was_dropped_gets_a_note() {
    Desk::new()
        .file("w.toml", format!("max_pairs = 1\n{FIELD}"))
        .run("run w.toml")
        .fails(0, &["note: w.toml:1", "no longer used"]);
}
