//! Whom a chaser goes for: the one it was told to, or called to; else the highest threat, and then the nearest.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::Scene;
use crate::event::{AlertKind, Reason};
use crate::ids::{Pair, Row};
use crate::rules::Gap;
use crate::state::{Call, Chaser, Facing, Fight, Pursuit, Retreat, Sighting, Stance};

type Subjects = SmallVec<[Row; 8]>;

impl Scene<'_, '_> {
    /// The least is the best. Of equals, that is the earliest spawned.
    fn rank(&self, pair: Pair) -> impl Ord + use<> {
        let threat = self.directives.threat_of(pair);
        let gap = Gap::of(self.entities, pair);
        (Reverse(threat.to_bits()), gap.squared.to_bits(), self.entities.body(pair.1).serial)
    }

    /// Whether it would take one that it has spotted for this reason. Away from its duty, it goes after no bystander who
    /// is out of sight.
    fn wants(&self, chaser: &Chaser, pair @ (row, subject): Pair, reason: Reason) -> bool {
        !chaser.spared.contains(&subject)
            && (reason != Reason::Sight
                || chaser.home.is_none() && self.walkers.leader_of(row).is_none()
                || self.entities.profile(row).watches_in_fight
                || self.sightings.get(&pair) == Some(&Sighting::Spotted(None))
                || self.directives.threat_of(pair) > 0.0)
    }

    fn best_wanted(&self, row: Row, is_eligible: impl Fn(Pair) -> bool) -> Option<Row> {
        let chaser = self.fights.chasers.get(row)?;
        let mut wanted = Subjects::new();
        for (&subject, &reason) in &chaser.spotted {
            if self.wants(chaser, (row, subject), reason) && is_eligible((row, subject)) {
                wanted.push(subject);
            }
        }
        wanted.into_iter().min_by_key(|&subject| self.rank((row, subject)))
    }

    /// The best that it can get to. Those before it are marked as having no route.
    fn first_with_route(&mut self, row: Row, mut subjects: Subjects) -> Option<Row> {
        subjects.sort_by_cached_key(|&subject| self.rank((row, subject)));
        for subject in subjects {
            let pair = (row, subject);
            if self.chase.can_get_to(pair) {
                return Some(subject);
            }
            self.directives.shunned.insert(pair, self.chase.shun_unreachable(pair));
        }
        None
    }

    /// The best of those that it wants and can get to.
    pub(super) fn best_reachable(&mut self, row: Row) -> Option<Row> {
        let chaser = self.fights.chasers.get(row)?;
        // Both are in order of subject, and one that waits comes here in every tick.
        let mut shunned = self.directives.shunned.range((row, 0)..=(row, Row::MAX)).peekable();
        let mut open = Subjects::new();
        for (&subject, &reason) in &chaser.spotted {
            while shunned.next_if(|(pair, _)| pair.1 < subject).is_some() {}
            let is_shunned = shunned.peek().is_some_and(|(pair, _)| pair.1 == subject);
            if !is_shunned && self.wants(chaser, (row, subject), reason) {
                open.push(subject);
            }
        }
        self.first_with_route(row, open)
    }

    /// The same, of those with more than some threat.
    fn best_rival(&mut self, row: Row, bar: f64) -> Option<Row> {
        let chaser = self.fights.chasers.get(row)?;
        let mut rivals = Subjects::new();
        for (subject, threat) in self.directives.threats(row) {
            if threat > bar
                && chaser.has_spotted(subject)
                && !chaser.spared.contains(&subject)
                && !self.directives.shuns((row, subject))
            {
                rivals.push(subject);
            }
        }
        self.first_with_route(row, rivals)
    }

    /// One that is held makes do with whoever is within its reach.
    fn best_at_hand(&self, row: Row) -> Option<Row> {
        if self.holds.has(row) { self.best_wanted(row, |pair| self.chase.is_in_reach(pair)) } else { None }
    }

    /// Takes a target, or a better one; with none left, it goes home.
    pub(super) fn take_target(&mut self, row: Row) {
        let Some(chaser) = self.fights.chasers.get_mut(row) else { return };
        if chaser.pursuit().is_some() && self.holds.stuns(row) {
            return;
        }
        let ordered = chaser.pending.target.take();
        let taunt_ticks = std::mem::take(&mut chaser.pending.taunt_ticks);
        let is_freed = std::mem::take(&mut chaser.pending.is_freed);
        match (&chaser.stance, ordered) {
            _ if chaser.is_evading() => {}
            (Stance::Obeying, None) | (Stance::Fighting(_), Some(_)) => {}
            (&Stance::Fighting(Pursuit { target, waits_since, taunted_until, .. }), None) => {
                if waits_since.is_some() {
                    self.look_for_another(row);
                } else if taunted_until.is_none_or(|until| until <= self.now) {
                    self.weigh_threats((row, target), is_freed);
                }
            }
            _ => self.choose(row, ordered),
        }
        if let Some(target) = ordered
            && let Some(pursuit) = self.fights.chasers.pursuit_mut(row)
            && pursuit.target == target
        {
            pursuit.taunted_until = (taunt_ticks > 0).then(|| self.now.saturating_add(taunt_ticks));
            let highest = self.directives.threats(row).map(|(_, threat)| threat).fold(0.0, f64::max);
            self.directives.set_threat((row, target), highest);
        }
    }

