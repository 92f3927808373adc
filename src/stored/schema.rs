//! What a save holds: plain lists and records, with every field under its name.
//!
//! - **To add a field,** give it `#[serde(default)]`, where the default is what earlier saves meant. An
//!   earlier release refuses a save with a field that it does not know.
//! - **To drop one,** read it as `IgnoredAny` and skip it in writing. Never rename a field, or change its meaning.
//! - **To add or drop a setting,** name it in [`ADDED_SETTINGS`] or [`RETIRED_SETTINGS`].
//!
//! Lists are sorted unless their order is itself state, so the same world gives the same bytes. A *row* is an
//! entity's number on its map, a *slot* its number in the engine, and a time is a tick by the map's clock.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::common::{Goal, Point, Row, Tile, Time, stored};
use super::packed::Packed;
use super::steppers::Stepper;
use super::walkers::{Following, Leg, Mission, Planner, Walker};

/// Settings that an earlier release did not have, each with the value that keeps an earlier save as it was.
pub(crate) const ADDED_SETTINGS: &[(&str, Value)] = &[
    ("longest_step", Value::Number(0.0)),
    ("sight_limit", Value::Whole(0)),
    ("team", Value::Whole(0)),
    ("view_walls", Value::Flag(false)),
    ("create_limit", Value::Unset),
    ("update_limit", Value::Unset),
    ("size", Value::Number(0.0)),
    ("leash_time", Value::Number(f64::INFINITY)),
    ("threat_switch", Value::Number(1.1f32 as f64)),
    ("host_moves", Value::Flag(false)),
    ("eye_height", Value::Unset),
    ("wake_radius", Value::Number(f64::INFINITY)),
    ("min_reach", Value::Number(0.0)),
    ("watches_in_fight", Value::Flag(true)),
    ("view_linger", Value::Number(0.0)),
    ("precision", Value::Number(1.0 / 64.0)),
    ("units_per_metre", Value::Number(1.0)),
];
/// Settings that a save may hold, and that no longer mean anything.
pub(crate) const RETIRED_SETTINGS: &[&str] = &["shed_above", "shed_to"];

type Slot = u32;
/// A unit vector.
type Facing = [f64; 2];

