//! Unbounded grids that store only the neighbourhoods in use.

use rustc_hash::FxHashMap;

use crate::each::Each;
use crate::geometry::{Square, Squares};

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

    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    /// Whether `test` holds for an occupied square of `range`. Takes time by the smaller of the
    /// range and the grid; the order is repeatable but otherwise unspecified.
    #[inline(always)]
    pub fn any<'a>(&'a self, range: Squares, mut test: impl FnMut(Square, &'a T) -> bool) -> bool {
        for (at, page) in self.pages_in(range.coarser(SHIFT)) {
            let corner = at.each(|along| along << SHIFT);
            let values = &self.pages[page.number as usize];
            for at in super::bits(u64::from(page.occupied) & page_mask(corner, range)) {
                if test([corner[0] + (at % 4) as i32, corner[1] + (at / 4) as i32], &values[at as usize % 16])
                {
                    return true;
                }
            }
        }
        false
    }

    #[inline(always)]
    fn pages_in(&self, range: Squares) -> Pages<'_> {
        let scan = (range.count() > (self.index.len() as u64).max(16)).then(|| self.index.iter());
        let next = if range.min[0] <= range.max[0] { range.min } else { [0, i32::MAX] };
        Pages { index: &self.index, range, next, scan }
    }
}

/// The squares of the page at `corner` that lie in `range`.
#[inline(always)]
fn page_mask(corner: Square, range: Squares) -> u64 {
    let low = |axis: usize| (range.min[axis].max(corner[axis]) - corner[axis]) as u32;
    let high = |axis: usize| (range.max[axis].min(corner[axis] + SIDE - 1) - corner[axis]) as u32;
    let columns = ((2u64 << high(0)) - (1 << low(0))) * 0x1111;
    let rows = (16u64 << (4 * high(1))) - (1 << (4 * low(1)));
    columns & rows
}

/// The pages in use within a range of pages.
struct Pages<'a> {
    index: &'a FxHashMap<u64, Page>,
    range: Squares,
    next: Square,
    /// All pages, where those are fewer than the range.
    scan: Option<std::collections::hash_map::Iter<'a, u64, Page>>,
}

impl Iterator for Pages<'_> {
    type Item = (Square, Page);

    /// Not inlined: every caller is compiled once for each kernel.
    #[inline(never)]
    fn next(&mut self) -> Option<(Square, Page)> {
        let range = self.range;
        if let Some(scan) = &mut self.scan {
            let mut pages = scan.map(|(&key, &page)| ([(key >> 32) as i32, key as i32], page));
            return pages.find(|&(at, _)| range.contains(at));
        }
        while self.next[1] <= range.max[1] {
            let at @ [x, y] = self.next;
            self.next = if x < range.max[0] { [x + 1, y] } else { [range.min[0], y + 1] };
            if let Some(&page) = self.index.get(&key(at)) {
                return Some((at, page));
            }
        }
        None
    }
}

impl<T: Copy + Default> FromIterator<(Square, T)> for Sparse<T> {
    fn from_iter<I: IntoIterator<Item = (Square, T)>>(squares: I) -> Self {
        let mut grid = Self::default();
        for (square, value) in squares {
            *grid.entry(square) = value;
        }
        grid
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn behaves_as_a_map_of_squares(edits in prop::collection::vec((prop::array::uniform2(-9i32..9), any::<bool>()), 0..200), reach in 0i32..40) {
            let (mut grid, mut model) = (Sparse::<usize>::default(), BTreeMap::new());
            for (number, (square, is_in)) in edits.into_iter().enumerate() {
                if is_in { *grid.entry(square) = number; model.insert(square, number); } else { grid.remove(square); model.remove(&square); }
            }
            let (range, mut found) = (Squares { min: [-reach, -3], max: [2, reach] }, BTreeMap::new());
            grid.any(range, |square, &number| found.insert(square, number).is_some());
            prop_assert_eq!(grid.is_empty(), model.is_empty());
            model.retain(|&square, _| range.contains(square));
            prop_assert_eq!(found, model);
        }
    }
}
