//! A map's blocked tiles, as bits in memory that follows the walls.

use crate::each::Each;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect, Square, Squares, distance_squared, floor, widen};
use crate::limits;
use crate::store::Sparse;

/// A patch is eight by eight tiles, one bit each, row by row.
pub(super) const PATCH_SHIFT: u32 = 3;
/// How many tiles deep in a wall a walker can be and still find its way out.
pub(super) const MAX_DEPTH_IN_WALL: i32 = 32;
/// Counted in the 32 by 32 pages that walls touch: about 140 MB.
const MAX_PAGES: u64 = 1 << 20;

#[derive(Clone, Default)]
pub(crate) struct Walls {
    pub(super) patches: Sparse<u64>,
    origin: [f64; 2],
    extent: Point,
    pub tile_size: f64,
    /// The tiles of the map.
    pub tiles: Squares,
    /// Holds every tile that has been blocked.
    pub built_up: Option<Squares>,
    /// Goes up whenever a tile changes.
    pub version: u64,
}

/// The bits of `patch` that lie in `tiles`.
#[inline]
pub(super) fn patch_mask(patch: Square, tiles: Squares) -> u64 {
    let corner = patch.each(|along| along << PATCH_SHIFT);
    let run = |axis: usize, step: i32| {
        let low = (tiles.min[axis] - corner[axis]).max(0);
        let high = (tiles.max[axis] - corner[axis]).min(7);
        (u64::MAX << (low * step)) & (u64::MAX >> (64 - (high + 1) * step))
    };
    (run(0, 1) * 0x0101_0101_0101_0101) & run(1, 8)
}

impl Walls {
    pub fn new(origin: Point, size: Point, tile_size: f32) -> Result<Self> {
        let counts = limits::squares("tile_size", tile_size, size)?;
        let tiles = Squares { min: [0; 2], max: counts.each(|count| count - 1) };
        Ok(Self {
            origin: widen(origin),
            extent: size,
            tile_size: tile_size.into(),
            tiles,
            ..Self::default()
        })
    }

    /// For those that come from a save.
    pub(super) fn is_sound(&self) -> bool {
        let is_on_map = |patch, bits: &u64| {
            self.tiles.coarser(PATCH_SHIFT).contains(patch) && bits & !patch_mask(patch, self.tiles) == 0
        };
        !self.patches.any(Squares::ALL, |patch, bits| !is_on_map(patch, bits))
            && self.version < 1 << 60
            && self
                .built_up
                .map_or(self.is_empty(), |it| self.tiles.contains(it.min) && self.tiles.contains(it.max))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.patches.is_empty()
    }

    /// A point in tiles from the origin.
    #[inline]
    pub fn in_tiles(&self, point: Point) -> [f64; 2] {
        [0, 1].each(|axis| (f64::from(point[axis]) - self.origin[axis]) / self.tile_size)
    }

