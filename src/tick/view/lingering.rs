//! Under `view_walls`: those that a wall has hidden, and that a client still knows for a while.

use super::decide::Decision;
use crate::fault::{Fault, Planted};
use crate::ids::{Row, Time};
use crate::rules::Viewer;
use crate::snapshot::Outbox;
use crate::state::{DUE, ViewChunk};

impl Decision {
    /// Lists those that linger, and puts their updates off until they show again. Returns whether there are any. The
    /// cases must be in order.
    pub fn keep_lingering(
        &self,
        viewer: &Viewer,
        views: &mut ViewChunk,
        (outbox, run): (&mut Outbox, usize),
        planted: Planted,
    ) -> bool {
        let is_leaky = planted.is(Fault::LeakyFog);
        let row = viewer.row;
        let mut lingering: Vec<(Row, Time)> =
            views.lingering.get_mut(row).map(std::mem::take).unwrap_or_default();
        lingering.clear();
        for case in self.cases.iter().filter(|case| case.lingers && case.verdict.is_ok()) {
            lingering.push((case.subject, viewer.linger.end_of(case.subject)));
            let mut was_due = !is_leaky && outbox.withdraw_update(run, case.subject);
            if let Some(waiting) = views.waiting.get_mut(row)
                && let Ok(found) = waiting.binary_search_by_key(&case.subject, |it| it.0)
            {
                waiting.remove(found);
                was_due = true;
            }
            if was_due {
                let mut view = views.view(row);
                let entry = view.read().entry(case.place as usize);
                view.set(case.place as usize, entry & !DUE | 1);
            }
        }
        let lingers = !lingering.is_empty();
        if lingering.capacity() > 0 {
            *views.lingering.entry(row) = lingering;
        }
        lingers
    }
}
