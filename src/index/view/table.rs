//! A sorted table of a crowd, in which a viewer finds those that it has yet to know.
//!
//! It is filled anew in each tick in which such a viewer is awake. Subjects of one priority, who are seen from about
//! as far, share a *shelf*. A shelf is cut along y into *strips* of equal population, and each strip is in order of x.
//! So the table is as fine as the crowd is dense.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Circle, Packed, Spread};
use crate::ids::Row;
use crate::rules::FREE_CHILDREN;
use crate::state::{BLOCK, Map};
use crate::store::{BitSet, recycle};

/// A strip is as wide as a square that holds about so many.
const IN_A_SQUARE: usize = 96;

pub(super) type Column<T> = [T; BLOCK];

/// What a search reads of every block that is near: x, y and z. A vacant lane is nowhere.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Places {
    pub at: [Column<f32>; 3],
    /// A tick ago; or nowhere, for one that may be unknown wherever it was.
    pub was: [Column<f32>; 3],
}

/// What it reads of the blocks in which it finds anyone.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Block {
    pub flags: Column<u32>,
    pub layers: Column<u32>,
    /// Those that do not fit are all the highest number.
    pub serials: Column<u32>,
    pub rows: Column<Row>,
    /// The lanes of a [`Reach`].
    pub visible_from: Column<f32>,
    pub beyond: Column<f32>,
    pub visible_within: Column<f32>,
}

/// From how far a subject can be seen, besides by a viewer's range.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    pub visible_from: f32,
    /// And from so much further than either, through its family.
    pub beyond: f32,
    /// But from no further than this.
    pub visible_within: f32,
}

pub(super) struct Strip {
    pub blocks: Range<usize>,
    pub min: [f32; 3],
    pub max: [f32; 3],
    pub first_serial: u32,
}

pub(super) struct Shelf {
    pub strips: Range<usize>,
    pub class: u32,
    pub has_children: bool,
    /// The most of any of its subjects. None if all are plain.
    pub reach: Option<Reach>,
}

#[derive(Clone, Copy)]
struct Item {
    /// Whatever the items are being sorted by.
    order: u64,
    row: Row,
    serial: u32,
}

#[derive(Default)]
pub(crate) struct Table {
    items: Vec<Item>,
    /// In order of class.
    pub(super) shelves: Vec<Shelf>,
    pub(super) strips: Vec<Strip>,
    pub(super) places: Vec<Places>,
    pub(super) blocks: Vec<Block>,
    /// The highest x in each block.
    pub(super) last_x: Vec<f32>,
}

/// What the table is filled from.
#[derive(Clone, Copy)]
pub(super) struct Subjects<'a> {
    pub map: &'a Map,
    pub packed: &'a [Packed],
    pub spreads: &'a FxHashMap<Row, Spread>,
}

impl Reach {
    /// None for a plain subject.
    #[inline(always)]
    fn of(
        Subjects { map: Map { entities, families, .. }, packed, spreads }: Subjects,
        row: Row,
    ) -> Option<Self> {
        if packed[row as usize].is_plain() {
            return None;
        }
        let root = families.root_of(row);
        let Spread { extent, visible_from } = spreads.get(&root).copied().unwrap_or_default();
        let visible_within = entities.profile(row).appearance.visible_within;
        Some(Self {
            visible_from,
            beyond: extent + entities.squared_apart((row, root)).sqrt(),
            visible_within: if visible_within > 0.0 { visible_within } else { f32::INFINITY },
        })
    }

    /// Those whose reach is within a factor of two share a number.
    fn sort(self, usual_range: f32) -> u32 {
        let exponent = |length: f32| length.to_bits() >> 23;
        let extra = self.visible_from + self.beyond;
        if self.visible_within < usual_range {
            256 + exponent(self.visible_within)
        } else if extra > usual_range / 4.0 {
            exponent(extra)
        } else {
            0
        }
    }
}

/// In order of a coordinate. A crowd on one spot is in order of seniority, which is what ranks it.
fn sort_along(axis: usize, items: &mut [Item], packed: &[Packed]) {
    for item in &mut *items {
        let bits = packed[item.row as usize].0[axis];
        let rising = if bits >> 31 == 1 { !bits } else { bits | 1 << 31 };
        item.order = u64::from(rising) << 32 | u64::from(item.serial);
    }
    sort(items);
}

fn sort(items: &mut [Item]) {
    items.sort_unstable_by_key(|item| item.order);
}

