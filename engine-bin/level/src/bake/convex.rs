//! Convex polygons that fill some rings: triangles, with the longest edges between them taken out where that can be.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::plane::{Corners, Place, side, squared};
use crate::triangulate::triangulate;

const MOST_CORNERS: usize = 8;

/// One side of an edge, in the loop around its polygon.
#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    previous: usize,
    next: usize,
    is_gone: bool,
}

/// The numbers of the edges of a polygon.
fn around(edges: &[Edge], first: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(first), move |&it| (edges[it].next != first).then_some(edges[it].next))
}

pub(super) fn convex_polygons(rings: &[Vec<Place>]) -> Vec<Corners> {
    let mut places = Vec::new();
    let mut rims = Vec::new();
    for ring in rings {
        let first = places.len();
        rims.extend((0..ring.len()).map(|index| [first + index, first + (index + 1) % ring.len()]));
        places.extend_from_slice(ring);
    }
    let points = Vec::from_iter(places.iter().map(|&[x, y, _]| [x.into(), y.into()]));

    let mut edges = Vec::new();
    let mut unmatched = FxHashMap::default();
    let mut inner = Vec::new();
    for triangle in triangulate(&points, &rims) {
        let first = edges.len();
        for (index, from) in triangle.into_iter().enumerate() {
            let [previous, next] = [(index + 2) % 3, (index + 1) % 3];
            let to = triangle[next];
            match unmatched.remove(&[to, from]) {
                Some(twin) => inner.push([twin, edges.len()]),
                None => _ = unmatched.insert([from, to], edges.len()),
            }
            edges.push(Edge { from, previous: first + previous, next: first + next, is_gone: false });
        }
    }

    inner.sort_by_key(|&[a, b]| Reverse(squared(places[edges[a].from], places[edges[b].from]).to_bits()));
    for [one, other] in inner {
        // The edges that would follow one another, at each end.
        let joints = [[edges[one].previous, edges[other].next], [edges[other].previous, edges[one].next]];
        let is_convex = |&[before, after]: &[usize; 2]| {
            let [a, b, c] = [before, after, edges[after].next].map(|edge| places[edges[edge].from]);
            side(a, b, c) >= 0.0
        };
        let corners = around(&edges, one).count() + around(&edges, other).count() - 2;
        if corners <= MOST_CORNERS && joints.iter().all(is_convex) {
            for [before, after] in joints {
                edges[before].next = after;
                edges[after].previous = before;
            }
            edges[one].is_gone = true;
            edges[other].is_gone = true;
        }
    }

    let mut polygons = Vec::new();
    for first in 0..edges.len() {
        if !edges[first].is_gone && around(&edges, first).all(|edge| edge >= first) {
            polygons.push(around(&edges, first).map(|edge| places[edges[edge].from]).collect());
        }
    }
    polygons
}
