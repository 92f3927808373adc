//! Judging the pairs of one viewer that are in doubt, and writing down what changes.

use super::scan::Doubts;
use crate::each::Each;
use crate::event::{Reason, ViewChange};
use crate::geometry::distance_squared;
use crate::ids::Row;
use crate::index::{Packed, ViewIndex, ViewRange};
use crate::limits::MAX_NESTING;
use crate::rules::{FREE_CHILDREN, Grounds, Viewer};
use crate::settings::{Pace, ViewMode};
use crate::snapshot::{Leaver, Outbox};
use crate::state::{ASK, DUE, Entities, Entry, KNOWN, Map, View, ViewMut, World, subject_of};
use crate::store::bits;

/// The place of a subject that has no entry.
pub(super) const NOWHERE: u32 = u32::MAX;

/// One pair that is judged in this tick.
#[derive(Clone, Copy)]
pub(super) struct Case {
    pub subject: Row,
    /// Of its entry in the view.
    pub place: u32,
    pub was_known: bool,
    /// No update was listed for it.
    pub is_silent: bool,
    pub verdict: Result<Grounds, Reason>,
}

impl Case {
    #[inline(always)]
    pub fn changes(&self) -> bool {
        self.was_known != self.verdict.is_ok()
    }

    #[inline(always)]
    fn change(&self, entities: &Entities, engine: u32) -> ViewChange {
        let reason = if entities.body(self.subject).is_new {
            Reason::Spawn
        } else {
            self.verdict.err().unwrap_or(Reason::View)
        };
        ViewChange { subject: entities.entity_ref(self.subject, engine), reason }
    }
}

/// The cases of one viewer.
#[derive(Default)]
pub(super) struct Decision {
    pub cases: Vec<Case>,
    removed: Vec<u32>,
    added: Vec<Entry>,
    turns: Vec<([usize; 2], usize)>,
}

/// A child is visible only if its parent is. Whether the parent also gets a place is settled later.
#[inline(always)]
pub(super) fn judge(viewer: &Viewer, view: View, subject: Row, place: Option<usize>) -> Case {
    let was_known = place.is_some_and(|place| view.entry(place) & KNOWN != 0);
    let mut verdict = viewer.sees(subject, was_known, &mut ());
    if let Ok(Grounds::CarriedBy(parent)) = verdict {
        verdict = judge_parent(viewer, view, parent).and(verdict);
    }
    Case { subject, place: place.map_or(NOWHERE, |place| place as u32), was_known, is_silent: false, verdict }
}

/// Parents and children are always among the watched.
pub(super) fn knows_watched(view: View, subject: Row) -> bool {
    view.find_watched(subject).is_some_and(|place| view.entry(place) & KNOWN != 0)
}

#[inline(never)]
pub(super) fn judge_parent(viewer: &Viewer, view: View, parent: Row) -> Result<Grounds, Reason> {
    judge(viewer, view, parent, view.find_watched(parent)).verdict.map_err(|_| Reason::Parent)
}

impl Decision {
    /// Judges the entries that a scan left in doubt.
    #[inline(always)]
    pub fn add(&mut self, viewer: &Viewer, range: &ViewRange, view: View, doubts: &[Doubts]) {
        let Map { entities, def, paces, .. } = viewer.map;
        let is_plain_map = def.view == ViewMode::Radius && paces.are_plain_or(&[Pace::ViewRings]);
        for &Doubts { first_word, lanes, crossing, .. } in doubts {
            for lane in bits(lanes.into()) {
                let place = first_word - view.start() + lane;
                let is_silent = crossing >> lane & 1 == 1;
                let entry = view.entry(place as usize);
                let subject = subject_of(entry);
                let was_known = entry & KNOWN != 0;
                if !(is_silent && is_plain_map) {
                    self.cases.push(Case { is_silent, ..judge(viewer, view, subject, Some(place as usize)) });
                    continue;
                }
                // This is all that the rule comes to for a plain pair, and it takes no branch.
                let is_near = distance_squared(viewer.at, entities.at(subject))
                    <= range.squared[usize::from(was_known)];
                let is_eligible =
                    viewer.appearance.looks_at & entities.profile(subject).appearance.shows_on() != 0;
                let verdict = [Err(Reason::Range), Ok(Grounds::Near)][usize::from(is_near & is_eligible)];
                self.cases.push(Case { subject, place, was_known, is_silent, verdict });
            }
        }
    }

