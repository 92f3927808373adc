//! Which open tiles are joined, so that a goal which cannot be reached is known to be so at once.
//!
//! The map is cut into *stripes* of rows. Each knows the runs of open tiles in its rows, and which of
//! them are joined within it. A door redoes its own stripe, and then only the seams between stripes.
//! No route cuts a corner, so tiles are joined by their sides alone.

use std::collections::{BTreeMap, BTreeSet};

use super::Walls;
use crate::each::Each;
use crate::geometry::{Square, Squares};

/// A stripe is one row of the walls' blocks.
const STRIPE_SHIFT: u32 = super::tiles::BLOCK_SHIFT;

/// Open tiles of one row, both ends included.
#[derive(Clone, Copy)]
struct Run {
    first: i32,
    last: i32,
    label: u32,
}

/// Labels, of which some have been found to mean the same.
#[derive(Default)]
struct Labels(Vec<u32>);

impl Labels {
    /// Returns the first of them.
    fn add(&mut self, count: u32) -> u32 {
        let first = self.0.len() as u32;
        self.0.extend(first..first + count);
        first
    }

    fn root(&mut self, mut label: u32) -> u32 {
        while self.0[label as usize] != label {
            self.0[label as usize] = self.0[self.0[label as usize] as usize];
            label = self.0[label as usize];
        }
        label
    }

    /// Joins the runs of two rows that touch. Each row's labels count from its own base.
    fn join(&mut self, (mut low, low_base): (&[Run], u32), (mut high, high_base): (&[Run], u32)) {
        while let ([one, ..], [other, ..]) = (low, high) {
            if one.first <= other.last && other.first <= one.last {
                let [ours, theirs] =
                    [low_base + one.label, high_base + other.label].each(|label| self.root(label));
                self.0[ours.max(theirs) as usize] = ours.min(theirs);
            }
            if one.last < other.last { low = &low[1..] } else { high = &high[1..] }
        }
    }
}

/// One that has a wall.
struct Stripe {
    rows: Vec<Vec<Run>>,
    labels: u32,
    /// Where its labels start among the map's; and the label of the open country after it.
    base: u32,
    after: u32,
}

impl Stripe {
    fn of(walls: &Walls, number: i32) -> Option<Self> {
        let last_row = (((number + 1) << STRIPE_SHIFT) - 1).min(walls.tiles.max[1]);
        let blocks = walls
            .bits
            .blocks_in(Squares { min: [0, number << STRIPE_SHIFT], max: [walls.tiles.max[0], last_row] });
        let mut labels = Labels::default();
        let mut rows: Vec<Vec<Run>> = Vec::new();
        if blocks.is_empty() {
            return None;
        }
        let mut blocked = Vec::new();
        for y in number << STRIPE_SHIFT..=last_row {
            blocked.clear();
            walls.bits.add_runs(&blocks, y, &mut blocked);
            let starts = [0].into_iter().chain(blocked.iter().map(|run| run.max[0] + 1));
            let gaps = starts.zip(blocked.iter().map(|run| run.min[0] - 1).chain([walls.tiles.max[0]]));
            let row: Vec<Run> = gaps
                .filter(|(first, last)| first <= last)
                .map(|(first, last)| Run { first, last, label: labels.add(1) })
                .collect();
            if let Some(below) = rows.last() {
                labels.join((below, 0), (&row, 0));
            }
            rows.push(row);
        }
        // A root is the first of its runs, so it is numbered before the others.
        let mut numbers = vec![0; labels.0.len()];
        let mut count = 0;
        for run in rows.iter_mut().flatten() {
            let root = labels.root(run.label);
            if root == run.label {
                numbers[root as usize] = count;
                count += 1;
            }
            run.label = numbers[root as usize];
        }
        Some(Self { rows, labels: count, base: 0, after: 0 })
    }
}

/// An index: it is not saved, and is brought up to date when it is asked.
#[derive(Default)]
pub(super) struct Regions {
    stripes: BTreeMap<i32, Stripe>,
    labels: Labels,
    /// Before the first question there are no labels, and every stripe is stale.
    stale: BTreeSet<i32>,
}

impl Regions {
    pub fn note_change(&mut self, tiles: Squares) {
        if !self.labels.0.is_empty() {
            self.stale.extend(tiles.min[1] >> STRIPE_SHIFT..=tiles.max[1] >> STRIPE_SHIFT);
        }
    }

