//! Trigger areas, by winding angle and by the nearest point of each edge.

use super::Actor;

pub(super) fn is_trigger(object: &Actor) -> bool {
    object.settings.trigger_radius > 0.0 || !object.settings.trigger_polygon.is_empty()
}

pub(super) fn holds(trigger: &Actor, subject: &Actor, margin: f32) -> bool {
    let (area, point) =
        (trigger.settings, [0, 1].map(|axis| f64::from(subject.at[axis]) - f64::from(trigger.at[axis])));
    let corner = |index: usize| area.trigger_polygon[index % area.trigger_polygon.len()].map(f64::from);
    let edges = || {
        (0..area.trigger_polygon.len())
            .map(|index| [corner(index), corner(index + 1)].map(|[x, y]| [x - point[0], y - point[1]]))
    };
    let (cross, dot) = (
        |a: [f64; 2], b: [f64; 2]| a[0] * b[1] - a[1] * b[0],
        |a: [f64; 2], b: [f64; 2]| a[0] * b[0] + a[1] * b[1],
    );
    let turns = edges().map(|[a, b]| cross(a, b).atan2(dot(a, b))).sum::<f64>() / std::f64::consts::TAU;
    let is_by_edge = edges().any(|[a, b]| {
        let (edge, most) = ([b[0] - a[0], b[1] - a[1]], f64::from(margin).powi(2));
        match () {
            () if dot(a, edge) >= 0.0 => dot(a, a) <= most,
            () if dot(b, edge) <= 0.0 => dot(b, b) <= most,
            () => cross(a, edge).powi(2) <= most * dot(edge, edge),
        }
    });
    let in_circle = area.trigger_radius > 0.0 && subject.is_within(area.trigger_radius + margin, trigger);
    (in_circle || is_by_edge || turns.round() % 2.0 != 0.0) && subject.is_level_with(trigger, area.vertical)
}