    fn on_map(&self, in_tiles: [f64; 2]) -> Point {
        [0, 1].each(|axis| {
            (self.origin[axis] + (in_tiles[axis] * self.tile_size).min(self.extent[axis].into())) as f32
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
    pub fn is_blocked(&self, [x, y]: Square) -> bool {
        let patch = self.patches.get([x >> PATCH_SHIFT, y >> PATCH_SHIFT]);
        patch.is_some_and(|bits| bits >> ((y & 7) * 8 + (x & 7)) & 1 == 1)
    }

    #[inline]
    pub fn is_open(&self, tile: Square) -> bool {
        self.tiles.contains(tile) && !self.is_blocked(tile)
    }

    #[inline]
    pub fn any_blocked(&self, tiles: Squares) -> bool {
        self.patches.any(tiles.coarser(PATCH_SHIFT), |patch, bits| bits & patch_mask(patch, tiles) != 0)
    }

    /// The tiles that an area touches, or nearly does.
    pub fn tiles_under(&self, area: Rect) -> Squares {
        let [min, max] =
            [area.min, area.max].each(|at| self.in_tiles(at).each(|along| floor(along.clamp(0.0, 1e8))));
        Squares { min, max }.widened(1)
    }

    /// The patches that an area touches, and those of them that have walls.
    pub fn patches_under(&self, area: Rect) -> (Squares, Vec<(Square, u64)>) {
        let covered = self.tiles_under(area).coarser(PATCH_SHIFT);
        let mut found = Vec::new();
        self.patches.any(covered, |patch, &bits| {
            found.push((patch, bits));
            false
        });
        (covered, found)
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
        let low = on_map(at.each(|along| -floor(-along) - 1));
        [high, [low[0], high[1]], [high[0], low[1]], low].into_iter().find(|&tile| !self.is_blocked(tile))
    }

    #[inline]
    pub fn holds(&self, point: Point) -> bool {
        !self.is_empty() && self.open_tile_at(point).is_none()
    }

    /// The tiles that both block, in the patches that `tiles` touch.
    pub(super) fn shared_with(&self, other: &Self, tiles: Squares) -> Self {
        let mut shared = Self { patches: Sparse::default(), ..*self };
        self.patches.visit(tiles.coarser(PATCH_SHIFT), |patch, bits| {
            *shared.patches.entry(patch) = bits & other.patches.get(patch).unwrap_or(&0)
        });
        shared
    }

    pub(super) fn set(&mut self, tiles: Squares, blocked: bool) {
        let mut changed = false;
        if blocked {
            self.built_up = Some(self.built_up.map_or(tiles, |built_up| built_up.union(tiles)));
            for patch in tiles.coarser(PATCH_SHIFT).iter() {
                let bits = self.patches.entry(patch);
                let mask = patch_mask(patch, tiles);
                changed |= *bits & mask != mask;
                *bits |= mask;
            }
        } else {
            let mut walled = Vec::new();
            self.patches.visit(tiles.coarser(PATCH_SHIFT), |patch, &bits| walled.push((patch, bits)));
            for (patch, bits) in walled {
                let left = bits & !patch_mask(patch, tiles);
                changed |= left != bits;
                if left == 0 { self.patches.remove(patch) } else { *self.patches.entry(patch) = left }
            }
        }
        self.version += u64::from(changed);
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
                "{area:?} holds no tile centre of the map; widen it, or lower tile_size ({})",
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
        let pages = tiles.coarser(PATCH_SHIFT + 2);
        let is_new = |page: &Square| {
            let patches =
                Squares { min: page.each(|along| along * 4), max: page.each(|along| along * 4 + 3) };
            !self.patches.any(patches, |_, _| true)
        };
        if pages.count() <= MAX_PAGES
            && (self.patches.pages() + pages.iter().filter(is_new).count()) as u64 <= MAX_PAGES
        {
            return Ok(());
        }
        let message = format!(
            "the wall {area:?} passes the limit on wall area: a map's walls may touch {MAX_PAGES} \
             blocks of 32 by 32 tiles; raise tile_size or use smaller walls"
        );
        Err(limits::past_limit("area", message))
    }

    /// In order, and keyed `[y, x]`.
    pub(super) fn patches_in(&self, tiles: Squares) -> Vec<(Square, u64)> {
        let mut patches = Vec::new();
        self.patches.visit(tiles.coarser(PATCH_SHIFT), |[x, y], &bits| patches.push(([y, x], bits)));
        patches.sort_unstable();
        patches
    }

    pub(super) fn blocked_in_row(patches: &[(Square, u64)], y: i32) -> Vec<Squares> {
        let [start, end] =
            [0, 1].each(|past| patches.partition_point(|(key, _)| key[0] < (y >> PATCH_SHIFT) + past));
        runs_in_row(&patches[start..end], y & 7)
    }

    /// The nearest open tile that a point in a wall can get to without crossing `solid`, if one is near; of equals,
    /// the one nearer `towards`.
    pub(super) fn nearest_open(&self, point: Point, towards: Point, solid: &Self) -> Option<Square> {
        let here = self.in_tiles(point).each(floor);
        let distances =
            |&tile: &Square| [point, towards].each(|to| distance_squared(self.centre(tile), to).to_bits());
        let is_exit = |&tile: &Square| self.is_open(tile) && !solid.bars(point, self.centre(tile));
        let around = |depth| Squares::spanning(here, here).widened(depth).iter().filter(is_exit);
        let depth = std::iter::successors(Some(1), |depth| (*depth < MAX_DEPTH_IN_WALL).then_some(depth * 2))
            .find(|&depth| around(depth).next().is_some())?;
        // A corner of one square is further than the side of a larger.
        around(depth + depth / 2 + 1).min_by_key(distances)
    }

    /// The blocked tiles as rectangles that do not overlap, in a repeatable order.
    pub fn rectangles(&self) -> Vec<Squares> {
        let patches = self.patches_in(self.tiles);
        let mut finished = Vec::new();
        let mut growing: Vec<Squares> = Vec::new();
        for band in patches.chunk_by(|a, b| a.0[0] == b.0[0]) {
            for row in 0..8 {
                let mut runs = runs_in_row(band, row);
                for above in growing {
                    match runs.binary_search_by_key(&above.min[0], |run| run.min[0]) {
                        Ok(at) if runs[at].max == [above.max[0], above.max[1] + 1] => {
                            runs[at].min = above.min
                        }
                        _ => finished.push(above),
                    }
                }
                growing = runs;
            }
        }
        finished.extend(growing);
        finished
    }
}

/// The runs of blocked tiles in one row of a band of patches, which are keyed `[y, x]`.
fn runs_in_row(band: &[(Square, u64)], row: i32) -> Vec<Squares> {
    let mut runs: Vec<Squares> = Vec::new();
    for &([y, x], bits) in band {
        let mut rest = (bits >> (8 * row)) as u8 as u32;
        while rest != 0 {
            let start = rest.trailing_zeros();
            let length = (rest >> rest.trailing_zeros()).trailing_ones();
            rest &= u32::MAX << (start + length);
            let first = x * 8 + start as i32;
            let y = y * 8 + row;
            let max = [first + length as i32 - 1, y];
            match runs.last_mut() {
                Some(run) if run.max[0] + 1 == first => run.max = max,
                _ => runs.push(Squares { min: [first, y], max }),
            }
        }
    }
    runs
}
