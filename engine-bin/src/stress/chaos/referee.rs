//! The rules of fights, checked from the commands, the events and the snapshots alone.

use std::collections::{BTreeMap, BTreeSet};

use ninegrid::{Alert, AlertKind, Engine, Entity, EntityId, EntityKind, Reason, Rule, State, Tick};

use super::Finding;
use super::ground::{OFF_THE_FLOOR, distance};
use super::model::{Member, Model, Pair};

#[derive(Default)]
pub struct Referee {
    /// Of the coming tick, in order, each with its threat.
    pub provocations: Vec<(Pair, f64)>,
    /// Of the coming tick: by chaser, the subject and for how many ticks.
    pub taunts: BTreeMap<EntityId, (EntityId, u64)>,
    /// The lines to which the host has said no in this tick.
    pub screened: BTreeSet<Pair>,
    threat: BTreeMap<Pair, f64>,
    held_until: BTreeMap<EntityId, u64>,
    /// Where a chaser has set off from since it was last home.
    posts: BTreeMap<EntityId, Vec<[f32; 3]>>,
    /// Since when a target has been surely beyond the leash.
    escaped_in: BTreeMap<Pair, u64>,
    /// Chasers and targets that were within reach a tick ago.
    in_reach: BTreeSet<Pair>,
}

/// One tick, and what the other checkers know of it.
pub struct Round<'a> {
    pub tick: &'a Tick,
    pub engine: &'a Engine,
    pub model: &'a Model,
    pub spotted: &'a BTreeSet<Pair>,
    pub targets: &'a BTreeMap<EntityId, EntityId>,
}

/// Between two bodies, in space.
pub fn gap(one: &Entity, other: &Entity) -> f64 {
    distance(one.position, other.position).hypot(f64::from(one.z) - f64::from(other.z))
        - f64::from(one.size + other.size)
}

impl Round<'_> {
    pub fn member(&self, id: EntityId) -> Option<&Member> {
        self.model.member(id)
    }

    /// Two that are on one map.
    pub fn both(&self, (one, other): Pair) -> Option<(&Member, Entity, Entity)> {
        let (here, there) = self.tick.snapshot().get(one).zip(self.tick.snapshot().get(other))?;
        Some((self.member(one)?, here, there)).filter(|_| here.map == there.map)
    }

    pub fn alert(&self, kind: AlertKind, (observer, subject): Pair) -> Option<&Alert> {
        let is_it = |it: &&Alert| {
            (it.kind(), it.observer().id(), it.subject().map(|it| it.id())) == (kind, observer, Some(subject))
        };
        self.tick.alerts().find(is_it)
    }

    /// Whether nothing could keep the chaser from the subject.
    pub fn is_in_the_open(&self, pair: Pair) -> bool {
        self.both(pair).is_some_and(|(_, here, there)| {
            self.model.place(here.map).is_open()
                && here.z == there.z
                && here.parent.or(there.parent).is_none()
        })
    }
}

impl Referee {
    pub fn rename(&mut self, name: impl Fn(EntityId) -> EntityId) {
        let both = |(one, other): Pair| (name(one), name(other));
        self.provocations.iter_mut().for_each(|(pair, _)| *pair = both(*pair));
        self.taunts =
            self.taunts.iter().map(|(&it, &(subject, ticks))| (name(it), (name(subject), ticks))).collect();
        self.threat = self.threat.iter().map(|(&pair, &threat)| (both(pair), threat)).collect();
        self.held_until = self.held_until.iter().map(|(&it, &tick)| (name(it), tick)).collect();
        self.posts =
            std::mem::take(&mut self.posts).into_iter().map(|(it, posts)| (name(it), posts)).collect();
        self.escaped_in = self.escaped_in.iter().map(|(&pair, &tick)| (both(pair), tick)).collect();
        self.in_reach = self.in_reach.iter().copied().map(both).collect();
    }

