//! Serving a player in a team: what its client knows is held against what the team sees.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use super::decide::{Case, NOWHERE, judge_watched};
use super::limit::{Claim, Ranker};
use super::{Task, ViewScratch};
use crate::event::Reason;
use crate::index::{Circle, Offer, Packed, TeamView, ViewerInfo};
use crate::rules::{Grounds, Rank, Tier, Viewer};
use crate::snapshot::Outbox;
use crate::state::{ASK, DUE, KNOWN, ViewMut, subject_of};
use crate::store::Buffer;

/// A subject's mark. Only one that has none, or just the first, takes up an [`Offer`].
const WAS_KNOWN: u8 = 1;
const IS_CASE: u8 = 2;
const IS_KEPT: u8 = 4;
const IS_CLAIMED: u8 = 8;

/// One player's share of what its team sees, while it is worked out.
#[derive(Default)]
pub(super) struct Share {
    /// By row. All zero between two players.
    marks: Vec<u8>,
    /// The plain subjects that begin.
    begins: Buffer,
    claims: Vec<Claim>,
}

impl Share {
    /// Takes up the offers that hold, until there is no room. Returns how much is left.
    #[inline(always)]
    fn take(&mut self, offers: &[Offer], looks_at: u64, mut room: u32) -> u32 {
        let begins = self.begins.room(offers.len());
        let marks = &mut self.marks[..];
        let mut count = 0;
        for offer in offers {
            if room == 0 {
                break;
            }
            let mark = &mut marks[offer.subject as usize];
            let holds = (offer.holds >> *mark & 1 == 1) & (offer.layers & looks_at != 0);
            begins[count] = offer.subject;
            count += usize::from(holds & (*mark == 0));
            *mark |= IS_KEPT * u8::from(holds);
            room -= u32::from(holds);
        }
        self.begins.keep(count);
        room
    }

    /// Gives the places to the claims and to the team's offers, in order of rank.
    #[inline(always)]
    fn take_by_rank(&mut self, ranker: Ranker, team: &TeamView, furthest: f32, cases: &mut [Case]) {
        let viewer = ranker.viewer;
        let looks_at = viewer.appearance.looks_at;
        let mut claims = std::mem::take(&mut self.claims);
        claims.extend((0..cases.len()).filter_map(|case| ranker.claim(cases, case)));
        // The team's order holds only for those that the player does not see by itself.
        let last_own = Rank::FIRST.in_tier(Tier::Members);
        team.places.any_meeting(viewer.at, Circle::padded(furthest), |number| {
            let Offer { subject, holds, layers } = team.plain[number];
            let mark = &mut self.marks[subject as usize];
            if holds >> *mark & 1 == 1 && layers & looks_at != 0 {
                let rank = ranker.rank(subject, *mark == WAS_KNOWN);
                if rank < last_own {
                    claims.push(Claim::new(rank, NOWHERE, subject));
                    *mark |= IS_CLAIMED;
                }
            }
            false
        });

        let contested = claims.len().min(ranker.limit as usize);
        if contested < claims.len() {
            claims.select_nth_unstable(contested);
        }
        if claims[..contested].iter().any(|claim| claim.rank >= last_own) {
            claims[..contested].sort_unstable();
        }
        let mut room = ranker.limit;
        let mut next = 0;
        for claim in claims.drain(..) {
            if claim.rank >= last_own {
                let after = next + team.ranks[next..].partition_point(|&rank| rank < claim.rank);
                room = self.take(&team.ranked[next..after], looks_at, room);
                next = after;
            }
            let is_kept = room > 0;
            room -= u32::from(is_kept);
            let mark = &mut self.marks[claim.subject as usize];
            if claim.case != NOWHERE {
                if !is_kept {
                    cases[claim.case as usize].verdict = Err(Reason::Crowd);
                }
            } else if *mark & WAS_KNOWN != 0 {
                *mark |= IS_KEPT * u8::from(is_kept);
            } else if is_kept {
                self.begins.push(claim.subject);
            } else {
                // There is no room left, so it takes up no offer.
                *mark = 0;
            }
        }
        self.take(&team.ranked[next..], looks_at, room);
        self.claims = claims;
    }
}

