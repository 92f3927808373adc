//! One map's index for view: who is near enough to each viewer to be worth a look.
//!
//! Every entity has an *anchor*, and *slack*: how far it may go from that before it is filed again.
//!
//! Invariant: a viewer's lists hold every subject whose circle meets its own. So while both keep within their
//! slack, no other pair can begin. A viewer that leaves its slack makes its lists anew, and a subject that does
//! is added to the lists of those whom it now meets. With zones, the circles are in a [space] of their own.
//!
//! A viewer in a crowd far beyond its limit keeps no lists, and nor does one in a team. The other [paths](Path) are the [table] and a [team's](teams).

mod families;
mod filing;
mod packed;
mod search;
mod space;
mod table;
mod team_view;
mod teams;
mod waking;

use std::num::NonZeroU32;

use families::Spread;
pub(crate) use packed::{Packed, Path, Rim, ViewRange, ViewerInfo};
use rustc_hash::FxHashMap;
pub(crate) use search::Search;
use space::Space;
pub(crate) use team_view::{Offer, TeamView};

use super::circles::{Circle, CircleGrid, Rise};
use super::shape::{Review, typical};
use crate::event::EntityKind;
use crate::fault::{Fault, Planted};
use crate::geometry::{Point, distance_squared, within};
use crate::ids::Row;
use crate::limits;
use crate::settings::Config;
use crate::simd::{Kernel, with_simd};
use crate::state::{Appearance, Map, OnMap};
use crate::store::{BitSet, Chunks, Few, Paged, bits};
use crate::terrain::WallBoxes;

/// The side of a cell, in usual view ranges. Those that move are fewer, and change cell.
const STILL_CELL: f32 = 2.0;
const MOVER_CELL: f32 = 4.0;

#[derive(Clone, Copy)]
pub(crate) struct Anchor {
    pub at: Point,
    pub z: f32,
    /// Negative for one that is filed as standing.
    slack: f32,
}

impl Default for Anchor {
    fn default() -> Self {
        Self { at: [0.0; 2], z: 0.0, slack: -1.0 }
    }
}

impl Anchor {
    #[inline(always)]
    pub fn slack(&self) -> f32 {
        self.slack.max(0.0)
    }

    #[inline(always)]
    pub fn is_still(&self) -> bool {
        self.slack < 0.0
    }
}

/// A subject that a viewer has to start watching.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Arrival(u64);

impl Arrival {
    #[inline(always)]
    fn new(viewer: Row, subject: Row, was_still: bool) -> Self {
        Self(u64::from(viewer) << 32 | u64::from(subject) << 1 | u64::from(was_still))
    }

    #[inline(always)]
    pub fn viewer(self) -> Row {
        (self.0 >> 32) as Row
    }

    #[inline(always)]
    pub fn subject(self) -> Row {
        self.0 as Row >> 1
    }

    /// The viewer may have it among those that stand.
    #[inline(always)]
    pub fn was_still(self) -> bool {
        self.0 & 1 == 1
    }
}

/// What serving the viewers in one tick leaves for the next.
#[derive(Default)]
pub(crate) struct CarryOver {
    /// They have to be served even if nothing changes, as when an update waits.
    pub owed: BitSet,
    /// Their lists have to be made anew.
    pub outdated: BitSet,
    /// They have to ask the rule about everyone near, since some creates wait.
    pub rechecking: BitSet,
    /// They cost too much to be woken for nothing.
    pub heavy: BitSet,
    /// Subjects on which a viewer has had a force.
    pub forced: BitSet,
}

/// Subjects that stand, subjects that move, and the viewers that keep lists of them.
pub(crate) struct Circles {
    pub stills: CircleGrid,
    pub movers: CircleGrid,
    viewers: CircleGrid,
}

