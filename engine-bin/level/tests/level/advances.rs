//! Clients that push against a level.

use ninegrid::{EntityDef, EntityId};

use crate::fights::KEEP;
use crate::scenes::Dice;
use crate::walks::{Place, Walks};

fn push(Walks { engine, .. }: &mut Walks, player: EntityId, [dx, dy]: [f32; 2]) -> Place {
    let [x, y, _] = engine.entity_info(player).unwrap().point;
    engine.advance(player, [x + dx, y + dy]).unwrap();
    engine.tick().unwrap();
    engine.entity_info(player).unwrap().point
}

#[test]
fn a_client_that_follows_a_route_climbs_the_stairs() {
    let mut walks = Walks::on(&KEEP);
    let player = walks.engine.spawn_player(walks.map, [23.0, 8.0, 0.0], EntityDef::new()).unwrap();
    let corners = walks.engine.route(walks.map, [23.0, 8.0, 0.0], [36.0, 8.0, 4.0]).unwrap().unwrap();
    let mut at = [23.0, 8.0, 0.0];
    for corner in corners {
        for _ in 0..200 {
            at = push(&mut walks, player, [corner[0] - at[0], corner[1] - at[1]]);
        }
    }
    assert!((at[0] - 36.0).abs() + (at[1] - 8.0).abs() + (at[2] - 4.0).abs() < 0.3, "{at:?}");
}

#[test]
fn one_that_pushes_any_way_keeps_to_the_floor_and_slides_along_its_edge() {
    let mut walks = Walks::on(&KEEP);
    let mut dice = Dice(7);
    let player = walks.engine.spawn_player(walks.map, [20.0, 8.0, 4.0], EntityDef::new()).unwrap();
    let mut before = push(&mut walks, player, [0.0; 2]);
    let mut slides = 0;
    for _ in 0..100 {
        let step = [dice.between(-0.17, 0.17), dice.between(-0.17, 0.17)];
        for _ in 0..60 {
            let at = push(&mut walks, player, step);
            let floor = walks.engine.floor(walks.map, at).unwrap();
            assert!(floor.is_some_and(|z| (z - at[2]).abs() < 0.1), "{at:?} is off the floor");
            assert!((at[2] - before[2]).abs() < 1.0, "it fell from {before:?} to {at:?}");
            let missed = (at[0] - before[0] - step[0]).hypot(at[1] - before[1] - step[1]);
            slides += u32::from(at != before && missed > 0.02);
            before = at;
        }
    }
    assert!(slides > 300, "{slides}");
}

#[test]
fn one_that_is_knocked_into_a_wall_walks_out() {
    let mut scene = crate::scenes::Scene::default();
    scene.floor([0.0, 0.0, 10.0, 10.0], 0.0);
    scene.block([10.0, 0.0, 11.0, 10.0], [-1.0, 9.0]);
    let mut walks = Walks::on(&scene.bake(ninegrid_level::Agent::default()));
    let player = walks.engine.spawn_player(walks.map, [8.0, 5.0, 0.0], EntityDef::new()).unwrap();
    walks.engine.push(player, [10.4, 5.0, 0.0]).unwrap();
    let places = Vec::from_iter((0..20).map(|_| push(&mut walks, player, [-0.2, 0.0])));
    assert!(places[19][0] < 8.0 && places[19][2].abs() < 0.01, "{places:?}");
}
