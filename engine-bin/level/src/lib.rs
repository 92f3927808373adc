//! 3D levels as [ground](ninegrid::Ground) for the ninegrid engine.
//!
//! A [`Level`] has triangles, which block lines of sight, and a navmesh, on which monsters walk. The navmesh is
//! baked from the triangles, or comes from Detour's tiles or from a mesh that an editor has exported.
//!
//! ```
//! use ninegrid::{Config, Engine, Up};
//! use ninegrid_level::{Agent, Level, Mesh};
//!
//! let hall = "v 0 0 0\nv 0 0 20\nv 30 0 20\nv 30 0 0\nf 1 2 3 4";
//! let level = Level::bake(Mesh::from_obj(hall.as_bytes(), Up::Y)?, Agent::default(), |_, _| {})?;
//!
//! let mut engine = Engine::new(Config::new())?;
//! let map = engine.add_map(level.map())?;
//! assert_eq!(engine.route(map, [5.0, 5.0], [25.0, 15.0])?, Some(vec![[25.0, 15.0]]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Once a mesh is read, every place has its height last, whichever axis is up in the file or the engine.

#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations, clippy::missing_errors_doc)]

mod level;
mod stored;
mod survey;

// Where a navmesh comes from.
mod agent;
mod bake;
mod detour;
mod plan;

// Routes.
mod funnel;
mod priced;
mod routing;
mod search;

// Walls and doors on a navmesh.
mod carving;
mod carvings;
mod overpasses;
mod walkable;

// The navmesh.
mod assembly;
mod islands;
mod joining;
mod navmesh;
mod surface;

// The triangles.
mod gltf_file;
mod mesh;
mod obj;
mod rays;

mod error;
mod fingerprint;
mod grid;
mod plane;
mod triangulate;

pub use agent::Agent;
pub use detour::Filter;
pub use error::Error;
pub use level::Level;
pub use mesh::Mesh;
pub use survey::Islands;
