//! All that a world's files hold.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::entity::Catalog;
use super::log::RecordedLog;
use super::model::{MapSpec, Name, Spawn, Track};
use super::timeline::Timeline;
use crate::own::{Marker, Properties};

/// What a Tiled map holds for the game.
#[derive(Default)]
pub struct OwnOfMap {
    pub properties: Properties,
    pub markers: Vec<Marker>,
}

pub struct Scenario {
    pub tick_rate: f64,
    pub ticks: u64,
    pub seed: u64,
    pub maps: Vec<MapSpec>,
    /// Only for a host.
    pub own_of_maps: BTreeMap<Name, OwnOfMap>,
    pub catalog: Catalog,
    pub spawns: Vec<Spawn>,
    pub tracks: Vec<Track>,
    pub commands: Timeline,
    pub recorded_logs: Vec<RecordedLog>,
    /// There is no scenario, but only a save and perhaps logs.
    pub is_blank: bool,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            tick_rate: 20.0,
            ticks: 200,
            seed: 1,
            maps: Vec::new(),
            own_of_maps: BTreeMap::new(),
            catalog: Catalog::default(),
            spawns: Vec::new(),
            tracks: Vec::new(),
            commands: Timeline::default(),
            recorded_logs: Vec::new(),
            is_blank: false,
            files: Vec::new(),
        }
    }
}
