//! Chasers and their fights in a save.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::de::IgnoredAny;
use slotmap::{Key, KeyData};

use super::row_set;
use crate::error::{Result, ensure};
use crate::event::Reason;
use crate::mirror::{Mirror, mirror};
use crate::state::{
    Call, Chaser, Curiosity, Entities, Fight, FightId, Fights, Noise, Order, Pending, Pursuit, Retreat, Spot,
    Stance, Walkers,
};
use crate::stored;

mirror! {
    struct Spot { at, chosen_for, is_makeshift }
    struct Call { target, caller }
    struct Noise { at, radius, by }
}

impl Mirror for Pursuit {
    type Stored = stored::Pursuit;

    fn store(&self) -> stored::Pursuit {
        let Self {
            target,
            fight,
            reached,
            spot,
            last_seen,
            seen_standing,
            searches_since,
            waits_since,
            stalls_since,
            called,
            beyond_since,
            taunted_until,
        } = *self;
        stored::Pursuit {
            target,
            fight: fight.store(),
            reached,
            _spot: IgnoredAny,
            stand: spot.store(),
            last_seen: last_seen.store(),
            seen_standing,
            searches_since,
            waits_since,
            stalls_since,
            called,
            beyond_since,
            held_until: taunted_until,
        }
    }

    fn load(stored: stored::Pursuit) -> Self {
        Self {
            target: stored.target,
            fight: FightId::load(stored.fight),
            reached: stored.reached,
            spot: Mirror::load(stored.stand),
            last_seen: Mirror::load(stored.last_seen),
            seen_standing: stored.seen_standing,
            searches_since: stored.searches_since,
            waits_since: stored.waits_since,
            stalls_since: stored.stalls_since,
            called: stored.called,
            beyond_since: stored.beyond_since,
            taunted_until: stored.held_until,
        }
    }
}

/// A save has a field for each stance.
impl Mirror for Chaser {
    type Stored = stored::Chaser;

    fn store(&self) -> stored::Chaser {
        let Self { stance, spotted, spared, home, centre, pending } = self;
        let Pending { order, target, taunt_ticks, lost_target, no_route, abandoned, is_freed } = *pending;
        stored::Chaser {
            spotted: spotted.store(),
            spared: spared.iter().copied().collect(),
            home: home.store(),
            centre: *centre,
            pursuit: self.pursuit().map(Mirror::store),
            curiosity: match stance {
                Stance::Curious(Curiosity::Going(to)) => Some(stored::Curiosity::Going(to.store())),
                Stance::Curious(Curiosity::Staying(since)) => Some(stored::Curiosity::Staying(*since)),
                Stance::Returning(Retreat::Calm) => Some(stored::Curiosity::Returning),
                Stance::Idle
                | Stance::Fighting(_)
                | Stance::Between
                | Stance::Obeying
                | Stance::Returning(_) => None,
            },
            between: matches!(stance, Stance::Between),
            obeying: matches!(stance, Stance::Obeying),
            homing: self.is_evading(),
            dropped_out: matches!(stance, Stance::Returning(Retreat::DroppingOut)),
            released: order == Some(Order::Release),
            sent: order == Some(Order::Walk),
            recalled: order == Some(Order::Recall),
            ordered_target: target,
            taunt_ticks,
            lost_target,
            no_route,
            abandoned,
            freed: is_freed,
            _next_target: IgnoredAny,
        }
    }

