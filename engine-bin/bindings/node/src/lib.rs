//! The native half of the npm package `ninegrid`. `index.d.ts` documents what it exports.

mod commands;
mod declarations;
mod engine;
mod events;
mod failure;
mod ground;
mod host;
mod questions;
mod saving;
mod settings;
mod values;
