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

/// What a packed grid begins with. Postcard follows: the area, the columns, the heights and the steepest slope.
const MAGIC: &[u8] = b"ninegrid heights\n";

/// The side of a patch, in cells.
const PATCH: usize = 16;

/// The side of a sheet, in heights. A sheet fills a page of memory, and each square of four by four in it a line of cache.
const SHEET: usize = 32;

/// Heights in sheets, so that those of a short walk lie together.
struct Sheets {
    squares: Vec<Square>,
    across: usize,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Square([f32; 16]);

impl Sheets {
    fn new(heights: &[f32], columns: usize) -> Self {
        let rows = heights.len() / columns;
        let across = columns.div_ceil(SHEET);
        let count = across * rows.div_ceil(SHEET) * SHEET * SHEET / 16;
        let mut sheets = Self { squares: vec![Square::default(); count], across };
        for (y, row) in heights.chunks(columns).enumerate() {
            for (x, &height) in row.iter().enumerate() {
                let index = sheets.index(x, y);
                sheets.squares[index / 16].0[index % 16] = height;
            }
        }
        sheets
    }

    #[inline(always)]
    fn index(&self, x: usize, y: usize) -> usize {
        let along_x = x / SHEET * SHEET * SHEET + x % SHEET / 4 * 16 + x % 4;
        let along_y = y / SHEET * SHEET * SHEET * self.across + y % SHEET / 4 * 4 * SHEET + y % 4 * 4;
        along_x + along_y
    }

