//! Why a pair is live or not: the engine's own rule, asked again with a trace that listens.

mod deciding;
mod sentences;
mod view;

use sentences::Listener;
pub(crate) use view::LatestView;

use crate::ids::Pair;
use crate::inspect::State;
use crate::named::named_enum;
use crate::rules::{Chase, Sight, reach_of, sight_limit};
use crate::state::{Map, Sighting};

named_enum! {
    /// One rule of sight or view.
    Rule {
        /// Both are on one map.
        Map = "map",
        /// The subject is on a layer that the observer sees.
        Layers = "layers",
        /// The subject is not hidden.
        Hidden = "hidden",
        /// The monster watches for the subject's kind and faction.
        Faction = "faction",
        /// The monster has not given up.
        Leash = "leash",
        /// The subject is near enough.
        Distance = "distance",
        /// The subject is within the radius that its stealth leaves.
        Stealth = "stealth",
        /// The subject is in the view cone.
        Cone = "cone",
        /// No wall is between the two, and no part of the ground.
        Wall = "wall",
        /// The monster's grace is over.
        Grace = "grace",
        /// The monster was provoked or called to help.
        Provoked = "provoked",
        /// The monster remembers a subject it does not sense.
        Memory = "memory",
        /// The map has view, and no force hides the subject.
        Force = "force",
        /// The two are in neighbouring zones.
        Zones = "zones",
        /// The subject is visible from afar.
        VisibleFrom = "visible_from",
        /// The subject has a place under a view limit or a sight limit.
        Crowd = "crowd",
        /// The two are near enough in height.
        Height = "height",
        /// The radius that their levels give.
        Level = "level",
        /// The monster has seen the subject for its `notice_time`.
        Notice = "notice",
        /// The monster has not been told to forget the subject.
        Forget = "forget",
        /// The host says that the line is clear.
        Host = "host",
        /// The observer sees every layer that the subject requires.
        Requires = "requires",
        /// The subject is within its `visible_within`.
        VisibleWithin = "visible_within",
        /// The subject is attached to something in view, or one of the two to the other.
        Parent = "parent",
        /// The subject is in the trigger's shape.
        Area = "area",
        /// The subject is in the player's team, or a member of that sees it.
        Team = "team",
        /// The subject's create does not have to wait.
        CreateLimit = "create_limit",
        /// The chaser has the subject within its reach. This and the next two bear on the fight, not on the verdict.
        Reach = "reach",
        /// The chaser has a route to the subject.
        Route = "route",
        /// The subject is the target, or has the threat to become it.
        Threat = "threat",
        /// The verdict is the one that a save has kept, and what decided it was not saved.
        Kept = "kept",
        /// The wanderer is not at rest. That bears on where it is, and not on the verdict.
        Rest = "rest",
        /// What the monster is about: its state, and whether it is held or follows someone.
        State = "state",
        /// The subject is a chaser that has the player within its reach.
        Attacker = "attacker",
        /// A wall has hidden the subject for less than the map's `view_linger`.
        Linger = "linger",
    }
}

/// What one rule says of a pair.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The rule.
    pub rule: Rule,
    /// Whether it speaks for the pair.
    pub holds: bool,
    /// Whether the verdict hangs on it. For a pair that is not live, those are the rules that fail and that no other
    /// makes up for. For one that is, they are any that override others, such as a memory or a force.
    pub decides: bool,
    /// Where the rule compares numbers: the one measured, and the one it is held against.
    pub numbers: Option<[f64; 2]>,
    /// For a wall in the way, the tile that blocks, as `[x0, y0, x1, y1]`.
    pub tile: Option<[f32; 4]>,
    /// The same in a sentence. The wording may change between releases.
    pub detail: String,
}

/// The answer of [`Engine::explain`](crate::Engine::explain).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// Whether the monster has the subject spotted, the trigger holds it, or the player's client knows it.
    pub verdict: bool,
    /// Whether that was so a tick earlier, on this map. Lasting takes less than beginning.
    pub was_live: bool,
    /// The rules that apply, in the order they are asked.
    pub findings: Vec<Finding>,
}

/// Whether a record is of one who is spotted, or in a trigger.
pub(crate) fn is_spotted(record: Option<Sighting>) -> bool {
    record.is_some_and(|record| !matches!(record, Sighting::Suspected(_)))
}

impl Explanation {
    fn starting(holds: bool, detail: &str) -> Self {
        let mut explanation = Self { verdict: true, ..Self::default() };
        explanation.overrule(Rule::Map, holds, detail.into());
        explanation
    }

