//! Questions about the world as it stands, commands since the last tick included.

use super::Engine;
use crate::error::Result;
use crate::event::{EntityKind, EntityRef};
use crate::geometry::{Goal, flat};
use crate::ids::{EntityId, MapId};
use crate::index::SightIndex;
use crate::inspect::{EntityInfo, GroupInfo, MapInfo};
use crate::limits;
use crate::pose::{IntoPose, Pose};
use crate::rules::Sight;
use crate::settings::EntityDef;
use crate::state::{Address, Map, Walker, check_slot};
use crate::terrain::{Aspect, Progress, RouteRequest};

impl Engine {
    #[inline]
    fn map(&self, map: MapId) -> Result<&Map> {
        self.check_sound()?;
        Ok(self.world.map(self.world.map_slot(map)?))
    }

    pub(super) fn address(&self, entity: EntityId) -> Result<Address> {
        self.check_sound()?;
        self.world.address(entity)
    }

    /// The two ends of a line. One without a height is on the floor nearest to the other's.
    #[inline(always)]
    fn ends(&self, map: MapId, ends: [Pose; 2]) -> Result<(&Map, [[f32; 3]; 2])> {
        let map = self.map(map)?;
        let [from, to] = ends.map(|end| Goal::from(self.world.config.up.level(end)));
        for (name, end) in [("from", from), ("to", to)] {
            map.check_holds(name, end.at)?;
            limits::coordinate(name, end.z.unwrap_or(0.0))?;
        }
        let from = map.height_for(from, to.z.unwrap_or(0.0));
        Ok((map, [from, map.height_for(to, from[2])]))
    }

    /// Whether two who stood at these places would see each other, as far as walls, screens and the ground go. A
    /// place without a height is on the nearest floor.
    ///
    /// # Errors
    /// `OffMap`; `InvalidValue` or `Limit` for a bad number; `UnknownMap`.
    pub fn line_of_sight<const N: usize, const M: usize>(
        &self,
        map: MapId,
        from: impl IntoPose<N>,
        to: impl IntoPose<M>,
    ) -> Result<bool> {
        let (map, [from, to]) = self.ends(map, [from.into_pose(), to.into_pose()])?;
        Ok(map.terrain.is_clear(from, to))
    }

    /// Where a line first meets a wall, a screen or the ground, or `None` if it does not on the map: a shot, or a blink.
    /// The place is just short of that, and has a height unless `from` is two numbers. An end without a height is at the
    /// eyes of one who stands there. One with a height is taken as it is, and an entity's own is that of its feet.
    ///
    /// # Errors
    /// As for [`line_of_sight`](Self::line_of_sight), but `to` may be off the map.
    pub fn ray<const N: usize, const M: usize, P: IntoPose<N>>(
        &self,
        map: MapId,
        from: P,
        to: impl IntoPose<M>,
    ) -> Result<Option<P::Place>> {
        let map = self.map(map)?;
        let up = self.world.config.up;
        let [from, to] = [from.into_pose(), to.into_pose()].map(|end| Goal::from(up.level(end)));
        map.check_holds("from", from.at)?;
        limits::point("to", to.at)?;
        limits::coordinate("from", from.z.unwrap_or(0.0))?;
        limits::coordinate("to", to.z.unwrap_or(0.0))?;
        let in_space = |end: Goal, near: f32| {
            let [.., floor] = map.height_for(Goal::from(map.bounds.clamp(end.at)), near);
            end.or_at(floor + map.terrain.eye_height())
        };
        let from = in_space(from, to.z.unwrap_or(0.0));
        let to = in_space(to, from[2] - map.terrain.eye_height());
        Ok(map.terrain.first_hit(from, map.bounds.cut(from, to)).map(|hit| P::place(hit, up)))
    }

    /// The height of the floor at a place, if the map's ground has one there. Of several, it is that nearest to the
    /// place's own height, or else to 0.
    ///
    /// # Errors
    /// As for [`line_of_sight`](Self::line_of_sight).
    pub fn floor<const N: usize>(&self, map: MapId, at: impl IntoPose<N>) -> Result<Option<f32>> {
        let map = self.map(map)?;
        let Pose { at, z, .. } = self.world.config.up.level(at.into_pose());
        map.check_holds("at", at)?;
        limits::coordinate("z", z.unwrap_or(0.0))?;
        Ok(map.terrain.floor(at, z.unwrap_or(0.0)))
    }

    /// Whether a point is inside a wall or barrier that has no `z_range`. One on its face is not.
    ///
    /// # Errors
    /// As for [`line_of_sight`](Self::line_of_sight).
    pub fn in_wall(&self, map: MapId, at: impl Into<[f32; 2]>) -> Result<bool> {
        let map = self.map(map)?;
        let at = at.into();
        map.check_holds("at", at)?;
        Ok(map.terrain.walking().holds(at))
    }

