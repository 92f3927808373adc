//! The questions in space: how high is the floor, is the line clear, and where can a walker get to?
//!
//! The tiles answer first, and then the map's ground if it has one. Places here have their height last.

use std::cell::{Cell, RefCell};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::gates::Gate;
use super::lines::TracedLines;
use super::{Corner, Ground, RouteQuery, SharedGround, Terrain};
use crate::each::Each;
use crate::geometry::{Goal, Point, distance_squared, flat, squared_apart, with_z};
use crate::pose::Up;

pub(crate) const USUAL_EYE_HEIGHT: f32 = 1.6;
/// In statures: how far above a floor a target counts as jumping, and how near to its goal a walk must end.
const JUMP: f32 = 1.25;
const ARRIVAL: f32 = 0.1;

/// What any question to a ground costs in steps, and each corner of its answer; and what it costs to find no route, if the
/// ground does not say.
const STEPS_FOR_CORNER: u32 = 4;
const STEPS_FOR_NO_ROUTE: u32 = 128;

/// A ground, as one map uses it.
pub(super) struct Surface {
    ground: SharedGround,
    up: Up,
    eye_height: f32,
    has_routes: bool,
    lines: TracedLines,
    /// What its routes have cost since that was last taken.
    steps: AtomicU64,
    /// What bars walking, as the ground is told of it.
    pub walls: OnceLock<Boxes>,
}

/// Areas, and the heights of each.
type Boxes = (Vec<[f32; 4]>, Vec<[f32; 2]>);

impl Surface {
    pub fn new(ground: SharedGround, up: Up, eye_height: f32, has_routes: bool) -> Self {
        let up = ground.0.up().unwrap_or(up);
        Self {
            ground,
            up,
            eye_height,
            has_routes,
            lines: TracedLines::default(),
            steps: AtomicU64::new(0),
            walls: OnceLock::new(),
        }
    }

    /// In a fixed order, so that the answer is the same both ways.
    fn eyes(&self, one: [f32; 3], other: [f32; 3]) -> [[f32; 3]; 2] {
        let ends = if one <= other { [one, other] } else { [other, one] };
        ends.each(|[x, y, z]| self.up.reorder([x, y, z + self.eye_height]))
    }
}

impl Terrain {
    #[inline(always)]
    pub fn has_ground(&self) -> bool {
        self.surface.is_some()
    }

    pub fn ground(&self) -> Option<&dyn Ground> {
        Some(&*self.surface.as_ref()?.ground.0)
    }

    /// Whether routes are the ground's to find, and do not lead over tiles.
    #[inline]
    pub fn has_own_routes(&self) -> bool {
        self.surface.as_ref().is_some_and(|surface| surface.has_routes)
    }

    /// The size of a walker, by which every tolerance on a ground goes.
    pub fn stature(&self) -> f32 {
        self.surface
            .as_ref()
            .map(|it| it.eye_height)
            .filter(|&height| height > 0.0)
            .unwrap_or(USUAL_EYE_HEIGHT)
    }

    /// The ends of the line that the ground is asked about.
    pub fn eyes(&self, one: [f32; 3], other: [f32; 3]) -> Option<[[f32; 3]; 2]> {
        Some(self.surface.as_ref()?.eyes(one, other))
    }

    /// Whether neither a wall, a screen nor the ground is between two who stand at these places.
    #[inline(always)]
    pub fn is_clear(&self, one: [f32; 3], other: [f32; 3]) -> bool {
        !self.sight().between(flat(one), flat(other))
            && (self.has_only_tiles() || self.is_clear_in_space(one, other))
    }

    /// Whether nothing else can bar sight.
    #[inline(always)]
    pub fn has_only_tiles(&self) -> bool {
        !self.has_ground() && self.sight_gates.is_empty()
    }

