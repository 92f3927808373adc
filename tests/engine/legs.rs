//! The legs that a tick lists, and walkers that have a body.

use std::sync::Arc;

use ninegrid::{Config, Engine, Heights, Leg, MapDef, Result};

use crate::field::{Field, chaser, def};

fn legs(engine: &mut Engine, ticks: u32) -> Vec<Leg> {
    let mut legs = Vec::new();
    for _ in 0..ticks {
        legs.extend(engine.tick().unwrap().legs());
    }
    legs
}

fn outline(leg: &Leg) -> ([f32; 2], [f32; 2], f64, f64) {
    ([leg.from[0], leg.from[1]], [leg.to[0], leg.to[1]], leg.starts, leg.arrives)
}

#[test]
fn a_path_is_a_leg_for_each_waypoint_and_a_stop() {
    let mut field = Field::new(&[]);
    field.monster("guard", [0.0; 2], def().speed(20.0).path([[2.5, 0.0], [2.5, 4.0]]));
    assert_eq!(
        Vec::from_iter(legs(&mut field.engine, 20).iter().map(outline)),
        [
            ([0.0, 0.0], [2.5, 0.0], 0.0, 2.5),
            ([2.5, 0.0], [2.5, 4.0], 2.5, 6.5),
            ([2.5, 4.0], [2.5, 4.0], 6.5, 6.5)
        ]
    );
}

#[test]
fn a_door_replans_only_the_legs_that_it_touches() -> Result<()> {
    let mut field = Field::new(&[]);
    let [near, far] = [0.5, 50.0].map(|y| field.monster("guard", [0.0, y], def().path([[30.0, y]])));
    field.run(4);
    field.engine.set_wall(field.map, [10.0, -2.0, 11.0, 3.0], true)?;
    let tick = field.engine.tick()?;
    assert_eq!(Vec::from_iter(tick.legs().map(|leg| leg.walker.id())), [near]);
    assert_eq!(tick.snapshot().leg_of(far).map(|leg| leg.starts), Some(0.0));
    Ok(())
}

#[test]
fn a_chase_has_few_legs_and_ends_where_the_chaser_stops() {
    let mut field = Field::new(&[]);
    let wolf = field.monster("wolf", [0.0; 2], chaser().radius(40.0).leash(90.0));
    field.player("ada", [35.0, 0.0], def().speed(1.0).path([[35.0, 1.0]]));
    let mut legs = legs(&mut field.engine, 100);
    legs.retain(|leg| leg.walker.id() == wolf);
    let [x, y] = field.at(wolf);
    assert!(legs.len() <= 4 && legs[0].to[0] < 34.1 && legs.last().unwrap().to == [x, y, 0.0], "{legs:?}");
    assert!((0.9..=1.0).contains(&(35.0 - x).hypot(1.0 - y)));
}

#[test]
fn legs_keep_near_rough_ground_all_the_way() -> Result<()> {
    let mut dice = ninegrid_cli::dice::Dice::new(4);
    let heights = (0..41 * 41).map(|_| dice.between(0.0, 1.2)).collect();
    let hills = Arc::new(Heights::new([0.0, 0.0, 80.0, 80.0], 41, heights, 60.0)?);
    let mut engine = Engine::new(Config::new().threads(1))?;
    let map = engine.add_map(MapDef::new([80.0; 2]).ground(hills).wake_radius(f32::INFINITY))?;
    for _ in 0..20 {
        engine.spawn_monster(map, dice.near([40.0; 2], 20.0), def().wander(15.0))?;
    }
    let legs = legs(&mut engine, 200);
    assert!(legs.len() > 200);
    for leg in legs {
        for part in 0..=40 {
            let [x, y, z] = leg.at(leg.starts + (leg.arrives - leg.starts) * f64::from(part) / 40.0);
            assert!((engine.floor(map, [x, y])?.unwrap() - z).abs() <= 0.1, "{leg:?}");
        }
    }
    Ok(())
}

#[test]
fn a_body_takes_no_gap_narrower_than_itself() -> Result<()> {
    // Gaps of one tile, of two and of five.
    let walls =
        [[-200.0, 0.0], [1.0, 20.0], [22.0, 60.0], [65.0, 200.0]].map(|[low, high]| [10.0, low, 12.0, high]);
    for (size, gap) in [
        (0.5, Some(0.0..1.0)),
        (0.6, Some(20.0..22.0)),
        (1.0, Some(20.0..22.0)),
        (2.5, Some(60.0..65.0)),
        (2.6, None),
    ] {
        let mut field = Field::new(&walls);
        let ogre = field.monster("ogre", [0.0, 0.5], def().size(size).speed(10.0));
        field.engine.walk(ogre, [20.0, 0.5])?;
        let mut alerts = Vec::new();
        while alerts.is_empty() {
            alerts = field.tick();
            let [x, y] = field.at(ogre);
            if (10.0..12.0).contains(&x) {
                let gap = gap.clone().unwrap();
                assert!(y - size >= gap.start - 1e-3 && y + size <= gap.end + 1e-3, "{size} at {y}");
            }
        }
        assert_eq!(alerts, [if gap.is_some() { "ogre arrived" } else { "ogre blocked" }], "{size}");
    }
    Ok(())
}