    /// The waypoints after `from` that lead to `to`, around walls and barriers and along the ground, or `None` if
    /// there is no route. They have heights, unless `from` is two numbers.
    ///
    /// Over tiles, the route is no longer than the shortest eight-way one that cuts no corner. The search
    /// runs to its end in this call, outside the budget of any tick, and gives up after 2^23 steps.
    ///
    /// # Errors
    /// As for [`line_of_sight`](Self::line_of_sight).
    pub fn route<const N: usize, const M: usize, P: IntoPose<N>>(
        &self,
        map: MapId,
        from: P,
        to: impl IntoPose<M>,
    ) -> Result<Option<Vec<P::Place>>> {
        let (map @ Map { terrain, .. }, [from, to]) = self.ends(map, [from.into_pose(), to.into_pose()])?;
        let ([.., z], reach) = terrain.landing(to.into(), from[2]);

        let request =
            RouteRequest { heights: [from[2], z], reach, ..RouteRequest::between(flat(from), flat(to)) };
        let progress =
            if terrain.has_own_routes() { request.on_ground(terrain) } else { terrain.search(&request) };
        let place = |corner: Goal| {
            P::place(
                corner.z.map_or_else(|| map.height_for(corner, z), |z| corner.or_at(z)),
                self.world.config.up,
            )
        };
        Ok(if let Progress::Found(corners) = progress {
            Some(corners.into_iter().map(|corner| place(corner.goal)).collect())
        } else {
            None
        })
    }

    /// The corners that a walker has yet to pass, in the [host's order](crate::Config::up). There are none while it
    /// stands.
    ///
    /// # Errors
    /// `UnknownEntity`.
    pub fn route_of(&self, entity: EntityId) -> Result<Vec<[f32; 3]>> {
        let Address { map, row, .. } = self.address(entity)?;
        let map = self.world.map(map);
        let up = self.world.config.up;
        let corners = map.walkers.get(row).into_iter().flat_map(Walker::ahead);
        Ok(corners.map(|corner| up.reorder(map.height_for(corner, map.entities.z(row)))).collect())
    }

    /// An entity's place and main settings.
    ///
    /// # Errors
    /// `UnknownEntity`.
    pub fn entity_info(&self, entity: EntityId) -> Result<EntityInfo> {
        let Address { map: slot, row, .. } = self.address(entity)?;
        let map = self.world.map(slot);
        let entities = &map.entities;
        let profile = map.entities.profile(row);
        Ok(EntityInfo {
            kind: profile.kind,
            tag: entities.body(row).tag,
            map: self.world.map_id(slot),
            position: entities.at(row),
            z: entities.z(row),
            point: self.world.config.up.reorder(entities.point(row)),
            parent: map.families.parent_of(row).map(|parent| entities.entity_ref(parent, self.world.engine)),
            hidden: profile.hidden,
            visible_from: profile.visible_from,
            zone: map.zone_of(row),
            view_radius: (profile.kind == EntityKind::Player)
                .then(|| profile.view_radius.unwrap_or(map.def.view_radius))
                .or(profile.view_radius),
            radius: (profile.kind == EntityKind::Monster).then_some(profile.radius),
            fov: profile.fov,
            facing: entities.angle(row),
            goal: map.goal_of(row).map(|goal| self.world.config.up.reorder(goal)),
            size: profile.size,
            is_resting: map.walkers.resting.contains(row),
            state: map.state_of(row),
            is_held: map.holds.has(row),
            is_stunned: map.holds.stuns(row),
            leader: map.walkers.leader_of(row).map(|leader| entities.entity_ref(leader, self.world.engine)),
            leash: profile.chase.then_some(profile.leash),
            target: map.fights.target_of(row).map(|target| entities.entity_ref(target, self.world.engine)),
        })
    }

    /// Whether a chaser would answer a provocation in the coming tick with [`Evades`](crate::AlertKind::Evades), as far as
    /// the latest tick knew. A host can so void a blow as it lands.
    ///
    /// # Errors
    /// `UnknownEntity`.
    pub fn would_evade(&self, monster: EntityId, by: EntityId) -> Result<bool> {
        let ours = self.address(monster)?;
        let theirs = self.address(by)?;
        let map = self.world.map(ours.map);
        let fighting = &Default::default();
        let sight = Sight { map, now: map.time(self.world.tick), forgotten: &self.world.forgotten, fighting };
        Ok(ours.map == theirs.map && ours != theirs && sight.would_evade((ours.row, theirs.row)))
    }

    /// Those on whom a monster has [threat](crate::Command::Provoke), the highest first, as of the latest tick.
    ///
    /// # Errors
    /// `UnknownEntity`.
    pub fn threat_of(&self, monster: EntityId) -> Result<Vec<(EntityRef, f64)>> {
        let Address { map, row, .. } = self.address(monster)?;
        let Map { entities, directives, .. } = self.world.map(map);
        let mut all = Vec::from_iter(directives.threats(row).filter(|it| entities.is_here(it.0)));
        all.sort_by(|a, b| {
            b.1.total_cmp(&a.1).then(entities.body(a.0).serial.cmp(&entities.body(b.0).serial))
        });
        Ok(all
            .into_iter()
            .map(|(subject, threat)| (entities.entity_ref(subject, self.world.engine), threat))
            .collect())
    }

