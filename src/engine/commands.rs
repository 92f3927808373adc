//! The commands a host gives between ticks.

use super::Engine;
use crate::error::Result;
use crate::event::EntityKind;
use crate::geometry::Point;
use crate::ids::{EntityId, MapId};
use crate::rules::Sight;
use crate::settings::{EntityDef, MapDef};
use crate::state::Force;
use crate::terrain::Aspect;

impl Engine {
    /// Adds a map, at any time.
    ///
    /// # Errors
    /// `InvalidValue` or `Limit` for a bad setting or wall; `Limit` past 65,535 maps.
    pub fn add_map(&mut self, def: MapDef) -> Result<MapId> {
        let id = self.ids.new_map()?;
        self.add_map_as(id, def).map(|()| id)
    }

    /// Uses the reserved id, or frees it.
    pub(crate) fn add_map_as(&mut self, id: MapId, def: MapDef) -> Result<()> {
        self.sound().and_then(|world| world.add_map(id, def)).inspect_err(|_| self.ids.free_map(id.slot))
    }

    /// Removes a map and despawns its monsters and objects, whose pairs end in the next tick.
    ///
    /// # Errors
    /// `NotNow` while players remain; `UnknownMap`.
    pub fn remove_map(&mut self, map: MapId) -> Result<()> {
        self.sound()?.remove_map(map)
    }

    /// Blocks or opens the tiles whose centres lie in `[x0, y0, x1, y1]`: a door.
    ///
    /// # Errors
    /// `InvalidValue` if the area holds no tile centre; `Limit` for too large a wall; `UnknownMap`.
    pub fn set_wall(&mut self, map: MapId, area: [f32; 4], blocked: bool) -> Result<()> {
        self.sound()?.set_wall(map, area, None, blocked)
    }

    /// Like [`set_wall`](Self::set_wall) for walking or for sight alone, and leaves the other as it is.
    ///
    /// # Errors
    /// As for [`set_wall`](Self::set_wall).
    pub fn set_obstacle(&mut self, map: MapId, area: [f32; 4], only: Aspect, blocked: bool) -> Result<()> {
        self.sound()?.set_wall(map, area, Some(only), blocked)
    }

    /// Spawns a player.
    ///
    /// # Errors
    /// Those of [`EntityDef::check`]; `OffMap` for the place or a waypoint; `UnknownMap`; `Limit`
    /// past 16 million entities.
    pub fn spawn_player(&mut self, map: MapId, at: impl Into<[f32; 2]>, def: EntityDef) -> Result<EntityId> {
        self.spawn(EntityKind::Player, map, at.into(), &def)
    }

    /// Spawns a monster.
    ///
    /// # Errors
    /// As for [`spawn_player`](Self::spawn_player).
    pub fn spawn_monster(&mut self, map: MapId, at: impl Into<[f32; 2]>, def: EntityDef) -> Result<EntityId> {
        self.spawn(EntityKind::Monster, map, at.into(), &def)
    }

    /// Spawns an object: something that is seen and never sees.
    ///
    /// # Errors
    /// As for [`spawn_player`](Self::spawn_player).
    pub fn spawn_object(&mut self, map: MapId, at: impl Into<[f32; 2]>, def: EntityDef) -> Result<EntityId> {
        self.spawn(EntityKind::Object, map, at.into(), &def)
    }

    fn spawn(&mut self, kind: EntityKind, map: MapId, at: Point, def: &EntityDef) -> Result<EntityId> {
        let id = self.ids.new_entity()?;
        self.spawn_as(id, kind, map, at, def).map(|()| id)
    }

    /// Uses the reserved id, or frees it.
    pub(crate) fn spawn_as(
        &mut self,
        id: EntityId,
        kind: EntityKind,
        map: MapId,
        at: Point,
        def: &EntityDef,
    ) -> Result<()> {
        self.sound()
            .and_then(|world| world.spawn(id, kind, map, at, def))
            .inspect_err(|_| self.ids.free_entity(id.slot))
    }

    /// Removes an entity. Its pairs end in the next tick, and those events still carry its tag.
    ///
    /// # Errors
    /// `UnknownEntity`.
    pub fn despawn(&mut self, entity: EntityId) -> Result<()> {
        self.sound()?.despawn(entity)
    }

