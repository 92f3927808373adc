//! Which wanderers have [company](crate::rules::rest), and which of those that rest have just got some.
//!
//! Invariant: once it has [followed](Company::follow) the lookers, every resting wanderer that has company has been
//! woken. So nobody polls, and a map without players costs nothing.

use super::circles::{Circle, CircleGrid};
use crate::geometry::Point;
use crate::ids::Row;
use crate::rules::{Disc, disc_of_looker, disc_of_wanderer, reach_of_looker, usual_reach};
use crate::state::{Duty, Map};
use crate::store::{BitSet, Paged, rows_in};

/// The side of a cell, in usual reaches.
const CELL: f32 = 3.0;

pub(crate) struct Company {
    lookers: CircleGrid,
    /// May hold some that no longer rest.
    resting: CircleGrid,
    all_lookers: BitSet,
    /// Of each looker: its reach, and the centre of its circle.
    filed: Paged<(f32, Point)>,
    /// Those that have got company, until they are taken.
    pub woken: Vec<Row>,
}

fn circle((centre, radius): Disc) -> Circle {
    Circle { centre, radius, z: 0.0, layers: 1 }
}

impl Company {
    /// A map that never rests, or has no wanderer, needs none.
    pub fn is_needed(map: &Map) -> bool {
        map.def.wake_radius != Some(f32::INFINITY) && !map.walkers.wanderers.is_empty()
    }

    pub fn new(map: &Map) -> Self {
        let side = CELL * usual_reach(&map.def).max(1.0);
        let mut company = Self {
            lookers: CircleGrid::new(side, None),
            resting: CircleGrid::new(side, None),
            all_lookers: BitSet::default(),
            filed: Paged::default(),
            woken: Vec::new(),
        };
        for row in map.walkers.resting.iter() {
            company.lay_to_rest(map, row);
        }
        for row in map.entities.present() {
            company.enrol(map, row);
        }
        company
    }

    /// Takes in who came, went or was edited in this tick.
    pub fn follow_edits(&mut self, map: &Map) {
        for row in map.entities.edited().iter() {
            self.enrol(map, row);
        }
    }

    /// Takes in where the lookers now stand.
    pub fn follow(&mut self, map: &Map) {
        for (index, moved) in map.entities.places.moved().words() {
            for row in rows_in(index, moved & self.all_lookers.word(index)) {
                let (reach, centre) = self.filed.value(row);
                let disc = disc_of_looker(map.entities.at(row), reach);
                if disc.0 != centre {
                    self.file(row, reach, disc);
                }
            }
        }
    }

    fn enrol(&mut self, map: &Map, row: Row) {
        if let Some(reach) = reach_of_looker(map, row) {
            self.all_lookers.insert(row);
            self.file(row, reach, disc_of_looker(map.entities.at(row), reach));
        } else if self.all_lookers.contains(row) {
            self.all_lookers.remove(row);
            self.lookers.remove(row);
        }
    }

    fn file(&mut self, row: Row, reach: f32, disc: Disc) {
        *self.filed.entry(row) = (reach, disc.0);
        self.lookers.insert(row, circle(disc));
        let first = self.woken.len();
        self.resting.any_meeting(&circle(disc), &mut |wanderer| {
            self.woken.push(wanderer);
            false
        });
        for &wanderer in &self.woken[first..] {
            self.resting.remove(wanderer);
        }
    }

    /// For a [wanderer's disc](disc_of_wanderer).
    #[inline]
    pub fn is_near(&self, disc: Disc) -> bool {
        self.lookers.any_meeting(&circle(disc), &mut |_| true)
    }

    pub fn lay_to_rest(&mut self, map: &Map, row: Row) {
        if let Some(&Duty::Wander { centre, radius, .. }) = map.walkers.get(row).map(|walker| &walker.duty) {
            let disc =
                disc_of_wanderer(&map.def, map.entities.profile(row), map.entities.at(row), (centre, radius));
            self.resting.insert(row, circle(disc));
        }
    }
}
