//! Which viewers have to be served in a tick: those near whom, or to whose family, something happened.

use fearless_simd::prelude::*;
use rustc_hash::FxHashMap;

use super::table::Subjects;
use super::{CarryOver, Circle, Packed, Path, ViewIndex};
use crate::each::Each;
use crate::geometry::{Point, Rect, Square, Squares, distance_squared, floor};
use crate::ids::Row;
use crate::state::{Map, OnMap};
use crate::store::{BitSet, rows_in};

/// What moved or changed in one square of the map, or what is looked for from it.
#[derive(Clone, Copy)]
struct Patch {
    area: Rect,
    /// How far around the area it counts.
    reach: f32,
    /// The lowest [`Packed::CLASS`] in it.
    class: u32,
}

impl Patch {
    fn circle(&self) -> Circle {
        let Rect { min, max } = self.area;
        let centre = [0, 1].each(|axis| min[axis] / 2.0 + max[axis] / 2.0);
        let [x, y] = [0, 1].each(|axis| (max[axis] - centre[axis]).max(centre[axis] - min[axis]));
        let radius = Circle::padded((x * x + y * y).sqrt() + self.reach);
        Circle { centre, radius, z: f32::NAN, layers: u32::MAX }
    }
}

/// A set of squares that may seem to hold others too: the map is folded onto 64 by 64.
struct SquareFilter([u64; 64]);

impl SquareFilter {
    const ALL: Self = Self([u64::MAX; 64]);

    fn insert(&mut self, [x, y]: Square) {
        self.0[(y & 63) as usize] |= 1 << (x & 63);
    }

    #[inline(always)]
    fn may_hold(&self, [x, y]: Square) -> bool {
        self.0[(y & 63) as usize] >> (x & 63) & 1 == 1
    }
}

#[derive(Default)]
pub(super) struct Scratch {
    patches: FxHashMap<Square, Patch>,
    rows: BitSet,
    /// Those whom a chaser was after in the latest tick.
    chased: BitSet,
}

impl Scratch {
    #[inline(always)]
    fn add(&mut self, square: Square, patch: Patch) {
        let ours = self.patches.entry(square).or_insert(patch);
        ours.area = ours.area.union(patch.area);
        ours.reach = ours.reach.max(patch.reach);
        ours.class = ours.class.min(patch.class);
    }
}

impl ViewIndex {
    #[inline(always)]
    fn square(&self, at: Point) -> Square {
        at.each(|along| floor(f64::from(along / self.usual_range)))
    }

    #[inline(always)]
    pub(super) fn wake<S: Simd>(&mut self, simd: S, on @ (.., map): OnMap, carry_over: &mut CarryOver) {
        let wakes_all = self.has_new_limit;
        for rows in [&self.renewed, &carry_over.owed] {
            self.awake.extend(rows);
        }
        carry_over.owed.clear();
        for arrival in self.arrivals.iter() {
            self.awake.insert(arrival.viewer());
        }
        // A chaser outranks all others, and is known within its reach. So its target has to hear when it starts or stops.
        self.awake.extend(&self.waking.chased);
        self.waking.chased.clear();
        for fight in map.fights.all.values() {
            self.waking.chased.insert(fight.target);
        }
        self.awake.extend(&self.waking.chased);
        self.awake.retain_words(|index| self.all_viewers.word(index) | self.rechecking.word(index));
        if self.flagged.is_empty() && !wakes_all {
            return;
        }
        let mut asleep = 0;
        let mut heavy_asleep = 0;
        for (index, word) in self.all_viewers.words() {
            self.awake.insert_word(index, word & self.flagged.word(index));
            asleep += (word & !self.awake.word(index)).count_ones() as usize;
            heavy_asleep |= word & !self.awake.word(index) & carry_over.heavy.word(index);
        }
        if wakes_all || heavy_asleep == 0 && asleep <= 4 * self.flagged.len() {
            return self.awake.extend(&self.all_viewers);
        }
        self.wake_ties(on, &carry_over.forced);
        let near_sleepers =
            if asleep <= 4 * self.flagged.len() { self.near_sleepers(map) } else { SquareFilter::ALL };
        self.wake_neighbours(simd, map, &near_sleepers);
    }

    /// Has the viewers near a wall that came or went look at everyone again.
    #[inline(always)]
    pub(super) fn mind_walls<S: Simd>(&mut self, simd: S, (world, slot, map): OnMap, forced: &BitSet) {
        if !map.def.view_walls || map.rewalled().is_empty() {
            return;
        }
        // Lines also lead to the sides of bodies, and to children that are out of range.
        let parents = self.spreads.keys().filter(|&&row| map.families.is_parent(row));
        let widest = parents.map(|&row| self.spread(row)).fold(0.0, f32::max);
        let reach = self.space.span(map.entities.largest_size()) + 2.0 * widest;
        for &area in map.rewalled() {
            self.wall_boxes.renew(map.terrain.sight(), area);
            let circle = Patch { area: self.space.area(map, area), reach, class: 0 }.circle();
            for grid in [&self.circles.viewers, &self.crowded] {
                grid.visit_meeting(simd, &circle, None, |row| self.rechecking.insert(row));
            }
        }
        for parent in forced.iter().filter(|&row| map.families.is_parent(row)) {
            let viewers = world.forced.observers_of(map.entities.body(parent).slot);
            for viewer in viewers.filter_map(|viewer| world.row_on(slot, viewer)) {
                self.rechecking.insert(viewer);
            }
        }
    }

