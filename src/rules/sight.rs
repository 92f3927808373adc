//! Whether a monster suspects or has spotted a subject.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Chase, Question, Reach, Trace, all, is_eligible_on};
use crate::each::Each;
use crate::event::{AlertKind, EntityKind, Reason};
use crate::geometry::{Point, distance_squared};
use crate::ids::{Pair, Row, Time};
use crate::state::{Entities, Forgotten, Map, Sighting};
use crate::store::BitSet;

/// Lets a subject exactly on the edge of a cone count as inside, whatever the rounding.
const CONE_TOLERANCE: f64 = 1e-9 * std::f64::consts::PI / 180.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Verdict {
    /// The pair's record from now on, if it is live.
    pub record: Option<Sighting>,
    pub event: Option<(AlertKind, Option<Reason>)>,
    /// The verdict can change although neither moves, is edited, or has a wall change nearby.
    pub judged_each_tick: bool,
}

impl Verdict {
    pub(super) fn ends(record: Sighting, reason: Reason) -> Self {
        let kind = match record {
            Sighting::Spotted(_) => AlertKind::Lost,
            Sighting::Suspected(_) => AlertKind::Dismissed,
            Sighting::Inside => AlertKind::Exited,
        };
        Self { event: Some((kind, Some(reason))), ..Self::default() }
    }

    /// For a pair that would be live, but for the monster's limit.
    pub fn crowded_out(record: Option<Sighting>) -> Self {
        record.map_or_else(Self::default, |record| Self::ends(record, Reason::Crowd))
    }
}

/// The most pairs that it keeps. A trigger keeps all.
#[inline(always)]
pub(crate) fn sight_limit(map: &Map, observer: Row) -> u32 {
    let profile = map.entities.profile(observer);
    if profile.kind == EntityKind::Monster {
        crate::limits::or_endless(profile.sight_limit.unwrap_or(map.def.sight_limit))
    } else {
        u32::MAX
    }
}

/// How far a subject is from a monster, as that monster's radii measure.
#[derive(Clone, Copy)]
pub(crate) struct Gap {
    pub squared: f32,
    pub dz: f32,
}

impl Gap {
    #[inline(always)]
    pub fn of(entities: &Entities, (monster, subject): Pair) -> Self {
        let ground = distance_squared(entities.at(monster), entities.at(subject));
        if !entities.is_tall() {
            return Self { squared: ground, dz: 0.0 };
        }
        let dz = entities.z(subject) - entities.z(monster);
        Self { squared: if entities.profile(monster).column { ground } else { ground + dz * dz }, dz }
    }
}

/// What sight reads of the fights. It is a copy, since chasers decide before a tick can be explained.
#[derive(Default)]
pub(crate) struct Fighting {
    /// Pairs that an ally in the same fight senses in this tick.
    pub shared: FxHashSet<Pair>,
    /// Chasers with `search` and their targets, and since when each has been searching.
    pub searches: FxHashMap<Pair, Option<Time>>,
    /// Chasers that have a target.
    pub chasers: BitSet,
}

/// One map in one tick, as sight reads it.
#[derive(Clone, Copy)]
pub(crate) struct Sight<'a> {
    pub map: &'a Map,
    pub now: Time,
    pub forgotten: &'a Forgotten,
    pub fighting: &'a Fighting,
}

