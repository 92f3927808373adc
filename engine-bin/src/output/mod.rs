//! Everything a run writes.

mod account;
mod event;
pub mod explanation;
mod positions;
mod sink;
mod times;

pub use account::Account;
pub use event::{Event, events, write_events};
pub use positions::PositionLog;
pub use sink::{Sink, check_outputs, is_standard_output};
pub use times::Times;
