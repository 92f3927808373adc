//! Hills, from a grid of heights.

use std::fmt;

use super::{Ground, RouteQuery};
use crate::each::Each;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect, floor, widen};
use crate::limits;
use crate::pose::Up;

/// A line that only touches the surface is clear.
const GRAZE: f64 = 1e-4;

/// A [`Ground`] of hills: a grid of heights, with a bilinear surface between them. Hills block sight, and slopes
/// that are too steep bar the tiles that they touch. Routes lead over the map's tiles.
///
/// ```
/// use ninegrid::{Heights, MapDef};
///
/// let ridge = Heights::new([0.0, 0.0, 60.0, 20.0], 3, vec![0.0, 6.0, 0.0, 0.0, 6.0, 0.0], 45.0)?;
/// let valley = MapDef::new([60.0, 20.0]).ground(std::sync::Arc::new(ridge));
/// # Ok::<(), ninegrid::Error>(())
/// ```
pub struct Heights {
    origin: [f64; 2],
    cell_size: [f64; 2],
    /// How many cells there are along each axis: one less than the heights.
    cells: [i32; 2],
    heights: Vec<f32>,
    steepest: f64,
    fingerprint: u64,
}

impl Heights {
    /// `heights` are rows of `columns` numbers, from the low corner of `area` to its high one, edges included.
    /// `max_slope` is in degrees; 45 is usual.
    ///
    /// # Errors
    /// `InvalidValue` unless there are at least two whole rows of at least two; that or `Limit` for a bad number.
    pub fn new(area: [f32; 4], columns: usize, heights: Vec<f32>, max_slope: f32) -> Result<Self> {
        for &edge in area.iter() {
            limits::coordinate("area", edge)?;
        }
        let Rect { min, max } = Rect::from_corners(area);
        for axis in 0..2 {
            limits::size("area", (max[axis] - min[axis]).min(1.0))?;
        }
        limits::up_to("max_slope", max_slope, 90.0)?;
        if columns < 2
            || heights.len() / 2 < columns
            || !heights.len().is_multiple_of(columns)
            || heights.len() > 1 << 28
        {
            let complaint = format_args!(
                "must be 2 or more rows of 2 or more, and at most 2^28 in all, not {} in rows of {columns}",
                heights.len()
            );
            return Err(Error::invalid("heights", complaint));
        }
        for &height in heights.iter() {
            limits::coordinate("heights", height)?;
        }
        let cells = [columns, heights.len() / columns].each(|count| count as i32 - 1);
        // FNV-1a, which saves rely on.
        let words = area
            .iter()
            .chain(&heights)
            .chain([&max_slope])
            .map(|number| number.to_bits())
            .chain([columns as u32]);
        Ok(Self {
            fingerprint: words.fold(0xCBF2_9CE4_8422_2325, |hash, word| {
                (hash ^ u64::from(word)).wrapping_mul(0x0100_0000_01B3)
            }),
            origin: widen(min),
            cell_size: [0, 1]
                .each(|axis| (f64::from(max[axis]) - f64::from(min[axis])) / f64::from(cells[axis])),
            steepest: libm::tan(f64::from(max_slope).to_radians()) * (1.0 + 1e-6),
            cells,
            heights,
        })
    }

    fn in_cells(&self, at: Point) -> [f64; 2] {
        [0, 1].each(|axis| (f64::from(at[axis]) - self.origin[axis]) / self.cell_size[axis])
    }

    fn corners(&self, [x, y]: [i32; 2]) -> [f64; 4] {
        let columns = self.cells[0] as usize + 1;
        [0, 1, columns, columns + 1]
            .each(|offset| self.heights[y as usize * columns + x as usize + offset].into())
    }

    /// Beyond the grid, its edge goes on.
    fn surface(&self, at: [f64; 2]) -> f64 {
        let at = [0, 1].each(|axis| at[axis].clamp(0.0, self.cells[axis].into()));
        let cell = [0, 1].each(|axis| floor(at[axis]).min(self.cells[axis] - 1));
        let [a, b, c, d] = self.corners(cell);
        let [u, v] = [0, 1].each(|axis| at[axis] - f64::from(cell[axis]));
        (a + (b - a) * u) * (1.0 - v) + (c + (d - c) * u) * v
    }

