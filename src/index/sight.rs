//! One map's index for sight.
//!
//! Invariant: when a monster confirms in tick t, its cell holds every player that could be within
//! its radius in tick t. Marks are a superset and confirmation is exact.
//!
//! The heartbeat [regroups](SightIndex::update) the monsters, the manager runs the
//! [check](SightIndex::lend), and the heartbeat [reads the cells](SightIndex::scan). Monsters that
//! hunt visit the same groups, so they cost what is near them.

use super::grid::{ANY_LAYERS, Grid, Listing};
use super::hits::Finds;
use super::kernel::Kernel;
use super::pieces::PositionCheck;
use super::scan::{Scan, Scratch};
use super::shape::{Review, Shape, typical};
use super::tree::{Forest, Seeker};
use super::visitors::{Gaze, Visitors};
use crate::event::EntityKind;
use crate::fault::{Fault, Planted};
use crate::geometry::{Point, Rect};
use crate::ids::{MapId, MapSlot, Row};
use crate::inspect::GroupInfo;
use crate::rules::{Bounds, hides_in_range, sight_bounds};
use crate::state::{Entities, Map};
use crate::store::BitSet;

/// The side of a piece, in radii: the least, and the most for a map with this many monsters.
const RADII_IN_PIECE: [f32; 2] = [6.4, 12.8];
const MANY_MONSTERS: u64 = 4096;
const USUAL_RADIUS: f32 = 10.0;

pub(crate) struct SightIndex {
    pub(super) grid: Grid,
    pub(super) players: Visitors,
    pub(super) hunters: Option<Box<Visitors>>,
    shaken: BitSet,
    /// Built in this tick, so a scan names every pair that is near, and none that was.
    pub is_new: bool,
    review: Review,
    planted: Planted,
}

pub(super) fn listing(entities: &Entities, row: Row) -> Option<Listing> {
    let profile = entities.is_here(row).then(|| entities.profile(row)).filter(|profile| profile.watches())?;
    Some(Listing { layers: profile.appearance.looks_at, bounds: sight_bounds(profile) })
}

pub(super) fn player_gaze(entities: &Entities, row: Row) -> Option<Gaze> {
    let profile =
        entities.is_here(row).then(|| entities.profile(row)).filter(|it| it.kind == EntityKind::Player)?;
    let bounds = Bounds { fuzzy: hides_in_range(profile), ..Bounds::default() };
    Some(Gaze { looks_at: profile.appearance.shows_on(), reach: 0.0, bounds, tolerates: u32::MAX })
}

pub(super) fn hunter_gaze(entities: &Entities, row: Row) -> Option<Gaze> {
    let profile =
        entities.is_here(row).then(|| entities.profile(row)).filter(|profile| profile.hunts.0 != 0)?;
    let bounds = Bounds { fuzzy: true, ..sight_bounds(profile) };
    // The groups are by the layers that their members see, not those they are on.
    Some(Gaze { looks_at: ANY_LAYERS, reach: bounds.outer, bounds, tolerates: u32::MAX })
}

fn best_shape(map: &Map, density: f32) -> Shape {
    let watchers = map.entities.profiles.in_use().filter(|profile| profile.watches());
    let radii = watchers.map(|profile| (sight_bounds(profile).outer, profile.users));
    let usual = typical(radii.clone()).unwrap_or(USUAL_RADIUS);
    let most = RADII_IN_PIECE[usize::from(map.entities.count(EntityKind::Monster) >= MANY_MONSTERS)];
    let side = map.def.piece_size.unwrap_or(Shape::side_for(usual, density, [RADII_IN_PIECE[0], most]));
    Shape::reaching(side, usual, radii.map(|(radius, _)| radius))
}

impl SightIndex {
    pub fn build(map: &Map, planted: Planted) -> Self {
        Self::fitted(map, best_shape(map, map.density()), planted)
    }

