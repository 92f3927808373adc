//! Everything that the engine walks: paths, strolls, ordered walks, and the errands of behaviour.
//!
//! Invariant: a walker only follows legs that were clear under the walls as they are now. Only
//! walkers with somewhere to go are visited in a tick.

mod duty;
mod planner;
mod walker;

use duty::Duty;
use planner::Planner;
use walker::{Errand, Stride, Walker};

use crate::event::AlertKind;
use crate::geometry::Point;
use crate::ids::Slot;
use crate::store::{Paged, SlotSet};
use crate::world::{Body, EntityDef, Settings, World};

/// How a trip ended, for those who are told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    /// `Arrived` or `Blocked`, for the host.
    Walk(AlertKind),
    ErrandDone,
    ErrandBlocked,
}

#[derive(Default)]
pub(crate) struct Movement {
    walkers: Paged<Option<Box<Walker>>>,
    active: SlotSet,
    /// On a path with no route to the next waypoint, until a wall changes.
    stuck: SlotSet,
    planner: Planner,
    pursuers: Vec<Slot>,
    /// Of the latest tick.
    pub outcomes: Vec<(Slot, Outcome)>,
}

impl Movement {
    fn walker(&mut self, world: &mut World, slot: Slot) -> &mut Walker {
        world.bodies[slot as usize].mark(Body::DRIVEN, true);
        self.active.insert(slot);
        self.stuck.remove(slot);
        self.walkers.entry(slot).get_or_insert_with(|| Box::new(Walker::new(world.position(slot))))
    }

    fn existing(&self, slot: Slot) -> Option<&Walker> {
        self.walkers.get(slot)?.as_deref()
    }

    /// Applies the path or wander that a def names, and takes up a change of `looped`.
    pub fn assign(&mut self, world: &mut World, slot: Slot, def: &EntityDef) {
        let named = def.over(Settings::default());
        let duty = match (&named.path.0, named.wander.0) {
            (Some(waypoints), _) if !waypoints.is_empty() => Duty::path(waypoints.clone()),
            (_, Some(radius)) if radius > 0.0 => Duty::wander(world, slot, radius),
            (None, None) if self.existing(slot).is_some() => return self.active.insert(slot),
            _ if self.existing(slot).is_some() => Duty::None,
            _ => return,
        };
        self.walker(world, slot).set_duty(duty);
    }

    pub fn walk(&mut self, world: &mut World, slot: Slot, to: Point) {
        let walker = self.walker(world, slot);
        walker.set_errand(None);
        walker.set_duty(Duty::Walk(to));
    }

    pub fn is_on_ordered_walk(&self, slot: Slot) -> bool {
        self.existing(slot).is_some_and(|walker| matches!(walker.duty, Duty::Walk(_)))
    }

    /// Forgets everything the entity was doing.
    pub fn stop(&mut self, slot: Slot) {
        self.walkers.take(slot);
        self.active.remove(slot);
        self.stuck.remove(slot);
    }

    /// Sets the duty aside to follow a target, by routes that keep within the leash of `home`.
    pub fn pursue(&mut self, world: &mut World, slot: Slot, target: Slot, home: Point) {
        self.walker(world, slot).set_errand(Some(Errand::Pursue { target, home }));
    }

    pub fn send_home(&mut self, world: &mut World, slot: Slot, home: Point) {
        self.walker(world, slot).set_errand(Some(Errand::Return(home)));
    }

    /// Drops the errand, and goes on with the duty.
    pub fn resume(&mut self, world: &mut World, slot: Slot) {
        self.walker(world, slot).set_errand(None);
    }

    /// Step 2 of a tick. Returns how many tiles the route searches expanded.
    pub fn advance(&mut self, world: &mut World) -> u32 {
        self.outcomes.clear();
        if world.commanded {
            self.active.extend(&self.stuck);
            self.stuck.clear();
        }
        self.planner.serve_waiting(world, &mut self.walkers);
        let mut next = 0;
        while let Some(slot) = self.active.first_from(next) {
            next = slot + 1;
            if self.existing(slot).is_some_and(Walker::pursues) {
                self.pursuers.push(slot)
            } else {
                self.stride(world, slot)
            }
        }
        // Pursuers go last, so that they can catch a target that runs.
        (0..self.pursuers.len()).for_each(|index| self.stride(world, self.pursuers[index]));
        self.pursuers.clear();
        self.planner.steps
    }

    fn stride(&mut self, world: &mut World, slot: Slot) {
        let Some(walker) = self.walkers.entry(slot) else { return };
        let Stride { outcome, rests, stuck } = walker.stride(world, slot, &mut self.planner);
        self.outcomes.extend(outcome.map(|outcome| (slot, outcome)));
        if rests {
            self.active.remove(slot);
            self.stuck.set(slot, stuck);
        }
    }
}
