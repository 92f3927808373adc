//! Paths, strolls, ordered walks, and the errands of fights.
//!
//! Invariant: a walker only follows legs that were clear under the walls as they are now.

mod planner;
mod pursuit;
mod stride;

use stride::Stride;

use crate::config::Config;
use crate::event::AlertKind;
use crate::ids::Row;
use crate::state::{Errand, Map, Planner};
use crate::stats::Counters;

/// How a trip ended, for those who are told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    /// `Arrived` or `Blocked`, for the host.
    Walk(AlertKind),
    ErrandDone,
    ErrandBlocked,
}

pub(super) fn advance(
    map: &mut Map,
    config: &Config,
    outcomes: &mut Vec<(Row, Outcome)>,
    counters: &mut Counters,
) {
    let Map { walkers, entities, obstacles, bounds, def, families, .. } = map;
    if walkers.active.is_empty() {
        // Nobody waits for a route, and the room that searches took goes with them.
        return walkers.planner = None;
    }
    let planner: &mut Planner = walkers.planner.get_or_insert_default();
    planner.begin_tick(def.route_budget, obstacles, &mut walkers.all);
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
            let Stride { outcome, rests, stuck } = if families.is_child(row) {
                // One that is carried is as near to home, or to a noise, as it can get.
                let is_done = matches!(walker.errand, Some(Errand::Return(..) | Errand::Look { .. }));
                Stride { outcome: is_done.then_some(Outcome::ErrandDone), rests: true, stuck: false }
            } else {
                walker.stride(row, entities, obstacles, *bounds, config, planner)
            };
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
    counters.route_backlog += planner.end_tick(obstacles, &mut walkers.all);
    counters.route_steps += planner.spent;
}
