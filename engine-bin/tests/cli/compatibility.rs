//! Version 1 scenarios and command logs, with their events. These files never change: they pin what
//! is promised between releases, which is each tick's set of events, and ends before begins.

use std::collections::HashSet;

use serde_json::Value;

use crate::desk::{Desk, finish, in_package};

fn is_promised(event: &Value) -> bool {
    let known = [
        "spotted",
        "lost",
        "appear",
        "disappear",
        "engaged",
        "reached",
        "disengaged",
        "home",
        "arrived",
        "blocked",
    ];
    known.iter().any(|&name| event["event"] == name)
}

/// Later releases may add events and keys.
fn as_sets(events: &[Value], counts: fn(&Value) -> bool) -> Vec<String> {
    let fields = |event: &Value| {
        ["tick", "event", "observer", "subject", "reason"].map(|key| event[key].to_string()).join(" ")
    };
    let mut events: Vec<_> = events.iter().filter(|event| counts(event)).map(fields).collect();
    events.sort();
    events
}

#[test]
fn every_version_1_case_gives_its_events() {
    check_folder("tests/v1", 23, is_promised);
}

pub fn check_folder(folder: &str, cases: usize, counts: fn(&Value) -> bool) {
    let scenarios = std::fs::read_dir(in_package(folder)).unwrap().map(|entry| entry.unwrap().path());
    let scenarios: Vec<_> =
        scenarios.filter(|path| path.extension().is_some_and(|extension| extension == "toml")).collect();
    assert_eq!(scenarios.len(), cases);
    for (scenario, threads) in scenarios.iter().flat_map(|scenario| [(scenario, 1), (scenario, 2)]) {
        let (desk, log) = (Desk::new(), scenario.with_extension("commands"));
        let mut command = desk.ninegrid(&format!("run --verify --events - --threads {threads}"));
        command
            .arg(scenario)
            .args(log.exists().then_some(["--commands".as_ref(), log.as_os_str()]).into_iter().flatten());
        let events = finish(&mut command, b"").ok().json();
        let expected = std::fs::read_to_string(scenario.with_extension("jsonl")).unwrap();
        let expected: Vec<Value> = expected.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(as_sets(&events, counts), as_sets(&expected, counts), "{}", scenario.display());

        let mut begun = HashSet::new();
        for event in &events {
            let observer = format!("{} {}", event["tick"], event["observer"]);
            match event["event"].as_str().unwrap() {
                "spotted" | "appear" | "engaged" => _ = begun.insert(observer),
                "lost" | "disappear" | "disengaged" => {
                    assert!(!begun.contains(&observer), "{event} comes after a begin")
                }
                _ => {}
            }
        }
    }
}