    /// The same for a line between two points themselves.
    pub(super) fn is_line_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        let is_over_ground = |it: &Surface| it.ground.0.is_clear(it.up.reorder(from), it.up.reorder(to));
        !self.sight().between(flat(from), flat(to))
            && self.sight_gates.in_the_way(from, to, 0.0).is_none()
            && self.surface.as_deref().is_none_or(is_over_ground)
    }

    /// How far above the floor lines of sight run.
    pub fn eye_height(&self) -> f32 {
        self.surface.as_ref().map_or(0.0, |surface| surface.eye_height)
    }

    /// How far above its feet a gate still bars a walker.
    pub(super) fn body_height(&self) -> f32 {
        if self.has_ground() { self.stature() } else { 0.0 }
    }

    /// A gate that is between the eyes of two who stand at these places.
    pub fn gate_between(&self, one: [f32; 3], other: [f32; 3]) -> Option<&Gate> {
        let [one, other] = [one, other].each(|[x, y, z]| [x, y, z + self.eye_height()]);
        self.sight_gates.in_the_way(one, other, 0.0)
    }

    /// Whether a gate is in the way of a walker, but for one that it is already in.
    pub fn is_gated(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        let gates = &self.walking_gates;
        let height = self.body_height();
        !gates.is_empty()
            && gates.in_the_way(from, to, height).is_some_and(|gate| !gates.holds(gate, from, height))
    }

    /// What bars walking, as a ground is told of it.
    fn barred_boxes(&self) -> Boxes {
        let tiles = self.walking();
        let mut areas = Vec::from_iter(tiles.rectangles().into_iter().map(|it| tiles.outline(it).corners()));
        let mut heights = vec![[f32::NEG_INFINITY, f32::INFINITY]; areas.len()];
        for gate in &self.walking_gates.all {
            areas.push(tiles.outline(gate.tiles).corners());
            heights.push([gate.z_range[0] - self.body_height(), gate.z_range[1]]);
        }
        (areas, heights)
    }

    /// The same, of only the gates and the ground.
    pub fn is_clear_in_space(&self, one: [f32; 3], other: [f32; 3]) -> bool {
        if !self.sight_gates.is_empty() && self.gate_between(one, other).is_some() {
            return false;
        }
        let Some(surface) = &self.surface else { return true };
        let ends @ [from, to] = surface.eyes(one, other);
        // Hills are traced in less time than a line is looked up.
        if !surface.has_routes {
            return one == other || surface.ground.0.is_clear(from, to);
        }
        one == other || surface.lines.is_clear(ends, || surface.ground.0.is_clear(from, to))
    }

    /// An answer that is no coordinate counts as none.
    pub fn floor(&self, at: Point, near: f32) -> Option<f32> {
        self.ground()?.height(at, near).filter(|height| height.abs() <= crate::limits::MAX_COORDINATE)
    }

    /// Like [`floor`](Self::floor), but it also finds that of one who stands just off its edge, as beside a wall.
    pub fn floor_beside(&self, at: Point, near: f32) -> Option<f32> {
        let exact = self.floor(at, near);
        let stature = self.stature();
        if !self.has_own_routes() || exact.is_some_and(|height| (height - near).abs() <= stature) {
            return exact;
        }
        let is_better = |height: &f32| {
            exact.is_none_or(|exact| {
                (height - exact).abs() > 2.0 * stature && (height - near).abs() < (exact - near).abs()
            })
        };
        let around = |radius: f32| {
            let ways = [
                [1.0, 0.0],
                [0.0, 1.0],
                [-1.0, 0.0],
                [0.0, -1.0],
                [0.7, 0.7],
                [-0.7, 0.7],
                [-0.7, -0.7],
                [0.7, -0.7],
            ];
            let heights = ways
                .into_iter()
                .filter_map(|[dx, dy]| self.floor([at[0] + dx * radius, at[1] + dy * radius], near));
            heights.filter(is_better).min_by_key(|height| (height - near).abs().to_bits())
        };
        around(stature / 2.0).or_else(|| around(stature)).or(exact)
    }

    /// Whether it is in the air or off the edge of a ground that has routes, so that it first needs one to the floor.
    pub fn is_off_floor(&self, point: [f32; 3]) -> bool {
        let is_underfoot = |z: f32| (z - point[2]).abs() <= self.stature();
        self.has_own_routes() && !self.floor(flat(point), point[2]).is_some_and(is_underfoot)
    }

    /// The same, but for one that only grazes the floor's edge.
    pub fn is_in_the_air(&self, point: [f32; 3]) -> bool {
        let is_underfoot = |z: f32| (z - point[2]).abs() <= self.stature();
        self.has_own_routes() && !self.floor_beside(flat(point), point[2]).is_some_and(is_underfoot)
    }

    /// What a chaser makes for: its target; or the floor under one that has jumped out of its reach.
    pub fn aim(&self, target: [f32; 3], reach: f32) -> [f32; 3] {
        let has_jumped =
            |floor: &f32| (0.7 * reach..=JUMP * self.stature()).contains(&(target[2] - floor).abs());
        let floor = self.has_ground().then(|| self.floor_beside(flat(target), target[2])).flatten();
        floor.filter(has_jumped).map_or(target, |floor| with_z(flat(target), floor))
    }

    /// A goal on its floor, and how near to it a route has to end. Without a height, it is the floor nearest to `z`.
    pub fn landing(&self, goal: Goal, z: f32) -> ([f32; 3], f32) {
        let near = goal.z.unwrap_or(z);
        let floor = self.floor_beside(goal.at, near);
        let is_on_floor = floor.is_some() && floor == self.floor(goal.at, near);
        (with_z(goal.at, floor.unwrap_or(near)), self.stature() * if is_on_floor { ARRIVAL } else { 1.0 })
    }

    /// Whether one who stands at a height is on the floor of a goal, as far as the goal names one.
    pub fn is_on_floor_of(&self, goal: Goal, z: f32) -> bool {
        let (Some(named), true) = (goal.z, self.has_own_routes()) else { return true };
        let ([.., floor], _) = self.landing(goal, named);
        (floor - named).abs() <= self.stature() && (floor - z).abs() <= self.stature() / 2.0
    }

    /// Whether one who stands at `place` has `goal` within reach, along a clear line.
    pub(super) fn will_do(&self, place: [f32; 3], goal: [f32; 3], reach: f32) -> bool {
        squared_apart(place, goal) <= reach * reach && self.is_clear(place, goal)
    }

    /// The ground's route, if that keeps to the map, crosses no wall, and ends near enough.
    pub fn route_on_ground(
        &self,
        from: [f32; 3],
        to: [f32; 3],
        reach: f32,
        longest: f32,
    ) -> Option<Vec<Corner>> {
        self.route_ending_where(from, to, reach, longest, &|end| self.will_do(end, to, reach))
    }

    /// The same, with another judge of its end.
    pub(super) fn route_ending_where(
        &self,
        from: [f32; 3],
        to: [f32; 3],
        reach: f32,
        longest: f32,
        will_do: &dyn Fn([f32; 3]) -> bool,
    ) -> Option<Vec<Corner>> {
        let Surface { ground, up, walls, steps, .. } = &**self.surface.as_ref()?;
        let tiles = self.walking();
        let (walls, wall_heights) = walls.get_or_init(|| self.barred_boxes());
        let accepts = |end| will_do(up.reorder(end));
        let query = RouteQuery {
            from: up.reorder(from),
            to: up.reorder(to),
            reach,
            walls,
            wall_heights,
            longest,
            accepts: &accepts,
            steps: Cell::new(0),
            links: RefCell::default(),
        };
        let corners = ground.0.route(&query);
        let for_answer = match &corners {
            Some(corners) => STEPS_FOR_CORNER.saturating_mul(corners.len() as u32 + 1),
            None if query.steps.get() == 0 => STEPS_FOR_NO_ROUTE,
            None => STEPS_FOR_CORNER,
        };
        steps.fetch_add(u64::from(query.steps.get()) + u64::from(for_answer), Ordering::Relaxed);
        let mut corners = corners?;
        let mut last = from;
        let bounds = tiles.outline(tiles.tiles);
        for corner in &mut corners {
            *corner = up.reorder(*corner);
            let is_sound = bounds.contains(flat(*corner)) && corner[2].abs() <= crate::limits::MAX_COORDINATE;
            // One that a door has shut on may leave it.
            let may_leave = || {
                let from = flat(from);
                let to = flat(*corner);
                let solid = || self.walls_around(from, distance_squared(from, to).sqrt());
                flat(last) == from && tiles.holds(from) && !solid().bars(from, to)
            };
            if !is_sound
                || tiles.holds(flat(*corner))
                || tiles.bars(flat(last), flat(*corner)) && !may_leave()
                || self.is_gated(last, *corner)
            {
                return None;
            }
            last = *corner;
        }
        if corners.is_empty() {
            corners.push(from);
        }
        let links = query.links.take();
        let marked =
            (0..).zip(corners).map(|(index, it)| Corner { goal: it.into(), is_link: links.contains(&index) });
        will_do(last).then(|| marked.collect())
    }

    /// What the ground's routes have cost since this was last asked.
    pub fn take_route_steps(&self) -> u64 {
        self.surface.as_ref().map_or(0, |surface| surface.steps.swap(0, Ordering::Relaxed))
    }

    /// Whether a walker of this size can go straight there.
    pub fn is_straight(&self, from: [f32; 3], to: [f32; 3], size: f32) -> bool {
        if self.passage(size, from[2]).bars(flat(from), flat(to)) {
            return false;
        }
        if !self.has_own_routes() {
            return true;
        }
        let length = |one, other| distance_squared(flat(one), flat(other)).sqrt();
        let longest = length(from, to) * 1.0001 + 1e-4;
        let Some(corners) = self.route_on_ground(from, to, ARRIVAL * self.stature(), longest) else {
            return false;
        };
        let mut way = 0.0;
        let mut last = from;
        for Corner { goal, is_link } in corners {
            if is_link {
                return false;
            }
            way += length(last, goal.or_at(0.0));
            last = goal.or_at(0.0);
        }
        way <= longest
    }

    /// Where a walker has to go to have a target within reach and in sight: to the target if it can, and else to the
    /// nearest place that it can get to.
    pub fn approach(&self, from: [f32; 3], aim: [f32; 3], reach: f32, size: f32) -> Option<[f32; 3]> {
        if self.has_own_routes() {
            return Some(self.route_on_ground(from, aim, reach, f32::INFINITY)?.pop()?.goal.or_at(aim[2]));
        }
        let stand = |at| with_z(at, self.floor(at, aim[2]).unwrap_or(aim[2]));
        let will_do = |at| self.has_only_tiles() || self.will_do(stand(at), aim, reach);
        self.passage(size, from[2]).approach(flat(from), flat(aim), reach, will_do).map(stand)
    }

    /// Starts loading the walls and the floor around a place.
    #[inline]
    pub fn prefetch(&self, at: Point) {
        let walls = self.walking();
        if !walls.is_empty() {
            walls.bits.prefetch(walls.in_tiles(at).each(|along| along as i32));
        }
        if let Some(ground) = self.ground() {
            ground.prefetch(at);
        }
    }

    /// Forgets all that the ground has said.
    pub fn note_ground_changed(&mut self) {
        for surface in self.surface.iter_mut() {
            surface.lines = TracedLines::default();
        }
        self.walking.as_deref_mut().unwrap_or(&mut self.sight).version += 1;
        self.redo_storeys(self.sight.tiles);
    }

    pub fn shared_ground(&self) -> Option<&SharedGround> {
        Some(&self.surface.as_ref()?.ground)
    }

    /// Has the ground say again all that a restored engine would need of it.
    pub fn ask_ground_afresh(&mut self) {
        if let Some(surface) = &mut self.surface {
            surface.ground.0.tile_barriers();
            surface.lines = TracedLines::default();
        }
        self.redo_storeys(self.sight.tiles);
    }

    pub fn end_tick(&mut self) {
        for surface in self.surface.iter_mut() {
            surface.lines.end_tick();
        }
    }
}
