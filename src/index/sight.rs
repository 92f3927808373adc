//! One map's index for sight.
//!
//! Invariant: when a monster confirms in tick t, its cell holds every player that could be within
//! its radius in tick t. Marks are a superset and confirmation is exact.
//!
//! The heartbeat [regroups](SightIndex::update) the monsters, the manager runs the
//! [check](SightIndex::check_positions), and the heartbeat [reads the cells](SightIndex::scan). Monsters that
//! hunt visit the same groups, so they cost what is near them.

use super::grid::{Grid, Listing, Space};
use super::group::GroupId;
use super::hits::FoundPairs;
use super::kernel::{Circles, Spheres};
use super::layer_mask::{LayerMask, find_floor_changed};
use super::scan::{Scan, Scratch};
use super::shape::{Review, Shape, typical};
use super::tree::{NearestQuery, TreeCache};
use super::visitors::{SightRange, Visitors};
use crate::event::EntityKind;
use crate::fault::{Fault, Planted};
use crate::geometry::{Point, Rect};
use crate::ids::{MapId, MapSlot, Row};
use crate::inspect::GroupInfo;
use crate::rules::{Bounds, sight_bounds, vertical_reach};
use crate::settings::Pace;
use crate::simd::Kernel;
use crate::state::{Entities, Map};
use crate::store::BitSet;

/// The side of a piece, in radii: the least, and the most for a map with this many monsters.
const RADII_IN_PIECE: [f32; 2] = [6.4, 12.8];
const MANY_MONSTERS: u64 = 4096;
const USUAL_RADIUS: f32 = 10.0;
const MARKS_IN_PART: u64 = 2048;

pub(crate) struct SightIndex {
    pub(super) grid: Grid,
    pub(super) players: Visitors,
    pub(super) hunters: Option<Box<Visitors>>,
    /// The groups near a wall that changed in this tick.
    rescanned: BitSet,
    /// Changed floors in this tick; and those together with the ones whose sight changed.
    floor_changed: [BitSet; 2],
    /// Built in this tick, so a scan names every pair that is near, and none that was.
    pub is_new: bool,
    review: Review,
    planted: Planted,
}

pub(super) fn space(entities: &Entities) -> Space<'_> {
    Space { places: &entities.places, heights: entities.is_tall().then_some(&entities.heights) }
}

pub(super) fn listing(map @ Map { entities, .. }: &Map, shape: &Shape, row: Row) -> Option<Listing> {
    let profile = entities.is_here(row).then(|| entities.profile(row)).filter(|profile| profile.watches())?;
    let reach = shape.storey.map_or(0.0, |_| vertical_reach(profile, map));
    let layer_mask = LayerMask::new(profile.appearance.looks_at, shape.storey, entities.z(row), reach);
    Some(Listing { layer_mask, bounds: sight_bounds(profile, &map.def) })
}

pub(super) fn player_sight_range(entities: &Entities, shape: &Shape, row: Row) -> Option<SightRange> {
    let profile =
        entities.is_here(row).then(|| entities.profile(row)).filter(|it| it.kind == EntityKind::Player)?;
    let bounds = Bounds { needs_rule: !profile.paces.are_plain_or(&[Pace::Shapes]), ..Bounds::default() };
    let looks_at = LayerMask::new(profile.appearance.shows_on(), shape.storey, entities.z(row), 0.0);
    Some(SightRange { looks_at, reach: 0.0, bounds })
}

pub(super) fn hunter_sight_range(map @ Map { entities, .. }: &Map, row: Row) -> Option<SightRange> {
    let profile = entities
        .is_here(row)
        .then(|| entities.profile(row))
        .filter(|profile| !profile.hunts.0.is_empty() && profile.watches())?;
    let bounds = Bounds { needs_rule: true, ..sight_bounds(profile, &map.def) };
    // The groups are by the layers that their members see, not those they are on.
    Some(SightRange { looks_at: LayerMask::ANY, reach: bounds.outer, bounds })
}