impl Table {
    /// With some subjects, and those of their descendants that take a place. `usual_range` is on the map.
    #[inline(never)]
    pub(super) fn fill(
        &mut self,
        subjects @ Subjects { map, packed, .. }: Subjects,
        rows: &BitSet,
        usual_range: f32,
    ) {
        let mut items = std::mem::take(&mut self.items);
        recycle(&mut items);
        recycle(&mut self.places);
        recycle(&mut self.blocks);
        recycle(&mut self.last_x);
        self.strips.clear();
        self.shelves.clear();
        let mut add = |row: Row| {
            let sort = Reach::of(subjects, row).map_or(0, |reach| reach.sort(usual_range));
            let order = (packed[row as usize].flags() & Packed::CLASS | sort).into();
            let serial = map.entities.body(row).serial.try_into().unwrap_or(u32::MAX);
            items.push(Item { order, row, serial });
        };
        for row in rows.iter() {
            add(row);
            map.families.visit_descendants(row, &mut |child, place| {
                if place >= FREE_CHILDREN {
                    add(child);
                }
            });
        }
        sort(&mut items);
        let mut rest = &mut items[..];
        while let Some(&Item { order, .. }) = rest.first() {
            let shelf;
            (shelf, rest) = rest.split_at_mut(rest.partition_point(|item| item.order == order));
            self.add_shelf(subjects, shelf, order as u32 & Packed::CLASS);
        }
        self.items = items;
    }

    fn add_shelf(&mut self, subjects @ Subjects { packed, .. }: Subjects, items: &mut [Item], class: u32) {
        let first = self.strips.len();
        let in_strip = (items.len() * IN_A_SQUARE).isqrt().next_multiple_of(BLOCK);
        let mut shelf = Shelf {
            strips: first..first + items.len().div_ceil(in_strip),
            class,
            has_children: false,
            reach: None,
        };
        sort_along(1, items, packed);
        for items in items.chunks_mut(in_strip) {
            sort_along(0, items, packed);
            let first = self.blocks.len();
            let mut strip = Strip {
                blocks: first..first + items.len().div_ceil(BLOCK),
                min: [f32::MAX; 3],
                max: [f32::MIN; 3],
                first_serial: u32::MAX,
            };
            for items in items.chunks(BLOCK) {
                self.add_block(subjects, items, &mut strip, &mut shelf);
            }
            self.strips.push(strip);
        }
        if let Some(reach) = &mut shelf.reach
            && items.iter().any(|item| packed[item.row as usize].is_plain())
        {
            reach.visible_within = f32::INFINITY;
        }
        self.shelves.push(shelf);
    }

    #[inline(always)]
    fn add_block(
        &mut self,
        subjects @ Subjects { map, packed, .. }: Subjects,
        items: &[Item],
        strip: &mut Strip,
        shelf: &mut Shelf,
    ) {
        let last_x = packed[items[items.len() - 1].row as usize].point()[0];
        let mut block = Block { visible_within: [f32::INFINITY; BLOCK], ..Block::default() };
        let mut places = Places { at: [[f32::INFINITY; BLOCK]; 3], was: [[f32::INFINITY; BLOCK]; 3] };
        for (lane, &Item { row, serial, .. }) in (0..BLOCK).zip(items) {
            let at = packed[row as usize].point();
            [places.at[0][lane], places.at[1][lane], places.at[2][lane]] = at;
            if !packed[row as usize].has(Packed::ASK) {
                [places.was[0][lane], places.was[1][lane], places.was[2][lane]] =
                    map.entities.earlier_point(row);
            }
            block.flags[lane] = packed[row as usize].flags();
            block.layers[lane] = Circle::fold(map.entities.profile(row).appearance.shows_on());
            block.serials[lane] = serial;
            block.rows[lane] = row;
            for (axis, along) in at.into_iter().enumerate() {
                strip.min[axis] = strip.min[axis].min(along);
                strip.max[axis] = strip.max[axis].max(along);
            }
            strip.first_serial = strip.first_serial.min(serial);
            if let Some(reach) = Reach::of(subjects, row) {
                block.visible_from[lane] = reach.visible_from;
                block.beyond[lane] = reach.beyond;
                block.visible_within[lane] = reach.visible_within;
                shelf.has_children |= packed[row as usize].has(Packed::CHILD);
                let most = shelf.reach.get_or_insert_default();
                most.visible_from = most.visible_from.max(reach.visible_from);
                most.beyond = most.beyond.max(reach.beyond);
                most.visible_within = most.visible_within.max(reach.visible_within);
            }
        }
        self.places.push(places);
        self.blocks.push(block);
        self.last_x.push(last_x);
    }
}
