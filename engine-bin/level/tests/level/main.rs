//! Levels as a host uses them.

mod fights;
mod files;
