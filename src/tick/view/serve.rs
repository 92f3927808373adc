//! Serving the viewers of one chunk: first all are scanned, and then those with doubts are decided. That gives
//! the processor time to load what the rule reads.

use std::ops::Range;
use std::sync::atomic::Ordering;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::MapView;
use super::decide::Decision;
use super::limit::{Places, Ranker};
use super::lists::ListMaker;
use super::scan::{Doubts, Job, Ranking, Room, Scene, Served, add_jobs, scan_rim};
use super::zones::{NewsReader, Reading, case_of};
use crate::ids::{MapSlot, Pair, Row};
use crate::index::{Packed, ViewIndex, ViewerInfo, zone_of};
use crate::rules::{Rank, Viewer};
use crate::snapshot::Outbox;
use crate::state::{BLOCK, Force, Map, ViewChunk, ViewMut, World, ZoneView, subject_of};
use crate::store::{BitSet, Buffer, CHUNK_ROWS, Few, bits};

/// How many viewers ahead a loop starts loading.
const AHEAD: usize = 6;
/// A viewer that watches more than this many is not woken for nothing.
const HEAVY: usize = 64;

/// One thread's room to work in.
#[derive(Default)]
pub(crate) struct ViewScratch {
    /// Those to be served by their lists, and those of them whose lists are new.
    rows: Vec<Row>,
    renewed: BitSet,
    news: NewsReader,
    served: Vec<Served>,
    jobs: Buffer<Job>,
    rim_doubts: Buffer<Doubts>,
    room: Room,
    /// Those of the served that have to be decided.
    pending: [u64; CHUNK_ROWS as usize / 64],
    crowd_room: Room,
    forced: Vec<(Row, Force)>,
    lists: ListMaker,
    decision: Decision,
    places: Places,
    /// As in [`Aftermath`](crate::index::Aftermath), until the task is over.
    owed: BitSet,
    outdated: BitSet,
    heavy: BitSet,
    under_force: BitSet,
    pairs_gained: i64,
    tested: usize,
}

/// What all the viewers of a task read.
struct Task<'a> {
    world: &'a World,
    slot: MapSlot,
    map: &'a Map,
    index: &'a ViewIndex,
    chasers: &'a [Pair],
    scene: Scene<'a>,
    level: Level,
}

/// The words of a bit set that hold these chunks.
fn words(chunks: Range<u32>) -> Range<u32> {
    chunks.start * (CHUNK_ROWS / 64)..chunks.end * (CHUNK_ROWS / 64)
}

impl MapView {
    pub fn serve(
        &self,
        (world, slot): (&World, MapSlot),
        chunks: Range<u32>,
        level: Level,
        scratch: &mut ViewScratch,
        outbox: &mut Outbox,
    ) {
        let (map, index) = (world.map(slot), self.index());
        let scene = Scene {
            packed: &index.packed,
            rings: if world.config.updates { &map.def.update_rings } else { &[] },
            now: map.time(world.tick),
            sends_updates: world.config.updates,
            has_vertical: map.def.view_vertical.is_some(),
        };
        let task = Task { world, slot, map, index, chasers: &self.chasers, scene, level };

        scratch.news.begin((world.tick, slot));
        let mut next = chunks.start * CHUNK_ROWS;
        while let Some(first) = index.awake.first_from(next).filter(|row| row / CHUNK_ROWS < chunks.end) {
            let chunk = first / CHUNK_ROWS;
            let rows = words(chunk..chunk + 1)
                .flat_map(|at| bits(index.awake.word(at)).map(move |bit| at * 64 + bit));
            let (infos, views) = (&mut *index.viewers.lock(first), &mut *map.known.chunk_of(first));
            scratch.prepare_all(&task, chunk, infos, views);
            if index.zones.is_some() {
                dispatch!(level, simd => scratch.serve_by_zone(simd, &task, rows, (infos, views), outbox));
            } else {
                scratch.rows.extend(rows);
            }
            scratch.serve_by_lists(&task, infos, views, outbox);
            scratch.renewed.clear();
            views.tidy();
            next = (chunk + 1) * CHUNK_ROWS;
        }
        let aftermath = &mut *self.aftermath.lock();
        words(chunks).for_each(|at| aftermath.heavy.remove_word(at, index.awake.word(at)));
        for (all, ours) in [
            (&mut aftermath.owed, &mut scratch.owed),
            (&mut aftermath.outdated, &mut scratch.outdated),
            (&mut aftermath.heavy, &mut scratch.heavy),
            (&mut aftermath.forced, &mut scratch.under_force),
        ] {
            all.extend(ours);
            ours.clear();
        }
        map.known.recount(std::mem::take(&mut scratch.pairs_gained));
        self.tested.fetch_add(std::mem::take(&mut scratch.tested) as u64, Ordering::Relaxed);
    }
}

