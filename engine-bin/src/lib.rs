//! The inside of the `ninegrid` command, shared with the project's tests and benchmarks.
//!
//! Nothing here is a stable API. To embed the engine, depend on the `ninegrid` crate.

#![forbid(unsafe_code)]

// Each module imports only from those below it.
pub mod commands;
mod draw;
pub mod stress;

pub mod output;
pub mod session;

pub mod stored;

pub use ninegrid_world::{dice, input, text};
