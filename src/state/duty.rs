//! What a walker does when left to itself: the source of its next goal.

use std::sync::Arc;

use crate::each::Each;
use crate::geometry::{Goal, Point, Rect, flat, widen, with_z, within};
use crate::scatter::GOLDEN_64;
use crate::terrain::Terrain;

/// Tries at a stroll in the clear before a wanderer waits for the next tick.
const STROLL_TRIES: usize = 6;

#[derive(Default)]
pub(crate) enum Duty {
    #[default]
    None,
    Path(Path),
    Wander {
        centre: Point,
        radius: f32,
        stream: Pcg32,
    },
    Walk(Goal),
}

pub(crate) struct Path {
    pub waypoints: Arc<[Goal]>,
    pub has_heights: bool,
    /// From the first waypoint to each, and then round to the first again.
    distances: Vec<f64>,
    pub(super) next: usize,
}

/// A PCG32 generator. It is written out, since its state is saved and its numbers may never change.
pub(crate) struct Pcg32 {
    pub(super) state: u64,
    pub(super) increment: u64,
}

impl Pcg32 {
    fn new(seed: u64, stream: u64) -> Self {
        let increment = stream << 1 | 1;
        let mut generator = Self { state: seed.wrapping_add(increment), increment };
        generator.next_u32();
        generator
    }

    fn next_u32(&mut self) -> u32 {
        let old = self.state;
        self.state = old.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(self.increment);
        (((old >> 18 ^ old) >> 27) as u32).rotate_right((old >> 59) as u32)
    }
}

pub(crate) fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    ((b[0] - a[0]) * (b[0] - a[0]) + (b[1] - a[1]) * (b[1] - a[1])).sqrt()
}

impl Duty {
    /// `next` is the waypoint that it heads for.
    pub fn path(waypoints: Arc<[Goal]>, next: usize) -> Self {
        let mut distances = vec![0.0];
        for (index, &from) in waypoints.iter().enumerate() {
            let to = waypoints[(index + 1) % waypoints.len()];
            distances.push(distances[index] + distance(widen(from.at), widen(to.at)));
        }
        Self::Path(Path {
            has_heights: waypoints.iter().any(|it| it.z.is_some()),
            waypoints,
            distances,
            next,
        })
    }

    pub fn wander(centre: Point, radius: f32, (seed, stream): (u64, u64)) -> Self {
        // Streams of one generator that start alike are correlated, so mix the number into the state too.
        let own = stream.wrapping_mul(GOLDEN_64);
        Self::Wander { centre, radius, stream: Pcg32::new(seed ^ own.rotate_left(29), own) }
    }

    /// Where it is going, if that is settled.
    pub fn next_goal(&self) -> Option<Goal> {
        match self {
            Self::Walk(to) => Some(*to),
            Self::Path(path) => path.waypoints.get(path.next).copied(),
            _ => None,
        }
    }

    /// Where to go next. A wanderer may find nowhere in one tick and somewhere in the next.
    pub fn goal(&mut self, point: [f32; 3], terrain: &Terrain, bounds: Rect, looped: bool) -> Option<Goal> {
        match self {
            Self::None => None,
            Self::Walk(to) => Some(*to),
            Self::Path(path) => {
                if path.next == path.waypoints.len() && looped && path.lap() > 0.0 {
                    path.next = 0;
                }
                path.waypoints.get(path.next).copied()
            }
            Self::Wander { centre, radius, stream } => {
                let here = flat(point);
                let walls = terrain.walking();
                let is_astray = walls.holds(here) || terrain.is_off_floor(point);
                (0..STROLL_TRIES).find_map(|attempt| {
                    let mut offset = || (stream.next_u32() as i32 as f32) / 2_147_483_648.0 * *radius;
                    let far = bounds.clamp([centre[0] + offset(), centre[1] + offset()]);
                    // Later tries stay nearer, so that a wanderer in a narrow place still moves.
                    let share = 1.0 / (1 << attempt.saturating_sub(2)) as f32;
                    let goal =
                        bounds.clamp([0, 1].each(|axis| here[axis] + (far[axis] - here[axis]) * share));
                    let z =
                        if terrain.has_own_routes() { Some(terrain.floor(goal, point[2])?) } else { None };
                    let is_clear = || is_astray || terrain.is_straight(point, with_z(goal, z.unwrap_or(0.0)));
                    (!walls.holds(goal) && goal != here && within(goal, *centre, *radius) && is_clear())
                        .then_some(Goal { at: goal, z })
                })
            }
        }
    }
}

impl Path {
    fn lap(&self) -> f64 {
        self.distances[self.waypoints.len()]
    }

    /// Standing on the waypoint just reached, moves on to the one after.
    pub fn pass(&mut self) {
        self.next += 1;
    }

    /// Standing on the waypoint just passed, jumps to the last one that `step` still reaches, and
    /// takes the distance out of `step`. This keeps any speed cheap where no wall can interfere.
    pub fn skip(&mut self, step: &mut f64, looped: bool) -> Point {
        let count = self.waypoints.len();
        let start = self.distances[self.next - 1];
        let mut along = start + *step;
        if along >= self.distances[self.next] {
            if looped && self.lap() > 0.0 {
                along %= self.lap();
            }
            self.next = self.distances[..count].partition_point(|&distance| distance <= along);
            *step = along - self.distances[self.next - 1];
        }
        self.waypoints[self.next - 1].at
    }
}
