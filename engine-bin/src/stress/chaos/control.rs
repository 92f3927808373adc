//! Roots, stuns, fear and following; and the checks of those, of reach and of a monster's state.

use std::collections::{BTreeMap, BTreeSet};

use ninegrid::{AlertKind, Engine, EntityId, ErrorKind, Reason, State, Tick};

use super::commands::{accepted, refused};
use super::ground::distance;
use super::model::{Member, Model, Pair};
use super::referee::{Round, gap, rounding};
use super::{Chaos, Finding};

impl Chaos {
    pub(super) fn control(&mut self, who: usize) -> Result<(), Finding> {
        if self.exoticism == 0.0 {
            return Ok(());
        }
        // By choice one that is in a fight, and its target.
        let fights = Vec::from_iter(self.checkers.targets.iter().map(|(&chaser, &target)| (chaser, target)));
        let index_of = |id| self.model.entities.iter().position(|it| it.id == id);
        let fight =
            fights.get(self.dice.below(2 * fights.len())).and_then(|it| index_of(it.0).zip(index_of(it.1)));
        let (who, target) = fight.unwrap_or((who, who));
        let anyone = self.dice.below(self.model.entities.len());
        match self.dice.below(3) {
            0 => self.hold(who),
            1 => self.flee(who, if target == who { anyone } else { target }),
            _ => self.follow(who, anyone),
        }
    }

    fn hold(&mut self, who: usize) -> Result<(), Finding> {
        let member = &mut self.model.entities[who];
        let seconds = self.dice.pick(&[0.0, 0.05, 0.5, 0.5, 2.0, f64::INFINITY]);
        let is_stun = self.dice.chance(0.5) && !self.checkers.referee.taunts.contains_key(&member.id);
        member.held_for = seconds * 20.0;
        member.is_stun = is_stun;
        member.free_to_advance();
        accepted(self.engine.hold(member.id, seconds, is_stun))
    }

    fn flee(&mut self, who: usize, from: usize) -> Result<(), Finding> {
        let from = self.model.entities[from];
        let member = &mut self.model.entities[who];
        let outcome = self.engine.flee(member.id, from.id, self.dice.pick(&[0.05, 0.5, 3.0]));
        if member.id == from.id {
            return refused(outcome, ErrorKind::InvalidValue);
        }
        if member.mount.is_some() || member.map != from.map {
            return refused(outcome, ErrorKind::NotNow);
        }
        member.has_fled = true;
        accepted(outcome)
    }

    fn follow(&mut self, who: usize, leader: usize) -> Result<(), Finding> {
        let Member { id, mount, .. } = self.model.entities[who];
        let leader = self.model.entities[leader];
        let scale = self.model.place(leader.map).scale;
        let offset = self.dice.pick(&[[0.0, 0.0], [-2.0, 0.0], [-3.0, 4.0], [6.0, 0.0]]).map(|it| it * scale);
        let outcome = self.engine.follow(id, leader.id, offset);
        let ahead = |it: &&Member| self.model.member(it.mount.map(|it| it.0).or(it.leader.map(|it| it.0))?);
        if mount.is_some() {
            return refused(outcome, ErrorKind::NotNow);
        }
        if std::iter::successors(Some(&leader), ahead).any(|it| it.id == id) {
            return refused(outcome, ErrorKind::InvalidValue);
        }
        let member = &mut self.model.entities[who];
        member.leader = Some((leader.id, offset));
        member.has_followed = true;
        member.may_climb = true;
        member.step = None;
        accepted(outcome)
    }

