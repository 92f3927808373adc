//! Chases and routes on a 3D level, beside Detour; and long walks over tiles.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use ninegrid::{Config, Engine, EntityDef, Ground, MapId, Result, Up};
use ninegrid_cli::dice::Dice;
use ninegrid_level::{Agent, Level, Mesh};

use crate::detour::{Detour, Pair, TILES};
use crate::dungeon::dungeon;
use crate::fights::chase;
use crate::race::percentile;
use crate::{Report, SEED};

const HERE: &str = env!("CARGO_MANIFEST_DIR");
const PAIRS: usize = 2000;

pub fn is_level(file: &str) -> bool {
    [".obj", ".gltf", ".glb", ".bin", ".nav", ".navmesh"].iter().any(|ending| file.ends_with(ending))
}

/// Places that are spread evenly over a navmesh.
fn random_pairs(level: &Level) -> Vec<Pair> {
    let mut triangles = Vec::new();
    let mut sum = 0.0;
    for corners in level.polygons() {
        for edge in corners[1..].windows(2) {
            let [a, b, c] = [corners[0], edge[0], edge[1]];
            sum += f64::from((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).abs();
            triangles.push((sum, [a, b, c]));
        }
    }
    let mut dice = Dice::new(SEED);
    let mut place = || {
        let drawn = dice.unit() * sum;
        let [a, b, c] = triangles[triangles.partition_point(|&(sum, _)| sum < drawn)].1;
        let [u, v] = [dice.between(0.0, 1.0).sqrt(), dice.between(0.0, 1.0)];
        let [x, y, z] = [0, 1, 2].map(|axis| a[axis] + u * (b[axis] - a[axis] + v * (c[axis] - b[axis])));
        [x, y, level.height([x, y], z).unwrap_or(z)]
    };
    (0..PAIRS).map(|_| [place(), place()]).collect()
}

struct Router {
    engine: Engine,
    map: MapId,
}

impl Router {
    fn on(level: &Arc<Level>) -> Self {
        let mut engine = Engine::new(Config::new().threads(1)).expect("the config is valid");
        Self { map: engine.add_map(level.map()).expect("the map is valid"), engine }
    }

    /// Two bakes differ a little at their edges, so an end counts if it is near its goal.
    fn has_route(&self, [from, to]: Pair) -> bool {
        let end = self.engine.route(self.map, from, to).ok().flatten().and_then(|mut corners| corners.pop());
        end.is_some_and(|end| (0..3).all(|axis| (end[axis] - to[axis]).abs() <= 1.0))
    }

    fn agreement(&self, pairs: &[Pair], theirs: &[bool]) -> f64 {
        let same =
            pairs.iter().zip(theirs).filter(|&(&pair, &theirs)| self.has_route(pair) == theirs).count();
        100.0 * same as f64 / pairs.len() as f64
    }

    /// In microseconds.
    fn time(&self, pairs: &[Pair]) -> f64 {
        let mut rounds = Vec::new();
        for _ in 0..50 {
            let started = Instant::now();
            for &[from, to] in pairs {
                _ = std::hint::black_box(self.engine.route(self.map, from, to));
            }
            rounds.push(started.elapsed().as_secs_f64() * 1e6 / pairs.len() as f64);
        }
        percentile(rounds, 0.5)
    }
}

/// Who can get where on Detour's tiles, and on our own bake of the same level if there is one.
fn compare(detour: &Detour, tiles: &Path, baked: Option<&Router>, report: Report) {
    let bytes = std::fs::read(tiles).expect("the tiles can be read");
    let level = Level::from_detour(&bytes, None).expect("the tiles are sound");
    let pairs = random_pairs(&level);
    let theirs = detour.has_routes(tiles, &pairs);
    report(
        "  pairs that agree with Detour, on its tiles",
        Router::on(&level).agreement(&pairs, &theirs),
        "%",
    );
    if let Some(baked) = baked {
        report("  the same, each on its own bake", baked.agreement(&pairs, &theirs), "%");
    }
}

fn run_on_mesh(name: &str, mesh: &Mesh, report: Report) {
    let started = Instant::now();
    let level = Level::bake(mesh.clone(), Agent::default(), |_, _| {}).expect("the mesh has floors");
    report(&format!("baking {name}"), started.elapsed().as_secs_f64() * 1e3, "ms");
    let router = Router::on(&level);
    let pairs =
        Vec::from_iter(random_pairs(&level).into_iter().filter(|&pair| router.has_route(pair)).take(500));
    let ours = router.time(&pairs);
    report("  a route between two places that have one", ours, "microseconds");
    if let Some(detour) = Detour::build() {
        report("  beside Detour", ours / detour.bake_and_time(mesh, &pairs), "x");
        compare(&detour, TILES.as_ref(), Some(&router), report);
    }
    for (name, spacing) in [(format!("1,000 chasers on {name}"), 0.0), ("the same with spacing".into(), 0.5)]
    {
        chase(&name, vec![level.map()], ([20, 50], spacing), report).expect("the world is valid");
    }
}

pub fn run_on(file: &Path, report: Report) {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let bytes = std::fs::read(file).expect("the level can be read");
    let mesh = match file.extension().and_then(|extension| extension.to_str()) {
        Some("obj") => Mesh::from_obj(&bytes, Up::Y),
        Some("gltf" | "glb") => {
            Mesh::from_gltf(&bytes, Up::Y, |buffer| std::fs::read(file.with_file_name(buffer)))
        }
        _ => {
            if let Some(detour) = Detour::build() {
                compare(&detour, file, None, report);
            }
            return;
        }
    };
    run_on_mesh(&name, &mesh.expect("the mesh is sound"), report);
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
