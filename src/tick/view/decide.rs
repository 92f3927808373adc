//! What one client must delete and create.

use super::MapView;
use crate::event::Reason;
use crate::ids::{MapSlot, Pair, Row};
use crate::index::{Forest, Seeker};
use crate::rules::{Grounds, Rank, Selection, Viewer, view_limit};
use crate::state::{Lookup, View};
use crate::store::BitSet;

#[derive(Default)]
pub(super) struct Decision {
    /// In order of subject: the known that end, and the others that begin.
    pub changes: Vec<Lookup>,
    /// Why each does, if it ends.
    pub reasons: Vec<Reason>,
    pub ends: usize,
    /// A survey's, in any order. Those that begin have any reason.
    pub unsorted: Vec<(Row, Reason)>,
    pub selection: Selection,
    /// On a map with families: those that are visible without a place, and the known children.
    pub unranked: Vec<Row>,
    pub carried: Vec<Row>,
    considered: BitSet,
}

impl Decision {
    /// How many the client is to know.
    #[inline(always)]
    pub fn count(&self, view: &View) -> usize {
        view.entries().len() + self.changes.len() - 2 * self.ends
    }

    /// Judges only these subjects.
    #[inline(always)]
    pub fn review(&mut self, viewer: &Viewer, view: &View, asked: &[Lookup]) {
        self.changes.clear();
        self.reasons.clear();
        self.ends = 0;
        for &lookup in asked {
            let mut verdict = viewer.sees(lookup.subject, lookup.is_known, &mut ());
            if let Ok(Grounds::CarriedBy(parent)) = verdict {
                verdict = sees_parent(viewer, view, parent);
            }
            if verdict.is_ok() != lookup.is_known {
                self.changes.push(lookup);
                self.reasons.push(verdict.err().unwrap_or(Reason::View));
                self.ends += usize::from(lookup.is_known);
            }
        }
    }

    /// Judges every candidate, and keeps the first of them under the viewer's limit and `shed_to`.
    pub fn survey(
        &mut self,
        viewer: &Viewer,
        view: &View,
        shed_to: Option<u32>,
        (slot, of_map): (MapSlot, &MapView),
        forest: &mut Forest,
    ) {
        let places = view_limit(&viewer.map.def, viewer.appearance).into_iter().chain(shed_to).min();
        self.unsorted.clear();
        self.selection.start(places.unwrap_or(u32::MAX));
        let first = of_map.pursuers.partition_point(|&(target, _)| target < viewer.row);
        let count = of_map.pursuers[first..].partition_point(|&(target, _)| target == viewer.row);
        let (pursuers, is_limited) = (&of_map.pursuers[first..first + count], places.is_some());
        let mut survey = Survey { decision: self, viewer, pursuers, is_limited };
        view.subjects().for_each(|subject| survey.judge(subject, true));
        viewer.forced.iter().for_each(|&(subject, _)| survey.consider(subject));
        pursuers.iter().for_each(|&(_, subject)| survey.consider(subject));
        let families = Some(&viewer.map.families).filter(|families| !families.is_empty());
        families.inspect(|it| {
            it.children_of(viewer.row)
                .chain(it.parent_of(viewer.row))
                .for_each(|subject| survey.consider(subject))
        });
        survey.decision.selection.cut();
        of_map.index().search((slot, viewer.map), viewer.row, forest, &mut survey);

        if families.is_some() {
            survey.settle_children(view, shed_to);
        }
        self.considered.clear();
        self.unranked.clear();
        self.carried.clear();
        let newcomers = self.selection.cut().iter().filter(|rank| !rank.is_known());
        self.unsorted.extend(newcomers.map(|rank| (rank.row(), Reason::View)));
        self.unsorted.extend(self.selection.pushed_out.iter().map(|&subject| (subject, Reason::Crowd)));
        self.unsorted.sort_unstable_by_key(|&(subject, _)| subject);
        self.changes.clear();
        self.reasons.clear();
        self.changes.extend(self.unsorted.iter().map(|&(subject, _)| view.find(subject)));
        self.reasons.extend(self.unsorted.iter().map(|&(_, reason)| reason));
        self.ends = self.changes.iter().filter(|change| change.is_known).count();
    }
}

#[cold]
fn sees_parent(viewer: &Viewer, view: &View, parent: Row) -> Result<Grounds, Reason> {
    viewer.sees(parent, view.find(parent).is_known, &mut ()).map_err(|_| Reason::Parent)
}

pub(super) struct Survey<'a> {
    pub decision: &'a mut Decision,
    pub viewer: &'a Viewer<'a>,
    pursuers: &'a [Pair],
    is_limited: bool,
}

impl Survey<'_> {
    #[inline(always)]
    fn judge(&mut self, subject: Row, known: bool) {
        self.decision.considered.insert(subject);
        match self.viewer.sees(subject, known, &mut ()) {
            Ok(Grounds::Near) if self.is_limited => self.decision.selection.offer(self.rank(subject, known)),
            Ok(Grounds::CarriedBy(_)) => self.decision.carried.extend(known.then_some(subject)),
            Ok(_) => {
                self.decision.unsorted.extend((!known).then_some((subject, Reason::View)));
                self.decision.unranked.extend((!self.viewer.map.families.is_empty()).then_some(subject));
            }
            Err(reason) => self.decision.unsorted.extend(known.then_some((subject, reason))),
        }
    }

    #[inline(always)]
    pub fn rank(&self, subject: Row, known: bool) -> Rank {
        let (viewer, entities) = (self.viewer, &self.viewer.map.entities);
        let chases = self.pursuers.binary_search(&(viewer.row, subject)).is_ok();
        let (priority, serial) =
            (entities.profile(subject).appearance.priority, entities.body(subject).serial);
        Rank::new(subject, chases, priority, entities.squared_apart((viewer.row, subject)), known, serial)
    }
}

impl Seeker for Survey<'_> {
    const HEEDS_PRIORITY: bool = true;

    #[inline(always)]
    fn bound(&self) -> Option<Rank> {
        self.is_limited.then(|| self.decision.selection.bound())
    }

    #[inline(always)]
    fn consider(&mut self, subject: Row) {
        if !self.decision.considered.contains(subject) {
            self.judge(subject, false);
        }
    }
}
