//! The `ninegrid` binary, as a user runs it.

mod calls;
mod cases;
mod clients;
mod columns;
mod compatibility;
mod damaged;
mod desk;
mod docs;
mod fights;
mod hosts;
mod levels;
mod limits;
mod misreadings;
mod pictures;
mod pipe;
mod reference;
mod run;
mod saving;
mod schema;
mod tables;
mod tiled_maps;
mod tilesets;
mod tools;
mod world_files;
