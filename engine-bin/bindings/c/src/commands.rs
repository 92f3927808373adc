//! The commands that take settings or many moves, and the short forms of others. The rest are in `calls`.

use ninegrid::{Added, Command};

use crate::engine::{EngineHandle, Host, answer, with};
use crate::settings::{Setting, entity_def, map_def};
use crate::status::{Result, Status, array, fill};
use crate::values::{Area, EntityKind, Obstacle, Point, Pose, Refusal};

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
            let added = host.engine.add_map(map_def(size.into(), settings, count)?)?;
            host.pass_on_warnings();
            Ok(added.to_bits())
        })
    }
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
        with(engine, |Host { engine: it, .. }| {
            let map = it.map_id(map);
            match Obstacle::only(obstacle)? {
                Some(only) => it.set_obstacle(map, area.into(), only, blocked)?,
                None => it.set_wall(map, area.into(), blocked)?,
            }
            Ok(())
        })
    }
}

/// The same, for only the lines and walkers between two heights: a door on one storey.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_set_wall_between(
    engine: *mut EngineHandle,
    map: u64,
    area: Area,
    low: f32,
    high: f32,
    obstacle: u32,
    blocked: bool,
) -> Status {
    unsafe {
        with(engine, |Host { engine: it, .. }| {
            Ok(it.set_wall_between(
                it.map_id(map),
                area.into(),
                [low, high],
                Obstacle::only(obstacle)?,
                blocked,
            )?)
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
        answer(engine, ("entity", entity), |host| {
            let kind = EntityKind::chosen("kind", kind)?;
            let map = host.engine.map_id(map);
            let def = entity_def(settings, count)?;
            let added = host.engine.apply(Command::Spawn { kind, map, at: ninegrid::Pose::new(at), def })?;
            let Added::Entity(id) = added else { unreachable!("a spawn added {added:?}") };
            host.pass_on_warnings();
            Ok(id.to_bits())
        })
    }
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
        with(engine, |host| {
            host.engine.set(host.engine.entity_id(entity), entity_def(settings, count)?)?;
            host.pass_on_warnings();
            Ok(())
        })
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

    /// Keeps the refusals of a call that makes all of its moves or none.
    fn all_or_none(&mut self, outcome: ninegrid::Result<()>) -> ninegrid::Result<()> {
        if let Err(error) = &outcome {
            self.note_refusals(error.moves());
        }
        outcome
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
            let outcome = host.engine.move_many(&host.moves);
            Ok(host.all_or_none(outcome)?)
        })
    }
}

/// Does ng_advance() for many, in order. If any is refused, none is made, and ng_refusals() lists them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_advance_many(
    engine: *mut EngineHandle,
    steps: *const Step,
    count: usize,
) -> Status {
    unsafe {
        with(engine, |host| {
            host.read_steps(steps, count)?;
            let outcome = host.engine.advance_many(&host.moves);
            Ok(host.all_or_none(outcome)?)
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

/// The moves that the latest ng_move_many(), ng_move_each() or ng_advance_many() refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_refusals(
    engine: *mut EngineHandle,
    found: *mut Refusal,
    capacity: usize,
    count: *mut usize,
) -> Status {
    unsafe { with(engine, |host| fill(host.refusals.iter().copied(), found, capacity, count)) }
}

/// Like ng_provoke_with(), with no threat.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_provoke(engine: *mut EngineHandle, monster: u64, by: u64) -> Status {
    unsafe {
        with(engine, |Host { engine: it, .. }| Ok(it.provoke(it.entity_id(monster), it.entity_id(by))?))
    }
}

/// Like ng_taunt(), for no time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_target(engine: *mut EngineHandle, chaser: u64, subject: u64) -> Status {
    unsafe {
        with(engine, |Host { engine: it, .. }| Ok(it.target(it.entity_id(chaser), it.entity_id(subject))?))
    }
}
