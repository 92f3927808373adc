//! The exact rule for one monster and one subject.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::event::{EntityKind, PairEvent, Reason};
use crate::geometry::{Point, distance_squared, within};
use crate::ids::Slot;
use crate::lanes::Verdict;
use crate::world::{Body, Pair, Profile, World};

/// Lets a subject exactly on the edge of a cone count as inside, whatever the rounding.
const CONE_TOLERANCE: f64 = 1e-9 * std::f64::consts::PI / 180.0;

/// What outlasts a tick about spotted pairs, beyond their being live.
#[derive(Default)]
pub(crate) struct SightRule {
    /// Spotted pairs that are not sensed, with the first tick in which they were not.
    pub fading: FxHashMap<Pair, u64>,
    /// Pairs that an ally in the same fight senses in this tick.
    pub sensed_by_allies: FxHashSet<Pair>,
    /// Sorted once the tick's pairs have been judged.
    pub events: Vec<PairEvent>,
    /// Live pairs of monsters that became chasers in this tick.
    pub adopted: Vec<Pair>,
    pub live: usize,
}

/// Whether the monster could spot the subject at all.
#[inline(always)]
fn is_eligible(world: &World, (monster, subject): Pair) -> bool {
    let (watcher, watched) = (world.body(monster), world.body(subject));
    let (senses, traits) = (&world.profiles[watcher.profile], &world.profiles[watched.profile]);
    watcher.is(Body::ALIVE)
        && watched.is(Body::ALIVE)
        && watcher.map == watched.map
        && monster != subject
        && senses.kind == EntityKind::Monster
        && senses.can_see(traits)
        && senses.watches_for(traits)
}

/// The radius after the subject's stealth.
#[inline(always)]
pub(crate) fn keen_radius(monster: &Profile, subject: &Profile) -> f32 {
    if monster.true_sight { monster.radius } else { monster.radius * (1.0 - subject.stealth) }
}

#[inline]
pub(crate) fn in_cone(world: &World, monster: Slot, from: Point, to: Point) -> bool {
    let Some((sin, cos)) = world.profile(monster).half_cone else { return true };
    let facing = world.facings.value(monster).0;
    let [dx, dy] = [0, 1].map(|axis| f64::from(to[axis]) - f64::from(from[axis]));
    let (ahead, aside) = (facing[0] * dx + facing[1] * dy, (facing[0] * dy - facing[1] * dx).abs());
    // The sine of the angle past the cone's edge, times the distance.
    let past_edge = aside * cos - ahead * sin;
    past_edge <= CONE_TOLERANCE * (dx * dx + dy * dy).sqrt() && (ahead >= 0.0 || cos < 0.5)
}

impl SightRule {
    pub fn begin_tick(&mut self, world: &World) {
        self.adopted.clear();
        self.sensed_by_allies.clear();
        for fight in world.directives.fights.values().filter(|fight| fight.members.len() > 1) {
            let senses = |&member: &Slot| {
                let (from, to) = (world.position(member), world.position(fight.target));
                let by_itself = || {
                    within(from, to, world.profile(member).outer_radius)
                        && !world.map_of(member).walls.between(from, to)
                };
                is_eligible(world, (member, fight.target))
                    && (world.directives.nudged.contains_key(&(member, fight.target)) || by_itself())
            };
            if fight.members.iter().any(senses) {
                self.sensed_by_allies.extend(fight.members.iter().map(|&member| (member, fight.target)));
            }
        }
    }

    #[inline]
    pub fn judge(&mut self, world: &World, pair @ (monster, subject): Pair, was_live: bool) -> Verdict {
        let eligible = is_eligible(world, pair);
        let blind = world.directives.is_blind(monster, world.tick);
        let nudges = &world.directives.nudged;
        let nudge = if nudges.is_empty() { None } else { nudges.get(&pair).copied() };
        if was_live {
            let broken = world
                .broken_by(pair)
                .or((!eligible).then_some(Reason::Hidden))
                .or(blind.then_some(Reason::Leash));
            match broken.map_or_else(|| self.keep(world, pair, nudge.is_some()), Err) {
                Ok(verdict) => return verdict,
                Err(reason) => {
                    self.forget_fading(pair);
                    self.events.push(PairEvent::new(monster, false, subject, reason));
                    self.live -= 1;
                }
            }
        }
        if !eligible {
            return Verdict::NEVER;
        }

        let (senses, map) = (world.profile(monster), world.map_of(monster));
        let (from, to) = (world.position(monster), world.position(subject));
        let (squared, keen) = (distance_squared(from, to), keen_radius(senses, world.profile(subject)));
        let range = senses.radius.min(senses.near_radius.max(keen));
        let in_range = squared <= range * range;
        let sees = || {
            (squared <= senses.near_radius * senses.near_radius || in_cone(world, monster, from, to))
                && (senses.grace_ticks == 0
                    || world.tick - world.births[monster as usize].tick >= senses.grace_ticks)
                && !map.walls.between(from, to)
        };
        let heeds = !blind && !world.directives.shuns(pair);
        let Some(reason) =
            nudge.filter(|_| heeds).or_else(|| (in_range && heeds && sees()).then_some(Reason::Sight))
        else {
            return Verdict { live: false, bound: range * range, again: in_range };
        };
        self.events.push(PairEvent::new(monster, true, subject, reason));
        self.live += 1;
        live_verdict(world, monster, squared)
    }

    /// A live, eligible pair lasts, or ends for want of being sensed.
    #[inline]
    fn keep(
        &mut self,
        world: &World,
        pair @ (monster, subject): Pair,
        nudged: bool,
    ) -> Result<Verdict, Reason> {
        let (senses, from, to) = (world.profile(monster), world.position(monster), world.position(subject));
        let squared = distance_squared(from, to);
        let in_range = squared <= senses.outer_radius * senses.outer_radius;
        let shared = || !self.sensed_by_allies.is_empty() && self.sensed_by_allies.contains(&pair);
        if nudged || in_range && !world.map_of(monster).walls.between(from, to) || shared() {
            self.forget_fading(pair);
        } else if senses.memory_ticks == 0
            || world.tick - *self.fading.entry(pair).or_insert(world.tick) >= senses.memory_ticks
        {
            return Err(if in_range { Reason::Wall } else { Reason::Range });
        }
        if senses.chase
            && world.edited.contains(monster)
            && world.before(monster).is_some_and(|was| !was.profile.chase)
        {
            self.adopted.push(pair);
        }
        Ok(live_verdict(world, monster, squared))
    }

    #[inline]
    fn forget_fading(&mut self, pair: Pair) {
        if !self.fading.is_empty() {
            self.fading.remove(&pair);
        }
    }
}

/// On a map without walls, a pair within the outer radius needs no more attention.
#[inline(always)]
fn live_verdict(world: &World, monster: Slot, squared: f32) -> Verdict {
    let radius = world.profile(monster).outer_radius;
    if squared <= radius * radius && !world.map_of(monster).tuning.has_walls {
        return Verdict { live: true, bound: radius * radius, again: false };
    }
    Verdict::LIVE_FOR_NOW
}
