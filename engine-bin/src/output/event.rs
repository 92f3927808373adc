//! A tick's alerts and view batches as one flat list of events.

use std::io::{self, Write};

use ninegrid::{Reason, Tick};

use crate::session::Names;

/// Entities are given by their tags.
#[derive(Clone, Copy)]
pub struct Event {
    pub name: &'static str,
    pub observer: u64,
    pub subject: Option<u64>,
    pub reason: Option<&'static str>,
}

/// All ends come before all begins, so that they do so for a name that is used again too. Updates come
/// last, if the engine lists them.
pub fn events(tick: &Tick) -> impl Iterator<Item = Event> {
    let moves = tick.updates().into_iter().flatten().flat_map(|batch| {
        let observer = batch.viewer().tag();
        batch.moves().map(move |update| Event {
            name: "moved",
            observer,
            subject: Some(update.subject.tag()),
            reason: None,
        })
    });
    let changes = [false, true].into_iter().flat_map(|begins| {
        let alerts =
            tick.alerts().filter(move |alert| alert.kind().is_begin() == begins).map(|alert| Event {
                name: alert.kind().name(),
                observer: alert.observer().tag(),
                subject: alert.subject().map(|subject| subject.tag()),
                reason: alert.reason().map(Reason::name),
            });
        alerts.chain(tick.views().flat_map(move |batch| {
            let (name, changes) =
                if begins { ("appear", batch.appeared()) } else { ("disappear", batch.disappeared()) };
            changes.iter().map(move |change| Event {
                name,
                observer: batch.viewer().tag(),
                subject: Some(change.subject().tag()),
                reason: Some(change.reason().name()),
            })
        }))
    });
    changes.chain(moves)
}

/// One JSON object a line.
pub fn write_events(out: &mut impl Write, tick: &Tick, names: &Names) -> io::Result<()> {
    events(tick).try_for_each(|event| {
        write!(out, r#"{{"tick":{},"event":"{}","observer":"#, tick.number(), event.name)?;
        serde_json::to_writer(&mut *out, names.of(event.observer))?;
        if let Some(subject) = event.subject {
            out.write_all(br#","subject":"#)?;
            serde_json::to_writer(&mut *out, names.of(subject))?;
        }
        match event.reason {
            Some(reason) => writeln!(out, r#","reason":"{reason}"}}"#),
            None => writeln!(out, "}}"),
        }
    })
}
