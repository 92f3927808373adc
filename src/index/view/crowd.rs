//! A tree of a crowd, in which a viewer finds those who outrank its worst without a look at the rest.
//!
//! It is planted anew in each tick in which a crowded viewer is awake. A node has sixteen branches, and a leaf
//! sixteen subjects, so each takes one round of vector code.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use super::{Circle, Packed, ViewRange};
use crate::each::Each;
use crate::geometry::{Point, distance_squared};
use crate::ids::Row;
use crate::rules::{FREE_CHILDREN, Rank};
use crate::state::Map;
use crate::store::{BitSet, bits, recycle};

const WIDTH: usize = 16;
type Column<T> = [T; WIDTH];

#[derive(Clone, Copy)]
struct Item {
    at: [f32; 3],
    row: Row,
    /// Its class, and below that whatever the items are being split by.
    order: u64,
}

/// A vacant lane has no layers.
#[derive(Clone, Default)]
#[repr(C, align(64))]
struct Leaf {
    at: [Column<f32>; 2],
    was: [Column<f32>; 2],
    flags: Column<u32>,
    layers: Column<u32>,
    rows: Column<Row>,
    /// Now, and a tick ago.
    z: [Column<f32>; 2],
    zone: [Column<f32>; 2],
    serials: Column<u64>,
}

/// The best that anything under a branch could be.
#[derive(Clone, Copy)]
struct Summary {
    min: [f32; 3],
    max: [f32; 3],
    class: u32,
    layers: u32,
    /// How much further away than others it can be seen.
    extra: f32,
    serial: u64,
}

impl Summary {
    const NOTHING: Self = Self {
        min: [f32::MAX; 3],
        max: [f32::MIN; 3],
        class: Packed::CLASS,
        layers: 0,
        extra: 0.0,
        serial: u64::MAX,
    };

    #[inline(always)]
    fn join(self, other: Self) -> Self {
        let least = |a: f32, b: f32| if a < b { a } else { b };
        let most = |a: f32, b: f32| if a > b { a } else { b };
        Self {
            min: [0, 1, 2].each(|axis| least(self.min[axis], other.min[axis])),
            max: [0, 1, 2].each(|axis| most(self.max[axis], other.max[axis])),
            class: self.class.min(other.class),
            layers: self.layers | other.layers,
            extra: most(self.extra, other.extra),
            serial: self.serial.min(other.serial),
        }
    }
}

/// The summaries of sixteen branches, column by column.
#[derive(Clone, Default)]
#[repr(C, align(64))]
struct Node {
    min: [Column<f32>; 3],
    max: [Column<f32>; 3],
    class: Column<u32>,
    layers: Column<u32>,
    extra: Column<f32>,
    serials: Column<u64>,
}

impl Node {
    fn of(branches: &[Summary]) -> Self {
        let mut node = Self::default();
        for (lane, it) in (0..WIDTH).zip(branches) {
            for axis in 0..3 {
                node.min[axis][lane] = it.min[axis];
                node.max[axis][lane] = it.max[axis];
            }
            node.class[lane] = it.class;
            node.layers[lane] = it.layers;
            node.extra[lane] = it.extra;
            node.serials[lane] = it.serial;
        }
        node
    }
}

#[derive(Default)]
pub(crate) struct CrowdTree {
    items: Vec<Item>,
    leaves: Vec<Leaf>,
    summaries: Vec<Summary>,
    /// Level by level, from that above the leaves. Branch b of node n is 16n + b of the level below.
    nodes: Vec<Node>,
    level_starts: Vec<usize>,
}

