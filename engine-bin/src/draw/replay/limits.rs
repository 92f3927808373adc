//! Whom each observer goes without, for a limit.

use std::collections::BTreeMap;

use ninegrid::{Engine, MapId, Result};
use serde::Serialize;

use super::timeline::Moment;

/// How many pairs are looked at in one tick. Observers that this does not get to are listed as not known.
const WORK_A_TICK: usize = 400_000;
/// So many of those left out are named, until the names have taken so many numbers. After that they are only counted.
const MOST_NAMED: usize = 12;
const MOST_NUMBERS: usize = 1_500_000;

/// How many there are, or -1 if that is not known; and then the indexes of the nearest.
type LeftOut = Vec<i32>;

/// First and last moment, those in a crowd, and those whose creates wait.
#[derive(Serialize)]
struct Row(Moment, Moment, LeftOut, LeftOut);

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    /// By observer.
    left_out: BTreeMap<u32, Vec<Row>>,
    #[serde(skip)]
    numbers: usize,
}

impl Limits {
    /// Returns how many numbers were added.
    pub fn record(
        &mut self,
        now: Moment,
        engine: &Engine,
        maps: impl Iterator<Item = MapId>,
        index_of: impl Fn(u64) -> Option<u32>,
    ) -> Result<usize> {
        let before = self.numbers;
        let most_named = if self.numbers < MOST_NUMBERS { MOST_NAMED } else { 0 };
        let list = |subjects: Vec<ninegrid::EntityRef>| {
            let nearest = subjects.iter().take(most_named).filter_map(|subject| index_of(subject.tag()));
            let mut list = vec![subjects.len() as i32];
            list.extend(nearest.map(|index| index as i32));
            // In an order that seldom changes.
            list[1..].sort_unstable();
            list
        };
        let mut work = WORK_A_TICK;
        for map in maps {
            for limited in engine.limited(map, &mut work)? {
                let Some(observer) = index_of(limited.observer.tag()) else { continue };
                let [crowded, waiting] = match limited.left_out {
                    Some(lists) => lists.map(list),
                    None => [vec![-1], vec![-1]],
                };
                let rows = self.left_out.entry(observer).or_default();
                match rows.last_mut() {
                    Some(row) if row.1 + 1 == now && row.2 == crowded && row.3 == waiting => row.1 = now,
                    _ => {
                        self.numbers += 2 + crowded.len() + waiting.len();
                        rows.push(Row(now, now, crowded, waiting));
                    }
                }
            }
        }
        Ok(self.numbers - before)
    }
}