    pub fn check(&mut self, round: &Round) -> Result<(), Finding> {
        self.check_provocations(round)?;
        self.follow_threat(round)?;
        round.tick.alerts().try_for_each(|alert| self.check_alert(alert, round))?;
        let (was_in_reach, escaped_in) =
            (std::mem::take(&mut self.in_reach), std::mem::take(&mut self.escaped_in));
        for (&chaser, &target) in round.targets {
            let (pair, is_new) =
                ((chaser, target), round.alert(AlertKind::Engaged, (chaser, target)).is_some());
            self.check_stance(pair, round, was_in_reach.contains(&pair) && !is_new)?;
            self.check_leash(pair, round, escaped_in.get(&pair).copied().filter(|_| !is_new))?;
            if !is_new {
                self.check_rivals(pair, round)?;
            }
        }
        self.provocations.clear();
        self.screened.clear();
        Ok(())
    }

    /// Each that a chaser heeds ends in a fight or in `evades`, and nothing else gives that.
    fn check_provocations(&self, round: &Round) -> Result<(), Finding> {
        for &(pair @ (chaser, by), _) in &self.provocations {
            if !round.both(pair).is_some_and(|(member, ..)| member.fights.chase) {
                continue;
            }
            let heeded =
                [Rule::Layers, Rule::Requires, Rule::Hidden, Rule::Faction, Rule::Forget, Rule::Crowd];
            let findings =
                round.engine.explain(chaser, by).map_err(|error| format!("explain: {error}"))?.findings;
            let info = round.engine.entity_info(chaser).map_err(|error| format!("commands: {error}"))?;
            let is_on_a_walk = info.state == State::Fighting;
            let is_pet = info
                .leader
                .and_then(|it| round.member(it.id()))
                .is_some_and(|it| it.kind == EntityKind::Player);
            require!(
                !is_pet || round.alert(AlertKind::Evades, pair).is_none(),
                "fights: the pet {chaser:?} evades"
            );
            require!(
                findings.iter().any(|it| !it.holds && heeded.contains(&it.rule))
                    || round.targets.contains_key(&chaser)
                    || round.alert(AlertKind::Evades, pair).is_some()
                    || is_on_a_walk
                    || is_pet,
                "fights: the provocation of {pair:?} was dropped in silence"
            );
        }
        for alert in round.tick.alerts().filter(|alert| alert.kind() == AlertKind::Evades) {
            let pair = (alert.observer().id(), alert.subject().map_or(alert.observer().id(), |it| it.id()));
            require!(
                self.provocations.iter().any(|it| it.0 == pair),
                "fights: {alert:?} without a provocation"
            );
            require!(
                alert.reason() == Some(Reason::Leash) || !round.is_in_the_open(pair),
                "fights: {alert:?} in the open"
            );
        }
        Ok(())
    }

    fn follow_threat(&mut self, round: &Round) -> Result<(), Finding> {
        let of_engine = |monster| {
            round
                .engine
                .threat_of(monster)
                .unwrap_or_default()
                .into_iter()
                .map(move |(it, threat)| ((monster, it.id()), threat))
        };
        self.threat.retain(|&pair, _| round.alert(AlertKind::Lost, pair).is_none());
        let before = self.threat.clone();
        for &(pair, added) in &self.provocations {
            let threat = self.threat.entry(pair).or_default();
            *threat = (*threat + added).max(0.0);
        }
        // One that has no route gains none, unless the chaser only finds that out after it.
        for &(pair, _) in self.provocations.iter().filter(|it| !round.is_in_the_open(it.0)) {
            let (old, theirs) =
                (before.get(&pair).copied().unwrap_or(0.0), of_engine(pair.0).find(|it| it.0 == pair));
            let is_taunt = self.taunts.get(&pair.0).is_some_and(|it| it.0 == pair.1);
            if theirs.map_or(0.0, |it| it.1) == old || is_taunt {
                self.threat.insert(pair, if is_taunt { theirs.map_or(0.0, |it| it.1) } else { old });
            }
        }
        self.threat.retain(|pair, threat| *threat > 0.0 && round.spotted.contains(pair));
        // A follower that drops its fight keeps its eyes open, and so its pairs, but only the threat of this tick's blows.
        for alert in round.tick.alerts().filter(|it| it.kind() == AlertKind::Returning) {
            let chaser = alert.observer().id();
            if round.member(chaser).is_some_and(|it| it.has_followed) {
                self.threat.retain(|&pair, _| pair.0 != chaser || of_engine(chaser).any(|it| it.0 == pair));
            }
        }
        for (chaser, (subject, ticks)) in std::mem::take(&mut self.taunts) {
            // A later order calls a taunt off. The chaser may then take the same target of its own accord.
            let engaged = round.alert(AlertKind::Engaged, (chaser, subject));
            let is_called_off = engaged.is_some_and(|it| it.reason() != Some(Reason::Ordered));
            if round.targets.get(&chaser) == Some(&subject) && !is_called_off {
                let highest =
                    self.threat.iter().filter(|it| it.0.0 == chaser).map(|it| *it.1).fold(0.0, f64::max);
                self.threat.extend((highest > 0.0).then_some(((chaser, subject), highest)));
                self.held_until.insert(chaser, round.tick.number() + ticks);
            }
        }
        let monsters = round.model.entities.iter().filter(|member| member.kind == EntityKind::Monster);
        let listed = BTreeMap::from_iter(monsters.flat_map(|member| of_engine(member.id)));
        let wrong =
            listed.iter().chain(&self.threat).find(|(pair, _)| listed.get(pair) != self.threat.get(pair));
        require!(
            wrong.is_none(),
            "fights: the threat {wrong:?} should be {:?}",
            wrong.map(|it| self.threat.get(it.0))
        );
        Ok(())
    }

