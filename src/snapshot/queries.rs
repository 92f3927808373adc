//! The questions a server asks of a snapshot. None of them allocates.

use std::fmt;
use std::sync::Arc;

use super::Frame;
use super::lists::{BUCKETS, SPOTTED_BY, VIEW_OF, VIEWERS_OF, bucket, query_square};
use crate::error::{Error, ErrorKind, Result};
use crate::event::EntityKind;
use crate::geometry::{PAD, Point, Rect, Squares, distance_squared, within};
use crate::ids::{EntityId, MapId, Slot};
use crate::limits::{self, MAX_COORDINATE};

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
}

/// The world at the end of one tick. It never changes, and holding it stalls nothing.
///
/// Its lists agree with the events up to that tick. They come in no promised order. An entity that
/// is not in the snapshot, or is of the wrong kind for the question, has empty lists.
#[derive(Clone)]
pub struct Snapshot(pub(super) Arc<Frame>);

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("tick", &self.tick()).finish_non_exhaustive()
    }
}

fn not_enabled(setting: &str) -> Error {
    Error::new(ErrorKind::NotEnabled, format!("this query needs Config::{setting}(true)"))
}

impl Snapshot {
    /// The tick at whose end it was taken.
    pub fn tick(&self) -> u64 {
        self.0.positions.tick
    }

    #[inline]
    fn at_slot(&self, slot: Slot) -> Option<Entity> {
        let positions = &*self.0.positions;
        let (identity, engine) = (positions.identities.get(slot as usize)?, positions.engine);
        Some(Entity {
            kind: identity.kind?,
            id: EntityId { slot, version: identity.version, engine },
            tag: identity.tag,
            map: MapId {
                slot: identity.map,
                version: positions.maps[usize::from(identity.map)].version,
                engine,
            },
            position: positions.at[slot as usize],
        })
    }

    /// The entity, if it was alive at the end of this tick.
    #[inline]
    pub fn get(&self, id: EntityId) -> Option<Entity> {
        self.at_slot(id.slot).filter(|entity| entity.id == id)
    }

