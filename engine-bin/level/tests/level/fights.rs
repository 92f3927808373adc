//! The rules of fights on the sample keep.

use std::sync::{Arc, LazyLock};

use ninegrid::{AlertKind, Config, Engine, EntityDef, EntityId, MapId, Up};
use ninegrid_level::{Agent, Level, Mesh};
use proptest::prelude::*;

use AlertKind::{Blocked, Disengaged, Engaged, Evades, Home, Lost, OutOfReach, Reached, Returning, Spotted};

pub fn mesh() -> Mesh {
    Mesh::from_obj(include_bytes!("../../../scenarios/keep.obj"), Up::Y).unwrap()
}

pub static KEEP: LazyLock<Arc<Level>> =
    LazyLock::new(|| Level::bake(mesh(), Agent::default(), |_, _| {}).unwrap());

const EAST_TOWER: [f32; 3] = [36.0, 8.0, 4.0];
const UNDER_BRIDGE: [f32; 3] = [23.0, 8.0, 0.0];
const OUTSIDE: [f32; 3] = [12.0, 32.0, 0.0];
const WEST_GATE: [f32; 4] = [10.0, 26.0, 14.0, 27.0];
const EAST_GATE: [f32; 4] = [34.0, 26.0, 38.0, 27.0];

struct Keep {
    engine: Engine,
    map: MapId,
}

fn wolf() -> EntityDef {
    EntityDef::new().chase(true).radius(0.0).leash(80.0)
}

impl Keep {
    fn on(level: &Arc<Level>) -> Self {
        let mut engine = Engine::new(Config::new().threads(1).verify(true)).unwrap();
        Self { map: engine.add_map(level.map()).unwrap(), engine }
    }

    /// A monster that a player has just provoked, and that player.
    fn fight(&mut self, from: [f32; 3], def: EntityDef, to: [f32; 3]) -> [EntityId; 2] {
        let monster = self.engine.spawn_monster(self.map, from, def).unwrap();
        let player = self.engine.spawn_player(self.map, to, EntityDef::new()).unwrap();
        self.engine.provoke(monster, player).unwrap();
        [monster, player]
    }

    fn run(&mut self, ticks: u32) -> Vec<AlertKind> {
        (0..ticks)
            .flat_map(|_| Vec::from_iter(self.engine.tick().unwrap().alerts().map(|alert| alert.kind())))
            .collect()
    }

    fn at(&self, entity: EntityId) -> [f32; 3] {
        self.engine.entity_info(entity).unwrap().point
    }
}

fn apart(one: [f32; 3], other: [f32; 3]) -> f32 {
    (0..3).map(|axis| (one[axis] - other[axis]).powi(2)).sum::<f32>().sqrt()
}

#[test]
fn a_chaser_comes_down_by_the_bridge_and_the_stairs_on_any_navmesh() {
    let tiles = |mesh| Level::from_detour(include_bytes!("keep.bin"), mesh).unwrap();
    for level in [KEEP.clone(), tiles(Some(mesh())), tiles(None)] {
        let mut keep = Keep::on(&level);
        let [wolf, _] = keep.fight(EAST_TOWER, wolf(), UNDER_BRIDGE);
        assert_eq!(keep.run(52), [Spotted, Engaged]);
        let [x, _, z] = keep.at(wolf);
        assert!((x - 23.0).abs() < 1.0 && z > 3.9, "right over its target, it has not reached it");
        assert_eq!(keep.run(250), [Reached]);
        assert!(keep.at(wolf)[2] < 0.5);
        assert!(!keep.engine.line_of_sight(keep.map, UNDER_BRIDGE, [23.0, 8.0, 4.0]).unwrap());
    }
}

#[test]
fn chasers_spread_out_on_the_stairs_and_come_to_rest() {
    let mut keep = Keep::on(&KEEP);
    let [first, ada] = keep.fight(UNDER_BRIDGE, wolf().spacing(0.8), [10.0, 16.0, 2.4]);
    let mut pack = vec![first];
    for _ in 0..7 {
        pack.push(keep.engine.spawn_monster(keep.map, OUTSIDE, wolf().spacing(0.8)).unwrap());
        keep.engine.provoke(pack[pack.len() - 1], ada).unwrap();
    }
    assert!(keep.run(300).iter().filter(|&&kind| kind == Reached).count() >= 4);
    assert_eq!(keep.engine.tick().unwrap().snapshot().moved().count(), 0);
    for (index, &one) in pack.iter().enumerate() {
        assert!(pack[..index].iter().all(|&other| apart(keep.at(one), keep.at(other)) >= 0.8));
    }
}

