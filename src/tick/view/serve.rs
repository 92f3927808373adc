//! Serving the viewers of one chunk: first all are scanned, and then those with doubts are decided. That gives
//! the processor time to load what the rule reads.

use std::ops::Range;
use std::sync::atomic::Ordering;

use fearless_simd::prelude::*;

use super::scan::{Doubts, Scene, Served, add_jobs, scan_rim};
use super::{MapView, Task, ViewScratch};
use crate::geometry::PAD;
use crate::ids::Row;
use crate::index::{Packed, Path, ViewerInfo};
use crate::rules::{Rank, Viewer, list_forces, reach_of_attacker};
use crate::simd::{Kernel, with_simd};
use crate::snapshot::Outbox;
use crate::state::{ASK, OnMap, ViewChunk, subject_of};
use crate::store::{CHUNK_ROWS, Few, recycle, rows_in};

/// How many viewers ahead a loop starts loading.
pub(super) const AHEAD: usize = 12;
/// A viewer that watches more than this many is not woken for nothing.
const HEAVY: usize = 64;

/// The words of a bit set that hold these chunks.
fn words(chunks: Range<u32>) -> Range<u32> {
    chunks.start * (CHUNK_ROWS / 64)..chunks.end * (CHUNK_ROWS / 64)
}

impl MapView {
    pub fn serve(
        &self,
        (world, slot, map): OnMap,
        chunks: Range<u32>,
        kernel: Kernel,
        scratch: &mut ViewScratch,
        outbox: &mut Outbox,
    ) {
        let index = self.index();
        let sends_updates = world.config.updates || world.config.frames;
        let scene = Scene {
            packed: &index.packed,
            rings: if sends_updates { &map.def.update_rings } else { &[] },
            now: map.time(world.tick),
            sends_updates,
            has_vertical: map.def.view_vertical.is_some(),
            needs_rule: map.paces.view_needs_rule(),
            has_families: !map.families.is_empty(),
        };
        let news = self.news.as_deref();
        let task = Task { world, slot, map, index, chasers: &self.chasers, news, scene, kernel };

        let mut next = chunks.start * CHUNK_ROWS;
        while let Some(first) = index.awake.first_from(next).filter(|row| row / CHUNK_ROWS < chunks.end) {
            let chunk = first / CHUNK_ROWS;
            let rows = words(chunk..chunk + 1).flat_map(|at| rows_in(at, index.awake.word(at)));
            let infos = &mut *index.viewers.lock(first);
            let views = &mut *map.known.chunk_of(first);
            scratch.prepare_all(&task, chunk, infos, views);
            watch_attackers(&task, chunk, infos, views);
            scratch.rows.extend(rows);
            scratch.serve_rows(&task, infos, views, outbox);
            scratch.renewed.clear();
            views.tidy();
            next = (chunk + 1) * CHUNK_ROWS;
        }
        self.log.append(&scratch.flips);
        recycle(&mut scratch.flips);
        let carry_over = &mut *self.carry_over.lock();
        for at in words(chunks) {
            carry_over.heavy.remove_word(at, index.awake.word(at));
        }
        for (all, ours) in [
            (&mut carry_over.owed, &mut scratch.owed),
            (&mut carry_over.outdated, &mut scratch.outdated),
            (&mut carry_over.rechecking, &mut scratch.rechecking),
            (&mut carry_over.heavy, &mut scratch.heavy),
            (&mut carry_over.forced, &mut scratch.under_force),
        ] {
            all.extend(ours);
            ours.clear();
        }
        map.known.recount(std::mem::take(&mut scratch.pairs_gained));
        self.tested.fetch_add(std::mem::take(&mut scratch.tested) as u64, Ordering::Relaxed);
    }
}

/// Has each viewer ask about the chasers that have it within reach, and that it might not see otherwise.
fn watch_attackers(task: &Task, chunk: u32, infos: &mut Few<ViewerInfo>, views: &mut ViewChunk) {
    let &Task { map, index, .. } = task;
    for &pair @ (row, chaser) in task.chasers_of(chunk * CHUNK_ROWS..(chunk + 1) * CHUNK_ROWS) {
        if !index.awake.contains(row) {
            continue;
        }
        let reach = reach_of_attacker(&map.entities, pair, true);
        let is_seen_anyway =
            index.packed[chaser as usize].is_plain() && reach * PAD < infos.entry(row).range.sure(map);
        if !is_seen_anyway && map.entities.squared_apart(pair) <= reach * reach {
            let mut view = views.view(row);
            let known = view.take_still(chaser);
            view.watch(chaser << 8 | known | ASK);
        }
    }
}

