//! One client's frame, from what view has decided and the [news](super::news) of those that it knows.

use super::news::{NEW_DATA, NEW_PARENT, News, OF_PLACE, SPOKE, TELEPORTED, WALKED};
use super::records::{self, OpenFrame};
use crate::event::ViewChange;
use crate::fault::Fault;
use crate::ids::{Row, Time};
use crate::snapshot::FrameBox;
use crate::state::{Entry, KNOWN, Map, Presence, Unsent, View, World, subject_of};
use crate::store::{BitSet, Buffer};

/// What view has decided for one client in this tick.
#[derive(Default)]
pub(in crate::tick) struct Client<'a> {
    pub row: Row,
    pub deletes: &'a [ViewChange],
    pub creates: &'a [ViewChange],
    /// In order of row.
    pub updates: &'a [Row],
    /// What it knows by now. None on a map without view.
    pub view: Option<View<'a>>,
    /// Some of its entries, with all who may have news that its updates do not stand for.
    pub listens_to: [&'a [Entry]; 2],
    pub lingering: &'a [(Row, Time)],
    /// Some of its updates wait under a limit.
    pub is_crowded: bool,
}

/// One thread's room to write frames in.
#[derive(Default)]
pub(in crate::tick) struct Writer {
    /// Those whom the client knows, and who have news.
    heard: Buffer,
    created: BitSet,
    messages: Vec<u32>,
}

impl Client<'_> {
    /// Of one that has a parent or a child.
    fn knows(&self, relative: Row) -> bool {
        relative == self.row || self.view.is_some_and(|view| view.knows(relative))
    }

    #[inline(always)]
    fn parent_of(&self, map: &Map, row: Row) -> Option<Row> {
        map.families.parent_of(row).filter(|&parent| self.knows(parent))
    }

    fn lingers(&self, subject: Row) -> bool {
        self.lingering.binary_search_by_key(&subject, |it| it.0).is_ok()
    }
}

impl Writer {
    /// `unsent` is in order of subject.
    #[inline(always)]
    pub fn write(
        &mut self,
        on @ (_, map, news): (&World, &Map, &News),
        client: &Client,
        unsent: &mut Vec<Unsent>,
        frames: &mut FrameBox,
    ) {
        let Map { entities, directives, .. } = map;
        let row = client.row;
        let out = &mut frames.bytes;
        let frame = OpenFrame::new(out, news.now() as u64, client.is_crowded);
        let is_here = entities.is_here(row);
        if !is_here {
            unsent.clear();
            self.write_farewell(on, client, out);
        } else {
            let enters = entities.is_newcomer(row) || directives.resent.contains(row);
            if enters {
                unsent.clear();
                write_welcome(on, client, out);
            }
            self.write_deletes(on, client, unsent, out);
            for create in client.creates {
                write_create(on, client, create.row, out);
            }
            if !map.families.is_empty() || !client.listens_to.iter().all(|entries| entries.is_empty()) {
                self.write_news(on, client, enters, unsent, out);
            }
            if !enters && (entities.places.moved().contains(row) || news.flags()[row as usize] & WALKED != 0)
            {
                news.copy(&[row], out);
            }
            if unsent.is_empty() {
                news.copy(client.updates, out);
            } else {
                write_updates_and_unsent(on, client, unsent, out);
            }
            let own = news.flags()[row as usize];
            if own != 0 {
                self.note(on, client, row, if enters { own & SPOKE } else { own }, out);
            }
            self.write_messages(map, out);
        }
        if let Some(start) = frame.close(out) {
            frames.add(entities.entity_ref(row, on.0.engine), start, is_here);
        }
    }

    /// One that has gone to another map gets its frame there.
    #[cold]
    fn write_farewell(
        &mut self,
        on @ (world, map, _): (&World, &Map, &News),
        client: &Client,
        out: &mut Buffer<u8>,
    ) {
        let row = client.row;
        if map.entities.is_newcomer(row) || world.is_alive(map.entities.body(row).slot) {
            return;
        }
        // One that goes to another engine hears there what it and its fellow travellers have said.
        if map.entities.body(row).presence == Presence::Despawned {
            self.write_last_words(on, client, row, out);
            self.write_words_of_the_deleted(on, client, out);
        }
        records::leave(out, row);
    }

    /// A blow that kills is told, although its victim is removed in that tick.
    fn write_last_words(
        &mut self,
        on @ (.., news): (&World, &Map, &News),
        client: &Client,
        row: Row,
        out: &mut Buffer<u8>,
    ) {
        self.note(on, client, row, news.flags()[row as usize] & (NEW_DATA | SPOKE), out);
    }

    fn write_words_of_the_deleted(
        &mut self,
        on @ (_, map, _): (&World, &Map, &News),
        client: &Client,
        out: &mut Buffer<u8>,
    ) {
        for &ViewChange { row, .. } in client.deletes {
            if !map.entities.is_here(row) {
                self.write_last_words(on, client, row, out);
            }
        }
        self.write_messages(map, out);
    }

    #[inline(always)]
    fn write_deletes(
        &mut self,
        on @ (.., news): (&World, &Map, &News),
        client: &Client,
        unsent: &mut Vec<Unsent>,
        out: &mut Buffer<u8>,
    ) {
        if !(client.deletes.is_empty() || news.unannounced.is_empty()) {
            self.write_words_of_the_deleted(on, client, out);
        }
        for &ViewChange { row, .. } in client.deletes {
            records::delete(out, row);
            if let Ok(found) = unsent.binary_search_by_key(&row, |it| it.subject) {
                unsent.remove(found);
            }
        }
    }

