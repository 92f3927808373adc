//! The methods that are short for one command each, declared once for an engine and a batch.

/// The type that a method takes for a sort.
macro_rules! parameter {
    (Pose) => { impl IntoPose<N> };
    (Place) => { impl IntoPose<N> };
    (Point) => { impl Into<[f32; 2]> };
    (Point3) => { impl Into<[f32; 3]> };
    (Bytes) => { impl Into<Vec<u8>> };
    (Option<$sort:ident>) => { Option<$crate::command::sorts::$sort> };
    ($sort:ident) => { $crate::command::sorts::$sort };
}
pub(crate) use parameter;

/// Turns a [`parameter`] into its field.
#[rustfmt::skip]
macro_rules! argument {
    (Pose, $value:ident) => { $value.into_pose() };
    (Place, $value:ident) => { $value.into_pose() };
    (Point, $value:ident) => { $value.into() };
    (Point3, $value:ident) => { $value.into() };
    (Bytes, $value:ident) => { $value.into() };
    ($sort:ident, $value:ident) => { $value };
}
pub(crate) use argument;

/// Reads the table of commands inside an `impl`. That has a method `submit` for a command and what it adds,
/// and its module a type `Outcome` for what `submit` returns.
macro_rules! shorthands {
    ($(
        $(#[$doc:meta])*
        $variant:ident $(as $verb:literal)? $(fn $method:ident $(<$n:ident>)?)? {$(
            $(#[$field_doc:meta])*
            $field:ident $(as $key:literal)?: $sort:ident $(<$inner:ident>)? $(= $default:ident)?,
        )*} => $logic:path;
    )*) => {
        shorthands! { @adding Map(MapId);
            add_map(def: MapDef) => AddMap { def: def.into() };
        }
        shorthands! { @adding Entity(EntityId);
            spawn_player<N>(map: MapId, at: impl IntoPose<N>, def: EntityDef)
                => Spawn { kind: EntityKind::Player, map, at: at.into_pose(), def };
            spawn_monster<N>(map: MapId, at: impl IntoPose<N>, def: EntityDef)
                => Spawn { kind: EntityKind::Monster, map, at: at.into_pose(), def };
            spawn_object<N>(map: MapId, at: impl IntoPose<N>, def: EntityDef)
                => Spawn { kind: EntityKind::Object, map, at: at.into_pose(), def };
        }
        // These take a def, or only some of their command's fields.
        shorthands! { @plain
            set(entity: EntityId, def: EntityDef) => Set { entity, def };
            set_wall(map: MapId, area: [f32; 4], blocked: bool) => Wall { map, area, only: None, blocked, z_range: None };
            set_wall_between(map: MapId, area: [f32; 4], z_range: [f32; 2], only: Option<Aspect>, blocked: bool) =>
                Wall { map, area, only, blocked, z_range: Some(z_range) };
            set_obstacle(map: MapId, area: [f32; 4], only: Aspect, blocked: bool)
                => Wall { map, area, only: Some(only), blocked, z_range: None };
            move_to<N>(entity: EntityId, to: impl IntoPose<N>) => Move { entity, map: None, to: to.into_pose() };
            move_to_map<N>(entity: EntityId, map: MapId, to: impl IntoPose<N>)
                => Move { entity, map: Some(map), to: to.into_pose() };
            provoke(monster: EntityId, by: EntityId) => Provoke { monster, by, threat: 0.0 };
            target(chaser: EntityId, subject: EntityId) => Target { chaser, subject, seconds: 0.0 };
        }
        $(shorthands! { @entry [$($method $(<$n>)?)?] $variant $($field: $sort $(<$inner>)?,)* })*
    };
    (@entry [] $($command:tt)*) => {};
    (@entry [$method:ident $(<$n:ident>)?] $variant:ident $($field:ident: $sort:ident $(<$inner:ident>)?,)*) => {
        shorthands! { @plain
            $method $(<$n>)? ($($field: $crate::command::parameter!($sort $(<$inner>)?)),*)
                => $variant { $($field: $crate::command::argument!($sort, $field)),* };
        }
    };
    (
        @adding $added:ident($id:ty);
        $($name:ident $(<$n:ident>)? ($($argument:ident: $type:ty),*) => $command:ident $fields:tt;)*
    ) => {$(
        #[doc = concat!("Short for [`Command::", stringify!($command), "`]. Returns the new id.")]
        ///
        /// # Errors
        /// Those of [`apply`](Self::apply).
        pub fn $name$(<const $n: usize>)?(&mut self, $($argument: $type),*) -> Result<$id> {
            let Added::$added(id) = self.apply(Command::$command $fields)? else {
                unreachable!("the command reserved one");
            };
            Ok(id)
        }
    )*};
    (@plain $($name:ident $(<$n:ident>)? ($($argument:ident: $type:ty),*) => $command:ident $fields:tt;)*) => {$(
        #[doc = concat!("Short for [`Command::", stringify!($command), "`], which lists its refusals.")]
        #[allow(clippy::missing_errors_doc, reason = "the command has them")]
        #[inline]
        pub fn $name$(<const $n: usize>)?(&mut self, $($argument: $type),*) -> Outcome {
            self.submit(Command::$command $fields, Added::Nothing)
        }
    )*};
}
pub(crate) use shorthands;
