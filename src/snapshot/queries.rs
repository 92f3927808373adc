//! The questions a server asks of a snapshot.

use std::fmt;
use std::sync::Arc;

use super::Frame;
use super::lists::MapLists;
use super::places::MapPlaces;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{EntityKind, EntityRef};
use crate::geometry::{PAD, Point, Rect, Squares, distance_squared, within};
use crate::ids::{EntityId, MapId, MapSlot, Row};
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
    pub(super) layers: u64,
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
pub struct Snapshot(pub(super) Arc<Frame>);

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("tick", &self.tick()).finish_non_exhaustive()
    }
}

pub(super) fn not_enabled(setting: &str) -> Error {
    Error::new(ErrorKind::NotEnabled, format!("this query needs the engine's setting `{setting}` to be on"))
}

impl Snapshot {
    /// The tick at whose end it was taken.
    pub fn tick(&self) -> u64 {
        self.0.places.tick
    }

    pub(crate) fn address(&self, id: EntityId) -> Option<crate::state::Address> {
        self.0.places.find(id).map(|(_, address)| address)
    }

    #[inline]
    fn lists(&self, map: MapSlot) -> Option<&MapLists> {
        self.0.lists.get(usize::from(map))?.as_deref()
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
    fn pair_entities(
        &self,
        list: fn(&MapLists, Row) -> &[Row],
        id: EntityId,
    ) -> Result<impl Iterator<Item = Entity>> {
        if !self.0.enabled.pair_queries {
            return Err(not_enabled("pair_queries"));
        }
        let found =
            self.0.places.find(id).and_then(|(map, at)| Some((map, list(self.lists(at.map)?, at.row))));
        let (map, rows) = found.unwrap_or((&self.0.nowhere, &[]));
        let of_depth = move |depth| rows.iter().filter(move |&&row| map.roster.depth(row) == depth);
        Ok((0..=map.roster.deepest).flat_map(of_depth).filter_map(|&row| map.entity(row)))
    }

    /// The players whose clients know this entity: its broadcast list.
    ///
    /// # Errors
    /// `NotEnabled` without [`Config::pair_queries`](crate::Config::pair_queries).
    pub fn viewers_of(&self, entity: EntityId) -> Result<impl Iterator<Item = Entity>> {
        self.pair_entities(|lists, row| lists.viewers_of.get(row), entity)
    }

    /// Everything this player's client knows, parents before their children.
    ///
    /// # Errors
    /// `NotEnabled` without [`Config::pair_queries`](crate::Config::pair_queries).
    pub fn view_of(&self, player: EntityId) -> Result<impl Iterator<Item = Entity>> {
        self.pair_entities(|lists, row| lists.view_of.get(row), player)
    }

    /// Whom this monster has spotted, or who is inside this trigger.
    ///
    /// # Errors
    /// `NotEnabled` without [`Config::pair_queries`](crate::Config::pair_queries).
    pub fn spotted_by(&self, monster: EntityId) -> Result<impl Iterator<Item = Entity>> {
        self.pair_entities(|lists, row| lists.spotted_by.get(row), monster)
    }

    fn searchable(&self, map: MapId) -> Result<Ground<'_>> {
        if !self.0.enabled.spatial_queries {
            return Err(not_enabled("spatial_queries"));
        }
        let found = self
            .0
            .places
            .map(map.slot)
            .filter(|places| places.id == map && !places.is_removed)
            .zip(self.lists(map.slot));
        found
            .map(|(places, lists)| Ground { places, lists })
            .ok_or_else(|| map.unknown_to(self.0.places.engine))
    }

    /// Every entity whose body is within `radius` of a point, the border included. Walls, layers and hiding play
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
        Ok(self.searchable(map)?.in_circle(centre, radius))
    }

    /// Like [`within`](Self::within), around a point with a height.
    ///
    /// # Errors
    /// As for [`within`](Self::within).
    pub fn within_sphere(
        &self,
        map: MapId,
        centre: impl Into<[f32; 3]>,
        radius: f32,
    ) -> Result<impl Iterator<Item = Entity>> {
        let [x, y, z] = self.searchable(map)?.places.up.reorder(centre.into());
        limits::coordinate("z", z)?;
        Ok(self.within(map, [x, y], radius)?.filter(move |it| {
            distance_squared(it.position, [x, y]) + (it.z - z) * (it.z - z)
                <= (radius + it.size) * (radius + it.size)
        }))
    }

    /// Every entity whose body touches the closed rectangle `[x0, y0, x1, y1]`.
    ///
    /// # Errors
    /// As for [`within`](Self::within).
    pub fn inside(&self, map: MapId, area: [f32; 4]) -> Result<impl Iterator<Item = Entity>> {
        limits::point("area", [area[0], area[1]]).and(limits::point("area", [area[2], area[3]]))?;
        let area = Rect::from_corners(area);
        Ok(self.searchable(map)?.candidates(area).filter(move |it| {
            area.contains(it.position)
                || it.size > 0.0 && within(it.position, area.clamp(it.position), it.size)
        }))
    }

    /// The entity whose body is nearest, of those on the map that `accept` takes; of equals, the one with the lowest id.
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
        let to = to.into();
        let ground = self.searchable(map)?;
        limits::point("at", to)?;
        let everything = 4.0 * MAX_COORDINATE;
        let gap = |it: &Entity| f64::from(distance_squared(it.position, to)).sqrt() - f64::from(it.size);
        let mut radius = ground.lists.buckets.side / 2.0;
        loop {
            let accepted = ground.in_circle(to, radius).filter(&mut accept);
            let nearest = accepted.min_by(|a, b| gap(a).total_cmp(&gap(b)).then(a.id.cmp(&b.id)));
            if nearest.is_some() || radius >= everything {
                return Ok(nearest);
            }
            let squares_across = 6.0 * radius / ground.lists.buckets.side;
            let exhausts = squares_across * squares_across > ground.places.at.len() as f32;
            radius = if exhausts { everything } else { 3.0 * radius };
        }
    }
}

/// One map that can be searched.
#[derive(Clone, Copy)]
struct Ground<'a> {
    places: &'a MapPlaces,
    lists: &'a MapLists,
}

impl<'a> Ground<'a> {
    /// The entities in the squares from which a body could touch `area`; or of the whole map, when that is less work.
    fn candidates(self, area: Rect) -> impl Iterator<Item = Entity> + 'a {
        let Self { places, lists } = self;
        let buckets = self.lists.buckets;
        let largest = places.roster.largest_size;
        let area = if largest > 0.0 { area.widened(largest * PAD + 0.25) } else { area };
        let range = Squares { min: buckets.square(area.min), max: buckets.square(area.max) };
        let rows = places.at.len() as Row;
        let by_square = range.count() <= u64::from(rows);
        let squares = by_square.then(|| range.iter()).into_iter().flatten().flat_map(move |square| {
            let shared = lists.by_bucket.get(buckets.of(square)).iter().copied();
            shared.filter(move |&row| buckets.square(places.at[row as usize]) == square)
        });
        squares.chain(0..if by_square { 0 } else { rows }).filter_map(|row| places.entity(row))
    }

    fn in_circle(self, centre: Point, radius: f32) -> impl Iterator<Item = Entity> + 'a {
        // The constant covers distances so small that their squares round to zero.
        let area = Rect::around(centre, radius * PAD + 1e-18);
        self.candidates(area).filter(move |entity| within(entity.position, centre, radius + entity.size))
    }
}