/// Orders the items so that each run of 16, of 256 and so on is of one priority, and lies close together.
fn split(items: &mut [Item], map: &Map) {
    if items.len() <= WIDTH {
        return;
    }
    let point = |item: &Item| Summary { min: item.at, max: item.at, ..Summary::NOTHING };
    let Summary { min, max, .. } = items.iter().map(point).fold(Summary::NOTHING, Summary::join);
    let extent = |axis: usize| max[axis] - min[axis];
    let axis = (0..3).max_by(|&a, &b| extent(a).total_cmp(&extent(b))).unwrap_or(0);
    for item in &mut *items {
        // A crowd on one spot is split by seniority, which is what ranks it.
        let along = if extent(axis) > 0.0 {
            (item.at[axis] - min[axis]).abs().to_bits().into()
        } else {
            map.entities.body(item.row).serial
        };
        item.order = item.order & 0xFF << 56 | along & !(0xFF << 56);
    }
    let run = WIDTH.pow((items.len() - 1).ilog(WIDTH));
    let middle = items.len().div_ceil(run) / 2 * run;
    items.select_nth_unstable_by_key(middle, |item| item.order);
    let (low, high) = items.split_at_mut(middle);
    split(low, map);
    split(high, map);
}

impl CrowdTree {
    /// With those of their descendants that take a place.
    pub(super) fn plant(
        &mut self,
        map @ Map { entities, families, .. }: &Map,
        packed: &[Packed],
        rows: &BitSet,
    ) {
        recycle(&mut self.items);
        recycle(&mut self.leaves);
        recycle(&mut self.nodes);
        self.level_starts.clear();
        let item = |row: Row| {
            let packed = &packed[row as usize];
            Item { at: packed.point(), row, order: u64::from(packed.flags() & Packed::CLASS) << 33 }
        };
        for row in rows.iter() {
            self.items.push(item(row));
            families.visit_descendants(row, &mut |child, place| {
                if place >= FREE_CHILDREN {
                    self.items.push(item(child));
                }
            });
        }
        split(&mut self.items, map);
        recycle(&mut self.summaries);
        for items in self.items.chunks(WIDTH) {
            let mut leaf = Leaf::default();
            let mut summary = Summary::NOTHING;
            for (lane, &Item { at, row, .. }) in (0..WIDTH).zip(items) {
                let flags = packed[row as usize].flags();
                let subject = &entities.profile(row).appearance;
                let layers = Circle::fold(subject.shows_on());
                let serial = entities.body(row).serial;
                [leaf.at[0][lane], leaf.at[1][lane], leaf.z[0][lane]] = at;
                [leaf.was[0][lane], leaf.was[1][lane], leaf.z[1][lane]] = entities.earlier_point(row);
                [leaf.zone[0][lane], leaf.zone[1][lane]] =
                    map.zones.at().get(row as usize).copied().unwrap_or_default();
                leaf.rows[lane] = row;
                leaf.flags[lane] = flags;
                leaf.layers[lane] = layers;
                leaf.serials[lane] = serial;
                let extra = families.ancestors(row).last().map_or(subject.visible_from, |root| {
                    Circle::padded(
                        entities.profile(root).appearance.visible_from
                            + entities.squared_apart((row, root)).sqrt(),
                    )
                });
                summary = summary.join(Summary {
                    min: at,
                    max: at,
                    class: flags & Packed::CLASS,
                    layers,
                    extra,
                    serial,
                });
            }
            self.leaves.push(leaf);
            self.summaries.push(summary);
        }
        let mut level = 0..self.summaries.len();
        while level.len() > usize::from(!self.nodes.is_empty()) {
            self.level_starts.push(self.nodes.len());
            for start in level.clone().step_by(WIDTH) {
                let branches = &self.summaries[start..level.end.min(start + WIDTH)];
                self.nodes.push(Node::of(branches));
                self.summaries.push(branches.iter().copied().fold(Summary::NOTHING, Summary::join));
            }
            level = level.end..self.summaries.len();
        }
    }

