//! The engine as a resource, with the ids that it has for Bevy's entities.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use ninegrid::{Engine, EntityId, EntityRef, MapId, Tick};

use crate::components::{Map, Monster, Object, OnMap, Player};

/// The [`Engine`], for its commands and questions: `provoke`, `walk`, `set_wall`, `explain` and the rest.
/// Leave spawning, despawning, changes of map and ticking to the plugin.
#[derive(Resource, Deref, DerefMut)]
pub struct Ninegrid {
    #[deref]
    engine: Engine,
    pub(crate) entities: EntityHashMap<EntityId>,
    pub(crate) maps: EntityHashMap<MapId>,
    pub(crate) closed_maps: Vec<(Entity, MapId)>,
    pub(crate) latest: Option<Tick>,
}

impl Ninegrid {
    pub(crate) fn new(engine: Engine) -> Self {
        Self { engine, entities: default(), maps: default(), closed_maps: default(), latest: None }
    }

    /// The engine's id for a player, monster or object, from the first fixed step after its spawn.
    pub fn id(&self, entity: Entity) -> Option<EntityId> {
        self.entities.get(&entity).copied()
    }

    /// The same for a map.
    pub fn map(&self, map: Entity) -> Option<MapId> {
        self.maps.get(&map).copied()
    }

    /// The engine refuses the number 0 as an unknown map.
    pub(crate) fn map_or_none(&self, map: Entity) -> MapId {
        self.map(map).unwrap_or_else(|| self.map_id(0))
    }

    /// The latest tick, with its snapshot. Each tag in it is an entity's `to_bits`.
    pub fn latest(&self) -> Option<&Tick> {
        self.latest.as_ref()
    }
}

pub(crate) fn entity_of(entity: EntityRef) -> Entity {
    Entity::try_from_bits(entity.tag()).unwrap_or(Entity::PLACEHOLDER)
}

pub(crate) fn take_out_entity(
    removed: On<Remove, (Player, Monster, Object, OnMap)>,
    mut grid: ResMut<Ninegrid>,
) {
    if let Some(id) = grid.entities.remove(&removed.entity) {
        // It is refused only if the game has despawned it from the engine itself.
        let _ = grid.despawn(id);
    }
}

/// The engine's map goes in the next step, once its players have.
pub(crate) fn take_out_map(removed: On<Remove, Map>, mut grid: ResMut<Ninegrid>) {
    let closed = grid.maps.remove_entry(&removed.entity);
    grid.closed_maps.extend(closed);
}
