//! Version 1 of what a saved run holds besides the engine's save. **Frozen.**

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Session {
    tick_rate: f64,
    seed: u64,
    names: Names,
    traces: Vec<(String, Option<u64>)>,
    tick_begun: bool,
    commands_done: u64,
    given: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Names {
    by_tag: Vec<String>,
    free_tags: Vec<u32>,
    leaving: [Vec<u32>; 2],
    maps: Vec<(u64, String)>,
    leaving_maps: Vec<(u64, String)>,
}
