//! A navmesh as one map has it: with that map's walls and shut doors cut out.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::grid::Grid;
use crate::navmesh::{Crossing, Link, Navmesh, Polygon, Spot};
use crate::plane::{Place, holds, side};

/// What a set of walls changes in a navmesh. It holds only that, so it costs what its walls do.
pub(crate) struct Carving {
    /// What is left of the polygons that walls have cut up, and which of those are where.
    pub pieces: Vec<Polygon>,
    pub grid: Grid,
    /// In place of the navmesh's own: the polygons that are cut up, and those whose links have changed.
    pub changed: FxHashMap<u32, Box<Polygon>>,
    /// More than the number of any link.
    pub links: u32,
    /// In order: each polygon that walls have parted from its island, and its new one.
    pub parted: Vec<[u32; 2]>,
    pub crossings: Vec<Crossing>,
}

#[derive(Clone, Copy)]
pub(crate) struct Walkable<'a> {
    pub navmesh: &'a Navmesh,
    pub carving: Option<&'a Carving>,
}

impl<'a> Walkable<'a> {
    pub fn without_walls(navmesh: &'a Navmesh) -> Self {
        Self { navmesh, carving: None }
    }

    /// The pieces that walls have left are numbered after the navmesh's own polygons.
    #[inline]
    pub fn polygon(self, number: u32) -> &'a Polygon {
        let wholes = &self.navmesh.polygons;
        let Some(carving) = self.carving else { return &wholes[number as usize] };
        match wholes.get(number as usize) {
            Some(whole) => carving.changed.get(&number).map_or(whole, Box::as_ref),
            None => &carving.pieces[number as usize - wholes.len()],
        }
    }

    /// More than the number of any link.
    pub fn links(self) -> u32 {
        self.carving.map_or(self.navmesh.links, |carving| carving.links)
    }

    pub fn island(self, number: u32) -> u32 {
        if let Some(Carving { parted, .. }) = self.carving
            && let Ok(index) = parted.binary_search_by_key(&number, |&[polygon, _]| polygon)
        {
            return parted[index][1];
        }
        self.navmesh.islands[self.polygon(number).whole as usize]
    }

    /// In order, the islands that one can get to from a polygon.
    pub fn islands_from(self, number: u32) -> SmallVec<[u32; 4]> {
        let crossings = self.carving.map_or(&self.navmesh.crossings, |carving| &carving.crossings);
        let mut reached: SmallVec<[u32; 4]> = smallvec![self.island(number)];
        let mut waiting = reached.clone();
        while let Some(island) = waiting.pop() {
            let first = crossings.partition_point(|&[from, _]| from < island);
            for &[_, to] in crossings[first..].iter().take_while(|&&[from, _]| from == island) {
                if let Err(index) = reached.binary_search(&to) {
                    reached.insert(index, to);
                    waiting.push(to);
                }
            }
        }
        reached
    }

    /// The polygons that may come within `radius` of a place.
    pub fn near(self, place: Place, radius: f32) -> Vec<u32> {
        let mut numbers = self.navmesh.grid.near([place; 2], radius);
        if let Some(carving) = self.carving {
            numbers.retain(|&number| !self.polygon(number).corners.is_empty());
            let first_piece = self.navmesh.polygons.len() as u32;
            numbers
                .extend(carving.grid.near([place; 2], radius).into_iter().map(|piece| first_piece + piece));
        }
        numbers
    }

    /// Of the polygons over and under a place, the nearest; and the place on it.
    #[inline]
    pub fn floor(self, place: Place) -> Option<Spot> {
        let mut best: Option<Spot> = None;
        let mut offer = |number: u32| {
            let polygon = self.polygon(number);
            if !polygon.corners.is_empty() && holds(&polygon.corners, place, self.navmesh.slack) {
                let floor = self.navmesh.on_surface(polygon, place);
                if best.is_none_or(|(_, best)| (floor[2] - place[2]).abs() < (best[2] - place[2]).abs()) {
                    best = Some((number, floor));
                }
            }
        };
        for &number in self.navmesh.grid.at(place) {
            offer(number);
        }
        if let Some(carving) = self.carving {
            for piece in carving.grid.at(place) {
                offer(self.navmesh.polygons.len() as u32 + piece);
            }
        }
        best
    }

    /// Whether one can walk along the line between two spots. `leave` is told of each polygon that it leaves, and by what.
    #[inline]
    pub fn is_straight(
        self,
        (mut number, from): Spot,
        (goal, to): Spot,
        mut leave: impl FnMut(&Polygon, &Link),
    ) -> bool {
        let is_ahead = |link: &&Link| {
            side(from, to, link.left) >= 0.0
                && side(from, to, link.right) <= 0.0
                && side(link.right, link.left, to) < 0.0
        };
        for _ in 0..=self.links() {
            if number == goal {
                return true;
            }
            let polygon = self.polygon(number);
            let Some(link) = polygon.links.iter().find(is_ahead) else { return false };
            leave(polygon, link);
            number = link.to;
        }
        false
    }
}
