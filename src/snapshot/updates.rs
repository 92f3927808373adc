//! The new places that clients must be sent.

use std::fmt;

use super::places::MapPlaces;
use crate::each::Each;
use crate::event::EntityRef;
use crate::ids::Row;

/// The new place and facing of one entity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Update {
    /// The entity.
    pub subject: EntityRef,
    /// Where it stands at the end of the tick.
    pub position: [f32; 2],
    /// Its height then.
    pub z: f32,
    /// Both together, in the [host's order](crate::Config::up).
    pub point: [f32; 3],
    /// From -180 to 180 degrees.
    pub facing: f32,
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
        let MapPlaces { at, z, angles, up, .. } = self.places;
        let name = self.places.namer();
        let at = &at[..];
        let z = &z[..];
        let angles = &angles[..];
        let up = *up;
        self.subjects.iter().map(move |&row| {
            let position @ [x, y] = at[row as usize];
            let [z, facing] = [z, angles].each(|column| column.get(row as usize).copied().unwrap_or(0.0));
            Update { subject: name(row), position, z, point: up.reorder([x, y, z]), facing }
        })
    }
}

impl fmt::Debug for UpdateBatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let moves: Vec<_> = self.moves().collect();
        f.debug_struct("UpdateBatch").field("viewer", &self.viewer()).field("moves", &moves).finish()
    }
}
