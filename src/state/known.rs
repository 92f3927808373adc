//! What each player's client knows.
//!
//! A view is one run of words, so that a tick reads it in one go:
//!
//! ```text
//! | standing entries | rim entries | a word for each of the rim | watched entries, in order of row |
//! ```
//!
//! Only the entries that are [`KNOWN`], and their [`DUE`], are state. The rest, and the list that each is in,
//! is the view index's way to remember who is near. A save leaves that out.
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::MutexGuard;

use crate::each::Each;
use crate::ids::{Row, Time};
use crate::store::{Arena, Chunks, Few, Span};

/// A subject's row in the high 24 bits, and flags in the low 8.
pub(crate) type Entry = u32;

pub(crate) const KNOWN: Entry = 0x80;
/// Distance does not decide this pair, so the rule is asked.
pub(crate) const ASK: Entry = 0x40;
/// 0, or in how many ticks the subject's place is due to be sent.
pub(crate) const DUE: Entry = 0x3F;
/// Names no row.
pub(crate) const NO_ENTRY: Entry = !0xFF;
/// The word for a gap in the rim: unknown, and further away than any other.
pub(crate) const OFF_THE_RIM: u32 = 0x3FFE_3FFE;
/// Lists are read this many entries at once, and padded to that.
pub(crate) const BLOCK: usize = 8;
pub(crate) const RIM_BLOCK: usize = 32;

#[inline(always)]
pub(crate) fn subject_of(entry: Entry) -> Row {
    entry >> 8
}

/// Where a view's lists are.
#[derive(Clone, Copy, Default)]
struct Layout {
    span: Span,
    standing: u32,
    rim: u32,

    watched: u32,
    known: u32,
}

impl Layout {
    #[inline(always)]
    fn watched_start(&self) -> u32 {
        self.standing + 2 * self.rim
    }
}

/// One client's view, to read.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    words: &'a [u32],
    layout: &'a Layout,
}

impl<'a> View<'a> {
    /// How many entities the client knows.
    #[inline(always)]
    pub fn count(self) -> u32 {
        self.layout.known
    }

    /// The standing entries, and then the rim's.
    #[inline(always)]
    pub fn stills(self) -> &'a [Entry] {
        &self.words[..(self.layout.standing + self.layout.rim) as usize]
    }

    #[inline(always)]
    pub fn watched(self) -> &'a [Entry] {
        &self.words[self.watched_start()..][..self.layout.watched as usize]
    }

    #[inline(always)]
    pub fn watched_start(self) -> usize {
        self.layout.watched_start() as usize
    }

    /// Where the watched start among the [words of the chunk](ViewChunk::words), and how many there are.
    #[inline(always)]
    pub fn watched_words(self) -> (usize, usize) {
        (self.start() as usize + self.watched_start(), self.layout.watched as usize)
    }

    /// Where it starts among the words of the chunk.
    #[inline(always)]
    pub fn start(self) -> u32 {
        self.layout.span.start
    }

    #[inline(always)]
    pub fn standing(self) -> &'a [Entry] {
        &self.words[..self.layout.standing as usize]
    }

    /// Where the rim's entries start among the words of the chunk, and the word for each: its place, with a 1 in the lowest bit if it is known.
    #[inline(always)]
    pub fn rim(self) -> (usize, &'a [u32]) {
        (
            (self.start() + self.layout.standing) as usize,
            &self.words[self.watched_start() - self.layout.rim as usize..self.watched_start()],
        )
    }

    #[inline(always)]
    pub fn entry(self, place: usize) -> Entry {
        self.words[place]
    }

    /// The place of a subject's watched entry.
    #[inline(always)]
    pub fn find_watched(self, subject: Row) -> Option<usize> {
        let index = self.watched().partition_point(|&entry| entry < subject << 8);
        self.watched()
            .get(index)
            .filter(|&&it| subject_of(it) == subject)
            .map(|_| self.watched_start() + index)
    }

    pub fn knows(self, subject: Row) -> bool {
        match self.find_watched(subject) {
            Some(place) => self.entry(place) & KNOWN != 0,
            None => self.stills().iter().any(|&entry| subject_of(entry) == subject && entry & KNOWN != 0),
        }
    }

    /// The known entries with their places, in no order.
    pub fn known(self) -> impl Iterator<Item = (usize, Entry)> + 'a {
        let all = (0..).zip(self.stills()).chain((self.watched_start()..).zip(self.watched()));
        all.filter(|(_, entry)| *entry & KNOWN != 0).map(|(place, &entry)| (place, entry))
    }
}

/// One client's view, to change.
pub(crate) struct ViewMut<'a> {
    arena: &'a mut Arena<u32>,
    layout: &'a mut Layout,
}

