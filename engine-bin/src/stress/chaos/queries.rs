//! The questions about places, held against a look at everyone.

use ninegrid::{Engine, Entity, EntityId, Snapshot};

use super::Finding;
use super::ground::distance;
use super::model::Member;
use super::settings::LIMIT;
use crate::dice::Dice;

/// The checkers below round in their own way, so they leave alone those who are within this of a border.
const DOUBT: f64 = 1e-3;

pub fn sorted<I: Iterator<Item = Entity>>(answer: ninegrid::Result<I>) -> Result<Vec<EntityId>, Finding> {
    let mut ids =
        Vec::from_iter(answer.map_err(|error| format!("queries: {error}"))?.map(|entity| entity.id));
    ids.sort_unstable();
    Ok(ids)
}

pub fn check_areas(around: &Member, dice: &mut Dice, snapshot: &Snapshot) -> Result<(), Finding> {
    let radius = dice.pick(&[0.0, 10.0, 75.0, 1e6]);
    check_cone(
        around,
        [dice.pick(&[0.0, 77.0, -135.0]), dice.pick(&[0.0, 60.0, 180.0, 300.0, 360.0]), radius],
        snapshot,
    )?;
    check_along(
        around,
        dice.pick(&[[0.0; 2], [30.0, 0.0], [-25.0, 40.0]]),
        dice.pick(&[0.0, 8.0]),
        snapshot,
    )?;
    let Member { map, at: [x, y], .. } = *around;
    let squared = |entity: &Entity| {
        (entity.position[0] - x) * (entity.position[0] - x)
            + (entity.position[1] - y) * (entity.position[1] - y)
    };
    let on_map = || snapshot.entities().filter(|entity| entity.map == map);
    let expected = sorted(Ok(on_map().filter(|entity| squared(entity) <= (radius + entity.size).powi(2))))?;
    require!(
        sorted(snapshot.within(map, [x, y], radius))? == expected,
        "queries: within {radius} of {:?} is wrong",
        around.at
    );

    let in_sphere = |entity: &Entity| {
        squared(entity) + (entity.z - around.z) * (entity.z - around.z) <= (radius + entity.size).powi(2)
    };
    require!(
        sorted(snapshot.within_sphere(map, [x, y, around.z], radius))?
            == sorted(Ok(on_map().filter(in_sphere)))?,
        "queries: the sphere around {:?} is wrong",
        around.at
    );
    let area = [x - radius, y, x + radius, y + radius].map(|edge| edge.clamp(-1_048_576.0, 1_048_576.0));
    let expected = sorted(Ok(on_map().filter(|&Entity { position: at @ [x, y], size, .. }| {
        let nearest = crate::dice::clamp_to(area, at);
        nearest == at || size > 0.0 && (nearest[0] - x).powi(2) + (nearest[1] - y).powi(2) <= size * size
    })))?;
    require!(sorted(snapshot.inside(map, area))? == expected, "queries: inside {area:?} is wrong");

    let wanted = |entity: &Entity| entity.kind != around.kind;
    let gap = |entity: &Entity| f64::from(squared(entity)).sqrt() - f64::from(entity.size);
    let expected = on_map().filter(wanted).min_by(|a, b| gap(a).total_cmp(&gap(b)).then(a.id.cmp(&b.id)));
    require!(
        snapshot.nearest(map, [x, y], wanted) == Ok(expected),
        "queries: the nearest to {:?} is wrong",
        around.at
    );
    Ok(())
}

