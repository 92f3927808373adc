//! The table of the questions that the bindings and the pipe ask.
//!
//! An entry is `name { fields } -> Answer [as "key"] = |asking| logic;`.
//!
//! - The sorts of answers are those of [`AnswerSort`](crate::calls::AnswerSort).
//! - With a key, it is a query of the pipe, which gives its answer under that key.
//! - The logic calls the method that Rust's hosts use, through [`Asking`](crate::calls::Asking). Its places are
//!   in the host's order.

macro_rules! questions {
    ($reader:ident) => {
        $reader! {
            /// Every entity, as of the latest tick.
            entities {} -> Entities = |it| Ok(it.engine.still_there(it.latest().entities()));

            /// The entities that walked, were moved or turned in the latest tick.
            moved {} -> Entities = |it| Ok(it.engine.still_there(it.latest().moved()));

            /// The players whose clients know an entity, as of the latest tick.
            viewers_of {
                /// The entity.
                entity as "name": Entity,
            } -> Entities as "entities" = |it| it.engine.viewers_of(entity);

            /// All that a player's client knows as of the latest tick, parents first.
            view_of {
                /// The player.
                player as "name": Entity,
            } -> Entities as "entities" = |it| it.engine.view_of(player);

            /// Whom a player's client means by a number from its frames, as of the latest tick. That is nobody, unless it is
            /// the player itself or one that its client knows.
            known_as {
                /// The player.
                player as "name": Entity,
                /// The number.
                frame_id: Whole,
            } -> OneEntity as "entities" = |it| Ok(it.engine.known_as(player, frame_id));

            /// The number by which frames name an entity, for as long as it stays on its map.
            frame_id {
                /// The entity.
                entity as "name": Entity,
            } -> Whole as "frame_id" = |it| it.engine.frame_id(entity);

            /// The bytes in one of an entity's slots of data.
            data_of {
                /// The entity.
                entity as "name": Entity,
                /// From 0 to 7.
                slot: Byte,
            } -> Bytes as "bytes" = |it| Ok(it.engine.data_of(entity, slot)?.to_vec());

            /// Whom a monster has spotted, or who is inside a trigger, as of the latest tick.
            spotted_by {
                /// The monster or trigger.
                monster as "name": Entity,
            } -> Entities as "entities" = |it| it.engine.spotted_by(monster);

            /// Those within a circle as of the latest tick; or a sphere, where the centre can have a height and has one.
            within {
                /// The map.
                map: Map,
                /// The centre.
                centre as "at": Place,
                /// How far to look.
                radius: Length,
                /// Whom to take.
                filter: Filter = default,
            } -> Entities as "entities" = |it| Ok(filter.of(it.in_circle_or_sphere(map, centre, radius)?));

            /// Those within a sphere, as of the latest tick.
            within_sphere {
                /// The map.
                map: Map,
                /// The centre.
                centre: Point3,
                /// How far to look.
                radius: Length,
                /// Whom to take.
                filter: Filter = default,
            } -> Entities = |it| Ok(filter.of(it.engine.within_sphere(map, centre, radius)?));

            /// Those that a cone on the ground touches, as of the latest tick: a swing or a breath.
            within_cone {
                /// The map.
                map: Map,
                /// Its apex.
                apex as "at": Point,
                /// Which way it opens, in degrees.
                facing: Length,
                /// How wide it opens, from 0 to 360 degrees.
                fov: Length,
                /// How long it is.
                radius: Length,
                /// Whom to take.
                filter: Filter = default,
            } -> Entities as "entities" = |it| Ok(filter.of(it.engine.within_cone(map, apex, facing, fov, radius)?));

            /// Those that a line of some width touches, the nearest first, as of the latest tick: a shot or a charge.
            along {
                /// The map.
                map: Map,
                /// The start.
                from: Point,
                /// The end.
                to: Point,
                /// How wide it is.
                width: Length = default,
                /// Whom to take.
                filter: Filter = default,
            } -> Ranked as "entities" = |it| Ok(filter.of(it.engine.along(map, from, to, width)?));

            /// Those inside a rectangle, as of the latest tick.
            inside {
                /// The map.
                map: Map,
                /// The rectangle `[x0, y0, x1, y1]`.
                area: Area,
                /// Whom to take.
                filter: Filter = default,
            } -> Entities as "entities" = |it| Ok(filter.of(it.engine.inside(map, area)?));

            /// The nearest on the ground, if there is one, as of the latest tick.
            nearest {
                /// The map.
                map: Map,
                /// The place.
                to as "at": Point,
                /// Whom to take.
                filter: Filter = default,
            } -> OneEntity as "entities" = |it| it.engine.nearest(map, to, |entity| filter.takes(entity));

            /// An entity as it is now, with whom it fights and where it is going.
            get {
                /// The entity.
                entity as "name": Entity,
            } -> Info as "entity" = |it| it.engine.entity_info(entity);

            /// Why a monster had or had not spotted someone in the latest tick, or a player's client did or did not know it.
            explain {
                /// A monster, a trigger or a player.
                observer: Entity,
                /// Whom it might spot or see.
                subject: Entity,
            } -> Why as "findings" = |it| it.engine.explain(observer, subject);

            /// Those on whom a monster has threat, the highest first.
            threat_of {
                /// The monster.
                monster as "name": Entity,
            } -> Threats as "threat" = |it| it.engine.threat_of(monster);

            /// Whether a chaser would evade a provocation, as far as the latest tick knew.
            would_evade {
                /// The chaser.
                monster as "name": Entity,
                /// Who would provoke it.
                by: Entity,
            } -> Flag as "evades" = |it| it.engine.would_evade(monster, by);

            /// Where an entity is going, if anywhere.
            goal_of {
                /// The entity.
                entity as "name": Entity,
            } -> Spot as "goal" = |it| Ok(it.engine.entity_info(entity)?.goal);

            /// Whether two who stood at these places would see each other, as far as walls, screens and the ground go.
            line_of_sight {
                /// The map.
                map: Map,
                /// The start.
                from: Place,
                /// The end.
                to: Place,
            } -> Flag as "clear" = |it| it.engine.line_of_sight(map, from, to);

            /// Where a line first meets a wall, a screen or the ground, if it does. An end without a height is at the eyes of
            /// one who stands there. One with a height is taken as it is, and an entity's own is that of its feet.
            ray {
                /// The map.
                map: Map,
                /// The start.
                from: Place,
                /// The end, which may be off the map.
                to: Place,
            } -> Spot as "hit" = |it| it.engine.ray(map, from, to);

            /// Whether a point is inside a wall or barrier that has no `z_range`.
            in_wall {
                /// The map.
                map: Map,
                /// The point.
                at: Point,
            } -> Flag as "in_wall" = |it| it.engine.in_wall(map, at);

            /// A map's walls that have no `z_range`, as rectangles that do not overlap: for a client to draw.
            walls {
                /// The map.
                map: Map,
                /// In their place: all that bars this, with the barriers or the screens.
                barring: Option<Aspect>,
            } -> Areas as "areas" = |it| match barring {
                Some(aspect) => it.engine.obstacles(map, aspect),
                None => it.engine.walls(map),
            };

            /// The waypoints after the start that lead to the end, around walls and along the ground, if there is a route.
            route {
                /// The map.
                map: Map,
                /// The start.
                from: Place,
                /// The end.
                to: Place,
            } -> Route as "route" = |it| it.engine.route(map, from, to);

            /// The corners that a walker has yet to pass.
            route_of {
                /// The walker.
                entity: Entity,
            } -> Places = |it| it.engine.route_of(entity);

            /// The legs that walkers began in the latest tick, with their stops: what to send in place of steps.
            legs {} -> Legs as "legs" = |it| Ok(it.latest().legs().collect());

            /// The leg that an entity is on as of the latest tick, unless it stands.
            leg_of {
                /// The walker.
                entity as "name": Entity,
            } -> OneLeg as "leg" = |it| Ok(it.latest().leg_of(entity));

            /// The height of the floor at a place, if the map's ground has one there. Of several floors, it is the nearest
            /// to the place's own height, or else to 0.
            floor {
                /// The map.
                map: Map,
                /// The place.
                at: Place,
            } -> Number as "floor" = |it| it.engine.floor(map, at);
        }
    };
}
pub(crate) use questions;
