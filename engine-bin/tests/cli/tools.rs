//! `check`, `explain`, `new`, `schema`, `stress` and `completions`.

use serde_json::Value;

use crate::desk::{Desk, FIELD, finish};

#[test]
fn check_reports_all_the_errors_at_once() {
    let scenario = format!(
        "tiks = 3\n{FIELD}[[monster]]\nname = \"a\"\nat = [500, 1]\n[[player]]\nname = \"b\"\nat = [1, 1]\nstealth = 2\n[[command]]\ntick = 1\ndo = \"move\"\n"
    );
    let ran = Desk::new()
        .file("w.toml", scenario)
        .run("check w.toml")
        .fails(2, &["w.toml:1", "w.toml:7", "w.toml:11", "w.toml:12"]);
    assert_eq!(ran.out, "5 errors, 0 warnings\n");
}

#[test]
fn check_sums_up_and_warns_of_likely_mistakes() {
    let monster = |name, x, keys| format!("[[monster]]\nname = \"{name}\"\nat = [{x}, 1]\n{keys}\n");
    let monsters = [
        monster("buried", 1, ""),
        monster("hawk", 90, "radius = 25"),
        monster("dog", 40, "chase = true\nleash = 5"),
    ]
    .concat();
    let scenario = format!(
        "{FIELD}walls = [[0, 0, 3, 3]]\n{monsters}[[player]]\nname = \"ada\"\nat = [45, 1]\n[[command]]\ntick = 2\ndo = \"despawn\"\nname = \"eda\"\n"
    );
    let warnings = [
        "`buried` is inside a wall",
        "`hawk` can spot from 25",
        "`dog` has a leash of 5",
        "`ada` starts within the radius of `dog`",
        "no entity `eda`",
    ];
    let ran = Desk::new().file("w.toml", scenario).run("check w.toml").fails(0, &warnings);
    assert!(
        ran.out.contains("1 map, 3 monsters, 1 player, 0 objects, 9 wall tiles")
            && ran.out.ends_with("0 errors, 5 warnings\n"),
        "{}",
        ran.out
    );
}

#[test]
fn explain_walks_through_the_rules_and_ends_with_the_verdict() {
    let desk = Desk::new();
    let unseen = desk.run("explain stealth.toml --tick 150 warden thief").ok().out;
    assert!(
        ["NO   cone", "NO   wall", "after stealth 0.3"].iter().all(|words| unseen.contains(words))
            && unseen.ends_with("verdict: warden has not spotted thief\n"),
        "{unseen}"
    );
    let seen = desk.run("explain camp.toml --tick 120 scout campfire").ok().out;
    assert!(seen.contains("yes  zones") && seen.ends_with("verdict: scout sees campfire\n"), "{seen}");
    desk.run("explain camp.toml --tick 1 campfire scout").fails(2, &["an object sees nothing"]);
    desk.run("explain camp.toml --tick 1 wel scout").fails(2, &["did you mean `well`?"]);
}

#[test]
fn the_starter_runs_without_warnings_and_is_never_overwritten() {
    let desk = Desk::new();
    desk.run("new").ok();
    assert!(desk.run("check scenario.toml").ok().out.ends_with("0 errors, 0 warnings\n"));
    assert!(desk.run("run scenario.toml --verify").ok().out.contains("guard spotted scout"));
    desk.run("new camp.toml").fails(2, &["exists already"]);
}

#[test]
fn the_schema_and_the_manual_know_every_key() {
    fn keys(schema: &Value, found: &mut Vec<String>) {
        found.extend(schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key.clone()));
        let below = schema
            .as_object()
            .into_iter()
            .flat_map(|object| object.values())
            .chain(schema.as_array().into_iter().flatten());
        below.for_each(|schema| keys(schema, found));
    }
    let (schema, mut found) =
        (serde_json::from_str::<Value>(&Desk::new().run("schema").ok().out).unwrap(), Vec::new());
    assert_eq!(schema["properties"]["monster"]["items"]["properties"]["radius"]["type"], "number");
    assert!(schema["properties"]["player"]["items"]["properties"]["radius"].is_null());
    keys(&schema, &mut found);
    let page =
        |name| std::fs::read_to_string(crate::desk::in_package(&format!("../docs/{name}.md"))).unwrap();
    let manual = ["settings", "calls", "importing"].map(page).concat();
    assert!(found.len() > 100);
    found.retain(|key| {
        ![format!("`{key}`"), format!("[{key}")].iter().any(|mention| manual.contains(mention))
    });
    assert_eq!(found, [""; 0]);
}

#[test]
fn stress_reports_checks_and_repeats() {
    let desk = Desk::new();
    for workload in ["churn --players 300 --monsters 3000", "chaos"] {
        let [one, two] = [1, 2].map(|threads| {
            desk.run(&format!("stress --workload {workload} --ticks 40 --json --threads {threads}"))
                .ok()
                .json()
                .remove(0)
        });
        assert_eq!(
            (&one["hash"], &one["ok"], &one["checked_ticks"]),
            (&two["hash"], &true.into(), &40.into())
        );
        assert!(
            one["events"].as_u64() > Some(100) && one["phases"]["view"]["p99_ms"].as_f64() > Some(0.0),
            "{one}"
        );
    }
    assert!(desk.run("stress --workload siege --players 50 --seconds 0.05").ok().out.contains("all well"));
    let capacity = desk
        .run("stress --workload siege --monsters 10 --capacity --budget 0.000001 --ticks 4 --json")
        .ok()
        .json();
    assert_eq!(capacity[0]["capacity"], 0);
}

#[test]
fn a_stress_failure_prints_a_command_that_reproduces_it() {
    let desk = Desk::new();
    let run = |arguments: &str| {
        finish(desk.ninegrid(arguments).env("NINEGRID_PLANTED_FAULT", "SkipHandOff"), b"")
            .fails(1, &["fails verification"])
            .err
    };
    for workload in ["chaos", "siege --players 200 --ticks 50"] {
        let complaint = run(&format!("stress --workload {workload}"));
        assert_eq!(run(complaint.split("reproduce with: ninegrid ").nth(1).unwrap()), complaint);
    }
}

#[test]
fn help_has_examples_and_completions_print() {
    let desk = Desk::new();
    for command in ["", "run", "check", "explain", "plot", "pipe", "stress", "new", "schema", "completions"] {
        assert!(desk.run(&format!("{command} --help")).ok().out.contains("Example"), "{command}");
    }
    assert!(desk.run("completions bash").ok().out.contains("--verify"));
}
