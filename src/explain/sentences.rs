//! The questions that a rule asks, as findings.

use super::{Explanation, Rule};
use crate::each::Each;
use crate::event::{EntityKind, Reason};
use crate::geometry::{Squares, degrees};
use crate::ids::{Pair, Time};
use crate::rules::{Question, Reach, Trace};
use crate::state::{Force, Map, Profile};
use crate::store::bits;

pub(super) struct Listener<'a> {
    map: &'a Map,
    pair: Pair,
    observer: &'a Profile,
    subject: &'a Profile,
    pub now: Time,
    pub explanation: Explanation,
}

/// The rule, its numbers and its sentence.
type Said = (Rule, Option<[f64; 2]>, String);

fn list(set: u64) -> String {
    format!("{:?}", bits(set).collect::<Vec<_>>())
}

impl<'a> Listener<'a> {
    pub fn new(map: &'a Map, pair: Pair, was_live: bool) -> Self {
        let explanation = Explanation { was_live, ..Explanation::starting(true, "both are on one map") };
        Self {
            map,
            pair,
            now: 0,
            observer: map.entities.profile(pair.0),
            subject: map.entities.profile(pair.1),
            explanation,
        }
    }

    fn say(&self, question: Question, holds: bool) -> Said {
        let observer = self.observer;
        let subject = self.subject;
        let plain = |rule, detail: &str| (rule, None, detail.to_owned());
        match question {
            Question::Layers => {
                let [sees, on] = [observer.appearance.looks_at, subject.appearance.layers].each(list);
                plain(Rule::Layers, &format!("the observer sees layers {sees}, and the subject is on {on}"))
            }
            Question::Unhidden if holds => plain(Rule::Hidden, "the subject is not hidden"),
            Question::Unhidden => plain(Rule::Hidden, "the subject is hidden"),
            Question::WatchedFor => plain(Rule::Faction, &self.watched_for()),
            Question::Heeds => plain(
                Rule::Leash,
                "the monster gave up, and spots nobody on its way home or for a second after",
            ),
            Question::Unshunned => plain(
                Rule::Leash,
                "the monster found no route to the subject, and leaves it alone until it has one",
            ),
            Question::Unengrossed => {
                plain(Rule::State, "the chaser has a target, and so spots nobody new by sight")
            }
            Question::Nudged(Reason::Help) => {
                plain(Rule::Provoked, "an ally called for help, which overrides the senses")
            }
            Question::Nudged(Reason::Ordered) => {
                plain(Rule::Provoked, "the host named the subject as the chaser's target")
            }
            Question::Nudged(_) => plain(
                Rule::Provoked,
                "the subject provoked the monster in this tick, which overrides the senses",
            ),
            Question::Within { reach, squared, radius } => {
                let (rule, name) = self.name(reach);
                let distance = squared.sqrt();
                let within = if holds { "within" } else { "beyond" };
                (
                    rule,
                    Some([distance.into(), radius.into()]),
                    format!("{distance} apart, {within} {radius} ({name})"),
                )
            }
            Question::InCone => self.cone(),
            Question::Clear => match self.blocker() {
                Some([x0, y0, x1, y1]) => plain(
                    Rule::Wall,
                    &format!("the wall tile from {:?} to {:?} is between them", [x0, y0], [x1, y1]),
                ),
                None => plain(Rule::Wall, &self.ground_finding()),
            },
            Question::PastGrace { age } => {
                let grace = observer.grace_ticks;
                let detail = format!("spawned {age} ticks ago, with {grace} ticks of grace");
                (Rule::Grace, Some([age as f64, grace as f64]), detail)
            }
            Question::AllySenses => {
                plain(Rule::Memory, "another monster in the same fight senses the subject")
            }
            Question::Remembers { unsensed } => {
                let memory = if observer.memory_ticks == Time::MAX {
                    f64::INFINITY
                } else {
                    observer.memory_ticks as f64
                };
                let detail =
                    format!("not sensed for {unsensed} ticks in a row, with a memory of {memory} ticks");
                (Rule::Memory, Some([unsensed as f64, memory]), detail)
            }
            Question::Searches { searched: None } => {
                plain(Rule::Memory, "the chaser is on its way to where it last sensed its target")
            }
            Question::Searches { searched: Some(searched) } => {
                let detail =
                    format!("the chaser has searched for {searched} of {} ticks", observer.memory_ticks);
                (Rule::Memory, Some([searched as f64, observer.memory_ticks as f64]), detail)
            }
            Question::HasView => plain(Rule::Force, "view is off on this map"),
            Question::Forced(Force::Hide) => plain(Rule::Force, "the pair is forced to hide"),
            Question::Forced(Force::Far) => {
                plain(Rule::Force, "the pair is forced to show at any distance, if it is eligible")
            }
            Question::Forced(Force::Near) => {
                plain(Rule::Force, "the pair is judged as if the subject were not hidden")
            }
            Question::Forced(_) => plain(Rule::Force, "the pair is forced to show, which overrides the rest"),
            Question::Neighbours => self.zones(),
            Question::Requires => plain(
                Rule::Requires,
                &format!("the observer must see all of the layers {}", list(subject.requires.0)),
            ),
            Question::Unforgotten => {
                plain(Rule::Forget, "the monster was told to forget the subject, and that still holds")
            }
            Question::Levels { radius } => {
                let ours = observer.level;
                let theirs = subject.level;
                let detail = format!(
                    "level {ours} against {theirs} makes the radius of {} one of {radius}",
                    observer.radius
                );
                (Rule::Level, Some([radius.into(), observer.radius.into()]), detail)
            }
            Question::Vertical { apart, most } => {
                let within = if holds { "within" } else { "beyond" };
                let name = if observer.watches() { "vertical" } else { "view_vertical" };
                let plus =
                    if self.explanation.was_live && !observer.watches() { " plus view_margin" } else { "" };
                (
                    Rule::Height,
                    Some([apart.into(), most.into()]),
                    format!("{apart} apart in height, {within} {most} ({name}{plus})"),
                )
            }
            Question::HostAllows => {
                let line = if holds { "clear" } else { "blocked" };
                plain(
                    Rule::Host,
                    &match self.map.directives.answers.get(&self.pair).map(|it| self.now - it.given) {
                        None => "the host has not said that the line is blocked".into(),
                        Some(..=0) => format!("the host says that the line is {line}"),
                        Some(age) => format!(
                            "the host said that the line is {line}; that answer is kept from {age} ticks ago"
                        ),
                    },
                )
            }
            Question::Noticed { .. } if holds => {
                plain(Rule::Notice, "the monster has seen the subject for its notice_time")
            }
            Question::Noticed { due } => {
                let left = due - self.now;
                (
                    Rule::Notice,
                    Some([left as f64, 0.0]),
                    format!("the monster suspects the subject, and spots it in {left} more ticks"),
                )
            }
            Question::InPolygon => {
                let margin = if self.explanation.was_live { " plus trigger_margin" } else { "" };
                plain(
                    Rule::Area,
                    &format!(
                        "the subject is {} trigger_polygon{margin}",
                        if holds { "inside" } else { "outside" }
                    ),
                )
            }
            Question::PassedThrough => {
                plain(Rule::Area, "the subject's step in this tick passed through the trigger")
            }
            Question::Teammate => {
                plain(Rule::Team, "both are in one team, so distance and walls do not count")
            }
            Question::SeenFrom(row) if row == self.pair.0 => {
                plain(Rule::Team, "no member of its team is better placed than the player itself")
            }
            Question::SeenFrom(row) => {
                let body = self.map.entities.body(row);
                let [x, y] = self.map.entities.at(row);
                plain(
                    Rule::Team,
                    &format!(
                        "the best placed of its team is the {} at {x}, {y}, from which the rest is measured",
                        body.kind
                    ),
                )
            }
            Question::EligibleForMember => plain(
                Rule::Team,
                "the subject is hidden from that member, or on a layer that it does not see",
            ),
            Question::HasEyes => {
                plain(Rule::Distance, "with a view_radius of 0, nobody sees anything by itself")
            }
            Question::Attacks => plain(
                Rule::Attacker,
                "the subject has the player for its target and within reach, so distance and walls do not count",
            ),
            Question::Brought => plain(Rule::Parent, "the subject carries one who is in view"),
            Question::SideShows => plain(Rule::Wall, "a side of the subject's body shows"),
            Question::Lingers { ticks_left } => (
                Rule::Linger,
                Some([ticks_left as f64, 0.0]),
                format!(
                    "the client gets no updates of the subject, and forgets it in {ticks_left} ticks unless it shows"
                ),
            ),
            Question::Family => plain(Rule::Parent, "one carries the other, so distance does not count"),
        }
    }