    /// After a command: children and followers are on the maps of their parents and leaders.
    pub(super) fn settle(&mut self) -> Result<(), Finding> {
        for member in self.model.entities.iter_mut().filter(|it| it.leader.is_some()) {
            let info = accepted(self.engine.entity_info(member.id))?;
            member.map = info.map;
            let Some(leader) = info.leader else {
                member.leader = None;
                continue;
            };
            require!(
                member.leader.is_some_and(|it| it.0 == leader.id())
                    && accepted(self.engine.entity_info(leader.id()))?.map == info.map,
                "control: {info:?} follows another, or was left behind"
            );
        }
        self.model.settle_families();
        for member in &mut self.model.entities {
            member.settle_advances();
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Control {
    /// Those that have had `reached`, and no `out_of_reach` since.
    reached: BTreeSet<Pair>,
    /// Where everyone stood one tick ago, and two.
    places: [BTreeMap<EntityId, [f32; 2]>; 2],
    /// What `would_evade` has said of the coming tick's provocations.
    foretold: Vec<(Pair, bool)>,
}

impl Control {
    pub fn rename(&mut self, name: impl Fn(EntityId) -> EntityId) {
        self.reached = self.reached.iter().map(|&(chaser, target)| (name(chaser), name(target))).collect();
        for places in &mut self.places {
            *places = places.iter().map(|(&id, &at)| (name(id), at)).collect();
        }
    }

    pub fn foretell(&mut self, engine: &Engine, provocations: &[(Pair, f64)]) {
        self.foretold.clear();
        for &(pair, _) in provocations {
            self.foretold.extend(engine.would_evade(pair.0, pair.1).ok().map(|evades| (pair, evades)));
        }
    }

    /// How far a follower may go in this tick beyond its own speed. Any way at all, if it may have been put in its place.
    pub fn leeway_of(&self, member: &Member, tick: &Tick, model: &Model) -> f64 {
        let Some((leader, offset)) = member.leader else { return 0.0 };
        let (Some(theirs), Some(ours)) = (tick.snapshot().get(leader), tick.snapshot().get(member.id)) else {
            return 0.0;
        };
        let mut stops =
            Vec::from_iter(self.places.iter().rev().filter_map(|places| places.get(&leader).copied()));
        stops.extend(model.member(leader).map(|it| it.at));
        stops.push(theirs.position);
        let pace: f64 = stops.windows(2).map(|way| distance(way[0], way[1])).sum();
        let place = model.place(member.map);
        let near = distance(offset, [0.0; 2]) + pace + 48.0 * f64::from(place.scale);
        if !place.is_open() && distance(ours.position, theirs.position) <= near {
            f64::INFINITY
        } else {
            1.26 * pace
        }
    }

    pub fn check(&mut self, round: &Round, screened: &BTreeSet<Pair>) -> Result<(), Finding> {
        for member in &round.model.entities {
            check_hold(member, round)?;
        }
        for alert in round.tick.alerts() {
            let chaser = alert.observer().id();
            let pair = (chaser, alert.subject().map_or(chaser, |it| it.id()));
            let has = |kind| round.tick.alerts().any(|it| it.kind() == kind && it.observer().id() == chaser);
            let member = round.member(chaser);
            let was = member.map(|it| it.state);
            let is_stunned = member.is_some_and(Member::is_stunned);
            let is_right = match alert.kind() {
                AlertKind::Reached => self.reached.insert(pair) && !is_stunned,
                AlertKind::OutOfReach => self.reached.remove(&pair) && is_out_of_reach(pair, round, screened),
                AlertKind::Disengaged => {
                    self.reached.remove(&pair);
                    !(is_stunned && matches!(alert.reason(), Some(Reason::Threat | Reason::NoRoute)))
                }
                AlertKind::Returning => {
                    was != Some(State::Returning) || has(AlertKind::Heard) || has(AlertKind::Home)
                }
                AlertKind::Home => matches!(was, Some(State::Returning | State::Fleeing)),
                _ => true,
            };
            require!(
                is_right,
                "control: {alert:?} does not fit {:?}, which was {was:?}",
                round.engine.entity_info(chaser)
            );
        }
        for (&chaser, &target) in round.targets {
            self.check_reach((chaser, target), round)?;
        }
        for &(pair, evades) in &self.foretold {
            let gives_up = round
                .tick
                .alerts()
                .any(|it| it.kind() == AlertKind::Returning && it.observer().id() == pair.0);
            require!(
                !round.is_in_the_open(pair)
                    || gives_up
                    || round.member(pair.0).is_some_and(|it| it.has_followed)
                    || round.alert(AlertKind::Evades, pair).is_some() == evades,
                "control: would_evade said {evades} of {pair:?}"
            );
        }
        self.places.swap(0, 1);
        self.places[0] = round.tick.snapshot().entities().map(|it| (it.id, it.position)).collect();
        Ok(())
    }

    /// No `reached` or `out_of_reach` is left out.
    fn check_reach(&self, pair: Pair, round: &Round) -> Result<(), Finding> {
        let Some((member, here, there)) = round.both(pair) else { return Ok(()) };
        let state = accepted(round.engine.entity_info(pair.0))?.state;
        require!(
            matches!(state, State::Fighting | State::Fleeing),
            "control: {pair:?} is {state} with a target"
        );
        let is_clear = round.engine.line_of_sight(here.map, here.point, there.point) == Ok(true);
        let settings = member.fights;
        if self.reached.contains(&pair) {
            let is_near = gap(&here, &there) <= 1.25 * settings.reach + rounding(&here, &there);
            require!(is_near && is_clear, "control: {pair:?} has had no out_of_reach");
        } else {
            let is_near = gap(&here, &there) < settings.reach - rounding(&here, &there);
            let is_excused =
                settings.ask_host || settings.search > 0.0 || member.is_stunned() || state == State::Fleeing;
            require!(!(is_near && is_clear) || is_excused, "control: {pair:?} has had no reached");
        }
        Ok(())
    }
}

fn is_out_of_reach(pair: Pair, round: &Round, screened: &BTreeSet<Pair>) -> bool {
    round.both(pair).is_some_and(|(member, here, there)| {
        gap(&here, &there) > 1.25 * member.fights.reach - rounding(&here, &there)
            || round.engine.line_of_sight(here.map, here.point, there.point) == Ok(false)
            // The host's "no" may be one that was kept.
            || screened.contains(&pair)
            || member.fights.ask_host
    })
}

fn check_hold(member: &Member, round: &Round) -> Result<(), Finding> {
    let info = accepted(round.engine.entity_info(member.id))?;
    require!(
        (info.is_held, info.is_stunned) == (member.held_for > 0.0, member.is_stunned()),
        "control: {info:?} should be held for {} ticks",
        member.held_for
    );
    require!(
        !info.is_held || member.mount.is_some() || (info.position, info.z) == (member.at, member.z),
        "control: {info:?} is held, and has moved from {:?}",
        member.at
    );
    require!(
        !info.is_stunned || info.facing == member.facing,
        "control: {info:?} is stunned, and has turned"
    );
    Ok(())
}

/// For a world that has come to rest.
pub(super) fn check_at_heel(member: &Member, engine: &Engine, model: &Model) -> Result<(), Finding> {
    let Some((leader, [ahead, aside])) = member.leader else { return Ok(()) };
    let ours = accepted(engine.entity_info(member.id))?;
    let theirs = accepted(engine.entity_info(leader))?;
    let (sin, cos) = theirs.facing.to_radians().sin_cos();
    let [x, y] = theirs.position;
    let place = model.place(member.map);
    let wanted =
        crate::dice::clamp_to(place.bounds, [x + ahead * cos - aside * sin, y + ahead * sin + aside * cos]);
    let mut leeway = 0.01 + f64::from(4.0 * f32::EPSILON * x.abs().max(y.abs()));
    if !place.is_open() {
        leeway += distance([ahead, aside], [0.0; 2]) + 48.0 * f64::from(place.scale);
    }
    require!(
        ours.target.is_some() || ours.state == State::Idle && distance(ours.position, wanted) <= leeway,
        "control: {ours:?} does not get back to {wanted:?}"
    );
    Ok(())
}
