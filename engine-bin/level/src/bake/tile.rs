//! One square of a level while it is baked.
//!
//! Within it, x and y count cells from the corner of its border. Heights stay in the level's units.

use crate::agent::Agent;
use crate::plane::{Corners, Place, clip};

/// In cells: the side of a tile; the border around it, which holds all that bears on it; and the two together.
pub(super) const TILE: usize = 128;
pub(super) const BORDER: usize = 7;
pub(super) const SIDE: usize = TILE + 2 * BORDER;

/// A tile with its border, and one without.
pub(super) const OUTER: [Place; 2] = [[0.0; 3], [SIDE as f32; 3]];
pub(super) const INNER: [Place; 2] = [[BORDER as f32; 3], [(BORDER + TILE) as f32; 3]];

/// The ways to a cell's neighbours, anticlockwise.
pub(super) const WAYS: [[f32; 2]; 4] = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]];

/// Cells are numbered row by row.
pub(super) fn column_and_row(cell: usize) -> [usize; 2] {
    [cell % SIDE, cell / SIDE]
}

pub(super) fn centre(cell: usize) -> Place {
    let [column, row] = column_and_row(cell);
    [column as f32 + 0.5, row as f32 + 0.5, 0.0]
}

pub(super) fn beside(cell: usize, way: usize) -> Option<usize> {
    let [column, row] = column_and_row(cell);
    match way {
        0 if column + 1 < SIDE => Some(cell + 1),
        1 if row + 1 < SIDE => Some(cell + SIDE),
        2 if column > 0 => Some(cell - 1),
        3 if row > 0 => Some(cell - SIDE),
        _ => None,
    }
}

/// Where a tile lies in its level.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// Of the level's first tile.
    pub origin: [f64; 2],
    /// The width of a cell.
    pub cell: f32,
    /// The tile's column and row.
    pub index: [usize; 2],
}

impl Frame {
    fn first_cell(&self, axis: usize) -> f64 {
        (self.index[axis] * TILE) as f64 - BORDER as f64
    }

    pub fn within_tile(&self, place: Place) -> Place {
        let cells = |axis: usize| (f64::from(place[axis]) - self.origin[axis]) / f64::from(self.cell);
        [(cells(0) - self.first_cell(0)) as f32, (cells(1) - self.first_cell(1)) as f32, place[2]]
    }

    /// Two tiles get the very same number for the edge between them.
    pub fn within_level(&self, place: Place) -> Place {
        let cells = |axis: usize| f64::from(place[axis]) + self.first_cell(axis);
        let along = |axis: usize| (self.origin[axis] + cells(axis) * f64::from(self.cell)) as f32;
        [along(0), along(1), place[2]]
    }
}

/// A triangle of the level that reaches into a tile.
pub(super) struct Face {
    pub corners: [Place; 3],
    /// As the level has them.
    pub original: [Place; 3],
    /// Whether it faces up, and is not too steep.
    pub is_floor: bool,
}

impl Face {
    pub fn within(&self, cell: usize) -> Corners {
        let [x, y, _] = centre(cell);
        clip(&self.corners, [[x - 0.5, y - 0.5, 0.0], [x + 0.5, y + 0.5, 0.0]])
    }
}

pub(super) struct Tile {
    pub frame: Frame,
    pub agent: Agent,
    pub faces: Vec<Face>,
}

impl Tile {
    /// The agent's, in cells.
    pub fn radius(&self) -> f32 {
        self.agent.radius / self.frame.cell
    }

    /// The agent's highest step and its headroom, so that what is built to the very limit is not lost to rounding.
    pub fn climb(&self) -> f32 {
        self.agent.max_climb + self.agent.height / 2000.0
    }

    pub fn headroom(&self) -> f32 {
        self.agent.height - self.agent.height / 2000.0
    }

    /// The most that stairs may rise from one cell to the next, in steps that are shorter than a cell.
    pub fn flight(&self) -> f32 {
        self.climb() + 1.5 * self.frame.cell
    }
}
