//! Bringing buffers up to date, and swapping them in.

use std::sync::Arc;

use arc_swap::ArcSwap;

use super::lists::{LiveLists, MapLists};
use super::places::{MapPlaces, Places, Roster};
use super::pool::Pool;
use super::{Enabled, Frame, Report, Snapshot, SnapshotReader, Tick, Views};
use crate::event::PackedAlert;
use crate::geometry::Point;
use crate::ids::MapSlot;
use crate::settings::Config;
use crate::state::{Address, Map, World};
use crate::stats::Timings;
use crate::store::{BitSet, copy_members, grown, recycle_for};

/// The latest buffer of each map, and the maps for which that is a new one in this tick.
struct Latest<T> {
    by_map: Vec<Option<Arc<T>>>,
    changed: BitSet,
}

impl<T> Latest<T> {
    fn new() -> Self {
        Self { by_map: Vec::new(), changed: BitSet::default() }
    }

    fn set(&mut self, slot: MapSlot, buffer: Option<Arc<T>>) {
        *grown(&mut self.by_map, slot.into()) = buffer;
        self.changed.insert(slot.into());
    }

    fn write(&self, copy: &mut Vec<Option<Arc<T>>>, stale: Option<&BitSet>) {
        let Some(stale) = stale else { return copy.clone_from(&self.by_map) };
        copy.resize(self.by_map.len(), None);
        for slot in stale.iter() {
            copy[slot as usize].clone_from(&self.by_map[slot as usize]);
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
    lists: Pool<MapLists, 1>,
    live_lists: Option<Box<LiveLists>>,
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

    /// By row, as they were last published.
    pub fn positions(&self) -> &[Point] {
        self.latest.as_ref().map_or(&[], |places| &places.at)
    }
}

pub(crate) struct Publisher {
    places: Arc<Places>,
    pub reader: SnapshotReader,
    place_pool: Pool<Places, 1>,
    directories: Pool<Vec<Address>, 1>,
    directory: Arc<Vec<Address>>,
    frame_pool: Pool<Frame, 1>,
    nothing: Arc<Places>,
    latest_places: Latest<MapPlaces>,
    latest_lists: Latest<MapLists>,
    /// The first of this tick's parts of view that no list has taken in.
    next_part: usize,
}

fn enabled(&Config { pair_queries, spatial_queries, updates, .. }: &Config) -> Enabled {
    Enabled { pair_queries, spatial_queries, updates }
}

impl Publisher {
    pub fn new(world: &World) -> Self {
        let nothing = Arc::new(Places { engine: world.engine, ..Places::default() });
        let first =
            Frame { places: Arc::clone(&nothing), enabled: enabled(&world.config), ..Frame::default() };
        Self {
            places: Arc::clone(&nothing),
            reader: SnapshotReader(Arc::new(ArcSwap::from_pointee(first))),
            place_pool: Pool::default(),
            directories: Pool::default(),
            directory: Arc::default(),
            frame_pool: Pool::default(),
            nothing,
            latest_places: Latest::new(),
            latest_lists: Latest::new(),
            next_part: 0,
        }
    }

    pub fn forget_map(&mut self, slot: MapSlot) {
        self.latest_places.set(slot, None);
        self.latest_lists.set(slot, None);
    }

    /// Publishes a world that has had no tick here.
    pub fn publish_afresh(&mut self, world: &World) {
        for (slot, map) in world.maps() {
            // The lists hold only those who are here, so they cannot follow the ends of those who have left.
            let mut buffers = MapBuffers::default();
            buffers.publish_places(world, slot, map);
            self.take_places(slot, &buffers);
            if world.config.keeps_lists() {
                self.update_lists((world, slot), &mut buffers, &Views::default(), &[]);
            }
        }
        self.publish_places(world);
        self.publish_tick(&world.config, &mut Report::default(), |_| {});
    }

    /// Before a tick of these maps: what nobody holds must not keep their buffers from being reused.
    pub fn let_go_of(&mut self, maps: &[MapSlot]) {
        for frame in self.frame_pool.unheld() {
            frame.places = Arc::clone(&self.nothing);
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
    pub fn take_places(&mut self, slot: MapSlot, buffers: &MapBuffers) {
        self.latest_places.set(slot, buffers.latest.clone());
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
            self.latest_places.write(&mut places.maps, stale.map(|[maps]| maps));
        });
        self.latest_places.changed.clear();
        self.places = places;
        self.next_part = 0;
    }

    /// Call for each awake map in order, once the tick's events are complete and while the world
    /// still knows what changed.
    pub fn update_lists(
        &mut self,
        (world, slot): (&World, MapSlot),
        of_map: &mut MapBuffers,
        views: &Views,
        packed_alerts: &[PackedAlert],
    ) {
        let map = world.map(slot);
        let parts = &views.parts()[self.next_part..];
        let parts = &parts[..parts.iter().take_while(|part| part.map == slot).count()];
        self.next_part += parts.len();
        let mut has_changed = of_map.live_lists.is_none();
        let live = of_map.live_lists.get_or_insert_default();
        if world.config.pair_queries {
            has_changed |=
                live.follow_pairs(map, parts.iter().map(|part| views.pairs_in(part)), packed_alerts);
        }
        if world.config.spatial_queries {
            live.follow_moves(map);
        }
        if has_changed || !live.changed.is_empty() {
            for frame in self.frame_pool.unheld() {
                if let Some(lists) = frame.lists.get_mut(usize::from(slot)) {
                    *lists = None;
                }
            }
            let lists = of_map.lists.publish([&live.changed], |copy, stale| live.write(copy, stale));
            self.latest_lists.set(slot, Some(lists));
        }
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
        let frame = self.frame_pool.publish([&self.latest_lists.changed], |frame, stale| {
            self.latest_lists.write(&mut frame.lists, stale.map(|[maps]| maps));
            frame.places = places;
            frame.enabled = enabled(config);
            finish(&mut report.timings);
            std::mem::swap(&mut frame.report, report);
        });
        self.latest_lists.changed.clear();
        recycle_for(&mut report.alerts, alerts);

        report.refusals.clear();
        (report.batches, report.timings, report.counters) = Default::default();
        self.reader.0.store(Arc::clone(&frame));
        Tick(Snapshot(frame))
    }
}
