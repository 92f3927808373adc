//! One bit for each tile of a map, in memory that follows the ones.
//!
//! Bits are kept in blocks of 32 by 32, by rows and again by columns, so that a run along either axis is one word. A
//! *line* of axis 0 is a row, and one of axis 1 a column.

use rustc_hash::FxHashMap;

use crate::geometry::{Square, Squares};

pub(super) const BLOCK_SHIFT: u32 = 5;
const SIDE: i32 = 1 << BLOCK_SHIFT;
/// A map with more blocks than this finds them by a hash.
const MOST_LISTED: u64 = 1 << 18;

#[derive(Clone, Copy, PartialEq)]
#[repr(align(64))]
struct Block {
    /// By axis, and then by line.
    lines: [[u32; SIDE as usize]; 2],
}

const EMPTY: Block = Block { lines: [[0; SIDE as usize]; 2] };

/// For each block of the map: 0 if it is empty, and else one more than its place among those kept.
#[derive(Clone, Default)]
struct Directory {
    /// The blocks along each axis, if they are few enough to be `listed`. Else 0.
    across: [u32; 2],
    /// Empty until the first block is.
    listed: Vec<u32>,
    hashed: FxHashMap<Square, u32>,
}

impl Directory {
    #[inline(always)]
    fn get(&self, square @ [x, y]: Square) -> u32 {
        if (x as u32) < self.across[0] {
            // A negative `y` gives an index that would not fit 32 bits.
            let index = u64::from(y as u32) * u64::from(self.across[0]) + x as u64;
            return self.listed.get(usize::try_from(index).unwrap_or(usize::MAX)).copied().unwrap_or(0);
        }
        self.get_hashed(square)
    }

    #[inline(never)]
    fn get_hashed(&self, square: Square) -> u32 {
        self.hashed.get(&square).copied().unwrap_or(0)
    }