fn best_shape(map: &Map, density: f32) -> Shape {
    let watchers = map.entities.profiles.in_use().filter(|profile| profile.watches());
    let radii = watchers.map(|profile| (sight_bounds(profile, &map.def).outer, profile.users));
    let usual = typical(radii.clone()).unwrap_or(USUAL_RADIUS);
    let most = RADII_IN_PIECE[usize::from(map.entities.watchers() >= MANY_MONSTERS)];
    let side = map.def.piece_size.unwrap_or(Shape::side_for(usual, density, [RADII_IN_PIECE[0], most]));
    Shape::reaching(side, usual, radii.map(|(radius, _)| radius))
}

fn best_storey(grid: &Grid, map @ Map { entities, .. }: &Map) -> Option<f32> {
    let watchers = entities.profiles.in_use().filter(|profile| grid.is_tall && profile.watches());
    let reaches = watchers
        .map(|profile| (vertical_reach(profile, map).max(f32::EPSILON), profile.users))
        .filter(|(reach, _)| reach.is_finite());
    storey_for(grid, entities.heights.at(), typical(reaches))
}

/// The height of a storey for this usual vertical reach, if the grid's fuller pieces are tall enough to gain
/// by it. Hills are not.
fn storey_for(grid: &Grid, heights: &[f32], reach: Option<f32>) -> Option<f32> {
    const LOWEST_STOREY: f32 = 0.5;
    if !grid.is_tall {
        return None;
    }
    let storey = reach?.max(LOWEST_STOREY);
    let mut spread = 0.0;
    let mut weight = 0.0;
    for piece in grid.pieces().take(64) {
        let sample = piece.iter().flat_map(|&id| grid.rows(id).1.take(8)).map(|row| heights[row as usize]);
        let (low, high) = sample.fold((f32::MAX, f32::MIN), |(low, high), z| (low.min(z), high.max(z)));
        let population: f32 = piece.iter().map(|&id| grid.rows(id).0 as f32).sum();
        spread += (high - low).max(0.0) * population * population;
        weight += population * population;
    }
    let storeys_needed = if grid.shape.storey.is_some() { 4.0 } else { 8.0 };
    (spread > storeys_needed * storey * weight).then_some(storey)
}

impl SightIndex {
    pub fn build(map: &Map, planted: Planted) -> Self {
        let flat = Self::fitted(map, best_shape(map, map.density()), planted);
        let storey = best_storey(&flat.grid, map);
        if storey.is_some() { Self::fitted(map, flat.grid.shape.with_storey(storey), planted) } else { flat }
    }

    fn fitted(map: &Map, shape: Shape, planted: Planted) -> Self {
        let entities = &map.entities;
        let members = (0..entities.rows()).filter_map(|row| Some((row, listing(map, &shape, row)?)));
        let grid = Grid::build(shape, space(entities), members);
        let players =
            (0..entities.rows()).filter_map(|row| Some((row, player_sight_range(entities, &shape, row)?)));
        let players = Visitors::build(&grid, entities.places.at(), planted, players);
        let mut index = Self {
            grid,
            players,
            hunters: None,
            rescanned: BitSet::default(),
            floor_changed: Default::default(),
            is_new: true,
            review: Review::default(),
            planted,
        };
        index.start_hunting(map, 0..entities.rows());
        index.mind_walls(map);
        index
    }

    /// The side of the finest pieces, as an index of the map has it or would.
    pub fn piece_size(index: Option<&Self>, map: &Map) -> f32 {
        index.map_or_else(|| best_shape(map, map.density()).side, |index| index.grid.shape.side)
    }

    fn start_hunting(&mut self, map @ Map { entities, .. }: &Map, rows: impl Iterator<Item = Row>) {
        let mut hunters = rows.filter_map(|row| Some((row, hunter_sight_range(map, row)?))).peekable();
        if hunters.peek().is_some() {
            let visitors = Visitors::build(&self.grid, entities.places.at(), Planted::default(), hunters);
            self.hunters = Some(Box::new(visitors));
        }
    }

