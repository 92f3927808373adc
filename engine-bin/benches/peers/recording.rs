//! What a flight recording costs, with its copies of the world.

use ninegrid::{Config, Engine, EntityDef, MapDef, Result, Up};
use ninegrid_cli::dice::Dice;
use ninegrid_cli::stress::host::{Host, Job};
use ninegrid_cli::stress::workload::{OPEN, Spec, Workload};
use ninegrid_level::{Agent, Level, Mesh};

use crate::dungeon::{near, open_place};
use crate::fights::hunt;
use crate::race::{Runner, cost, percentile};
use crate::{Report, SEED};

const VALID: &str = "the world is valid";
const SECONDS: f64 = 30.0;
/// So that each round has one copy.
const TICKS: usize = 20 * SECONDS as usize;

/// The tick that copies the world, over the usual one: the median of three.
fn worst_tick(mut runner: Runner) -> f64 {
    // A runner has had its first tick, so the last of each round copies.
    let ratio = |_| {
        let times = runner.time(TICKS);
        times[TICKS - 1] / percentile(times, 0.5)
    };
    percentile((0..3).map(ratio).collect(), 0.5)
}

/// 400 players who walk about under fog.
fn under_fog(config: Config, def: MapDef) -> Result<Engine> {
    let (mut engine, mut dice) = (Engine::new(config)?, Dice::new(SEED));
    let map = engine.add_map(def.view_walls(true).view_radius(30.0))?;
    for _ in 0..400 {
        let start = open_place(&engine, map, &mut dice);
        let path = Vec::from_iter((0..8).map(|_| near(&engine, map, start, &mut dice)));
        engine.spawn_player(map, start, EntityDef::new().speed(7.0).path(path).looped(true))?;
    }
    Ok(engine)
}

pub fn run(report: Report) {
    let (open, configs) =
        (Workload::new(OPEN, SEED), [0.0, SECONDS].map(|it| Config::new().threads(1).record(it)));
    let host = |config| Runner::new("ninegrid", &open, Host::new(&open, Job::Serve, config).expect(VALID));
    let [plain, recorded] = configs.clone().map(host);
    report("open with a recording of 30 s", cost(plain, recorded, TICKS), "x");
    report("open: the tick that copies the world", worst_tick(host(configs[1].clone())), "x");

    let mesh = Mesh::from_obj(include_bytes!("../../scenarios/keep.obj"), Up::Y).expect(VALID);
    let level = Level::bake(mesh, Agent::default(), |_, _| {}).expect(VALID);
    let nothing = Workload::new(Spec { players: 0, monsters: 0, ..OPEN }, SEED);
    let chase = |config| {
        Runner::new("ninegrid", &nothing, hunt(config, vec![level.map()], ([20, 50], 0.0)).expect(VALID).0)
    };
    let [plain, recorded] = configs.clone().map(chase);
    report("1,000 chasers on keep.obj, with the same", cost(plain, recorded, TICKS), "x");

    let fog = under_fog(configs[1].clone(), level.map()).expect(VALID);
    let fog = Runner::new("ninegrid", &nothing, fog);
    report("400 players under fog on keep.obj: the tick that copies", worst_tick(fog), "x");
}
