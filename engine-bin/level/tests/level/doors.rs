//! Walls and doors on a navmesh.

use ninegrid::EntityDef;
use ninegrid_level::{Agent, Level};

use crate::scenes::{Dice, Scene};
use crate::walks::Walks;

#[test]
fn a_door_with_a_range_of_heights_shuts_only_its_storey() {
    let mut scene = Scene::default();
    for z in [0.0, 4.0] {
        scene.floor([0.0, 0.0, 30.0, 4.0], z);
    }
    let mut walks = Walks::on(&scene.bake(Agent::default()));
    for (z_range, expected) in
        [([0.0, 3.0], [false, true]), ([4.0, 7.0], [true, false]), ([0.0, 7.0], [false; 2])]
    {
        walks.engine.set_wall_between(walks.map, [15.0, 0.0, 16.0, 4.0], z_range, None, true).unwrap();
        let is_open = [0.0, 4.0].map(|z| walks.route([2.0, 2.0, z], [28.0, 2.0, z]).is_some());
        assert_eq!(is_open, expected, "{z_range:?}");
        walks.engine.set_wall_between(walks.map, [15.0, 0.0, 16.0, 4.0], z_range, None, false).unwrap();
    }
}

#[test]
fn a_route_over_a_bridge_is_not_barred_by_a_door_under_it() {
    let mut scene = Scene::default();
    scene.floor([0.0, 0.0, 40.0, 4.0], 0.0);
    for [[x0, z0], [x1, z1]] in
        [[[5.0, 0.0], [15.0, 4.0]], [[15.0, 4.0], [25.0, 4.0]], [[25.0, 4.0], [35.0, 0.0]]]
    {
        scene.face(&[[x0, 0.0, z0], [x1, 0.0, z1], [x1, 4.0, z1], [x0, 4.0, z0]]);
    }
    let mut walks = Walks::on(&scene.bake(Agent::default()));
    walks.engine.set_wall_between(walks.map, [20.0, 0.0, 21.0, 4.0], [0.0, 3.0], None, true).unwrap();
    assert!((walks.length([2.0, 2.0, 0.0], [38.0, 2.0, 0.0]).unwrap() - 36.0).abs() < 0.01);
    assert_eq!(walks.route([17.0, 2.0, 0.0], [23.0, 2.0, 0.0]), None);
}

/// Rooms of 4 by 4 in rows and columns, each joined to the next by a passage that is 1 wide.
fn rooms(count: u8) -> Scene {
    let mut scene = Scene::default();
    for x in (0..count).map(|column| 6.0 * f32::from(column)) {
        for y in (0..count).map(|row| 6.0 * f32::from(row)) {
            for [x0, y0, x1, y1] in [[0.0, 0.0, 4.0, 4.0], [4.0, 1.5, 6.0, 2.5], [1.5, 4.0, 2.5, 6.0]] {
                scene.floor([x + x0, y + y0, x + x1, y + y1], 0.0);
            }
        }
    }
    scene
}

#[test]
fn a_search_is_charged_by_its_work_and_none_is_made_for_a_goal_behind_shut_doors() {
    let level = Level::from_faces(&rooms(20).mesh(), None, Agent::default()).unwrap();
    let steps = |goal: f32, is_shut: bool| {
        let mut walks = Walks::on(&level);
        walks.shut([goal - 3.25, goal - 1.0, goal - 2.75, goal + 1.0], is_shut);
        walks.shut([goal - 1.0, goal - 3.25, goal + 1.0, goal - 2.75], is_shut);
        let walker = walks.engine.spawn_monster(walks.map, [2.0, 2.0], EntityDef::new()).unwrap();
        walks.engine.walk(walker, [goal, goal]).unwrap();
        walks.engine.tick().unwrap().counters().route_steps
    };
    let [near, far, refused] = [steps(8.0, false), steps(116.0, false), steps(116.0, true)];
    assert!(far > 500 && near < 100 && refused < 20, "{near} {far} {refused}");
}

#[test]
fn doors_part_the_rooms_that_they_part_on_paper() {
    const COUNT: usize = 6;
    let level = Level::from_faces(&rooms(COUNT as u8).mesh(), None, Agent::default()).unwrap();
    let centre = |room: usize| [6.0 * (room % COUNT) as f32 + 2.0, 6.0 * (room / COUNT) as f32 + 2.0, 0.0];
    let dice = &mut Dice(7);
    for _ in 0..20 {
        let mut walks = Walks::on(&level);
        let mut groups = Vec::from_iter(0..COUNT * COUNT);
        for room in 0..COUNT * COUNT {
            let [x, y, _] = centre(room);
            let east = (room % COUNT + 1 < COUNT, room + 1, [x + 2.75, y - 1.0, x + 3.25, y + 1.0]);
            let north = (room / COUNT + 1 < COUNT, room + COUNT, [x - 1.0, y + 2.75, x + 1.0, y + 3.25]);
            for (leads_on, next, door) in [east, north] {
                if dice.pick(&[true, false]) {
                    walks.shut(door, true);
                } else if leads_on {
                    let [ours, theirs] = [groups[room], groups[next]];
                    groups = groups.iter().map(|&group| if group == theirs { ours } else { group }).collect();
                }
            }
        }
        for (from, to) in (0..COUNT * COUNT).map(|room| (room, (7 * room + 3) % (COUNT * COUNT))) {
            assert_eq!(walks.route(centre(from), centre(to)).is_some(), groups[from] == groups[to]);
        }
    }
}