    /// Changes the settings that `def` names.
    ///
    /// # Errors
    /// Those of [`EntityDef::check`]; `InvalidValue` for another tag; `OffMap` for a waypoint;
    /// `UnknownEntity`.
    pub fn set(&mut self, entity: EntityId, def: EntityDef) -> Result<()> {
        self.sound()?.set(entity, &def)
    }

    /// Puts an entity anywhere on its map at once, be it a step or a teleport. This drops its path,
    /// wander or walk, and leaves its facing alone. A chaser disengages and takes the place as its
    /// home; it engages anew if it still has someone spotted.
    ///
    /// # Errors
    /// `OffMap`; `InvalidValue` or `Limit` for a bad number; `NotNow` if it is attached; `UnknownEntity`.
    #[inline]
    pub fn move_to(&mut self, entity: EntityId, to: impl Into<[f32; 2]>) -> Result<()> {
        let to = to.into();
        if self.world.try_step(entity, to, None) { Ok(()) } else { self.move_in_full(entity, None, to, None) }
    }

    /// Like [`move_to`](Self::move_to), with a height: x, y and z.
    ///
    /// # Errors
    /// As for [`move_to`](Self::move_to).
    #[inline]
    pub fn move_to_3d(&mut self, entity: EntityId, to: impl Into<[f32; 3]>) -> Result<()> {
        let [x, y, z] = to.into();
        if self.world.try_step(entity, [x, y], Some(z)) {
            Ok(())
        } else {
            self.move_in_full(entity, None, [x, y], Some(z))
        }
    }

    /// Makes many [moves](Self::move_to), in order.
    ///
    /// # Errors
    /// That of the first move which is refused, whose message says which it is. Then none is made.
    pub fn move_many(&mut self, moves: &[(EntityId, [f32; 2])]) -> Result<()> {
        self.check_moves(moves.iter().map(|&(entity, to)| (entity, to, None)))?;
        moves.iter().try_for_each(|&(entity, to)| self.move_to(entity, to))
    }

    /// Like [`move_many`](Self::move_many), with heights.
    ///
    /// # Errors
    /// As for [`move_many`](Self::move_many).
    pub fn move_many_3d(&mut self, moves: &[(EntityId, [f32; 3])]) -> Result<()> {
        self.check_moves(moves.iter().map(|&(entity, [x, y, z])| (entity, [x, y], Some(z))))?;
        moves.iter().try_for_each(|&(entity, to)| self.move_to_3d(entity, to))
    }

    fn check_moves(&self, moves: impl Iterator<Item = (EntityId, Point, Option<f32>)>) -> Result<()> {
        self.check_sound()?;
        let mut unusual =
            moves.enumerate().filter(|&(_, (entity, to, z))| !self.world.is_step(entity, to, z));
        unusual.try_for_each(|(index, (entity, to, z))| {
            self.world
                .check_move(entity, None, to, z)
                .map(drop)
                .map_err(|error| error.after(format_args!("move {index}")))
        })
    }

    /// Like [`move_to`](Self::move_to), onto any map.
    ///
    /// # Errors
    /// As for [`move_to`](Self::move_to); `UnknownMap`.
    pub fn move_to_map(&mut self, entity: EntityId, map: MapId, to: impl Into<[f32; 2]>) -> Result<()> {
        self.move_in_full(entity, Some(map), to.into(), None)
    }

    #[inline(never)]
    fn move_in_full(
        &mut self,
        entity: EntityId,
        map: Option<MapId>,
        to: Point,
        z: Option<f32>,
    ) -> Result<()> {
        self.sound()?.move_to(entity, map, to, z)
    }

    /// Like [`move_to`](Self::move_to), perhaps to another height, but its home, fight, path and wander go on:
    /// a knockback.
    ///
    /// # Errors
    /// As for [`move_to`](Self::move_to).
    pub fn push(&mut self, entity: EntityId, to: impl Into<[f32; 2]>, z: Option<f32>) -> Result<()> {
        self.sound()?.push(entity, to.into(), z)
    }

