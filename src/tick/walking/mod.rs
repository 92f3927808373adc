//! Paths, strolls, ordered walks, and the errands of fights.
//!
//! Invariant: a walker only follows legs that were clear under the walls as they are now.

mod planner;
mod pursuit;
mod stride;

use stride::{Footing, Stride};

use crate::each::Each;
use crate::event::AlertKind;
use crate::geometry::{squared_apart, widen};
use crate::ids::Row;
use crate::rules::Chase;
use crate::settings::Config;
use crate::state::{Duty, Entities, Errand, Facing, Map, Planner, Walker, distance};
use crate::stats::Counters;

/// How a trip ended, for those who are told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    /// `Arrived` or `Blocked`, for the host.
    Walk(AlertKind),
    ErrandDone,
    ErrandBlocked,
}

/// How many turns before its own a walker is fetched from memory.
pub(super) const LOOK_AHEAD: usize = 6;

/// `order` is room to work in.
pub(super) fn advance(
    map: &mut Map,
    config: &Config,
    order: &mut Vec<Row>,
    outcomes: &mut Vec<(Row, Outcome)>,
    counters: &mut Counters,
) {
    let Map { walkers, entities, terrain, bounds, def, families, .. } = map;
    if walkers.active.is_empty() {
        // Nobody waits for a route, and the room that searches took goes with them.
        return walkers.planner = None;
    }
    let mut planner: Box<Planner> = walkers.planner.take().unwrap_or_default();
    planner.begin_tick(def.route_budget, terrain, &mut walkers.all);
    order.clear();
    order.extend(walkers.active.iter());
    let first_pursuer = order.len();
    let mut next = 0;
    while let Some(&row) = order.get(next) {
        next += 1;
        if let Some(&ahead) = order.get(next + LOOK_AHEAD) {
            walkers.prefetch(ahead);
            entities.prefetch(ahead);
        }
        let Some(walker) = walkers.all.entry(row) else { continue };
        // Pursuers go last, so that they can catch a target that runs.
        if next <= first_pursuer && matches!(walker.errand, Some(Errand::Pursue { .. })) {
            order.push(row);
            continue;
        }
        let Stride { outcome, rests, stuck } =
            if families.is_child(row) || entities.profile(row).is_host_moved() {
                let turn = towards_target(walker, row, Chase { entities, terrain, families });
                if let Some(heading) = turn.filter(|_| !entities.profile(row).is_host_moved()) {
                    entities.face(row, Facing(heading));
                }
                stand_by(walker, row, entities, families.is_child(row))
            } else {
                let (stride, Footing { at, z, heading }) =
                    walker.stride(row, Chase { entities, terrain, families }, *bounds, config, &mut planner);
                entities.place(row, at);
                entities.raise(row, z);
                let heading = towards_target(walker, row, Chase { entities, terrain, families }).or(heading);
                if let Some(heading) = heading {
                    entities.face(row, Facing(heading));
                }
                stride
            };
        outcomes.extend(outcome.map(|outcome| (row, outcome)));
        if rests {
            walkers.active.remove(row);
            walkers.stuck.set(row, stuck);
        }
    }
    counters.route_backlog += planner.end_tick(terrain, &mut walkers.all);
    counters.route_steps += planner.spent;
    walkers.planner = Some(planner);
}

/// A chaser within reach faces its target.
fn towards_target(walker: &Walker, row: Row, chase: Chase) -> Option<[f64; 2]> {
    let Some(Errand::Pursue { target, .. }) = walker.errand else { return None };
    let [from, to] = [row, target].each(|row| widen(chase.entities.at(row)));
    (from != to && chase.entities.is_here(target) && chase.is_in_reach((row, target)))
        .then(|| [0, 1].each(|axis| (to[axis] - from[axis]) / distance(from, to)))
}

/// For one that the host moves, which has arrived once it is within its reach; or one that is carried, which is as
/// near as it can get.
fn stand_by(walker: &mut Walker, row: Row, entities: &Entities, is_carried: bool) -> Stride {
    let (goal, outcome) = match (walker.errand, &walker.duty) {
        (Some(Errand::Return(goal, _) | Errand::Look { at: goal, .. }), _) => (goal, Outcome::ErrandDone),
        (None, &Duty::Walk(to)) => (to, Outcome::Walk(AlertKind::Arrived)),
        _ => return Stride { rests: true, ..Stride::default() },
    };
    let here = entities.point(row);
    let reach = entities.profile(row).reach;
    let has_arrived = is_carried || squared_apart(here, goal.or_at(here[2])) <= reach * reach;
    if has_arrived && walker.errand.is_none() {
        walker.duty = Duty::None;
    }
    Stride { outcome: has_arrived.then_some(outcome), rests: has_arrived, stuck: false }
}
