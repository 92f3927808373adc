//! Where the chasers of one target stand, so that they do not stand on one another.
//!
//! Each holds a *spot*: an offset from the target, on one of the rings around it. The first ring is just
//! inside its reach, the next go inwards, and the rest outwards. A spot is kept for as long as it is good
//! and no better ring has room, so once the target stands, everyone comes to rest.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Scene;
use crate::geometry::{Point, Square, Squares, distance_squared, floor};
use crate::ids::Row;
use crate::rules::reach_of;
use crate::terrain::Obstacles;

/// After this many rings in a row that walls take whole, there is taken to be no more room.
const MOST_RINGS_WALLED: u32 = 6;
/// Bounds the work for a spacing that is tiny beside the reach.
const MOST_IN_RING: f64 = 512.0;

#[derive(Default)]
pub(super) struct Scratch {
    /// Each a target and a chaser, in order.
    spaced: Vec<(Row, Row)>,
    room: Room,
}

#[derive(Default)]
struct Room {
    taken: FxHashMap<Square, SmallVec<[Point; 4]>>,
    /// For each of the reaches that have been asked about.
    rings: Vec<Rings>,
    rings_in_use: usize,
}

/// The first ring that may have room, and those of its spots that had.
#[derive(Default)]
struct Rings {
    reach: [f32; 2],
    next: u32,
    spots: Vec<Point>,
}

/// The room around one target.
struct Circle<'a> {
    obstacles: &'a Obstacles,
    bounds: crate::geometry::Rect,
    target: Point,
    /// Where a chaser stands, if there is no way from there to the target itself.
    shore: Option<Point>,
    /// Between centres: the largest that any of its chasers needs.
    spacing: f32,
    room: &'a mut Room,
}

impl Circle<'_> {
    fn place(&self, [dx, dy]: Point) -> Point {
        [self.target[0] + dx, self.target[1] + dy]
    }

    fn square(&self, spot: Point) -> Square {
        spot.map(|along| floor(f64::from(along) / f64::from(self.pitch())))
    }

    /// The spacing, with room for the rounding of places.
    fn pitch(&self) -> f32 {
        self.spacing * 1.01 + 4.0 * f32::EPSILON * (self.target[0].abs() + self.target[1].abs() + 1.0)
    }

    fn is_open(&self, spot: Point) -> bool {
        let (place, walls) = (self.place(spot), self.obstacles.walking());
        self.bounds.contains(place)
            && !walls.holds(place)
            && self.shore.map_or_else(
                || !walls.bars(place, self.target),
                |shore| self.obstacles.has_route(shore, place),
            )
            && !self.obstacles.sight().between(place, self.target)
    }

    fn is_free(&self, spot: Point) -> bool {
        let around = Squares::spanning(self.square(spot), self.square(spot)).widened(1);
        let mut others = around.iter().filter_map(|square| self.room.taken.get(&square)).flatten();
        others.all(|&other| {
            distance_squared(self.place(other), self.place(spot)) >= self.spacing * self.spacing
        })
    }

    fn take(&mut self, spot: Point) {
        let square = self.square(spot);
        self.room.taken.entry(square).or_default().push(spot);
    }

    fn radius(&self, [bodies, reach]: [f32; 2], ring: u32) -> f32 {
        let (first, pitch) = (bodies + reach - (0.05 * reach).max(0.001 * bodies), self.pitch());
        let inner_rings = ((first - bodies) / pitch) as u32;
        if ring <= inner_rings {
            first - ring as f32 * pitch
        } else {
            first + (ring - inner_rings) as f32 * pitch
        }
    }

    fn ring(&self, radius: f32) -> impl Iterator<Item = Point> + use<> {
        let (radius, half) = (f64::from(radius), f64::from(self.pitch()) / 2.0);
        let count = if radius > half {
            (std::f64::consts::PI / libm::asin(half / radius)).min(MOST_IN_RING) as u32
        } else {
            1
        };
        // A ring that holds few is tried at more angles, of which walls may leave only some.
        let tried = if count < 16 { 4 * count.max(2) } else { count };
        (0..tried).map(move |index| {
            let (sin, cos) = libm::sincos(std::f64::consts::TAU * f64::from(index) / f64::from(tried));
            [(radius * cos) as f32, (radius * sin) as f32]
        })
    }

    /// The radius of the best ring that has room, and its free spot nearest to `from`.
    fn best(&mut self, reach: [f32; 2], from: Point) -> Option<(f32, Point)> {
        let Room { rings, rings_in_use, .. } = &mut *self.room;
        let index = rings[..*rings_in_use].iter().position(|it| it.reach == reach).unwrap_or_else(|| {
            let fresh = crate::store::grown(rings, *rings_in_use);
            fresh.spots.clear();
            (fresh.next, *rings_in_use) = (0, *rings_in_use + 1);
            *rings_in_use - 1
        });
        let Rings { next: mut next_ring, mut spots, .. } = std::mem::take(&mut rings[index]);
        let mut walled = 0;
        let found = loop {
            let nearest = (0..spots.len())
                .min_by_key(|&index| distance_squared(self.place(spots[index]), from).to_bits());
            match nearest {
                Some(index) if self.is_free(spots[index]) => {
                    break Some((self.radius(reach, next_ring - 1), spots[index]));
                }
                Some(_) => spots.retain(|&spot| self.is_free(spot)),
                None if walled == MOST_RINGS_WALLED || next_ring == u32::MAX => {
                    next_ring = u32::MAX;
                    break None;
                }
                None => {
                    spots.extend(self.ring(self.radius(reach, next_ring)).filter(|&spot| self.is_open(spot)));
                    (next_ring, walled) = (next_ring + 1, if spots.is_empty() { walled + 1 } else { 0 });
                }
            }
        };
        self.room.rings[index] = Rings { reach, next: next_ring, spots };
        found
    }
}

