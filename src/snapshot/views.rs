//! What clients must delete and create.

use std::fmt;

use super::outbox::Changes;
use super::places::Places;
use crate::event::{EntityRef, Reason, ViewChange};

/// An entity that a client must create, as it is at the end of the tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Create {
    /// The entity.
    pub subject: EntityRef,
    /// `Spawn`, `View` or `Resend`.
    pub reason: Reason,
    /// Where it stands on the ground.
    pub position: [f32; 2],
    /// Its height.
    pub z: f32,
    /// Both together, in the [host's order](crate::Config::up).
    pub point: [f32; 3],
    /// From -180 to 180 degrees.
    pub facing: f32,
    /// What it is attached to.
    pub parent: Option<EntityRef>,
}

/// Everything one player's client must delete and create in a tick. Delete first.
#[derive(Clone, Copy)]
pub struct ViewBatch<'a> {
    pub(super) changes: Changes<'a>,
    pub(super) places: &'a Places,
}

impl<'a> ViewBatch<'a> {
    /// The player.
    #[inline]
    pub fn viewer(&self) -> EntityRef {
        self.changes.viewer
    }

    /// What to delete, children before their parents.
    #[inline]
    pub fn disappeared(&self) -> &'a [ViewChange] {
        self.changes.disappeared
    }

    /// What to create, parents before their children.
    #[inline]
    pub fn appeared(&self) -> &'a [ViewChange] {
        self.changes.appeared
    }

    /// The same as [`appeared`](Self::appeared), each with its place and facing.
    #[inline]
    pub fn creates(&self) -> impl ExactSizeIterator<Item = Create> + use<'a> {
        let places = self.places;
        self.changes.appeared.iter().map(move |&ViewChange { subject, reason, map, row }| {
            let map = places.map(map).expect("what appears is in the world");
            let position @ [x, y] = map.at[row as usize];
            let z = map.z(row);
            let point = map.up.reorder([x, y, z]);
            Create { subject, reason, position, z, point, facing: map.facing(row), parent: map.parent(row) }
        })
    }
}

impl PartialEq for ViewBatch<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.changes == other.changes
    }
}

impl Eq for ViewBatch<'_> {}

impl fmt::Debug for ViewBatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Changes { viewer, disappeared, appeared } = &self.changes;
        f.debug_struct("ViewBatch")
            .field("viewer", viewer)
            .field("disappeared", disappeared)
            .field("appeared", appeared)
            .finish()
    }
}
