//! The free places around one target.
//!
//! They are looked for beside where a chaser would stand, and then on rings around the target. The first ring is just
//! inside its reach, the next go inwards, and the rest outwards.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::each::Each;
use crate::geometry::{
    Point, Rect, Square, Squares, distance_squared, flat, floor, squared_apart, with_z, within,
};
use crate::terrain::{Escape, Terrain};

/// After this many rings in a row that walls take whole, there is taken to be no more room.
const MOST_RINGS_WALLED: u32 = 6;
/// Bounds the work for a spacing that is tiny beside the reach.
const MOST_IN_RING: f64 = 512.0;
/// How far around its own place one with a long reach looks first, in bodies.
const RINGS_BESIDE: u32 = 4;

/// One chaser, as it looks for a spot.
pub(super) struct Claimant<'a> {
    pub terrain: &'a Terrain,
    pub bounds: Rect,
    pub target: [f32; 3],
    pub facing: [f64; 2],
    pub size: f32,
    /// From the target's centre: the least that it likes, where it usually stops, and the end of its reach.
    pub least: f32,
    pub usual: f32,
    pub most: f32,
    pub leash: (Point, f32),
}

impl Claimant<'_> {
    fn apart(&self, place: [f32; 3]) -> f32 {
        squared_apart(place, self.target).sqrt()
    }

    /// With the height of the floor, if there is one; without ground, with its own.
    fn stand(&self, at: Point, z: f32) -> Option<[f32; 3]> {
        Some(with_z(at, if self.terrain.has_ground() { self.terrain.floor(at, z)? } else { z }))
    }

    fn sees_from(&self, place: [f32; 3]) -> bool {
        within(flat(place), self.leash.0, 0.99 * self.leash.1) && self.terrain.is_clear(place, self.target)
    }

    fn can_step(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        self.bounds.contains(flat(to))
            && !self.terrain.passage(self.size, from[2]).holds(flat(to))
            && self.sees_from(to)
            && self.terrain.is_straight(from, to, self.size)
    }

    /// A place further from its target, and still within reach.
    pub fn backed_off(&self, from: [f32; 3], is_free: impl Fn(Point) -> bool) -> Option<[f32; 3]> {
        let wanted = (self.least + 0.1 * self.least.min(self.most - self.least + 1.0)).min(self.usual);
        let escape = Escape {
            from,
            source: flat(self.target),
            facing: self.facing,
            length: wanted - self.apart(from),
            size: self.size,
            bounds: self.bounds,
        };
        self.terrain
            .way_away(&escape, |to| self.apart(to) <= self.most && is_free(flat(to)) && self.sees_from(to))
    }

    /// A place of a ring. At another height than the target's, it has to be nearer on the ground to be as near in space.
    fn drawn_in(&self, at: Point, radius: f32, z: f32) -> Option<[f32; 3]> {
        let mut place = self.stand(at, z)?;
        for _ in 0..3 {
            if radius > self.most || self.apart(place) <= radius.midpoint(self.most) {
                return Some(place);
            }
            let dz = place[2] - self.target[2];
            let share = (radius * radius - dz * dz).max(0.0).sqrt() / radius;
            place = self
                .stand([0, 1].each(|axis| self.target[axis] + (at[axis] - self.target[axis]) * share), z)?;
        }
        (self.apart(place) <= self.most).then_some(place)
    }
}

/// Kept between ticks for its memory alone.
#[derive(Default)]
pub(super) struct Room {
    taken: FxHashMap<Square, SmallVec<[Point; 4]>>,
    rings: Vec<Rings>,
}

/// How far the chasers of one reach have got through their rings.
#[derive(Default)]
struct Rings {
    /// None while it is not in use.
    reach: Option<[f32; 2]>,
    next: u32,
    radius: f32,
    /// Those of the latest ring that may be free and open.
    places: Vec<Point>,
    /// How many rings in a row have had no open place so far.
    walled: u32,
}

/// The room around one target.
pub(super) struct Circle<'a> {
    centre: Point,
    /// Between centres: the largest that any of its chasers needs; and that with room for the rounding of places.
    spacing: f32,
    pitch: f32,
    room: &'a mut Room,
}

impl<'a> Circle<'a> {
    pub fn new(centre: Point, spacing: f32, room: &'a mut Room) -> Self {
        room.taken.clear();
        for rings in &mut room.rings {
            rings.reach = None;
        }
        let pitch = spacing * 1.01 + 4.0 * f32::EPSILON * (centre[0].abs() + centre[1].abs() + 1.0);
        Self { centre, spacing, pitch, room }
    }

    fn square(&self, at: Point) -> Square {
        [0, 1].each(|axis| floor(f64::from((at[axis] - self.centre[axis]) / self.pitch).clamp(-1e9, 1e9)))
    }

    /// A spot that is taken, and too near.
    fn in_the_way(&self, at: Point) -> Option<Point> {
        let around = Squares::spanning(self.square(at), self.square(at)).widened(1);
        let others = around.iter().filter_map(|square| self.room.taken.get(&square)).flatten();
        others.copied().find(|&other| distance_squared(other, at) < self.spacing * self.spacing)
    }

    pub fn is_free(&self, at: Point) -> bool {
        self.in_the_way(at).is_none()
    }

