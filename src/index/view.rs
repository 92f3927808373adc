//! One map's index for view.
//!
//! Zones and radii share it: on a map with zones an entity's point is its zone's column and row,
//! where "within one and a half" means "in neighbouring zones".

use super::grid::{Grid, Listing, Space};
use super::hits::Finds;
use super::kernel::{Circles, Cylinders, Kernel};
use super::scan::{Scan, Scratch};
use super::shape::{Review, Shape, typical};
use super::strata::{Strata, find_restacked, storey_for};
use super::tree::{Forest, Seeker};
use super::visitors::{Gaze, Visitors};
use crate::event::EntityKind;
use crate::fault::{Fault, Planted};
use crate::geometry::{PAD, Point, distance_squared};
use crate::ids::{MapSlot, Row};
use crate::rules::{Bounds, far_bounds, view_limit, view_radius};
use crate::settings::ViewMode;
use crate::state::{Appearance, Map, Trail};
use crate::store::{BitSet, bits};

/// The least and the most side of a piece, in radii.
const RADII_IN_PIECE: [f32; 2] = [1.6, 4.4];
const FAR_RADII_IN_PIECE: f32 = 4.0;

/// Which of the two grids: by the map's rule, or by the subjects' own distances.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Near,
    Far,
}

impl Sort {
    pub fn places(self, map: &Map) -> &Trail<Point> {
        if self == Self::Near && map.def.view == ViewMode::Zones { &map.zones } else { &map.entities.places }
    }

    /// How far up and down a pair begins and lasts, where that matters.
    fn vertical(self, map: &Map) -> Option<[f32; 2]> {
        let most = map.def.view_vertical.filter(|_| self == Self::Near && map.entities.is_tall())?;
        Some([most, most + map.def.usual_margin()])
    }

    pub fn space(self, map: &Map) -> Space<'_> {
        Space { places: self.places(map), heights: self.vertical(map).map(|_| &map.entities.heights) }
    }

    /// How far away a child is does not count, but for its `visible_within`.
    pub fn listing(self, map: &Map, shape: &Shape, row: Row) -> Option<Listing> {
        let subject = map.entities.is_here(row).then(|| &map.entities.profile(row).appearance)?;
        let bounds = match self {
            Self::Near => (!map.families.is_child(row)).then(Bounds::default),
            Self::Far => far_bounds(&map.def, subject),
        }?;
        let strata = Strata::new(subject.shows_on(), shape.storey, map.entities.z(row), 0.0);
        (strata.layers != 0).then_some(Listing { strata, bounds })
    }

    pub fn gaze(self, map: &Map, shape: &Shape, row: Row) -> Option<Gaze> {
        let is_player = map.entities.is_here(row) && map.entities.body(row).kind == EntityKind::Player;
        let gaze = is_player.then(|| self.gaze_of(map, &map.entities.profile(row).appearance))?;
        let reach = self.vertical(map).map_or(0.0, |[_, outer]| outer);
        Some(Gaze {
            looks_at: Strata::new(gaze.looks_at.layers, shape.storey, map.entities.z(row), reach),
            ..gaze
        })
    }

    fn best_storey(self, map: &Map, grid: &Grid) -> Option<f32> {
        storey_for(grid, map.entities.heights.at(), self.vertical(map).map(|[_, outer]| outer))
    }

    fn gaze_of(self, map: &Map, viewer: &Appearance) -> Gaze {
        let radius = view_radius(&map.def, viewer);
        let (inner, outer, reach) = match (self, map.def.view) {
            (Self::Far, _) => (0.0, 0.0, 0.0),
            (_, ViewMode::Zones) => (1.5, 1.5, 1.0),
            _ => (radius, radius + map.def.margin(radius), radius + map.def.margin(radius)),
        };
        // Ranking a viewer afresh beats trying it against a group far larger than its limit.
        let tolerates =
            view_limit(&map.def, viewer).map_or(u32::MAX, |limit| limit.saturating_mul(4).saturating_add(64));
        Gaze {
            looks_at: Strata { layers: viewer.looks_at, ..Strata::ANY },
            reach,
            bounds: Bounds { inner, outer, fuzzy: false },
            tolerates,
        }
    }

    /// None, if any shape will do.
    fn best_shape(self, map: &Map, density: f32) -> Option<Shape> {
        let profiles = map.entities.profiles.in_use();
        if self == Self::Far {
            let reaches =
                profiles.filter_map(|it| Some((far_bounds(&map.def, &it.appearance)?.outer, it.users)));
            let usual = typical(reaches.clone())?;
            return Some(Shape::reaching(FAR_RADII_IN_PIECE * usual, usual, reaches.map(|(reach, _)| reach)));
        }
        if map.def.view == ViewMode::Zones {
            return Some(Shape::ZONES);
        }
        let viewers = profiles.filter(|profile| profile.kind == EntityKind::Player);
        let usual =
            typical(viewers.map(|profile| (self.gaze_of(map, &profile.appearance).reach, profile.users)))?;
        Some(Shape::plain(Shape::side_for(usual, density, RADII_IN_PIECE)))
    }
}

