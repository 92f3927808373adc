//! What the tests ask of a level.

use std::sync::Arc;

use ninegrid::{Config, Engine, MapId};
use ninegrid_level::Level;

pub type Place = [f32; 3];

pub struct Walks {
    pub engine: Engine,
    pub map: MapId,
}

impl Walks {
    pub fn on(level: &Arc<Level>) -> Self {
        let mut engine = Engine::new(Config::new().threads(1)).unwrap();
        Self { map: engine.add_map(level.map().tile_size(0.25)).unwrap(), engine }
    }

    pub fn shut(&mut self, area: [f32; 4], is_shut: bool) {
        self.engine.set_wall(self.map, area, is_shut).unwrap();
    }

    /// The corners after the start, if it ends at the goal.
    pub fn route(&self, from: Place, to: Place) -> Option<Vec<[f32; 2]>> {
        let corners = self.engine.route(self.map, from, to).unwrap()?;
        let end = corners[corners.len() - 1];
        let is_there = (0..3).all(|axis| (end[axis] - to[axis]).abs() < [0.01, 0.01, 0.5][axis]);
        is_there.then(|| corners.iter().map(|&[x, y, _]| [x, y]).collect())
    }

    pub fn length(&self, from: Place, to: Place) -> Option<f32> {
        let mut here = [from[0], from[1]];
        let mut length = 0.0;
        for corner in self.route(from, to)? {
            length += (corner[0] - here[0]).hypot(corner[1] - here[1]);
            here = corner;
        }
        Some(length)
    }
}