#[test]
fn one_that_is_knocked_into_the_air_lands_and_does_not_float_up_to_the_bridge() {
    let mut keep = Keep::on(&KEEP);
    let wolf = keep.engine.spawn_monster(keep.map, [20.0, 14.0, 0.0], EntityDef::new()).unwrap();
    keep.engine.walk(wolf, [20.0, 1.0, 0.0]).unwrap();
    keep.run(1);
    keep.engine.push(wolf, [20.0, 13.0, 3.5]).unwrap();
    let has_arrived = (0..600).any(|_| {
        let alerts = keep.run(1);
        assert!(keep.at(wolf)[2] < 0.5, "it is at {:?}", keep.at(wolf));
        alerts == [AlertKind::Arrived]
    });
    assert!(has_arrived);
}

#[test]
fn one_that_gives_up_climbs_back_to_its_post() {
    let mut keep = Keep::on(&KEEP);
    let [wolf, _] = keep.fight(EAST_TOWER, wolf().leash(26.5).leash_time(f64::INFINITY), OUTSIDE);
    assert_eq!(keep.run(400), [Spotted, Engaged, Disengaged, Returning, Lost, Home]);
    assert_eq!(keep.at(wolf), EAST_TOWER);
}

#[test]
fn a_searcher_goes_to_the_storey_where_it_last_saw_its_target() {
    let mut keep = Keep::on(&KEEP);
    let [wolf, ada] = keep.fight([20.0, 20.0, 0.0], wolf().search(2.0), [23.0, 8.0, 4.0]);
    keep.run(1);
    keep.engine.move_to(ada, OUTSIDE).unwrap();
    while keep.run(1).is_empty() {}
    assert!(apart(keep.at(wolf), [23.0, 8.0, 4.0]) < 0.3, "{:?}", keep.at(wolf));
}

#[test]
fn a_call_for_help_does_not_pass_through_the_bridge() {
    let mut keep = Keep::on(&KEEP);
    let allies = [[23.0, 8.0, 4.0], [23.0, 13.0, 0.0]]
        .map(|at| keep.engine.spawn_monster(keep.map, at, wolf()).unwrap());
    let [_, ada] = keep.fight(UNDER_BRIDGE, wolf().help_radius(9.0), [28.0, 16.0, 0.0]);
    keep.run(2);
    assert_eq!(
        allies.map(|ally| keep.engine.entity_info(ally).unwrap().target.map(|it| it.id())),
        [None, Some(ada)]
    );
}

#[test]
fn a_shut_gate_sends_a_chaser_round_and_two_leave_it_no_route() {
    let mut keep = Keep::on(&KEEP);
    let [wolf, ada] = keep.fight(OUTSIDE, wolf(), [14.0, 22.0, 0.0]);
    keep.run(5);
    keep.engine.set_wall(keep.map, WEST_GATE, true).unwrap();
    keep.run(5);
    assert!(keep.engine.route_of(wolf).unwrap().iter().any(|corner| corner[0] > 34.0));
    keep.engine.set_wall(keep.map, EAST_GATE, true).unwrap();
    keep.run(2);
    keep.engine.provoke(wolf, ada).unwrap();
    assert_eq!(keep.run(20), [Evades]);
    keep.engine.set_wall(keep.map, WEST_GATE, false).unwrap();
    assert_eq!(keep.run(100), [Reached]);
}

#[test]
fn neither_a_corner_nor_a_jump_is_safe_but_the_air_is_evaded() {
    let mut keep = Keep::on(&KEEP);
    let [wolf, ada] = keep.fight(UNDER_BRIDGE, wolf(), [12.3, 12.3, 0.0]);
    keep.engine.move_to(ada, [18.0, 18.0, 1.5]).unwrap();
    assert_eq!(keep.run(18), [Spotted, Engaged]);
    keep.engine.move_to(ada, [12.3, 12.3]).unwrap();
    assert_eq!(keep.run(100), [Reached]);
    keep.engine.move_to(ada, [18.0, 18.0, 9.0]).unwrap();
    keep.engine.provoke(wolf, ada).unwrap();
    assert_eq!(keep.run(200), [Evades, OutOfReach, Disengaged, Returning, Lost, Home]);
}

#[test]
fn a_walk_into_a_tower_is_blocked() {
    let mut keep = Keep::on(&KEEP);
    let guard = keep.engine.spawn_monster(keep.map, UNDER_BRIDGE, EntityDef::new()).unwrap();
    keep.engine.set_wall(keep.map, [8.0, 14.0, 12.0, 15.0], true).unwrap();
    keep.engine.walk(guard, EAST_TOWER).unwrap();
    assert_eq!(keep.run(1), [Blocked]);
}

