//! The height of the floor within one polygon of a navmesh.

use crate::grid::Grid;
use crate::plane::{Place, bounds, fan, height_in, holds, nearest_on_edges, side, squared};

/// More triangles than this get a grid.
const FEW: usize = 8;

pub(crate) struct Surface {
    /// Anticlockwise. Where several are over one another, the highest counts. A level floor has none.
    pub triangles: Box<[[Place; 3]]>,
    grid: Option<Box<Grid>>,
    /// The lowest and the highest of their corners.
    pub heights: [f32; 2],
    slack: f32,
}

impl Surface {
    /// Without triangles, the polygon's own corners give the heights.
    pub fn new(corners: &[Place], mut triangles: Vec<[Place; 3]>, slack: f32) -> Self {
        let has_area = |&[a, b, c]: &[Place; 3]| side(a, b, c) != 0.0;
        triangles.retain(has_area);
        if triangles.is_empty() {
            triangles.extend(fan(corners).filter(has_area));
        }
        for triangle in &mut triangles {
            if side(triangle[0], triangle[1], triangle[2]) < 0.0 {
                triangle.swap(1, 2);
            }
        }
        let [[.., low], [.., high]] = bounds(triangles.as_flattened());
        if low == high {
            triangles.clear();
        }
        let mut grid = None;
        if triangles.len() > FEW {
            let [from, to] = bounds(corners);
            let within = |place: Place| [0, 1, 2].map(|axis| place[axis].clamp(from[axis], to[axis]));
            let boxes = Vec::from_iter(triangles.iter().map(|triangle| bounds(triangle).map(within)));
            grid = Some(Box::new(Grid::new(&boxes, slack, 2.0)));
        }
        Self { triangles: triangles.into(), grid, heights: [low, high], slack }
    }

    /// A place, brought to the height of the floor.
    #[inline]
    pub fn under(&self, place @ [x, y, _]: Place) -> Place {
        if self.triangles.is_empty() {
            return [x, y, self.heights[0]];
        }
        let z = match self.grid.as_ref().map(|grid| grid.at(place)) {
            None | Some([]) => self.height_among(self.triangles.iter(), place),
            Some(near) => {
                self.height_among(near.iter().map(|&number| &self.triangles[number as usize]), place)
            }
        };
        [x, y, z]
    }

    fn height_among<'a>(&self, triangles: impl Iterator<Item = &'a [Place; 3]> + Clone, place: Place) -> f32 {
        let mut highest = f32::NEG_INFINITY;
        for triangle in triangles.clone() {
            if holds(triangle, place, self.slack / 4.0) {
                highest = highest.max(height_in(*triangle, place));
            }
        }
        if highest.is_finite() {
            return highest;
        }
        // It is over a crack.
        let rims = triangles.map(|triangle| nearest_on_edges(triangle, place));
        rims.min_by_key(|&rim| squared(rim, place).to_bits()).map_or(self.heights[0], |rim| rim[2])
    }
}