    /// Judges the standing entries that new lists left in doubt.
    #[inline]
    pub fn add_standing(&mut self, viewer: &Viewer, view: View) {
        for (place, &entry) in view.standing().iter().enumerate().filter(|&(_, entry)| entry & ASK != 0) {
            self.cases.push(Case { is_silent: true, ..judge(viewer, view, subject_of(entry), Some(place)) });
        }
    }

    /// Puts the cases in order of subject.
    #[inline(always)]
    pub fn sort(&mut self) {
        if !self.cases.is_sorted_by(|a, b| a.subject < b.subject) {
            self.cases.sort_unstable_by_key(|case| case.subject);
        }
    }

    /// Judges the descendants of the parents that changed, or that it has to look at again. In a crowd, those of
    /// them that take a place are found by their rank instead. The cases must be in order.
    pub fn add_children(&mut self, index: &ViewIndex, viewer: &Viewer, view: View, is_crowded: bool) {
        let count = self.cases.len();
        let most = if is_crowded { FREE_CHILDREN } else { usize::MAX };
        for at in 0..count {
            let parent = self.cases[at];
            let has_changed = viewer.team.is_some()
                || index.rechecking.contains(viewer.row)
                || index.packed[parent.subject as usize].has(Packed::ASK);
            if parent.changes() || parent.was_known && has_changed {
                self.add_descendants(viewer, view, parent.subject, [count, most]);
            }
        }
        self.sort();
        self.cases.dedup_by_key(|case| case.subject);
    }

    /// The first `most` children of each, unless they are among the first `count` cases.
    fn add_descendants(&mut self, viewer: &Viewer, view: View, parent: Row, [count, most]: [usize; 2]) {
        for &child in viewer.map.families.children_of(parent).iter().take(most) {
            if self.cases[..count].binary_search_by_key(&child, |case| case.subject).is_err() {
                self.cases.push(judge(viewer, view, child, view.find_watched(child)));
            }
            self.add_descendants(viewer, view, child, [count, most]);
        }
    }

    /// Ends the children of the parents that got no place. The cases must be in order.
    pub fn drop_orphans(&mut self, viewer: &Viewer, view: View) {
        for at in 0..self.cases.len() {
            if self.is_orphan(viewer, view, &self.cases[at]) {
                self.cases[at].verdict = Err(Reason::Parent);
            }
        }
    }

    fn is_orphan(&self, viewer: &Viewer, view: View, case: &Case) -> bool {
        let is_lost = |parent| match self.cases.binary_search_by_key(&parent, |case| case.subject) {
            Ok(found) => {
                self.cases[found].verdict.is_err() || self.is_orphan(viewer, view, &self.cases[found])
            }
            Err(_) => !knows_watched(view, parent),
        };
        matches!(case.verdict, Ok(Grounds::CarriedBy(_)) | Err(Reason::Crowd))
            && viewer.map.families.parent_of(case.subject).is_some_and(is_lost)
            && !viewer.is_teammate(case.subject)
    }

    /// Takes the pairs that end out of the updates that wait; or all, for a client that starts over.
    #[inline]
    pub fn drop_updates(&self, waiting: &mut Vec<(Row, u32)>, starts_over: bool) {
        if starts_over {
            waiting.clear();
        }
        for case in self.cases.iter().filter(|case| case.changes() && case.was_known) {
            if let Ok(found) = waiting.binary_search_by_key(&case.subject, |it| it.0) {
                waiting.remove(found);
            }
        }
    }

    /// Whether a parent begins whose children take places. Once it is known it ranks better, and so may they.
    pub fn gains_large_family(&self, Map { families, .. }: &Map) -> bool {
        self.cases.iter().any(|case| {
            case.changes() && !case.was_known && families.children_of(case.subject).len() > FREE_CHILDREN
        })
    }