    /// The number by which [frames](crate::Tick::frames) name an entity, for as long as it stays on its map. A message
    /// can so refer to one.
    ///
    /// # Errors
    /// `UnknownEntity`.
    pub fn frame_id(&self, entity: EntityId) -> Result<u32> {
        Ok(self.address(entity)?.row)
    }

    /// What [`set_data`](Self::set_data) has put in one of an entity's slots.
    ///
    /// # Errors
    /// `UnknownEntity`; `InvalidValue` if there is no such slot.
    pub fn data_of(&self, entity: EntityId, slot: u8) -> Result<&[u8]> {
        let Address { map, row, .. } = self.address(entity)?;
        check_slot(slot)?;
        Ok(self.world.map(map).data.bytes(row, slot))
    }

    /// The id that [`EntityId::to_bits`] made a number of. One that names no entity is refused when it is used.
    #[inline]
    pub fn entity_id(&self, bits: u64) -> EntityId {
        EntityId::from_bits(bits, self.ids.engine)
    }

    /// The id that [`MapId::to_bits`] made a number of. One that names no map is refused when it is used.
    pub fn map_id(&self, bits: u64) -> MapId {
        MapId::from_bits(bits, self.ids.engine)
    }

    /// The entity with this [tag](EntityDef::tag); of several, the earliest spawned. The first call makes an
    /// index, which spawning and despawning then keep up.
    pub fn find(&self, tag: u64) -> Option<EntityId> {
        self.world.find_by_tag(tag)
    }

    /// Every map, in no promised order.
    pub fn maps(&self) -> impl Iterator<Item = MapId> {
        self.world.maps().filter(|(_, map)| !map.removed).map(|(slot, _)| self.world.map_id(slot))
    }

    /// A def that names every setting that the entity has.
    ///
    /// # Errors
    /// `UnknownEntity`.
    pub fn entity_def(&self, entity: EntityId) -> Result<EntityDef> {
        let Address { map, row, .. } = self.address(entity)?;
        Ok(self.world.map(map).def_of(row, self.world.config.up))
    }

    /// Which of three numbers it takes for the height.
    pub fn up(&self) -> crate::Up {
        self.world.config.up
    }

    /// A map's settings, and the piece size in use.
    ///
    /// # Errors
    /// `UnknownMap`.
    pub fn map_info(&self, map: MapId) -> Result<MapInfo> {
        let found @ Map { def, bounds, .. } = self.map(map)?;
        Ok(MapInfo {
            bounds: bounds.corners(),
            view: def.view,
            zone_size: def.zone_size,
            view_radius: def.view_radius,
            view_margin: def.usual_margin(),
            view_vertical: def.view_vertical,
            view_walls: def.view_walls,
            view_limit: def.view_limit.unwrap_or(found.usual_view_limit()),
            tile_size: def.tile_size,
            units_per_metre: def.units_per_metre,
            ground: found.terrain.ground().map(|ground| ground.fingerprint()),
            piece_size: self.ticker.with_sight_index(map.slot, |index| SightIndex::piece_size(index, found)),
        })
    }

    /// A map's walls that have no `z_range`, as rectangles `[x0, y0, x1, y1]` that do not overlap.
    ///
    /// # Errors
    /// `UnknownMap`.
    pub fn walls(&self, map: MapId) -> Result<Vec<[f32; 4]>> {
        self.rectangles(map, None)
    }

    /// Like [`walls`](Self::walls), with the barriers or the screens too: all that bars one aspect.
    ///
    /// # Errors
    /// `UnknownMap`.
    pub fn obstacles(&self, map: MapId, barring: Aspect) -> Result<Vec<[f32; 4]>> {
        self.rectangles(map, Some(barring))
    }

    fn rectangles(&self, map: MapId, only: Option<Aspect>) -> Result<Vec<[f32; 4]>> {
        let walls = self.map(map)?.terrain.barring(only);
        Ok(walls.rectangles().into_iter().map(|tiles| walls.outline(tiles).corners()).collect())
    }

    /// Every monster group with the marks in its cell, as of the latest tick. For drawing: how
    /// monsters are grouped may change between releases.
    ///
    /// # Errors
    /// Only that of an engine that has failed.
    pub fn groups(&self) -> Result<Vec<GroupInfo>> {
        self.check_sound()?;
        let mut groups = Vec::new();
        for (slot, map) in self.world.maps() {
            self.ticker.with_sight_index(slot, |index| {
                if let Some(index) = index {
                    groups.extend(index.describe_groups(self.world.map_id(slot), &map.entities));
                }
            });
        }
        Ok(groups)
    }
}
