//! A map's blocked tiles, as bits in memory that follows the walls.

use super::tiles::{BLOCK_SHIFT, TileBits};
use crate::each::Each;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect, Square, Squares, distance_squared, floor, widen};
use crate::limits;

/// How many tiles deep in a wall a walker can be and still find its way out.
pub(super) const MAX_DEPTH_IN_WALL: i32 = 32;
/// Of those that walls touch: about 280 MB.
const MAX_BLOCKS: u64 = 1 << 20;

#[derive(Clone, Default)]
pub(crate) struct Walls {
    pub(super) bits: TileBits,
    origin: [f64; 2],
    extent: Point,
    /// How much of the first tile lies before the origin.
    shift: f64,
    pub tile_size: f64,
    /// In tiles: more than rounding moves any place of the map.
    pub(super) rounding: f64,
    /// The tiles of the map.
    pub tiles: Squares,
    /// Holds every tile that has been blocked.
    pub built_up: Option<Squares>,
    /// Goes up whenever a tile changes.
    pub version: u64,
}

impl Walls {
    pub fn new(origin: Point, size: Point, tile_size: f32) -> Result<Self> {
        let counts = limits::squares("tile_size", tile_size, size)?;
        let tiles = Squares { min: [0; 2], max: counts.each(|count| count - 1) };
        let furthest = origin[0].abs().max(origin[1].abs()) + size[0].max(size[1]);
        Ok(Self {
            bits: TileBits::new(tiles.max),
            origin: widen(origin),
            extent: size,
            tile_size: tile_size.into(),
            rounding: f64::from(f32::EPSILON * furthest) / f64::from(tile_size),
            tiles,
            ..Self::default()
        })
    }

    /// The same map with no wall. If it is `shifted`, its tiles are centred on the corners of these.
    pub(super) fn open_copy(&self, shifted: bool) -> Self {
        let mut copy = Self { bits: TileBits::default(), built_up: None, ..*self };
        if shifted {
            copy.shift = 0.5;
            copy.tiles.max = self.tiles.max.each(|last| last + 1);
        }
        copy.bits = TileBits::new(copy.tiles.max);
        copy
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bits.is_empty()
    }

    /// A point in tiles from the origin.
    #[inline]
    pub fn in_tiles(&self, point: Point) -> [f64; 2] {
        [0, 1].each(|axis| (f64::from(point[axis]) - self.origin[axis]) / self.tile_size + self.shift)
    }

    pub(super) fn on_map(&self, in_tiles: [f64; 2]) -> Point {
        [0, 1].each(|axis| {
            let along = (in_tiles[axis] - self.shift).max(0.0) * self.tile_size;
            (self.origin[axis] + along.min(self.extent[axis].into())) as f32
        })
    }

    /// Pulled onto the map, for a tile that the far edge cuts short.
    pub fn centre(&self, tile: Square) -> Point {
        self.on_map(tile.each(|along| f64::from(along) + 0.5))
    }

    pub fn outline(&self, tiles: Squares) -> Rect {
        Rect {
            min: self.on_map(tiles.min.each(f64::from)),
            max: self.on_map(tiles.max.each(|along| f64::from(along + 1))),
        }
    }

    #[inline]
    pub fn is_blocked(&self, tile: Square) -> bool {
        self.bits.get(tile)
    }

    #[inline]
    pub fn is_open(&self, tile: Square) -> bool {
        self.tiles.contains(tile) && !self.is_blocked(tile)
    }

    #[inline]
    pub fn any_blocked(&self, tiles: Squares) -> bool {
        self.bits.any_in(tiles)
    }

    /// The tiles that an area touches, or nearly does.
    pub fn tiles_under(&self, area: Rect) -> Squares {
        let [min, max] =
            [area.min, area.max].each(|at| self.in_tiles(at).each(|along| floor(along.clamp(0.0, 1e8))));
        Squares { min, max }.widened(1)
    }

    pub fn any_near(&self, area: Rect) -> bool {
        !self.is_empty() && self.any_blocked(self.tiles_under(area))
    }

    /// The straight run of blocked tiles through one of them, along an axis and as far as `most` to each side.
    pub fn run_through(&self, tile: Square, axis: usize, most: i32) -> Squares {
        let end = |step: i32| {
            let along =
                |count: i32| std::array::from_fn(|it| tile[it] + if it == axis { count * step } else { 0 });
            (1..=most).map(along).take_while(|&tile| self.is_blocked(tile)).last().unwrap_or(tile)
        };
        Squares { min: end(-1), max: end(1) }
    }

    /// An open tile that holds the point, if only on its edge. With none, the point is in a wall.
    pub fn open_tile_at(&self, point: Point) -> Option<Square> {
        let at = self.in_tiles(point);
        let on_map = |tile: Square| [0, 1].each(|axis| tile[axis].clamp(0, self.tiles.max[axis]));
        let high = on_map(at.each(floor));
        if !self.is_blocked(high) {
            return Some(high);
        }
        let low = on_map(at.each(|along| -floor(-along) - 1));
        [[low[0], high[1]], [high[0], low[1]], low].into_iter().find(|&tile| !self.is_blocked(tile))
    }

