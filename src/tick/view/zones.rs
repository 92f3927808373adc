//! Serving a viewer that goes by zone: its updates are the movers around it, and its changes those who crossed the
//! edge of its nine zones, or whom that edge crossed.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use rustc_hash::FxHashMap;

use super::decide::{Case, NOWHERE};
use super::{Task, ViewScratch};
use crate::event::Reason;
use crate::geometry::Square;
use crate::ids::{MapSlot, Row};
use crate::index::zones::{AHEAD, BEHIND, CAME, LEFT, MOVED, Note, ZoneNews, note_strip};
use crate::index::{ViewerInfo, zone_of};
use crate::rules::{Grounds, Viewer};
use crate::snapshot::Outbox;
use crate::state::{BLOCK, Entities, Entry, KNOWN, NO_ENTRY, ViewChunk, ZoneLists, ZoneView, subject_of};
use crate::store::{Buffer, Few, bits, prefetch};

/// With more news than this, the viewers of a zone share one reading of it.
const FEW_NOTES: usize = 32;
const NOBODY: Row = Row::MAX;
/// Sorts last.
const PADDING: Note = NO_ENTRY | MOVED;

type Sources<'a> = (&'a ZoneNews, &'a ZoneLists);

/// What one viewer has to be told, in order of row. Either list may name the viewer itself.
struct Digest<'a> {
    pub updates: &'a [Row],
    /// Each is [`KNOWN`] if it was.
    pub changes: &'a [Entry],
    pub is_shared: bool,
}

/// One viewer's part of the news.
#[derive(Clone, Copy)]
struct Reading {
    pub row: Row,
    pub was: ZoneView,
    /// Where it is now. With none, all that it knew ends.
    pub zone: Option<Square>,
    runs: [[u32; 2]; 3],
    /// Where its notes start, and how many there are. They are padded.
    notes: [usize; 2],
    is_shared: bool,
}

/// Viewers go through short loops of their own, so that one's loads overlap the next one's.
#[derive(Default)]
pub(super) struct NewsReader {
    readings: Vec<Reading>,
    notes: Buffer,
    sorted: Buffer,
    /// Those that are shared come first.
    updates: Buffer,
    changes: Buffer,
    shared: FxHashMap<ZoneView, [Range<usize>; 2]>,
    shared_ends: [usize; 2],
    /// The tick and map of the shared readings.
    edition: (u64, MapSlot),
}

/// Sorts a few distinct notes: each goes to the place that the count of lower ones gives, so nothing branches.
#[inline(always)]
fn sort<S: Simd>(simd: S, blocks: &[[Note; BLOCK]], shift: u32, sorted: &mut [u32]) {
    for block in blocks {
        let notes = u32x8::load_array_ref(simd, block);
        let mut places = u32x8::splat(simd, 0);
        for others in blocks {
            for &other in others {
                places = notes.simd_gt(other).select(places + 1, places);
            }
        }
        for (place, &note) in places.to_array().into_iter().zip(block) {
            sorted[place as usize] = note >> shift;
        }
    }
}

impl Reading {
    #[inline(always)]
    pub fn new(news: &ZoneNews, row: Row, was: ZoneView, zone: Option<Square>) -> Self {
        let runs = news.runs(was.zone);
        let count: u32 = runs.iter().map(|[start, end]| end - start).sum();
        let is_shared = (zone == Some(was.zone)) & (count as usize > 2 * FEW_NOTES);
        Self { row, was, zone, runs, notes: [0; 2], is_shared }
    }

    #[inline(always)]
    fn collect<S: Simd>(&mut self, simd: S, (news, residents): Sources, notes: &mut Buffer) {
        let Self { was, zone, .. } = *self;
        let start = notes.len();
        let except = if self.is_shared { NOBODY } else { self.row };
        news.read(simd, was, self.runs, except, notes);
        if zone != Some(was.zone) {
            note_strip(residents, was, zone, (BEHIND, except), notes);
            if let Some(zone) = zone {
                note_strip(residents, ZoneView { zone, ..was }, Some(was.zone), (AHEAD, except), notes);
            }
        }
        let count = notes.len() - start;
        notes.room(0).fill(PADDING);
        notes.keep(count.max(1).next_multiple_of(BLOCK) - count);
        self.notes = [start, count];
    }

