//! The land and the monsters of a whole server, for the engine and its plain peer alike.

use ninegrid_cli::dice::{Dice, clamp_to};
use ninegrid_cli::stress::workload::Workload;

use crate::SEED;

pub const SPEED: f32 = 2.0;
pub const SIGHT: f32 = 12.0;
pub const FOV: f32 = 120.0;
pub const WANDER: f32 = 8.0;
/// Between two heights of the grid.
pub const PITCH: f32 = 2.0;

pub struct Countryside {
    pub side: usize,
    /// Rocks and huts on about 6% of the tiles, and the same tile by tile.
    pub walls: Vec<[f32; 4]>,
    solid: Vec<bool>,
    pub columns: usize,
    pub heights: Vec<f32>,
    /// Each one's post, and its waypoints. Those with none stroll.
    pub monsters: Vec<([f32; 2], Vec<[f32; 2]>)>,
}

impl Countryside {
    pub fn new(workload: &Workload) -> Self {
        let mut dice = Dice::new(SEED);
        let side = (workload.spec.side / PITCH).ceil() as usize * PITCH as usize;
        let tile = |[x, y]: [f32; 2]| (y as usize).min(side - 1) * side + (x as usize).min(side - 1);
        let mut is_post = vec![false; side * side];
        for &at in &workload.start {
            is_post[tile(at)] = true;
        }
        let mut solid = vec![false; side * side];
        let mut walls = Vec::new();
        for _ in 0..side * side / 180 {
            let [x, y] = [(); 2].map(|()| dice.below(side - 8));
            let [width, depth] = [(); 2].map(|()| 1 + dice.below(6));
            let rows = (y..y + depth).map(|y| y * side + x..y * side + x + width);
            if rows.clone().all(|row| !is_post[row].contains(&true)) {
                rows.for_each(|row| solid[row].fill(true));
                walls.push([x, y, x + width, y + depth].map(|along| along as f32));
            }
        }

        let columns = side / PITCH as usize + 1;
        let height = |index: usize| {
            let [x, y] = [index % columns, index / columns].map(|along| along as f32 * PITCH);
            5.0 * (x / 33.0).cos() * (y / 31.0).sin() + (x / 8.0 - y / 10.0).cos()
        };
        let mut monsters = Vec::new();
        for (number, &post) in workload.start[workload.spec.players..].iter().enumerate() {
            let mut waypoints = Vec::new();
            while number % 5 == 0 && waypoints.len() < 4 {
                let at = clamp_to([0.0, 0.0, side as f32, side as f32], dice.near(post, 25.0));
                if !solid[tile(at)] {
                    waypoints.push(at);
                }
            }
            monsters.push((post, waypoints));
        }
        Self { side, walls, solid, columns, heights: (0..columns * columns).map(height).collect(), monsters }
    }

    #[inline]
    pub fn is_solid(&self, [x, y]: [f32; 2]) -> bool {
        self.solid[(y as usize).min(self.side - 1) * self.side + (x as usize).min(self.side - 1)]
    }
}
