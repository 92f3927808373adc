//! Navmeshes that were made elsewhere: Detour's tiles, and meshes.

use std::sync::Arc;

use ninegrid::{AlertKind, EntityDef, Ground, Up};
use ninegrid_level::{Agent, Filter, Level, Mesh};

use crate::walks::{Place, Walks};

#[derive(Clone, Copy)]
struct Quad {
    corners: [Place; 4],
    flags: u16,
    area: u8,
}

fn quad([x0, y0, x1, y1]: [f32; 4], z: f32) -> Quad {
    Quad { corners: [[x0, y0, z], [x1, y0, z], [x1, y1, z], [x0, y1, z]], flags: 1, area: 0 }
}

/// An off-mesh link: its ends, whether it leads both ways, and its flags.
type Rope = ([Place; 2], bool, u16);

fn words(numbers: &[usize]) -> Vec<u8> {
    numbers.iter().flat_map(|&number| (number as u32).to_le_bytes()).collect()
}

fn places(places: &[Place]) -> Vec<u8> {
    places.iter().flat_map(|&[x, y, z]| [x, z, y]).flat_map(f32::to_le_bytes).collect()
}

/// In Detour's layout, for an agent 2 high that climbs 0.3.
fn tile(quads: &[Quad], ropes: &[Rope]) -> Vec<u8> {
    let count = quads.len();
    let mut bytes = b"VAND".to_vec();
    bytes.extend(words(&[
        7,
        0,
        0,
        0,
        0,
        count + ropes.len(),
        4 * count,
        0,
        count,
        0,
        0,
        0,
        ropes.len(),
        count,
    ]));
    bytes.extend([2.0, 0.6, 0.3].into_iter().chain([0.0; 7]).flat_map(f32::to_le_bytes));
    for quad in quads {
        bytes.extend(places(&quad.corners));
    }
    let polygon = |first: u16, flags: u16, last: [u8; 2]| {
        let halves = [0, 0, first, first + 1, first + 2, first + 3, 0, 0, 0, 0, 0, 0, 0, 0, flags];
        halves.into_iter().flat_map(u16::to_le_bytes).chain(last)
    };
    for (number, quad) in (0..).zip(quads) {
        bytes.extend(polygon(4 * number, quad.flags, [4, quad.area]));
    }
    for &(_, _, flags) in ropes {
        bytes.extend(polygon(0, flags, [2, 1 << 6 | 5]));
    }
    bytes.extend(vec![0; 12 * count]);
    for (number, (ends, is_two_way, _)) in ropes.iter().enumerate() {
        bytes.extend(places(ends));
        bytes.extend(0.6_f32.to_le_bytes());
        bytes.extend(words(&[count + number + (usize::from(*is_two_way) << 16), 0]));
    }
    bytes
}

fn tile_set(tiles: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = [&b"TESM"[..], &words(&[1, tiles.len(), 0, 0, 0, 0, 0, 0, 0])].concat();
    for tile in tiles {
        bytes.extend(words(&[1, tile.len()]));
        bytes.extend(tile);
    }
    bytes
}

fn level(quads: &[Quad], ropes: &[Rope], filter: &Filter) -> Arc<Level> {
    Level::from_detour_with(&tile_set(&[tile(quads, ropes)]), None, filter).unwrap()
}

const WEST: Place = [2.0, 5.0, 0.0];
const EAST: Place = [28.0, 5.0, 0.0];
const ROPE: [Place; 2] = [[9.0, 8.0, 0.0], [21.0, 8.0, 0.0]];

fn banks() -> [Quad; 2] {
    [quad([0.0, 0.0, 10.0, 10.0], 0.0), quad([20.0, 0.0, 30.0, 10.0], 0.0)]
}

/// Two banks, with a ford of area 1 between them and a bridge to one side.
fn river(ford_flags: u16) -> Vec<Quad> {
    let ford = Quad { area: 1, flags: ford_flags, ..quad([10.0, 0.0, 20.0, 9.0], 0.0) };
    [&banks()[..], &[ford, quad([10.0, 9.0, 20.0, 10.0], 0.0)]].concat()
}

pub fn river_with_rope() -> Arc<Level> {
    level(&river(1), &[(ROPE, false, 1)], &Filter::default().area_cost(1, 10.0))
}

#[test]
fn two_tiles_join_if_their_edges_come_near_anywhere_with_either_header() {
    for (heights, is_joined) in [([0.1, 3.0], true), ([-2.0, 2.0], true), ([1.0, 3.0], false)] {
        let mut east = quad([10.0, 0.0, 30.0, 10.0], 0.0);
        east.corners[0][2] = heights[0];
        east.corners[3][2] = heights[1];
        let set = tile_set(&[tile(&banks()[..1], &[]), tile(&[east], &[])]);
        let kbengine = &set[4..];
        for file in [&set[..], kbengine] {
            let route = Walks::on(&Level::from_detour(file, None).unwrap()).route(WEST, EAST);
            assert_eq!(route, is_joined.then(|| vec![[28.0, 5.0]]), "{heights:?}");
        }
    }
}

#[test]
fn an_off_mesh_link_is_taken_the_ways_that_it_leads() {
    let across = Some(vec![[9.0, 8.0], [21.0, 8.0], [28.0, 5.0]]);
    for is_two_way in [false, true] {
        let walks = Walks::on(&level(&banks(), &[(ROPE, is_two_way, 1)], &Filter::default()));
        assert_eq!(walks.route(WEST, EAST), across);
        assert_eq!(walks.route(EAST, WEST).is_some(), is_two_way);
    }
    assert_eq!(
        Walks::on(&level(&banks(), &[(ROPE, true, 0x11)], &Filter::default())).route(WEST, EAST),
        None
    );
}

