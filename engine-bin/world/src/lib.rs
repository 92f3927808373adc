//! Opens a world's files for a server that embeds [ninegrid]: a Tiled map, a spawn table, a 3D level, or a scenario
//! that names several. They are read just as the `ninegrid` command reads them.
//!
//! ```
//! use ninegrid::Engine;
//! use ninegrid_world::WorldFile;
//!
//! let file = WorldFile::open("../scenarios/keep.toml")?;
//! let mut engine = Engine::new(file.config())?;
//! let spawned = file.spawn_all(&mut engine)?;
//!
//! let archer = &file.spawns()[0];
//! assert_eq!(engine.find(archer.tag), Some(spawned.entities[0]));
//! engine.despawn(spawned.entities[0])?;
//! file.respawn(&mut engine, archer.tag, spawned.maps[archer.map])?;
//! # Ok::<(), ninegrid_world::Error>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

// Each group imports only from those below it.
mod opening;

mod file;

// The hidden modules are for this project's command line, and not part of the API.
#[doc(hidden)]
pub mod scatter;

mod contents;

#[doc(hidden)]
pub mod input;

#[doc(hidden)]
pub mod dice;
mod error;
mod own;
#[doc(hidden)]
pub mod text;

pub use contents::{Map, Spawn, Spawned};
pub use error::Error;
pub use file::WorldFile;
pub use own::{Marker, Properties};
