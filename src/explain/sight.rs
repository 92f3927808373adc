//! Why a monster has, or has not, spotted a subject.

use super::{Evidence, Explanation, Rule, list};
use crate::event::{AlertKind, EntityKind, Reason};
use crate::geometry::{Squares, degrees, within};
use crate::sight::{in_cone, keen_radius};

impl Evidence<'_> {
    pub fn of_sight(&self) -> Explanation {
        let (began, ended) = (self.alert(AlertKind::Spotted), self.alert(AlertKind::Lost));
        let was_live =
            ended.map_or(began.is_none() && self.sight.is_spotted(self.pair), |reason| reason != Reason::Map);
        let mut out = Explanation { was_live, ..Explanation::default() };
        if self.same_map(&mut out) {
            let open = self.layers_and_hiding(&mut out) & self.watched_for(&mut out) & self.heeded(&mut out);
            let by_senses = if was_live { self.lasts(&mut out, ended) } else { self.begins(&mut out) };
            out.verdict = open & (by_senses | self.nudged(&mut out));
        }
        out
    }

    fn tick(&self) -> u64 {
        self.world.tick - 1
    }

    /// The reason of this pair's alert of that kind in the latest tick.
    fn alert(&self, kind: AlertKind) -> Option<Reason> {
        let [observer, subject] = [self.pair.0, self.pair.1].map(|slot| self.world.entity_ref(slot));
        self.events
            .alerts
            .iter()
            .find(|alert| (alert.kind, alert.observer, alert.subject) == (kind, observer, Some(subject)))?
            .reason
    }

    fn watched_for(&self, out: &mut Explanation) -> bool {
        let (monster, subject) = (self.world.profile(self.pair.0), self.world.profile(self.pair.1));
        let detail = match subject.kind {
            EntityKind::Player => format!(
                "the player is of faction {}, and the monster ignores {}",
                subject.faction,
                list(monster.ignores.0)
            ),
            EntityKind::Monster => format!(
                "the subject is of faction {}, and the monster hunts {}",
                subject.faction,
                list(monster.hunts.0)
            ),
            EntityKind::Object => "monsters do not watch for objects".into(),
        };
        out.note(Rule::Faction, monster.watches_for(subject), detail)
    }

    fn heeded(&self, out: &mut Explanation) -> bool {
        let directives = &self.world.directives;
        if directives.is_blind(self.pair.0, self.tick()) {
            return out.note(
                Rule::Leash,
                false,
                "the monster gave up, and spots nobody on its way home or for a second after",
            );
        }
        out.was_live
            || !directives.shuns(self.pair)
            || out.note(
                Rule::Leash,
                false,
                "the monster found no route to the subject, and leaves it alone until it or a wall changes",
            )
    }

    fn nudged(&self, out: &mut Explanation) -> bool {
        match self.world.directives.nudged_before.get(&self.pair) {
            Some(Reason::Help) => {
                out.note(Rule::Provoked, true, "an ally called for help, which overrides the senses")
            }
            Some(_) => out.note(
                Rule::Provoked,
                true,
                "the subject provoked the monster in this tick, which overrides the senses",
            ),
            None => false,
        }
    }

    fn begins(&self, out: &mut Explanation) -> bool {
        let (world, (monster, subject)) = (self.world, self.pair);
        let (senses, traits) = (world.profile(monster), world.profile(subject));
        let (from, to) = (world.position(monster), world.position(subject));
        let mut holds = self.distance(out, Rule::Distance, senses.radius, "radius");
        if within(from, to, senses.near_radius) {
            self.distance(
                out,
                Rule::Distance,
                senses.near_radius,
                "near_radius, where neither cone nor stealth matters",
            );
        } else {
            let stealth = format!(
                "the radius after stealth {}{}",
                traits.stealth,
                if senses.true_sight { ", which true sight ignores" } else { "" }
            );
            holds &= self.distance(out, Rule::Stealth, keen_radius(senses, traits), &stealth);
            let facing = degrees(world.facings.value(monster).0);
            let turn =
                (degrees([0, 1].map(|axis| f64::from(to[axis]) - f64::from(from[axis]))) - facing).abs();
            let (off, half) = (turn.min(360.0 - turn), f64::from(senses.fov) / 2.0);
            let detail =
                format!("{off:.1} degrees off its facing of {facing:.1}; the cone takes {half} to each side");
            holds &= out.measure(Rule::Cone, in_cone(world, monster, from, to), [off, half], detail);
        }
        holds &= self.clear_of_walls(out);
        let (born, grace) = (world.births[monster as usize].tick, senses.grace_ticks);
        let detail = format!(
            "spawned in tick {born} with {grace} ticks of grace, so it spots from tick {}",
            born.saturating_add(grace)
        );
        holds
            & out.measure(
                Rule::Grace,
                self.tick() - born >= grace,
                [(self.tick() - born) as f64, grace as f64],
                detail,
            )
    }

    fn lasts(&self, out: &mut Explanation, ended: Option<Reason>) -> bool {
        let senses = self.world.profile(self.pair.0);
        if self.distance(out, Rule::Distance, senses.outer_radius, "the larger of radius and lose_radius")
            & self.clear_of_walls(out)
        {
            return true;
        }
        if self.sight.rule.sensed_by_allies.contains(&self.pair) {
            return out.note(Rule::Memory, true, "another monster in the same fight senses the subject");
        }
        let memory = if senses.memory_ticks == u64::MAX { f64::INFINITY } else { senses.memory_ticks as f64 };
        match (self.sight.rule.fading.get(&self.pair), ended) {
            (Some(since), _) => {
                let unsensed = (self.tick() - since + 1) as f64;
                let detail =
                    format!("not sensed for {unsensed} ticks in a row, with a memory of {memory} ticks");
                out.measure(Rule::Memory, unsensed <= memory, [unsensed, memory], detail)
            }
            (None, Some(Reason::Range | Reason::Wall)) => out.note(
                Rule::Memory,
                false,
                format!("not sensed for longer than its memory of {memory} ticks"),
            ),
            (None, _) => false,
        }
    }

    fn clear_of_walls(&self, out: &mut Explanation) -> bool {
        let walls = &self.world.map_of(self.pair.0).walls;
        let Some(tile) = walls.blocker(self.world.position(self.pair.0), self.world.position(self.pair.1))
        else {
            return out.note(Rule::Wall, true, "no wall is between them");
        };
        let outline = walls.outline(Squares::spanning(tile, tile));
        out.note(
            Rule::Wall,
            false,
            format!("the wall tile from {:?} to {:?} is between them", outline.min, outline.max),
        );
        out.findings.last_mut().into_iter().for_each(|finding| finding.tile = Some(outline.corners()));
        false
    }
}
