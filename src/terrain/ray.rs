//! Where a line in space first meets a wall or the ground.

use super::Terrain;
use crate::geometry::lerp;

/// That leaves less than the rounding of any coordinate.
const HALVINGS: u32 = 40;

impl Terrain {
    /// The last place on a line that is clear from its start, unless all of it is.
    pub fn first_hit(&self, from: [f32; 3], to: [f32; 3]) -> Option<[f32; 3]> {
        if self.is_line_clear(from, to) {
            return None;
        }
        // A ground only says whether a line is clear. Asking it so also keeps a ray in step with every line of sight.
        let mut clear = (0.0f64, from);
        let mut barred = (1.0, to);
        for _ in 0..HALVINGS {
            let share = clear.0.midpoint(barred.0);
            let middle = lerp(from, to, share);
            if middle == clear.1 || middle == barred.1 {
                break;
            } else if self.is_line_clear(from, middle) {
                clear = (share, middle);
            } else {
                barred = (share, middle);
            }
        }
        Some(clear.1)
    }
}
