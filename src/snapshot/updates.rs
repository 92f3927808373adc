//! The new places that clients must be sent.

use std::fmt;

use super::places::MapPlaces;
use crate::event::EntityRef;
use crate::ids::Row;

/// The new place of one entity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Update {
    /// The entity.
    pub subject: EntityRef,
    /// Where it stands at the end of the tick.
    pub position: [f32; 2],
    /// Its height then.
    pub z: f32,
}

/// Every new place that one player's client must be sent in a tick.
#[derive(Clone, Copy)]
pub struct UpdateBatch<'a> {
    pub(super) places: &'a MapPlaces,
    pub(super) viewer: Row,
    pub(super) subjects: &'a [Row],
}

impl<'a> UpdateBatch<'a> {
    /// The player.
    #[inline]
    pub fn viewer(&self) -> EntityRef {
        self.places.entity_ref(self.viewer)
    }

    /// At least one. The client knew each before the tick, and still does.
    #[inline]
    pub fn moves(&self) -> impl ExactSizeIterator<Item = Update> + use<'a> {
        let (name, at, z) = (self.places.namer(), &self.places.at[..], &self.places.z[..]);
        self.subjects.iter().map(move |&row| Update {
            subject: name(row),
            position: at[row as usize],
            z: z.get(row as usize).copied().unwrap_or(0.0),
        })
    }
}

impl fmt::Debug for UpdateBatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let moves: Vec<_> = self.moves().collect();
        f.debug_struct("UpdateBatch").field("viewer", &self.viewer()).field("moves", &moves).finish()
    }
}
