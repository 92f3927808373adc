//! Checks that see only the public API. The engine's own all-pairs reference runs beside them.

use std::collections::{BTreeMap, BTreeSet};

use ninegrid::{Alert, AlertKind, Counters, Engine, Entity, EntityId, ErrorKind, Rule, Snapshot, Tick};

use super::Finding;
use super::client::Clients;
use super::control::Control;
use super::frames::Frames;
use super::ground::Land;
use super::ground::distance;
use super::leaks::{Fog, Leaks};
use super::legs::{Legs, check_rest};
use super::model::{Member, Model, Pair};
use super::queries::{check_areas, check_ray, sorted};
use super::referee::{Referee, Round};
use crate::dice::Dice;

#[derive(Default)]
pub struct Checkers {
    pub clients: Clients,
    pub frames: Frames,
    pub referee: Referee,
    pub leaks: Leaks,
    pub legs: Legs,
    pub control: Control,
    /// And those inside triggers.
    spotted: BTreeSet<Pair>,
    suspected: BTreeSet<Pair>,
    pub targets: BTreeMap<EntityId, EntityId>,
    /// Chasers that have left a fight and are not yet known to be home, or in the next.
    returning: BTreeSet<EntityId>,
}

fn subjects_of<'a>(pairs: impl IntoIterator<Item = &'a Pair>, observer: EntityId) -> Vec<EntityId> {
    pairs.into_iter().filter(|pair| pair.0 == observer).map(|pair| pair.1).collect()
}

impl Checkers {
    pub fn rename(&mut self, name: impl Fn(EntityId) -> EntityId) {
        let both = |&(observer, subject): &Pair| (name(observer), name(subject));
        self.clients.known = self.clients.known.iter().map(|(pair, &belief)| (both(pair), belief)).collect();
        self.clients.reconnected = self.clients.reconnected.iter().map(|&id| name(id)).collect();
        self.leaks.rename(&name);
        self.referee.rename(&name);
        self.control.rename(&name);
        self.spotted = self.spotted.iter().map(both).collect();
        self.returning = self.returning.iter().map(|&id| name(id)).collect();
        self.suspected = self.suspected.iter().map(both).collect();
        self.targets = self.targets.iter().map(|(&chaser, &target)| both(&(chaser, target))).collect();
    }

    pub fn some_view_pair(&self, dice: &mut Dice) -> Option<Pair> {
        self.clients.known.keys().nth(dice.below(self.clients.known.len())).copied()
    }

    pub fn some_sight_pair(&self, dice: &mut Dice) -> Option<Pair> {
        self.spotted.iter().nth(dice.below(self.spotted.len())).copied()
    }

    pub fn check(
        &mut self,
        tick: &Tick,
        engine: &Engine,
        model: &Model,
        dice: &mut Dice,
    ) -> Result<(), Finding> {
        let fog = Fog { tick, engine, model };
        self.clients.follow(tick, model, &fog)?;
        self.leaks.check(&fog, self.clients.known.keys(), &self.targets)?;
        for member in model.entities.iter().filter(|member| member.mount.is_none()) {
            let is_roused = self.targets.contains_key(&member.id)
                || self.returning.contains(&member.id)
                || member.has_fled
                || member.has_followed;
            check_walk(member, is_roused, self.control.leeway_of(member, tick, model), tick, model)?;
        }
        super::cheats::check_alerts(tick, model)?;
        self.legs.follow(tick, model)?;
        check_rest(tick, engine, model, &self.clients)?;
        let placed = self.frames.follow(&fog, &self.clients)?;
        self.leaks.check_news(&fog, placed)?;
        tick.alerts().try_for_each(|alert| self.follow_alert(alert))?;
        let round = Round { tick, engine, model, spotted: &self.spotted, targets: &self.targets };
        self.control.check(&round, &self.referee.screened)?;
        self.referee.check(&round)?;
        for (&chaser, &target) in &self.targets {
            require!(
                self.spotted.contains(&(chaser, target)),
                "behaviour: {chaser:?} fights {target:?}, whom it has not spotted"
            );
        }
        let counted = [tick.counters().view_pairs, tick.counters().sight_pairs];
        require!(
            counted
                == [self.clients.known.len(), self.spotted.len() + self.suspected.len()]
                    .map(|pairs| pairs as u64),
            "pairing: the counters say {counted:?} pairs"
        );
        require!(
            tick.snapshot().entities().count() == model.entities.len(),
            "snapshot: it holds the wrong number of entities"
        );
        super::families::check_families(tick, model)?;
        for _ in 0..model.entities.len().min(3) {
            let (one, other) = (dice.pick(&model.entities), dice.pick(&model.entities));
            self.check_lists(one.id, tick.snapshot())?;
            check_areas(&one, dice, tick.snapshot())?;
            check_ray([one.id, other.id], tick.snapshot(), engine)?;
            let just_changed = tick
                .alerts()
                .nth(dice.below(tick.alerts().len()))
                .and_then(|alert| Some((alert.observer().id(), alert.subject()?.id())));
            let pairs = [
                Some((one.id, other.id)),
                just_changed,
                self.some_sight_pair(dice),
                self.some_view_pair(dice),
            ];
            pairs
                .into_iter()
                .flatten()
                .try_for_each(|pair| self.check_explanation(pair, tick.snapshot(), engine))?;
        }
        Ok(())
    }