/// How long the route through a fenced hall is on its navmesh, and on tiles. Nothing if an end is in a wall.
fn lengths_in_hall(walls: &[[f32; 4]], ends: [[f32; 2]; 2]) -> Option<[Option<f32>; 2]> {
    static HALL: LazyLock<Arc<Level>> = LazyLock::new(|| {
        let hall = b"v -3 0 -3\nv -3 0 23\nv 23 0 23\nv 23 0 -3\nf 1 2 3 4";
        Level::bake(Mesh::from_obj(hall, Up::Y).unwrap(), Agent::default(), |_, _| {}).unwrap()
    });
    let fence =
        [[-1.0, -1.0, 21.0, 0.0], [-1.0, 20.0, 21.0, 21.0], [-1.0, 0.0, 0.0, 20.0], [20.0, 0.0, 21.0, 20.0]];
    let mut engine = Engine::new(Config::new().threads(1)).unwrap();
    let maps = [HALL.map(), ninegrid::MapDef::new([26.0; 2]).origin([-3.0; 2])]
        .map(|def| engine.add_map(def.walls([walls, &fence].concat())).unwrap());
    let length = |route: Vec<[f32; 2]>| {
        route.iter().fold((0.0, ends[0]), |(sum, [x, y]), &to| (sum + (to[0] - x).hypot(to[1] - y), to)).0
    };
    let is_open = ends.iter().all(|&end| !engine.in_wall(maps[0], end).unwrap());
    is_open.then(|| maps.map(|map| engine.route(map, ends[0], ends[1]).unwrap().map(length)))
}

#[test]
fn a_route_takes_the_shorter_way_round_walls_that_leave_long_polygons() {
    let walls = [[9.0, 9.0, 10.0, 16.0], [7.0, 0.0, 8.0, 8.0], [7.0, 2.0, 8.0, 15.0]];
    let [on_mesh, on_tiles] =
        lengths_in_hall(&walls, [[10.5, 14.5], [0.5, 0.5]]).unwrap().map(Option::unwrap);
    assert!(on_mesh <= on_tiles, "{on_mesh} {on_tiles}");
}

proptest! {
    /// In an empty hall the engine's own search over tiles must agree.
    #[test]
    fn walls_on_a_navmesh_part_whom_they_part_on_tiles(
        walls in prop::collection::vec((0..20u8, 0..20u8, 1..16u8, any::<bool>()), 0..14),
        ends in prop::array::uniform2(prop::array::uniform2((0..20u8).prop_map(|it| f32::from(it) + 0.5))),
    ) {
        let walls = walls.into_iter().map(|(x, y, long, is_across)| if is_across { [x, y, x + long, y + 1] } else { [x, y, x + 1, y + long] }.map(f32::from));
        let [on_mesh, on_tiles] = lengths_in_hall(&Vec::from_iter(walls), ends).ok_or(TestCaseError::reject("an end is in a wall"))?;
        prop_assert_eq!(on_mesh.is_some(), on_tiles.is_some());
        prop_assert!(on_mesh <= on_tiles.map(|length| 1.05 * length + 0.1), "{:?} {:?}", on_mesh, on_tiles);
    }
}

#[test]
fn no_route_is_not_trusted_once_either_has_been_put_elsewhere() {
    let mut scene = crate::scenes::Scene::default();
    scene.floor([0.0, 0.0, 10.0, 10.0], 0.0);
    scene.floor([14.0, 0.0, 30.0, 10.0], 0.0);
    let level = scene.bake(Agent::default());
    let archer = wolf().reach(5.0).patience(60.0);

    // The wolf gets to about x = 9.4, so the first place is just out of its reach.
    let mut keep = Keep::on(&level);
    let [wolf, ada] = keep.fight([2.0, 5.0, 0.0], archer.clone(), [14.65, 5.0, 0.0]);
    keep.run(5);
    assert!(keep.engine.would_evade(wolf, ada).unwrap());
    keep.engine.move_to(ada, [14.2, 5.0, 0.0]).unwrap();
    keep.engine.provoke(wolf, ada).unwrap();
    assert_eq!(keep.run(60), [Reached]);

    let mut keep = Keep::on(&level);
    let [wolf, _] = keep.fight([2.0, 5.0, 0.0], archer, [28.0, 5.0, 0.0]);
    keep.run(5);
    keep.engine.push(wolf, [16.0, 5.0, 0.0]).unwrap();
    assert_eq!(keep.run(60), [Reached]);
}
