//! Routes around walls, by searches that can be paused so that they fit a budget per tick.

use super::front::{Front, MAX_STEPS, MOVES};
use super::{Terrain, Walls};
use crate::each::Each;
use crate::geometry::{Goal, Point, Square, Squares, floor, with_z, within};

/// Shortcuts keep this share of a tile clear on both sides, so walkers do not scrape corners.
const CLEARANCE: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct RouteRequest {
    pub from: Point,
    pub to: Point,
    /// The route keeps within this distance of this point, give or take a tile.
    pub leash: Option<(Point, f32)>,
    /// For a ground with routes of its own: those of the two ends, and how near to the goal will do.
    pub heights: [f32; 2],
    pub reach: f32,
}

pub(crate) enum Progress {
    Searching,
    /// The waypoints after the start, the goal last.
    Found(Vec<Goal>),
    /// The same, but each may need a route of its own.
    Staged(Vec<Point>),
    NoRoute,
}

/// The two ends of a route that exists, leash aside.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ends {
    pub(super) start: Square,
    pub(super) goal: Square,
    /// Where a start deep inside a wall comes out.
    pub(super) exit: Option<Point>,
}

impl RouteRequest {
    pub fn between(from: Point, to: Point) -> Self {
        Self { from, to, leash: None, heights: [0.0; 2], reach: 0.0 }
    }

    /// Asks a ground that has routes of its own.
    pub fn on_ground(&self, terrain: &Terrain) -> Progress {
        let corners = terrain.route_on_ground(
            with_z(self.from, self.heights[0]),
            with_z(self.to, self.heights[1]),
            self.reach,
        );
        let corners =
            corners.filter(|corners| corners.iter().all(|&[x, y, _]| self.allows(terrain.walking(), [x, y])));
        corners.map_or(Progress::NoRoute, |corners| {
            Progress::Found(corners.into_iter().map(Goal::from).collect())
        })
    }

    pub fn allows(&self, walls: &Walls, point: Point) -> bool {
        self.leash.is_none_or(|(centre, leash)| within(point, centre, leash + walls.tile_size as f32))
    }

    /// None if the two are not joined. This takes no search.
    pub fn ends(&self, terrain: &Terrain) -> Option<Ends> {
        let walls = terrain.walking();
        let goal = terrain.walking().open_tile_at(self.to)?;
        let is_joined = |tile| walls.is_open(tile) && terrain.joins(tile, goal);
        if let Some(start) = walls.open_tile_at(self.from) {
            return is_joined(start).then_some(Ends { start, goal, exit: None });
        }
        // From a shut door either side will do, so the search starts in the door itself.
        let solid = terrain.walls_around(self.from, 0.0);
        let start = walls.in_tiles(self.from).each(floor);
        let start = solid.is_blocked(start).then(|| solid.open_tile_at(self.from)).flatten().unwrap_or(start);
        let sides = || MOVES[..4].iter().map(|[dx, dy]| [start[0] + dx, start[1] + dy]);
        if walls.tiles.contains(start) && sides().any(|tile| walls.is_open(tile)) {
            return sides().any(is_joined).then_some(Ends { start, goal, exit: None });
        }
        let start = terrain.way_out(self.from, self.to).filter(|&tile| is_joined(tile))?;
        Some(Ends { start, goal, exit: Some(walls.centre(start)) })
    }
}

/// One walker's. A second, slower search runs back from the goal, and ends the matter early when a leash
/// shuts the goal in.
#[derive(Default)]
pub(crate) struct Search {
    pub(super) forward: Front,
    pub(super) backward: Front,
    pub(super) ends: Ends,
    pub steps: u32,
}

impl Search {
    /// For one that comes from a save.
    pub fn is_sound(&self, walls: &Walls) -> bool {
        let Ends { start, goal, .. } = self.ends;
        self.steps < 1 << 30
            && self.forward.is_sound(walls)
            && self.backward.is_sound(walls)
            && walls.tiles.contains(start)
            && walls.tiles.contains(goal)
    }

