//! Sight, pair by pair.

use std::collections::BTreeMap;

use super::line_of_sight::wall_between;
use super::{Actor, Event, Scene, Two};
use crate::event::{EntityKind, Reason};
use crate::ids::EntityId;

/// What becomes of a pair that was live, or would be.
pub(super) struct Outcome {
    two: Two,
    /// The squared distance, and the subject's seniority.
    rank: (u32, u64),
    fate: Fate,
}

enum Fate {
    Begins(Reason),
    /// With how many ticks in a row it has not been sensed.
    Lasts(u64),
    Ends(Reason),
}

impl Outcome {
    pub fn is_live(&self) -> bool {
        !matches!(self.fate, Fate::Ends(_))
    }

    pub fn apply(self, spotted: &mut BTreeMap<Two, u64>, events: &mut Vec<Event>) {
        match self.fate {
            Fate::Begins(reason) => {
                spotted.insert(self.two, 0);
                events.push((self.two, "spotted", reason));
            }
            Fate::Lasts(unsensed) => _ = spotted.insert(self.two, unsensed),
            Fate::Ends(reason) => {
                events.extend(spotted.remove(&self.two).map(|_| (self.two, "lost", reason)))
            }
        }
    }
}

/// Leaves one monster its nearest.
pub(super) fn shed(outcomes: &mut [Outcome], kept: u32) {
    outcomes.sort_by_key(|outcome| outcome.rank);
    outcomes
        .iter_mut()
        .filter(|it| it.is_live())
        .skip(kept as usize)
        .for_each(|it| it.fate = Fate::Ends(Reason::Crowd));
}

/// Monster by monster.
pub(super) fn outcomes(scene: &Scene, spotted: &BTreeMap<Two, u64>) -> Vec<Vec<Outcome>> {
    let of_monster = |monster: &Actor| {
        let from_monster = spotted.range((monster.id, EntityId { slot: 0, version: 0, engine: 0 })..);
        let live: BTreeMap<_, _> = from_monster.take_while(|(two, _)| two.0 == monster.id).collect();
        let tries_all = monster.settings.hunts.0 != 0 || !live.is_empty();
        let subjects =
            scene.actors.iter().take_while(|subject| tries_all || subject.kind == EntityKind::Player);
        let outcome = |subject: &Actor| {
            let two = (monster.id, subject.id);
            let fate = match live.get(&two) {
                Some(&&unsensed) => lasts(scene, monster, subject, unsensed),
                None => Fate::Begins(begins(scene, monster, subject)?),
            };
            Some(Outcome { two, rank: (subject.ground_squared(monster).to_bits(), subject.serial), fate })
        };
        subjects.filter_map(outcome).collect()
    };
    scene.observers(EntityKind::Monster).map(of_monster).collect()
}

fn watches(monster: &Actor, subject: &Actor) -> bool {
    let faction = 1 << subject.settings.faction;
    subject.is_eligible_for(monster)
        && match subject.kind {
            EntityKind::Player => monster.settings.ignores.0 & faction == 0,
            EntityKind::Monster => monster.settings.hunts.0 & faction != 0,
            EntityKind::Object => false,
        }
}

fn nudge(scene: &Scene, monster: &Actor, subject: &Actor) -> Option<Reason> {
    scene.map.directives.nudge((monster.row, subject.row))
}

fn begins(scene: &Scene, monster: &Actor, subject: &Actor) -> Option<Reason> {
    let reason =
        nudge(scene, monster, subject).or_else(|| sees(scene, monster, subject).then_some(Reason::Sight))?;
    let directives = &scene.map.directives;
    let heeds = !directives.is_blind(monster.row, scene.now) && !directives.shuns((monster.row, subject.row));
    (heeds && watches(monster, subject)).then_some(reason)
}

fn sees(scene: &Scene, monster: &Actor, subject: &Actor) -> bool {
    let senses = monster.settings;
    if !subject.is_within(senses.radius, monster) {
        return false;
    }
    let stealth = if senses.true_sight { 0.0 } else { subject.settings.stealth };
    let [facing_x, facing_y] = scene.map.entities.facing(monster.row);
    let bearing = (f64::from(subject.at[1]) - f64::from(monster.at[1]))
        .atan2(f64::from(subject.at[0]) - f64::from(monster.at[0]));
    let turn = (bearing - facing_y.atan2(facing_x)).to_degrees().abs();
    let in_cone = turn.min(360.0 - turn) <= f64::from(senses.fov) / 2.0 + 1e-9;
    let noticed = subject.is_within(senses.near_radius, monster)
        || subject.is_within(senses.radius * (1.0 - stealth), monster) && in_cone;
    noticed
        && monster.record.age as f64 >= scene.ticks(senses.grace)
        && !wall_between(scene.map, monster, subject)
}

fn in_range(monster: &Actor, subject: &Actor) -> bool {
    subject.is_within(monster.settings.radius.max(monster.settings.lose_radius), monster)
}

fn senses(scene: &Scene, monster: &Actor, subject: &Actor) -> bool {
    watches(monster, subject)
        && (nudge(scene, monster, subject).is_some()
            || in_range(monster, subject) && !wall_between(scene.map, monster, subject))
}

fn lasts(scene: &Scene, monster: &Actor, subject: &Actor, unsensed: u64) -> Fate {
    if !watches(monster, subject) {
        return Fate::Ends(Reason::Hidden);
    }
    if scene.map.directives.is_blind(monster.row, scene.now) {
        return Fate::Ends(Reason::Leash);
    }
    let fights = scene.map.fights.all.values();
    let mut fights =
        fights.filter(|fight| fight.target == subject.row && fight.members.contains(&monster.row));
    let allies = |fight: &crate::state::Fight| {
        scene.actors.iter().any(|ally| fight.members.contains(&ally.row) && senses(scene, ally, subject))
    };
    let unsensed = if senses(scene, monster, subject) || fights.any(allies) { 0 } else { unsensed + 1 };
    let memory = monster.settings.memory.unwrap_or(if monster.settings.chase { f64::INFINITY } else { 0.0 });
    if unsensed as f64 > scene.ticks(memory) {
        return Fate::Ends(if in_range(monster, subject) { Reason::Wall } else { Reason::Range });
    }
    Fate::Lasts(unsensed)
}
