//! Whether a wall is between two points.
//!
//! A segment is blocked when it enters a blocked tile, runs along the seam of two, or slips between
//! two that touch at a corner. Grazing is clear. Every close call is the sign of one cross product
//! from the lower endpoint, so the answer is the same in both directions. A [sweep](super::sweep) settles all that are no close call.
use std::cmp::Ordering;

use super::Walls;
use super::sweep::Touch;
use crate::each::Each;
use crate::geometry::{Point, Rect, Square, Squares, floor};

/// Longer stretches are halved, so that open country is skipped in bulk.
const STRIPS_WALKED_AT_ONCE: i32 = 32;

/// In tiles: a segment that comes no nearer than this to a border is no close call.
const DOUBT: f64 = 1e-6;

impl Walls {
    #[inline]
    pub fn between(&self, a: Point, b: Point) -> bool {
        !self.is_empty() && self.is_between(self.in_tiles(a), self.in_tiles(b))
    }

    fn is_between(&self, a: [f64; 2], b: [f64; 2]) -> bool {
        match self.sweep(a, b, 0.0, DOUBT) {
            Touch::Clear => false,
            Touch::Close => self.blocker_in_tiles(a, b).is_some(),
            Touch::Deep => a != b,
        }
    }

    /// Whether a walker cannot go straight. Sight may graze a wall along the very edge of the map,
    /// but a wall that meets the edge shuts the way.
    #[inline]
    pub fn bars(&self, a: Point, b: Point) -> bool {
        if self.is_empty() {
            return false;
        }
        let mut a = self.in_tiles(a);
        let mut b = self.in_tiles(b);
        for axis in 0..2 {
            let far_edge = f64::from(self.tiles.max[axis] + 1);
            if a[axis].max(b[axis]) <= 0.0 || a[axis].min(b[axis]) >= far_edge {
                let inside = a[axis].clamp(0.5, far_edge - 0.5);
                a[axis] = inside;
                b[axis] = inside;
            }
        }
        self.is_between(a, b)
    }

    /// Whether every line from a point to an area goes well into a block of tiles. Then all are blocked if it is.
    pub fn is_in_shadow(&self, from: Point, Rect { min, max }: Rect, tiles: Squares) -> bool {
        let from = self.in_tiles(from);
        [min, max, [min[0], max[1]], [max[0], min[1]]].into_iter().all(|corner| {
            let to = self.in_tiles(corner);
            let mut inside = [0.0f64, 1.0];
            for axis in 0..2 {
                let faces = [f64::from(tiles.min[axis]) + 0.01, f64::from(tiles.max[axis]) + 0.99];
                let [one, other] = faces.each(|face| (face - from[axis]) / (to[axis] - from[axis]));
                inside = [inside[0].max(one.min(other)), inside[1].min(one.max(other))];
            }
            inside[0] < inside[1]
        })
    }

    /// A tile that blocks the segment.
    #[inline]
    pub fn blocker(&self, a: Point, b: Point) -> Option<Square> {
        if self.between(a, b) { self.blocker_in_tiles(self.in_tiles(a), self.in_tiles(b)) } else { None }
    }

    #[inline(never)]
    fn blocker_in_tiles(&self, a: [f64; 2], b: [f64; 2]) -> Option<Square> {
        let (from, to) = match a.partial_cmp(&b)? {
            Ordering::Less => (a, b),
            Ordering::Greater => (b, a),
            Ordering::Equal => return None,
        };
        let steep = (to[1] - from[1]).abs() > to[0] - from[0];
        let turn = |[x, y]: [f64; 2]| if steep { [y, x] } else { [x, y] };
        let from = turn(from);
        let to = turn(to);
        let (low, high) = if from[0] < to[0] { (from, to) } else { (to, from) };
        let step = [to[0] - from[0], to[1] - from[1]];

        let line = Line { walls: self, steep, from, step, per_step: 1.0 / step[0].abs(), low, high };
        line.blocker(floor(low[0]), -floor(-high[0]) - 1)
    }
}

/// A segment, with the axes swapped if need be so that it runs mainly along the first. A strip is
/// a column of tiles across that axis.
struct Line<'a> {
    walls: &'a Walls,
    steep: bool,
    from: [f64; 2],
    step: [f64; 2],
    per_step: f64,
    low: [f64; 2],
    high: [f64; 2],
}

/// Where the segment is on the second axis: in `row`, or exactly on its low edge.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Height {
    row: i32,
    inside: bool,
}

impl Height {
    fn of(value: f64) -> Self {
        Self { row: floor(value), inside: f64::from(floor(value)) != value }
    }
}

impl Line<'_> {
    fn tile(&self, strip: i32, row: i32) -> Square {
        if self.steep { [row, strip] } else { [strip, row] }
    }

    #[inline(always)]
    fn blocked(&self, strip: i32, row: i32) -> Option<Square> {
        let tile = self.tile(strip, row);
        self.walls.is_blocked(tile).then_some(tile)
    }

    /// The height at the low edge of a strip, or at the end of the segment if that comes first.
    #[inline(always)]
    fn height(&self, strip: i32) -> Height {
        let along = f64::from(strip);
        if along <= self.low[0] || along >= self.high[0] {
            return Height::of(if along <= self.low[0] { self.low[1] } else { self.high[1] });
        }
        let rise = self.step[1] * (along - self.from[0]) * self.step[0].signum();
        let side = |row: i32| self.step[0].abs() * (f64::from(row) - self.from[1]);
        let mut row = floor(self.from[1] + rise * self.per_step);
        row += i32::from(side(row + 1) <= rise) - i32::from(side(row) > rise);
        Height { row, inside: side(row) != rise }
    }

    fn blocker(&self, first: i32, last: i32) -> Option<Square> {
        let entry = self.height(first);
        let exit = self.height(last + 1);
        let around = Squares::spanning(self.tile(first, entry.row), self.tile(last, exit.row)).widened(1);
        if !self.walls.any_blocked(around) {
            return None;
        }
        if last - first >= STRIPS_WALKED_AT_ONCE {
            let middle = first.midpoint(last);
            return self.blocker(first, middle).or_else(|| self.blocker(middle + 1, last));
        }
        let mut entry = entry;
        (first..=last).find_map(|strip| {
            let exit = self.height(strip + 1);
            let entry = std::mem::replace(&mut entry, exit);
            self.crack(strip, entry).or_else(|| self.within_strip(strip, entry, exit))
        })
    }

    fn within_strip(&self, strip: i32, entry: Height, exit: Height) -> Option<Square> {
        let (low, high) = if entry <= exit { (entry, exit) } else { (exit, entry) };
        if low == high && !low.inside {
            return self.blocked(strip, low.row - 1).and(self.blocked(strip, low.row));
        }
        (low.row..high.row + i32::from(high.inside)).find_map(|row| self.blocked(strip, row))
    }

    /// Two tiles that touch at the very corner through which the segment enters a strip.
    fn crack(&self, strip: i32, Height { row, inside }: Height) -> Option<Square> {
        if inside || f64::from(strip) <= self.low[0] {
            return None;
        }
        let rising = self.blocked(strip - 1, row - 1).and(self.blocked(strip, row));
        rising.or(self.blocked(strip - 1, row).and(self.blocked(strip, row - 1)))
    }
}
