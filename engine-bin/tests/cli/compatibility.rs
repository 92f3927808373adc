//! Released scenarios, command logs and saves, with their events. These files never change: they pin what
//! is promised between releases, which is each tick's set of events, and ends before begins.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use ninegrid::{Config, Engine};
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

fn check_run(command: &mut Command, expected: &Path, counts: fn(&Value) -> bool) -> Vec<Value> {
    let lines = std::fs::read_to_string(expected).unwrap();
    let lines: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();

    let events = finish(command, b"").fails(0, &[]).json();
    assert_eq!(as_sets(&events, counts), as_sets(&lines, counts), "{}", expected.display());
    events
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
        let events = check_run(&mut command, &scenario.with_extension("jsonl"), counts);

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

#[test]
fn the_later_keys_give_their_events() {
    check_folder("tests/frozen", 1, |_| true);
    check_folder("tests/frozen/0.2", 1, |_| true);
    check_folder("tests/frozen/0.3", 1, |_| true);
}

#[test]
fn released_saves_logs_and_recordings_go_on_with_their_events() {
    for (folder, run, events) in [
        ("", "later-keys.toml --commands later-keys.commands --resume later-keys.save", "later-keys.resumed"),
        ("0.2", "raid.toml --resume raid.save --commands raid.log", "raid.resumed"),
        ("0.2", "host.recording", "host"),
        ("0.3", "hunt.toml --resume hunt.save --commands hunt.log", "hunt.resumed"),
        ("0.3", "host.recording", "host"),
    ] {
        let (desk, folder) = (Desk::new(), in_package("tests/frozen").join(folder));
        let mut command = desk.ninegrid(&format!("run {run} --verify --events -"));
        check_run(command.current_dir(&folder), &folder.join(format!("{events}.jsonl")), |_| true);
    }
}

#[test]
fn released_maps_and_families_arrive_whole() -> ninegrid::Result<()> {
    check_arrivals("tests/frozen", "later-keys.save")?;
    check_arrivals("tests/frozen/0.2", "host.save")?;
    check_arrivals("tests/frozen/0.3", "host.save")
}

#[test]
fn a_released_family_keeps_its_data_and_its_stun() -> ninegrid::Result<()> {
    let save = std::fs::read(in_package("tests/frozen/0.3/horse.save")).unwrap();
    let mut engine = Engine::new(Config::new())?;
    let map = engine.add_map(ninegrid::MapDef::new([9.0; 2]))?;
    let (_, knight) = engine.put_entity(&save[..], map, [5.0; 2])?.entities[1];
    assert_eq!(engine.data_of(knight, 2)?, b"plate");
    assert!(engine.entity_info(knight)?.is_stunned);
    Ok(())
}

/// The map and the family were taken out of the world.
fn check_arrivals(folder: &str, world: &str) -> ninegrid::Result<()> {
    let frozen = |name| std::fs::read(in_package(folder).join(name)).unwrap();
    let config = Config::new().verify(true);
    let mut world = Engine::restore(&frozen(world)[..], config.clone())?;
    let mut engine = Engine::new(config)?;
    let moor = engine.put_map(&frozen("moor.save")[..])?;
    let tags = Vec::from_iter(moor.entities.iter().map(|&(_, id)| engine.entity_info(id).unwrap().tag));
    let alerts = |engine: &mut Engine| {
        let alerts = (0..100).flat_map(|_| {
            Vec::from_iter(
                engine.tick_with(|_| true).unwrap().alerts().map(|it| (it.kind(), it.observer().tag())),
            )
        });
        Vec::from_iter(alerts.filter(|(_, observer)| tags.contains(observer)))
    };
    let expected = alerts(&mut world);
    assert!(!expected.is_empty());
    assert_eq!(alerts(&mut engine), expected);

    let family = engine.put_entity(&frozen("horse.save")[..], moor.map, [5.0; 2])?.entities;
    let [_, (was, knight)] = family[..] else { panic!("{family:?}") };
    assert_eq!(engine.entity_def(knight)?, world.entity_def(world.entity_id(was))?);
    engine.tick()?;
    assert_eq!(engine.entity_info(knight)?.position, [5.5, 5.0]);
    Ok(())
}

/// Saved with 1 in a stroll, 2 on a path, 3 to 5 waiting for a long search, 7 to 9 after the player 6, 10 on its way home, and
/// 11 called out of the fight to walk.
#[test]
fn released_walkers_all_get_where_they_were_going() -> ninegrid::Result<()> {
    use ninegrid::AlertKind::{Arrived, Home, Reached};

    let save = std::fs::read(in_package("tests/frozen/0.2/walkers.save")).unwrap();
    let mut engine = Engine::restore(&save[..], Config::new().verify(true))?;
    let mut told = HashSet::new();
    let mut strolls = 0;
    for _ in 0..1200 {
        let tick = engine.tick()?;
        told.extend(tick.alerts().map(|alert| (alert.observer().tag(), alert.kind())));
        strolls += tick.counters().strolls;
    }
    for (tags, kind) in [(&[3, 4, 5, 11][..], Arrived), (&[7, 8, 9, 11], Reached), (&[10], Home)] {
        assert!(tags.iter().all(|&tag| told.contains(&(tag, kind))), "{tags:?} {kind}: {told:?}");
    }
    let at = |tag| engine.entity_info(engine.find(tag).unwrap()).unwrap().position;
    assert_eq!([at(2), at(3), at(10)], [[60.0, 20.0], [290.0; 2], [35.0, 70.0]]);
    assert!(strolls > 5, "nobody rests in such a save");
    Ok(())
}