    pub fn check_nothing_left(&self, counters: &Counters) -> Result<(), Finding> {
        require!(
            self.clients.known.is_empty()
                && self.spotted.is_empty()
                && self.suspected.is_empty()
                && self.targets.is_empty(),
            "pairing: a begin never got its end"
        );
        let Counters { groups, marks, stale_marks, forced_pairs, .. } = *counters;
        require!(
            groups + marks + stale_marks + forced_pairs == 0,
            "reclaim: an empty world keeps {groups} groups, {marks} marks, {stale_marks} stale marks and {forced_pairs} forced pairs"
        );
        Ok(())
    }

    fn follow_alert(&mut self, alert: &Alert) -> Result<(), Finding> {
        let observer = alert.observer().id();
        match alert.kind() {
            AlertKind::Disengaged | AlertKind::Heard => _ = self.returning.insert(observer),
            AlertKind::Home => _ = self.returning.remove(&observer),
            _ => {}
        }
        if matches!(alert.kind(), AlertKind::Heard | AlertKind::Evades) {
            return Ok(());
        }
        let Some(subject) = alert.subject().map(|subject| subject.id()) else {
            require!(
                alert.kind() != AlertKind::Home || !self.targets.contains_key(&observer),
                "behaviour: {alert:?} in a fight"
            );
            return Ok(());
        };
        let in_order = match alert.kind() {
            AlertKind::Spotted | AlertKind::Entered => {
                self.suspected.remove(&(observer, subject));
                self.spotted.insert((observer, subject))
            }
            AlertKind::Suspects => {
                !self.spotted.contains(&(observer, subject)) && self.suspected.insert((observer, subject))
            }
            AlertKind::Dismissed => self.suspected.remove(&(observer, subject)),
            AlertKind::Lost | AlertKind::Exited => self.spotted.remove(&(observer, subject)),
            AlertKind::Engaged => self.targets.insert(observer, subject).is_none(),
            AlertKind::Disengaged => self.targets.remove(&observer) == Some(subject),
            _ => self.targets.get(&observer) == Some(&subject),
        };
        require!(in_order, "pairing: {alert:?} does not follow from the events before it");

        Ok(())
    }

    fn check_lists(&self, id: EntityId, snapshot: &Snapshot) -> Result<(), Finding> {
        let viewers: Vec<_> =
            self.clients.known.keys().filter(|pair| pair.1 == id).map(|pair| pair.0).collect();
        let known = subjects_of(self.clients.known.keys(), id);
        require!(
            sorted(snapshot.viewers_of(id))? == viewers,
            "queries: the viewers of {id:?} disagree with the events"
        );
        let view = Vec::from_iter(snapshot.view_of(id).into_iter().flatten());
        require!(
            (0..view.len()).all(|at| view[at..]
                .iter()
                .all(|later| view[at].parent.is_none_or(|it| it.id() != later.id))),
            "queries: the view of {id:?} has a child before its parent"
        );
        require!(
            sorted(snapshot.view_of(id))? == known,
            "queries: the view of {id:?} disagrees with the events"
        );
        require!(
            sorted(snapshot.spotted_by(id))? == subjects_of(&self.spotted, id),
            "queries: whom {id:?} has spotted disagrees with the events"
        );

        Ok(())
    }

    fn check_explanation(
        &self,
        pair @ (observer, subject): Pair,
        snapshot: &Snapshot,
        engine: &Engine,
    ) -> Result<(), Finding> {
        let explanation = match engine.explain(observer, subject) {
            _ if snapshot.get(subject).and(snapshot.get(observer)).is_none() => return Ok(()),
            Err(error) if error.kind() == ErrorKind::WrongKind && !self.spotted.contains(&pair) => {
                return Ok(());
            }
            explained => explained.map_err(|error| format!("explain: {error}"))?,
        };
        let live = self.clients.known.contains_key(&pair) || self.spotted.contains(&pair);
        require!(
            explanation.verdict == live && explanation.findings.iter().all(|it| it.rule != Rule::Kept),
            "explain: for {pair:?} the events say {live}, against {explanation:?}"
        );
        let findings = &explanation.findings;
        let bears = |it: &&ninegrid::Finding| ![Rule::State, Rule::Rest].contains(&it.rule);
        require!(
            live || findings.iter().any(|it| it.decides) || findings.iter().filter(bears).all(|it| it.holds),
            "explain: for {pair:?} nothing decides in {explanation:?}"
        );
        // The lists take long to make.
        let is_limited = findings.iter().any(|it| [Rule::Crowd, Rule::CreateLimit].contains(&it.rule));
        if snapshot.tick().is_multiple_of(if is_limited { 4 } else { 64 }) {
            check_left_out(pair, findings, engine)?;
        }
        Ok(())
    }
}

