//! From files to a [`Scenario`]. Readers report every problem they can, each with its place.

// Each group imports only from itself and those below it, and within a group no two import each other.
mod direct;
mod map_file;
mod rows;
mod scenario;
mod table;
mod tiled;
mod timed;
mod trace;
mod twins;

mod loader;
mod world;

mod command;
mod entity;
mod grid;
mod log;
mod map;
mod sheet;
mod timeline;

mod fields;
pub mod keys;
mod model;
mod node;
mod numbers;
mod problem;
mod runs;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use command::{Line, MAX_LINE, Query};
pub use entity::{Catalog, check_count};
pub use loader::Options;
pub use log::read_line;
pub use model::{Command, MapSpec, Name, Spawn, Spot, Timed, Track, unknown_map};
pub use problem::{Place, Problem, Problems, Source};

pub use timeline::Timeline;
pub use world::Scenario;

use loader::{Loader, extension};

/// Reads a scenario, or a table, Tiled map or grid in its place. The result is whole only if
/// `problems` has no error.
pub fn load(path: &Path, options: &Options, problems: &mut Problems) -> Scenario {
    let mut loader = Loader {
        options,
        problems,
        scenario: Scenario::default(),
        fits_maps: false,
        maps_named: BTreeMap::new(),
        maps_added: BTreeSet::new(),
    };
    match extension(path).as_str() {
        "csv" | "tsv" | "txt" | "tmx" | "tmj" | "json" | "map" => loader.read_direct(path),
        "xlsx" | "xls" | "ods" => {
            loader.problems.push(Problem::of_file(path, "this is a spreadsheet; save it as CSV first"))
        }
        _ => loader.read_scenario(path),
    }
    options.commands.iter().for_each(|log| _ = loader.read_command_log(log));
    loader.check_commands();
    twins::warn_of_twins(&loader.scenario, loader.problems);
    loader.scenario
}
