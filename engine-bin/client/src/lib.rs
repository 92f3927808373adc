//! The client's end of ninegrid: it reads frames, keeps the world that they tell of, and says where to draw each entity.
//!
//! ```
//! use ninegrid_client::{Event, FrameReader};
//!
//! # let (frames, seconds): ([&[u8]; 0], f64) = ([], 0.0);
//! let mut world = FrameReader::new();
//! for frame in frames {
//!     world.read(frame, seconds, |event| {
//!         if let Event::Message(speaker, bytes) = event {
//!             println!("{} says {bytes:?}", speaker.id());
//!         }
//!     })?;
//! }
//! let time = world.time(seconds);
//! for entity in world.entities() {
//!     println!("draw a {:?} at {:?}", entity.kind(), entity.place_at(time));
//! }
//! # Ok::<(), ninegrid_client::Damaged>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations, clippy::missing_errors_doc)]

mod entity;
mod parse;
mod reader;

pub use entity::{Entity, Leg};
pub use parse::{Damaged, Kind, frame_length};
pub use reader::{Event, FrameReader};
