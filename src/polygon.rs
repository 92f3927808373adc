//! The shape of a trigger. Points are relative to its place, and in `f64`, where their products are exact.

use crate::geometry::{Point, widen};

fn edges(corners: &[Point]) -> impl Iterator<Item = ([f64; 2], [f64; 2])> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&a, &b)| (widen(a), widen(b)))
}

/// Even-odd, with the border inside; and whatever is within `margin` of the border.
pub(crate) fn holds(corners: &[Point], [x, y]: [f64; 2], margin: f64) -> bool {
    let mut is_inside = false;
    for (a, b) in edges(corners) {
        let ([ex, ey], [px, py]) = ([b[0] - a[0], b[1] - a[1]], [x - a[0], y - a[1]]);
        let (aside, along, length) = (ex * py - ey * px, ex * px + ey * py, ex * ex + ey * ey);
        let is_beside = along > 0.0 && along < length && aside * aside <= margin * margin * length;
        if is_beside || px * px + py * py <= margin * margin {
            return true;
        }
        is_inside ^= (a[1] > y) != (b[1] > y) && (aside > 0.0) == (ey > 0.0);
    }
    is_inside
}

/// How far the furthest corner is.
pub(crate) fn reach(corners: &[Point]) -> f32 {
    corners.iter().map(|[x, y]| (x * x + y * y).sqrt()).fold(0.0, f32::max)
}
