//! Trying the visitors of a group against its members, where they were and where they are.
//!
//! A pair is named if it has crossed a bound. That holds for a step of any length, since marks that
//! went stale in this tick still count. A pair that needs the rule is named whenever it is near and either moved.
//!
//! Members that stand are tried only against the visitors that changed.

use fearless_simd::Simd;

use super::cell::{Cells, Mark};
use super::grid::{Grid, Space};
use super::group::{Details, Group, GroupId, Member, Stay, Stills};
use super::hits::{FoundPairs, HITS, Hit, Hits};
use super::kernel::{AWAY, Column, KernelVisitor, LANES, Lanes, Measure, in_doubt, meeting};
use super::visitors::{ScanBounds, Visitors};
use crate::ids::Row;
use crate::simd::{Kernel, with_simd};
use crate::store::{BitSet, prefetch};

/// One thread's room to work in. It only ever grows.
#[derive(Default)]
pub(crate) struct Scratch {
    rows: Vec<Row>,
    kernel_visitors: Vec<KernelVisitor>,
    pub(super) found: FoundPairs,
}

/// What was gathered from one cell: the first `changed` visitors moved or were edited.
#[derive(Clone, Copy, Default)]
struct Gathering {
    changed: usize,
    all: usize,
    /// Every member and visitor has a single bound, and none needs the rule.
    is_plain: bool,
}

/// A visitor, and the blocks that it has yet to be tried against.
#[derive(Clone, Copy, Default)]
struct Try {
    kernel_visitor: u16,
    blocks: u16,
}

/// Sixteen movers, looked up.
#[repr(align(64))]
struct Movers {
    was: [Column; 2],
    at: [Column; 2],
    z: [Column; 2],
    bounds: [Column; 2],
}

pub(super) struct Scan<'a> {
    pub grid: &'a Grid,
    pub visitors: &'a Visitors,
    pub space: Space<'a>,
    /// Groups near a wall that changed: all their near pairs are named.
    pub rescanned: &'a BitSet,
    pub tick: u64,
    pub kernel: Kernel,
}