    /// Where anything has to be that a sleeping viewer could see.
    fn near_sleepers(&mut self, map: &Map) -> SquareFilter {
        let mut filter = SquareFilter([0; 64]);
        let mut last = Squares::ALL;
        for (index, word) in self.all_viewers.words() {
            for row in rows_in(index, word & !self.awake.word(index)) {
                let reach = Circle::padded(self.space.reach(&self.viewers.entry(row).entry(row).range));
                let Rect { min, max } = Rect::around(self.space.at(map, row), reach);
                let squares = Squares {
                    min: self.square(min.each(f32::next_down)),
                    max: self.square(max.each(f32::next_up)),
                };
                if squares.count() > 256 {
                    return SquareFilter::ALL;
                } else if std::mem::replace(&mut last, squares) != squares {
                    squares.visit(|square| filter.insert(square));
                }
            }
        }
        filter
    }

    /// Families and forced pairs see each other at any distance. The root of a family is flagged if any of it is.
    fn wake_ties(&mut self, (world, slot, Map { entities, families, .. }): OnMap, forced: &BitSet) {
        let mut wake = |row: Row| {
            if self.all_viewers.contains(row) {
                self.awake.insert(row);
            }
        };
        if families.is_empty() && forced.is_empty() {
            return;
        }
        for row in self.flagged.iter() {
            if !families.is_child(row) {
                families.visit_descendants(row, &mut |child, _| wake(child));
            }
            if forced.contains(row) {
                let viewers = world.forced.observers_of(entities.body(row).slot);
                for viewer in viewers.filter_map(|viewer| world.row_on(slot, viewer)) {
                    wake(viewer);
                }
            }
        }
    }

    /// A child changes only in a tick in which its parent does, and is seen only by those who see that.
    #[inline(always)]
    fn wake_neighbours<S: Simd>(
        &mut self,
        simd: S,
        map @ Map { entities, .. }: &Map,
        near_sleepers: &SquareFilter,
    ) {
        self.waking.patches.clear();
        for row in self.flagged.iter() {
            let packed = &self.packed[row as usize];
            let has_changed = packed.has(Packed::CHANGED);
            if packed.has(Packed::CHILD) && !has_changed {
                continue;
            }
            let reach = if has_changed || !packed.is_plain() { self.widest_spread(row) } else { 0.0 };
            let class = if has_changed || reach > 0.0 { 0 } else { packed.flags() & Packed::CLASS };
            let ends = [self.space.was(map, row), self.space.at(map, row)];
            if reach == 0.0 && !ends.iter().any(|&at| near_sleepers.may_hold(self.square(at))) {
                continue;
            }
            let [from, to] = ends.each(|at| Patch { area: Rect::around(at, 0.0), reach, class });
            if distance_squared(ends[0], ends[1]) < self.usual_range * self.usual_range {
                self.waking.add(self.square(ends[1]), Patch { area: from.area.union(to.area), ..to });
            } else {
                self.waking.add(self.square(ends[0]), from);
                self.waking.add(self.square(ends[1]), to);
            }
        }
        for patch in self.waking.patches.values() {
            let circle = patch.circle();
            self.circles.viewers.visit_meeting(simd, &circle, None, |row| self.awake.insert(row));
            self.crowded.visit_meeting(simd, &circle, None, |row| {
                if self.space.has_zones {
                    self.awake.insert(row);
                } else if !self.awake.contains(row) {
                    let squared = distance_squared(patch.area.clamp(entities.at(row)), entities.at(row));
                    self.awake
                        .set(row, self.viewers.entry(row).entry(row).worst.could_hold(patch.class, squared));
                }
            });
        }
    }

    /// A viewer has in its lists of those that stand only the ones whose circles meet its own.
    #[inline(always)]
    pub(super) fn find_hearers<S: Simd>(&mut self, simd: S, has_news: &BitSet) {
        self.near_news.clear();
        // Past some number, it costs less to have all look.
        let mut searches = self.awake.len() / 8 + 1;
        for circle in has_news.iter().filter_map(|row| self.circles.stills.get(row)) {
            if searches == 0 {
                return self.near_news.extend(&self.awake);
            }
            searches -= 1;
            self.circles.viewers.visit_meeting(simd, &circle, None, |row| self.near_news.insert(row));
        }
    }

    /// Fills the table with all that the viewers who will search it could see.
    #[inline(always)]
    pub(super) fn fill_table<S: Simd>(&mut self, simd: S, map: &Map) {
        self.waking.patches.clear();
        let mut rows = std::mem::take(&mut self.waking.rows);
        if self.crowded.is_in_use() {
            for row in self.awake.iter().filter(|&row| self.all_viewers.contains(row)) {
                let info = *self.viewers.entry(row).entry(row);
                if info.path == Path::Table {
                    let at = self.space.at(map, row);
                    let patch =
                        Patch { area: Rect::around(at, 0.0), reach: self.space.reach(&info.range), class: 0 };
                    // Neighbouring patches find many of the same, so they are large.
                    self.waking.add(self.square(at).each(|along| along >> 2), patch);
                    // It sees its own family, whether or not it could find the root.
                    if map.families.is_child(row) || map.families.is_parent(row) {
                        rows.insert(map.families.root_of(row));
                    }
                }
            }
        }
        for patch in self.waking.patches.values() {
            self.find_subjects(simd, &patch.circle(), &mut rows);
        }
        self.table.fill(
            Subjects { map, packed: &self.packed, spreads: &self.spreads },
            &rows,
            self.usual_range * self.space.unit,
        );
        rows.clear();
        self.waking.rows = rows;
    }
}
