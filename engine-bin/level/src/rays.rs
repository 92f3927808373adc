//! Which triangle is in the way of a line.
//!
//! The tree only chooses whom to ask, with boxes that are larger than any rounding. The answer is worked out in `f64`.

use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::leaf_collapser::collapse;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::ploc::PlocBuilder;
use obvhs::ray::Ray;

use crate::mesh::Mesh;
use crate::plane::{Place, between, bounds};

/// So that no line slips through the seam of two triangles.
const OVERLAP: f64 = 1e-9;

pub(crate) struct Solid {
    pub mesh: Mesh,
    tree: Bvh2,
}

/// How far along the line it meets the triangle, from either side. Its very ends meet nothing.
fn hit(from: Place, to: Place, [a, b, c]: [Place; 3]) -> Option<f64> {
    let minus =
        |one: Place, other: Place| [0, 1, 2].map(|axis| f64::from(one[axis]) - f64::from(other[axis]));
    let cross = |p: [f64; 3], q: [f64; 3]| {
        [p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]]
    };
    let dot = |p: [f64; 3], q: [f64; 3]| p[0] * q[0] + p[1] * q[1] + p[2] * q[2];
    let (way, [ab, ac], start) = (minus(to, from), [minus(b, a), minus(c, a)], minus(from, a));
    let (across, along) = (cross(way, ac), cross(start, ab));
    let scale = 1.0 / dot(ab, across);
    let (u, v, share) = (dot(start, across) * scale, dot(way, along) * scale, dot(ac, along) * scale);
    (u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP && share > OVERLAP && share < 1.0 - OVERLAP)
        .then_some(share)
}

impl Solid {
    pub fn new(mesh: Mesh) -> Self {
        let size = bounds(mesh.triangles.as_flattened())
            .as_flattened()
            .iter()
            .fold(1.0, |most, along| along.abs().max(most));
        let pad = 16.0 * f32::EPSILON * size;
        let boxes = Vec::from_iter(mesh.triangles.iter().map(bounds).map(|[low, high]| {
            Aabb::new(low.map(|along| along - pad).into(), high.map(|along| along + pad).into())
        }));
        // Step by step, since the crate's one call for this reads a clock, which WebAssembly lacks.
        let fast = BvhBuildParams::fast_build();
        let mut tree = PlocBuilder::with_capacity(boxes.len()).build(
            fast.ploc_search_distance,
            &boxes,
            (0..boxes.len() as u32).collect(),
            fast.sort_precision,
            fast.search_depth_threshold,
        );
        ReinsertionOptimizer::default().run(&mut tree, fast.reinsertion_batch_ratio, None);
        collapse(&mut tree, fast.max_prims_per_leaf, fast.collapse_traversal_cost);
        Self { tree, mesh }
    }

    fn ray(from: Place, to: Place) -> Ray {
        Ray::new(from.into(), [0, 1, 2].map(|axis| to[axis] - from[axis]).into(), 0.0, 1.0)
    }

    fn triangle(&self, leaf: usize) -> usize {
        self.tree.primitive_indices[leaf] as usize
    }

    pub fn is_clear(&self, from: Place, to: Place) -> bool {
        let test = |_: &Ray, leaf| {
            hit(from, to, self.mesh.triangles[self.triangle(leaf)]).map_or(f32::INFINITY, |_| 0.0)
        };
        self.tree.ray_traverse_miss(Self::ray(from, to), test)
    }

    /// The first triangle in the way, and where the line meets it.
    pub fn first_hit(&self, from: Place, to: Place) -> Option<(usize, Place)> {
        let mut hits = Vec::new();
        self.tree.ray_traverse_anyhit(Self::ray(from, to), |_, leaf| {
            hits.extend(
                hit(from, to, self.mesh.triangles[self.triangle(leaf)])
                    .map(|share| (share.to_bits(), self.triangle(leaf))),
            );
        });
        hits.into_iter()
            .min()
            .map(|(share, triangle)| (triangle, between(from, to, f64::from_bits(share) as f32)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_tree_misses_no_triangle(
            triangles in prop::collection::vec(prop::array::uniform3(prop::array::uniform3((-4..4i8).prop_map(f32::from))), 1..12),
            [from, to] in prop::array::uniform2(prop::array::uniform3((-8..8i8).prop_map(|it| f32::from(it) / 2.0))),
        ) {
            let solid = Solid::new(Mesh::new(triangles.clone(), ninegrid::Up::Z).unwrap());
            prop_assert_eq!(solid.is_clear(from, to), triangles.into_iter().all(|it| hit(from, to, it).is_none()));
            prop_assert_eq!(solid.is_clear(from, to), solid.first_hit(from, to).is_none());
        }
    }
}