impl Scan<'_> {
    /// Adds pairs of a visitor and a member to the scratch's finds.
    pub fn run<M: Measure>(&self, groups: &[GroupId], scratch: &mut Scratch) {
        let lists = &self.grid.lists;
        let cells = &*self.visitors.cells.read();
        let mut found = std::mem::take(&mut scratch.found);
        let found_pairs = &mut found;

        let mut stills = Hits::new(lists.details.items());
        let mut movers = Hits::new(lists.movers.items());
        let plain_scan_bounds = self
            .visitors
            .only_scan_bounds()
            .filter(|scan_bounds| scan_bounds.is_plain() && self.visitors.wide.is_empty());
        let tries = &mut [Try::default(); HITS];
        found_pairs.allow_for(self.space.places.at().len());
        // Only x86 needs the four tries inlined. Unoptimised, they would not fit WebAssembly's stack together.
        with_simd!(self.kernel, simd => {
            for (index, &id) in groups.iter().enumerate() {
                self.prefetch::<M>(cells, &groups[index..]);
                let group = &self.grid.groups[id as usize];
                let is_open = !(group.walled | self.rescanned.contains(id));
                let Gathering { changed, all, is_plain } = match plain_scan_bounds {
                    Some(scan_bounds) if is_open => {
                        self.gather_plain::<M>(id, cells.of(id), scan_bounds, scratch)
                    }
                    _ => self.gather::<M>(id, cells.of(id), &mut scratch.kernel_visitors),
                };
                if all == 0 {
                    continue;
                }
                let (changed, all) = (&scratch.kernel_visitors[..changed], &scratch.kernel_visitors[..all]);
                found_pairs.tested += all.len() as u64 * u64::from(group.movers.len);
                if is_plain {
                    self.try_stills::<M, true>(simd, group, (changed, tries), &mut stills, found_pairs);
                    self.try_movers::<M, true>(simd, group, all, &mut movers, found_pairs);
                } else {
                    self.try_stills::<M, false>(simd, group, (changed, tries), &mut stills, found_pairs);
                    self.try_movers::<M, false>(simd, group, all, &mut movers, found_pairs);
                }
            }
        });
        stills.name_pairs(found_pairs);
        movers.name_pairs(found_pairs);
        scratch.found = found;
    }

    #[inline(always)]
    fn prefetch<M: Measure>(&self, cells: &Cells, groups: &[GroupId]) {
        let grid = self.grid;
        let lists = &self.grid.lists;
        if let Some(&id) = groups.get(4) {
            prefetch(&grid.groups[id as usize]);
            cells.prefetch_head(id);
        }
        if let Some(&id) = groups.get(2) {
            cells.prefetch_marks(id);
            lists.movers.prefetch(grid.groups[id as usize].movers, 4);
        }
        if let Some(group) = groups.get(1).map(|&id| &grid.groups[id as usize]) {
            if let Some(extents) = lists.extents.of(group.extents).first() {
                extents.prefetch();
            }
            for Stills(at) in lists.stills.of(group.stills).iter().take(12) {
                prefetch(&at[0]);
                prefetch(&at[1]);
            }
            if M::SPHERE
                && let Some(heights) = self.space.heights
            {
                for it in lists.details.of(group.details).iter().take(12) {
                    prefetch(&it.z[0]);
                    prefetch(&it.z[LANES - 1]);
                }
                for it in lists.movers.of(group.movers).iter() {
                    for z in [heights.at(), heights.was()].iter() {
                        prefetch(&z[it.row as usize]);
                    }
                }
            }
            for mover in lists.movers.of(group.movers) {
                prefetch(&self.space.places.at()[mover.row as usize]);
                prefetch(&self.space.places.was()[mover.row as usize]);
            }
        }
    }

    #[inline(always)]
    fn heights<M: Measure>(&self, row: Row) -> [f32; 2] {
        match self.space.heights {
            Some(z) if M::SPHERE => [z.was()[row as usize], z.at()[row as usize]],
            _ => [0.0; 2],
        }
    }

    #[inline(always)]
    fn kernel_visitor<M: Measure>(
        &self,
        row: Row,
        bounds: [f32; 2],
        needs_rule: bool,
        changed: bool,
    ) -> KernelVisitor {
        let trail = [self.space.places.was()[row as usize], self.space.places.at()[row as usize]];
        KernelVisitor::new(row, trail, self.heights::<M>(row), bounds, needs_rule, changed)
    }

    /// Gathers those in a cell who could have a pair in doubt.
    #[inline(always)]
    fn gather_plain<M: Measure>(
        &self,
        id: GroupId,
        marks: &[Mark],
        scan_bounds: ScanBounds,
        Scratch { rows, kernel_visitors, .. }: &mut Scratch,
    ) -> Gathering {
        if rows.len() <= marks.len() {
            rows.resize(4 * marks.len() + 64, 0);
        }
        let visitors = self.visitors;
        let tick = self.tick;
        let (changed, all) = if visitors.have_all_changed {
            let all = pick(marks, rows, |mark| mark.counts_in(tick));
            (all, all)
        } else {
            let has_changed = |mark: Mark| visitors.changed.contains(mark.row());
            let changed = pick(marks, rows, |mark| mark.counts_in(tick) & has_changed(mark));
            let others = if self.grid.dirty.contains(id) { marks } else { &[] };
            (
                changed,
                changed
                    + pick(others, &mut rows[changed..], |mark| mark.counts_in(tick) & !has_changed(mark)),
            )
        };
        kernel_visitors.clear();
        kernel_visitors.extend(
            (0..).zip(&rows[..all]).map(|(index, &row)| {
                self.kernel_visitor::<M>(row, scan_bounds.bounds, false, index < changed)
            }),
        );
        Gathering { changed, all, is_plain: self.grid.groups[id as usize].irregular == 0 }
    }

    /// The same for any visitors.
    #[inline(never)]
    fn gather<M: Measure>(
        &self,
        id: GroupId,
        marks: &[Mark],
        kernel_visitors: &mut Vec<KernelVisitor>,
    ) -> Gathering {
        let group = &self.grid.groups[id as usize];
        let visitors = self.visitors;
        let rescanned = self.rescanned.contains(id);
        let mut found = Gathering { is_plain: group.irregular == 0, ..Gathering::default() };
        let marked = marks.iter().filter(|mark| mark.counts_in(self.tick)).map(|mark| mark.row());
        for row in marked.chain(visitors.wide.iter()) {
            let changed = rescanned | visitors.changed.contains(row);
            if !(changed | self.grid.dirty.contains(id)) {
                continue;
            }
            let scan_bounds = visitors.scan_bounds.value(row);

            let needs_rule = scan_bounds.needs_rule | rescanned | group.walled;
            crate::store::put(
                kernel_visitors,
                found.all,
                self.kernel_visitor::<M>(row, scan_bounds.bounds, needs_rule, changed),
            );
            if changed {
                kernel_visitors.swap(found.changed, found.all);
                found.changed += 1;
            }
            found.all += 1;
            found.is_plain &= scan_bounds.is_plain() & !needs_rule;
        }
        found
    }

    #[cfg_attr(target_arch = "x86_64", inline(always))]
    fn try_stills<M: Measure, const PLAIN: bool>(
        &self,
        simd: impl Simd,
        group: &Group,
        (kernel_visitors, tries): (&[KernelVisitor], &mut [Try; HITS]),
        hits: &mut Hits<Details>,
        found_pairs: &mut FoundPairs,
    ) {
        let lists = &self.grid.lists;
        let common = [group.bound; LANES];
        if kernel_visitors.is_empty() {
            return;
        }
        let stills = lists.stills.of(group.stills);
        let details = lists.details.of(group.details);
        if group.extents.len == 0 {
            found_pairs.tested += kernel_visitors.len() as u64 * u64::from(group.still_count);
            for (first, block) in (group.details.start..).zip(stills.iter().zip(details)) {
                self.try_block::<M, PLAIN, _>(
                    simd,
                    (first, still_lanes::<PLAIN>(group, block, &common)),
                    kernel_visitors,
                    hits,
                    found_pairs,
                );
            }
            return;
        }
        for (start, extents) in (0..).step_by(LANES).zip(lists.extents.of(group.extents)) {
            for kernel_visitors in kernel_visitors.chunks(HITS) {
                if found_pairs.swamped {
                    return;
                }
                let mut left = 0;
                for (index, kernel_visitor) in (0..).zip(kernel_visitors) {
                    let blocks = meeting(simd, extents, kernel_visitor.sweep::<M>());
                    tries[left % HITS] = Try { kernel_visitor: index, blocks };
                    left += usize::from(blocks != 0);
                }
                // Each round tries one block for each visitor, since a loop over a visitor's own would be mispredicted.
                while left > 0 {
                    found_pairs.tested += (left * LANES) as u64;
                    let round = 0..left;
                    let mut kept = 0;
                    hits.note(
                        round,
                        found_pairs,
                        #[inline(always)]
                        |index| {
                            let Try { kernel_visitor: number, blocks } = tries[index % HITS];
                            let kernel_visitor = &kernel_visitors[usize::from(number)];
                            let block = start + blocks.trailing_zeros();
                            let blocks = blocks & (blocks - 1);
                            tries[kept % HITS] = Try { kernel_visitor: number, blocks };
                            kept += usize::from(blocks != 0);
                            let lanes = still_lanes::<PLAIN>(
                                group,
                                (&stills[block as usize], &details[block as usize]),
                                &common,
                            );
                            Hit::new(
                                kernel_visitor,
                                group.details.start + block,
                                in_doubt::<_, M, PLAIN>(simd, &lanes, kernel_visitor),
                            )
                        },
                    );
                    left = kept;
                }
            }
        }
    }

    #[cfg_attr(target_arch = "x86_64", inline(always))]
    fn try_movers<M: Measure, const PLAIN: bool>(
        &self,
        simd: impl Simd,
        group: &Group,
        kernel_visitors: &[KernelVisitor],
        hits: &mut Hits<Member>,
        found_pairs: &mut FoundPairs,
    ) {
        let movers = self.grid.lists.movers.of(group.movers);
        let common = [group.bound; LANES];
        for (first, movers) in (group.movers.start..).step_by(LANES).zip(movers.chunks(LANES)) {
            let (block, [needs_rule, moved]) = self.look_up::<M, PLAIN>(movers);
            let bounds = if PLAIN { [&common; 2] } else { block.bounds.each_ref() };
            let lanes = Lanes {
                was: block.was.each_ref(),
                at: block.at.each_ref(),
                z: block.z.each_ref(),
                bounds,
                needs_rule,
                moved,
            };
            self.try_block::<M, PLAIN, _>(simd, (first, lanes), kernel_visitors, hits, found_pairs);
        }
    }

    /// With the masks of those that need the rule, and that moved.
    #[inline(always)]
    fn look_up<M: Measure, const PLAIN: bool>(&self, movers: &[Member]) -> (Movers, [u16; 2]) {
        let vacant = [[AWAY; LANES]; 2];
        let mut masks = [0; 2];
        let mut block = Movers { was: vacant, at: vacant, z: [[0.0; LANES]; 2], bounds: [[0.0; LANES]; 2] };
        for (lane, mover) in (0..LANES).zip(movers) {
            let was = self.space.places.was()[mover.row as usize];
            let at = self.space.places.at()[mover.row as usize];
            [block.was[0][lane], block.was[1][lane], block.at[0][lane], block.at[1][lane]] =
                [was[0], was[1], at[0], at[1]];
            if M::SPHERE {
                [block.z[0][lane], block.z[1][lane]] = self.heights::<M>(mover.row);
            }
            match mover.stay {
                Stay::Whole => {}
                Stay::Arriving => block.was[0][lane] = AWAY,
                Stay::Leaving => block.at[0][lane] = AWAY,
            }
            if !PLAIN {
                [block.bounds[0][lane], block.bounds[1][lane]] = mover.bounds;
                masks[0] |= u16::from(mover.needs_rule) << lane;
                masks[1] |= u16::from(self.space.places.moved().contains(mover.row)) << lane;
            }
        }
        (block, masks)
    }

    #[inline(always)]
    fn try_block<M: Measure, const PLAIN: bool, T: super::hits::Rows>(
        &self,
        simd: impl Simd,
        (first, lanes): (u32, Lanes),
        kernel_visitors: &[KernelVisitor],
        hits: &mut Hits<T>,
        found_pairs: &mut FoundPairs,
    ) {
        for kernel_visitors in kernel_visitors.chunks(HITS) {
            if found_pairs.swamped {
                return;
            }
            hits.note(
                kernel_visitors.iter(),
                found_pairs,
                #[inline(always)]
                |kernel_visitor| {
                    Hit::new(kernel_visitor, first, in_doubt::<_, M, PLAIN>(simd, &lanes, kernel_visitor))
                },
            );
        }
    }
}

/// `common` is the group's one bound, in every lane.
#[inline(always)]
fn still_lanes<'a, const PLAIN: bool>(
    group: &Group,
    (Stills(at), details): (&'a Stills, &'a Details),
    common: &'a Column,
) -> Lanes<'a> {
    let (bounds, needs_rule) = if PLAIN || group.irregular == 0 {
        ([common; 2], 0)
    } else {
        (details.bounds.each_ref(), details.needs_rule)
    };
    Lanes { was: at.each_ref(), at: at.each_ref(), z: [&details.z; 2], bounds, needs_rule, moved: 0 }
}

/// Writes the rows of the wanted marks without a branch, and returns how many there are.
#[inline(always)]
fn pick(marks: &[Mark], rows: &mut [Row], is_wanted: impl Fn(Mark) -> bool) -> usize {
    let mut count = 0;
    for &mark in marks {
        rows[count] = mark.row();
        count += usize::from(is_wanted(mark));
    }
    count
}