pub(crate) struct ViewIndex {
    /// By row.
    pub packed: Vec<Packed>,
    /// Of those that move. One that stands is anchored where it is.
    anchors: Paged<Anchor>,
    pub viewers: Chunks<Few<ViewerInfo>>,
    pub space: Space,
    pub circles: Circles,
    /// The viewers that search the table.
    crowded: CircleGrid,
    pub table: table::Table,
    pub teams: teams::Teams,
    /// Empty without `view_walls`.
    pub wall_boxes: WallBoxes,
    /// How far up or down an entity may go from its anchor.
    pub vertical_slack: f32,
    pub rise: Option<Rise>,
    /// The typical range of a viewer, which the grids are cut to.
    usual_range: f32,
    /// The limit of a viewer without one of its own.
    pub usual_limit: u32,
    pub has_new_limit: bool,
    /// Some viewer has had an `update_limit`.
    pub has_update_limits: bool,

    /// The viewers to serve in this tick; those of them that make their lists anew; and those of these that have
    /// to ask the rule about all that they know.
    pub awake: BitSet,
    pub renewed: BitSet,
    pub rechecking: BitSet,
    /// In order.
    pub arrivals: Vec<Arrival>,
    /// The viewers that may have one with news for frames among those that stand.
    pub near_news: BitSet,

    all_viewers: BitSet,
    /// Those that have a `visible_within`.
    rogues: BitSet,
    rogue_count: usize,
    /// Subjects that are filed as moving, and may come to stand.
    roaming: BitSet,
    moved_lately: BitSet,
    /// Have flags of one tick.
    flagged: BitSet,
    /// To be filed again in this tick.
    refiled: BitSet,
    to_refile: Vec<Row>,
    family_numbers: FxHashMap<Row, u32>,
    /// Of each root that has one; and of those edited in this tick, the one that they had.
    spreads: FxHashMap<Row, Spread>,
    former_spreads: FxHashMap<Row, Spread>,
    waking: waking::Scratch,
    review: Review,
    is_new: bool,
    pub planted: Planted,
}

fn usual_range(map: &Map, space: Space) -> f32 {
    let reach = |viewer: &Appearance| space.reach(&ViewRange::new(map, viewer));
    let players = map.entities.profiles.in_use().filter(|profile| profile.kind == EntityKind::Player);
    let ranges = players.map(|it| (reach(&it.appearance), it.users));
    typical(ranges).unwrap_or(reach(&Appearance::default())).max(1.0 / 16.0)
}

impl ViewIndex {
    /// Empty until it is updated.
    pub fn new(map: &Map, config: &Config) -> Self {
        let def = &map.def;
        let space = Space::new(def);
        let usual_range = usual_range(map, space);

        let vertical_slack =
            def.view_vertical.map_or(f32::INFINITY, |most| (most + def.usual_margin()) / 4.0);
        let rise = def.view_vertical.map(|most| Rise {
            least: Circle::padded(most + def.margin(Some(0.0)) + 2.0 * vertical_slack),
            slope: Circle::padded(def.margin(Some(space.unit)) - def.margin(Some(0.0))),
        });
        let grid = |ranges: f32| CircleGrid::new(ranges * usual_range, rise);
        Self {
            packed: Vec::new(),
            anchors: Paged::default(),
            viewers: Chunks::default(),
            circles: Circles {
                stills: grid(STILL_CELL),
                movers: grid(MOVER_CELL),
                viewers: grid(MOVER_CELL),
            },
            space,
            crowded: grid(STILL_CELL),
            table: table::Table::default(),
            teams: teams::Teams::default(),
            wall_boxes: if def.view_walls {
                WallBoxes::new(map.terrain.sight())
            } else {
                WallBoxes::default()
            },
            vertical_slack,
            rise,
            usual_range,
            usual_limit: 0,
            has_new_limit: false,
            has_update_limits: false,
            awake: BitSet::default(),
            renewed: BitSet::default(),
            rechecking: BitSet::default(),
            arrivals: Vec::new(),
            near_news: BitSet::default(),
            all_viewers: BitSet::default(),
            rogues: BitSet::default(),
            rogue_count: 0,
            roaming: BitSet::default(),
            moved_lately: BitSet::default(),
            flagged: BitSet::default(),
            refiled: BitSet::default(),
            to_refile: Vec::new(),
            family_numbers: FxHashMap::default(),
            spreads: FxHashMap::default(),
            former_spreads: FxHashMap::default(),
            waking: waking::Scratch::default(),
            review: Review::default(),
            is_new: true,
            planted: config.planted,
        }
    }

