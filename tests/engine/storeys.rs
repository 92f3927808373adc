//! Walls with a range of heights, off-mesh links, and goals on other floors.

use std::sync::Arc;

use ninegrid::{AlertKind, Config, Engine, ErrorKind, Ground, MapDef, Result, RouteQuery};

use crate::field::{Field, chaser, def};

#[test]
fn a_wall_with_a_range_bars_only_its_own_storey() -> Result<()> {
    let mut field = Field::new(&[]);
    let map = field.map;
    field.engine.set_wall_between(map, [5.0, -3.0, 6.0, 3.0], [-1.0, 3.0], None, true)?;
    let is_clear =
        |engine: &Engine, from: f32, to: f32| engine.line_of_sight(map, [0.0, 0.0, from], [10.0, 0.0, to]);
    assert_eq!(
        [(0.0, 0.0), (4.0, 4.0), (0.0, 4.0), (0.0, 8.0)].map(|it| is_clear(&field.engine, it.0, it.1)),
        [false, true, false, true].map(Ok)
    );

    let below = field.player("below", [0.0; 2], def());
    let above = field.player("above", [0.0; 2], def().z(4.0));
    for walker in [below, above] {
        field.engine.walk(walker, [10.0, 0.0])?;
    }
    for (ticks, walker) in [(40, above), (20, below)] {
        let mut arrived = Vec::new();
        for _ in 0..ticks {
            arrived.extend(field.engine.tick()?.alerts().map(|it| it.observer().id()));
        }
        assert_eq!(arrived, [walker]);
    }

    field.engine.set_wall_between(map, [5.0, -1.0, 6.0, 1.0], [3.0, 9.0], None, false)?;
    assert_eq!(is_clear(&field.engine, 0.0, 0.0), Ok(false));
    field.engine.set_wall(map, [5.0, -1.0, 6.0, 1.0], false)?;
    assert_eq!(is_clear(&field.engine, 0.0, 0.0), Ok(true));
    assert!(!field.engine.line_of_sight(map, [0.0, 2.0], [10.0, 2.0])?);
    let refusal =
        field.engine.set_wall_between(map, [5.0, -1.0, 6.0, 1.0], [3.0, 3.0], None, true).unwrap_err();
    assert_eq!((refusal.kind(), refusal.setting()), (ErrorKind::InvalidValue, Some("z_range")));
    Ok(())
}

/// Two banks, with a rope between them from x = 10 to x = 20.
struct Chasm {
    marks_the_rope: bool,
}

impl Ground for Chasm {
    fn fingerprint(&self) -> u64 {
        7
    }

    fn height(&self, [x, _]: [f32; 2], _: f32) -> Option<f32> {
        (x <= 10.0 || x >= 20.0).then_some(0.0)
    }

    fn is_clear(&self, _: [f32; 3], _: [f32; 3]) -> bool {
        true
    }

    fn route(&self, query: &RouteQuery) -> Option<Vec<[f32; 3]>> {
        if (query.from[0] - 15.0).abs() < 3.0 {
            return None;
        }
        let mut corners = vec![[10.0, 5.0, 0.0], [20.0, 5.0, 0.0]];
        match (query.from[0] < 15.0, query.to[0] < 15.0) {
            (true, false) => {}
            (false, true) => corners.reverse(),
            _ => corners.clear(),
        }
        if self.marks_the_rope && !corners.is_empty() {
            query.link(1);
        }
        corners.push([query.to[0], query.to[1], 0.0]);
        Some(corners)
    }
}

fn chasm(marks_the_rope: bool) -> Result<(Engine, ninegrid::MapId)> {
    let mut engine = Engine::new(Config::new().threads(1).verify(true))?;
    let map = engine.add_map(MapDef::new([40.0; 2]).ground(Arc::new(Chasm { marks_the_rope })))?;
    Ok((engine, map))
}

#[test]
fn a_link_is_one_leg_that_is_never_given_up() -> Result<()> {
    for is_marked in [true, false] {
        let (mut engine, map) = chasm(is_marked)?;
        let mob = engine.spawn_monster(map, [5.0, 5.0], chaser().radius(30.0))?;
        let ada = engine.spawn_player(map, [30.0, 5.0], def())?;
        let mut links = Vec::new();
        let mut furthest = 0.0f32;
        for tick in 0..120 {
            match tick {
                15 => engine.move_to(ada, [30.0, 30.0])?,
                20 => engine.despawn(ada)?,
                _ => {}
            }
            links.extend(engine.tick()?.legs().filter(|leg| leg.is_link).map(|leg| [leg.from[0], leg.to[0]]));
            furthest = furthest.max(engine.entity_info(mob)?.position[0]);
        }
        assert_eq!(links, if is_marked { vec![[10.0, 20.0], [20.0, 10.0]] } else { vec![] });
        assert!((18.4..=20.0).contains(&furthest), "{furthest}");
        assert_eq!(engine.entity_info(mob)?.point, [5.0, 5.0, 0.0]);
    }
    Ok(())
}

#[test]
fn one_in_the_air_falls_at_once_and_a_goal_in_the_air_is_blocked() -> Result<()> {
    let (mut engine, map) = chasm(true)?;
    let ada = engine.spawn_player(map, [1.0, 1.0, 9.0], def())?;
    engine.walk(ada, [9.0, 9.0])?;
    engine.tick()?;
    assert_eq!(engine.entity_info(ada)?.z, 0.0);
    engine.walk(ada, [9.0, 9.0, 3.5])?;
    assert_eq!(Vec::from_iter(engine.tick()?.alerts().map(|it| it.kind())), [AlertKind::Blocked]);
    Ok(())
}

#[test]
fn a_perch_out_of_reach_gives_no_free_kills_though_a_jump_changes_nothing() -> Result<()> {
    let (mut engine, map) = chasm(true)?;
    let mob = engine.spawn_monster(map, [1.0, 1.0], chaser())?;
    let ada = engine.spawn_player(map, [5.0, 1.0], def())?;
    let mut evades = Vec::new();
    for tick in 0..200 {
        let z = if tick % 20 < 12 || tick > 100 { 1.5 } else { 0.0 };
        // It fidgets, too.
        engine.move_to(ada, [5.0, 1.0 + (tick % 7) as f32 / 8.0, z])?;
        engine.provoke(mob, ada)?;
        if engine.tick()?.alerts().any(|it| it.kind() == AlertKind::Evades) {
            evades.push(tick);
        }
    }
    assert!((115..135).contains(&evades[0]) && evades.len() == 200 - evades[0], "{evades:?}");
    Ok(())
}

#[test]
fn a_chaser_that_was_lifted_while_it_had_no_speed_does_not_dive_at_its_target() -> Result<()> {
    let mut field = Field::new(&[]);
    let mob = field.monster("mob", [0.0; 2], chaser().speed(0.0));
    let ada = field.player("ada", [10.0, 0.0], def());
    field.engine.provoke(mob, ada)?;
    field.run(3);
    field.engine.set(mob, def().z(100.0).speed(10.0))?;
    field.run(3);
    assert_eq!(field.engine.entity_info(mob)?.z, 100.0);
    Ok(())
}
