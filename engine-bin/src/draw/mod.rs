//! Pictures of a world: a still as SVG, and a replay as one page.

mod replay;
mod still;

pub use replay::{Plan, Recorder};
pub use still::still;
