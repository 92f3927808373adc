//! A navmesh with walls and shut doors cut out of it.

use crate::navmesh::{Corners, Navmesh, Polygon};
use crate::plane::{Place, between, bounds, edges, winding};

/// The hole is wider than its wall by so many slacks, so that no route grazes the wall.
const CLEARANCE: f32 = 10.0;

/// The part of a polygon below a line across one axis, and the part above it.
fn split(corners: &[Place], axis: usize, at: f32) -> [Corners; 2] {
    let [mut below, mut above] = [Corners::new(), Corners::new()];
    for [a, b] in edges(corners) {
        below.extend((a[axis] <= at).then_some(a));
        above.extend((a[axis] >= at).then_some(a));
        if a[axis].min(b[axis]) < at && at < a[axis].max(b[axis]) {
            let mut crossing = between(a, b, (at - a[axis]) / (b[axis] - a[axis]));
            crossing[axis] = at;
            below.push(crossing);
            above.push(crossing);
        }
    }
    [below, above]
}

fn has_area(corners: &Corners) -> bool {
    corners.len() > 2 && winding(corners) > 0.0
}

/// The convex pieces that are left of a polygon around a hole, unless the hole misses it.
fn cut(corners: &Corners, [low, high]: [Place; 2]) -> Option<Vec<Corners>> {
    let (mut inside, mut pieces) = (corners.clone(), Vec::new());
    for axis in 0..2 {
        let [before, rest] = split(&inside, axis, low[axis]);
        let [within, after] = split(&rest, axis, high[axis]);
        pieces.extend([before, after].into_iter().filter(has_area));
        inside = within;
    }
    has_area(&inside).then_some(pieces)
}

impl Navmesh {
    pub fn carved(&self, walls: &[[f32; 4]]) -> Self {
        let (mut carved, margin, mut changed) = (self.clone(), CLEARANCE * self.slack, Vec::new());
        let mut holes = Vec::new();
        for &[x0, y0, x1, y1] in walls {
            let hole = [[x0 - margin, y0 - margin, 0.0], [x1 + margin, y1 + margin, 0.0]];
            holes.extend(self.near(hole, 0.0).into_iter().map(|number| (number, hole)));
        }
        holes.sort_by_key(|&(number, _)| number);
        for holes in holes.chunk_by(|a, b| a.0 == b.0) {
            let whole = &self.polygons[holes[0].0 as usize];
            let mut pieces = vec![whole.corners.clone()];
            for &(_, hole) in holes {
                let touches = |[low, high]: [Place; 2]| {
                    (0..2).all(|axis| low[axis] < hole[1][axis] && hole[0][axis] < high[axis])
                };
                let cut = |piece: Corners| {
                    touches(bounds(&piece))
                        .then(|| cut(&piece, hole))
                        .flatten()
                        .unwrap_or_else(|| vec![piece])
                };
                pieces = pieces.into_iter().flat_map(cut).collect();
            }
            if pieces[..] != [whole.corners.clone()] {
                changed.extend(whole.links.iter().map(|link| link.to));
                carved.polygons[holes[0].0 as usize] = Polygon::default();
                carved.polygons.extend(pieces.into_iter().map(|corners| Polygon {
                    corners,
                    details: whole.details,
                    ..Polygon::default()
                }));
            }
        }
        carved.relink(changed.into_iter().chain(self.polygons.len() as u32..carved.polygons.len() as u32));
        carved
    }
}