    /// Has the searcher consider every subject that the viewer could see, may not know, and that ranks within its bound.
    #[inline(always)]
    pub fn search<S: Simd>(
        &self,
        simd: S,
        search: &Search,
        stack: &mut Vec<Branch>,
        searcher: &mut impl Searcher,
    ) {
        stack.clear();
        if !self.level_starts.is_empty() {
            stack.push(Branch { best: Rank::FIRST, level: self.level_starts.len() as u32, index: 0 });
        }
        while let Some(Branch { best, level, index }) = stack.pop() {
            let bound = searcher.bound();
            if best > bound {
                continue;
            }
            let Some(level) = level.checked_sub(1) else {
                let leaf = &self.leaves[index as usize];
                search.offer(leaf, search.try_leaf(simd, leaf, bound), searcher);
                continue;
            };
            let node = &self.nodes[self.level_starts[level as usize] + index as usize];
            let (lanes, squared) = search.try_node(simd, node, bound);
            if level == 0 && !searcher.is_greedy() && lanes.count_ones() < WIDTH as u32 {
                // Few leaves have anyone, and a branch on that would stop the tries from overlapping.
                let leaves = &self.leaves[index as usize * WIDTH..];
                let mut masks = [[0; 2]; WIDTH];
                let mut wanted = 0;
                for lane in bits(lanes).map(|lane| lane as usize % WIDTH) {
                    masks[lane] = search.try_leaf(simd, &leaves[lane], bound);
                    wanted |= u64::from(masks[lane][0] != 0) << lane;
                }
                for lane in bits(wanted) {
                    search.offer(&leaves[lane as usize], masks[lane as usize % WIDTH], searcher);
                }
                continue;
            }
            let first = stack.len();
            stack.extend(bits(lanes).map(|lane| {
                let at = lane as usize % WIDTH;
                let best = Rank::of_stranger(node.class[at], squared[at], node.serials[at]);
                Branch { best, level, index: index * WIDTH as u32 + lane }
            }));
            if searcher.is_greedy() || stack.len() - first > WIDTH / 2 {
                stack[first..].sort_unstable_by_key(|branch| std::cmp::Reverse(branch.best));
            }
        }
    }
}

/// A node or leaf that a search has yet to look at.
pub(crate) struct Branch {
    best: Rank,
    /// 0 for a leaf.
    level: u32,
    index: u32,
}

pub(crate) trait Searcher {
    /// The rank after which a stranger is of no use. It may fall as the search goes on.
    fn bound(&self) -> Rank;
    /// Whether the bound is likely to fall, so that the best should be tried first.
    fn is_greedy(&self) -> bool;
    fn consider(&mut self, subject: Row);
}

/// One viewer's search.
pub(crate) struct Search {
    pub at: [f32; 3],
    pub was: [f32; 3],
    pub is_tall: bool,
    /// On a map with zones.
    pub zone: Option<Point>,
    pub range: ViewRange,
    /// How far it is from the root of its family, which it sees at any distance.
    pub offset: f32,
    /// The [`Packed::FAMILY`] of its siblings, if it has known its parent since the tick before.
    pub family: Option<u32>,
    /// Every plain subject that was in range a tick ago, and ranked before this, is known.
    pub known_before: Rank,
}

#[inline(always)]
fn load<S: Simd>(simd: S, column: &Column<f32>) -> f32x16<S> {
    f32x16::load_array_ref(simd, column)
}

/// See [`Rank::key`].
#[inline(always)]
fn keys<S: Simd>(classes: u32x16<S>, squared: f32x16<S>) -> u32x16<S> {
    classes | squared.to_bits() >> 8
}

impl Search {
    /// The branches worth a look, and how near each comes in space, squared.
    #[inline(always)]
    fn try_node<S: Simd>(&self, simd: S, node: &Node, bound: Rank) -> (u64, Column<f32>) {
        let mut gaps = [f32x16::splat(simd, 0.0); 3];
        for (axis, gap) in gaps.iter_mut().enumerate() {
            let at = f32x16::splat(simd, self.at[axis]);
            *gap = (load(simd, &node.min[axis]) - at).max(at - load(simd, &node.max[axis])).max(0.0);
        }
        let [dx, dy, dz] = gaps;
        let extra = load(simd, &node.extra);
        let ground = dx * dx + dy * dy;
        let reach = extra + Circle::padded(self.range.furthest + self.offset);
        let squared = ground + dz * dz;
        let lanes = ground.simd_le(reach * reach)
            & (dz.simd_le(self.range.vertical[0]) | extra.simd_gt(0.0))
            & (u32x16::load_array_ref(simd, &node.layers) & self.range.layers).simd_ne(0)
            & keys(u32x16::load_array_ref(simd, &node.class), squared).cast_signed().simd_le(bound.key());
        (lanes.to_bitmask(), squared.to_array())
    }