impl ViewMut<'_> {
    #[inline(always)]
    pub fn read(&self) -> View<'_> {
        View { words: self.arena.of(self.layout.span), layout: self.layout }
    }

    #[inline(always)]
    pub fn words_of_chunk(&mut self) -> &mut [u32] {
        self.arena.items_mut()
    }

    /// With the padding of the last block, which is all 0.
    #[inline(always)]
    fn watched_blocks(&mut self) -> &mut [[Entry; BLOCK]] {
        self.arena.of_mut(self.layout.span)[self.layout.watched_start() as usize..].as_chunks_mut().0
    }

    #[inline(always)]
    pub fn set(&mut self, place: usize, entry: Entry) {
        let Layout { span, standing, rim, .. } = *self.layout;
        let is_known = u32::from(entry & KNOWN != 0);
        let words = self.arena.of_mut(span);
        words[place] = entry;
        if (standing..standing + rim).contains(&(place as u32)) {
            words[place + rim as usize] = words[place + rim as usize] & !1 | is_known;
        }
    }

    #[inline(always)]
    pub fn recount(&mut self, begins: u32, ends: u32) {
        self.layout.known = self.layout.known + begins - ends;
    }

    /// Takes a subject out of the standing and the rim. Returns [`KNOWN`] if it was.
    pub fn take_still(&mut self, subject: Row) -> Entry {
        let Layout { span, standing, rim, .. } = *self.layout;
        let mut known = 0;
        let words = self.arena.of_mut(span);
        for place in 0..(standing + rim) as usize {
            if subject_of(words[place]) == subject {
                known |= std::mem::replace(&mut words[place], NO_ENTRY) & KNOWN;
                if place >= standing as usize {
                    words[place + rim as usize] = OFF_THE_RIM;
                }
            }
        }
        known
    }

    /// Replaces the lists with others that hold the same known entries. The rim's must be whole blocks.
    #[inline]
    pub fn rewrite(&mut self, standing: &[Entry], [rim, points]: [&[u32]; 2], watched: &[Entry]) {
        debug_assert!(
            rim.len() == points.len() && rim.len().is_multiple_of(RIM_BLOCK),
            "the rim is whole blocks"
        );
        debug_assert!(watched.is_sorted(), "the watched are searched by halving");
        let start = standing.len() + 2 * rim.len();
        let layout = &mut *self.layout;
        [layout.standing, layout.rim, layout.watched] =
            [standing, rim, watched].each(|list| list.len() as u32);
        layout.span.len = 0;
        self.arena.resize(&mut layout.span, (start + watched.len().next_multiple_of(BLOCK)) as u32);
        let mut words = self.arena.of_mut(layout.span);
        for list in [standing, rim, points, watched] {
            words.split_off_mut(..list.len()).expect("there is room for all").copy_from_slice(list);
        }
        words.fill(0);
    }

    /// Adds a watched entry, or the flags of it to the one that is there.
    #[inline]
    pub fn watch(&mut self, entry: Entry) {
        let index = self.read().watched().partition_point(|&it| it < entry & !0xFF);
        let len = self.layout.watched;
        if self.read().watched().get(index).is_some_and(|&it| subject_of(it) == subject_of(entry)) {
            return self.watched_blocks().as_flattened_mut()[index] |= entry;
        }
        self.resize_watched(len + 1);
        let entries = self.watched_blocks().as_flattened_mut();
        entries.copy_within(index..len as usize, index + 1);
        entries[index] = entry;
    }

    /// Takes out the watched entries at these rising places, and merges in these rising entries.
    #[inline]
    pub fn splice(&mut self, removed: &[u32], added: &[Entry]) {
        let start = self.layout.watched_start() as usize;
        let mut len = self.layout.watched as usize;
        let words = self.arena.of_mut(self.layout.span);
        for (count, &place) in removed.iter().enumerate() {
            let next = removed.get(count + 1).map_or(start + len, |&next| next as usize);
            words.copy_within(place as usize + 1..next, place as usize - count);
        }
        words[start + len - removed.len()..start + len].fill(0);
        len -= removed.len();
        self.resize_watched((len + added.len()) as u32);
        let entries = self.watched_blocks().as_flattened_mut();
        for (before, &entry) in added.iter().enumerate().rev() {
            let index = entries[..len].partition_point(|&it| it < entry);
            entries.copy_within(index..len, index + before + 1);
            entries[index + before] = entry;
            len = index;
        }
    }

    #[inline(always)]
    fn resize_watched(&mut self, len: u32) {
        self.layout.watched = len;
        let words = self.layout.watched_start() + len.next_multiple_of(BLOCK as u32);
        let had = self.layout.span.len;
        if words != had {
            self.arena.resize(&mut self.layout.span, words);
            self.arena.of_mut(self.layout.span)[had.min(words) as usize..].fill(0);
        }
    }
}

