//! The lists behind a snapshot's queries, kept up from the events for hosts that ask for them.

use smallvec::SmallVec;

use super::pairs::{PairLists, PairLog};
use crate::each::Each;
use crate::event::{AlertKind, EntityKind, PackedAlert};
use crate::geometry::{Point, Square, floor};
use crate::ids::{Pair, Row};
use crate::scatter::GOLDEN_64;
use crate::settings::ViewMode;
use crate::state::{Map, Sighting, subject_of};
use crate::store::{BitSet, Paged};

/// Sorted lists of rows, by key.
#[derive(Clone, Default)]
pub(super) struct Lists(Paged<SmallVec<[Row; 4]>>);

impl Lists {
    #[inline(always)]
    pub fn get(&self, key: u32) -> &[Row] {
        self.0.get(key).map_or(&[], |list| list)
    }

    /// Adds a row to a list, or takes it out, once the list is [settled](Self::settle).
    #[inline(always)]
    pub fn push(&mut self, key: u32, row: Row) {
        self.0.entry(key).push(row);
    }

    /// Sorts a list, and keeps the rows that are in it an odd number of times.
    pub fn settle(&mut self, key: u32) {
        let list = self.0.entry(key);
        let mut kept = 0;
        list.sort_unstable();
        for index in 0..list.len() {
            let is_twin = kept > 0 && list[kept - 1] == list[index];
            list[kept] = list[index];
            kept = if is_twin { kept - 1 } else { kept + 1 };
        }
        list.truncate(kept);
        if list.capacity() > 8 * kept + 64 {
            list.shrink_to_fit();
        }
    }

    pub fn clear(&mut self) {
        for list in self.0.values_mut() {
            list.clear();
        }
    }

    /// Empties a list to be written again, and gives back what a crowd made it take.
    #[inline]
    fn rewrite(&mut self, key: u32, len: usize) -> &mut SmallVec<[Row; 4]> {
        let list = self.0.entry(key);
        if list.capacity() > 8 * len + 64 {
            *list = SmallVec::new();
        }
        list.clear();
        list
    }
}

/// How entities are dealt into buckets.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Buckets {
    pub side: f32,
    /// A power of two.
    count: u32,
}

impl Buckets {
    #[inline]
    pub fn square(&self, point: Point) -> Square {
        point.each(|along| floor(f64::from(along) / f64::from(self.side)))
    }

    #[inline]
    pub fn of(&self, [x, y]: Square) -> u32 {
        ((u64::from(y as u32).wrapping_mul(GOLDEN_64) >> 32) as u32).wrapping_add(x as u32) & (self.count - 1)
    }
}

/// One map's lists, as a snapshot holds them.
#[derive(Default)]
pub(super) struct MapLists {
    pub view_of: PairLists<false>,
    pub viewers_of: PairLists<true>,
    pub spotted_by: PairLists<false>,
    /// Entities by a hash of their square.
    pub by_bucket: Lists,
    pub buckets: Buckets,
}

/// One map's lists, as the heartbeat keeps them up.
#[derive(Default)]
pub(super) struct LiveLists {
    views: PairLog,
    sightings: PairLog,
    by_bucket: Lists,
    /// The buckets that changed in this tick.
    pub changed: BitSet,
    buckets: Buckets,
    bucket_of: Paged<Option<u32>>,
}

impl LiveLists {
    /// Returns whether any began or ended.
    pub fn follow_pairs<'a>(
        &mut self,
        map: &Map,
        views: impl Iterator<Item = &'a [Pair]>,
        packed_alerts: &[PackedAlert],
    ) -> bool {
        use AlertKind::{Entered, Exited, Lost, Spotted};
        let players = map.entities.present().filter(|&row| map.entities.body(row).kind == EntityKind::Player);
        let alerts = packed_alerts.iter().filter(|it| matches!(it.kind(), Spotted | Lost | Entered | Exited));
        let spotted = map.sightings.iter().filter(|(_, record)| !matches!(record, Sighting::Suspected(_)));
        let views_changed = self.views.follow(
            map.known.pairs() as usize + map.entities.rows() as usize / 4,
            |log| {
                for pairs in views {
                    log.extend_from_slice(pairs);
                }
            },
            |log| {
                for row in players {
                    map.known.visit(row, |entry| log.push((row, subject_of(entry))));
                }
            },
        );
        let sightings_changed = self.sightings.follow(
            map.sightings.len(),
            |log| log.extend(alerts.filter_map(|it| Some((it.observer(), it.subject()?)))),
            |log| log.extend(spotted.map(|(&pair, _)| pair)),
        );
        views_changed || sightings_changed
    }

    /// The squares are fitted anew whenever the map has doubled. They decide the order of answers, so they
    /// follow from nothing that a save leaves out.
    pub fn follow_moves(&mut self, map: &Map) {
        let entities = &map.entities;
        let count = (map.entities.rows() / 2).next_power_of_two();
        self.changed.clear();
        if count > self.buckets.count {
            let def = &map.def;
            let even = (4.0 * map.def.size[0] * map.def.size[1] / count as f32).sqrt();
            // Entities gather, so on a wide map the view distance says more than the area.
            let view = if def.view == ViewMode::Off { even } else { def.zone_size.max(def.view_radius) };
            let side = def.piece_size.map_or(even.min(2.0 * view), |piece| piece / 2.0);
            self.buckets = Buckets { side: side.max(1.0 / 32.0), count };
            for row in 0..entities.rows() {
                self.refile(map, row);
            }
        } else {
            for row in entities.places.moved().iter().chain(entities.edited().iter()) {
                self.refile(map, row);
            }
        }
        for key in self.changed.iter() {
            self.by_bucket.settle(key);
        }
    }

    #[inline]
    fn refile(&mut self, Map { entities, .. }: &Map, row: Row) {
        let new = entities.is_here(row).then(|| self.buckets.of(self.buckets.square(entities.at(row))));
        let old = std::mem::replace(self.bucket_of.entry(row), new);
        if old != new {
            for key in old.into_iter().chain(new) {
                self.by_bucket.push(key, row);
                self.changed.insert(key);
            }
        }
    }

    /// Brings a snapshot's copy up to date: the buckets that are `stale` in it, or else all.
    pub fn write(&self, copy: &mut MapLists, stale: Option<&[BitSet; 1]>) {
        copy.view_of.point_to(&self.views);
        copy.viewers_of.point_to(&self.views);
        copy.spotted_by.point_to(&self.sightings);
        copy.buckets = self.buckets;
        let from = &self.by_bucket;
        let to = &mut copy.by_bucket;
        let Some([stale]) = stale else { return to.clone_from(from) };
        for key in stale.iter() {
            to.rewrite(key, from.get(key).len()).extend_from_slice(from.get(key));
        }
    }
}
