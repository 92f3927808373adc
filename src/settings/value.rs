//! The values of settings: as a host names them, as they are checked, and as they are stored.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::each::Each;
use crate::error::{Error, Result};
use crate::geometry::{Goal, Point};
use crate::limits;
use crate::pose::Pose;
use crate::store::bits;

/// The value of one [`Setting`](crate::Setting).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// No value of its own, so that another setting or the map decides.
    Unset,
    /// For [`Domain::Flag`].
    Flag(bool),
    /// For lengths, coordinates, shares, angles and seconds.
    Number(f64),
    /// For [`Domain::Whole`].
    Whole(u64),
    /// For [`Domain::Set`].
    Set(Vec<u16>),
    /// For [`Domain::Point`].
    Point([f32; 2]),
    /// For [`Domain::Points`] and [`Domain::Waypoints`].
    Points(Arc<[[f32; 2]]>),
    /// For [`Domain::Waypoints`], of which some have a height.
    Waypoints(Arc<[Pose]>),
    /// For [`Domain::Areas`].
    Areas(Vec<[f32; 4]>),
    /// For [`Domain::Word`].
    Word(String),
}

/// The values that a [`Setting`](crate::Setting) takes. No finite number but seconds may be larger in size
/// than 1,048,576.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Domain {
    /// On or off.
    Flag,
    /// A number of either sign.
    Coordinate,
    /// A number from 0.
    Length,
    /// A length, which may be infinite.
    Reach,
    /// A number above 0.
    Size,
    /// A number from 0 to this.
    UpTo(f32),
    /// A number from 0, which may be infinite.
    Seconds,
    /// A whole number from 0 to this.
    Whole(u64),
    /// Layers or factions: some whole numbers from 0 to this.
    Set(u16),
    /// Two coordinates.
    Point,
    /// A list of points.
    Points,
    /// A list of places, each of two numbers or three.
    Waypoints,
    /// A list of rectangles `[x0, y0, x1, y1]`.
    Areas,
    /// One of these.
    Word(&'static [&'static str]),
}

impl Domain {
    /// Whether the value is of the right sort, whatever its size.
    pub(crate) fn check_sort(self, key: &'static str, value: &Value) -> Result<()> {
        let (fits, wanted) = match self {
            Self::Flag => (matches!(value, Value::Flag(_)), "a flag".into()),
            Self::Whole(_) => (matches!(value, Value::Whole(_)), "a whole number".into()),
            Self::Set(_) => (matches!(value, Value::Set(_)), "a set of numbers".into()),
            Self::Point => (matches!(value, Value::Point(_)), "a point".into()),
            Self::Points => (matches!(value, Value::Points(_)), "a list of points".into()),
            Self::Waypoints => {
                (matches!(value, Value::Points(_) | Value::Waypoints(_)), "a list of places".into())
            }
            Self::Areas => (matches!(value, Value::Areas(_)), "a list of rectangles".into()),
            Self::Word(words) => {
                (matches!(value, Value::Word(word) if words.contains(&&**word)), format!("one of {words:?}"))
            }
            _ => (matches!(value, Value::Number(_)), String::from("a number")),
        };
        if fits {
            Ok(())
        } else {
            Err(Error::invalid(key, format_args!("takes {wanted}, not {}", value.in_words())))
        }
    }

    pub(super) fn check(self, key: &'static str, value: &Value) -> Result<()> {
        match (self, value) {
            (Self::Coordinate, Value::Number(_)) => limits::coordinate(key, f32::from_value(value)),
            (Self::Reach, &Value::Number(f64::INFINITY)) => Ok(()),
            (Self::Length | Self::Reach, Value::Number(_)) => limits::length(key, f32::from_value(value)),
            (Self::Size, Value::Number(_)) => limits::size(key, f32::from_value(value)),
            (Self::UpTo(most), Value::Number(_)) => limits::up_to(key, f32::from_value(value), most),
            (Self::Seconds, &Value::Number(seconds)) => limits::seconds(key, seconds),
            (Self::Whole(most), &Value::Whole(whole)) if whole > most => {
                Err(Error::invalid(key, format_args!("takes numbers from 0 to {most}, not {whole}")))
            }
            (Self::Set(most), Value::Set(members)) => {
                for &member in members {
                    Self::Whole(most.into()).check(key, &member.into())?;
                }
                Ok(())
            }
            (Self::Point, &Value::Point(point)) => limits::point(key, point),
            (Self::Waypoints, Value::Waypoints(poses)) => {
                for pose in poses.iter() {
                    limits::point(key, pose.at)?;
                    limits::optional_coordinate(key, pose.z)?;
                }
                Ok(())
            }
            (Self::Points | Self::Waypoints, Value::Points(points)) => {
                for &at in points.iter() {
                    limits::point(key, at)?;
                }
                Ok(())
            }
            (Self::Flag, Value::Flag(_)) | (Self::Whole(_), Value::Whole(_)) => Ok(()),
            _ => self.check_sort(key, value),
        }
    }
}

