//! Unbounded grids that store only the neighbourhoods in use.

use rustc_hash::FxHashMap;

use crate::geometry::{Point, Rect, Square, Squares, floor};

/// Squares are kept four by four, so that a neighbourhood takes few hash look-ups.
const SHIFT: u32 = 2;
const SIDE: i32 = 1 << SHIFT;

#[derive(Clone)]
struct Page<T> {
    occupied: u16,
    squares: [T; 16],
}

#[derive(Clone)]
pub(crate) struct Sparse<T> {
    index: FxHashMap<u64, u32>,
    pages: Vec<Page<T>>,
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
        let page = &self.pages[*self.index.get(&key)? as usize];
        (page.occupied >> at & 1 == 1).then(|| &page.squares[at])
    }

    /// The square's value, which starts as the default.
    #[inline]
    pub fn entry(&mut self, square: Square) -> &mut T {
        let (key, at) = locate(square);
        let page = *self.index.entry(key).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.pages.push(Page { occupied: 0, squares: [T::default(); 16] });
                self.free.reserve(self.pages.capacity());
                self.pages.len() as u32 - 1
            })
        });
        let page = &mut self.pages[page as usize];
        page.occupied |= 1 << at;
        &mut page.squares[at]
    }

    pub fn remove(&mut self, square: Square) {
        let (key, at) = locate(square);
        let Some(&index) = self.index.get(&key) else { return };
        let page = &mut self.pages[index as usize];
        page.squares[at] = T::default();
        page.occupied &= !(1 << at);
        if page.occupied == 0 {
            self.index.remove(&key);
            self.free.push(index);
        }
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
    pub fn any(&self, range: Squares, mut test: impl FnMut(Square, &T) -> bool) -> bool {
        let pages = range.coarser(SHIFT);
        if pages.count() > (self.index.len() as u64).max(16) {
            return self.any_by_scanning(range, &mut test);
        }
        for y in pages.min[1]..pages.max[1] + 1 {
            for x in pages.min[0]..pages.max[0] + 1 {
                if let Some(&page) = self.index.get(&key([x, y]))
                    && self.pages[page as usize].any([x, y], range, &mut test)
                {
                    return true;
                }
            }
        }
        false
    }

    #[cold]
    fn any_by_scanning(&self, range: Squares, test: &mut impl FnMut(Square, &T) -> bool) -> bool {
        self.index.iter().any(|(&key, &page)| {
            let at = [(key >> 32) as i32, key as i32];
            range.coarser(SHIFT).contains(at) && self.pages[page as usize].any(at, range, test)
        })
    }

    #[inline(always)]
    pub fn visit(&self, range: Squares, mut visit: impl FnMut(Square, &T)) {
        self.any(range, |square, value| {
            visit(square, value);
            false
        });
    }
}

impl<T> Page<T> {
    #[inline(always)]
    fn any(&self, page: Square, range: Squares, test: &mut impl FnMut(Square, &T) -> bool) -> bool {
        let corner = page.map(|along| along << SHIFT);
        let low = |axis: usize| (range.min[axis].max(corner[axis]) - corner[axis]) as u32;
        let high = |axis: usize| (range.max[axis].min(corner[axis] + SIDE - 1) - corner[axis]) as u32;
        let columns = ((2u64 << high(0)) - (1 << low(0))) * 0x1111;
        let rows = (16u64 << (4 * high(1))) - (1 << (4 * low(1)));
        for at in super::bits(u64::from(self.occupied) & columns & rows) {
            let square = [corner[0] + at as i32 % SIDE, corner[1] + at as i32 / SIDE];
            if test(square, &self.squares[at as usize % 16]) {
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
    /// The longest reach the level has held, for users that track it.
    pub longest: f32,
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
    /// The first of `base`, twice `base` and so on that is at least `reach`.
    #[inline]
    pub fn side_for(base: f32, reach: f32) -> f32 {
        let mut side = base;
        while side < reach {
            side *= 2.0;
        }
        side
    }

    #[inline]
    pub fn entry(&mut self, side: f32) -> &mut Level<T> {
        let index = self.0.iter().position(|level| level.side == side).unwrap_or_else(|| {
            let per_unit = 1.0 / f64::from(side);
            self.0.push(Level { side, longest: 0.0, squares: Sparse::default(), per_unit });
            self.0.len() - 1
        });
        &mut self.0[index]
    }

    /// Vacates a square, and drops its level with the last one.
    pub fn remove(&mut self, side: f32, square: Square) {
        self.entry(side).squares.remove(square);
        self.0.retain(|level| !level.squares.is_empty());
    }
}