    /// How many pairs begin, and how many end.
    #[inline(always)]
    pub fn count(&self) -> [u32; 2] {
        let mut begins = 0;
        let mut ends = 0;
        for case in &self.cases {
            begins += u32::from(case.changes() & !case.was_known);
            ends += u32::from(case.changes() & case.was_known);
        }
        [begins, ends]
    }

    /// Changes the view. A viewer with one list keeps no entry that it has no need of. The cases must be in order.
    #[inline(always)]
    pub fn apply(&mut self, viewer: &Viewer, view: &mut ViewMut, has_one_list: bool) {
        debug_assert!(self.cases.is_sorted_by_key(|case| case.subject), "entries are merged in order");
        self.removed.clear();
        self.added.clear();
        for case in &self.cases {
            let flags = (KNOWN * u32::from(case.verdict.is_ok()))
                | (ASK * u32::from(viewer.is_tied_to(case.subject)));
            if case.place == NOWHERE {
                if flags != 0 {
                    self.added.push(case.subject << 8 | flags);
                }
            } else if has_one_list && flags == 0 {
                self.removed.push(case.place);
            } else {
                let due = view.read().entry(case.place as usize)
                    & (DUE * u32::from(case.verdict.is_ok() & case.was_known));
                view.set(case.place as usize, case.subject << 8 | flags | due);
            }
        }
        if !(self.removed.is_empty() && self.added.is_empty()) {
            view.splice(&self.removed, &self.added);
        }
    }

    /// Writes the viewer's batch, and takes back the updates of what ends. The cases must be in order.
    #[inline(always)]
    pub fn post(
        &mut self,
        world: &World,
        &Viewer { map, row, .. }: &Viewer,
        [begins, ends]: [u32; 2],
        updates: Option<usize>,
        outbox: &mut Outbox,
    ) {
        let entities = &map.entities;
        let start = outbox.changes.len();
        let viewer = entities.entity_ref(row, world.engine);
        let bounds = [0, ends, ends + begins].each(|at| start + at as usize);
        outbox.changes.resize(bounds[2], ViewChange { subject: viewer, reason: Reason::View });
        // Whether a change ends or begins is a toss of a coin, so there is no branch on it.
        let mut next = [bounds[1], start];
        for case @ &Case { subject, was_known, is_silent, .. } in
            self.cases.iter().filter(|case| case.changes())
        {
            outbox.changes[next[usize::from(was_known)]] = case.change(entities, world.engine);
            next[usize::from(was_known)] += 1;
            if was_known & !is_silent
                && let Some(updates) = updates
            {
                outbox.withdraw_update(updates, subject);
            }
            if world.config.pair_queries {
                outbox.pairs.push((row, subject));
            }
        }
        if !map.families.is_empty() {
            self.put_in_order(map, &mut outbox.changes[start..], world.engine);
        }
        if map.directives.resent.contains(row) {
            for change in outbox.changes[start..].iter_mut() {
                change.reason = Reason::Resend;
            }
        }
        let batch = (viewer, bounds.each(|at| at as u32));
        let body = entities.body(row);
        if !entities.is_here(row) || world.has_travellers() && world.is_travelling(body.slot) {
            outbox.leavers.push(Leaver { order: (world.is_alive(body.slot), body.serial), batch });
        } else {
            outbox.batches.push(batch);
        }
    }

    /// Rewrites a batch in the order that a client needs: children are deleted before their parents, and
    /// created after them.
    #[cold]
    fn put_in_order(
        &mut self,
        Map { entities, families, .. }: &Map,
        changes: &mut [ViewChange],
        engine: u32,
    ) {
        let turn = |&Case { subject, was_known, .. }: &Case| {
            let depth = families.ancestors(subject).count();
            if was_known {
                [MAX_NESTING - families.former_depth(subject), MAX_NESTING - depth]
            } else {
                [usize::MAX, depth]
            }
        };
        self.turns.clear();
        self.turns.extend(
            (0..).zip(&self.cases).filter(|(_, case)| case.changes()).map(|(at, case)| (turn(case), at)),
        );
        self.turns.sort_unstable();
        for (change, &(_, at)) in changes.iter_mut().zip(&self.turns) {
            *change = self.cases[at].change(entities, engine);
        }
    }
}