    /// How far along a line, from 0 to 1, there is a place under the surface.
    fn first_buried(&self, from: [f32; 3], to: [f32; 3]) -> Option<f64> {
        let [start, end] = [from, to].each(|[x, y, _]| self.in_cells([x, y]));
        let clearance = |share: f64| {
            let height = f64::from(from[2]) + (f64::from(to[2]) - f64::from(from[2])) * share;
            height - self.surface([0, 1].each(|axis| start[axis] + (end[axis] - start[axis]) * share))
        };
        let mut crossings = [0, 1].each(|axis| {
            let from = start[axis];
            let to = end[axis];
            let first = (floor(from.min(to)) + 1).max(0);
            let last = (-floor(-from.max(to)) - 1).min(self.cells[axis]);
            let line = move |index: i32| if from < to { index } else { first + last - index };
            (first..=last).map(move |index| (f64::from(line(index)) - from) / (to - from)).peekable()
        });
        let mut entry = 0f64;
        let mut before = clearance(0.0);
        while before >= -GRAZE && entry < 1.0 {
            let [x, y] = crossings.each_mut().each(|crossings| crossings.peek().copied().unwrap_or(1.0));
            crossings[usize::from(y < x)].next();
            let exit = x.min(y);
            // Within a cell the clearance is a parabola, which three points give.
            let middle = clearance(entry.midpoint(exit));
            let after = clearance(exit);
            let bend = 2.0 * (before + after) - 4.0 * middle;
            let slope = 4.0 * middle - 3.0 * before - after;
            let lowest = -slope / (2.0 * bend);
            if bend > 0.0 && (0.0..1.0).contains(&lowest) && before + slope * lowest / 2.0 < -GRAZE {
                return Some(entry + (exit - entry) * lowest);
            }
            entry = exit;
            before = after;
        }
        (before < -GRAZE).then_some(entry)
    }

    /// A bilinear cell is steepest at a corner.
    fn is_steep(&self, cell: [i32; 2]) -> bool {
        let [a, b, c, d] = self.corners(cell);
        let [across, along] = [
            (b - a).abs().max((d - c).abs()) / self.cell_size[0],
            (c - a).abs().max((d - b).abs()) / self.cell_size[1],
        ];
        across * across + along * along > self.steepest * self.steepest
    }
}

impl Ground for Heights {
    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    fn height(&self, at: [f32; 2], _: f32) -> Option<f32> {
        Some(self.surface(self.in_cells(at)) as f32)
    }

    fn is_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        self.first_buried(from, to).is_none()
    }

    fn route(&self, _: &RouteQuery) -> Option<Vec<[f32; 3]>> {
        None
    }

    fn tile_barriers(&self) -> Option<Vec<[f32; 4]>> {
        let edge =
            |axis: usize, index: i32| (self.origin[axis] + f64::from(index) * self.cell_size[axis]) as f32;
        let mut runs: Vec<[f32; 4]> = Vec::new();
        for (x, y) in (0..self.cells[1])
            .flat_map(|y| (0..self.cells[0]).map(move |x| (x, y)))
            .filter(|&(x, y)| self.is_steep([x, y]))
        {
            match runs.last_mut() {
                Some(run) if [run[2], run[1]] == [edge(0, x), edge(1, y)] => run[2] = edge(0, x + 1),
                _ => runs.push([edge(0, x), edge(1, y), edge(0, x + 1), edge(1, y + 1)]),
            }
        }
        Some(runs)
    }

    fn blocker(&self, from: [f32; 3], to: [f32; 3]) -> Option<String> {
        let share = self.first_buried(from, to)? as f32;
        let at @ [x, y] = [0, 1].each(|axis| from[axis] + (to[axis] - from[axis]) * share);
        Some(format!("the hill at [{x:.1}, {y:.1}], {:.1} high,", self.height(at, 0.0)?))
    }

    fn up(&self) -> Option<Up> {
        Some(Up::Z)
    }
}

impl fmt::Debug for Heights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Heights({} by {})", self.cells[0] + 1, self.cells[1] + 1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_line_is_blocked_where_fine_steps_along_it_go_under_the_surface(
            heights in prop::collection::vec(0f32..4.0, 20),
            [from, to] in prop::array::uniform2((-2f32..12.0, -2f32..12.0, 1f32..5.0).prop_map(<[f32; 3]>::from)),
        ) {
            let hills = Heights::new([0.0, 0.0, 10.0, 9.0], 5, heights, 45.0).unwrap();
            let along = |step: i32| [0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * step as f32 / 4000.0);
            let least = (0..=4000).map(along).map(|[x, y, z]| z - hills.height([x, y], 0.0).unwrap()).fold(f32::MAX, f32::min);
            prop_assume!(least.abs() > 0.02);
            prop_assert_eq!(hills.is_clear(from, to), least > 0.0);
        }
    }
}
