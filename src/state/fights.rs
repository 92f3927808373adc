//! Whom the chasers of one map are after, and with whom.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use slotmap::{SlotMap, new_key_type};

use super::Facing;
use crate::event::Reason;
use crate::geometry::{Goal, Point};
use crate::ids::{Row, Time};
use crate::store::BitSet;

new_key_type! { pub(crate) struct FightId; }

/// Chasers that share one target, and sense it for one another.
pub(crate) struct Fight {
    pub target: Row,
    pub members: BTreeSet<Row>,
}

#[derive(Clone, Copy)]
pub(crate) struct Pursuit {
    pub target: Row,
    pub fight: FightId,
    /// It has come within reach, and the target has not been twice as far since.
    pub reached: bool,
    /// Where it is to stand, from the target, if it keeps its distance from others.
    pub spot: Option<Point>,
    /// Where it last sensed the target, and since when it has been searching there.
    pub last_seen: Goal,
    pub searches_since: Option<Time>,
    /// Since when it has had no route.
    pub waits_since: Option<Time>,
    /// When it last called for help. None for one that was called itself.
    pub called: Option<Time>,
    /// Since when the target has been beyond its leash and out of its reach, without provoking it.
    pub beyond_since: Option<Time>,
    /// The first tick in which threat can overrule a taunt.
    pub held_until: Option<Time>,
}

/// An idle chaser's way to a noise and back.
#[derive(Clone, Copy)]
pub(crate) enum Curiosity {
    Going(Goal),
    Staying(Time),
    Returning,
}

#[derive(Default)]
pub(crate) struct Chaser {
    /// Whom it has spotted, and how each pair began.
    pub spotted: BTreeMap<Row, Reason>,
    pub pursuit: Option<Pursuit>,
    /// Where it left its duty, and how it faced; kept from one target to the next, and on the way back.
    pub home: Option<(Goal, Facing)>,
    /// Of its leash: where the fight began, unless that was renewed.
    pub centre: Option<Point>,
    pub curiosity: Option<Curiosity>,
    pub homing: bool,
    /// Called out of a fight to walk: it takes no target until the walk ends.
    pub obeying: bool,
    /// The host moved it, or gave it a walk, in this tick.
    pub released: bool,
    pub ordered_target: Option<Row>,
    /// For how long that holds against threat.
    pub taunt_ticks: Time,

    pub lost_target: bool,
    pub no_route: bool,
    /// It is going home, and the rest of its fight is not.
    pub dropped_out: bool,
    /// It answered a call from a fight that was given up meanwhile.
    pub abandoned: bool,
}

impl Chaser {
    pub fn has_spotted(&self, subject: Row) -> bool {
        self.spotted.contains_key(&subject)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub target: Row,
    pub caller: Row,
}

#[derive(Clone, Copy)]
pub(crate) struct Noise {
    pub at: [f32; 3],
    pub radius: f32,
    pub by: Option<Row>,
}

#[derive(Default)]
pub(crate) struct Fights {
    /// Only those that have spotted someone, or are away from their duty.
    pub chasers: FxHashMap<Row, Chaser>,
    pub all: SlotMap<FightId, Fight>,
    /// Chasers that have something to decide in this tick.
    pub awake: BitSet,
    /// By the helper that is to answer in the next tick.
    pub calls: FxHashMap<Row, Call>,
    /// Of those that were provoked and removed in this tick.
    pub last_calls: Vec<Call>,
    /// Made in this tick.
    pub noises: Vec<Noise>,
    /// Gave up in the latest tick, so their pairs must end in the next.
    pub gave_up: Vec<Row>,
}

impl Fights {
    pub fn pursuit_of(&self, row: Row) -> Option<&Pursuit> {
        self.chasers.get(&row)?.pursuit.as_ref()
    }

    pub fn target_of(&self, row: Row) -> Option<Row> {
        Some(self.pursuit_of(row)?.target)
    }

    pub fn is_busy(&self) -> bool {
        !(self.awake.is_empty() && self.calls.is_empty() && self.gave_up.is_empty())
    }
}
