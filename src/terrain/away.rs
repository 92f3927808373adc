//! A straight way away from something, for those who flee or back off.

use super::Terrain;
use crate::geometry::{Point, Rect, distance, flat, heading, turned, with_z};

/// From straight away: the cosine and sine of each turn that is tried, to both sides.
const TURNS: [[f32; 2]; 5] = [[1.0, 0.0], [0.866, 0.5], [0.5, 0.866], [0.0, 1.0], [-0.5, 0.866]];
/// A way must take it further off by this share of its length, so nobody runs in circles.
const LEAST_GAIN: f64 = 0.05;

pub(crate) struct Escape {
    pub from: [f32; 3],
    /// What it runs from. If it stands on that, it runs against its `facing`.
    pub source: Point,
    pub facing: [f64; 2],
    pub length: f32,
    /// Of its body.
    pub size: f32,
    pub bounds: Rect,
}

impl Terrain {
    /// The end of the longest and straightest open way that the walker `accepts`. None if it is cornered.
    pub fn way_away(&self, escape: &Escape, accepts: impl Fn([f32; 3]) -> bool) -> Option<[f32; 3]> {
        let &Escape { from, source, facing, length, size, bounds } = escape;
        let away = heading(source, flat(from)).unwrap_or([-facing[0], -facing[1]]);
        let apart = distance(source, flat(from));
        let passage = self.passage(size, from[2]);
        for length in [length, length / 2.0, length / 4.0] {
            let turns = TURNS[1..].iter().flat_map(|&[cos, sin]| [[cos, sin], [cos, -sin]]);
            for [cos, sin] in [TURNS[0]].into_iter().chain(turns) {
                let [dx, dy] = turned([cos * length, sin * length], away);
                let at = bounds.clamp([from[0] + dx, from[1] + dy]);
                if distance(source, at) <= apart + LEAST_GAIN * f64::from(length.abs()) || passage.holds(at) {
                    continue;
                }
                let z = if self.has_ground() { self.floor(at, from[2]) } else { Some(from[2]) };
                if let Some(to) = z.map(|z| with_z(at, z))
                    && accepts(to)
                    && self.is_straight(from, to, size)
                {
                    return Some(to);
                }
            }
        }
        None
    }
}
