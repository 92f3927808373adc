//! ninegrid beside a hand-written grid and the spatial libraries. The method is in `docs/performance.md`.
//!
//! `cargo bench --bench peers -- [--json] [WORKLOAD...] [JOB...] [SECTION...] [SPAWNS.csv] [MAP.tmx] [LEVEL.obj]`

mod advances;
mod clients;
mod countryside;
mod crowds;
mod detour;
mod dungeon;
mod fights;
mod frames;
mod hosts;
mod indexes;
mod levels;
mod memory;
mod monsters;
mod peer;
mod plain_server;
mod race;
mod real_world;
mod recording;
mod scaling;
mod server;
mod threads;
mod town;
mod zone_lists;

use ninegrid::Config;
use ninegrid_cli::stress::digest::Checksum;
use ninegrid_cli::stress::host::{Host, Job};
use ninegrid_cli::stress::workload::{SPECS, Workload};
use serde_json::json;

use indexes::{FlatSpatial, HandGrid, Index, Kiddo};
use peer::{Peer, Tuning};
use race::{Runner, percentile, race};
use zone_lists::ZoneLists;

const SEED: u64 = 1;
const JOBS: [Job; 3] = [Job::Serve, Job::Both, Job::Zones];

/// Prints a figure, with its value and unit.
type Report<'a> = &'a dyn Fn(&str, f64, &str);

type Section = (&'static str, fn(Report));

const SECTIONS: [Section; 11] = [
    ("town", town::run),
    ("crowds", crowds::run),
    ("clients", clients::run),
    ("frames", frames::run),
    ("advances", advances::run),
    ("fights", fights::run),
    ("levels", levels::run),
    ("server", server::run),
    ("recording", recording::run),
    ("threads", threads::run),
    ("scaling", scaling::run),
];

/// Takes a tick's positions, and reads every event that follows.
pub trait Contender {
    fn tick(&mut self, workload: &Workload, checksum: &mut Checksum);
}

impl Contender for Host {
    fn tick(&mut self, workload: &Workload, checksum: &mut Checksum) {
        checksum.read(&Host::tick(self, workload).expect("the workload is valid"));
    }
}

fn ninegrid(workload: &Workload, job: Job, threads: u8) -> Runner {
    Runner::new(
        "ninegrid",
        workload,
        Host::new(workload, job, Config::new().threads(threads)).expect("the workload is valid"),
    )
}

/// A grid with its best cell sizes, which are found one after the other by short trials.
fn tuned<I: Index + 'static>(name: &str, workload: &Workload, job: Job, trial_ticks: usize) -> Runner {
    let best = |options: Vec<Tuning>| {
        let trial = |tuning| {
            let mut runner = Runner::new("trial", workload, Peer::<I>::new(workload, job, tuning));
            (percentile(runner.time(trial_ticks), 0.25), tuning)
        };
        options.into_iter().map(trial).min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are options").1
    };
    let sizes = [15, 20, 30, 45, 64, 100];
    let (standing, _) = best(sizes.map(|size| (size, Some(64))).to_vec());
    let together = sizes
        .into_iter()
        .filter(|size| (standing / 2..=standing * 2).contains(size))
        .map(|size| (size, None));
    let tuning = best(sizes.into_iter().map(|size| (standing, Some(size))).chain(together).collect());
    Runner::new(name, workload, Peer::<I>::new(workload, job, tuning))
}

fn peers(workload: &Workload, job: Job, trial_ticks: usize) -> Vec<Runner> {
    if job == Job::Zones {
        return vec![Runner::new("zone lists", workload, ZoneLists::new(workload))];
    }
    vec![
        tuned::<HandGrid>("hand-written", workload, job, trial_ticks),
        tuned::<FlatSpatial>("flat_spatial", workload, job, trial_ticks),
        Runner::new("kiddo", workload, Peer::<Kiddo>::new(workload, job, (0, Some(0)))),
    ]
}

