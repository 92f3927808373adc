//! Judging the pairs of one viewer that are in doubt, and writing down what changes.

use super::scan::Doubts;
use super::{Task, fog};
use crate::each::Each;
use crate::event::{Reason, ViewChange};
use crate::geometry::distance_squared;
use crate::ids::{MapSlot, Row};
use crate::index::{Packed, ViewIndex, ViewRange};
use crate::limits::MAX_NESTING;
use crate::rules::{FREE_CHILDREN, Grounds, Question, Trace, Viewer};
use crate::settings::Pace;
use crate::snapshot::{Leaver, OBSERVER, Outbox};
use crate::state::{ASK, DUE, Entities, Entry, KNOWN, Map, View, ViewMut, subject_of};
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
    /// It is known only because a wall has not hidden it for long.
    pub lingers: bool,
    pub verdict: Result<Grounds, Reason>,
}

impl Case {
    /// `place` is that of its entry, or [`NOWHERE`].
    #[inline(always)]
    pub fn new(subject: Row, place: u32, was_known: bool, verdict: Result<Grounds, Reason>) -> Self {
        Self { subject, place, was_known, is_silent: false, lingers: false, verdict }
    }
    #[inline(always)]
    pub fn changes(&self) -> bool {
        self.was_known != self.verdict.is_ok()
    }

    #[inline(always)]
    fn change(&self, entities: &Entities, (engine, map): (u32, MapSlot)) -> ViewChange {
        let reason = if entities.body(self.subject).is_new {
            Reason::Spawn
        } else {
            self.verdict.err().unwrap_or(Reason::View)
        };
        ViewChange { subject: entities.entity_ref(self.subject, engine), reason, map, row: self.subject }
    }
}

/// The cases of one viewer.
#[derive(Default)]
pub(super) struct Decision {
    pub cases: Vec<Case>,
    lines: fog::Lines,
    removed: Vec<u32>,
    added: Vec<Entry>,
    turns: Vec<([usize; 2], usize)>,
}

/// Hears whether a pair lingers.
struct Lingers(bool);

impl Trace for Lingers {
    const THOROUGH: bool = false;

    #[inline(always)]
    fn note(&mut self, question: Question, holds: bool) -> bool {
        self.0 |= matches!(question, Question::Lingers { .. });
        holds
    }
}

/// A child is visible only if its parent is. Whether the parent also gets a place is settled later.
#[inline(always)]
pub(super) fn judge(viewer: &Viewer, view: View, subject: Row, place: Option<usize>) -> Case {
    let was_known = place.is_some_and(|place| view.entry(place) & KNOWN != 0);
    let mut lingers = Lingers(false);
    let mut verdict = viewer.sees(subject, was_known, &mut lingers);
    if let Ok(Grounds::CarriedBy(parent)) = verdict {
        verdict = judge_parent(viewer, view, parent).and(verdict);
    }
    Case {
        lingers: lingers.0,
        ..Case::new(subject, place.map_or(NOWHERE, |place| place as u32), was_known, verdict)
    }
}

/// All that the rule comes to for a plain pair by radius. It takes no branch.
#[inline(always)]
fn judge_plain(viewer: &Viewer, range: &ViewRange, subject: Row, was_known: bool) -> Result<Grounds, Reason> {
    let entities = &viewer.map.entities;
    let is_near = distance_squared(viewer.at, entities.at(subject)) <= range.squared[usize::from(was_known)];
    let is_eligible = viewer.appearance.looks_at & entities.profile(subject).appearance.shows_on() != 0;
    [Err(Reason::Range), Ok(Grounds::Near)][usize::from(is_near & is_eligible)]
}

/// [`judge`], where it is not worth the code of another copy.
#[inline(never)]
pub(super) fn judge_watched(viewer: &Viewer, view: View, subject: Row) -> Case {
    judge(viewer, view, subject, view.find_watched(subject))
}

/// Parents and children are always among the watched.
pub(super) fn knows_watched(view: View, subject: Row) -> bool {
    view.find_watched(subject).is_some_and(|place| view.entry(place) & KNOWN != 0)
}

pub(super) fn judge_parent(viewer: &Viewer, view: View, parent: Row) -> Result<Grounds, Reason> {
    judge_watched(viewer, view, parent).verdict.map_err(|_| Reason::Parent)
}

