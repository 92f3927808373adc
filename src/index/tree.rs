//! Finding the first few of a crowd by rank, without looking at the rest.

use rustc_hash::FxHashMap;

use crate::geometry::{Point, Rect, distance_squared};
use crate::ids::{MapSlot, Row};
use crate::rules::Rank;
use crate::state::Entities;

/// Fewer than this are simply all looked at.
pub(super) const CROWD: u32 = 128;
const LEAF: usize = 16;

/// Someone who looks for candidates.
pub(crate) trait NearestQuery {
    /// If it keeps only the first few: the rank from which on a stranger is of no use to it.
    fn bound(&self) -> Option<Rank>;
    fn consider(&mut self, row: Row);
}

#[derive(Clone, Copy)]
struct Item {
    at: Point,
    row: Row,
    serial: u64,
}

/// What the best of a run of items could be.
#[derive(Clone, Copy, Default)]
struct Node {
    bounds: Rect,
    serial: u64,
}

/// Node n covers a run of items, and nodes 2n and 2n + 1 its halves.
#[derive(Default)]
struct Tree {
    items: Vec<Item>,
    nodes: Vec<Node>,
    tick: u64,
}

fn split(items: &mut [Item], nodes: &mut [Node], number: usize) {
    let mut node = Node { bounds: Rect::NOTHING, serial: u64::MAX };
    for item in &*items {
        node.bounds = node.bounds.union(Rect::around(item.at, 0.0));
        node.serial = node.serial.min(item.serial);
    }
    nodes[number] = node;
    if items.len() > LEAF {
        let Rect { min, max } = node.bounds;
        let axis = usize::from(max[1] - min[1] > max[0] - min[0]);
        let middle = items.len() / 2;
        // A crowd on one spot is split by seniority, which is what ranks it.
        items.select_nth_unstable_by(middle, |a, b| {
            a.at[axis].total_cmp(&b.at[axis]).then(a.serial.cmp(&b.serial))
        });
        let (low, high) = items.split_at_mut(middle);
        split(low, nodes, 2 * number);
        split(high, nodes, 2 * number + 1);
    }
}

/// From where, and within what squared distance.
pub(super) type Range = (Point, f32);

impl Tree {
    #[inline]
    fn best(&self, number: usize, (from, most): Range) -> Rank {
        let node = &self.nodes[number];
        let squared = distance_squared(node.bounds.clamp(from), from);
        if squared <= most { Rank::of_stranger(Rank::class(0), squared, node.serial) } else { Rank::LAST }
    }

    fn search(&self, number: usize, items: &[Item], range: Range, nearest_query: &mut impl NearestQuery) {
        if items.len() <= LEAF {
            for item in items {
                let squared = distance_squared(item.at, range.0);
                if (squared <= range.1)
                    & (Some(Rank::of_stranger(Rank::class(0), squared, item.serial)) < nearest_query.bound())
                {
                    nearest_query.consider(item.row);
                }
            }
            return;
        }
        let (low, high) = items.split_at(items.len() / 2);
        let mut halves = [(2 * number, low), (2 * number + 1, high)]
            .map(|(half, items)| (self.best(half, range), half, items));
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (best, half, items) in halves {
            if Some(best) < nearest_query.bound() {
                self.search(half, items, range, nearest_query);
            }
        }
    }
}

/// Names a crowd: its map, which of that map's indexes it is in, and its group.
pub(super) type CrowdKey = (MapSlot, u8, u32);

/// The trees that one thread has needed in this tick. Each is built when it is first asked for.
#[derive(Default)]
pub(crate) struct TreeCache {
    trees: FxHashMap<CrowdKey, Tree>,
    tick: u64,
}

impl TreeCache {
    pub fn begin_tick(&mut self, tick: u64) {
        let last = std::mem::replace(&mut self.tick, tick);
        if !self.trees.is_empty() {
            self.trees.retain(|_, tree| tree.tick == last);
        }
    }

    /// Has the query consider those of `count` rows that are in range and could be of use to it.
    #[inline]
    pub(super) fn search(
        &mut self,
        key: CrowdKey,
        (count, rows): (u32, impl Iterator<Item = Row>),
        entities: &Entities,
        range: Range,
        nearest_query: &mut impl NearestQuery,
    ) {
        if count < CROWD || nearest_query.bound().is_none() {
            let near = rows.filter(|&row| distance_squared(entities.at(row), range.0) <= range.1);
            return near.for_each(|row| nearest_query.consider(row));
        }
        let tree = self.trees.entry(key).or_default();
        if std::mem::replace(&mut tree.tick, self.tick) != self.tick {
            tree.items.clear();
            tree.items.extend(rows.map(|row| Item {
                at: entities.at(row),
                row,
                serial: entities.body(row).serial,
            }));
            tree.nodes.resize(2 * tree.items.len().div_ceil(LEAF).next_power_of_two(), Node::default());
            split(&mut tree.items, &mut tree.nodes, 1);
        }
        if Some(tree.best(1, range)) < nearest_query.bound() {
            tree.search(1, &tree.items, range, nearest_query);
        }
    }
}
