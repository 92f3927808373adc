//! The carvings that a level keeps, by their walls. Maps with the same doors shut share one.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::sync::Arc;

use ninegrid::RouteQuery;
use parking_lot::Mutex;
use rustc_hash::{FxHashSet, FxHasher};

use crate::carving::holes;
use crate::navmesh::Navmesh;
use crate::walkable::Carving;

/// How many bytes are kept at first, and at most. The room grows whenever a carving that was dropped is wanted again, so
/// doors that keep changing fill little of it, and maps that take turns get what they need.
const FIRST_ROOM: usize = 16 << 20;
const MOST_ROOM: usize = 512 << 20;
/// How many of those that were dropped are remembered.
const MOST_DROPPED: usize = 1 << 14;

struct Entry {
    areas: Box<[[f32; 4]]>,
    heights: Box<[[f32; 2]]>,
    carving: Arc<Carving>,
}

impl Entry {
    fn bytes(&self) -> usize {
        size_of::<Carving>() + size_of_val(&*self.areas) + size_of_val(&*self.heights) + self.carving.bytes()
    }
}

#[derive(Default)]
struct Kept {
    entries: BTreeMap<u64, Entry>,
    bytes: usize,
    added_room: usize,
    dropped: FxHashSet<u64>,
}

impl Kept {
    fn insert(&mut self, hash: u64, entry: Entry) {
        if self.dropped.remove(&hash) {
            self.added_room = (self.added_room + entry.bytes()).min(MOST_ROOM - FIRST_ROOM);
        }
        self.bytes += entry.bytes();
        self.bytes -= self.entries.remove(&hash).map_or(0, |old| old.bytes());
        // The next by its hash is as good as one by chance. Dropping the oldest would miss every time, for maps that take
        // turns.
        while self.bytes > FIRST_ROOM + self.added_room
            && let Some((&next, _)) = self.entries.range(hash..).next().or(self.entries.first_key_value())
        {
            self.bytes -= self.entries.remove(&next).map_or(0, |old| old.bytes());
            if self.dropped.len() == MOST_DROPPED {
                self.dropped.clear();
            }
            self.dropped.insert(next);
        }
        self.entries.insert(hash, entry);
    }
}

#[derive(Default)]
pub(crate) struct Carvings(Mutex<Kept>);

impl Carvings {
    /// Nothing if the query has no walls.
    pub fn around(&self, navmesh: &Navmesh, query: &RouteQuery) -> Option<Arc<Carving>> {
        let RouteQuery { walls: areas, wall_heights: heights, .. } = *query;
        if areas.is_empty() {
            return None;
        }
        let mut hasher = FxHasher::default();
        for &[a, b] in areas.as_flattened().as_chunks().0.iter().chain(heights) {
            hasher.write_u64(u64::from(a.to_bits()) << 32 | u64::from(b.to_bits()));
        }
        let hash = hasher.finish();
        if let Some(entry) = self.0.lock().entries.get(&hash)
            && *entry.areas == *areas
            && *entry.heights == *heights
        {
            return Some(entry.carving.clone());
        }

        let carving = Arc::new(Carving::new(navmesh, holes(query)));
        let entry = Entry { areas: areas.into(), heights: heights.into(), carving: carving.clone() };
        self.0.lock().insert(hash, entry);
        Some(carving)
    }
}

#[cfg(test)]
mod tests {
    use ninegrid::Up;

    use super::*;
    use crate::{Agent, Level, Mesh};

    /// Asks for each in turn, and returns how many were not there. Each takes a little over a mebibyte.
    fn misses(kept: &mut Kept, hashes: std::ops::Range<u64>) -> usize {
        let floor = Mesh::new([[[0.0; 3], [9.0, 0.0, 0.0], [0.0, 9.0, 0.0]]], Up::Z).unwrap();
        let level = Level::from_faces(&floor, None, Agent::default()).unwrap();
        let carving = Arc::new(Carving::new(&level.navmesh, std::iter::empty()));
        let mut misses = 0;
        for hash in hashes {
            if !kept.entries.contains_key(&hash) {
                misses += 1;
                let areas = vec![[0.0; 4]; 1 << 16].into();
                kept.insert(hash, Entry { areas, heights: [].into(), carving: carving.clone() });
            }
        }
        misses
    }

    #[test]
    fn the_room_grows_only_for_what_is_wanted_again() {
        let mut kept = Kept::default();
        assert_eq!(misses(&mut kept, 100..200), 100);
        assert!(kept.bytes <= FIRST_ROOM);
        let rounds = [(); 3].map(|()| misses(&mut kept, 0..40));
        assert!(rounds[0] == 40 && rounds[2] == 0, "{rounds:?}");
    }
}
