//! Walls, and the questions they raise: is the line clear, and which way round?

mod line_of_sight;
mod route;
mod walls;

pub(crate) use route::{Progress, RouteRequest, Search};
pub(crate) use walls::Walls;