    /// For one that has no route to its target.
    fn look_for_another(&mut self, row: Row) {
        if let Some(other) = self.best_at_hand(row).or_else(|| self.best_reachable(row))
            && self.fights.target_of(row) != Some(other)
        {
            self.disengage(row, Reason::NoRoute);
            self.engage_spotted(row, other);
        }
    }

    /// Turns to one whose threat has passed its target's. One that has just been freed goes back to the highest of all.
    fn weigh_threats(&mut self, pair @ (row, target): Pair, is_freed: bool) {
        if self.directives.threat.is_empty() && !self.holds.has(row) {
            return;
        }
        let margin = if is_freed { 1.0 } else { self.entities.profile(row).threat_switch };
        let bar = f64::from(margin) * self.directives.threat_of(pair);
        let rival = match self.best_at_hand(row) {
            None => self.best_rival(row, bar),
            Some(near) if near == target => None,
            Some(near) if self.chase.is_in_reach(pair) && self.directives.threat_of((row, near)) <= bar => {
                None
            }
            near => near,
        };
        if let Some(rival) = rival {
            self.disengage(row, Reason::Threat);
            self.engage(row, rival, Reason::Threat, None);
        }
    }

    /// For one that has no target.
    fn choose(&mut self, row: Row, ordered: Option<Row>) {
        let Some(chaser) = self.fights.chasers.get(row) else { return };
        let stance = chaser.stance;
        let has_home = chaser.home.is_some();
        if chaser.is_past_leash(self.entities, row) {
            if !matches!(stance, Stance::Returning(_)) {
                self.go_home(row, Reason::Leash, Retreat::Evading);
            }
            return;
        }
        if let Some(target) = ordered {
            return self.engage(row, target, Reason::Ordered, None);
        }
        if let Some(&call) = self.fights.calls.get(&row)
            && chaser.spotted.get(&call.target) == Some(&Reason::Help)
            && !chaser.spared.contains(&call.target)
        {
            return self.engage(row, call.target, Reason::Help, Some(call));
        }
        let target = self.best_at_hand(row).or_else(|| self.best_reachable(row));
        // With a route to none, it waits for one.
        if let Some(target) = target.or_else(|| self.best_wanted(row, |_| true)) {
            return self.engage_spotted(row, target);
        }
        match stance {
            _ if self.walkers.is_fleeing(row) => {}
            Stance::Between if has_home && self.see_another.binary_search(&row).is_ok() => {}
            Stance::Between => self.go_home(row, Reason::Done, Retreat::Evading),
            // It has fled from its post.
            Stance::Idle if has_home => self.go_home(row, Reason::Done, Retreat::Calm),
            _ => {}
        }
    }

    /// For the reason for which it has spotted the target.
    fn engage_spotted(&mut self, row: Row, target: Row) {
        let reason = self.fights.chasers.entry(row).spotted[&target];
        self.engage(row, target, reason, None);
    }

    /// To `Fighting`.
    fn engage(&mut self, row: Row, target: Row, reason: Reason, call: Option<Call>) {
        let caller = call.and_then(|call| self.fights.chasers.get(call.caller));
        let is_abandoned = caller.is_some_and(|it| matches!(it.stance, Stance::Returning(Retreat::Evading)));
        let joined = caller.and_then(Chaser::pursuit).filter(|theirs| theirs.target == target).copied();
        let mut start = || self.fights.all.insert(Fight { target, members: BTreeSet::new() });
        let fight = match (joined, call) {
            (Some(theirs), _) => theirs.fight,
            // Those who answer one call fight together, even if the caller is out of it by now.
            (None, Some(call)) => *self.orphaned.entry((call.caller, target)).or_insert_with(start),
            (None, None) => start(),
        };
        self.fights.all[fight].members.insert(row);
        // One that was ordered or drawn off calls only when its turn comes round.
        let called = match reason {
            Reason::Help => None,
            Reason::Ordered | Reason::Threat => Some(self.now - 1),
            _ => Some(self.now),
        };
        let chaser = self.fights.chasers.entry(row);
        debug_assert!(chaser.pursuit().is_none(), "every `engaged` gets one `disengaged`");
        chaser.stance = Stance::Fighting(Pursuit {
            target,
            fight,
            reached: false,
            spot: None,
            last_seen: self.entities.point(target).into(),
            seen_standing: 0,
            searches_since: None,
            waits_since: None,
            stalls_since: None,
            beyond_since: None,
            taunted_until: None,
            called,
        });
        chaser.pending.abandoned = is_abandoned;
        chaser.spared.remove(&target);
        chaser.home.get_or_insert((self.entities.point(row).into(), Facing(self.entities.facing(row))));
        chaser.centre.get_or_insert(self.entities.at(row));
        self.find_moving_home(row);
        self.fights.fighting.insert(row);
        self.engaged.insert(row);
        self.tell(row, AlertKind::Engaged, Some(target), Some(reason));
    }
}
