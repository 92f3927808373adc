//! When a chaser gives up, and its way home.

use super::Scene;
use crate::event::{AlertKind, Reason};
use crate::geometry::within;
use crate::ids::{Pair, Row, Time};
use crate::state::{Pursuit, Retreat, Stance};

/// Keeps the time since which something has held, and returns whether that is so many ticks ago.
pub(super) fn has_lasted(since: &mut Option<Time>, holds: bool, now: Time, ticks: Time) -> bool {
    if holds {
        now - *since.get_or_insert(now) >= ticks
    } else {
        *since = None;
        false
    }
}

impl Scene<'_, '_> {
    pub(super) fn check_leash(&mut self, row: Row) {
        let Some(chaser) = self.fights.chasers.get_mut(row) else { return };
        let entities = self.entities;
        if self.chase.families.is_child(row) && chaser.centre.is_some() {
            chaser.centre = Some(entities.at(row));
        }
        let is_over = chaser.pending.abandoned || chaser.is_past_leash(entities, row);
        let was_blocked = std::mem::take(&mut chaser.pending.no_route);
        let Stance::Fighting(pursuit) = &mut chaser.stance else { return };
        let Pursuit { target, fight, .. } = *pursuit;
        let pair = (row, target);
        let profile = entities.profile(row);

        // No way to its spot is not yet no way to its target. One who may have jumped is given time to land.
        let there = entities.point(target);
        let has_no_route = was_blocked
            && pursuit.spot.take().is_none()
            && self.chase.terrain.aim(there, self.chase.reach(pair)) == there;
        if has_no_route || self.chase.is_carried(pair) && !self.chase.is_in_reach(pair) {
            self.directives.shunned.entry(pair).or_insert_with(|| self.chase.shun(pair));
        }
        // Stunning or scaring it must not make it reset.
        let has_its_wits = !self.holds.stuns(row) && !self.walkers.is_fleeing(row);
        let is_beyond = has_its_wits
            && chaser.centre.is_some_and(|centre| !within(entities.at(target), centre, profile.leash))
            && self.directives.nudge(pair) != Some(Reason::Provoked)
            && !self.chase.is_in_reach(pair);
        let waits = has_its_wits && self.directives.shuns(pair);
        let has_escaped = has_lasted(&mut pursuit.beyond_since, is_beyond, self.now, profile.leash_ticks);
        let is_impatient = has_lasted(&mut pursuit.waits_since, waits, self.now, profile.patience_ticks);

        if is_over {
            for member in self.fights.all.remove(fight).into_iter().flat_map(|fight| fight.members) {
                self.disengage(member, Reason::Leash);
                self.go_home(member, Reason::Leash, Retreat::Evading);
            }
        } else if has_escaped {
            self.disengage(row, Reason::Leash);
            self.go_home(row, Reason::Leash, Retreat::DroppingOut);
        } else if is_impatient && self.best_reachable(row).is_none() {
            self.disengage(row, Reason::NoRoute);
            self.go_home(row, Reason::NoRoute, Retreat::DroppingOut);
        }
    }

    /// To `Returning`; or to `Idle`, if the host has taken its home from it.
    pub(super) fn go_home(&mut self, row: Row, reason: Reason, retreat: Retreat) {
        let is_pet = self.walkers.is_pet(row, self.entities);
        let retreat = if is_pet { Retreat::Calm } else { retreat };
        let chaser = self.fights.chasers.entry(row);
        if chaser.home.is_none() {
            chaser.stance = Stance::Idle;
            return;
        }
        chaser.stance = Stance::Returning(retreat);
        chaser.pending.target = None;
        if self.walkers.leader_of(row).is_none() {
            chaser.centre = None;
        }
        if retreat != Retreat::Calm {
            self.directives.blind.insert(row, self.now + 1..Time::MAX);
            self.fights.turned_away.push(row);
        } else if reason != Reason::Done {
            self.spare_all(row);
        }
        self.tell(row, AlertKind::Returning, None, Some(reason));
    }

    /// From `Returning` to `Idle`. One that evaded goes on with that for a second.
    pub(super) fn come_home(&mut self, row: Row) {
        let chaser = self.fights.chasers.entry(row);
        if chaser.is_evading() {
            self.directives.blind.insert(row, self.now..self.second.saturating_add(self.now + 1));
        }
        chaser.stance = Stance::Idle;
        chaser.home = None;
        chaser.centre = None;
        self.walkers.send(row, None);
        if self.entities.profile(row).pack.is_some() {
            self.arrivals.push(row);
        }
        self.tell(row, AlertKind::Home, None, None);
    }

    /// Tells the host of a provocation that the chaser ignores.
    pub(super) fn answer_provocation(&mut self, pair @ (row, by): Pair) {
        let is_evading =
            self.fights.chasers.get(row).is_some_and(|it| it.is_out_of_the_fight(self.entities, row));
        let is_target = self.fights.target_of(row) == Some(by);
        let has_answered = is_target && self.engaged.contains(row);
        let reason = if has_answered || !self.entities.is_here(row) || self.walkers.is_pet(row, self.entities)
        {
            return;
        } else if self.directives.is_blind(row, self.now) {
            Reason::Leash
        } else if self.directives.shuns(pair) || !is_target && !self.chase.can_get_to(pair) {
            Reason::NoRoute
        } else if is_evading {
            Reason::Leash
        } else {
            return;
        };
        self.tell(row, AlertKind::Evades, Some(by), Some(reason));
    }
}
