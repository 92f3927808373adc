//! For each cell of a tile, the faces that touch it and the heights that they span there.

use std::ops::Range;

use super::tile::{SIDE, Tile};
use crate::plane::{Corners, Place, bounds, normal, slice};

/// The part of a face that is in one cell.
#[derive(Clone, Copy, Default)]
pub(super) struct Fragment {
    pub low: f32,
    pub high: f32,
    pub face: u32,
    /// The highest that it or any before it in its column reaches.
    reach: f32,
}

pub(super) struct Columns {
    starts: Vec<u32>,
    fragments: Vec<Fragment>,
}

fn cells_between(low: f32, high: f32) -> Range<usize> {
    if high < 0.0 { 0..0 } else { low as usize..(high as usize + 1).min(SIDE) }
}

/// Each row that a convex polygon crosses, with its part in that row and the columns that this touches.
pub(super) fn rows(corners: &[Place]) -> impl Iterator<Item = (usize, Corners, Range<usize>)> {
    let [low, high] = bounds(corners);
    cells_between(low[1], high[1]).filter_map(move |row| {
        let strip = slice(corners, 1, [row as f32, row as f32 + 1.0]);
        let [from, to] = bounds(&strip);
        (strip.len() > 2).then(|| (row, strip, cells_between(from[0], to[0])))
    })
}

/// The columns whose cells a strip covers whole.
fn covered(strip: &[Place], row: usize) -> Range<usize> {
    let [near, far] = [row, row + 1].map(|y| bounds(strip.iter().filter(|corner| corner[1] == y as f32)));
    near[0][0].max(far[0][0]).ceil() as usize..near[1][0].min(far[1][0]) as usize
}

/// Tells `add` of each cell that a triangle touches, and of its lowest and its highest height there.
fn rasterise(triangle: [Place; 3], mut add: impl FnMut(usize, f32, f32)) {
    let is_level = triangle[0][2] == triangle[1][2] && triangle[0][2] == triangle[2][2];
    let [x, y, z] = normal(triangle);
    let slope = [(-x / z) as f32, (-y / z) as f32];
    let spread = (slope[0].abs() + slope[1].abs()) / 2.0;
    for (row, strip, columns) in rows(&triangle) {
        let whole = covered(&strip, row);
        for column in columns {
            let cell = row * SIDE + column;
            if is_level {
                add(cell, triangle[0][2], triangle[0][2]);
            } else if whole.contains(&column) {
                let [x, y, z] = strip[0];
                let middle = z + slope[0] * (column as f32 + 0.5 - x) + slope[1] * (row as f32 + 0.5 - y);
                add(cell, middle - spread, middle + spread);
            } else {
                let piece = slice(&strip, 0, [column as f32, column as f32 + 1.0]);
                if piece.len() > 2 {
                    let [[.., low], [.., high]] = bounds(&piece);
                    add(cell, low, high);
                }
            }
        }
    }
}

impl Columns {
    pub fn new(tile: &Tile) -> Self {
        let mut loose = Vec::new();
        let mut starts = vec![0_u32; SIDE * SIDE + 1];
        for (face, it) in (0..).zip(&tile.faces) {
            rasterise(it.corners, |cell, low, high| {
                loose.push((cell as u32, Fragment { low, high, face, reach: high }));
                starts[cell] += 1;
            });
        }
        for cell in 1..starts.len() {
            starts[cell] += starts[cell - 1];
        }
        // Each column is filled from its end, which leaves its start.
        let mut fragments = vec![Fragment::default(); loose.len()];
        for &(cell, fragment) in loose.iter().rev() {
            starts[cell as usize] -= 1;
            fragments[starts[cell as usize] as usize] = fragment;
        }
        for ends in starts.windows(2) {
            let column = &mut fragments[ends[0] as usize..ends[1] as usize];
            column.sort_by(|a, b| a.low.total_cmp(&b.low));
            for index in 1..column.len() {
                column[index].reach = column[index].reach.max(column[index - 1].reach);
            }
        }
        Self { starts, fragments }
    }

    /// From the lowest up.
    pub fn of(&self, cell: usize) -> &[Fragment] {
        &self.fragments[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }

    /// Those that reach between two heights.
    pub fn between(&self, cell: usize, low: f32, high: f32) -> impl Iterator<Item = &Fragment> {
        let column = self.of(cell);
        let first = column.partition_point(|it| it.reach < low);
        column[first..].iter().take_while(move |it| it.low <= high).filter(move |it| it.high >= low)
    }
}
