//! The tiles as they are at each height, on a map that has [gates](super::gates) and routes over tiles.
//!
//! An index: each storey's copy is made when it is first needed, and is not saved.

use std::sync::OnceLock;

use parking_lot::Mutex;

use super::passage::WideBodies;
use super::regions::Regions;
use super::{Terrain, Walls};
use crate::geometry::Squares;

pub(super) struct Storey {
    /// A height in it.
    z: f32,
    pub walls: Walls,
    pub regions: Mutex<Regions>,
    pub wide_bodies: WideBodies,
}

#[derive(Default)]
pub(super) struct Storeys {
    /// The lowest height of each but the first, rising. No gate begins or ends within a storey.
    floors: Vec<f32>,
    all: Vec<OnceLock<Box<Storey>>>,
}

impl Terrain {
    /// None if the map's own tiles will do.
    #[inline]
    pub(super) fn storey(&self, z: f32) -> Option<&Storey> {
        let Storeys { floors, all } = &self.storeys;
        let slot = all.get(floors.partition_point(|&floor| floor <= z))?;
        Some(slot.get_or_init(|| {
            let walls = self.walking().clone();
            let mut storey =
                Storey { z, walls, regions: Mutex::default(), wide_bodies: WideBodies::default() };
            self.add_gates(&mut storey, self.walking().tiles);
            Box::new(storey)
        }))
    }

    /// On hills a walker has the height of the floor, so one storey serves all.
    fn add_gates(&self, storey: &mut Storey, area: Squares) {
        let gates = &self.walking_gates;
        for gate in &gates.all {
            let tiles = gate.tiles.within(area);
            let range = gate.z_range[0] - self.body_height()..=gate.z_range[1];
            if tiles.count() == 0 {
                continue;
            }
            if !self.has_ground() {
                if range.contains(&storey.z) {
                    storey.walls.set(tiles, true);
                }
                continue;
            }
            for tile in tiles.iter() {
                if self.floor(storey.walls.centre(tile), gate.z_range[0]).is_none_or(|z| range.contains(&z)) {
                    storey.walls.set(Squares::spanning(tile, tile), true);
                }
            }
        }
    }

    /// For a change of what bars walking within some tiles.
    pub(super) fn redo_storeys(&mut self, changed: Squares) {
        let mut storeys = std::mem::take(&mut self.storeys);
        if self.walking_gates.is_empty() || self.has_own_routes() {
            return;
        }
        let mut floors = Vec::new();
        if !self.has_ground() {
            floors.extend(
                self.walking_gates.all.iter().flat_map(|it| [it.z_range[0], it.z_range[1].next_up()]),
            );
        }
        floors.sort_unstable_by(f32::total_cmp);
        floors.dedup();
        // Storeys that are cut finer than they need be are still right.
        if storeys.all.is_empty() || floors.iter().any(|floor| !storeys.floors.contains(floor)) {
            storeys = Storeys { all: (0..=floors.len()).map(|_| OnceLock::new()).collect(), floors };
        }
        for storey in storeys.all.iter_mut().filter_map(OnceLock::get_mut) {
            storey.walls.set(changed, false);
            for run in self.walking().bits.runs_near(changed) {
                if run.within(changed).count() > 0 {
                    storey.walls.set(run.within(changed), true);
                }
            }
            self.add_gates(storey, changed);
            storey.regions.get_mut().note_change(changed);
            storey.wide_bodies.note_change(&storey.walls, changed);
        }
        self.storeys = storeys;
    }
}
