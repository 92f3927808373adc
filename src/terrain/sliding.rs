//! How far a body gets that heads straight for a place: up to what is in its way, and then along that.

use super::{Passage, Terrain};
use crate::each::Each;
use crate::geometry::{Point, Rect, distance, distance_squared, flat, lerp, squared_apart, with_z};

/// In tiles. Even a body without a size keeps this far from walls, so that it is never on an edge or between two corners.
const LEAST_SIZE: f32 = 1.0 / 32.0;
/// In tiles: how near to a wall a body is brought.
const CONTACT: f32 = 1.0 / 512.0;
/// A ground is followed in strides of half a stature, so that stairs are not mistaken for the floor under them. A
/// longer way is cut into this many.
const MOST_STRIDES: f32 = 64.0;

/// Where a body has got to, and how far it went on the ground.
#[derive(Clone, Copy)]
pub(crate) struct Slide {
    pub end: [f32; 3],
    pub way: f32,
}

/// The place itself, or as far towards it as `most`.
#[inline]
fn towards(from: Point, to: Point, most: f32) -> Point {
    if distance_squared(from, to) <= most * most {
        return to;
    }
    flat(lerp(with_z(from, 0.0), with_z(to, 0.0), f64::from(most) / distance(from, to)))
}

#[inline]
fn apart(one: Point, other: Point) -> f32 {
    distance_squared(one, other).sqrt()
}

impl Terrain {
    /// Whether a body is sure to get from the one place to the other, if there is no ground.
    #[inline(always)]
    pub fn is_open_between(&self, from: Point, to: Point, size: f32) -> bool {
        let walls = self.walking();
        let room = size + 2.0 * LEAST_SIZE * walls.tile_size as f32;
        let min = [0, 1].each(|axis| from[axis].min(to[axis]) - room);
        let max = [0, 1].each(|axis| from[axis].max(to[axis]) + room);
        self.walking_gates.is_empty() && (walls.is_empty() || !walls.any_near(Rect { min, max }))
    }

    /// Goes no further than `most`.
    #[inline]
    pub fn slide(&self, from: [f32; 3], to: Point, most: f32, size: f32) -> Slide {
        let goal = towards(flat(from), to, most);
        if self.walking().is_empty() && !self.has_ground() && self.walking_gates.is_empty() {
            return Slide { end: with_z(goal, from[2]), way: apart(flat(from), goal) };
        }
        let corners = self.corners_along_walls(from, goal, most, size);
        let mut slide = Slide { end: from, way: 0.0 };
        for corner in corners {
            if corner == flat(slide.end) {
                continue;
            }
            if self.has_own_routes() {
                self.stride_along_ground(&mut slide, corner, most);
            } else {
                slide.way += apart(flat(slide.end), corner);
                slide.end = self.standing_at(corner, slide.end[2]);
            }
        }
        slide
    }

    #[inline]
    fn standing_at(&self, at: Point, z: f32) -> [f32; 3] {
        with_z(at, self.floor(at, z).unwrap_or(z))
    }

    /// Where it has come out of a wall that it began in, where it meets one, and where it ends.
    #[inline]
    fn corners_along_walls(&self, from: [f32; 3], goal: Point, most: f32, size: f32) -> [Point; 3] {
        let tile = self.walking().tile_size as f32;
        let passage = self.passage(size.max(LEAST_SIZE * tile), from[2]);
        let mut start = flat(from);
        if !self.is_barred(&passage, start, goal, from[2]) {
            return [start, goal, goal];
        }
        let mut goal = goal;
        if passage.holds(start) {
            if self.has_own_routes() {
                // The ground knows the way out.
                return [start, goal, goal];
            }
            let exit = passage.open_place(start, start);
            let rest = most - apart(start, exit);
            if rest <= 0.0 || passage.holds(exit) {
                return [towards(start, exit, most); 3];
            }
            start = exit;
            goal = towards(exit, goal, rest);
        }

        let contact = self.furthest(&passage, start, goal, from[2]);
        let [along_x, along_y] = [[goal[0], contact[1]], [contact[0], goal[1]]]
            .each(|beside| self.furthest(&passage, contact, beside, from[2]));
        let is_x_further = distance_squared(contact, along_x) >= distance_squared(contact, along_y);
        [start, contact, if is_x_further { along_x } else { along_y }]
    }