impl ViewScratch {
    /// Brings the lists of the chunk's viewers up to date.
    #[inline(never)]
    fn prepare_all(
        &mut self,
        task @ Task { index, .. }: &Task,
        chunk: u32,
        infos: &mut Few<ViewerInfo>,
        views: &mut ViewChunk,
    ) {
        let renewed = || {
            words(chunk..chunk + 1).flat_map(|at| {
                bits(index.renewed.word(at) & index.awake.word(at)).map(move |bit| at * 64 + bit)
            })
        };
        // The cells that new lists are made from load while the arrivals are taken in.
        for row in renewed().take(16) {
            index.circles.stills.prefetch(&index.viewer_circle(row, infos.entry(row)));
        }
        let arrivals =
            &index.arrivals[index.arrivals.partition_point(|it| it.viewer() / CHUNK_ROWS < chunk)..];
        let arrivals = &arrivals[..arrivals.partition_point(|it| it.viewer() / CHUNK_ROWS == chunk)];
        for (at, arrival) in
            arrivals.iter().enumerate().filter(|(_, it)| !index.renewed.contains(it.viewer()))
        {
            arrivals.get(at + AHEAD).inspect(|later| views.prefetch(later.viewer()));
            let mut view = views.view(arrival.viewer());
            let known = if arrival.was_still() { view.take_still(arrival.subject()) } else { 0 };
            view.watch(arrival.subject() << 8 | known);
        }
        for row in renewed() {
            if !infos.entry(row).goes_by_zone {
                self.renew(task, row, infos.entry(row), views);
            }
        }
    }

