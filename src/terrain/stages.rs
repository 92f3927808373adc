//! A rough way for a long walk, over patches of tiles. The walker finds the route of each stage as it comes to it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::Walls;
use super::route::is_roomy;
use super::walls::{PATCH_SHIFT, patch_mask};
use crate::each::Each;
use crate::geometry::{Point, Square};
use crate::store::bits;

/// In tiles.
const STAGE_LENGTH: f32 = 32.0;
/// How much more the way ahead counts than the way behind. That keeps the search to a narrow band.
const HASTE: f32 = 1.5;
const MOST_PARTS: usize = 1 << 16;
/// What a part costs, in the steps of a search over tiles.
const STEPS_FOR_PART: u32 = 3;
const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
const LAST_COLUMN: u64 = FIRST_COLUMN << 7;

/// Open tiles of one patch that are joined within it.
#[derive(Clone, Copy)]
struct Part {
    tiles: u64,
    entry: Square,
    cost: f32,
    previous: usize,
    is_closed: bool,
}

fn patch_of(tile: Square) -> Square {
    tile.each(|along| along >> PATCH_SHIFT)
}

fn bit_of([x, y]: Square) -> u64 {
    1 << ((y & 7) * 8 + (x & 7))
}

fn apart(one: Square, other: Square) -> f32 {
    let [dx, dy] = [0, 1].each(|axis| (one[axis] - other[axis]) as f32);
    (dx * dx + dy * dy).sqrt()
}

fn flood(mut tiles: u64, open: u64) -> u64 {
    loop {
        let grown =
            (tiles | tiles << 8 | tiles >> 8 | (tiles & !LAST_COLUMN) << 1 | (tiles & !FIRST_COLUMN) >> 1)
                & open;
        if std::mem::replace(&mut tiles, grown) == grown {
            return tiles;
        }
    }
}

impl Walls {
    fn open_in(&self, patch: Square) -> u64 {
        let is_on_map = self.tiles.coarser(PATCH_SHIFT).contains(patch);
        if is_on_map { patch_mask(patch, self.tiles) & !self.patches.get(patch).unwrap_or(&0) } else { 0 }
    }

    /// The ends of the stages, the goal last, unless the search is too long; and the steps that it took.
    pub fn stages(&self, from: Point, to: Point) -> (Option<Vec<Point>>, u32) {
        let Some((start, goal)) = self.open_tile_at(from).zip(self.open_tile_at(to)) else {
            return (None, 1);
        };
        let tiles = flood(bit_of(start), self.open_in(patch_of(start)));
        let mut parts = vec![Part { tiles, entry: start, cost: 0.0, previous: 0, is_closed: false }];
        let mut numbers = FxHashMap::from_iter([((patch_of(start), tiles), 0)]);
        let mut open = BinaryHeap::from([Reverse((0, 0))]);
        let mut steps = 1;
        while let Some(Reverse((_, number))) = open.pop().filter(|_| parts.len() < MOST_PARTS) {
            let Part { tiles, entry, cost, .. } = parts[number];
            if std::mem::replace(&mut parts[number].is_closed, true) {
                continue;
            }
            if patch_of(entry) == patch_of(goal) && tiles & bit_of(goal) != 0 {
                return (Some(self.stages_to(&parts, number, to)), steps);
            }
            steps += STEPS_FOR_PART;
            let sides = [
                ([1, 0], (tiles & LAST_COLUMN) >> 7),
                ([-1, 0], (tiles & FIRST_COLUMN) << 7),
                ([0, 1], tiles >> 56),
                ([0, -1], tiles << 56),
            ];
            for (way, across) in sides {
                let patch = [0, 1].each(|axis| patch_of(entry)[axis] + way[axis]);
                let open_tiles = if across == 0 { 0 } else { self.open_in(patch) };
                let mut entries = across & open_tiles;
                while entries != 0 {
                    let tiles = flood(1 << entries.trailing_zeros(), open_tiles);
                    let ways_in = bits(entries & tiles)
                        .map(|bit| [patch[0] * 8 + bit as i32 % 8, patch[1] * 8 + bit as i32 / 8]);
                    let best = ways_in
                        .min_by_key(|&tile| (apart(entry, tile) + apart(tile, goal)).to_bits())
                        .unwrap_or(entry);
                    let part = Part {
                        tiles,
                        entry: best,
                        cost: cost + apart(entry, best),
                        previous: number,
                        is_closed: false,
                    };
                    let estimate = |part: &Part| part.cost + HASTE * apart(part.entry, goal);
                    let next = *numbers.entry((patch, tiles)).or_insert(parts.len());
                    if next == parts.len()
                        || !parts[next].is_closed && estimate(&part) < estimate(&parts[next])
                    {
                        if next == parts.len() {
                            parts.push(part)
                        } else {
                            parts[next] = part
                        }
                        open.push(Reverse((estimate(&part).to_bits(), next)));
                    }
                    entries &= !tiles;
                }
            }
        }
        (None, steps)
    }

    fn stages_to(&self, parts: &[Part], last: usize, goal: Point) -> Vec<Point> {
        let mut stages = vec![goal];
        let mut cost = parts[last].cost;
        for part in std::iter::successors(Some(last), |&number| (number > 0).then(|| parts[number].previous))
            .map(|it| parts[it])
        {
            if cost - part.cost >= STAGE_LENGTH && part.cost >= STAGE_LENGTH / 2.0 {
                let at = self.centre(part.entry);
                // Open country needs no stages.
                if stages.len() > 1 && is_roomy(self, at, stages[stages.len() - 2]) {
                    stages.pop();
                }
                stages.push(at);
                cost = part.cost;
            }
        }
        stages.reverse();
        stages
    }
}