pub(super) struct Watch {
    pub sort: Sort,
    pub grid: Grid,
    pub viewers: Visitors,
    /// Changed floors in this tick; and those together with the recast.
    restacked: [BitSet; 2],
}

impl Watch {
    fn build(sort: Sort, map: &Map, density: f32, tick: u64) -> Self {
        let (rows, places) = (|| 0..map.entities.rows(), sort.places(map));
        let shape = sort
            .best_shape(map, density)
            .unwrap_or(Shape::plain(RADII_IN_PIECE[1] * map.def.view_radius.max(1.0)));
        let filed = |shape| {
            Grid::build(
                shape,
                sort.space(map),
                rows().filter_map(move |row| Some((row, sort.listing(map, &shape, row)?))),
            )
        };
        let flat = filed(shape);
        let grid = sort.best_storey(map, &flat).map_or(flat, |storey| filed(shape.with_storey(Some(storey))));
        let viewers = rows().filter_map(|row| Some((row, sort.gaze(map, &grid.shape, row)?)));
        let mut viewers = Visitors::build(&grid, places.at(), Planted::default(), viewers);
        viewers.check_in_place(tick, places.at());
        Self { sort, grid, viewers, restacked: Default::default() }
    }

    fn update(&mut self, map: &Map, tick: u64) {
        let (sort, places, recast) = (self.sort, self.sort.places(map), map.entities.recast());
        let (shape, [restacked, relisted]) = (self.grid.shape, &mut self.restacked);
        find_restacked(
            shape.storey,
            &map.entities.heights,
            |_| sort.vertical(map).map_or(0.0, |[_, outer]| outer),
            restacked,
        );
        relisted.clear();
        [recast, restacked].into_iter().for_each(|rows| relisted.extend(rows));
        self.grid.update(tick, sort.space(map), relisted, |row| sort.listing(map, &shape, row));
        self.viewers.update(&self.grid, places, [recast, restacked], |row| sort.gaze(map, &shape, row));
        self.viewers.check_in_place(tick, places.at());
        self.viewers.plan_scan(&self.grid, places.at(), &BitSet::EMPTY);
    }

    /// The squared distance beyond which no member of a level is in reach of a visitor.
    fn range(&self, map: &Map, level: u8, gaze: &Gaze) -> f32 {
        let reach = (gaze.reach + self.grid.shape.reach_at(level)) * PAD;
        if self.sort == Sort::Near && map.def.view == ViewMode::Zones { f32::INFINITY } else { reach * reach }
    }
}

pub(crate) struct ViewIndex {
    /// The near one, and the far one while anyone is in it.
    pub(super) watches: Vec<Watch>,
    /// Built in this tick, so a scan finds nothing and every pair has to be judged.
    pub is_new: bool,
    review: Review,
    planted: Planted,
}

impl ViewIndex {
    pub fn build(map: &Map, tick: u64, planted: Planted) -> Self {
        Self::fitted(map, map.density(), tick, planted)
    }

    fn fitted(map: &Map, density: f32, tick: u64, planted: Planted) -> Self {
        let sorts = [Some(Sort::Near), Sort::Far.best_shape(map, density).map(|_| Sort::Far)];
        let watches =
            sorts.into_iter().flatten().map(|sort| Watch::build(sort, map, density, tick)).collect();
        Self { watches, is_new: true, review: Review::default(), planted }
    }

