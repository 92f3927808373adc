//! Jump point search over tiles, which can stop after any node and go on later.
//!
//! Of the equally short ways it follows only those that go diagonally first, and no way cuts a corner. So a way turns only
//! just past the corner of a wall, and a few operations on a word find the next such place among 32 to 64 tiles. A jump also
//! ends where its word does, so that open country is searched towards the goal and not to its edge.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Walls;
use super::tiles::{BLOCK_SHIFT, turned};
use crate::each::Each;
use crate::geometry::{Square, Squares, floor};

const STRAIGHT: u64 = 1 << 20;
const DIAGONAL: u64 = 1_482_910;
/// So many moves along a diagonal are worth one step of a budget, as a node is.
const DIAGONALS_IN_STEP: u32 = 2;

/// Where a search may go.
#[derive(Clone, Copy)]
pub(super) struct Area<'a> {
    pub walls: &'a Walls,
    pub tiles: Squares,
    /// A centre and a radius, in tiles, that the centres of tiles must be within.
    pub leash: Option<([f64; 2], f64)>,
}

impl Area<'_> {
    /// The first and the last tile of a line that it has.
    #[inline(always)]
    fn span(&self, axis: usize, line: i32) -> [i32; 2] {
        let Squares { min, max } = self.tiles;
        if line < min[1 - axis] || line > max[1 - axis] {
            return [1, 0];
        }
        let Some((centre, radius)) = self.leash else { return [min[axis], max[axis]] };
        let aside = f64::from(line) + 0.5 - centre[1 - axis];
        if aside.abs() > radius {
            return [1, 0];
        }
        let half = (radius * radius - aside * aside).sqrt();
        [min[axis].max(-floor(half + 0.5 - centre[axis])), max[axis].min(floor(centre[axis] - 0.5 + half))]
    }

    #[inline(always)]
    pub fn is_open(&self, tile @ [x, y]: Square) -> bool {
        let [first, last] = self.span(0, y);
        (first..=last).contains(&x) && !self.walls.is_blocked(tile)
    }

    /// The tiles of a line that are shut, in the two words from `number` on.
    #[inline(always)]
    fn shut(&self, axis: usize, line: i32, number: i32) -> u64 {
        let bits = &self.walls.bits;
        let blocked =
            u64::from(bits.word(axis, line, number)) | u64::from(bits.word(axis, line, number + 1)) << 32;
        let start = number << BLOCK_SHIFT;
        let [first, last] = self.span(axis, line);
        let from_first = u64::MAX.unbounded_shl((first - start).max(0) as u32);
        let up_to_last = u64::MAX.unbounded_shr((start + 63 - last).max(0) as u32);
        blocked | !(from_first & up_to_last)
    }

    /// Goes from a tile along an axis, to the goal or to the next tile at which a way may turn.
    #[inline(always)]
    fn jump(&self, from: Square, axis: usize, way: i32, goal: Square) -> Option<Square> {
        let line = from[1 - axis];
        let number = (from[axis] >> BLOCK_SHIFT) - i32::from(way < 0);
        let start = number << BLOCK_SHIFT;
        let [below, shut, above] = [line - 1, line, line + 1].each(|line| self.shut(axis, line, number));
        let at_goal =
            if goal[1 - axis] == line { 1u64.unbounded_shl((goal[axis] - start) as u32) } else { 0 };
        let here = from[axis] - start;
        let stop = if way > 0 {
            let turns = below << 1 & !below | above << 1 & !above;
            ((turns | shut | at_goal | 1 << 63) & u64::MAX << (here + 1)).trailing_zeros()
        } else {
            let turns = below >> 1 & !below | above >> 1 & !above;
            ((turns | shut | at_goal | 1) & !(u64::MAX << here)).ilog2()
        };
        (shut >> stop & 1 == 0).then(|| turned(axis, start + stop as i32, line))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub tile: Square,
    pub cost: u64,
    /// The way from it goes diagonally, and then straight.
    pub previous: u32,
    pub is_closed: bool,
}

/// The first node is the start.
#[derive(Default)]
pub(super) struct Jumps {
    pub nodes: Vec<Node>,
    pub goal: Square,
    numbers: FxHashMap<u64, u32>,
    /// By estimated total, then by estimated rest, then by number.
    open: BinaryHeap<Reverse<u128>>,
}