    fn fitted(map: &Map, shape: Shape, planted: Planted) -> Self {
        let entities = &map.entities;
        let members = (0..entities.rows()).filter_map(|row| Some((row, listing(entities, row)?)));
        let grid = Grid::build(shape, &entities.places, members);
        let players = (0..entities.rows()).filter_map(|row| Some((row, player_gaze(entities, row)?)));
        let players = Visitors::build(&grid, entities.places.at(), planted, players);
        let mut index = Self {
            grid,
            players,
            hunters: None,
            shaken: BitSet::default(),
            is_new: true,
            review: Review::default(),
            planted,
        };
        index.start_hunting(entities, 0..entities.rows());
        index.mind_walls(map);
        index
    }

    /// The side of the finest pieces, as an index of the map has it or would.
    pub fn piece_size(index: Option<&Self>, map: &Map) -> f32 {
        index.map_or_else(|| best_shape(map, map.density()).side, |index| index.grid.shape.side)
    }

    fn start_hunting(&mut self, entities: &Entities, rows: impl Iterator<Item = Row>) {
        let mut hunters = rows.filter_map(|row| Some((row, hunter_gaze(entities, row)?))).peekable();
        if hunters.peek().is_some() {
            let visitors = Visitors::build(&self.grid, entities.places.at(), Planted::default(), hunters);
            self.hunters = Some(Box::new(visitors));
        }
    }

    /// Brings the groups up to a tick, and writes down what the manager must check.
    pub fn update(&mut self, map: &Map, tick: u64) {
        let entities = &map.entities;
        if self.review.is_due(entities, entities.edited()) {
            let (best, is_wasteful) = (best_shape(map, self.grid.density()), self.players.is_wasteful());
            if Review::is_flooded(entities, entities.edited()) || is_wasteful || !self.grid.suits(&best) {
                return *self = Self::fitted(map, best, self.planted);
            }
        }
        self.is_new = false;
        let (places, stirred) = (&entities.places, entities.stirred());
        self.grid.update(tick, places, stirred, |row| listing(entities, row));
        self.players.update(&self.grid, places, stirred, |row| player_gaze(entities, row));
        self.hunters.take_if(|hunters| hunters.all.is_empty());
        match &mut self.hunters {
            Some(hunters) => hunters.update(&self.grid, places, stirred, |row| hunter_gaze(entities, row)),
            None => self.start_hunting(entities, stirred.iter()),
        }
        self.mind_walls(map);
    }

    fn mind_walls(&mut self, map: &Map) {
        let grid = &mut self.grid;
        self.shaken.clear();
        // A hunter of the coarsest level may look past the wall at a monster of any.
        let reach = grid.each_level().last().map_or(0.0, |level| grid.shape.reach_at(level));
        for &area in map.rewalled() {
            for level in grid.each_level() {
                grid.groups_in(level, grid.shape.around(level, area, reach), |id| self.shaken.insert(id));
            }
        }
        for id in self.shaken.iter().chain(grid.founded.iter().copied()) {
            let group = &mut grid.groups[id as usize];
            group.walled = map.walls.any_near(grid.shape.alert_area(group.key));
        }
    }

    /// The hand-off, if the manager has anything to do for this map.
    pub fn lend(&mut self, tick: u64) -> Option<Box<PositionCheck>> {
        self.players.lend(tick)
    }

    pub fn take_back(&mut self, check: Box<PositionCheck>) {
        self.players.check = Some(check);
    }

    pub fn check_hunters(&mut self, map: &Map, tick: u64) {
        self.hunters.iter_mut().for_each(|hunters| hunters.check_in_place(tick, map.entities.places.at()));
    }