    /// Adds a finding that does not bear on the verdict.
    fn note(&mut self, rule: Rule, holds: bool, numbers: Option<[f64; 2]>, detail: String) {
        self.findings.push(Finding { rule, holds, decides: false, numbers, tile: None, detail });
    }

    /// For two that are no pair at all.
    pub(crate) fn of_strangers(are_one: bool) -> Self {
        Self::starting(false, if are_one { "nobody observes itself" } else { "they are on different maps" })
    }

    /// `before` is the pair's record a tick earlier.
    pub(crate) fn of_sight(sight: Sight, pair: Pair, before: Option<Sighting>) -> Self {
        let mut listener = Listener::new(sight.map, pair, is_spotted(before));
        listener.now = sight.now;
        let verdict = is_spotted(sight.judge(pair, before, &mut listener).record);
        let mut explanation = Self { verdict, ..listener.explanation };
        let map = sight.map;
        let limit = sight_limit(sight.map, pair.0);
        if verdict && map.sightings.keys().filter(|other| other.0 == pair.0).count() >= limit as usize {
            explanation.note_crowd(
                map.sightings.contains_key(&pair),
                limit,
                "the monster is at its sight limit",
            );
        }
        explanation.note_kept(is_spotted(map.sightings.get(&pair).copied()));
        if explanation.verdict && map.entities.profile(pair.0).chase {
            explanation.note_fight(map, pair);
        }
        explanation.note_state(map, pair);
        explanation.note_rest(map, pair);
        explanation.settled()
    }

    fn note_state(&mut self, map: &Map, (monster, subject): Pair) {
        let state = map.state_of(monster);
        let mut detail = format!("the monster is {state}");
        match map.holds.get(monster) {
            Some(hold) if hold.is_stun => detail += ", and stunned",
            Some(_) => detail += ", and rooted",
            None => {}
        }
        if map.walkers.leader_of(monster).is_some() {
            detail += "; it follows a leader";
        }
        let is_spared = map.fights.chasers.get(monster).is_some_and(|it| it.spared.contains(&subject));
        if is_spared {
            detail += "; it leaves the subject alone until it is provoked or ordered";
        }
        if map.entities.profile(monster).chase || state != State::Idle {
            self.note(Rule::State, !is_spared, None, detail);
        }
    }

    fn note_fight(&mut self, map: &Map, pair @ (chaser, subject): Pair) {
        let chase = Chase::of(map);
        let [bodies, reach] = reach_of(&map.entities, pair);
        let gap = map.entities.squared_apart(pair).sqrt() - bodies;
        let detail =
            format!("the gap between their bodies is {gap}, against a reach of {reach} along a clear line");
        self.note(Rule::Reach, chase.is_in_reach(pair), Some([gap.into(), reach.into()]), detail);
        if map.directives.shuns(pair) {
            self.note(
                Rule::Route,
                false,
                None,
                "the chaser has no route to any place within reach of the subject".into(),
            );
        }
        let threat = map.directives.threat_of(pair);
        let target = map.fights.pursuit_of(chaser);
        match target.filter(|it| it.target != subject) {
            Some(other) => {
                let theirs = map.directives.threat_of((chaser, other.target));
                let bar = theirs * f64::from(map.entities.profile(chaser).threat_switch);
                let held = if other.taunted_until.is_some() && threat > bar {
                    ", once its taunt is over"
                } else {
                    ""
                };
                let detail = format!(
                    "the subject has a threat of {threat}, and must pass {} to take the place of the target{held}",
                    bar as f32
                );
                self.note(Rule::Threat, threat > bar, Some([threat, bar]), detail);
            }
            None if threat > 0.0 => {
                self.note(Rule::Threat, true, None, format!("the subject has a threat of {threat}"))
            }
            None => {}
        }
    }

    fn note_rest(&mut self, map: &Map, (observer, subject): Pair) {
        for (role, row) in [("observer", observer), ("subject", subject)] {
            if map.walkers.resting.contains(row) {
                let detail = format!("the {role} rests, since no player is near enough to wake it");
                self.note(Rule::Rest, false, None, detail);
            }
        }
    }

    /// A save holds a tick's results, but not every answer, change and setting that led to them.
    fn note_kept(&mut self, is_live: bool) {
        if self.verdict != is_live {
            let detail = "this is the tick's kept result; what decided it is no longer at hand";
            self.overrule(Rule::Kept, is_live, detail.into());
        }
    }

    /// Ranks depend on every other candidate, so this one finding is the tick's own result.
    fn note_crowd(&mut self, is_kept: bool, places: u32, cause: &str) {
        let among = if is_kept { "is" } else { "is not" };
        self.overrule(
            Rule::Crowd,
            is_kept,
            format!("{cause}, and the subject {among} among the first {places}"),
        );
    }
}
