//! The errand that each stance gives a chaser for the next tick, and whether it has its target within reach.

use super::Scene;
use super::giving_up::has_lasted;
use crate::event::{AlertKind, Reason};
use crate::geometry::{Goal, flat};
use crate::ids::{Pair, Row};
use crate::state::{Curiosity, Errand, Facing, Retreat, Sighting, Stance, Trip};

impl Scene<'_, '_> {
    /// Has a chaser that is free go to a noise.
    pub(super) fn go_and_look(&mut self, row: Row, at: Goal) {
        let Some(chaser) = self.fights.chasers.get_mut(row) else { return };
        if chaser.is_free() {
            chaser.home.get_or_insert((self.entities.point(row).into(), Facing(self.entities.facing(row))));
            chaser.stance = Stance::Curious(Curiosity::Going(at));
        }
    }

    /// One that has nothing to watch for then sleeps, until an event or a command concerns it.
    pub(super) fn steer(&mut self, row: Row) {
        let Some(chaser) = self.fights.chasers.get_mut(row) else { return self.fights.awake.remove(row) };
        // One that it does not want now may come into sight.
        let is_watchful = chaser.spotted.len() > chaser.spared.len();
        match (&chaser.stance, chaser.home) {
            (Stance::Fighting(pursuit), _) => {
                let pair = (row, pursuit.target);
                self.pursue(pair);
            }
            (Stance::Returning(Retreat::Evading | Retreat::DroppingOut), home) => self.head_home(row, home),
            _ if self.walkers.is_fleeing(row) => {}
            (Stance::Returning(Retreat::Calm), home) => {
                self.head_home(row, home);
                if is_watchful {
                    self.fights.awake.insert(row);
                }
            }
            (&Stance::Curious(curiosity), _) => self.be_curious(row, curiosity),
            (Stance::Between, _) => self.walkers.send(row, Some(Errand::Wait)),
            (Stance::Obeying, _) => {}
            (Stance::Idle, _) => {
                if chaser.spotted.is_empty() {
                    self.fights.chasers.remove(row);
                }
                self.walkers.take_up_duty(row);
                self.fights.awake.set(row, is_watchful);
            }
        }
    }

    fn head_home(&mut self, row: Row, home: Option<(Goal, Facing)>) {
        match home {
            // It stays awake, to notice when it is in its place.
            _ if self.walkers.leader_of(row).is_some() => self.walkers.take_up_duty(row),
            Some((home, facing)) => {
                self.walkers.send(row, Some(Errand::Return(home, facing)));
                self.fights.awake.remove(row);
            }
            None => self.come_home(row),
        }
    }

    fn be_curious(&mut self, row: Row, curiosity: Curiosity) {
        let errand = match (curiosity, self.entities.profile(row).search_ticks) {
            (Curiosity::Going(at), Some(_)) => Errand::Look { at, centre: None },
            (Curiosity::Staying(since), Some(ticks)) if self.now - since < ticks => Errand::Wait,
            _ => {
                self.go_home(row, Reason::Done, Retreat::Calm);
                return self.steer(row);
            }
        };
        self.walkers.send(row, Some(errand));
    }

    fn pursue(&mut self, pair @ (row, target): Pair) {
        let chaser = self.fights.chasers.entry(row);
        let centre = chaser.centre.unwrap_or(self.entities.at(row));
        let Some(pursuit) = chaser.pursuit_mut() else { return };
        let profile = self.entities.profile(row);
        let there = self.entities.point(target).into();
        let is_fleeing = self.walkers.is_fleeing(row);
        // A spot has a clear line, unless the host says no, but may be beyond its radius. Going to look
        // would bring it back there, again and again.
        let keeps_its_spot = pursuit.spot.is_some()
            && !profile.ask_host
            && (there, pursuit.searches_since) == (pursuit.last_seen, None);
        let searches = profile.search_ticks.is_some()
            && !keeps_its_spot
            && self.sightings.get(&pair) != Some(&Sighting::Spotted(None));
        let is_near = self.chase.is_in_reach(pair);
        let is_screened = is_near
            && !searches
            && profile.ask_host
            && !self.asker.is_clear(self.entities, self.directives, pair);

        let mut change = None;
        if pursuit.reached && (is_screened || !is_near && self.chase.has_got_away(pair)) {
            change = Some(AlertKind::OutOfReach);
        } else if !pursuit.reached
            && is_near
            && !(searches || is_screened || is_fleeing || self.holds.stuns(row))
        {
            change = Some(AlertKind::Reached);
        }
        pursuit.reached ^= change.is_some();

        let errand = if searches {
            pursuit.spot = None;
            match pursuit.searches_since {
                None => Errand::Look { at: pursuit.last_seen, centre: Some(centre) },
                Some(_) => Errand::Wait,
            }
        } else {
            pursuit.seen_standing =
                if there == pursuit.last_seen { pursuit.seen_standing.saturating_add(1) } else { 0 };
            pursuit.last_seen = there;
            pursuit.searches_since = None;
            pursuit
                .spot
                .take_if(|spot| !is_near && !spot.is_makeshift && flat(spot.at) == self.entities.at(row));
            let is_carried = self.chase.is_carried(pair);
            if !is_near && (is_carried || self.directives.shuns(pair)) {
                Errand::Wait
            } else {
                let spot = pursuit.spot.map(|spot| spot.at);
                Errand::Pursue { target, centre, spot, is_screened: is_screened && !is_carried }
            }
        };
        self.check_stall(
            pair,
            !is_near && !is_fleeing && matches!(errand, Errand::Pursue { spot: None, .. }),
        );
        if !is_fleeing {
            self.walkers.send(row, Some(errand));
        }
        if let Some(kind) = change {
            self.tell(row, kind, Some(target), None);
        }
    }

    /// A target above the floor is taken to have jumped, so the chaser goes and waits under it. After a second of that, or
    /// of standing short of it for any other cause, it may have no route after all.
    fn check_stall(&mut self, pair @ (row, target): Pair, is_closing_in: bool) {
        let Some(pursuit) = self.fights.chasers.pursuit_mut(row) else { return };
        let profile = self.entities.profile(row);
        let can_walk = !profile.host_moves && profile.chase_speed.unwrap_or(profile.speed) > 0.0;
        if !(is_closing_in && can_walk) || self.holds.has(row) {
            pursuit.stalls_since = None;
            return;
        }
        let stands = self.entities.point(row) == self.entities.earlier_point(row)
            && self
                .walkers
                .get(row)
                .is_some_and(|it| it.failures > 0 || it.trip == Trip::Ready && it.route.is_empty());
        // The floor is dear to ask, so for one that is on its way only now and then.
        let is_due = stands || pursuit.stalls_since.is_some() || (self.now + i64::from(row)) % 8 == 0;
        let there = self.entities.point(target);
        let stalls = stands || is_due && self.chase.terrain.aim(there, self.chase.reach(pair)) != there;
        if has_lasted(&mut pursuit.stalls_since, stalls, self.now, self.second.max(2)) {
            pursuit.stalls_since = None;
            if stands || !self.chase.can_get_at(pair) {
                self.directives.shunned.insert(pair, self.chase.shun(pair));
            }
        }
    }
}
