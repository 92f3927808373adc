//! The table of questions as data, and as methods.

use super::fields::{Argument, Call, Filter, field, take};
use crate::command::sorts::*;
use crate::engine::Engine;
use crate::error::Result;
use crate::event::EntityRef;
use crate::snapshot::{self, Snapshot};
use crate::table::questions;

/// An engine that is being asked. It has a method for each question.
pub struct Asking<'a> {
    pub engine: &'a Engine,
}

impl<'a> Asking<'a> {
    #[inline]
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine }
    }

    #[inline]
    pub fn latest(&self) -> &Snapshot {
        self.engine.latest()
    }

    #[inline]
    fn in_circle_or_sphere(
        &self,
        map: Map,
        centre: Place,
        radius: Length,
    ) -> Result<impl Iterator<Item = snapshot::Entity>> {
        let [x, y] = centre.at;
        // The two iterators differ in type, so each has an `Option` of its own.
        let (circle, sphere) = match centre.z {
            None => (Some(self.engine.within(map, [x, y], radius)?), None),
            Some(z) => (None, Some(self.engine.within_sphere(map, [x, y, z], radius)?)),
        };
        Ok(circle.into_iter().flatten().chain(sphere.into_iter().flatten()))
    }
}

macro_rules! answers {
    ($($(#[$doc:meta])* $sort:ident($type:ty),)*) => {
        /// What a question is answered with.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum AnswerSort {
            $($(#[$doc])* $sort,)*
        }

        pub enum Answer {
            $($sort($type),)*
        }

        mod answer_types {
            use super::*;

            $(#[allow(dead_code, reason = "a list of entities is returned as an iterator")] pub type $sort = $type;)*
        }
    };
}

answers! {
    Flag(bool),
    Whole(u32),
    Bytes(Vec<u8>),
    /// A number, or none.
    Number(Option<f32>),
    /// A place, or none.
    Spot(Option<Point3>),
    Places(Vec<Point3>),
    Areas(Vec<Area>),
    /// Places, or none.
    Route(Option<Vec<Point3>>),
    /// An entity, or none.
    OneEntity(Option<snapshot::Entity>),
    /// The pipe sorts them by name.
    Entities(Vec<snapshot::Entity>),
    /// Entities whose order is part of the answer.
    Ranked(Vec<snapshot::Entity>),
    Threats(Vec<(EntityRef, f64)>),
    Legs(Vec<snapshot::Leg>),
    /// A leg, or none.
    OneLeg(Option<snapshot::Leg>),
    Info(crate::EntityInfo),
    Why(crate::Explanation),
}

/// What a method returns. A binding copies entities straight to its caller, so they are not collected.
macro_rules! returned {
    (Entities) => { impl Iterator<Item = snapshot::Entity> };
    (Ranked) => { impl Iterator<Item = snapshot::Entity> };
    ($sort:ident) => { answer_types::$sort };
}

/// From what a method has [`returned`] to its [`Answer`].
#[rustfmt::skip]
macro_rules! collected {
    (Entities, $found:ident) => { Answer::Entities($found.collect()) };
    (Ranked, $found:ident) => { Answer::Ranked($found.collect()) };
    ($sort:ident, $found:ident) => { Answer::$sort($found) };
}

macro_rules! as_data_and_methods {
    ($(
        $(#[doc = $doc:literal])*
        $name:ident {$(
            $(#[doc = $field_doc:literal])*
            $field:ident $(as $key:literal)?: $sort:ident $(<$inner:ident>)? $(= $default:ident)?,
        )*} -> $answer:ident $(as $answer_key:literal)? = |$asking:ident| $logic:expr;
    )*) => {
        /// Each with the sort of its answer, and the key under which the pipe gives that.
        pub const QUESTIONS: &[(Call, AnswerSort, Option<&str>)] = &[$({
            let answer_key: Option<&str> = [$(Some($answer_key),)? None][0];
            let call = Call {
                name: stringify!($name),
                verb: if answer_key.is_some() { Some(stringify!($name)) } else { None },
                method: Some(stringify!($name)),
                doc: &[$($doc),*],
                fields: &[$(field!([$($field_doc)*] $field $(as $key)?: $sort $(<$inner>)? $(= $default)?)),*],
            };
            (call, AnswerSort::$answer, answer_key)
        },)*];

        impl Asking<'_> {
            $(
                #[inline]
                pub fn $name(&self, $($field: $sort $(<$inner>)?),*) -> Result<returned!($answer)> {
                    let $asking = self;
                    $logic
                }
            )*

            /// Answers one of [`QUESTIONS`]. The arguments are as for a [`command`](super::command).
            pub fn ask(
                &self,
                call: &Call,
                mut arguments: impl Iterator<Item = Option<Argument>>,
            ) -> Option<Result<Answer>> {
                match call.name {
                    $(stringify!($name) => {
                        let found = self.$name($(take!(arguments, $sort $(<$inner>)? $(= $default)?)),*);
                        Some(found.map(|found| collected!($answer, found)))
                    })*
                    _ => None,
                }
            }
        }
    };
}
questions!(as_data_and_methods);
