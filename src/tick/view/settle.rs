//! From a viewer's doubts to its batch: each is judged, the limits are applied, and the view is changed.

use fearless_simd::prelude::*;

use super::limit::Ranker;
use super::scan::{Ranking, Served, add_jobs};
use super::serve::AHEAD;
use super::{Task, ViewScratch};
use crate::ids::Row;
use crate::index::{Packed, ViewerInfo, zone_of};
use crate::rules::{Rank, Viewer};
use crate::simd::with_simd;
use crate::snapshot::Outbox;
use crate::state::{BLOCK, View, ViewChunk, ViewMut, ZoneView};
use crate::store::{Few, rows_in};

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
        let pending = std::mem::take(&mut self.pending);
        let mut next = [0; 2];
        for number in (0..).zip(pending).flat_map(|(at, word)| rows_in(at, word)) {
            let row = self.rows[number as usize];
            let updates = first_run + number as usize;
            self.decision.cases.clear();
            if let Some(&later) = self.rows.get(number as usize + AHEAD) {
                map.entities.prefetch(later);
            }
            let info = infos.entry(row);
            let view = &mut views.view(row);
            let viewer = &Viewer {
                team: index.teams.get(info.team),
                ..Viewer::new(world, slot, map, row, &mut forced)
            };
            let is_crowded = info.is_crowded;
            if let Some(team) = viewer.team {
                with_simd!(task.kernel, simd => self.decide_in_team(simd, task, (viewer, team), view, updates, outbox));
            } else if is_crowded {
                with_simd!(task.kernel, simd => self.decide_in_crowd(simd, task, (viewer, info), view, updates, outbox));
            } else {
                self.decide_by_lists(task, (viewer, info), view.read(), number, &mut next);
            }
            let mut counts = self.decision.count();
            if !is_crowded && view.read().count() + counts[0] - counts[1] > index.limit_of(info) {
                counts = self.overflow(task, (viewer, info), view);
            }
            if info.is_crowded && !map.families.is_empty() && self.decision.gains_large_family(map) {
                self.owed.insert(row);
            }
            if map.directives.resent.contains(row) {
                counts = self.start_over(task, row, view, updates, outbox);
            }
            let must_wait = counts[0] > info.create_limit;
            if must_wait {
                self.places.ration_creates(
                    task.ranker(viewer, info, view),
                    &mut self.decision,
                    info.create_limit,
                );
                counts[0] = info.create_limit;
                self.rechecking.insert(row);
            }
            self.decision.apply(viewer, view, is_crowded || viewer.team.is_some());
            if counts != [0; 2] {
                view.recount(counts[0], counts[1]);
                self.pairs_gained += i64::from(counts[0]) - i64::from(counts[1]);
                self.decision.post(world, viewer, counts, Some(updates), outbox);
            }
            let may_go_by_zone =
                info.may_go_by_zone && !info.is_crowded && !must_wait && self.renewed.contains(row);
            if !map.entities.is_here(row) {
                view.rewrite(&[], [&[]; 2], &[]);
            } else if may_go_by_zone && viewer.ties().next().is_none() {
                view.rewrite(&[], [&[]; 2], &[]);
                let layers = viewer.appearance.looks_at as u32;
                *views.zone_views.entry(row) = Some(ZoneView { zone: zone_of(map, row), layers });
                info.goes_by_zone = true;
                self.outdated.insert(row);
            }
            if let Some(waiting) = views.waiting.get_mut(row) {
                self.decision.drop_updates(waiting, map.directives.resent.contains(row));
            }
        }
        self.forced = forced;
    }

    /// `next` is where the doubts of the viewer with this number start.
    #[inline(always)]
    fn decide_by_lists(
        &mut self,
        task: &Task,
        (viewer, info): (&Viewer, &ViewerInfo),
        view: View,
        number: u32,
        next: &mut [usize; 2],
    ) {
        for (doubts, next) in [&self.rim_doubts, &self.room.doubts].into_iter().zip(next) {
            let count = doubts[*next..].iter().take_while(|it| it.viewer == number).count();
            self.decision.add(viewer, &info.range, view, &doubts[*next..*next + count]);
            *next += count;
        }
        if self.renewed.contains(viewer.row) {
            self.decision.add_standing(viewer, view);
        }
        self.decision.sort();
        if !task.map.families.is_empty() {
            self.decision.add_children(task.index, viewer, view, false);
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
        if viewer.team.is_none() {
            info.is_crowded = true;
            info.worst = Rank::FIRST;
            self.outdated.insert(viewer.row);
        }
        self.decision.count()
    }

    /// For a client that is sent everything again: it knows nothing, and all that it would have kept begins.
    #[cold]
    fn start_over(
        &mut self,
        task: &Task,
        row: Row,
        view: &mut ViewMut,
        updates: usize,
        outbox: &mut Outbox,
    ) -> [u32; 2] {
        let mut forgotten = 0;
        for case in self.decision.cases.iter_mut().filter(|case| case.was_known) {
            case.was_known = false;
            forgotten += 1;
            if task.world.config.pair_queries {
                outbox.pairs.push((row, case.subject));
            }
        }
        debug_assert_eq!(forgotten, view.read().count(), "such a viewer doubts all that it knows");
        view.recount(0, forgotten);
        self.pairs_gained -= i64::from(forgotten);
        outbox.set_updates(updates, outbox.updates.len());
        self.decision.count()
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
        let row = viewer.row;
        let first_update = outbox.updates.len();
        let family = Ranker::family(index, viewer, view.read());
        self.jobs.clear();

        add_jobs(&mut self.jobs, 0, view.read().watched_words());
        self.places.keys.resize(self.jobs.len(), [0; BLOCK]);
        let served = &mut [Served {
            row,
            at: index.packed[row as usize].point(),
            range: info.range,
            has_moved: index.packed[row as usize].has(Packed::MOVED),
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
            self.decision.drop_orphans(viewer, view.read());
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