impl ViewScratch {
    /// Brings the lists of the chunk's viewers up to date.
    #[inline(never)]
    fn prepare_all(
        &mut self,
        task @ Task { index, map, .. }: &Task,
        chunk: u32,
        infos: &mut Few<ViewerInfo>,
        views: &mut ViewChunk,
    ) {
        let renewed = || {
            words(chunk..chunk + 1).flat_map(|at| rows_in(at, index.renewed.word(at) & index.awake.word(at)))
        };
        // The cells that new lists are made from load while the arrivals are taken in.
        for row in renewed().take(16) {
            index.circles.stills.prefetch(&index.viewer_circle(map, row, infos.entry(row)));
        }
        let arrivals =
            &index.arrivals[index.arrivals.partition_point(|it| it.viewer() / CHUNK_ROWS < chunk)..];
        let arrivals = &arrivals[..arrivals.partition_point(|it| it.viewer() / CHUNK_ROWS == chunk)];
        for (at, arrival) in
            arrivals.iter().enumerate().filter(|(_, it)| !index.renewed.contains(it.viewer()))
        {
            if let Some(later) = arrivals.get(at + AHEAD) {
                views.prefetch(later.viewer());
            }
            let mut view = views.view(arrival.viewer());
            let known = if arrival.was_still() { view.take_still(arrival.subject()) } else { 0 };
            view.watch(arrival.subject() << 8 | known);
        }
        for row in renewed() {
            self.renew(task, row, infos.entry(row), views);
        }
    }

    /// Serves the [`rows`](Self::rows), and empties them.
    #[inline(never)]
    fn serve_rows(
        &mut self,
        task: &Task,
        infos: &mut Few<ViewerInfo>,
        views: &mut ViewChunk,
        outbox: &mut Outbox,
    ) {
        let first_run = with_simd!(task.kernel, simd => self.scan_all(simd, task, infos, views, outbox));
        self.decide_all(task, first_run, infos, views, outbox);
        if task.index.has_update_limits || !views.waiting.is_unused() {
            self.ration_updates(task, first_run, infos, views, outbox);
        }
        if let Some(news) = task.news {
            self.write_frames(task, news, first_run, views, outbox);
        }
        self.rows.clear();
        self.batches.clear();
    }

    /// Returns the number of the first viewer's run of updates.
    #[inline(always)]
    fn scan_all<S: Simd>(
        &mut self,
        simd: S,
        Task { index, scene, map, .. }: &Task,
        infos: &mut Few<ViewerInfo>,
        views: &mut ViewChunk,
        outbox: &mut Outbox,
    ) -> usize {
        let Self { rows, served, jobs, rim_doubts: at_rim, room, pending, .. } = self;
        served.resize(rows.len(), Served::default());
        jobs.clear();
        at_rim.clear();

        for &row in rows.iter().take(AHEAD) {
            views.prefetch(row);
        }
        for (number, (&row, served)) in rows.iter().zip(&mut *served).enumerate() {
            if let Some(&later) = rows.get(number + AHEAD) {
                views.prefetch(later);
            }
            let info = infos.entry(row);
            let view = views.view(row);
            let packed = &scene.packed[row as usize];
            let view = view.read();
            let at = packed.point();
            let is_renewed = self.renewed.contains(row);
            let has_moved = packed.has(Packed::MOVED);
            *served = Served { row, at, range: info.range, has_moved, updates_end: 0, is_owed: false };
            let is_apart = info.path != Path::Lists;
            let must_decide = is_renewed | is_apart | (view.count() > index.limit_of(info));
            pending[number / 64] |= u64::from(must_decide) << (number % 64);
            self.tested += view.watched_words().1;
            if is_apart | (view.watched_words().1 > HEAVY) {
                self.heavy.insert(row);
                if is_apart {
                    continue;
                }
            }
            if is_renewed | packed.has(Packed::MOVED) {
                scan_rim(simd, number, [at[0], at[1]], &info.rim, view.rim(), at_rim);
                self.tested += view.rim().1.len();
            }
            add_jobs(jobs, number, view.watched_words());
            info.reads_left = info.reads_left.saturating_sub(1);
            if info.reads_left == 0 {
                self.outdated.insert(row);
            }
        }
        let mut end = outbox.updates.len() as u32;
        let words = views.words();
        scene.scan_watched(simd, (jobs, served, words), room, &mut outbox.updates, None);
        for doubts in [&*at_rim, &room.doubts] {
            for &Doubts { viewer, first_word, lanes, .. } in doubts.iter() {
                pending[viewer as usize / 64] |= 1 << (viewer % 64);
                for lane in [lanes.trailing_zeros(), lanes.ilog2()] {
                    map.entities.prefetch(subject_of(words[(first_word + lane) as usize]));
                }
            }
        }
        if !scene.rings.is_empty() {
            for it in served.iter().filter(|it| it.is_owed) {
                self.owed.insert(it.row);
            }
        }
        outbox.add_updates(served.iter().map(|it| {
            let start = end;
            end = end.max(it.updates_end);
            (it.row, [start, end])
        }))
    }

    #[inline(never)]
    fn renew(&mut self, task: &Task, row: Row, info: &mut ViewerInfo, views: &mut ViewChunk) {
        self.renewed.insert(row);
        let has_one_list = match info.path {
            Path::Lists => false,
            Path::Table => info.worst != Rank::FIRST,
            Path::Team => true,
        };
        // That does not depend on where it is.
        if has_one_list && !task.index.rechecking.contains(row) {
            return;
        }
        list_forces(task.world, (task.slot, task.map), row, &mut self.forced);
        let viewer = Viewer::new(task.map, row, &self.forced);
        for &(subject, _) in viewer.forced.iter() {
            self.under_force.insert(subject);
        }
        with_simd!(task.kernel, simd => self.lists.renew(simd, task.index, (&viewer, info), &mut views.view(row)));
    }
}
