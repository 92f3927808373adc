//! One chaser's fight, from taking a target to going home.

use super::{Behaviour, Chaser, Pursuit, Scene};
use crate::event::{AlertKind, Reason};
use crate::geometry::{distance_squared, within};
use crate::ids::Slot;
use crate::world::{Fight, FightId, World};

impl Chaser {
    fn disengage(&mut self, scene: &mut Scene, slot: Slot, reason: Reason) {
        let Some(Pursuit { target, fight, .. }) = self.pursuit.take() else { return };
        (self.no_route, self.abandoned) = (false, false);
        let fights = &mut scene.world.directives.fights;
        if let Some(members) = fights.get_mut(fight).map(|fight| &mut fight.members) {
            members.retain(|&member| member != slot);
            if members.is_empty() {
                fights.remove(fight);
            }
        }
        scene.alert(AlertKind::Disengaged, slot, Some(target), Some(reason));
    }

    fn is_past_leash(&self, world: &World, slot: Slot) -> bool {
        self.home.is_some_and(|home| !within(world.position(slot), home, world.profile(slot).leash))
    }

    /// The nearest it has spotted; of equals, the earliest spawned.
    fn nearest(&self, world: &World, slot: Slot) -> Option<(Slot, Reason)> {
        let rank = |&(subject, _): &(Slot, Reason)| {
            (
                distance_squared(world.position(slot), world.position(subject)).to_bits(),
                world.seniority(subject),
            )
        };
        self.spotted.iter().copied().min_by_key(rank)
    }
}

impl Behaviour {
    /// Ends a pursuit whose target is lost, or that the host has overruled.
    pub(super) fn end_pursuit(&mut self, scene: &mut Scene, slot: Slot) {
        let Some(chaser) = self.chasers.get_mut(&slot) else { return };
        let (released, lost) =
            (std::mem::take(&mut chaser.released), std::mem::take(&mut chaser.lost_target));
        let (alive, chases) = (scene.world.is_alive(slot), scene.world.profile(slot).chase);
        let target = chaser.pursuit.map(|pursuit| pursuit.target);
        if !(alive && chases) {
            chaser.spotted.clear();
        }
        chaser.ordered_target = chaser
            .ordered_target
            .filter(|&subject| chaser.spotted.iter().any(|&(spotted, _)| spotted == subject));
        let retargeted = chaser.ordered_target.is_some() && chaser.ordered_target != target;
        if !alive || lost && !released {
            chaser.disengage(scene, slot, Reason::Lost);
        } else if released || retargeted || !chases {
            chaser.disengage(scene, slot, Reason::Ordered);
        }
        if released || !alive {
            (chaser.home, chaser.homing) = (None, false);
        }
        chaser.obeying =
            (chaser.obeying || released && target.is_some()) && scene.movement.is_on_ordered_walk(slot);
    }

    pub(super) fn check_leash(&mut self, scene: &mut Scene, slot: Slot) {
        let Some(chaser) = self.chasers.get(&slot) else { return };
        let Some(Pursuit { target, fight, .. }) = chaser.pursuit else { return };
        if !(chaser.no_route || chaser.abandoned || chaser.is_past_leash(scene.world, slot)) {
            return;
        }
        for member in scene.world.directives.fights.remove(fight).into_iter().flat_map(|fight| fight.members)
        {
            let Some(chaser) = self.chasers.get_mut(&member) else { continue };
            if chaser.no_route {
                let walls = scene.world.map_of(member).walls.version;
                scene.world.directives.shunned.insert((member, target), walls);
            }
            chaser.disengage(scene, member, Reason::Leash);
            self.go_home(scene, member);
        }
    }

    fn go_home(&mut self, scene: &mut Scene, slot: Slot) {
        let Some(chaser) = self.chasers.get_mut(&slot) else { return };
        let Some(home) = chaser.home else { return };
        chaser.homing = true;
        scene.world.directives.blind.insert(slot, scene.world.tick + 1..u64::MAX);
        scene.movement.send_home(scene.world, slot, home);
        self.gave_up.push(slot);
    }

    /// The one it was told to take, else the one it was called to, else the nearest; else home.
    pub(super) fn take_target(&mut self, scene: &mut Scene, slot: Slot) {
        let call = self.calls.get(&slot).copied();
        let caller = call
            .and_then(|call| self.chasers.get(&call.caller))
            .map(|caller| (caller.pursuit, caller.homing));
        let Some(chaser) = self.chasers.get_mut(&slot) else { return };
        let ordered = chaser.ordered_target.take().map(|subject| (subject, Reason::Ordered));
        if chaser.pursuit.is_some() || chaser.homing || chaser.obeying && ordered.is_none() {
            return;
        }
        let called =
            call.map(|call| (call.target, Reason::Help)).filter(|entry| chaser.spotted.contains(entry));
        let choice = ordered.or(called).or_else(|| chaser.nearest(scene.world, slot));
        let Some((target, reason)) = choice.filter(|_| !chaser.is_past_leash(scene.world, slot)) else {
            return self.go_home(scene, slot);
        };

        let caller = caller.filter(|_| choice == called);
        let fights = &mut scene.world.directives.fights;
        let joined: Option<FightId> = caller
            .and_then(|(pursuit, _)| pursuit)
            .filter(|theirs| theirs.target == target)
            .map(|theirs| theirs.fight);
        let mut start = || fights.insert(Fight { target, members: Vec::new() });
        let fight = match (joined, call.filter(|_| choice == called)) {
            (Some(fight), _) => fight,
            // Those who answer one call fight together, even if the caller is out of it by now.
            (None, Some(call)) => *self.orphaned.entry(call.caller).or_insert_with(start),
            (None, None) => start(),
        };
        fights[fight].members.push(slot);
        chaser.pursuit = Some(Pursuit { target, fight, reached: false });
        chaser.abandoned = caller.is_some_and(|(_, homing)| homing);
        chaser.obeying = false;
        chaser.home.get_or_insert(scene.world.position(slot));
        scene.alert(AlertKind::Engaged, slot, Some(target), Some(reason));
    }

    /// Steers a chaser for the next tick, or lets it sleep.
    pub(super) fn pursue(&mut self, scene: &mut Scene, slot: Slot) {
        let Some(chaser) = self.chasers.get_mut(&slot) else { return self.awake.remove(slot) };
        let (Some(pursuit), Some(home)) = (&mut chaser.pursuit, chaser.home) else {
            if chaser.spotted.is_empty() && !chaser.homing && !chaser.obeying {
                self.chasers.remove(&slot);
            }
            return self.awake.remove(slot);
        };
        let world = &mut *scene.world;
        let (here, there, profile) =
            (world.position(slot), world.position(pursuit.target), world.profile(slot));
        let reach = profile.reach;
        scene.movement.pursue(world, slot, pursuit.target, home);
        if within(here, there, reach) && !world.map_of(slot).walls.between(here, there) {
            if !std::mem::replace(&mut pursuit.reached, true) {
                scene.alert(AlertKind::Reached, slot, Some(pursuit.target), None);
            }
        } else {
            pursuit.reached &= distance_squared(here, there) < 4.0 * reach * reach;
        }
    }
}
