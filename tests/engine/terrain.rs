//! Line of sight and routes as queries, against checks of their own in whole numbers.

use std::collections::{BTreeSet, HashMap};

use ninegrid::{Config, Engine, MapDef, MapId};
use proptest::prelude::*;

use crate::properties::cases;

const SIDE: i32 = 14;
type Tile = (i32, i32);

fn maze(blocked: &BTreeSet<Tile>) -> (Engine, MapId) {
    let mut engine = Engine::new(Config::new().threads(1)).unwrap();
    let walls = blocked.iter().map(|&(x, y)| [x, y, x + 1, y + 1].map(|edge| edge as f32));
    let map = engine.add_map(MapDef::new([SIDE as f32; 2]).walls(walls)).unwrap();
    (engine, map)
}

/// Looks at many points of the segment, among them every point where it meets a tile's edge and one
/// between each two of those. Ends are in halves of a tile.
fn is_clear(blocked: &BTreeSet<Tile>, a: Tile, b: Tile) -> bool {
    let steps = 2 * (b.0 - a.0).abs().max(1) * (b.1 - a.1).abs().max(1);
    a == b
        || (1..steps).all(|step| {
            let touched = |from: i32, to: i32| {
                let along = from * steps + (to - from) * step;
                [(along - 1).div_euclid(2 * steps), along.div_euclid(2 * steps)]
            };
            let ([left, right], [low, high]) = (touched(a.0, b.0), touched(a.1, b.1));
            let both = |one, other| blocked.contains(&one) && blocked.contains(&other);
            !both((left, low), (right, high)) && !both((left, high), (right, low))
        })
}

fn shortest_tile_route(blocked: &BTreeSet<Tile>, from: Tile, to: Tile) -> Option<f64> {
    let open = |(x, y): Tile| (0..SIDE).contains(&x) && (0..SIDE).contains(&y) && !blocked.contains(&(x, y));
    let (mut best, mut queue) = (HashMap::from([(from, 0.0)]), std::collections::VecDeque::from([from]));
    while let Some((x, y)) = queue.pop_front() {
        for (dx, dy) in (0..9)
            .map(|way| (way % 3 - 1, way / 3 - 1))
            .filter(|&(dx, dy)| open((x + dx, y + dy)) && open((x + dx, y)) && open((x, y + dy)))
        {
            let length = best[&(x, y)] + f64::from(dx).hypot(dy.into());
            if best.get(&(x + dx, y + dy)).is_none_or(|&known| length < known - 1e-9) {
                best.insert((x + dx, y + dy), length);
                queue.push_back((x + dx, y + dy));
            }
        }
    }
    best.get(&to).copied()
}

fn tiles(side: i32, count: std::ops::Range<usize>) -> impl Strategy<Value = BTreeSet<Tile>> {
    prop::collection::btree_set((0..side, 0..side), count)
}

fn point((x, y): Tile) -> [f32; 2] {
    [x as f32 / 2.0, y as f32 / 2.0]
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn line_of_sight_is_exact_on_corners_and_seams(blocked in tiles(SIDE, 5..50), ends in tiles(2 * SIDE + 1, 12..13)) {
        let (engine, map) = maze(&blocked);
        for (&a, &b) in ends.iter().flat_map(|a| ends.iter().map(move |b| (a, b))) {
            prop_assert_eq!(engine.line_of_sight(map, point(a), point(b)), Ok(is_clear(&blocked, a, b)), "{:?} to {:?}", point(a), point(b));
        }
    }

    #[test]
    fn routes_stay_off_walls_and_are_no_longer_than_tile_routes(blocked in tiles(SIDE, 20..80), ends in tiles(SIDE, 6..7)) {
        let (engine, map) = maze(&blocked);
        let ends: Vec<_> = ends.difference(&blocked).copied().collect();
        for (&from, &to) in ends.iter().zip(ends.iter().rev()) {
            let centre = |(x, y): Tile| point((2 * x + 1, 2 * y + 1));
            let (route, shortest) = (engine.route(map, centre(from), centre(to)).unwrap(), shortest_tile_route(&blocked, from, to));
            prop_assert_eq!(route.is_some(), shortest.is_some());
            let Some((route, shortest)) = route.zip(shortest) else { continue };
            let halves: Vec<Tile> = [centre(from)].iter().chain(&route).map(|[x, y]| ((x * 2.0) as i32, (y * 2.0) as i32)).collect();
            let length: f64 = halves.windows(2).map(|leg| f64::from(leg[1].0 - leg[0].0).hypot((leg[1].1 - leg[0].1).into()) / 2.0).sum();
            prop_assert!(halves.windows(2).all(|leg| is_clear(&blocked, leg[0], leg[1])) && route.last() == Some(&centre(to)));
            prop_assert!(length <= shortest + 1e-6, "{} against {}", length, shortest);
        }
    }

    #[test]
    fn the_listed_walls_are_the_blocked_tiles(blocked in tiles(SIDE, 0..150)) {
        let (engine, map) = maze(&blocked);
        let walls = engine.walls(map).unwrap().into_iter().map(|wall| wall.map(|edge| edge as i32));
        let mut listed: Vec<Tile> = walls.flat_map(|[x0, y0, x1, y1]| (x0..x1).flat_map(move |x| (y0..y1).map(move |y| (x, y)))).collect();
        listed.sort_unstable();
        prop_assert!(listed.iter().eq(&blocked));
    }
}

#[test]
fn a_long_line_finds_one_tile_in_open_country() {
    let mut engine = Engine::new(Config::new().threads(1)).unwrap();
    let map =
        engine.add_map(MapDef::new([1e6; 2]).walls([[700_000.0, 350_000.0, 700_001.0, 350_001.0]])).unwrap();
    assert_eq!(engine.line_of_sight(map, [0.0, 0.25], [1e6, 500_000.25]), Ok(false));
    assert_eq!(engine.line_of_sight(map, [0.0, 1.0], [1e6, 500_001.0]), Ok(true));
}

#[test]
fn an_all_but_level_line_grazes_a_wall() {
    let mut engine = Engine::new(Config::new().threads(1)).unwrap();
    let walls = [[-8.0, 0.0, 8.0, 1.0], [-8.0, -1.0, -7.0, 0.0]];
    let map = engine.add_map(MapDef::new([20.0; 2]).origin([-10.0; 2]).walls(walls)).unwrap();
    for [from, to] in [[-5.0, 5.0], [5.0, -5.0]] {
        assert_eq!(engine.line_of_sight(map, [from, -2e-15], [to, 0.0]), Ok(true));
    }
}
