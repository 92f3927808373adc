//! Whether a subject is in a trigger's area.

use super::{Question, Reach, Sight, Trace, Verdict, all};
use crate::event::{AlertKind, Reason};
use crate::geometry::{distance_squared, widen};
use crate::ids::Pair;
use crate::polygon;
use crate::state::Sighting;

impl Sight<'_> {
    #[inline]
    pub(super) fn judge_trigger<T: Trace>(
        &self,
        pair @ (trigger, subject): Pair,
        was_inside: bool,
        trace: &mut T,
    ) -> Verdict {
        let (entities, area) = (&self.map.entities, self.map.entities.profile(trigger));
        let (from, to, margin) =
            (entities.at(trigger), entities.at(subject), if was_inside { area.trigger_margin } else { 0.0 });
        let watched = self.watches_for(pair, trace) && area.is_trigger;
        let in_circle = area.trigger_radius > 0.0
            && trace.within(Reach::TriggerRadius, distance_squared(from, to), area.trigger_radius + margin);
        let offset = [0, 1].map(|axis| widen(to)[axis] - widen(from)[axis]);
        let in_polygon = || polygon::holds(&area.trigger_polygon, offset, margin.into());
        let is_inside = all!(T:
            watched,
            in_circle || !area.trigger_polygon.is_empty() && trace.note(Question::InPolygon, in_polygon()),
            trace.vertical(entities.z(subject) - entities.z(trigger), area.vertical),
        );
        match (was_inside, is_inside) {
            (true, false) => {
                Verdict::ends(Sighting::Inside, if watched { Reason::Range } else { Reason::Hidden })
            }
            (false, true) => Verdict {
                record: Some(Sighting::Inside),
                event: Some((AlertKind::Entered, None)),
                restless: false,
            },
            _ => Verdict { record: is_inside.then_some(Sighting::Inside), ..Verdict::default() },
        }
    }
}