    fn set(&mut self, square @ [x, y]: Square, number: u32) {
        if self.across[0] > 0 {
            self.listed.resize((self.across[0] * self.across[1]) as usize, 0);
            self.listed[(y as u32 * self.across[0] + x as u32) as usize] = number;
        } else if number == 0 {
            self.hashed.remove(&square);
        } else {
            self.hashed.insert(square, number);
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct TileBits {
    directory: Directory,
    /// None is empty.
    blocks: Vec<Block>,
    /// Where each of them is.
    squares: Vec<Square>,
}

/// The bits from `first` to `last` of the word that starts at `start`. They must overlap it.
#[inline(always)]
fn run_mask(start: i32, first: i32, last: i32) -> u32 {
    (u32::MAX << (first - start).max(0)) & (u32::MAX >> (start + SIDE - 1 - last).max(0))
}

/// The square with these coordinates along an axis and across it.
#[inline(always)]
pub(super) fn turned(axis: usize, along: i32, across: i32) -> Square {
    if axis == 0 { [along, across] } else { [across, along] }
}

impl TileBits {
    /// For tiles from 0, 0 to `last`.
    pub fn new(last: Square) -> Self {
        let across = [(last[0] >> BLOCK_SHIFT) as u32 + 1, (last[1] >> BLOCK_SHIFT) as u32 + 1];
        let mut bits = Self::default();
        if u64::from(across[0]) * u64::from(across[1]) <= MOST_LISTED {
            bits.directory.across = across;
        }
        bits
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// The blocks that have a bit set, in no promised order.
    pub fn blocks(&self) -> &[Square] {
        &self.squares
    }

    pub fn has_block(&self, square: Square) -> bool {
        self.directory.get(square) != 0
    }

    #[inline(always)]
    fn block(&self, square: Square) -> &Block {
        self.blocks.get((self.directory.get(square) as usize).wrapping_sub(1)).unwrap_or(&EMPTY)
    }

    /// Tiles `32 * number` to `32 * number + 31` of a line.
    #[inline(always)]
    pub fn word(&self, axis: usize, line: i32, number: i32) -> u32 {
        self.block(turned(axis, number, line >> BLOCK_SHIFT)).lines[axis][(line & (SIDE - 1)) as usize]
    }

    #[inline(always)]
    pub fn get(&self, [x, y]: Square) -> bool {
        self.word(0, y, x >> BLOCK_SHIFT) >> (x & (SIDE - 1)) & 1 == 1
    }

    #[inline(always)]
    pub fn prefetch(&self, [x, y]: Square) {
        crate::store::prefetch_all(self.block([x >> BLOCK_SHIFT, y >> BLOCK_SHIFT]));
    }

    /// Whether any of the tiles from `first` to `last` of a line is set.
    #[inline(always)]
    pub fn any_in_line(&self, axis: usize, line: i32, first: i32, last: i32) -> bool {
        let mut number = first >> BLOCK_SHIFT;
        loop {
            if self.word(axis, line, number) & run_mask(number * SIDE, first, last) != 0 {
                return true;
            }
            if number >= last >> BLOCK_SHIFT {
                return false;
            }
            number += 1;
        }
    }

    /// Whether `test` holds for a block that has bits and overlaps `tiles`. It takes time by the smaller of that range
    /// and the blocks.
    #[inline]
    fn any_block(&self, tiles: Squares, mut test: impl FnMut(Square, &Block) -> bool) -> bool {
        let range = tiles.coarser(BLOCK_SHIFT);
        if range.count() > self.blocks.len() as u64 + 4 {
            let mut kept = self.squares.iter().zip(&self.blocks);
            return kept.any(|(&square, block)| range.contains(square) && test(square, block));
        }
        for y in range.min[1]..range.max[1] + 1 {
            for x in range.min[0]..range.max[0] + 1 {
                let number = self.directory.get([x, y]) as usize;
                if number != 0 && test([x, y], &self.blocks[number - 1]) {
                    return true;
                }
            }
        }
        false
    }

    pub fn any_in(&self, tiles: Squares) -> bool {
        self.any_block(tiles, |[x, y], block| {
            let columns = run_mask(x * SIDE, tiles.min[0], tiles.max[0]);
            let rows =
                (tiles.min[1] - y * SIDE).max(0) as usize..=(tiles.max[1] - y * SIDE).min(SIDE - 1) as usize;
            block.lines[0][rows].iter().any(|row| row & columns != 0)
        })
    }

    /// The blocks that have bits and overlap `tiles`, row by row.
    pub fn blocks_in(&self, tiles: Squares) -> Vec<Square> {
        let mut found = Vec::new();
        self.any_block(tiles, |square, _| {
            found.push(square);
            false
        });
        found.sort_unstable_by_key(|&[x, y]| (y, x));
        found
    }

    /// Adds the runs of ones that a row has in these blocks, which must be in order.
    pub fn add_runs(&self, blocks: &[Square], y: i32, runs: &mut Vec<Squares>) {
        for &[number, _] in blocks {
            let mut rest = u64::from(self.word(0, y, number));
            while rest != 0 {
                let start = rest.trailing_zeros();
                let length = (rest >> start).trailing_ones();
                rest &= u64::MAX << (start + length);
                let first = number * SIDE + start as i32;
                let max = [first + length as i32 - 1, y];
                match runs.last_mut() {
                    Some(run) if run.max == [first - 1, y] => run.max = max,
                    _ => runs.push(Squares { min: [first, y], max }),
                }
            }
        }
    }

    /// Every run of ones along a row, in the blocks that `tiles` touch, row by row.
    pub fn runs_near(&self, tiles: Squares) -> Vec<Squares> {
        let mut runs = Vec::new();
        for band in self.blocks_in(tiles).chunk_by(|a, b| a[1] == b[1]) {
            for y in band[0][1] * SIDE..(band[0][1] + 1) * SIDE {
                self.add_runs(band, y, &mut runs);
            }
        }
        runs
    }

    /// Returns whether any changed.
    pub fn set(&mut self, tiles: Squares, is_set: bool) -> bool {
        let mut has_changed = false;
        if is_set {
            for square in tiles.coarser(BLOCK_SHIFT).iter() {
                has_changed |= self.set_in_block(square, tiles, true);
            }
        } else {
            for square in self.blocks_in(tiles) {
                has_changed |= self.set_in_block(square, tiles, false);
            }
        }
        has_changed
    }

    fn set_in_block(&mut self, square: Square, tiles: Squares, is_set: bool) -> bool {
        if !self.has_block(square) {
            self.blocks.push(EMPTY);
            self.squares.push(square);
            self.directory.set(square, self.blocks.len() as u32);
        }
        let index = self.directory.get(square) as usize - 1;
        let block = &mut self.blocks[index];
        let mut has_changed = false;
        for (axis, lines) in block.lines.iter_mut().enumerate() {
            let along = run_mask(square[axis] * SIDE, tiles.min[axis], tiles.max[axis]);
            let across = run_mask(square[1 - axis] * SIDE, tiles.min[1 - axis], tiles.max[1 - axis]);
            for line in crate::store::bits(across.into()) {
                let old = lines[line as usize];
                lines[line as usize] = if is_set { old | along } else { old & !along };
                has_changed |= lines[line as usize] != old;
            }
        }
        if !is_set && *block == EMPTY {
            self.blocks.swap_remove(index);
            self.squares.swap_remove(index);
            self.directory.set(square, 0);
            if let Some(&moved) = self.squares.get(index) {
                self.directory.set(moved, index as u32 + 1);
            }
        }
        has_changed
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    fn rectangle() -> impl Strategy<Value = Squares> {
        (0..70, 0..70, 0..40, 0..40).prop_map(|(x, y, w, h)| Squares { min: [x, y], max: [x + w, y + h] })
    }

    proptest! {
        #[test]
        fn behaves_as_a_set_of_tiles(
            edits in prop::collection::vec((rectangle(), any::<bool>()), 1..8),
            probe in rectangle(),
            last in prop::sample::select(vec![120, 1 << 23]),
        ) {
            let mut bits = TileBits::new([last; 2]);
            let mut model = BTreeSet::new();
            for (tiles, is_set) in edits {
                let before = model.len();
                if is_set { model.extend(tiles.iter()) } else { model.retain(|&tile| !tiles.contains(tile)) }
                prop_assert_eq!(bits.set(tiles, is_set), model.len() != before);
            }
            prop_assert_eq!(bits.is_empty(), model.is_empty());
            prop_assert_eq!(bits.any_in(probe), probe.iter().any(|tile| model.contains(&tile)));
            let column = Squares { max: [probe.min[0], probe.max[1]], ..probe };
            prop_assert_eq!(bits.any_in_line(1, probe.min[0], probe.min[1], probe.max[1]), bits.any_in(column));
            let runs = bits.runs_near(Squares { min: [0; 2], max: [last; 2] });
            prop_assert_eq!(BTreeSet::from_iter(runs.into_iter().flat_map(Squares::iter)), model);
        }
    }
}
