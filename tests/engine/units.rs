//! Maps whose unit is not a metre.

use ninegrid::{AlertKind, Config, Engine, EntityDef, ErrorKind, MapDef};

/// The alerts and view changes of a chase in which every length that is named is scaled, and the rest are defaults.
fn story(metre: f32) -> Vec<(u64, String)> {
    let mut engine = Engine::new(Config::new().verify(true)).unwrap();
    let wall = [40.0, 45.0, 42.0, 55.0].map(|it| it * metre);
    let map = engine.add_map(MapDef::new([200.0 * metre; 2]).walls([wall]).units_per_metre(metre)).unwrap();
    engine.spawn_monster(map, [50.0 * metre; 2], EntityDef::new().chase(true)).unwrap();
    let path = [[45.0, 52.0], [45.0, 60.0], [150.0, 60.0]].map(|at| at.map(|it| it * metre));
    engine.spawn_player(map, [10.0 * metre, 52.0 * metre], EntityDef::new().path(path)).unwrap();
    let mut story = Vec::new();
    for _ in 0..900 {
        let tick = engine.tick().unwrap();
        story.extend(tick.alerts().map(|alert| (tick.number(), alert.kind().to_string())));
        story.extend(tick.views().map(|view| (tick.number(), format!("{} new", view.appeared().len()))));
    }
    story
}

#[test]
fn a_map_in_pixels_plays_as_one_in_metres() {
    let in_metres = story(1.0);
    for kind in [AlertKind::Spotted, AlertKind::Reached, AlertKind::Home] {
        assert!(in_metres.iter().any(|(_, event)| event == kind.name()), "no {kind} in {in_metres:?}");
    }
    assert_eq!(story(32.0), in_metres);
}

#[test]
fn what_is_named_is_not_scaled_in_whichever_order() {
    let mut engine = Engine::new(Config::new()).unwrap();
    let blank = || MapDef::new([3200.0; 2]);
    for def in
        [blank().zone_size(100.0).units_per_metre(32.0), blank().units_per_metre(32.0).zone_size(100.0)]
    {
        let map = engine.add_map(def).unwrap();
        let info = engine.map_info(map).unwrap();
        assert_eq!((info.zone_size, info.tile_size), (100.0, 32.0));
    }
    assert_eq!(engine.add_map(blank().units_per_metre(1e5)).unwrap_err().kind(), ErrorKind::InvalidValue);
}
