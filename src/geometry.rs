//! Points, rectangles and the one definition of "within".

use crate::each::Each;

pub(crate) type Point = [f32; 2];
/// The column and row of a piece, zone or tile.
pub(crate) type Square = [i32; 2];

/// Widens a bound by more than the rounding of any chain of `f32` steps that leads to it.
pub(crate) const PAD: f32 = 1.0001;

#[inline(always)]
pub(crate) fn distance_squared(a: Point, b: Point) -> f32 {
    let dx = a[0] - b[0];
    let dy = a[1] - b[1];
    dx * dx + dy * dy
}

#[inline(always)]
pub(crate) fn within(a: Point, b: Point, radius: f32) -> bool {
    distance_squared(a, b) <= radius * radius
}

#[inline(always)]
pub(crate) fn widen(point: Point) -> [f64; 2] {
    point.each(f64::from)
}

#[inline(always)]
pub(crate) fn floor(value: f64) -> i32 {
    // `f64::floor` is a library call on baseline x86-64.
    let truncated = value as i32;
    truncated.saturating_sub(i32::from(value < f64::from(truncated)))
}

/// The unit vector `degrees` from +x towards +y.
pub(crate) fn direction(degrees: f32) -> [f64; 2] {
    let (sin, cos) = libm::sincos((f64::from(degrees) % 360.0).to_radians());
    [cos, sin]
}

/// The same angle, from -180 to 180.
#[inline(always)]
pub(crate) fn wrapped(degrees: f32) -> f32 {
    let turn = if degrees.abs() <= 360.0 { degrees } else { degrees % 360.0 };
    turn - if turn.abs() <= 180.0 { 0.0 } else { 360f32.copysign(turn) }
}

/// An angle from -180 to 180, in the nearest 256ths of a turn.
#[inline(always)]
pub(crate) fn facing_byte(degrees: f32) -> u8 {
    (degrees * (256.0 / 360.0) + 256.5) as i32 as u8
}

/// The angle of a vector, from -180 to 180.
pub(crate) fn degrees([x, y]: [f64; 2]) -> f64 {
    libm::atan2(y, x).to_degrees()
}

/// An offset, turned as the first axis would have to be to point along a unit vector.
#[inline]
pub(crate) fn turned([x, y]: Point, [cos, sin]: [f64; 2]) -> Point {
    let [x, y] = [f64::from(x), f64::from(y)];
    [(x * cos - y * sin) as f32, (x * sin + y * cos) as f32]
}

/// A place to go to. Without a height, any will do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Goal {
    pub at: Point,
    pub z: Option<f32>,
}

impl From<[f32; 3]> for Goal {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { at: [x, y], z: Some(z) }
    }
}

impl From<Point> for Goal {
    fn from(at: Point) -> Self {
        Self { at, z: None }
    }
}

impl Goal {
    /// With this height, unless it has its own.
    pub fn or_at(self, z: f32) -> [f32; 3] {
        [self.at[0], self.at[1], self.z.unwrap_or(z)]
    }
}

#[inline(always)]
pub(crate) fn flat([x, y, _]: [f32; 3]) -> Point {
    [x, y]
}

#[inline(always)]
pub(crate) fn with_z([x, y]: Point, z: f32) -> [f32; 3] {
    [x, y, z]
}

/// In space.
#[inline(always)]
pub(crate) fn squared_apart([x, y, z]: [f32; 3], [to_x, to_y, to_z]: [f32; 3]) -> f32 {
    distance_squared([x, y], [to_x, to_y]) + (z - to_z) * (z - to_z)
}

/// The place at this share of the way, rounded once.
#[inline(always)]
pub(crate) fn lerp(from: [f32; 3], to: [f32; 3], share: f64) -> [f32; 3] {
    [0, 1, 2]
        .each(|axis| (f64::from(from[axis]) + (f64::from(to[axis]) - f64::from(from[axis])) * share) as f32)
}

/// On the ground.
#[inline(always)]
pub(crate) fn distance(a: Point, b: Point) -> f64 {
    let [dx, dy] = [0, 1].each(|axis| f64::from(b[axis]) - f64::from(a[axis]));
    (dx * dx + dy * dy).sqrt()
}

/// The unit vector from one place to another, unless they are one.
#[inline]
pub(crate) fn heading(from: Point, to: Point) -> Option<[f64; 2]> {
    let length = distance(from, to);
    (length > 0.0).then(|| [0, 1].each(|axis| (f64::from(to[axis]) - f64::from(from[axis])) / length))
}

/// A closed rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rect {
    pub min: Point,
    pub max: Point,
}

impl Rect {
    pub const EVERYTHING: Self = Self { min: [f32::NEG_INFINITY; 2], max: [f32::INFINITY; 2] };
    /// Holds nothing, and is the identity of [`union`](Self::union).
    pub const NOTHING: Self = Self { min: [f32::INFINITY; 2], max: [f32::NEG_INFINITY; 2] };

