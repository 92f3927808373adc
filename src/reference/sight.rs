//! Sight, pair by pair.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::line_of_sight::wall_between;
use super::{Actor, Event, Scene, Two, trigger};
use crate::event::{EntityKind, Reason};
use crate::ids::EntityId;

#[derive(Clone, Copy)]
pub(super) enum Live {
    /// With how many ticks in a row it has not been sensed.
    Spotted {
        unsensed: u64,
    },
    Suspected {
        ticks_left: f64,
    },
    Inside,
}

impl Live {
    pub fn end(self) -> &'static str {
        match self {
            Self::Spotted { .. } => "lost",
            Self::Suspected { .. } => "dismissed",
            Self::Inside => "exited",
        }
    }
}

/// What becomes of a pair that was live, or would be.
pub(super) struct Outcome {
    two: Two,
    /// Whether the subject is not the target, whether it has no threat, the squared distance, and its seniority.
    rank: (bool, bool, u32, u64),
    fate: Fate,
}

enum Fate {
    Begins(Live, &'static str, Option<Reason>),
    Lasts(Live),
    Ends(Reason),
}

impl Outcome {
    fn is_live(&self) -> bool {
        !matches!(self.fate, Fate::Ends(_))
    }

    pub fn apply(self, spotted: &mut BTreeMap<Two, Live>, events: &mut Vec<Event>) {
        match self.fate {
            Fate::Begins(live, name, reason) => {
                spotted.insert(self.two, live);
                events.push((self.two, name, reason));
            }
            Fate::Lasts(live) => {
                spotted.insert(self.two, live);
            }
            Fate::Ends(reason) => {
                if let Some(live) = spotted.remove(&self.two) {
                    events.push((self.two, live.end(), Some(reason)));
                }
            }
        }
    }
}

/// Leaves one monster its first few.
fn cut(outcomes: &mut [Outcome], kept: u32) {
    outcomes.sort_unstable_by_key(|outcome| outcome.rank);
    for it in outcomes.iter_mut().filter(|it| it.is_live()).skip(kept as usize) {
        it.fate = Fate::Ends(Reason::Crowd);
    }
}

/// Observer by observer.
pub(super) fn outcomes(scene: &Scene, spotted: &BTreeMap<Two, Live>) -> Vec<Vec<Outcome>> {
    let of_observer = |observer: &Actor| {
        let from_observer = spotted.range((observer.id, EntityId { slot: 0, version: 0, engine: 0 })..);
        let live: FxHashMap<_, _> = from_observer.take_while(|(two, _)| two.0 == observer.id).collect();
        let watches = observer.kind == EntityKind::Monster || trigger::is_trigger(observer);
        let tries_all = !observer.settings.hunts.0.is_empty() || !live.is_empty();
        let subjects = scene
            .actors
            .iter()
            .take_while(|subject| tries_all || watches && subject.kind == EntityKind::Player);
        let outcome = |subject: &Actor| {
            let two = (observer.id, subject.id);
            let pair = Meeting { scene, monster: observer, subject };
            let fate = match live.get(&two) {
                was_inside if observer.kind == EntityKind::Object => pair.in_trigger(was_inside.is_some()),
                Some(&&Live::Spotted { unsensed }) => Some(pair.lasts(unsensed)),
                Some(&&Live::Suspected { ticks_left }) => pair.begins(Some(ticks_left - 1.0)),
                _ => pair.begins(None),
            }?;
            let squared = subject.space_squared(observer) * if live.contains_key(&two) { 0.5 } else { 1.0 };
            let is_target = scene.map.fights.target_of(observer.row) == Some(subject.row);
            let has_threat = scene.map.directives.threat.contains_key(&pair.rows())
                || pair.nudge() == Some(Reason::Provoked);
            Some(Outcome { two, rank: (!is_target, !has_threat, squared.to_bits(), subject.serial), fate })
        };
        let mut outcomes: Vec<Outcome> = subjects.filter_map(outcome).collect();
        let limit = observer.settings.sight_limit.unwrap_or(scene.map.def.sight_limit);
        if observer.kind == EntityKind::Monster && limit > 0 {
            cut(&mut outcomes, limit);
        }
        outcomes
    };
    scene.observers(false).map(of_observer).collect()
}

/// A pair that hinges on the host and has no answer, or that was asked about and does not.
pub(super) fn wrongly_asked(scene: &Scene, spotted: &BTreeMap<Two, Live>) -> Option<Two> {
    let askers = scene.observers(false).filter(|monster| monster.settings.ask_host);
    let mut pairs = askers
        .flat_map(|monster| scene.actors.iter().map(move |subject| Meeting { scene, monster, subject }));
    let is_wrong = |pair: &Meeting| {
        let hinges = pair.is_watched()
            && !pair.is_blind()
            && match spotted.get(&pair.two()) {
                Some(Live::Spotted { .. }) => {
                    pair.in_range() && !wall_between(scene.map, pair.monster, pair.subject)
                }
                _ => pair.nudge().is_none() && !pair.is_shunned() && pair.in_sight(),
            };
        let answer = scene.map.directives.answers.get(&pair.rows());
        let age = answer.map(|answer| (scene.now - answer.given) as f64);
        let has_moved = |(then, now): ([f32; 3], [f32; 3])| {
            (0..3).map(|axis| (then[axis] - now[axis]).powi(2)).sum::<f32>()
                > scene.map.def.units_per_metre.powi(2)
        };
        let ends = answer.and_then(|answer| answer.ends).into_iter().flatten();
        if hinges {
            ends.zip([pair.monster.point(), pair.subject.point()]).any(has_moved)
                || age.is_none_or(|age| age >= scene.ticks(pair.monster.settings.ask_every).max(1.0))
        } else {
            age == Some(0.0)
        }
    };
    pairs.find(is_wrong).map(|pair| pair.two())
}

#[derive(Clone, Copy)]
struct Meeting<'a> {
    scene: &'a Scene<'a>,
    monster: &'a Actor<'a>,
    subject: &'a Actor<'a>,
}

