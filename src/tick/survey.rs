//! One monster's pairs, judged afresh and cut to its limit.

use crate::event::Reason;
use crate::ids::{Pair, Row};
use crate::index::NearestQuery;
use crate::rules::{Cutoff, Rank, Sight, Verdict};
use crate::store::BitSet;

#[derive(Default)]
pub(super) struct SurveyScratch {
    /// The pairs that the surveyed have, or were told of.
    pub listed: Vec<Pair>,
    pub room: Room,
}

#[derive(Default)]
pub(super) struct Room {
    verdicts: Vec<(Row, Rank, Verdict)>,
    cutoff: Cutoff,
    considered: BitSet,
}

pub(super) struct Survey<'a> {
    sight: Sight<'a>,
    monster: Row,
    target: Option<Row>,
    is_limited: bool,
    room: &'a mut Room,
}

impl<'a> Survey<'a> {
    pub fn new(sight: Sight<'a>, monster: Row, limit: u32, room: &'a mut Room) -> Self {
        room.cutoff.start(limit);
        Self {
            sight,
            monster,
            target: sight.map.fights.target_of(monster),
            is_limited: limit < u32::MAX,
            room,
        }
    }

    pub fn finish(self, mut take: impl FnMut(Pair, Verdict)) {
        let Room { verdicts, cutoff, considered } = self.room;
        cutoff.settle();
        verdicts.sort_unstable_by_key(|&(subject, ..)| subject);
        for (subject, rank, verdict) in verdicts.drain(..) {
            let pair = (self.monster, subject);
            let is_cut = verdict.record.is_some() && rank > cutoff.bound();
            considered.remove(subject);
            take(
                pair,
                if is_cut {
                    Verdict::crowded_out(self.sight.map.sightings.get(&pair).copied())
                } else {
                    verdict
                },
            );
        }
    }
}

impl NearestQuery for Survey<'_> {
    fn bound(&self) -> Option<Rank> {
        self.is_limited.then(|| self.room.cutoff.bound())
    }

    fn consider(&mut self, subject: Row) {
        if self.room.considered.contains(subject) {
            return;
        }
        self.room.considered.insert(subject);
        let map = self.sight.map;
        let pair = (self.monster, subject);
        let record = map.sightings.get(&pair).copied();
        let verdict = self.sight.judge(pair, record, &mut ());
        let squared = map.entities.squared_apart(pair);
        let serial = map.entities.body(subject).serial;
        let rank = Rank::new(
            squared,
            serial,
            self.target == Some(subject),
            Rank::class(
                (map.directives.threat_of(pair) > 0.0
                    || map.directives.nudge(pair) == Some(Reason::Provoked))
                .into(),
            ),
            record.is_some(),
        );
        self.room.verdicts.push((subject, rank, verdict));
        if self.is_limited && verdict.record.is_some() {
            self.room.cutoff.offer(rank);
        }
    }
}
