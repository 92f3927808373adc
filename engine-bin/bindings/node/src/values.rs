//! Whole numbers, ids and words, checked as they come from JavaScript.

use ninegrid::{Engine, EntityId, MapId};

use crate::failure::{Failure, Outcome, invalid};
use crate::ids::{entity_bits, map_bits};

const LARGEST_WHOLE: u64 = (1 << 53) - 1;

pub fn whole(name: &str, number: f64) -> Outcome<u64> {
    match number as u64 {
        whole if whole as f64 == number && whole <= LARGEST_WHOLE => Ok(whole),
        _ => Err(invalid(format!("{name} must be a whole number from 0 to 2^53 - 1, not {number}"))),
    }
}

/// A save from another language may have a tag that no number holds exactly.
#[inline]
pub fn exactly(whole: u64) -> f64 {
    if whole <= LARGEST_WHOLE { whole as i64 as f64 } else { f64::NAN }
}

/// A number that is given for an entity or a map.
#[derive(Clone, Copy)]
pub struct Id(pub f64);

impl Id {
    #[inline]
    pub fn entity(self, engine: &Engine) -> Outcome<EntityId> {
        Ok(engine.entity_id(entity_bits(self.0).ok_or_else(|| self.refusal())?))
    }

    pub fn map(self, engine: &Engine) -> Outcome<MapId> {
        Ok(engine.map_id(map_bits(self.0).ok_or_else(|| self.refusal())?))
    }

    #[cold]
    fn refusal(self) -> Failure {
        invalid(format!("{} is not an id", self.0))
    }
}

pub fn choose<T: Copy>(what: &str, word: &str, all: &[T], name: fn(T) -> &'static str) -> Outcome<T> {
    all.iter().copied().find(|&it| name(it) == word).ok_or_else(|| {
        invalid(format!("{what} is one of {:?}, not {word:?}", Vec::from_iter(all.iter().copied().map(name))))
    })
}
