//! Where a declaration's entities go.

use ninegrid::{MapId, Pose};
use ninegrid_world::scatter::Scatter;

use super::{Refused, Session};
use crate::input::{Landscape, Spawn};

impl Session {
    pub fn landscape(&self, map: MapId) -> Option<&Landscape> {
        self.catalog.landscape(self.engine.map_info(map).ok()?.ground?)
    }

    pub(super) fn places(&mut self, spawn: &Spawn, map: MapId) -> Result<Vec<Pose>, Refused> {
        let scatter = Scatter {
            engine: &self.engine,
            map,
            catalog: &self.catalog,
            seed: self.seed,
            tick: self.next_tick,
        };
        let places = scatter.places(spawn)?;
        if places.is_displaced {
            self.displaced.get_or_insert((spawn.place.clone(), 0)).1 += 1;
        }
        Ok(places.poses)
    }
}