    #[inline(always)]
    pub fn anchor(&self, map: &Map, row: Row) -> Anchor {
        let anchor = self.anchors.value(row);
        if !anchor.is_still() {
            return anchor;
        }
        Anchor { at: self.space.at(map, row), z: map.entities.z(row), ..anchor }
    }

    /// Whether the grids are cut to the wrong range, or are mostly room that a crowd has left.
    fn misfits(&self, map: &Map) -> bool {
        let Circles { stills, movers, viewers } = &self.circles;
        !(0.5..=2.0).contains(&(usual_range(map, self.space) / self.usual_range))
            || [stills, movers, viewers, &self.crowded].iter().any(|grid| grid.is_wasteful())
    }

    /// Brings the index up to this tick, and works out which viewers have to be served. Among them are all who know
    /// one that `has_news`.
    pub fn update(
        &mut self,
        on @ (world, _, map): OnMap,
        kernel: Kernel,
        carry_over: &mut CarryOver,
        has_news: &BitSet,
    ) {
        let entities = &map.entities;
        if !self.is_new && self.review.is_due(entities, entities.view_changed()) && self.misfits(map) {
            *self = Self::new(map, &world.config);
        }
        self.awake.clear();
        self.renewed.clear();
        self.rechecking.clear();
        self.refiled.clear();
        self.former_spreads.clear();
        self.packed.resize(entities.rows() as usize, Packed::new([f32::INFINITY; 3], 0));

        self.follow_moves(map);
        for row in has_news.iter() {
            self.flagged.insert(row);
            for ancestor in map.families.ancestors(row) {
                self.flagged.insert(ancestor);
            }
        }
        if self.is_new {
            for row in entities.taken() {
                self.repack(map, row);
            }
        } else {
            for row in entities.view_changed().iter() {
                self.repack(map, row);
            }
        }
        for row in map.zones.moved().iter() {
            if !self.planted.is(Fault::SilentZones) {
                // A root is seen wherever any of its family is.
                for row in [row, map.families.root_of(row)] {
                    self.packed[row as usize].0[3] |= Packed::CHANGED;
                    self.flagged.insert(row);
                    self.refiled.insert(row);
                }
            }
            self.refiled.insert(row);
        }
        self.renewed.extend(&carry_over.outdated);
        self.rechecking.extend(&carry_over.rechecking);
        self.rechecking.extend(&map.directives.reforced);
        self.rechecking.extend(&map.directives.resent);
        carry_over.outdated.clear();
        carry_over.rechecking.clear();
        self.has_new_limit =
            std::mem::replace(&mut self.usual_limit, map.usual_view_limit()) != self.usual_limit;
        with_simd!(kernel, simd => {
                    self.mind_walls(simd, on, &carry_over.forced);
            self.refile(simd, map, world.tick);
            self.wake(simd, on, carry_over);
            self.look_for_teams(simd, map);
            self.fill_table(simd, map);
            self.find_hearers(simd, has_news);
        });
        self.is_new = false;
    }

