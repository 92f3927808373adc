//! One fixed step: Bevy's changes go to the engine, and its alerts and moves come back.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use ninegrid::{AlertKind, Engine, EntityId, MapId, Pose, Reason};

use crate::components::{Map, Monster, Object, OnMap, Player, Settings};
use crate::engine::{Ninegrid, entity_of};

/// Something that a monster or a trigger noticed or did, as in [`ninegrid::Alert`].
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alert {
    /// What happened.
    pub kind: AlertKind,
    /// The monster, the trigger or the walker. Either of the two may have been despawned since.
    pub observer: Entity,
    /// Whom it is about.
    pub subject: Option<Entity>,
    /// Why.
    pub reason: Option<Reason>,
}

/// The engine refused an entity's components, such as a place off its map, and has kept what it had. It is also
/// logged. The plugin tries again when they next change.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Refused {
    /// The entity or the map.
    pub entity: Entity,
    /// Why.
    pub error: ninegrid::Error,
}

#[derive(QueryData)]
pub(crate) struct Resident {
    entity: Entity,
    on_map: Ref<'static, OnMap>,
    transform: Ref<'static, Transform>,
    settings: Ref<'static, Settings>,
    kind: AnyOf<(&'static Player, &'static Monster, &'static Object)>,
}

type Edited =
    Or<(Changed<Transform>, Changed<OnMap>, Changed<Settings>, Added<Player>, Added<Monster>, Added<Object>)>;

/// In degrees. One that looks straight up or down has none.
fn facing(transform: &Transform) -> Option<f32> {
    let Vec3 { x, z, .. } = transform.rotation * Vec3::NEG_Z;
    (x.abs().max(z.abs()) > 1e-4).then(|| ops::atan2(z, x).to_degrees())
}

impl ResidentItem<'_, '_> {
    fn pose(&self) -> Pose {
        let pose = Pose::new(self.transform.translation);
        facing(&self.transform).map_or(pose, |degrees| pose.facing(degrees))
    }

    fn spawn(&self, engine: &mut Engine, map: MapId) -> ninegrid::Result<EntityId> {
        let def = self.settings.0.clone().tag(self.entity.to_bits());
        match self.kind {
            (Some(_), ..) => engine.spawn_player(map, self.pose(), def),
            (_, Some(_), _) => engine.spawn_monster(map, self.pose(), def),
            _ => engine.spawn_object(map, self.pose(), def),
        }
    }

    fn send(&self, grid: &mut Ninegrid) -> ninegrid::Result<()> {
        // The engine refuses the number 0 as an unknown map.
        let map = grid.map(self.on_map.0).unwrap_or_else(|| grid.map_id(0));
        let Some(id) = grid.id(self.entity) else {
            return self.spawn(grid, map).map(|id| _ = grid.entities.insert(self.entity, id));
        };
        let is_moved = self.on_map.is_changed() || self.transform.is_changed();
        let moved = if is_moved { grid.move_to_map(id, map, self.pose()) } else { Ok(()) };
        let set = self
            .settings
            .is_changed()
            .then(|| grid.set(id, self.settings.0.clone().tag(self.entity.to_bits())));
        moved.and(set.unwrap_or(Ok(())))
    }
}

/// Leaves alone what agrees already, so that a pitch stays and replicon sends nothing twice.
fn write_back(mut transform: Mut<Transform>, entity: &ninegrid::Entity) {
    if transform.translation != Vec3::from(entity.point) {
        transform.translation = entity.point.into();
    }
    if facing(&transform)
        .is_some_and(|was| ((was - entity.facing + 180.0).rem_euclid(360.0) - 180.0).abs() > 0.01)
    {
        transform.rotation = Quat::from_rotation_y(-(entity.facing + 90.0).to_radians());
    }
}

type Walked = (&'static mut Transform, &'static OnMap);

/// One system does both ways, since a system does not see its own changes.
pub(crate) fn tick(
    mut grid: ResMut<Ninegrid>,
    new_maps: Query<(Entity, &Map), Added<Map>>,
    mut residents: ParamSet<(Query<Resident, Edited>, Query<Walked>)>,
    mut commands: Commands,
    mut alerts: MessageWriter<Alert>,
    mut refusals: MessageWriter<Refused>,
) -> Result {
    let mut report = |entity, outcome: ninegrid::Result<()>| {
        if let Err(error) = outcome {
            log::error!("ninegrid refused {entity}: {error}");
            refusals.write(Refused { entity, error });
        }
    };
    for (entity, Map(def)) in &new_maps {
        report(entity, grid.add_map(def.clone()).map(|id| _ = grid.maps.insert(entity, id)));
    }
    residents.p0().iter().for_each(|resident| report(resident.entity, resident.send(&mut grid)));
    for (entity, map) in std::mem::take(&mut grid.closed_maps) {
        report(entity, grid.remove_map(map));
    }

    grid.latest = None;
    let tick = grid.tick()?;
    alerts.write_batch(tick.alerts().map(|alert| Alert {
        kind: alert.kind(),
        observer: entity_of(alert.observer()),
        subject: alert.subject().map(entity_of),
        reason: alert.reason(),
    }));
    let mut transforms = residents.p1();
    for entity in tick.snapshot().moved() {
        let Some(ours) = Entity::try_from_bits(entity.tag) else { continue };
        let Ok((transform, on_map)) = transforms.get_mut(ours) else { continue };
        write_back(transform, &entity);
        // A follower goes with its leader.
        if grid.map(on_map.0).is_some_and(|map| map != entity.map)
            && grid.entity_info(entity.id).is_ok_and(|info| info.leader.is_some())
            && let Some((&map, _)) = grid.maps.iter().find(|(_, id)| **id == entity.map)
        {
            commands.entity(ours).insert(OnMap(map));
        }
    }
    grid.latest = Some(tick);
    Ok(())
}
