//! Handing what has been decided for each viewer to the writer of its frame.

use super::{MapView, Task, ViewScratch};
use crate::event::EntityKind;
use crate::snapshot::Outbox;
use crate::state::{Map, ViewChunk, World};
use crate::tick::frames::{Client, News};

impl MapView {
    /// On a map without view, a client still hears of its own player.
    pub fn frame_players(
        &mut self,
        world: &World,
        map: &Map,
        scratch: &mut ViewScratch,
        outbox: &mut Outbox,
    ) {
        let news = self.news.get_or_insert_default();
        news.update(world, map);
        let Map { entities, directives, .. } = map;
        let rows = &mut scratch.renewed;
        for stirred in [entities.places.moved(), entities.edited(), &directives.resent, &news.unannounced] {
            rows.extend(stirred);
        }
        for row in rows.iter().filter(|&row| entities.body(row).kind == EntityKind::Player) {
            let client = Client { row, ..Client::default() };
            scratch.frame_writer.write((world, map, news), &client, &mut Vec::new(), &mut outbox.frames);
        }
        rows.clear();
    }
}

impl ViewScratch {
    /// In the open, most of a frame's time is the wait for what it is made from.
    #[inline(always)]
    fn load_ahead(&mut self, map: &Map, news: &News, first_run: usize, outbox: &Outbox) {
        for &(_, bounds) in &self.batches {
            for create in outbox.changes_within(bounds)[1] {
                news.prefetch_create(map, create.row);
            }
        }
        self.sifted.clear();
        self.sifted_ends.clear();
        self.sifted_ends.push(0);
        for run in first_run..first_run + self.rows.len() {
            if news.has_silent() {
                let start = self.sifted.len();
                news.sift(outbox.updates_of(run), &mut self.sifted);
                news.prefetch(&self.sifted[start..]);
                self.sifted_ends.push(self.sifted.len());
            } else {
                news.prefetch(outbox.updates_of(run));
            }
        }
    }
    /// For the viewers that have just been served, whose runs of updates follow `first_run`.
    #[inline(never)]
    pub(super) fn write_frames(
        &mut self,
        &Task { world, map, index, .. }: &Task,
        news: &News,
        first_run: usize,
        views: &mut ViewChunk,
        outbox: &mut Outbox,
    ) {
        let can_wait = !map.def.update_rings.is_empty() || index.has_update_limits || map.def.view_walls;
        let listens = !news.unannounced.is_empty() || can_wait && news.is_any();
        self.load_ahead(map, news, first_run, outbox);
        let mut frames = std::mem::take(&mut outbox.frames);
        let mut batches = &self.batches[..];
        for (number, &row) in self.rows.iter().enumerate() {
            let updates = if news.has_silent() {
                &self.sifted[self.sifted_ends[number]..self.sifted_ends[number + 1]]
            } else {
                outbox.updates_of(first_run + number)
            };
            let mut unsent = views.unsent.get_mut(row).map(std::mem::take).unwrap_or_default();
            let view = views.read(row);
            let mut client = Client { row, updates, view: Some(view), ..Client::default() };
            if let [(viewer, bounds), later @ ..] = batches
                && *viewer == row
            {
                [client.deletes, client.creates] = outbox.changes_within(*bounds);
                batches = later;
            }
            if listens || !unsent.is_empty() {
                let stills = if index.near_news.contains(row) { view.stills() } else { &[] };
                client.listens_to = [stills, view.watched()];
            }
            if can_wait {
                client.lingering = views.lingering.get(row).map_or(&[], |lingering| lingering);
                client.is_crowded = views.waiting.get(row).is_some_and(|waiting| !waiting.is_empty());
            }
            self.frame_writer.write((world, map, news), &client, &mut unsent, &mut frames);
            if unsent.capacity() > 0 {
                *views.unsent.entry(row) = unsent;
            }
        }
        outbox.frames = frames;
        if !world.config.updates {
            outbox.drop_updates(first_run);
        }
    }
}
