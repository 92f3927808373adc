//! Whether a monster has spotted a subject.

use rustc_hash::FxHashSet;

use super::{Bounds, Question, Reach, Trace, all, is_eligible};
use crate::event::{AlertKind, EntityKind, Reason};
use crate::geometry::{Point, distance_squared};
use crate::ids::{Pair, Row, Time};
use crate::state::{Map, Profile, Sighting};

/// Lets a subject exactly on the edge of a cone count as inside, whatever the rounding.
const CONE_TOLERANCE: f64 = 1e-9 * std::f64::consts::PI / 180.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Verdict {
    /// The pair's record from now on, if it is live.
    pub record: Option<Sighting>,
    pub event: Option<(AlertKind, Reason)>,
    /// The verdict can change although neither moves, is edited, or has a wall change nearby.
    pub restless: bool,
}

impl Verdict {
    fn ends(reason: Reason) -> Self {
        Self { event: Some((AlertKind::Lost, reason)), ..Self::default() }
    }

    /// For a pair that would be live, on a map that has no room for it.
    pub fn shed(record: Option<Sighting>) -> Self {
        record.map_or_else(Self::default, |_| Self::ends(Reason::Crowd))
    }
}

/// Where a watcher's pairs can change, given no wall and a subject that does not [hide](hides_in_range).
pub(crate) fn sight_bounds(watcher: &Profile) -> Bounds {
    Bounds { inner: watcher.radius, outer: watcher.outer_radius, fuzzy: watcher.half_cone.is_some() }
}

pub(crate) fn hides_in_range(subject: &Profile) -> bool {
    subject.stealth > 0.0
}

/// One map in one tick, as sight reads it.
#[derive(Clone, Copy)]
pub(crate) struct Sight<'a> {
    pub map: &'a Map,
    pub now: Time,
    /// Pairs that an ally in the same fight senses in this tick.
    pub shared: &'a FxHashSet<Pair>,
}

