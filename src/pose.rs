//! Where a command puts an entity.

/// A place on the ground, perhaps with a height. Without one, the entity keeps the height that it has.
///
/// Calls that take a pose also take two or three plain numbers: see [`IntoPose`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// x and y.
    pub at: [f32; 2],
    /// The height.
    pub z: Option<f32>,
}

impl Pose {
    /// From x and y, or from x, y and z.
    #[inline]
    pub fn new<const N: usize>(place: impl IntoPose<N>) -> Self {
        place.into_pose()
    }
}

/// A [`Pose`]; or two or three numbers, as an array, a tuple, or a vector of `glam`, `nalgebra` or `mint`.
/// The compiler works out `N`.
pub trait IntoPose<const N: usize> {
    #[doc(hidden)]
    fn into_pose(self) -> Pose;
}

impl IntoPose<0> for Pose {
    #[inline]
    fn into_pose(self) -> Pose {
        self
    }
}

impl<T: Into<[f32; 2]>> IntoPose<2> for T {
    #[inline]
    fn into_pose(self) -> Pose {
        Pose { at: self.into(), z: None }
    }
}

impl<T: Into<[f32; 3]>> IntoPose<3> for T {
    #[inline]
    fn into_pose(self) -> Pose {
        let [x, y, z] = self.into();
        Pose { at: [x, y], z: Some(z) }
    }
}
