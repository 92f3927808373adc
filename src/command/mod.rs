//! What a host tells an engine, as data.

mod shorthands;

pub(crate) use shorthands::shorthands;

use crate::event::EntityKind;
use crate::ids::{EntityId, Ids, MapId};
use crate::pose::Pose;
use crate::settings::{EntityDef, MapDef};
use crate::state::Force;
use crate::terrain::Aspect;

/// One change to the world. [`Engine::apply`](crate::Engine::apply) carries it out at once, and
/// [`Batch::apply`](crate::Batch::apply) queues it. Both also have a method that is short for each command.
///
/// A command that is refused changes nothing. Any may be refused with `UnknownEntity` or `UnknownMap`, with
/// `InvalidValue` or `Limit` for a bad number, and with `OffMap` for a place. Each names its other refusals.
///
/// `E` and `M` stand for entities and maps. A log or a protocol can use names of its own for them, and
/// [`rename`](Self::rename) them to ids.
///
/// ```
/// use ninegrid::{Command, Config, Engine, EntityDef, MapDef};
///
/// let mut engine = Engine::new(Config::new())?;
/// let cave = engine.add_map(MapDef::new([60.0, 60.0]))?;
/// let bat = engine.spawn_monster(cave, [30.0, 30.0], EntityDef::new())?;
///
/// let take_off = Command::Set { entity: bat, def: EntityDef::new().z(4.0) };
/// engine.apply(take_off.clone())?;
/// let heartbeat = engine.start()?;
/// heartbeat.handle().batch().apply(take_off)?;
/// # Ok::<(), ninegrid::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each command's text names its fields")]
pub enum Command<E = EntityId, M = MapId> {
    /// Adds a map, at any time. `Limit` past 65,535 maps.
    AddMap { def: Box<MapDef> },
    /// Removes a map and despawns its monsters and objects, whose pairs end in the next tick. `NotNow` while
    /// players remain.
    RemoveMap { map: M },
    /// Blocks or opens the tiles whose centres lie in the `area`, `[x0, y0, x1, y1]`: a door. With `only`, the
    /// other aspect stays as it is. `InvalidValue` if the area holds no tile centre.
    Wall { map: M, area: [f32; 4], only: Option<Aspect>, blocked: bool },
    /// Says that the host's own [ground](crate::Ground) now answers otherwise within the `area`, so that lines and
    /// routes are asked for again. Change it between ticks. `NotNow` on a map without ground.
    GroundChanged { map: M, area: [f32; 4] },
    /// Spawns a player, a monster or an object. The refusals of [`EntityDef::check`], and `Limit` past 16
    /// million entities.
    Spawn { kind: EntityKind, map: M, at: Pose, def: EntityDef },
    /// Removes an entity. Its pairs end in the next tick, and those events still carry its tag.
    Despawn { entity: E },
    /// Changes the settings that `def` names. The refusals of [`EntityDef::check`], and `InvalidValue` for
    /// another tag.
    Set { entity: E, def: EntityDef },
    /// Puts an entity anywhere on its own map, or on `map`, at once: a step or a teleport. This drops its path,
    /// wander or walk. A chaser disengages and takes the place as its home; it engages anew if it still has
    /// someone spotted. None of that happens if it stands there already, or has
    /// [`host_moves`](EntityDef::host_moves). `NotNow` if it is attached.
    Move { entity: E, map: Option<M>, to: Pose },
    /// Makes many [moves](Self::Move), in order. If any is refused, none is made, and the error
    /// [lists them](crate::Error::moves).
    MoveMany { moves: Vec<(E, Pose)> },
    /// Like a [move](Self::Move), but its home, fight, path and wander go on: a knockback.
    Push { entity: E, to: Pose },
    /// Has an entity walk to a place, around walls and along the floor, in place of its path or wander. That ends in
    /// [`Arrived`](crate::AlertKind::Arrived) or [`Blocked`](crate::AlertKind::Blocked), unless another command
    /// replaces it. A chaser in a fight leaves it, and takes no target until the walk ends; an idle one can be
    /// drawn into a fight, and walks on afterwards. The walk that it is already on changes nothing. `NotNow` if it is attached.
    Walk { entity: E, to: Pose },
    /// Has `child` carried by `parent`, in place of its own walking or of another parent: a rider, a flag. In
    /// each tick it is put at the parent's place plus `offset`, and it is in view when the parent is. A
    /// chaser fights what is within its reach. `InvalidValue` if the child carries the parent; `Limit` if
    /// attachments would nest more than eight deep.
    Attach { child: E, parent: E, offset: [f32; 3] },
    /// Leaves an entity where it stands, if it is attached.
    Detach { child: E },
    /// Overrides whether a player sees an entity, until it is set back to [`Force::Auto`] or either is removed.
    /// `WrongKind` unless `viewer` is a player.
    Force { viewer: E, subject: E, force: Force },
    /// For a client that has reconnected. The player's batch in the next tick has no deletes, and creates all that
    /// it knows, parents first. `WrongKind` unless it is a player.
    Resend { player: E },
    /// Has a monster spot `by` in the next tick, whatever the distance, cone, walls or grace. `threat`, which may be
    /// negative, is added to that of the pair. It does nothing if `by` is then hidden, on a layer or map that the
    /// monster does not see, or not watched for. A chaser that has given up, or has no route to `by`, answers with
    /// [`Evades`](crate::AlertKind::Evades). `WrongKind` unless a monster is provoked by a player or another monster.
    Provoke { monster: E, by: E, threat: f64 },
    /// Makes a noise. In the next tick each monster with [`hears`](EntityDef::hears) within `radius` gets
    /// [`Heard`](crate::AlertKind::Heard), walls or not, unless it is going home. If the noise is `by` someone,
    /// only those that watch for that one do.
    Noise { map: M, at: Pose, radius: f32, by: Option<E> },
    /// Has a monster not watch for `subject` in the next tick, nor for `seconds` after, which may be infinite:
    /// feigned death, vanishing. It beats provocation and help, and replaces an earlier one for the pair.
    /// `WrongKind` unless a monster forgets a player or another monster.
    Forget { monster: E, subject: E, seconds: f64 },
    /// Has a chaser take `subject` as its target, and raises the subject's threat to the highest. For `seconds`, no
    /// threat draws it off: a taunt. `WrongKind` unless it is a chaser; `NotNow` unless it has spotted `subject`, or
    /// has just been [provoked](Self::Provoke) into that.
    Target { chaser: E, subject: E, seconds: f64 },
}

