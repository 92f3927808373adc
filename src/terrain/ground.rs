//! What a map's ground has to answer, whoever provides it.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::sync::Arc;

use crate::pose::Up;

/// The floor and geometry of a level: a [height grid](crate::Heights), a navmesh, or the host's own.
/// [`MapDef::ground`](crate::MapDef::ground) gives it to a map, and any number of maps can share one.
///
/// The same question must get the same answer, until the host sends
/// [`GroundChanged`](crate::Command::GroundChanged). Any thread of the engine may ask, several at once.
/// Walls are the engine's to check, on top of any ground.
///
/// ```
/// use ninegrid::{Ground, RouteQuery};
///
/// /// An endless ramp, with nothing on it.
/// struct Ramp;
///
/// impl Ground for Ramp {
///     fn fingerprint(&self) -> u64 {
///         1
///     }
///
///     fn height(&self, [x, _]: [f32; 2], _near: f32) -> Option<f32> {
///         Some(x / 10.0)
///     }
///
///     fn is_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool {
///         from[2] >= from[0] / 10.0 && to[2] >= to[0] / 10.0
///     }
///
///     fn route(&self, query: &RouteQuery) -> Option<Vec<[f32; 3]>> {
///         let [x, y, _] = query.to;
///         Some(vec![[x, y, x / 10.0]])
///     }
/// }
/// ```
pub trait Ground: Send + Sync {
    /// A hash of the level, by which a save names it.
    fn fingerprint(&self) -> u64;

    /// The height of the floor at a place, if one can stand there. Of several floors, that nearest to `near`.
    fn height(&self, at: [f32; 2], near: f32) -> Option<f32>;

    /// Whether nothing is in the way of a line. Its ends are already at [eye height](crate::MapDef::eye_height).
    fn is_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool;

    /// The corners of a route after its start, or `None` if there is no route. It may end short of its goal, as near
    /// as a walker can get: the engine judges whether that [will do](RouteQuery::will_do). If the start is off the
    /// floor, the first corner is where the walker gets onto it.
    fn route(&self, query: &RouteQuery) -> Option<Vec<[f32; 3]>>;

    /// A ground that leaves routes to the engine returns `Some`, with the rectangles that nobody can walk on.
    /// Routes then lead over the map's tiles, and [`route`](Self::route) is never asked. They are read when a map is
    /// added, and never change; for a way that opens or shuts, use [walls](crate::Engine::set_wall).
    fn tile_barriers(&self) -> Option<Vec<[f32; 4]>> {
        None
    }

    /// Names what is in the way of a line that is not clear, for [`explain`](crate::Engine::explain).
    fn blocker(&self, _from: [f32; 3], _to: [f32; 3]) -> Option<String> {
        None
    }

    /// A hint that heights near a place are about to be asked for.
    #[doc(hidden)]
    fn prefetch(&self, _at: [f32; 2]) {}

    /// Whether the `ninegrid` command can make this ground again from [`pack`](Self::pack). A flight recording then
    /// holds those bytes, and none of its answers.
    #[doc(hidden)]
    fn can_pack(&self) -> bool {
        false
    }

    #[doc(hidden)]
    fn pack(&self) -> Vec<u8> {
        Vec::new()
    }

    /// Which of three numbers is the height, for this ground. By default it is [the engine's](crate::Config::up).
    fn up(&self) -> Option<Up> {
        None
    }
}

/// What a [`Ground`] is asked for a route.
#[non_exhaustive]
pub struct RouteQuery<'a> {
    /// Where the walker stands.
    pub from: [f32; 3],
    /// Its goal.
    pub to: [f32; 3],
    /// If the goal cannot be got to, an end within this distance of it may do.
    pub reach: f32,
    /// The map's walls, barriers and shut doors, as `[x0, y0, x1, y1]`. A route that crosses one counts as none.
    pub walls: &'a [[f32; 4]],
    /// For each of those, the lowest and the highest that a walker's feet are barred at. Most are infinite.
    pub wall_heights: &'a [[f32; 2]],
    /// A route that is longer than this on the ground is of no use, so a search may give up there. It may be infinite.
    pub longest: f32,
    pub(super) accepts: &'a dyn Fn([f32; 3]) -> bool,
    pub(super) steps: Cell<u32>,
    pub(super) links: RefCell<Vec<u32>>,
}

impl RouteQuery<'_> {
    /// Tells the map's [`route_budget`](crate::MapDef::route_budget) what a search took: about one step for each polygon
    /// that it looked at. The same question must cost the same. A ground that never says is charged by its answers.
    pub fn charge(&self, steps: u32) {
        self.steps.set(self.steps.get().saturating_add(steps));
    }
    /// Says that the way to the corner with this index is an off-mesh link: a jump, a ladder, a rope. It is walked as one
    /// [leg](crate::Leg::is_link), which is never given up halfway.
    pub fn link(&self, corner: usize) {
        self.links.borrow_mut().push(corner as u32);
    }

    /// Whether a route may end here: within reach of the goal, with a clear line to it.
    pub fn will_do(&self, end: [f32; 3]) -> bool {
        (self.accepts)(end)
    }
}

impl fmt::Debug for RouteQuery<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a route from {:?} to within {} of {:?}", self.from, self.reach, self.to)
    }
}

/// A ground as defs and settings hold it.
#[derive(Clone)]
pub(crate) struct SharedGround(pub Arc<dyn Ground>);

impl PartialEq for SharedGround {
    fn eq(&self, other: &Self) -> bool {
        self.0.fingerprint() == other.0.fingerprint()
    }
}

impl fmt::Debug for SharedGround {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ground {:016x}", self.0.fingerprint())
    }
}
