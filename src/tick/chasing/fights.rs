//! One chaser's fight: how it goes after its target, and when it gives up.

use super::Scene;
use crate::event::{AlertKind, PackedAlert, Reason};
use crate::geometry::within;
use crate::ids::{Pair, Row, Time};
use crate::state::{Chaser, Entities, Errand, Presence, Pursuit, Sighting};

pub(super) fn is_past_leash(chaser: &Chaser, entities: &Entities, row: Row) -> bool {
    chaser.centre.is_some_and(|centre| !within(entities.at(row), centre, entities.profile(row).leash))
}

impl Scene<'_, '_> {
    pub(super) fn disengage(&mut self, row: Row, reason: Reason) {
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        let Some(Pursuit { target, fight, .. }) = chaser.pursuit.take() else { return };
        chaser.no_route = false;
        chaser.abandoned = false;
        if let Some(members) = self.fights.all.get_mut(fight).map(|fight| &mut fight.members) {
            members.remove(&row);
            if members.is_empty() {
                self.fights.all.remove(fight);
            }
        }
        self.packed_alerts.push(PackedAlert::new(row, AlertKind::Disengaged, Some(target), Some(reason)));
    }

    /// Ends a pursuit whose target is lost, or that the host has overruled.
    pub(super) fn end_pursuit(&mut self, row: Row) {
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        let released = std::mem::take(&mut chaser.released);
        let lost = std::mem::take(&mut chaser.lost_target);
        let alive = self.entities.body(row).presence != Presence::Despawned;
        let chases = self.entities.profile(row).chase;
        let target = chaser.pursuit.map(|it| it.target);
        if !(self.entities.is_here(row) && chases) {
            chaser.spotted.clear();
        }
        chaser.ordered_target = chaser.ordered_target.filter(|&subject| chaser.has_spotted(subject));
        let retargeted = chaser.ordered_target.is_some() && chaser.ordered_target != target;
        if released || !alive {
            chaser.home = None;
            chaser.centre = None;
            chaser.homing = false;
            chaser.curiosity = None;
        }
        chaser.obeying =
            (chaser.obeying || released && target.is_some()) && self.walkers.is_on_ordered_walk(row);
        if !alive || lost && !released {
            self.disengage(row, Reason::Lost);
        } else if released || retargeted || !chases {
            self.disengage(row, Reason::Ordered);
        }
    }

    pub(super) fn renew_leashes(&mut self) {
        for (&pair @ (row, by), &reason) in &self.directives.nudged {
            if reason == Reason::Provoked
                && self.entities.profile(row).leash_renews
                && !self.directives.shuns(pair)
                && let Some(chaser) = self.fights.chasers.get_mut(&row)
                && chaser.pursuit.is_some()
                && chaser.has_spotted(by)
            {
                chaser.centre = Some(self.entities.at(row));
            }
        }
    }

    pub(super) fn check_leash(&mut self, row: Row) {
        let (Some(chaser), entities) = (self.fights.chasers.get_mut(&row), self.entities) else { return };
        if self.chase.families.is_child(row) {
            chaser.centre = chaser.centre.map(|_| entities.at(row));
        }
        let is_over = chaser.abandoned || is_past_leash(chaser, entities, row);
        let no_route = std::mem::take(&mut chaser.no_route);
        let Some(pursuit @ &mut Pursuit { target, fight, .. }) = chaser.pursuit.as_mut() else { return };
        let pair = (row, target);
        let profile = entities.profile(row);
        if no_route || self.chase.is_held(pair) && !self.chase.is_in_reach(pair) {
            self.directives.shunned.entry(pair).or_insert_with(|| self.chase.shun(pair));
        }
        let is_beyond =
            chaser.centre.is_some_and(|centre| !within(entities.at(target), centre, profile.leash))
                && self.directives.nudge(pair) != Some(Reason::Provoked)
                && !self.chase.is_in_reach(pair);
        pursuit.beyond_since = is_beyond.then(|| pursuit.beyond_since.unwrap_or(self.now));
        pursuit.waits_since = self.directives.shuns(pair).then(|| pursuit.waits_since.unwrap_or(self.now));
        let has_lasted =
            |since: Option<Time>, ticks: Time| since.is_some_and(|since| self.now - since >= ticks);
        let has_escaped = has_lasted(pursuit.beyond_since, profile.leash_ticks);
        let is_impatient = has_lasted(pursuit.waits_since, profile.patience_ticks);
        if is_over {
            for member in self.fights.all.remove(fight).into_iter().flat_map(|fight| fight.members) {
                self.disengage(member, Reason::Leash);
                self.go_home(member, false);
            }
        } else if has_escaped || is_impatient && self.best_reachable(row, None).is_none() {
            self.disengage(row, Reason::Leash);
            self.go_home(row, true);
        }
    }