stored! {
    pub(crate) struct World {
        pub tick_rate: f64,
        pub seed: u64,
        /// The coming one.
        pub tick: u64,
        /// How many entities and maps there have been.
        pub serials: u64,
        pub entity_ids: Ids,
        pub map_ids: Ids,
        pub maps: Vec<(u16, Map)>,
        pub ties: Ties,
        /// Those that changed map since the latest tick, each with the map and row that it had then.
        pub travellers: Vec<(Slot, u16, Row)>,
        /// Since the latest tick, in order.
        pub removed: Vec<Slot>,
    }

    pub(crate) struct LoneMap {
        pub tick_rate: f64,
        /// Of its coming tick.
        pub now: Time,
        pub map: Map,
        pub ties: Ties,
    }

    /// An entity, and then those that it carries, each after its parent.
    pub(crate) struct Family {
        pub profiles: Profiles,
        pub members: Vec<Member>,
        pub ties: Ties,
        /// By member.
        #[serde(default)]
        pub data: Data,
        /// Each with its member, the seconds that are left of it, and whether it is a stun.
        #[serde(default)]
        pub holds: Vec<(u32, f64, bool)>,
    }

    /// The host's own bytes.
    #[derive(Default)]
    pub(crate) struct Data {
        pub slots: Vec<Datum>,
        /// Since the latest tick, in order, each with who said it.
        pub said: Vec<(u32, Vec<u8>)>,
    }

    pub(crate) struct Datum {
        pub owner: u32,
        pub slot: u8,
        /// Since the latest tick.
        pub is_changed: bool,
        pub bytes: Vec<u8>,
    }

    pub(crate) struct Member {
        /// Its number in the engine that it left. The low half is its slot.
        pub id: u64,
        pub profile: u32,
        pub tag: u64,
        pub z: f32,
        /// In degrees.
        pub facing: f32,
        pub offset: [f32; 3],
        /// Which of the members it is attached to.
        #[serde(default)]
        pub parent: u32,
    }

    pub(crate) struct Walkers {
        /// Only in saves of 0.2 and before.
        #[serde(default, rename = "all", skip_serializing)]
        pub steppers: Vec<(Row, Stepper)>,
        #[serde(default)]
        pub packed: Packed<Walker>,
        #[serde(default)]
        pub missions: Vec<(Row, Mission)>,
        /// Of those whose latest leg is no stop.
        #[serde(default)]
        pub legs: Packed<(Row, Leg)>,
        #[serde(default)]
        pub followers: Vec<(Row, Following)>,
        /// For each walker with an off-mesh link in its route: which of its corners one leads to.
        #[serde(default)]
        pub links: Vec<(Row, u32)>,
        /// Those that are due.
        pub active: Vec<Row>,
        pub stuck: Vec<Row>,
        /// Where walls have gone up since the latest tick.
        #[serde(default)]
        pub blocked: Vec<[f32; 4]>,
        /// Searches of 0.2 and before are begun again.
        #[serde(default, rename = "planner", skip_serializing)]
        pub _planner: IgnoredAny,
        #[serde(default)]
        pub searches: Option<Planner>,
        /// The seed of the map's strolls, and how many have begun.
        pub streams: (u64, u64),
    }

    pub(crate) struct Ids {
        /// By slot. Odd while it is in use.
        pub versions: Vec<u32>,
        /// The next to be used is last.
        pub free: Vec<Slot>,
    }

    /// What is said of two entities wherever they go.
    #[derive(Default)]
    pub(crate) struct Ties {
        pub forced: Vec<((Slot, Slot), Force)>,
        pub provoked: Vec<(Slot, Slot)>,
        /// For each of those: what it adds to the threat, and the least that it leaves.
        #[serde(default)]
        pub threat: Vec<(f64, f64)>,
        /// With how many ticks that lasts from the coming one on.
        pub forgotten: Vec<((Slot, Slot), u64)>,
        /// As release 0.2 wrote ties with one who is elsewhere: each of the two has a half with the same link.
        #[serde(default)]
        pub halves: Vec<Half>,
        /// Ties with one who is elsewhere, and has the link among its anchors.
        #[serde(default)]
        pub carried: Vec<Half>,
        #[serde(default)]
        pub anchors: Vec<(Slot, u64)>,
    }

    /// One entity's part of a tie with another that is elsewhere.
    pub(crate) struct Half {
        pub holder: Slot,
        pub link: u64,
        pub is_observer: bool,
        /// `Auto` for a forgetting, which lasts so many ticks from the coming one on.
        pub force: Force,
        pub ticks: u64,
    }

    pub(crate) enum Force { Auto, Show, Hide, Far, Near }

    pub(crate) struct Map {
        pub version: u32,
        pub serial: u64,
        /// How far it is ahead of the engine's.
        pub clock: Time,
        pub removed: bool,
        pub settings: Vec<(String, Value)>,
        /// Its fingerprint.
        #[serde(default)]
        pub ground: Option<u64>,
        pub sight_walls: Walls,
        /// None while they are the same.
        pub walking_walls: Option<Walls>,
/// Walls with a range of heights: those that bar sight, and those that bar walking.
        #[serde(default)]
        pub gates: [Vec<Gate>; 2],
        pub entities: Entities,
        pub views: Vec<View>,
        pub sightings: Vec<((Row, Row), Sighting)>,
        /// Only in version 1: it had too many pairs, and so gets the default limit if it has none.
        pub overloaded: bool,
        /// Pairs that were provoked or called in the latest tick.
        pub nudged: Vec<((Row, Row), Cause)>,
        /// The ticks in which a monster spots nobody: the first, and one past the last.
        pub blind: Vec<(Row, Time, Time)>,
        /// Pairs without a route, with the version of the walls.
        pub shunned: Vec<((Row, Row), u64)>,
        /// Those of them for which it took a search to know, with where the subject was.
        #[serde(default)]
        pub searched: Vec<((Row, Row), [f32; 3])>,
        #[serde(default)]
        pub threat: Vec<((Row, Row), f64)>,
        pub answers: Vec<((Row, Row), Answer)>,
        /// By child.
        pub mounts: Vec<(Row, Mount)>,
        /// Of the children that have been detached since the latest tick: the parent that each had then, and itself.
        pub parted: Vec<(Row, Row)>,
        /// Those that had no parent then, and have been attached since.
        #[serde(default)]
        pub mounted: Vec<Row>,
        /// Players whose clients are to be sent everything again.
        #[serde(default)]
        pub resent: Vec<Row>,
        /// Each with the first tick in which it is free, and whether it is stunned.
        #[serde(default)]
        pub holds: Vec<(Row, Time, bool)>,
        /// Each with the time up to which it has advanced.
        #[serde(default)]
        pub spent: Vec<(Row, f64)>,
        #[serde(default)]
        pub cut_short: Vec<Row>,
        /// By row.
        #[serde(default)]
        pub data: Data,
        pub walkers: Walkers,
        pub fights: Fights,
    }

    /// `Unset` is for a setting that follows another, or that is off.
    #[derive(Clone, PartialEq)]
    #[serde(untagged)]
    pub(crate) enum Value {
        Unset,
        Flag(bool),
        Whole(u64),
        Number(f64),
        Word(String),
        /// The members of a set, or the coordinates of points.
        List(Vec<f32>),
    }

    /// Every setting that entities can share, with each one's value whether or not it is the default.
    #[derive(Default)]
    pub(crate) struct Profiles {
        pub keys: Vec<String>,
        /// In order of first use.
        pub values: Vec<(Kind, Vec<Value>)>,
    }

    pub(crate) enum Kind { Player, Monster, Object }

    /// It is packed, so a later field takes a list of its own in [`Entities`].
    #[derive(Clone, Copy)]
    pub(crate) struct Body {
        pub slot: Slot,
        pub version: u32,
        pub tag: u64,
        pub serial: u64,
        pub born: Time,
        pub profile: u32,
        pub at: Point,
    }

    pub(crate) struct Entities {
        /// The next to be used is last.
        pub free: Vec<Row>,
        /// The last so many of those are not to be used before these times.
        #[serde(default)]
        pub held_back: Vec<Time>,
        /// This, `z` and `zone` have an entry for each row that is not free.
        pub bodies: Packed<Body>,
        /// Empty on a flat map.
        pub z: Vec<f32>,
        /// The map has had heights, and has nobody left to show it.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub was_tall: bool,
        /// Its column and row. Empty on a map without zones.
        pub zone: Vec<[u32; 2]>,
        pub profiles: Profiles,
        /// Of those that do not face along x.
        pub facings: Vec<(Row, Facing)>,
        /// In degrees, of those that a move has turned.
        #[serde(default)]
        pub angles: Vec<(Row, f32)>,
        /// The rest tell of what has happened since the latest tick. This, with where each was then.
        pub moved: Vec<(Row, [f32; 3])>,
        #[serde(default)]
        pub turned: Vec<Row>,
        pub edited: Vec<Row>,
        pub spawned: Vec<Row>,
        /// Came to the map, by spawning or from another.
        pub arrived: Vec<Row>,
        pub departed: Vec<Row>,
        pub despawned: Vec<Row>,
    }

    pub(crate) struct Walls {
        /// Squares of eight by eight tiles, with a bit for each tile, row by row.
        pub patches: Vec<(Tile, u64)>,
        /// Two corners around every tile that has been blocked.
        pub built_up: Option<(Tile, Tile)>,
        pub version: u64,
    }

    #[derive(Clone)]
    pub(crate) struct Gate {
        pub tiles: (Tile, Tile),
        pub z_range: [f32; 2],
    }

    pub(crate) struct View {
        pub viewer: Row,
        pub knows: Vec<Row>,
        /// Those of them whose place is owed, each with in how many ticks.
        pub owed: Vec<(Row, u8)>,
        /// Those of them whose update waits under a limit, each with its urgency.
        #[serde(default)]
        pub waiting: Vec<(Row, u32)>,
        /// Those of them that a wall hides, each with the tick in which it is no longer known.
        #[serde(default)]
        pub lingering: Vec<(Row, Time)>,
        /// Those of them of whom frames have put news off: whether of a leg, and whether of a teleport.
        #[serde(default)]
        pub unsent: Vec<(Row, bool, bool)>,
    }

    pub(crate) enum Sighting { Spotted(Option<Time>), Suspected(Time), Inside }

    pub(crate) enum Cause { Sight, Provoked, Help, Ordered }

    pub(crate) struct Answer {
        pub is_clear: bool,
        pub given: Time,
        #[serde(default)]
        pub ends: Option<[[f32; 3]; 2]>,
    }

    pub(crate) struct Mount {
        pub parent: Row,
        pub offset: [f32; 3],
    }

    pub(crate) struct Fights {
        pub chasers: Vec<(Row, Chaser)>,
        pub awake: Vec<Row>,
        /// By helper.
        pub calls: Vec<(Row, Call)>,
        pub noises: Vec<Noise>,
        /// Of those that were provoked and removed since the latest tick.
        #[serde(default)]
        pub last_calls: Vec<Call>,
    }

    pub(crate) struct Chaser {
        pub spotted: Vec<(Row, Cause)>,
        pub pursuit: Option<Pursuit>,
        pub home: Option<(Goal, Facing)>,
        pub centre: Option<Point>,
        pub curiosity: Option<Curiosity>,
        pub homing: bool,
        pub obeying: bool,
        pub released: bool,
        pub ordered_target: Option<Row>,
        #[serde(default)]
        pub taunt_ticks: Time,
        #[serde(default, rename = "next_target", skip_serializing)]
        pub _next_target: IgnoredAny,
        pub lost_target: bool,
        pub no_route: bool,
        pub dropped_out: bool,
        pub abandoned: bool,
        #[serde(default)]
        pub spared: Vec<Row>,
        /// It has dropped a target, and has yet to take another or set off home.
        #[serde(default)]
        pub between: bool,
        /// Since the latest tick it was given a walk in a fight, a leader, or its freedom.
        #[serde(default)]
        pub sent: bool,
        #[serde(default)]
        pub recalled: bool,
        #[serde(default)]
        pub freed: bool,
    }

    pub(crate) struct Pursuit {
        pub target: Row,
        /// The same for all who are in one fight.
        pub fight: u32,
        pub reached: bool,
        /// Those of 0.2 and before were offsets from the target. They are found again.
        #[serde(default, rename = "spot", skip_serializing)]
        pub _spot: IgnoredAny,
        #[serde(default)]
        pub stand: Option<Spot>,
        #[serde(default)]
        pub seen_standing: u8,
        #[serde(default)]
        pub stalls_since: Option<Time>,
        pub last_seen: Goal,
        pub searches_since: Option<Time>,
        pub waits_since: Option<Time>,
        pub called: Option<Time>,
        #[serde(default)]
        pub beyond_since: Option<Time>,
        #[serde(default)]
        pub held_until: Option<Time>,
    }

    pub(crate) struct Spot {
        pub at: [f32; 3],
        pub chosen_for: [f32; 3],
        pub is_makeshift: bool,
    }

    /// `Returning` is any way home on which it does not evade.
    pub(crate) enum Curiosity { Going(Goal), Staying(Time), Returning }

    pub(crate) struct Call {
        pub target: Row,
        pub caller: Row,
    }

    pub(crate) struct Noise {
        pub at: [f32; 3],
        pub radius: f32,
        pub by: Option<Row>,
    }
}