    /// Serves those that go by zone, and in their turn the others.
    #[inline(always)]
    fn serve_by_zone<S: Simd>(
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
                let (viewer, view) = (&Viewer::without_forces(map, row), &mut views.view(row));
                let changes = digest.changes.iter().filter(|&&change| subject_of(change) != row);
                self.decision.cases.clear();
                self.decision.cases.extend(changes.map(|&change| case_of(viewer, change)));
                let counts @ [begins, ends] = self.decision.count();
                if view.read().count() + begins - ends > index.limit_of(infos.entry(row)) {
                    (infos.entry(row).goes_by_zone, *views.zone_views.entry(row)) =
                        (false, Some(reading.was));
                    self.renew(task, row, infos.entry(row), views);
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

    /// Serves the [`rows`](Self::rows), and empties them.
    #[inline(never)]
    fn serve_by_lists(
        &mut self,
        task: &Task,
        infos: &mut Few<ViewerInfo>,
        views: &mut ViewChunk,
        outbox: &mut Outbox,
    ) {
        let first_run = dispatch!(task.level, simd => self.scan_all(simd, task, infos, views, outbox));
        self.decide_all(task, first_run, infos, views, outbox);
        self.rows.clear();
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

        for (number, (&row, served)) in rows.iter().zip(&mut *served).enumerate() {
            rows.get(number + AHEAD).inspect(|&&later| views.prefetch(later));
            let (info, view, packed) = (infos.entry(row), views.view(row), &scene.packed[row as usize]);
            let (view, at, is_renewed) = (view.read(), packed.point(), self.renewed.contains(row));
            *served = Served { row, at, range: info.range, updates_end: 0, is_owed: false };
            let must_decide = is_renewed | info.is_crowded | (view.count() > index.limit_of(info));
            pending[number / 64] |= u64::from(must_decide) << (number % 64);
            self.tested += view.watched_words().1;
            if info.is_crowded | (view.watched_words().1 > HEAVY) {
                self.heavy.insert(row);
                if info.is_crowded {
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
        let (mut end, words) = (outbox.updates.len() as u32, views.words());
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
            served.iter().filter(|it| it.is_owed).for_each(|it| self.owed.insert(it.row));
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
        if let Some(zones) = &task.index.zones
            && let Some(was) = views.zone_views.entry(row).take()
        {
            let lists = (&zones.news, &*task.map.known.residents.read());
            dispatch!(task.level, simd => views.view(row).rewrite(self.news.list_known(simd, lists, row, was), [&[]; 2], &[]));
        }
        // A crowded viewer's one list does not depend on where it is.
        if info.is_crowded && info.worst != Rank::FIRST && !task.index.doubting.contains(row) {
            return;
        }
        let viewer = Viewer::new(task.world, task.slot, task.map, row, &mut self.forced);
        viewer.forced.iter().for_each(|&(subject, _)| self.under_force.insert(subject));
        dispatch!(task.level, simd => self.lists.renew(simd, task.index, (&viewer, info), &mut views.view(row)));
    }

    #[inline(never)]
    fn decide_all(
        &mut self,
        task: &Task,
        first_run: usize,
        infos: &mut Few<ViewerInfo>,
        views: &mut ViewChunk,
        outbox: &mut Outbox,
    ) {
        let (&Task { world, slot, map, index, .. }, mut forced) = (task, std::mem::take(&mut self.forced));
        let (pending, mut next) = (std::mem::take(&mut self.pending), [0; 2]);
        for number in (0..).zip(pending).flat_map(|(at, word)| bits(word).map(move |bit| at * 64 + bit)) {
            let (row, updates) = (self.rows[number as usize], first_run + number as usize);
            self.decision.cases.clear();
            self.rows.get(number as usize + AHEAD).inspect(|&&later| map.entities.prefetch(later));
            let (info, view) = (infos.entry(row), &mut views.view(row));
            let (viewer, is_crowded) = (&Viewer::new(world, slot, map, row, &mut forced), info.is_crowded);
            if is_crowded {
                dispatch!(task.level, simd => self.decide_in_crowd(simd, task, (viewer, info), view, updates, outbox));
            } else {
                for (doubts, next) in [&self.rim_doubts, &self.room.doubts].into_iter().zip(&mut next) {
                    let count = doubts[*next..].iter().take_while(|it| it.viewer == number).count();
                    self.decision.add(viewer, &info.range, view.read(), &doubts[*next..*next + count]);
                    *next += count;
                }
                if self.renewed.contains(row) {
                    self.decision.add_standing(viewer, view.read());
                }
                self.decision.sort();
                if !map.families.is_empty() {
                    self.decision.add_children(index, viewer, view.read(), false);
                }
            }
            let mut counts = self.decision.count();
            if !is_crowded && view.read().count() + counts[0] - counts[1] > index.limit_of(info) {
                self.places.share_among_all(task.ranker(viewer, info, view), &mut self.decision);
                self.decision.sort();
                self.decision.drop_orphans(map, view.read());
                (info.is_crowded, info.worst, counts) = (true, Rank::FIRST, self.decision.count());
                self.outdated.insert(row);
            }
            if info.is_crowded && !map.families.is_empty() && self.decision.gains_large_family(map) {
                self.owed.insert(row);
            }
            self.decision.apply(viewer, view, is_crowded);
            if counts != [0; 2] {
                view.recount(counts[0], counts[1]);
                self.pairs_gained += i64::from(counts[0]) - i64::from(counts[1]);
                self.decision.post(world, viewer, counts, Some(updates), outbox);
            }
            if !map.entities.is_here(row) {
                view.rewrite(&[], [&[]; 2], &[]);
            } else if info.may_go_by_zone
                && !info.is_crowded
                && self.renewed.contains(row)
                && viewer.ties().next().is_none()
            {
                view.rewrite(&[], [&[]; 2], &[]);
                let layers = viewer.appearance.looks_at as u32;
                *views.zone_views.entry(row) = Some(ZoneView { zone: zone_of(map, row), layers });
                info.goes_by_zone = true;
                self.outdated.insert(row);
            }
        }
        self.forced = forced;
    }

    #[inline(always)]
    fn decide_in_crowd<S: Simd>(
        &mut self,
        simd: S,
        task @ &Task { index, map, .. }: &Task,
        (viewer, info): (&Viewer, &mut ViewerInfo),
        view: &mut ViewMut,
        updates: usize,
        outbox: &mut Outbox,
    ) {
        let (row, first_update) = (viewer.row, outbox.updates.len());
        let family = Ranker::family(index, viewer, view.read());
        self.jobs.clear();

        add_jobs(&mut self.jobs, 0, view.read().watched_words());
        self.places.keys.resize(self.jobs.len(), [0; BLOCK]);
        let served = &mut [Served {
            row,
            at: index.packed[row as usize].point(),
            range: info.range,
            ..Served::default()
        }];
        let ranking = Some(Ranking { family, keys: &mut self.places.keys });
        task.scene.scan_watched(
            simd,
            (&self.jobs, served, view.words_of_chunk()),
            &mut self.crowd_room,
            &mut outbox.updates,
            ranking,
        );
        if served[0].is_owed {
            self.owed.insert(row);
        }
        outbox.set_updates(updates, first_update);
        self.decision.add(viewer, &info.range, view.read(), &self.crowd_room.doubts);
        let ranker = task.ranker(viewer, info, view);
        info.worst =
            self.places.share(simd, index, ranker, (info, family), &mut self.decision).unwrap_or(Rank::LAST);
        self.decision.sort();
        if !map.families.is_empty() {
            self.decision.add_children(index, viewer, view.read(), true);
            self.decision.drop_orphans(map, view.read());
        }
        // Lists cost less than the tree, once it is well below its limit.
        if info.worst == Rank::LAST
            && view.read().count() < ranker.limit - ranker.limit / 4
            && !index.is_crowded(simd, map, row, &index.viewer_circle(row, info), ranker.limit)
        {
            info.is_crowded = false;
            self.outdated.insert(row);
        }
    }
}

impl<'a> Task<'a> {
    #[inline(always)]
    fn ranker(&self, viewer: &'a Viewer, info: &ViewerInfo, view: &'a ViewMut) -> Ranker<'a> {
        let chasers = &self.chasers[self.chasers.partition_point(|&(target, _)| target < viewer.row)..];
        let chasers = &chasers[..chasers.partition_point(|&(target, _)| target == viewer.row)];
        Ranker {
            viewer,
            packed: self.scene.packed,
            view: view.read(),
            chasers,
            limit: self.index.limit_of(info),
        }
    }
}
