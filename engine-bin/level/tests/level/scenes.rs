//! Levels built of boxes and slopes, and a reader of their triangles that shares nothing with the bake.

use std::sync::Arc;

use ninegrid::{Ground, Up};
use ninegrid_level::{Agent, Level, Mesh};

use crate::walks::Place;

/// Seeded numbers.
pub struct Dice(pub u64);

impl Dice {
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let mixed = (self.0 ^ self.0 >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        low + (high - low) * (mixed >> 40) as f32 / (1 << 24) as f32
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.between(0.0, choices.len() as f32) as usize % choices.len()]
    }
}

/// What is added is turned and moved, so that it lies anyhow among the cells and tiles.
#[derive(Default)]
pub struct Scene {
    pub triangles: Vec<[Place; 3]>,
    turn: f32,
    shift: Place,
}

impl Scene {
    /// With a speck far off, from which the tiles are counted.
    pub fn anyhow(dice: &mut Dice) -> Self {
        let turn = dice.between(0.0, 6.3);
        let turn = dice.pick(&[turn, turn, 0.0, std::f32::consts::FRAC_PI_4]);
        let shift @ [x, y, z] =
            [dice.between(-900.0, 900.0), dice.between(-900.0, 900.0), dice.between(-50.0, 50.0)];
        let [x, y] = [x - dice.between(30.0, 70.0), y - dice.between(30.0, 70.0)];
        Self { triangles: vec![[[x, y, z], [x + 0.1, y, z], [x, y, z + 0.1]]], turn, shift }
    }

    pub fn place(&self, [x, y, z]: Place) -> Place {
        let (sin, cos) = self.turn.sin_cos();
        [self.shift[0] + x * cos - y * sin, self.shift[1] + x * sin + y * cos, self.shift[2] + z]
    }

    pub fn face(&mut self, corners: &[Place]) {
        for last in 2..corners.len() {
            self.triangles.push([0, last - 1, last].map(|index| self.place(corners[index])));
        }
    }

    pub fn floor(&mut self, [x0, y0, x1, y1]: [f32; 4], z: f32) {
        self.face(&[[x0, y0, z], [x1, y0, z], [x1, y1, z], [x0, y1, z]]);
    }

    pub fn block(&mut self, area @ [x0, y0, x1, y1]: [f32; 4], [low, high]: [f32; 2]) {
        self.floor(area, high);
        self.floor([x1, y0, x0, y1], low);
        let rim = [[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]];
        for &[[ax, ay], [bx, by]] in rim.array_windows() {
            self.face(&[[ax, ay, low], [bx, by, low], [bx, by, high], [ax, ay, high]]);
        }
    }

    /// Squares of two triangles, from 0 to `count` times `side` each way.
    pub fn land(&mut self, count: u16, side: f32, height: impl Fn(f32, f32) -> f32) {
        let corner = |column: u16, row: u16| {
            let [x, y] = [column, row].map(|index| f32::from(index) * side);
            [x, y, height(x, y)]
        };
        for y in 0..count {
            for x in 0..count {
                self.face(&[corner(x, y), corner(x + 1, y), corner(x + 1, y + 1), corner(x, y + 1)]);
            }
        }
    }

    pub fn mesh(&self) -> Mesh {
        Mesh::new(self.triangles.clone(), Up::Z).unwrap()
    }

    pub fn bake(&self, agent: Agent) -> Arc<Level> {
        Level::bake(self.mesh(), agent, |_, _| {}).unwrap()
    }

    /// Of each triangle that is over or under a place, or within a share of its own size of that.
    pub fn heights_at(&self, [x, y, _]: Place, share: f64) -> Vec<f32> {
        let mut heights = Vec::new();
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|[cx, cy, cz]| [cx - x, cy - y, cz].map(f64::from));
            let areas = [(b, c), (c, a), (a, b)].map(|(p, q)| p[0] * q[1] - p[1] * q[0]);
            let whole: f64 = areas.iter().sum();
            if whole.abs() > 1e-3 && areas.iter().all(|area| area / whole >= -share) {
                heights.push(((areas[0] * a[2] + areas[1] * b[2] + areas[2] * c[2]) / whole) as f32);
            }
        }
        heights
    }

    /// Why a place is not on top of a triangle, with room for a head, if it is not.
    pub fn fault_at(&self, place @ [.., z]: Place) -> Option<String> {
        let is_on_one = self.heights_at(place, 0.02).iter().any(|height| (height - z).abs() < 0.02);
        let heights = self.heights_at(place, -0.02);
        let is_covered = heights.iter().any(|height| (0.02..1.5).contains(&(height - z)));
        (!is_on_one || is_covered).then(|| format!("the floor at {place:?} is not on top of {heights:?}"))
    }

    /// Checks the floor at some places in each polygon.
    pub fn check_floors(&self, level: &Level, dice: &mut Dice) -> Result<(), String> {
        for corners in level.polygons() {
            for _ in 0..4 {
                let [a, b, c] = [(); 3].map(|()| dice.pick(corners));
                let [u, v] = [(); 2].map(|()| dice.between(0.0, 0.5));
                let [x, y, near] =
                    [0, 1, 2].map(|axis| a[axis] + u * (b[axis] - a[axis]) + v * (c[axis] - a[axis]));
                let z = level.height([x, y], near).ok_or(format!("there is no floor at {x}, {y}"))?;
                if let Some(fault) = self.fault_at([x, y, z]) {
                    return Err(fault);
                }
            }
        }
        Ok(())
    }
}
