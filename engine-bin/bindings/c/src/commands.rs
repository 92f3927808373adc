//! The commands a host gives between ticks.

use ninegrid::{Added, Aspect, Command, Force};

use crate::engine::{EngineHandle, Host, answer, command, with};
use crate::settings::{Setting, entity_def, map_def};
use crate::status::{Result, Status, array, fill};
use crate::values::{Area, EntityKind, Obstacle, Point, Point3, Pose, Refusal, Visibility, choose};

/// One of many moves.
#[repr(C)]
pub struct Step {
    pub entity: u64,
    pub to: Pose,
}

/// Adds a map, at any time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_add_map(
    engine: *mut EngineHandle,
    size: Point,
    settings: *const Setting,
    count: usize,
    map: *mut u64,
) -> Status {
    unsafe {
        answer(engine, ("map", map), |host| {
            Ok(host.engine.add_map(map_def(size.into(), settings, count)?)?.to_bits())
        })
    }
}

/// Removes a map and despawns its monsters and objects. Refused while players remain.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_remove_map(engine: *mut EngineHandle, map: u64) -> Status {
    unsafe { command(engine, |it| it.remove_map(it.map_id(map))) }
}

/// Blocks or opens the tiles whose centres lie in the area: a door. `obstacle` is an ng_obstacle, and
/// what that does not bar stays as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_set_wall(
    engine: *mut EngineHandle,
    map: u64,
    area: Area,
    obstacle: u32,
    blocked: bool,
) -> Status {
    unsafe {
        let aspects = [
            (Obstacle::Wall as u32, None),
            (Obstacle::Barrier as u32, Some(Aspect::Walking)),
            (Obstacle::Screen as u32, Some(Aspect::Sight)),
        ];
        with(engine, |Host { engine: it, .. }| {
            let (map, only) = (it.map_id(map), choose("obstacle", obstacle, &aspects)?);
            Ok(it.apply(Command::Wall { map, area: area.into(), only, blocked }).map(drop)?)
        })
    }
}

/// Spawns an entity. `kind` is an ng_entity_kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_spawn(
    engine: *mut EngineHandle,
    kind: u32,
    map: u64,
    at: Point,
    settings: *const Setting,
    count: usize,
    entity: *mut u64,
) -> Status {
    unsafe {
        let kinds = [
            (EntityKind::Player as u32, ninegrid::EntityKind::Player),
            (EntityKind::Monster as u32, ninegrid::EntityKind::Monster),
            (EntityKind::Object as u32, ninegrid::EntityKind::Object),
        ];
        answer(engine, ("entity", entity), |Host { engine: it, .. }| {
            let (kind, map, at) = (choose("kind", kind, &kinds)?, it.map_id(map), ninegrid::Pose::new(at));
            match it.apply(Command::Spawn { kind, map, at, def: entity_def(settings, count)? })? {
                Added::Entity(id) => Ok(id.to_bits()),
                other => unreachable!("a spawn added {other:?}"),
            }
        })
    }
}

/// Removes an entity. Its pairs end in the next tick, and those events still carry its tag.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_despawn(engine: *mut EngineHandle, entity: u64) -> Status {
    unsafe { command(engine, |it| it.despawn(it.entity_id(entity))) }
}

/// Changes these settings of an entity, and leaves the rest alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_set(
    engine: *mut EngineHandle,
    entity: u64,
    settings: *const Setting,
    count: usize,
) -> Status {
    unsafe {
        with(
            engine,
            |Host { engine: it, .. }| Ok(it.set(it.entity_id(entity), entity_def(settings, count)?)?),
        )
    }
}

/// Puts an entity anywhere on its map at once. It drops its path, wander or walk, and a chaser its fight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_move(engine: *mut EngineHandle, entity: u64, to: Pose) -> Status {
    unsafe { with(engine, |Host { engine: it, .. }| Ok(it.move_to(it.entity_id(entity), to.checked()?)?)) }
}

/// Like ng_move(), onto any map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_move_to_map(
    engine: *mut EngineHandle,
    entity: u64,
    map: u64,
    to: Pose,
) -> Status {
    unsafe {
        with(engine, |Host { engine: it, .. }| {
            Ok(it.move_to_map(it.entity_id(entity), it.map_id(map), to.checked()?)?)
        })
    }
}

impl Host {
    unsafe fn read_steps(&mut self, steps: *const Step, count: usize) -> Result<()> {
        self.moves.clear();
        self.refusals.clear();
        for step in unsafe { array("steps", steps, count) }? {
            self.moves.push((self.engine.entity_id(step.entity), step.to.checked()?));
        }
        Ok(())
    }

    fn note_refusals(&mut self, moves: &[(usize, ninegrid::Error)]) {
        self.refusals.extend(
            moves.iter().map(|(index, error)| Refusal { index: *index, status: error.kind().into() }),
        );
    }
}

/// Makes many moves, in order. If any is refused, none is made, and ng_refusals() lists them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_move_many(engine: *mut EngineHandle, steps: *const Step, count: usize) -> Status {
    unsafe {
        with(engine, |host| {
            host.read_steps(steps, count)?;
            Ok(host.engine.move_many(&host.moves).inspect_err(|error| host.note_refusals(error.moves()))?)
        })
    }
}

