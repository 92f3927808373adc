//! Maps, entities and commands as they were read, before any engine has seen them.

use std::sync::Arc;

use ninegrid::{Aspect, EntityDef, EntityKind, Force, MapDef};

use super::problem::Place;
use crate::text::{quoted, suggestion};

pub type Name = Arc<str>;

#[derive(Clone)]
pub struct MapSpec {
    pub name: Name,
    pub def: MapDef,
    pub place: Place,
    /// Where its keys stand.
    pub key_places: Vec<(String, Place)>,
}

#[derive(Clone)]
pub struct Spawn {
    pub kind: EntityKind,
    pub name: Name,
    /// With a count, the numbers to put after the name. Without, one entity of just that name.
    pub numbers: Option<std::ops::Range<u32>>,
    /// `None` for the only map.
    pub map: Option<Name>,
    pub spot: Spot,
    pub def: Arc<EntityDef>,
    pub place: Place,
}

#[derive(Clone)]
pub enum Spot {
    At([f32; 2]),
    /// Seeded places off the walls, in any of these rectangles. If all is wall, `or_nearest` takes
    /// the nearest open tiles.
    Among {
        areas: Box<[[f32; 4]]>,
        or_nearest: bool,
    },
}

/// A recorded player.
pub struct Track {
    pub name: Name,
    /// In order, one for each tick at most, and never empty.
    pub rows: Vec<Waypoint>,
}

pub struct Waypoint {
    pub tick: u64,
    pub map: Name,
    pub at: [f32; 2],
    /// Without one, the height stays.
    pub z: Option<f32>,
    pub place: Place,
}

pub struct Timed {
    pub tick: u64,
    pub command: Command,
    pub place: Place,
}

pub enum Command {
    Spawn(Box<Spawn>),
    Despawn { name: Name },
    Move { name: Name, map: Option<Name>, to: [f32; 2], z: Option<f32> },
    Attach { name: Name, to: Name, offset: [f32; 3] },
    Detach { name: Name },
    Push { name: Name, to: [f32; 2], z: Option<f32> },
    Noise { map: Option<Name>, at: [f32; 3], radius: f32, by: Option<Name> },
    Forget { name: Name, subject: Name, seconds: f64 },
    Set { name: Name, def: Box<EntityDef> },
    Force { observer: Name, subject: Name, force: Force },
    Provoke { name: Name, by: Name },
    Wall { map: Option<Name>, area: [f32; 4], only: Option<Aspect>, blocked: bool },
    Walk { name: Name, to: [f32; 2] },
    Target { name: Name, subject: Name },
    AddMap(Box<MapSpec>),
    RemoveMap { name: Name },
}

impl Command {
    /// The living entity that it is given to.
    pub fn entity(&self) -> Option<&Name> {
        match self {
            Self::Despawn { name }
            | Self::Move { name, .. }
            | Self::Attach { name, .. }
            | Self::Detach { name }
            | Self::Push { name, .. }
            | Self::Forget { name, .. }
            | Self::Set { name, .. }
            | Self::Force { observer: name, .. }
            | Self::Provoke { name, .. }
            | Self::Walk { name, .. }
            | Self::Target { name, .. } => Some(name),
            Self::Spawn(_)
            | Self::Noise { .. }
            | Self::Wall { .. }
            | Self::AddMap(_)
            | Self::RemoveMap { .. } => None,
        }
    }
}

impl Spawn {
    pub fn count(&self) -> usize {
        self.numbers.as_ref().map_or(1, ExactSizeIterator::len)
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        let numbered =
            self.numbers.clone().into_iter().flatten().map(|number| format!("{}-{number}", self.name).into());
        numbered.chain(self.numbers.is_none().then(|| self.name.clone()))
    }
}

pub fn unknown_map<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    format!("unknown map {}{}", quoted(name), suggestion(name, known))
}
