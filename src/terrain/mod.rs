//! Walls and ground, and the questions they raise: is the line clear, and which way round?

mod away;
mod boxes;
mod gates;
mod ground;
mod heights;
mod jumps;
mod line_of_sight;
mod lines;
mod obstacles;
mod passage;
mod ray;
mod recorded;
mod regions;
mod route;
mod saving;
mod sliding;
mod slope;
mod storeys;
mod surface;
mod sweep;
mod tiles;
mod walls;

pub(crate) use away::Escape;
pub(crate) use boxes::{NearBoxes, WallBoxes};
pub(crate) use ground::SharedGround;
pub use ground::{Ground, RouteQuery};
pub use heights::Heights;
pub use obstacles::Aspect;
pub(crate) use obstacles::Terrain;
pub(crate) use passage::Passage;
pub(crate) use recorded::{GroundLog, RecordedGround};
pub(crate) use route::{Corner, Progress, RouteRequest, Search};
pub(crate) use sliding::Slide;
pub(crate) use surface::USUAL_EYE_HEIGHT;
pub(crate) use walls::Walls;