    /// Tells the host of a provocation that the chaser ignores.
    pub(super) fn answer_provocation(&mut self, pair @ (row, by): Pair) {
        let is_homing = self.fights.chasers.get(&row).is_some_and(|chaser| chaser.homing);
        let is_target = self.fights.target_of(row) == Some(by);
        let reason = if !self.entities.is_here(row) || is_target && self.engaged.contains(row) {
            return;
        } else if self.directives.is_blind(row, self.now) {
            Reason::Leash
        } else if self.directives.shuns(pair) || !is_target && !self.chase.can_get_to(pair) {
            Reason::NoRoute
        } else if is_homing {
            Reason::Leash
        } else {
            return;
        };
        self.packed_alerts.push(PackedAlert::new(row, AlertKind::Evades, Some(by), Some(reason)));
    }

    pub(super) fn go_home(&mut self, row: Row, drops_out: bool) {
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        let (Some((home, facing)), None) = (chaser.home, chaser.curiosity) else { return };
        chaser.homing = true;
        chaser.dropped_out = drops_out;
        chaser.centre = None;
        self.directives.blind.insert(row, self.now + 1..Time::MAX);
        self.walkers.send(row, Some(Errand::Return(home, facing)));
        self.fights.gave_up.push(row);
    }

    /// Steers a chaser for the next tick, or lets it sleep.
    pub(super) fn pursue(&mut self, row: Row) {
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return self.fights.awake.remove(row) };
        if chaser.curiosity.is_some() {
            return self.be_curious(row);
        }
        let (Some(pursuit), Some(centre)) = (&mut chaser.pursuit, chaser.centre) else {
            if chaser.spotted.is_empty() && !chaser.homing && !chaser.obeying {
                self.fights.chasers.remove(&row);
            }
            return self.fights.awake.remove(row);
        };
        let target = pursuit.target;
        let profile = self.entities.profile(row);
        let pair = (row, target);

        let there = self.entities.point(target).into();
        // A spot has a clear line, unless the host says no, but may be beyond its radius. Going to look
        // would bring it back there, again and again.
        let keeps_its_spot = profile.spacing > 0.0
            && pursuit.spot.is_some()
            && !profile.ask_host
            && (there, pursuit.searches_since) == (pursuit.last_seen, None);
        if profile.search_ticks.is_some()
            && !keeps_its_spot
            && self.sightings.get(&(row, target)) != Some(&Sighting::Spotted(None))
        {
            let errand = pursuit
                .searches_since
                .map_or(Errand::Look { at: pursuit.last_seen, centre: Some(centre) }, |_| Errand::Wait);
            pursuit.reached &= !self.chase.has_got_away(pair);
            return self.walkers.send(row, Some(errand));
        }
        pursuit.last_seen = there;
        pursuit.searches_since = None;
        let is_near = self.chase.is_in_reach(pair);
        let is_screened =
            is_near && profile.ask_host && !self.asker.is_clear(self.entities, self.directives, pair);
        let is_held = self.chase.is_held(pair);
        let spot = if profile.spacing > 0.0 && !is_held { pursuit.spot } else { None };
        let must_wait = !is_near && (self.directives.shuns(pair) || is_held);
        let errand = Errand::Pursue { target, centre, spot, is_screened: is_screened && !is_held };
        self.walkers.send(row, Some(if must_wait { Errand::Wait } else { errand }));
        if is_near && !is_screened && !std::mem::replace(&mut pursuit.reached, true) {
            self.packed_alerts.push(PackedAlert::new(row, AlertKind::Reached, Some(target), None));
        } else if !is_near {
            pursuit.reached &= !self.chase.has_got_away(pair);
        }
    }
}
