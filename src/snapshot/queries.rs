//! The questions a server asks of a snapshot.

use std::fmt;
use std::sync::Arc;

use super::Published;
use super::lookups::PairQuery;
use crate::error::Result;
use crate::event::{EntityKind, EntityRef};
use crate::ids::{EntityId, MapId};

/// An entity as a [`Snapshot`] holds it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entity {
    /// Its handle.
    pub id: EntityId,
    /// The tag it was spawned with.
    pub tag: u64,
    /// Player, monster or object.
    pub kind: EntityKind,
    /// The map it is on.
    pub map: MapId,
    /// Where on that map.
    pub position: [f32; 2],
    /// Its height.
    pub z: f32,
    /// Both together, in the [host's order](crate::Config::up).
    pub point: [f32; 3],
    /// From -180 to 180 degrees.
    pub facing: f32,
    /// What it is attached to.
    pub parent: Option<EntityRef>,
    /// The radius of its body.
    pub size: f32,
    pub(crate) layers: u64,
}

impl Entity {
    /// Whether it is on this layer: a filter for any query.
    #[inline]
    pub fn is_on(&self, layer: u8) -> bool {
        self.layers.checked_shr(layer.into()).is_some_and(|layers| layers & 1 == 1)
    }
}

/// The world at the end of one tick. It never changes, and holding it stalls nothing.
///
/// Its lists agree with the events up to that tick. Their order follows from the commands alone, and is
/// the same after a restore. An entity that is not in the snapshot, or is of the wrong kind for the question, has empty lists.
#[derive(Clone)]
pub struct Snapshot(pub(super) Arc<Published>);

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("tick", &self.tick()).finish_non_exhaustive()
    }
}

impl Snapshot {
    /// The tick at whose end it was taken.
    pub fn tick(&self) -> u64 {
        self.0.places.tick
    }

    pub(crate) fn address(&self, id: EntityId) -> Option<crate::state::Address> {
        self.0.places.find(id).map(|(_, address)| address)
    }

    /// The entity, if it was alive at the end of this tick.
    #[inline]
    pub fn get(&self, id: EntityId) -> Option<Entity> {
        self.0.places.find(id).and_then(|(map, address)| map.entity(address.row))
    }

    /// Every entity.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        let places = &*self.0.places;
        places.directory.iter().filter_map(|address| places.map(address.map)?.entity(address.row))
    }

    /// The entities that walked, were moved or turned in this tick.
    pub fn moved(&self) -> impl Iterator<Item = Entity> {
        let maps = self.0.places.maps.iter().flatten().filter(|map| map.tick == self.tick());
        maps.flat_map(|map| map.moved.iter().filter_map(|row| map.entity(row)))
    }

    #[inline]
    fn pair_entities(&self, query: PairQuery, id: EntityId) -> impl Iterator<Item = Entity> {
        let (map, rows) = match self.0.places.find(id) {
            Some((map, at)) => (map, self.0.lookups.pairs(query, at.map, at.row)),
            None => (&self.0.nowhere, &[][..]),
        };
        let of_depth = move |depth| rows.iter().filter(move |&&row| map.roster.depth(row) == depth);
        (0..=map.roster.deepest).flat_map(of_depth).filter_map(|&row| map.entity(row))
    }

    /// The players whose clients know this entity: its broadcast list.
    ///
    /// # Errors
    /// None so far.
    pub fn viewers_of(&self, entity: EntityId) -> Result<impl Iterator<Item = Entity>> {
        Ok(self.pair_entities(PairQuery::ViewersOf, entity))
    }

    /// Everything this player's client knows, parents before their children.
    ///
    /// # Errors
    /// None so far.
    pub fn view_of(&self, player: EntityId) -> Result<impl Iterator<Item = Entity>> {
        Ok(self.pair_entities(PairQuery::ViewOf, player))
    }

    /// The number by which [frames](crate::Tick::frames) name an entity, for as long as it stays on its map.
    pub fn frame_id(&self, entity: EntityId) -> Option<u32> {
        Some(self.address(entity)?.row)
    }

    /// Whom a player's client means by a number from its frames: its own player, or one that it knows. So a client
    /// cannot aim at someone that it has not been told of.
    pub fn known_as(&self, player: EntityId, frame_id: u32) -> Option<Entity> {
        let (map, at) = self.0.places.find(player)?;
        let knows =
            || self.0.lookups.pairs(PairQuery::ViewOf, at.map, at.row).binary_search(&frame_id).is_ok();
        if frame_id == at.row || knows() { map.entity(frame_id) } else { None }
    }

    /// Whom this monster has spotted, or who is inside this trigger.
    ///
    /// # Errors
    /// None so far.
    pub fn spotted_by(&self, monster: EntityId) -> Result<impl Iterator<Item = Entity>> {
        Ok(self.pair_entities(PairQuery::SpottedBy, monster))
    }
}
