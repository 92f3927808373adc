//! Chasing, leashes and calls for help, built on the sight events as a host's own AI would be.
//!
//! Only chasers that have spotted someone, or are on their way home, have a record here. Each tick
//! takes ends before begins: fights that end, leashes, new targets, calls for help, then pursuit.

mod fights;
mod help;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::error::{Error, ErrorKind, Result};
use crate::event::{Alert, AlertKind, Reason};
use crate::geometry::Point;
use crate::ids::{MapSlot, Slot};
use crate::movement::{Movement, Outcome};
use crate::sight::Sight;
use crate::store::SlotSet;
use crate::world::{Body, FightId, World};

#[derive(Clone, Copy)]
struct Pursuit {
    target: Slot,
    fight: FightId,
    /// It has come within reach, and the target has not been twice as far since.
    reached: bool,
}

#[derive(Default)]
struct Chaser {
    /// Whom it has spotted, and how each pair began.
    spotted: Vec<(Slot, Reason)>,
    pursuit: Option<Pursuit>,
    /// Where the fight began; kept from one target to the next, and on the way back.
    home: Option<Point>,
    homing: bool,
    /// Called out of a fight to walk: it takes no target until the walk ends.
    obeying: bool,
    /// The host moved it, or gave it a walk, in this tick.
    released: bool,
    ordered_target: Option<Slot>,
    lost_target: bool,
    no_route: bool,
    /// It answered a call from a fight that was given up meanwhile.
    abandoned: bool,
}

#[derive(Clone, Copy)]
struct Call {
    target: Slot,
    caller: Slot,
}

#[derive(Default)]
pub(crate) struct Behaviour {
    /// There has been a chaser.
    in_use: bool,
    chasers: FxHashMap<Slot, Chaser>,
    /// Chasers that have something to decide in this tick.
    awake: SlotSet,
    packs: BTreeSet<(MapSlot, u64, Slot)>,
    /// By the helper that is to answer in the next tick.
    calls: FxHashMap<Slot, Call>,
    /// Fights begun in this tick for callers that are no longer in theirs.
    orphaned: FxHashMap<Slot, FightId>,
    /// Gave up in the latest tick, so their pairs must end in the next.
    gave_up: Vec<Slot>,
    order: Vec<Slot>,
}

/// What one round of decisions acts on.
struct Scene<'a> {
    world: &'a mut World,
    movement: &'a mut Movement,
    alerts: &'a mut Vec<Alert>,
}

impl Scene<'_> {
    fn alert(&mut self, kind: AlertKind, observer: Slot, subject: Option<Slot>, reason: Option<Reason>) {
        let (observer, subject) =
            (self.world.entity_ref(observer), subject.map(|slot| self.world.entity_ref(slot)));
        self.alerts.push(Alert { kind, observer, subject, reason });
    }
}

impl Behaviour {
    /// Call after an entity is spawned or given settings.
    pub fn notice(&mut self, world: &mut World, slot: Slot) {
        if world.profile(slot).chase {
            self.in_use = true;
            world.bodies[slot as usize].mark(Body::DRIVEN, true);
        }
    }

    pub fn target_of(&self, slot: Slot) -> Option<Slot> {
        Some(self.chasers.get(&slot)?.pursuit?.target)
    }

    /// The host has taken the entity over, with a move or a walk.
    pub fn release(&mut self, world: &mut World, slot: Slot) {
        if let Some(chaser) = self.chasers.get_mut(&slot) {
            (chaser.released, chaser.ordered_target) = (true, None);
            if chaser.homing {
                world.directives.blind.remove(&slot);
            }
            self.awake.insert(slot);
            world.commanded = true;
        }
    }

    pub fn order_target(&mut self, world: &World, slot: Slot, subject: Slot) -> Result<()> {
        if !world.profile(slot).chase {
            return Err(Error::new(ErrorKind::WrongKind, "only a chaser has a target; set chase first"));
        }
        let knows = |chaser: &&mut Chaser| {
            !chaser.homing && chaser.spotted.iter().any(|&(spotted, _)| spotted == subject)
        };
        let Some(chaser) = self.chasers.get_mut(&slot).filter(knows) else {
            return Err(Error::new(
                ErrorKind::NotNow,
                "a chaser can only target someone it has spotted; provoke it first",
            ));
        };
        chaser.ordered_target = Some(subject);
        self.awake.insert(slot);
        Ok(())
    }