impl ViewScratch {
    /// Returns whether it has applied the limit.
    #[inline(always)]
    pub(super) fn decide_in_team<S: Simd>(
        &mut self,
        simd: S,
        task @ Task { index, map, .. }: &Task,
        (viewer, info, team): (&Viewer, &ViewerInfo, &TeamView),
        view: &mut ViewMut,
        (outbox, run): (&mut Outbox, usize),
    ) -> bool {
        let first_update = outbox.updates.len();
        self.read_known(simd, task, (viewer, team), view, &mut outbox.updates);
        outbox.set_updates(run, first_update);

        let ranker = task.ranker(viewer, info, view);
        let Self { team_share: share, decision, .. } = self;
        let chasers = viewer.chasers.iter().map(|&(_, chaser)| (chaser, true));
        share.marks[viewer.row as usize] = IS_CASE;
        for (subject, may_begin) in team.doubtful.iter().copied().chain(chasers) {
            let mark = &mut share.marks[subject as usize];
            if *mark == WAS_KNOWN || *mark == 0 && may_begin {
                *mark |= IS_CASE;
                decision.cases.push(judge_watched(viewer, ranker.view, subject));
            }
        }
        if !map.families.is_empty() {
            decision.sort();
            decision.add_children(index, viewer, ranker.view, false);
            for case in &decision.cases {
                share.marks[case.subject as usize] |= IS_CASE;
            }
        }

        share.begins.clear();
        let is_limited = team.plain.len() + team.doubtful.len() > ranker.limit as usize;
        if is_limited {
            share.take_by_rank(ranker, team, info.range.furthest, &mut decision.cases);
        } else {
            share.take(&team.plain, viewer.appearance.looks_at, u32::MAX);
        }

        let judged = decision.cases.len();
        for &entry in ranker.view.watched() {
            let subject = subject_of(entry);
            if std::mem::take(&mut share.marks[subject as usize]) & !IS_CLAIMED == WAS_KNOWN {
                let case = judge_watched(viewer, ranker.view, subject);
                decision.cases.push(Case { verdict: case.verdict.and(Err(Reason::Crowd)), ..case });
            }
        }
        for &subject in share.begins.iter() {
            share.marks[subject as usize] = 0;
            decision.cases.push(Case::new(subject, NOWHERE, false, Ok(Grounds::Near)));
        }
        for case in &decision.cases[..judged] {
            share.marks[case.subject as usize] = 0;
        }
        share.marks[viewer.row as usize] = 0;
        decision.sort();
        if is_limited && !map.families.is_empty() {
            decision.drop_orphans(viewer, ranker.view);
        }
        is_limited
    }

    /// Marks what it knows, lists the updates of that, and judges those of them that the team's answer may not cover.
    #[inline(always)]
    fn read_known<S: Simd>(
        &mut self,
        simd: S,
        Task { scene, map, .. }: &Task,
        (viewer, TeamView { team, .. }): (&Viewer, &TeamView),
        view: &mut ViewMut,
        updates: &mut Buffer,
    ) {
        let marks = &mut self.team_share.marks;
        if marks.len() < scene.packed.len() {
            marks.resize(scene.packed.len(), 0);
        }
        let due = updates.room(view.read().watched().len());
        let mut count = 0;
        for &entry in view.read().watched() {
            let subject = subject_of(entry);
            let flags = scene.packed[subject as usize].flags();
            let is_known = entry & KNOWN != 0;
            let is_case = (entry & ASK | flags & Packed::ASK) != 0
                || scene.has_families && map.families.is_parent(subject);
            marks[subject as usize] = (WAS_KNOWN * u8::from(is_known)) | (IS_CASE * u8::from(is_case));
            if is_case {
                self.decision.cases.push(judge_watched(viewer, view.read(), subject));
            }
            due[count] = subject;
            count += usize::from(is_known & (flags & Packed::MOVED | entry & DUE != 0));
        }
        if !scene.rings.is_empty() {
            let mut glimpses = &team.glimpses[..];
            let mut place = view.read().watched_start();
            for index in 0..std::mem::take(&mut count) {
                let subject = due[index];
                while subject_of(view.read().entry(place)) < subject {
                    place += 1;
                }
                while glimpses.first().is_some_and(|it| it.subject < subject) {
                    glimpses = &glimpses[1..];
                }
                let packed = &scene.packed[subject as usize];
                let [squared, _] = match glimpses.first() {
                    Some(glimpse) if glimpse.subject == subject => glimpse.distances,
                    _ => team.distances(packed.point()),
                };
                let entry = view.read().entry(place);
                let [entries, flags] = [u32x8::splat(simd, entry), u32x8::splat(simd, packed.flags())];
                let wait = scene.wait(simd, viewer.row, entries, flags, f32x8::splat(simd, squared))[0];
                view.set(place, entry & !DUE | wait);
                due[count] = subject;
                count += usize::from(wait == 0);
                if wait > 0 {
                    self.owed.insert(viewer.row);
                }
            }
        }
        updates.keep(if scene.sends_updates { count } else { 0 });
    }
}
