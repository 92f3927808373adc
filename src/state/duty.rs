//! What a walker does when left to itself: the source of its next goal.

use std::sync::Arc;

use super::Following;
use crate::each::Each;
use crate::geometry::{Goal, Point, Rect, flat, with_z, within};
use crate::scatter::GOLDEN_64;
use crate::terrain::Passage;

/// Tries at a stroll in the clear before a wanderer waits.
const STROLL_TRIES: usize = 6;

#[derive(Default)]
pub(crate) enum Duty {
    #[default]
    None,
    /// `next` is the waypoint that it heads for, or one past the last.
    Path {
        waypoints: Arc<[Goal]>,
        next: usize,
    },
    Wander {
        centre: Point,
        radius: f32,
        stream: Pcg32,
    },
    Walk(Goal),
    Follow(Box<Following>),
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

impl Duty {
    pub fn wander(centre: Point, radius: f32, (seed, stream): (u64, u64)) -> Self {
        // Streams of one generator that start alike are correlated, so mix the number into the state too.
        let own = stream.wrapping_mul(GOLDEN_64);
        Self::Wander { centre, radius, stream: Pcg32::new(seed ^ own.rotate_left(29), own) }
    }

    /// Where it is going, if that is settled.
    pub fn next_goal(&self) -> Option<Goal> {
        match self {
            Self::Walk(to) => Some(*to),
            Self::Follow(following) => Some(following.goal),
            Self::Path { waypoints, next } => waypoints.get(*next).copied(),
            _ => None,
        }
    }

    /// Has a looped path that is at its end start again, unless it leads nowhere.
    pub fn go_round(&mut self, looped: bool) {
        if let Self::Path { waypoints, next } = self
            && looped
            && *next == waypoints.len()
            && waypoints.iter().any(|it| it.at != waypoints[0].at)
        {
            *next = 0;
        }
    }

    /// Where a wanderer goes next: straight there, unless it `is_astray` and needs a route anyway. It may find nowhere now
    /// and somewhere later.
    pub fn stroll(
        &mut self,
        from: [f32; 3],
        bounds: Rect,
        passage: Passage,
        is_astray: bool,
    ) -> Option<Goal> {
        let Self::Wander { centre, radius, stream } = self else { return None };
        let here = flat(from);
        let terrain = passage.terrain;
        for attempt in 0..STROLL_TRIES {
            let mut offset = || (stream.next_u32() as i32 as f32) / 2_147_483_648.0 * *radius;
            let far = bounds.clamp([centre[0] + offset(), centre[1] + offset()]);
            // Later tries stay nearer, so that a wanderer in a narrow place still moves.
            let share = 1.0 / (1 << attempt.saturating_sub(2)) as f32;
            let at = bounds.clamp([0, 1].each(|axis| here[axis] + (far[axis] - here[axis]) * share));
            if at == here || !within(at, *centre, *radius) || passage.holds(at) {
                continue;
            }
            if !terrain.has_own_routes() {
                if is_astray || !passage.bars(here, at) {
                    return Some(at.into());
                }
            } else if let Some(z) = terrain.floor(at, from[2])
                && (is_astray || terrain.is_straight(from, with_z(at, z), 0.0))
            {
                return Some(with_z(at, z).into());
            }
        }
        None
    }
}
