//! A tick's alerts and view batches as one flat list of events.

use ninegrid::{Create, EntityRef, Reason, Tick, Update};

/// Entities are given by their tags.
#[derive(Clone, Copy)]
pub struct Event {
    pub name: &'static str,
    pub observer: u64,
    pub subject: Option<u64>,
    pub reason: Option<&'static str>,
    /// For a create or an update: the subject's x, y, z and facing.
    pub pose: Option<[f32; 4]>,
}

/// All ends come before all begins, so that they do so for a name that is used again too. Updates come
/// last, if the engine lists them.
pub fn events(tick: &Tick) -> impl Iterator<Item = Event> {
    let moves = tick.updates().into_iter().flatten().flat_map(|batch| {
        let observer = batch.viewer().tag();
        batch.moves().map(move |Update { subject, position: [x, y], z, facing, .. }| Event {
            name: "moved",
            observer,
            subject: Some(subject.tag()),
            reason: None,
            pose: Some([x, y, z, facing]),
        })
    });
    let changes = [false, true].into_iter().flat_map(|begins| {
        let alerts =
            tick.alerts().filter(move |alert| alert.kind().is_begin() == begins).map(|alert| Event {
                name: alert.kind().name(),
                observer: alert.observer().tag(),
                subject: alert.subject().map(|subject| subject.tag()),
                reason: alert.reason().map(Reason::name),
                pose: None,
            });
        alerts.chain(tick.views().flat_map(move |batch| {
            let event = move |name, subject: EntityRef, reason: Reason, pose| Event {
                name,
                observer: batch.viewer().tag(),
                subject: Some(subject.tag()),
                reason: Some(reason.name()),
                pose,
            };
            let deletes = batch
                .disappeared()
                .iter()
                .take_while(move |_| !begins)
                .map(move |change| event("disappear", change.subject(), change.reason(), None));
            deletes.chain(batch.creates().take_while(move |_| begins).map(
                move |Create { subject, reason, position: [x, y], z, facing, .. }| {
                    event("appear", subject, reason, Some([x, y, z, facing]))
                },
            ))
        }))
    });
    changes.chain(moves)
}