fn octile(a: Square, b: Square) -> u64 {
    let dx = u64::from(a[0].abs_diff(b[0]));
    let dy = u64::from(a[1].abs_diff(b[1]));
    dx.min(dy) * DIAGONAL + dx.abs_diff(dy) * STRAIGHT
}

fn key([x, y]: Square) -> u64 {
    u64::from(x as u32) << 32 | u64::from(y as u32)
}

/// Where the way between two nodes stops going diagonally.
fn bend(from: Square, to: Square) -> Square {
    let diagonals = (to[0] - from[0]).abs().min((to[1] - from[1]).abs());
    [0, 1].each(|axis| from[axis] + diagonals * (to[axis] - from[axis]).signum())
}

impl Jumps {
    pub fn start(&mut self, start: Square, goal: Square) {
        if self.nodes.capacity() > 1 << 14 {
            *self = Self::default();
        }
        self.nodes.clear();
        self.numbers.clear();
        self.open.clear();
        self.goal = goal;
        self.offer(start, 0, 0);
    }

    /// Takes up a search from a save.
    pub fn resumed(nodes: Vec<Node>, goal: Square) -> Self {
        let mut jumps = Self { nodes, goal, ..Self::default() };
        for number in 0..jumps.nodes.len() as u32 {
            jumps.numbers.insert(key(jumps.nodes[number as usize].tile), number);
            jumps.enqueue(number);
        }
        jumps
    }

    /// For one that comes from a save.
    pub fn is_sound(&self, tiles: Squares) -> bool {
        let is_sound = |(number, node): (usize, &Node)| {
            let follows =
                self.nodes.get(node.previous as usize).is_some_and(|it| number == 0 || it.cost < node.cost);
            follows && tiles.contains(node.tile) && node.cost < 1 << 60
        };
        tiles.contains(self.goal) && self.nodes.iter().enumerate().all(is_sound)
    }

    #[inline]
    fn enqueue(&mut self, number: u32) {
        let node = &self.nodes[number as usize];
        let rest = octile(node.tile, self.goal);
        let total = u128::from(node.cost.wrapping_add(rest));
        self.open
            .push(Reverse(total << 64 | u128::from(rest >> 16 & 0xFFFF_FFFF) << 32 | u128::from(number)));
    }

    #[inline]
    fn offer(&mut self, tile: Square, cost: u64, previous: u32) {
        let node = Node { tile, cost, previous, is_closed: false };
        let number = match self.numbers.entry(key(tile)) {
            Entry::Occupied(known) => {
                let known = *known.get();
                let old = &mut self.nodes[known as usize];
                if old.cost <= cost || old.is_closed {
                    return;
                }
                *old = node;
                known
            }
            Entry::Vacant(unknown) => {
                self.nodes.push(node);
                *unknown.insert(self.nodes.len() as u32 - 1)
            }
        };
        self.enqueue(number);
    }

    /// Expands one node, and adds what that was worth to `steps`. When it is over, says whether there is a route.
    pub fn step(&mut self, area: &Area, steps: &mut u32) -> Option<bool> {
        let number = loop {
            let Some(Reverse(entry)) = self.open.pop() else { return Some(false) };
            if !self.nodes[entry as u32 as usize].is_closed {
                break entry as u32;
            }
        };
        self.nodes[number as usize].is_closed = true;
        *steps += 1;
        let Node { tile, previous, .. } = self.nodes[number as usize];
        if tile == self.goal {
            return Some(true);
        }
        if number == 0 {
            for (axis, way) in [(0, 1), (1, 1), (0, -1), (1, -1)] {
                self.go_straight(area, number, tile, axis, way);
            }
            for ways in [[1, 1], [-1, 1], [-1, -1], [1, -1]] {
                self.go_diagonally(area, number, ways, steps);
            }
            return None;
        }
        let before = self.nodes[previous as usize].tile;
        let ways = [0, 1].each(|axis| (tile[axis] - before[axis]).signum());
        let turn = bend(before, tile);
        if turn == tile {
            // The straight jumps from here were made on the way.
            self.go_diagonally(area, number, ways, steps);
            return None;
        }
        let axis = usize::from(turn[0] == tile[0]);
        let way = ways[axis];
        self.go_straight(area, number, tile, axis, way);
        for side in [-1, 1] {
            if !area.is_open(turned(axis, tile[axis] - way, tile[1 - axis] + side)) {
                self.go_straight(area, number, tile, 1 - axis, side);
                self.go_diagonally(area, number, turned(axis, way, side), steps);
            }
        }
        None
    }

