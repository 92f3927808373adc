//! Geometry as seen from above. Places keep their heights, which take no part unless a name says so.

pub(crate) type Place = [f32; 3];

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
