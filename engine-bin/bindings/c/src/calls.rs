//! Generated from the library's tables. Do not edit.

#![allow(unused_imports, clippy::manual_map, reason = "it serves any entry")]

use ninegrid::calls::Asking;

use crate::engine::{EngineHandle, answer, with};
use crate::questions::{Entity, Filter, Leg, Threat, known};
use crate::saving::Bytes;
use crate::status::{Status, array, fill};
use crate::values::{Area, Obstacle, Point, Point3, Pose, Visibility};

/// Removes a map and despawns its monsters and objects, whose pairs end in the next tick. It is refused while
/// players remain.
/// `map`: The map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_remove_map(engine: *mut EngineHandle, map: u64) -> Status {
    unsafe {
        with(engine, |host| {
            let map = host.engine.map_id(map);
            Ok(host.engine.remove_map(map)?)
        })
    }
}

/// Says that the host's own ground now answers otherwise within an area, so that lines and routes are asked
/// for again.
/// `map`: The map.
/// `area`: The rectangle `[x0, y0, x1, y1]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_ground_changed(engine: *mut EngineHandle, map: u64, area: Area) -> Status {
    unsafe {
        with(engine, |host| {
            let map = host.engine.map_id(map);
            let area = <[f32; 4]>::from(area);
            Ok(host.engine.ground_changed(map, area)?)
        })
    }
}

/// Removes an entity. Its pairs end in the next tick, and those events still carry its tag.
/// `entity`: The entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_despawn(engine: *mut EngineHandle, entity: u64) -> Status {
    unsafe {
        with(engine, |host| {
            let entity = host.engine.entity_id(entity);
            Ok(host.engine.despawn(entity)?)
        })
    }
}

/// Makes a move that a client asked for. It goes as far as the entity's `speed` allows, slides along walls
/// and the edge of a navmesh, and keeps to the floor. One that ends elsewhere than asked has the alert
/// `cut_short`.
/// `entity`: The entity.
/// `to`: Where its client says that it is. The height is the floor's to say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_advance(engine: *mut EngineHandle, entity: u64, to: Pose) -> Status {
    unsafe {
        with(engine, |host| {
            let entity = host.engine.entity_id(entity);
            let to = to.checked()?;
            Ok(host.engine.advance(entity, to)?)
        })
    }
}

/// Like a move, but its home, fight, path and wander go on: a knockback.
/// `entity`: The entity.
/// `to`: The place. A height or a facing that is left out stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_push(engine: *mut EngineHandle, entity: u64, to: Pose) -> Status {
    unsafe {
        with(engine, |host| {
            let entity = host.engine.entity_id(entity);
            let to = to.checked()?;
            Ok(host.engine.push(entity, to)?)
        })
    }
}

/// Has an entity walk to a place, around walls and along the floor, in place of its path or wander. That ends
/// in an alert: arrived or blocked.
/// `entity`: The entity.
/// `to`: The goal. Without a height, it has the entity's own, or that of the nearest floor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_walk(engine: *mut EngineHandle, entity: u64, to: Pose) -> Status {
    unsafe {
        with(engine, |host| {
            let entity = host.engine.entity_id(entity);
            let to = to.checked()?;
            Ok(host.engine.walk(entity, to)?)
        })
    }
}

/// Roots an entity: the engine does not walk it for some seconds. It keeps its fight, home and path.
/// `entity`: The entity.
/// `seconds`: For how long; may be infinite. 0 frees it.
/// `stun`: Whether it also does not turn, change its target or reach it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_hold(engine: *mut EngineHandle, entity: u64, seconds: f64, stun: bool) -> Status {
    unsafe {
        with(engine, |host| {
            let entity = host.engine.entity_id(entity);
            Ok(host.engine.hold(entity, seconds, stun)?)
        })
    }
}

/// Has an entity run from another for some seconds, over open ground and within its leash. Then it goes on
/// with its fight, path or wander.
/// `entity`: Who runs.
/// `from`: From whom.
/// `seconds`: For how long; may be infinite. 0 ends a flight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_flee(engine: *mut EngineHandle, entity: u64, from: u64, seconds: f64) -> Status {
    unsafe {
        with(engine, |host| {
            let entity = host.engine.entity_id(entity);
            let from = host.engine.entity_id(from);
            Ok(host.engine.flee(entity, from, seconds)?)
        })
    }
}