    /// Has an entity walk to a place, around walls, in place of its path or wander. It ends in
    /// [`Arrived`](crate::AlertKind::Arrived) or [`Blocked`](crate::AlertKind::Blocked), unless
    /// another command replaces it. A chaser in a fight leaves it, and takes no target until the walk
    /// ends; an idle one can be drawn into a fight, and walks on afterwards.
    ///
    /// # Errors
    /// As for [`move_to`](Self::move_to).
    pub fn walk(&mut self, entity: EntityId, to: impl Into<[f32; 2]>) -> Result<()> {
        self.sound()?.walk(entity, to.into())
    }

    /// Has `child` carried by `parent`, in place of its own walking or of another parent: a rider, a flag. In
    /// each tick it is put at the parent's place plus `offset` (x, y and z), and it is in view when the parent is.
    ///
    /// # Errors
    /// `NotNow` if the parent is attached or the child carries others; `WrongKind` if the child is a chaser;
    /// `InvalidValue` or `Limit` for a bad number, or if the two are one; `UnknownEntity`.
    pub fn attach(&mut self, child: EntityId, parent: EntityId, offset: impl Into<[f32; 3]>) -> Result<()> {
        self.sound()?.attach(child, parent, offset.into())
    }

    /// Leaves an entity where it stands, if it is attached.
    ///
    /// # Errors
    /// `UnknownEntity`.
    pub fn detach(&mut self, child: EntityId) -> Result<()> {
        self.sound()?.detach(child)
    }

    /// Overrides whether a player sees an entity, until set back to [`Force::Auto`] or either is removed.
    ///
    /// # Errors
    /// `WrongKind` unless `viewer` is a player; `InvalidValue` if the two are one; `UnknownEntity`.
    pub fn force(&mut self, viewer: EntityId, subject: EntityId, force: Force) -> Result<()> {
        self.sound()?.force(viewer, subject, force)
    }

    /// Has a monster spot `by` in the next tick, whatever the distance, cone, walls or grace. It does
    /// nothing if `by` is then hidden, on a layer or map it does not see, or not watched for; nor if the monster
    /// has just given up a chase, or still has no route to `by`.
    ///
    /// # Errors
    /// `WrongKind` unless a monster is provoked by a player or another monster; `UnknownEntity`.
    pub fn provoke(&mut self, monster: EntityId, by: EntityId) -> Result<()> {
        self.sound()?.provoke(monster, by)
    }

    /// Makes a noise at x, y and z. In the next tick each monster with [`hears`](EntityDef::hears) within `radius`
    /// gets [`Heard`](crate::AlertKind::Heard), walls or not, unless it is going home. If it is `by` someone,
    /// only those that watch for that one do.
    ///
    /// # Errors
    /// `OffMap`; `InvalidValue` or `Limit` for a bad number; `UnknownMap`; `UnknownEntity`.
    pub fn noise(
        &mut self,
        map: MapId,
        at: impl Into<[f32; 3]>,
        radius: f32,
        by: Option<EntityId>,
    ) -> Result<()> {
        self.sound()?.noise(map, at.into(), radius, by)
    }

    /// Has a monster not watch for `subject` in the next tick, nor for `seconds` after, which may be infinite:
    /// feigned death, vanishing. It beats provocation and help, and replaces an earlier one for the pair.
    ///
    /// # Errors
    /// `WrongKind` unless a monster forgets a player or another monster; `InvalidValue`; `UnknownEntity`.
    pub fn forget(&mut self, monster: EntityId, subject: EntityId, seconds: f64) -> Result<()> {
        self.sound()?.forget(monster, subject, seconds)
    }

    /// Has a chaser take someone it has spotted as its target: a taunt, or the top of a threat table.
    ///
    /// # Errors
    /// `WrongKind` unless it is a chaser; `NotNow` unless it has spotted `subject`, or has just been
    /// [provoked](Self::provoke) into that; `UnknownEntity`.
    pub fn target(&mut self, chaser: EntityId, subject: EntityId) -> Result<()> {
        self.sound()?.order_target(chaser, subject, |world, map, pair| {
            let (map, fighting) = (world.map(map), &Default::default());
            Sight { map, now: map.time(world.tick), forgotten: &world.forgotten, fighting }
                .can_be_provoked(pair)
        })
    }
}