impl Value {
    /// For a message, in any language.
    pub(crate) fn in_words(&self) -> String {
        match self {
            Self::Unset => "nothing".into(),
            Self::Flag(flag) => flag.to_string(),
            Self::Number(number) => number.to_string(),
            Self::Whole(whole) => whole.to_string(),
            Self::Word(word) => format!("{word:?}"),
            Self::Set(_) | Self::Point(_) | Self::Points(_) | Self::Waypoints(_) | Self::Areas(_) => {
                "a list".into()
            }
        }
    }

    pub(super) fn set(members: impl IntoIterator<Item: Into<u16>>) -> Self {
        Self::Set(in_order(members.into_iter().map(Into::into).collect()))
    }

    pub(super) fn point(point: impl Into<Point>) -> Self {
        Self::Point(point.into())
    }

    pub(super) fn points<P: Into<Point>>(points: impl IntoIterator<Item = P>) -> Self {
        Self::Points(points.into_iter().map(Into::into).collect())
    }
}

fn in_order(mut members: Vec<u16>) -> Vec<u16> {
    members.sort_unstable();
    members.dedup();
    members
}

/// The type of a stored field.
pub(super) trait Stored {
    const MAY_BE_UNSET: bool = false;
    /// For a value of another sort, any.
    fn from_value(value: &Value) -> Self;
    fn to_value(&self) -> Value;
    fn digest(&self, hasher: &mut impl Hasher);
}

macro_rules! stored {
    ($($type:ty: $variant:ident($named:ident) => $from:expr, |$own:ident| $to:expr, $digest:expr;)*) => {$(
        impl Stored for $type {
            fn from_value(value: &Value) -> Self {
                if let Value::$variant($named) = value { $from } else { Self::default() }
            }

            fn to_value(&self) -> Value {
                let $own = self;
                Value::$variant($to)
            }

            fn digest(&self, hasher: &mut impl Hasher) {
                let $own = self;
                $digest.hash(hasher);
            }
        }
    )*};
}

stored! {
    bool: Flag(flag) => *flag, |flag| *flag, flag;
    f32: Number(number) => narrow(*number), |number| (*number).into(), number.to_bits();
    f64: Number(number) => *number, |number| *number, number.to_bits();
    u8: Whole(whole) => *whole as u8, |whole| (*whole).into(), whole;
    u16: Whole(whole) => *whole as u16, |whole| (*whole).into(), whole;
    u32: Whole(whole) => *whole as u32, |whole| (*whole).into(), whole;
    u64: Whole(whole) => *whole, |whole| *whole, whole;
    Point: Point(point) => *point, |point| *point, point.each(f32::to_bits);
    Arc<[Point]>: Points(points) => points.clone(), |points| points.clone(), Vec::from_iter(points.iter().map(|at| at.each(f32::to_bits)));
    Vec<[f32; 4]>: Areas(areas) => areas.clone(), |areas| areas.clone(), areas.len();
    Factions: Set(members) => Factions(in_order(members.clone()).into()),
        |factions| factions.0.to_vec(), factions.0;
    Layers: Set(members) => Layers(members.iter().fold(0, |set, member| set | 1 << (member % 64))),
        |set| bits(set.0).map(|bit| bit as u16).collect(), set.0;
}

impl Stored for Arc<[Goal]> {
    fn from_value(value: &Value) -> Self {
        match value {
            Value::Points(points) => points.iter().map(|&at| at.into()).collect(),
            Value::Waypoints(poses) => poses.iter().map(|&pose| pose.into()).collect(),
            _ => Self::default(),
        }
    }

    fn to_value(&self) -> Value {
        if self.iter().any(|goal| goal.z.is_some()) {
            Value::Waypoints(self.iter().map(|&Goal { at, z }| Pose { at, z, facing: None }).collect())
        } else {
            Value::Points(self.iter().map(|goal| goal.at).collect())
        }
    }

    fn digest(&self, hasher: &mut impl Hasher) {
        self.len().hash(hasher);
    }
}

/// A finite number stays finite, so that it is refused as too large.
fn narrow(number: f64) -> f32 {
    if number.is_finite() { number.clamp(f32::MIN.into(), f32::MAX.into()) as f32 } else { number as f32 }
}

macro_rules! into_value {
    ($($type:ty => $variant:ident,)*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

into_value! { bool => Flag, f32 => Number, f64 => Number, u8 => Whole, u16 => Whole,
u32 => Whole, u64 => Whole, }

/// One bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Layers(pub u64);

/// In order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Factions(pub Arc<[u16]>);

impl Factions {
    #[inline(always)]
    pub fn has(&self, faction: u16) -> bool {
        self.0.binary_search(&faction).is_ok()
    }
}

impl<T: Stored> Stored for Option<T> {
    const MAY_BE_UNSET: bool = true;

    fn from_value(value: &Value) -> Self {
        (*value != Value::Unset).then(|| T::from_value(value))
    }

    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Unset, T::to_value)
    }

    fn digest(&self, hasher: &mut impl Hasher) {
        for value in self.iter() {
            value.digest(hasher);
        }
    }
}

/// A setting that is part of one entity's state, such as its facing. It is only passing through the
/// settings, which many entities share.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Own<T>(pub Option<T>);

impl<T: Stored> Stored for Own<T> {
    fn from_value(value: &Value) -> Self {
        Self(Stored::from_value(value))
    }

    fn to_value(&self) -> Value {
        self.0.to_value()
    }

    fn digest(&self, _: &mut impl Hasher) {}
}
