//! The tiles, as a walker of some size meets them.
//!
//! A body counts as a square. One that is up to a tile wide goes by the map's own tiles, and keeps its distance from
//! them. A wider one goes by a copy whose walls are thickened until it, too, is at most a tile wide there.

use std::sync::OnceLock;

use parking_lot::Mutex;

use super::regions::Regions;
use super::sweep::Touch;
use super::walls::MAX_DEPTH_IN_WALL;
use super::{Terrain, Walls};
use crate::each::Each;
use crate::geometry::{Point, Rect, Square, Squares, distance, distance_squared, floor, within};

/// In tiles. A wider body counts as this wide.
const WIDEST: usize = 32;
/// The share of a tile that a walker without a size keeps clear when it cuts a corner.
const CLEARANCE: f64 = 0.25;
/// These bound the search for a place within reach of a target.
const MOST_TILES_AWAY: f32 = 256.0;
const MOST_LINES_TRIED: usize = 1024;

/// The walls for bodies that are so many tiles wide.
struct Thickened {
    width: i32,
    walls: Walls,
    regions: Mutex<Regions>,
}

impl Thickened {
    fn new(thin: &Walls, width: i32) -> Self {
        // Such a body fits where it stands on a corner of the tiles, so this copy's tiles are centred on those.
        let walls = thin.open_copy(width % 2 == 0);
        let mut thickened = Self { width, walls, regions: Mutex::default() };
        thickened.redo(thin, thin.tiles);
        thickened
    }

    /// The places from which a body would overlap these tiles.
    fn around(&self, tiles: Squares) -> Squares {
        let min = tiles.min.each(|low| low - (self.width - 1) / 2);
        Squares { min, max: tiles.max.each(|high| high + self.width / 2) }.within(self.walls.tiles)
    }

    fn redo(&mut self, thin: &Walls, changed: Squares) {
        let area = self.around(changed);
        self.walls.set(area, false);
        for run in thin.bits.runs_near(changed.widened(self.width)) {
            let blocked = self.around(run).within(area);
            if blocked.count() > 0 {
                self.walls.set(blocked, true);
            }
        }
        self.regions.get_mut().note_change(area);
    }
}

/// An index: each width's copy is made when it is first needed, and is not saved.
#[derive(Default)]
pub(super) struct WideBodies(OnceLock<Box<[OnceLock<Box<Thickened>>; WIDEST + 1]>>);

impl WideBodies {
    fn of(&self, thin: &Walls, width: usize) -> &Thickened {
        let all = self.0.get_or_init(|| Box::new([const { OnceLock::new() }; WIDEST + 1]));
        all[width].get_or_init(|| Box::new(Thickened::new(thin, width as i32)))
    }

    pub fn note_change(&mut self, thin: &Walls, tiles: Squares) {
        let Some(all) = self.0.get_mut() else { return };
        for thickened in all.iter_mut().filter_map(OnceLock::get_mut) {
            thickened.redo(thin, tiles);
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Passage<'a> {
    pub terrain: &'a Terrain,
    /// What bars walking at its height; and the same, thickened for its body.
    pub solid: &'a Walls,
    pub(super) walls: &'a Walls,
    regions: &'a Mutex<Regions>,
    /// How far the body's centre keeps from those walls, in tiles: at most a half.
    pub(super) radius: f64,
    /// How much of that the rounding of places may take.
    slack: f64,
    /// Of the body, in whole tiles.
    width: i32,
}

/// The two ends of a route that exists, leash aside.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ends {
    pub(super) start: Square,
    pub(super) goal: Square,
    /// Where a body that starts in a wall comes out.
    pub(super) exit: Option<Point>,
    /// The goal, or the nearest place to it that the body fits.
    pub(super) to: Point,
}

impl Terrain {
    /// For a walker at a height. On a ground with routes of its own, gates and how near a body comes to a wall are the
    /// ground's matter.
    #[inline]
    pub fn passage(&self, size: f32, z: f32) -> Passage<'_> {
        let (walls, regions, wide_bodies) = match self.storey(z) {
            Some(storey) => (&storey.walls, &storey.regions, &storey.wide_bodies),
            None => (self.walking(), &self.regions, &self.wide_bodies),
        };
        let thin = Passage { terrain: self, solid: walls, walls, regions, radius: 0.0, slack: 0.0, width: 1 };
        if size == 0.0 || walls.is_empty() || self.has_own_routes() {
            return thin;
        }
        let radius = (f64::from(size) / walls.tile_size).min(WIDEST as f64 / 2.0);
        let slack = walls.rounding + 1e-4;
        // A body that is a gap's width but for rounding takes it.
        let width = 1.max(-floor(1e-5 - 2.0 * radius));
        let radius = (radius - f64::from(width - 1) / 2.0).min(0.5);
        let radius = if radius > slack { radius } else { 0.0 };
        if width == 1 {
            return Passage { radius, slack, ..thin };
        }
        let Thickened { walls, regions, .. } = wide_bodies.of(walls, width as usize);
        Passage { walls, regions, radius, slack, width, ..thin }
    }
}

