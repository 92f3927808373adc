//! Unbounded grids that store only the neighbourhoods in use.

use rustc_hash::FxHashMap;

use crate::geometry::{Point, Rect, Square, Squares, floor};
use crate::ids::MapSlot;

/// Squares are kept four by four, so that a neighbourhood takes few hash look-ups.
const SHIFT: u32 = 2;
const SIDE: i32 = 1 << SHIFT;

/// Kept apart from the values, so that a look-up can prefetch a value without waiting for it.
#[derive(Clone, Copy)]
struct Page {
    number: u32,
    occupied: u16,
}

#[derive(Clone)]
pub(crate) struct Sparse<T> {
    index: FxHashMap<u64, Page>,
    pages: Vec<[T; 16]>,
    free: Vec<u32>,
}

impl<T> Default for Sparse<T> {
    fn default() -> Self {
        Self { index: FxHashMap::default(), pages: Vec::new(), free: Vec::new() }
    }
}

#[inline(always)]
fn key([x, y]: Square) -> u64 {
    u64::from(x as u32) << 32 | u64::from(y as u32)
}

#[inline(always)]
fn locate([x, y]: Square) -> (u64, usize) {
    (key([x >> SHIFT, y >> SHIFT]), ((y & (SIDE - 1)) * SIDE + (x & (SIDE - 1))) as usize)
}

impl<T: Copy + Default> Sparse<T> {
    #[inline]
    pub fn get(&self, square: Square) -> Option<&T> {
        let (key, at) = locate(square);
        let page = self.index.get(&key)?;
        (page.occupied >> at & 1 == 1).then(|| &self.pages[page.number as usize][at])
    }

    /// The square's value, which starts as the default.
    #[inline]
    pub fn entry(&mut self, square: Square) -> &mut T {
        let (key, at) = locate(square);
        let page = self.index.entry(key).or_insert_with(|| {
            let number = self.free.pop().unwrap_or_else(|| {
                self.pages.push([T::default(); 16]);
                self.free.reserve(self.pages.capacity());
                self.pages.len() as u32 - 1
            });
            Page { number, occupied: 0 }
        });
        page.occupied |= 1 << at;
        &mut self.pages[page.number as usize][at]
    }

    pub fn remove(&mut self, square: Square) {
        let (key, at) = locate(square);
        let Some(page) = self.index.get_mut(&key) else { return };
        self.pages[page.number as usize][at] = T::default();
        page.occupied &= !(1 << at);
        if page.occupied == 0 {
            self.free.push(page.number);
            self.index.remove(&key);
        }
    }

    /// Vacant squares too, which hold the default.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.pages.iter_mut().flatten()
    }

    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    /// How many four-by-four pages are in use.
    pub fn pages(&self) -> usize {
        self.index.len()
    }

    pub fn clear(&mut self) {
        self.index.clear();
        self.pages.clear();
        self.free.clear();
    }

    /// Whether `test` holds for an occupied square of `range`. Takes time by the smaller of the
    /// range and the grid; the order is repeatable but otherwise unspecified.
    #[inline(always)]
    pub fn any<'a>(&'a self, range: Squares, mut test: impl FnMut(Square, &'a T) -> bool) -> bool {
        let pages = range.coarser(SHIFT);
        if pages.count() > (self.index.len() as u64).max(16) {
            return self.any_by_scanning(range, &mut test);
        }
        for y in pages.min[1]..pages.max[1] + 1 {
            for x in pages.min[0]..pages.max[0] + 1 {
                if let Some(&page) = self.index.get(&key([x, y]))
                    && self.any_in_page(page, [x, y], range, &mut test)
                {
                    return true;
                }
            }
        }
        false
    }

    #[cold]
    fn any_by_scanning<'a>(&'a self, range: Squares, test: &mut impl FnMut(Square, &'a T) -> bool) -> bool {
        self.index.iter().any(|(&key, &page)| {
            let at = [(key >> 32) as i32, key as i32];
            range.coarser(SHIFT).contains(at) && self.any_in_page(page, at, range, test)
        })
    }

    #[inline(always)]
    pub fn visit<'a>(&'a self, range: Squares, mut visit: impl FnMut(Square, &'a T)) {
        self.any(
            range,
            #[inline(always)]
            |square, value| {
                visit(square, value);
                false
            },
        );
    }

    #[inline(always)]
    fn any_in_page<'a>(
        &'a self,
        page: Page,
        at: Square,
        range: Squares,
        test: &mut impl FnMut(Square, &'a T) -> bool,
    ) -> bool {
        let corner = at.map(|along| along << SHIFT);
        let low = |axis: usize| (range.min[axis].max(corner[axis]) - corner[axis]) as u32;
        let high = |axis: usize| (range.max[axis].min(corner[axis] + SIDE - 1) - corner[axis]) as u32;
        let columns = ((2u64 << high(0)) - (1 << low(0))) * 0x1111;
        let rows = (16u64 << (4 * high(1))) - (1 << (4 * low(1)));
        let values = &self.pages[page.number as usize];
        for at in super::bits(u64::from(page.occupied) & columns & rows) {
            if test([corner[0] + (at % 4) as i32, corner[1] + (at / 4) as i32], &values[at as usize % 16]) {
                return true;
            }
        }
        false
    }
}

/// One map's grids of different square sizes. What reaches far goes to a coarse one.
pub(crate) struct Levels<T>(pub Vec<Level<T>>);

pub(crate) struct Level<T> {
    pub side: f32,
    pub squares: Sparse<T>,
    pub per_unit: f64,
}

impl<T> Default for Levels<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

#[inline(always)]
pub(crate) fn square_at(point: Point, per_unit: f64) -> Square {
    point.map(|along| floor(f64::from(along) * per_unit))
}

/// The first of `base`, twice `base` and so on that is at least `reach`.
#[inline]
pub(crate) fn side_for(base: f32, reach: f32) -> f32 {
    let mut side = base;
    while side < reach {
        side *= 2.0;
    }
    side
}

/// One map's levels, out of those of all maps; none if it has had nothing filed.
#[inline(always)]
pub(crate) fn levels_of<T>(maps: &[Levels<T>], map: MapSlot) -> &[Level<T>] {
    maps.get(usize::from(map)).map_or(&[], |levels| &levels.0)
}

impl<T> Level<T> {
    #[inline(always)]
    pub fn square(&self, point: Point) -> Square {
        square_at(point, self.per_unit)
    }

    #[inline(always)]
    pub fn range(&self, area: Rect) -> Squares {
        Squares { min: self.square(area.min), max: self.square(area.max) }
    }
}

impl<T: Copy + Default> Levels<T> {
    #[inline]
    pub fn entry(&mut self, side: f32) -> &mut Level<T> {
        let index = self.0.iter().position(|level| level.side == side).unwrap_or_else(|| {
            let per_unit = 1.0 / f64::from(side);
            self.0.push(Level { side, squares: Sparse::default(), per_unit });
            self.0.len() - 1
        });
        &mut self.0[index]
    }

    /// Starts loading the values of the square that holds a point.
    #[inline]
    pub fn prefetch(&self, point: Point) {
        self.0.iter().filter_map(|level| level.squares.get(level.square(point))).for_each(super::prefetch);
    }

    /// Vacates a square, and drops its level with the last one.
    pub fn remove(&mut self, side: f32, square: Square) {
        self.entry(side).squares.remove(square);
        self.0.retain(|level| !level.squares.is_empty());
    }
}
