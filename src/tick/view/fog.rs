//! Under `view_walls`: a short cut to the line between a pair.

use crate::geometry::{distance_squared, flat};
use crate::index::{Packed, ViewIndex, ViewRange};
use crate::rules::{Viewer, is_in_view};
use crate::state::{ASK, Entry, KNOWN, subject_of};
use crate::terrain::NearBoxes;

/// A viewer's first so many lines are traced one by one.
const TRACED_ALONE: u32 = 3;

/// The lines from one viewer.
#[derive(Default)]
pub(super) struct Lines {
    near: NearBoxes,
    has_gathered: bool,
}

impl Lines {
    /// For a viewer that has about so many to trace.
    #[inline]
    pub fn start(&mut self, index: &ViewIndex, (viewer, range): (&Viewer, &ViewRange), count: u32) {
        let map = viewer.map;
        self.has_gathered = count > TRACED_ALONE;
        if self.has_gathered {
            let reach = range.furthest + map.entities.largest_size();
            self.near.gather((map.terrain.sight(), &index.wall_boxes), viewer.at, reach);
        }
    }

    /// Whether a plain pair is sure to stay known, or unknown. That takes its line, and little else.
    #[inline(always)]
    pub fn change_nothing(
        &self,
        packed: &[Packed],
        (viewer, range): (&Viewer, &ViewRange),
        entry: Entry,
    ) -> bool {
        let subject = subject_of(entry);
        let theirs = &packed[subject as usize];
        let is_known = entry & KNOWN != 0;
        let terrain = &viewer.map.terrain;
        let from = packed[viewer.row as usize].point();
        let is_clear = |to: [f32; 3]| {
            if !self.has_gathered {
                return terrain.is_clear(from, to);
            }
            let is_open = !self.near.are_before(terrain.sight(), flat(to));
            if terrain.has_only_tiles() { is_open } else { is_open && terrain.is_clear_in_space(from, to) }
        };
        entry & ASK == 0
            && !theirs.has(Packed::CHANGED | Packed::UNUSUAL)
            && distance_squared(viewer.at, flat(theirs.point())) <= range.squared[usize::from(is_known)]
            && is_in_view(viewer.map, (from, is_clear), (subject, theirs.point()), &mut ()) == is_known
    }
}
