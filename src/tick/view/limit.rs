//! A viewer at its limit: who keeps a place, and who takes one.
//!
//! Only those who outrank the worst that it holds are looked for, so a crowd costs the limit and not the crowd.

use fearless_simd::i32x8;
use fearless_simd::prelude::*;

use super::decide::{Case, Decision, NOWHERE, judge, judge_parent, judge_watched, knows_watched};
use super::scan::NO_KEY;
use crate::event::Reason;
use crate::ids::Row;
use crate::index::{Packed, Search, ViewIndex};
use crate::rules::{Cutoff, FREE_CHILDREN, Grounds, Rank, Viewer};
use crate::state::{BLOCK, View, subject_of};
use crate::store::{Buffer, bits};

/// A case that wants a place. Lower is kept first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Claim {
    /// For a child, no better than its ancestors', so that it never takes a place that it depends on.
    pub rank: Rank,
    /// Of a child: how many of them it depends on, and its own rank.
    depth: u8,
    own: Rank,
    /// [`NOWHERE`] for a subject that is no case.
    pub case: u32,
    pub subject: Row,
}

impl Claim {
    #[inline(always)]
    pub fn new(rank: Rank, case: u32, subject: Row) -> Self {
        Self { rank, depth: 0, own: rank, case, subject }
    }
}

/// One viewer, as ranks read it.
#[derive(Clone, Copy)]
pub(super) struct Ranker<'a> {
    pub viewer: &'a Viewer<'a>,
    pub view: View<'a>,
    pub packed: &'a [Packed],
    pub limit: u32,
}

impl Ranker<'_> {
    #[inline(always)]
    pub fn rank(&self, subject: Row, is_known: bool) -> Rank {
        self.viewer.rank(subject, self.packed[subject as usize].flags() & Packed::CLASS, is_known)
    }

    #[inline(always)]
    pub fn claim(&self, cases: &[Case], case: usize) -> Option<Claim> {
        let Case { subject, was_known, verdict, .. } = cases[case];
        match verdict.ok()? {
            Grounds::Near => Some(Claim::new(self.rank(subject, was_known), case as u32, subject)),
            Grounds::CarriedBy(parent) if self.takes_place(subject) => {
                Some(self.claim_of_child(subject, was_known, parent, case as u32))
            }
            _ => None,
        }
    }

    fn takes_place(&self, child: Row) -> bool {
        !self.viewer.map.families.is_among_first(child, FREE_CHILDREN)
    }

    fn claim_of_child(&self, child: Row, was_known: bool, mut parent: Row, case: u32) -> Claim {
        let mut claim = Claim { depth: 1, ..Claim::new(self.rank(child, was_known), case, child) };
        loop {
            let is_known = knows_watched(self.view, parent);
            let grounds = self.viewer.sees(parent, is_known, &mut ());
            if grounds
                .is_ok_and(|it| it == Grounds::Near || it != Grounds::Exempt && self.takes_place(parent))
            {
                claim.rank = claim.rank.max(self.rank(parent, is_known));
            }
            let Ok(Grounds::CarriedBy(next)) = grounds else { return claim };
            parent = next;
            claim.depth += 1;
        }
    }

    /// The family number of its siblings, if it knew its parent and still does.
    pub fn family(index: &ViewIndex, viewer: &Viewer, view: View) -> Option<u32> {
        let parent = viewer.map.families.parent_of(viewer.row)?;
        let number = index.family_number(parent);
        (number != 0 && knows_watched(view, parent) && judge_parent(viewer, view, parent).is_ok())
            .then_some(number)
    }
}

#[derive(Default)]
pub(super) struct Places {
    /// For each watched entry: the key of its rank, if it holds a place and is no case.
    pub keys: Vec<[i32; BLOCK]>,
    claims: Vec<Claim>,
    /// For as many strangers as there are vacant places, and as there are places.
    cutoffs: [Cutoff; 2],
    /// The blocks of the table in which a search has found anyone.
    hits: Buffer,
}

