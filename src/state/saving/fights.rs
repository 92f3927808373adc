//! Chasers and their fights in a save.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use slotmap::{Key, KeyData};

use super::row_set;
use crate::error::{Result, ensure};
use crate::event::Reason;
use crate::mirror::{Mirror, mirror};
use crate::state::{Call, Chaser, Curiosity, Entities, Fight, FightId, Fights, Noise, Pursuit};
use crate::stored;

mirror! {
    struct Chaser {
        spotted, pursuit, home, centre, curiosity, homing, obeying, released, ordered_target,
        lost_target, no_route, dropped_out, abandoned, taunt_ticks; _next_target
    }
    struct Pursuit { target, fight, reached, spot, last_seen, searches_since, waits_since, called, beyond_since, held_until }
    enum Curiosity { Going(to), Staying(since), Returning }
    struct Call { target, caller }
    struct Noise { at, radius, by }
}

/// Only the reasons for which a monster spots someone are saved.
impl Mirror for Reason {
    type Stored = stored::Cause;

    fn store(&self) -> stored::Cause {
        match self {
            Self::Provoked => stored::Cause::Provoked,
            Self::Help => stored::Cause::Help,
            _ => stored::Cause::Sight,
        }
    }

    fn load(stored: stored::Cause) -> Self {
        match stored {
            stored::Cause::Provoked => Self::Provoked,
            stored::Cause::Help => Self::Help,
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
        // The members of a fight follow from their pursuits. Who gave up matters only to the index.
        let Self { chasers, all: _, awake, calls, noises, last_calls, gave_up: _ } = self;
        let mut chasers = chasers.store();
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

    pub(super) fn load(stored: stored::Fights, entities: &Entities) -> Result<Self> {
        let mut fights = Self {
            chasers: Mirror::load(stored.chasers),
            awake: row_set(&stored.awake, |row| row < entities.rows(), "the fights")?,
            calls: Mirror::load(stored.calls),
            noises: Mirror::load(stored.noises),
            last_calls: Mirror::load(stored.last_calls),
            ..Self::default()
        };
        let mut ids = FxHashMap::default();
        for (&row, Pursuit { target, fight, .. }) in
            fights.chasers.iter_mut().filter_map(|(row, chaser)| Some((row, chaser.pursuit.as_mut()?)))
        {
            let start = || fights.all.insert(Fight { target: *target, members: BTreeSet::new() });
            *fight = *ids.entry(*fight).or_insert_with(start);
            ensure(fights.all[*fight].target == *target, "the fights")?;
            fights.all[*fight].members.insert(row);
        }
        Ok(fights)
    }
}
