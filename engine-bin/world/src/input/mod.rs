//! From files to a [`Scenario`]. Readers report every problem they can, each with its place.

// Each group imports only from itself and those below it, and within a group no two import each other.
mod direct;
mod ground;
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
mod header;
mod height_grid;
mod log;
mod map;
mod sheet;
mod timeline;

pub mod calls;
mod columns;
mod fields;
mod formats;
pub mod keys;
mod landscape;
mod level;
mod model;
mod moves;
mod node;
mod numbers;
mod problem;
mod records;
mod runs;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use columns::{Mapping, TimeUnit, Up};
pub use command::{Line, MAX_LINE, Query, TOO_LONG};
pub use entity::{Catalog, check_count, check_total};
pub use fields::ENDLESS;
pub use formats::is_baked;
pub use landscape::Landscape;
pub use loader::{Options, Progress};
pub use log::{RecordedLog, read_line};
pub use model::{ByName, Command, MapSpec, Name, Spawn, Spot, Timed, Track, choose_map, pose, unknown_map};
pub use moves::read_moves_quickly;
pub use problem::{Place, Problem, Problems, Source};

pub use timeline::Timeline;
pub use world::{OwnOfMap, Scenario};

use columns::Columns;
use formats::{extension, is_level, is_table, is_tile_set};
use loader::{BULK, Loader, SCENARIO};

/// Reads a scenario, or a table, Tiled map, grid or level in its place. The result is whole only if
/// `problems` has no error.
pub fn load(path: &Path, options: &Options, problems: &mut Problems) -> Scenario {
    let mut loader = Loader {
        options,
        problems,
        scenario: Scenario::default(),
        columns: Columns { mappings: options.columns.clone(), up: options.up, time_unit: options.time_unit },
        columns_met: BTreeSet::new(),
        fits_maps: false,
        maps_named: BTreeMap::new(),
        maps_added: BTreeSet::new(),
        levels: BTreeMap::new(),
    };
    match extension(path).as_str() {
        _ if options.is_blank => loader.scenario.is_blank = true,
        _ if is_level(path) || is_tile_set(path) => loader.read_direct(path, None),
        "tmx" | "tmj" | "json" | "xml" | "map" => loader.read_direct(path, None),
        extension => {
            let source = loader.open(path, if extension == "toml" { &SCENARIO } else { &BULK }, None);
            match source {
                Some(source) if extension == "toml" || !is_table(path) && is_scenario(&source) => {
                    loader.read_scenario(path, &source)
                }
                Some(source) => loader.read_direct(path, Some(source)),
                None => {}
            }
        }
    }
    loader.check_mappings();
    options.commands.iter().for_each(|log| _ = loader.read_command_log(log));
    loader.check_commands();
    twins::warn_of_twins(&loader.scenario, loader.problems);
    loader.scenario
}

/// For a file whose extension does not say. One with a slip in it still has its `[[map]]`.
fn is_scenario(source: &Source) -> bool {
    source.text.len() as u64 <= SCENARIO.0
        && (source.text.lines().any(|line| line.trim() == "[[map]]")
            || toml::de::DeTable::parse(&source.text).is_ok())
}
