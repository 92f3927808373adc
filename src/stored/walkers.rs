//! What a save holds of walkers. The rules of the [schema](super::schema) hold here too.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::common::{Goal, Point, Row, Tile, Time, stored};

/// A place, perhaps with a height, in a record that is packed.
pub(crate) type Corner = (Point, Option<f32>);

stored! {
    /// It is packed, so a later field takes a list of its own in [`Walkers`]. A later variant of its parts goes last.
    pub(crate) struct Walker {
        pub row: Row,
        pub duty: Duty,
        pub trip: Trip,
        /// Last first.
        pub route: Vec<Corner>,
        pub checked: u64,
        pub failures: u8,
        pub told_blocked: bool,
        pub was_pushed: bool,
    }

    pub(crate) enum Duty {
        None,
        Path { waypoints: Vec<Corner>, next: u64 },
        /// `stream` is the state and the increment of a PCG32, little-endian.
        Wander { centre: Point, radius: f32, stream: [[u8; 8]; 2] },
        Walk(Corner),
    }

    /// A pause ends with the tick in which it sets off.
    pub(crate) enum Trip { Ready, Going, Waiting(u64), Blocked(u64), Pausing(Time), Resting }

    /// It is packed too.
    pub(crate) struct Leg {
        pub from: [f32; 3],
        pub to: [f32; 3],
        pub starts: f64,
        pub arrives: f64,
        pub is_link: bool,
    }

    /// It takes the place of the walker's duty.
    pub(crate) struct Following {
        pub leader: Row,
        pub offset: Point,
        pub seen: Option<Point>,
        pub place: [f32; 3],
        pub goal: Goal,
        pub is_in_place: bool,
        pub stuck_since: Option<Time>,
    }

    pub(crate) struct Mission {
        pub errand: Errand,
        pub goal: Goal,
        pub aimed: Option<[f32; 3]>,
    }

    pub(crate) enum Errand {
        Pursue {
            target: Row,
            centre: Point,
            /// That of 0.2 and before was an offset from the target.
            #[serde(default, rename = "spot", skip_serializing)]
            _spot: IgnoredAny,
            #[serde(default)]
            stand: Option<[f32; 3]>,
            #[serde(default)]
            is_screened: bool,
        },
        Flee { from: Option<Row>, source: Point, centre: Point, until: Time },
        Walk(Goal),
        Look { at: Goal, centre: Option<Point> },
        /// With a unit vector.
        Return(Goal, [f64; 2]),
        Wait,
    }

    pub(crate) struct Planner {
        /// For short searches, longer ones and the longest.
        pub queues: [RouteQueue; 3],
        pub tickets: u64,
        pub debt: u64,
    }

    pub(crate) struct RouteQueue {
        pub jobs: Vec<RouteJob>,
        /// A job's ticket, the version of the walls when its search began, and that search.
        pub started: Option<(u64, u64, Search)>,
    }

    pub(crate) struct RouteJob {
        pub row: Row,
        pub ticket: u64,
        pub request: RouteRequest,
        pub is_patient: bool,
        pub retries: u8,
    }

    pub(crate) struct RouteRequest {
        pub from: Point,
        pub to: Point,
        pub size: f32,
        pub leash: Option<(Point, f32)>,
        /// Of its two ends.
        pub heights: [f32; 2],
        pub reach: f32,
    }

    pub(crate) struct Search {
        pub jumps: Jumps,
        pub ends: Ends,
        pub steps: u32,
    }

    pub(crate) struct Ends {
        pub start: Tile,
        pub goal: Tile,
        pub exit: Option<Point>,
        pub to: Point,
    }

    pub(crate) struct Jumps {
        /// The start first. Each with its cost, the number of the node before it, and whether it is closed.
        pub nodes: Vec<(Tile, u64, u32, bool)>,
        pub goal: Tile,
    }
}
