//! What followers, flights and an island cost.

use std::time::Instant;

use ninegrid::{Config, Engine, EntityDef, MapDef, Result, ViewMode};
use ninegrid_cli::dice::Dice;

use crate::SEED;
use crate::dungeon::{dungeon, open_place};
use crate::race::percentile;

fn median_tick(engine: &mut Engine) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..60 {
        let started = Instant::now();
        engine.tick()?;
        times.push(started.elapsed().as_secs_f64() * 1e3);
    }
    Ok(percentile(times, 0.5))
}

/// Among rooms, each with a player who keeps running. `command` is given a chaser and its player.
fn among_rooms(count: usize, command: fn(&mut Engine, [ninegrid::EntityId; 2]) -> Result<()>) -> Result<f64> {
    let mut engine = Engine::new(Config::new().threads(1))?;
    let mut dice = Dice::new(SEED);
    let map = engine.add_map(dungeon(((count as f32).sqrt() as u16 + 1) * 15).view(ViewMode::Off))?;
    for _ in 0..count {
        let at = open_place(&engine, map, &mut dice);
        let player = engine.spawn_player(map, at, EntityDef::new().wander(12.0))?;
        let chaser =
            engine.spawn_monster(map, at, EntityDef::new().chase(true).radius(0.0).chase_speed(7.0))?;
        command(&mut engine, [chaser, player])?;
    }
    median_tick(&mut engine)
}

pub fn followers(count: usize) -> Result<f64> {
    among_rooms(count, |engine, [pet, player]| engine.follow(pet, player, [-1.5, 1.0]))
}

pub fn flights(count: usize) -> Result<f64> {
    among_rooms(count, |engine, [chaser, player]| engine.flee(chaser, player, 10.0))
}

/// The tick in which 500 chasers spot so many players, who are across water or not.
fn meeting(count: usize, has_moat: bool) -> Result<f64> {
    let mut engine = Engine::new(Config::new().threads(1))?;
    let mut dice = Dice::new(SEED);
    let moat = [
        [45.0, 45.0, 55.0, 47.0],
        [45.0, 53.0, 55.0, 55.0],
        [45.0, 45.0, 47.0, 55.0],
        [53.0, 45.0, 55.0, 55.0],
    ];
    let map =
        MapDef::new([100.0; 2]).view(ViewMode::Off).barriers(if has_moat { &moat[..] } else { &[] }.to_vec());
    let map = engine.add_map(map)?;
    for _ in 0..count {
        engine.spawn_player(map, dice.near([50.0; 2], 1.0), EntityDef::new())?;
    }
    for _ in 0..500 {
        engine.spawn_monster(map, dice.point_in([43.0, 48.0, 44.0, 52.0]), EntityDef::new().chase(true))?;
    }
    let started = Instant::now();
    engine.tick()?;
    Ok(started.elapsed().as_secs_f64() * 1e3)
}

pub fn island(count: usize) -> Result<f64> {
    meeting(count, true)
}

pub fn no_island(count: usize) -> Result<f64> {
    meeting(count, false)
}
