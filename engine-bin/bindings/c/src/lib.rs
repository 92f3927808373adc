//! The C interface of ninegrid, for a host with its own loop.
//!
//! Errors. Each call returns a status. Unless that is NG_STATUS_OK, ng_last_error() has the message,
//! and the call has changed nothing. Only a tick that fails, or NG_STATUS_PANIC, fails the engine:
//! every later call then fails too, and it can only be freed. A null pointer, a stale id, an unknown
//! enum value and text that is not UTF-8 are errors. No panic leaves the library.
//!
//! Lists. A call that fills an array sets `count` to the length of the whole answer, also when it returns
//! NG_STATUS_TOO_SMALL. Entities come in no promised order, unless the call says so.
//!
//! Warnings. A setting that can have no effect is told of on standard error: see ng_keep_warnings().
//!
//! Ownership. The host frees engines, grounds and files, and nothing else. What it passes in is copied before the
//! call returns. Pointers that it is given belong to the engine, and each function says for how long.
//! A pointer that is not null must be valid for what it names, and text ends in a zero byte. An array
//! may be null if its count is 0.
//!
//! Threads. Any thread may use an engine, one at a time. A call that overlaps another, or that comes
//! from the veto, returns NG_STATUS_BUSY. No call may overlap ng_engine_free(). Engines share nothing.
//!
//! Ids. Entities and maps are 64-bit numbers, and 0 is none. An id is good for its own engine and for
//! those restored from its saves. Another engine may take it for one of its own.
//!
//! Later releases. They add functions, settings, counters and enum values, and fields at the end of
//! ng_events and ng_route_query. No other struct changes its size or moves a field. Ignore kinds of alert that you do not know.

#![allow(clippy::missing_safety_doc, reason = "the rules above hold for every function")]

#[rustfmt::skip]
mod calls;
mod commands;
mod engine;
mod events;
mod flat_tick;
mod ground;
mod questions;
mod saving;
mod settings;
mod status;
mod values;
mod warnings;
mod world_file;