    /// Brings the groups up to a tick, and writes down what the manager must check.
    pub fn update(&mut self, map: &Map, tick: u64) {
        let entities = &map.entities;
        // Until now all were filed at a height of 0.
        self.grid.is_tall = entities.is_tall();
        if self.review.is_due(entities, entities.edited()) {
            let best = best_shape(map, self.grid.density()).with_storey(best_storey(&self.grid, map));
            let is_wasteful = self.players.is_wasteful();
            if Review::is_flooded(entities, entities.edited()) || is_wasteful || !self.grid.suits(&best) {
                *self = Self::fitted(map, best, self.planted);
                return;
            }
        }
        self.is_new = false;
        let places = &entities.places;
        let sight_changed = entities.sight_changed();
        let shape = self.grid.shape;
        let [floor_changed, relisted] = &mut self.floor_changed;
        let reach = |row| {
            Some(entities.profile(row)).filter(|it| it.watches()).map_or(0.0, |it| vertical_reach(it, map))
        };
        find_floor_changed(shape.storey, &entities.heights, reach, floor_changed);
        relisted.clear();
        for rows in [sight_changed, floor_changed] {
            relisted.extend(rows);
        }
        self.grid.update(tick, space(entities), relisted, |row| listing(map, &shape, row));
        self.players.update(&self.grid, places, [sight_changed, floor_changed], |row| {
            player_sight_range(entities, &shape, row)
        });
        self.hunters.take_if(|hunters| hunters.all.is_empty());
        match &mut self.hunters {
            Some(hunters) => hunters.update(&self.grid, places, [sight_changed, &BitSet::EMPTY], |row| {
                hunter_sight_range(map, row)
            }),
            None => self.start_hunting(map, sight_changed.iter()),
        }
        self.mind_walls(map);
    }

    fn mind_walls(&mut self, map: &Map) {
        let grid = &mut self.grid;
        self.rescanned.clear();
        // A hunter of the coarsest level may look past the wall at a monster of any.
        let reach = grid.each_level().last().map_or(0.0, |level| grid.shape.reach_at(level));
        for &area in map.rewalled() {
            for level in grid.each_level() {
                grid.groups_in(level, grid.shape.around(level, area, reach), |id| self.rescanned.insert(id));
            }
        }
        for id in self.rescanned.iter().chain(grid.founded.iter().copied()) {
            let group = &mut grid.groups[id as usize];
            group.walled =
                map.terrain.has_ground() || map.terrain.may_screen(grid.shape.alert_area(group.key));
        }
    }

    pub fn needs_check(&self, tick: u64) -> bool {
        self.players.check.is_needed(tick)
    }

    /// The map manager's job. `at` are the published positions of that tick.
    pub fn check_positions(&mut self, tick: u64, at: &[Point]) {
        self.players.check.run(tick, at);
    }

    /// Once the manager has checked this tick: returns in how many parts the cells are scanned.
    pub fn plan_scan(&mut self, map: &Map, tick: u64) -> usize {
        let at = map.entities.places.at();
        self.players.plan_scan(&self.grid, at, &self.rescanned);
        if let Some(hunters) = &mut self.hunters {
            hunters.check.run(tick, at);
            hunters.plan_scan(&self.grid, at, &self.rescanned);
        }
        self.parts().count()
    }

    /// Each is some groups, and whose visits to them. They are of about equal work.
    fn parts(&self) -> impl Iterator<Item = (&Visitors, &[GroupId])> {
        [Some(&self.players), self.hunters.as_deref()].into_iter().flatten().flat_map(|visitors| {
            let groups = MARKS_IN_PART * visitors.check.occupied.len() as u64 / visitors.check.marks.max(1);
            visitors.due.chunks(groups as usize + 1).map(move |groups| (visitors, groups))
        })
    }

