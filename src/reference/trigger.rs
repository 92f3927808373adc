//! Trigger areas, by winding angle and by the nearest point of each edge; and steps through them, by halving.

use super::Actor;
use crate::each::Each;
use crate::settings::Settings;

/// Nearer to a border than this, a step is too close to call.
const HAIR: f64 = 1e-4;

pub(super) fn is_trigger(object: &Actor) -> bool {
    object.settings.trigger_radius > 0.0 || !object.settings.trigger_polygon.is_empty()
}

fn is_sphere(area: &Settings) -> bool {
    !area.column && area.vertical.is_none()
}

fn relative(trigger: [f32; 3], subject: [f32; 3]) -> [f64; 3] {
    [0, 1, 2].each(|axis| f64::from(subject[axis]) - f64::from(trigger[axis]))
}

fn cross(a: [f64; 2], b: [f64; 2]) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

fn dot(a: [f64; 2], b: [f64; 2]) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

/// The polygon's edges, as seen from a point.
fn edges(area: &Settings, point: [f64; 3]) -> impl Iterator<Item = [[f64; 2]; 2]> {
    let corner = |index: usize| area.trigger_polygon[index % area.trigger_polygon.len()].each(f64::from);
    (0..area.trigger_polygon.len())
        .map(move |index| [corner(index), corner(index + 1)].each(|[x, y]| [x - point[0], y - point[1]]))
}

/// The squared distance to an edge, as a fraction.
fn to_edge([a, b]: [[f64; 2]; 2]) -> [f64; 2] {
    let edge = [b[0] - a[0], b[1] - a[1]];
    if dot(a, edge) >= 0.0 {
        [dot(a, a), 1.0]
    } else if dot(b, edge) <= 0.0 {
        [dot(b, b), 1.0]
    } else {
        [cross(a, edge).powi(2), dot(edge, edge)]
    }
}

fn winds_around(area: &Settings, point: [f64; 3]) -> bool {
    let turns =
        edges(area, point).map(|[a, b]| cross(a, b).atan2(dot(a, b))).sum::<f64>() / std::f64::consts::TAU;
    turns.round() % 2.0 != 0.0
}

fn holds_at(area: &Settings, trigger: [f32; 3], subject: [f32; 3], margin: f32) -> bool {
    let [dx, dy, dz] = [0, 1, 2].each(|axis| subject[axis] - trigger[axis]);
    let point = relative(trigger, subject);
    let radius = area.trigger_radius + margin;
    let up = if is_sphere(area) { dz } else { 0.0 };
    let in_circle = area.trigger_radius > 0.0 && dx * dx + dy * dy + up * up <= radius * radius;
    let is_by_edge =
        edges(area, point).map(to_edge).any(|[over, under]| over <= f64::from(margin).powi(2) * under);
    (in_circle || is_by_edge || winds_around(area, point))
        && area.vertical.is_none_or(|most| dz.abs() <= most)
}

pub(super) fn holds(trigger: &Actor, subject: &Actor, margin: f32) -> bool {
    holds_at(trigger.settings, trigger.point(), subject.point(), margin)
}

/// Negative inside. It changes by no more than the point moves.
fn clearance(area: &Settings, point @ [x, y, z]: [f64; 3], margin: f32) -> f64 {
    let radius =
        if area.trigger_radius > 0.0 { f64::from(area.trigger_radius + margin) } else { f64::NEG_INFINITY };
    let circle = x.hypot(y).hypot(if is_sphere(area) { z } else { 0.0 }) - radius;
    let border = edges(area, point)
        .map(to_edge)
        .map(|[over, under]| (over / under).sqrt())
        .fold(f64::INFINITY, f64::min);
    let polygon = if winds_around(area, point) { -border } else { border } - f64::from(margin);
    circle.min(polygon).max(area.vertical.map_or(f64::NEG_INFINITY, |most| z.abs() - f64::from(most)))
}

/// Whether the subject's step began outside and went through. None, if it only grazes.
pub(super) fn is_crossed(trigger: &Actor, subject: &Actor, margin: f32, longest_step: f32) -> Option<bool> {
    let (area, Some((ours, theirs))) = (trigger.settings, trigger.came_from.zip(subject.came_from)) else {
        return Some(false);
    };
    let from = relative(ours, theirs);
    let to = relative(trigger.point(), subject.point());
    let squared: f64 = (0..3).map(|axis| (to[axis] - from[axis]).powi(2)).sum();
    if squared == 0.0 || squared > f64::from(longest_step).powi(2) || holds_at(area, ours, theirs, margin) {
        return Some(false);
    }
    let mut stretches = vec![(0.5, 0.5)];
    let mut verdict = Some(false);
    while let Some((middle, half)) = stretches.pop() {
        let point = [0, 1, 2].each(|axis| from[axis] + middle * (to[axis] - from[axis]));
        match (clearance(area, point, margin), half * squared.sqrt()) {
            (clearance, _) if clearance < -HAIR => return Some(true),
            (clearance, reach) if clearance > reach + HAIR => {}
            (_, reach) if reach < 10.0 * HAIR => verdict = None,
            _ => stretches
                .extend([middle - half / 2.0, middle + half / 2.0].each(|middle| (middle, half / 2.0))),
        }
    }
    verdict
}
