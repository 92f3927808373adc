//! Sight, pair by pair.

use std::collections::BTreeMap;

use super::line_of_sight::wall_between;
use super::{Actor, Event, Scene, actor};
use crate::event::{EntityKind, Reason};
use crate::ids::EntityId;

pub(super) fn advance(
    scene: &Scene,
    spotted: &mut BTreeMap<(EntityId, EntityId), u64>,
    events: &mut Vec<Event>,
) {
    spotted.retain(|&pair, unsensed| {
        let end =
            scene.both(pair).and_then(|(monster, subject)| lasts(scene, &monster, &subject, unsensed)).err();
        events.extend(end.map(|reason| (pair.0, pair.1, "lost", reason)));
        end.is_none()
    });
    for (monster, actors) in scene.observers(EntityKind::Monster) {
        let hunts = monster.settings.hunts.0 != 0;
        for subject in
            actors.iter().take_while(|subject| hunts || subject.settings.kind == EntityKind::Player)
        {
            if let Some(reason) = begins(scene, monster, subject)
                && !spotted.contains_key(&(monster.id, subject.id))
            {
                spotted.insert((monster.id, subject.id), 0);
                events.push((monster.id, subject.id, "spotted", reason));
            }
        }
    }
}

fn watches(monster: &Actor, subject: &Actor) -> bool {
    let faction = 1 << subject.settings.faction;
    subject.is_eligible_for(monster)
        && match subject.settings.kind {
            EntityKind::Player => monster.settings.ignores.0 & faction == 0,
            EntityKind::Monster => monster.settings.hunts.0 & faction != 0,
            EntityKind::Object => false,
        }
}

fn ticks(scene: &Scene, seconds: f64) -> f64 {
    (seconds * scene.world.config.tick_rate).round()
}

fn nudge(scene: &Scene, monster: &Actor, subject: &Actor) -> Option<Reason> {
    scene.world.directives.nudged.get(&(monster.id.slot, subject.id.slot)).copied()
}

fn begins(scene: &Scene, monster: &Actor, subject: &Actor) -> Option<Reason> {
    let reason =
        nudge(scene, monster, subject).or_else(|| sees(scene, monster, subject).then_some(Reason::Sight))?;
    let directives = &scene.world.directives;
    let heeds = !directives.is_blind(monster.id.slot, scene.world.tick)
        && !directives.shuns((monster.id.slot, subject.id.slot));
    (heeds && watches(monster, subject)).then_some(reason)
}

fn sees(scene: &Scene, monster: &Actor, subject: &Actor) -> bool {
    let senses = monster.settings;
    if !subject.is_within(senses.radius, monster) {
        return false;
    }
    let stealth = if senses.true_sight { 0.0 } else { subject.settings.stealth };
    let [facing_x, facing_y] = scene.world.facings.value(monster.id.slot).0;
    let bearing = (f64::from(subject.at[1]) - f64::from(monster.at[1]))
        .atan2(f64::from(subject.at[0]) - f64::from(monster.at[0]));
    let turn = (bearing - facing_y.atan2(facing_x)).to_degrees().abs();
    let in_cone = turn.min(360.0 - turn) <= f64::from(senses.fov) / 2.0 + 1e-9;
    let noticed = subject.is_within(senses.near_radius, monster)
        || subject.is_within(senses.radius * (1.0 - stealth), monster) && in_cone;
    let age = scene.world.tick - scene.records[&monster.id].spawned;
    noticed && age as f64 >= ticks(scene, senses.grace) && !wall_between(scene.world, monster, subject)
}

fn in_range(monster: &Actor, subject: &Actor) -> bool {
    subject.is_within(monster.settings.radius.max(monster.settings.lose_radius), monster)
}

fn senses(scene: &Scene, monster: &Actor, subject: &Actor) -> bool {
    watches(monster, subject)
        && (nudge(scene, monster, subject).is_some()
            || in_range(monster, subject) && !wall_between(scene.world, monster, subject))
}

fn lasts(scene: &Scene, monster: &Actor, subject: &Actor, unsensed: &mut u64) -> Result<(), Reason> {
    if !watches(monster, subject) {
        return Err(Reason::Hidden);
    }
    if scene.world.directives.is_blind(monster.id.slot, scene.world.tick) {
        return Err(Reason::Leash);
    }
    let fights = scene.world.directives.fights.values();
    let fights =
        fights.filter(|fight| fight.target == subject.id.slot && fight.members.contains(&monster.id.slot));
    let mut allies = fights.flat_map(|fight| &fight.members).filter_map(|&slot| actor(scene.world, slot));
    *unsensed = if senses(scene, monster, subject) || allies.any(|ally| senses(scene, &ally, subject)) {
        0
    } else {
        *unsensed + 1
    };
    let memory = monster.settings.memory.unwrap_or(if monster.settings.chase { f64::INFINITY } else { 0.0 });
    if *unsensed as f64 > ticks(scene, memory) {
        return Err(if in_range(monster, subject) { Reason::Wall } else { Reason::Range });
    }
    Ok(())
}
