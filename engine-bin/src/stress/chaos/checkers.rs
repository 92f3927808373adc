//! Checks that see only the public API. The engine's own all-pairs reference runs beside them.

use std::collections::{BTreeMap, BTreeSet};

use ninegrid::{Alert, AlertKind, Counters, Engine, Entity, EntityId, ErrorKind, Reason, Snapshot, Tick};

use super::Finding;
use super::client::Clients;
use super::model::{Member, Model, Pair};
use crate::dice::Dice;

#[derive(Default)]
pub struct Checkers {
    pub clients: Clients,
    /// And those inside triggers.
    spotted: BTreeSet<Pair>,
    suspected: BTreeSet<Pair>,
    pub targets: BTreeMap<EntityId, EntityId>,
    /// Chasers that have left a fight and are not yet known to be home, or in the next.
    returning: BTreeSet<EntityId>,
}

pub fn distance(a: [f32; 2], b: [f32; 2]) -> f64 {
    (f64::from(a[0]) - f64::from(b[0])).hypot(f64::from(a[1]) - f64::from(b[1]))
}

fn sorted<I: Iterator<Item = Entity>>(answer: ninegrid::Result<I>) -> Result<Vec<EntityId>, Finding> {
    let mut ids: Vec<_> =
        answer.map_err(|error| format!("queries: {error}"))?.map(|entity| entity.id).collect();
    ids.sort_unstable();
    Ok(ids)
}

fn subjects_of<'a>(pairs: impl IntoIterator<Item = &'a Pair>, observer: EntityId) -> Vec<EntityId> {
    pairs.into_iter().filter(|pair| pair.0 == observer).map(|pair| pair.1).collect()
}

