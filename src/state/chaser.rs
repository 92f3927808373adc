//! One chaser's life, as a state machine.
//!
//! ```text
//!   Idle, Curious --- takes a target ---> Fighting <--- takes the next ---> Between
//!      ^                                     |                              |    ^
//!      |                                  gives up          nobody is left  |    | the walk ends
//!      |                                     v                              |    |
//!      +------------ gets home ---------- Returning <-----------------------+  Obeying <-- a walk, in a fight
//! ```
//!
//! Commands only leave [news](Pending). The stance changes when chasers decide, at the end of a tick. A hold or a flight
//! is the walker's, and leaves the stance as it is.

use std::collections::{BTreeMap, BTreeSet};

use super::{Entities, Facing, FightId};
use crate::event::Reason;
use crate::geometry::{Goal, Point, within};
use crate::ids::{Row, Time};

#[derive(Clone, Copy, Default)]
pub(crate) enum Stance {
    /// At its duty.
    #[default]
    Idle,
    /// Away for a noise.
    Curious(Curiosity),
    Fighting(Pursuit),
    /// It has dropped a target, and has yet to take another or set off home. That lasts into the next tick only if it
    /// will then spot someone.
    Between,
    /// Called out of a fight to walk. It takes no target until the walk ends.
    Obeying,
    Returning(Retreat),
}

#[derive(Clone, Copy)]
pub(crate) enum Curiosity {
    Going(Goal),
    Staying(Time),
}

/// How a chaser goes home.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Retreat {
    /// It spots as usual, and takes a new target.
    Calm,
    /// It spots nobody, and evades. So does a helper that it has called.
    Evading,
    /// The same, but the rest of its fight goes on.
    DroppingOut,
}

#[derive(Clone, Copy)]
pub(crate) struct Pursuit {
    pub target: Row,
    pub fight: FightId,
    /// It has had `reached`, and no `out_of_reach` since.
    pub reached: bool,
    pub spot: Option<Spot>,
    /// Where it last sensed the target, for how many ticks that has stood there, and since when it has been searching
    /// there.
    pub last_seen: Goal,
    pub seen_standing: u8,
    pub searches_since: Option<Time>,
    /// Since when it has had no route.
    pub waits_since: Option<Time>,
    /// Since when it has been getting no nearer to having the target within reach, although it seems to have a route.
    pub stalls_since: Option<Time>,
    /// When it last called for help. None for one that was called itself.
    pub called: Option<Time>,
    /// Since when the target has been beyond its leash and out of its reach, without provoking it.
    pub beyond_since: Option<Time>,
    /// The first tick in which threat can overrule a taunt.
    pub taunted_until: Option<Time>,
}

/// Where a chaser is to stand, for its `spacing` or its `min_reach`.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub at: [f32; 3],
    /// Where the target stood when it was chosen.
    pub chosen_for: [f32; 3],
    /// There was no room within reach, so it looks again now and then.
    pub is_makeshift: bool,
}

/// How the host has overruled a chaser.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    /// It has moved it, or given it a walk outside a fight. That makes it forget its home.
    Release,
    /// A walk in a fight.
    Walk,
    /// `follow`.
    Recall,
}

/// What a chaser has yet to act on.
#[derive(Default)]
pub(crate) struct Pending {
    pub order: Option<Order>,
    pub target: Option<Row>,
    /// For how long that holds against threat.
    pub taunt_ticks: Time,
    pub lost_target: bool,
    pub no_route: bool,
    /// It answered a call from a fight that was given up meanwhile.
    pub abandoned: bool,
    /// A hold has ended.
    pub is_freed: bool,
}

#[derive(Default)]
pub(crate) struct Chaser {
    pub stance: Stance,
    /// Whom it has spotted, and why.
    pub spotted: BTreeMap<Row, Reason>,
    /// Those of them whom it leaves alone until they provoke it, or it is ordered to take them.
    pub spared: BTreeSet<Row>,
    /// Where it left its duty, and how it faced; kept from one target to the next, and on the way back.
    pub home: Option<(Goal, Facing)>,
    /// Of its leash: where the fight began, unless that was renewed or it follows someone.
    pub centre: Option<Point>,
    pub pending: Pending,
}

impl Chaser {
    pub fn has_spotted(&self, subject: Row) -> bool {
        self.spotted.contains_key(&subject)
    }

    #[inline]
    pub fn pursuit(&self) -> Option<&Pursuit> {
        match &self.stance {
            Stance::Fighting(pursuit) => Some(pursuit),
            _ => None,
        }
    }

    #[inline]
    pub fn pursuit_mut(&mut self) -> Option<&mut Pursuit> {
        match &mut self.stance {
            Stance::Fighting(pursuit) => Some(pursuit),
            _ => None,
        }
    }

    /// For one that the host has taken over. A fight that it is in ends when it next decides.
    pub fn forget_home(&mut self) {
        self.home = None;
        self.centre = None;
        if !self.is_in_a_fight() {
            self.stance = Stance::Idle;
        }
    }

    pub fn is_in_a_fight(&self) -> bool {
        matches!(self.stance, Stance::Fighting(_) | Stance::Between | Stance::Obeying)
    }

    pub fn is_evading(&self) -> bool {
        matches!(self.stance, Stance::Returning(Retreat::Evading | Retreat::DroppingOut))
    }

    pub fn is_past_leash(&self, entities: &Entities, row: Row) -> bool {
        self.centre.is_some_and(|centre| !within(entities.at(row), centre, entities.profile(row).leash))
    }

    /// Whether it would take no target on its way home. A follower takes none until it is within its leash again.
    pub fn is_out_of_the_fight(&self, entities: &Entities, row: Row) -> bool {
        self.is_evading() || matches!(self.stance, Stance::Returning(_)) && self.is_past_leash(entities, row)
    }

    /// Whether it would answer a call, or go to look at a noise.
    pub fn is_free(&self) -> bool {
        matches!(self.stance, Stance::Idle | Stance::Curious(_) | Stance::Returning(Retreat::Calm))
    }
}
