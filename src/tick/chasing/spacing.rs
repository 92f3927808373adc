//! Where the chasers of one target stand, so that they do not stand on one another.
//!
//! Each holds a *spot*: an offset from the target, on one of the rings around it. The first ring is just
//! inside its reach, the next go inwards, and the rest outwards. A spot is kept for as long as it is good
//! and no better ring has room, so once the target stands, everyone comes to rest.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Scene;
use crate::each::Each;
use crate::geometry::{Point, Square, Squares, distance_squared, flat, floor, with_z};
use crate::ids::Row;
use crate::rules::reach_of;
use crate::terrain::Terrain;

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
    terrain: &'a Terrain,
    bounds: crate::geometry::Rect,
    /// What the chasers [make for](Terrain::aim).
    target: [f32; 3],
    /// Where they get to, if there is no way to the target itself.
    shore: Option<[f32; 3]>,
    /// Between centres: the largest that any of its chasers needs.
    spacing: f32,
    /// Of the largest of their bodies.
    size: f32,
    room: &'a mut Room,
}

impl Circle<'_> {
    fn place(&self, [dx, dy]: Point) -> Point {
        [self.target[0] + dx, self.target[1] + dy]
    }

    fn square(&self, spot: Point) -> Square {
        spot.each(|along| floor(f64::from(along) / f64::from(self.pitch())))
    }

    /// The spacing, with room for the rounding of places.
    fn pitch(&self) -> f32 {
        self.spacing * 1.01 + 4.0 * f32::EPSILON * (self.target[0].abs() + self.target[1].abs() + 1.0)
    }

    /// With its height, if there is a floor there.
    fn stand(&self, spot: Point) -> Option<[f32; 3]> {
        let at = self.place(spot);
        let z = self.target[2];
        Some(with_z(at, if self.terrain.has_ground() { self.terrain.floor(at, z)? } else { z }))
    }

    /// From the target, in space.
    fn apart(&self, spot: Point) -> f32 {
        let dz = self.stand(spot).map_or(0.0, |place| place[2] - self.target[2]);
        (distance_squared(spot, [0.0; 2]) + dz * dz).sqrt()
    }

    /// On a slope, a spot has to be nearer on the ground to be as near in space.
    fn drawn_in(&self, mut spot: Point, radius: f32) -> Point {
        if self.terrain.has_ground() {
            for _ in 0..3 {
                let apart = self.apart(spot);
                if apart > radius {
                    spot = spot.each(|along| along * radius / apart);
                }
            }
        }
        spot
    }

    fn is_open(&self, spot: Point) -> bool {
        let terrain = self.terrain;
        let at = self.place(spot);
        let passage = terrain.passage(self.size);
        let is_in_the_clear = |place| match self.shore {
            Some(shore) if !terrain.has_own_routes() => passage.has_route(flat(shore), at),
            shore => terrain.is_straight(shore.unwrap_or(self.target), place, 0.0),
        };
        self.bounds.contains(at)
            && !passage.holds(at)
            && self
                .stand(spot)
                .is_some_and(|place| terrain.is_clear(place, self.target) && is_in_the_clear(place))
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
        let first = bodies + reach - (0.05 * reach).max(0.001 * bodies);
        let pitch = self.pitch();
        let inner_rings = ((first - bodies) / pitch) as u32;
        if ring <= inner_rings {
            first - ring as f32 * pitch
        } else {
            first + (ring - inner_rings) as f32 * pitch
        }
    }

    fn ring(&self, radius: f32) -> impl Iterator<Item = Point> + use<> {
        let radius = f64::from(radius);
        let half = f64::from(self.pitch()) / 2.0;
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

    /// The free spot nearest to `from`, on the best ring that has room.
    fn best(&mut self, reach: [f32; 2], from: Point) -> Option<Point> {
        let Room { rings, rings_in_use, .. } = &mut *self.room;
        let index = rings[..*rings_in_use].iter().position(|it| it.reach == reach).unwrap_or_else(|| {
            let fresh = crate::store::grown(rings, *rings_in_use);
            fresh.spots.clear();
            fresh.next = 0;
            *rings_in_use += 1;
            *rings_in_use - 1
        });
        let Rings { next: mut next_ring, mut spots, .. } = std::mem::take(&mut rings[index]);
        let mut walled = 0;
        let found = loop {
            let nearest = (0..spots.len())
                .min_by_key(|&index| distance_squared(self.place(spots[index]), from).to_bits());
            match nearest {
                Some(index) if self.is_free(spots[index]) => break Some(spots[index]),
                Some(_) => spots.retain(|&spot| self.is_free(spot)),
                None if walled == MOST_RINGS_WALLED || next_ring == u32::MAX => {
                    next_ring = u32::MAX;
                    break None;
                }
                None => {
                    let radius = self.radius(reach, next_ring);
                    let most = if radius <= reach[0] + reach[1] { radius } else { f32::INFINITY };
                    let is_good = |&spot: &Point| {
                        self.is_open(spot) && (!self.terrain.has_ground() || self.apart(spot) <= most * 1.02)
                    };
                    spots.extend(self.ring(radius).map(|spot| self.drawn_in(spot, most)).filter(is_good));
                    next_ring += 1;
                    walled = if spots.is_empty() { walled + 1 } else { 0 };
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
        for chasers in spaced.chunk_by(|a, b| a.0 == b.0) {
            self.stand_around(chasers, room);
        }
    }

    fn stand_around(&mut self, chasers: &[(Row, Row)], room: &mut Room) {
        let entities = self.entities;
        let terrain = self.chase.terrain;
        let bounds = self.bounds;
        let needs =
            chasers.iter().map(|&(_, row)| entities.profile(row)).map(|it| it.spacing + 2.0 * it.size);
        let spacing = needs.fold(0.0, f32::max);
        let pair = (chasers[0].1, chasers[0].0);
        let first = entities.point(pair.0);
        let target = terrain.aim(entities.point(pair.1), self.chase.reach(pair));
        room.taken.clear();
        room.rings_in_use = 0;
        let size = chasers.iter().map(|&(_, row)| entities.profile(row).size).fold(0.0, f32::max);
        let shore = if terrain.has_own_routes() {
            self.chase.approach(pair)
        } else {
            Some(first).filter(|&first| !terrain.passage(size).has_route(flat(first), flat(target)))
        };
        let mut circle = Circle { terrain, bounds, target, shore, spacing, size, room };
        for (_, row) in chasers {
            let Some(pursuit) = self.fights.chasers.get_mut(row).and_then(|it| it.pursuit.as_mut()) else {
                continue;
            };
            match pursuit.spot {
                Some(spot) if circle.is_free(spot) && circle.is_open(spot) => circle.take(spot),
                _ => pursuit.spot = None,
            }
        }
        for &(target, row) in chasers {
            let Some(pursuit) = self.fights.chasers.get_mut(&row).and_then(|it| it.pursuit.as_mut()) else {
                continue;
            };
            let reach = self.chase.reach((row, target));
            let held = pursuit.spot.map_or(f32::INFINITY, |spot| circle.apart(spot));
            if held > reach
                && let Some(spot) =
                    circle.best(reach_of(entities, (row, target)), entities.at(row)).filter(|&spot| {
                        let apart = circle.apart(spot);
                        apart <= reach && held - apart > 1e-3 * spacing || apart + spacing / 2.0 < held
                    })
            {
                circle.take(spot);
                pursuit.spot = Some(spot);
            }
        }
    }
}
