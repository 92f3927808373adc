//! The rings around a region and its holes, each with the region on its left.
//!
//! Where the floor goes on in another region, a ring follows the edges of the cells. Elsewhere its corners lie between the
//! centres of a kept cell and of its neighbour, at the agent's radius from the wall. So no ring crosses any.

use rustc_hash::FxHashSet;

use super::clearance::Clearance;
use super::floors::Floor;
use super::regions::Region;
use super::tile::{WAYS, centre};
use crate::plane::Place;

/// In cells: how far a ring may be moved to straighten it; and how far in a narrow gap.
const LEEWAY: f32 = 0.35;
const LEEWAY_IN_GAP: f32 = 0.1;

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub place: Place,
    /// It is 0 at each end of a border with another region.
    pub leeway: f32,
}

/// A floor, and one of the `WAYS` in which the region ends.
type Side = (usize, usize);

pub(super) struct Tracer<'a> {
    pub floors: &'a [Floor],
    pub clearances: &'a [Clearance],
    pub region: &'a Region,
    pub radius: f32,
}

impl Tracer<'_> {
    fn kept_step(&self, (number, way): Side) -> Option<usize> {
        self.floors[number].step(way).filter(|&next| self.clearances[next].is_kept)
    }

    fn inner_step(&self, side: Side) -> Option<usize> {
        self.kept_step(side).filter(|&next| self.region.surrounds(&self.floors[next]))
    }

    fn next_side(&self, (mut number, way): Side) -> Side {
        let mut way = (way + 1) % 4;
        while let Some(next) = self.inner_step((number, way)) {
            number = next;
            way = (way + 3) % 4;
        }
        (number, way)
    }

    /// How far from the cell's centre the ring passes.
    fn extent(&self, side @ (number, way): Side) -> f32 {
        if self.kept_step(side).is_some() {
            return 0.5;
        }
        let Some(next) = self.floors[number].step(way) else { return 0.4 };
        let ours = self.clearances[number];
        let fall = (ours.distance - self.clearances[next].distance).max(f32::EPSILON);
        let least = if ours.is_in_gap { 0.25 } else { 0.05 };
        ((ours.distance - self.radius) / fall).clamp(least, 0.9)
    }

    fn corners(&self, sides: &[Side]) -> Vec<Corner> {
        let mut corners: Vec<Corner> = Vec::new();
        for (index, &side @ (number, way)) in sides.iter().enumerate() {
            let floor = &self.floors[number];
            let [x, y, _] = centre(floor.cell as usize);
            let extent = self.extent(side);
            let [x, y] = [x + extent * WAYS[way][0], y + extent * WAYS[way][1]];
            if self.kept_step(side).is_none() {
                let leeway = if self.clearances[number].is_in_gap { LEEWAY_IN_GAP } else { LEEWAY };
                corners.push(Corner { place: [x, y, floor.top], leeway });
                continue;
            }
            let before = sides[(index + sides.len() - 1) % sides.len()];
            let after = sides[(index + 1) % sides.len()];
            for (other, towards) in [(before, (way + 3) % 4), (after, (way + 1) % 4)] {
                if other.1 == way && self.kept_step(other).is_some() {
                    continue;
                }
                // A border ends in line with the wall that it meets.
                let along = if other == (number, towards) { self.extent(other) } else { 0.5 };
                let place = [x + along * WAYS[towards][0], y + along * WAYS[towards][1], floor.top];
                corners.push(Corner { place, leeway: 0.0 });
            }
        }
        let is_same = |one: &Corner, other: &Corner| one.place[..2] == other.place[..2];
        corners.dedup_by(|one, other| is_same(one, other));
        if corners.len() > 1 && is_same(&corners[0], &corners[corners.len() - 1]) {
            corners.pop();
        }
        corners
    }

    pub fn rings(&self) -> Vec<Vec<Corner>> {
        let mut rings = Vec::new();
        let mut traced = FxHashSet::default();
        for &number in &self.region.floors {
            for way in 0..4 {
                let mut side = (number, way);
                if self.inner_step(side).is_some() || traced.contains(&side) {
                    continue;
                }
                let mut sides = Vec::new();
                while traced.insert(side) {
                    sides.push(side);
                    side = self.next_side(side);
                }
                rings.push(self.corners(&sides));
            }
        }
        rings
    }
}
