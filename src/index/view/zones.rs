//! What happened among a map's residents in one tick, filed so that a viewer finds its part in three runs.
//!
//! With zones, a pair changes only when one of the two changes zone, and all the viewers in a zone hear of the same
//! movers. So a viewer with a [`ZoneView`] measures no distance and walks no list of its own.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use crate::each::Each;
use crate::geometry::Square;
use crate::ids::Row;
use crate::scatter::GOLDEN_32;
use crate::state::{BLOCK, ZoneLists, ZoneView, around};
use crate::store::{Buffer, recycle};

/// A subject's row in the high 24 bits, and in the low 8 what a viewer has to hear of it.
pub(crate) type Note = u32;

pub(crate) const MOVED: Note = 1;
/// It left the zone that the note is filed under, or came to it.
pub(crate) const LEFT: Note = 2;
pub(crate) const CAME: Note = 4;
/// It lives in a zone that the viewer no longer has around it, or only now has.
pub(crate) const BEHIND: Note = 8;
pub(crate) const AHEAD: Note = 16;

/// A zone's column and row, the subject's layers, and a note.
type Item = [u32; 4];

#[derive(Default)]
pub(crate) struct ZoneNews {
    items: Vec<Item>,
    sorted: Vec<Item>,
    /// The same column by column, in order of bucket, and padded.
    columns: [Vec<u32>; 4],
    /// Where each bucket starts. The zones of one row of the map have buckets side by side.
    starts: Vec<u32>,
    /// The lowest and highest column that has news.
    span: [i32; 2],
    /// So many low bits of a column make no difference to its bucket.
    shift: u32,
    mask: u32,
}

impl ZoneNews {
    #[inline(always)]
    pub(super) fn add(&mut self, zone: Square, layers: u32, row: Row, what: Note) {
        self.items.push([zone[0] as u32, zone[1] as u32, layers, row << 8 | what]);
    }

    #[inline(always)]
    fn bucket(&self, [x, y]: Square) -> usize {
        let column = (x.min(self.span[1]).max(self.span[0]) - self.span[0]) as u32 >> self.shift;
        (((y as u32).wrapping_mul(GOLDEN_32) >> 8 & self.mask) + column) as usize
    }

    /// Files what has been added, in place of the news of the tick before.
    #[inline(always)]
    pub(super) fn file(&mut self) {
        let mut items = std::mem::take(&mut self.items);
        let first = items.first().map_or(0, |it| it[0] as i32);
        self.span =
            items.iter().fold([first; 2], |[low, high], it| [low.min(it[0] as i32), high.max(it[0] as i32)]);
        let buckets = items.len().next_power_of_two();
        let width = (self.span[1] - self.span[0]) as u32;
        self.mask = buckets as u32 - 1;
        self.shift = (width / buckets as u32).checked_ilog2().map_or(0, |it| it + 1);
        let mut starts = std::mem::take(&mut self.starts);
        recycle(&mut starts);
        starts.resize(buckets + (width >> self.shift) as usize + 2, 0);
        for it in items.iter() {
            starts[self.bucket([it[0] as i32, it[1] as i32]) + 2] += 1;
        }
        let mut sum = 0;
        for start in starts.iter_mut() {
            (sum, *start) = (sum + *start, sum + *start);
        }
        recycle(&mut self.sorted);
        self.sorted.resize(items.len() + BLOCK, [0; 4]);
        for &item in &items {
            let next = &mut starts[self.bucket([item[0] as i32, item[1] as i32]) + 1];
            self.sorted[*next as usize] = item;
            *next += 1;
        }
        for (field, column) in self.columns.iter_mut().enumerate() {
            recycle(column);
            column.extend(self.sorted.iter().map(|item| item[field]));
        }
        recycle(&mut items);
        self.items = items;
        self.starts = starts;
    }

    /// The three runs that hold the news around a zone.
    #[inline(always)]
    pub fn runs(&self, [x, y]: Square) -> [[u32; 2]; 3] {
        let mut runs = [[0; 2]; 3];
        for (run, y) in runs.iter_mut().zip(y - 1..) {
            *run = [self.starts[self.bucket([x - 1, y])], self.starts[self.bucket([x + 1, y]) + 1]];
        }
        runs
    }

    /// Adds the notes of the [`runs`](Self::runs) that concern a view.
    #[inline(always)]
    pub fn read<S: Simd>(
        &self,
        simd: S,
        view: ZoneView,
        runs: [[u32; 2]; 3],
        except: Row,
        notes: &mut Buffer,
    ) {
        let most = runs.iter().map(|[start, end]| (end - start) as usize).sum();
        let room = notes.room(most);
        let mut count = 0;
        let [x, y] = view.zone.each(|along| (along - 1) as u32);
        for (number, [mut at, end]) in (0..).zip(runs) {
            // Reading one block of an empty run costs less than a branch, and finds nothing.
            loop {
                let [xs, ys, layers, found] = &self.columns;
                let block = at as usize..at as usize + BLOCK;
                let found = u32x8::from_slice(simd, &found[block.clone()]);
                let lanes = (u32x8::from_slice(simd, &xs[block.clone()]) - x).simd_le(2)
                    & u32x8::from_slice(simd, &ys[block.clone()]).simd_eq(y.wrapping_add(number))
                    & !((u32x8::from_slice(simd, &layers[block]) & view.layers).simd_eq(0)
                        | (found >> 8).simd_eq(except));
                count = crate::store::append(room, count, found, lanes);
                at += BLOCK as u32;
                if at >= end {
                    break;
                }
            }
        }
        notes.keep(count);
    }
}

/// Adds a note for each resident that a view has around it, and would not have around another zone.
#[inline]
pub(crate) fn note_strip(
    residents: &ZoneLists,
    view: ZoneView,
    other: Option<Square>,
    (what, except): (Note, Row),
    notes: &mut Buffer,
) {
    residents.visit(view.zone, |zone, residents| {
        if !other.is_some_and(|other| around(other).contains(zone)) {
            let room = notes.room(residents.len());
            let mut count = 0;
            for resident in residents {
                room[count] = resident.row << 8 | what;
                count += usize::from((resident.layers & view.layers != 0) & (resident.row != except));
            }
            notes.keep(count);
        }
    });
}
