//! Refusals and panics, as exceptions that have a `code`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::wording;

pub struct Failure(pub &'static str, pub String);

/// What a call gives to JavaScript. `#[napi]` knows it by this name.
pub type Result<T> = napi::Result<T, &'static str>;
pub type Outcome<T> = std::result::Result<T, Failure>;

pub fn invalid(message: impl Into<String>) -> Failure {
    Failure(ninegrid::ErrorKind::InvalidValue.name(), message.into())
}

impl From<ninegrid::Error> for Failure {
    fn from(error: ninegrid::Error) -> Self {
        Self(error.kind().name(), wording::message(&error))
    }
}

impl From<ninegrid_level::Error> for Failure {
    fn from(error: ninegrid_level::Error) -> Self {
        invalid(wording::spell(&error.to_string()))
    }
}

impl From<ninegrid_world::Error> for Failure {
    fn from(error: ninegrid_world::Error) -> Self {
        match error {
            ninegrid_world::Error::Engine(error) => error.into(),
            ninegrid_world::Error::Spawn(kind, message) => Self(kind.name(), message),
            other => Self("bad_file", other.to_string()),
        }
    }
}

impl From<napi::Error> for Failure {
    fn from(error: napi::Error) -> Self {
        invalid(&error.reason)
    }
}

pub fn guard<T>(call: impl FnOnce() -> Outcome<T>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Failure("panic", text.unwrap_or("the engine panicked").into()))
    });
    outcome.map_err(|Failure(code, message)| napi::Error::new(code, message))
}
