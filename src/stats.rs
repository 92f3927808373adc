//! What a tick cost, as plain data.

use std::time::Duration;

/// How long the phases of one tick took.
///
/// Each phase is summed over all threads. From `commands` to `behaviour`, but for `marking`, they add up to `work`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timings {
    /// The whole tick by the clock, less `verify`.
    pub total: Duration,
    /// What all the threads did together.
    pub work: Duration,
    /// The longest run of steps in which each had to wait for the one before. No number of threads makes the tick
    /// shorter than this.
    pub chain: Duration,
    /// Applying the batches of a [started](crate::Engine::start) engine; and calls of
    /// [`move_many`](crate::Engine::move_many) with 64 moves or more.
    pub commands: Duration,
    /// Paths, wandering, chasing and route searches.
    pub movement: Duration,
    /// Snapshots, and the lists and index behind their queries.
    pub publish: Duration,
    /// Regrouping monsters, marking intruders and confirming them.
    pub sight: Duration,
    /// The map manager's position check, which is a part of `sight`.
    pub marking: Duration,
    /// Zone and radius view.
    pub view: Duration,
    /// What chasers decide.
    pub behaviour: Duration,
    /// The all-pairs reference, when it is on.
    pub verify: Duration,
}

/// The size of the world and of the engine's work, at the end of one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Living players.
    pub players: u64,
    /// Living monsters.
    pub monsters: u64,
    /// Living objects.
    pub objects: u64,
    /// Pairs of a monster and someone it has spotted or suspects, or of a trigger and someone inside.
    pub sight_pairs: u64,
    /// Pairs of a player and something its client knows.
    pub view_pairs: u64,
    /// Sight and view pairs looked at in this tick, at most `pairs_possible`.
    pub pairs_tested: u64,
    /// Pairs of a monster or trigger and a player, and viewer and entity pairs, that share a map.
    pub pairs_possible: u64,
    /// Monster groups, each with one cell.
    pub groups: u64,
    /// Live intruder marks in all cells.
    pub marks: u64,
    /// Stale marks not yet pruned.
    pub stale_marks: u64,
    /// Pairs under [`force`](crate::Engine::force).
    pub forced_pairs: u64,
    /// Entity slots, in use or free: the most entities there have been at once.
    pub slots: u64,
    /// What route searches took of the maps' [`route_budget`](crate::MapDef::route_budget) in this tick.
    pub route_steps: u64,
    /// Walkers that stand and wait for a route.
    pub route_backlog: u64,
    /// Wanderers that [rest](crate::MapDef::wake_radius) for want of company.
    pub resting: u64,
    /// Strolls that began in this tick.
    pub strolls: u64,
    /// Beats that a [started](crate::Engine::start) engine has so far begun late.
    pub overruns: u64,
}

impl Timings {
    /// Takes in the phases of one thread.
    pub(crate) fn add(&mut self, other: Self) {
        macro_rules! add {
            ($($field:ident)*) => { $(self.$field += other.$field;)* };
        }
        add!(movement publish sight marking view behaviour);
        self.chain = self.chain.max(other.chain);
    }

    pub(crate) fn phases(&self) -> Duration {
        self.commands + self.movement + self.publish + self.sight + self.view + self.behaviour
    }
}

impl Counters {
    /// For the counters that are sums over the maps: takes one map's `new` share in place of its `old`.
    pub(crate) fn replace_share(&mut self, old: &Self, new: &Self) {
        macro_rules! replace {
            ($($field:ident)*) => { $(self.$field = self.$field - old.$field + new.$field;)* };
        }
        replace!(players monsters objects sight_pairs view_pairs pairs_possible groups marks stale_marks resting);
    }
}