    #[inline(always)]
    fn blocks<'a>(&self, notes: &'a [Note]) -> &'a [[Note; BLOCK]] {
        &notes[self.notes[0]..].as_chunks().0[..self.notes[1].max(1).div_ceil(BLOCK)]
    }
}

impl NewsReader {
    pub fn begin(&mut self, edition: (u64, MapSlot)) {
        if std::mem::replace(&mut self.edition, edition) != edition {
            self.shared.clear();
            let [updates, changes] = std::mem::take(&mut self.shared_ends);
            self.updates.recycle_for(updates);
            self.changes.recycle_for(changes);
        }
    }

    /// Collects the notes of the [`readings`](Self::readings), and starts loading the subjects that may change.
    #[inline(always)]
    pub fn collect_all<S: Simd>(&mut self, simd: S, sources: Sources, entities: &Entities) {
        self.notes.clear();
        for reading in self.readings.iter().filter(|it| it.zone != Some(it.was.zone)) {
            sources.1.prefetch(reading.was.zone);
            if let Some(zone) = reading.zone {
                sources.1.prefetch(zone);
            }
        }
        for reading in self.readings.iter_mut().filter(|it| !it.is_shared) {
            reading.collect(simd, sources, &mut self.notes);
        }
        for block in self.notes.as_chunks().0 {
            let changing = (u32x8::load_array_ref(simd, block) & 0xFF).simd_ne(MOVED).to_bitmask();
            for lane in bits(changing) {
                prefetch(entities.body(subject_of(block[lane as usize % BLOCK])));
            }
        }
    }

    /// Adds the updates of a viewer that has a few and nothing else, and returns whether it is one.
    #[inline(always)]
    fn try_few_updates<S: Simd>(&self, simd: S, reading: &Reading, updates: &mut Buffer) -> bool {
        if reading.is_shared | (reading.notes[1] > FEW_NOTES) {
            return false;
        }
        let blocks = reading.blocks(&self.notes);
        let mut all = u32x8::splat(simd, 0);
        for block in blocks {
            all |= u32x8::load_array_ref(simd, block);
        }
        let has_only_updates = (all & 0xFF).simd_eq(MOVED).all_true();
        if has_only_updates {
            sort(simd, blocks, 8, updates.room(FEW_NOTES));
            updates.keep(reading.notes[1]);
        }
        has_only_updates
    }

    /// All that a viewer knew before this tick.
    pub fn list_known<S: Simd>(&mut self, simd: S, sources: Sources, row: Row, was: ZoneView) -> &[Entry] {
        let mut reading = Reading::new(sources.0, row, was, None);
        let kept = self.notes.len();
        reading.collect(simd, sources, &mut self.notes);
        self.digest(simd, &reading);
        self.notes.truncate(kept);
        &self.changes[self.shared_ends[1]..]
    }

    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, sources: Sources, mut reading: Reading) -> Digest<'_> {
        let Reading { was, is_shared, .. } = reading;
        let [first_update, first_change] = self.shared_ends;
        if is_shared {
            if let Some([updates, changes]) = self.shared.get(&was).cloned() {
                return Digest {
                    updates: &self.updates[updates],
                    changes: &self.changes[changes],
                    is_shared,
                };
            }
            reading.collect(simd, sources, &mut self.notes);
        }
        self.digest(simd, &reading);
        if is_shared {
            self.shared_ends = [self.updates.len(), self.changes.len()];
            self.shared.insert(was, [first_update..self.updates.len(), first_change..self.changes.len()]);
        }
        Digest { updates: &self.updates[first_update..], changes: &self.changes[first_change..], is_shared }
    }

    /// Turns notes into updates and changes, after those that are shared.
    #[inline(always)]
    fn digest<S: Simd>(&mut self, simd: S, reading @ &Reading { notes: [start, count], .. }: &Reading) {
        let notes = self.sorted.room(count);
        if count > 2 * FEW_NOTES {
            notes[..count].copy_from_slice(&self.notes[start..start + count]);
            notes[..count].sort_unstable();
        } else {
            sort(simd, reading.blocks(&self.notes), 0, notes);
        }
        self.updates.truncate(self.shared_ends[0]);
        self.changes.truncate(self.shared_ends[1]);
        let updates = self.updates.room(count);
        let changes = self.changes.room(count);
        let mut kept = [0; 2];
        let mut heard = 0;
        for (at, &note) in notes[..count].iter().enumerate() {
            let subject = subject_of(note);
            let what = heard | note;
            let is_last = at + 1 == count || subject_of(notes[at + 1]) != subject;
            let was_known = (what & LEFT != 0) | (what & (CAME | AHEAD) == 0);
            let is_known =
                (what & AHEAD != 0) | (what & BEHIND == 0) & ((what & CAME != 0) | (what & LEFT == 0));
            updates[kept[0]] = subject;
            changes[kept[1]] = subject << 8 | (KNOWN * u32::from(was_known));
            kept[0] += usize::from(is_last & was_known & is_known & (what & MOVED != 0));
            kept[1] += usize::from(is_last & (was_known != is_known));
            heard = (what & 0xFF) * u32::from(!is_last);
        }
        self.updates.keep(kept[0]);
        self.changes.keep(kept[1]);
    }
}