fn compare(workload: &Workload, job: Job, as_json: bool) {
    let (ticks, trial_ticks) = if workload.start.len() > 500_000 { (25, 3) } else { (100, 12) };
    let mut runners = vec![ninegrid(workload, job, 1), ninegrid(workload, job, 2)];
    runners.extend(peers(workload, job, trial_ticks));
    let runners = race(runners, 2, ticks);
    let (ours, peers) = runners.split_at(2);
    let best = peers.iter().min_by(|a, b| a.ms().total_cmp(&b.ms())).expect("there is a peer");
    for (threads, runner) in (1..).zip(ours) {
        let (name, job, peer) = (workload.spec.name, job.name(), &best.name);
        let [ms, p50, p99, peer_ms, ratio] = [
            runner.ms(),
            runner.tick_percentile(0.5),
            runner.tick_percentile(0.99),
            best.ms(),
            runner.ratio_to(best),
        ];
        if as_json {
            let all: serde_json::Map<_, _> =
                peers.iter().map(|peer| (peer.name.clone(), peer.ms().into())).collect();
            let line = json!({
                "workload": name, "job": job, "threads": threads, "ms": ms, "p50_ms": p50, "p99_ms": p99,
                "peer": peer, "peer_ms": peer_ms, "ratio": ratio, "peers_ms": all,
            });
            println!("{line}");
        } else {
            println!(
                "{name:<9}{job:<7}{threads:>7}{ms:>9.3}{p50:>9.3}{p99:>9.3}   {peer:<13}{peer_ms:>8.3}{ratio:>7.1}x"
            );
        }
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let has = |word: &str| arguments.iter().any(|argument| argument == word);
    if has(memory::MEMORY_CHILD) {
        return memory::print_peak_memory(has("large"));
    }
    let words = [
        &["--json"][..],
        &SECTIONS.map(|section| section.0),
        &SPECS.map(|spec| spec.name),
        &JOBS.map(Job::name),
    ]
    .concat();
    let (tables, others): (Vec<_>, Vec<_>) =
        arguments.iter().partition(|argument| argument.ends_with(".csv"));
    let (maps, others): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|argument| argument.ends_with(".tmx") || levels::is_level(argument));
    if let Some(unknown) = others.iter().find(|argument| !words.contains(&argument.as_str())) {
        eprintln!(
            "unknown argument {unknown:?}; give a spawn table (.csv), a map (.tmx), a level (.obj, .gltf, .navmesh), or any of {}",
            words.join(", ")
        );
        std::process::exit(2);
    }
    let everything = tables.is_empty()
        && maps.is_empty()
        && !SECTIONS.iter().any(|section| has(section.0))
        && !SPECS.iter().any(|spec| has(spec.name));
    let every_job = !JOBS.iter().any(|job| has(job.name()));
    let jobs = || JOBS.into_iter().filter(|job| every_job || has(job.name()));

    if !has("--json") {
        println!("workload job    threads       ms   p50 ms   p99 ms   fastest peer       ms   ratio");
    }
    for spec in SPECS.into_iter().filter(|spec| everything || has(spec.name)) {
        let workload = Workload::new(spec, SEED);
        jobs().for_each(|job| compare(&workload, job, has("--json")));
    }
    let report = |figure: &str, value: f64, unit: &str| match has("--json") {
        true => println!("{}", json!({ "figure": figure, "value": value, "unit": unit })),
        false => println!("{figure:<72}{value:>8.2} {unit}"),
    };
    for table in tables {
        let workload = real_world::workload(table.as_ref());
        jobs().filter(|&job| job != Job::Zones).for_each(|job| compare(&workload, job, has("--json")));
        server::run_on(&workload, &report);
    }
    maps.iter().for_each(|map| {
        (if levels::is_level(map) { levels::run_on } else { fights::run_on })(map.as_ref(), &report)
    });
    for (word, run) in SECTIONS {
        if has(word) || everything && every_job {
            run(&report);
        }
    }
}