    /// All that is neither a create, a delete nor an update. Messages wait until the places are told.
    #[inline(never)]
    fn write_news(
        &mut self,
        on @ (_, map, news): (&World, &Map, &News),
        client: &Client,
        enters: bool,
        unsent: &mut Vec<Unsent>,
        out: &mut Buffer<u8>,
    ) {
        let flags = news.flags();
        let mut heard = std::mem::take(&mut self.heard);
        heard.clear();
        for entries in client.listens_to {
            let room = heard.room(entries.len());
            let mut count = 0;
            for &entry in entries {
                room[count] = subject_of(entry);
                let has_news = flags.get(subject_of(entry) as usize).is_some_and(|&flags| flags != 0);
                count += usize::from(has_news & (entry & KNOWN != 0));
            }
            heard.keep(count);
        }
        if heard.is_empty() && map.families.is_empty() {
            self.heard = heard;
            return;
        }
        // Which list an entry is in depends on the index, and the bytes must not.
        if !client.listens_to[0].is_empty() {
            heard.sort_unstable();
        }
        for create in client.creates {
            self.created.insert(create.row);
        }
        for &subject in heard.iter() {
            let mut flags = flags[subject as usize];
            if self.created.contains(subject) {
                flags &= SPOKE;
            }
            if flags & OF_PLACE != 0 {
                note_place(on, client, subject, flags, unsent, out);
            }
            self.note(on, client, subject, flags, out);
        }
        self.heard = heard;
        if !map.families.is_empty() {
            self.name_parents(on, client, enters, out);
        }
        for create in client.creates {
            self.created.remove(create.row);
        }
    }

    /// For those whom the client knew before it knew their parent. Its own player is created before any.
    fn name_parents(
        &self,
        (_, map, news): (&World, &Map, &News),
        client: &Client,
        enters: bool,
        out: &mut Buffer<u8>,
    ) {
        for &ViewChange { row: parent, .. } in client.creates {
            for &child in map.families.children_of(parent) {
                let is_named = if enters && child == client.row {
                    false
                } else {
                    self.created.contains(child) || news.flags()[child as usize] & NEW_PARENT != 0
                };
                if !is_named && client.knows(child) {
                    records::parent(out, child, Some(parent));
                }
            }
        }
    }

    /// Writes an entity's new data and parent, and keeps its messages for later.
    #[inline(always)]
    fn note(
        &mut self,
        (_, map, news): (&World, &Map, &News),
        client: &Client,
        row: Row,
        flags: u8,
        out: &mut Buffer<u8>,
    ) {
        if flags & NEW_DATA != 0 {
            for datum in map.data.of(row).iter().filter(|datum| datum.is_changed) {
                records::datum(out, row, datum);
            }
        }
        if flags & NEW_PARENT != 0 {
            records::parent(out, row, client.parent_of(map, row));
        }
        if flags & SPOKE != 0 {
            self.messages.extend(news.messages_of(row));
        }
    }

    /// In the order in which they were said.
    #[inline(always)]
    fn write_messages(&mut self, map: &Map, out: &mut Buffer<u8>) {
        if self.messages.is_empty() {
            return;
        }
        self.messages.sort_unstable();
        for number in self.messages.drain(..) {
            let (speaker, bytes) = &map.data.said[number as usize];
            records::message(out, *speaker, bytes);
        }
    }
}

#[cold]
fn write_welcome((world, map, news): (&World, &Map, &News), client: &Client, out: &mut Buffer<u8>) {
    let row = client.row;
    let config = &world.config;
    records::enter(out, row, config.tick_rate, map.def.precision, config.up, &map.def.update_rings);
    records::create(out, (row, map.entities.body(row).kind), None, &news.place(map, row), map.data.of(row));
}

#[inline(always)]
fn write_create((_, map, news): (&World, &Map, &News), client: &Client, row: Row, out: &mut Buffer<u8>) {
    let parent = client.parent_of(map, row);
    records::create(out, (row, map.entities.body(row).kind), parent, &news.place(map, row), map.data.of(row));
}

/// Sees to it that a client learns of a new leg or a jump, although no update may be due.
fn note_place(
    (world, _, news): (&World, &Map, &News),
    client: &Client,
    subject: Row,
    flags: u8,
    unsent: &mut Vec<Unsent>,
    out: &mut Buffer<u8>,
) {
    let has_walked = flags & WALKED != 0;
    let has_teleported = flags & TELEPORTED != 0;
    match unsent.binary_search_by_key(&subject, |it| it.subject) {
        Ok(found) => {
            unsent[found].has_walked |= has_walked;
            unsent[found].has_teleported |= has_teleported;
        }
        Err(_) if client.updates.binary_search(&subject).is_ok() => {}
        Err(_) if has_walked && !client.lingers(subject) => news.copy(&[subject], out),
        Err(_) if world.config.planted.is(Fault::ShortFrames) => {}
        Err(place) => unsent.insert(place, Unsent { subject, has_walked, has_teleported }),
    }
}

#[inline(never)]
fn write_updates_and_unsent(
    (_, map, news): (&World, &Map, &News),
    client: &Client,
    unsent: &mut Vec<Unsent>,
    out: &mut Buffer<u8>,
) {
    let mut updates = client.updates;
    unsent.retain(|&Unsent { subject, has_walked, has_teleported }| {
        let (before, rest) = updates.split_at(updates.partition_point(|&row| row < subject));
        news.copy(before, out);
        updates = rest.strip_prefix(&[subject]).unwrap_or(rest);
        let is_due = updates.len() < rest.len() || has_walked && !client.lingers(subject);
        if is_due {
            let mut place = news.place(map, subject);
            place.is_teleport = has_teleported;
            records::place(out, subject, &place);
        }
        !is_due
    });
    news.copy(updates, out);
}