/// What a [`Command`] has added to the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Added {
    /// Neither a map nor an entity.
    Nothing,
    /// The map of [`Command::AddMap`].
    Map(MapId),
    /// The entity of [`Command::Spawn`].
    Entity(EntityId),
}

impl<E, M> Command<E, M> {
    /// The same command with other names for its entities and maps, which are visited in the order of its fields.
    ///
    /// # Errors
    /// The first that either closure returns.
    pub fn rename<'a, F, N, X>(
        &'a self,
        mut new_entity: impl FnMut(&'a E) -> Result<F, X>,
        mut new_map: impl FnMut(&'a M) -> Result<N, X>,
    ) -> Result<Command<F, N>, X> {
        let e = &mut new_entity;
        let m = &mut new_map;
        Ok(match *self {
            Self::AddMap { ref def } => Command::AddMap { def: def.clone() },
            Self::RemoveMap { ref map } => Command::RemoveMap { map: m(map)? },
            Self::Wall { ref map, area, only, blocked } => {
                Command::Wall { map: m(map)?, area, only, blocked }
            }
            Self::GroundChanged { ref map, area } => Command::GroundChanged { map: m(map)?, area },
            Self::Spawn { kind, ref map, at, ref def } => {
                Command::Spawn { kind, map: m(map)?, at, def: def.clone() }
            }
            Self::Despawn { ref entity } => Command::Despawn { entity: e(entity)? },
            Self::Set { ref entity, ref def } => Command::Set { entity: e(entity)?, def: def.clone() },
            Self::Move { ref entity, ref map, to } => {
                Command::Move { entity: e(entity)?, map: map.as_ref().map(m).transpose()?, to }
            }
            Self::MoveMany { ref moves } => {
                let moves = moves.iter().map(|(entity, to)| Ok((e(entity)?, *to)));
                Command::MoveMany { moves: moves.collect::<Result<_, X>>()? }
            }
            Self::Push { ref entity, to } => Command::Push { entity: e(entity)?, to },
            Self::Walk { ref entity, to } => Command::Walk { entity: e(entity)?, to },
            Self::Attach { ref child, ref parent, offset } => {
                Command::Attach { child: e(child)?, parent: e(parent)?, offset }
            }
            Self::Detach { ref child } => Command::Detach { child: e(child)? },
            Self::Force { ref viewer, ref subject, force } => {
                Command::Force { viewer: e(viewer)?, subject: e(subject)?, force }
            }
            Self::Resend { ref player } => Command::Resend { player: e(player)? },
            Self::Provoke { ref monster, ref by, threat } => {
                Command::Provoke { monster: e(monster)?, by: e(by)?, threat }
            }
            Self::Noise { ref map, at, radius, ref by } => {
                Command::Noise { map: m(map)?, at, radius, by: by.as_ref().map(e).transpose()? }
            }
            Self::Forget { ref monster, ref subject, seconds } => {
                Command::Forget { monster: e(monster)?, subject: e(subject)?, seconds }
            }
            Self::Target { ref chaser, ref subject, seconds } => {
                Command::Target { chaser: e(chaser)?, subject: e(subject)?, seconds }
            }
        })
    }
}

impl Command {
    /// Draws the id of what it would add.
    #[inline]
    pub(crate) fn reserve(&self, ids: &Ids) -> crate::error::Result<Added> {
        match self {
            Self::AddMap { .. } => ids.new_map().map(Added::Map),
            Self::Spawn { .. } => ids.new_entity().map(Added::Entity),
            _ => Ok(Added::Nothing),
        }
    }
}

impl Added {
    /// Gives back the id of what was not added after all.
    pub(crate) fn release(self, ids: &Ids) {
        match self {
            Self::Nothing => {}
            Self::Map(id) => ids.free_map(id.slot),
            Self::Entity(id) => ids.free_entity(id.slot),
        }
    }
}