/// Keeps an entity at a place by a leader, in place of its path or wander: a pet, an escort, a formation. In
/// a fight it is a recall.
/// `entity`: Who follows.
/// `leader`: Whom it follows.
/// `offset`: From the leader while that faces along the first axis. It turns with the leader.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_follow(engine: *mut EngineHandle, entity: u64, leader: u64, offset: Point) -> Status {
    unsafe {
        with(engine, |host| {
            let entity = host.engine.entity_id(entity);
            let leader = host.engine.entity_id(leader);
            let offset = <[f32; 2]>::from(offset);
            Ok(host.engine.follow(entity, leader, offset)?)
        })
    }
}

/// Has a child carried by a parent, in place of its own walking or of another parent: a rider, a flag. It is
/// in view when the parent is.
/// `child`: What is carried.
/// `parent`: What carries it.
/// `offset`: From the parent's place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_attach(engine: *mut EngineHandle, child: u64, parent: u64, offset: Point3) -> Status {
    unsafe {
        with(engine, |host| {
            let child = host.engine.entity_id(child);
            let parent = host.engine.entity_id(parent);
            let offset = <[f32; 3]>::from(offset);
            Ok(host.engine.attach(child, parent, offset)?)
        })
    }
}

/// Leaves an entity where it stands, if it is attached.
/// `child`: What is carried.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_detach(engine: *mut EngineHandle, child: u64) -> Status {
    unsafe {
        with(engine, |host| {
            let child = host.engine.entity_id(child);
            Ok(host.engine.detach(child)?)
        })
    }
}

/// Overrides whether a player sees an entity, until that is set back to auto or either is removed.
/// `viewer`: The player.
/// `subject`: What it sees.
/// `visibility`: The override. An ng_visibility.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_force(engine: *mut EngineHandle, viewer: u64, subject: u64, visibility: u32) -> Status {
    unsafe {
        with(engine, |host| {
            let viewer = host.engine.entity_id(viewer);
            let subject = host.engine.entity_id(subject);
            let visibility = Visibility::force(visibility)?;
            Ok(host.engine.force(viewer, subject, visibility)?)
        })
    }
}

/// For a client that has reconnected. The player's batch in the next tick has no deletes, and creates all
/// that it knows, parents first.
/// `player`: The player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_resend(engine: *mut EngineHandle, player: u64) -> Status {
    unsafe {
        with(engine, |host| {
            let player = host.engine.entity_id(player);
            Ok(host.engine.resend(player)?)
        })
    }
}

/// Puts the host's own bytes in one of an entity's slots: a look, a name, health. Frames carry them with
/// every create, and to all who know the entity when they change.
/// `entity`: The entity.
/// `slot`: From 0 to 7.
/// `bytes`: At most 1,024. None empties the slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_set_data(engine: *mut EngineHandle, entity: u64, slot: u8, bytes: Bytes) -> Status {
    unsafe {
        with(engine, |host| {
            let entity = host.engine.entity_id(entity);
            let bytes = array("bytes", bytes.data, bytes.size)?.to_vec();
            Ok(host.engine.set_data(entity, slot, bytes)?)
        })
    }
}

/// Has the next tick's frames carry the host's own bytes once, to all who know an entity and to itself: a
/// hit, a line of chat.
/// `entity`: Who says it.
/// `bytes`: At most 4,096.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_say(engine: *mut EngineHandle, entity: u64, bytes: Bytes) -> Status {
    unsafe {
        with(engine, |host| {
            let entity = host.engine.entity_id(entity);
            let bytes = array("bytes", bytes.data, bytes.size)?.to_vec();
            Ok(host.engine.say(entity, bytes)?)
        })
    }
}

/// Has a monster spot its attacker in the next tick, whatever the distance, cone, walls or grace, and adds to
/// the attacker's threat. The attacker must be of a faction that it watches for.
/// `monster`: The monster.
/// `by`: Who provokes it.
/// `threat`: Added to the threat of the pair; may be negative.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_provoke_with(engine: *mut EngineHandle, monster: u64, by: u64, threat: f64) -> Status {
    unsafe {
        with(engine, |host| {
            let monster = host.engine.entity_id(monster);
            let by = host.engine.entity_id(by);
            Ok(host.engine.provoke_with(monster, by, threat)?)
        })
    }
}

