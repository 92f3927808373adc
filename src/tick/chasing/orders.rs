//! What ends a pursuit from outside: a target that is lost, and the host's orders.

use super::Scene;
use crate::event::{AlertKind, Reason};
use crate::geometry::{turned, with_z};
use crate::ids::{Pair, Row};
use crate::state::{Facing, Order, Presence, Pursuit, Retreat, Stance};

impl Scene<'_, '_> {
    /// From `Fighting` to `Between`.
    pub(super) fn disengage(&mut self, row: Row, reason: Reason) {
        let Some(chaser) = self.fights.chasers.get_mut(row) else { return };
        let Stance::Fighting(Pursuit { target, fight, .. }) = chaser.stance else { return };
        chaser.stance = Stance::Between;
        chaser.pending.no_route = false;
        chaser.pending.abandoned = false;
        self.fights.fighting.remove(row);
        self.fights.turned_away.push(row);
        if let Some(members) = self.fights.all.get_mut(fight).map(|fight| &mut fight.members) {
            members.remove(&row);
            if members.is_empty() {
                self.fights.all.remove(fight);
            }
        }
        self.tell(row, AlertKind::Disengaged, Some(target), Some(reason));
    }

    pub(super) fn take_orders(&mut self, row: Row) {
        let Some(chaser) = self.fights.chasers.get_mut(row) else { return };
        let order = chaser.pending.order.take();
        let has_lost_target = std::mem::take(&mut chaser.pending.lost_target);
        let is_here = self.entities.is_here(row);
        let chases = self.entities.profile(row).chase;
        if !(is_here && chases) {
            chaser.spotted.clear();
            chaser.spared.clear();
        }
        chaser.pending.target.take_if(|subject| !chaser.spotted.contains_key(subject));
        let target = chaser.pursuit().map(|it| it.target);
        let is_retargeted =
            chaser.pending.target.is_some_and(|it| Some(it) != target) && !self.holds.stuns(row);

        if self.entities.body(row).presence == Presence::Despawned || has_lost_target && order.is_none() {
            self.disengage(row, Reason::Lost);
        } else if order.is_some() || is_retargeted || !chases {
            self.disengage(row, Reason::Ordered);
        }

        let chaser = self.fights.chasers.entry(row);
        match (chaser.stance, order) {
            _ if !is_here => {
                chaser.stance = Stance::Idle;
                chaser.home = None;
                return;
            }
            (Stance::Between | Stance::Obeying, Some(Order::Recall)) => {
                self.spare_all(row);
                self.find_moving_home(row);
                self.go_home(row, Reason::Done, Retreat::Calm);
            }
            (Stance::Between, Some(_)) | (Stance::Obeying, _) => {
                let walks = self.walkers.ordered_walk(row).is_some();
                chaser.stance = if walks { Stance::Obeying } else { Stance::Between };
            }
            (Stance::Returning(_), _) if self.walkers.is_at_heel(row) => self.come_home(row),
            _ => {}
        }
        self.find_moving_home(row);
    }

    /// One that follows has its place by its leader for a home, and for the centre of its leash.
    pub(super) fn find_moving_home(&mut self, row: Row) {
        let Some(&following) = self.walkers.following_of(row) else { return };
        let chaser = self.fights.chasers.entry(row);
        if matches!(chaser.stance, Stance::Idle) && chaser.home.is_none() {
            return;
        }
        let [x, y, z] = self.entities.point(following.leader);
        let facing = self.entities.facing(following.leader);
        let [dx, dy] = turned(following.offset, facing);
        let place = self.bounds.clamp([x + dx, y + dy]);
        chaser.home = Some((with_z(place, z).into(), Facing(facing)));
        chaser.centre = Some(place);
    }

    /// Has a chaser that keeps its eyes open leave alone all whom it has spotted. Only this tick's provocations keep their
    /// threat.
    pub(super) fn spare_all(&mut self, row: Row) {
        let chaser = self.fights.chasers.entry(row);
        for &subject in chaser.spotted.keys() {
            chaser.spared.insert(subject);
            if self.directives.nudge((row, subject)) != Some(Reason::Provoked) {
                self.directives.threat.remove(&(row, subject));
            }
        }
    }

    /// What a provocation does besides its threat.
    pub(super) fn take_offence(&mut self, pair @ (row, by): Pair) {
        let Some(chaser) = self.fights.chasers.get_mut(row) else { return };
        let profile = self.entities.profile(row);
        let is_fighting = chaser.pursuit().is_some();
        let Some(reason) = chaser.spotted.get_mut(&by) else { return };
        // It bears a grudge, even without threat.
        if *reason == Reason::Sight && is_fighting && !profile.watches_in_fight {
            *reason = Reason::Provoked;
        }
        chaser.spared.remove(&by);
        if is_fighting
            && profile.leash_renews
            && !self.directives.shuns(pair)
            && self.walkers.leader_of(row).is_none()
        {
            chaser.centre = Some(self.entities.at(row));
        }
    }
}
