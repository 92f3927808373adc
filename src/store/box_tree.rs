//! A tree of rectangles over things that have a place.

use std::ops::Range;

use crate::geometry::{Point, Rect};

/// A run of neighbours.
#[derive(Clone)]
pub(crate) struct Branch {
    pub bounds: Rect,
    pub items: Range<usize>,
    /// Its first half is the branch after it, and this is its second. None for a leaf.
    pub second: Option<usize>,
}

/// Halves the items across their longer side, again and again, and adds the branches, the root first. Every leaf but
/// the last has exactly `leaf` items. They are numbered from `first`. `place` also gives a number that breaks ties.
pub(crate) fn grow_tree<T>(
    items: &mut [T],
    first: usize,
    leaf: usize,
    place: &impl Fn(&T) -> (Point, u64),
    branches: &mut Vec<Branch>,
) {
    let mut bounds = Rect::NOTHING;
    for item in &*items {
        bounds = bounds.union(Rect::around(place(item).0, 0.0));
    }
    let number = branches.len();
    branches.push(Branch { bounds, items: first..first + items.len(), second: None });
    if items.len() <= leaf {
        return;
    }
    let axis = usize::from(bounds.max[1] - bounds.min[1] > bounds.max[0] - bounds.min[0]);
    let half = items.len().div_ceil(2 * leaf) * leaf;
    items.select_nth_unstable_by(half, |one, other| {
        let (one, other) = (place(one), place(other));
        one.0[axis].total_cmp(&other.0[axis]).then(one.1.cmp(&other.1))
    });
    let (low, high) = items.split_at_mut(half);
    grow_tree(low, first, leaf, place, branches);
    branches[number].second = Some(branches.len());
    grow_tree(high, first + half, leaf, place, branches);
}
