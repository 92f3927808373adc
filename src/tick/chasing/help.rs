//! Calls for help: to a chaser's pack, and to its faction nearby.

use rustc_hash::FxHashMap;

use super::Scene;
use super::allies::{Allies, Caller, Shout};
use crate::geometry::within;
use crate::ids::{Pair, Row};
use crate::index::SightIndex;
use crate::rules::Gap;
use crate::state::{Call, Chaser, FightId};

/// One call to the idle allies, or to those who are after the same target.
struct Calling<'s, 'a, 'b> {
    scene: &'s mut Scene<'a, 'b>,
    call: Call,
    is_to_idle: bool,
}

impl Caller for Calling<'_, '_, '_> {
    fn is_with(&self, other: Row) -> bool {
        let scene = &*self.scene;
        if self.is_to_idle {
            !scene.is_free_to_help(other)
        } else {
            scene.fight_of(other) == scene.fight_of(self.call.caller)
        }
    }

    fn call(&mut self, ally: Row, doubtful: &mut Vec<Row>) -> bool {
        let entities = self.scene.entities;
        let caller = self.call.caller;
        let profile = entities.profile(caller);
        let Gap { squared, dz } = Gap::of(entities, (caller, ally));
        let hears = squared <= profile.help_radius * profile.help_radius
            && profile.vertical.is_none_or(|most| dz.abs() <= most)
            && self.scene.chase.terrain.is_clear_in_space(entities.point(caller), entities.point(ally));
        let needs_host = profile.ask_host || entities.profile(ally).ask_host;
        match (hears, needs_host) {
            (true, true) => doubtful.push(ally),
            (true, false) => self.scene.call(ally, self.call),
            (false, _) => {}
        }
        hears && !needs_host
    }
}

impl Scene<'_, '_> {
    /// Replaces the calls that were answered in this tick with those of the chasers whose turn it is, and of those
    /// that were provoked and removed.
    pub(super) fn call_for_help(
        &mut self,
        index: Option<&SightIndex>,
        chasers: &[Row],
        provoked: &[Pair],
        allies: &mut Allies,
    ) {
        self.fights.calls.clear();
        allies.clear();
        for &caller in chasers {
            let Some(pursuit) = self.fights.chasers.pursuit_mut(caller) else {
                continue;
            };
            let every = self.entities.profile(caller).help_ticks;
            let target = pursuit.target;
            let is_due = |called: &mut _| {
                *called == self.now || every.is_some_and(|every| self.now - *called >= every)
            };
            if pursuit.called.take_if(is_due).is_some() {
                pursuit.called = Some(self.now);
                self.call_allies(Call { target, caller }, index, allies);
            }
        }
        for &(caller, target) in provoked.iter().filter(|pair| !self.entities.is_here(pair.0)) {
            self.call_allies(Call { target, caller }, index, allies);
        }
    }

    fn call_allies(
        &mut self,
        call @ Call { target, caller }: Call,
        index: Option<&SightIndex>,
        allies: &mut Allies,
    ) {
        let entities = self.entities;
        let profile = self.entities.profile(caller);
        if let Some(pack) = profile.pack
            && allies.packs_called.insert((pack, target))
        {
            for ally in entities.pack(pack) {
                self.call(ally, call);
            }
        }
        let Some(index) = index else { return };
        if profile.help_radius == 0.0 {
            return;
        }
        let shout = Shout {
            caller,
            from: entities.at(caller),
            radius: profile.help_radius,
            walls: self.chase.terrain.sight(),
        };
        index.groups_near(shout.from, shout.radius, |group, rows| {
            let chasers = rows.filter(|&row| entities.is_here(row) && entities.profile(row).chase);
            allies.file(
                group,
                entities,
                chasers.map(|row| ((entities.profile(row).faction, self.fights.target_of(row)), row)),
            );
            allies.call(
                group,
                (profile.faction, None),
                shout,
                &mut Calling { scene: self, call, is_to_idle: true },
            );
            if entities.is_here(caller) {
                allies.call(
                    group,
                    (profile.faction, Some(target)),
                    shout,
                    &mut Calling { scene: self, call, is_to_idle: false },
                );
            }
        });
        // In an order that does not depend on the index.
        allies.doubtful.sort_unstable();
        for ally in allies.doubtful.drain(..) {
            let pair = if profile.ask_host { (caller, ally) } else { (ally, caller) };
            let is_needed = self.fight_of(ally).is_none_or(|theirs| Some(theirs) != self.fight_of(caller));
            if is_needed && self.asker.is_clear(entities, self.directives, pair) {
                self.call(ally, call);
            }
        }
    }

    /// Calls those who have come to the map, or home, while their pack fights. One that would have to pass its leash
    /// stays, since it would take the whole pack home with it.
    pub(super) fn join_packs(&mut self) {
        let mut calls = FxHashMap::default();
        for row in std::mem::take(&mut self.arrivals) {
            let profile = self.entities.profile(row);
            let Some(pack) = profile.pack else { continue };
            let call_of = |caller| Some(Call { target: self.fights.target_of(caller)?, caller });
            let Some(call) = *calls.entry(pack).or_insert_with(|| self.entities.pack(pack).find_map(call_of))
            else {
                continue;
            };
            if profile.chase
                && self.is_free_to_help(row)
                && within(self.entities.at(call.target), self.entities.at(row), profile.leash)
                && !self.directives.shuns((row, call.target))
            {
                self.fights.calls.insert(row, call);
                if let Some(ticks) = self.directives.blind.get_mut(&row) {
                    ticks.end = self.now + 1;
                }
            }
        }
    }

    /// Whether it is idle, and has not been called.
    fn is_free_to_help(&self, row: Row) -> bool {
        self.fights.chasers.get(row).is_none_or(Chaser::is_free)
            && self.entities.is_here(row)
            && !self.fights.calls.contains_key(&row)
    }

    /// An idle ally answers in the next tick. One already after the target joins the caller's fight.
    fn call(&mut self, ally: Row, call: Call) {
        if self.fights.target_of(ally) == Some(call.target) {
            self.merge_fights(call.caller, ally);
        } else if self.is_free_to_help(ally) {
            self.fights.calls.insert(ally, call);
        }
    }

    fn fight_of(&self, row: Row) -> Option<FightId> {
        Some(self.fights.pursuit_of(row)?.fight)
    }

    fn merge_fights(&mut self, one: Row, other: Row) {
        let Some((mut kept, mut merged)) =
            self.fight_of(one).zip(self.fight_of(other)).filter(|(one, other)| one != other)
        else {
            return;
        };
        let chasers = &mut self.fights.chasers;
        let fights = &mut self.fights.all;
        if fights[kept].members.len() < fights[merged].members.len() {
            std::mem::swap(&mut kept, &mut merged);
        }
        for member in fights.remove(merged).into_iter().flat_map(|fight| fight.members) {
            if let Some(pursuit) = chasers.pursuit_mut(member) {
                pursuit.fight = kept;
                fights[kept].members.insert(member);
            }
        }
    }
}
