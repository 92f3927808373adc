//! Bringing buffers up to date, and swapping them in.

use std::sync::Arc;

use arc_swap::ArcSwap;

use super::lookups::{AllSpares, Sources};
use super::pairs::{OBSERVER, PairLog};
use super::places::{MapPlaces, Places, Roster};
use super::pool::Pool;
use super::{Published, Report, Snapshot, SnapshotReader, Tick};
use crate::event::{AlertKind, EntityKind, PackedAlert};
use crate::geometry::Point;
use crate::ids::MapSlot;
use crate::settings::Config;
use crate::state::{Address, Map, Sighting, World, subject_of};
use crate::stats::Timings;
use crate::store::{BitSet, copy_members, grown, recycle, recycle_for};

/// The latest buffer of each map, and the maps for which that is a new one in this tick.
struct Latest<T> {
    by_map: Vec<Option<T>>,
    changed: BitSet,
}

impl<T> Latest<T> {
    fn new() -> Self {
        Self { by_map: Vec::new(), changed: BitSet::default() }
    }

    fn set(&mut self, slot: MapSlot, buffer: Option<T>) {
        *grown(&mut self.by_map, slot.into()) = buffer;
        self.changed.insert(slot.into());
    }

    /// Visits those that are stale in a copy; or all, for a new one.
    fn write(&self, stale: Option<&BitSet>, mut write: impl FnMut(MapSlot, Option<&T>)) {
        let mut write = |slot: u32| write(slot as MapSlot, self.by_map[slot as usize].as_ref());
        match stale {
            Some(stale) => {
                for slot in stale.iter() {
                    write(slot);
                }
            }
            None => {
                for slot in 0..self.by_map.len() as u32 {
                    write(slot);
                }
            }
        }
    }
}

/// One map's buffers.
#[derive(Default)]
pub(crate) struct MapBuffers {
    latest: Option<Arc<MapPlaces>>,
    places: Pool<MapPlaces, 3>,
    rosters: Pool<Roster, 1>,
    roster: Arc<Roster>,
    sightings: PairLog,
    flips: Vec<u32>,
    spares: Arc<AllSpares>,
    /// Until the publisher takes them.
    sources: Option<Sources>,
}

impl MapBuffers {
    /// Ticks in which the map does not change share one snapshot of it.
    pub fn publish_places(&mut self, world: &World, slot: MapSlot, map: &Map) {
        let Self { latest, places, rosters, roster, .. } = self;
        let changes = MapPlaces::changes(map);
        if latest.is_none() || !map.entities.edited().is_empty() {
            for copy in places.unheld() {
                copy.roster = Arc::clone(roster);
            }
            *roster = rosters.publish([map.entities.edited()], |copy, stale| copy.write(map, stale));
        }
        if map.removed || latest.is_none() || changes.iter().any(|rows| !rows.is_empty()) {
            *latest =
                Some(places.publish(changes, |copy, stale| copy.write((world, slot, map), roster, stale)));
        }
    }

    /// Once the tick's events are complete. `views` has had those of view.
    pub fn bookmark_pairs(
        &mut self,
        map @ Map { entities, .. }: &Map,
        views: &mut PairLog,
        alerts: &[PackedAlert],
    ) {
        use AlertKind::{Entered, Exited, Lost, Spotted};
        recycle(&mut self.flips);
        for alert in alerts.iter().filter(|it| matches!(it.kind(), Spotted | Lost | Entered | Exited)) {
            self.flips.push(OBSERVER | alert.observer());
            self.flips.extend(alert.subject());
        }
        self.sightings.append(&self.flips);
        let sightings = self.sightings.bookmark(2 * map.sightings.len(), |log| {
            for (&(observer, subject), record) in &map.sightings {
                if !matches!(record, Sighting::Suspected(_)) {
                    log.extend([OBSERVER | observer, subject]);
                }
            }
        });
        // Finding the players takes a look at every row.
        let words = map.known.pairs() + entities.count(EntityKind::Player) + u64::from(entities.rows()) / 8;
        let views = views.bookmark(words as usize, |log| {
            for row in entities.taken().filter(|&row| entities.body(row).kind == EntityKind::Player) {
                log.push(OBSERVER | row);
                map.known.visit(row, |entry| log.push(subject_of(entry)));
            }
        });
        self.sources = Some(Sources { views, sightings, spares: Arc::clone(&self.spares) });
    }

    /// By row, as they were last published.
    pub fn positions(&self) -> &[Point] {
        self.latest.as_ref().map_or(&[], |places| &places.at)
    }
}

