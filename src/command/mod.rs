//! What a host tells an engine, as data.

mod shorthands;
pub(crate) mod sorts;

pub(crate) use shorthands::{argument, parameter, shorthands};

use crate::event::EntityKind;
use crate::ids::{EntityId, Ids, MapId};
use crate::settings::{EntityDef, MapDef};
use crate::table::commands;
use sorts::*;

/// One field of [`Command::rename`].
macro_rules! renamed {
    (Entity, $field:ident, $new_entity:ident, $new_map:ident) => {
        $new_entity($field)?
    };
    (Map, $field:ident, $new_entity:ident, $new_map:ident) => {
        $new_map($field)?
    };
    (Option<$sort:ident>, $field:ident, $new_entity:ident, $new_map:ident) => {
        match $field {
            Some($field) => Some(renamed!($sort, $field, $new_entity, $new_map)),
            None => None,
        }
    };
    ($sort:ident, $field:ident, $new_entity:ident, $new_map:ident) => {
        Clone::clone($field)
    };
}

fn rename_moves<'a, E, F, X>(
    moves: &'a [(E, Pose)],
    mut new_entity: impl FnMut(&'a E) -> Result<F, X>,
) -> Result<Vec<(F, Pose)>, X> {
    let mut renamed = Vec::with_capacity(moves.len());
    for (entity, to) in moves {
        renamed.push((new_entity(entity)?, *to));
    }
    Ok(renamed)
}

macro_rules! command_enum {
    ($(
        $(#[$doc:meta])*
        $variant:ident $(as $verb:literal)? $(fn $method:ident $(<$n:ident>)?)? {$(
            $(#[$field_doc:meta])*
            $field:ident $(as $key:literal)?: $sort:ident $(<$inner:ident>)? $(= $default:ident)?,
        )*} => $logic:path;
    )*) => {
        /// One change to the world. [`Engine::apply`](crate::Engine::apply) carries it out at once, and
        /// [`Batch::apply`](crate::Batch::apply) queues it. Both also have a method that is short for each command.
        ///
        /// A command that is refused changes nothing. Any may be refused with `UnknownEntity` or `UnknownMap`, with
        /// `InvalidValue` or `Limit` for a bad number, and with `OffMap` for a place. Each names its other refusals.
        ///
        /// A log or a protocol can use names of its own for `Entity` and `Map`, and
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
        pub enum Command<Entity = EntityId, Map = MapId> {
            /// Adds a map, at any time. `Limit` past 65,535 maps.
            AddMap {
                /// Its size and settings.
                def: Box<MapDef>,
            },
            /// Spawns an entity. The refusals of [`EntityDef::check`], and `Limit` past 16 million entities.
            Spawn {
                /// A player, a monster or an object.
                kind: EntityKind,
                /// The map.
                map: Map,
                /// The place.
                at: Pose,
                /// Its settings.
                def: EntityDef,
            },
            /// Changes settings. The refusals of [`EntityDef::check`], and `InvalidValue` for another tag.
            Set {
                /// The entity.
                entity: Entity,
                /// Names those that change.
                def: EntityDef,
            },
            /// Makes many [moves](Self::Move). If any is refused, none is made, and the error
            /// [lists them](crate::Error::moves).
            MoveMany {
                /// In order.
                moves: Vec<(Entity, Pose)>,
            },
            /// Makes many [advances](Self::Advance). If any is refused, none is made, and the error
            /// [lists them](crate::Error::moves).
            AdvanceMany {
                /// In order.
                moves: Vec<(Entity, Pose)>,
            },
            $(
                $(#[$doc])*
                $variant { $($(#[$field_doc])* $field: $sort $(<$inner>)?,)* },
            )*
        }

        impl<E, M> Command<E, M> {
            /// The same command with other names for its entities and maps, which are visited in the order of its
            /// fields.
            ///
            /// # Errors
            /// The first that either closure returns.
            pub fn rename<'a, F, N, X>(
                &'a self,
                mut new_entity: impl FnMut(&'a E) -> Result<F, X>,
                mut new_map: impl FnMut(&'a M) -> Result<N, X>,
            ) -> Result<Command<F, N>, X> {
                Ok(match self {
                    Self::AddMap { def } => Command::AddMap { def: def.clone() },
                    Self::Spawn { kind, map, at, def } => {
                        Command::Spawn { kind: *kind, map: new_map(map)?, at: *at, def: def.clone() }
                    }
                    Self::Set { entity, def } => Command::Set { entity: new_entity(entity)?, def: def.clone() },
                    Self::MoveMany { moves } => Command::MoveMany { moves: rename_moves(moves, new_entity)? },
                    Self::AdvanceMany { moves } => Command::AdvanceMany { moves: rename_moves(moves, new_entity)? },
                    $(Self::$variant { $($field),* } => Command::$variant {
                        $($field: renamed!($sort $(<$inner>)?, $field, new_entity, new_map),)*
                    },)*
                })
            }
        }
    };
}
commands!(command_enum);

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
