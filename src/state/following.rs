//! A walker that keeps to a place by its leader.

use super::{Duty, Entities, Walkers};
use crate::event::EntityKind;
use crate::geometry::{Goal, Point};
use crate::ids::{Row, Time};
use crate::store::rows_in;

#[derive(Clone, Copy)]
pub(crate) struct Following {
    pub leader: Row,
    /// From the leader, while that faces along the first axis.
    pub offset: Point,
    /// Where the leader stood in the follower's latest turn, and where the follower then had its place.
    pub seen: Option<Point>,
    pub place: [f32; 3],
    /// Where its route leads.
    pub goal: Goal,
    pub is_in_place: bool,
    /// Since when it has had no route.
    pub stuck_since: Option<Time>,
}

impl Following {
    pub fn new(leader: Row, offset: Point) -> Self {
        Self {
            leader,
            offset,
            seen: None,
            place: [0.0; 3],
            goal: Goal::default(),
            is_in_place: false,
            stuck_since: None,
        }
    }

    /// For one that has been at something else.
    pub fn start_afresh(&mut self) {
        *self = Self::new(self.leader, self.offset);
    }
}

impl Walkers {
    #[inline]
    pub fn following_of(&self, row: Row) -> Option<&Following> {
        if self.led.is_empty() {
            return None;
        }
        match &self.get(row)?.duty {
            Duty::Follow(following) => Some(following),
            _ => None,
        }
    }

    #[inline]
    pub fn leader_of(&self, row: Row) -> Option<Row> {
        Some(self.following_of(row)?.leader)
    }

    pub fn followers_of(&self, leader: Row) -> impl Iterator<Item = Row> {
        self.led.range((leader, 0)..=(leader, Row::MAX)).map(|&(_, follower)| follower)
    }

    /// Whether it follows a player.
    pub fn is_pet(&self, row: Row, entities: &Entities) -> bool {
        self.leader_of(row).is_some_and(|leader| entities.body(leader).kind == EntityKind::Player)
    }

    /// Whether it follows someone, and is in its place.
    pub fn is_at_heel(&self, row: Row) -> bool {
        self.following.contains(row) && self.following_of(row).is_some_and(|it| it.is_in_place)
    }

    /// Drops any errand. The place that it has already changes nothing else.
    pub(super) fn follow(&mut self, row: Row, leader: Row, offset: Point) {
        self.take_up_duty(row);
        if self.following_of(row).is_none_or(|it| (it.leader, it.offset) != (leader, offset)) {
            self.set_duty(row, Duty::Follow(Box::new(Following::new(leader, offset))));
        }
    }

    /// Makes those due whose leader has moved or turned in this tick, unless they are on an errand.
    pub fn rouse_followers(&mut self, entities: &Entities) {
        for (index, leaders) in self.leaders.words() {
            for leader in rows_in(index, leaders & entities.places.moved().word(index)) {
                for &(_, follower) in self.led.range((leader, 0)..=(leader, Row::MAX)) {
                    if self.following.contains(follower) {
                        self.due.insert(follower);
                    }
                }
            }
        }
    }

    pub(super) fn note_leader(&mut self, row: Row, leader: Row) {
        self.led.insert((leader, row));
        self.leaders.insert(leader);
    }

    pub(super) fn forget_leader(&mut self, row: Row) {
        let Some(leader) = self.leader_of(row) else { return };
        self.led.remove(&(leader, row));
        let has_others = self.followers_of(leader).next().is_some();
        self.leaders.set(leader, has_others);
    }
}
