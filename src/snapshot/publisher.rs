//! Bringing buffers up to date, and swapping them in.

use std::sync::Arc;

use arc_swap::ArcSwap;

use super::lists::{LiveLists, MapLists};
use super::places::{MapPlaces, Places, Roster};
use super::pool::Pool;
use super::{Enabled, Frame, Report, Snapshot, SnapshotReader, Tick, Views};
use crate::config::Config;
use crate::event::Happening;
use crate::ids::MapSlot;
use crate::state::{Address, World};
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
        stale.iter().for_each(|slot| copy[slot as usize].clone_from(&self.by_map[slot as usize]));
    }
}

/// One map's buffers.
#[derive(Default)]
struct MapBuffers {
    places: Pool<MapPlaces, 2>,
    rosters: Pool<Roster, 1>,
    roster: Arc<Roster>,
    lists: Pool<MapLists, 1>,
    live_lists: Option<Box<LiveLists>>,
}

pub(crate) struct Publisher {
    /// Read by the manager in the middle of a tick.
    pub places: Arc<ArcSwap<Places>>,
    pub reader: SnapshotReader,
    place_pool: Pool<Places, 1>,
    directories: Pool<Vec<Address>, 1>,
    directory: Arc<Vec<Address>>,
    frame_pool: Pool<Frame, 1>,
    nothing: Arc<Places>,
    buffers: Vec<Option<Box<MapBuffers>>>,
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
            places: Arc::new(ArcSwap::new(Arc::clone(&nothing))),
            reader: SnapshotReader(Arc::new(ArcSwap::from_pointee(first))),
            place_pool: Pool::default(),
            directories: Pool::default(),
            directory: Arc::default(),
            frame_pool: Pool::default(),
            nothing,
            buffers: Vec::new(),
            latest_places: Latest::new(),
            latest_lists: Latest::new(),
            next_part: 0,
        }
    }

    pub fn forget_map(&mut self, slot: MapSlot) {
        self.buffers.get_mut(usize::from(slot)).map(Option::take);
        self.latest_places.set(slot, None);
        self.latest_lists.set(slot, None);
    }

    /// Publishes a world that has had no tick here.
    pub fn publish_afresh(&mut self, world: &World) {
        self.publish_places(world);
        for (slot, _) in world.maps().filter(|_| world.config.pair_queries || world.config.spatial_queries) {
            self.update_lists(world, slot, &Views::default(), &[]);
        }
        self.publish_tick(&world.config, &mut Report::default(), |_| {});
        // The lists hold only those who are here, so they cannot follow the ends of those who have left.
        self.buffers.clear();
    }

    pub fn publish_places(&mut self, world: &World) {
        // What nobody holds must not keep the buffers inside it from being reused.
        self.frame_pool.unheld().for_each(|frame| frame.places = Arc::clone(&self.nothing));
        for &slot in world.awake() {
            let (map, of_map) = (world.map(slot), grown(&mut self.buffers, slot.into()));
            let changes = MapPlaces::changes(&map.entities);
            if map.removed || of_map.is_none() || changes.iter().any(|rows| !rows.is_empty()) {
                self.place_pool
                    .unheld()
                    .for_each(|places| _ = places.maps.get_mut(usize::from(slot)).map(Option::take));
                let (is_new, MapBuffers { places, rosters, roster, .. }) =
                    (of_map.is_none(), &mut **of_map.get_or_insert_default());
                if is_new || !map.entities.edited().is_empty() {
                    places.unheld().for_each(|copy| copy.roster = Arc::clone(roster));
                    *roster = rosters.publish([map.entities.edited()], |copy, stale| copy.write(map, stale));
                }
                self.latest_places.set(
                    slot,
                    Some(places.publish(changes, |copy, stale| copy.write(world, slot, roster, stale))),
                );
            }
        }
        if !world.readdressed().is_empty() || self.directory.len() != world.directory().len() {
            self.place_pool.unheld().for_each(|places| places.directory = Arc::clone(&self.directory));
            self.directory = self.directories.publish([world.readdressed()], |copy, stale| {
                let Some([slots]) = stale else { return *copy = world.directory().to_vec() };
                copy.resize(world.directory().len(), Address::default());
                copy_members(copy, world.directory(), slots);
            });
        }
        let places = self.place_pool.publish([&self.latest_places.changed], |places, stale| {
            (places.tick, places.engine, places.directory) =
                (world.tick, world.engine, Arc::clone(&self.directory));
            self.latest_places.write(&mut places.maps, stale.map(|[maps]| maps));
        });
        self.latest_places.changed.clear();
        self.places.store(places);
        self.next_part = 0;
    }

    /// Call for each awake map in order, once the tick's events are complete and while the world
    /// still knows what changed.
    pub fn update_lists(&mut self, world: &World, slot: MapSlot, views: &Views, happenings: &[Happening]) {
        let (map, of_map) = (world.map(slot), grown(&mut self.buffers, slot.into()).get_or_insert_default());
        let parts = &views.parts()[self.next_part..];
        let parts = &parts[..parts.iter().take_while(|part| part.map == slot).count()];
        self.next_part += parts.len();
        let (mut has_changed, live) =
            (of_map.live_lists.is_none(), of_map.live_lists.get_or_insert_default());
        if world.config.pair_queries {
            has_changed |= live.follow_pairs(map, parts.iter().map(|part| views.pairs_in(part)), happenings);
        }
        if world.config.spatial_queries {
            live.follow_moves(map);
        }
        if has_changed || !live.changed.is_empty() {
            self.frame_pool
                .unheld()
                .for_each(|frame| _ = frame.lists.get_mut(usize::from(slot)).map(Option::take));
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
        let (places, alerts) = (self.places.load_full(), report.alerts.len());
        let frame = self.frame_pool.publish([&self.latest_lists.changed], |frame, stale| {
            self.latest_lists.write(&mut frame.lists, stale.map(|[maps]| maps));
            (frame.places, frame.enabled) = (places, enabled(config));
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
