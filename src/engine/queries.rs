//! The latest snapshot's questions, asked of an engine. It knows who has been removed since, and leaves them out.

use super::Engine;
use crate::error::Result;
use crate::ids::{EntityId, MapId};
use crate::snapshot::{Entity, Snapshot};

impl Engine {
    #[inline]
    pub(crate) fn latest(&self) -> &Snapshot {
        &self.ticker.publisher.latest
    }

    /// Of an entity in the latest snapshot.
    #[inline]
    fn is_still_there(&self, id: EntityId) -> bool {
        !self.world.readdressed().contains(id.slot) || self.world.address(id).is_ok()
    }

    #[inline]
    pub(crate) fn still_there(&self, entities: impl Iterator<Item = Entity>) -> impl Iterator<Item = Entity> {
        entities.filter(|entity| self.is_still_there(entity.id))
    }

    /// [`Snapshot::viewers_of`] for the latest tick. Like each query of an engine, it names nobody who has been removed
    /// since. The entity itself may have been.
    ///
    /// # Errors
    /// None so far.
    pub fn viewers_of(&self, entity: EntityId) -> Result<impl Iterator<Item = Entity>> {
        Ok(self.still_there(self.latest().viewers_of(entity)?))
    }

    /// [`Snapshot::view_of`] for the latest tick, without those removed since.
    ///
    /// # Errors
    /// None so far.
    pub fn view_of(&self, player: EntityId) -> Result<impl Iterator<Item = Entity>> {
        Ok(self.still_there(self.latest().view_of(player)?))
    }

    /// [`Snapshot::known_as`] for the latest tick, unless that one has been removed since.
    pub fn known_as(&self, player: EntityId, frame_id: u32) -> Option<Entity> {
        self.latest().known_as(player, frame_id).filter(|entity| self.is_still_there(entity.id))
    }

    /// [`Snapshot::spotted_by`] for the latest tick, without those removed since.
    ///
    /// # Errors
    /// None so far.
    pub fn spotted_by(&self, monster: EntityId) -> Result<impl Iterator<Item = Entity>> {
        Ok(self.still_there(self.latest().spotted_by(monster)?))
    }

    /// [`Snapshot::within`] for the latest tick, without those removed since.
    ///
    /// # Errors
    /// As for that.
    #[inline]
    pub fn within(
        &self,
        map: MapId,
        centre: impl Into<[f32; 2]>,
        radius: f32,
    ) -> Result<impl Iterator<Item = Entity>> {
        Ok(self.still_there(self.latest().within(map, centre, radius)?))
    }

    /// [`Snapshot::within_sphere`] for the latest tick, without those removed since.
    ///
    /// # Errors
    /// As for that.
    pub fn within_sphere(
        &self,
        map: MapId,
        centre: impl Into<[f32; 3]>,
        radius: f32,
    ) -> Result<impl Iterator<Item = Entity>> {
        Ok(self.still_there(self.latest().within_sphere(map, centre, radius)?))
    }

    /// [`Snapshot::within_cone`] for the latest tick, without those removed since.
    ///
    /// # Errors
    /// As for that.
    pub fn within_cone(
        &self,
        map: MapId,
        apex: impl Into<[f32; 2]>,
        facing: f32,
        fov: f32,
        radius: f32,
    ) -> Result<impl Iterator<Item = Entity>> {
        Ok(self.still_there(self.latest().within_cone(map, apex, facing, fov, radius)?))
    }

    /// [`Snapshot::along`] for the latest tick, without those removed since.
    ///
    /// # Errors
    /// As for that.
    pub fn along(
        &self,
        map: MapId,
        from: impl Into<[f32; 2]>,
        to: impl Into<[f32; 2]>,
        width: f32,
    ) -> Result<impl Iterator<Item = Entity>> {
        Ok(self.still_there(self.latest().along(map, from, to, width)?))
    }

    /// [`Snapshot::inside`] for the latest tick, without those removed since.
    ///
    /// # Errors
    /// As for that.
    pub fn inside(&self, map: MapId, area: [f32; 4]) -> Result<impl Iterator<Item = Entity>> {
        Ok(self.still_there(self.latest().inside(map, area)?))
    }

    /// [`Snapshot::nearest`] for the latest tick, of those that have not been removed since.
    ///
    /// # Errors
    /// As for that.
    pub fn nearest(
        &self,
        map: MapId,
        to: impl Into<[f32; 2]>,
        mut accept: impl FnMut(&Entity) -> bool,
    ) -> Result<Option<Entity>> {
        self.latest().nearest(map, to, |entity| self.is_still_there(entity.id) && accept(entity))
    }
}
