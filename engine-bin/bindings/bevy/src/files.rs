//! Maps and spawns from files, as Bevy's entities.

use bevy::prelude::*;
use ninegrid::{EntityKind, Up, Value};
use ninegrid_world::{Error, Spawn, WorldFile};

use crate::components::{Map, Monster, Object, OnMap, Player, Settings};
use crate::engine::Ninegrid;
use crate::places::rotation;

/// The tag that an entity has in its file, for [`WorldFile::spawn_of`] and [`respawn`]. To send such entities to clients,
/// have this require `Replicated`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct FromFile(pub u64);

/// Spawns a [`Map`] for each of the file's maps, and an entity for each of its spawns. Each has a `Name`. Returns the
/// maps, in the file's order.
pub fn spawn_all(commands: &mut Commands, file: &WorldFile) -> Vec<Entity> {
    let mut maps = Vec::new();
    for map in file.maps() {
        maps.push(commands.spawn((Map(map.def.clone()), Name::new(map.name.clone()))).id());
    }
    for spawn in file.spawns() {
        spawn_at(commands, spawn, maps[spawn.map], spawn.place(Up::Y));
    }
    maps
}

/// Spawns the file's entity with this tag anew, on a map that the plugin has seen: at its place, or at a new one in its
/// area.
///
/// # Errors
/// If the file has no such tag, or its area no open place.
pub fn respawn(
    commands: &mut Commands,
    grid: &Ninegrid,
    file: &WorldFile,
    tag: u64,
    map: Entity,
) -> std::result::Result<Entity, Error> {
    let place = file.new_place(grid, tag, grid.map_or_none(map))?;
    Ok(spawn_at(commands, file.spawn_of(tag).expect("it has a place"), map, place))
}

fn spawn_at(commands: &mut Commands, spawn: &Spawn, map: Entity, place: [f32; 3]) -> Entity {
    let def = spawn.def(Up::Y);
    let facing = if let Some(&Value::Number(degrees)) = def.get("facing") { degrees as f32 } else { 0.0 };
    let transform = Transform::from_translation(place.into()).with_rotation(rotation(facing));
    let mut entity = commands.spawn((
        FromFile(spawn.tag),
        Name::new(spawn.name.clone()),
        Settings(def),
        OnMap(map),
        transform,
    ));
    match spawn.entity_kind {
        EntityKind::Player => entity.insert(Player),
        EntityKind::Monster => entity.insert(Monster),
        _ => entity.insert(Object),
    };
    entity.id()
}