/// Like ng_move_many(), but it makes every move that can be made, and counts the others in `refused`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_move_each(
    engine: *mut EngineHandle,
    steps: *const Step,
    count: usize,
    refused: *mut usize,
) -> Status {
    unsafe {
        answer(engine, ("refused", refused), |host| {
            host.read_steps(steps, count)?;
            let refused = host.engine.move_each(&host.moves)?;
            host.note_refusals(&refused);
            Ok(refused.len())
        })
    }
}

/// The moves that the latest ng_move_many() or ng_move_each() refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_refusals(
    engine: *mut EngineHandle,
    found: *mut Refusal,
    capacity: usize,
    count: *mut usize,
) -> Status {
    unsafe { with(engine, |host| fill(host.refusals.iter().copied(), found, capacity, count)) }
}

/// Like ng_move(), but its home, fight, path and wander go on: a knockback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_push(engine: *mut EngineHandle, entity: u64, to: Pose) -> Status {
    unsafe { with(engine, |Host { engine: it, .. }| Ok(it.push(it.entity_id(entity), to.checked()?)?)) }
}

/// Has an entity walk to a place, around walls. That ends in an alert: arrived or blocked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_walk(engine: *mut EngineHandle, entity: u64, to: Pose) -> Status {
    unsafe { with(engine, |host| Ok(host.engine.walk(host.engine.entity_id(entity), to.checked()?)?)) }
}

/// Says that the map's ground now answers otherwise within the area, so that lines and routes are asked for again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_ground_changed(engine: *mut EngineHandle, map: u64, area: Area) -> Status {
    unsafe { command(engine, |it| it.ground_changed(it.map_id(map), area.into())) }
}

/// Has the child carried at this offset from its parent: a rider, a flag. Attachments nest eight deep.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_attach(
    engine: *mut EngineHandle,
    child: u64,
    parent: u64,
    offset: Point3,
) -> Status {
    unsafe { command(engine, |it| it.attach(it.entity_id(child), it.entity_id(parent), offset)) }
}

/// Leaves an entity where it stands, if it is attached.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_detach(engine: *mut EngineHandle, child: u64) -> Status {
    unsafe { command(engine, |it| it.detach(it.entity_id(child))) }
}

/// Overrides whether a player sees an entity. `visibility` is an ng_visibility.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_force(
    engine: *mut EngineHandle,
    viewer: u64,
    subject: u64,
    visibility: u32,
) -> Status {
    unsafe {
        let forces = [
            (Visibility::Auto as u32, Force::Auto),
            (Visibility::Show as u32, Force::Show),
            (Visibility::Hide as u32, Force::Hide),
            (Visibility::Far as u32, Force::Far),
        ];
        with(engine, |Host { engine: it, .. }| {
            Ok(it.force(
                it.entity_id(viewer),
                it.entity_id(subject),
                choose("visibility", visibility, &forces)?,
            )?)
        })
    }
}

/// For a client that has reconnected: the player's batch in the next tick has no deletes, and creates all that it
/// knows, parents first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_resend(engine: *mut EngineHandle, player: u64) -> Status {
    unsafe { command(engine, |it| it.resend(it.entity_id(player))) }
}

/// Has a monster spot someone in the next tick, whatever the distance, cone or walls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_provoke(engine: *mut EngineHandle, monster: u64, by: u64) -> Status {
    unsafe { command(engine, |it| it.provoke(it.entity_id(monster), it.entity_id(by))) }
}

/// Like ng_provoke(), and adds to the threat of the pair, or takes from it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_provoke_with(
    engine: *mut EngineHandle,
    monster: u64,
    by: u64,
    threat: f64,
) -> Status {
    unsafe { command(engine, |it| it.provoke_with(it.entity_id(monster), it.entity_id(by), threat)) }
}

/// Makes a noise that monsters with `hears` within the radius hear. `by` may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_noise(
    engine: *mut EngineHandle,
    map: u64,
    at: Point3,
    radius: f32,
    by: u64,
) -> Status {
    unsafe { command(engine, |it| it.noise(it.map_id(map), at, radius, (by != 0).then(|| it.entity_id(by)))) }
}

/// Has a monster not watch for the subject in the next tick, nor for `seconds` after, which may be infinite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_forget(
    engine: *mut EngineHandle,
    monster: u64,
    subject: u64,
    seconds: f64,
) -> Status {
    unsafe { command(engine, |it| it.forget(it.entity_id(monster), it.entity_id(subject), seconds)) }
}

/// Has a chaser take someone it has spotted as its target, whose threat rises to the highest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_target(engine: *mut EngineHandle, chaser: u64, subject: u64) -> Status {
    unsafe { command(engine, |it| it.target(it.entity_id(chaser), it.entity_id(subject))) }
}

/// Like ng_target(), and for so many seconds no threat draws the chaser off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_taunt(
    engine: *mut EngineHandle,
    chaser: u64,
    subject: u64,
    seconds: f64,
) -> Status {
    unsafe { command(engine, |it| it.taunt(it.entity_id(chaser), it.entity_id(subject), seconds)) }
}
