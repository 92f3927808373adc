//! `ninegrid run`: its account, outputs, errors and exit status.

use std::io::{BufRead, BufReader, Read};

use crate::desk::{Desk, FIELD, finish};

#[test]
fn the_samples_tell_their_stories() {
    let desk = Desk::new();
    let camp = desk.run("run camp.toml --verify").ok().out;
    assert!(camp.contains("west-post spotted scout (sight)") && !camp.contains("spotted trader"), "{camp}");
    assert!(
        ["4 spotted, 4 lost", "p50", "p99", "tested of 9,600 possible", "verified"]
            .iter()
            .all(|word| camp.contains(word)),
        "{camp}"
    );
    let stealth = desk.run("run stealth.toml --verify --positions at.csv").ok().out;
    assert!(
        stealth.contains("spotted accomplice")
            && !stealth.contains("spotted thief")
            && desk.read("at.csv").contains("thief,keep,78,15\n"),
        "{stealth}"
    );
    let pack = desk.run("run pack.toml --verify").ok().out;
    assert!(
        pack.contains("3 engaged, 3 reached, 3 out_of_reach, 3 disengaged, 3 returning, 3 home")
            && !pack.contains("bear"),
        "{pack}"
    );
}

#[test]
fn output_is_byte_identical_for_any_threads_and_piece_size() {
    let desk = Desk::new();
    let output = |threads: u8, piece_size: &str| {
        let crowd = "count = 150\narea = [0, 0, 100, 100]\nwander = 40\nspeed = 20\n";
        desk.file("w.toml", format!("ticks = 40\n{FIELD}view = \"radius\"\nview_radius = 9\n{piece_size}\n[[player]]\nname = \"p\"\n{crowd}[[monster]]\nname = \"m\"\nradius = 4\n{crowd}"));
        desk.run(&format!("run w.toml --events - --positions at.csv --threads {threads}")).ok().out
            + &desk.read("at.csv")
    };
    let expected = output(1, "");
    assert!(expected.lines().count() > 15_000);
    assert!(
        [(2, ""), (2, "piece_size = 3"), (1, "piece_size = 500")]
            .iter()
            .all(|&(threads, piece_size)| output(threads, piece_size) == expected)
    );
}

#[test]
fn errors_show_the_line_the_cause_and_the_nearest_name() {
    let monster = |keys: &str| format!("{FIELD}[kind.sentry]\n[[monster]]\nname = \"m\"\n{keys}\n");
    for (scenario, words) in [
        (monster("at = [1, 1]\nraduis = 3"), &["w.toml:8", "raduis = 3", "did you mean `radius`?"][..]),
        (monster("at = [1, 1]\nkind = \"sentyr\""), &["w.toml:8", "did you mean `sentry`?"]),
        (monster("at = [1, 1]\nmap = \"feild\""), &["w.toml:8", "did you mean `field`?"]),
        (monster("at = [1, 1]\nradius = -2"), &["w.toml:8", "must not be negative"]),
        (monster("at = [1, \"a\"]"), &["w.toml:7", "two finite numbers"]),
        (monster("at = [101, 1]"), &["w.toml:7", "off the map"]),
        (monster("count = 3"), &["w.toml:5", "both `count` and `area`"]),
        (monster("at = [1, 1"), &["w.toml:7"]),
        (format!("{FIELD}view_margin = 10"), &["w.toml:4", "half of zone_size"]),
        (format!("{FIELD}walls = [\n[0, 0, 9, 9],\n[1.1, 1, 1.2, 5],\n]"), &["w.toml:6", "no tile centre"]),
        (
            format!(
                "{FIELD}walls = [[0, 0, 9, 9]]\n[[object]]\nname = \"o\"\ncount = 1\narea = [1, 1, 5, 5]"
            ),
            &["w.toml:8", "no open place"],
        ),
        (format!("{FIELD}[[command]]\ntick = 0\ndo = \"despawn\"\nname = \"m\""), &["w.toml:5", "no tick 0"]),
        (format!("{FIELD}[[command]]\ntick = 1\ndo = \"mvoe\""), &["w.toml:6", "did you mean `move`?"]),
        ("version = 2\nnew_key = 1".into(), &["w.toml:1", "version 1"]),
    ] {
        let ran = Desk::new().file("w.toml", scenario).run("run w.toml --events out.jsonl").fails(2, words);
        assert_eq!((ran.out.as_str(), ran.err.matches("error").count()), ("", 1), "{}", ran.err);
    }
    Desk::new().run("run missing.toml").fails(2, &["missing.toml"]);
}

