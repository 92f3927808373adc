//! Where a line in space first meets a wall or the ground.

use super::Terrain;
use crate::geometry::lerp;

/// That leaves less than the rounding of any coordinate.
const HALVINGS: u32 = 40;

/// The last place on a line that is clear, and the first that is not. `is_clear` is given the last so far, and a later one.
fn halve(from: [f32; 3], to: [f32; 3], is_clear: impl Fn([f32; 3], [f32; 3]) -> bool) -> [[f32; 3]; 2] {
    let mut clear = (0.0f64, from);
    let mut barred = (1.0, to);
    for _ in 0..HALVINGS {
        let share = clear.0.midpoint(barred.0);
        let middle = lerp(from, to, share);
        if middle == clear.1 || middle == barred.1 {
            break;
        } else if is_clear(clear.1, middle) {
            clear = (share, middle);
        } else {
            barred = (share, middle);
        }
    }
    [clear.1, barred.1]
}

impl Terrain {
    /// The last place on a line that is clear from its start, unless all of it is.
    pub fn first_hit(&self, from: [f32; 3], to: [f32; 3]) -> Option<[f32; 3]> {
        if self.is_line_clear(from, to) {
            return None;
        }
        // A ground only says whether a line is clear. Asking about what is left of it is quick, but starts from rounded
        // places, so only whole lines keep a ray in step with every line of sight.
        let [clear, barred] = halve(from, to, |clear, place| self.is_line_clear(clear, place));
        if self.is_line_clear(from, clear) && !self.is_line_clear(from, barred) {
            return Some(clear);
        }
        Some(halve(from, to, |_, place| self.is_line_clear(from, place))[0])
    }
}
