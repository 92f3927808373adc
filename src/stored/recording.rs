//! What a flight recording holds: a world, and all that happened to it afterwards. The rules of the
//! [schema](super::schema) hold here too.
//!
//! Entities and maps go by their slots in the host's engine, and every place has its height last.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Packed;
use super::common::stored;
use super::schema::{Force, Kind, Ties, World};
use crate::table::commands;

/// Goes up with each release in which the same commands can give other events.
pub(crate) const RULES: u32 = 1;

type Slot = u32;

/// What each sort of the table of commands is stored as.
#[allow(dead_code, reason = "a sort may have no command yet")]
mod sorts {
    pub(super) use super::{Aspect, Force, Pose};
    pub(super) use std::option::Option;

    pub(super) type Entity = super::Slot;
    pub(super) type Map = super::Slot;
    pub(super) type Place = Pose;
    pub(super) type Point = [f32; 2];
    pub(super) type Point3 = [f32; 3];
    pub(super) type Area = [f32; 4];
    pub(super) type Length = f32;
    pub(super) type Number = f64;
    pub(super) type Seconds = f64;
    pub(super) type Flag = bool;
    pub(super) type Whole = u32;
    pub(super) type Byte = u8;
    pub(super) type Bytes = Vec<u8>;
}

macro_rules! stored_command {
    ($(
        $(#[$doc:meta])*
        $variant:ident $(as $verb:literal)? $(fn $method:ident $(<$n:ident>)?)? {$(
            $(#[$field_doc:meta])*
            $field:ident $(as $key:literal)?: $sort:ident $(<$inner:ident>)? $(= $default:ident)?,
        )*} => $logic:path;
    )*) => {
        stored! {
            pub(crate) enum Command {
                AddMap { settings: Vec<(String, NamedValue)>, ground: Option<u64> },
                Spawn { kind: Kind, map: Slot, at: Pose, tag: u64, settings: Vec<(String, NamedValue)> },
                Set { entity: Slot, settings: Vec<(String, NamedValue)> },
                $($variant { $($field: sorts::$sort $(<sorts::$inner>)?),* },)*
            }
        }
    };
}
commands!(stored_command);

stored! {
    pub(crate) struct Recording {
        /// Just before the first tick.
        pub world: Arc<World>,
        pub has_updates: bool,
        /// The [`RULES`] that it was made under.
        #[serde(default)]
        pub rules: u32,
        pub stretches: Vec<Arc<Stretch>>,
        /// The [packed](crate::Ground::pack) grounds. Stretches have the answers of all others.
        #[serde(default)]
        pub grounds: Vec<Packed<u8>>,
    }

    /// Commands during which no ground changed, and perhaps the tick after them.
    #[derive(Default)]
    pub(crate) struct Stretch {
        /// By fingerprint.
        pub answers: Vec<(u64, GroundAnswer)>,
        pub steps: Vec<Step>,
        pub tick: Option<TickRecord>,
    }

    pub(crate) struct TickRecord {
        /// The maps whose indexes were thrown away before it.
        pub rebuilt: Vec<u16>,
        /// What the host said of lines of sight, in order.
        pub vetoes: Vec<bool>,
        /// Its alerts, sight pairs and view pairs. None, if it failed.
        pub counts: Option<[u64; 3]>,
        /// How long it took the host.
        #[serde(default)]
        pub micros: Option<u64>,
    }

    /// Numbers in questions are the bits of an `f32`.
    pub(crate) enum GroundAnswer {
        Nature { is_y_up: bool, barriers: Option<Vec<[f32; 4]>> },
        Height([u32; 3], Option<f32>),
        Line([u32; 6], bool),
        /// The ends, the reach and a hash of the walls.
        Route([u32; 8], Option<Vec<[f32; 3]>>),
        /// What the ground charged for that route.
        Steps([u32; 8], u32),
/// The corners of that route to which an off-mesh link leads.
        Links([u32; 8], Vec<u32>),
    }

    pub(crate) enum Step {
        /// For each: its slot, with bit 30 if it has a height and bit 31 if a facing; then the bits of those numbers.
        Moves(Vec<u32>),
        /// With the slot of what it added.
        Command(Command, Option<Slot>),
        /// With the ends of ties that stayed behind.
        TakeMap(Slot, Ties),
        TakeEntity(Slot, Ties),
        /// The save, the map that it went onto, and the slots of the entities that came.
        Put { save: Vec<u8>, map: Slot, at: Option<Pose>, entities: Vec<Slot> },
    }

    pub(crate) enum Aspect { Walking, Sight }

    pub(crate) struct Pose {
        pub at: [f32; 2],
        pub z: Option<f32>,
        pub facing: Option<f32>,
    }

    /// A setting's value, as a command names it.
    pub(crate) enum NamedValue {
        Unset,
        Flag(bool),
        Number(f64),
        Whole(u64),
        Set(Vec<u16>),
        Point([f32; 2]),
        Points(Vec<[f32; 2]>),
        Waypoints(Vec<Pose>),
        Areas(Vec<[f32; 4]>),
        Word(String),
    }
}