impl Places {
    /// For a viewer that keeps lists, and finds that it would pass its limit: ranks all that it knows or would.
    /// The cases must be in order.
    #[cold]
    pub fn share_among_all(&mut self, ranker: Ranker, Decision { cases, .. }: &mut Decision) {
        let count = cases.len();
        for (place, entry) in ranker.view.known() {
            if cases[..count].binary_search_by_key(&subject_of(entry), |case| case.subject).is_err() {
                cases.push(judge(ranker.viewer, ranker.view, subject_of(entry), Some(place)));
            }
        }
        self.claims.clear();
        self.claims.extend((0..cases.len()).filter_map(|case| ranker.claim(cases, case)));
        self.turn_away(self.claims.len().saturating_sub(ranker.limit as usize), cases);
    }

    /// Has all but so many of the pairs that would begin wait. The cases must be in order.
    #[cold]
    pub fn ration_creates(&mut self, ranker: Ranker, Decision { cases, .. }: &mut Decision, limit: u32) {
        let begins = |case: &Case| case.changes() && !case.was_known;
        let is_new = |row: &Row| {
            cases.binary_search_by_key(row, |case| case.subject).is_ok_and(|at| begins(&cases[at]))
        };
        self.claims.clear();
        for (case, &Case { subject, .. }) in (0..).zip(&*cases).filter(|(_, case)| begins(case)) {
            let mut claim = Claim::new(ranker.rank(subject, false), case, subject);
            for parent in ranker.viewer.map.families.ancestors(subject).take_while(is_new) {
                claim.rank = claim.rank.max(ranker.rank(parent, false));
                claim.depth += 1;
            }
            self.claims.push(claim);
        }
        self.turn_away(self.claims.len() - limit as usize, cases);
    }

    /// For a viewer that searches the table, and whose scan has left the keys. Returns the worst rank held, if no place is vacant.
    #[inline(always)]
    pub fn share<S: Simd>(
        &mut self,
        simd: S,
        index: &ViewIndex,
        ranker @ Ranker { viewer, view, limit, .. }: Ranker,
        search: &Search,
        decision: &mut Decision,
    ) -> Option<Rank> {
        self.add_distant(ranker, decision);
        let cases = &mut decision.cases;
        self.claims.clear();
        self.claims.extend((0..cases.len()).filter_map(|case| ranker.claim(cases, case)));
        let (held, worst_held) = self.count_held(simd, ranker);
        let worst = self.claims.iter().map(|claim| claim.rank).fold(worst_held, Rank::max);
        let vacant = limit.saturating_sub(held + self.claims.len() as u32);
        self.cutoffs[0].start(vacant);
        self.cutoffs[1].start(limit);

        let Self { claims, cutoffs, hits, .. } = self;
        let mut strangers = Strangers { ranker, judged: cases.len(), cases, claims, cutoffs, worst };
        index.table.search(simd, (search, hits), strangers.bound(), |subject| strangers.consider(subject));

        let wanted = held as usize + self.claims.len();
        let excess = wanted.checked_sub(limit as usize)?;
        if excess == 0 {
            return Some(self.claims.iter().map(|claim| claim.rank).fold(worst_held, Rank::max));
        }
        // Only those that rank no better than one of the worst claims can be among the worst of all.
        let threshold = match self.claims.len().checked_sub(excess) {
            Some(better) => self.claims.select_nth_unstable(better).1.rank.key().max(0),
            None => 0,
        };
        for (first, keys) in (view.watched_start()..).step_by(BLOCK).zip(&mut self.keys) {
            for lane in bits(i32x8::load_array_ref(simd, keys).simd_ge(threshold).to_bitmask())
                .map(|lane| lane as usize % BLOCK)
            {
                let subject = subject_of(view.entry(first + lane));
                let verdict =
                    Ok(viewer.map.families.parent_of(subject).map_or(Grounds::Near, Grounds::CarriedBy));
                cases.push(Case::new(subject, (first + lane) as u32, true, verdict));
                self.claims.extend(ranker.claim(cases, cases.len() - 1));
                keys[lane] = NO_KEY;
            }
        }
        self.turn_away(excess, cases);
        let worst = self.claims.iter().map(|claim| claim.rank).fold(Rank::FIRST, Rank::max);
        Some(if worst.key() >= threshold { worst } else { worst.max(self.count_held(simd, ranker).1) })
    }