impl Meeting<'_> {
    fn two(&self) -> Two {
        (self.monster.id, self.subject.id)
    }

    fn rows(&self) -> crate::ids::Pair {
        (self.monster.row, self.subject.row)
    }

    fn is_watched(&self) -> bool {
        let Self { scene, monster, subject } = self;
        let faction = &self.subject.settings.faction;
        subject.is_eligible_for(monster)
            && scene
                .world
                .forgotten
                .until
                .get((monster.id.slot, subject.id.slot))
                .is_none_or(|until| until < scene.world.tick)
            && match subject.kind {
                EntityKind::Player => !monster.settings.ignores.0.contains(faction),
                EntityKind::Monster => monster.settings.hunts.0.contains(faction),
                EntityKind::Object => false,
            }
    }

    fn nudge(&self) -> Option<Reason> {
        self.scene.map.directives.nudge(self.rows())
    }

    fn is_blind(&self) -> bool {
        self.scene.map.directives.is_blind(self.monster.row, self.scene.now)
    }

    fn is_shunned(&self) -> bool {
        self.scene.map.directives.shuns(self.rows())
    }

    fn is_vetoed(&self) -> bool {
        self.monster.settings.ask_host
            && self.scene.map.directives.answers.get(&self.rows()).is_some_and(|answer| !answer.is_clear)
    }

    fn in_trigger(&self, was_inside: bool) -> Option<Fate> {
        let is_watched = self.is_watched() && trigger::is_trigger(self.monster);
        let margin = if was_inside { self.monster.settings.trigger_margin } else { 0.0 };
        let passes = || {
            let says_engine = self.scene.map.sightings.contains_key(&self.rows());
            trigger::is_crossed(self.monster, self.subject, margin, self.scene.map.def.longest_step)
                .unwrap_or(says_engine)
        };
        match (was_inside, is_watched && (trigger::holds(self.monster, self.subject, margin) || passes())) {
            (false, is_inside) => is_inside.then_some(Fate::Begins(Live::Inside, "entered", None)),
            (true, true) => Some(Fate::Lasts(Live::Inside)),
            (true, false) => Some(Fate::Ends(if is_watched { Reason::Range } else { Reason::Hidden })),
        }
    }

    fn radius(&self) -> f32 {
        let senses = self.monster.settings;
        if senses.radius_per_level <= 0.0 {
            return senses.radius;
        }
        let levels = i32::from(senses.level) - i32::from(self.subject.settings.level);
        let raised = senses.min_radius.max(senses.radius + senses.radius_per_level * levels as f32);
        raised.min(senses.max_radius.unwrap_or(senses.radius * 2.0))
    }

    fn is_within(&self, radius: f32) -> bool {
        let Self { monster, subject, .. } = self;
        let dz = if monster.settings.column { 0.0 } else { monster.z - subject.z };
        subject.ground_squared(monster) + dz * dz <= radius * radius
            && subject.is_level_with(monster, monster.settings.vertical)
    }

    /// `suspicion` is how many more ticks the subject has to be seen for.
    fn begins(&self, suspicion: Option<f64>) -> Option<Fate> {
        let reason = self.nudge().or_else(|| (self.in_sight() && !self.is_vetoed()).then_some(Reason::Sight));
        let heeds = self.is_watched() && !self.is_blind() && !self.is_shunned();
        let (Some(reason), true) = (reason, heeds) else {
            let why = if self.is_watched() { Reason::Unseen } else { Reason::Hidden };
            return suspicion.is_some().then_some(Fate::Ends(why));
        };
        let ticks_left = suspicion.unwrap_or(self.scene.ticks(self.monster.settings.notice_time));
        Some(match suspicion {
            _ if reason != Reason::Sight || ticks_left <= 0.0 => {
                Fate::Begins(Live::Spotted { unsensed: 0 }, "spotted", Some(reason))
            }
            Some(_) => Fate::Lasts(Live::Suspected { ticks_left }),
            None => Fate::Begins(Live::Suspected { ticks_left }, "suspects", Some(reason)),
        })
    }

    fn in_sight(&self) -> bool {
        let Self { scene, monster, subject } = self;
        let senses = self.monster.settings;
        let is_busy =
            senses.chase && !senses.watches_in_fight && scene.map.fights.target_of(monster.row).is_some();
        if is_busy || !self.is_within(self.radius()) {
            return false;
        }
        let stealth = if senses.true_sight { 0.0 } else { subject.settings.stealth };
        let [facing_x, facing_y] = scene.map.entities.facing(monster.row);
        let bearing = (f64::from(subject.at[1]) - f64::from(monster.at[1]))
            .atan2(f64::from(subject.at[0]) - f64::from(monster.at[0]));
        let turn = (bearing - facing_y.atan2(facing_x)).to_degrees().abs();
        let in_cone =
            subject.at == monster.at || turn.min(360.0 - turn) <= f64::from(senses.fov) / 2.0 + 1e-9;
        let noticed =
            self.is_within(senses.near_radius) || self.is_within(self.radius() * (1.0 - stealth)) && in_cone;
        noticed
            && monster.record.age as f64 >= scene.ticks(senses.grace)
            && !wall_between(scene.map, monster, subject)
    }

    fn in_range(&self) -> bool {
        let radius = self.radius();
        self.is_within(radius)
            || self.is_within(self.monster.settings.lose_radius.unwrap_or(radius + radius / 10.0))
    }

    fn senses(&self) -> bool {
        let is_clear = || !wall_between(self.scene.map, self.monster, self.subject) && !self.is_vetoed();
        self.is_watched() && (self.nudge().is_some() || self.in_range() && is_clear())
    }

    fn lasts(&self, unsensed: u64) -> Fate {
        let Self { scene, monster, subject } = *self;
        if !self.is_watched() {
            return Fate::Ends(Reason::Hidden);
        }
        if self.is_blind() {
            return Fate::Ends(Reason::Leash);
        }
        let mut fights = scene
            .map
            .fights
            .all
            .values()
            .filter(|fight| fight.target == subject.row && fight.members.contains(&monster.row));
        let allies = |fight: &crate::state::Fight| {
            scene
                .actors
                .iter()
                .any(|ally| fight.members.contains(&ally.row) && Meeting { monster: ally, ..*self }.senses())
        };
        let unsensed = if self.senses() || fights.any(allies) { 0 } else { unsensed + 1 };
        let memory =
            monster.settings.memory.unwrap_or(if monster.settings.chase { f64::INFINITY } else { 0.0 });
        let searches = monster.settings.chase && monster.settings.search > 0.0;
        let waited = match scene.map.fights.pursuit_of(monster.row) {
            Some(pursuit) if searches && unsensed > 0 && pursuit.target == subject.row => {
                pursuit.searches_since.map_or(0, |since| scene.now - since) as f64
            }
            _ => unsensed as f64,
        };
        if waited > scene.ticks(if searches { monster.settings.search } else { memory }) {
            return Fate::Ends(if self.in_range() { Reason::Wall } else { Reason::Range });
        }
        Fate::Lasts(Live::Spotted { unsensed })
    }
}
