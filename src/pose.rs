//! Where a command puts an entity.

use std::sync::Arc;

use crate::geometry::Goal;
use crate::named::named_enum;

named_enum! {
    /// Which of a host's three numbers is the height.
    #[derive(Default)]
    Up {
        /// The second. The ground is x and z, as in Bevy, Godot and Unity.
        Y = "y",
        /// The third. The ground is x and y, as in Unreal.
        #[default]
        Z = "z",
    }
}

impl Up {
    /// From the host's order to the ground and then the height, or back.
    #[inline(always)]
    pub(crate) fn reorder(self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        if self == Self::Y { [x, z, y] } else { [x, y, z] }
    }

    /// A host's pose, with the ground in `at` and the height in `z`.
    #[inline(always)]
    pub(crate) fn level(self, pose: Pose) -> Pose {
        match (self, pose) {
            (Self::Y, Pose { at: [x, y], z: Some(z), facing }) => Pose { at: [x, z], z: Some(y), facing },
            _ => pose,
        }
    }

    /// The same for waypoints, or back.
    pub(crate) fn level_path(self, path: &Arc<[Goal]>) -> Arc<[Goal]> {
        let level = |&goal: &Goal| goal.z.map_or(goal, |z| self.reorder(goal.or_at(z)).into());
        if self == Self::Y { path.iter().map(level).collect() } else { Arc::clone(path) }
    }
}

/// A place, and perhaps a facing. An entity keeps the facing that a pose leaves out, and the height too
/// unless its map has [ground](crate::Ground): there it is put on the nearest floor.
///
/// Two numbers are a place on the ground. Of three, [`Config::up`](crate::Config::up) says which is the height.
/// Calls that take a pose also take the plain numbers: see [`IntoPose`]. Walks, waypoints, noises and questions
/// have no use for the facing.
///
/// ```
/// let looking_north = ninegrid::Pose::new([12.0, 30.0]).facing(90.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// The first two numbers.
    pub at: [f32; 2],
    /// The third, as it was given. With [`Up::Y`] that is not the height.
    pub z: Option<f32>,
    /// In degrees, like the [setting](crate::EntityDef::facing).
    pub facing: Option<f32>,
}

impl Pose {
    /// From x and y, or from x, y and z.
    #[inline]
    pub fn new<const N: usize>(place: impl IntoPose<N>) -> Self {
        place.into_pose()
    }

    /// The same place, with a facing in degrees.
    #[inline]
    #[must_use]
    pub fn facing(self, degrees: f32) -> Self {
        Self { facing: Some(degrees), ..self }
    }
}

/// A [`Pose`]; or two or three numbers, as an array, a tuple, or a vector of `glam`, `nalgebra` or `mint`.
/// The compiler works out `N`. For a type of your own, implement `Into<[f32; 2]>` or `Into<[f32; 3]>`.
pub trait IntoPose<const N: usize>: Sealed<N> {
    /// How an answer gives a place: as two numbers to those who gave two, and else as three.
    type Place;

    #[doc(hidden)]
    fn into_pose(self) -> Pose;

    #[doc(hidden)]
    fn place(point: [f32; 3], up: Up) -> Self::Place;
}

/// Keeps the methods of [`IntoPose`] out of the API.
pub trait Sealed<const N: usize> {}
impl Sealed<0> for Pose {}
impl<T: Into<[f32; 2]>> Sealed<2> for T {}
impl<T: Into<[f32; 3]>> Sealed<3> for T {}

impl From<Pose> for Goal {
    fn from(Pose { at, z, .. }: Pose) -> Self {
        Self { at, z }
    }
}

impl IntoPose<0> for Pose {
    type Place = [f32; 3];

    fn place(point: [f32; 3], up: Up) -> [f32; 3] {
        up.reorder(point)
    }

    #[inline]
    fn into_pose(self) -> Pose {
        self
    }
}

impl<T: Into<[f32; 2]>> IntoPose<2> for T {
    type Place = [f32; 2];

    fn place([x, y, _]: [f32; 3], _: Up) -> [f32; 2] {
        [x, y]
    }

    #[inline]
    fn into_pose(self) -> Pose {
        Pose { at: self.into(), z: None, facing: None }
    }
}

impl<T: Into<[f32; 3]>> IntoPose<3> for T {
    type Place = [f32; 3];

    fn place(point: [f32; 3], up: Up) -> [f32; 3] {
        up.reorder(point)
    }

    #[inline]
    fn into_pose(self) -> Pose {
        let [x, y, z] = self.into();
        Pose { at: [x, y], z: Some(z), facing: None }
    }
}
