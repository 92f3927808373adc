//! Seeded choices that come out the same on every machine.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

#[derive(Clone)]
pub struct Dice(Pcg32);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    /// From 0 up to, but not including, 1.
    pub fn unit(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / 4_294_967_296.0
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        (f64::from(low) + self.unit() * (f64::from(high) - f64::from(low))) as f32
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.0.next_u64()) * count as u128) >> 64) as usize
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub fn point_in(&mut self, [x0, y0, x1, y1]: [f32; 4]) -> [f32; 2] {
        [self.between(x0, x1), self.between(y0, y1)]
    }

    /// A vector of this length in any direction.
    pub fn heading(&mut self, length: f32) -> [f32; 2] {
        let (sin, cos) = libm::sincosf(self.between(0.0, std::f32::consts::TAU));
        [cos * length, sin * length]
    }

    /// A point within `radius` of `centre`.
    pub fn near(&mut self, centre: [f32; 2], radius: f32) -> [f32; 2] {
        let distance = radius * self.unit().sqrt() as f32;
        let [dx, dy] = self.heading(distance);
        [centre[0] + dx, centre[1] + dy]
    }
}

/// The point of the rectangle `[x0, y0, x1, y1]` nearest to `point`.
pub fn clamp_to([x0, y0, x1, y1]: [f32; 4], point: [f32; 2]) -> [f32; 2] {
    [point[0].clamp(x0, x1), point[1].clamp(y0, y1)]
}
