//! The methods that are short for one command each, declared once for an engine and a batch.

/// `$outcome` is what a command that adds nothing returns, and `$run` the method that takes it.
macro_rules! shorthands {
    ($outcome:ty, $run:ident, $errors:literal) => {
        $crate::command::shorthands! { @adding Map(MapId);
            add_map(def: MapDef) => AddMap { def: def.into() };
        }
        $crate::command::shorthands! { @adding Entity(EntityId);
            spawn_player<N>(map: MapId, at: impl IntoPose<N>, def: EntityDef)
                => Spawn { kind: EntityKind::Player, map, at: at.into_pose(), def };
            spawn_monster<N>(map: MapId, at: impl IntoPose<N>, def: EntityDef)
                => Spawn { kind: EntityKind::Monster, map, at: at.into_pose(), def };
            spawn_object<N>(map: MapId, at: impl IntoPose<N>, def: EntityDef)
                => Spawn { kind: EntityKind::Object, map, at: at.into_pose(), def };
        }
        $crate::command::shorthands! { @plain $outcome, $run, $errors;
            remove_map(map: MapId) => RemoveMap { map };
            set_wall(map: MapId, area: [f32; 4], blocked: bool) => Wall { map, area, only: None, blocked };
            set_obstacle(map: MapId, area: [f32; 4], only: Aspect, blocked: bool)
                => Wall { map, area, only: Some(only), blocked };
            ground_changed(map: MapId, area: [f32; 4]) => GroundChanged { map, area };
            despawn(entity: EntityId) => Despawn { entity };
            set(entity: EntityId, def: EntityDef) => Set { entity, def };
            move_to<N>(entity: EntityId, to: impl IntoPose<N>) => Move { entity, map: None, to: to.into_pose() };
            move_to_map<N>(entity: EntityId, map: MapId, to: impl IntoPose<N>)
                => Move { entity, map: Some(map), to: to.into_pose() };
            push<N>(entity: EntityId, to: impl IntoPose<N>) => Push { entity, to: to.into_pose() };
            walk<N>(entity: EntityId, to: impl IntoPose<N>) => Walk { entity, to: to.into_pose() };
            attach(child: EntityId, parent: EntityId, offset: impl Into<[f32; 3]>)
                => Attach { child, parent, offset: offset.into() };
            detach(child: EntityId) => Detach { child };
            force(viewer: EntityId, subject: EntityId, force: Force) => Force { viewer, subject, force };
            resend(player: EntityId) => Resend { player };
            provoke(monster: EntityId, by: EntityId) => Provoke { monster, by, threat: 0.0 };
            provoke_with(monster: EntityId, by: EntityId, threat: f64) => Provoke { monster, by, threat };
            noise<N>(map: MapId, at: impl IntoPose<N>, radius: f32, by: Option<EntityId>)
                => Noise { map, at: at.into_pose(), radius, by };
            forget(monster: EntityId, subject: EntityId, seconds: f64) => Forget { monster, subject, seconds };
            target(chaser: EntityId, subject: EntityId) => Target { chaser, subject, seconds: 0.0 };
            taunt(chaser: EntityId, subject: EntityId, seconds: f64) => Target { chaser, subject, seconds };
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
    (
        @plain $outcome:ty, $run:ident, $errors:literal;
        $($name:ident $(<$n:ident>)? ($($argument:ident: $type:ty),*) => $command:ident $fields:tt;)*
    ) => {$(
        #[doc = concat!("Short for [`Command::", stringify!($command), "`].\n\n", $errors)]
        #[inline]
        pub fn $name$(<const $n: usize>)?(&mut self, $($argument: $type),*) -> $outcome {
            self.$run(Command::$command $fields, Added::Nothing)
        }
    )*};
}
pub(crate) use shorthands;