impl Scene<'_, '_> {
    pub(super) fn find_spots(&mut self, chasers: &[Row], Scratch { spaced, room }: &mut Scratch) {
        let chasers = chasers.iter().filter(|&&row| self.entities.profile(row).spacing > 0.0);
        spaced.clear();
        spaced.extend(chasers.filter_map(|&row| Some((self.fights.target_of(row)?, row))));
        spaced.sort_unstable();
        spaced.chunk_by(|a, b| a.0 == b.0).for_each(|chasers| self.stand_around(chasers, room));
    }

    fn stand_around(&mut self, chasers: &[(Row, Row)], room: &mut Room) {
        let (entities, obstacles, bounds) = (self.entities, self.chase.obstacles, self.bounds);
        let needs =
            chasers.iter().map(|&(_, row)| entities.profile(row)).map(|it| it.spacing + 2.0 * it.size);
        let (spacing, [target, first]) =
            (needs.fold(0.0, f32::max), [chasers[0].0, chasers[0].1].map(|row| entities.at(row)));
        room.taken.clear();
        room.rings_in_use = 0;
        let shore = Some(first).filter(|&first| !obstacles.has_route(first, target));
        let mut circle = Circle { obstacles, bounds, target, shore, spacing, room };
        for (_, row) in chasers {
            let Some(pursuit) = self.fights.chasers.get_mut(row).and_then(|it| it.pursuit.as_mut()) else {
                continue;
            };
            pursuit.spot = pursuit
                .spot
                .filter(|&spot| circle.is_free(spot) && circle.is_open(spot))
                .inspect(|&spot| circle.take(spot));
        }
        for &(target, row) in chasers {
            let Some(pursuit) = self.fights.chasers.get_mut(&row).and_then(|it| it.pursuit.as_mut()) else {
                continue;
            };
            let (reach, held) = (
                self.chase.reach((row, target)),
                pursuit.spot.map_or(f32::INFINITY, |spot| distance_squared(spot, [0.0; 2]).sqrt()),
            );
            if held > reach
                && let Some((_, spot)) =
                    circle.best(reach_of(entities, (row, target)), entities.at(row)).filter(|&(radius, _)| {
                        radius <= reach && held - radius > 1e-3 * spacing || radius + spacing / 2.0 < held
                    })
            {
                circle.take(spot);
                pursuit.spot = Some(spot);
            }
        }
    }
}