/// Makes a noise. In the next tick each monster with `hears` within the radius hears it, walls or not, unless
/// it is going home.
/// `map`: The map.
/// `at`: The place.
/// `radius`: How far it is heard.
/// `by`: Who made it. Then only those that watch for that one hear it. It may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_noise(engine: *mut EngineHandle, map: u64, at: Point3, radius: f32, by: u64) -> Status {
    unsafe {
        with(engine, |host| {
            let map = host.engine.map_id(map);
            let at = ninegrid::Pose::new(<[f32; 3]>::from(at));
            let by = if by == 0 { None } else { Some(host.engine.entity_id(by)) };
            Ok(host.engine.noise(map, at, radius, by)?)
        })
    }
}

/// Has a monster not watch for a subject in the next tick, nor for some seconds after: feigned death,
/// vanishing.
/// `monster`: The monster.
/// `subject`: Whom it does not watch for.
/// `seconds`: For how long after the next tick; may be infinite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_forget(engine: *mut EngineHandle, monster: u64, subject: u64, seconds: f64) -> Status {
    unsafe {
        with(engine, |host| {
            let monster = host.engine.entity_id(monster);
            let subject = host.engine.entity_id(subject);
            Ok(host.engine.forget(monster, subject, seconds)?)
        })
    }
}

/// Has a chaser take someone that it has spotted as its target, whose threat rises to the highest. For some
/// seconds no threat draws it off: a taunt.
/// `chaser`: The chaser.
/// `subject`: Someone that it has spotted.
/// `seconds`: For how long no threat draws it off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_taunt(engine: *mut EngineHandle, chaser: u64, subject: u64, seconds: f64) -> Status {
    unsafe {
        with(engine, |host| {
            let chaser = host.engine.entity_id(chaser);
            let subject = host.engine.entity_id(subject);
            Ok(host.engine.taunt(chaser, subject, seconds)?)
        })
    }
}

/// Every entity, as of the latest tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_entities(engine: *mut EngineHandle, found: *mut Entity, capacity: usize, count: *mut usize) -> Status {
    unsafe {
        with(engine, |host| {
            let asking = Asking::new(&host.engine);
            let reply = asking.entities()?;
            fill(reply.map(Entity::from), found, capacity, count)
        })
    }
}

/// The entities that walked, were moved or turned in the latest tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_moved(engine: *mut EngineHandle, found: *mut Entity, capacity: usize, count: *mut usize) -> Status {
    unsafe {
        with(engine, |host| {
            let asking = Asking::new(&host.engine);
            let reply = asking.moved()?;
            fill(reply.map(Entity::from), found, capacity, count)
        })
    }
}

/// The players whose clients know an entity, as of the latest tick.
/// `entity`: The entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_viewers_of(engine: *mut EngineHandle, entity: u64, found: *mut Entity, capacity: usize, count: *mut usize) -> Status {
    unsafe {
        with(engine, |host| {
            let asking = Asking::new(&host.engine);
            let entity = known(&asking, entity)?;
            let reply = asking.viewers_of(entity)?;
            fill(reply.map(Entity::from), found, capacity, count)
        })
    }
}

/// All that a player's client knows as of the latest tick, parents first.
/// `player`: The player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_view_of(engine: *mut EngineHandle, player: u64, found: *mut Entity, capacity: usize, count: *mut usize) -> Status {
    unsafe {
        with(engine, |host| {
            let asking = Asking::new(&host.engine);
            let player = known(&asking, player)?;
            let reply = asking.view_of(player)?;
            fill(reply.map(Entity::from), found, capacity, count)
        })
    }
}

/// Whom a player's client means by a number from its frames, as of the latest tick. That is nobody, unless it
/// is the player itself or one that its client knows. 0 is none.
/// `player`: The player.
/// `frame_id`: The number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_known_as(engine: *mut EngineHandle, player: u64, frame_id: u32, found: *mut u64) -> Status {
    unsafe {
        answer(engine, ("found", found), |host| {
            let asking = Asking::new(&host.engine);
            let player = host.engine.entity_id(player);
            let reply = asking.known_as(player, frame_id)?;
            Ok(reply.map_or(0, |entity| entity.id.to_bits()))
        })
    }
}