    /// Finds the pairs in doubt in one part.
    pub fn scan<'a>(
        &self,
        map: &Map,
        (tick, part): (u64, usize),
        kernel: Kernel,
        scratch: &'a mut Scratch,
    ) -> &'a mut FoundPairs {
        let Some((visitors, groups)) = self.parts().nth(part) else { return &mut scratch.found };
        let scan = Scan {
            grid: &self.grid,
            visitors,
            space: space(&map.entities),
            rescanned: &self.rescanned,
            tick,
            kernel,
        };
        if !std::ptr::eq(visitors, &self.players) {
            scan.run::<Circles<false>>(groups, scratch);
        } else if !(self.planted.is(Fault::SkipHandOff) && tick.is_multiple_of(7)) {
            if self.grid.is_tall {
                scan.run::<Spheres>(groups, scratch);
            } else {
                scan.run::<Circles<true>>(groups, scratch);
            }
            // A scan names the visitor first, and here that is the subject.
            for pair in &mut scratch.found.pairs {
                *pair = (pair.1, pair.0);
            }
        }
        &mut scratch.found
    }

    pub fn watchers(&self) -> &BitSet {
        &self.grid.seated
    }

    /// After the scan: visits those of the watchers that moved or changed, or near whom anyone did.
    pub fn with_changes_near(&self, map: &Map, watchers: &BitSet, mut visit: impl FnMut(Row)) {
        let cells = self.players.cells.read();
        let mut last = None;
        for watcher in watchers.iter().filter(|&row| self.grid.seated.contains(row)) {
            let id = self.grid.seats.value(watcher).group;
            let has_changed = last.filter(|&(group, _)| group == id).map(|(_, it)| it).unwrap_or_else(|| {
                self.players.due.binary_search(&id).is_ok()
                    && (self.grid.dirty.contains(id)
                        || self.rescanned.contains(id)
                        || cells.of(id).iter().any(|mark| self.players.changed.contains(mark.row())))
            });
            last = Some((id, has_changed));
            if has_changed || hunter_sight_range(map, watcher).is_some() && !self.grid.dirty.is_empty() {
                visit(watcher);
            }
        }
    }

    /// Has the query consider everyone whom a watcher could sense, and could have a use for.
    pub fn search(
        &self,
        (slot, map): (MapSlot, &Map),
        watcher: Row,
        trees: &mut TreeCache,
        query: &mut impl NearestQuery,
    ) {
        let entities = &map.entities;
        let id = self.grid.seats.value(watcher).group;
        let reach = sight_bounds(entities.profile(watcher), &map.def).outer;
        let range = (entities.at(watcher), reach * reach);
        let cells = self.players.cells.read();
        trees.search((slot, 0, id), (cells.of(id).len() as u32, cells.intruders(id)), entities, range, query);
        if let Some((hunters, sight_range)) = self.hunters.as_ref().zip(hunter_sight_range(map, watcher)) {
            hunters.groups_around(&self.grid, range.0, &sight_range, |id| {
                trees.search((slot, 1, id), self.grid.rows(id), entities, range, query);
            });
        }
    }

    /// Visits groups, by number, that hold every watcher within `radius` of a point.
    pub fn groups_near(
        &self,
        at: Point,
        radius: f32,
        mut visit: impl FnMut(u32, &mut dyn Iterator<Item = Row>),
    ) {
        for level in self.grid.each_level() {
            let range = self.grid.shape.around(level, Rect::around(at, 0.0), radius);
            self.grid.groups_in(level, range, |id| visit(id, &mut self.grid.rows(id).1));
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
        [self.grid.populated, self.players.check.marks, self.players.check.stale_marks]
    }

    pub fn describe_groups(&self, id: MapId, entities: &Entities) -> impl Iterator<Item = GroupInfo> {
        let groups = (0..).zip(&self.grid.groups).filter(|(_, group)| group.population > 0);
        groups.map(move |(number, group)| {
            let cells = self.players.cells.read();
            let name = |row| entities.entity_ref(row, id.engine);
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
