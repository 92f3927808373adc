//! What a saved run holds besides the engine's save.

use serde::{Deserialize, Serialize};

use crate::input::Name;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredSession {
    pub tick_rate: f64,
    pub seed: u64,
    pub names: StoredNames,
    /// The traces that go on, each with its player if that has been spawned.
    pub traces: Vec<(Name, Option<u64>)>,
    pub tick_begun: bool,
    pub commands_done: usize,
    pub given: Vec<String>,
}

/// The engine knows the rest.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredNames {
    pub by_tag: Vec<Name>,
    pub free_tags: Vec<u32>,
    pub leaving: [Vec<u32>; 2],
    pub maps: Vec<(u64, Name)>,
    pub leaving_maps: Vec<(u64, Name)>,
}
