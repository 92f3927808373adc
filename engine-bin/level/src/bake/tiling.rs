//! A level in tiles: how large its cells are, and which triangles reach into each tile.

use std::ops::Range;

use super::tile::{BORDER, Face, Frame, OUTER, TILE, Tile};
use crate::agent::Agent;
use crate::error::{Error, Result};
use crate::plane::{Place, bounds, clip};

/// In cells: the widest level; and the widest that gets cells of under a twentieth of the agent's height.
const WIDEST: f32 = 16_384.0;
const WIDEST_WITH_FINE_CELLS: f32 = 2048.0;
/// In agents' heights.
const TALLEST: f32 = 6000.0;
/// In cells: how far before the level its first tile begins. It is odd, so that round numbers fall on no cell's edge.
const OFFSET: f64 = 0.382;
/// How many tiles the triangles may reach into together: so many for any level, and some more for each triangle.
const MOST_LISTINGS: usize = 500_000;
const LISTINGS_FOR_TRIANGLE: usize = 16;

pub(super) fn too_many_layers([x, y, _]: Place) -> Error {
    Error::new(format_args!(
        "so many large faces lie over one another near [{x:.1}, {y:.1}] that baking would take long; remove the copies, \
         or give each part of the level a map of its own"
    ))
}

pub(super) struct Tiling {
    triangles: Vec<[Place; 3]>,
    agent: Agent,
    first: Frame,
    counts: [usize; 2],
    /// For each tile, the triangles whose boxes touch it or its border.
    listed: Vec<Vec<u32>>,
}

impl Tiling {
    pub fn new(triangles: Vec<[Place; 3]>, agent: Agent) -> Result<Self> {
        let [low, high] = bounds(triangles.as_flattened());
        let extent = [0, 1, 2].map(|axis| high[axis] - low[axis]);
        let width = extent[0].max(extent[1]);
        let finest = (width / WIDEST_WITH_FINE_CELLS).clamp(agent.height / 100.0, agent.height / 20.0);
        let cell = finest.max(agent.radius / 2.0);
        if width > WIDEST * cell || extent[2] > TALLEST * agent.height {
            return Err(Error::new(format_args!(
                "the level measures {extent:?}, past the limit of {} across and {} high for this agent; \
                 if its units are not metres, give agent_radius, agent_height and max_climb in them",
                WIDEST * cell,
                TALLEST * agent.height
            )));
        }
        let origin = [0, 1].map(|axis| f64::from(low[axis]) - OFFSET * f64::from(cell));
        let counts = [0, 1].map(|axis| (extent[axis] / cell + 1.0) as usize / TILE + 1);
        let first = Frame { origin, cell, index: [0; 2] };
        let mut tiling =
            Self { triangles, agent, first, counts, listed: vec![Vec::new(); counts[0] * counts[1]] };

        let mut listings_left = MOST_LISTINGS + LISTINGS_FOR_TRIANGLE * tiling.triangles.len();
        for (number, triangle) in (0..).zip(&tiling.triangles) {
            let [columns, rows] = tiling.tiles_under(triangle);
            let left = listings_left.checked_sub(columns.len() * rows.len());
            listings_left = left.ok_or_else(|| too_many_layers(triangle[0]))?;
            for row in rows {
                for column in columns.clone() {
                    tiling.listed[row * counts[0] + column].push(number);
                }
            }
        }
        Ok(tiling)
    }

    /// Columns and rows.
    fn tiles_under(&self, triangle: &[Place; 3]) -> [Range<usize>; 2] {
        let [low, high] = bounds(triangle).map(|corner| self.first.within_tile(corner));
        [0, 1].map(|axis| {
            let first = (low[axis] - 2.0 * BORDER as f32) as usize / TILE;
            first..(high[axis] as usize / TILE + 1).min(self.counts[axis])
        })
    }

    pub fn triangles(&self) -> usize {
        self.triangles.len()
    }

    pub fn tiles(&self) -> usize {
        self.listed.len()
    }

    pub fn tile(&self, number: usize) -> Tile {
        let frame = Frame { index: [number % self.counts[0], number / self.counts[0]], ..self.first };
        let mut faces = Vec::new();
        for &triangle in &self.listed[number] {
            let original = self.triangles[triangle as usize];
            let corners = original.map(|corner| frame.within_tile(corner));
            if !clip(&corners, OUTER).is_empty() {
                faces.push(Face { corners, original, is_floor: self.agent.can_stand_on(original) });
            }
        }
        Tile { frame, agent: self.agent, faces }
    }
}