/// The number by which frames name an entity, for as long as it stays on its map.
/// `entity`: The entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_frame_id(engine: *mut EngineHandle, entity: u64, found: *mut u32) -> Status {
    unsafe {
        answer(engine, ("found", found), |host| {
            let asking = Asking::new(&host.engine);
            let entity = host.engine.entity_id(entity);
            let reply = asking.frame_id(entity)?;
            Ok(reply)
        })
    }
}

/// The bytes in one of an entity's slots of data.
/// `entity`: The entity.
/// `slot`: From 0 to 7.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_data_of(engine: *mut EngineHandle, entity: u64, slot: u8, found: *mut u8, capacity: usize, count: *mut usize) -> Status {
    unsafe {
        with(engine, |host| {
            let asking = Asking::new(&host.engine);
            let entity = host.engine.entity_id(entity);
            let reply = asking.data_of(entity, slot)?;
            fill(reply.into_iter(), found, capacity, count)
        })
    }
}

/// Whom a monster has spotted, or who is inside a trigger, as of the latest tick.
/// `monster`: The monster or trigger.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_spotted_by(engine: *mut EngineHandle, monster: u64, found: *mut Entity, capacity: usize, count: *mut usize) -> Status {
    unsafe {
        with(engine, |host| {
            let asking = Asking::new(&host.engine);
            let monster = known(&asking, monster)?;
            let reply = asking.spotted_by(monster)?;
            fill(reply.map(Entity::from), found, capacity, count)
        })
    }
}

/// Those within a circle as of the latest tick; or a sphere, where the centre can have a height and has one.
/// `map`: The map.
/// `centre`: The centre.
/// `radius`: How far to look.
/// `filter`: Whom to take.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_within(engine: *mut EngineHandle, map: u64, centre: Point, radius: f32, filter: Filter, found: *mut Entity, capacity: usize, count: *mut usize) -> Status {
    unsafe {
        with(engine, |host| {
            let asking = Asking::new(&host.engine);
            let map = host.engine.map_id(map);
            let centre = ninegrid::Pose::new(<[f32; 2]>::from(centre));
            let filter = filter.checked(&host.engine)?;
            let reply = asking.within(map, centre, radius, filter)?;
            fill(reply.map(Entity::from), found, capacity, count)
        })
    }
}

/// Those within a sphere, as of the latest tick.
/// `map`: The map.
/// `centre`: The centre.
/// `radius`: How far to look.
/// `filter`: Whom to take.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_within_sphere(engine: *mut EngineHandle, map: u64, centre: Point3, radius: f32, filter: Filter, found: *mut Entity, capacity: usize, count: *mut usize) -> Status {
    unsafe {
        with(engine, |host| {
            let asking = Asking::new(&host.engine);
            let map = host.engine.map_id(map);
            let centre = <[f32; 3]>::from(centre);
            let filter = filter.checked(&host.engine)?;
            let reply = asking.within_sphere(map, centre, radius, filter)?;
            fill(reply.map(Entity::from), found, capacity, count)
        })
    }
}

/// Those that a cone on the ground touches, as of the latest tick: a swing or a breath.
/// `map`: The map.
/// `apex`: Its apex.
/// `facing`: Which way it opens, in degrees.
/// `fov`: How wide it opens, from 0 to 360 degrees.
/// `radius`: How long it is.
/// `filter`: Whom to take.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_within_cone(engine: *mut EngineHandle, map: u64, apex: Point, facing: f32, fov: f32, radius: f32, filter: Filter, found: *mut Entity, capacity: usize, count: *mut usize) -> Status {
    unsafe {
        with(engine, |host| {
            let asking = Asking::new(&host.engine);
            let map = host.engine.map_id(map);
            let apex = <[f32; 2]>::from(apex);
            let filter = filter.checked(&host.engine)?;
            let reply = asking.within_cone(map, apex, facing, fov, radius, filter)?;
            fill(reply.map(Entity::from), found, capacity, count)
        })
    }
}