    /// Both must be open.
    pub fn are_joined(&mut self, walls: &Walls, one: Square, other: Square) -> bool {
        self.catch_up(walls);
        let [one, other] = [one, other].each(|tile| self.label(tile));
        self.labels.root(one) == self.labels.root(other)
    }

    /// Visits the runs of open tiles in an area that are joined to this open tile.
    pub fn visit_joined(
        &mut self,
        walls: &Walls,
        tile: Square,
        Squares { min, max }: Squares,
        mut visit: impl FnMut(Squares),
    ) {
        self.catch_up(walls);
        let label = self.label(tile);
        let ours = self.labels.root(label);
        for y in min[1].max(0)..=max[1].min(walls.tiles.max[1]) {
            let open;
            let (runs, base) = match self.stripes.get(&(y >> STRIPE_SHIFT)) {
                Some(stripe) => (&stripe.rows[(y & ((1 << STRIPE_SHIFT) - 1)) as usize][..], stripe.base),
                None => {
                    open = [Run { first: 0, last: walls.tiles.max[0], label: 0 }];
                    (&open[..], self.label([0, y]))
                }
            };
            for run in runs[runs.partition_point(|run| run.last < min[0])..]
                .iter()
                .take_while(|run| run.first <= max[0])
            {
                if self.labels.root(base + run.label) == ours {
                    visit(Squares { min: [run.first.max(min[0]), y], max: [run.last.min(max[0]), y] });
                }
            }
        }
    }

    fn catch_up(&mut self, walls: &Walls) {
        if self.labels.0.is_empty() {
            self.stale.extend(walls.bits.blocks().iter().map(|block| block[1]));
        }
        if self.labels.0.is_empty() || !self.stale.is_empty() {
            self.refresh(walls);
        }
    }

    fn refresh(&mut self, walls: &Walls) {
        for number in std::mem::take(&mut self.stale) {
            match Stripe::of(walls, number) {
                Some(stripe) => self.stripes.insert(number, stripe),
                None => self.stripes.remove(&number),
            };
        }
        let labels = &mut self.labels;
        let open = [Run { first: 0, last: walls.tiles.max[0], label: 0 }];
        labels.0.clear();
        let mut below = (&open[..0], 0);
        let mut country = labels.add(1);
        let mut next = 0;
        for (&number, stripe) in &mut self.stripes {
            if number > next {
                labels.join(below, (&open, country));
                below = (&open, country);
            }
            stripe.base = labels.add(stripe.labels);
            stripe.after = labels.add(1);
            labels.join(below, (&stripe.rows[0], stripe.base));
            below = (&stripe.rows[stripe.rows.len() - 1][..], stripe.base);
            country = stripe.after;
            next = number + 1;
        }
        if next <= walls.tiles.max[1] >> STRIPE_SHIFT {
            labels.join(below, (&open, country));
        }
    }

    fn label(&self, [x, y]: Square) -> u32 {
        match self.stripes.range(..=y >> STRIPE_SHIFT).next_back() {
            Some((&number, stripe)) if number == y >> STRIPE_SHIFT => {
                let row = &stripe.rows[(y - (number << STRIPE_SHIFT)) as usize];
                stripe.base + row[row.partition_point(|run| run.last < x)].label
            }
            earlier => earlier.map_or(0, |(_, stripe)| stripe.after),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn regions_equal_a_flood_fill_while_doors_open_and_close(
            doors in prop::collection::vec((0..9i32, 0..130i32, 0..9i32, 0..4i32, prop::bool::weighted(0.8)), 1..30),
            from in (0..9i32, 0..130i32),
        ) {
            let (mut walls, mut regions, from) = (Walls::new([0.0; 2], [9.0, 130.0], 1.0).unwrap(), Regions::default(), [from.0, from.1]);
            for (x, y, width, height, blocked) in doors {
                let tiles = Squares { min: [(x - width).max(0), y], max: [(x + width).min(8), (y + height).min(129)] };
                walls.set(tiles, blocked);
                regions.note_change(tiles);
                let (mut reached, mut edge) = (BTreeSet::new(), vec![from]);
                while let Some(tile @ [x, y]) = edge.pop() {
                    if walls.is_open(tile) && reached.insert(tile) { edge.extend([[x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1]]); }
                }
                for tile in walls.tiles.iter().filter(|&tile| walls.is_open(tile) && walls.is_open(from)).step_by(7) {
                    prop_assert_eq!(regions.are_joined(&walls, from, tile), reached.contains(&tile));
                }
            }
        }
    }
}
