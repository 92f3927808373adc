//! Inputs past a limit, and inputs that would explode, in 400 MB of address space.
#![cfg(target_os = "linux")]

use crate::desk::{BINARY, Desk, FIELD, Ran, finish};

const LARGEST: &str = "[[map]]\nname = \"field\"\nsize = [1048576, 1048576]\n";
const CORNERS: &str = "[[monster]]\nname = \"m\"\nat = [0, 0]\nradius = 1048576\n[[player]]\nname = \"p\"\nat = [1048576, 0]\nspeed = 1048576\npath = [[0, 1048576], [1048576, 1048576], [0, 0]]\nloop = true\n";

fn capped(desk: &Desk, arguments: &str) -> Ran {
    // Each thread's malloc arena would take 64 MB of the cap without using it.
    let script = format!("ulimit -v 400000 && exec \"$0\" {arguments}");
    finish(desk.command("sh").args(["-c", &script, BINARY]).env("MALLOC_ARENA_MAX", "1"), b"")
}

fn run(scenario: String, flags: &str) -> Ran {
    capped(Desk::new().file("w.toml", scenario), &format!("run w.toml --ticks 20 {flags}"))
}

fn crowd(kind: &str, count: u64) -> String {
    format!("[[{kind}]]\nname = \"{kind}\"\ncount = {count}\narea = [5, 5, 5, 5]\n")
}

#[test]
fn every_limit_is_refused_by_name() {
    let maps: String = (0..65_536).map(|index| format!("[[map]]\nname=\"{index}\"\nsize=[1,1]\n")).collect();
    for (scenario, limit) in [
        (FIELD.replace("100, 100", "2e6, 1"), "limit of 1048576"),
        (FIELD.replace("100, 100", "0, 1"), "above 0"),
        (format!("{FIELD}origin = [1048570, 0]"), "limit of 1048576"),
        (format!("{FIELD}view_radius = nan"), "finite"),
        (format!("{FIELD}[kind.k]\nradius = 1e39"), "limit of 1048576"),
        (format!("{FIELD}{}", crowd("monster", 1 << 40)), "limit of 16,000,000 entities"),
        (
            format!("{FIELD}{}{}", crowd("monster", 9_000_000), crowd("object", 9_000_000)),
            "limit of 16,000,000 entities",
        ),
        (maps, "limit of 65535 maps"),
        (format!("{LARGEST}piece_size = 0.01"), "16777216"),
        (format!("{LARGEST}zone_size = 0.01"), "16777216"),
        (format!("{LARGEST}tile_size = 0.01"), "16777216"),
        (format!("{LARGEST}walls = [[0, 0, 1048576, 1048576]]"), "limit on wall area"),
        ("tick_rate = 1001".into(), "at most 1000"),
        ("tick_rate = 0".into(), "above 0"),
        ("#".repeat((32 << 20) + 1), "32 MiB"),
    ] {
        run(scenario, "").fails(2, &[limit]);
    }
    capped(Desk::new().file("log", " ".repeat(1 << 20) + "{}"), "run camp.toml --commands log")
        .fails(2, &["log:1", "1 MiB"]);
    capped(Desk::new().file("g.map", "height 99999\nwidth 99999\nmap\n"), "run g.map")
        .fails(2, &["268435456 tiles"]);
    capped(&Desk::new(), "run camp.toml --players 99999999").fails(2, &["16,000,000"]);
}

#[test]
fn a_vast_crowd_on_one_spot_takes_memory_by_its_limits() {
    let (players, limit) = (crowd("player", 100_000), "view_limit = 8\n");
    for (rest, events) in [
        (limit.into(), "800,000 appear"),
        (format!("{limit}view = \"radius\"\n"), "800,000 appear"),
        (format!("view = \"off\"\n{}", crowd("monster", 1000)), "256,000 spotted"),
    ] {
        let ran =
            capped(Desk::new().file("w.toml", format!("{FIELD}{rest}{players}")), "run w.toml --ticks 2");
        assert!(ran.ok().out.contains(events));
    }
    assert!(
        run(format!("{FIELD}view = \"off\"\nsight_limit = 0\n{players}{}", crowd("monster", 2)), "")
            .ok()
            .out
            .contains("200,000 spotted")
    );
}

#[test]
fn extremes_within_the_limits_work() {
    for keys in [
        "piece_size = 0.0625",
        "zone_size = 0.0625",
        "tile_size = 0.0625\nwalls = [[9, 9, 10, 10]]",
        "view = \"radius\"\nview_radius = 1048576\npiece_size = 1",
    ] {
        let verify = if keys.contains("walls") { "" } else { "--verify" };
        assert!(
            run(format!("{LARGEST}{keys}\n{CORNERS}"), verify).ok().out.contains("m spotted p"),
            "{keys}"
        );
    }
    for walls in ["", "walls = [[50, 50, 51, 51]]"] {
        let walker = |motion: &str| {
            format!(
                "[[monster]]\nname = \"{}\"\nat = [1, 1]\nspeed = 1048576\nloop = true\n{motion}\n",
                motion.len()
            )
        };
        let walkers = [
            "path = [[1, 1], [1, 1]]",
            "path = [[1, 1], [1, 1.000001]]",
            "wander = 0.000001",
            "wander = 1048576",
        ]
        .map(walker)
        .concat();
        assert!(
            run(format!("tick_rate = 1e-300\n{FIELD}{walls}\n{walkers}"), "--verify")
                .ok()
                .out
                .contains("4 monsters")
        );
    }
}

#[test]
fn a_log_larger_than_the_memory_is_streamed() {
    let (desk, name) = (Desk::new(), "n".repeat(500_000));
    let mut log = std::fs::File::create(desk.path("log")).unwrap();
    for tick in 1..=250 {
        let spawn = format!(r#"{{"tick":{tick},"do":"spawn_object","name":"{name}","at":[1,1]}}"#);
        let despawn = format!(r#"{{"tick":{tick},"do":"despawn","name":"{name}"}}"#);
        std::io::Write::write_all(&mut log, format!("{spawn}\n{despawn}\n").as_bytes()).unwrap();
    }
    capped(&desk, "run camp.toml --commands log --ticks 250 --threads 1").ok();
}
