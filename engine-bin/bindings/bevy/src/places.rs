//! Between a `Transform`, which is relative to an entity's parent, and its pose on its map.

use bevy::prelude::*;
use ninegrid::Pose;

use crate::components::Map;

pub(crate) type Ancestors<'w, 's> =
    Query<'w, 's, (Option<&'static Transform>, Option<&'static ChildOf>), Without<Map>>;

/// What an entity's `Transform` is relative to. Bevy's own `GlobalTransform` is a frame old in a fixed step, and
/// includes that of a parent that is a map.
pub(crate) fn frame_of(entity: Entity, ancestors: &Ancestors) -> GlobalTransform {
    let mut frame = GlobalTransform::IDENTITY;
    let mut link = ancestors.get(entity).ok().and_then(|(_, link)| link);
    while let Some(Ok((transform, next))) = link.map(|it| ancestors.get(it.parent())) {
        frame = transform.copied().unwrap_or_default() * frame;
        link = next;
    }
    frame
}

pub(crate) fn depth_of(entity: Entity, ancestors: &Ancestors) -> usize {
    std::iter::successors(Some(entity), |&it| Some(ancestors.get(it).ok()?.1?.parent())).count()
}

pub(crate) fn rotation(facing: f32) -> Quat {
    Quat::from_rotation_y(-(facing + 90.0).to_radians())
}

/// In degrees. One that looks straight up or down has none.
fn facing(rotation: Quat) -> Option<f32> {
    let Vec3 { x, z, .. } = rotation * Vec3::NEG_Z;
    (x.abs().max(z.abs()) > 1e-4).then(|| ops::atan2(z, x).to_degrees())
}

fn on_map(transform: &Transform, frame: Option<&GlobalTransform>) -> (Vec3, Option<f32>) {
    match frame {
        Some(frame) => {
            (frame.transform_point(transform.translation), facing(frame.rotation() * transform.rotation))
        }
        None => (transform.translation, facing(transform.rotation)),
    }
}

pub(crate) fn pose(transform: &Transform, frame: Option<&GlobalTransform>) -> Pose {
    let (place, facing) = on_map(transform, frame);
    facing.map_or(Pose::new(place), |degrees| Pose::new(place).facing(degrees))
}

/// Leaves alone what agrees already, so that a pitch stays and replicon sends nothing twice.
pub(crate) fn write_back(
    mut transform: Mut<Transform>,
    frame: Option<&GlobalTransform>,
    entity: &ninegrid::Entity,
) {
    let (place, facing) = on_map(&transform, frame);
    let point = Vec3::from(entity.point);
    if place != point {
        transform.translation = frame.map_or(point, |frame| frame.affine().inverse().transform_point3(point));
    }
    if facing.is_some_and(|was| ((was - entity.facing + 180.0).rem_euclid(360.0) - 180.0).abs() > 0.01) {
        transform.rotation =
            frame.map_or(Quat::IDENTITY, |frame| frame.rotation().inverse()) * rotation(entity.facing);
    }
}
