//! Levels as a host uses them.

mod fights;
mod files;
mod gltf_files;
mod navmeshes;
mod walks;
