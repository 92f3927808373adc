//! Whom a chaser goes for: the one it was told to, or called to; else the highest threat, and then the nearest.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::Scene;
use super::fights::is_past_leash;
use crate::event::{AlertKind, PackedAlert, Reason};
use crate::ids::Row;
use crate::rules::Gap;
use crate::state::{Call, Facing, Fight, Pursuit};

impl Scene<'_, '_> {
    /// Of equals, the earliest spawned.
    fn best(&self, row: Row, subjects: impl Iterator<Item = Row>) -> Option<Row> {
        subjects.min_by_key(|&subject| {
            let threat = self.directives.threat_of((row, subject));
            let gap = Gap::of(self.entities, (row, subject));
            (Reverse(threat.to_bits()), gap.squared.to_bits(), self.entities.body(subject).serial)
        })
    }

    /// The best of those that it has spotted and can get to, perhaps only of those with more than some threat. Those
    /// before it are marked as having no route.
    pub(super) fn best_reachable(&mut self, row: Row, above: Option<f64>) -> Option<Row> {
        loop {
            let spotted = &self.fights.chasers.get(&row)?.spotted;
            let is_open = |&it: &Row| !self.directives.shuns((row, it));
            let best = match above {
                Some(bar) => {
                    let rivals = self
                        .directives
                        .threats(row)
                        .filter(|&(it, threat)| threat > bar && spotted.contains_key(&it));
                    self.best(row, rivals.map(|(subject, _)| subject).filter(is_open))
                }
                None => self.best(row, spotted.keys().copied().filter(is_open)),
            }?;
            if self.chase.can_get_to((row, best)) {
                return Some(best);
            }
            self.directives.shunned.insert((row, best), self.chase.shun((row, best)));
        }
    }

    /// Takes a target, or a better one; with none left, it goes home.
    pub(super) fn take_target(&mut self, row: Row) {
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        let ordered = chaser.ordered_target.take();
        let taunt_ticks = std::mem::take(&mut chaser.taunt_ticks);
        if chaser.homing || chaser.obeying && ordered.is_none() {
            return;
        }
        match chaser.pursuit {
            Some(pursuit) if ordered.is_none() => self.reconsider(row, pursuit),
            Some(_) => {}
            None => self.choose(row, ordered),
        }
        let pursuit = self.fights.chasers.get_mut(&row).and_then(|chaser| chaser.pursuit.as_mut());
        if let Some(pursuit) = pursuit.filter(|it| Some(it.target) == ordered) {
            pursuit.held_until = (taunt_ticks > 0).then(|| self.now.saturating_add(taunt_ticks));
            let highest = self.directives.threats(row).map(|(_, threat)| threat).fold(0.0, f64::max);
            self.directives.set_threat((row, pursuit.target), highest);
        }
    }

    /// Leaves a target to which it has no route, or whose threat another's has passed.
    fn reconsider(&mut self, row: Row, Pursuit { target, waits_since, held_until, .. }: Pursuit) {
        if waits_since.is_some() {
            if let Some(other) = self.best_reachable(row, None) {
                self.disengage(row, Reason::Leash);
                self.engage(row, other, self.fights.chasers[&row].spotted[&other], None);
            }
        } else if !self.directives.threat.is_empty() && held_until.is_none_or(|until| until <= self.now) {
            let bar = f64::from(self.entities.profile(row).threat_switch)
                * self.directives.threat_of((row, target));
            if let Some(rival) = self.best_reachable(row, Some(bar)) {
                self.disengage(row, Reason::Threat);
                self.engage(row, rival, Reason::Threat, None);
            }
        }
    }

    fn choose(&mut self, row: Row, ordered: Option<Row>) {
        let chaser = &self.fights.chasers[&row];
        let call = self
            .fights
            .calls
            .get(&row)
            .filter(|call| chaser.spotted.get(&call.target) == Some(&Reason::Help));
        match (ordered, call.copied()) {
            _ if is_past_leash(chaser, self.entities, row) => self.go_home(row, false),
            (Some(target), _) => self.engage(row, target, Reason::Ordered, None),
            (None, Some(call)) => self.engage(row, call.target, Reason::Help, Some(call)),
            // With a route to none, it waits for one.
            (None, None) => match self
                .best_reachable(row, None)
                .or_else(|| self.best(row, self.fights.chasers[&row].spotted.keys().copied()))
            {
                Some(target) => self.engage(row, target, self.fights.chasers[&row].spotted[&target], None),
                None => self.go_home(row, false),
            },
        }
    }

    fn engage(&mut self, row: Row, target: Row, reason: Reason, call: Option<Call>) {
        let caller = call.and_then(|call| self.fights.chasers.get(&call.caller));
        let is_abandoned = caller.is_some_and(|caller| caller.homing && !caller.dropped_out);
        let joined = caller.and_then(|caller| caller.pursuit).filter(|theirs| theirs.target == target);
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
        let chaser = self.fights.chasers.entry(row).or_default();
        debug_assert!(chaser.pursuit.is_none(), "every `engaged` gets one `disengaged`");
        chaser.pursuit = Some(Pursuit {
            target,
            fight,
            reached: false,
            spot: None,
            last_seen: self.entities.point(target).into(),
            searches_since: None,
            waits_since: None,
            beyond_since: None,
            held_until: None,
            called,
        });
        chaser.abandoned = is_abandoned;
        chaser.obeying = false;
        chaser.curiosity = None;
        chaser.home.get_or_insert((self.entities.point(row).into(), Facing(self.entities.facing(row))));
        chaser.centre.get_or_insert(self.entities.at(row));
        self.engaged.insert(row);
        self.packed_alerts.push(PackedAlert::new(row, AlertKind::Engaged, Some(target), Some(reason)));
    }
}
