//! From a viewer's doubts to its batch: each is judged, the limits are applied, and the view is changed.

use super::serve::AHEAD;
use super::{Task, ViewScratch};
use crate::ids::Row;
use crate::index::{Path, ViewerInfo};
use crate::rules::{Linger, Rank, Viewer, list_forces};
use crate::settings::ticks;
use crate::simd::with_simd;
use crate::snapshot::{OBSERVER, Outbox};
use crate::state::{View, ViewChunk, ViewMut};
use crate::store::{Few, rows_in};

/// Where the doubts of the next viewer start: those of its rim, and of its watched.
type Cursors = [usize; 2];

impl ViewScratch {
    #[inline(never)]
    pub(super) fn decide_all(
        &mut self,
        task: &Task,
        first_run: usize,
        infos: &mut Few<ViewerInfo>,
        views: &mut ViewChunk,
        outbox: &mut Outbox,
    ) {
        let &Task { world, slot, map, index, .. } = task;
        let mut forced = std::mem::take(&mut self.forced);
        let mut lingering = std::mem::take(&mut self.lingering);
        let linger_ticks =
            if map.def.view_walls { ticks(map.def.view_linger, world.config.tick_rate) } else { 0 };
        let pending = std::mem::take(&mut self.pending);
        let mut cursors = Cursors::default();
        for number in (0..).zip(pending).flat_map(|(at, word)| rows_in(at, word)) {
            let row = self.rows[number as usize];
            let run = first_run + number as usize;
            if let Some(&later) = self.rows.get(number as usize + AHEAD) {
                map.entities.prefetch(later);
            }
            let info = infos.entry(row);
            list_forces(world, (slot, map), row, &mut forced);
            let mut viewer = Viewer::new(map, row, &forced);
            viewer.chasers = task.chasers_of(row..row + 1);
            viewer.team = index.teams.get(info.team).map(|it| &it.team);
            // A create would tell a client where one that is hidden stands.
            if map.def.view_walls && !task.starts_over(row) {
                lingering.clear();
                lingering.extend(views.lingering.get(row).into_iter().flatten());
                viewer.linger = Linger { subjects: &lingering, now: task.scene.now, ticks: linger_ticks };
            }
            let has_one_list = info.path != Path::Lists;
            let counts = self.decide(
                task,
                (&viewer, info),
                &mut views.view(row),
                (number, &mut cursors),
                (outbox, run),
            );
            if map.def.view_walls
                && self.decision.keep_lingering(&viewer, views, (outbox, run), index.planted)
            {
                self.owed.insert(row);
            }
            let view = &mut views.view(row);
            self.decision.apply(&viewer, view, has_one_list, !task.scene.rings.is_empty());
            if counts != [0; 2] {
                view.recount(counts[0], counts[1]);
                self.pairs_gained += i64::from(counts[0]) - i64::from(counts[1]);
                let bounds = self.decision.post(task, row, counts, (outbox, run), &mut self.flips);
                if task.news.is_some() {
                    self.batches.push((row, bounds));
                }
            }
            if !map.entities.is_here(row) {
                view.rewrite(&[], [&[]; 2], &[]);
            }
            if let Some(waiting) = views.waiting.get_mut(row) {
                self.decision.drop_updates(waiting, task.starts_over(row));
            }
        }
        self.forced = forced;
        self.lingering = lingering;
    }

    /// Leaves the cases in order. Returns how many pairs begin, and how many end.
    #[inline(always)]
    fn decide(
        &mut self,
        task @ &Task { map, index, .. }: &Task,
        (viewer, info): (&Viewer, &mut ViewerInfo),
        view: &mut ViewMut,
        (number, cursors): (u32, &mut Cursors),
        (outbox, run): (&mut Outbox, usize),
    ) -> [u32; 2] {
        let row = viewer.row;
        self.decision.cases.clear();
        let mut is_ranked = match info.path {
            Path::Lists => {
                self.decide_by_lists(task, (viewer, info), view.read(), number, cursors);
                false
            }
            Path::Table => {
                with_simd!(task.kernel, simd => self.decide_by_table(simd, task, (viewer, info), view, (outbox, run)));
                true
            }
            Path::Team => {
                let team = index.teams.get(info.team).expect("it is in one");
                with_simd!(task.kernel, simd => self.decide_in_team(simd, task, (viewer, info, team), view, (outbox, run)))
            }
        };
        let mut counts = self.decision.count();
        if !is_ranked && view.read().count() + counts[0] - counts[1] > index.limit_of(info) {
            counts = self.overflow(task, (viewer, info), view);
            is_ranked = true;
        }
        if is_ranked && !map.families.is_empty() && self.decision.gains_large_family(map) {
            self.owed.insert(row);
        }
        if task.starts_over(row) {
            counts = self.start_over(row, view, (outbox, run));
        }
        if counts[0] > info.create_limit {
            self.places.ration_creates(
                task.ranker(viewer, info, view),
                &mut self.decision,
                info.create_limit,
            );
            counts[0] = info.create_limit;
            self.rechecking.insert(row);
        }
        counts
    }

    /// For the viewer with this number, which was scanned together with the others.
    #[inline(always)]
    fn decide_by_lists(
        &mut self,
        Task { index, map, .. }: &Task,
        (viewer, info): (&Viewer, &ViewerInfo),
        view: View,
        number: u32,
        [in_rim, in_watched]: &mut Cursors,
    ) {
        for (doubts, next) in [(&self.rim_doubts, in_rim), (&self.room.doubts, in_watched)] {
            let count = doubts[*next..].iter().take_while(|it| it.viewer == number).count();
            self.decision.add(index, (viewer, &info.range), view, &doubts[*next..*next + count], false);
            *next += count;
        }
        if self.renewed.contains(viewer.row) {
            self.decision.add_standing(viewer, view);
        }
        self.decision.sort();
        if !map.families.is_empty() {
            self.decision.add_children(index, viewer, view, false);
        }
    }

    /// For a viewer that would pass its limit. Returns how many pairs begin and end after all.
    #[cold]
    fn overflow(
        &mut self,
        task: &Task,
        (viewer, info): (&Viewer, &mut ViewerInfo),
        view: &ViewMut,
    ) -> [u32; 2] {
        self.places.share_among_all(task.ranker(viewer, info, view), &mut self.decision);
        self.decision.sort();
        self.decision.drop_orphans(viewer, view.read());
        if info.path == Path::Lists {
            info.path = Path::Table;
            info.worst = Rank::FIRST;
            self.outdated.insert(viewer.row);
        }
        self.decision.count()
    }

    /// For a client that is sent everything again: it knows nothing, and all that it would have kept begins.
    #[cold]
    fn start_over(&mut self, row: Row, view: &mut ViewMut, (outbox, run): (&mut Outbox, usize)) -> [u32; 2] {
        let mut forgotten = 0;
        self.flips.push(OBSERVER | row);
        for case in self.decision.cases.iter_mut().filter(|case| case.was_known) {
            case.was_known = false;
            forgotten += 1;
            self.flips.push(case.subject);
        }
        debug_assert_eq!(forgotten, view.read().count(), "such a viewer doubts all that it knows");
        view.recount(0, forgotten);
        self.pairs_gained -= i64::from(forgotten);
        outbox.set_updates(run, outbox.updates.len());
        self.decision.count()
    }
}