    /// Begins a search, or settles it at once.
    pub fn start(&mut self, terrain: &Terrain, request: &RouteRequest) -> Progress {
        self.steps = 1;
        let Some(ends @ Ends { start, goal, exit }) = request.ends(terrain) else {
            return Progress::NoRoute;
        };
        if !terrain.walking().bars(exit.unwrap_or(request.from), request.to) {
            return Progress::Found(exit.into_iter().chain([request.to]).map(Goal::from).collect());
        }
        if !request.allows(terrain.walking(), terrain.walking().centre(goal)) {
            return Progress::NoRoute;
        }
        self.ends = ends;
        self.forward.start(start, goal);
        self.backward.start(goal, start);
        Progress::Searching
    }

    /// Goes on for at most `budget` more steps, and those that straighten a route which is found.
    pub fn resume(&mut self, walls: &Walls, request: &RouteRequest, budget: u32) -> Progress {
        // A shortest route gains nothing by leaving the ring around everything that matters.
        let Ends { start, goal, exit } = self.ends;
        let region = walls.built_up.unwrap_or_default().widened(1).union(Squares::spanning(start, goal));
        let passable = |tile| {
            tile == start
                || region.contains(tile) && walls.is_open(tile) && request.allows(walls, walls.centre(tile))
        };
        for _ in 0..budget.min(MAX_STEPS) {
            self.steps += 1;
            let backwards = self.steps.is_multiple_of(5);
            let front = if backwards { &mut self.backward } else { &mut self.forward };
            match front.step(passable) {
                None if self.steps < MAX_STEPS => {}
                Some(true) => {
                    let mut tiles = front.trace(front.target);
                    if !backwards {
                        tiles.reverse();
                    }
                    return Progress::Found(straightened(walls, request, exit, &tiles, &mut self.steps));
                }
                _ => return Progress::NoRoute,
            }
        }
        Progress::Searching
    }
}

/// A search that runs back from one goal, and that everyone who wants to get there goes on with.
pub(crate) struct Field {
    pub(super) front: Front,
    pub goal: Point,
    /// Of the walls, when it began. It holds only while they stay.
    pub version: u64,
    pub steps: u32,
}

impl Field {
    pub fn new(walls: &Walls, goal: Point, ends: Ends) -> Self {
        let mut front = Front::default();
        front.start(ends.goal, ends.start);
        Self { front, goal, version: walls.version, steps: 0 }
    }

    /// For one that comes from a save.
    pub fn is_sound(&self, walls: &Walls) -> bool {
        self.steps < 1 << 30 && self.front.is_sound(walls)
    }

    /// The shortest route from an open point to the goal, if `budget` more steps find it.
    pub fn route(&mut self, walls: &Walls, from: Point, budget: u32) -> Progress {
        let Some(start) = walls.open_tile_at(from) else { return Progress::NoRoute };
        let most = self.steps.saturating_add(budget);
        self.steps += if self.front.has_closed(start) { 0 } else { self.front.aim(start) };
        while !self.front.has_closed(start) {
            if self.steps >= most {
                return Progress::Searching;
            }
            self.steps += 1;
            if self.front.step(|tile| walls.is_open(tile)) == Some(false) {
                return Progress::NoRoute;
            }
        }
        let request = RouteRequest::between(from, self.goal);
        Progress::Found(straightened(walls, &request, None, &self.front.trace(start), &mut self.steps))
    }
}

/// Keeps the corners of a tile route, and then only those that cannot be cut in the clear.
fn straightened(
    walls: &Walls,
    request: &RouteRequest,
    exit: Option<Point>,
    tiles: &[Square],
    steps: &mut u32,
) -> Vec<Goal> {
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
    *steps += 4 * corners.len() as u32;

    let mut waypoints = Vec::from_iter(exit.map(Goal::from));
    let mut from = exit.unwrap_or(request.from);
    for pair in corners.windows(2) {
        if !is_roomy(walls, from, pair[1]) {
            from = pair[0];
            waypoints.push(from.into());
        }
    }
    waypoints.push(request.to.into());
    waypoints
}

pub(super) fn is_roomy(walls: &Walls, from: Point, to: Point) -> bool {
    let a = walls.in_tiles(from);
    let b = walls.in_tiles(to);
    let dx = b[0] - a[0];
    let dy = b[1] - a[1];
    let length = (dx * dx + dy * dy).sqrt().max(f64::MIN_POSITIVE);
    [0.0, CLEARANCE, -CLEARANCE].into_iter().all(|aside| {
        let shifted = |[x, y]: [f64; 2]| [x - dy / length * aside, y + dx / length * aside];
        walls.blocker_in_tiles(shifted(a), shifted(b)).is_none()
    })
}
