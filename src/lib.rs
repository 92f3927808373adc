//! Exact, deterministic sight and view for game servers.
//!
//! Every tick, an [`Engine`] answers two questions about a world of players and monsters: which
//! monsters have spotted which players, and what must each player's client be told.
//!
//! - **Exact.** Sight, trigger and view events equal those of an all-pairs reference in the same tick,
//!   for standing players, teleports and borders alike. Every begin gets exactly one end.
//! - **Deterministic.** The same commands give the same events in the same order, whatever the
//!   threads, the processor or the piece size.
//! - **Fast.** Those that stand with no mover near them cost next to nothing, and a crowd costs its view limit.
//!
//! ```
//! use ninegrid::{AlertKind, Config, Engine, EntityDef, MapDef};
//!
//! let mut engine = Engine::new(Config::default())?;
//! let camp = engine.add_map(MapDef::new([200.0, 200.0]))?;
//! let guard = engine.spawn_monster(camp, [100.0, 60.0], EntityDef::new().radius(10.0))?;
//! let scout = engine.spawn_player(camp, [20.0, 60.0], EntityDef::new().tag(4711))?;
//!
//! engine.move_to(scout, [95.0, 60.0])?;
//! let tick = engine.tick()?;
//!
//! let alert = tick.alerts().next().unwrap();
//! assert_eq!((alert.kind(), alert.observer().id()), (AlertKind::Spotted, guard));
//! let view = tick.views().next().unwrap();
//! assert_eq!((view.viewer().tag(), view.appeared()[0].subject().id()), (4711, guard));
//! # Ok::<(), ninegrid::Error>(())
//! ```
//!
//! Call [`Engine::tick`] from your own loop, or let [`Engine::start`] run it on a thread. Ask a
//! [`Snapshot`] who sees what, and [`Engine::explain`] why. Every change to the world is a [`Command`],
//! but for moving maps and entities between engines.
//! Places are arrays of two or three numbers, or the vectors of `glam`, `nalgebra` and `mint`.

#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations, clippy::missing_errors_doc)]

// Each group imports only from itself and the groups below it.

// For this project's own tools.
#[doc(hidden)]
pub mod calls;

// What a host holds.
mod clock;
mod command;
mod engine;
mod heartbeat;
mod recording;

// The phases of a tick, and the threads that share them.
mod tick;

// What checks and explains a tick, and what is published of it.
mod explain;
mod reference;
mod snapshot;

// Whom to ask; what to answer; all that is remembered.
mod index;
mod rules;
mod state;

// Settings, terrain and containers.
mod inspect;
mod settings;
mod store;
mod terrain;

// Plain values.
mod each;
mod error;
mod event;
mod fault;
mod geometry;
mod ids;
mod limits;
mod mirror;
mod named;
mod polygon;
mod pose;
mod scatter;
mod simd;
mod stats;
mod stored;
mod table;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/recipes.md")]
struct Recipes;

pub use command::{Added, Command};
pub use engine::{Arrival, Engine, Replay, retag};
pub use error::{Error, ErrorKind, Result};
pub use event::{Alert, AlertKind, EntityKind, EntityRef, Reason, Sightline, ViewChange};
pub use explain::{Explanation, Finding, Rule};
pub use heartbeat::{Batch, Handle, Heartbeat, Stopped};
pub use ids::{EntityId, MapId};
pub use inspect::{EntityInfo, GroupInfo, MapInfo, State};
pub use pose::{IntoPose, Pose, Up};
pub use settings::{Config, Domain, EntityDef, MapDef, Setting, Value, ViewMode};
pub use snapshot::{
    Create, Entity, Frame, Leg, Refusal, Share, Snapshot, SnapshotReader, Tick, Update, UpdateBatch,
    ViewBatch,
};
pub use state::Force;
pub use stats::{Counters, Timings};
pub use terrain::{Aspect, Ground, Heights, RouteQuery};
