//! Making a viewer's lists anew. That changes nothing that its client knows.
//!
//! What moves is *watched*. What stands is in the *rim* if the viewer could gain or lose it before it leaves its
//! slack, and else among the *standing*, which no tick reads.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use crate::each::Each;
use crate::geometry::{PAD, distance_squared};
use crate::ids::Row;
use crate::index::{Circle, Path, Rim, ViewIndex, ViewerInfo};
use crate::rules::Viewer;
use crate::state::{
    ASK, BLOCK, DUE, Entry, KNOWN, Map, NO_ENTRY, OFF_THE_RIM, RIM_BLOCK, View, ViewMut, subject_of,
};
use crate::store::{Buffer, append};

/// Lists are made anew after about this many reads, which drops those that have left and stops watching those
/// that have come to stand.
const READS: u16 = 256;

#[derive(Default)]
pub(super) struct ListMaker {
    /// By row: the flags of its old entry, until it has a new one. All zero between two viewers.
    marks: Vec<u8>,
    marked: Buffer,
    /// Rows, and for those that stand their x and y.
    found: [Buffer; 3],
    standing: Buffer,
    /// Entries, and their words.
    rim: [Buffer; 2],
    watched: Buffer,
}

#[inline(always)]
fn take(marks: &mut [u8], subject: Row) -> Entry {
    subject << 8 | Entry::from(std::mem::take(&mut marks[subject as usize]))
}

impl ListMaker {
    /// Leaves [`ASK`] on the standing and watched entries that have to be judged.
    #[inline(always)]
    pub fn renew<S: Simd>(
        &mut self,
        simd: S,
        index: &ViewIndex,
        (viewer, info): (&Viewer, &mut ViewerInfo),
        view: &mut ViewMut,
    ) {
        let Viewer { map, row, .. } = *viewer;
        let circle = index.viewer_circle(map, row, info);
        let doubt = if index.rechecking.contains(row) { ASK } else { 0 };
        self.mark(index.packed.len(), viewer, view.read());
        self.standing.clear();
        self.watched.clear();
        for list in &mut self.rim {
            list.clear();
        }
        let keeps_lists = info.path == Path::Lists;
        if map.entities.is_here(row) && keeps_lists {
            self.find_stills(simd, index, &circle);
            if index.space.has_zones {
                self.add_stills_by_zone(row, info, doubt);
            } else {
                info.rim = Rim::new(&circle, index.anchor(map, row).slack(), &info.range);
                self.add_stills(index, (map, row), info, doubt);
            }
            self.add_movers(simd, index, (row, info.range.is_by_zones), &circle, doubt);
        }
        // What is left was not found near, so it ends unless it is seen at any distance.
        for &subject in self.marked.iter().filter(|&&subject| self.marks[subject as usize] != 0) {
            let entry = subject << 8 | Entry::from(self.marks[subject as usize]);
            if !keeps_lists || entry & ASK != 0 || map.families.is_child(subject) {
                self.watched.push(entry | doubt)
            } else {
                self.standing.push(entry | ASK)
            }
        }
        for &subject in self.marked.iter() {
            self.marks[subject as usize] = 0;
        }
        self.watched.sort_unstable();
        let [entries, words] = &mut self.rim;
        for (list, filler) in [(&mut *entries, NO_ENTRY), (&mut *words, OFF_THE_RIM)] {
            list.room(RIM_BLOCK).fill(filler);
            list.keep(list.len().next_multiple_of(RIM_BLOCK) - list.len());
        }
        view.rewrite(&self.standing, [entries, words], &self.watched);

        info.reads_left = READS + row as u16 % 64;
        info.room_left = 32 + self.watched.len() as u32 / 2;
    }

    /// Marks what it knows, and what it could know at any distance.
    #[inline]
    fn mark(&mut self, rows: usize, viewer: &Viewer, view: View) {
        if self.marks.len() < rows {
            self.marks.resize(rows, 0);
        }
        self.marked.clear();
        let room = self.marked.room(view.count() as usize);
        let mut count = 0;
        for list in [view.stills(), view.watched()] {
            for &entry in list {
                room[count] = entry;
                count += usize::from(entry & KNOWN != 0);
            }
        }
        for entry in &mut room[..count] {
            self.marks[subject_of(*entry) as usize] = *entry as u8;
            *entry = subject_of(*entry);
        }
        self.marked.keep(count);
        for subject in viewer.ties() {
            if self.marks[subject as usize] == 0 {
                self.marked.push(subject);
            }
            self.marks[subject as usize] |= ASK as u8;
        }
    }

