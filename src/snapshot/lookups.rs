//! What a snapshot works out for its queries when it is first asked, and hands on to a later one when it is let go.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::grid::Grid;
use super::pairs::{Bookmark, PairLists};
use super::places::MapPlaces;
use crate::ids::{MapSlot, Row};

/// So many of a sort wait for a snapshot to ask.
const MOST_SPARES: usize = 2;

/// Those that no snapshot holds, the latest last.
struct Spares<T>(Mutex<Vec<Box<T>>>);

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Default> Spares<T> {
    #[cold]
    fn take(&self, go_to_tick: impl FnOnce(&mut T)) -> Box<T> {
        let mut spare = self.0.lock().pop().unwrap_or_default();
        go_to_tick(&mut spare);
        spare
    }

    fn take_back(&self, held: &mut OnceLock<Box<T>>) {
        if let Some(spare) = held.take() {
            let mut spares = self.0.lock();
            if spares.len() == MOST_SPARES {
                spares.remove(0);
            }
            spares.push(spare);
        }
    }
}

/// Of one map.
#[derive(Default)]
pub(crate) struct AllSpares {
    view_of: Spares<PairLists<false>>,
    viewers_of: Spares<PairLists<true>>,
    spotted_by: Spares<PairLists<false>>,
    grid: Spares<Grid>,
}

/// What one map's lookups in one tick are made from.
#[derive(Clone)]
pub(crate) struct Sources {
    pub views: Bookmark,
    pub sightings: Bookmark,
    pub spares: Arc<AllSpares>,
}

pub(super) struct MapLookups {
    sources: Sources,
    view_of: OnceLock<Box<PairLists<false>>>,
    viewers_of: OnceLock<Box<PairLists<true>>>,
    spotted_by: OnceLock<Box<PairLists<false>>>,
    grid: OnceLock<Box<Grid>>,
}

/// Those of all maps in one snapshot.
#[derive(Default)]
pub(super) struct Lookups {
    by_map: Vec<Option<MapLookups>>,
    asked: Mutex<Vec<MapSlot>>,
}

#[derive(Clone, Copy)]
pub(super) enum PairQuery {
    ViewOf,
    ViewersOf,
    SpottedBy,
}

impl Lookups {
    /// They must have been [handed back](Self::hand_back).
    pub fn set(&mut self, slot: MapSlot, sources: Option<&Sources>) {
        *crate::store::grown(&mut self.by_map, slot.into()) = sources.map(|sources| MapLookups {
            sources: sources.clone(),
            view_of: OnceLock::new(),
            viewers_of: OnceLock::new(),
            spotted_by: OnceLock::new(),
            grid: OnceLock::new(),
        });
    }

    pub fn hand_back(&mut self) {
        for slot in self.asked.get_mut().drain(..) {
            let Some(map) = &mut self.by_map[usize::from(slot)] else { continue };
            let spares = &map.sources.spares;
            spares.view_of.take_back(&mut map.view_of);
            spares.viewers_of.take_back(&mut map.viewers_of);
            spares.spotted_by.take_back(&mut map.spotted_by);
            spares.grid.take_back(&mut map.grid);
        }
    }

    #[inline(always)]
    fn of(&self, slot: MapSlot) -> Option<&MapLookups> {
        self.by_map.get(usize::from(slot))?.as_ref()
    }

    #[inline(always)]
    fn ready<'a, T: Default>(
        &self,
        (slot, held, spares): (MapSlot, &'a OnceLock<Box<T>>, &Spares<T>),
        go_to_tick: impl FnOnce(&mut T),
    ) -> &'a T {
        held.get_or_init(|| {
            self.asked.lock().push(slot);
            spares.take(go_to_tick)
        })
    }

    /// In order of row.
    pub fn pairs(&self, query: PairQuery, slot: MapSlot, row: Row) -> &[Row] {
        let Some(map) = self.of(slot) else { return &[] };
        let Sources { views, sightings, spares } = &map.sources;
        let lists = match query {
            PairQuery::ViewOf => {
                &self.ready((slot, &map.view_of, &spares.view_of), |it| it.go_to(views)).lists
            }
            PairQuery::ViewersOf => {
                &self.ready((slot, &map.viewers_of, &spares.viewers_of), |it| it.go_to(views)).lists
            }
            PairQuery::SpottedBy => {
                &self.ready((slot, &map.spotted_by, &spares.spotted_by), |it| it.go_to(sightings)).lists
            }
        };
        lists.get(row)
    }

    #[inline]
    pub fn grid(&self, places: &MapPlaces) -> Option<&Grid> {
        let slot = places.id.slot;
        let map = self.of(slot)?;
        Some(self.ready((slot, &map.grid, &map.sources.spares.grid), |grid| grid.go_to(places)))
    }
}
