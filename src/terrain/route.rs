//! Routes around walls, by searches that can be paused so that they fit a budget per tick.

use super::jumps::{Area, Jumps};
use super::passage::{Ends, Passage};
use super::{Terrain, Walls};
use crate::each::Each;
use crate::geometry::{Goal, Point, Square, Squares, with_z, within};

/// A search that takes more steps than this counts as having found no route.
const MAX_STEPS: u32 = 1 << 23;
/// What it takes to begin a search, in steps.
const STEPS_TO_START: u32 = 2;

#[derive(Clone, Copy, Debug)]
pub(crate) struct RouteRequest {
    pub from: Point,
    pub to: Point,
    /// Of the walker's body.
    pub size: f32,
    /// The route keeps within this distance of this point, give or take a tile.
    pub leash: Option<(Point, f32)>,
    /// Those of the two ends. Over tiles only the first counts. For a ground, how near to the goal will do.
    pub heights: [f32; 2],
    pub reach: f32,
}

/// A waypoint of a route.
#[derive(Clone, Copy)]
pub(crate) struct Corner {
    pub goal: Goal,
    /// The way to it is an off-mesh link.
    pub is_link: bool,
}

impl<T: Into<Goal>> From<T> for Corner {
    fn from(place: T) -> Self {
        Self { goal: place.into(), is_link: false }
    }
}

pub(crate) enum Progress {
    Searching,
    /// The waypoints after the start, the goal last.
    Found(Vec<Corner>),
    NoRoute,
}

impl RouteRequest {
    pub fn between(from: Point, to: Point) -> Self {
        Self { from, to, size: 0.0, leash: None, heights: [0.0; 2], reach: 0.0 }
    }

    /// Asks a ground that has routes of its own.
    pub fn on_ground(&self, terrain: &Terrain) -> Progress {
        let from = with_z(self.from, self.heights[0]);
        let to = with_z(self.to, self.heights[1]);
        match terrain.route_on_ground(from, to, self.reach, f32::INFINITY) {
            Some(corners) if corners.iter().all(|it| self.allows(terrain.walking(), it.goal.at)) => {
                Progress::Found(corners)
            }
            _ => Progress::NoRoute,
        }
    }

    fn allows(&self, walls: &Walls, point: Point) -> bool {
        self.leash.is_none_or(|(centre, leash)| within(point, centre, leash + walls.tile_size as f32))
    }

    /// Whether there may be a route. This takes no search.
    pub fn is_possible(&self, terrain: &Terrain) -> bool {
        terrain.has_own_routes() || terrain.passage(self.size, self.heights[0]).has_route(self.from, self.to)
    }
}

/// One walker's search over tiles.
#[derive(Default)]
pub(crate) struct Search {
    pub(super) jumps: Jumps,
    pub(super) ends: Ends,
    pub steps: u32,
}

impl Search {
    /// For one that comes from a save.
    pub fn is_sound(&self, walls: &Walls) -> bool {
        let bounds = walls.outline(walls.tiles);
        let Ends { start, goal, exit, to } = self.ends;
        self.steps < 1 << 30
            && self.jumps.is_sound(walls.tiles.widened(1))
            && self.jumps.goal == goal
            && self.jumps.nodes.first().is_some_and(|node| node.tile == start)
            && bounds.contains(to)
            && exit.is_none_or(|exit| bounds.contains(exit))
    }

    /// Begins a search, or settles it at once.
    pub fn start(&mut self, terrain: &Terrain, request: &RouteRequest) -> Progress {
        self.steps = STEPS_TO_START;
        let passage = terrain.passage(request.size, request.heights[0]);
        let Some(ends @ Ends { start, goal, exit, to }) = passage.ends(request.from, request.to) else {
            return Progress::NoRoute;
        };
        if !passage.bars(exit.unwrap_or(request.from), to) {
            return Progress::Found(exit.into_iter().chain([to]).map(Corner::from).collect());
        }
        if !request.allows(passage.walls, passage.walls.centre(goal)) {
            return Progress::NoRoute;
        }
        self.ends = ends;
        self.jumps.start(start, goal);
        Progress::Searching
    }

    /// Goes on for about `budget` more steps, and those that straighten a route which is found.
    pub fn resume(&mut self, terrain: &Terrain, request: &RouteRequest, budget: u32) -> Progress {
        let passage = terrain.passage(request.size, request.heights[0]);
        let walls = passage.walls;
        // A shortest route gains nothing by leaving the ring around everything that matters. The ring is of the walls
        // that a save holds, so that a restored engine does the same work.
        let built_up = terrain.walking().built_up.unwrap_or_default().widened(passage.width() / 2 + 1);
        let tiles = built_up.union(Squares::spanning(self.ends.start, self.ends.goal)).within(walls.tiles);
        let leash = request
            .leash
            .map(|(centre, leash)| (walls.in_tiles(centre), f64::from(leash) / walls.tile_size + 1.0));
        let area = Area { walls, tiles, leash };
        let pause_at = self.steps.saturating_add(budget);
        while self.steps < pause_at {
            match self.jumps.step(&area, &mut self.steps) {
                None if self.steps < MAX_STEPS => {}
                Some(true) => return Progress::Found(self.straightened(&passage, request.from)),
                _ => return Progress::NoRoute,
            }
        }
        Progress::Searching
    }

    /// Keeps only those corners of the tile route that cannot be cut in the clear.
    fn straightened(&mut self, passage: &Passage, from: Point) -> Vec<Corner> {
        let Ends { exit, to, .. } = self.ends;
        let mut tiles = self.jumps.corners();
        if passage.radius == 0.0 {
            trim_ends(&mut tiles);
        }
        tiles.retain(|&tile| passage.walls.is_open(tile));
        self.steps += tiles.len() as u32;
        let mut waypoints = Vec::with_capacity(8);
        let mut from = from;
        if let Some(exit) = exit {
            waypoints.push(exit.into());
            from = exit;
        }
        for (index, &tile) in tiles.iter().enumerate() {
            let corner = passage.walls.centre(tile);
            let next = tiles.get(index + 1).map_or(to, |&next| passage.walls.centre(next));
            if corner != from && corner != to && !passage.is_roomy(from, next) {
                waypoints.push(corner.into());
                from = corner;
            }
        }
        waypoints.push(to.into());
        waypoints
    }
}

impl Terrain {
    /// Searches the tiles to the end, in room that is used again.
    pub fn search(&self, request: &RouteRequest) -> Progress {
        let mut search = self.search.lock().take().unwrap_or_default();
        let mut progress = search.start(self, request);
        if matches!(progress, Progress::Searching) {
            progress = search.resume(self, request, u32::MAX);
        }
        *self.search.lock() = Some(search);
        progress
    }
}

/// Any point of a tile sees the centre of the next, so a route of three tiles or more can start and end one further in.
fn trim_ends(corners: &mut Vec<Square>) {
    let towards =
        |from: Square, to: Square| [0, 1].each(|axis| from[axis] + (to[axis] - from[axis]).signum());
    let last = corners.len() - 1;
    if last > 1 || last == 1 && towards(corners[0], corners[1]) != corners[1] {
        [corners[0], corners[last]] =
            [towards(corners[0], corners[1]), towards(corners[last], corners[last - 1])];
        corners.dedup();
    }
}
