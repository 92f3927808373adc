//! `--save`, `--resume`, and logs that outlive a crash.

use crate::desk::{Desk, FIELD, finish, in_package};

fn pipe(desk: &Desk, flags: &str, lines: &[&str]) -> crate::desk::Ran {
    finish(&mut desk.ninegrid(&format!("pipe camp.toml {flags}")), (lines.join("\n") + "\n").as_bytes())
}

#[test]
fn a_run_in_parts_equals_the_unbroken_one() {
    let desk = Desk::new();
    for part in ["toml", "commands", "spawns.csv", "trace.csv"] {
        let name = format!("every-command.{part}");
        desk.file(&name, std::fs::read(in_package("tests/v1").join(&name)).unwrap());
    }
    for (world, stops) in
        [("pack.toml", [1, 60, 130]), ("every-command.toml --commands every-command.commands", [2, 5, 11])]
    {
        let run =
            |flags: String| desk.run(&format!("run {world} --verify --moves --events - {flags}")).ok().out;
        let mut parts = run("--ticks 0 --save s".into());
        stops.iter().for_each(|stop| parts += &run(format!("--ticks {stop} --resume s --save s")));
        let (last, whole) = (run("--resume s".into()), run(String::new()));
        assert!(!last.is_empty() && whole.contains(r#""event":"moved""#));
        assert_eq!(parts + &last, whole);
    }
}

#[test]
fn a_pipe_saved_in_mid_tick_goes_on_from_either_log() {
    let (desk, tick) = (Desk::new(), r#"{"do":"tick"}"#);
    let before = [tick, r#"{"do":"spawn_player","name":"bo","at":[96,74]}"#, r#"{"do":"save","file":"s"}"#];
    let after = [r#"{"do":"move","name":"scout","to":[96,74]}"#, tick, tick];
    let events = |out: String| {
        Vec::from_iter(
            out.lines()
                .filter(|line| line.contains("observer") && !line.contains(r#""tick":1,"#))
                .map(String::from),
        )
    };
    let whole = pipe(&desk, "--record log", &[before, after].concat()).ok().out;
    assert!(whole.contains(r#"{"tick":1,"event":"saved","line":3}"#));
    let (expected, first_log) = (events(whole), desk.read("log"));
    assert!(expected.iter().any(|event| event.contains("bo")));
    assert_eq!(events(pipe(&desk, "--resume s --record log", &after).ok().out), expected);
    assert_eq!(desk.read("log.prev"), first_log);
    for log in ["log", "log.prev"] {
        assert_eq!(
            events(desk.run(&format!("run camp.toml --resume s --commands {log} --events -")).ok().out),
            expected
        );
    }
    let refused =
        pipe(&desk, "", &[r#"{"do":"save","file":"camp.toml"}"#, r#"{"do":"save","file":"no/where"}"#]);
    assert_eq!(refused.out.matches(r#""event":"refused""#).count(), 2);
}

#[test]
fn a_bad_save_is_refused_and_a_failed_run_keeps_the_good_one() {
    let desk = Desk::new();
    desk.run("run camp.toml --ticks 5 --save s").ok();
    let good = std::fs::read(desk.path("s")).unwrap();
    let flipped = |at: usize| [&good[..at], &[!good[at]], &good[at + 1..]].concat();
    for (bytes, words) in [
        (good[..100].to_vec(), "cut short"),
        (good[..good.len() - 1].to_vec(), "cut short"),
        (flipped(99), "damaged"),
        (flipped(good.len() - 9), "damaged"),
        (flipped(10), "newer"),
        (FIELD.into(), "not a ninegrid save"),
    ] {
        desk.file("bad", bytes).run("run camp.toml --resume bad").fails(2, &["bad: ", words]);
    }
    let mut broken = desk.ninegrid("run camp.toml --verify --save s");
    finish(broken.env("NINEGRID_PLANTED_FAULT", "DropMark"), b"").fails(1, &["verification"]);
    desk.run("run camp.toml --resume s --events s").fails(2, &["an input too"]);
    desk.run("run camp.toml --save no/where").fails(1, &["cannot write no/where"]);
    desk.file("w.toml", "tick_rate = 30").run("run w.toml --resume s").fails(2, &["20 ticks a second"]);
    assert_eq!(std::fs::read(desk.path("s")).unwrap(), good);
}

#[test]
fn a_torn_last_line_is_a_warning_and_any_other_an_error() {
    let (desk, whole) = (Desk::new(), "{\"tick\":1,\"do\":\"move\",\"name\":\"scout\",\"to\":[96,74]}\n");
    let torn = "{\"tick\":2,\"do\":\"despawn\",\"name\":\"é".as_bytes();
    for length in [1, 20, torn.len() - 1] {
        desk.file("log", [whole.as_bytes(), &torn[..length]].concat());
        assert!(
            desk.run("run camp.toml --commands log --ticks 2")
                .fails(0, &["warning: log:2", "cut short"])
                .out
                .contains("spotted scout")
        );
    }
    desk.file("log", [torn, b"\n", whole.as_bytes()].concat())
        .run("run camp.toml --commands log")
        .fails(2, &["log:1"]);
}

#[test]
fn recovery_loses_nothing_however_often_it_crashes() {
    let (desk, tick, save) = (Desk::new(), r#"{"do":"tick"}"#, r#"{"do":"save","file":"s"}"#);
    let spawn = |name: &str| format!(r#"{{"do":"spawn_object","name":"new-{name}","at":[1,1]}}"#);
    let found = |log: &str| {
        let out =
            desk.run(&format!("run camp.toml --resume s --commands {log} --ticks 9 --positions -")).ok().out;
        let mut names = Vec::from_iter(
            out.lines().filter_map(|row| row.split(',').nth(1)?.strip_prefix("new-")).map(String::from),
        );
        names.sort();
        names.concat()
    };
    pipe(&desk, "--record log1", &[save, &spawn("a")]).ok();
    pipe(&desk, "--resume s --commands log1 --record log", &[]).ok();
    assert_eq!(found("log"), "a");
    let again = "--resume s --commands log --record log";
    pipe(&desk, again, &[&spawn("b"), tick, tick, &spawn("c")]).ok();
    pipe(&desk, again, &[tick, &spawn("d")]).ok();
    pipe(&desk, again, &[]).ok();
    assert_eq!(found("log"), "abcd");
    assert_eq!([found("log.prev.1"), found("log.prev.2")], ["a", "abc"]);

    std::fs::copy(desk.path("s"), desk.path("older")).unwrap();
    pipe(&desk, again, &[tick, &spawn("e"), save, &spawn("f")]).ok();
    pipe(&desk, again, &[&spawn("g")]).ok();
    pipe(&desk, again, &[tick, tick, &spawn("h"), save]).ok();
    let all = desk.run("plot s --tick 9 -o -").ok().out;
    assert!("abcdefgh".chars().all(|name| all.contains(&format!(">new-{name}"))));
    desk.run("run camp.toml --resume older --commands log").fails(2, &["the log begins in tick 2"]);
    desk.run("run camp.toml --commands log1 --commands log.prev.1").fails(2, &["give no earlier one"]);
}