    fn check_alert(&mut self, alert: &Alert, round: &Round) -> Result<(), Finding> {
        let chaser = alert.observer().id();
        let (Some(member), Some(here)) = (round.member(chaser), round.tick.snapshot().get(chaser)) else {
            return Ok(());
        };
        let pair = (chaser, alert.subject().map_or(chaser, |it| it.id()));
        match (alert.kind(), round.both(pair)) {
            (AlertKind::Reached, Some((_, _, there))) => require!(
                gap(&here, &there) <= member.fights.reach + rounding(&here, &there)
                    && round.engine.line_of_sight(here.map, here.point, there.point) == Ok(true)
                    && !self.screened.contains(&pair),
                "fights: {alert:?} out of reach, or through a screen"
            ),
            (AlertKind::Home, _)
                if here.parent.is_none()
                    && !(member.fights.host_moves || member.has_followed || member.has_fled) =>
            {
                let posts = self.posts.remove(&chaser).unwrap_or_default();
                let has_set_off_here = posts.iter().any(|post| post[..2] == here.position);
                // One whose post has no room ends where it stands, on the very floor and not on a leg.
                let leeway = if round.engine.floor(here.map, here.point).is_ok_and(|it| it.is_some()) {
                    OFF_THE_FLOOR
                } else {
                    0.0
                };
                let is_here =
                    |post: &[f32; 3]| post[..2] == here.position && (post[2] - here.z).abs() <= leeway;
                require!(
                    !has_set_off_here || posts.iter().any(is_here),
                    "fights: {alert:?} at the wrong height"
                );
            }
            (AlertKind::Disengaged, _) if alert.reason() == Some(Reason::Threat) => {
                require!(
                    self.held_until.get(&chaser) <= Some(&round.tick.number()),
                    "fights: {alert:?} despite a taunt"
                );
            }
            (AlertKind::Disengaged, _)
                if alert.reason() != Some(Reason::Ordered) || !round.targets.contains_key(&chaser) =>
            {
                self.held_until.remove(&chaser);
            }
            (AlertKind::Engaged | AlertKind::Heard, _) => {
                self.posts.entry(chaser).or_default().push(here.point)
            }
            _ => {}
        }
        if alert.kind() == AlertKind::Engaged && alert.reason() != Some(Reason::Ordered) {
            self.held_until.remove(&chaser);
        }
        if alert.kind() == AlertKind::Engaged
            && matches!(alert.reason(), Some(Reason::Sight | Reason::Provoked | Reason::Threat))
            && member.held_for == 0.0
            && !member.has_followed
        {
            let rank = |subject| {
                let (threat, there) =
                    (self.threat.get(&(chaser, subject)).copied(), round.tick.snapshot().get(subject));
                let up = there
                    .filter(|_| !member.fights.column)
                    .map_or(0.0, |it| f64::from(it.z) - f64::from(here.z));
                (
                    -threat.unwrap_or(0.0),
                    there.map_or(f64::MAX, |it| distance(here.position, it.position).hypot(up)),
                )
            };
            let (threat, apart) = rank(pair.1);
            // A bystander may be out of sight by now.
            let counts =
                |it: Pair| self.threat.contains_key(&it) || round.alert(AlertKind::Spotted, it).is_some();
            let mut rivals =
                round.spotted.iter().filter(|&&it| it.0 == chaser && round.is_in_the_open(it) && counts(it));
            let better = rivals.find(|it| rank(it.1) < (threat, apart * 0.9999));
            require!(better.is_none(), "fights: {alert:?}, though {better:?} has more threat or is nearer");
        }
        Ok(())
    }

