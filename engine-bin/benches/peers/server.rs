//! A whole server's tick: monsters that stroll and patrol among walls and hills, with cones and chases.

use std::sync::Arc;

use ninegrid::{Config, Engine, EntityDef, EntityId, Heights, MapDef, Result};
use ninegrid_cli::stress::digest::Checksum;
use ninegrid_cli::stress::workload::{OPEN, Spec, VIEW_RADIUS, Workload};

use crate::countryside::{Countryside, FOV, SIGHT, SPEED, WANDER};
use crate::plain_server::PlainServer;
use crate::race::{Runner, take_turns};
use crate::{Contender, Report, SEED};

struct Server {
    engine: Engine,
    land: Arc<Countryside>,
    players: Vec<EntityId>,
    moves: Vec<(EntityId, [f32; 2])>,
}

impl Server {
    fn new(workload: &Workload, land: Arc<Countryside>, threads: u8, all_walk: bool) -> Result<Self> {
        let mut engine = Engine::new(Config::new().threads(threads).updates(true))?;
        let side = land.side as f32;
        let hills = Heights::new([0.0, 0.0, side, side], land.columns, land.heights.clone(), 45.0)?;
        let mut map =
            MapDef::new([side; 2]).view_radius(VIEW_RADIUS).walls(land.walls.clone()).ground(Arc::new(hills));
        if all_walk {
            map = map.wake_radius(f32::INFINITY);
        }
        let map = engine.add_map(map)?;
        let mut players = Vec::new();
        for (tag, &at) in (0..).zip(&workload.start[..workload.spec.players]) {
            players.push(engine.spawn_player(map, at, EntityDef::new().tag(tag))?);
        }
        let monster = EntityDef::new().speed(SPEED).radius(SIGHT).fov(FOV).size(0.5);
        let monster = monster.chase(true).chase_speed(7.0).leash_renews(true).help_radius(8.0);
        for (tag, (post, waypoints)) in (players.len() as u64..).zip(&land.monsters) {
            let def = monster.clone().tag(tag);
            let def = if waypoints.is_empty() {
                def.wander(WANDER)
            } else {
                def.path(waypoints.clone()).looped(true)
            };
            engine.spawn_monster(map, *post, def)?;
        }
        Ok(Self { engine, land, players, moves: Vec::new() })
    }
}

impl Contender for Server {
    fn tick(&mut self, workload: &Workload, checksum: &mut Checksum) {
        self.moves.clear();
        for &(id, to) in &workload.moves {
            if !self.land.is_solid(to) {
                self.moves.push((self.players[id as usize], to));
            }
        }
        self.engine.move_many(&self.moves).expect("the moves are on the map");
        checksum.read(&self.engine.tick().expect("the world is valid"));
    }
}

pub fn run_on(workload: &Workload, report: Report) {
    let land = Arc::new(Countryside::new(workload));
    let server = |threads, all_walk| {
        let server = Server::new(workload, land.clone(), threads, all_walk).expect("the world is valid");
        Runner::new("ninegrid", workload, server)
    };
    let plain = Runner::new("plain", workload, PlainServer::new(workload, land.clone()));
    let mut runners = [server(1, false), server(2, false), server(1, true), plain];
    for runner in &mut runners {
        runner.time(100);
    }
    take_turns(&mut runners, 60);
    let [one, two, all_walk, plain] = &runners;
    let Spec { players, monsters, .. } = workload.spec;
    report(
        &format!("a whole server, with {players} players and {monsters} monsters: a tick"),
        one.ms(),
        "ms",
    );
    report(
        "  the 99th percentile, beside the median",
        one.tick_percentile(0.99) / one.tick_percentile(0.5),
        "x",
    );
    report("  the plain server", plain.ms(), "ms");
    report("  as fast as the plain server", one.ratio_to(plain), "x");
    report("  the same when nobody rests", all_walk.ratio_to(plain), "x");
    report("  on two threads, as fast as on one", two.ratio_to(one), "x");
}

pub fn run(report: Report) {
    for players in [200, 2000] {
        run_on(&Workload::new(Spec { players, ..OPEN }, SEED), report);
    }
}
