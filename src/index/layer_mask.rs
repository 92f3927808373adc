//! What sets the groups of one piece apart: layers, and in a tower, floors.
//!
//! Height is cut into *storeys*, and storey n is bit n mod 64 of a mask. The one of a pair whose reach
//! counts has the bits of all the storeys it reaches, and the other the bit of its own.

use super::grid::Grid;
use crate::geometry::{PAD, floor};
use crate::ids::Row;
use crate::state::Trail;
use crate::store::BitSet;

const LOWEST_STOREY: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct LayerMask {
    pub layers: u64,
    pub floors: u64,
}

impl LayerMask {
    /// Meets any others, even those on no layer.
    pub const ANY: Self = Self { layers: u64::MAX, floors: u64::MAX };

    /// `storey` is None for a grid that is not cut by height.
    #[inline]
    pub fn new(layers: u64, storey: Option<f32>, z: f32, reach: f32) -> Self {
        let floors = storey.filter(|storey| reach < 30.0 * storey).map_or(u64::MAX, |storey| {
            let reach = if reach > 0.0 { f64::from(reach * PAD) } else { 0.0 };
            let [low, high] = [-reach, reach].map(|by| floor((f64::from(z) + by) / f64::from(storey)));
            (u64::MAX >> (63 - (high - low))).rotate_left(low as u32)
        });
        Self { layers, floors }
    }

    #[inline]
    pub fn meets(self, group: Self) -> bool {
        (self.layers & group.layers != 0 || self.layers == u64::MAX) && self.floors & group.floors != 0
    }
}

/// The height of a storey for this usual vertical reach, if the grid's fuller pieces are tall enough to gain
/// by it. Hills are not.
pub(super) fn storey_for(grid: &Grid, heights: &[f32], reach: Option<f32>) -> Option<f32> {
    let storey = reach.filter(|_| grid.is_tall)?.max(LOWEST_STOREY);
    let (mut spread, mut weight) = (0.0, 0.0);
    for piece in grid.pieces().take(64) {
        let sample = piece.iter().flat_map(|&id| grid.rows(id).1.take(8)).map(|row| heights[row as usize]);
        let (low, high) = sample.fold((f32::MAX, f32::MIN), |(low, high), z| (low.min(z), high.max(z)));
        let population: f32 = piece.iter().map(|&id| grid.rows(id).0 as f32).sum();
        spread += (high - low).max(0.0) * population * population;
        weight += population * population;
    }
    let storeys_needed = if grid.shape.storey.is_some() { 4.0 } else { 8.0 };
    (spread > storeys_needed * storey * weight).then_some(storey)
}

/// Those whose floors are other than a tick ago, by their vertical `reach` or without one.
pub(super) fn find_floor_changed(
    storey: Option<f32>,
    heights: &Trail<f32>,
    reach: impl Fn(Row) -> f32,
    into: &mut BitSet,
) {
    into.clear();
    for row in heights.moved().iter().take_while(|_| storey.is_some()) {
        let floors =
            |reach| [heights.was(), heights.at()].map(|z| LayerMask::new(0, storey, z[row as usize], reach));
        if [0.0, reach(row)].map(floors).iter().any(|[was, is]| was != is) {
            into.insert(row);
        }
    }
}
