//! What is decided of one pair: plain functions of two entities and the pair's record.
//!
//! The indexes choose whom to ask, and `explain` asks with a [`Trace`] that listens. For a plain pair, view's vector
//! code works out the same distance and layers itself; the reference holds the two to one answer.

mod bounds;
mod rank;
mod reach;

pub(crate) mod rest;
mod sight;
mod team;
mod trigger;
mod view;
mod viewpoint;

pub(crate) use bounds::{Bounds, sight_bounds, vertical_reach};
pub(crate) use rank::{Cutoff, FREE_CHILDREN, Rank, Tier};
pub(crate) use reach::{Chase, is_too_steep, reach_of};
pub(crate) use rest::{Disc, disc_of_looker, disc_of_wanderer, may_rest, reach_of_looker, usual_reach};
pub(crate) use sight::{Fighting, Gap, Sight, Verdict, sight_limit};
pub(crate) use team::{Glimpse, Team};
pub(crate) use view::{Grounds, Linger, Viewer, list_forces, reach_of_attacker, view_radius};
pub(crate) use viewpoint::{Look, Viewpoint, is_in_view};

use crate::event::Reason;
use crate::ids::{Row, Time};
use crate::state::{Appearance, Force};

/// A distance that a rule compares, by the setting it comes from.
#[derive(Clone, Copy)]
pub(crate) enum Reach {
    Radius,
    NearRadius,
    AfterStealth,
    OuterRadius,
    ViewRadius,
    VisibleFrom,
    VisibleWithin,
    TriggerRadius,
}

/// One question that a rule asks, with the numbers it works out.
#[derive(Clone, Copy)]
pub(crate) enum Question {
    Layers,
    Unhidden,
    WatchedFor,
    Heeds,
    Unshunned,
    Unengrossed,
    Nudged(Reason),
    Within { reach: Reach, squared: f32, radius: f32 },
    InCone,
    Clear,
    PastGrace { age: Time },
    AllySenses,
    Remembers { unsensed: Time },
    HasView,
    Forced(Force),
    Neighbours,
    Requires,
    Unforgotten,
    Levels { radius: f32 },
    Vertical { apart: f32, most: f32 },
    HostAllows,
    Noticed { due: Time },
    Searches { searched: Option<Time> },
    InPolygon,
    PassedThrough,
    Family,
    Teammate,
    SeenFrom(Row),
    EligibleForMember,
    HasEyes,
    Attacks,
    Brought,
    SideShows,
    Lingers { ticks_left: Time },
}

pub(crate) trait Trace {
    /// Whether to go on asking once the answer is settled.
    const THOROUGH: bool;

    /// Returns `holds`.
    fn note(&mut self, question: Question, holds: bool) -> bool;

    #[inline(always)]
    fn within(&mut self, reach: Reach, squared: f32, radius: f32) -> bool {
        self.note(Question::Within { reach, squared, radius }, squared <= radius * radius)
    }

    #[inline(always)]
    fn vertical(&mut self, dz: f32, most: Option<f32>) -> bool {
        most.is_none_or(|most| self.note(Question::Vertical { apart: dz.abs(), most }, dz.abs() <= most))
    }
}

impl Trace for () {
    const THOROUGH: bool = false;

    #[inline(always)]
    fn note(&mut self, _: Question, holds: bool) -> bool {
        holds
    }
}

/// Whether all hold. Only a thorough trace hears of those after the first that does not.
macro_rules! all {
    ($trace:ty: $($condition:expr),+ $(,)?) => {
        if <$trace>::THOROUGH { $($condition)&+ } else { $($condition)&&+ }
    };
}
use all;

/// For an observer that sees these layers.
#[inline(always)]
fn is_eligible_on<T: Trace>(looks_at: u64, subject: &Appearance, is_unhidden: bool, trace: &mut T) -> bool {
    trace.note(Question::Layers, looks_at & subject.layers != 0)
        & (subject.requires == 0 || trace.note(Question::Requires, subject.requires & !looks_at == 0))
        & (is_unhidden || trace.note(Question::Unhidden, !subject.hidden))
}
