//! A* over tiles, one step at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Walls;
use crate::geometry::{Square, Squares};
use crate::store::Sparse;

/// A search that expands more tiles than this counts as having found no route.
pub(super) const MAX_STEPS: u32 = 1 << 20;
const STRAIGHT: u64 = 1 << 20;
const DIAGONAL: u64 = 1_482_910;
pub(super) const MOVES: [Square; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    /// One more than the cost, so that the default means unseen.
    pub cost: u64,
    pub arrived_by: u8,
    pub closed: bool,
}

#[derive(Default)]
pub(super) struct Front {
    pub nodes: Sparse<Node>,
    /// By estimated total, then by estimated rest.
    pub open: BinaryHeap<Reverse<(u64, u64, Square)>>,
    pub source: Square,
    pub target: Square,
}

fn octile(a: Square, b: Square) -> u64 {
    let dx = u64::from(a[0].abs_diff(b[0]));
    let dy = u64::from(a[1].abs_diff(b[1]));
    dx.min(dy) * DIAGONAL + dx.abs_diff(dy) * STRAIGHT
}

impl Front {
    pub fn start(&mut self, source: Square, target: Square) {
        if self.nodes.pages() > 4096 {
            *self = Self::default();
        }
        self.nodes.clear();
        self.open.clear();
        self.source = source;
        self.target = target;
        self.nodes.entry(source).cost = 1;
        self.open.push(Reverse((0, 0, source)));
    }

    /// Goes on towards another target, and returns the steps that this is worth. The tiles that are closed
    /// keep their shortest routes.
    pub fn aim(&mut self, target: Square) -> u32 {
        if std::mem::replace(&mut self.target, target) == target {
            return 0;
        }
        let mut open = std::mem::take(&mut self.open).into_vec();
        open.retain(|Reverse((.., tile))| self.nodes.get(*tile).is_some_and(|node| !node.closed));
        for Reverse((total, rest, tile)) in &mut open {
            *rest = octile(*tile, target);
            *total = self.nodes.get(*tile).map_or(0, |node| node.cost) + *rest;
        }
        self.open = open.into();
        self.open.len() as u32 / 8
    }

    pub fn has_closed(&self, tile: Square) -> bool {
        self.nodes.get(tile).is_some_and(|node| node.closed)
    }

    /// For one that comes from a save.
    pub fn is_sound(&self, walls: &Walls) -> bool {
        let near = walls.tiles.widened(2);
        near.contains(self.source)
            && near.contains(self.target)
            && self.open.iter().all(|Reverse((.., tile))| near.contains(*tile))
            && !self.nodes.any(Squares::ALL, |tile, node| {
                !near.contains(tile) || node.arrived_by >= 8 || node.cost >= 1 << 60
            })
    }

    /// Expands one tile. When it is over, says whether the target was reached.
    pub fn step(&mut self, passable: impl Fn(Square) -> bool) -> Option<bool> {
        let Some(Reverse((_, _, tile))) = self.open.pop() else { return Some(false) };
        let node = self.nodes.entry(tile);
        if std::mem::replace(&mut node.closed, true) {
            return None;
        }

        let cost = node.cost;
        let mut open = [false; 8];
        for (way, [dx, dy]) in MOVES.into_iter().enumerate() {
            let next = [tile[0] + dx, tile[1] + dy];
            let cuts_no_corner = way < 4 || open[way - 4] && open[(way - 3) % 4];
            open[way] = cuts_no_corner && passable(next);
            if open[way] {
                let node = self.nodes.entry(next);
                let cost = cost + if way < 4 { STRAIGHT } else { DIAGONAL };
                if node.cost == 0 || cost < node.cost {
                    node.cost = cost;
                    node.arrived_by = way as u8;
                    let rest = octile(next, self.target);
                    self.open.push(Reverse((cost + rest, rest, next)));
                }
            }
        }
        (tile == self.target).then_some(true)
    }

    /// From a closed tile back to the source.
    pub fn trace(&self, from: Square) -> Vec<Square> {
        let previous = |&tile: &Square| {
            let [dx, dy] = MOVES[usize::from(self.nodes.get(tile)?.arrived_by)];
            (tile != self.source).then_some([tile[0] - dx, tile[1] - dy])
        };
        std::iter::successors(Some(from), previous).take(MAX_STEPS as usize).collect()
    }
}
