//! From files to a [`Scenario`]. Readers report every problem they can, each with its place.

mod command;
mod decode;
mod direct;
mod entity;
mod fields;
mod grid;
pub mod keys;
mod log;
mod map;
mod model;
mod node;
mod numbers;
mod problem;
mod scenario;
mod sheet;
mod table;
mod tiled;
mod timeline;
mod trace;
mod twins;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub use command::{Line, MAX_LINE, Query};
pub use entity::{Catalog, check_count};
pub use log::read_line;
pub use model::{Command, MapSpec, Name, Scenario, Spawn, Spot, Timed, Track};
pub use problem::{Place, Problem, Problems, Source};
pub use scenario::unknown_map;
pub use timeline::Timeline;

/// What the command line says about reading a world.
#[derive(Clone, Default)]
pub struct Options {
    pub encoding: Option<&'static encoding_rs::Encoding>,
    /// For direct runs only.
    pub radius: Option<f32>,
    pub view_radius: Option<f32>,
    pub commands: Vec<PathBuf>,
    /// The world will come from a save.
    pub resumes: bool,
}

/// The state of reading one world from its files.
struct Loader<'a> {
    options: &'a Options,
    problems: &'a mut Problems,
    scenario: Scenario,
    /// The world declares no maps, so tables and traces bring their own.
    fits_maps: bool,
    /// By commands, each where it is first named.
    maps_named: BTreeMap<Name, Place>,
    maps_added: BTreeSet<Name>,
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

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
