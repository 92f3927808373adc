//! One chaser's fight, from taking a target to going home.

use std::collections::BTreeSet;

use super::Scene;
use crate::event::{AlertKind, Happening, Reason};
use crate::geometry::{distance_squared, within};
use crate::ids::{Row, Time};
use crate::rules::Gap;
use crate::state::{Chaser, Entities, Errand, Facing, Fight, Presence, Pursuit, Sighting};
use crate::terrain::RouteRequest;

fn is_past_leash(chaser: &Chaser, entities: &Entities, row: Row) -> bool {
    chaser.centre.is_some_and(|centre| !within(entities.at(row), centre, entities.profile(row).leash))
}

fn is_level(entities: &Entities, row: Row, target: Row) -> bool {
    entities.profile(row).vertical.is_none_or(|most| Gap::of(entities, (row, target)).dz.abs() <= most)
}

/// Of equals, the earliest spawned.
fn nearest(
    spotted: impl Iterator<Item = (Row, Reason)>,
    entities: &Entities,
    row: Row,
) -> Option<(Row, Reason)> {
    spotted.min_by_key(|&(subject, _)| {
        (Gap::of(entities, (row, subject)).squared.to_bits(), entities.body(subject).serial)
    })
}

impl Scene<'_> {
    fn disengage(&mut self, row: Row, reason: Reason) {
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        let Some(Pursuit { target, fight, .. }) = chaser.pursuit.take() else { return };
        (chaser.no_route, chaser.abandoned) = (false, false);
        if let Some(members) = self.fights.all.get_mut(fight).map(|fight| &mut fight.members) {
            members.remove(&row);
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
            (chaser.home, chaser.centre, chaser.homing, chaser.curiosity) = (None, None, false, None);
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
        for (&(row, by), _) in
            self.directives.nudged.iter().filter(|(_, reason)| **reason == Reason::Provoked)
        {
            let chaser =
                self.fights.chasers.get_mut(&row).filter(|it| it.pursuit.is_some() && it.has_spotted(by));
            chaser
                .into_iter()
                .filter(|_| self.entities.profile(row).leash_renews)
                .for_each(|it| it.centre = Some(self.entities.at(row)));
        }
    }

    pub(super) fn check_leash(&mut self, row: Row) {
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        let is_carried = self.families.is_child(row);
        if is_carried {
            chaser.centre = chaser.centre.map(|_| self.entities.at(row));
        }
        let (is_over, no_route) = (
            chaser.abandoned || is_past_leash(chaser, self.entities, row),
            std::mem::take(&mut chaser.no_route),
        );
        let Some(pursuit @ &mut Pursuit { target, fight, .. }) = chaser.pursuit.as_mut() else { return };
        pursuit.waits_since = no_route.then(|| pursuit.waits_since.unwrap_or(self.now));
        if is_over {
            for member in self.fights.all.remove(fight).into_iter().flat_map(|fight| fight.members) {
                self.disengage(member, Reason::Leash);
                self.go_home(member, false);
            }
        } else if let Some(since) = pursuit.waits_since {
            let (entities, patience) = (self.entities, self.entities.profile(row).patience_ticks);
            let others =
                chaser.spotted.iter().copied().filter(|&(other, _)| patience.is_some() && other != target);
            let can_get_to = |&(other, _): &(Row, Reason)| {
                let request = RouteRequest { from: entities.at(row), to: entities.at(other), leash: None };
                is_level(entities, row, other)
                    && if is_carried {
                        within(request.from, request.to, entities.profile(row).reach)
                    } else {
                        request.ends(self.obstacles).is_some()
                    }
            };
            chaser.next_target = nearest(others.filter(can_get_to), entities, row).map(|(other, _)| other);
            if chaser.next_target.is_some() {
                self.disengage(row, Reason::Leash);
            } else if self.now - since >= patience.unwrap_or(0) {
                self.directives.shunned.insert((row, target), self.obstacles.walking().version);
                self.disengage(row, Reason::Leash);
                self.go_home(row, true);
            }
        }
    }

    fn go_home(&mut self, row: Row, drops_out: bool) {
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        let Some((home, facing)) = chaser.home.filter(|_| chaser.curiosity.is_none()) else { return };
        (chaser.homing, chaser.dropped_out, chaser.centre) = (true, drops_out, None);
        self.directives.blind.insert(row, self.now + 1..Time::MAX);
        self.walkers.send(row, self.entities.at(row), Some(Errand::Return(home, facing)));
        self.fights.gave_up.push(row);
    }

    /// The one it was told to take, else the one it was called to, else the nearest; else home.
    pub(super) fn take_target(&mut self, row: Row) {
        let call = self.fights.calls.get(&row).copied();
        let caller = call.and_then(|call| self.fights.chasers.get(&call.caller));
        let caller = caller.map(|caller| (caller.pursuit, caller.homing && !caller.dropped_out));
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        let ordered = chaser.ordered_target.take().map(|subject| (subject, Reason::Ordered));
        if chaser.pursuit.is_some() || chaser.homing || chaser.obeying && ordered.is_none() {
            return;
        }
        let called =
            call.map(|call| (call.target, Reason::Help)).filter(|entry| chaser.spotted.contains(entry));
        let next = chaser.next_target.take();
        let choice = ordered.or(called).or_else(|| {
            nearest(
                chaser.spotted.iter().copied().filter(|it| next.is_none_or(|next| next == it.0)),
                self.entities,
                row,
            )
        });
        let Some((target, reason)) = choice.filter(|_| !is_past_leash(chaser, self.entities, row)) else {
            return self.go_home(row, false);
        };

        let caller = caller.filter(|_| choice == called);
        let joined = caller.and_then(|(pursuit, _)| pursuit).filter(|theirs| theirs.target == target);
        let mut start = || self.fights.all.insert(Fight { target, members: BTreeSet::new() });
        let fight = match (joined, call.filter(|_| choice == called)) {
            (Some(theirs), _) => theirs.fight,
            // Those who answer one call fight together, even if the caller is out of it by now.
            (None, Some(call)) => *self.orphaned.entry(call.caller).or_insert_with(start),
            (None, None) => start(),
        };
        self.fights.all[fight].members.insert(row);
        // One that was ordered calls only when its turn comes round.
        let called = match reason {
            Reason::Help => None,
            Reason::Ordered => Some(self.now - 1),
            _ => Some(self.now),
        };
        let last_seen = self.entities.at(target);
        chaser.pursuit = Some(Pursuit {
            target,
            fight,
            reached: false,
            spot: None,
            last_seen,
            searches_since: None,
            waits_since: None,
            called,
        });
        chaser.abandoned = caller.is_some_and(|(_, homing)| homing);
        (chaser.obeying, chaser.curiosity) = (false, None);
        chaser.home.get_or_insert((self.entities.at(row), Facing(self.entities.facing(row))));
        chaser.centre.get_or_insert(self.entities.at(row));
        self.happenings.push(Happening::new(row, AlertKind::Engaged, Some(target), Some(reason)));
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
        let (target, profile) = (pursuit.target, self.entities.profile(row));
        let (here, there, reach) = (self.entities.at(row), self.entities.at(target), profile.reach);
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
            pursuit.reached &= distance_squared(here, there) < 4.0 * reach * reach;
            return self.walkers.send(row, here, Some(errand));
        }
        (pursuit.last_seen, pursuit.searches_since) = (there, None);
        // It gets no nearer while it is carried, nor to its own rider.
        let is_held = self.families.is_child(row) || self.families.root_of(target) == row;
        let errand = if is_held {
            Errand::Wait
        } else {
            Errand::Pursue { target, centre, spot: pursuit.spot.filter(|_| profile.spacing > 0.0) }
        };
        self.walkers.send(row, here, Some(errand));
        let is_near = within(here, there, reach) && !self.obstacles.between(here, there);
        if is_near && !is_level(self.entities, row, target) || is_held && !is_near {
            chaser.no_route = true;
        } else if is_near && !std::mem::replace(&mut pursuit.reached, true) {
            self.happenings.push(Happening::new(row, AlertKind::Reached, Some(target), None));
        } else if !is_near {
            pursuit.reached &= distance_squared(here, there) < 4.0 * reach * reach;
        }
    }
}
