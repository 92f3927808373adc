//! Which node is to own which map, by measured load.
//!
//! Every node works this out from the same reports, and claims what falls to itself.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use ninegrid_cli::input::Name;
use serde::{Deserialize, Serialize};

/// What the broker's traffic costs for a map, however quiet, in cores.
const LEAST_LOAD: f64 = 0.02;
/// The time over which a load is averaged, in seconds.
const MEMORY: f64 = 10.0;
/// A map moves only from a node that is so many times as busy as another.
const IMBALANCE: f64 = 1.25;

/// How many cores a map's ticks keep busy.
pub struct Load(AtomicU64);

impl Load {
    pub fn new(cores: f64) -> Self {
        Self(cores.to_bits().into())
    }

    pub fn cores(&self) -> f64 {
        f64::from_bits(self.0.load(Ordering::Relaxed))
    }

    pub fn measure(&self, tick: Duration, tick_rate: f64) {
        let (cores, weight) = (self.cores(), (1.0 / tick_rate / MEMORY).min(1.0));
        // One tick in which the process was paused must not count as a crowd.
        let latest = (tick.as_secs_f64() * tick_rate).min(4.0);
        self.0.store((cores + (latest - cores) * weight).to_bits(), Ordering::Relaxed);
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Owned {
    pub load: f64,
    /// It has just been moved for its load, and is not to move again yet.
    pub is_settling: bool,
}

/// What a node says of itself several times in each lease.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Report {
    /// None, when it is leaving.
    pub cores: usize,
    pub maps: BTreeMap<Name, Owned>,
}

/// The maps that are to get a new owner. `loads` has every map, with its latest known load.
///
/// Maps without an owner go to the idlest nodes, the heaviest first. Otherwise at most one moves, and only so that
/// the two nodes end nearer to each other than a move back could bring them.
pub fn share_out<'a>(
    loads: &'a BTreeMap<Name, f64>,
    nodes: &'a BTreeMap<String, Report>,
) -> Vec<(&'a Name, &'a str)> {
    let weight =
        |map: &Name, node: &str| (loads.get(map).unwrap_or(&0.0) + LEAST_LOAD) / nodes[node].cores as f64;
    let total = |(node, report): (&'a String, &Report)| {
        (&**node, report.maps.keys().map(|map| weight(map, node)).sum::<f64>())
    };
    let mut totals = Vec::from_iter(nodes.iter().map(total));
    let owners = |map: &Name| nodes.values().filter(|report| report.maps.contains_key(map)).count();

    let mut orphans = Vec::from_iter(loads.keys().filter(|map| owners(map) == 0));
    orphans.sort_by(|a, b| loads[*b].total_cmp(&loads[*a]));
    let place = |map: &'a Name| {
        let after = |&(node, total): &(&str, f64)| total + weight(map, node);
        let idlest = totals.iter_mut().min_by(|a, b| after(a).total_cmp(&after(b)))?;
        idlest.1 = after(idlest);
        Some((map, idlest.0))
    };
    let placed = Vec::from_iter(orphans.into_iter().filter_map(place));
    if !placed.is_empty() || loads.keys().any(|map| owners(map) > 1) {
        return placed;
    }

    totals.sort_by(|a, b| b.1.total_cmp(&a.1));
    let Some(&(idlest, least)) = totals.last() else { return placed };
    let best_of = |&(node, total): &(&'a str, f64)| {
        let helps = |map: &Name| weight(map, node) + weight(map, idlest) <= 1.2 * (total - least);
        let movable = nodes[node].maps.iter().filter(|(map, owned)| !owned.is_settling && helps(map));
        movable.map(|(map, _)| (map, idlest)).max_by(|a, b| weight(a.0, node).total_cmp(&weight(b.0, node)))
    };
    totals.iter().filter(|(_, total)| *total > IMBALANCE * least).find_map(best_of).into_iter().collect()
}
