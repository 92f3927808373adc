//! Judging the pairs of one viewer that are in doubt, and writing down what changes.

use super::scan::Doubts;
use crate::event::{Reason, ViewChange};
use crate::geometry::distance_squared;
use crate::ids::Row;
use crate::index::{Packed, ViewIndex, ViewRange};
use crate::rules::{FREE_CHILDREN, Grounds, Viewer};
use crate::settings::ViewMode;
use crate::snapshot::{Outbox, Traveller};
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
    viewer.sees(parent, knows_watched(view, parent), &mut ()).map_err(|_| Reason::Parent)
}

impl Decision {
    /// Judges the entries that a scan left in doubt.
    #[inline(always)]
    pub fn add(&mut self, viewer: &Viewer, range: &ViewRange, view: View, doubts: &[Doubts]) {
        let (entities, has_zones) = (&viewer.map.entities, viewer.map.def.view == ViewMode::Zones);
        for &Doubts { first_word, lanes, crossing, .. } in doubts {
            for lane in bits(lanes.into()) {
                let (place, is_silent) = (first_word - view.start() + lane, crossing >> lane & 1 == 1);
                let entry = view.entry(place as usize);
                let (subject, was_known) = (subject_of(entry), entry & KNOWN != 0);
                if !is_silent || has_zones || range.vertical[0] < f32::INFINITY {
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

    /// Judges the children of the parents that changed, or that it has to look at again. In a crowd, those of
    /// them that take a place are found by their rank instead. The cases must be in order.
    pub fn add_children(&mut self, index: &ViewIndex, viewer: &Viewer, view: View, is_crowded: bool) {
        let (families, count) = (&viewer.map.families, self.cases.len());
        for at in 0..count {
            let parent = self.cases[at];
            let has_changed =
                index.doubting.contains(viewer.row) || index.packed[parent.subject as usize].has(Packed::ASK);
            if !(parent.changes() || parent.was_known && has_changed) {
                continue;
            }
            let most = if is_crowded { FREE_CHILDREN } else { usize::MAX };
            for &child in families.children_of(parent.subject).iter().take(most) {
                if self.cases[..count].binary_search_by_key(&child, |case| case.subject).is_err() {
                    self.cases.push(judge(viewer, view, child, view.find_watched(child)));
                }
            }
        }
        self.sort();
    }

    /// Ends the children of the parents that got no place. The cases must be in order.
    pub fn drop_orphans(&mut self, Map { families, .. }: &Map, view: View) {
        for at in 0..self.cases.len() {
            let Case { subject, verdict: Ok(Grounds::CarriedBy(_)) | Err(Reason::Crowd), .. } =
                self.cases[at]
            else {
                continue;
            };
            let is_lost = |parent| match self.cases.binary_search_by_key(&parent, |case| case.subject) {
                Ok(found) => self.cases[found].verdict.is_err(),
                Err(_) => !knows_watched(view, parent),
            };
            if families.parent_of(subject).is_some_and(is_lost) {
                self.cases[at].verdict = Err(Reason::Parent);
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
        self.cases.iter().fold([0; 2], |[begins, ends], case| {
            [
                begins + u32::from(case.changes() & !case.was_known),
                ends + u32::from(case.changes() & case.was_known),
            ]
        })
    }

    /// Changes the view. A crowded viewer keeps no entry that it has no need of. The cases must be in order.
    #[inline(always)]
    pub fn apply(&mut self, viewer: &Viewer, view: &mut ViewMut, is_crowded: bool) {
        self.removed.clear();
        self.added.clear();
        for case in &self.cases {
            let flags = (KNOWN * u32::from(case.verdict.is_ok()))
                | (ASK * u32::from(viewer.is_tied_to(case.subject)));
            if case.place == NOWHERE {
                self.added.extend((flags != 0).then_some(case.subject << 8 | flags));
            } else if is_crowded && flags == 0 {
                self.removed.push(case.place);
            } else {
                let due = view.read().entry(case.place as usize) & (DUE * u32::from(case.verdict.is_ok()));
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
        &self,
        world: &World,
        &Viewer { map, row, .. }: &Viewer,
        [begins, ends]: [u32; 2],
        updates: Option<usize>,
        outbox: &mut Outbox,
    ) {
        let (entities, start) = (&map.entities, outbox.changes.len());
        let (viewer, bounds) =
            (entities.entity_ref(row, world.engine), [0, ends, ends + begins].map(|at| start + at as usize));
        outbox.changes.resize(bounds[2], ViewChange { subject: viewer, reason: Reason::View });
        // Whether a change ends or begins is a toss of a coin, so there is no branch on it.
        let mut next = [bounds[1], start];
        for case @ &Case { subject, was_known, is_silent, .. } in
            self.cases.iter().filter(|case| case.changes())
        {
            outbox.changes[next[usize::from(was_known)]] = case.change(entities, world.engine);
            next[usize::from(was_known)] += 1;
            if let Some(updates) = updates.filter(|_| was_known & !is_silent) {
                outbox.withdraw_update(updates, subject);
            }
            if world.config.pair_queries {
                outbox.pairs.push((row, subject));
            }
        }
        if !map.families.is_empty() {
            self.put_in_order(map, &mut outbox.changes[start..], world.engine);
        }
        let (batch, body) = ((viewer, bounds.map(|at| at as u32)), entities.body(row));
        if world.has_travellers() && world.is_travelling(body.slot) {
            outbox.travellers.push(Traveller { serial: body.serial, batch });
        } else {
            outbox.batches.push(batch);
        }
    }

    /// Rewrites a batch in the order that a client needs: children are deleted before their parents, and
    /// created after them.
    #[cold]
    fn put_in_order(&self, Map { entities, families, .. }: &Map, changes: &mut [ViewChange], engine: u32) {
        let turn = |&Case { subject, was_known, .. }: &Case| match was_known {
            true => 2 * u8::from(!families.was_child(subject)) + u8::from(!families.is_child(subject)),
            false => 4 + u8::from(families.is_child(subject)),
        };
        let cases =
            (0..6).flat_map(|now| self.cases.iter().filter(move |case| case.changes() && turn(case) == now));
        changes.iter_mut().zip(cases).for_each(|(change, case)| *change = case.change(entities, engine));
    }
}
