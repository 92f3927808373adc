//! Everything a run writes.

mod account;
mod event;
mod event_lines;
pub mod explanation;
mod frames;
mod positions;
mod sink;
mod times;

pub use account::Account;
pub use event::{Event, events};
pub use event_lines::{events_beside_frames, write_events};
pub use frames::write_frames;
pub use positions::PositionLog;
pub use sink::{Sink, check_outputs, is_standard_output};
pub use times::Times;
