//! Routes around walls: A* over tiles that can be paused, so that it fits a budget per tick.
//!
//! A second, slower search runs back from the goal. It ends the matter early when the goal is
//! walled in, where the forward search would flood the whole map.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use super::Walls;
use crate::geometry::{Point, Square, Squares, distance_squared, floor, within};
use crate::store::Sparse;

/// A search that expands more tiles than this counts as having found no route.
const MAX_STEPS: u32 = 1 << 20;
/// How many tiles deep in a wall a walker can be and still find its way out.
const MAX_DEPTH_IN_WALL: i32 = 32;
/// Shortcuts keep this share of a tile clear on both sides, so walkers do not scrape corners.
const CLEARANCE: f64 = 0.3;
const STRAIGHT: u64 = 1 << 20;
const DIAGONAL: u64 = 1_482_910;
const MOVES: [Square; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct RouteRequest {
    pub from: Point,
    pub to: Point,
    /// The route keeps within this distance of this point, give or take a tile.
    pub leash: Option<(Point, f32)>,
}

pub(crate) enum Progress {
    Searching,
    /// The waypoints after the start, the goal last.
    Found(Vec<Point>),
    NoRoute,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Node {
    /// One more than the cost, so that the default means unseen.
    cost: u64,
    arrived_by: u8,
    closed: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Front {
    nodes: Sparse<Node>,
    /// By estimated total, then by estimated rest.
    open: BinaryHeap<Reverse<(u64, u64, Square)>>,
    source: Square,
    target: Square,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Search {
    forward: Front,
    backward: Front,
    /// Where a start inside a wall comes out.
    exit: Option<Point>,
    region: Squares,
    pub steps: u32,
}

fn octile(a: Square, b: Square) -> u64 {
    let (dx, dy) = (u64::from(a[0].abs_diff(b[0])), u64::from(a[1].abs_diff(b[1])));
    dx.min(dy) * DIAGONAL + dx.abs_diff(dy) * STRAIGHT
}

impl Front {
    fn start(&mut self, source: Square, target: Square) {
        if self.nodes.pages() > 4096 {
            *self = Self::default();
        }
        self.nodes.clear();
        self.open.clear();
        (self.source, self.target) = (source, target);
        self.nodes.entry(source).cost = 1;
        self.open.push(Reverse((0, 0, source)));
    }

    /// Expands one tile. When it is over, says whether the target was reached.
    fn step(&mut self, passable: impl Fn(Square) -> bool) -> Option<bool> {
        let Some(Reverse((_, _, tile))) = self.open.pop() else { return Some(false) };
        let node = self.nodes.entry(tile);
        if std::mem::replace(&mut node.closed, true) {
            return None;
        }
        if tile == self.target {
            return Some(true);
        }
        let cost = node.cost;
        let mut open = [false; 8];
        for (way, [dx, dy]) in MOVES.into_iter().enumerate() {
            let next = [tile[0] + dx, tile[1] + dy];
            let cuts_no_corner = way < 4 || open[way - 4] && open[(way - 3) % 4];
            open[way] = cuts_no_corner && passable(next);
            if open[way] {
                let (node, cost) = (self.nodes.entry(next), cost + if way < 4 { STRAIGHT } else { DIAGONAL });
                if node.cost == 0 || cost < node.cost {
                    (node.cost, node.arrived_by) = (cost, way as u8);
                    let rest = octile(next, self.target);
                    self.open.push(Reverse((cost + rest, rest, next)));
                }
            }
        }
        None
    }

    /// From the target back to the source.
    fn trace(&self) -> Vec<Square> {
        let previous = |&tile: &Square| {
            let [dx, dy] = MOVES[usize::from(self.nodes.get(tile)?.arrived_by)];
            (tile != self.source).then_some([tile[0] - dx, tile[1] - dy])
        };
        std::iter::successors(Some(self.target), previous).take(MAX_STEPS as usize).collect()
    }
}

impl Search {
    /// For one that comes from a save.
    pub fn is_sound(&self, walls: &Walls) -> bool {
        let near = walls.tiles.widened(2);
        self.steps < 1 << 30
            && [&self.forward, &self.backward].iter().all(|front| {
                near.contains(front.source)
                    && near.contains(front.target)
                    && front.open.iter().all(|Reverse((_, _, tile))| near.contains(*tile))
                    && !front.nodes.any(near, |_, node| node.arrived_by >= 8 || node.cost >= 1 << 60)
            })
    }

    /// Begins a search, or settles it at once.
    pub fn start(&mut self, walls: &Walls, request: &RouteRequest) -> Progress {
        (self.steps, self.exit) = (1, None);
        let Some(built_up) = walls.built_up else { return Progress::Found(vec![request.to]) };
        let Some(goal) = walls.open_tile_at(request.to) else { return Progress::NoRoute };
        let Some(start) = walls.open_tile_at(request.from).or_else(|| self.way_out(walls, request)) else {
            return Progress::NoRoute;
        };
        if !walls.bars(self.exit.unwrap_or(request.from), request.to) {
            return Progress::Found(self.exit.into_iter().chain([request.to]).collect());
        }
        // A shortest route gains nothing by leaving the ring around everything that matters.
        self.region = built_up.widened(1).union(Squares::spanning(start, goal));
        self.forward.start(start, goal);
        self.backward.start(goal, start);
        Progress::Searching
    }

    /// Where to start from inside a wall: the nearest open tile; of equals, the one nearer the goal.
    fn way_out(&mut self, walls: &Walls, request: &RouteRequest) -> Option<Square> {
        let here = walls.in_tiles(request.from).map(floor);
        // From a shut door either side will do, so the search starts in the door itself.
        if walls.tiles.contains(here)
            && MOVES[..4].iter().any(|[dx, dy]| walls.is_open([here[0] + dx, here[1] + dy]))
        {
            return Some(here);
        }
        let tile = std::iter::successors(Some(1), |depth| (*depth < MAX_DEPTH_IN_WALL).then_some(depth * 2))
            .find_map(|depth| {
                let around = Squares::spanning(here, here).widened(depth);
                self.steps += around.count() as u32 / 8;
                let distances = |&tile: &Square| {
                    [request.from, request.to].map(|to| distance_squared(walls.centre(tile), to).to_bits())
                };
                around.iter().filter(|&tile| walls.is_open(tile)).min_by_key(distances)
            })?;
        self.exit = Some(walls.centre(tile));
        Some(tile)
    }

    /// Goes on for at most `budget` more steps.
    pub fn resume(&mut self, walls: &Walls, request: &RouteRequest, budget: u32) -> Progress {
        let region = self.region;
        let leashed = |tile| {
            request
                .leash
                .is_none_or(|(home, leash)| within(walls.centre(tile), home, leash + walls.tile_size as f32))
        };
        let passable = |tile| region.contains(tile) && walls.is_open(tile) && leashed(tile);
        for _ in 0..budget.min(MAX_STEPS) {
            self.steps += 1;
            let backwards = self.steps.is_multiple_of(5);
            let front = if backwards { &mut self.backward } else { &mut self.forward };
            let start = if backwards { front.target } else { front.source };
            match front.step(|tile| tile == start || passable(tile)) {
                None if self.steps < MAX_STEPS => {}
                Some(true) => {
                    let mut tiles = front.trace();
                    if !backwards {
                        tiles.reverse();
                    }
                    return Progress::Found(self.waypoints(walls, request, &tiles));
                }
                _ => return Progress::NoRoute,
            }
        }
        Progress::Searching
    }

    /// Keeps the corners of a tile route, and then only those that cannot be cut in the clear.
    fn waypoints(&mut self, walls: &Walls, request: &RouteRequest, tiles: &[Square]) -> Vec<Point> {
        // Any point of a tile sees the centre of the next, so the first and last centres can go.
        let corners = tiles.windows(3).enumerate().filter(|&(index, run)| {
            let straight = [0, 1].iter().all(|&axis| run[0][axis] + run[2][axis] == 2 * run[1][axis]);
            !straight || index == 0 || index + 3 == tiles.len()
        });
        let mut corners: Vec<Point> = corners.map(|(_, run)| walls.centre(run[1])).collect();
        if corners.is_empty() {
            corners.extend(tiles.iter().filter(|&&tile| walls.is_open(tile)).map(|&tile| walls.centre(tile)));
        }
        corners.push(request.to);
        self.steps += 4 * corners.len() as u32;

        let mut waypoints = Vec::from_iter(self.exit);
        let mut from = self.exit.unwrap_or(request.from);
        for pair in corners.windows(2) {
            if !is_roomy(walls, from, pair[1]) {
                from = pair[0];
                waypoints.push(from);
            }
        }
        waypoints.push(request.to);
        waypoints
    }
}

fn is_roomy(walls: &Walls, from: Point, to: Point) -> bool {
    let (a, b) = (walls.in_tiles(from), walls.in_tiles(to));
    let (dx, dy) = (b[0] - a[0], b[1] - a[1]);
    let length = (dx * dx + dy * dy).sqrt().max(f64::MIN_POSITIVE);
    [0.0, CLEARANCE, -CLEARANCE].into_iter().all(|aside| {
        let shifted = |[x, y]: [f64; 2]| [x - dy / length * aside, y + dx / length * aside];
        walls.blocker_in_tiles(shifted(a), shifted(b)).is_none()
    })
}