    /// There is no rim, since the index does not know where in its zone anyone is.
    #[inline(always)]
    fn add_stills_by_zone(&mut self, viewer: Row, ViewerInfo { range, .. }: &ViewerInfo, doubt: Entry) {
        let [rows, ..] = &self.found;
        for &subject in rows.iter().filter(|&&subject| subject != viewer) {
            let entry = take(&mut self.marks, subject);
            let is_known = entry & KNOWN != 0;
            if !range.is_by_zones {
                self.watched.push(entry | if is_known { doubt } else { 0 });
            } else if entry & (ASK | DUE) != 0 {
                self.watched.push(entry | ASK);
            } else {
                self.standing.push(entry | if is_known { doubt } else { ASK });
            }
        }
    }

    #[inline(always)]
    fn find_stills<S: Simd>(&mut self, simd: S, index: &ViewIndex, circle: &Circle) {
        for list in &mut self.found {
            list.clear();
        }
        let [rows, xs, ys] = &mut self.found;
        let radius = f32x8::splat(simd, Circle::padded(0.0));
        index.circles.stills.any_cell(
            circle,
            #[inline(always)]
            |blocks| {
                let most = blocks.len() * BLOCK;
                let room = [rows.room(most), xs.room(most), ys.room(most)];
                let mut count = 0;
                for block in blocks {
                    let lanes = block.meeting_with(simd, radius, circle, index.rise);
                    append(room[1], count, f32x8::load_array_ref(simd, &block.x).to_bits(), lanes);
                    append(room[2], count, f32x8::load_array_ref(simd, &block.y).to_bits(), lanes);
                    count = append(room[0], count, u32x8::load_array_ref(simd, &block.rows), lanes);
                }
                for list in [&mut *rows, xs, ys] {
                    list.keep(count);
                }
                false
            },
        );
    }

    /// Deals the stills that were found to the lists.
    #[inline(always)]
    fn add_stills(
        &mut self,
        index: &ViewIndex,
        (map, viewer): (&Map, Row),
        ViewerInfo { range, rim, .. }: &ViewerInfo,
        doubt: Entry,
    ) {
        let anchor = index.anchor(map, viewer);
        let [rows, xs, ys] = &mut self.found;
        let slack = Circle::padded(anchor.slack());
        // Within these, one is in range wherever the viewer goes: if it is not known, and if it is.
        let sure = range.squared.each(|squared| squared.sqrt() / PAD - slack).each(|sure| sure * sure.abs());
        let level = range.vertical[0] / PAD - Circle::padded(index.vertical_slack);
        let reachable = Circle::padded(range.squared[0].sqrt() + slack).powi(2);
        for row in rows.iter_mut() {
            *row = take(&mut self.marks, *row);
        }
        let [entries, words] = self.rim.each_mut().each(|it| it.room(rows.len()));
        let standing = self.standing.room(rows.len());
        let mut in_rim = 0;
        let mut stand = 0;
        for ((&entry, &x), &y) in rows.iter().zip(&**xs).zip(&**ys) {
            let subject = subject_of(entry);
            let at = [x, y].each(f32::from_bits);
            let known = u32::from(entry & KNOWN != 0);
            let is_level =
                index.rise.is_none() || (index.packed[subject as usize].point()[2] - anchor.z).abs() < level;
            if (subject == viewer) | (entry & (ASK | DUE) | (doubt * known) != 0) | !is_level {
                if subject != viewer {
                    self.watched.push(entry | (doubt * known));
                }
                continue;
            }
            let squared = distance_squared(at, anchor.at);
            let is_sure = squared < sure[known as usize];
            standing[stand] = entry | (ASK * (1 - known));
            entries[in_rim] = entry;
            words[in_rim] = rim.word(at) | known;
            stand += usize::from(is_sure);
            in_rim += usize::from(!is_sure & ((known == 1) | (squared <= reachable)));
        }
        self.standing.keep(stand);
        for list in self.rim.iter_mut() {
            list.keep(in_rim);
        }
    }

    #[inline(always)]
    fn add_movers<S: Simd>(
        &mut self,
        simd: S,
        index: &ViewIndex,
        (viewer, is_by_zones): (Row, bool),
        circle: &Circle,
        doubt: Entry,
    ) {
        let first = self.watched.len();
        let watched = &mut self.watched;
        index.circles.movers.any_cell(
            circle,
            #[inline(always)]
            |blocks| {
                let room = watched.room(blocks.len() * BLOCK);
                let mut count = 0;
                for block in blocks {
                    let subjects = u32x8::load_array_ref(simd, &block.rows);
                    let lanes = block.meeting(simd, circle, index.rise) & subjects.simd_ne(viewer);
                    count = append(room, count, subjects, lanes);
                }
                watched.keep(count);
                false
            },
        );
        for subject in &mut watched[first..] {
            let entry = take(&mut self.marks, *subject);
            let is_known = entry & KNOWN != 0;
            // With zones no distance tells when a pair begins, and only a plain one that is found here is sure to last.
            let must_ask = is_by_zones && !(is_known && index.packed[*subject as usize].is_plain());
            *subject = entry | (doubt * u32::from(is_known)) | (ASK * u32::from(must_ask));
        }
    }
}
