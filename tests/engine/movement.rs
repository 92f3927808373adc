//! Paths, strolls, walks and doors.

use ninegrid::{Config, Engine, MapDef};

use crate::field::{Field, def};

const WALL_WITH_TWO_DOORS: [[f32; 4]; 3] =
    [[10.0, -200.0, 11.0, -1.0], [10.0, 1.0, 11.0, 20.0], [10.0, 22.0, 11.0, 200.0]];
const NEAR_DOOR: [f32; 4] = [10.0, -1.0, 11.0, 1.0];
const FAR_DOOR: [f32; 4] = [10.0, 20.0, 11.0, 22.0];

#[test]
fn a_door_that_closes_across_a_walk_gives_a_new_route_or_blocked() {
    for (doors, outcome) in [(&[NEAR_DOOR][..], "ada arrived"), (&[NEAR_DOOR, FAR_DOOR], "ada blocked")] {
        let mut field = Field::new(&WALL_WITH_TWO_DOORS);
        let ada = field.player("ada", [0.0, 0.0], def());
        field.engine.walk(ada, [20.0, 0.0]).unwrap();
        field.run(30);
        doors.iter().for_each(|&door| field.engine.set_wall(field.map, door, true).unwrap());
        assert_eq!(field.run(300), [outcome]);
        assert_eq!(field.at(ada), if doors.len() == 1 { [20.0, 0.0] } else { [7.5, 0.0] });
    }
}

#[test]
fn a_patrol_that_is_shut_in_waits_and_goes_on_when_a_door_opens() {
    let mut field = Field::new(&[[10.0, -200.0, 11.0, 200.0]]);
    let guard = field.monster("guard", [0.0, 0.0], def().path([[20.0, 0.0]]));
    assert_eq!(field.run(300), ["guard blocked"]);
    field.engine.set_wall(field.map, [50.0, 50.0, 51.0, 51.0], true).unwrap();
    assert!(field.run(300).is_empty());
    field.engine.set_wall(field.map, FAR_DOOR, false).unwrap();
    assert!(field.run(300).is_empty());
    assert_eq!(field.at(guard), [20.0, 0.0]);
}

#[test]
fn a_walker_leaves_the_wall_it_stands_in() {
    let mut field = Field::new(&[[-1.0, -1.0, 2.0, 2.0]]);
    let ada = field.player("ada", [0.2, 0.5], def());
    field.engine.walk(ada, [9.0, 0.5]).unwrap();
    assert_eq!(field.run(100), ["ada arrived"]);
}

#[test]
fn a_walker_in_a_shut_door_leaves_it_on_the_side_of_its_goal() {
    for goal in [[11.5, 0.5], [30.0, 9.0], [0.0, 0.0]] {
        let mut field = Field::new(&[[10.0, -200.0, 11.0, 200.0]]);
        let ada = field.player("ada", [10.2, 0.5], def());
        field.engine.walk(ada, goal).unwrap();
        assert_eq!(field.run(200), ["ada arrived"]);
    }
}

#[test]
fn a_wall_that_meets_the_edge_of_the_map_shuts_the_way_along_it() {
    let mut field = Field::new(&[[10.0, -200.0, 11.0, 200.0]]);
    let ada = field.player("ada", [0.0, -200.0], def());
    field.engine.walk(ada, [20.0, -200.0]).unwrap();
    assert_eq!(field.run(300), ["ada blocked"]);
}

#[test]
fn what_is_left_of_a_step_carries_round_the_corner_at_any_speed() {
    let square = [[10.0, 0.0], [10.0, 10.0], [0.0, 10.0], [0.0, 0.0]];
    let mut field = Field::new(&[]);
    let walkers = [(260.0, true), (1_000_260.0 - 200.0, true), (1e6, false)]
        .map(|(speed, looped)| field.monster("m", [0.0; 2], def().speed(speed).path(square).looped(looped)));
    field.tick();
    assert_eq!(walkers.map(|walker| field.at(walker)), [[10.0, 3.0], [3.0, 0.0], [0.0, 0.0]]);
    assert_eq!(field.engine.entity_info(walkers[0]).unwrap().facing, 90.0);
}

#[test]
fn a_slow_walker_gets_somewhere_on_a_far_map() {
    let mut engine = Engine::new(Config::new().threads(1)).unwrap();
    let map = engine.add_map(MapDef::new([100.0; 2]).origin([1e6; 2])).unwrap();
    let snail = engine.spawn_object(map, [1e6; 2], def().speed(0.02).path([[1e6 + 50.0, 1e6]])).unwrap();
    (0..1000).for_each(|_| drop(engine.tick().unwrap()));
    assert_eq!(engine.entity_info(snail).unwrap().position, [1e6 + 1.0, 1e6]);
}

#[test]
fn a_stroll_keeps_near_its_start_and_does_not_depend_on_the_others() {
    let stroll = |company: usize| {
        let mut field = Field::new(&[[2.0, -9.0, 3.0, 2.0]]);
        field.player("ada", [0.0, 9.0], def().hidden(true));
        let cat = field.monster("cat", [0.0, 0.0], def().wander(6.0));
        (0..company).for_each(|_| _ = field.monster("dog", [0.0, 0.0], def().wander(6.0)));
        (0..400).map(|_| (field.tick(), field.at(cat)).1).collect::<Vec<_>>()
    };
    let alone = stroll(0);
    assert!(alone.iter().all(|[x, y]| x.hypot(*y) <= 6.001) && alone.iter().any(|[x, y]| x.hypot(*y) > 4.0));
    assert_eq!(alone, stroll(3));
}

#[test]
fn a_wide_body_that_leaves_a_barrier_crosses_no_other() -> ninegrid::Result<()> {
    let mut engine = ninegrid::Engine::new(ninegrid::Config::new())?;
    let rivers = [[0.0, 0.0, 5.0, 20.0], [8.0, 0.0, 12.0, 20.0]];
    let map = engine.add_map(ninegrid::MapDef::new([40.0, 20.0]).barriers(rivers))?;
    let ogre = engine.spawn_monster(map, [4.0, 10.0], def().size(3.0))?;
    engine.walk(ogre, [30.0, 10.0])?;
    for _ in 0..100 {
        engine.tick()?;
        assert!(engine.entity_info(ogre)?.position[0] <= 8.0);
    }
    Ok(())
}

#[test]
fn one_that_is_freed_on_its_way_out_of_a_wall_does_not_walk_back_in() {
    let mut field = Field::new(&[[-10.0, -10.0, 5.0, 10.0]]);
    let rat = field.monster("rat", [0.5, 0.5], def().speed(2.0));
    field.engine.walk(rat, [20.0, 0.5]).unwrap();
    field.tick();
    field.engine.set_wall(field.map, [0.0, 0.0, 2.0, 1.0], false).unwrap();
    assert_eq!(field.run(60), ["rat blocked"]);
    assert!(field.at(rat)[0] < 2.0);
}
