//! One chaser's fight, from taking a target to going home.

use super::Scene;
use crate::event::{AlertKind, Happening, Reason};
use crate::geometry::{distance_squared, within};
use crate::ids::{Row, Time};
use crate::rules::Gap;
use crate::state::{Chaser, Entities, Errand, Fight, Presence, Pursuit};

fn is_past_leash(chaser: &Chaser, entities: &Entities, row: Row) -> bool {
    chaser.home.is_some_and(|home| !within(entities.at(row), home, entities.profile(row).leash))
}

/// The nearest it has spotted; of equals, the earliest spawned.
fn nearest(chaser: &Chaser, entities: &Entities, row: Row) -> Option<(Row, Reason)> {
    chaser.spotted.iter().copied().min_by_key(|&(subject, _)| {
        (Gap::of(entities, (row, subject)).squared.to_bits(), entities.body(subject).serial)
    })
}

impl Scene<'_> {
    fn disengage(&mut self, row: Row, reason: Reason) {
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        let Some(Pursuit { target, fight, .. }) = chaser.pursuit.take() else { return };
        (chaser.no_route, chaser.abandoned) = (false, false);
        if let Some(members) = self.fights.all.get_mut(fight).map(|fight| &mut fight.members) {
            members.retain(|&member| member != row);
            if members.is_empty() {
                self.fights.all.remove(fight);
            }
        }
        self.happenings.push(Happening::new(row, AlertKind::Disengaged, Some(target), Some(reason)));
    }

    /// Ends a pursuit whose target is lost, or that the host has overruled.
    pub(super) fn end_pursuit(&mut self, row: Row) {
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        let (released, lost) =
            (std::mem::take(&mut chaser.released), std::mem::take(&mut chaser.lost_target));
        let alive = self.entities.body(row).presence != Presence::Despawned;
        let (chases, target) = (self.entities.profile(row).chase, chaser.pursuit.map(|it| it.target));
        if !(self.entities.is_here(row) && chases) {
            chaser.spotted.clear();
        }
        chaser.ordered_target = chaser.ordered_target.filter(|&subject| chaser.has_spotted(subject));
        let retargeted = chaser.ordered_target.is_some() && chaser.ordered_target != target;
        if released || !alive {
            (chaser.home, chaser.homing) = (None, false);
        }
        chaser.obeying =
            (chaser.obeying || released && target.is_some()) && self.walkers.is_on_ordered_walk(row);
        if !alive || lost && !released {
            self.disengage(row, Reason::Lost);
        } else if released || retargeted || !chases {
            self.disengage(row, Reason::Ordered);
        }
    }

    pub(super) fn check_leash(&mut self, row: Row) {
        let Some(chaser) = self.fights.chasers.get(&row) else { return };
        let Some(Pursuit { target, fight, .. }) = chaser.pursuit else { return };
        if !(chaser.no_route || chaser.abandoned || is_past_leash(chaser, self.entities, row)) {
            return;
        }
        for member in self.fights.all.remove(fight).into_iter().flat_map(|fight| fight.members) {
            if self.fights.chasers.get(&member).is_some_and(|chaser| chaser.no_route) {
                self.directives.shunned.insert((member, target), self.obstacles.walking().version);
            }
            self.disengage(member, Reason::Leash);
            self.go_home(member);
        }
    }

    fn go_home(&mut self, row: Row) {
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        let Some(home) = chaser.home else { return };
        chaser.homing = true;
        self.directives.blind.insert(row, self.now + 1..Time::MAX);
        self.walkers.send(row, self.entities.at(row), Some(Errand::Return(home)));
        self.fights.gave_up.push(row);
    }

    /// The one it was told to take, else the one it was called to, else the nearest; else home.
    pub(super) fn take_target(&mut self, row: Row) {
        let call = self.fights.calls.get(&row).copied();
        let caller = call.and_then(|call| self.fights.chasers.get(&call.caller));
        let caller = caller.map(|caller| (caller.pursuit, caller.homing));
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        let ordered = chaser.ordered_target.take().map(|subject| (subject, Reason::Ordered));
        if chaser.pursuit.is_some() || chaser.homing || chaser.obeying && ordered.is_none() {
            return;
        }
        let called =
            call.map(|call| (call.target, Reason::Help)).filter(|entry| chaser.spotted.contains(entry));
        let choice = ordered.or(called).or_else(|| nearest(chaser, self.entities, row));
        let Some((target, reason)) = choice.filter(|_| !is_past_leash(chaser, self.entities, row)) else {
            return self.go_home(row);
        };

        let caller = caller.filter(|_| choice == called);
        let joined = caller.and_then(|(pursuit, _)| pursuit).filter(|theirs| theirs.target == target);
        let mut start = || self.fights.all.insert(Fight { target, members: Vec::new() });
        let fight = match (joined, call.filter(|_| choice == called)) {
            (Some(theirs), _) => theirs.fight,
            // Those who answer one call fight together, even if the caller is out of it by now.
            (None, Some(call)) => *self.orphaned.entry(call.caller).or_insert_with(start),
            (None, None) => start(),
        };
        self.fights.all[fight].members.push(row);
        chaser.pursuit = Some(Pursuit { target, fight, reached: false });
        chaser.abandoned = caller.is_some_and(|(_, homing)| homing);
        chaser.obeying = false;
        chaser.home.get_or_insert(self.entities.at(row));
        self.happenings.push(Happening::new(row, AlertKind::Engaged, Some(target), Some(reason)));
    }

    /// Steers a chaser for the next tick, or lets it sleep.
    pub(super) fn pursue(&mut self, row: Row) {
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return self.fights.awake.remove(row) };
        let (Some(pursuit), Some(home)) = (&mut chaser.pursuit, chaser.home) else {
            if chaser.spotted.is_empty() && !chaser.homing && !chaser.obeying {
                self.fights.chasers.remove(&row);
            }
            return self.fights.awake.remove(row);
        };
        let (here, there) = (self.entities.at(row), self.entities.at(pursuit.target));
        let reach = self.entities.profile(row).reach;
        self.walkers.send(row, here, Some(Errand::Pursue { target: pursuit.target, home }));
        let dz = Gap::of(self.entities, (row, pursuit.target)).dz;
        if within(here, there, reach) && !self.obstacles.between(here, there) {
            if self.entities.profile(row).vertical.is_some_and(|most| dz.abs() > most) {
                chaser.no_route = true;
            } else if !std::mem::replace(&mut pursuit.reached, true) {
                self.happenings.push(Happening::new(row, AlertKind::Reached, Some(pursuit.target), None));
            }
        } else {
            pursuit.reached &= distance_squared(here, there) < 4.0 * reach * reach;
        }
    }
}
