//! Serving a player in a team: what its client knows is held against what the team sees.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use super::decide::judge;
use super::{Task, ViewScratch};
use crate::index::Packed;
use crate::rules::{Glimpse, Team, Viewer};
use crate::snapshot::Outbox;
use crate::state::{ASK, DUE, KNOWN, ViewMut, subject_of};

impl ViewScratch {
    /// Its one list holds what it knows and its ties, in order of row, as the glimpses are.
    #[inline(always)]
    pub(super) fn decide_in_team<S: Simd>(
        &mut self,
        simd: S,
        Task { index, scene, map, .. }: &Task,
        (viewer, team): (&Viewer, &Team),
        view: &mut ViewMut,
        updates: usize,
        outbox: &mut Outbox,
    ) {
        let start = view.read().watched_start();
        let count = view.read().watched().len();
        let shows = |glimpse: &Glimpse, known: bool| {
            glimpse.seen[usize::from(known)].is_ok() & (glimpse.layers & viewer.appearance.looks_at != 0)
        };
        let mut glimpses = &team.glimpses[..];
        let first_update = outbox.updates.len();
        let due = outbox.updates.room(count);
        let mut kept = 0;
        for place in start..=start + count {
            let entry = if place < start + count { view.read().entry(place) } else { u32::MAX };
            let subject = subject_of(entry);
            while let Some((stranger, rest)) = glimpses.split_first().filter(|(it, _)| it.subject < subject) {
                if shows(stranger, false) & (stranger.subject != viewer.row) {
                    self.decision.cases.push(judge(viewer, view.read(), stranger.subject, None));
                }
                glimpses = rest;
            }
            if place == start + count {
                break;
            }
            let glimpse = glimpses.first().filter(|it| it.subject == subject);
            glimpses = &glimpses[usize::from(glimpse.is_some())..];
            if !(entry & (KNOWN | ASK) == KNOWN && glimpse.is_some_and(|it| it.is_plain & shows(it, true))) {
                self.decision.cases.push(judge(viewer, view.read(), subject, Some(place)));
            }
            let flags = scene.packed[subject as usize].flags();
            let mut is_due = (entry & KNOWN != 0) & (flags & Packed::MOVED | entry & DUE != 0);
            if !scene.rings.is_empty() && is_due {
                let [squared, _] = glimpse.map_or_else(|| viewer.distances(subject), |it| it.distances);
                let entries = u32x8::splat(simd, entry);
                let flags = u32x8::splat(simd, flags);
                let wait = scene.wait(simd, viewer.row, entries, flags, f32x8::splat(simd, squared))[0];
                view.set(place, entry & !DUE | wait);
                is_due = wait == 0;
                if !is_due {
                    self.owed.insert(viewer.row);
                }
            }
            due[kept] = subject;
            kept += usize::from(is_due & scene.sends_updates);
        }
        outbox.updates.keep(kept);
        outbox.set_updates(updates, first_update);
        if !map.families.is_empty() {
            self.decision.add_children(index, viewer, view.read(), false);
        }
    }
}
