//! How far a walker can go in one straight line in space, and keep to the floor.

use super::Terrain;
use crate::geometry::{distance_squared, flat, lerp, with_z};

/// In statures: how far from the floor a leg may be.
const TOLERANCE: f32 = 1.0 / 16.0;
/// The share of that which is left for the floor between two samples.
const BETWEEN: f32 = 0.3;
/// In statures: the gap between samples of a smooth floor. That is also short enough to keep to one storey.
const WIDEST_GAP: f32 = 1.0 / 3.0;
/// At a bend the gap is halved, so many times at most.
const HALVINGS: u32 = 5;
const MOST_SAMPLES: u32 = 256;

impl Terrain {
    /// The ends of the first leg from a place towards a corner: the start on its floor, and the corner or a place short
    /// of it. Where there is no floor, the way leads evenly to the corner's height.
    pub fn leg_on_floor(&self, from: [f32; 3], to: [f32; 3]) -> [[f32; 3]; 2] {
        let stature = self.stature();
        let length = distance_squared(flat(from), flat(to)).sqrt();
        let widest = WIDEST_GAP * stature;
        let has_storeys = self.has_own_routes();
        let floor = |at, near: f32| {
            self.floor(at, near).filter(|height| !has_storeys || (height - near).abs() <= stature + widest)
        };
        if length == 0.0 {
            return [from, with_z(flat(to), floor(flat(to), to[2]).unwrap_or(to[2]))];
        }
        let start = with_z(flat(from), floor(flat(from), from[2]).unwrap_or(from[2]));
        // Samples that rounding would put on one place tell nothing.
        let rounding = 8.0 * f32::EPSILON * from[0].abs().max(from[1].abs()).max(length);
        let finest = (widest / (1 << HALVINGS) as f32).max(rounding);
        let leeway = (1.0 - BETWEEN) * TOLERANCE * stature;
        // The slopes of the lines from the start that pass near enough to every sample so far.
        let mut slopes = f32::MIN..=f32::MAX;
        let mut end = start;
        let mut done = 0.0;
        // The first sample is a near one, to learn the slope.
        let mut gap = finest;
        let mut slope = 0.0;
        for _ in 0..MOST_SAMPLES {
            let along = length.min(done + gap);
            let at = if along == length { flat(to) } else { flat(lerp(from, to, (along / length).into())) };
            let z = floor(at, end[2])
                .unwrap_or_else(|| end[2] + (to[2] - end[2]) * (along - done) / (length - done));
            let bends = (end[2] + slope * (along - done) - z).abs() > 0.75 * BETWEEN * TOLERANCE * stature;
            if bends && gap > finest {
                gap = finest.max(gap / 2.0);
                continue;
            }
            let rise = z - start[2];
            if !slopes.contains(&(rise / along)) {
                break;
            }
            slopes = slopes.start().max((rise - leeway) / along)..=slopes.end().min((rise + leeway) / along);
            slope = (z - end[2]) / (along - done);
            gap = if done == 0.0 { widest } else { widest.min(2.0 * gap) }.max(finest);
            end = with_z(at, z);
            done = along;
            if along == length {
                break;
            }
        }
        // Nobody is left in the air, to plan its next leg from there.
        if done < length && self.is_in_the_air(end) {
            return [start, to];
        }
        [start, end]
    }
}
