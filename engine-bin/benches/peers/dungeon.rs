//! Rooms to fight in, and places to stand on any map.

use ninegrid::{Engine, MapDef, MapId};
use ninegrid_cli::dice::Dice;

/// Rooms of 15 by 15, with a door in each wall.
pub fn dungeon(side: u16) -> MapDef {
    let lines = (15..side)
        .step_by(15)
        .flat_map(|at| (0..side).step_by(15).map(move |from| (f32::from(at), f32::from(from))));
    let walls = lines.flat_map(|(at, from)| {
        [[from, from + 6.0], [from + 9.0, from + 15.0]]
            .map(|[low, high]| [[at, low, at + 1.0, high], [low, at, high, at + 1.0]])
    });
    MapDef::new([f32::from(side); 2]).walls(walls.flatten())
}

/// With its height, if one can stand there.
fn standing(engine: &Engine, map: MapId, [x, y]: [f32; 2], near: f32) -> Option<[f32; 3]> {
    let floor = if engine.map_info(map).ok()?.ground.is_some() {
        engine.floor(map, [x, y, near]).ok()??
    } else {
        0.0
    };
    (engine.in_wall(map, [x, y]) == Ok(false)).then_some([x, y, floor])
}

pub fn open_place(engine: &Engine, map: MapId, dice: &mut Dice) -> [f32; 3] {
    let bounds = engine.map_info(map).expect("the map is there").bounds;
    std::iter::repeat_with(|| standing(engine, map, dice.point_in(bounds), dice.between(-10.0, 30.0)))
        .flatten()
        .next()
        .expect("it goes on")
}

/// An open place near another, that can be walked to from there.
pub fn near(engine: &Engine, map: MapId, from @ [x, y, z]: [f32; 3], dice: &mut Dice) -> [f32; 3] {
    let is_open = |&to: &[f32; 3]| {
        engine.route(map, from, to).is_ok_and(|route| route.is_some_and(|route| route.len() < 12))
    };
    std::iter::repeat_with(|| standing(engine, map, dice.near([x, y], 25.0), z))
        .take(1000)
        .flatten()
        .find(is_open)
        .unwrap_or(from)
}