    fn load(stored: stored::Chaser) -> Self {
        let stance = match (stored.pursuit, stored.curiosity) {
            (Some(pursuit), _) => Stance::Fighting(Pursuit::load(pursuit)),
            _ if stored.homing && stored.dropped_out => Stance::Returning(Retreat::DroppingOut),
            _ if stored.homing => Stance::Returning(Retreat::Evading),
            _ if stored.obeying => Stance::Obeying,
            _ if stored.between => Stance::Between,
            (_, Some(stored::Curiosity::Going(to))) => Stance::Curious(Curiosity::Going(Mirror::load(to))),
            (_, Some(stored::Curiosity::Staying(since))) => Stance::Curious(Curiosity::Staying(since)),
            (_, Some(stored::Curiosity::Returning)) => Stance::Returning(Retreat::Calm),
            (None, None) => Stance::Idle,
        };
        let orders =
            [(stored.released, Order::Release), (stored.sent, Order::Walk), (stored.recalled, Order::Recall)];
        Self {
            stance,
            spotted: Mirror::load(stored.spotted),
            spared: stored.spared.into_iter().collect(),
            home: Mirror::load(stored.home),
            centre: stored.centre,
            pending: Pending {
                order: orders.into_iter().find(|(is_given, _)| *is_given).map(|(_, order)| order),
                target: stored.ordered_target,
                taunt_ticks: stored.taunt_ticks,
                lost_target: stored.lost_target,
                no_route: stored.no_route,
                abandoned: stored.abandoned,
                is_freed: stored.freed,
            },
        }
    }
}

/// Only the reasons for which a monster spots someone are saved.
impl Mirror for Reason {
    type Stored = stored::Cause;

    fn store(&self) -> stored::Cause {
        match self {
            Self::Provoked => stored::Cause::Provoked,
            Self::Help => stored::Cause::Help,
            Self::Ordered => stored::Cause::Ordered,
            _ => stored::Cause::Sight,
        }
    }

    fn load(stored: stored::Cause) -> Self {
        match stored {
            stored::Cause::Provoked => Self::Provoked,
            stored::Cause::Help => Self::Help,
            stored::Cause::Ordered => Self::Ordered,
            stored::Cause::Sight => Self::Sight,
        }
    }
}

/// Tells fights apart, and no more: [`Fights`] numbers them afresh in both directions.
impl Mirror for FightId {
    type Stored = u32;

    fn store(&self) -> u32 {
        self.data().as_ffi() as u32
    }

    fn load(stored: u32) -> Self {
        KeyData::from_ffi(stored.into()).into()
    }
}

impl Fights {
    pub(super) fn store(&self) -> stored::Fights {
        // The members of a fight follow from their pursuits. Who turned away matters only to the index.
        let Self {
            chasers,
            all: _,
            fighting: _,
            ordered: _,
            awake,
            calls,
            noises,
            last_calls,
            turned_away: _,
        } = self;
        let mut chasers = Vec::from_iter(chasers.iter().map(|(row, chaser)| (row, chaser.store())));
        let mut numbers = FxHashMap::default();
        for pursuit in chasers.iter_mut().filter_map(|(_, chaser)| chaser.pursuit.as_mut()) {
            let next = numbers.len() as u32;
            pursuit.fight = *numbers.entry(pursuit.fight).or_insert(next);
        }
        stored::Fights {
            chasers,
            awake: awake.iter().collect(),
            calls: calls.store(),
            noises: noises.store(),
            last_calls: last_calls.store(),
        }
    }

    pub(super) fn load(stored: stored::Fights, entities: &Entities, walkers: &Walkers) -> Result<Self> {
        let mut fights = Self {
            awake: row_set(&stored.awake, |row| row < entities.rows(), "the fights")?,
            calls: Mirror::load(stored.calls),
            noises: Mirror::load(stored.noises),
            last_calls: Mirror::load(stored.last_calls),
            ..Self::default()
        };
        let mut ids = FxHashMap::default();
        for (row, chaser) in stored.chasers {
            ensure(entities.is_taken(row) && fights.chasers.get(row).is_none(), "the fights")?;
            let mut chaser = Chaser::load(chaser);
            // Saves of 0.2 and before left this for the coming tick. One that was sent to flee since has a new home.
            if chaser.pending.order == Some(Order::Release) && !walkers.is_fleeing(row) {
                chaser.forget_home();
            }
            if let Some(Pursuit { target, fight, .. }) = chaser.pursuit_mut() {
                let start = || fights.all.insert(Fight { target: *target, members: BTreeSet::new() });
                *fight = *ids.entry(*fight).or_insert_with(start);
                ensure(fights.all[*fight].target == *target, "the fights")?;
                fights.all[*fight].members.insert(row);
                fights.fighting.insert(row);
            }
            if chaser.pending.target.is_some() {
                fights.ordered.push(row);
            }
            *fights.chasers.entry(row) = chaser;
        }
        Ok(fights)
    }
}