    fn watched_for(&self) -> String {
        let faction = self.subject.faction;
        let [ignores, hunts] = [&self.observer.ignores.0, &self.observer.hunts.0];
        match self.subject.kind {
            EntityKind::Player => {
                format!("the player is of faction {faction}, and the observer ignores {ignores:?}")
            }
            EntityKind::Monster => {
                format!("the subject is of faction {faction}, and the observer hunts {hunts:?}")
            }
            EntityKind::Object => "nobody watches for objects".into(),
        }
    }

    fn name(&self, reach: Reach) -> (Rule, String) {
        let plus = if self.explanation.was_live { " plus view_margin" } else { "" };
        match reach {
            Reach::Radius => (Rule::Distance, "radius".into()),
            Reach::NearRadius => {
                (Rule::Distance, "near_radius, where neither cone nor stealth matters".into())
            }
            Reach::AfterStealth => {
                let ignored = if self.observer.true_sight { ", which true sight ignores" } else { "" };
                (Rule::Stealth, format!("the radius after stealth {}{ignored}", self.subject.stealth))
            }
            Reach::OuterRadius if self.observer.lose_radius.is_none() => {
                (Rule::Distance, "radius and a tenth".into())
            }
            Reach::OuterRadius => (Rule::Distance, "the larger of radius and lose_radius".into()),
            Reach::ViewRadius => (Rule::Distance, format!("view_radius{plus}")),
            Reach::VisibleWithin => (Rule::VisibleWithin, format!("visible_within{plus}")),
            Reach::TriggerRadius if self.explanation.was_live => {
                (Rule::Area, "trigger_radius plus trigger_margin".into())
            }
            Reach::TriggerRadius => (Rule::Area, "trigger_radius".into()),
            Reach::VisibleFrom => (Rule::VisibleFrom, format!("visible_from{plus}")),
        }
    }

