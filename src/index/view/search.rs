//! One viewer's search of the [table](super::table), outwards from where it stands.
//!
//! The table has everyone's place now and a tick ago, so those that the viewer must know already are passed over in
//! vector code.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

use super::table::{Block, Column, Places, Reach, Shelf, Strip, Table};
use super::{Circle, Packed, ViewIndex, ViewRange, ViewerInfo};
use crate::each::Each;
use crate::fault::Fault;
use crate::geometry::{PAD, Rect, flat};
use crate::ids::Row;
use crate::rules::Rank;
use crate::state::{BLOCK, Map};
use crate::store::{Buffer, bits};

/// So many blocks are found before anyone in them is considered.
const HITS_AT_ONCE: usize = 24;

pub(crate) struct Search {
    at: [f32; 3],
    was: [f32; 3],
    is_tall: bool,
    range: ViewRange,
    /// No plain subject outside it is in range.
    area: Rect,
    /// How far it is from the root of its family, which it sees at any distance.
    offset: f32,
    /// Every plain subject that was in range a tick ago, and ranked before this, is known.
    known_before: Rank,
    /// The [`Packed::FAMILY`] of its siblings, if it has known its parent since the tick before.
    pub family: Option<u32>,
}

/// A search of one shelf.
struct Visit<'a> {
    search: &'a Search,
    shelf: &'a Shelf,
    area: Rect,
    /// Squared, on the ground: within which a plain pair begins, and beyond which nobody is of use.
    begins: f32,
    reach: f32,
    /// The squared distance in space, and the serial, after which a stranger is of no use.
    bound: (f32, u32),
    /// Squared: one that was nearer than this in space ranked well enough to be known.
    known_within: f32,
}

impl Search {
    #[inline(always)]
    pub fn new(
        index: &ViewIndex,
        map @ Map { entities, def, .. }: &Map,
        row: Row,
        info: &ViewerInfo,
    ) -> Self {
        let at = index.packed[row as usize].point();
        let mut area = Rect::around(flat(at), Circle::padded(info.range.furthest));
        if info.range.is_by_zones {
            let zone = map.zones.at()[row as usize];
            let edge = |axis: usize, zones: f64| {
                (f64::from(def.origin[axis]) + (f64::from(zone[axis]) + zones) * f64::from(def.zone_size))
                    as f32
            };
            let margin = f64::from(PAD * def.usual_margin() / def.zone_size);
            area = Rect {
                min: [0, 1].each(|axis| edge(axis, -1.0 - margin)),
                max: [0, 1].each(|axis| edge(axis, 2.0 + margin)),
            };
        }
        let known_before = if index.rechecking.contains(row) || map.paces.view_needs_rule() {
            Rank::FIRST
        } else if index.planted.is(Fault::ClosedCrowds) {
            Rank::LAST
        } else {
            info.worst
        };
        Self {
            at,
            was: entities.earlier_point(row),
            is_tall: entities.is_tall(),
            range: info.range,
            area: Rect { min: area.min.each(f32::next_down), max: area.max.each(f32::next_up) },
            offset: entities.squared_apart((row, map.families.root_of(row))).sqrt(),
            known_before,
            family: None,
        }
    }

    /// On the ground, how far away one that is not plain can be seen.
    #[inline(always)]
    fn furthest(&self, Reach { visible_from, beyond, visible_within }: Reach) -> f32 {
        let furthest = self.range.furthest.max(visible_from + self.range.margin) + beyond + self.offset;
        Circle::padded(if self.range.true_sight { furthest } else { furthest.min(visible_within) })
    }
}