#[test]
fn a_chaser_crosses_an_off_mesh_link_in_one_leg() {
    let Walks { mut engine, map } = Walks::on(&level(&banks(), &[(ROPE, true, 1)], &Filter::default()));
    let wolf = engine.spawn_monster(map, WEST, EntityDef::new().chase(true).leash(80.0)).unwrap();
    let ada = engine.spawn_player(map, EAST, EntityDef::new()).unwrap();
    engine.provoke(wolf, ada).unwrap();
    let mut links = Vec::new();
    let has_reached = (0..300).any(|_| {
        let tick = engine.tick().unwrap();
        links.extend(tick.legs().filter(|leg| leg.is_link).map(|leg| [leg.from, leg.to]));
        tick.alerts().any(|it| it.kind() == AlertKind::Reached)
    });
    assert_eq!((has_reached, links), (true, vec![ROPE]));
}

#[test]
fn a_wall_bars_an_off_mesh_link_only_if_it_is_in_its_way() {
    for is_two_way in [false, true] {
        let mut walks = Walks::on(&level(&banks(), &[(ROPE, is_two_way, 1)], &Filter::default()));
        for (wall, is_open) in [
            ([14.0, 7.0, 15.0, 9.0], false),
            ([14.0, 0.0, 15.0, 7.0], true),
            ([20.0, 7.0, 22.0, 9.0], false),
            ([24.0, 3.0, 25.0, 10.0], true),
            ([24.0, 0.0, 25.0, 10.0], false),
            ([5.0, 3.0, 6.0, 10.0], true),
        ] {
            walks.shut(wall, true);
            assert_eq!(walks.route(WEST, EAST).is_some(), is_open, "{wall:?}");
            walks.shut(wall, false);
        }
    }
}

#[test]
fn costs_and_flags_choose_between_a_ford_a_bridge_and_a_rope() {
    let straight = vec![[28.0, 5.0]];
    let by_bridge = vec![[10.0, 9.0], [20.0, 9.0], [28.0, 5.0]];
    let by_rope = vec![[9.0, 8.0], [21.0, 8.0], [28.0, 5.0]];
    let usual = Filter::default;
    for (ford_flags, rope_flags, filter, expected) in [
        (1, 0, usual(), &straight),
        (1, 0, usual().area_cost(1, 1.1), &straight),
        (1, 0, usual().area_cost(1, 10.0), &by_bridge),
        (1, 0, usual().area_cost(0, 0.1), &by_bridge),
        (1, 1, usual().area_cost(1, 10.0), &by_rope),
        (1, 1, usual().area_cost(1, 10.0).area_cost(5, 3.0), &by_bridge),
        (0x11, 0, usual(), &by_bridge),
        (0x11, 0, usual().exclude_flags(0), &straight),
        (2, 0, usual().exclude_flags(2), &by_bridge),
    ] {
        let walks = Walks::on(&level(&river(ford_flags), &[(ROPE, true, rope_flags)], &filter));
        assert_eq!(walks.route(WEST, EAST).as_ref(), Some(expected), "{filter:?}");
    }
    for filter in [usual().area_cost(64, 1.0), usual().area_cost(1, 0.0), usual().area_cost(1, f32::NAN)] {
        let refusal = Level::from_detour_with(&tile_set(&[tile(&banks(), &[])]), None, &filter).unwrap_err();
        assert!(refusal.to_string().starts_with("area_costs"));
    }
}

fn faces(quads: &[Quad]) -> Mesh {
    let halves = |&Quad { corners: [a, b, c, d], .. }: &Quad| [[a, b, c], [a, c, d]];
    Mesh::new(quads.iter().flat_map(halves), Up::Z).unwrap()
}

/// Two banks, and a plank that only a navmesh could have.
pub fn exported() -> Mesh {
    faces(&[&banks()[..], &[quad([10.0, 4.8, 20.0, 5.2], 0.0)]].concat())
}

#[test]
fn an_exported_navmesh_is_walked_as_it_is_whichever_way_it_faces() {
    let mirrored = Mesh::new(exported().triangles().iter().map(|&[a, b, c]| [a, c, b]), Up::Z).unwrap();
    for mesh in [exported(), mirrored] {
        let level = Level::from_faces(&mesh, None, Agent::default()).unwrap();
        assert_eq!(Walks::on(&level).route(WEST, EAST), Some(vec![[28.0, 5.0]]));
        assert_eq!([[0.0, 0.0], [15.0, 5.3]].map(|at| level.height(at, 0.0)), [Some(0.0), None]);
    }
}

#[test]
fn a_ramp_is_stepped_onto_from_the_side_only_where_it_is_low() {
    let mut ramp = quad([10.0, 0.0, 20.0, 10.0], 0.0);
    ramp.corners[2][2] = 9.0;
    ramp.corners[3][2] = 9.0;
    let level = Level::from_faces(&faces(&[banks()[0], ramp]), None, Agent::default()).unwrap();
    let route = Walks::on(&level).route(WEST, [15.0, 5.0, 4.5]).unwrap();
    assert!(route.len() == 2 && (route[0][1] - 1.0).abs() < 0.01, "{route:?}");
}

#[test]
fn a_heap_of_faces_is_one_face_or_is_refused() {
    let heap = |gap: f32| {
        let quads = Vec::from_iter((0..3000).map(|number| quad([0.0, 0.0, 9.0, 9.0], number as f32 * gap)));
        Level::from_faces(&faces(&quads), None, Agent::default())
    };
    assert_eq!(heap(0.0).unwrap().polygons().count(), 2);
    assert!(heap(1e-4).unwrap_err().to_string().contains("too many faces lie on one another"));
}
