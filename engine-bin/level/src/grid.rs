//! Which of many boxes are near a place, as seen from above.

use crate::plane::{Place, bounds};

/// The squares are made larger until a box is listed in no more than so many, on average.
const MOST_LISTINGS: usize = 32;

/// The numbers of the boxes that touch each square, in order.
pub(crate) struct Grid {
    origin: [f32; 2],
    per_unit: f32,
    size: [usize; 2],
    starts: Vec<u32>,
    numbers: Vec<u32>,
}

impl Grid {
    /// Each box counts as wider by `margin`, which must be above 0. There are about `fineness` squares for each.
    pub fn new(boxes: &[[Place; 2]], margin: f32, fineness: f32) -> Self {
        let [low, high] = if boxes.is_empty() { [[0.0; 3]; 2] } else { bounds(boxes.as_flattened()) };
        let extent = [0, 1].map(|axis| (high[axis] - low[axis]).max(margin));
        let squares = fineness * boxes.len() as f32;
        let per_unit = (squares / extent[0] / extent[1]).sqrt().min(squares / extent[0].max(extent[1]));
        let mut grid = Self {
            origin: [low[0], low[1]],
            per_unit,
            size: [1; 2],
            starts: Vec::new(),
            numbers: Vec::new(),
        };
        loop {
            grid.size = extent.map(|side| (side * grid.per_unit) as usize + 1);
            let most = MOST_LISTINGS * boxes.len();
            if boxes.iter().flat_map(|&area| grid.squares(area, margin)).nth(most).is_none() {
                break;
            }
            grid.per_unit /= 2.0;
        }

        grid.starts = vec![0; grid.size[0] * grid.size[1] + 1];
        for &area in boxes {
            for square in grid.squares(area, margin) {
                grid.starts[square] += 1;
            }
        }
        for square in 1..grid.starts.len() {
            grid.starts[square] += grid.starts[square - 1];
        }
        // Each list is filled from its end, which leaves its start.
        grid.numbers = vec![0; grid.starts[grid.starts.len() - 1] as usize];
        for (number, &area) in boxes.iter().enumerate().rev() {
            for square in grid.squares(area, margin) {
                grid.starts[square] -= 1;
                grid.numbers[grid.starts[square] as usize] = number as u32;
            }
        }
        grid
    }

    #[inline]
    fn index(&self, axis: usize, along: f32) -> usize {
        (((along - self.origin[axis]) * self.per_unit) as usize).min(self.size[axis] - 1)
    }

    fn squares(&self, [low, high]: [Place; 2], margin: f32) -> impl Iterator<Item = usize> + use<> {
        let [columns, rows] = [0, 1]
            .map(|axis| self.index(axis, low[axis] - margin)..self.index(axis, high[axis] + margin) + 1);
        let width = self.size[0];
        rows.flat_map(move |row| columns.clone().map(move |column| row * width + column))
    }

    #[inline]
    fn of(&self, square: usize) -> &[u32] {
        &self.numbers[self.starts[square] as usize..self.starts[square + 1] as usize]
    }

    /// The boxes that may hold a place.
    #[inline]
    pub fn at(&self, [x, y, _]: Place) -> &[u32] {
        self.of(self.index(1, y) * self.size[0] + self.index(0, x))
    }

    /// In order, the boxes that may come within `margin` of another.
    pub fn near(&self, area: [Place; 2], margin: f32) -> Vec<u32> {
        let mut numbers = Vec::new();
        for square in self.squares(area, margin) {
            numbers.extend_from_slice(self.of(square));
        }
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.starts[..]) + size_of_val(&self.numbers[..])
    }
}