    /// Every entity.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        (0..self.0.positions.identities.len() as Slot).filter_map(|slot| self.at_slot(slot))
    }

    /// The entities that walked or were moved in this tick.
    pub fn moved(&self) -> impl Iterator<Item = Entity> {
        self.0.positions.moved.iter().filter_map(|slot| self.at_slot(slot))
    }

    fn pair_list(&self, list: usize, id: EntityId) -> Result<&[Slot]> {
        if !self.0.has_pairs {
            return Err(not_enabled("pair_queries"));
        }
        Ok(if self.get(id).is_some() { self.0.lists[list].get(id.slot) } else { &[] })
    }

    fn pair_entities(&self, list: usize, id: EntityId) -> Result<impl Iterator<Item = Entity>> {
        Ok(self.pair_list(list, id)?.iter().filter_map(|&slot| self.at_slot(slot)))
    }

    /// The players whose clients know this entity: its broadcast list.
    ///
    /// # Errors
    /// `NotEnabled` without [`Config::pair_queries`](crate::Config::pair_queries).
    pub fn viewers_of(&self, entity: EntityId) -> Result<impl Iterator<Item = Entity>> {
        self.pair_entities(VIEWERS_OF, entity)
    }

    /// Everything this player's client knows: what to send after a reconnect.
    ///
    /// # Errors
    /// `NotEnabled` without [`Config::pair_queries`](crate::Config::pair_queries).
    pub fn view_of(&self, player: EntityId) -> Result<impl Iterator<Item = Entity>> {
        self.pair_entities(VIEW_OF, player)
    }

    /// Those in the player's view that [moved](Self::moved), including any that have just appeared.
    ///
    /// # Errors
    /// `NotEnabled` without [`Config::pair_queries`](crate::Config::pair_queries).
    pub fn moved_in_view_of(&self, player: EntityId) -> Result<impl Iterator<Item = Entity>> {
        let moved =
            self.pair_list(VIEW_OF, player)?.iter().filter(|&&slot| self.0.positions.moved.contains(slot));
        Ok(moved.filter_map(|&slot| self.at_slot(slot)))
    }

    /// Whom this monster has spotted.
    ///
    /// # Errors
    /// `NotEnabled` without [`Config::pair_queries`](crate::Config::pair_queries).
    pub fn spotted_by(&self, monster: EntityId) -> Result<impl Iterator<Item = Entity>> {
        self.pair_entities(SPOTTED_BY, monster)
    }

    /// The piece size of a map that can be searched.
    fn searchable(&self, map: MapId) -> Result<f32> {
        if self.0.buckets == 0 {
            return Err(not_enabled("spatial_queries"));
        }
        let positions = &self.0.positions;
        let facts = positions
            .maps
            .get(usize::from(map.slot))
            .filter(|facts| facts.version == map.version && map.engine == positions.engine);
        facts.map(|facts| facts.piece_size).ok_or_else(|| map.unknown_to(positions.engine))
    }

    /// The entities in the squares that `area` touches; or of the whole map, when that is less work.
    fn candidates(&self, map: MapId, piece_size: f32, area: Rect) -> impl Iterator<Item = Entity> {
        let range =
            Squares { min: query_square(piece_size, area.min), max: query_square(piece_size, area.max) };
        let slots = self.0.positions.identities.len() as Slot;
        let by_square = range.count() <= u64::from(slots);
        let squares = by_square.then(|| range.iter()).into_iter().flatten().flat_map(move |square| {
            let shared = self.0.lists[BUCKETS].get(bucket(self.0.buckets, map.slot, square));
            shared
                .iter()
                .copied()
                .filter(move |&slot| query_square(piece_size, self.0.positions.at[slot as usize]) == square)
        });
        squares
            .chain(0..if by_square { 0 } else { slots })
            .filter_map(|slot| self.at_slot(slot))
            .filter(move |entity| entity.map == map)
    }

    fn in_circle(
        &self,
        map: MapId,
        piece_size: f32,
        centre: Point,
        radius: f32,
    ) -> impl Iterator<Item = Entity> {
        // The constant covers distances so small that their squares round to zero.
        let area = Rect::around(centre, radius * PAD + 1e-18);
        self.candidates(map, piece_size, area).filter(move |entity| within(entity.position, centre, radius))
    }

    /// Every entity within `radius` of a point, the border included. Walls, layers and hiding play
    /// no part.
    ///
    /// # Errors
    /// `NotEnabled` without [`Config::spatial_queries`](crate::Config::spatial_queries);
    /// `UnknownMap`; `InvalidValue` or `Limit` for a bad number.
    pub fn within(
        &self,
        map: MapId,
        centre: impl Into<[f32; 2]>,
        radius: f32,
    ) -> Result<impl Iterator<Item = Entity>> {
        let centre = centre.into();
        limits::point("at", centre).and(limits::length("radius", radius))?;
        Ok(self.in_circle(map, self.searchable(map)?, centre, radius))
    }

    /// Every entity in the closed rectangle `[x0, y0, x1, y1]`.
    ///
    /// # Errors
    /// As for [`within`](Self::within).
    pub fn inside(&self, map: MapId, area: [f32; 4]) -> Result<impl Iterator<Item = Entity>> {
        limits::point("area", [area[0], area[1]]).and(limits::point("area", [area[2], area[3]]))?;
        let area = Rect::from_corners(area);
        Ok(self
            .candidates(map, self.searchable(map)?, area)
            .filter(move |entity| area.contains(entity.position)))
    }

    /// The nearest entity on the map that `accept` takes; of equals, the one with the lowest id.
    /// `accept` may be asked about an entity more than once.
    ///
    /// # Errors
    /// As for [`within`](Self::within).
    pub fn nearest(
        &self,
        map: MapId,
        to: impl Into<[f32; 2]>,
        mut accept: impl FnMut(&Entity) -> bool,
    ) -> Result<Option<Entity>> {
        let (to, piece_size) = (to.into(), self.searchable(map)?);
        limits::point("at", to)?;
        let everything = 4.0 * MAX_COORDINATE;
        let wider = |&radius: &f32| {
            let squares_across = 12.0 * radius / piece_size;
            let exhausts = squares_across * squares_across > self.0.positions.identities.len() as f32;
            (radius < everything).then_some(if exhausts { everything } else { 3.0 * radius })
        };
        Ok(std::iter::successors(Some(piece_size / 4.0), wider).find_map(|radius| {
            let accepted = self.in_circle(map, piece_size, to, radius).filter(&mut accept);
            accepted.min_by_key(|entity| (distance_squared(entity.position, to).to_bits(), entity.id))
        }))
    }
}
