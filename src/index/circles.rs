//! Circles filed by their centres, to find those that meet another.
//!
//! They are kept apart by *stratum*: by storey on a map with a `view_vertical`, and else by layer. So a tower or a
//! phased town costs about what so many maps would.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};
use smallvec::SmallVec;

use crate::each::Each;
use crate::geometry::{PAD, Point, Square, Squares, floor, widen, within};
use crate::ids::Row;
use crate::state::BLOCK;
use crate::store::{Arena, Paged, Span, Sparse, bits, prefetch};

/// All the places where an entity may be, or be seen, until it is filed again.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Circle {
    pub centre: Point,
    pub radius: f32,
    /// Not a number for one that is seen at any height.
    pub z: f32,
    /// Its 64 layers, folded.
    pub layers: u32,
}

impl Circle {
    /// Meets nothing.
    pub const NOTHING: Self = Self { centre: [0.0; 2], radius: 0.0, z: 0.0, layers: 0 };

    pub fn to_bits(self) -> ([u32; 4], u32) {
        ([self.centre[0], self.centre[1], self.radius, self.z].each(f32::to_bits), self.layers)
    }

    pub fn fold(layers: u64) -> u32 {
        layers as u32 | (layers >> 32) as u32
    }

    /// A length, with more to spare than any rounding takes. A square may round to zero.
    #[inline(always)]
    pub fn padded(length: f32) -> f32 {
        length * PAD + 1e-18
    }
}

/// How far apart in height two circles can be and meet, on a map with a `view_vertical`.
#[derive(Clone, Copy)]
pub(crate) struct Rise {
    pub least: f32,
    /// And this much of their radii, where the margin follows the view radius.
    pub slope: f32,
}

/// Eight circles, column by column. A vacant lane has no layers.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Block {
    pub x: [f32; BLOCK],
    pub y: [f32; BLOCK],
    pub rows: [Row; BLOCK],
    layers: [u32; BLOCK],
    radius: [f32; BLOCK],
    pub z: [f32; BLOCK],
}

impl Block {
    fn get(&self, lane: usize) -> (Row, Circle) {
        let Self { x, y, rows, layers, radius, z } = self;
        let centre = [x[lane], y[lane]];
        (rows[lane], Circle { centre, radius: radius[lane], z: z[lane], layers: layers[lane] })
    }

    fn set(&mut self, lane: usize, (row, circle): (Row, Circle)) {
        self.rows[lane] = row;
        [self.x[lane], self.y[lane]] = circle.centre;
        self.radius[lane] = circle.radius;
        self.layers[lane] = circle.layers;
        self.z[lane] = circle.z;
    }

    /// The squared distances of the centres from a point.
    #[inline(always)]
    pub fn distances<S: Simd>(&self, simd: S, [x, y]: Point) -> f32x8<S> {
        let dx = f32x8::load_array_ref(simd, &self.x) - x;
        let dy = f32x8::load_array_ref(simd, &self.y) - y;
        dx * dx + dy * dy
    }

    /// The answer is the same whichever of two circles asks.
    #[inline(always)]
    pub fn meeting<S: Simd>(&self, simd: S, circle: &Circle, rise: Option<Rise>) -> mask32x8<S> {
        self.meeting_with(simd, f32x8::load_array_ref(simd, &self.radius), circle, rise)
    }

    /// The same for circles that all have this radius, which saves a cache line.
    #[inline(always)]
    pub fn meeting_with<S: Simd>(
        &self,
        simd: S,
        radius: f32x8<S>,
        circle: &Circle,
        rise: Option<Rise>,
    ) -> mask32x8<S> {
        let reach = radius + circle.radius;
        let meets = self.distances(simd, circle.centre).simd_le(reach * reach)
            & (u32x8::load_array_ref(simd, &self.layers) & circle.layers).simd_ne(0);
        let Some(Rise { least, slope }) = rise else { return meets };
        meets & !(f32x8::load_array_ref(simd, &self.z) - circle.z).abs().simd_gt(reach * slope + least)
    }
}

#[derive(Clone, Copy, Default)]
struct Cell {
    blocks: Span,
    count: u32,
}

/// A circle that is too wide for one level goes to the next, whose cells are twice as large.
#[derive(Default)]
struct Level {
    /// 0 for the finest.
    number: usize,
    cells: Sparse<Cell>,
    widest: f32,
    /// The most that a cell has held.
    fullest: u32,
}

#[derive(Clone, Copy, Default)]
struct Seat {
    square: Square,
    /// Its index in the cell, and in the low byte one more than its level's; 0 for a row that is not filed.
    code: u32,
}

impl Seat {
    fn new(square: Square, level: usize, index: usize) -> Self {
        Self { square, code: (index as u32) << 8 | (level as u32 + 1) }
    }

    fn level(self) -> Option<usize> {
        usize::from(self.code as u8).checked_sub(1)
    }