/// From a point to the nearest place on a segment.
fn gap_to(point: [f32; 2], from: [f32; 2], [dx, dy]: [f64; 2]) -> f64 {
    let [x, y] = [0, 1].map(|axis| f64::from(point[axis]) - f64::from(from[axis]));
    let share =
        if [dx, dy] == [0.0; 2] { 0.0 } else { ((x * dx + y * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0) };
    (x - share * dx).hypot(y - share * dy)
}

fn check_cone(around: &Member, [facing, fov, radius]: [f32; 3], snapshot: &Snapshot) -> Result<(), Finding> {
    let Member { map, at, .. } = *around;
    let found = sorted(snapshot.within_cone(map, at, facing, fov, radius))?;
    let in_circle = sorted(snapshot.within(map, at, radius))?;
    for entity in snapshot.entities().filter(|entity| entity.map == map) {
        let [dx, dy] = [0, 1].map(|axis| f64::from(entity.position[axis]) - f64::from(at[axis]));
        let turn = (dy.atan2(dx).to_degrees() - f64::from(facing) + 540.0).rem_euclid(360.0) - 180.0;
        let [left, right] = [0.5, -0.5].map(|side| {
            let (sin, cos) = (f64::from(facing) + side * f64::from(fov)).to_radians().sin_cos();
            gap_to(entity.position, at, [cos, sin].map(|along| along * f64::from(radius)))
        });
        let gap = left.min(right) - f64::from(entity.size);
        let touches = in_circle.contains(&entity.id) && (turn.abs() <= f64::from(fov) / 2.0 || gap <= 0.0);
        require!(
            found.contains(&entity.id) == touches || gap.abs() < DOUBT && entity.position != at,
            "queries: the cone of {fov} around {facing} at {at:?} is wrong on {entity:?}"
        );
    }
    Ok(())
}

fn check_along(around: &Member, step: [f32; 2], width: f32, snapshot: &Snapshot) -> Result<(), Finding> {
    let Member { map, at, .. } = *around;
    let to = [0, 1].map(|axis| (at[axis] + step[axis]).clamp(-LIMIT, LIMIT));
    let way = [0, 1].map(|axis| f64::from(to[axis]) - f64::from(at[axis]));
    let found =
        Vec::from_iter(snapshot.along(map, at, to, width).map_err(|error| format!("queries: {error}"))?);
    // To the body, from the first share of the way.
    let gap = |it: &Entity, share: f64| {
        gap_to(it.position, at, way.map(|along| along * share)) - f64::from(it.size + width / 2.0)
    };
    for entity in snapshot.entities().filter(|entity| entity.map == map) {
        require!(
            found.contains(&entity) == (gap(&entity, 1.0) <= 0.0) || gap(&entity, 1.0).abs() < DOUBT,
            "queries: along {at:?} to {to:?} is wrong on {entity:?}"
        );
    }
    for share in [0.0, 0.25, 0.5, 0.75] {
        require!(
            found.windows(2).all(|two| gap(&two[0], share) <= DOUBT || gap(&two[1], share) >= -DOUBT),
            "queries: along {at:?} to {to:?} is out of order"
        );
    }
    Ok(())
}

/// A ray between two who stand on flat land hits just when they have no line of sight, and then between them.
pub fn check_ray(ends: [EntityId; 2], snapshot: &Snapshot, engine: &Engine) -> Result<(), Finding> {
    let [Some(from), Some(to)] = ends.map(|id| snapshot.get(id)) else { return Ok(()) };
    let failed = |error: ninegrid::Error| format!("queries: {error}");
    if from.map != to.map || engine.map_info(from.map).map_err(failed)?.ground.is_some() {
        return Ok(());
    }
    let hit = engine.ray(from.map, from.point, to.point).map_err(failed)?;
    let is_clear = engine.line_of_sight(from.map, from.point, to.point).map_err(failed)?;
    require!(hit.is_none() == is_clear, "queries: the ray from {from:?} to {to:?} gives {hit:?}");
    if let Some(hit @ [x, y, _]) = hit {
        require!(
            engine.line_of_sight(from.map, from.point, hit).map_err(failed)?
                && distance(from.position, [x, y]) <= distance(from.position, to.position),
            "queries: the ray from {from:?} to {to:?} passes a wall on its way to {hit:?}"
        );
    }
    Ok(())
}
