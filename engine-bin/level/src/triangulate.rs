//! Triangles that fill an outline, which may be concave, have holes, and touch or even cross itself.

use spade::{ConstrainedDelaunayTriangulation, HasPosition, Point2, Triangulation};

struct Corner {
    at: Point2<f64>,
    number: usize,
}

impl HasPosition for Corner {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        self.at
    }
}

/// Whether an odd number of edges is on one side of a point.
fn is_inside(points: &[[f64; 2]], edges: &[[usize; 2]], Point2 { x, y }: Point2<f64>) -> bool {
    let mut is_inside = false;
    for edge in edges {
        let [a, b] = edge.map(|end| points[end]);
        if (a[1] > y) != (b[1] > y) && x < a[0] + (b[0] - a[0]) * (y - a[1]) / (b[1] - a[1]) {
            is_inside = !is_inside;
        }
    }
    is_inside
}

/// Anticlockwise triangles, as numbers of `points`. The edges must form closed rings.
pub(crate) fn triangulate(points: &[[f64; 2]], edges: &[[usize; 2]]) -> Vec<[usize; 3]> {
    let mut net = ConstrainedDelaunayTriangulation::<Corner>::new();
    let mut handles = Vec::new();
    for (number, &[x, y]) in points.iter().enumerate() {
        let at = spade::mitigate_underflow(Point2::new(x, y));
        handles.push(net.insert(Corner { at, number }).expect("coordinates are checked when they are read"));
    }
    let mut crosses_itself = false;
    for edge in edges {
        let [from, to] = edge.map(|end| handles[end]);
        if from != to && net.try_add_constraint(from, to).is_empty() {
            crosses_itself = true;
        }
    }

    // Triangles that no edge parts are all inside or all outside, so one of them is asked for all.
    let mut is_seen = vec![false; net.num_all_faces()];
    let mut triangles = Vec::new();
    for first in net.inner_faces() {
        if std::mem::replace(&mut is_seen[first.index()], true) {
            continue;
        }
        let mut group = vec![first];
        let mut largest = first;
        let mut next = 0;
        while next < group.len() && !crosses_itself {
            let face = group[next];
            next += 1;
            if face.area() > largest.area() {
                largest = face;
            }
            for edge in face.adjacent_edges() {
                if !edge.is_constraint_edge()
                    && let Some(neighbour) = edge.rev().face().as_inner()
                    && !std::mem::replace(&mut is_seen[neighbour.index()], true)
                {
                    group.push(neighbour);
                }
            }
        }
        if is_inside(points, edges, largest.center()) {
            triangles.extend(group.iter().map(|face| face.vertices().map(|corner| corner.data().number)));
        }
    }
    triangles
}