impl Decision {
    /// Judges the entries that a scan left in doubt. Where places are shared out, each that is known has to be a case.
    #[inline(always)]
    pub fn add(
        &mut self,
        index: &ViewIndex,
        (viewer, range): (&Viewer, &ViewRange),
        view: View,
        doubts: &[Doubts],
        is_ranked: bool,
    ) {
        let paces = viewer.map.paces;
        let is_plain_map = paces.are_plain_or(&[Pace::ViewRings]);
        let is_plain_fog = !is_plain_map && paces.are_plain_or(&[Pace::ViewRings, Pace::ViewWalls]);
        if is_plain_fog {
            self.lines.start(index, (viewer, range), doubts.iter().map(|it| it.lanes.count_ones()).sum());
        }
        for &Doubts { first_word, lanes, crossing, .. } in doubts {
            for lane in bits(lanes.into()) {
                let place = first_word - view.start() + lane;
                let is_silent = crossing >> lane & 1 == 1;
                let entry = view.entry(place as usize);
                let subject = subject_of(entry);
                // A chaser may take no place.
                if is_silent && is_plain_map && viewer.chasers.is_empty() {
                    let was_known = entry & KNOWN != 0;
                    let verdict = judge_plain(viewer, range, subject, was_known);
                    self.cases.push(Case { is_silent, ..Case::new(subject, place, was_known, verdict) });
                } else if !(is_plain_fog && self.lines.change_nothing(&index.packed, (viewer, range), entry))
                {
                    self.cases.push(Case { is_silent, ..judge(viewer, view, subject, Some(place as usize)) });
                } else if is_ranked && entry & KNOWN != 0 {
                    self.cases.push(Case::new(subject, place, true, Ok(Grounds::Near)));
                }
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

    /// Judges the descendants of the parents that changed, or that it has to look at again. Those of them that take a
    /// place may have been found by their rank instead. The cases must be in order.
    pub fn add_children(&mut self, index: &ViewIndex, viewer: &Viewer, view: View, are_ranked: bool) {
        let count = self.cases.len();
        let most = if are_ranked { FREE_CHILDREN } else { usize::MAX };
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
                self.cases.push(judge_watched(viewer, view, child));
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
    pub fn apply(&mut self, viewer: &Viewer, view: &mut ViewMut, has_one_list: bool, has_rings: bool) {
        debug_assert!(self.cases.is_sorted_by_key(|case| case.subject), "entries are merged in order");
        self.removed.clear();
        self.added.clear();
        for case in &self.cases {
            let flags = (KNOWN * u32::from(case.verdict.is_ok()))
                | (ASK * u32::from(viewer.is_tied_to(case.subject) | case.lingers & case.verdict.is_ok()));
            if case.place == NOWHERE {
                if flags != 0 {
                    self.added.push(case.subject << 8 | flags);
                }
            } else if has_one_list && flags == 0 {
                self.removed.push(case.place);
            } else {
                let stays_due = case.verdict.is_ok() & case.was_known & (has_rings | case.lingers);
                let due = view.read().entry(case.place as usize) & (DUE * u32::from(stays_due));
                view.set(case.place as usize, case.subject << 8 | flags | due);
            }
        }
        if !(self.removed.is_empty() && self.added.is_empty()) {
            view.splice(&self.removed, &self.added);
        }
    }

    /// Writes the viewer's batch, and takes back the updates of what ends. The cases must be in order. Returns where among
    /// the outbox's changes the batch is.
    #[inline(always)]
    pub fn post(
        &mut self,
        task @ &Task { world, slot, map, .. }: &Task,
        row: Row,
        [begins, ends]: [u32; 2],
        (outbox, updates): (&mut Outbox, usize),
        flips: &mut Vec<u32>,
    ) -> [u32; 3] {
        let entities = &map.entities;
        let start = outbox.changes.len();
        let viewer = entities.entity_ref(row, world.engine);
        let bounds = [0, ends, ends + begins].each(|at| start + at as usize);
        outbox
            .changes
            .resize(bounds[2], ViewChange { subject: viewer, reason: Reason::View, map: slot, row });
        flips.push(OBSERVER | row);
        // Whether a change ends or begins is a toss of a coin, so there is no branch on it.
        let mut next = [bounds[1], start];
        for case @ &Case { subject, was_known, is_silent, .. } in
            self.cases.iter().filter(|case| case.changes())
        {
            outbox.changes[next[usize::from(was_known)]] = case.change(entities, (world.engine, slot));
            next[usize::from(was_known)] += 1;
            if was_known & !is_silent {
                outbox.withdraw_update(updates, subject);
            }
            flips.push(subject);
        }
        if !map.families.is_empty() {
            self.put_in_order(map, &mut outbox.changes[start..], (world.engine, slot));
        }
        if task.starts_over(row) {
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
        batch.1
    }

    /// Rewrites a batch in the order that a client needs: children are deleted before their parents, and
    /// created after them.
    #[cold]
    fn put_in_order(
        &mut self,
        Map { entities, families, .. }: &Map,
        changes: &mut [ViewChange],
        on: (u32, MapSlot),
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
            *change = self.cases[at].change(entities, on);
        }
    }
}
