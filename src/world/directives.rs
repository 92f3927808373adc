//! What commands and behaviour tell sight and view about single pairs.

use std::ops::Range;

use rustc_hash::FxHashMap;
use slotmap::{SlotMap, new_key_type};

use crate::event::{Reason, named_enum};
use crate::ids::Slot;

named_enum! {
    /// An override of whether one player sees one entity.
    #[derive(Default)]
    Force {
        /// No override: the usual rules decide.
        #[default]
        Auto = "auto",
        /// Visible whenever both are on one map, hidden or not.
        Show = "show",
        /// Never visible.
        Hide = "hide",
    }
}

/// An observer and a subject.
pub(crate) type Pair = (Slot, Slot);

#[derive(Clone, Copy, Default)]
pub(crate) struct Forced {
    /// As of the end of the previous tick.
    pub before: Force,
    pub now: Force,
}

new_key_type! { pub(crate) struct FightId; }

/// Chasers that share one target, and sense it for one another.
pub(crate) struct Fight {
    pub target: Slot,
    pub members: Vec<Slot>,
}

#[derive(Default)]
pub(crate) struct Directives {
    pub forced: FxHashMap<Pair, Forced>,
    /// Pairs that begin in this tick if eligible, with `Provoked` or `Help`.
    pub nudged: FxHashMap<Pair, Reason>,
    /// Those of the previous tick, kept to explain it.
    pub nudged_before: FxHashMap<Pair, Reason>,
    /// The ticks in which a monster that gave up spots nobody.
    pub blind: FxHashMap<Slot, Range<u64>>,
    /// Pairs that may not begin for want of a route, with the version of the walls that had none.
    pub shunned: FxHashMap<Pair, u64>,
    pub fights: SlotMap<FightId, Fight>,
}

impl Directives {
    #[inline]
    pub fn force(&self, pair: Pair) -> Forced {
        if self.forced.is_empty() {
            Forced::default()
        } else {
            self.forced.get(&pair).copied().unwrap_or_default()
        }
    }

    /// Now, or at the end of the previous tick.
    #[inline]
    pub fn is_forced(&self, pair: Pair) -> bool {
        !self.forced.is_empty() && self.forced.contains_key(&pair)
    }

    #[inline]
    pub fn is_blind(&self, monster: Slot, tick: u64) -> bool {
        !self.blind.is_empty() && self.blind.get(&monster).is_some_and(|ticks| ticks.contains(&tick))
    }

    #[inline]
    pub fn shuns(&self, pair: Pair) -> bool {
        !self.shunned.is_empty() && self.shunned.contains_key(&pair)
    }
}
