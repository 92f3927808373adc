//! The shape of a trigger. Points are relative to its place, and in `f64`, where their products are exact.

use crate::geometry::{Point, widen};

fn edges(corners: &[Point]) -> impl Iterator<Item = ([f64; 2], [f64; 2])> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&a, &b)| (widen(a), widen(b)))
}

/// Positive if the point is to the left of the line from `a` to `b`.
fn side(a: [f64; 2], b: [f64; 2], [x, y]: [f64; 2]) -> f64 {
    (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0])
}

/// Whether the point is within `margin` of `a`, or of the line from there up to `b`.
fn is_by(a: [f64; 2], b: [f64; 2], point: [f64; 2], margin: f64) -> bool {
    let [ex, ey] = [b[0] - a[0], b[1] - a[1]];
    let [px, py] = [point[0] - a[0], point[1] - a[1]];
    let aside = side(a, b, point);
    let along = ex * px + ey * py;
    let length = ex * ex + ey * ey;
    along > 0.0 && along < length && aside * aside <= margin * margin * length
        || px * px + py * py <= margin * margin
}

/// Even-odd, with the border inside; and whatever is within `margin` of the border.
pub(crate) fn holds(corners: &[Point], point @ [_, y]: [f64; 2], margin: f64) -> bool {
    let mut is_inside = false;
    for (a, b) in edges(corners) {
        if is_by(a, b, point, margin) {
            return true;
        }
        is_inside ^= (a[1] > y) != (b[1] > y) && (side(a, b, point) > 0.0) == (b[1] > a[1]);
    }
    is_inside
}

/// Whether it [holds] any point of a line.
pub(crate) fn meets(corners: &[Point], from: [f64; 2], to: [f64; 2], margin: f64) -> bool {
    let crosses =
        |a, b| side(a, b, from) * side(a, b, to) < 0.0 && side(from, to, a) * side(from, to, b) < 0.0;
    [from, to].into_iter().any(|end| holds(corners, end, margin))
        || edges(corners).any(|(a, b)| crosses(a, b) || is_by(from, to, a, margin))
}

/// How far the furthest corner is.
pub(crate) fn reach(corners: &[Point]) -> f32 {
    corners.iter().map(|[x, y]| (x * x + y * y).sqrt()).fold(0.0, f32::max)
}