    /// Judges those that the table would miss: chasers, which outrank any distance, and those carried by one that is
    /// seen at any distance.
    #[inline(always)]
    fn add_distant(&mut self, Ranker { viewer, view, .. }: Ranker, decision: &mut Decision) {
        if viewer.chasers.is_empty() && viewer.forced.is_empty() {
            return;
        }
        let count = decision.cases.len();
        let mut add = |subject: Row| {
            if decision.cases[..count].binary_search_by_key(&subject, |case| case.subject).is_err() {
                let case = judge_watched(viewer, view, subject);
                if case.place != NOWHERE {
                    self.keys.as_flattened_mut()[case.place as usize - view.watched_start()] = NO_KEY;
                }
                decision.cases.push(case);
            }
        };
        let chasers = viewer.chasers.iter().map(|&(_, chaser)| chaser);
        for distant in chasers.chain(viewer.forced.iter().map(|&(subject, _)| subject)) {
            add(distant);
            viewer.map.families.visit_descendants(distant, &mut |child, place| {
                if place >= FREE_CHILDREN {
                    add(child)
                }
            });
        }
        decision.sort();
        decision.cases.dedup_by_key(|case| case.subject);
    }

    /// How many entries have a key, and the worst of their ranks.
    #[inline(always)]
    fn count_held<S: Simd>(&self, simd: S, ranker @ Ranker { view, .. }: Ranker) -> (u32, Rank) {
        let mut highest = i32x8::splat(simd, 0);
        let mut vacant = i32x8::splat(simd, 0);
        for keys in &self.keys {
            let keys = i32x8::load_array_ref(simd, keys);
            highest = highest.max(keys);
            vacant += keys >> 31;
        }
        let highest = highest.reduce_max();
        let mut worst = Rank::FIRST;
        for (first, keys) in (view.watched_start()..).step_by(BLOCK).zip(&self.keys) {
            for lane in bits(i32x8::load_array_ref(simd, keys).simd_eq(highest).to_bitmask()) {
                worst = worst.max(ranker.rank(subject_of(view.entry(first + lane as usize)), true));
            }
        }
        (((self.keys.len() * BLOCK) as i32 + vacant.reduce_sum()) as u32, worst)
    }

    /// Refuses the worst claims, and leaves the others.
    #[inline(always)]
    fn turn_away(&mut self, count: usize, cases: &mut [Case]) {
        let kept = self.claims.len() - count;
        if count > 0 {
            self.claims.select_nth_unstable(kept);
        }
        for claim in self.claims.drain(kept..) {
            cases[claim.case as usize].verdict = Err(Reason::Crowd);
        }
    }
}

/// Takes in what the table has.
struct Strangers<'a> {
    ranker: Ranker<'a>,
    /// The first so many cases are from before the search, and in order.
    judged: usize,
    cases: &'a mut Vec<Case>,
    claims: &'a mut Vec<Claim>,
    cutoffs: &'a mut [Cutoff; 2],
    /// Of those that had a place, or a claim, before the search.
    worst: Rank,
}

impl Strangers<'_> {
    /// A stranger has to fill a vacant place or outrank the worst, and to be among the first of the strangers.
    #[inline(always)]
    fn bound(&self) -> Rank {
        self.worst.max(self.cutoffs[0].bound()).min(self.cutoffs[1].bound())
    }

    /// Returns the bound.
    #[inline(never)]
    fn consider(&mut self, subject: Row) -> Rank {
        let Ranker { viewer, view, .. } = self.ranker;
        // An entry that is not known is in doubt, and so has been judged.
        let is_new = subject != viewer.row
            && view.find_watched(subject).is_none()
            && self.cases[..self.judged].binary_search_by_key(&subject, |case| case.subject).is_err();
        if is_new {
            self.cases.push(judge(viewer, view, subject, None));
            if let Some(claim) = self.ranker.claim(self.cases, self.cases.len() - 1) {
                self.claims.push(claim);
                for cutoff in self.cutoffs.iter_mut() {
                    cutoff.offer(claim.rank);
                }
            }
        }
        self.bound()
    }
}
