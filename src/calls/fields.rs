//! An entry of a table as data, and the values that its fields take.

use crate::command::sorts::*;
use crate::event::EntityKind;

/// A command or a question.
pub struct Call {
    /// The variant of a command, or the name of a question.
    pub name: &'static str,
    /// Its `do` in scenarios and the pipe, if it is one of theirs.
    pub verb: Option<&'static str>,
    /// The method that takes its fields in order, if it has one.
    pub method: Option<&'static str>,
    /// The lines of its doc.
    pub doc: &'static [&'static str],
    pub fields: &'static [Field],
}

impl Call {
    /// The first paragraph of its doc, which suits any language.
    #[inline]
    pub fn summary(&self) -> String {
        let lines = self.doc.iter().map(|line| line.trim()).take_while(|line| !line.is_empty());
        Vec::from_iter(lines).join(" ")
    }
}

pub struct Field {
    pub name: &'static str,
    /// Its name in scenarios and the pipe.
    pub key: &'static str,
    pub sort: Sort,
    pub presence: Presence,
    pub doc: &'static str,
}

/// Whether a field may be left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Required,
    /// It is an `Option`.
    Optional,
    /// Left out, it is 0 or false.
    Defaulted,
}

macro_rules! sorts {
    ($($(#[$doc:meta])* $sort:ident($type:ty),)*) => {
        /// What a field takes.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Sort {
            $($(#[$doc])* $sort,)*
        }

        /// The value of a field. As in a [`Command`](crate::Command), entities and maps may go by any names.
        #[derive(Clone)]
        pub enum Argument<E = Entity, M = Map> {
            $($sort($type),)*
        }
    };
}

sorts! {
    Entity(E),
    Map(M),
    /// Two numbers or three, and perhaps a facing.
    Pose(Pose),
    /// Two numbers or three.
    Place(Place),
    /// Two numbers.
    Point(Point),
    /// Three numbers, such as an offset.
    Point3(Point3),
    Area(Area),
    /// An `f32`: a length or an angle.
    Length(Length),
    /// An `f64`.
    Number(Number),
    /// An `f64` that may be infinite.
    Seconds(Seconds),
    Flag(Flag),
    /// A `u32`.
    Whole(Whole),
    Byte(Byte),
    Bytes(Bytes),
    Force(Force),
    Aspect(Aspect),
    /// For questions only.
    Filter(Filter<E>),
}

impl<E, M> Argument<E, M> {
    /// Like [`Command::rename`](crate::Command::rename).
    pub fn rename<F, N, X>(
        self,
        new_entity: impl Fn(E) -> Result<F, X>,
        new_map: impl Fn(M) -> Result<N, X>,
    ) -> Result<Argument<F, N>, X> {
        Ok(match self {
            Self::Entity(entity) => Argument::Entity(new_entity(entity)?),
            Self::Map(map) => Argument::Map(new_map(map)?),
            Self::Filter(Filter { kind, layers, except }) => {
                Argument::Filter(Filter { kind, layers, except: except.map(new_entity).transpose()? })
            }
            Self::Pose(pose) => Argument::Pose(pose),
            Self::Place(place) => Argument::Place(place),
            Self::Point(point) => Argument::Point(point),
            Self::Point3(point) => Argument::Point3(point),
            Self::Area(area) => Argument::Area(area),
            Self::Length(length) => Argument::Length(length),
            Self::Number(number) => Argument::Number(number),
            Self::Seconds(seconds) => Argument::Seconds(seconds),
            Self::Flag(flag) => Argument::Flag(flag),
            Self::Whole(whole) => Argument::Whole(whole),
            Self::Byte(byte) => Argument::Byte(byte),
            Self::Bytes(bytes) => Argument::Bytes(bytes),
            Self::Force(force) => Argument::Force(force),
            Self::Aspect(aspect) => Argument::Aspect(aspect),
        })
    }
}

/// Whom a question takes. The default takes everyone.
#[derive(Clone, Copy)]
pub struct Filter<E = Entity> {
    pub kind: Option<EntityKind>,
    /// Unless it is 0, those on any of these layers: bit n is layer n.
    pub layers: u64,
    pub except: Option<E>,
}

impl<E> Default for Filter<E> {
    fn default() -> Self {
        Self { kind: None, layers: 0, except: None }
    }
}

impl Filter {
    #[inline]
    pub fn takes(&self, entity: &crate::Entity) -> bool {
        self.kind.is_none_or(|kind| kind == entity.kind)
            && (self.layers == 0 || self.layers & entity.layers != 0)
            && self.except != Some(entity.id)
    }

    pub fn of(self, entities: impl Iterator<Item = crate::Entity>) -> impl Iterator<Item = crate::Entity> {
        entities.filter(move |entity| self.takes(entity))
    }
}

/// A [`Field`] from its entry.
macro_rules! field {
    ([$($doc:literal)*] $field:ident $(as $key:literal)?: $($sort:tt)*) => { const {
        let (sort, presence) = field!(@sort $($sort)*);
        let key = [$($key,)? stringify!($field)][0];
        $crate::calls::Field { name: stringify!($field), key, sort, presence, doc: concat!($($doc),*).trim_ascii() }
    }};
    (@sort Option<$sort:ident>) => {
        ($crate::calls::Sort::$sort, $crate::calls::Presence::Optional)
    };
    (@sort $sort:ident = default) => {
        ($crate::calls::Sort::$sort, $crate::calls::Presence::Defaulted)
    };
    (@sort $sort:ident) => {
        ($crate::calls::Sort::$sort, $crate::calls::Presence::Required)
    };
}
pub(super) use field;

/// The value of a field from the next of some arguments. Where that does not suit it, the function returns `None`.
macro_rules! take {
    ($arguments:ident, Option<$sort:ident>) => {
        match $arguments.next()? {
            Some($crate::calls::Argument::$sort(value)) => Some(value),
            Some(_) => return None,
            None => None,
        }
    };
    ($arguments:ident, $sort:ident = default) => {
        take!($arguments, Option<$sort>).unwrap_or_default()
    };
    ($arguments:ident, $sort:ident) => {
        take!($arguments, Option<$sort>)?
    };
}
pub(super) use take;