#[test]
fn a_refused_command_is_named_and_the_run_goes_on() {
    let log = [
        r#"{"tick":3,"do":"move","name":"trader","to":[96,79]}"#,
        r#"{"tick":2,"do":"move","name":"scuot","to":[1,1]}"#,
        r#"{"tick":2,"do":"move","name":"scout","to":[-1,1]}"#,
        r#"{"tick":2,"do":"spawn_object","name":"well","at":[1,1]}"#,
        r#"{"tick":2,"do":"set","name":"scout","radius":3}"#,
    ];
    let ran =
        Desk::new().file("log.jsonl", log.join("\n")).run("run camp.toml --ticks 3 --commands log.jsonl");
    let ran = ran.fails(
        1,
        &[
            "log.jsonl:2",
            "did you mean `scout`?",
            "log.jsonl:3",
            "off the map",
            "log.jsonl:4",
            "taken",
            "log.jsonl:5",
            "not a setting of players",
        ],
    );
    assert!(ran.out.contains("north-gate spotted trader") && ran.out.contains("4 commands"));
}

#[test]
fn names_stay_text_in_every_output() {
    let desk = Desk::new();
    desk.file("w.toml", format!("{FIELD}[[monster]]\nname = \"=1+1\"\nat = [1, 1]\n[[player]]\nname = \"a,\\\"\\u001b[2J\"\nat = [0.1, 2]\n"));
    assert_eq!(desk.spawned("w.toml"), ["'=1+1,field,1,1", "\"a,\"\"\u{1b}[2J\",field,0.1,2"]);
    assert!(desk.run("run w.toml").ok().out.contains("=1+1 spotted a,\"\\u{1b}[2J"));
    assert_eq!(desk.run("run w.toml --events -").ok().json()[0]["subject"], "a,\"\u{1b}[2J");
}

#[test]
fn positions_has_a_row_for_each_spawn_and_each_change() {
    let desk = Desk::new();
    desk.file("w.toml", format!("ticks = 5\n{FIELD}[[object]]\nname = \"rock\"\nat = [9, 9]\n[[player]]\nname = \"ada\"\nat = [1, 1]\npath = [[1.75, 1]]\n"));
    let rows =
        "tick,name,map,x,y\n1,rock,field,9,9\n1,ada,field,1.25,1\n2,ada,field,1.5,1\n3,ada,field,1.75,1\n";
    assert_eq!(desk.run("run w.toml --positions -").ok().out, rows);
}

#[test]
fn an_output_that_is_an_input_or_another_output_is_refused() {
    let desk = Desk::new();
    desk.file("w.toml", "spawns = [\"t.csv\"]").file("t.csv", "x,y\n1,1\n");
    for arguments in [
        "run w.toml --events ./w.toml",
        "run w.toml --positions t.csv",
        "plot w.toml -o t.csv",
        "pipe w.toml --record w.toml",
    ] {
        desk.run(arguments).fails(2, &["is an input too"]);
    }
    desk.run("run w.toml --events a --positions ./a").fails(2, &["two outputs"]);
    assert_eq!((desk.read("t.csv").as_str(), desk.path("a").exists()), ("x,y\n1,1\n", false));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_that_names_the_file() {
    for arguments in [
        "run camp.toml --events",
        "run camp.toml --positions",
        "run camp.toml --replay",
        "plot camp.toml -o",
        "pipe camp.toml --record",
    ] {
        finish(&mut Desk::new().ninegrid(&format!("{arguments} /dev/full")), br#"{"do":"tick"}"#)
            .fails(1, &["cannot write /dev/full"]);
    }
}

#[test]
fn verify_catches_a_planted_fault_and_rust_log_works() {
    let desk = Desk::new();
    desk.file(
        "w.toml",
        format!(
            "{FIELD}[[monster]]\nname = \"guard\"\nat = [1, 1]\n[[player]]\nname = \"ada\"\nat = [2, 2]\n"
        ),
    );
    let ran = finish(
        desk.ninegrid("run w.toml --verify")
            .env("NINEGRID_PLANTED_FAULT", "DropMark")
            .env("RUST_LOG", "debug"),
        b"",
    );
    assert!(!ran.fails(1, &["missed `spotted`", "`guard`", "`ada`", "new engine"]).out.contains("verified"));
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let desk = Desk::new();
    let mut child = desk.ninegrid("run camp.toml --players 200 --ticks 1000000 --events -").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write standard output"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_or_sigterm_ends_a_realtime_run_with_whole_lines_and_the_summary() {
    for signal in ["INT", "TERM"] {
        let desk = Desk::new();
        let mut child =
            desk.ninegrid("run camp.toml --players 50 --ticks 100000 --realtime --events -").spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        lines.next().unwrap().unwrap();
        finish(desk.command("sh").args(["-c", &format!("kill -{signal} {}", child.id())]), b"").ok();
        assert!(lines.all(|line| serde_json::from_str::<serde_json::Value>(&line.unwrap()).is_ok()));
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stderr).contains("SIGTERM after tick")
        );
    }
}