/// The replay page's lists of who is left out agree with the findings.
fn check_left_out(
    pair @ (observer, subject): Pair,
    findings: &[ninegrid::Finding],
    engine: &Engine,
) -> Result<(), Finding> {
    let failed = |error| format!("explain: {error}");
    let map = engine.entity_info(observer).map_err(failed)?.map;
    let limited = engine.limited(map, &mut { usize::MAX }).map_err(failed)?;
    let lists = limited.into_iter().find(|it| it.observer.id() == observer).and_then(|it| it.left_out);
    for (list, rule) in lists.unwrap_or_default().iter().zip([Rule::Crowd, Rule::CreateLimit]) {
        require!(
            list.iter().any(|it| it.id() == subject)
                == findings.iter().any(|it| it.rule == rule && !it.holds),
            "explain: for {pair:?} the list of those left out by {rule} disagrees with {findings:?}"
        );
    }
    Ok(())
}

/// Nobody walks into a wall, off the map or faster than its speed, or moves unannounced. A follower has the
/// `leeway` that its leader gives it.
fn check_walk(
    member: &Member,
    is_roused: bool,
    leeway: f64,
    tick: &Tick,
    model: &Model,
) -> Result<(), Finding> {
    let (Member { id, at: from, .. }, place) = (*member, model.place(member.map));
    let speed = member.speed.max(member.chase_speed.filter(|_| is_roused).unwrap_or(0.0));
    let Entity { position: to, z, .. } = tick
        .snapshot()
        .get(id)
        .filter(|entity| entity.map == member.map)
        .ok_or_else(|| format!("snapshot: {id:?} is missing"))?;
    require!(
        z == member.z || is_roused || member.may_climb || place.land != Land::Flat,
        "walls: {id:?} changed its height"
    );
    require!(
        !(member.fights.chase && member.fights.host_moves) || (to, z) == (from, member.z),
        "fights: {id:?} was moved for the host"
    );
    let came_home =
        || tick.alerts().any(|alert| alert.kind() == AlertKind::Home && alert.observer().id() == id);
    // On a level, the way out from under a barrier may graze it again.
    let leaves_barrier = || {
        let mut legs = tick.legs().filter(|leg| leg.walker.id() == id).chain(tick.snapshot().leg_of(id));
        place.land == Land::Keep && legs.any(|leg| place.is_barred([leg.from[0], leg.from[1]]))
    };
    require!(
        !place.is_barred(to) || place.is_barred(from) || leaves_barrier(),
        "walls: {id:?} went from {from:?} onto a blocked tile at {to:?}"
    );
    require!(
        !place.in_wall(to) || member.is_breaking_out,
        "walls: {id:?} went from {from:?} into a wall at {to:?}"
    );
    require!(
        place.land != Land::Flat || z != member.z || !place.is_shut_at(to, z) || place.is_shut_at(from, z),
        "walls: {id:?} went from {from:?} into a wall of its height at {to:?}"
    );
    if from == to || came_home() || leeway.is_infinite() {
        return Ok(());
    }
    require!(
        tick.snapshot().moved().any(|entity| entity.id == id),
        "snapshot: {id:?} moved and is not listed"
    );
    require!(crate::dice::clamp_to(place.bounds, to) == to, "walls: {id:?} walked off the map to {to:?}");
    place.land.check_step(
        [from[0], from[1], member.z],
        [to[0], to[1], z],
        (speed / 20.0).max(leeway as f32),
    )?;
    let rounding = 4.0 * f64::from(f32::EPSILON) * (distance(from, [0.0; 2]) + distance(to, [0.0; 2]));
    // One that is in the air ends its leg at the speed that it began with.
    let sets_off = |leg: ninegrid::Leg| leg.walker.id() == id && leg.starts == tick.number() as f64 - 1.0;
    let is_falling = place.land == Land::Keep
        && !place.land.carries([from[0], from[1], member.z])
        && !tick.legs().any(sets_off);
    require!(
        is_falling || distance(from, to) <= leeway.max(f64::from(speed) / 20.0) + rounding,
        "speed: {id:?} jumped from {from:?} to {to:?}, with the leader {:?}",
        member.leader
    );
    // Otherwise its way may end short of its target, or its target be within reach already.
    let goes_straight =
        place.is_open() && !member.may_climb && member.fights.spacing == 0.0 && !member.fights.ask_host;
    let climb = (f64::from(z) - f64::from(member.z)).abs() - f64::from(f32::EPSILON * z.abs());
    require!(
        !goes_straight || climb <= 1.01 * distance(from, to) + rounding + 1e-3,
        "fights: {id:?} climbed {climb} from {from:?} to {to:?}, while {} and on {:?}",
        member.state,
        Vec::from_iter(tick.legs().filter(|leg| leg.walker.id() == id).chain(tick.snapshot().leg_of(id)))
    );
    Ok(())
}
