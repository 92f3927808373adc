//! Maps, entities and commands as they were read, before any engine has seen them.

use std::convert::Infallible;
use std::sync::Arc;

use ninegrid::{EntityDef, EntityKind, MapDef, Pose};

use super::problem::{Place, Problem};
use crate::own::Properties;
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
    pub own: Option<Box<OwnOfSpawn>>,
}

/// What a declaration holds for the game.
#[derive(Clone, Default)]
pub struct OwnOfSpawn {
    pub kind: Option<Name>,
    pub properties: Properties,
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

/// A command of the engine, by names. A map without a name is the only one.
pub type ByName = ninegrid::Command<Name, Option<Name>>;

pub enum Command {
    /// These two give names, and may scatter several entities.
    Spawn(Box<Spawn>),
    AddMap(Box<MapSpec>),
    Other(ByName),
}

impl Command {
    /// The living entities and the maps that it names.
    pub fn names(&self) -> (Vec<&Name>, Vec<&Name>) {
        let (mut entities, mut maps) = (Vec::new(), Vec::new());
        match self {
            Self::Spawn(spawn) => maps.push(&spawn.map),
            Self::AddMap(_) => {}
            Self::Other(command) => {
                let Ok::<_, Infallible>(_) =
                    command.rename(|name| Ok(*entities.push_mut(name)), |name| Ok(*maps.push_mut(name)));
            }
        }
        (entities, maps.into_iter().flatten().collect())
    }
}

pub fn pose(at @ [x, y]: [f32; 2], z: Option<f32>) -> Pose {
    z.map_or(Pose::new(at), |z| Pose::new([x, y, z]))
}

impl Spawn {
    pub fn blame(&self, cause: &dyn std::fmt::Display) -> Problem {
        self.place.error(format!("{} {}: {cause}", self.kind, quoted(&self.name)))
    }
    pub fn count(&self) -> usize {
        self.numbers.as_ref().map_or(1, ExactSizeIterator::len)
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        let numbered =
            self.numbers.clone().into_iter().flatten().map(|number| format!("{}-{number}", self.name).into());
        numbered.chain(self.numbers.is_none().then(|| self.name.clone()))
    }
}

/// What `find` gives for the map with this name, or without a name for the only one.
pub fn choose_map<'a, T>(
    name: Option<&str>,
    mut known: impl Iterator<Item = &'a str>,
    find: impl FnOnce(&str) -> Option<T>,
) -> Result<T, String> {
    let name = match name {
        Some(name) => name,
        None => match (known.next(), known.next()) {
            (Some(only), None) => only,
            (None, _) => return Err("there is no map; add a [[map]]".into()),
            _ => return Err("`map` is needed, since there are several".into()),
        },
    };
    find(name).ok_or_else(|| unknown_map(name, known))
}

pub fn unknown_map<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    format!("unknown map {}{}", quoted(name), suggestion(name, known))
}