    /// Once the manager has checked this tick: finds the pairs in doubt, as monster and subject.
    pub fn scan(&mut self, map: &Map, tick: u64, kernel: Kernel, scratch: &mut Scratch, finds: &mut Finds) {
        let (grid, places, shaken) = (&self.grid, &map.entities.places, &self.shaken);
        if map.overloaded {
            return;
        }
        self.players.plan_scan(grid, places.at(), shaken);
        if !(self.planted.is(Fault::SkipHandOff) && tick.is_multiple_of(7)) {
            Scan { grid, visitors: &self.players, places, shaken, tick, kernel }.run::<true>(
                [0, 1],
                scratch,
                finds,
            );
        }
        finds.pairs.iter_mut().for_each(|pair| *pair = (pair.1, pair.0));
        if let Some(hunters) = &mut self.hunters {
            hunters.plan_scan(grid, places.at(), shaken);
            Scan { grid, visitors: hunters, places, shaken, tick, kernel }.run::<false>(
                [0, 1],
                scratch,
                finds,
            );
        }
    }

    pub fn watchers(&self) -> &BitSet {
        &self.grid.seated
    }

    pub fn hunter_count(&self) -> u64 {
        self.hunters.as_ref().map_or(0, |hunters| hunters.all.len() as u64)
    }

    /// Has the seeker consider everyone whom a watcher could sense, and could have a use for.
    pub fn search(
        &self,
        (slot, map): (MapSlot, &Map),
        watcher: Row,
        forest: &mut Forest,
        seeker: &mut impl Seeker,
    ) {
        let (entities, id) = (&map.entities, self.grid.seats.value(watcher).group);
        let reach = sight_bounds(entities.profile(watcher)).outer;
        let (range, cells) = ((entities.at(watcher), reach * reach), self.players.cells.read());
        forest.search(
            (slot, 0, id),
            (cells.of(id).len() as u32, cells.intruders(id)),
            entities,
            range,
            seeker,
        );
        if let Some((hunters, gaze)) = self.hunters.as_ref().zip(hunter_gaze(entities, watcher)) {
            hunters.groups_around(&self.grid, range.0, &gaze, |id| {
                forest.search((slot, 1, id), self.grid.rows(id), entities, range, seeker);
            });
        }
    }

    /// Visits the watchers within `radius` of a point, and perhaps some more.
    pub fn watchers_near(&self, at: Point, radius: f32, mut visit: impl FnMut(Row)) {
        for level in self.grid.each_level() {
            let range = self.grid.shape.around(level, Rect::around(at, 0.0), radius);
            self.grid.groups_in(level, range, |id| self.grid.rows(id).1.for_each(&mut visit));
        }
    }

    /// Whether it has something to clear up in a later tick.
    pub fn is_busy(&self) -> bool {
        !self.grid.untidy.is_empty()
            || self.players.is_busy()
            || self.hunters.as_ref().is_some_and(|it| it.is_busy())
    }

    /// Groups, live marks and stale marks.
    pub fn counts(&self) -> [u64; 3] {
        [self.grid.populated, self.players.check().marks, self.players.check().stale_marks]
    }

    pub fn describe_groups(&self, id: MapId, entities: &Entities) -> impl Iterator<Item = GroupInfo> {
        let groups = (0..).zip(&self.grid.groups).filter(|(_, group)| group.population > 0);
        groups.map(move |(number, group)| {
            let (cells, name) = (self.players.cells.read(), |row| entities.entity_ref(row, id.engine));
            let places = self.grid.lists.rows(group).map(|row| Rect::around(entities.at(row), 0.0));
            let bounds = places.fold(Rect::NOTHING, Rect::union);
            GroupInfo {
                map: id,
                members: self.grid.lists.rows(group).map(name).collect(),
                bounds: bounds.corners(),
                alert_area: self.grid.shape.alert_area(group.key).corners(),
                piece_size: self.grid.shape.side_at(group.key.level),
                intruders: cells.intruders(number).map(name).collect(),
                stale_marks: cells.of(number).iter().filter(|mark| mark.is_stale()).count(),
            }
        })
    }
}
