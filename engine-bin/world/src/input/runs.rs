//! The tiles of an imported map, and their limits.

use super::problem::{Place, Problem};

/// The most tiles that an imported map may unpack to.
pub const MAX_TILES: u64 = 1 << 28;
/// Each costs memory before the engine packs them into bits.
const MAX_WALL_RUNS: usize = 1 << 24;

pub fn check_tiles(tiles: u64, place: &Place) -> Result<(), Problem> {
    if tiles <= MAX_TILES {
        Ok(())
    } else {
        Err(place.error(format!("the map unpacks to more than the limit of {MAX_TILES} tiles")))
    }
}

/// Tiles as rectangles `[x0, y0, x1, y1]`, joined along rows as they come.
#[derive(Default)]
pub struct Runs(pub Vec<[f32; 4]>);

impl Runs {
    /// Adds the tiles of `map` that a line runs through. `work` counts the tests made for the whole file.
    pub fn add_line(
        &mut self,
        corners: &[[f64; 2]],
        map: [i64; 4],
        work: &mut u64,
        place: &Place,
    ) -> Result<(), Problem> {
        let mut last = None;
        for &[from, to] in corners.array_windows() {
            // Each of these tiles touches the next, which is enough to bar sight and walking.
            let steps = (4.0 * (to[0] - from[0]).abs().max((to[1] - from[1]).abs())).ceil() as u64;
            *work = work.saturating_add(steps);
            check_tiles(*work, place)?;
            for step in 0..steps {
                let share = (step as f64 + 0.5) / steps as f64;
                let tile @ [x, y] =
                    [0, 1].map(|axis| (from[axis] + share * (to[axis] - from[axis])).floor() as i64);
                if last != Some(tile) && (map[0]..map[2]).contains(&x) && (map[1]..map[3]).contains(&y) {
                    self.add(tile, place)?;
                }
                last = Some(tile);
            }
        }
        Ok(())
    }
    pub fn add(&mut self, [x, y]: [i64; 2], place: &Place) -> Result<(), Problem> {
        let (x, y, count) = (x as f32, y as f32, self.0.len());
        match self.0.last_mut() {
            Some(run) if [run[1], run[2], run[3]] == [y, x, y + 1.0] => run[2] += 1.0,
            _ if count == MAX_WALL_RUNS => {
                return Err(place.error(format!(
                    "the walls break into more than the limit of {MAX_WALL_RUNS} separate runs of tiles"
                )));
            }
            _ => self.0.push([x, y, x + 1.0, y + 1.0]),
        }
        Ok(())
    }
}