/// The case of one of a digest's changes. Only an edit gives it another reason than range.
#[inline(always)]
fn case_of(viewer: &Viewer, change: Entry) -> Case {
    let subject = subject_of(change);
    let was_known = change & KNOWN != 0;
    let mut verdict = [Ok(Grounds::Near), Err(Reason::Range)][usize::from(was_known)];
    if viewer.map.entities.view_changed().contains(subject) && was_known {
        verdict = viewer.sees(subject, true, &mut ()).and(Err(Reason::Parent));
    }
    Case { subject, place: NOWHERE, was_known, is_silent: true, verdict }
}

impl ViewScratch {
    /// Serves those that go by zone, and in their turn the others.
    #[inline(always)]
    pub(super) fn serve_by_zone<S: Simd>(
        &mut self,
        simd: S,
        task @ &Task { world, map, index, .. }: &Task,
        rows: impl Iterator<Item = Row> + Clone,
        (infos, views): (&mut Few<ViewerInfo>, &mut ViewChunk),
        outbox: &mut Outbox,
    ) {
        let Some(zones) = &index.zones else { return };
        let sources = (&zones.news, &*map.known.residents.read());
        self.news.readings.clear();
        for row in rows.clone() {
            if let Some(view @ &mut Some(was)) = views.zone_views.get_mut(row) {
                let zone = zone_of(map, row);
                self.news.readings.push(Reading::new(&zones.news, row, was, Some(zone)));
                *view = Some(ZoneView { zone, ..was });
            }
        }
        self.news.collect_all(simd, sources, &map.entities);
        let mut next = 0;
        for row in rows {
            let Some(&reading) = self.news.readings.get(next).filter(|it| it.row == row) else {
                self.rows.push(row);
                continue;
            };
            next += 1;
            if !self.rows.is_empty() {
                self.serve_by_lists(task, infos, views, outbox);
            }
            let first_update = outbox.updates.len();
            if !index.has_new_limit
                && task.scene.sends_updates
                && self.news.try_few_updates(simd, &reading, &mut outbox.updates)
            {
                self.tested += outbox.updates.len() - first_update;
                outbox.close_updates(row, first_update);
                continue;
            }
            let digest = self.news.read(simd, sources, reading);
            self.tested += digest.updates.len() + digest.changes.len();
            if !digest.changes.is_empty() | index.has_new_limit {
                let viewer = &Viewer::without_forces(map, row);
                let view = &mut views.view(row);
                let changes = digest.changes.iter().filter(|&&change| subject_of(change) != row);
                self.decision.cases.clear();
                self.decision.cases.extend(changes.map(|&change| case_of(viewer, change)));
                let counts @ [begins, ends] = self.decision.count();
                let info = infos.entry(row);
                if view.read().count() + begins - ends > index.limit_of(info) || begins > info.create_limit {
                    info.goes_by_zone = false;
                    *views.zone_views.entry(row) = Some(reading.was);
                    self.renew(task, row, info, views);
                    self.outdated.insert(row);
                    self.rows.push(row);
                    continue;
                } else if counts != [0; 2] {
                    view.recount(begins, ends);
                    self.pairs_gained += i64::from(begins) - i64::from(ends);
                    self.decision.post(world, viewer, counts, None, outbox);
                }
            }
            if task.scene.sends_updates {
                outbox.copy_updates(row, digest.updates, digest.is_shared);
            }
        }
    }
}
