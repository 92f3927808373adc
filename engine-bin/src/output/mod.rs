//! Everything a run writes.

mod event;

pub use event::{Event, events};
