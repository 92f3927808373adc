//! Whether a player's client may know an entity, before any limit.

use super::{Question, Team, Trace, Viewpoint, is_eligible};
use crate::event::Reason;
use crate::geometry::{Point, distance_squared};
use crate::ids::{MapSlot, Row};
use crate::settings::{MapSettings, ViewMode};
use crate::state::{Appearance, Force, Map, World};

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

pub(crate) fn view_radius(def: &MapSettings, viewer: &Appearance) -> f32 {
    viewer.view_radius.unwrap_or(def.view_radius)
}

/// One player in one tick, as view reads it.
#[derive(Clone, Copy)]
pub(crate) struct Viewer<'a> {
    pub map: &'a Map,
    pub row: Row,
    pub at: Point,
    pub appearance: &'a Appearance,
    /// In order of row.
    pub forced: &'a [(Row, Force)],
    pub team: Option<&'a Team>,
}

impl<'a> Viewer<'a> {
    /// `forced` is scratch space.
    #[inline(always)]
    pub fn new(
        world: &'a World,
        slot: MapSlot,
        map: &'a Map,
        row: Row,
        forced: &'a mut Vec<(Row, Force)>,
    ) -> Self {
        let entities = &map.entities;
        forced.clear();
        if !world.forced.is_empty() {
            let ties = world.forced.subjects_of(entities.body(row).slot);
            forced.extend(ties.filter_map(|(subject, force)| Some((world.row_on(slot, subject)?, force))));
            forced.sort_unstable();
        }
        Self { forced, ..Self::without_forces(map, row) }
    }

    #[inline(always)]
    pub fn without_forces(map @ Map { entities, .. }: &'a Map, row: Row) -> Self {
        Self {
            map,
            row,
            at: entities.at(row),
            appearance: &entities.profile(row).appearance,
            forced: &[],
            team: None,
        }
    }

    /// Those that it may see at any distance: its children, its ancestors and the forced.
    pub fn ties(&self) -> impl Iterator<Item = Row> {
        let family = self
            .map
            .families
            .children_of(self.row)
            .iter()
            .copied()
            .chain(self.map.families.ancestors(self.row));
        self.forced.iter().map(|&(subject, _)| subject).chain(family)
    }

    #[inline(always)]
    pub fn is_tied_to(&self, subject: Row) -> bool {
        !(self.forced.is_empty() & self.map.families.is_empty())
            && (self.force_on(subject).is_some() || self.is_family_of(subject))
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

    /// `known` is whether the client knew the subject a tick ago.
    #[inline(always)]
    pub fn sees<T: Trace>(&self, subject: Row, known: bool, trace: &mut T) -> Result<Grounds, Reason> {
        let entities = &self.map.entities;
        let def = &self.map.def;
        if let Some(reason) = entities.parted((self.row, subject)) {
            return Err(reason);
        }
        if def.view == ViewMode::Off {
            trace.note(Question::HasView, false);
            return Err(Reason::Range);
        }
        if subject == self.row {
            return Err(Reason::Range);
        }
        let traits = &entities.profile(subject).appearance;
        let from_afar = |trace: &mut T| {
            if is_eligible(self.appearance, traits, trace) {
                Ok(Grounds::Exempt)
            } else {
                Err(Reason::Hidden)
            }
        };
        if let Some(force) = self.force_on(subject) {
            trace.note(Question::Forced(force), force != Force::Hide);
            return match force {
                Force::Show => Ok(Grounds::Exempt),
                Force::Far => from_afar(trace),
                _ => Err(Reason::Hidden),
            };
        }
        let parent = self.map.families.parent_of(subject);
        if self.is_family_of(subject) {
            trace.note(Question::Family, true);
            return from_afar(trace);
        }
        if self.is_teammate(subject) {
            trace.note(Question::Teammate, true);
            from_afar(trace)?;
            return Ok(Grounds::Near);
        }
        let is_eligible = is_eligible(self.appearance, traits, trace);
        if !(is_eligible || T::THOROUGH) {
            return Err(Reason::Hidden);
        }
        let seen = match self.team {
            Some(team) => team.sees(self.map, subject, known, trace),
            None => Viewpoint::of_player(self.map, self.row, self.appearance)
                .sees(self.map, subject, known, trace),
        };
        if !is_eligible {
            return Err(Reason::Hidden);
        }
        seen?;
        Ok(parent.map_or(Grounds::Near, Grounds::CarriedBy))
    }

    #[inline(always)]
    pub fn is_teammate(&self, subject: Row) -> bool {
        self.team.is_some() && self.map.entities.profile(subject).appearance.team == self.appearance.team
    }

    /// Squared, from it or the nearest member of its team: on the ground, and in space.
    #[inline(always)]
    pub fn distances(&self, subject: Row) -> [f32; 2] {
        let entities = &self.map.entities;
        match self.team {
            Some(team) => team
                .glimpse(subject)
                .map_or_else(|| team.distances(entities.point(subject)), |it| it.distances),
            None => {
                [distance_squared(self.at, entities.at(subject)), entities.squared_apart((self.row, subject))]
            }
        }
    }
}
