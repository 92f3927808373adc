//! Whether a square that slides along a segment touches a blocked tile. It reads one word for each row that the segment
//! crosses, or for each column if those are fewer.

use super::Walls;
use crate::geometry::Squares;

/// Longer stretches are halved, so that open country is skipped in bulk.
const LONGEST_AT_ONCE: f64 = 96.0;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Touch {
    Clear,
    /// Within the doubt of touching, one way or the other.
    Close,
    Deep,
}

/// For numbers above -64.
#[inline(always)]
fn whole(along: f64) -> i32 {
    (along + 64.0) as i32 - 64
}

impl Walls {
    /// All in tiles. `radius` is half the side of the square, and it and `doubt` are at most a few tiles.
    #[inline(always)]
    pub(super) fn sweep(&self, a: [f64; 2], b: [f64; 2], radius: f64, doubt: f64) -> Touch {
        let [width, height] = [(b[0] - a[0]).abs(), (b[1] - a[1]).abs()];
        if width.max(height) > LONGEST_AT_ONCE {
            self.sweep_in_halves(a, b, radius, doubt)
        } else if width >= height {
            self.sweep_lines::<0>(a, b, radius, doubt)
        } else {
            self.sweep_lines::<1>([a[1], a[0]], [b[1], b[0]], radius, doubt)
        }
    }

    #[inline(never)]
    fn sweep_in_halves(&self, a: [f64; 2], b: [f64; 2], radius: f64, doubt: f64) -> Touch {
        let ends = Squares::spanning([whole(a[0]), whole(a[1])], [whole(b[0]), whole(b[1])]);
        if !self.any_blocked(ends.widened((radius + doubt) as i32 + 1)) {
            return Touch::Clear;
        }
        let middle = [a[0].midpoint(b[0]), a[1].midpoint(b[1])];
        match self.sweep(a, middle, radius, doubt) {
            Touch::Deep => Touch::Deep,
            Touch::Close if self.sweep(middle, b, radius, doubt) == Touch::Deep => Touch::Deep,
            Touch::Close => Touch::Close,
            Touch::Clear => self.sweep(middle, b, radius, doubt),
        }
    }

    /// Each end is along the axis, and then across it.
    #[inline]
    fn sweep_lines<const AXIS: usize>(&self, a: [f64; 2], b: [f64; 2], radius: f64, doubt: f64) -> Touch {
        let [low, high] = if a[1] <= b[1] { [a, b] } else { [b, a] };
        let slope = if high[1] > low[1] { (high[0] - low[0]) / (high[1] - low[1]) } else { 0.0 };
        // The tiles of a line that a square of this size overlaps on its way.
        let span = |line: i32, size: f64| {
            let before = f64::from(line) - size - low[1];
            let after = high[1] - (f64::from(line) + 1.0 + size);
            let entry = low[0] + if before > 0.0 { before } else { 0.0 } * slope;
            let exit = high[0] - if after > 0.0 { after } else { 0.0 } * slope;
            let [first, last] = if entry < exit { [entry, exit] } else { [exit, entry] };
            [whole(first - size), whole(last + size)]
        };
        let outer = radius + doubt;
        let inner = radius - doubt;
        let mut touch = Touch::Clear;
        for line in whole(low[1] - outer)..whole(high[1] + outer) + 1 {
            let [first, last] = span(line, outer);
            if self.bits.any_in_line(AXIS, line, first, last) {
                // On a line that it does not get to, the span of an all but level segment would be far off the map.
                if line >= whole(low[1] - inner) && line <= whole(high[1] + inner) {
                    let [first, last] = span(line, inner);
                    if first <= last && self.bits.any_in_line(AXIS, line, first, last) {
                        return Touch::Deep;
                    }
                }
                touch = Touch::Close;
            }
        }
        touch
    }
}
