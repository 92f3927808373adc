//! The carvings that a level keeps, by their walls. Maps with the same doors shut share one.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::sync::Arc;

use ninegrid::RouteQuery;
use parking_lot::Mutex;
use rustc_hash::FxHasher;

use crate::carving::{Carving, holes};
use crate::navmesh::Navmesh;

/// Past this, some are dropped. They are chosen by their hashes, which is as good as by chance: dropping the oldest would
/// miss every time, once maps that take turns need a little more.
const MOST_BYTES: usize = 48 << 20;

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
        let Kept { entries, bytes } = &mut *self.0.lock();
        *bytes += entry.bytes();
        *bytes -= entries.remove(&hash).map_or(0, |old| old.bytes());
        while *bytes > MOST_BYTES
            && let Some((&next, _)) = entries.range(hash..).next().or(entries.first_key_value())
        {
            *bytes -= entries.remove(&next).map_or(0, |old| old.bytes());
        }
        entries.insert(hash, entry);
        Some(carving)
    }
}
