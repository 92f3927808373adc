//! Why a pair is live or not: each rule, with its numbers.
//!
//! The verdict is worked out from the findings. Of the engine's own result it takes only history:
//! whether the pair was live a tick earlier, and for how long it has not been sensed.

mod sight;
mod view;

use crate::event::{Events, named_enum};
use crate::geometry::distance_squared;
use crate::sight::Sight;
use crate::store::bits;
use crate::view::View;
use crate::world::{Pair, World};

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
        /// No wall is between the two.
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
    /// Whether the monster has the subject spotted, or the player's client knows it.
    pub verdict: bool,
    /// Whether that was so a tick earlier, on this map. Lasting takes less than beginning.
    pub was_live: bool,
    /// The rules that apply, in the order they are asked.
    pub findings: Vec<Finding>,
}

impl Explanation {
    fn note(&mut self, rule: Rule, holds: bool, detail: impl Into<String>) -> bool {
        self.findings.push(Finding { rule, holds, numbers: None, tile: None, detail: detail.into() });
        holds
    }

    fn measure(&mut self, rule: Rule, holds: bool, numbers: [f64; 2], detail: String) -> bool {
        self.findings.push(Finding { rule, holds, numbers: Some(numbers), tile: None, detail });
        holds
    }
}

pub(crate) struct Evidence<'a> {
    pub world: &'a World,
    pub sight: &'a Sight,
    pub view: &'a View,
    /// Of the latest tick.
    pub events: &'a Events,
    pub pair: Pair,
}

fn list(set: u64) -> String {
    format!("{:?}", bits(set).collect::<Vec<_>>())
}

impl Evidence<'_> {
    fn same_map(&self, out: &mut Explanation) -> bool {
        let (observer, subject) = self.pair;
        match self.world.body(observer).map == self.world.body(subject).map {
            _ if observer == subject => out.note(Rule::Map, false, "nobody observes itself"),
            true => out.note(Rule::Map, true, "both are on one map"),
            false => out.note(Rule::Map, false, "they are on different maps"),
        }
    }

    fn layers_and_hiding(&self, out: &mut Explanation) -> bool {
        let (observer, subject) = (self.world.profile(self.pair.0), self.world.profile(self.pair.1));
        let detail = format!(
            "the observer sees layers {}, and the subject is on {}",
            list(observer.looks_at),
            list(subject.layers.0)
        );
        out.note(Rule::Layers, observer.looks_at & subject.layers.0 != 0, detail)
            & out.note(
                Rule::Hidden,
                !subject.hidden,
                if subject.hidden { "the subject is hidden" } else { "the subject is not hidden" },
            )
    }

    /// Compares the distance between the two with `radius`, which `name` describes.
    fn distance(&self, out: &mut Explanation, rule: Rule, radius: f32, name: &str) -> bool {
        let squared = distance_squared(self.world.position(self.pair.0), self.world.position(self.pair.1));
        let (distance, holds) = (squared.sqrt(), squared <= radius * radius);
        let detail =
            format!("{distance} apart, {} {radius} ({name})", if holds { "within" } else { "beyond" });
        out.measure(rule, holds, [distance.into(), radius.into()], detail)
    }
}
