//! The tables of commands and questions as data, for this project's command line and bindings. Not part of the API.
//!
//! Nearly all of it is constant, generic or inline, so a host that does not use it does not compile it.

#![allow(
    missing_docs,
    missing_debug_implementations,
    clippy::missing_errors_doc,
    reason = "not part of the API"
)]

mod asking;
mod commands;
mod config;
mod fields;
mod wording;

pub use crate::error::Id;
pub use asking::{Answer, AnswerSort, Asking, QUESTIONS};
pub use commands::{COMMANDS, command};
pub use config::{ENGINE_SETTINGS, EngineSetting};
pub use fields::{Argument, Call, Field, Filter, Presence, Sort};
pub use wording::{keep_warnings, message, respell, take_warnings, warnings_of, warnings_on};
