//! The grid behind a snapshot's queries about places, which is made only when it is asked for.
//!
//! The first query takes the grid of an earlier snapshot, and moves those whose cell differs. Its shape decides the
//! order of answers, so it follows from nothing that a save leaves out.

use super::lists::Lists;
use super::places::MapPlaces;
use crate::each::Each;
use crate::geometry::{Point, Rect};
use crate::ids::Row;

const NO_CELL: u32 = u32::MAX;

/// A square of cells, which repeats across the map.
#[derive(Clone, Copy, Default, PartialEq)]
struct Shape {
    origin: Point,
    per_unit: f32,
    /// It has two to this power of cells along each axis.
    shift: u32,
}

impl Shape {
    fn of(MapPlaces { bounds, at, view_range, .. }: &MapPlaces) -> Self {
        let rows = at.len().next_power_of_two();
        let area = (bounds.max[0] - bounds.min[0]) * (bounds.max[1] - bounds.min[1]);
        // Entities gather, so on a wide map the view distance says more than the area.
        let side = (8.0 * area / rows as f32).sqrt().min(view_range / 2.0).max(1.0 / 8.0);
        Self { origin: bounds.min, per_unit: 1.0 / side, shift: rows.ilog2().div_ceil(2) }
    }

    #[inline(always)]
    fn square(&self, at: Point) -> [u32; 2] {
        // Adding this leaves the nearest whole number in the low bits, and takes several at once.
        const SHIFT: f32 = 8_388_608.0;
        [0, 1].each(|axis| {
            (((at[axis] - self.origin[axis]) * self.per_unit).clamp(0.0, SHIFT) + SHIFT).to_bits()
        })
    }

    #[inline(always)]
    fn cell(&self, [x, y]: [u32; 2]) -> u32 {
        let mask = (1 << self.shift) - 1;
        (y & mask) << self.shift | x & mask
    }
}

#[derive(Default)]
pub(super) struct Grid {
    shape: Shape,
    /// The tick in which the places that it holds were written.
    tick: Option<u64>,
    /// By row.
    cell_of: Vec<u32>,
    cells: Lists,
}

impl Grid {
    pub fn go_to(&mut self, places: &MapPlaces) {
        if self.tick.replace(places.tick) == Some(places.tick) {
            return;
        }
        let shape = Shape::of(places);
        if shape != self.shape || places.at.len() < self.cell_of.len() {
            *self = Self { shape, tick: self.tick, ..Self::default() };
        }
        self.cell_of.resize(places.at.len(), NO_CELL);
        let runs = places.at.chunks(64).zip(places.roster.kinds.chunks(64)).zip(self.cell_of.chunks_mut(64));
        for (first, ((at, kinds), cells_before)) in (0..).step_by(64).zip(runs) {
            let mut cells = [0; 64];
            for ((cell, &at), kind) in cells.iter_mut().zip(at).zip(kinds) {
                *cell = if kind.is_some() { shape.cell(shape.square(at)) } else { NO_CELL };
            }
            if cells[..at.len()] == *cells_before {
                continue;
            }
            for (row, (&cell, before)) in (first..).zip(cells.iter().zip(cells_before)) {
                if cell != *before {
                    for cell in
                        [std::mem::replace(before, cell), cell].into_iter().filter(|&it| it != NO_CELL)
                    {
                        self.cells.flip(cell, row);
                    }
                }
            }
        }
    }

    /// The side of a cell.
    pub fn side(&self) -> f32 {
        1.0 / self.shape.per_unit
    }

    /// Each row that is in an area once, and some others.
    #[inline(always)]
    pub fn near(&self, area: Rect) -> Near<'_> {
        let first = self.shape.square(area.min);
        let last = self.shape.square(area.max);
        let end = [0, 1].each(|axis| (last[axis] + 1).min(first[axis] + (1 << self.shape.shift)));
        Near { grid: self, rows: [].iter(), next: first, first_x: first[0], end }
    }
}

pub(super) struct Near<'a> {
    grid: &'a Grid,
    rows: std::slice::Iter<'a, Row>,
    next: [u32; 2],
    first_x: u32,
    end: [u32; 2],
}

impl Iterator for Near<'_> {
    type Item = Row;

    #[inline(always)]
    fn next(&mut self) -> Option<Row> {
        loop {
            if let Some(&row) = self.rows.next() {
                return Some(row);
            }
            if self.next[1] == self.end[1] {
                return None;
            }
            self.rows = self.grid.cells.get(self.grid.shape.cell(self.next)).iter();
            self.next[0] += 1;
            if self.next[0] == self.end[0] {
                self.next = [self.first_x, self.next[1] + 1];
            }
        }
    }
}
