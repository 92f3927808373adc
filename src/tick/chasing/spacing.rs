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
use crate::terrain::Obstacles;

/// After this many rings in a row that walls take whole, there is taken to be no more room.
const MOST_RINGS_WALLED: u32 = 6;
/// Bounds the work for a spacing that is tiny beside the reach.
const MOST_IN_RING: f64 = 512.0;

/// The room around one target.
struct Circle<'a> {
    obstacles: &'a Obstacles,
    bounds: crate::geometry::Rect,
    target: Point,
    /// The largest that any of its chasers has.
    spacing: f32,
    taken: FxHashMap<Square, SmallVec<[Point; 2]>>,
    /// By reach: the first ring that may have room, and those of its spots that had.
    open: FxHashMap<u32, (u32, Vec<Point>)>,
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
            && !walls.bars(place, self.target)
            && !self.obstacles.between(place, self.target)
    }

    fn is_free(&self, spot: Point) -> bool {
        let around = Squares::spanning(self.square(spot), self.square(spot)).widened(1);
        let mut others = around.iter().filter_map(|square| self.taken.get(&square)).flatten();
        others.all(|&other| {
            distance_squared(self.place(other), self.place(spot)) >= self.spacing * self.spacing
        })
    }

    fn take(&mut self, spot: Point) {
        self.taken.entry(self.square(spot)).or_default().push(spot);
    }

    fn radius(&self, reach: f32, ring: u32) -> f32 {
        let (first, pitch) = (0.95 * reach, self.pitch());
        let inner_rings = (first / pitch) as u32;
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
    fn best(&mut self, reach: f32, from: Point) -> Option<(f32, Point)> {
        let (mut next_ring, mut spots) = self.open.remove(&reach.to_bits()).unwrap_or_default();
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
        self.open.insert(reach.to_bits(), (next_ring, spots));
        found
    }
}

impl Scene<'_> {
    pub(super) fn find_spots(&mut self, chasers: &[Row]) {
        let spaced = chasers.iter().filter(|&&row| self.entities.profile(row).spacing > 0.0);
        let mut spaced: Vec<(Row, Row)> =
            spaced.filter_map(|&row| Some((self.fights.target_of(row)?, row))).collect();
        spaced.sort_unstable();
        spaced.chunk_by(|a, b| a.0 == b.0).for_each(|chasers| self.stand_around(chasers));
    }

    fn stand_around(&mut self, chasers: &[(Row, Row)]) {
        let Self { entities, obstacles, bounds, .. } = *self;
        let spacing = chasers.iter().map(|&(_, row)| entities.profile(row).spacing).fold(0.0, f32::max);
        let mut circle = Circle {
            obstacles,
            bounds,
            target: entities.at(chasers[0].0),
            spacing,
            taken: FxHashMap::default(),
            open: FxHashMap::default(),
        };
        for (_, row) in chasers {
            let Some(pursuit) = self.fights.chasers.get_mut(row).and_then(|it| it.pursuit.as_mut()) else {
                continue;
            };
            pursuit.spot = pursuit
                .spot
                .filter(|&spot| circle.is_free(spot) && circle.is_open(spot))
                .inspect(|&spot| circle.take(spot));
        }
        for &(_, row) in chasers {
            let Some(pursuit) = self.fights.chasers.get_mut(&row).and_then(|it| it.pursuit.as_mut()) else {
                continue;
            };
            let (reach, held) = (
                entities.profile(row).reach,
                pursuit.spot.map_or(f32::INFINITY, |spot| distance_squared(spot, [0.0; 2]).sqrt()),
            );
            if held > reach
                && let Some((_, spot)) = circle.best(reach, entities.at(row)).filter(|&(radius, _)| {
                    radius <= reach && held - radius > 1e-3 * spacing || radius + spacing / 2.0 < held
                })
            {
                circle.take(spot);
                pursuit.spot = Some(spot);
            }
        }
    }
}
