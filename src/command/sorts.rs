//! The types that the sorts of the tables stand for.

use crate::ids::{EntityId, MapId};
use crate::pose::Up;

pub(crate) use crate::pose::Pose;
pub(crate) use crate::state::Force;
pub(crate) use crate::terrain::Aspect;

pub(crate) type Entity = EntityId;
pub(crate) type Map = MapId;
pub(crate) type Place = Pose;
pub(crate) type Point = [f32; 2];
pub(crate) type Point3 = [f32; 3];
pub(crate) type Area = [f32; 4];
pub(crate) type Length = f32;
pub(crate) type Number = f64;
pub(crate) type Seconds = f64;
pub(crate) type Flag = bool;
pub(crate) type Whole = u32;
pub(crate) type Byte = u8;
pub(crate) type Bytes = Vec<u8>;

/// Every field of a command has this, so none is carried out or recorded in the host's order by mistake.
pub(crate) trait Level {
    /// With its height last, if it has one.
    fn level(self, up: Up) -> Self;
}

impl Level for Pose {
    fn level(self, up: Up) -> Self {
        up.level(self)
    }
}

impl Level for Point3 {
    fn level(self, up: Up) -> Self {
        up.reorder(self)
    }
}

impl<T: Level> Level for Option<T> {
    fn level(self, up: Up) -> Self {
        self.map(|value| value.level(up))
    }
}

macro_rules! without_height {
    ($($type:ty),*) => {$(
        impl Level for $type {
            #[inline]
            fn level(self, _: Up) -> Self {
                self
            }
        }
    )*};
}

without_height!(Entity, Map, crate::ids::Slot, Point, Area, f32, f64, Flag, Byte, Bytes, Force, Aspect);
