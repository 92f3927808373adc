//! The commands that an engine and a batch have in common.

use super::Batch;
use crate::engine::Engine;
use crate::error::Result;
use crate::ids::{EntityId, MapId};
use crate::settings::{EntityDef, MapDef};
use crate::state::Force;
use crate::terrain::Aspect;

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Engine {}
    impl Sealed for super::Batch {}
}

/// What a batch's own method returns, as the engine's does.
trait Queued<T> {
    fn queued(self) -> Result<T>;
}

impl Queued<()> for () {
    fn queued(self) -> Result<()> {
        Ok(())
    }
}

impl<T> Queued<T> for Result<T> {
    fn queued(self) -> Self {
        self
    }
}

macro_rules! commands {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $made:ty;)*) => {
        /// Lets code be written once for an [`Engine`] and a [`Batch`]. Only those two implement it.
        ///
        /// An engine returns a refusal at once. A batch returns `Ok`, and the refusal shows in
        /// [`Tick::refusals`](crate::Tick::refusals).
        ///
        /// ```
        /// use ninegrid::{Commands, Config, Engine, EntityDef, EntityId, MapDef, Result};
        ///
        /// fn open_instance(world: &mut impl Commands) -> Result<EntityId> {
        ///     let cave = world.add_map(MapDef::new([60.0, 60.0]))?;
        ///     world.spawn_monster(cave, [30.0, 30.0], EntityDef::new().chase(true))
        /// }
        ///
        /// let mut engine = Engine::new(Config::new())?;
        /// open_instance(&mut engine)?;
        /// let heartbeat = engine.start()?;
        /// let mut batch = heartbeat.handle().batch();
        /// open_instance(&mut batch)?;
        /// # Ok::<(), ninegrid::Error>(())
        /// ```
        #[allow(clippy::missing_errors_doc, reason = "each links to the engine's method")]
        pub trait Commands: sealed::Sealed {$(
            #[doc = concat!("As [`Engine::", stringify!($name), "`].")]
            fn $name(&mut self, $($argument: $type),*) -> Result<$made>;
        )*}

        impl Commands for Engine {$(
            #[inline]
            fn $name(&mut self, $($argument: $type),*) -> Result<$made> {
                Engine::$name(self, $($argument),*)
            }
        )*}

        impl Commands for Batch {$(
            #[inline]
            fn $name(&mut self, $($argument: $type),*) -> Result<$made> {
                Batch::$name(self, $($argument),*).queued()
            }
        )*}
    };
}

commands! {
    fn add_map(def: MapDef) -> MapId;
    fn remove_map(map: MapId) -> ();
    fn set_wall(map: MapId, area: [f32; 4], blocked: bool) -> ();
    fn set_obstacle(map: MapId, area: [f32; 4], only: Aspect, blocked: bool) -> ();
    fn spawn_player(map: MapId, at: [f32; 2], def: EntityDef) -> EntityId;
    fn spawn_monster(map: MapId, at: [f32; 2], def: EntityDef) -> EntityId;
    fn spawn_object(map: MapId, at: [f32; 2], def: EntityDef) -> EntityId;
    fn despawn(entity: EntityId) -> ();
    fn set(entity: EntityId, def: EntityDef) -> ();
    fn move_to(entity: EntityId, to: [f32; 2]) -> ();
    fn move_to_3d(entity: EntityId, to: [f32; 3]) -> ();
    fn move_many(moves: &[(EntityId, [f32; 2])]) -> ();
    fn move_many_3d(moves: &[(EntityId, [f32; 3])]) -> ();
    fn move_to_map(entity: EntityId, map: MapId, to: [f32; 2]) -> ();
    fn push(entity: EntityId, to: [f32; 2], z: Option<f32>) -> ();
    fn walk(entity: EntityId, to: [f32; 2]) -> ();
    fn attach(child: EntityId, parent: EntityId, offset: [f32; 3]) -> ();
    fn detach(child: EntityId) -> ();
    fn force(viewer: EntityId, subject: EntityId, force: Force) -> ();
    fn provoke(monster: EntityId, by: EntityId) -> ();
    fn noise(map: MapId, at: [f32; 3], radius: f32, by: Option<EntityId>) -> ();
    fn forget(monster: EntityId, subject: EntityId, seconds: f64) -> ();
    fn target(chaser: EntityId, subject: EntityId) -> ();
}
