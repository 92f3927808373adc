//! The state and shapes of the engine as plain data, for tools that draw or check it.
//!
//! Rectangles are `[x0, y0, x1, y1]`.

use crate::event::{EntityKind, EntityRef};
use crate::ids::MapId;
use crate::named::named_enum;
use crate::settings::ViewMode;

named_enum! {
    /// What a monster is about. Any walker can flee, and only a chaser fights and returns.
    State {
        /// At its post, path or wander, following someone, or looking into a noise.
        Idle = "idle",
        /// In a fight, which need not have a target at every moment.
        Fighting = "fighting",
        /// Running from someone, whether or not it is in a fight.
        Fleeing = "fleeing",
        /// On its way home.
        Returning = "returning",
    }
}

/// An entity's place and main settings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EntityInfo {
    /// Player, monster or object.
    pub kind: EntityKind,
    /// The tag it was spawned with.
    pub tag: u64,
    /// The map it is on.
    pub map: MapId,
    /// Where on that map.
    pub position: [f32; 2],
    /// Its height.
    pub z: f32,
    /// Both together, in the [host's order](crate::Config::up).
    pub point: [f32; 3],
    /// What it is attached to.
    pub parent: Option<EntityRef>,
    /// Whether it is hidden.
    pub hidden: bool,
    /// How far it is visible from, besides the map's view; 0 for none.
    pub visible_from: f32,
    /// On a map with zones, the column and row of the zone it had in the latest tick.
    pub zone: Option<[u32; 2]>,
    /// For a player, its own view radius or else the map's. For another, its own if it has one.
    pub view_radius: Option<f32>,
    /// For a monster, how far it spots.
    pub radius: Option<f32>,
    /// The width of a monster's view cone, in degrees; 360 for others.
    pub fov: f32,
    /// Where it faces, from -180 to 180 degrees.
    pub facing: f32,
    /// For a chaser, its leash.
    pub leash: Option<f32>,
    /// For a chaser in a fight, its target.
    pub target: Option<EntityRef>,
    /// Where it is going, in the [host's order](crate::Config::up); or, with
    /// [`host_moves`](crate::EntityDef::host_moves), where it wants to go.
    pub goal: Option<[f32; 3]>,
    /// The radius of its body.
    pub size: f32,
    /// Whether it is a wanderer that [rests](crate::MapDef::wake_radius) for want of company.
    pub is_resting: bool,
    /// What it is about.
    pub state: State,
    /// Whether it is [rooted or stunned](crate::Command::Hold).
    pub is_held: bool,
    /// Whether it is stunned.
    pub is_stunned: bool,
    /// Whom it [follows](crate::Command::Follow).
    pub leader: Option<EntityRef>,
}

/// A map's settings, as [`MapDef`](crate::MapDef) describes them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MapInfo {
    /// The rectangle it covers.
    pub bounds: [f32; 4],
    /// How view is decided.
    pub view: ViewMode,
    /// The side of a zone.
    pub zone_size: f32,
    /// The default view radius.
    pub view_radius: f32,
    /// The view margin of a player with that radius.
    pub view_margin: f32,
    /// How far up and down view reaches, if that is bounded.
    pub view_vertical: Option<f32>,
    /// Whether walls bar view.
    pub view_walls: bool,
    /// The view limit of a player without one of its own, as of now; 0 for none.
    pub view_limit: u32,
    /// How many of its units make a metre.
    pub units_per_metre: f32,
    /// The side of a wall tile.
    pub tile_size: f32,
    /// The [fingerprint](crate::Ground::fingerprint) of its ground.
    pub ground: Option<u64>,
    /// The side of the finest pieces now in use. Pieces are counted from the point (0, 0).
    pub piece_size: f32,
}

/// A monster group and its cell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroupInfo {
    /// The map it is on.
    pub map: MapId,
    /// Its monsters and triggers.
    pub members: Vec<EntityRef>,
    /// Their bounding rectangle.
    pub bounds: [f32; 4],
    /// Its piece, widened by their radius: the area in which a player is marked.
    pub alert_area: [f32; 4],
    /// The side of the pieces of the level it is registered on.
    pub piece_size: f32,
    /// Those with a live mark in its cell.
    pub intruders: Vec<EntityRef>,
    /// Marks of those who have left, not yet pruned.
    pub stale_marks: usize,
}
