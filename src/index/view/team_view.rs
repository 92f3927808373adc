//! What a team sees in one tick, laid out so that each of its players can take its share in one pass.

use super::Packed;
use crate::event::Reason;
use crate::ids::Row;
use crate::rules::{Glimpse, Look, Rank, Team, Tier};
use crate::state::Map;
use crate::store::Discs;

/// A subject that a player of the team knows if it sees one of these layers, and has a place for it.
#[derive(Clone, Copy)]
pub(crate) struct Offer {
    pub subject: Row,
    /// Bit 0: it holds for a client that does not know the subject. Bit 1: for one that does.
    pub holds: u32,
    pub layers: u64,
}

#[derive(Default)]
pub(crate) struct TeamView {
    pub team: Team,
    /// The subjects for whom that is all that the rule comes to, in order of row; and where each is.
    pub plain: Vec<Offer>,
    pub places: Discs,
    /// The others, whom each player has to judge; each with whether it must if its client does not know it.
    pub doubtful: Vec<(Row, bool)>,
    /// If a player could reach its limit: the plain offers in order of rank, apart for those who know the subject and
    /// those who do not.
    pub ranked: Vec<Offer>,
    pub ranks: Vec<Rank>,
}

impl TeamView {
    /// `subjects` are in order of row, each with its [distances](Team::distances).
    #[inline(always)]
    pub(super) fn look(&mut self, map: &Map, packed: &[Packed], number: u32, subjects: &[(Row, [f32; 2])]) {
        let Map { entities, families, .. } = map;
        self.plain.clear();
        self.places.clear();
        self.doubtful.clear();
        self.ranked.clear();
        self.ranks.clear();
        for &(subject, distances) in subjects {
            if !entities.is_here(subject) {
                continue;
            }
            let packed = &packed[subject as usize];
            let traits = &entities.profile(subject).appearance;
            let is_child = packed.has(Packed::CHILD);
            let is_member = traits.team == number;
            let mut seen = [Ok(()); 2];
            if !is_member {
                let look = Look { is_carried: is_child, ..Look::default() };
                seen[0] = self.team.best_viewpoint(map, subject, look).1;
                if seen[0].is_err() {
                    seen[1] = self.team.best_viewpoint(map, subject, Look { is_known: true, ..look }).1;
                }
            }
            self.team.glimpses.push(Glimpse { subject, seen, distances });
            if families.is_parent(subject) && (is_member || !is_child) {
                self.doubtful.push((subject, seen[1] != Err(Reason::Hidden)));
            } else if is_child && !is_member {
                // It is judged when its parent is.
            } else if packed.has(Packed::SPECIAL) || seen[1] == Err(Reason::Wall) {
                self.doubtful.push((subject, seen[0].is_ok()));
            } else if seen[1].is_ok() {
                let holds = 2 | u32::from(seen[0].is_ok());
                self.plain.push(Offer { subject, holds, layers: traits.shows_on() });
                self.places.push(entities.at(subject), 0.0);
            }
        }
    }

    #[inline(never)]
    pub(super) fn rank_offers(
        &mut self,
        map: &Map,
        packed: &[Packed],
        number: u32,
        ranked: &mut Vec<(Rank, Offer)>,
    ) {
        ranked.clear();
        let mut glimpses = self.team.glimpses.iter();
        for &offer in &self.plain {
            let subject = offer.subject;
            let glimpse = glimpses.find(|it| it.subject == subject).expect("each offer is of a glimpse");
            let is_member = map.entities.profile(subject).appearance.team == number;
            let tier = if is_member { Tier::Members } else { Tier::Others };
            let class = packed[subject as usize].flags() & Packed::CLASS;
            let serial = map.entities.body(subject).serial;
            for (holds, is_known) in [(1, false), (2, true)] {
                if offer.holds & holds != 0 {
                    let rank = Rank::new(glimpse.distances[1], serial, false, class, is_known).in_tier(tier);
                    ranked.push((rank, Offer { holds, ..offer }));
                }
            }
        }
        ranked.sort_unstable_by_key(|&(rank, _)| rank);
        for &(rank, offer) in &*ranked {
            self.ranks.push(rank);
            self.ranked.push(offer);
        }
    }
}
