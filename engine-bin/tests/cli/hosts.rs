//! The saves and flight recordings of a host that embeds the engine.

use std::sync::Arc;

use ninegrid::{Config, Engine, EntityDef, Heights, MapDef, Result, Tick, Up};
use ninegrid_cli::output::events;

use crate::desk::Desk;

const BOSS: u64 = 9001;
const ADA: u64 = u64::MAX;

fn lines(tick: &Tick) -> Vec<String> {
    let line = |it: ninegrid_cli::output::Event| {
        format!("{} {} {} {:?}", tick.number(), it.name, it.observer, it.subject)
    };
    events(tick).map(line).collect()
}

/// A boss behind a ridge, wolves that ask the host, and a player who walks past, respawns and travels.
fn host(ticks: u64) -> Result<(Engine, Vec<String>)> {
    let mut engine = Engine::new(Config::new().record(2.0).up(Up::Y).updates(true).tick_rate(10.0))?;
    let ridge = Heights::new([0.0, 0.0, 60.0, 60.0], 5, [[0.0, 0.0, 6.0, 0.0, 0.0]; 2].concat(), 45.0)?;
    let map = engine.add_map(MapDef::new([60.0; 2]).view_radius(25.0).ground(Arc::new(ridge)))?;
    engine.spawn_monster(map, [45.0, 30.0], EntityDef::new().tag(BOSS).radius(40.0))?;
    let wolf = EntityDef::new().chase(true).wander(5.0).ask_host(true).ask_every(0.5);
    (1..4).try_for_each(|tag| {
        engine.spawn_monster(map, [10.0, 12.0 * tag as f32], wolf.clone().tag(tag)).map(drop)
    })?;
    let (mut ada, mut told) = (engine.spawn_player(map, [5.0, 5.0], EntityDef::new().tag(ADA))?, Vec::new());
    for tick in 1..=ticks {
        let (at, mut save) = ([8.0, 0.0, 5.0 + tick as f32 / 2.0], Vec::new());
        match tick % 15 {
            3 => {
                ada = engine
                    .despawn(ada)
                    .and_then(|()| engine.spawn_player(map, at, EntityDef::new().tag(ADA)))?
            }
            9 => {
                ada = engine
                    .take_entity(ada, &mut save)
                    .and_then(|_| engine.put_entity(&save[..], map, at))?
                    .entities[0]
                    .1
            }
            _ => engine.move_many(&[(ada, at)])?,
        }
        told.extend(lines(&engine.tick_with(|line| !(line.observer.tag() + tick / 7).is_multiple_of(3))?));
    }
    Ok((engine, told))
}

#[test]
fn a_recording_gives_the_host_s_events_with_nothing_else_at_hand() -> Result<()> {
    let ((engine, told), desk, mut file) = (host(75)?, Desk::new(), Vec::new());
    engine.save_recording(&mut file)?;
    let replayed = desk.file("server.rec", &file).run("run server.rec --events -").ok().json();
    let tag = |name: &serde_json::Value| name.as_str().map(|name| name.parse::<u64>().unwrap());
    let line = |it: &serde_json::Value| {
        format!(
            "{} {} {} {:?}",
            it["tick"],
            it["event"].as_str().unwrap(),
            tag(&it["observer"]).unwrap(),
            tag(&it["subject"])
        )
    };
    let from_41 =
        told.iter().position(|line| line.split(' ').next().unwrap().parse::<u64>().unwrap() >= 41).unwrap();
    assert!(told[from_41..].iter().any(|line| line.contains("engaged")));
    assert_eq!(Vec::from_iter(replayed.iter().map(line)), told[from_41..]);

    let why = desk.run(&format!("explain server.rec {BOSS} {ADA}")).ok().out;
    assert!(
        why.starts_with("tick 75") && why.contains("NO   wall          the hill at [30.0, 35.1]"),
        "{why}"
    );
    desk.run("explain server.rec --tick 40 1 2").fails(2, &["the ticks 41 to 75"]);
    assert!(desk.run("plot server.rec -o -").ok().out.contains(">9001<"));
    desk.run("run server.rec --replay server.html").ok();
    let page = desk.read("server.html");
    assert!(page.contains(r#""isOfHost":true"#) && page.contains(r#""landscape":0"#));
    desk.run("pipe server.rec").fails(2, &["takes no commands"]);
    desk.file("cut", &file[..file.len() - 9]).run("run cut").fails(2, &["cut short"]);
    Ok(())
}

#[test]
fn a_host_s_save_opens_with_its_tags_as_names() -> Result<()> {
    let (mut engine, desk, mut file) = (Engine::new(Config::new().tick_rate(30.0))?, Desk::new(), Vec::new());
    let map = engine.add_map(MapDef::new([60.0; 2]))?;
    engine.spawn_monster(map, [10.0; 2], EntityDef::new().tag(BOSS).chase(true))?;
    [15.0, 50.0]
        .into_iter()
        .try_for_each(|x| engine.spawn_player(map, [x, 10.0], EntityDef::new()).map(drop))?;
    (0..300).try_for_each(|_| engine.tick().map(drop))?;
    engine.save(&mut file)?;
    desk.file("host.save", [&file[..], b"the host's own data"].concat());
    assert!(desk.run("explain host.save 9001 0").ok().out.ends_with("9001 has spotted 0\n"));
    assert!(desk.run("explain host.save 9001 0#3").ok().out.ends_with("9001 has not spotted 0#3\n"));
    desk.file("log", r#"{"tick":301,"do":"despawn","name":"0"}"#);
    assert!(desk.run("run host.save --commands log --save ours").ok().out.contains("9001 lost 0 (despawn)"));
    assert!(desk.run("explain ours 9001 0#3").ok().out.starts_with("tick 500"));
    desk.run("run camp.toml --resume host.save").fails(2, &["in place of the scenario"]);
    Ok(())
}

#[test]
fn a_save_that_is_cut_in_its_names_never_passes_for_a_host_s_in_silence() {
    let desk = Desk::new();
    desk.run("run camp.toml --ticks 3 --save whole").ok();
    let whole = std::fs::read(desk.path("whole")).unwrap();
    let names = whole.windows(10).rposition(|it| it == b"\xA9tick_rate").unwrap() - 2;
    for end in [names + 12, names + 40, whole.len() - 1] {
        desk.file("cut", &whole[..end]).run("run cut").fails(2, &["cut short"]);
    }
    for end in [names, names + 5] {
        assert!(desk.file("cut", &whole[..end]).run("run cut").ok().err.contains("it is cut short"));
    }
}
