//! Walls, and the questions they raise: is the line clear, and which way round?

mod front;
mod line_of_sight;
mod obstacles;
mod regions;
mod route;
mod saving;
mod walls;

pub use obstacles::Aspect;
pub(crate) use obstacles::Obstacles;
pub(crate) use route::{Field, Progress, RouteRequest, Search};
pub(crate) use walls::Walls;
