//! Questions about the world as it stands, commands since the last tick included.

use super::Engine;
use crate::error::{Error, ErrorKind, Result};
use crate::event::EntityKind;
use crate::explain::{Evidence, Explanation};
use crate::geometry::{Point, degrees};
use crate::ids::{EntityId, MapId};
use crate::inspect::{EntityInfo, GroupInfo, MapInfo};
use crate::terrain::{Progress, RouteRequest, Search, Walls};
use crate::world::Map;

impl Engine {
    fn map(&self, map: MapId) -> Result<&Map> {
        self.check_sound()?;
        Ok(self.world.map(self.world.map_slot_of(map)?))
    }

    fn walls_for(&self, map: MapId, from: Point, to: Point) -> Result<&Walls> {
        let map = self.map(map)?;
        map.check_holds("from", from).and(map.check_holds("to", to))?;
        Ok(&map.walls)
    }

    /// Whether no wall is between two points.
    ///
    /// # Errors
    /// `OffMap`; `InvalidValue` or `Limit` for a bad number; `UnknownMap`.
    pub fn line_of_sight(
        &self,
        map: MapId,
        from: impl Into<[f32; 2]>,
        to: impl Into<[f32; 2]>,
    ) -> Result<bool> {
        let (from, to) = (from.into(), to.into());
        Ok(!self.walls_for(map, from, to)?.between(from, to))
    }

    /// Whether a point is inside a wall. One on a wall's face is not.
    ///
    /// # Errors
    /// As for [`line_of_sight`](Self::line_of_sight).
    pub fn in_wall(&self, map: MapId, at: impl Into<[f32; 2]>) -> Result<bool> {
        let (map, at) = (self.map(map)?, at.into());
        map.check_holds("at", at)?;
        Ok(map.walls.holds(at))
    }

    /// The waypoints after `from` that lead to `to` around the walls, or `None` if there is no route.
    ///
    /// The route is no longer than the shortest eight-way tile route that cuts no corner. The search
    /// runs to its end in this call, outside the budget of any tick, and gives up after 2^20 tiles.
    ///
    /// # Errors
    /// As for [`line_of_sight`](Self::line_of_sight).
    pub fn route(
        &self,
        map: MapId,
        from: impl Into<[f32; 2]>,
        to: impl Into<[f32; 2]>,
    ) -> Result<Option<Vec<[f32; 2]>>> {
        let request = RouteRequest { from: from.into(), to: to.into(), leash: None };
        let (walls, mut search) = (self.walls_for(map, request.from, request.to)?, Search::default());
        let mut progress = search.start(walls, &request);
        loop {
            match progress {
                Progress::Searching => progress = search.resume(walls, &request, u32::MAX),
                Progress::Found(waypoints) => return Ok(Some(waypoints)),
                Progress::NoRoute => return Ok(None),
            }
        }
    }

    /// An entity's place and main settings.
    ///
    /// # Errors
    /// `UnknownEntity`.
    pub fn entity_info(&self, entity: EntityId) -> Result<EntityInfo> {
        let (slot, world) = (self.slot_of(entity)?, &self.world);
        let (profile, map) = (world.profile(slot), world.map_of(slot));
        let monster = profile.kind == EntityKind::Monster;
        Ok(EntityInfo {
            kind: profile.kind,
            tag: world.body(slot).tag,
            map: world.map_id(world.body(slot).map),
            position: world.position(slot),
            hidden: profile.hidden,
            visible_from: profile.visible_from,
            zone: self.stage.view.zone_of(slot).map(|zone| zone.map(|along| along as u32)),
            view_radius: (profile.kind == EntityKind::Player)
                .then(|| profile.view_radius.unwrap_or(map.def.view_radius)),
            radius: monster.then_some(profile.radius),
            fov: profile.fov,
            facing: degrees(world.facings.value(slot).0) as f32,
            leash: profile.chase.then_some(profile.leash),
            target: self.behaviour.target_of(slot).map(|target| world.entity_ref(target)),
        })
    }

    /// A def that names every setting the entity has, but for its path or wander.
    ///
    /// # Errors
    /// `UnknownEntity`.
    pub fn entity_def(&self, entity: EntityId) -> Result<crate::EntityDef> {
        let (slot, world) = (self.slot_of(entity)?, &self.world);
        Ok(world.profile(slot).def(world.profile(slot).kind).tag(world.body(slot).tag))
    }

    /// A map's settings, and the piece size in use.
    ///
    /// # Errors
    /// `UnknownMap`.
    pub fn map_info(&self, map: MapId) -> Result<MapInfo> {
        let Map { def, tuning, bounds, .. } = self.map(map)?;
        Ok(MapInfo {
            bounds: bounds.corners(),
            view: def.view,
            zone_size: def.zone_size,
            view_radius: def.view_radius,
            view_margin: def.view_margin,
            tile_size: def.tile_size,
            piece_size: tuning.piece,
        })
    }

    /// A map's walls as rectangles `[x0, y0, x1, y1]` that do not overlap.
    ///
    /// # Errors
    /// `UnknownMap`.
    pub fn walls(&self, map: MapId) -> Result<Vec<[f32; 4]>> {
        let walls = &self.map(map)?.walls;
        Ok(walls.rectangles().into_iter().map(|tiles| walls.outline(tiles).corners()).collect())
    }

    /// Every monster group with the marks in its cell, as of the latest tick. For drawing: how
    /// monsters are grouped may change between releases.
    ///
    /// # Errors
    /// Only that of an engine that has failed.
    pub fn groups(&self) -> Result<Vec<GroupInfo>> {
        self.check_sound()?;
        Ok(self.sight.describe_groups(&self.world))
    }

    /// Why, in the latest tick, a monster had or had not spotted the subject, or a player's client
    /// did or did not know it.
    ///
    /// # Errors
    /// `NotNow` if a command has changed the world since that tick; `WrongKind` if the observer is
    /// an object; `UnknownEntity`.
    pub fn explain(&self, observer: EntityId, subject: EntityId) -> Result<Explanation> {
        let pair = (self.slot_of(observer)?, self.slot_of(subject)?);
        if self.world.has_changes() {
            return Err(Error::new(
                ErrorKind::NotNow,
                "the world has changed since the last tick; explain right after a tick",
            ));
        }
        let tick = self.publisher.reader.latest_tick();
        let evidence = Evidence {
            world: &self.world,
            sight: &self.sight,
            view: &self.stage.view,
            events: tick.events(),
            pair,
        };
        match self.world.profile(pair.0).kind {
            EntityKind::Monster => Ok(evidence.of_sight()),
            EntityKind::Player => Ok(evidence.of_view()),
            EntityKind::Object => Err(Error::new(
                ErrorKind::WrongKind,
                "an object sees nothing; name a monster or a player first",
            )),
        }
    }
}
