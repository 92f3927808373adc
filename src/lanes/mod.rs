//! The hot path of sight: nearby entities, eight to a block.
//!
//! Every entity has an *anchor*: where it stood when it was last indexed. It stays within the map's
//! *slack* of it, or is indexed again. So a list of everyone near an anchor serves for many ticks,
//! and a tick only has to compare distances along that list.

mod block;
mod kernel;
mod renewal;
mod scan;
mod watchlists;

pub(crate) use block::{Lane, Placed, Probe};
pub(crate) use kernel::{Kernel, LaneMath, with_kernel};
pub(crate) use renewal::Renewal;
pub(crate) use scan::{Hits, Verdict};
pub(crate) use watchlists::{Patch, Watchlists};