impl Sight<'_> {
    /// Whether a monster senses a subject by itself, which its allies then do too.
    pub fn senses_for_allies(&self, pair: Pair) -> bool {
        self.map.entities.parted(pair).is_none()
            && self.watches_for(pair, &mut ())
            && (self.map.directives.nudge(pair).is_some() || self.senses(pair, &mut ()).is_ok())
    }

    #[inline(always)]
    pub fn judge<T: Trace>(&self, pair: Pair, record: Option<Sighting>, trace: &mut T) -> Verdict {
        match (record, self.map.entities.parted(pair)) {
            (Some(_), Some(reason)) => Verdict::ends(reason),
            (Some(record), None) => self.lasts(pair, record, trace),
            (None, None) if pair.0 != pair.1 && self.map.entities.profile(pair.0).watches() => {
                self.begins(pair, trace)
            }
            (None, _) => Verdict::default(),
        }
    }

    #[inline(always)]
    fn watches_for<T: Trace>(&self, (monster, subject): Pair, trace: &mut T) -> bool {
        let (senses, traits) = (self.map.entities.profile(monster), self.map.entities.profile(subject));
        let wanted = match traits.kind {
            EntityKind::Player => !senses.ignores.has(traits.faction),
            EntityKind::Monster => senses.hunts.has(traits.faction),
            EntityKind::Object => false,
        };
        is_eligible(&senses.appearance, &traits.appearance, trace) & trace.note(Question::WatchedFor, wanted)
    }

    #[inline(always)]
    fn heeds<T: Trace>(&self, monster: Row, trace: &mut T) -> bool {
        !self.map.directives.is_blind(monster, self.now) || trace.note(Question::Heeds, false)
    }

    #[inline(always)]
    fn nudge<T: Trace>(&self, pair: Pair, trace: &mut T) -> Option<Reason> {
        self.map.directives.nudge(pair).inspect(|&reason| _ = trace.note(Question::Nudged(reason), true))
    }

    #[inline(always)]
    fn begins<T: Trace>(&self, pair @ (monster, subject): Pair, trace: &mut T) -> Verdict {
        let (entities, watched) = (&self.map.entities, self.watches_for(pair, trace));
        if !watched && !T::THOROUGH {
            return Verdict::default();
        }
        let heeds = self.heeds(monster, trace)
            && (!self.map.directives.shuns(pair) || trace.note(Question::Unshunned, false));
        let (senses, from, to) = (entities.profile(monster), entities.at(monster), entities.at(subject));
        let squared = distance_squared(from, to);
        let stealth = if senses.true_sight { 0.0 } else { entities.profile(subject).stealth };
        let in_sight = all!(T:
            trace.within(Reach::Radius, squared, senses.radius),
            if squared <= senses.near_radius * senses.near_radius {
                trace.within(Reach::NearRadius, squared, senses.near_radius)
            } else {
                all!(T:
                    trace.within(Reach::AfterStealth, squared, senses.radius * (1.0 - stealth)),
                    trace.note(Question::InCone, self.in_cone(monster, from, to)),
                )
            },
            trace.note(Question::Clear, !self.map.walls.between(from, to)),
        );
        let past_grace = senses.grace_ticks == 0 && !T::THOROUGH || {
            let age = self.now - entities.born(monster);
            trace.note(Question::PastGrace { age }, age >= senses.grace_ticks)
        };
        let nudge = self.nudge(pair, trace);
        match nudge.or((in_sight & past_grace).then_some(Reason::Sight)).filter(|_| watched & heeds) {
            Some(reason) => Verdict {
                record: Some(Sighting { unsensed_since: None }),
                event: Some((AlertKind::Spotted, reason)),
                restless: nudge.is_some(),
            },
            None => Verdict { restless: in_sight, ..Verdict::default() },
        }
    }

    #[inline(always)]
    fn lasts<T: Trace>(&self, pair @ (monster, _): Pair, record: Sighting, trace: &mut T) -> Verdict {
        let (watched, heeds) = (self.watches_for(pair, trace), self.heeds(monster, trace));
        let (senses, nudged) = (self.senses(pair, trace), self.nudge(pair, trace).is_some());
        if !(watched & heeds) {
            return Verdict {
                restless: watched,
                ..Verdict::ends(if watched { Reason::Leash } else { Reason::Hidden })
            };
        }
        let lasts = |unsensed_since| Verdict {
            record: Some(Sighting { unsensed_since }),
            event: None,
            restless: senses.is_err(),
        };
        let shared = || !self.shared.is_empty() && self.shared.contains(&pair);
        match senses {
            Err(reason) if !(nudged || shared() && trace.note(Question::AllySenses, true)) => {
                let since = record.unsensed_since.unwrap_or(self.now);
                let (unsensed, memory) =
                    (self.now - since + 1, self.map.entities.profile(monster).memory_ticks);
                let remembers = trace.note(Question::Remembers { unsensed }, unsensed <= memory);
                if remembers { lasts(Some(since)) } else { Verdict::ends(reason) }
            }
            _ => lasts(None),
        }
    }

    #[inline(always)]
    fn senses<T: Trace>(&self, (monster, subject): Pair, trace: &mut T) -> Result<(), Reason> {
        let (entities, walls) = (&self.map.entities, &self.map.walls);
        let (from, to) = (entities.at(monster), entities.at(subject));
        let radius = entities.profile(monster).outer_radius;
        let in_range = trace.within(Reach::OuterRadius, distance_squared(from, to), radius);
        match all!(T: in_range, trace.note(Question::Clear, !walls.between(from, to))) {
            true => Ok(()),
            false => Err(if in_range { Reason::Wall } else { Reason::Range }),
        }
    }

    #[inline]
    fn in_cone(&self, monster: Row, from: Point, to: Point) -> bool {
        let Some((sin, cos)) = self.map.entities.profile(monster).half_cone else { return true };
        let facing = self.map.entities.facing(monster);
        let [dx, dy] = [0, 1].map(|axis| f64::from(to[axis]) - f64::from(from[axis]));
        let (ahead, aside) = (facing[0] * dx + facing[1] * dy, (facing[0] * dy - facing[1] * dx).abs());
        // The sine of the angle past the cone's edge, times the distance.
        let past_edge = aside * cos - ahead * sin;
        past_edge <= CONE_TOLERANCE * (dx * dx + dy * dy).sqrt() && (ahead >= 0.0 || cos < 0.5)
    }
}
