//! What must not cost anything: distant monsters, empty maps and new instances; and peak memory.

use std::time::Instant;

use ninegrid::{Config, EntityDef, MapDef, ViewMode};
use ninegrid_cli::dice::Dice;
use ninegrid_cli::stress::digest::Checksum;
use ninegrid_cli::stress::workload::{Host, Job, Spec, Workload};
use serde_json::json;

use crate::SEED;
use crate::race::{Runner, percentile, race};

/// Memory is measured in a process of its own, which this argument starts.
pub const MEMORY_CHILD: &str = "--peak-memory-of-large";

fn workload(name: &str) -> Workload {
    Workload::new(Spec::named(name).expect("it is a workload"), SEED)
}

fn one_thread() -> Config {
    Config::new().threads(1)
}

pub fn run(as_json: bool) {
    let report = |figure: &str, value: f64, unit: &str| match as_json {
        true => println!("{}", json!({ "figure": figure, "value": value, "unit": unit })),
        false => println!("{figure:<62}{value:>8.2} {unit}"),
    };
    let open = workload("open");
    let host = || Host::on_map(&open, Job::Both, one_thread(), 20_000.0).expect("the workload is valid");
    let (mut far, mut maps, mut dice) = (host(), host(), Dice::new(SEED));
    for _ in 0..1_000_000 {
        far.spawn_monster(0, dice.point_in([7000.0, 7000.0, 20_000.0, 20_000.0])).expect("it is on the map");
    }
    for _ in 0..10_000 {
        maps.engine.add_map(MapDef::new([200.0; 2])).expect("it is a valid map");
    }
    let runners =
        [("open", host()), ("far", far), ("maps", maps)].map(|(name, host)| Runner::new(name, &open, host));
    let runners = race(runners.into(), 3, 200);
    report(
        "a tick of open with a million standing monsters far away",
        runners[0].ratio_to(&runners[1]),
        "x open",
    );
    report("a tick of open with 10,000 empty maps", runners[0].ratio_to(&runners[2]), "x open");
    report(
        "a tick of open that creates an instance of 200 monsters",
        instance_cost(open.clone(), host()),
        "x open",
    );

    let child = std::process::Command::new(std::env::current_exe().expect("the benchmark has a path"))
        .arg(MEMORY_CHILD)
        .output();
    match child.ok().and_then(|child| String::from_utf8_lossy(&child.stdout).trim().parse().ok()) {
        Some(megabytes) => {
            report("peak memory of large, both jobs, the workload's own included", megabytes, "MB")
        }
        None => eprintln!("peak memory cannot be measured here"),
    }
}

fn instance_cost(mut open: Workload, mut host: Host) -> f64 {
    let (mut times, mut dice, mut checksum) =
        ([Vec::new(), Vec::new()], Dice::new(SEED), Checksum::default());
    for tick in 0..1000 {
        open.advance();
        let (started, creates) = (Instant::now(), tick % 10 == 9);
        if creates {
            let map = host
                .engine
                .add_map(MapDef::new([200.0; 2]).view(ViewMode::Radius))
                .expect("it is a valid map");
            for _ in 0..200 {
                host.engine
                    .spawn_monster(map, dice.point_in([0.0, 0.0, 200.0, 200.0]), EntityDef::new())
                    .expect("it is on the map");
            }
        }
        checksum.read(&host.tick(&open).expect("the workload is valid"));
        times[usize::from(creates)].push(started.elapsed().as_secs_f64());
    }
    let [plain, creating] = times.map(|times| percentile(times, 0.5));
    creating / plain
}

pub fn print_peak_memory() {
    let mut large = workload("large");
    let mut host = Host::new(&large, Job::Both, Config::new()).expect("the workload is valid");
    for _ in 0..300 {
        host.tick(&large).expect("the workload is valid");
        large.advance();
    }
    if let Some(bytes) = ninegrid_cli::stress::memory::peak() {
        println!("{}", bytes as f64 / 1e6);
    }
}