    /// Brings groups and marks up to a tick.
    pub fn update(&mut self, map: &Map, tick: u64) {
        let entities = &map.entities;
        if Sort::Near.vertical(map).is_some() != self.watches[0].grid.is_tall {
            return *self = Self::build(map, tick, self.planted);
        }
        if self.review.is_due(entities, entities.recast()) {
            let density = self.watches[0].grid.density();
            let misfits = |Watch { sort, grid, viewers, .. }: &Watch| {
                let best = sort.best_shape(map, density).unwrap_or(grid.shape);
                viewers.is_wasteful() || !grid.suits(&best.with_storey(sort.best_storey(map, grid)))
            };
            if Review::is_flooded(entities, entities.recast()) || self.watches.iter().any(misfits) {
                return *self = Self::fitted(map, density, tick, self.planted);
            }
        }
        self.is_new = false;
        self.watches.retain(|watch| watch.sort == Sort::Near || !watch.grid.seated.is_empty());
        let is_far = |row| Sort::Far.listing(map, &self.watches[0].grid.shape, row).is_some();
        if self.watches.len() == 1 && entities.recast().iter().any(is_far) {
            // Its members are all among those that the update files afresh.
            self.watches.push(Watch::build(Sort::Far, map, map.density(), tick));
        }
        self.watches.iter_mut().for_each(|watch| watch.update(map, tick));
    }

    /// Whether a scan could find anything.
    pub fn is_stirring(&self) -> bool {
        !self.is_new && self.watches.iter().any(|it| !it.viewers.due.is_empty())
    }

    /// Finds the pairs in doubt, as viewer and subject, in one of so many parts.
    pub fn scan(
        &self,
        map: &Map,
        tick: u64,
        part: [usize; 2],
        kernel: Kernel,
        scratch: &mut Scratch,
        finds: &mut Finds,
    ) {
        let tick = tick + u64::from(self.planted.is(Fault::ForgetLeavers));
        for Watch { sort, grid, viewers, .. } in &self.watches {
            let (space, shaken) = (sort.space(map), &BitSet::EMPTY);
            macro_rules! run {
                ($measure:expr) => {
                    Scan { measure: $measure, grid, visitors: viewers, space, shaken, tick, kernel }
                        .run(part, scratch, finds)
                };
            }
            match (sort, sort.vertical(map)) {
                (Sort::Far, _) => run!(Circles::<true>),
                (_, None) => run!(Circles::<false>),
                (_, Some(vertical)) => run!(Cylinders(vertical)),
            }
        }
    }

    pub fn has_far_watch(&self) -> bool {
        self.watches.len() > 1
    }

    pub fn viewers(&self) -> &BitSet {
        &self.watches[0].viewers.all
    }

    /// Has the seeker consider everyone who could be near enough to a viewer, and of use to it.
    #[inline]
    pub fn search(
        &self,
        (slot, map): (MapSlot, &Map),
        viewer: Row,
        forest: &mut Forest,
        seeker: &mut impl Seeker,
    ) {
        for watch @ Watch { sort, grid, viewers, .. } in &self.watches {
            let Some(gaze) = viewers.gazes.value(viewer) else { continue };
            viewers.groups_around(grid, sort.places(map).at()[viewer as usize], &gaze, |id| {
                let group = &grid.groups[id as usize];
                let range = (map.entities.at(viewer), watch.range(map, group.key.level, &gaze));
                forest.search((slot, 2 + *sort as u8, id), grid.rows(id), &map.entities, range, seeker);
            });
        }
    }

    /// Adds the viewers who may know one of the `subjects` for being near it. `seen` is scratch space.
    pub fn add_viewers_near(&self, map: &Map, subjects: &BitSet, seen: &mut BitSet, into: &mut BitSet) {
        for Watch { sort, grid, viewers, .. } in &self.watches {
            let (at, cells, lens) = (sort.places(map).at(), viewers.cells.read(), viewers.only_lens());
            into.extend(&viewers.wide);
            for subject in subjects.iter().filter(|&subject| grid.seated.contains(subject)) {
                let id = grid.seats.value(subject).group;
                let marks = cells.of(id);
                // In a crowd, taking all of a cell once beats trying each for every mover.
                if *sort == Sort::Far || marks.len() > 64 {
                    if !seen.contains(id) {
                        seen.insert(id);
                        cells.intruders(id).for_each(|viewer| into.insert(viewer));
                    }
                    continue;
                }
                let near = marks.iter().rev().map(|mark| mark.row()).fold(0, |near, viewer| {
                    let outer = lens.unwrap_or_else(|| viewers.lenses.value(viewer)).bounds[1];
                    let is_near = distance_squared(at[viewer as usize], at[subject as usize]) <= outer;
                    near << 1 | u64::from(is_near & (viewer != subject))
                });
                let near = bits(near).map(|index| marks[index as usize]);
                near.filter(|mark| !mark.is_stale()).for_each(|mark| into.insert(mark.row()));
            }
            seen.clear();
        }
    }

    /// Whether it has something to clear up in a later tick.
    pub fn is_busy(&self) -> bool {
        self.watches.iter().any(|watch| !watch.grid.untidy.is_empty() || watch.viewers.is_busy())
    }
}
