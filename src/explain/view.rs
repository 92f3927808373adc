//! Why a player's client does, or does not, know an entity.

use super::{Evidence, Explanation, Rule};
use crate::event::{Reason, ViewChange};
use crate::geometry::Squares;
use crate::world::{Force, ViewMode};

impl Evidence<'_> {
    pub fn of_view(&self) -> Explanation {
        let mut out = Explanation { was_live: self.was_visible(), ..Explanation::default() };
        out.verdict = self.same_map(&mut out)
            && match (self.world.map_of(self.pair.0).def.view, self.world.directives.force(self.pair).now) {
                (ViewMode::Off, _) => out.note(Rule::Force, false, "view is off on this map"),
                (_, Force::Show) => {
                    out.note(Rule::Force, true, "the pair is forced to show, which overrides the rest")
                }
                (_, Force::Hide) => out.note(Rule::Force, false, "the pair is forced to hide"),
                (_, Force::Auto) => self.layers_and_hiding(&mut out) & self.near_enough(&mut out),
            };
        out
    }

    fn was_visible(&self) -> bool {
        let [viewer, subject] = [self.pair.0, self.pair.1].map(|slot| self.world.entity_ref(slot));
        let batch = self.events.views().find(|batch| batch.viewer() == viewer);
        let find = |changes: &[ViewChange]| {
            changes.iter().find(|change| change.subject == subject).map(|change| change.reason)
        };
        match batch.map_or((None, None), |batch| (find(batch.disappeared()), find(batch.appeared()))) {
            (Some(reason), _) => reason != Reason::Map,
            (None, Some(_)) => false,
            (None, None) => self.view.is_visible(self.world, self.pair),
        }
    }

    fn near_enough(&self, out: &mut Explanation) -> bool {
        let (world, (viewer, subject)) = (self.world, self.pair);
        let map = world.map_of(viewer);
        let (margin, plus) =
            if out.was_live { (map.def.view_margin, " plus view_margin") } else { (0.0, "") };
        let near = match self.view.zone_of(viewer).zip(self.view.zone_of(subject)) {
            Some((here, there)) => {
                let describe = |[x, y]: [i32; 2]| {
                    format!(
                        "zone {} (column {x}, row {y})",
                        i64::from(y) * i64::from(map.zones[0]) + i64::from(x)
                    )
                };
                let apart = here[0].abs_diff(there[0]).max(here[1].abs_diff(there[1]));
                let detail = format!(
                    "the player is in {}, the subject in {}: {apart} apart, and a player sees 1",
                    describe(here),
                    describe(there)
                );
                out.measure(Rule::Zones, Squares::nine(here).contains(there), [apart.into(), 1.0], detail)
            }
            None => {
                let radius = world.profile(viewer).view_radius.unwrap_or(map.def.view_radius);
                self.distance(out, Rule::Distance, radius + margin, &format!("view_radius{plus}"))
            }
        };
        let far = world.profile(subject).visible_from;
        near | (far > 0.0
            && self.distance(out, Rule::VisibleFrom, far + margin, &format!("visible_from{plus}")))
    }
}