    #[inline]
    fn is_barred(&self, passage: &Passage, from: Point, to: Point, z: f32) -> bool {
        // On hills a gate may begin above the height at which the way does.
        let is_gated = || {
            self.has_ground()
                && !self.has_own_routes()
                && self.is_gated(self.standing_at(from, z), self.standing_at(to, z))
        };
        !passage.solid.is_empty() && passage.bars(from, to) || !self.walking_gates.is_empty() && is_gated()
    }

    /// The last place on a line that the body gets to.
    fn furthest(&self, passage: &Passage, from: Point, to: Point, z: f32) -> Point {
        if from == to || !self.is_barred(passage, from, to, z) {
            return to;
        }
        let near_enough = CONTACT * passage.solid.tile_size as f32;
        // One that is pressed against a wall is the common case.
        let mut open = towards(from, to, 2.0 * near_enough);
        if self.is_barred(passage, from, open, z) {
            return from;
        }
        let mut shut = to;
        loop {
            let middle = [0, 1].each(|axis| open[axis].midpoint(shut[axis]));
            if apart(open, shut) <= near_enough || middle == open || middle == shut {
                return open;
            }
            if self.is_barred(passage, from, middle, z) {
                shut = middle;
            } else {
                open = middle;
            }
        }
    }

    /// Each stride follows the ground's own route to the nearest place that it has, which is along its edge.
    fn stride_along_ground(&self, slide: &mut Slide, to: Point, most: f32) {
        let start = flat(slide.end);
        let length = apart(start, to);
        let strides = (2.0 * length / self.stature()).ceil().clamp(1.0, MOST_STRIDES);
        let step = [0, 1].each(|axis| (to[axis] - start[axis]) / strides);
        let bounds = self.walking().outline(self.walking().tiles);
        for stride in 1..=strides as u32 {
            let here = slide.end;
            let is_within_a_stride = apart(flat(here), to) <= 1.001 * length / strides;
            let goal = if stride == strides as u32 && is_within_a_stride {
                to
            } else {
                bounds.clamp([here[0] + step[0], here[1] + step[1]])
            };
            let left = (most - slide.way).min(1.001 * apart(flat(here), goal));
            self.stride(slide, goal, left);
            if slide.end == here {
                return;
            }
        }
    }

    fn stride(&self, slide: &mut Slide, goal: Point, mut left: f32) {
        let here = slide.end;
        let is_in_a_step = |z: f32| (z - here[2]).abs() <= self.stature().max(2.0 * left);
        let goal = with_z(goal, self.floor(goal, here[2]).filter(|&z| is_in_a_step(z)).unwrap_or(here[2]));
        // One that has been put in the air, or off the edge, has further to go.
        let is_off = self.is_off_floor(here);
        let leeway = if is_off { 8.0 * self.stature() } else { self.stature() / 1024.0 };
        let reach = squared_apart(here, goal).sqrt() + leeway;
        let will_do = |end: [f32; 3]| is_off || is_in_a_step(end[2]);
        let Some(corners) = self.route_ending_where(here, goal, reach, 2.0 * reach, &will_do) else { return };
        for corner in corners {
            if corner.is_link || left <= 0.0 {
                return;
            }
            let next = corner.goal.or_at(slide.end[2]);
            let length = apart(flat(slide.end), flat(next));
            if length > left {
                let [x, y, z] = lerp(slide.end, next, f64::from(left / length));
                let floor = self.floor([x, y], z).filter(|floor| (floor - z).abs() <= self.stature());
                *slide = Slide { end: [x, y, floor.unwrap_or(z)], way: slide.way + left };
                return;
            }
            *slide = Slide { end: next, way: slide.way + length };
            left -= length;
        }
    }
}
