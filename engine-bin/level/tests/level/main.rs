//! Levels as a host uses them.

mod advances;
mod baking;
mod doors;
mod fights;
mod files;
mod gltf_files;
mod navmeshes;
mod scenes;
mod stored;
mod walks;
