//! How a grid is cut into pieces, and how that is fitted to a map.

use crate::each::Each;
use crate::geometry::{PAD, Point, Rect, Square, Squares, floor};
use crate::state::Entities;
use crate::store::BitSet;

/// Keeps piece numbers within an `i32` anywhere in range.
const FINEST_SIDE: f32 = 1.0 / 16.0;
/// Smaller groups mean more marks, and larger ones more members out of reach.
const GOOD_GROUP: f32 = 100.0;
/// How far a side may be from the best one before the grid is built again.
const TOLERANCE: f32 = 1.6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct PieceKey {
    pub square: Square,
    /// A member that reaches too far for one level goes to the next, where all is twice as large.
    pub level: u8,
}

/// The levels in use, one bit each.
pub(super) type Levels = u64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Shape {
    pub side: f32,
    /// The most that a member of level 0 reaches. At most `side`, so nine pieces cover it.
    reach: f32,
    pub storey: Option<f32>,
    per_unit: f64,
}

/// The geometric mean of lengths, each given with how many have it. Zeros do not count.
pub(super) fn typical(lengths: impl Iterator<Item = (f32, u32)>) -> Option<f32> {
    let (sum, count) =
        lengths.filter(|&(length, _)| length > 0.0).fold((0.0, 0.0), |(sum, all), (length, count)| {
            (sum + f64::from(length).log2() * f64::from(count), all + f64::from(count))
        });
    (count > 0.0).then(|| (sum / count).exp2() as f32)
}

impl Shape {
    fn plain(side: f32) -> Self {
        let side = side.max(FINEST_SIDE);
        Self { side, reach: 0.0, storey: None, per_unit: 1.0 / f64::from(side) }
    }

    /// For members with these reaches. Level 0 takes those that are not much longer than `usual`.
    pub fn reaching(side: f32, usual: f32, reaches: impl Iterator<Item = f32>) -> Self {
        let shape = Self::plain(side);
        let longest = reaches.filter(|&it| it <= TOLERANCE * usual).fold(usual, f32::max);
        Self { reach: longest.clamp(shape.side / 64.0, shape.side), ..shape }
    }

    /// The side for members with this `usual` reach and `density`: one that gives a group a few blocks.
    pub fn side_for(usual: f32, density: f32, [least, most]: [f32; 2]) -> f32 {
        (GOOD_GROUP / density).sqrt().clamp(least * usual, most * usual)
    }

    pub fn with_storey(self, storey: Option<f32>) -> Self {
        Self { storey, ..self }
    }

    pub fn is_near(&self, best: &Self) -> bool {
        (best.side / TOLERANCE..=best.side * TOLERANCE).contains(&self.side)
            && (best.reach / 1.001..=best.reach * TOLERANCE).contains(&self.reach)
            && self.storey.zip(best.storey).map_or(self.storey == best.storey, |(ours, best)| {
                (best / TOLERANCE..=best * TOLERANCE).contains(&ours)
            })
    }

    fn scale(level: u8) -> f64 {
        (1u64 << level) as f64
    }

    pub fn level_for(&self, reach: f32) -> u8 {
        (0..63).find(|&level| reach <= self.reach_at(level)).unwrap_or(63)
    }

    pub fn side_at(&self, level: u8) -> f32 {
        self.side * Self::scale(level) as f32
    }

    pub fn reach_at(&self, level: u8) -> f32 {
        self.reach * Self::scale(level) as f32
    }

    #[inline]
    fn square(&self, level: u8, along: f64) -> i32 {
        floor(along * self.per_unit) >> level.min(31)
    }

    #[inline]
    fn edge(&self, level: u8, square: i32) -> f64 {
        f64::from(square) * f64::from(self.side_at(level))
    }

    /// A reach, with more to spare than any rounding takes.
    #[inline]
    fn padded(&self, reach: f32) -> f64 {
        f64::from(reach * PAD) + self.hair()
    }

    #[inline]
    fn hair(&self) -> f64 {
        f64::from(self.side) * 1e-6
    }

    #[inline]
    pub fn key(&self, level: u8, at: Point) -> PieceKey {
        PieceKey { square: at.each(|along| self.square(level, along.into())), level }
    }

    /// The pieces that hold any point within `reach` of `area`.
    #[inline]
    pub fn around(&self, level: u8, area: Rect, reach: f32) -> Squares {
        let reach = self.padded(reach);
        Squares {
            min: area.min.each(|low| self.square(level, f64::from(low) - reach)),
            max: area.max.each(|high| self.square(level, f64::from(high) + reach)),
        }
    }

    /// The pieces whose members could be in reach of a visitor.
    #[inline]
    pub fn footprint(&self, level: u8, at: Point, own_reach: f32) -> Squares {
        self.around(level, Rect::around(at, 0.0), own_reach + self.reach_at(level))
    }

    /// A rectangle inside the exact one from `low` to `high`.
    #[inline]
    fn inside(&self, low: [f64; 2], high: [f64; 2]) -> Rect {
        Rect {
            min: low.each(|low| ((low + self.hair()) as f32).next_up()),
            max: high.each(|high| ((high - self.hair()) as f32).next_down()),
        }
    }

    /// Nearly all of a piece.
    #[inline]
    pub fn interior(&self, PieceKey { square, level }: PieceKey) -> Rect {
        self.inside(square.each(|at| self.edge(level, at)), square.each(|at| self.edge(level, at + 1)))
    }

    /// A piece, and as much around it as its members reach.
    pub fn alert_area(&self, PieceKey { square, level }: PieceKey) -> Rect {
        let reach = self.padded(self.reach_at(level));
        Rect {
            min: square.each(|at| ((self.edge(level, at) - reach) as f32).next_down()),
            max: square.each(|at| ((self.edge(level, at + 1) + reach) as f32).next_up()),
        }
    }

    /// Where a visitor can go before any of its footprints changes.
    #[inline]
    pub fn slack(&self, levels: Levels, at: Point, own_reach: f32) -> Rect {
        let mut low = [-1e9f64; 2];
        let mut high = [1e9f64; 2];
        for level in crate::store::bits(levels).map(|level| level as u8) {
            let Squares { min, max } = self.footprint(level, at, own_reach);
            let reach = self.padded(own_reach + self.reach_at(level));
            let side = f64::from(self.side_at(level));
            for axis in 0..2 {
                let one = self.edge(level, min[axis]) + reach;
                let other = self.edge(level, max[axis]) - reach;
                low[axis] = low[axis].max(one.max(other));
                high[axis] = high[axis].min(one.min(other) + side);
            }
        }
        self.inside(low, high)
    }
}

/// When to look whether an index still suits its map. Looking takes time by the map's profiles.
#[derive(Default)]
pub(super) struct Review {
    /// Edits and ticks since the last.
    changes: usize,
}

impl Review {
    pub fn is_due(&mut self, entities: &Entities, edited: &BitSet) -> bool {
        self.changes += 1 + 64 * edited.len();
        let is_due = self.changes >= 64 * entities.profiles.len();
        self.changes *= usize::from(!is_due);
        is_due
    }

    /// Whether building afresh beats filing so many one by one.
    pub fn is_flooded(entities: &Entities, edited: &BitSet) -> bool {
        edited.len() > 1024 + entities.rows() as usize / 2
    }
}
