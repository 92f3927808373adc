//! The inside of the `ninegrid-realm` command, shared with its tests and its drill. Nothing here is a
//! stable API; the subjects and messages in `docs/realm.md` are.
//!
//! Invariant: a map's world is a function of its log. The broker orders each log, and refuses an append
//! from anyone who has not seen its end. Everything else, leases included, only decides who tries.

#![forbid(unsafe_code)]

// Each module imports only from those below it.
pub mod node;
pub mod status;

mod owner;

mod history;
mod inbox;
pub mod map_log;

pub mod reader;
pub mod sharing;
pub mod streams;

mod appender;
pub mod syncing;

pub mod broker;

pub mod address;
pub mod parts;
pub mod shard;

pub mod setup;

mod cores;