    /// One that stays within reach faces its target.
    fn check_stance(&mut self, pair: Pair, round: &Round, was_in_reach: bool) -> Result<(), Finding> {
        let Some((member, here, there)) = round.both(pair) else { return Ok(()) };
        let is_in_reach = gap(&here, &there) < member.fights.reach - rounding(&here, &there)
            && round.engine.line_of_sight(here.map, here.point, there.point) == Ok(true);
        // Others are put in their places after the chasers have turned.
        let is_in_place = there.kind == EntityKind::Player && here.parent.or(there.parent).is_none();
        if is_in_reach
            && is_in_place
            && !member.fights.host_moves
            && member.fights.search == 0.0
            && member.state != State::Fleeing
            && !member.is_stunned()
        {
            self.in_reach.insert(pair);
            let [dx, dy] =
                [0, 1].map(|axis| f64::from(there.position[axis]) - f64::from(here.position[axis]));
            let off = (dy.atan2(dx).to_degrees() - f64::from(here.facing)).abs();
            require!(
                !was_in_reach || [dx, dy] == [0.0; 2] || off.min(360.0 - off) < 0.01,
                "fights: {pair:?} is faced {off} degrees off"
            );
        }
        Ok(())
    }

    /// No fight goes on for long with a target that has got away.
    fn check_leash(&mut self, pair: Pair, round: &Round, since: Option<u64>) -> Result<(), Finding> {
        let (Some((member, here, there)), now) = (round.both(pair), round.tick.number()) else {
            return Ok(());
        };
        // The chaser is within its leash of the centre, wherever that is.
        let has_escaped = distance(here.position, there.position) > 2.0 * member.fights.leash + 1.0
            && gap(&here, &there) > member.fights.reach + 1.0
            && !self.provocations.iter().any(|it| it.0 == pair)
            && member.state != State::Fleeing
            && !member.is_stunned();
        if has_escaped {
            let since = *self.escaped_in.entry(pair).or_insert(since.unwrap_or(now));
            require!(
                (now - since) as f64 <= 20.0 * member.fights.leash_time + 1.0,
                "fights: that of {pair:?} never ends"
            );
        }
        Ok(())
    }

    fn check_rivals(&self, pair @ (chaser, _): Pair, round: &Round) -> Result<(), Finding> {
        let (Some(member), threat) = (round.member(chaser), self.threat.get(&pair).copied()) else {
            return Ok(());
        };
        let bar = f64::from(member.fights.threat_switch as f32) * threat.unwrap_or(0.0);
        let rival = self
            .threat
            .iter()
            .find(|&(&it, &threat)| it.0 == chaser && threat > bar && round.is_in_the_open(it));
        require!(
            rival.is_none()
                || member.held_for > 0.0
                || member.has_followed
                || self.held_until.get(&chaser) > Some(&round.tick.number()),
            "fights: {pair:?} goes on, despite {rival:?}"
        );
        Ok(())
    }
}

pub fn rounding(one: &Entity, other: &Entity) -> f64 {
    1e-5 * (1.0 + f64::from(one.size + other.size) + gap(one, other).abs())
}
