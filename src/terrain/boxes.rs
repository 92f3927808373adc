//! Walls as rectangles, for tracing many lines from one place. Each line is tried against all that are near at once.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Walls;
use super::sweep::Touch;
use super::tiles::BLOCK_SHIFT;
use crate::each::Each;
use crate::geometry::{Point, Rect, Square, Squares, floor};

const LANES: usize = 8;
/// Beyond so many rectangles, or tiles, a sweep along each line costs less.
const MOST_BOXES: usize = 12 * LANES;
const FURTHEST: f64 = 128.0;
/// In tiles: a line that comes no nearer than this to a border is no close call.
const DOUBT: f32 = 1.0 / 256.0;

/// The first column and row of a block that it covers, and those after its last.
type Box = [u8; 4];

/// By block of tiles.
#[derive(Default)]
pub(crate) struct WallBoxes(FxHashMap<Square, SmallVec<[Box; 10]>>);

fn blocks_in(walls: &Walls, Rect { min, max }: Rect) -> Squares {
    let [min, max] = [min, max].each(|corner| walls.in_tiles(corner).each(floor));
    Squares { min, max }.widened(1).coarser(BLOCK_SHIFT)
}

impl WallBoxes {
    pub fn new(walls: &Walls) -> Self {
        let mut boxes = Self::default();
        for &block in walls.bits.blocks() {
            boxes.renew_block(walls, block);
        }
        boxes
    }

    /// For an area in which the walls have changed.
    pub fn renew(&mut self, walls: &Walls, area: Rect) {
        let blocks = blocks_in(walls, area);
        if blocks.count() > walls.bits.blocks().len() as u64 {
            *self = Self::new(walls);
        } else {
            blocks.visit(|block| self.renew_block(walls, block));
        }
    }

    /// Each run of a row reaches as far up as the rows above hold all of it.
    fn renew_block(&mut self, walls: &Walls, block: Square) {
        if !walls.bits.has_block(block) {
            self.0.remove(&block);
            return;
        }
        let mut rows: [u32; 32] =
            std::array::from_fn(|row| walls.bits.word(0, (block[1] << BLOCK_SHIFT) + row as i32, block[0]));
        let mut boxes = SmallVec::new();
        for first in 0..rows.len() {
            while rows[first] != 0 {
                let left = rows[first].trailing_zeros();
                let width = (rows[first] >> left).trailing_ones();
                let run = u32::MAX >> (32 - width) << left;
                let mut end = first;
                while end < rows.len() && rows[end] & run == run {
                    rows[end] &= !run;
                    end += 1;
                }
                boxes.push([left as u8, first as u8, (left + width) as u8, end as u8]);
            }
        }
        self.0.insert(block, boxes);
    }
}

/// Eight rectangles, in tiles from the place: their centres, and half their sides.
#[derive(Clone, Copy)]
struct Columns {
    centre: [[f32; LANES]; 2],
    half: [[f32; LANES]; 2],
}

/// The walls around one place.
#[derive(Default)]
pub(crate) struct NearBoxes {
    from: Point,
    /// How far they are complete, in tiles. Negative if they are not worth it.
    reach: f32,
    per_unit: f32,
    columns: Vec<Columns>,
}

