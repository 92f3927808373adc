//! Whether a subject is in a trigger's area, or has stepped through it.

use super::{Question, Reach, Sight, Trace, Verdict, all};
use crate::each::Each;
use crate::event::{AlertKind, Reason};
use crate::geometry::distance_squared;
use crate::ids::Pair;
use crate::polygon;
use crate::state::{Profile, Sighting};

type Spot = [f32; 3];

fn offset(trigger: Spot, subject: Spot) -> [f64; 3] {
    [0, 1, 2].each(|axis| f64::from(subject[axis]) - f64::from(trigger[axis]))
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// A trigger's shape, widened by the margin that applies to one pair.
#[derive(Clone, Copy)]
struct Area<'a> {
    profile: &'a Profile,
    margin: f32,
}

impl Area<'_> {
    fn is_sphere(&self) -> bool {
        self.profile.vertical.is_none() && !self.profile.column
    }

    #[inline]
    fn holds<T: Trace>(&self, trigger @ [x, y, z]: Spot, subject: Spot, trace: &mut T) -> bool {
        let Self { profile, margin } = *self;
        let dz = subject[2] - z;
        let squared =
            distance_squared([x, y], [subject[0], subject[1]]) + if self.is_sphere() { dz * dz } else { 0.0 };
        let in_circle = profile.trigger_radius > 0.0
            && trace.within(Reach::TriggerRadius, squared, profile.trigger_radius + margin);
        let [dx, dy, _] = offset(trigger, subject);
        let in_polygon = || polygon::holds(&profile.trigger_polygon, [dx, dy], margin.into());
        all!(T:
            in_circle || !profile.trigger_polygon.is_empty() && trace.note(Question::InPolygon, in_polygon()),
            trace.vertical(dz, profile.vertical),
        )
    }

    /// Whether it holds any point of a line, whose ends are relative to the trigger.
    fn meets(&self, from: [f64; 3], to: [f64; 3]) -> bool {
        let Some([from, to]) = within_height(from, to, self.profile.vertical) else { return false };
        let [a, b] = [from, to].each(|[x, y, z]| [x, y, if self.is_sphere() { z } else { 0.0 }]);
        let step = [0, 1, 2].each(|axis| b[axis] - a[axis]);
        let radius = self.profile.trigger_radius + self.margin;
        let share = (-dot(a, step) / dot(step, step).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let nearest = [0, 1, 2].each(|axis| a[axis] + share * step[axis]);
        self.profile.trigger_radius > 0.0 && dot(nearest, nearest) <= f64::from(radius).powi(2)
            || polygon::meets(&self.profile.trigger_polygon, [a[0], a[1]], [b[0], b[1]], self.margin.into())
    }
}

/// The part of a line that is no further up or down than `most`.
fn within_height(from: [f64; 3], to: [f64; 3], most: Option<f32>) -> Option<[[f64; 3]; 2]> {
    let most = most.map_or(f64::INFINITY, f64::from);
    let cut = |end: [f64; 3], other: [f64; 3]| {
        let share = (end[2].clamp(-most, most) - end[2]) / (other[2] - end[2]);
        if end[2].abs() <= most {
            end
        } else {
            [0, 1, 2].each(|axis| end[axis] + share * (other[axis] - end[axis]))
        }
    };
    (from[2].min(to[2]) <= most && from[2].max(to[2]) >= -most).then(|| [cut(from, to), cut(to, from)])
}

impl Sight<'_> {
    #[inline]
    pub(super) fn judge_trigger<T: Trace>(
        &self,
        pair @ (trigger, subject): Pair,
        was_inside: bool,
        trace: &mut T,
    ) -> Verdict {
        let entities = &self.map.entities;
        let profile = self.map.entities.profile(trigger);
        let area = Area { profile, margin: if was_inside { profile.trigger_margin } else { 0.0 } };
        let watched = self.watches_for(pair, trace) && profile.is_trigger;
        let stands_inside =
            all!(T: watched, area.holds(entities.point(trigger), entities.point(subject), trace));
        let passed = watched && !stands_inside && self.passed_through::<T>(pair, &area);
        match (was_inside, stands_inside || passed && trace.note(Question::PassedThrough, true)) {
            (true, false) => {
                Verdict::ends(Sighting::Inside, if watched { Reason::Range } else { Reason::Hidden })
            }
            (false, false) => Verdict::default(),
            (_, true) => Verdict {
                record: Some(Sighting::Inside),
                event: (!was_inside).then_some((AlertKind::Entered, None)),
                judged_each_tick: passed,
            },
        }
    }

    /// A step that begins inside only leaves, so that an exit is never a tick late.
    fn passed_through<T: Trace>(&self, pair @ (trigger, subject): Pair, area: &Area) -> bool {
        let entities = &self.map.entities;
        let longest = f64::from(self.map.def.longest_step);
        if T::THOROUGH {
            // A tick is explained when it is over, and its steps are forgotten.
            return self.map.sightings.contains_key(&pair);
        }
        let [ours, theirs] = [trigger, subject].each(|row| entities.earlier_point(row));
        let from = offset(ours, theirs);
        let to = offset(entities.point(trigger), entities.point(subject));
        let step = [0, 1, 2].each(|axis| to[axis] - from[axis]);
        (f64::MIN_POSITIVE..=longest * longest).contains(&dot(step, step))
            && !(entities.is_newcomer(trigger) || entities.is_newcomer(subject))
            && area.meets(from, to)
            && !area.holds(ours, theirs, &mut ())
    }
}