    /// Has what was decided in the previous tick bear on sight in this one.
    pub fn before_sight(&mut self, world: &mut World) {
        if !self.in_use {
            return;
        }
        self.gave_up.drain(..).for_each(|slot| world.rejudged.insert(slot));
        for (&helper, call) in &self.calls {
            if world.profile(helper).chase {
                world.directives.nudged.entry((helper, call.target)).or_insert(Reason::Help);
            }
        }
        let mut shunned = std::mem::take(&mut world.directives.shunned);
        shunned.retain(|&(monster, subject), &mut walls| {
            let unchanged = !world.moved.contains(subject) && !world.edited.contains(subject);
            unchanged
                && world.is_alive(monster)
                && world.body(monster).map == world.body(subject).map
                && world.map_of(monster).walls.version == walls
        });
        world.directives.shunned = shunned;
        let World { directives, bodies, tick, .. } = world;
        directives.blind.retain(|&slot, ticks| ticks.end > *tick && bodies[slot as usize].is(Body::ALIVE));
    }

    /// Step 4 of a tick. Appends its alerts, and those of the walkers.
    pub fn decide(
        &mut self,
        world: &mut World,
        movement: &mut Movement,
        sight: &Sight,
        alerts: &mut Vec<Alert>,
    ) {
        let scene = &mut Scene { world, movement, alerts };
        if self.in_use {
            self.read_sight(scene.world, sight);
            self.read_edits(scene.world);
        }
        self.read_outcomes(scene);
        if !self.in_use {
            return;
        }
        let mut awake = std::mem::take(&mut self.order);
        awake.extend(self.awake.iter());
        awake.iter().for_each(|&slot| self.end_pursuit(scene, slot));
        awake.iter().for_each(|&slot| self.check_leash(scene, slot));
        let first_engagement = scene.alerts.len();
        awake.iter().for_each(|&slot| self.take_target(scene, slot));
        self.call_for_help(scene, sight, first_engagement);
        awake.drain(..).for_each(|slot| self.pursue(scene, slot));
        self.order = awake;
    }

    fn read_sight(&mut self, world: &World, sight: &Sight) {
        let adopted =
            sight.rule.adopted.iter().map(|&(monster, subject)| (monster, true, subject, Reason::Sight));
        let events = sight
            .rule
            .events
            .iter()
            .map(|event| (event.observer(), event.begins(), event.subject(), event.reason()));
        for (monster, begins, subject, reason) in adopted.chain(events) {
            if !world.profile(monster).chase {
                continue;
            }
            let chaser = self.chasers.entry(monster).or_default();
            if begins {
                chaser.spotted.push((subject, reason));
            } else {
                chaser.spotted.retain(|&(spotted, _)| spotted != subject);
                chaser.lost_target |= chaser.pursuit.is_some_and(|pursuit| pursuit.target == subject);
            }
            self.awake.insert(monster);
        }
    }

    fn read_edits(&mut self, world: &World) {
        for slot in world.edited.iter() {
            let [before, now] = [world.before(slot), world.now(slot)].map(|entity| {
                entity
                    .filter(|it| it.profile.chase)
                    .and_then(|it| Some((it.map_slot, it.profile.pack?, slot)))
            });
            before.inspect(|entry| _ = self.packs.remove(entry));
            self.packs.extend(now);
            if self.chasers.contains_key(&slot) {
                self.awake.insert(slot);
            }
        }
    }

    fn read_outcomes(&mut self, scene: &mut Scene) {
        for index in 0..scene.movement.outcomes.len() {
            let (slot, outcome) = scene.movement.outcomes[index];
            if let Outcome::Walk(kind) = outcome {
                scene.alert(kind, slot, None, None);
            }
            let Some(chaser) = self.chasers.get_mut(&slot) else { continue };
            self.awake.insert(slot);
            chaser.no_route = outcome == Outcome::ErrandBlocked;
            if outcome == Outcome::ErrandDone {
                (chaser.homing, chaser.home) = (false, None);
                let (tick, world) = (scene.world.tick, &mut *scene.world);
                world.directives.blind.insert(slot, tick..tick + 1 + world.config.ticks(1.0));
                scene.movement.resume(world, slot);
                scene.alert(AlertKind::Home, slot, None, None);
            }
        }
    }
}