pub(crate) struct Publisher {
    places: Arc<Places>,
    pub reader: SnapshotReader,
    /// The same as the reader's.
    pub latest: Snapshot,
    place_pool: Pool<Places, 1>,
    directories: Pool<Vec<Address>, 1>,
    directory: Arc<Vec<Address>>,
    tick_pool: Pool<Published, 1>,
    nothing: Arc<Places>,
    latest_places: Latest<Arc<MapPlaces>>,
    latest_sources: Latest<Sources>,
}

impl Publisher {
    pub fn new(world: &World) -> Self {
        let nothing = Arc::new(Places { engine: world.engine, ..Places::default() });
        let first = Arc::new(Published {
            places: Arc::clone(&nothing),
            has_updates: world.config.updates,
            has_frames: world.config.frames,
            ..Published::default()
        });
        Self {
            places: Arc::clone(&nothing),
            reader: SnapshotReader(Arc::new(ArcSwap::new(Arc::clone(&first)))),
            latest: Snapshot(first),
            place_pool: Pool::default(),
            directories: Pool::default(),
            directory: Arc::default(),
            tick_pool: Pool::default(),
            nothing,
            latest_places: Latest::new(),
            latest_sources: Latest::new(),
        }
    }

    pub fn forget_map(&mut self, slot: MapSlot) {
        self.latest_places.set(slot, None);
        self.latest_sources.set(slot, None);
    }

    /// Publishes a world that has had no tick here.
    pub fn publish_afresh(&mut self, world: &World) {
        for (slot, map) in world.maps() {
            let mut buffers = MapBuffers::default();
            buffers.publish_places(world, slot, map);
            buffers.bookmark_pairs(map, &mut PairLog::default(), &[]);
            self.take_from(slot, &mut buffers);
        }
        self.publish_places(world);
        self.publish_tick(&world.config, &mut Report::default(), |_| {});
    }

    /// Before a tick of these maps: what nobody holds must not keep their buffers from being reused.
    pub fn let_go_of(&mut self, maps: &[MapSlot]) {
        for published in self.tick_pool.unheld() {
            published.places = Arc::clone(&self.nothing);
        }
        for places in self.place_pool.unheld() {
            for &slot in maps.iter() {
                if let Some(map) = places.maps.get_mut(usize::from(slot)) {
                    *map = None;
                }
            }
        }
    }

    /// Call for each of those maps.
    pub fn take_from(&mut self, slot: MapSlot, buffers: &mut MapBuffers) {
        self.latest_places.set(slot, buffers.latest.clone());
        self.latest_sources.set(slot, buffers.sources.take());
    }

    pub fn publish_places(&mut self, world: &World) {
        if !world.readdressed().is_empty() || self.directory.len() != world.directory().len() {
            for places in self.place_pool.unheld() {
                places.directory = Arc::clone(&self.directory);
            }
            self.directory = self.directories.publish([world.readdressed()], |copy, stale| {
                let Some([slots]) = stale else {
                    *copy = world.directory().to_vec();
                    return;
                };
                copy.resize(world.directory().len(), Address::default());
                copy_members(copy, world.directory(), slots);
            });
        }
        let places = self.place_pool.publish([&self.latest_places.changed], |places, stale| {
            places.tick = world.tick;
            places.engine = world.engine;
            places.directory = Arc::clone(&self.directory);
            self.latest_places.write(stale.map(|[maps]| maps), |slot, map| {
                *grown(&mut places.maps, slot.into()) = map.cloned();
            });
        });
        self.latest_places.changed.clear();
        self.places = places;
    }

    /// Publishes the tick. `report` is exchanged for an empty one, after `finish` has had the last
    /// word on its timings.
    pub fn publish_tick(
        &mut self,
        config: &Config,
        report: &mut Report,
        finish: impl FnOnce(&mut Timings),
    ) -> Tick {
        let places = Arc::clone(&self.places);
        let alerts = report.alerts.len();
        let published = self.tick_pool.publish([&self.latest_sources.changed], |published, stale| {
            published.lookups.hand_back();
            self.latest_sources.write(stale.map(|[maps]| maps), |slot, it| published.lookups.set(slot, it));
            published.places = places;
            published.has_updates = config.updates;
            published.has_frames = config.frames;
            finish(&mut report.timings);
            std::mem::swap(&mut published.report, report);
        });
        self.latest_sources.changed.clear();
        recycle_for(&mut report.alerts, alerts);

        report.refusals.clear();
        (report.batches, report.timings, report.counters) = Default::default();
        self.reader.0.store(Arc::clone(&published));
        self.latest = Snapshot(published);
        for published in self.tick_pool.unheld() {
            published.lookups.hand_back();
        }
        Tick(self.latest.clone())
    }
}