impl NearBoxes {
    pub fn gather(&mut self, (walls, boxes): (&Walls, &WallBoxes), from: Point, reach: f32) {
        self.from = from;
        self.reach = -1.0;
        self.per_unit = (1.0 / walls.tile_size) as f32;
        self.columns.clear();
        if f64::from(reach) > FURTHEST * walls.tile_size {
            return;
        }
        let most = reach * self.per_unit + 1.0;
        let here = walls.in_tiles(from);
        let mut count = 0;
        for block in blocks_in(walls, Rect::around(from, reach)).iter() {
            let corner = [0, 1].each(|axis| (f64::from(block[axis] << BLOCK_SHIFT) - here[axis]) as f32);
            for edges in boxes.0.get(&block).into_iter().flatten() {
                if count == self.columns.len() * LANES {
                    if count == MOST_BOXES {
                        return;
                    }
                    self.columns.push(Columns { centre: [[1e9; LANES]; 2], half: [[0.0; LANES]; 2] });
                }
                let columns = &mut self.columns[count / LANES];
                let mut gap = 0.0;
                for axis in 0..2 {
                    let half = f32::from(edges[axis + 2] - edges[axis]) / 2.0;
                    let centre = corner[axis] + f32::from(edges[axis]) + half;
                    columns.centre[axis][count % LANES] = centre;
                    columns.half[axis][count % LANES] = half;
                    let apart = centre.abs() - half;
                    gap += if apart > 0.0 { apart * apart } else { 0.0 };
                }
                count += usize::from(gap <= most * most);
            }
        }
        self.reach = reach * self.per_unit;
    }

    /// The same as [`Walls::between`], from its place.
    #[inline]
    pub fn are_before(&self, walls: &Walls, to: Point) -> bool {
        match self.touch(to) {
            Touch::Clear => false,
            Touch::Deep => true,
            Touch::Close => walls.between(self.from, to),
        }
    }

    /// A line misses a rectangle if the two are apart along x, along y, or across the line.
    #[inline(always)]
    fn touch(&self, to: Point) -> Touch {
        let [dx, dy] = [0, 1].each(|axis| (to[axis] - self.from[axis]) * self.per_unit);
        let [wide, high] = [dx.abs(), dy.abs()];
        if self.reach < 0.0 || dx * dx + dy * dy > self.reach * self.reach || wide + high < DOUBT {
            return Touch::Close;
        }
        let per_length = 1.0 / (wide + high);
        let larger = |a: f32, b: f32| if a > b { a } else { b };
        let mut least = [f32::MAX; LANES];
        for Columns { centre: [xs, ys], half: [half_xs, half_ys] } in &self.columns {
            for lane in 0..LANES {
                let along_x = (xs[lane] - dx / 2.0).abs() - (half_xs[lane] + wide / 2.0);
                let along_y = (ys[lane] - dy / 2.0).abs() - (half_ys[lane] + high / 2.0);
                let across =
                    (dx * ys[lane] - dy * xs[lane]).abs() - (half_xs[lane] * high + half_ys[lane] * wide);
                let apart = larger(larger(along_x, along_y), across * per_length);
                least[lane] = if apart < least[lane] { apart } else { least[lane] };
            }
        }
        let mut is_deep = false;
        let mut is_close = false;
        for apart in least {
            is_deep |= apart < -DOUBT;
            is_close |= apart <= DOUBT;
        }
        if is_close & !is_deep { Touch::Close } else { [Touch::Clear, Touch::Deep][usize::from(is_deep)] }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn they_give_the_answer_of_the_tiles(
            blocked in prop::collection::vec((0..90i32, 0..90i32, 0..40i32, 0..4i32), 1..25),
            ends in prop::collection::vec(prop::array::uniform2(0u16..400), 20),
            origin in prop::sample::select(vec![0f32, -77.7, 1e6]),
        ) {
            let mut walls = Walls::new([origin; 2], [100.0; 2], 1.0).unwrap();
            let mut boxes = WallBoxes::new(&walls);
            for (number, (x, y, width, height)) in blocked.into_iter().enumerate() {
                let tiles = Squares { min: [x, y], max: [(x + width).min(99), y + height] };
                walls.set(tiles, number % 5 != 4);
                boxes.renew(&walls, walls.outline(tiles));
            }
            let places = Vec::from_iter(ends.into_iter().map(|end| end.map(|along| origin + f32::from(along) / 4.0)));
            let (from, rest) = (&places[0], &places[1..]);
            let mut near = NearBoxes::default();
            near.gather((&walls, &boxes), *from, 60.0);
            for &to in rest {
                prop_assert_eq!(near.are_before(&walls, to), walls.between(*from, to));
            }
        }
    }
}
