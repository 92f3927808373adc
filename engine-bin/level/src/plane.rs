//! Geometry as seen from above. Places keep their heights, which take no part unless a name says so.

use smallvec::SmallVec;

pub(crate) type Place = [f32; 3];
/// Of a convex polygon.
pub(crate) type Corners = SmallVec<[Place; 6]>;

/// No coordinate may be larger in size, as in the engine.
pub(crate) const MOST: f32 = 1_048_576.0;

pub(crate) fn is_sound(place: &Place) -> bool {
    place.iter().all(|along| along.abs() <= MOST)
}

/// From y up to z up, or back. It mirrors, so a triangle's corners have to be reversed with it.
pub(crate) fn swap_up([x, y, z]: Place) -> Place {
    [x, z, y]
}

/// Twice the area of a triangle: above 0 if `c` is to the left of the line from `a` to `b`.
#[inline]
pub(crate) fn side(a: Place, b: Place, c: Place) -> f32 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

#[inline]
pub(crate) fn squared(a: Place, b: Place) -> f32 {
    (b[0] - a[0]) * (b[0] - a[0]) + (b[1] - a[1]) * (b[1] - a[1])
}

#[inline]
pub(crate) fn apart_in_space(a: Place, b: Place) -> f32 {
    (squared(a, b) + (b[2] - a[2]) * (b[2] - a[2])).sqrt()
}

#[inline]
pub(crate) fn between(a: Place, b: Place, share: f32) -> Place {
    if share == 1.0 { b } else { [0, 1, 2].map(|axis| a[axis] + (b[axis] - a[axis]) * share) }
}

/// How far along the line from `a` to `b` the foot of a place is: 0 at the one, and 1 at the other.
#[inline]
pub(crate) fn share_along(a: Place, b: Place, place: Place) -> f32 {
    ((place[0] - a[0]) * (b[0] - a[0]) + (place[1] - a[1]) * (b[1] - a[1]))
        / squared(a, b).max(f32::MIN_POSITIVE)
}

/// Of a polygon.
#[inline]
pub(crate) fn edges(corners: &[Place]) -> impl Iterator<Item = [Place; 2]> {
    (0..corners.len())
        .map(|index| [corners[index], corners[if index + 1 == corners.len() { 0 } else { index + 1 }]])
}

/// Twice the area of a polygon: above 0 if it runs anticlockwise.
pub(crate) fn winding(corners: &[Place]) -> f32 {
    edges(corners).map(|[a, b]| side(corners[0], a, b)).sum()
}

/// The low and the high corner, heights included.
pub(crate) fn bounds<'a>(places: impl IntoIterator<Item = &'a Place>) -> [Place; 2] {
    places.into_iter().fold([[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]], |[low, high], place| {
        [[0, 1, 2].map(|axis| low[axis].min(place[axis])), [0, 1, 2].map(|axis| high[axis].max(place[axis]))]
    })
}

/// The triangles from the first corner of a polygon to each of its other edges.
pub(crate) fn fan(corners: &[Place]) -> impl Iterator<Item = [Place; 3]> {
    corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]])
}

/// The way that a triangle faces in space, as long as twice its area.
pub(crate) fn normal([a, b, c]: [Place; 3]) -> [f64; 3] {
    let [ab, ac] = [b, c].map(|corner| [0, 1, 2].map(|axis| f64::from(corner[axis]) - f64::from(a[axis])));
    [(1, 2), (2, 0), (0, 1)].map(|(one, other)| ab[one] * ac[other] - ab[other] * ac[one])
}

/// The height of an anticlockwise triangle at a place in it.
#[inline]
pub(crate) fn height_in([a, b, c]: [Place; 3], place: Place) -> f32 {
    let [u, v, w] = [side(b, c, place), side(c, a, place), side(a, b, place)].map(|weight| weight.max(0.0));
    a[2] + (v * (b[2] - a[2]) + w * (c[2] - a[2])) / (u + v + w).max(f32::MIN_POSITIVE)
}

/// The place on a line between two ends that is nearest.
#[inline]
pub(crate) fn nearest_on_line([a, b]: [Place; 2], place: Place) -> Place {
    between(a, b, share_along(a, b, place).clamp(0.0, 1.0))
}

/// The place on the edges of a polygon that is nearest.
pub(crate) fn nearest_on_edges(corners: &[Place], place: Place) -> Place {
    let feet = edges(corners).map(|edge| nearest_on_line(edge, place));
    feet.min_by_key(|&foot| squared(foot, place).to_bits()).unwrap_or(place)
}

/// Whether a place is no further than `slack` outside any edge of an anticlockwise convex polygon.
#[inline]
pub(crate) fn holds(corners: &[Place], place: Place, slack: f32) -> bool {
    edges(corners).all(|[a, b]| {
        let side = side(a, b, place);
        side >= 0.0 || side * side <= slack * slack * squared(a, b)
    })
}

/// The part of an edge along which another runs the opposite way, give or take `slack`.
pub(crate) fn shared([a, b]: [Place; 2], [c, d]: [Place; 2], slack: f32) -> Option<[Place; 2]> {
    if squared(a, d) == 0.0 && squared(b, c) == 0.0 && squared(a, b) > 0.0 {
        return Some([a, b]);
    }
    let start = share_along(a, b, d).max(0.0);
    let end = share_along(a, b, c).min(1.0);
    if (end - start) * squared(a, b).sqrt() <= slack {
        return None;
    }
    let ends = [between(a, b, start), between(a, b, end)];
    let meets = |ours: Place| squared(ours, between(c, d, share_along(c, d, ours))) <= slack * slack;
    ends.into_iter().all(meets).then_some(ends)
}

/// The part of a convex polygon below a value of one axis, and the part above it. The axis may be the height.
pub(crate) fn split(corners: &[Place], axis: usize, at: f32) -> [Corners; 2] {
    let mut below = Corners::new();
    let mut above = Corners::new();
    for [a, b] in edges(corners) {
        if a[axis] <= at {
            below.push(a);
        }
        if a[axis] >= at {
            above.push(a);
        }
        if a[axis].min(b[axis]) < at && at < a[axis].max(b[axis]) {
            let mut crossing = between(a, b, (at - a[axis]) / (b[axis] - a[axis]));
            crossing[axis] = at;
            below.push(crossing);
            above.push(crossing);
        }
    }
    [below, above]
}

/// The part of a convex polygon between two values of one axis.
pub(crate) fn slice(corners: &[Place], axis: usize, [low, high]: [f32; 2]) -> Corners {
    let [_, rest] = split(corners, axis, low);
    let [within, _] = split(&rest, axis, high);
    within
}

/// The part of a convex polygon that is over or under a box.
pub(crate) fn clip(corners: &[Place], [low, high]: [Place; 2]) -> Corners {
    slice(&slice(corners, 0, [low[0], high[0]]), 1, [low[1], high[1]])
}

pub(crate) fn middle(corners: &[Place]) -> Place {
    [0, 1, 2].map(|axis| corners.iter().map(|corner| corner[axis]).sum::<f32>() / corners.len() as f32)
}
