//! One fixed step: Bevy's changes go to the engine, and its alerts and moves come back.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use ninegrid::{AlertKind, Engine, EntityId, MapId, Pose, Reason};

use crate::components::{Map, Monster, Object, OnMap, Player, Settings};
use crate::engine::{Ninegrid, entity_of};
use crate::places::{Ancestors, depth_of, frame_of, pose, write_back};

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

impl ResidentItem<'_, '_> {
    fn spawn(&self, engine: &mut Engine, map: MapId, at: Pose) -> ninegrid::Result<EntityId> {
        let def = self.settings.0.clone().tag(self.entity.to_bits());
        match self.kind {
            (Some(_), ..) => engine.spawn_player(map, at, def),
            (_, Some(_), _) => engine.spawn_monster(map, at, def),
            _ => engine.spawn_object(map, at, def),
        }
    }

    fn send(&self, grid: &mut Ninegrid, frame: Option<&GlobalTransform>) -> ninegrid::Result<()> {
        let map = grid.map_or_none(self.on_map.0);
        let at = pose(&self.transform, frame);
        let Some(id) = grid.id(self.entity) else {
            let id = self.spawn(grid, map, at)?;
            grid.entities.insert(self.entity, id);
            return Ok(());
        };
        let mut outcome = Ok(());
        if self.on_map.is_changed() || self.transform.is_changed() {
            outcome = grid.move_to_map(id, map, at);
        }
        if self.settings.is_changed() {
            outcome = outcome.and(grid.set(id, self.settings.0.clone().tag(self.entity.to_bits())));
        }
        outcome
    }
}

/// For one whose parent has moved, come or gone.
fn carry(grid: &mut Ninegrid, entity: Entity, to: Pose) -> ninegrid::Result<()> {
    match grid.id(entity) {
        Some(id) if grid.entity_info(id)?.parent.is_none() => grid.move_to(id, to),
        _ => Ok(()),
    }
}

type IsChild = (With<ChildOf>, With<OnMap>);
type NewMaps<'w, 's> = Query<'w, 's, (Entity, &'static Map), Added<Map>>;
type Walked = (&'static mut Transform, &'static OnMap);

/// One system does both ways, since a system does not see its own changes.
pub(crate) fn tick(
    mut grid: ResMut<Ninegrid>,
    (new_maps, children): (NewMaps, Query<Entity, IsChild>),
    mut residents: ParamSet<(Query<Resident, Edited>, Query<Walked>, Ancestors)>,
    mut frames: Local<EntityHashMap<GlobalTransform>>,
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
    let ancestors = residents.p2();
    let before =
        std::mem::replace(&mut *frames, children.iter().map(|it| (it, frame_of(it, &ancestors))).collect());
    for resident in &residents.p0() {
        report(resident.entity, resident.send(&mut grid, frames.get(&resident.entity)));
    }
    let mut carried = Vec::from_iter(frames.keys().chain(before.keys()).copied());
    carried.retain(|entity| frames.get(entity) != before.get(entity));
    carried.sort_unstable();
    carried.dedup();
    for entity in carried {
        if let Ok((transform, _)) = residents.p1().get(entity) {
            report(entity, carry(&mut grid, entity, pose(transform, frames.get(&entity))));
        }
    }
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
    let mut moved_children = Vec::new();
    let mut transforms = residents.p1();
    for entity in tick.snapshot().moved() {
        let Some(ours) = Entity::try_from_bits(entity.tag) else { continue };
        let Ok((transform, on_map)) = transforms.get_mut(ours) else { continue };
        if frames.contains_key(&ours) {
            moved_children.push((ours, entity));
        } else {
            write_back(transform, None, &entity);
        }
        // A follower goes with its leader.
        if grid.map(on_map.0).is_some_and(|map| map != entity.map)
            && grid.entity_info(entity.id).is_ok_and(|info| info.leader.is_some())
            && let Some((&map, _)) = grid.maps.iter().find(|(_, id)| **id == entity.map)
        {
            commands.entity(ours).insert(OnMap(map));
        }
    }
    let ancestors = residents.p2();
    moved_children.sort_by_cached_key(|&(child, _)| depth_of(child, &ancestors));
    for (child, entity) in moved_children {
        // One that the engine has attached keeps up with its parent. Any other is carried along in the next step.
        if entity.parent.is_some() {
            frames.insert(child, frame_of(child, &residents.p2()));
        }
        write_back(residents.p1().get_mut(child)?.0, frames.get(&child), &entity);
    }
    grid.latest = Some(tick);
    Ok(())
}