    #[inline(always)]
    fn get(&self, x: usize, y: usize) -> &f32 {
        let index = self.index(x, y);
        &self.squares[index / 16].0[index % 16]
    }
}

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
    area: [f32; 4],
    max_slope: f32,
    origin: [f64; 2],
    cell_size: [f64; 2],
    /// How many cells there are along each axis: one less than the heights.
    cells: [i32; 2],
    heights: Sheets,
    steepest: f64,
    /// For each patch of cells, row by row: how sharply it and the patches after it bulge, along each axis and across.
    bulges: Vec<[f32; 3]>,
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
            area,
            max_slope,
            origin: widen(min),
            cell_size: [0, 1]
                .each(|axis| (f64::from(max[axis]) - f64::from(min[axis])) / f64::from(cells[axis])),
            steepest: libm::tan(f64::from(max_slope).to_radians()) * (1.0 + 1e-6),
            bulges: bulges(&heights, columns),
            cells,
            heights: Sheets::new(&heights, columns),
        })
    }

    /// What [`Ground::pack`] was asked of, and its area. None, if the bytes are not of a grid.
    #[doc(hidden)]
    pub fn unpack(bytes: &[u8]) -> Option<(Self, [f32; 4])> {
        let (area, columns, heights, max_slope) = postcard::from_bytes(bytes.strip_prefix(MAGIC)?).ok()?;
        Some((Self::new(area, columns, heights, max_slope).ok()?, area))
    }

    /// Whether a short line is so far above the surface at both ends that nothing between them can reach it.
    fn is_well_above(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        let [start, end] = [from, to].each(|[x, y, _]| self.in_cells([x, y]));
        let low = [0, 1].each(|axis| start[axis].min(end[axis]));
        let high = [0, 1].each(|axis| start[axis].max(end[axis]));
        let [dx, dy] = [0, 1].each(|axis| high[axis] - low[axis]);
        if dx.max(dy) > PATCH as f64
            || low[0].min(low[1]) < 0.0
            || high[0] >= self.cells[0].into()
            || high[1] >= self.cells[1].into()
        {
            return false;
        }
        let patch = low[1] as usize / PATCH * (self.cells[0] as usize / PATCH + 1) + low[0] as usize / PATCH;
        let [along_x, along_y, twist] = self.bulges[patch].each(f64::from);
        // How far above its own chord the surface can rise: by a kink at each border between cells, and by their twist.
        let rise = (along_x * dx * (dx + 2.0) + along_y * dy * (dy + 2.0) + 2.0 * twist * dx * dy) / 8.0;
        let clearance = (f64::from(from[2]) - self.surface(start)).min(f64::from(to[2]) - self.surface(end));
        clearance > 1.001 * rise
    }

    #[inline]
    fn in_cells(&self, at: Point) -> [f64; 2] {
        [0, 1].each(|axis| (f64::from(at[axis]) - self.origin[axis]) / self.cell_size[axis])
    }

    #[inline]
    fn corners(&self, [x, y]: [i32; 2]) -> [f64; 4] {
        [[0, 0], [1, 0], [0, 1], [1, 1]]
            .each(|[right, up]| f64::from(*self.heights.get(x as usize + right, y as usize + up)))
    }

    /// Beyond the grid, its edge goes on.
    #[inline]
    fn surface(&self, at: [f64; 2]) -> f64 {
        let at = [0, 1].each(|axis| at[axis].clamp(0.0, self.cells[axis].into()));
        let cell = [0, 1].each(|axis| (at[axis] as i32).min(self.cells[axis] - 1));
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

fn bulges(heights: &[f32], columns: usize) -> Vec<[f32; 3]> {
    let rows = heights.len() / columns;
    let across = (columns - 1) / PATCH + 1;
    let mut bulges = vec![[0f32; 3]; across * ((rows - 1) / PATCH + 1)];
    let height = |x: usize, y: usize| f64::from(heights[y.min(rows - 1) * columns + x.min(columns - 1)]);
    let sharpest = |one: [f32; 3], other: [f32; 3]| [0, 1, 2].each(|way| one[way].max(other[way]));
    for y in 0..rows {
        for x in 0..columns {
            let along_x = 2.0 * height(x, y) - height(x.saturating_sub(1), y) - height(x + 1, y);
            let along_y = 2.0 * height(x, y) - height(x, y.saturating_sub(1)) - height(x, y + 1);
            let twist = (height(x, y) - height(x + 1, y) - height(x, y + 1) + height(x + 1, y + 1)).abs();
            // A cell reads the heights of its far side too, so one on a border counts for both patches.
            for patch_y in y.saturating_sub(1) / PATCH..=y / PATCH {
                for patch_x in x.saturating_sub(1) / PATCH..=x / PATCH {
                    let bulge = &mut bulges[patch_y * across + patch_x];
                    *bulge = sharpest(*bulge, [along_x as f32, along_y as f32, twist as f32]);
                }
            }
        }
    }
    for step in [1, across] {
        for patch in 0..bulges.len().saturating_sub(step) {
            bulges[patch] = sharpest(bulges[patch], bulges[patch + step]);
        }
    }
    bulges
}

impl Ground for Heights {
    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    fn height(&self, at: [f32; 2], _: f32) -> Option<f32> {
        Some(self.surface(self.in_cells(at)) as f32)
    }

    fn is_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        self.is_well_above(from, to) || self.first_buried(from, to).is_none()
    }

    fn can_pack(&self) -> bool {
        true
    }

    fn pack(&self) -> Vec<u8> {
        let [columns, rows] = self.cells.each(|cells| cells as usize + 1);
        let mut heights = Vec::with_capacity(columns * rows);
        for y in 0..rows {
            heights.extend((0..columns).map(|x| *self.heights.get(x, y)));
        }
        postcard::to_extend(&(self.area, columns, heights, self.max_slope), MAGIC.to_vec())
            .expect("a grid is plain numbers")
    }

    fn prefetch(&self, at: [f32; 2]) {
        let [x, y] = self.in_cells(at).each(|along| along as i32);
        for [right, up] in [[-2, -2], [2, -2], [-2, 2], [2, 2]] {
            let x = x.saturating_add(right).clamp(0, self.cells[0]);
            let y = y.saturating_add(up).clamp(0, self.cells[1]);
            crate::store::prefetch(self.heights.get(x as usize, y as usize));
        }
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

        #[test]
        fn a_line_that_is_well_above_rolling_hills_is_clear_of_them(
            [wave, tilt] in prop::array::uniform2(0.02f32..0.5),
            ([x, y], [dx, dy]) in (prop::array::uniform2(15f32..45.0), prop::array::uniform2(-14f32..14.0)),
        ) {
            let hill = |index: i32| 3.0 * (wave * (index % 61) as f32 + tilt * (index / 61) as f32).sin();
            let hills = Heights::new([0.0, 0.0, 60.0, 60.0], 61, (0..61 * 61).map(hill).collect(), 45.0).unwrap();
            let ends = |above: f32| [[x, y], [x + dx, y + dy]].map(|at| [at[0], at[1], hills.height(at, 0.0).unwrap() + above]);
            let lowest = (0..).map(|step| ends(0.01 * 1.1f32.powi(step))).find(|&[from, to]| hills.is_well_above(from, to));
            let [from, to] = lowest.unwrap();
            prop_assert_eq!(hills.first_buried(from, to), None);
        }
    }
}
