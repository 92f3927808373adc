//! Walls and ground, and the questions they raise: is the line clear, and which way round?

mod front;
mod ground;
mod heights;
mod line_of_sight;
mod lines;
mod obstacles;
mod recorded;
mod regions;
mod route;
mod saving;
mod stages;
mod surface;
mod walls;

pub(crate) use ground::SharedGround;
pub use ground::{Ground, RouteQuery};
pub use heights::Heights;
pub use obstacles::Aspect;
pub(crate) use obstacles::Terrain;
pub(crate) use recorded::{GroundLog, RecordedGround};
pub(crate) use route::{Field, Progress, RouteRequest, Search};
pub(crate) use walls::Walls;
