//! What it costs to check clients' moves, beside trusting them.

use std::time::{Duration, Instant};

use ninegrid::{Config, Engine, EntityDef, MapDef, Up};
use ninegrid_cli::dice::Dice;
use ninegrid_level::{Agent, Level, Mesh};

use crate::{Report, SEED};

const VALID: &str = "the world is valid";
const PLAYERS: usize = 2000;
const TICKS: u32 = 400;

/// Players run straight on, and turn now and then and when they are stopped. One engine checks their moves, and another
/// is given the places at which those ended. Returns the nanoseconds of a move in each.
fn time(def: MapDef) -> ninegrid::Result<[f64; 2]> {
    let mut dice = Dice::new(SEED);
    let mut engines = [Engine::new(Config::new().threads(1))?, Engine::new(Config::new().threads(1))?];
    let maps = [engines[0].add_map(def.clone())?, engines[1].add_map(def)?];
    let info = engines[0].map_info(maps[0])?;
    let mut moves = [Vec::new(), Vec::new()];
    let mut headings = Vec::new();
    while headings.len() < PLAYERS {
        let at = dice.point_in(info.bounds);
        if engines[0].in_wall(maps[0], at)?
            || info.ground.is_some() && engines[0].floor(maps[0], at)?.is_none()
        {
            continue;
        }
        for side in 0..2 {
            let def = EntityDef::new().speed(7.5).view_radius(0.0);
            moves[side].push((engines[side].spawn_player(maps[side], at, def)?, at));
        }
        headings.push(dice.heading(0.35));
    }

    let mut took = [Duration::ZERO; 2];
    for _ in 0..TICKS {
        for (step, heading) in moves[0].iter_mut().zip(&headings) {
            step.1 = [step.1[0] + heading[0], step.1[1] + heading[1]];
        }
        let started = Instant::now();
        engines[0].advance_many(&moves[0])?;
        took[0] += started.elapsed();
        for player in 0..PLAYERS {
            let (id, asked) = moves[0][player];
            let at = engines[0].entity_info(id)?.position;
            if at != asked || dice.chance(0.02) {
                headings[player] = dice.heading(0.35);
            }
            moves[0][player].1 = at;
            moves[1][player].1 = at;
        }
        let started = Instant::now();
        engines[1].move_many(&moves[1])?;
        took[1] += started.elapsed();
        for engine in &mut engines {
            engine.tick()?;
        }
    }
    Ok(took.map(|it| it.as_secs_f64() * 1e9 / f64::from(TICKS) / PLAYERS as f64))
}

pub fn run(report: Report) {
    let mut dice = Dice::new(SEED);
    let open = MapDef::new([1024.0; 2]);
    let huts =
        (0..3000).map(|_| dice.point_in([0.0, 0.0, 1015.0, 1015.0])).map(|[x, y]| [x, y, x + 6.0, y + 4.0]);
    let mesh = Mesh::from_obj(include_bytes!("../../scenarios/keep.obj"), Up::Y).expect(VALID);
    let keep = Level::bake(mesh, Agent::default(), |_, _| {}).expect(VALID);
    for (name, def) in
        [("in the open", open.clone()), ("among walls", open.walls(huts)), ("on keep.obj", keep.map())]
    {
        let [checked, trusted] = time(def).expect(VALID);
        report(&format!("a move of advance_many {name}"), checked, "ns");
        report("  beside one of move_many", checked / trusted, "x");
    }
}
