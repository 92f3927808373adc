//! What sets the groups of one piece apart: layers, and in a tower, floors.
//!
//! Height is cut into *storeys*, and storey n is bit n mod 64 of a mask. The one of a pair whose reach
//! counts has the bits of all the storeys it reaches, and the other the bit of its own.

use crate::each::Each;
use crate::geometry::{PAD, floor};
use crate::ids::Row;
use crate::state::Trail;
use crate::store::BitSet;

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
            let [low, high] = [-reach, reach].each(|by| floor((f64::from(z) + by) / f64::from(storey)));
            debug_assert!(high - low < 64, "a reach of under 30 storeys fits the mask");
            (u64::MAX >> (63 - (high - low))).rotate_left(low as u32)
        });
        Self { layers, floors }
    }

    #[inline]
    pub fn meets(self, group: Self) -> bool {
        (self.layers & group.layers != 0 || self.layers == u64::MAX) && self.floors & group.floors != 0
    }
}

/// Those whose floors are other than a tick ago, by their vertical `reach` or without one.
pub(super) fn find_floor_changed(
    storey: Option<f32>,
    heights: &Trail<f32>,
    reach: impl Fn(Row) -> f32,
    into: &mut BitSet,
) {
    into.clear();
    if storey.is_none() {
        return;
    }
    for row in heights.moved().iter() {
        let floors =
            |reach| [heights.was(), heights.at()].each(|z| LayerMask::new(0, storey, z[row as usize], reach));
        if [0.0, reach(row)].each(floors).iter().any(|[was, is]| was != is) {
            into.insert(row);
        }
    }
}
