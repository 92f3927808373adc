//! Finding the first few of a crowd by rank, without looking at the rest.

use rustc_hash::FxHashMap;

use crate::each::Each;
use crate::geometry::{Point, distance_squared};
use crate::ids::{MapSlot, Row};
use crate::rules::Rank;
use crate::state::Entities;
use crate::store::{Branch, grow_tree};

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

#[derive(Default)]
struct Tree {
    items: Vec<Item>,
    branches: Vec<Branch>,
    /// By branch: the lowest serial in it.
    eldest: Vec<u64>,
    tick: u64,
}

/// From where, and within what squared distance.
pub(super) type Range = (Point, f32);

impl Tree {
    fn plant(&mut self, rows: impl Iterator<Item = Row>, entities: &Entities) {
        self.items.clear();
        self.items.extend(rows.map(|row| Item {
            at: entities.at(row),
            row,
            serial: entities.body(row).serial,
        }));
        self.branches.clear();
        // A crowd on one spot is split by seniority, which is what ranks it.
        grow_tree(&mut self.items, 0, LEAF, &|item| (item.at, item.serial), &mut self.branches);
        self.eldest.resize(self.branches.len(), 0);
        for (number, branch) in self.branches.iter().enumerate().rev() {
            self.eldest[number] = match branch.second {
                Some(second) => self.eldest[number + 1].min(self.eldest[second]),
                None => self.items[branch.items.clone()].iter().map(|it| it.serial).min().unwrap_or(u64::MAX),
            };
        }
    }

    /// The best rank that anyone in a branch could have.
    #[inline]
    fn best(&self, number: usize, (from, most): Range) -> Rank {
        let squared = distance_squared(self.branches[number].bounds.clamp(from), from);
        if squared <= most {
            Rank::of_stranger(Rank::class(0), squared, self.eldest[number])
        } else {
            Rank::LAST
        }
    }

    fn search(&self, number: usize, range: Range, query: &mut impl NearestQuery) {
        let branch = &self.branches[number];
        let Some(second) = branch.second else {
            for item in &self.items[branch.items.clone()] {
                let squared = distance_squared(item.at, range.0);
                let rank = Rank::of_stranger(Rank::class(0), squared, item.serial);
                if (squared <= range.1) & (Some(rank) < query.bound()) {
                    query.consider(item.row);
                }
            }
            return;
        };
        let mut halves = [number + 1, second].each(|half| (self.best(half, range), half));
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (best, half) in halves {
            if Some(best) < query.bound() {
                self.search(half, range, query);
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
        query: &mut impl NearestQuery,
    ) {
        if count < CROWD || query.bound().is_none() {
            let near = rows.filter(|&row| distance_squared(entities.at(row), range.0) <= range.1);
            for row in near {
                query.consider(row);
            }
            return;
        }
        let tree = self.trees.entry(key).or_default();
        if std::mem::replace(&mut tree.tick, self.tick) != self.tick {
            tree.plant(rows, entities);
        }
        if Some(tree.best(0, range)) < query.bound() {
            tree.search(0, range, query);
        }
    }
}