    /// How far the lanes are in space, squared, and which of them are in range.
    #[inline(always)]
    fn measure<S: Simd>(
        &self,
        simd: S,
        leaf: &Leaf,
        [xs, ys, zs]: [&Column<f32>; 3],
        [x, y, z]: [f32; 3],
    ) -> (f32x16<S>, mask32x16<S>) {
        let dx = load(simd, xs) - x;
        let dy = load(simd, ys) - y;
        let ground = dx * dx + dy * dy;
        let is_near = match self.zone {
            Some([column, row]) => (load(simd, &leaf.zone[0]) - column)
                .abs()
                .max((load(simd, &leaf.zone[1]) - row).abs())
                .simd_le(1.0),
            None => ground.simd_le(self.range.squared[0]),
        };
        if !self.is_tall {
            return (ground, is_near);
        }
        let dz = load(simd, zs) - z;
        (ground + dz * dz, is_near & dz.abs().simd_le(self.range.vertical[0]))
    }

    /// The lanes that may be of use, and those that were visible a tick ago.
    #[inline(always)]
    fn try_leaf<S: Simd>(&self, simd: S, leaf: &Leaf, bound: Rank) -> [u16; 2] {
        let flags = u32x16::load_array_ref(simd, &leaf.flags);
        let (squared, is_near) = self.measure(simd, leaf, [&leaf.at[0], &leaf.at[1], &leaf.z[0]], self.at);
        let (earlier, was_near) =
            self.measure(simd, leaf, [&leaf.was[0], &leaf.was[1], &leaf.z[1]], self.was);
        let classes = flags & Packed::CLASS;
        let unusual = flags & (Packed::ASK | Packed::CHILD | Packed::FAMILY);
        let is_plain = unusual.simd_eq(0);
        let was_visible =
            is_plain & was_near | unusual.simd_eq(self.family.map_or(u32::MAX, |it| it | Packed::CHILD));
        let wanted = (is_near | !is_plain)
            & (u32x16::load_array_ref(simd, &leaf.layers) & self.range.layers).simd_ne(0)
            & keys(classes, squared).cast_signed().simd_le(bound.key())
            & !(was_visible & keys(classes, earlier).cast_signed().simd_lt(self.known_before.key()));
        [wanted.to_bitmask() as u16, was_visible.to_bitmask() as u16]
    }

    /// Keys leave ties, which whole ranks settle.
    #[inline]
    fn offer(&self, leaf: &Leaf, [wanted, was_visible]: [u16; 2], searcher: &mut impl Searcher) {
        for lane in bits(wanted.into()).map(|lane| lane as usize % WIDTH) {
            let rank = |[xs, ys]: &[Column<f32>; 2], zs: &Column<f32>, [x, y, z]: [f32; 3]| {
                let squared =
                    distance_squared([xs[lane], ys[lane]], [x, y]) + (zs[lane] - z) * (zs[lane] - z);
                Rank::of_stranger(leaf.flags[lane] & Packed::CLASS, squared, leaf.serials[lane])
            };
            let is_known =
                (was_visible >> lane & 1 == 1) & (rank(&leaf.was, &leaf.z[1], self.was) < self.known_before);
            if !is_known & (rank(&leaf.at, &leaf.z[0], self.at) <= searcher.bound()) {
                searcher.consider(leaf.rows[lane]);
            }
        }
    }
}
