//! Step 2 of a tick: paths, strolls, ordered walks, and the errands of fights.
//!
//! Invariant: a walker only follows legs that were clear under the walls as they are now.

mod planner;
mod stride;

use stride::Stride;

use crate::config::Config;
use crate::event::AlertKind;
use crate::ids::Row;
use crate::state::{Errand, Map, Planner};

/// How a trip ended, for those who are told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    /// `Arrived` or `Blocked`, for the host.
    Walk(AlertKind),
    ErrandDone,
    ErrandBlocked,
}

/// Returns how many tiles the map's route searches expanded.
pub(super) fn advance(map: &mut Map, config: &Config, outcomes: &mut Vec<(Row, Outcome)>) -> u32 {
    let Map { walkers, entities, obstacles, bounds, .. } = map;
    if walkers.active.is_empty() {
        return 0;
    }
    let planner: &mut Planner = walkers.planner.get_or_insert_default();
    planner.serve_waiting(obstacles.walking(), &mut walkers.all);
    // Pursuers go last, so that they can catch a target that runs.
    for pursuers in [false, true] {
        let (mut next, mut any_left) = (0, false);
        while let Some(row) = walkers.active.first_from(next) {
            next = row + 1;
            let Some(walker) = walkers.all.entry(row) else { continue };
            if matches!(walker.errand, Some(Errand::Pursue { .. })) != pursuers {
                any_left = true;
                continue;
            }
            let Stride { outcome, rests, stuck } =
                walker.stride(row, entities, obstacles, *bounds, config, planner);
            outcomes.extend(outcome.map(|outcome| (row, outcome)));
            if rests {
                walkers.active.remove(row);
                walkers.stuck.set(row, stuck);
            }
        }
        if !any_left {
            break;
        }
    }
    planner.steps()
}
