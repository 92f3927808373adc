//! A ridge between a guard and a scout.

use std::sync::Arc;

use ninegrid::{AlertKind, Config, Engine, EntityDef, Heights, MapDef, Result};

/// Where the scout is when the guard spots it.
fn cross_the_ridge() -> Result<Option<f32>> {
    let row = (0..=60).map(|x| (6.0 - (x as f32 - 30.0).abs()).max(0.0));
    let ridge = Heights::new([0.0, 0.0, 60.0, 20.0], 61, row.clone().chain(row).collect(), 45.0)?;
    let mut engine = Engine::new(Config::default())?;
    let map = engine.add_map(MapDef::new([60.0, 20.0]).ground(Arc::new(ridge)))?;
    engine.spawn_monster(map, [45.0, 10.0], EntityDef::new().radius(40.0))?;
    let scout = engine.spawn_player(map, [10.0, 10.0], EntityDef::new())?;
    for x in (10..45).map(|x| x as f32) {
        engine.move_to(scout, [x, 10.0])?;
        let tick = engine.tick()?;
        if tick.alerts().any(|alert| alert.kind() == AlertKind::Spotted) {
            return Ok(Some(x));
        }
    }
    Ok(None)
}

fn main() -> Result<()> {
    println!("in range from x = 10, and spotted at x = {:?}", cross_the_ridge()?);
    Ok(())
}

#[test]
fn the_scout_is_spotted_only_as_its_head_clears_the_ridge() {
    assert_eq!(cross_the_ridge(), Ok(Some(29.0)));
}