    fn index(self) -> usize {
        self.code as usize >> 8
    }
}

/// The stratum of those on several layers, or seen at any height.
const SHARED: usize = 32;
/// A seat can name 255 levels, and the shared stratum may need 32.
const MOST_OWN_LEVELS: usize = 223;

pub(crate) struct CircleGrid {
    side: f32,
    per_unit: f64,
    rise: Option<Rise>,
    levels: Vec<Level>,
    /// By stratum: which of the levels are its own.
    levels_of: [SmallVec<[u8; 8]>; SHARED + 1],
    /// A bit for each stratum that has any.
    used: u64,
    /// The most that one of the finest cells has held, and the largest radius there has been.
    fullest: u32,
    widest: f32,
    blocks: Arena<Block>,
    seats: Paged<Seat>,
}

impl CircleGrid {
    pub fn new(side: f32, rise: Option<Rise>) -> Self {
        Self {
            side,
            per_unit: 1.0 / f64::from(side),
            rise,
            levels: Vec::new(),
            levels_of: std::array::from_fn(|_| SmallVec::new()),
            used: 0,
            fullest: 0,
            widest: 0.0,
            blocks: Arena::default(),
            seats: Paged::default(),
        }
    }

    pub fn is_in_use(&self) -> bool {
        self.levels.iter().any(|level| !level.cells.is_empty())
    }

    /// Of the fullest cell that there has been.
    pub fn density(&self) -> f32 {
        self.fullest as f32 / (self.side * self.side)
    }

    pub fn is_wasteful(&self) -> bool {
        self.blocks.is_wasteful()
    }

    #[inline(always)]
    fn square(&self, level: usize, along: f64) -> i32 {
        floor(along * self.per_unit) >> level
    }

    pub fn cell_of(&self, at: Point) -> Square {
        at.each(|along| self.square(0, along.into()))
    }

    /// Storeys far apart share a stratum.
    #[inline(always)]
    fn storey(rise: Rise, z: f64) -> i32 {
        floor(z / f64::from(2.0 * rise.least.max(1.0 / 16.0)))
    }

    /// The level that a circle is filed on.
    #[inline]
    fn level_for(&mut self, circle: &Circle) -> usize {
        let number = (0..31).find(|level| circle.radius <= self.side * (1u32 << level) as f32).unwrap_or(31);
        let own = match self.rise {
            Some(rise) if !circle.z.is_nan() => (Self::storey(rise, circle.z.into()) & 31) as usize,
            None if circle.layers.is_power_of_two() => circle.layers.ilog2() as usize,
            _ => SHARED,
        };
        let find = |stratum: usize| {
            self.levels_of[stratum]
                .iter()
                .map(|&it| usize::from(it))
                .find(|&it| self.levels[it].number == number)
        };
        let stratum = if self.levels.len() < MOST_OWN_LEVELS || find(own).is_some() { own } else { SHARED };
        find(stratum).unwrap_or_else(|| {
            self.used |= 1 << stratum;
            self.levels_of[stratum].push(self.levels.len() as u8);
            self.levels.push(Level { number, ..Level::default() });
            self.levels.len() - 1
        })
    }

