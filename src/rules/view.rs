//! Whether a player's client may know an entity, before any limit; and how that ranks under one.

use std::cell::Cell;

use super::viewpoint::{Look, Seen};
use super::{Question, Rank, Team, Tier, Trace, Viewpoint, is_eligible_on, reach_of};
use crate::event::Reason;
use crate::geometry::Point;
use crate::ids::{MapSlot, Pair, Row, Time};
use crate::settings::{MapSettings, ViewMode};
use crate::state::{Appearance, Entities, Force, Map, World};

/// Why a pair is visible.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Grounds {
    /// It is near enough, and needs a place under a limit.
    Near,
    /// It takes no place.
    Exempt,
    /// It is attached to this one, and visible if that is.
    CarriedBy(Row),
}

/// None for a player that sees by zones.
#[inline(always)]
pub(crate) fn view_radius(def: &MapSettings, viewer: &Appearance) -> Option<f32> {
    viewer.view_radius.or(def.usual_view_radius())
}

/// From centre to centre: within how far of a chaser its target's client knows it. As for `out_of_reach`, one that is
/// known has a quarter more.
#[inline]
pub(crate) fn reach_of_attacker(entities: &Entities, (target, chaser): Pair, is_known: bool) -> f32 {
    let [bodies, reach] = reach_of(entities, (chaser, target));
    bodies + if is_known { 1.25 * reach } else { reach }
}

/// Fills a list with the subjects on which a viewer has a force, in order of row.
#[inline(always)]
pub(crate) fn list_forces(
    world: &World,
    (slot, map): (MapSlot, &Map),
    viewer: Row,
    into: &mut Vec<(Row, Force)>,
) {
    into.clear();
    if !world.forced.is_empty() {
        let ties = world.forced.subjects_of(map.entities.body(viewer).slot);
        into.extend(ties.filter_map(|(subject, force)| Some((world.row_on(slot, subject)?, force))));
        into.sort_unstable();
    }
}

/// For how long a client goes on knowing those that walls hide.
#[derive(Clone, Copy, Default)]
pub(crate) struct Linger<'a> {
    /// Those that were hidden a tick ago, in order of row, each with the tick in which it ends.
    pub subjects: &'a [(Row, Time)],
    pub now: Time,
    pub ticks: Time,
}

impl Linger<'_> {
    pub fn end_of(&self, subject: Row) -> Time {
        match self.subjects.binary_search_by_key(&subject, |it| it.0) {
            Ok(found) => self.subjects[found].1,
            Err(_) => self.now.saturating_add(self.ticks),
        }
    }
}

/// One player in one tick, as view reads it.
pub(crate) struct Viewer<'a> {
    pub map: &'a Map,
    pub row: Row,
    pub at: Point,
    pub appearance: &'a Appearance,
    /// In order of row.
    pub forced: &'a [(Row, Force)],
    /// The viewer, with each chaser whose target it was when the tick began, in order.
    pub chasers: &'a [Pair],
    pub linger: Linger<'a>,
    pub team: Option<&'a Team>,
    /// The latest answer of `is_brought`, which each of a ship's passengers asks for again.
    pub brought: Cell<Option<((Row, bool), bool)>>,
}

impl<'a> Viewer<'a> {
    #[inline(always)]
    pub fn new(map @ Map { entities, .. }: &'a Map, row: Row, forced: &'a [(Row, Force)]) -> Self {
        Self {
            map,
            row,
            at: entities.at(row),
            appearance: &entities.profile(row).appearance,
            forced,
            chasers: &[],
            linger: Linger::default(),
            team: None,
            brought: Cell::new(None),
        }
    }

    /// Its children, its ancestors and the forced, none of whom an index would find.
    pub fn ties(&self) -> impl Iterator<Item = Row> {
        let families = &self.map.families;
        let family = families.children_of(self.row).iter().copied().chain(families.ancestors(self.row));
        self.forced.iter().map(|&(subject, _)| subject).chain(family)
    }

    /// Whether the pair can change with nothing that an index notices.
    #[inline(always)]
    pub fn is_tied_to(&self, subject: Row) -> bool {
        !(self.forced.is_empty() & self.map.families.is_empty() & self.chasers.is_empty())
            && (self.force_on(subject).is_some()
                || self.is_family_of(subject)
                || self.is_attacked_by(subject, true))
    }

    #[inline(always)]
    fn force_on(&self, subject: Row) -> Option<Force> {
        self.forced
            .binary_search_by_key(&subject, |&(subject, _)| subject)
            .ok()
            .map(|found| self.forced[found].1)
    }

    #[inline(always)]
    fn is_family_of(&self, subject: Row) -> bool {
        let families = &self.map.families;
        !families.is_empty()
            && (families.parent_of(subject) == Some(self.row)
                || families.ancestors(self.row).any(|row| row == subject))
    }

    #[inline(always)]
    fn is_chased_by(&self, subject: Row) -> bool {
        self.chasers.binary_search(&(self.row, subject)).is_ok()
    }

    #[inline(always)]
    fn is_attacked_by(&self, subject: Row, is_known: bool) -> bool {
        let entities = &self.map.entities;
        let pair = (self.row, subject);
        self.is_chased_by(subject)
            && entities.squared_apart(pair) <= reach_of_attacker(entities, pair, is_known).powi(2)
    }

    #[inline(always)]
    pub fn is_teammate(&self, subject: Row) -> bool {
        self.team.is_some() && self.map.entities.profile(subject).appearance.team == self.appearance.team
    }

