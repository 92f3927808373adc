//! Whom the chasers of one map are after, and with whom.

use serde::{Deserialize, Serialize};

use rustc_hash::FxHashMap;
use slotmap::{SlotMap, new_key_type};

use crate::event::Reason;
use crate::geometry::Point;
use crate::ids::Row;
use crate::store::BitSet;

new_key_type! { pub(crate) struct FightId; }

/// Chasers that share one target, and sense it for one another.
#[derive(Serialize, Deserialize)]
pub(crate) struct Fight {
    pub target: Row,
    pub members: Vec<Row>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Pursuit {
    pub target: Row,
    pub fight: FightId,
    /// It has come within reach, and the target has not been twice as far since.
    pub reached: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Chaser {
    /// Whom it has spotted, and how each pair began.
    pub spotted: Vec<(Row, Reason)>,
    pub pursuit: Option<Pursuit>,
    /// Where the fight began; kept from one target to the next, and on the way back.
    pub home: Option<Point>,
    pub homing: bool,
    /// Called out of a fight to walk: it takes no target until the walk ends.
    pub obeying: bool,
    /// The host moved it, or gave it a walk, in this tick.
    pub released: bool,
    pub ordered_target: Option<Row>,
    pub lost_target: bool,
    pub no_route: bool,
    /// It answered a call from a fight that was given up meanwhile.
    pub abandoned: bool,
}

impl Chaser {
    pub fn has_spotted(&self, subject: Row) -> bool {
        self.spotted.iter().any(|&(spotted, _)| spotted == subject)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Call {
    pub target: Row,
    pub caller: Row,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Fights {
    /// Only those that have spotted someone, or are on their way home.
    pub chasers: FxHashMap<Row, Chaser>,
    pub all: SlotMap<FightId, Fight>,
    /// Chasers that have something to decide in this tick.
    pub awake: BitSet,
    /// By the helper that is to answer in the next tick.
    pub calls: FxHashMap<Row, Call>,
    /// Gave up in the latest tick, so their pairs must end in the next.
    pub gave_up: Vec<Row>,
}

impl Fights {
    pub fn target_of(&self, row: Row) -> Option<Row> {
        Some(self.chasers.get(&row)?.pursuit?.target)
    }

    pub fn is_busy(&self) -> bool {
        !(self.awake.is_empty() && self.calls.is_empty() && self.gave_up.is_empty())
    }
}