/// Those that a line of some width touches, the nearest first, as of the latest tick: a shot or a charge.
/// `map`: The map.
/// `from`: The start.
/// `to`: The end.
/// `width`: How wide it is.
/// `filter`: Whom to take.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_along(engine: *mut EngineHandle, map: u64, from: Point, to: Point, width: f32, filter: Filter, found: *mut Entity, capacity: usize, count: *mut usize) -> Status {
    unsafe {
        with(engine, |host| {
            let asking = Asking::new(&host.engine);
            let map = host.engine.map_id(map);
            let from = <[f32; 2]>::from(from);
            let to = <[f32; 2]>::from(to);
            let filter = filter.checked(&host.engine)?;
            let reply = asking.along(map, from, to, width, filter)?;
            fill(reply.map(Entity::from), found, capacity, count)
        })
    }
}

/// Those inside a rectangle, as of the latest tick.
/// `map`: The map.
/// `area`: The rectangle `[x0, y0, x1, y1]`.
/// `filter`: Whom to take.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_inside(engine: *mut EngineHandle, map: u64, area: Area, filter: Filter, found: *mut Entity, capacity: usize, count: *mut usize) -> Status {
    unsafe {
        with(engine, |host| {
            let asking = Asking::new(&host.engine);
            let map = host.engine.map_id(map);
            let area = <[f32; 4]>::from(area);
            let filter = filter.checked(&host.engine)?;
            let reply = asking.inside(map, area, filter)?;
            fill(reply.map(Entity::from), found, capacity, count)
        })
    }
}

/// The nearest on the ground, if there is one, as of the latest tick. 0 is none.
/// `map`: The map.
/// `to`: The place.
/// `filter`: Whom to take.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_nearest(engine: *mut EngineHandle, map: u64, to: Point, filter: Filter, found: *mut u64) -> Status {
    unsafe {
        answer(engine, ("found", found), |host| {
            let asking = Asking::new(&host.engine);
            let map = host.engine.map_id(map);
            let to = <[f32; 2]>::from(to);
            let filter = filter.checked(&host.engine)?;
            let reply = asking.nearest(map, to, filter)?;
            Ok(reply.map_or(0, |entity| entity.id.to_bits()))
        })
    }
}

/// Those on whom a monster has threat, the highest first.
/// `monster`: The monster.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_threat_of(engine: *mut EngineHandle, monster: u64, found: *mut Threat, capacity: usize, count: *mut usize) -> Status {
    unsafe {
        with(engine, |host| {
            let asking = Asking::new(&host.engine);
            let monster = host.engine.entity_id(monster);
            let reply = asking.threat_of(monster)?;
            fill(reply.into_iter().map(Threat::from), found, capacity, count)
        })
    }
}

/// Whether a chaser would evade a provocation, as far as the latest tick knew.
/// `monster`: The chaser.
/// `by`: Who would provoke it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_would_evade(engine: *mut EngineHandle, monster: u64, by: u64, found: *mut bool) -> Status {
    unsafe {
        answer(engine, ("found", found), |host| {
            let asking = Asking::new(&host.engine);
            let monster = host.engine.entity_id(monster);
            let by = host.engine.entity_id(by);
            let reply = asking.would_evade(monster, by)?;
            Ok(reply)
        })
    }
}

/// Whether two who stood at these places would see each other, as far as walls, screens and the ground go.
/// `map`: The map.
/// `from`: The start.
/// `to`: The end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_line_of_sight(engine: *mut EngineHandle, map: u64, from: Pose, to: Pose, found: *mut bool) -> Status {
    unsafe {
        answer(engine, ("found", found), |host| {
            let asking = Asking::new(&host.engine);
            let map = host.engine.map_id(map);
            let from = from.checked()?;
            let to = to.checked()?;
            let reply = asking.line_of_sight(map, from, to)?;
            Ok(reply)
        })
    }
}

/// Where a line first meets a wall, a screen or the ground, if it does. An end without a height is at the
/// eyes of one who stands there. One with a height is taken as it is, and an entity's own is that of its
/// feet. A place whose numbers are NaN is none.
/// `map`: The map.
/// `from`: The start.
/// `to`: The end, which may be off the map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_ray(engine: *mut EngineHandle, map: u64, from: Pose, to: Pose, found: *mut Point3) -> Status {
    unsafe {
        answer(engine, ("found", found), |host| {
            let asking = Asking::new(&host.engine);
            let map = host.engine.map_id(map);
            let from = from.checked()?;
            let to = to.checked()?;
            let reply = asking.ray(map, from, to)?;
            Ok(Point3::from(reply.unwrap_or([f32::NAN; 3])))
        })
    }
}

