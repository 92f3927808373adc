//! The native half of the npm package `ninegrid`. `index.d.ts` documents what it exports.

mod arguments;
mod callback;
#[rustfmt::skip]
mod calls;
mod commands;
mod declarations;
mod engine;
mod events;
mod failure;
mod fields;
mod ground;
mod host;
mod ids;
mod questions;
mod saving;
mod settings;
mod values;
mod wording;
mod world_file;