    /// `is_known` is whether the client knew the subject a tick ago.
    #[inline(always)]
    pub fn sees<T: Trace>(&self, subject: Row, is_known: bool, trace: &mut T) -> Result<Grounds, Reason> {
        let entities = &self.map.entities;
        if let Some(reason) = entities.parted((self.row, subject)) {
            return Err(reason);
        }
        if self.map.def.view == ViewMode::Off {
            trace.note(Question::HasView, false);
            return Err(Reason::Range);
        }
        if subject == self.row {
            return Err(Reason::Range);
        }
        let force = self.force_on(subject);
        if let Some(force) = force {
            trace.note(Question::Forced(force), force != Force::Hide);
        }
        let anywhere = match force {
            Some(Force::Show) => return Ok(Grounds::Exempt),
            Some(Force::Hide) => return Err(Reason::Hidden),
            Some(Force::Far) => Some(Grounds::Exempt),
            _ => self.grounds_anywhere(subject, is_known, trace),
        };
        let is_unhidden = force == Some(Force::Near);
        let traits = &entities.profile(subject).appearance;
        let is_eligible = is_eligible_on(self.appearance.looks_at, traits, is_unhidden, trace);
        if let Some(grounds) = anywhere {
            return if is_eligible { Ok(grounds) } else { Err(Reason::Hidden) };
        }
        if !(is_eligible || T::THOROUGH) {
            return Err(Reason::Hidden);
        }
        let parent = self.map.families.parent_of(subject);
        let seen = self.look(subject, Look { is_known, is_carried: parent.is_some(), is_unhidden }, trace);
        if !is_eligible {
            return Err(Reason::Hidden);
        }
        if let Err(reason) = seen
            && !self.is_seen_all_the_same(subject, is_known, reason, trace)
        {
            return Err(reason);
        }
        Ok(parent.map_or(Grounds::Near, Grounds::CarriedBy))
    }

    /// Why neither distance nor walls count, if they do not.
    #[inline(always)]
    fn grounds_anywhere<T: Trace>(&self, subject: Row, is_known: bool, trace: &mut T) -> Option<Grounds> {
        let (question, grounds) = if self.is_family_of(subject) {
            (Question::Family, Grounds::Exempt)
        } else if self.is_attacked_by(subject, is_known) {
            (Question::Attacks, Grounds::Exempt)
        } else if self.is_teammate(subject) {
            (Question::Teammate, Grounds::Near)
        } else {
            return None;
        };
        trace.note(question, true);
        Some(grounds)
    }

    #[inline(always)]
    fn look<T: Trace>(&self, subject: Row, look: Look, trace: &mut T) -> Seen {
        match self.team {
            Some(team) => team.sees(self.map, subject, look, trace),
            None => Viewpoint::new(self.map, self.row, self.appearance).sees(self.map, subject, look, trace),
        }
    }

    /// For one that is out of range, or behind a wall.
    #[inline(always)]
    fn is_seen_all_the_same<T: Trace>(
        &self,
        subject: Row,
        is_known: bool,
        reason: Reason,
        trace: &mut T,
    ) -> bool {
        if reason != Reason::Hidden
            && self.map.families.is_parent(subject)
            && self.is_brought(subject, is_known)
        {
            return trace.note(Question::Brought, true);
        }
        if reason != Reason::Wall || !is_known {
            return false;
        }
        let ticks_left = self.linger.end_of(subject).saturating_sub(self.linger.now);
        ticks_left > 0 && trace.note(Question::Lingers { ticks_left }, true)
    }

    /// Whether anyone that a parent carries is in view where it is itself.
    #[inline(never)]
    fn is_brought(&self, parent: Row, is_known: bool) -> bool {
        if let Some((asked, answer)) = self.brought.get()
            && asked == (parent, is_known)
        {
            return answer;
        }
        let answer = self.map.families.children_of(parent).iter().any(|&child| self.brings(child, is_known));
        self.brought.set(Some(((parent, is_known), answer)));
        answer
    }

    fn brings(&self, child: Row, is_known: bool) -> bool {
        let force = self.force_on(child);
        let is_unhidden = force == Some(Force::Near);
        let traits = &self.map.entities.profile(child).appearance;
        if force == Some(Force::Hide)
            || !is_eligible_on(self.appearance.looks_at, traits, is_unhidden, &mut ())
        {
            return false;
        }
        match self.look(child, Look { is_known, is_carried: false, is_unhidden }, &mut ()) {
            Ok(()) => true,
            Err(Reason::Hidden) => false,
            Err(_) => self.map.families.is_parent(child) && self.is_brought(child, is_known),
        }
    }

    /// `class` is that of the subject's priority.
    #[inline(always)]
    pub fn rank(&self, subject: Row, class: u32, is_known: bool) -> Rank {
        let entities = &self.map.entities;
        let serial = entities.body(subject).serial;
        let is_chaser = self.is_chased_by(subject);
        let team = match self.team {
            Some(team) if !is_chaser && !self.sees_by_itself(subject, is_known) => team,
            _ => {
                return Rank::new(
                    entities.squared_apart((self.row, subject)),
                    serial,
                    is_chaser,
                    class,
                    is_known,
                );
            }
        };
        let [_, squared] =
            team.glimpse(subject).map_or_else(|| team.distances(entities.point(subject)), |it| it.distances);
        let tier = if self.is_teammate(subject) { Tier::Members } else { Tier::Others };
        Rank::new(squared, serial, false, class, is_known).in_tier(tier)
    }

    /// As it would with no team, and if nobody lingered.
    #[inline(never)]
    pub fn sees_by_itself(&self, subject: Row, is_known: bool) -> bool {
        let alone = Self::new(self.map, self.row, self.forced);
        if self.is_teammate(subject) {
            // It needs no parent, so being carried does not count.
            return alone.look(subject, Look { is_known, ..Look::default() }, &mut ()).is_ok();
        }
        alone.sees(subject, is_known, &mut ()).is_ok()
    }
}