    #[inline]
    pub fn holds(&self, point: Point) -> bool {
        !self.is_empty() && self.open_tile_at(point).is_none()
    }

    /// The tiles that both block, in the blocks that `tiles` touch.
    pub(super) fn shared_with(&self, other: &Self, tiles: Squares) -> Self {
        let mut shared = Self { bits: TileBits::default(), ..*self };
        for run in self.bits.runs_near(tiles) {
            for tile in run.iter().filter(|&tile| other.is_blocked(tile)) {
                shared.bits.set(Squares::spanning(tile, tile), true);
            }
        }
        shared
    }

    pub(super) fn set(&mut self, tiles: Squares, blocked: bool) {
        if blocked {
            self.built_up = Some(self.built_up.map_or(tiles, |built_up| built_up.union(tiles)));
        }
        self.version += u64::from(self.bits.set(tiles, blocked));
    }

    pub(super) fn covered_by(&self, area: [f32; 4]) -> Result<Squares> {
        limits::point("area", [area[0], area[1]]).and(limits::point("area", [area[2], area[3]]))?;
        let Rect { min, max } = Rect::from_corners(area);
        let low = self.in_tiles(min);
        let high = self.in_tiles(max);
        let edge = widen(self.extent).each(|extent| extent / self.tile_size);
        let tiles = Squares {
            min: low.each(|along| -floor(0.5 - along.clamp(0.0, 1e9))),
            max: [0, 1].each(|axis| floor(high[axis].clamp(0.0, edge[axis]) - 0.5)),
        };
        if tiles.count() == 0 {
            let complaint = format!(
                "{area:?} holds no tile centre of the map; it is off the map, or too thin for the tile_size of {}",
                self.tile_size as f32
            );
            return Err(Error::invalid("area", complaint));
        }
        Ok(tiles)
    }

    /// The tiles of which an area covers any part. There may be none.
    pub(super) fn overlapped_by(&self, area: [f32; 4]) -> Squares {
        let Rect { min, max } = Rect::from_corners(area);
        let [low, high] = [min, max].each(|at| self.in_tiles(at).each(|along| along.clamp(0.0, 1e9)));
        Squares { min: low.each(|along| floor(along + 1e-3)), max: high.each(|along| floor(along - 1e-3)) }
            .within(self.tiles)
    }

    pub(super) fn check_room(&self, area: [f32; 4], tiles: Squares) -> Result<()> {
        let blocks = tiles.coarser(BLOCK_SHIFT);
        let new = || blocks.iter().filter(|&block| !self.bits.has_block(block)).count();
        if blocks.count() <= MAX_BLOCKS && (self.bits.blocks().len() + new()) as u64 <= MAX_BLOCKS {
            return Ok(());
        }
        let message = format!(
            "the wall {area:?} passes the limit on wall area: a map's walls may touch {MAX_BLOCKS} \
             blocks of 32 by 32 tiles; raise tile_size or use smaller walls"
        );
        Err(limits::past_limit("area", message))
    }

    /// The nearest open tile that a point in a wall can go to, if one is about so
    /// near; of equals, the one nearer `towards`.
    pub(super) fn nearest_open(
        &self,
        point: Point,
        towards: Point,
        can_go_to: impl Fn(Point) -> bool,
        most: i32,
    ) -> Option<Square> {
        let here = self.in_tiles(point).each(floor);
        let distances =
            |&tile: &Square| [point, towards].each(|to| distance_squared(self.centre(tile), to).to_bits());
        let is_exit = |&tile: &Square| self.is_open(tile) && can_go_to(self.centre(tile));
        let around = |depth| Squares::spanning(here, here).widened(depth).iter().filter(is_exit);
        let mut depth = 1;
        while around(depth).next().is_none() {
            if depth >= most {
                return None;
            }
            depth = most.min(2 * depth);
        }
        // A corner of one square is further than the side of a larger.
        around(depth + depth / 2 + 1).min_by_key(distances)
    }

    /// The blocked tiles as rectangles that do not overlap, in a repeatable order.
    pub fn rectangles(&self) -> Vec<Squares> {
        let mut finished = Vec::new();
        let mut growing: Vec<Squares> = Vec::new();
        for row in self.bits.runs_near(self.tiles).chunk_by(|a, b| a.min[1] == b.min[1]) {
            let mut runs = row.to_vec();
            for above in growing {
                match runs.binary_search_by_key(&above.min[0], |run| run.min[0]) {
                    Ok(at) if runs[at].max == [above.max[0], above.max[1] + 1] => runs[at].min = above.min,
                    _ => finished.push(above),
                }
            }
            growing = runs;
        }
        finished.extend(growing);
        finished
    }
}