/// Whether a point is inside a wall or barrier that has no `z_range`.
/// `map`: The map.
/// `at`: The point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_in_wall(engine: *mut EngineHandle, map: u64, at: Point, found: *mut bool) -> Status {
    unsafe {
        answer(engine, ("found", found), |host| {
            let asking = Asking::new(&host.engine);
            let map = host.engine.map_id(map);
            let at = <[f32; 2]>::from(at);
            let reply = asking.in_wall(map, at)?;
            Ok(reply)
        })
    }
}

/// A map's walls that have no `z_range`, as rectangles that do not overlap: for a client to draw.
/// `map`: The map.
/// `obstacle`: In their place: all that bars this, with the barriers or the screens. An ng_obstacle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_walls(engine: *mut EngineHandle, map: u64, obstacle: u32, found: *mut Area, capacity: usize, count: *mut usize) -> Status {
    unsafe {
        with(engine, |host| {
            let asking = Asking::new(&host.engine);
            let map = host.engine.map_id(map);
            let obstacle = Obstacle::only(obstacle)?;
            let reply = asking.walls(map, obstacle)?;
            fill(reply.into_iter().map(Area::from), found, capacity, count)
        })
    }
}

/// The waypoints after the start that lead to the end, around walls and along the ground, if there is a
/// route. An empty list is none.
/// `map`: The map.
/// `from`: The start.
/// `to`: The end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_route(engine: *mut EngineHandle, map: u64, from: Pose, to: Pose, found: *mut Point3, capacity: usize, count: *mut usize) -> Status {
    unsafe {
        with(engine, |host| {
            let asking = Asking::new(&host.engine);
            let map = host.engine.map_id(map);
            let from = from.checked()?;
            let to = to.checked()?;
            let reply = asking.route(map, from, to)?;
            fill(reply.into_iter().flatten().map(Point3::from), found, capacity, count)
        })
    }
}

/// The corners that a walker has yet to pass.
/// `entity`: The walker.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_route_of(engine: *mut EngineHandle, entity: u64, found: *mut Point3, capacity: usize, count: *mut usize) -> Status {
    unsafe {
        with(engine, |host| {
            let asking = Asking::new(&host.engine);
            let entity = host.engine.entity_id(entity);
            let reply = asking.route_of(entity)?;
            fill(reply.into_iter().map(Point3::from), found, capacity, count)
        })
    }
}

/// The legs that walkers began in the latest tick, with their stops: what to send in place of steps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_legs(engine: *mut EngineHandle, found: *mut Leg, capacity: usize, count: *mut usize) -> Status {
    unsafe {
        with(engine, |host| {
            let asking = Asking::new(&host.engine);
            let reply = asking.legs()?;
            fill(reply.into_iter().map(Leg::from), found, capacity, count)
        })
    }
}

/// The leg that an entity is on as of the latest tick, unless it stands. A leg whose walker is 0 is none.
/// `entity`: The walker.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_leg_of(engine: *mut EngineHandle, entity: u64, found: *mut Leg) -> Status {
    unsafe {
        answer(engine, ("found", found), |host| {
            let asking = Asking::new(&host.engine);
            let entity = host.engine.entity_id(entity);
            let reply = asking.leg_of(entity)?;
            Ok(reply.map(Leg::from).unwrap_or_default())
        })
    }
}

/// The height of the floor at a place, if the map's ground has one there. Of several floors, it is the
/// nearest to the place's own height, or else to 0. NaN is none.
/// `map`: The map.
/// `at`: The place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_floor(engine: *mut EngineHandle, map: u64, at: Pose, found: *mut f32) -> Status {
    unsafe {
        answer(engine, ("found", found), |host| {
            let asking = Asking::new(&host.engine);
            let map = host.engine.map_id(map);
            let at = at.checked()?;
            let reply = asking.floor(map, at)?;
            Ok(reply.unwrap_or(f32::NAN))
        })
    }
}
