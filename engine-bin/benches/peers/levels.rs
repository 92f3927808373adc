//! Chases and routes on a 3D level, beside Detour; and long walks over tiles.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Instant;

use ninegrid::{Config, Engine, EntityDef, Result, Up};
use ninegrid_cli::dice::Dice;
use ninegrid_level::{Agent, Level, Mesh};

use crate::fights::{chase, dungeon, open_place};
use crate::race::percentile;
use crate::{Report, SEED};

const HERE: &str = env!("CARGO_MANIFEST_DIR");

/// Microseconds a route, if there is a C++ compiler and Recast to build the peer with.
fn detour(mesh: &Path, pairs: &[[[f32; 3]; 2]]) -> Option<f64> {
    let (peer, tiles) = (
        concat!(env!("CARGO_TARGET_TMPDIR"), "/recast_peer"),
        concat!(env!("CARGO_TARGET_TMPDIR"), "/tiles.bin"),
    );
    let flags = ["-O2", "-std=c++17", "-I/usr/include/recastnavigation", "-lDetour", "-lRecast", "-o", peer];
    let built =
        Command::new("c++").arg(format!("{HERE}/bindings/cpp/tests/recast_peer.cpp")).args(flags).status();
    built.ok().filter(|status| status.success())?;
    let mut child = Command::new(peer)
        .arg(mesh)
        .args([tiles, "1024"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .ok()?;
    let places = String::from_iter(pairs.as_flattened().iter().map(|[x, y, z]| format!("{x} {z} {y}\n")));
    child.stdin.take()?.write_all(places.as_bytes()).ok()?;
    String::from_utf8(child.wait_with_output().ok()?.stdout).ok()?.trim().parse().ok()
}

fn routes(level: &Arc<Level>, mesh: &Path, report: Report) -> Result<()> {
    let (mut engine, mut dice) = (Engine::new(Config::new().threads(1))?, Dice::new(SEED));
    let map = engine.add_map(level.map())?;
    let pairs = std::iter::repeat_with(|| [(); 2].map(|()| open_place(&engine, map, &mut dice)));
    let pairs = Vec::from_iter(
        pairs.filter(|&[from, to]| engine.route(map, from, to).is_ok_and(|it| it.is_some())).take(500),
    );
    let rounds = (0..50).map(|_| {
        let started = Instant::now();
        pairs.iter().for_each(|&[from, to]| _ = std::hint::black_box(engine.route(map, from, to)));
        started.elapsed().as_secs_f64() * 1e6 / pairs.len() as f64
    });
    let ours = percentile(rounds.collect(), 0.5);
    report("  a route between two places that have one", ours, "microseconds");
    match detour(mesh, &pairs) {
        Some(theirs) => report("  beside Detour", ours / theirs, "x"),
        None => eprintln!("Detour is left out: it needs c++ and librecast-dev"),
    }
    Ok(())
}

pub fn run_on(file: &Path, report: Report) {
    let mesh = Mesh::from_obj(&std::fs::read(file).expect("the mesh can be read"), Up::Y)
        .expect("the mesh is sound");
    let level = Level::bake(mesh, Agent::default(), |_, _| {}).expect("the mesh has floors");
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    for (name, spacing) in [(format!("1,000 chasers on {name}"), 0.0), ("the same with spacing".into(), 0.5)]
    {
        chase(&name, vec![level.map()], ([20, 50], spacing), report).expect("the world is valid");
    }
    routes(&level, file, report).expect("the world is valid");
}

/// Seconds until the last has set off, and how much further they go than the straight line.
fn long_walks() -> Result<[f64; 2]> {
    let (mut engine, mut dice) = (Engine::new(Config::new().threads(1))?, Dice::new(SEED));
    let map = engine.add_map(dungeon(1000 / 15 * 15))?;
    let (mut walkers, mut straight) = (Vec::new(), 0.0);
    for _ in 0..200 {
        let [from, to] =
            [0, 60].map(|room| [room + dice.below(6), dice.below(66)].map(|room| room as f32 * 15.0 + 4.0));
        walkers.push(engine.spawn_monster(map, from, EntityDef::new())?);
        engine.walk(walkers[walkers.len() - 1], to)?;
        straight += f64::from((to[0] - from[0]).hypot(to[1] - from[1]));
    }
    let (mut last_start, mut steps) = (0, 0);
    loop {
        let tick = engine.tick()?;
        let moved = Vec::from_iter(tick.snapshot().moved().map(|it| it.id).filter(|_| tick.number() > 1));
        last_start = if walkers.is_empty() { last_start } else { tick.number() };
        walkers.retain(|id| !moved.contains(id));
        steps += moved.len();
        if moved.is_empty() && walkers.is_empty() && tick.counters().route_backlog == 0 {
            return Ok([last_start as f64 / 20.0, steps as f64 * 0.25 / straight]);
        }
    }
}

pub fn run(report: Report) {
    run_on(format!("{HERE}/scenarios/keep.obj").as_ref(), report);
    let [waited, detour] = long_walks().expect("the world is valid");
    report("200 walkers cross 990 square of rooms: the last sets off after", waited, "s");
    report("  their way, beside the straight line", detour, "x");
}