    /// Copies the new places, and notes who has left its slack.
    #[inline(never)]
    fn follow_moves(&mut self, map @ Map { entities, .. }: &Map) {
        let moved = entities.places.moved();
        let at = entities.places.at();
        let was = entities.places.was();
        for (index, word) in self.flagged.words() {
            for bit in bits(word & !moved.word(index)) {
                self.packed[(index * 64 + bit) as usize].0[3] &= !Packed::OF_ONE_TICK;
            }
        }
        self.flagged.clear();
        let first_ring = map.def.update_rings.first().map(|ring| ring[0]);
        for (index, word) in moved.words() {
            let anchors = self.anchors.page(index);
            let mut strayed = 0;
            for bit in bits(word) {
                let row = (index * 64 + bit) as usize;
                let packed = &mut self.packed[row];
                let anchor = anchors.map(|page| page[bit as usize % 64]).unwrap_or_default();
                let z = entities.z(row as Row);
                let has_jumped = first_ring.is_some_and(|ring| !within(was[row], at[row], ring));
                let flags = packed.flags() & !Packed::OF_ONE_TICK
                    | Packed::MOVED
                    | (u32::from(has_jumped) * Packed::JUMPED);
                *packed = Packed::new([at[row][0], at[row][1], z], flags);
                let is_past_slack = distance_squared(anchor.at, at[row]) > anchor.slack * anchor.slack;
                let has_strayed = (is_past_slack & !self.space.has_zones)
                    | (anchor.slack < 0.0)
                    | ((z - anchor.z).abs() > self.vertical_slack);
                strayed |= u64::from(has_strayed) << bit;
            }
            if !self.planted.is(Fault::EndlessSlack) || self.space.has_zones {
                self.refiled.insert_word(index, strayed);
            }
            self.flagged.insert_word(index, word);
            self.moved_lately.insert_word(index, word);
        }
        // A child that turns is found through its ancestors.
        for (index, word) in map.families.children().words() {
            let mut last = None;
            for parent in
                bits(word & moved.word(index)).filter_map(|bit| map.families.parent_of(index * 64 + bit))
            {
                if last.replace(parent) != Some(parent) {
                    for row in [parent].into_iter().chain(map.families.ancestors(parent)) {
                        self.flagged.insert(row);
                    }
                }
            }
        }
    }

    /// Takes in an entity that came, went or was edited.
    fn repack(&mut self, map @ Map { entities, families, .. }: &Map, row: Row) {
        self.flagged.insert(row);
        self.refiled.insert(row);
        let point = if entities.is_here(row) { entities.point(row) } else { [f32::INFINITY; 3] };
        let of_this_tick = self.packed[row as usize].flags() & Packed::OF_ONE_TICK | Packed::CHANGED;
        self.note_spread(map, row);
        let flags = of_this_tick | self.lasting_flags(map, row);
        self.packed[row as usize] = Packed::new(point, flags);
        // Who is among a parent's first children may have changed.
        for &child in families.children_of(row) {
            let flags = self.lasting_flags(map, child);
            let old = &mut self.packed[child as usize].0[3];
            *old = *old & Packed::OF_ONE_TICK | flags;
        }
        let is_rogue = entities.is_here(row) && entities.profile(row).visible_within > 0.0;
        self.rogue_count = self.rogue_count + usize::from(is_rogue) - usize::from(self.rogues.contains(row));
        self.rogues.set(row, is_rogue);
        let is_player = entities.body(row).kind == EntityKind::Player;
        self.all_viewers.set(row, is_player && entities.is_here(row));
        let team = if entities.is_here(row) { entities.profile(row).team } else { 0 };
        self.teams.enrol(row, team);
        if is_player {
            let appearance = &entities.profile(row).appearance;
            let info = self.viewers.entry(row).entry(row);
            let [create_limit, update_limit] = map.budgets(appearance);
            self.has_update_limits |= update_limit < u32::MAX;
            *info = ViewerInfo {
                create_limit,
                update_limit,
                team,
                path: if team == 0 { Path::Lists } else { Path::Team },
                range: ViewRange::new(map, appearance),
                limit: appearance.view_limit.map(limits::or_endless).and_then(NonZeroU32::new),
                ..ViewerInfo::default()
            };
            self.rechecking.insert(row);
        }
    }
}