    fn cone(&self) -> Said {
        let [from, to] = [self.pair.0, self.pair.1].each(|row| self.map.entities.at(row).each(f64::from));
        let facing = degrees(self.map.entities.facing(self.pair.0));
        let turn = (degrees([to[0] - from[0], to[1] - from[1]]) - facing).abs();
        let off = turn.min(360.0 - turn);
        let half = f64::from(self.observer.fov) / 2.0;
        let detail =
            format!("{off:.1} degrees off its facing of {facing:.1}; the cone takes {half} to each side");
        (Rule::Cone, Some([off, half]), detail)
    }

    fn ground_finding(&self) -> String {
        let terrain = &self.map.terrain;
        let [one, other] = [self.pair.0, self.pair.1].each(|row| self.map.entities.point(row));
        if let Some(gate) = terrain.gate_between(one, other) {
            let [x0, y0, x1, y1] = terrain.sight_gates.outline(gate).corners();
            return format!(
                "the wall from {:?} to {:?} with the z_range {:?} is between them",
                [x0, y0],
                [x1, y1],
                gate.z_range
            );
        }
        match terrain.ground().zip(terrain.eyes(one, other)) {
            None => "no wall is between them".into(),
            Some(_) if terrain.is_clear(one, other) => "nothing is between their eyes".into(),
            Some((ground, [from, to])) => format!(
                "{} is between their eyes",
                ground.blocker(from, to).as_deref().unwrap_or("the ground")
            ),
        }
    }

    fn blocker(&self) -> Option<[f32; 4]> {
        let walls = self.map.terrain.sight();
        let entities = &self.map.entities;
        let tile = walls.blocker(entities.at(self.pair.0), entities.at(self.pair.1))?;
        Some(walls.outline(Squares::spanning(tile, tile)).corners())
    }

    fn zones(&self) -> Said {
        let [here, there] =
            [self.pair.0, self.pair.1].each(|row| self.map.zones.at()[row as usize].each(|at| at as i64));
        let across = i64::from(self.map.zones_across()[0]);
        let [ours, theirs] =
            [here, there].each(|[x, y]| format!("zone {} (column {x}, row {y})", y * across + x));
        let apart = here[0].abs_diff(there[0]).max(here[1].abs_diff(there[1]));
        let detail =
            format!("the player is in {ours}, the subject in {theirs}: {apart} apart, and a player sees 1");
        (Rule::Zones, Some([apart as f64, 1.0]), detail)
    }
}

impl Trace for Listener<'_> {
    const THOROUGH: bool = true;

    fn note(&mut self, question: Question, holds: bool) -> bool {
        let (rule, numbers, detail) = self.say(question, holds);
        let tile = matches!(question, Question::Clear).then(|| self.blocker()).flatten();
        if let Question::SeenFrom(row) = question {
            self.pair.0 = row;
        }
        self.explanation
            .weigh(question, super::Finding { rule, holds, decides: false, numbers, tile, detail });
        holds
    }
}