    /// Those that could have a circle which meets this one.
    #[inline(always)]
    fn levels_near(&self, circle: &Circle) -> impl Iterator<Item = &Level> + use<'_> {
        let own = match self.rise {
            None => circle.layers,
            Some(_) if circle.z.is_nan() => u32::MAX,
            Some(rise) => {
                let most = f64::from(Circle::padded((circle.radius + self.widest) * rise.slope + rise.least));
                let [low, high] = [-most, most].each(|dz| Self::storey(rise, f64::from(circle.z) + dz));
                (u32::MAX >> (31 - (high - low).min(31))).rotate_left(low as u32 & 31)
            }
        };
        let strata = bits((u64::from(own) | 1 << SHARED) & self.used);
        strata.flat_map(|stratum| &self.levels_of[stratum as usize]).map(|&it| &self.levels[usize::from(it)])
    }

    pub fn get(&self, row: Row) -> Option<Circle> {
        let seat = self.seats.value(row);
        let cell = self.levels.get(seat.level()?)?.cells.get(seat.square)?;
        Some(self.blocks.of(cell.blocks)[seat.index() / BLOCK].get(seat.index() % BLOCK).1)
    }

    /// Returns the circle that the row had.
    #[inline]
    pub fn insert(&mut self, row: Row, circle: Circle) -> Option<Circle> {
        let number = self.level_for(&circle);
        let square = circle.centre.each(|along| self.square(self.levels[number].number, along.into()));
        let seat = self.seats.value(row);
        let stays = (seat.square, seat.level()) == (square, Some(number));
        let old = if stays { None } else { self.remove(row) };
        let level = &mut self.levels[number];
        level.widest = level.widest.max(circle.radius);
        self.widest = self.widest.max(circle.radius);
        let cell = level.cells.entry(square);
        if stays {
            let block = &mut self.blocks.of_mut(cell.blocks)[seat.index() / BLOCK];
            let lane = seat.index() % BLOCK;
            let (_, old) = block.get(lane);
            block.set(lane, (row, circle));
            return Some(old);
        }
        let index = cell.count as usize;
        if index.is_multiple_of(BLOCK) {
            self.blocks.push(&mut cell.blocks, Block::default());
        }
        self.blocks.of_mut(cell.blocks)[index / BLOCK].set(index % BLOCK, (row, circle));
        cell.count += 1;
        level.fullest = level.fullest.max(cell.count);
        if level.number == 0 {
            self.fullest = self.fullest.max(cell.count);
        }
        *self.seats.entry(row) = Seat::new(square, number, index);
        old
    }

    #[inline]
    pub fn remove(&mut self, row: Row) -> Option<Circle> {
        let seat @ Seat { square, .. } = self.seats.value(row);
        let cells = &mut self.levels[seat.level()?].cells;
        self.seats.take(row);
        let cell = cells.entry(square);
        cell.count -= 1;
        let blocks = self.blocks.of_mut(cell.blocks);
        let index = seat.index();
        let last = cell.count as usize;
        let removed = blocks[index / BLOCK].get(index % BLOCK);
        let moved = blocks[last / BLOCK].get(last % BLOCK);
        blocks[index / BLOCK].set(index % BLOCK, moved);
        blocks[last / BLOCK].layers[last % BLOCK] = 0;
        if index != last {
            *self.seats.entry(moved.0) = seat;
        }
        self.blocks.truncate(&mut cell.blocks, last.div_ceil(BLOCK) as u32);
        if last == 0 {
            cells.remove(square);
        }
        Some(removed.1)
    }

    #[inline(always)]
    fn squares(&self, &Level { number, widest, .. }: &Level, circle: &Circle) -> Squares {
        let [x, y] = widen(circle.centre);
        let reach = f64::from(Circle::padded(circle.radius + widest));
        Squares {
            min: [self.square(number, x - reach), self.square(number, y - reach)],
            max: [self.square(number, x + reach), self.square(number, y + reach)],
        }
    }

    /// Whether `test` holds for one of the cells that could have a circle which meets this one.
    #[inline(always)]
    pub fn any_cell<'a>(&'a self, circle: &Circle, mut test: impl FnMut(&'a [Block]) -> bool) -> bool {
        for level in self.levels_near(circle) {
            if !level.cells.is_empty()
                && level.cells.any(
                    self.squares(level, circle),
                    #[inline(always)]
                    |_, cell| test(self.blocks.of(cell.blocks)),
                )
            {
                return true;
            }
        }
        false
    }

    /// Visits the blocks that could have a circle which meets this one.
    #[inline(always)]
    pub fn visit(&self, circle: &Circle, mut visit: impl FnMut(&Block)) {
        self.any_cell(
            circle,
            #[inline(always)]
            |blocks| {
                for block in blocks {
                    visit(block);
                }
                false
            },
        );
    }

    /// Visits the rows whose circles meet this one.
    #[inline(always)]
    pub fn visit_meeting<S: Simd>(
        &self,
        simd: S,
        circle: &Circle,
        rise: Option<Rise>,
        mut visit: impl FnMut(Row),
    ) {
        self.visit(
            circle,
            #[inline(always)]
            |block| {
                for lane in bits(block.meeting(simd, circle, rise).to_bitmask()) {
                    visit(block.rows[lane as usize]);
                }
            },
        );
    }

    /// Whether `test` holds for a row whose circle meets this one on the ground. For callers without a kernel.
    #[inline(never)]
    pub fn any_meeting(&self, circle: &Circle, test: &mut dyn FnMut(Row) -> bool) -> bool {
        self.any_cell(circle, |blocks| {
            blocks.iter().any(|block| {
                let mut lanes = 0;
                for lane in 0..BLOCK {
                    let reach = block.radius[lane] + circle.radius;
                    let is_near = within([block.x[lane], block.y[lane]], circle.centre, reach);
                    lanes |= u32::from(is_near & (block.layers[lane] & circle.layers != 0)) << lane;
                }
                bits(lanes.into()).any(|lane| test(block.rows[lane as usize % BLOCK]))
            })
        })
    }

    /// No more than this many meet the circle.
    #[inline]
    pub fn most_near(&self, circle: &Circle) -> usize {
        let of_level =
            |level: &Level| self.squares(level, circle).count().min(1 << 24) * u64::from(level.fullest);
        self.levels_near(circle).map(of_level).sum::<u64>().min(1 << 24) as usize
    }

    /// Starts loading what a visit reads first.
    #[inline]
    pub fn prefetch(&self, circle: &Circle) {
        self.any_cell(circle, |blocks| {
            for block in blocks.iter().take(8) {
                prefetch(&block.x);
                prefetch(&block.rows);
            }
            false
        });
    }
}