impl Checkers {
    pub fn rename(&mut self, name: impl Fn(EntityId) -> EntityId) {
        let both = |&(observer, subject): &Pair| (name(observer), name(subject));
        self.clients.known = self.clients.known.iter().map(|(pair, &belief)| (both(pair), belief)).collect();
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
        self.clients.follow(tick, model)?;
        for member in model.entities.iter().filter(|member| member.mount.is_none()) {
            let is_roused = self.targets.contains_key(&member.id) || self.returning.contains(&member.id);
            check_walk(
                member,
                member.speed.max(member.chase_speed.filter(|_| is_roused).unwrap_or(0.0)),
                tick,
                model,
            )?;
        }
        tick.alerts().try_for_each(|alert| self.follow_alert(alert, tick.snapshot(), engine))?;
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
            check_spatial(&one, dice.pick(&[0.0, 10.0, 75.0, 1e6]), tick.snapshot())?;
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

    fn follow_alert(&mut self, alert: &Alert, snapshot: &Snapshot, engine: &Engine) -> Result<(), Finding> {
        let observer = alert.observer().id();
        match alert.kind() {
            AlertKind::Disengaged | AlertKind::Heard => _ = self.returning.insert(observer),
            AlertKind::Home => _ = self.returning.remove(&observer),
            _ => {}
        }
        if alert.kind() == AlertKind::Heard {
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
        let (Some(here), Some(there)) = (snapshot.get(observer), snapshot.get(subject)) else {
            return Ok(());
        };
        if alert.kind() == AlertKind::Reached {
            require!(
                engine.line_of_sight(here.map, here.position, there.position) == Ok(true),
                "behaviour: {alert:?} through a wall"
            );
        }
        let is_patient =
            || engine.entity_def(observer).is_ok_and(|def| def.get("patience") != Some(&0.0.into()));
        if (alert.kind(), alert.reason()) == (AlertKind::Engaged, Some(Reason::Sight)) && !is_patient() {
            let is_column =
                engine.entity_def(observer).is_ok_and(|def| def.get("column") == Some(&true.into()));
            let up = |entity: &Entity| if is_column { 0.0 } else { f64::from(entity.z - here.z) };
            let apart = |id| {
                snapshot
                    .get(id)
                    .map_or(f64::MAX, |entity| distance(here.position, entity.position).hypot(up(&entity)))
            };
            let nearer = subjects_of(&self.spotted, observer)
                .into_iter()
                .find(|&other| apart(other) < apart(subject) * 0.9999);
            require!(nearer.is_none(), "behaviour: {alert:?}, though {nearer:?} is nearer");
        }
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
            explanation.verdict == live,
            "explain: for {pair:?} the events say {live}, against {explanation:?}"
        );
        Ok(())
    }
}

/// Nobody walks into a wall, off the map or faster than its speed, or moves unannounced.
fn check_walk(member: &Member, speed: f32, tick: &Tick, model: &Model) -> Result<(), Finding> {
    let (Member { id, at: from, .. }, place) = (*member, model.place(member.map));
    let to = tick
        .snapshot()
        .get(id)
        .filter(|entity| entity.map == member.map)
        .ok_or_else(|| format!("snapshot: {id:?} is missing"))?
        .position;
    require!(
        tick.snapshot().get(id).is_some_and(|entity| entity.z == member.z),
        "walls: {id:?} changed its height"
    );
    let came_home =
        || tick.alerts().any(|alert| alert.kind() == AlertKind::Home && alert.observer().id() == id);
    require!(
        !place.in_wall(to) || place.in_wall(from),
        "walls: {id:?} went from {from:?} into a wall at {to:?}"
    );
    if from == to || came_home() {
        return Ok(());
    }
    require!(
        tick.snapshot().moved().any(|entity| entity.id == id),
        "snapshot: {id:?} moved and is not listed"
    );
    require!(crate::dice::clamp_to(place.bounds, to) == to, "walls: {id:?} walked off the map to {to:?}");
    let rounding = 4.0 * f64::from(f32::EPSILON) * (distance(from, [0.0; 2]) + distance(to, [0.0; 2]));
    require!(
        distance(from, to) <= f64::from(speed) / 20.0 + rounding,
        "speed: {id:?} jumped from {from:?} to {to:?}"
    );
    Ok(())
}

fn check_spatial(around: &Member, radius: f32, snapshot: &Snapshot) -> Result<(), Finding> {
    let Member { map, at: [x, y], .. } = *around;
    let squared = |entity: &Entity| {
        (entity.position[0] - x) * (entity.position[0] - x)
            + (entity.position[1] - y) * (entity.position[1] - y)
    };
    let on_map = || snapshot.entities().filter(|entity| entity.map == map);
    let expected = sorted(Ok(on_map().filter(|entity| squared(entity) <= radius * radius)))?;
    require!(
        sorted(snapshot.within(map, [x, y], radius))? == expected,
        "queries: within {radius} of {:?} is wrong",
        around.at
    );

    let in_sphere =
        |entity: &Entity| squared(entity) + (entity.z - around.z) * (entity.z - around.z) <= radius * radius;
    require!(
        sorted(snapshot.within_sphere(map, [x, y, around.z], radius))?
            == sorted(Ok(on_map().filter(in_sphere)))?,
        "queries: the sphere around {:?} is wrong",
        around.at
    );
    let area = [x - radius, y, x + radius, y + radius].map(|edge| edge.clamp(-1_048_576.0, 1_048_576.0));
    let expected = sorted(Ok(
        on_map().filter(|entity| crate::dice::clamp_to(area, entity.position) == entity.position)
    ))?;
    require!(sorted(snapshot.inside(map, area))? == expected, "queries: inside {area:?} is wrong");

    let wanted = |entity: &Entity| entity.kind != around.kind;
    let expected = on_map().filter(wanted).min_by_key(|entity| (squared(entity).to_bits(), entity.id));
    require!(
        snapshot.nearest(map, [x, y], wanted) == Ok(expected),
        "queries: the nearest to {:?} is wrong",
        around.at
    );
    Ok(())
}
