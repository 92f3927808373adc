//! What can be seen from where the members of a team stand.

use super::viewpoint::{Look, Seen};
use super::{Question, Trace, Viewpoint, is_eligible_on};
use crate::each::Each;
use crate::event::Reason;
use crate::geometry::{PAD, distance_squared};
use crate::ids::Row;
use crate::state::Map;
use crate::store::Discs;

/// What a team makes of one subject in one tick. A child counts as carried.
#[derive(Clone, Copy)]
pub(crate) struct Glimpse {
    pub subject: Row,
    /// For a client that does not know it, and for one that does.
    pub seen: [Seen; 2],
    /// See [`Team::distances`].
    pub distances: [f32; 2],
}

/// The members of a team on one map, in one tick.
#[derive(Default)]
pub(crate) struct Team {
    pub members: Vec<Row>,
    /// Of the members that see anything; and how far each could.
    viewpoints: Vec<Viewpoint>,
    ranges: Discs,
    /// The longest of those.
    pub furthest: f32,
    /// The x, y and z of the members, but for spectators.
    points: [Vec<f32>; 3],
    /// Answers worked out once for all its players, in order of subject.
    pub glimpses: Vec<Glimpse>,
}

/// How close a verdict comes to seeing.
#[inline(always)]
fn progress(seen: Seen) -> u8 {
    match seen {
        Err(Reason::Hidden) => 0,
        Err(Reason::Wall) => 2,
        Err(_) => 1,
        Ok(()) => 3,
    }
}

/// A member sees for its team only what is eligible for itself.
#[inline(always)]
fn sees_for_team<T: Trace>(member: &Viewpoint, map: &Map, subject: Row, look: Look, trace: &mut T) -> Seen {
    let traits = &map.entities.profile(subject).appearance;
    if !is_eligible_on(member.looks_at, traits, look.is_unhidden, &mut ()) {
        trace.note(Question::EligibleForMember, false);
        return Err(Reason::Hidden);
    }
    member.sees(map, subject, look, trace)
}

impl Team {
    /// Takes in where the [`members`](Self::members) now stand, and forgets the glimpses.
    #[inline]
    pub fn look_around(&mut self, map: &Map) {
        self.glimpses.clear();
        self.viewpoints.clear();
        self.ranges.clear();
        self.furthest = 0.0;
        for &row in &self.members {
            if let Some(viewpoint) = Viewpoint::of(map, row)
                && !viewpoint.is_blind()
            {
                let furthest = map.def.furthest_view(viewpoint.radius) * PAD + 1e-18;
                self.viewpoints.push(viewpoint);
                self.ranges.push(viewpoint.at, furthest);
                self.furthest = self.furthest.max(furthest);
            }
        }
        for column in &mut self.points {
            column.clear();
        }
        for &row in &self.members {
            if !map.entities.profile(row).is_spectator() {
                for (column, along) in self.points.iter_mut().zip(map.entities.point(row)) {
                    column.push(along);
                }
            }
        }
    }

    /// Squared, from the nearest member: on the ground, and in space.
    #[inline(always)]
    pub fn distances(&self, [x, y, z]: [f32; 3]) -> [f32; 2] {
        // Such numbers order as their bits do, and for whole numbers the compiler takes several at once.
        let mut nearest = [f32::INFINITY.to_bits(); 2];
        let [xs, ys, zs] = &self.points;
        for ((&their_x, &their_y), &their_z) in xs.iter().zip(ys).zip(zs) {
            let ground = distance_squared([their_x, their_y], [x, y]);
            nearest = [
                nearest[0].min(ground.to_bits()),
                nearest[1].min((ground + (their_z - z) * (their_z - z)).to_bits()),
            ];
        }
        nearest.each(f32::from_bits)
    }

    #[inline]
    pub fn glimpse(&self, subject: Row) -> Option<&Glimpse> {
        self.glimpses.binary_search_by_key(&subject, |it| it.subject).ok().map(|found| &self.glimpses[found])
    }

    /// The viewpoint that comes closest to seeing a subject, and its verdict.
    #[inline(always)]
    pub fn best_viewpoint(&self, map: &Map, subject: Row, look: Look) -> (usize, Seen) {
        let mut best = (0, Err(if self.viewpoints.is_empty() { Reason::Range } else { Reason::Hidden }));
        let visible_from = map.entities.profile(subject).appearance.visible_from;
        let beyond = if look.is_carried { f32::INFINITY } else { visible_from * PAD };
        self.ranges.any_meeting(
            map.entities.at(subject),
            beyond,
            #[inline(always)]
            |index| {
                let seen = sees_for_team(&self.viewpoints[index], map, subject, look, &mut ());
                if progress(seen) > progress(best.1) {
                    best = (index, seen);
                }
                seen.is_ok()
            },
        );
        if best.1 == Err(Reason::Hidden)
            && let Some(index) = self.first_it_shows_to(map, subject, look)
        {
            return (index, Err(Reason::Range));
        }
        best
    }

    #[inline(never)]
    fn first_it_shows_to(&self, map: &Map, subject: Row, look: Look) -> Option<usize> {
        let shows = |member| sees_for_team(member, map, subject, look, &mut ()) != Err(Reason::Hidden);
        self.viewpoints.iter().position(shows)
    }

    #[inline(never)]
    pub fn sees<T: Trace>(&self, map: &Map, subject: Row, look: Look, trace: &mut T) -> Seen {
        if look.is_carried == map.families.is_child(subject)
            && !look.is_unhidden
            && let Some(glimpse) = self.glimpse(subject)
        {
            return glimpse.seen[usize::from(look.is_known)];
        }
        let (index, seen) = self.best_viewpoint(map, subject, look);
        if T::THOROUGH {
            let Some(member) = self.viewpoints.get(index) else {
                trace.note(Question::HasEyes, false);
                return seen;
            };
            trace.note(Question::SeenFrom(member.row), seen.is_ok());
            _ = sees_for_team(member, map, subject, look, trace);
        }
        seen
    }
}