impl Table {
    /// Has `consider` look at every subject that the viewer could see, may not know, and that ranks within the bound.
    /// It returns the bound from then on, which can only fall.
    #[inline(always)]
    pub fn search<S: Simd>(
        &self,
        simd: S,
        (search, hits): (&Search, &mut Buffer),
        mut bound: Rank,
        mut consider: impl FnMut(Row) -> Rank,
    ) {
        let y = search.at[1];
        for shelf in &self.shelves {
            let mut visit = Visit::new(search, shelf, bound);
            let strips = &self.strips[shelf.strips.clone()];
            let (mut below, mut above) = strips.split_at(strips.partition_point(|strip| strip.max[1] < y));
            // Upwards from the viewer and then downwards, so that the bound falls soon.
            loop {
                hits.clear();
                while hits.len() < HITS_AT_ONCE {
                    let strip = match (above.first(), below.last()) {
                        (Some(strip), _) if visit.reaches(strip) => above.split_off_first(),
                        (_, Some(strip)) if visit.reaches(strip) => below.split_off_last(),
                        _ => None,
                    };
                    let Some(strip) = strip else { break };
                    visit.find_hits(simd, self, strip, hits);
                }
                for &index in hits.iter() {
                    let block = &self.blocks[index as usize];
                    for lane in bits(visit.strangers_in(simd, &self.places[index as usize], block)) {
                        bound = consider(block.rows[lane as usize % BLOCK]);
                    }
                    visit.tighten(bound);
                }
                if hits.len() < HITS_AT_ONCE {
                    break;
                }
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, column: &Column<f32>) -> f32x8<S> {
    f32x8::load_array_ref(simd, column)
}

#[inline(always)]
fn squared_on_ground<S: Simd>(simd: S, [xs, ys, _]: &[Column<f32>; 3], [x, y, _]: [f32; 3]) -> f32x8<S> {
    let [dx, dy] = [load(simd, xs) - x, load(simd, ys) - y];
    dx * dx + dy * dy
}

impl<'a> Visit<'a> {
    #[inline(always)]
    fn new(search: &'a Search, shelf: &'a Shelf, bound: Rank) -> Self {
        // With zones, a step changes no pair unless it is to another zone, and then there is a flag.
        let begins = if search.range.is_by_zones { f32::MAX } else { search.range.squared[0] };
        let (area, reach) = match shelf.reach {
            Some(reach) => (Rect::EVERYTHING, search.furthest(reach).powi(2)),
            None => (search.area, begins),
        };
        let known_within = search.known_before.reach_in(shelf.class).map_or(-1.0, |(squared, _)| squared);
        let mut visit = Self { search, shelf, area, begins, reach, bound: (0.0, 0), known_within };
        visit.tighten(bound);
        visit
    }

    #[inline(always)]
    fn tighten(&mut self, bound: Rank) {
        let (squared, serial) = bound.reach_in(self.shelf.class).unwrap_or((-1.0, 0));
        self.bound = (squared, serial.try_into().unwrap_or(u32::MAX));
        self.reach = least(self.reach, squared);
    }

    #[inline(always)]
    fn gap_to(&self, strip: &Strip, axis: usize) -> f32 {
        let at = self.search.at[axis];
        most(most(strip.min[axis] - at, at - strip.max[axis]), 0.0)
    }

    /// If not, it reaches none beyond either.
    #[inline(always)]
    fn reaches(&self, strip: &Strip) -> bool {
        let gap = self.gap_to(strip, 1);
        (gap * gap <= self.reach) & (strip.min[1] <= self.area.max[1]) & (strip.max[1] >= self.area.min[1])
    }

    /// Lists the blocks of a strip that may have a stranger. Nothing in its loop branches on a distance.
    #[inline(always)]
    fn find_hits<S: Simd>(&self, simd: S, table: &Table, strip: &Strip, hits: &mut Buffer) {
        let Search { at, is_tall, .. } = *self.search;
        let [dx, dy, dz] = [0, 1, 2].each(|axis| self.gap_to(strip, axis));
        if (dx * dx + dy * dy + dz * dz, strip.first_serial) > self.bound {
            return;
        }
        let half_width = Circle::padded((self.reach * PAD - dy * dy).sqrt());
        let left = most((at[0] - half_width).next_down(), self.area.min[0]);
        let right = least((at[0] + half_width).next_up(), self.area.max[0]);
        let last_x = &table.last_x[strip.blocks.clone()];
        let first = strip.blocks.start + last_x.partition_point(|&last| last < left);
        let end =
            strip.blocks.end.min(strip.blocks.start + last_x.partition_point(|&last| last <= right) + 1);
        let room = hits.room(end - first);
        let mut count = 0;
        let known_within = least(self.known_within, self.begins);
        // Whether a child was known depends on its family.
        let known_within = if self.shelf.has_children { -1.0 } else { known_within };
        for (index, places) in (first as u32..).zip(&table.places[first..end]) {
            let is_known = if is_tall {
                let (squared, was_near) = self.measure(simd, &places.was, self.search.was);
                was_near & squared.simd_lt(known_within)
            } else {
                squared_on_ground(simd, &places.was, self.search.was).simd_lt(known_within)
            };
            room[count] = index;
            count += usize::from(
                (squared_on_ground(simd, &places.at, at).simd_le(self.reach) & !is_known).any_true(),
            );
        }
        hits.keep(count);
    }

    /// The squared distances in space, and the lanes that are in range if they are plain.
    #[inline(always)]
    fn measure<S: Simd>(
        &self,
        simd: S,
        places: &[Column<f32>; 3],
        from: [f32; 3],
    ) -> (f32x8<S>, mask32x8<S>) {
        let ground = squared_on_ground(simd, places, from);
        let dz = load(simd, &places[2]) - from[2];
        (ground + dz * dz, ground.simd_le(self.begins) & dz.abs().simd_le(self.search.range.vertical[0]))
    }

    /// The lanes that may be of use, and unknown.
    #[inline(always)]
    fn strangers_in<S: Simd>(&self, simd: S, places: &Places, block: &Block) -> u64 {
        let Search { at, was, range, .. } = self.search;
        let (squared, mut is_near) = self.measure(simd, &places.at, *at);
        let (squared_before, mut was_visible) = self.measure(simd, &places.was, *was);
        if self.shelf.reach.is_some() {
            let flags = u32x8::load_array_ref(simd, &block.flags);
            let far = (load(simd, &block.visible_from) + range.margin).max(range.furthest);
            let far = (far + load(simd, &block.beyond) + self.search.offset) * PAD + 1e-18;
            let is_in_reach = squared_on_ground(simd, &places.at, *at).simd_le(far * far);
            is_near |= (flags & Packed::UNUSUAL).simd_ne(0) & is_in_reach;
            if !range.true_sight {
                let most = load(simd, &block.visible_within) * PAD + 1e-18;
                is_near &= squared.simd_le(most * most);
            }
            let sibling = self.search.family.map_or(u32::MAX, |it| it | Packed::CHILD);
            was_visible &= (flags & Packed::CHILD).simd_eq(0);
            was_visible |= (flags & Packed::UNUSUAL).simd_eq(sibling);
        }
        let is_senior = u32x8::load_array_ref(simd, &block.serials).simd_le(self.bound.1);
        let ranks = squared.simd_lt(self.bound.0) | squared.simd_eq(self.bound.0) & is_senior;
        let is_eligible = (u32x8::load_array_ref(simd, &block.layers) & range.layers).simd_ne(0);
        let is_known = was_visible & squared_before.simd_lt(self.known_within);
        (is_near & ranks & is_eligible & !is_known).to_bitmask()
    }
}

/// These two take one instruction, as they do not mind a number that is none.
#[inline(always)]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn most(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
