//! The table of commands as data, and a command from plain arguments.

use super::fields::{Argument, Call, field, take};
use crate::command::Command;
use crate::table::commands;

macro_rules! as_data {
    ($(
        $(#[doc = $doc:literal])*
        $variant:ident $(as $verb:literal)? $(fn $method:ident $(<$n:ident>)?)? {$(
            $(#[doc = $field_doc:literal])*
            $field:ident $(as $key:literal)?: $sort:ident $(<$inner:ident>)? $(= $default:ident)?,
        )*} => $logic:path;
    )*) => {
        /// But for those that carry a def or many moves.
        pub const COMMANDS: &[Call] = &[$(Call {
            name: stringify!($variant),
            verb: [$(Some($verb),)? None][0],
            method: [$(Some(stringify!($method)),)? None][0],
            doc: &[$($doc),*],
            fields: &[$(field!([$($field_doc)*] $field $(as $key)?: $sort $(<$inner>)? $(= $default)?)),*],
        },)*];

        /// One of [`COMMANDS`], from an argument for each of its fields, which is `None` where that is left out.
        /// Nothing, if they do not suit it.
        pub fn command<E, M>(
            call: &Call,
            mut arguments: impl Iterator<Item = Option<Argument<E, M>>>,
        ) -> Option<Command<E, M>> {
            match call.name {
                $(stringify!($variant) => Some(Command::$variant {
                    $($field: take!(arguments, $sort $(<$inner>)? $(= $default)?),)*
                }),)*
                _ => None,
            }
        }
    };
}
commands!(as_data);
