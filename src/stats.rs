//! What a tick cost, as plain data.

use std::time::Duration;

/// How long the phases of one tick took.
///
/// All but `marking` are spent on the heartbeat thread and add up to `total`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timings {
    /// The whole tick, less `verify`.
    pub total: Duration,
    /// Applying the batches of a [started](crate::Engine::start) engine. In a host's own loop, zero.
    pub commands: Duration,
    /// Paths, wandering, chasing and route searches.
    pub movement: Duration,
    /// Snapshots, and the lists and index behind their queries.
    pub publish: Duration,
    /// Regrouping monsters, waiting for their marks and confirming them.
    pub sight: Duration,
    /// The map manager's position check. On one thread it is a part of `sight`.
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
    /// Tiles that route searches expanded in this tick.
    pub route_steps: u64,
    /// Walkers that stand and wait for a route.
    pub route_backlog: u64,
    /// Beats that a [started](crate::Engine::start) engine has so far begun late.
    pub overruns: u64,
}

impl Counters {
    /// For the counters that are sums over the maps: takes one map's `new` share in place of its `old`.
    pub(crate) fn replace_share(&mut self, old: &Self, new: &Self) {
        macro_rules! replace {
            ($($field:ident)*) => { $(self.$field = self.$field - old.$field + new.$field;)* };
        }
        replace!(players monsters objects sight_pairs view_pairs pairs_possible groups marks stale_marks);
    }
}
