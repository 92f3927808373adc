//! The latest snapshot's questions, asked of an engine. It knows who has been removed since, and leaves them out.

use super::Engine;
use crate::error::{ErrorKind, Result};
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
    /// Only that of an engine that has failed.
    pub fn viewers_of(&self, entity: EntityId) -> Result<impl Iterator<Item = Entity>> {
        self.check_sound()?;
        Ok(self.still_there(self.latest().viewers_of(entity)?))
    }

    /// [`Snapshot::view_of`] for the latest tick, without those removed since.
    ///
    /// # Errors
    /// Only that of an engine that has failed.
    pub fn view_of(&self, player: EntityId) -> Result<impl Iterator<Item = Entity>> {
        self.check_sound()?;
        Ok(self.still_there(self.latest().view_of(player)?))
    }

    /// [`Snapshot::known_as`] for the latest tick, unless that one has been removed since.
    pub fn known_as(&self, player: EntityId, frame_id: u32) -> Option<Entity> {
        self.latest().known_as(player, frame_id).filter(|entity| self.is_still_there(entity.id))
    }

    /// [`Snapshot::spotted_by`] for the latest tick, without those removed since.
    ///
    /// # Errors
    /// Only that of an engine that has failed.
    pub fn spotted_by(&self, monster: EntityId) -> Result<impl Iterator<Item = Entity>> {
        self.check_sound()?;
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
        self.found_on(map, self.latest().within(map, centre, radius))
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
        self.found_on(map, self.latest().within_sphere(map, centre, radius))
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
        self.found_on(map, self.latest().within_cone(map, apex, facing, fov, radius))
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
        self.found_on(map, self.latest().along(map, from, to, width))
    }

    /// [`Snapshot::inside`] for the latest tick, without those removed since.
    ///
    /// # Errors
    /// As for that.
    pub fn inside(&self, map: MapId, area: [f32; 4]) -> Result<impl Iterator<Item = Entity>> {
        self.found_on(map, self.latest().inside(map, area))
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
        let found = self.latest().nearest(map, to, |entity| self.is_still_there(entity.id) && accept(entity));
        Ok(self.unless_new(map, found)?.flatten())
    }

    /// None for a map that was added since the latest tick, and so had nobody on it.
    #[inline(always)]
    fn unless_new<T>(&self, map: MapId, answer: Result<T>) -> Result<Option<T>> {
        self.check_sound()?;
        match answer {
            Err(error) if error.kind() == ErrorKind::UnknownMap && self.world.map_slot(map).is_ok() => {
                Ok(None)
            }
            answer => answer.map(Some),
        }
    }

    #[inline(always)]
    fn found_on(
        &self,
        map: MapId,
        answer: Result<impl Iterator<Item = Entity>>,
    ) -> Result<impl Iterator<Item = Entity>> {
        let mut found = self.unless_new(map, answer)?;
        Ok(self.still_there(std::iter::from_fn(move || found.as_mut()?.next())))
    }
}
