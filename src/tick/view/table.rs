//! Serving a viewer that has far more near it than it can know: it scans only what it knows, and searches the table for the rest.

use fearless_simd::prelude::*;

use super::limit::Ranker;
use super::scan::{Ranking, Served, add_jobs};
use super::{Task, ViewScratch};
use crate::ids::Row;
use crate::index::{Packed, Path, Search, ViewerInfo};
use crate::rules::{Rank, Viewer};
use crate::snapshot::Outbox;
use crate::state::{BLOCK, View, ViewMut};

/// How often a viewer looks whether the crowd has gone.
const TICKS_BETWEEN_REVIEWS: i64 = 16;

/// Whether lists would cost less by now, and by a margin.
#[inline(always)]
fn has_crowd_gone<S: Simd>(simd: S, task: &Task, row: Row, info: &ViewerInfo, view: View) -> bool {
    let limit = task.index.limit_of(info);
    (task.scene.now + i64::from(row)) % TICKS_BETWEEN_REVIEWS == 0
        && info.worst == Rank::LAST
        && view.count() < limit - limit / 4
        && !task.index.is_crowded(simd, &task.index.viewer_circle(task.map, row, info), limit, 2)
}

impl ViewScratch {
    #[inline(always)]
    pub(super) fn decide_by_table<S: Simd>(
        &mut self,
        simd: S,
        task @ &Task { index, map, .. }: &Task,
        (viewer, info): (&Viewer, &mut ViewerInfo),
        view: &mut ViewMut,
        (outbox, run): (&mut Outbox, usize),
    ) {
        let row = viewer.row;
        let first_update = outbox.updates.len();
        let mut search = Search::new(index, map, row, info);
        if !task.scene.needs_rule {
            search.family = Ranker::family(index, viewer, view.read());
        }
        self.jobs.clear();
        add_jobs(&mut self.jobs, 0, view.read().watched_words());
        self.places.keys.resize(self.jobs.len(), [0; BLOCK]);
        let packed = &index.packed[row as usize];
        let served = &mut [Served {
            row,
            at: packed.point(),
            range: info.range,
            has_moved: packed.has(Packed::MOVED),
            ..Served::default()
        }];
        let ranking = Some(Ranking { family: search.family, keys: &mut self.places.keys });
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
        outbox.set_updates(run, first_update);
        self.decision.add(index, (viewer, &info.range), view.read(), &self.crowd_room.doubts, true);
        let ranker = task.ranker(viewer, info, view);
        info.worst =
            self.places.share(simd, index, ranker, &search, &mut self.decision).unwrap_or(Rank::LAST);
        self.decision.sort();
        if !map.families.is_empty() {
            self.decision.add_children(index, viewer, view.read(), true);
            self.decision.drop_orphans(viewer, view.read());
        }
        if has_crowd_gone(simd, task, row, info, view.read()) {
            info.path = Path::Lists;
            self.outdated.insert(row);
        }
    }
}
