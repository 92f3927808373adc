//! The table of commands, but for those that carry a def or many moves.
//!
//! An entry is `Variant [as "verb"] [fn method[<N>]] { fields } => logic;`.
//!
//! - With a verb, it is a command of scenarios and the pipe.
//! - With `fn`, every language has a method that takes the fields in order. It needs `<N>` if it takes a
//!   `Pose` or a `Place`.
//! - The logic takes the world and then the fields, whose places have their heights last.
//!
//! Recordings hold the names of variants and fields, so a released one never changes, and a field that is added
//! to a released command is an `Option`.

macro_rules! commands {
    ($reader:ident) => {
        $reader! {
            /// Removes a map and despawns its monsters and objects, whose pairs end in the next tick. It is refused
            /// while players remain.
            ///
            /// That refusal is `NotNow`.
            RemoveMap as "remove_map" fn remove_map {
                /// The map.
                map as "name": Map,
            } => World::remove_map;

            /// Blocks or opens the tiles whose centres lie in an area: a door.
            ///
            /// `InvalidValue` if the area holds no tile centre, or the range does not rise.
            Wall as "wall" {
                /// The map.
                map: Map,
                /// The rectangle `[x0, y0, x1, y1]`.
                area: Area,
                /// Leaves the other aspect as it is.
                only: Option<Aspect>,
                /// True shuts it, false opens it.
                blocked: Flag,
                /// `[low, high]`: it bars only the lines and walkers between these heights. Opening a range leaves walls
                /// that have none.
                z_range: Option<Point>,
            } => World::set_wall;

            /// Says that the host's own ground now answers otherwise within an area, so that lines and routes are
            /// asked for again.
            ///
            /// Change the [ground](crate::Ground) between ticks. `NotNow` on a map without one.
            GroundChanged fn ground_changed {
                /// The map.
                map: Map,
                /// The rectangle `[x0, y0, x1, y1]`.
                area: Area,
            } => World::ground_changed;

            /// Removes an entity. Its pairs end in the next tick, and those events still carry its tag.
            Despawn as "despawn" fn despawn {
                /// The entity.
                entity as "name": Entity,
            } => World::despawn;

            /// Puts an entity anywhere at once: a step or a teleport. This drops its path, wander or walk.
            ///
            /// A chaser disengages and takes the place as its home; it engages anew if it still has someone spotted.
            /// None of that happens if it stands there already, or has [`host_moves`](crate::EntityDef::host_moves).
            /// `NotNow` if it is attached.
            Move as "move" {
                /// The entity.
                entity as "name": Entity,
                /// Another map to put it on.
                map: Option<Map>,
                /// The place. A height or a facing that is left out stays.
                to: Pose,
            } => World::move_to;

            /// Makes a move that a client asked for. It goes as far as the entity's `speed` allows, slides along walls and
            /// the edge of a navmesh, and keeps to the floor. One that ends elsewhere than asked has the alert `cut_short`.
            ///
            /// Unused time is saved up for a second. No place is refused. One that is attached only turns.
            Advance as "advance" fn advance<N> {
                /// The entity.
                entity as "name": Entity,
                /// Where its client says that it is. The height is the floor's to say.
                to: Pose,
            } => World::advance;

            /// Like a move, but its home, fight, path and wander go on: a knockback.
            Push as "push" fn push<N> {
                /// The entity.
                entity as "name": Entity,
                /// The place. A height or a facing that is left out stays.
                to: Pose,
            } => World::push;

            /// Has an entity walk to a place, around walls and along the floor, in place of its path or wander. That
            /// ends in an alert: arrived or blocked.
            ///
            /// A walk that another command replaces has neither [`Arrived`](crate::AlertKind::Arrived) nor
            /// [`Blocked`](crate::AlertKind::Blocked). A chaser in a fight takes no target until the walk ends, and keeps
            /// its home and its path; an idle one can be drawn into a fight, and walks on afterwards. The walk that it is already on
            /// changes nothing. `NotNow` if it is attached.
            Walk as "walk" fn walk<N> {
                /// The entity.
                entity as "name": Entity,
                /// The goal. Without a height, it has the entity's own, or that of the nearest floor.
                to: Place,
            } => World::walk;

            /// Roots an entity: the engine does not walk it for some seconds. It keeps its fight, home and path.
            ///
            /// A held chaser fights the highest threat within its reach. It replaces an earlier hold.
            Hold as "hold" fn hold {
                /// The entity.
                entity as "name": Entity,
                /// For how long; may be infinite. 0 frees it.
                seconds: Seconds,
                /// Whether it also does not turn, change its target or reach it.
                stun: Flag = default,
            } => World::hold;

            /// Has an entity run from another for some seconds, over open ground and within its leash. Then it goes on
            /// with its fight, path or wander.
            ///
            /// `NotNow` if it is attached, or the two are on different maps.
            Flee as "flee" fn flee {
                /// Who runs.
                entity as "name": Entity,
                /// From whom.
                from: Entity,
                /// For how long; may be infinite. 0 ends a flight.
                seconds: Seconds,
            } => World::flee;

            /// Keeps an entity at a place by a leader, in place of its path or wander: a pet, an escort, a formation. In
            /// a fight it is a recall.
            ///
            /// A move, a walk or a path ends it. `NotNow` if it is attached; `InvalidValue` if the leader goes wherever
            /// it goes.
            Follow as "follow" fn follow {
                /// Who follows.
                entity as "name": Entity,
                /// Whom it follows.
                leader: Entity,
                /// From the leader while that faces along the first axis. It turns with the leader.
                offset: Point = default,
            } => World::follow;

            /// Has a child carried by a parent, in place of its own walking or of another parent: a rider, a flag. It is
            /// in view when the parent is.
            ///
            /// In each tick it is put at the parent's place plus `offset`. A chaser fights what is within its reach.
            /// `InvalidValue` if the child carries the parent; `Limit` if attachments would nest more than eight deep.
            Attach as "attach" fn attach {
                /// What is carried.
                child as "name": Entity,
                /// What carries it.
                parent as "to": Entity,
                /// From the parent's place.
                offset: Point3 = default,
            } => World::attach;

            /// Leaves an entity where it stands, if it is attached.
            Detach as "detach" fn detach {
                /// What is carried.
                child as "name": Entity,
            } => World::detach;

            /// Overrides whether a player sees an entity, until that is set back to auto or either is removed.
            ///
            /// `WrongKind` unless `viewer` is a player.
            Force as "force" fn force {
                /// The player.
                viewer as "observer": Entity,
                /// What it sees.
                subject: Entity,
                /// The override.
                force as "view": Force,
            } => World::force;

            /// For a client that has reconnected. The player's batch in the next tick has no deletes, and creates all
            /// that it knows, parents first.
            ///
            /// `WrongKind` unless it is a player.
            Resend as "resend" fn resend {
                /// The player.
                player as "name": Entity,
            } => World::resend;

            /// Puts the host's own bytes in one of an entity's slots: a look, a name, health. Frames carry them with every
            /// create, and to all who know the entity when they change.
            ///
            /// They are saved, and travel with the entity. `InvalidValue` if there is no such slot; `Limit` past the size.
            SetData as "set_data" fn set_data {
                /// The entity.
                entity as "name": Entity,
                /// From 0 to 7.
                slot: Byte,
                /// At most 1,024. None empties the slot.
                bytes: Bytes,
            } => World::set_data;

            /// Has the next tick's frames carry the host's own bytes once, to all who know an entity and to itself: a hit, a
            /// line of chat.
            ///
            /// `Limit` past the size.
            Say as "say" fn say {
                /// Who says it.
                entity as "name": Entity,
                /// At most 4,096.
                bytes: Bytes,
            } => World::say;

            /// Has a monster spot its attacker in the next tick, whatever the distance, cone, walls or grace, and adds to
            /// the attacker's threat. The attacker must be of a faction that it watches for.
            ///
            /// It does nothing if `by` is then hidden, on a layer or map that the monster does not see, or not watched
            /// for. A chaser that has given up, or has no route to `by`, answers with
            /// [`Evades`](crate::AlertKind::Evades). `WrongKind` unless a monster is provoked by a player or another
            /// monster.
            Provoke as "provoke" fn provoke_with {
                /// The monster.
                monster as "name": Entity,
                /// Who provokes it.
                by: Entity,
                /// Added to the threat of the pair; may be negative.
                threat: Number = default,
            } => World::provoke;

            /// Makes a noise. In the next tick each monster with `hears` within the radius hears it, walls or not, unless
            /// it is going home.
            ///
            /// Its alert is [`Heard`](crate::AlertKind::Heard).
            Noise as "noise" fn noise<N> {
                /// The map.
                map: Map,
                /// The place.
                at: Place,
                /// How far it is heard.
                radius: Length,
                /// Who made it. Then only those that watch for that one hear it.
                by: Option<Entity>,
            } => World::noise;

            /// Has a monster not watch for a subject in the next tick, nor for some seconds after: feigned death,
            /// vanishing.
            ///
            /// It beats provocation and help, and replaces an earlier one for the pair. `WrongKind` unless a monster
            /// forgets a player or another monster.
            Forget as "forget" fn forget {
                /// The monster.
                monster as "name": Entity,
                /// Whom it does not watch for.
                subject: Entity,
                /// For how long after the next tick; may be infinite.
                seconds: Seconds = default,
            } => World::forget;

            /// Has a chaser take someone that it has spotted as its target, whose threat rises to the highest. For some
            /// seconds no threat draws it off: a taunt.
            ///
            /// `WrongKind` unless it is a chaser; `NotNow` unless it has spotted `subject`, would but for its fight, or has just been
            /// [provoked](Self::Provoke) into that.
            Target as "target" fn taunt {
                /// The chaser.
                chaser as "name": Entity,
                /// Someone that it has spotted.
                subject: Entity,
                /// For how long no threat draws it off.
                seconds: Seconds = default,
            } => order_target;
        }
    };
}
pub(crate) use commands;