    /// From a node, or from a tile on a diagonal of it. Returns whether that led anywhere.
    #[inline]
    fn go_straight(&mut self, area: &Area, number: u32, from: Square, axis: usize, way: i32) -> bool {
        let found =
            if axis == 0 { area.jump(from, 0, way, self.goal) } else { area.jump(from, 1, way, self.goal) };
        let Some(tile) = found else { return false };
        let node = &self.nodes[number as usize];
        self.offer(tile, node.cost + octile(node.tile, tile), number);
        true
    }

    fn go_diagonally(&mut self, area: &Area, number: u32, [dx, dy]: Square, steps: &mut u32) {
        let Node { tile: [mut x, mut y], mut cost, .. } = self.nodes[number as usize];
        let mut moves = 0u32;
        while area.is_open([x + dx, y]) && area.is_open([x, y + dy]) && area.is_open([x + dx, y + dy]) {
            x += dx;
            y += dy;
            cost += DIAGONAL;
            moves += 1;
            let leads_on =
                self.go_straight(area, number, [x, y], 0, dx) | self.go_straight(area, number, [x, y], 1, dy);
            if leads_on || [x, y] == self.goal {
                self.offer([x, y], cost, number);
                break;
            }
        }
        *steps += moves.div_ceil(DIAGONALS_IN_STEP);
    }

    /// Once the goal is reached: the start, each tile at which the route turns, and the goal.
    pub fn corners(&self) -> Vec<Square> {
        let mut corners = vec![self.goal];
        let mut add = |tile: Square| {
            let way = |from: Square, to: Square| [0, 1].each(|axis| (to[axis] - from[axis]).signum());
            match corners[..] {
                [.., last] if last == tile => {}
                [.., before, ref mut last] if way(before, *last) == way(*last, tile) => *last = tile,
                _ => corners.push(tile),
            }
        };
        let mut number = self.numbers[&key(self.goal)];
        while number != 0 {
            let node = &self.nodes[number as usize];
            let before = self.nodes[node.previous as usize].tile;
            add(bend(before, node.tile));
            add(before);
            number = node.previous;
        }
        corners.reverse();
        corners
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Dijkstra's search, tile by tile.
    fn shortest(area: &Area, start: Square, goal: Square) -> Option<u64> {
        let mut open = BinaryHeap::from([Reverse((0, start))]);
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(Reverse((cost, tile @ [x, y]))) = open.pop() {
            if tile == goal {
                return Some(cost);
            }
            if !seen.insert(tile) {
                continue;
            }
            for [dx, dy] in (Squares { min: [-1; 2], max: [1; 2] }).iter() {
                if [[x + dx, y], [x, y + dy], [x + dx, y + dy]].iter().all(|&it| area.is_open(it)) {
                    open.push(Reverse((cost + octile([0; 2], [dx, dy]), [x + dx, y + dy])));
                }
            }
        }
        None
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(600))]

        #[test]
        fn finds_the_shortest_eight_way_route_also_across_a_save(
            blocks in prop::collection::vec((0..140, 0..70, 0..12, 0..12, 0..3), 0..120),
            [start, goal] in prop::array::uniform2((0..140, 0..70).prop_map(<[i32; 2]>::from)),
            leash in prop::option::weighted(0.3, 30.0..90.0),
        ) {
            let mut walls = Walls::new([0.0; 2], [140.0, 70.0], 1.0).unwrap();
            for (x, y, width, height, shape) in blocks {
                let max = [x + if shape == 0 { width } else { 0 }, y + if shape == 1 { height } else { 0 }];
                walls.set(Squares { min: [x, y], max }.within(walls.tiles), true);
            }
            let area = Area { walls: &walls, tiles: walls.tiles, leash: leash.map(|it| ([70.3, 35.1], it)) };
            if !(area.is_open(start) && area.is_open(goal)) {
                return Ok(());
            }
            let mut jumps = Jumps::default();
            let mut steps = 0;
            jumps.start(start, goal);
            let is_found = loop {
                if let Some(is_found) = jumps.step(&area, &mut steps) {
                    break is_found;
                }
                if steps % 7 == 0 {
                    prop_assert!(jumps.is_sound(walls.tiles));
                    jumps = Jumps::resumed(jumps.nodes, goal);
                }
            };
            let length = is_found.then(|| jumps.corners().windows(2).map(|it| octile(it[0], it[1])).sum());
            prop_assert_eq!(length, shortest(&area, start, goal));
        }
    }
}