impl Passage<'_> {
    pub(super) fn width(&self) -> i32 {
        self.width
    }
    /// Whether the body cannot go straight.
    #[inline]
    pub fn bars(&self, from: Point, to: Point) -> bool {
        if self.radius == 0.0 {
            self.walls.bars(from, to)
        } else {
            self.touches(from, to, self.radius - self.slack)
        }
    }

    fn touches(&self, from: Point, to: Point, radius: f64) -> bool {
        self.walls.sweep(self.walls.in_tiles(from), self.walls.in_tiles(to), radius, 0.0) != Touch::Clear
    }

    /// Whether the body overlaps a wall there.
    #[inline]
    pub fn holds(&self, point: Point) -> bool {
        if self.radius == 0.0 { self.walls.holds(point) } else { self.bars(point, point) }
    }

    /// Whether a shortcut leaves the room that a walker likes.
    pub(super) fn is_roomy(&self, from: Point, to: Point) -> bool {
        !self.touches(from, to, CLEARANCE.max(self.radius - self.slack))
    }

    /// Whether the rounding of a place on this way could put it in a wall.
    pub fn grazes(&self, from: Point, to: Point) -> bool {
        self.radius == 0.0
            && self.width == 1
            && !self.walls.is_empty()
            && self.touches(from, to, self.walls.rounding.min(4.0))
    }

    /// The place in an open tile that is nearest to a point, and that the body fits.
    fn fit_in(&self, tile @ [x, y]: Square, point: Point) -> Point {
        if !self.holds(point) {
            return point;
        }
        let corner = tile.each(f64::from);
        let given = self.walls.in_tiles(point);
        let mut at = [0, 1].each(|axis| (given[axis] - corner[axis]).clamp(0.0, 1.0));
        // How far the body reaches into the next tile, on one side of an axis.
        let overlap = |along: f64, side: i32| self.radius - if side < 0 { along } else { 1.0 - along };
        for [dx, dy] in [[-1, 0], [1, 0], [0, -1], [0, 1], [-1, -1], [1, -1], [-1, 1], [1, 1]] {
            let by = [(at[0], dx), (at[1], dy)]
                .each(|(along, side)| if side == 0 { 1.0 } else { overlap(along, side) });
            if by[0] > 0.0 && by[1] > 0.0 && self.walls.is_blocked([x + dx, y + dy]) {
                let axis = usize::from(by[1] < by[0]);
                at[axis] -= by[axis] * f64::from([dx, dy][axis]);
            }
        }
        self.walls.on_map([corner[0] + at[0], corner[1] + at[1]])
    }

    /// A goal, or the nearest place that the body fits if it would overlap a wall there. None for a goal in a wall, or
    /// with no such place within the body's own size.
    fn fit(&self, goal: Point) -> Option<(Square, Point)> {
        if let Some(tile) = self.walls.open_tile_at(goal) {
            return Some((tile, self.fit_in(tile, goal)));
        }
        let solid = self.solid;
        if solid.holds(goal) {
            return None;
        }
        let tile = self.walls.nearest_open(goal, goal, |place| !solid.bars(goal, place), self.width / 2)?;
        Some((tile, self.walls.centre(tile)))
    }

    /// The open tile by which a walker leaves a blocked one; of equals, the one nearer `towards`.
    fn way_out(&self, point: Point, towards: Point) -> Option<Square> {
        let solid = self.solid;
        if !solid.holds(point) {
            return self.walls.nearest_open(
                point,
                towards,
                |place| !solid.bars(point, place),
                MAX_DEPTH_IN_WALL,
            );
        }
        let reach = 2.0 * MAX_DEPTH_IN_WALL as f32 * solid.tile_size as f32;
        let walls = self.terrain.walls_around(point, reach);
        let can_go_to =
            |place| !walls.bars(point, place) && (self.width == 1 || self.stays_out(point, place));
        self.walls.nearest_open(point, towards, can_go_to, MAX_DEPTH_IN_WALL)
    }

    /// Whether a line that starts in a blocked tile enters none again once it is out. A wide body may have far to go
    /// until it fits, and that must not take it across another barrier.
    fn stays_out(&self, from: Point, to: Point) -> bool {
        let steps = (16.0 * distance(from, to) / self.solid.tile_size) as u32 + 1;
        for step in 1..steps {
            let place = [0, 1].each(|axis| from[axis] + (to[axis] - from[axis]) * step as f32 / steps as f32);
            if !self.solid.holds(place) {
                return !self.solid.bars(place, to);
            }
        }
        true
    }

    /// A place, or the nearest that the body fits. With none near, it is `otherwise`.
    pub fn open_place(&self, place: Point, otherwise: Point) -> Point {
        match self.walls.open_tile_at(place) {
            Some(tile) => self.fit_in(tile, place),
            None => self.way_out(place, otherwise).map_or(otherwise, |tile| self.walls.centre(tile)),
        }
    }

    /// Whether a walker can get from one open tile to another, however far round.
    fn joins(&self, one: Square, other: Square) -> bool {
        self.regions.lock().are_joined(self.walls, one, other)
    }

    /// None if the two are not joined. This takes no search.
    pub fn ends(&self, from: Point, to: Point) -> Option<Ends> {
        let walls = self.walls;
        let (goal, to) = self.fit(to)?;
        let is_joined = |tile| walls.is_open(tile) && self.joins(tile, goal);
        if let Some(start) = walls.open_tile_at(from) {
            let exit = Some(self.fit_in(start, from)).filter(|&exit| exit != from);
            let is_straight = !self.bars(exit.unwrap_or(from), to);
            return (is_straight || is_joined(start)).then_some(Ends { start, goal, exit, to });
        }
        if self.width == 1 {
            // From a shut door either side will do, so the search starts in the door itself.
            let solid = self.terrain.walls_around(from, 0.0);
            let mut start = walls.in_tiles(from).each(floor);
            if solid.is_blocked(start) {
                start = solid.open_tile_at(from).unwrap_or(start);
            }
            let sides = [[1, 0], [0, 1], [-1, 0], [0, -1]].each(|[dx, dy]| [start[0] + dx, start[1] + dy]);
            if walls.tiles.contains(start) && sides.iter().any(|&tile| walls.is_open(tile)) {
                return sides.into_iter().any(is_joined).then_some(Ends { start, goal, exit: None, to });
            }
        }
        let start = self.way_out(from, to)?;
        is_joined(start).then(|| Ends { start, goal, exit: Some(walls.centre(start)), to })
    }

    /// Whether there is a route, however far round. It takes no search.
    pub fn has_route(&self, from: Point, to: Point) -> bool {
        self.walls.is_empty() || self.ends(from, to).is_some()
    }

    /// [`Terrain::approach`], among the places that `will_do` besides.
    pub(super) fn approach(
        &self,
        from: Point,
        target: Point,
        reach: f32,
        will_do: impl Fn(Point) -> bool,
    ) -> Option<Point> {
        let walls = self.walls;
        let is_screened =
            |place| place != target && self.terrain.sight().between(place, target) || !will_do(place);
        if let Some(Ends { to, .. }) = self.ends(from, target)
            && within(to, target, reach)
            && !is_screened(to)
        {
            return Some(to);
        }
        let start = walls.open_tile_at(from).or_else(|| self.way_out(from, target))?;
        let tile_size = walls.tile_size as f32;
        let area = walls.tiles_under(Rect::around(target, reach.min(MOST_TILES_AWAY * tile_size)));
        let inset = self.radius.max(1.0 / 64.0) as f32 * tile_size;
        let nearest = |tiles| walls.outline(tiles).widened(-inset).clamp(target);
        let mut best = None;
        let mut tries = MOST_LINES_TRIED;
        // Returns whether only the line from there was wanting.
        let mut offer = |place: Point| {
            let rank = [target, from].each(|to| distance_squared(place, to).to_bits());
            if !within(place, target, reach)
                || best.is_some_and(|(least, _)| rank >= least)
                || self.holds(place)
            {
                return false;
            }
            if is_screened(place) {
                return true;
            }
            best = Some((rank, place));
            false
        };
        self.regions.lock().visit_joined(walls, start, area, |run| {
            // A window may show the target from further along.
            if offer(nearest(run)) {
                for tile in run.iter().take(tries) {
                    offer(nearest(Squares::spanning(tile, tile)));
                    tries -= 1;
                }
            }
        });
        best.map(|(_, place)| place)
    }
}