impl Sight<'_> {
    /// Whether a monster senses a subject by itself, which its allies then do too.
    pub fn senses_for_allies(&self, pair: Pair) -> bool {
        self.map.entities.parted(pair).is_none()
            && self.watches_for(pair, &mut ())
            && (self.map.directives.nudge(pair).is_some() || self.senses(pair, &mut ()).is_ok())
    }

    /// Whether a provocation would make the pair begin.
    pub fn can_be_provoked(&self, pair: Pair) -> bool {
        let Map { entities, families, directives, .. } = self.map;
        // One who is carried gets to its new place only in the tick.
        let is_under_way = families.ancestors(pair.1).any(|row| entities.places.moved().contains(row));
        let shun = if is_under_way { None } else { directives.shunned.get(&pair) };
        self.watches_for(pair, &mut ())
            && self.heeds(pair.0, &mut ())
            && shun.is_none_or(|&shun| Chase::of(self.map).review_provoked(pair, shun).is_none())
    }

    /// Whether a chaser would answer a provocation with `evades`, if nothing else changed first.
    pub fn would_evade(&self, pair @ (chaser, _): Pair) -> bool {
        let Map { entities, walkers, fights, directives, .. } = self.map;
        if !entities.profile(chaser).chase
            || walkers.is_pet(chaser, entities)
            || !self.watches_for(pair, &mut ())
        {
            return false;
        }
        let chase = Chase::of(self.map);
        // One that is idle takes up the fight, and then waits for a route.
        !self.heeds(chaser, &mut ())
            || fights.chasers.get(chaser).is_some_and(|it| it.is_out_of_the_fight(entities, chaser))
            || directives.shunned.get(&pair).is_some_and(|&shun| chase.review_provoked(pair, shun).is_some())
            || fights.chasers.get(chaser).is_some_and(|it| it.is_in_a_fight()) && !chase.can_get_to(pair)
    }

    /// Whether a fight takes all of a chaser's attention.
    #[inline(always)]
    pub fn is_engrossed(&self, monster: Row) -> bool {
        let profile = || self.map.entities.profile(monster);
        self.fighting.chasers.contains(monster) && profile().chase && !profile().watches_in_fight
    }

    /// Whether a chaser would see one that it has not spotted, if it looked up from its fight.
    pub fn could_spot(&self, pair: Pair) -> bool {
        pair.0 != pair.1
            && self.map.entities.parted(pair).is_none()
            && !self.map.sightings.contains_key(&pair)
            && !self.map.directives.shuns(pair)
            && self.watches_for(pair, &mut ())
            && self.in_sight(pair, &mut ())
    }

    /// Whether the pair passes every rule but the host's.
    pub fn needs_answer(&self, pair: Pair) -> bool {
        struct Asked(bool);
        impl Trace for Asked {
            const THOROUGH: bool = false;

            fn note(&mut self, question: Question, holds: bool) -> bool {
                self.0 |= matches!(question, Question::HostAllows);
                holds
            }
        }
        let mut asked = Asked(false);
        self.judge(pair, self.map.sightings.get(&pair).copied(), &mut asked);
        asked.0
    }

    #[inline(always)]
    pub fn judge<T: Trace>(&self, pair: Pair, record: Option<Sighting>, trace: &mut T) -> Verdict {
        let observer = self.map.entities.profile(pair.0);
        match (record, self.map.entities.parted(pair)) {
            (Some(record), Some(reason)) => Verdict::ends(record, reason),
            (Some(Sighting::Spotted(since)), None) => self.lasts(pair, since, trace),
            (Some(Sighting::Inside), None) => self.judge_trigger(pair, true, trace),
            (None, None) if observer.is_trigger => self.judge_trigger(pair, false, trace),
            (_, None) if pair.0 != pair.1 && observer.watches() => self.begins(pair, record, trace),
            _ => Verdict::default(),
        }
    }

    #[inline(always)]
    pub fn watches_for<T: Trace>(&self, (observer, subject): Pair, trace: &mut T) -> bool {
        let entities = &self.map.entities;
        let senses = entities.profile(observer);
        let traits = entities.profile(subject);
        let wanted = match traits.kind {
            EntityKind::Player => !senses.ignores.has(traits.faction),
            EntityKind::Monster => senses.hunts.has(traits.faction),
            EntityKind::Object => false,
        };
        let is_forgotten = !self.forgotten.until.is_empty()
            && self
                .forgotten
                .until
                .get((entities.body(observer).slot, entities.body(subject).slot))
                .is_some();
        is_eligible_on(senses.appearance.looks_at, &traits.appearance, false, trace)
            & trace.note(Question::WatchedFor, wanted)
            & (!is_forgotten || trace.note(Question::Unforgotten, false))
    }

    #[inline(always)]
    fn heeds<T: Trace>(&self, monster: Row, trace: &mut T) -> bool {
        !self.map.directives.is_blind(monster, self.now) || trace.note(Question::Heeds, false)
    }

    #[inline(always)]
    fn nudge<T: Trace>(&self, pair: Pair, trace: &mut T) -> Option<Reason> {
        let reason = self.map.directives.nudge(pair)?;
        trace.note(Question::Nudged(reason), true);
        Some(reason)
    }

    /// Ask it last, so that the host hears only of pairs that hinge on it.
    #[inline(always)]
    fn host_allows<T: Trace>(&self, pair: Pair, trace: &mut T) -> bool {
        !self.map.entities.profile(pair.0).ask_host
            || trace.note(
                Question::HostAllows,
                self.map.directives.answers.get(&pair).is_none_or(|answer| answer.is_clear),
            )
    }

    #[inline(always)]
    fn radius<T: Trace>(&self, (monster, subject): Pair, trace: &mut T) -> f32 {
        let senses = self.map.entities.profile(monster);
        if senses.radius_per_level == 0.0 {
            return senses.radius;
        }
        let lead = f32::from(senses.level) - f32::from(self.map.entities.profile(subject).level);
        let radius = (senses.radius + senses.radius_per_level * lead)
            .max(senses.min_radius)
            .min(senses.max_radius.unwrap_or(2.0 * senses.radius));
        trace.note(Question::Levels { radius }, true);
        radius
    }

    #[inline(always)]
    fn in_sight<T: Trace>(&self, pair @ (monster, subject): Pair, trace: &mut T) -> bool {
        let entities = &self.map.entities;
        let radius = self.radius(pair, trace);
        let senses = entities.profile(monster);
        let from = entities.at(monster);
        let to = entities.at(subject);
        let Gap { squared, dz } = Gap::of(entities, pair);
        let stealth = if senses.true_sight { 0.0 } else { entities.profile(subject).stealth };
        all!(T:
            trace.within(Reach::Radius, squared, radius),
            trace.vertical(dz, senses.vertical),
            if squared <= senses.near_radius * senses.near_radius {
                trace.within(Reach::NearRadius, squared, senses.near_radius)
            } else {
                all!(T:
                    trace.within(Reach::AfterStealth, squared, radius * (1.0 - stealth)),
                    trace.note(Question::InCone, self.in_cone(monster, from, to)),
                )
            },
            trace.note(Question::Clear, self.map.is_clear(pair)),
        )
    }

    /// `suspicion` is the pair's record, if it has one.
    #[inline(always)]
    fn begins<T: Trace>(
        &self,
        pair @ (monster, _): Pair,
        suspicion: Option<Sighting>,
        trace: &mut T,
    ) -> Verdict {
        let senses = self.map.entities.profile(monster);
        let watched = self.watches_for(pair, trace);
        let dismissed =
            |reason| suspicion.map_or_else(Verdict::default, |record| Verdict::ends(record, reason));
        if !watched && !T::THOROUGH {
            return dismissed(Reason::Hidden);
        }
        let is_engrossed = self.is_engrossed(monster) && self.map.directives.nudge(pair).is_none();
        if is_engrossed && !trace.note(Question::Unengrossed, false) && !T::THOROUGH {
            return dismissed(Reason::Unseen);
        }
        // A tick is explained after its chasers have decided, who may find no route to one just spotted.
        let is_shunned = self.map.directives.shuns(pair)
            && !(T::THOROUGH && matches!(self.map.sightings.get(&pair), Some(Sighting::Spotted(_))));
        let heeds = self.heeds(monster, trace) && (!is_shunned || trace.note(Question::Unshunned, false));
        let in_sight = self.in_sight(pair, trace) && !is_engrossed;
        let past_grace = senses.grace_ticks == 0 && !T::THOROUGH || {
            let age = self.now - self.map.entities.born(monster);
            trace.note(Question::PastGrace { age }, age >= senses.grace_ticks)
        };
        let spots = |reason, judged_each_tick| Verdict {
            record: Some(Sighting::Spotted(None)),
            event: Some((AlertKind::Spotted, Some(reason))),
            judged_each_tick,
        };
        if let Some(reason) = self.nudge(pair, trace)
            && watched & heeds
        {
            return spots(reason, true);
        }
        if !(watched & heeds & in_sight & past_grace && self.host_allows(pair, trace)) {
            return Verdict {
                judged_each_tick: in_sight && !is_shunned,
                ..dismissed(if watched { Reason::Unseen } else { Reason::Hidden })
            };
        }
        let due = if let Some(Sighting::Suspected(due)) = suspicion {
            due
        } else {
            self.now.saturating_add(senses.notice_ticks)
        };
        if suspicion.is_none() && senses.notice_ticks == 0
            || trace.note(Question::Noticed { due }, due <= self.now)
        {
            return spots(Reason::Sight, senses.ask_host);
        }
        let event = suspicion.is_none().then_some((AlertKind::Suspects, Some(Reason::Sight)));
        Verdict { record: Some(Sighting::Suspected(due)), event, judged_each_tick: true }
    }

    #[inline(always)]
    fn lasts<T: Trace>(
        &self,
        pair @ (monster, _): Pair,
        unsensed_since: Option<Time>,
        trace: &mut T,
    ) -> Verdict {
        let profile = self.map.entities.profile(monster);
        let watched = self.watches_for(pair, trace);
        let heeds = self.heeds(monster, trace);
        let ends = |reason, judged_each_tick| Verdict {
            judged_each_tick,
            ..Verdict::ends(Sighting::Spotted(None), reason)
        };
        let senses = if watched & heeds || T::THOROUGH { self.senses(pair, trace) } else { Ok(()) };
        let nudged = self.nudge(pair, trace).is_some();
        if !(watched & heeds) {
            return ends(if watched { Reason::Leash } else { Reason::Hidden }, watched);
        }
        let lasts = |since| Verdict {
            record: Some(Sighting::Spotted(since)),
            event: None,
            judged_each_tick: senses.is_err() | profile.ask_host,
        };
        let shared = || self.fighting.shared.contains(&pair);
        match senses {
            Err(reason) if !(nudged || shared() && trace.note(Question::AllySenses, true)) => {
                let since = unsensed_since.unwrap_or(self.now);
                let unsensed = self.now - since + 1;
                let search = profile.search_ticks.and_then(|_| self.fighting.searches.get(&pair));
                let remembers = match search.map(|since| since.map(|since| self.now - since)) {
                    Some(searched) => {
                        trace.note(Question::Searches { searched }, searched <= Some(profile.memory_ticks))
                    }
                    None => trace.note(Question::Remembers { unsensed }, unsensed <= profile.memory_ticks),
                };
                if remembers { lasts(Some(since)) } else { ends(reason, profile.ask_host) }
            }
            _ => lasts(None),
        }
    }

    #[inline(always)]
    fn senses<T: Trace>(&self, pair @ (monster, _): Pair, trace: &mut T) -> Result<(), Reason> {
        let entities = &self.map.entities;
        let senses = self.map.entities.profile(monster);
        let radius = senses.keeps_within(self.radius(pair, trace));
        let Gap { squared, dz } = Gap::of(entities, pair);
        let in_range =
            trace.within(Reach::OuterRadius, squared, radius) & trace.vertical(dz, senses.vertical);
        let is_clear = || self.map.is_clear(pair);
        if all!(T: in_range, trace.note(Question::Clear, is_clear())) && self.host_allows(pair, trace) {
            Ok(())
        } else {
            Err(if in_range { Reason::Wall } else { Reason::Range })
        }
    }

    #[inline]
    fn in_cone(&self, monster: Row, from: Point, to: Point) -> bool {
        let Some((sin, cos)) = self.map.entities.profile(monster).half_cone else { return true };
        let facing = self.map.entities.facing(monster);
        let [dx, dy] = [0, 1].each(|axis| f64::from(to[axis]) - f64::from(from[axis]));
        let ahead = facing[0] * dx + facing[1] * dy;
        let aside = (facing[0] * dy - facing[1] * dx).abs();
        // The sine of the angle past the cone's edge, times the distance.
        let past_edge = aside * cos - ahead * sin;
        past_edge <= CONE_TOLERANCE * (dx * dx + dy * dy).sqrt() && (ahead >= 0.0 || cos < 0.5)
    }
}