    #[inline]
    pub fn around([x, y]: Point, reach: f32) -> Self {
        Self { min: [x - reach, y - reach], max: [x + reach, y + reach] }
    }

    /// From `[x0, y0, x1, y1]`, two opposite corners in either order.
    pub fn from_corners([x0, y0, x1, y1]: [f32; 4]) -> Self {
        Self { min: [x0.min(x1), y0.min(y1)], max: [x0.max(x1), y0.max(y1)] }
    }

    /// Where a line from a place inside leaves it, or the line's end.
    pub fn cut(self, from: [f32; 3], to: [f32; 3]) -> [f32; 3] {
        let inside = self.clamp(flat(to));
        let mut share = 1.0f64;
        for axis in (0..2).filter(|&axis| inside[axis] != to[axis]) {
            let start = f64::from(from[axis]);
            share = share.min((f64::from(inside[axis]) - start) / (f64::from(to[axis]) - start));
        }
        let end = if share < 1.0 { lerp(from, to, share) } else { to };
        with_z(self.clamp(flat(end)), end[2])
    }

    pub fn furthest_coordinate(self) -> f32 {
        self.corners().into_iter().map(f32::abs).fold(0.0, f32::max)
    }

    pub fn corners(self) -> [f32; 4] {
        [self.min[0], self.min[1], self.max[0], self.max[1]]
    }

    #[inline(always)]
    pub fn contains(&self, [x, y]: Point) -> bool {
        (x >= self.min[0]) & (x <= self.max[0]) & (y >= self.min[1]) & (y <= self.max[1])
    }

    #[inline(always)]
    pub fn spanning(a: Point, b: Point) -> Self {
        Self { min: a, max: a }.union(Self { min: b, max: b })
    }

    #[inline(always)]
    pub fn meets(&self, other: &Self) -> bool {
        (self.min[0] <= other.max[0])
            & (other.min[0] <= self.max[0])
            & (self.min[1] <= other.max[1])
            & (other.min[1] <= self.max[1])
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        let least = |a: f32, b: f32| if a < b { a } else { b };
        let most = |a: f32, b: f32| if a > b { a } else { b };
        Self {
            min: [least(self.min[0], other.min[0]), least(self.min[1], other.min[1])],
            max: [most(self.max[0], other.max[0]), most(self.max[1], other.max[1])],
        }
    }

    #[inline]
    pub fn widened(self, by: f32) -> Self {
        Self { min: self.min.each(|low| low - by), max: self.max.each(|high| high + by) }
    }

    #[inline]
    pub fn clamp(&self, point: Point) -> Point {
        [0, 1].each(|axis| point[axis].max(self.min[axis]).min(self.max[axis]))
    }
}

/// A block of squares, both corners included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Squares {
    pub min: Square,
    pub max: Square,
}

impl Squares {
    pub const ALL: Self = Self { min: [i32::MIN; 2], max: [i32::MAX; 2] };

    pub fn spanning(a: Square, b: Square) -> Self {
        Self { min: [a[0].min(b[0]), a[1].min(b[1])], max: [a[0].max(b[0]), a[1].max(b[1])] }
    }

    #[inline]
    pub fn contains(&self, [x, y]: Square) -> bool {
        (x >= self.min[0]) & (x <= self.max[0]) & (y >= self.min[1]) & (y <= self.max[1])
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: Self::spanning(self.min, other.min).min, max: Self::spanning(self.max, other.max).max }
    }

    pub fn within(self, other: Self) -> Self {
        Self {
            min: [0, 1].each(|axis| self.min[axis].max(other.min[axis])),
            max: [0, 1].each(|axis| self.max[axis].min(other.max[axis])),
        }
    }

    pub fn widened(self, by: i32) -> Self {
        Self {
            min: self.min.each(|low| low.saturating_sub(by)),
            max: self.max.each(|high| high.saturating_add(by)),
        }
    }

    /// The blocks of `1 << shift` squares a side that hold these squares.
    #[inline]
    pub fn coarser(self, shift: u32) -> Self {
        Self { min: self.min.each(|low| low >> shift), max: self.max.each(|high| high >> shift) }
    }

    #[inline]
    pub fn count(&self) -> u64 {
        let along = |axis: usize| (i64::from(self.max[axis]) - i64::from(self.min[axis]) + 1).max(0);
        (along(0) as u64).saturating_mul(along(1) as u64)
    }

    #[inline(always)]
    pub fn visit(self, mut visit: impl FnMut(Square)) {
        for y in self.min[1]..self.max[1] + 1 {
            for x in self.min[0]..self.max[0] + 1 {
                visit([x, y]);
            }
        }
    }

    /// Row by row.
    pub fn iter(self) -> impl Iterator<Item = Square> {
        (self.min[1]..=self.max[1]).flat_map(move |y| (self.min[0]..=self.max[0]).map(move |x| [x, y]))
    }
}
