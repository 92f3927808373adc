//! What the index has to know of families. Only a root is filed, and it is seen wherever any of its family is.

use super::packed::is_plain;
use super::{Packed, ViewIndex};
use crate::geometry::{PAD, distance_squared, flat};
use crate::ids::Row;
use crate::rules::{FREE_CHILDREN, Rank};
use crate::settings::Pace;
use crate::state::Map;

/// How much further away than others an entity can be seen, with all that it carries.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spread {
    /// On the ground, how far from it the furthest of those is.
    pub extent: f32,
    /// The longest of theirs, and its own.
    pub visible_from: f32,
}

impl Spread {
    fn of(map @ Map { entities, families, .. }: &Map, row: Row) -> Self {
        let mut spread = Self { extent: 0.0, visible_from: entities.profile(row).appearance.visible_from };
        for &child in families.children_of(row) {
            let theirs = Self::of(map, child);
            let offset = flat(families.mount(child).expect("it is a child").offset);
            // A child's place is rounded to what the map's coordinates allow.
            let rounding =
                if offset == [0.0; 2] { 0.0 } else { 2.0 * f32::EPSILON * map.bounds.furthest_coordinate() };
            spread.extent =
                spread.extent.max(theirs.extent + distance_squared(offset, [0.0; 2]).sqrt() * PAD + rounding);
            spread.visible_from = spread.visible_from.max(theirs.visible_from);
        }
        spread
    }
}

impl ViewIndex {
    /// Call first, for an entity that came, went or was edited.
    pub(super) fn note_spread(&mut self, map: &Map, row: Row) {
        let is_root = map.entities.is_here(row) && !map.families.is_child(row);
        let mut spread = if is_root { Spread::of(map, row) } else { Spread::default() };
        // Within the margin, a child on its parent's very spot may be in another zone.
        if is_root && self.space.has_zones && map.families.is_parent(row) {
            spread.extent = spread.extent.max(map.def.usual_margin());
        }
        let former = if spread.extent + spread.visible_from > 0.0 {
            self.spreads.insert(row, spread)
        } else if self.spreads.is_empty() {
            None
        } else {
            self.spreads.remove(&row)
        };
        if let Some(former) = former {
            self.former_spreads.insert(row, former);
        }
    }
    /// The flags that only an edit of it, or of its family, changes.
    pub(super) fn lasting_flags(&mut self, map @ Map { entities, families, .. }: &Map, row: Row) -> u32 {
        let appearance = &entities.profile(row).appearance;
        let mut is_special = !is_plain(appearance);
        if families.is_parent(row) {
            // Heights and walls can part a child from its parent at any distance.
            is_special |= !map.paces.are_plain_or(&[Pace::ViewRings]);
            families.visit_descendants(row, &mut |child, _| {
                is_special |= !is_plain(&entities.profile(child).appearance)
            });
        }
        let flags = Rank::class(appearance.priority) | (Packed::SPECIAL * u32::from(is_special));
        let Some(parent) = families.parent_of(row) else {
            let spread = self.spreads.get(&row).copied().unwrap_or_default();
            return flags
                | Packed::flags_of_extent(spread.extent)
                | (Packed::FAR * u32::from(spread.visible_from > 0.0));
        };
        if families.is_among_first(row, FREE_CHILDREN) {
            return flags | Packed::CHILD | Packed::FREE;
        }
        let next = (self.family_numbers.len() as u64 + 1) << Packed::FAMILY.trailing_zeros();
        let number = if next <= Packed::FAMILY.into() { next as u32 } else { 0 };
        flags | Packed::CHILD | *self.family_numbers.entry(parent).or_insert(number)
    }

    /// The [`Packed::FAMILY`] of a parent's children.
    pub fn family_number(&self, parent: Row) -> u32 {
        self.family_numbers.get(&parent).copied().unwrap_or(0)
    }

    /// In the index's space, how much further away than others a root can be seen.
    #[inline(always)]
    pub(super) fn spread(&self, root: Row) -> f32 {
        if self.packed[root as usize].has(Packed::FAR | Packed::FAMILY) {
            self.span(self.spreads.get(&root))
        } else {
            0.0
        }
    }

    /// The larger of that now, and a tick ago.
    pub(super) fn widest_spread(&self, row: Row) -> f32 {
        self.span(self.spreads.get(&row)).max(self.span(self.former_spreads.get(&row)))
    }

    #[inline]
    fn span(&self, spread: Option<&Spread>) -> f32 {
        spread.map_or(0.0, |it| self.space.span(it.extent + it.visible_from))
    }
}
