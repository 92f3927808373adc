//! What a flight recording holds: a world, and all that happened to it afterwards. The rules of the
//! [schema](super::schema) hold here too.
//!
//! Entities and maps go by their slots in the host's engine, and every place has its height last.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::schema::{Force, Kind, Ties, World, stored};

type Slot = u32;

stored! {
    pub(crate) struct Recording {
        /// Just before the first tick.
        pub world: Arc<World>,
        pub has_updates: bool,
        pub stretches: Vec<Arc<Stretch>>,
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
    }

    /// Numbers in questions are the bits of an `f32`.
    pub(crate) enum GroundAnswer {
        Nature { is_y_up: bool, barriers: Option<Vec<[f32; 4]>> },
        Height([u32; 3], Option<f32>),
        Line([u32; 6], bool),
        /// The ends, the reach and a hash of the walls.
        Route([u32; 8], Option<Vec<[f32; 3]>>),
    }

    pub(crate) enum Step {
        /// For each: its slot, with bit 30 if it has a height and bit 31 if a facing; then the bits of those numbers.
        Moves(Vec<u32>),
        /// With the slot of what it added.
        Command(Command, Option<Slot>),
        /// With the halves of ties that stayed behind.
        TakeMap(Slot, Ties),
        TakeEntity(Slot, Ties),
        /// The save, the map that it went onto, and the slots of the entities that came.
        Put { save: Vec<u8>, map: Slot, at: Option<Pose>, entities: Vec<Slot> },
    }

    pub(crate) enum Command {
        AddMap { settings: Vec<(String, NamedValue)>, ground: Option<u64> },
        RemoveMap { map: Slot },
        Wall { map: Slot, area: [f32; 4], only: Option<Aspect>, blocked: bool },
        GroundChanged { map: Slot, area: [f32; 4] },
        Spawn { kind: Kind, map: Slot, at: Pose, tag: u64, settings: Vec<(String, NamedValue)> },
        Despawn { entity: Slot },
        Set { entity: Slot, settings: Vec<(String, NamedValue)> },
        Move { entity: Slot, map: Option<Slot>, to: Pose },
        MoveMany { moves: Vec<(Slot, Pose)> },
        Push { entity: Slot, to: Pose },
        Walk { entity: Slot, to: Pose },
        Attach { child: Slot, parent: Slot, offset: [f32; 3] },
        Detach { child: Slot },
        Force { viewer: Slot, subject: Slot, force: Force },
        Resend { player: Slot },
        Provoke { monster: Slot, by: Slot, threat: f64 },
        Noise { map: Slot, at: Pose, radius: f32, by: Option<Slot> },
        Forget { monster: Slot, subject: Slot, seconds: f64 },
        Target { chaser: Slot, subject: Slot, seconds: f64 },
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
