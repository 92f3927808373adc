//! Whether a player's client may know an entity, before any limit.

use super::{Question, Reach, Trace, all, is_eligible};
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
        Self { map, row, at: entities.at(row), appearance: &entities.profile(row).appearance, forced: &[] }
    }

    /// Those that it may see at any distance: its family, and the forced.
    pub fn ties(&self) -> impl Iterator<Item = Row> {
        let family = self
            .map
            .families
            .children_of(self.row)
            .iter()
            .copied()
            .chain(self.map.families.parent_of(self.row));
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
                || families.parent_of(self.row) == Some(subject))
    }

    /// `known` is whether the client knew the subject a tick ago.
    #[inline(always)]
    pub fn sees<T: Trace>(&self, subject: Row, known: bool, trace: &mut T) -> Result<Grounds, Reason> {
        let (entities, def) = (&self.map.entities, &self.map.def);
        if let Some(reason) = entities.parted((self.row, subject)) {
            return Err(reason);
        }
        if def.view == ViewMode::Off && !trace.note(Question::HasView, false) || subject == self.row {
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
        let margin = if known { def.margin(view_radius(def, self.appearance)) } else { 0.0 };
        let squared = distance_squared(self.at, entities.at(subject));
        let shows = is_eligible(self.appearance, traits, trace)
            & (traits.visible_within == 0.0
                || self.appearance.true_sight
                || trace.within(
                    Reach::VisibleWithin,
                    entities.squared_apart((self.row, subject)),
                    traits.visible_within + margin,
                ));
        match all!(T: shows, parent.is_some() || self.is_near(subject, traits, squared, margin, trace)) {
            true => Ok(parent.map_or(Grounds::Near, Grounds::CarriedBy)),
            false => Err(if shows { Reason::Range } else { Reason::Hidden }),
        }
    }

    #[inline(always)]
    fn is_near<T: Trace>(
        &self,
        subject: Row,
        traits: &Appearance,
        squared: f32,
        margin: f32,
        trace: &mut T,
    ) -> bool {
        let by_map = if self.map.def.view == ViewMode::Zones {
            let [here, there] = [self.row, subject].map(|row| self.map.zones.at()[row as usize]);
            trace.note(
                Question::Neighbours,
                ((here[0] - there[0]).abs() <= 1.0) & ((here[1] - there[1]).abs() <= 1.0),
            )
        } else {
            trace.within(Reach::ViewRadius, squared, view_radius(&self.map.def, self.appearance) + margin)
        };
        let is_level = self.map.def.view_vertical.is_none_or(|most| {
            trace.vertical(self.map.entities.z(subject) - self.map.entities.z(self.row), Some(most + margin))
        });
        by_map & is_level
            | (traits.visible_from > 0.0
                && trace.within(Reach::VisibleFrom, squared, traits.visible_from + margin))
    }
}