/// One whose next place a client's frame has to tell whole.
#[derive(Clone, Copy)]
pub(crate) struct Unsent {
    pub subject: Row,
    /// It began a leg or stopped, so that goes out as soon as no wall hides it.
    pub has_walked: bool,
    pub has_teleported: bool,
}

/// The views of the players in one chunk of rows.
#[derive(Default)]
pub(crate) struct ViewChunk {
    layouts: Few<Layout>,
    arena: Arena<u32>,
    /// Those that a wall hides, in order of subject, each with the tick in which it is no longer known.
    pub lingering: Few<Vec<(Row, Time)>>,
    /// Updates that wait under a limit, in order of subject, each with its urgency.
    pub waiting: Few<Vec<(Row, u32)>>,
    /// In order of subject.
    pub unsent: Few<Vec<Unsent>>,
}

impl ViewChunk {
    #[inline(always)]
    pub fn read(&self, viewer: Row) -> View<'_> {
        let layout = self.layouts.get(viewer).expect("each player has a view");
        View { words: self.arena.of(layout.span), layout }
    }
    #[inline(always)]
    pub fn view(&mut self, viewer: Row) -> ViewMut<'_> {
        ViewMut { arena: &mut self.arena, layout: self.layouts.entry(viewer) }
    }

    #[inline(always)]
    pub fn words(&mut self) -> &mut [u32] {
        self.arena.items_mut()
    }

    /// Starts loading what a tick reads of a view.
    #[inline(always)]
    pub fn prefetch(&self, viewer: Row) {
        if let Some(&Layout { mut span, standing, rim, .. }) = self.layouts.get(viewer) {
            span.start += standing + rim;
            self.arena.prefetch(span, 6);
        }
    }

    /// Gives back the memory that a crowd has left behind.
    pub fn tidy(&mut self) {
        if self.arena.is_wasteful() {
            self.arena.compact(self.layouts.values_mut().iter_mut().map(|layout| &mut layout.span));
        }
    }
}

#[derive(Default)]
pub(crate) struct Known {
    chunks: Chunks<ViewChunk>,
    pairs: AtomicU64,
}

impl Known {
    pub(super) fn make_room(&mut self, viewer: Row) {
        self.chunks.entry(viewer).view(viewer);
    }

    pub fn chunk_of(&self, viewer: Row) -> MutexGuard<'_, ViewChunk> {
        self.chunks.lock(viewer)
    }

    /// Visits the entries of all that a player's client knows, in no order.
    pub fn visit(&self, viewer: Row, mut visit: impl FnMut(Entry)) {
        let mut chunk = self.chunk_of(viewer);
        for (_, entry) in chunk.view(viewer).read().known() {
            visit(entry);
        }
    }

    /// The same entries, in order of row.
    pub fn entries(&self, viewer: Row) -> Vec<Entry> {
        let mut entries = Vec::new();
        self.visit(viewer, |entry| entries.push(entry));
        entries.sort_unstable();
        entries
    }

    /// Gives a viewer that knows nothing its view from a save.
    pub(super) fn load(
        &mut self,
        viewer: Row,
        entries: &[Entry],
        waiting: Vec<(Row, u32)>,
        lingering: Vec<(Row, Time)>,
    ) {
        if !lingering.is_empty() {
            *self.chunks.entry(viewer).lingering.entry(viewer) = lingering;
        }
        self.recount(entries.len() as i64);
        if !waiting.is_empty() {
            *self.chunks.entry(viewer).waiting.entry(viewer) = waiting;
        }
        let mut view = self.chunks.entry(viewer).view(viewer);
        view.rewrite(&[], [&[]; 2], entries);
        view.recount(entries.len() as u32, 0);
    }

    pub fn recount(&self, more: i64) {
        self.pairs.fetch_add(more as u64, Ordering::Relaxed);
    }

    pub fn pairs(&self) -> u64 {
        self.pairs.load(Ordering::Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_watched_are_an_ordered_set(rounds in prop::collection::vec(prop::collection::btree_set(0u32..60, 0..40), 1..6)) {
            let mut chunk = ViewChunk::default();
            let mut view = chunk.view(3);
            view.rewrite(&[70 << 8 | KNOWN], [&[]; 2], &[]);
            for mut wanted in rounds {
                let places = |row| view.read().find_watched(row).map(|place| place as u32);
                let removed = Vec::from_iter((0..60).filter(|row| !wanted.contains(row)).filter_map(places));
                let added = Vec::from_iter(wanted.iter().filter(|&&row| places(row).is_none()).map(|row| row << 8));
                view.splice(&removed, &added);
                view.watch(30 << 8);
                wanted.insert(30);
                prop_assert!(view.read().watched().iter().map(|&entry| subject_of(entry)).eq(wanted));
            }
            prop_assert_eq!([view.take_still(70), view.take_still(70)], [KNOWN, 0]);
        }
    }
}
