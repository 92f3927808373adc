//! The maps and spawns of a file, as data.

use std::sync::Arc;

use ninegrid::{EntityDef, EntityId, EntityKind, MapDef, MapId, Pose, Up, Value};

use crate::own::{Marker, Properties};

/// One map of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Map {
    /// As a scenario or a table names it, or else its file's name without the extension.
    pub name: String,
    /// With its walls and its ground.
    pub def: MapDef,
    /// The rectangle `[x0, y0, x1, y1]` that it covers.
    pub bounds: [f32; 4],
    /// Those of a Tiled map.
    pub properties: Properties,
    /// In the order of the file.
    pub markers: Vec<Marker>,
}

/// One entity of a file. A row or an object with a count gives that many.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spawn {
    /// The tag that it is spawned with. A file's tags count up, by default from 1, in the order of its spawns.
    pub tag: u64,
    /// Such as `rat-3`.
    pub name: String,
    /// The file's word for its kind, such as `rat`; or else the name of its `entity_kind`.
    pub kind: Arc<str>,
    /// Only a scenario has any but monsters.
    pub entity_kind: EntityKind,
    /// The index of its map.
    pub map: usize,
    /// Where on the ground it is first spawned.
    pub at: [f32; 2],
    /// Its height there.
    pub z: f32,
    /// The rectangle around the area that it is scattered in, unless it has one place.
    pub area: Option<[f32; 4]>,
    /// The columns of its row, or the properties of its object, that are not settings.
    pub properties: Properties,
    pub(crate) def: Arc<EntityDef>,
    /// The index of what declared it.
    pub(crate) declaration: usize,
}

/// What [`spawn_all`](crate::WorldFile::spawn_all) has added to an engine.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Spawned {
    /// One for each of the file's maps, in their order.
    pub maps: Vec<MapId>,
    /// One for each of its spawns, in their order.
    pub entities: Vec<EntityId>,
}

/// Files give the ground first, and then the height.
pub(crate) fn in_order(up: Up, [x, y]: [f32; 2], z: f32) -> [f32; 3] {
    if up == Up::Y { [x, z, y] } else { [x, y, z] }
}

impl Spawn {
    /// Its first place, for an engine with this axis up.
    pub fn place(&self, up: Up) -> [f32; 3] {
        in_order(up, self.at, self.z)
    }

    /// The settings that its file names, and its tag, for an engine with this axis up.
    pub fn def(&self, up: Up) -> EntityDef {
        let def = EntityDef::clone(&self.def).tag(self.tag);
        let Some(Value::Waypoints(path)) = self.def.get("path") else { return def };
        def.path(path.iter().map(|&pose| match pose.z {
            Some(z) => Pose::new(in_order(up, pose.at, z)),
            None => pose,
        }))
    }
}
