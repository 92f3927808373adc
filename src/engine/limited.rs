//! What the replay page needs of the latest tick besides its events. Not part of the API.

use rustc_hash::FxHashMap;

use super::Engine;
use crate::error::Result;
use crate::event::{EntityKind, EntityRef};
use crate::explain::{LatestView, is_spotted};
use crate::ids::{MapId, Row};
use crate::rules::sight_limit;
use crate::state::Sighting;

/// An observer that is at one of its limits.
#[doc(hidden)]
#[derive(Debug)]
pub struct Limited {
    pub observer: EntityRef,
    /// Those that only its view limit or sight limit keeps from it, and those whose creates wait; the nearest first.
    /// None, if there was no work left to find them.
    pub left_out: Option<[Vec<EntityRef>; 2]>,
}

impl Engine {
    /// Each observer takes as much of `work` as its map has entities.
    #[doc(hidden)]
    #[inline]
    pub fn limited(&self, map: MapId, work: &mut usize) -> Result<Vec<Limited>> {
        let latest = self.ticker.publisher.reader.latest_tick();
        let slot = self.world.map_slot(map)?;
        let rewound = self.rewound(slot, &latest)?;
        let world = rewound.as_ref().unwrap_or(&self.world);
        let map = world.map(slot);
        let entities = &map.entities;
        let name = |row| entities.entity_ref(row, world.engine);
        let creates =
            FxHashMap::from_iter(latest.views().map(|batch| (batch.viewer().id, batch.appeared().len())));
        let mut sightings = FxHashMap::<Row, u32>::default();
        for &(observer, _) in map.sightings.keys() {
            *sightings.entry(observer).or_default() += 1;
        }
        let chasers = self.ticker.latest_chasers(world, slot);
        let mut limited = Vec::new();
        for row in entities.present() {
            let is_player = entities.body(row).kind == EntityKind::Player;
            let is_at_a_limit = if is_player {
                LatestView::is_at_a_limit(map, row, creates.get(&name(row).id).copied().unwrap_or(0))
            } else {
                sightings.get(&row).is_some_and(|&count| count >= sight_limit(map, row))
            };
            if !is_at_a_limit {
                continue;
            }
            let Some(work_left) = work.checked_sub(entities.rows() as usize) else {
                limited.push(Limited { observer: name(row), left_out: None });
                continue;
            };
            *work = work_left;
            let left_out = if is_player {
                LatestView::new((world, slot), row, &latest, &chasers).left_out()
            } else {
                self.ticker.with_latest_sight(world, slot, row, |sight, before| {
                    let is_crowded_out = |&subject: &Row| {
                        !map.sightings.contains_key(&(row, subject))
                            && is_spotted(sight.judge((row, subject), before(subject), &mut ()).record)
                    };
                    [entities.present().filter(is_crowded_out).collect(), Vec::new()]
                })
            };
            let nearest_first = |mut subjects: Vec<Row>| {
                // The bits of a number that is not negative sort as it does.
                subjects.sort_by_key(|&subject| entities.squared_apart((row, subject)).to_bits());
                subjects.into_iter().map(name).collect()
            };
            limited.push(Limited { observer: name(row), left_out: Some(left_out.map(nearest_first)) });
        }
        Ok(limited)
    }

    /// Each monster that suspects someone, with that one.
    #[doc(hidden)]
    #[inline]
    pub fn suspicions(&self) -> Vec<[EntityRef; 2]> {
        let mut suspicions = Vec::new();
        for (_, map) in self.world.maps() {
            for (&(monster, subject), sighting) in &map.sightings {
                if matches!(sighting, Sighting::Suspected(_)) {
                    suspicions
                        .push([monster, subject].map(|row| map.entities.entity_ref(row, self.world.engine)));
                }
            }
        }
        suspicions
    }
}
