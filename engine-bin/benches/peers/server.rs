//! A world as a real server has it, with everything on at once. No peer does all that.

use ninegrid::{Config, Engine, EntityDef, EntityId, MapDef, Result};
use ninegrid_cli::stress::digest::Checksum;
use ninegrid_cli::stress::workload::{OPEN, Spec, VIEW_RADIUS, Workload};

use crate::race::{Runner, race};
use crate::{Contender, Report, SEED};

/// Gentle hills.
fn on_hills([x, y]: [f32; 2]) -> [f32; 3] {
    let ridge = |along: f32| (along % 80.0 - 40.0).abs() / 8.0;
    [x, y, ridge(x) + ridge(y)]
}

struct Server {
    engine: Engine,
    players: Vec<EntityId>,
    moves: Vec<(EntityId, [f32; 3])>,
}

impl Server {
    /// All monsters have cones and give chase, and a third stroll. Margins are as by default.
    fn new(workload: &Workload, threads: u8) -> Result<Self> {
        let mut engine = Engine::new(Config::new().threads(threads).updates(true))?;
        let rings = crate::town::RINGS;
        let map = engine.add_map(
            MapDef::new([workload.spec.side; 2]).view_radius(VIEW_RADIUS).view_limit(100).update_rings(rings),
        )?;
        let mut players = Vec::new();
        for (tag, &at) in (0..).zip(&workload.start) {
            let def = EntityDef::new().tag(tag);
            if players.len() < workload.spec.players {
                players.push(engine.spawn_player(map, on_hills(at), def)?);
            } else {
                let def = def
                    .radius(10.0)
                    .fov(120.0)
                    .facing((tag * 37 % 360) as f32)
                    .chase(true)
                    .leash(30.0)
                    .reach(2.0);
                engine.spawn_monster(
                    map,
                    on_hills(at),
                    if tag % 3 == 0 { def.wander(8.0).pause(2.0) } else { def },
                )?;
            }
        }
        Ok(Self { engine, players, moves: Vec::new() })
    }
}

impl Contender for Server {
    fn tick(&mut self, workload: &Workload, checksum: &mut Checksum) {
        self.moves.clear();
        self.moves.extend(workload.moves.iter().map(|&(id, to)| (self.players[id as usize], on_hills(to))));
        checksum.read(
            &self.engine.move_many(&self.moves).and_then(|_| self.engine.tick()).expect("the world is valid"),
        );
    }
}

pub fn run_on(workload: &Workload, report: Report) {
    let server = |threads| Server::new(workload, threads).expect("the world is valid");
    let runners =
        race([1, 2].map(|threads| Runner::new("ninegrid", workload, server(threads))).into(), 2, 100);
    let Spec { players, monsters, .. } = workload.spec;
    report(
        &format!("a whole server, with {players} players and {monsters} monsters: a tick"),
        runners[0].ms(),
        "ms",
    );
    report("  the 99th percentile", runners[0].tick_percentile(0.99), "ms");
    report("  on two threads, as fast as on one", runners[1].ratio_to(&runners[0]), "x");
}

pub fn run(report: Report) {
    run_on(&Workload::new(Spec { side: 2896.0, players: 2000, monsters: 50_000, ..OPEN }, SEED), report);
}