    pub fn take(&mut self, at: Point) {
        let square = self.square(at);
        self.room.taken.entry(square).or_default().push(at);
    }

    pub fn give_back(&mut self, at: Point) {
        let square = self.square(at);
        let taken = self.room.taken.entry(square).or_default();
        if let Some(index) = taken.iter().position(|&it| it == at) {
            taken.remove(index);
        }
    }

    /// The spot for one that would stand at `stop`, and whether it is a makeshift.
    pub fn nearest(&mut self, claimant: &Claimant, stop: [f32; 3]) -> ([f32; 3], bool) {
        let Some(other) = self.in_the_way(flat(stop)) else { return (stop, false) };
        if let Some(place) = self.beside(claimant, stop, other) {
            return (place, false);
        }
        self.on_rings(claimant, stop, f32::INFINITY).unwrap_or((stop, true))
    }

    /// A spot that is well worth leaving a makeshift for.
    pub fn better(&mut self, claimant: &Claimant, held: [f32; 3]) -> Option<([f32; 3], bool)> {
        let apart = claimant.apart(held);
        if apart <= claimant.most {
            // There was no room at all, so it shares its place.
            return Some(self.nearest(claimant, held));
        }
        self.on_rings(claimant, held, claimant.most.max(apart - self.spacing / 2.0))
    }

    /// The least step that clears the others, within reach.
    fn beside(&self, claimant: &Claimant, stop: [f32; 3], other: Point) -> Option<[f32; 3]> {
        let try_place = |at: Point| {
            if !self.is_free(at) {
                return None;
            }
            let place = claimant.stand(at, stop[2])?;
            let is_in_reach =
                (claimant.least.min(claimant.apart(stop))..=claimant.most).contains(&claimant.apart(place));
            (is_in_reach && claimant.can_step(stop, place)).then_some(place)
        };
        let apart = distance_squared(other, flat(stop)).sqrt();
        if apart > 0.0
            && let Some(place) =
                try_place([0, 1].each(|axis| other[axis] + (stop[axis] - other[axis]) * self.pitch / apart))
        {
            return Some(place);
        }
        // Around a short reach, the rings leave room for more.
        if claimant.most - claimant.least < 2.0 * self.pitch {
            return None;
        }
        (1..=RINGS_BESIDE)
            .flat_map(|ring| self.ring(flat(stop), ring as f32 * self.pitch))
            .find_map(try_place)
    }

    fn radius(&self, claimant: &Claimant, ring: u32) -> f32 {
        let inner_rings = ((claimant.usual - claimant.least) / self.pitch) as u32;
        if ring <= inner_rings {
            claimant.usual - ring as f32 * self.pitch
        } else {
            claimant.usual + (ring - inner_rings) as f32 * self.pitch
        }
    }

    fn ring(&self, centre: Point, radius: f32) -> impl Iterator<Item = Point> + use<> {
        let radius = f64::from(radius);
        let half = f64::from(self.pitch) / 2.0;
        let count = if radius > half {
            (std::f64::consts::PI / libm::asin(half / radius)).min(MOST_IN_RING) as u32
        } else {
            1
        };
        // A ring that holds few is tried at more angles, of which walls may leave only some.
        let tried = if count < 16 { 4 * count.max(2) } else { count };
        (0..tried).map(move |index| {
            let (sin, cos) = libm::sincos(std::f64::consts::TAU * f64::from(index) / f64::from(tried));
            [centre[0] + (radius * cos) as f32, centre[1] + (radius * sin) as f32]
        })
    }

    /// The free place nearest to `from` on the best ring that has one, if that is no wider than `widest`.
    fn on_rings(&mut self, claimant: &Claimant, from: [f32; 3], widest: f32) -> Option<([f32; 3], bool)> {
        let reach = Some([claimant.least, claimant.most]);
        let all = &mut self.room.rings;
        let index = all
            .iter()
            .position(|it| it.reach == reach)
            .or_else(|| all.iter().position(|it| it.reach.is_none()));
        let mut rings = index.map(|index| all.swap_remove(index)).unwrap_or_default();
        if rings.reach != reach {
            rings.places.clear();
            rings = Rings { reach, places: rings.places, ..Rings::default() };
        }
        let mut found = None;
        while found.is_none() && rings.radius <= widest {
            let places = &mut rings.places;
            let nearest =
                (0..places.len()).min_by_key(|&it| distance_squared(places[it], flat(from)).to_bits());
            match nearest {
                Some(index) if self.is_free(places[index]) => {
                    let place = claimant.drawn_in(places.swap_remove(index), rings.radius, from[2]);
                    found =
                        place.filter(|&place| self.is_free(flat(place)) && claimant.can_step(from, place));
                }
                Some(_) => {
                    places.retain(|&at| self.is_free(at));
                    rings.walled = 0;
                }
                None if rings.walled >= MOST_RINGS_WALLED => break,
                None => {
                    rings.radius = self.radius(claimant, rings.next);
                    places.extend(self.ring(self.centre, rings.radius));
                    rings.next += 1;
                    rings.walled += 1;
                }
            }
        }
        if found.is_some() {
            rings.walled = 0;
        }
        self.room.rings.push(rings);
        found.map(|place| (place, claimant.apart(place) > claimant.most))
    }
}
