//! A client's `update_limit`: the most urgent updates go, and the rest wait.
//!
//! In each tick that it is due, an update gains one more than its subject's priority for each ring that holds the
//! subject. One that is sent starts again from nothing, so none waits for ever.

use super::{Task, ViewScratch};
use crate::geometry::distance_squared;
use crate::ids::Row;
use crate::index::{Packed, ViewerInfo};
use crate::rules::Rank;
use crate::snapshot::Outbox;
use crate::state::ViewChunk;
use crate::store::{Buffer, Few};

#[derive(Default)]
pub(super) struct UpdateQueue {
    /// In order of subject. Each is its urgency and then its subject, so that the lowest goes first.
    keys: Buffer<u64>,
    ranked: Buffer<u64>,
}

impl UpdateQueue {
    /// Joins the updates that fell due in this tick to those that wait.
    #[inline(always)]
    fn merge(&mut self, waiting: &[(Row, u32)], due: &[Row], gain: impl Fn(Row) -> u32) {
        self.keys.clear();
        let keys = self.keys.room(waiting.len() + due.len());
        let mut count = 0;
        let mut next = [0; 2];
        while (next[0] < waiting.len()) | (next[1] < due.len()) {
            let (old, urgency) = waiting.get(next[0]).copied().unwrap_or((Row::MAX, 0));
            let new = due.get(next[1]).copied().unwrap_or(Row::MAX);
            keys[count] = u64::from(urgency * u32::from(old <= new)) << 32 | u64::from(old.min(new));
            count += 1;
            next = [next[0] + usize::from(old <= new), next[1] + usize::from(new <= old)];
        }
        for key in &mut keys[..count] {
            let urgency = ((*key >> 32) as u32).saturating_add(gain(*key as Row));
            *key = u64::from(!urgency) << 32 | *key & 0xFFFF_FFFF;
        }
        self.keys.keep(count);
    }

    #[inline(always)]
    fn send(&mut self, limit: usize, waiting: &mut Vec<(Row, u32)>, updates: &mut Buffer) {
        self.ranked.clear();
        self.ranked.extend(&self.keys);
        let first_left =
            if limit < self.keys.len() { *self.ranked.select_nth_unstable(limit).1 } else { u64::MAX };
        waiting.resize(self.keys.len(), (0, 0));
        let sent = updates.room(self.keys.len());
        let mut count = 0;
        for (index, &key) in self.keys.iter().enumerate() {
            sent[count] = key as Row;
            waiting[index - count] = (key as Row, !(key >> 32) as u32);
            count += usize::from(key < first_left);
        }
        updates.keep(count);
        waiting.truncate(self.keys.len() - count);
    }
}

impl ViewScratch {
    /// For the viewers that have just been served, whose runs of updates follow `first_run`.
    #[inline(never)]
    pub(super) fn ration_updates(
        &mut self,
        Task { world, map, index, scene, news, .. }: &Task,
        first_run: usize,
        infos: &mut Few<ViewerInfo>,
        views: &mut ViewChunk,
        outbox: &mut Outbox,
    ) {
        for (run, &row) in (first_run..).zip(&self.rows) {
            let info = infos.entry(row);
            // No frame has the steps along a leg, so they take no room unless the host reads them as updates.
            if let Some(news) = news
                && !world.config.updates
                && info.update_limit < u32::MAX
            {
                outbox.retain_updates(run, |subject| !news.is_on_leg(map, subject));
            }
            let due = outbox.updates_of(run);
            let limit = info.update_limit as usize;
            if due.len() <= limit && views.waiting.get(row).is_none_or(Vec::is_empty) {
                continue;
            }
            let waiting = views.waiting.entry(row);
            let team = index.teams.get(info.team);
            let [x, y, _] = scene.packed[row as usize].point();
            let inner_rings = scene.rings.split_last().map_or(&[][..], |(_, inner)| inner);
            self.queue.merge(waiting, due, |subject| {
                let packed = &scene.packed[subject as usize];
                let point @ [their_x, their_y, _] = packed.point();
                let squared = team
                    .map_or(distance_squared([x, y], [their_x, their_y]), |it| it.team.distances(point)[0]);
                let rings = 1 + inner_rings.iter().filter(|ring| squared <= ring[0] * ring[0]).count() as u32;
                rings * (1 + u32::from(Rank::priority(packed.flags() & Packed::CLASS)))
            });
            let first_update = outbox.updates.len();
            self.queue.send(limit, waiting, &mut outbox.updates);
            outbox.set_updates(run, first_update);
            if !waiting.is_empty() {
                self.owed.insert(row);
            }
        }
    }
}
