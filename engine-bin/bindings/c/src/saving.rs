//! Saving the world, and taking maps and entities to another engine.

use ninegrid::Engine;

use crate::engine::{EngineHandle, answer};
use crate::settings::{Setting, config};
use crate::status::{Status, array, guard, out};
use crate::values::{Point, Renamed};

/// A save, or the host's own bytes. A save that an engine gives lasts until that engine next saves or takes anything.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Bytes {
    pub data: *const u8,
    pub size: usize,
}

/// What was put into an engine. The table lasts until the next map or entity is.
#[repr(C)]
pub struct Arrival {
    pub map: u64,
    pub entities: *const Renamed,
    pub entity_count: usize,
}

unsafe fn write(
    engine: *mut EngineHandle,
    save: *mut Bytes,
    call: impl FnOnce(&mut Engine, &mut Vec<u8>) -> ninegrid::Result<()>,
) -> Status {
    unsafe {
        answer(engine, ("save", save), |host| {
            let mut bytes = Vec::new();
            call(&mut host.engine, &mut bytes)?;
            host.saved = bytes;
            Ok(Bytes { data: host.saved.as_ptr(), size: host.saved.len() })
        })
    }
}

unsafe fn put(
    engine: *mut EngineHandle,
    save: Bytes,
    arrival: *mut Arrival,
    call: impl FnOnce(&mut Engine, &[u8]) -> ninegrid::Result<ninegrid::Arrival>,
) -> Status {
    unsafe {
        answer(engine, ("arrival", arrival), |host| {
            let arrived = call(&mut host.engine, array("save", save.data, save.size)?)?;
            host.renamed = arrived
                .entities
                .iter()
                .map(|&(before, now)| Renamed { before, now: now.to_bits() })
                .collect();
            Ok(Arrival {
                map: arrived.map.to_bits(),
                entities: host.renamed.as_ptr(),
                entity_count: host.renamed.len(),
            })
        })
    }
}

/// Saves the whole world, with the commands given since the latest tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_save(engine: *mut EngineHandle, save: *mut Bytes) -> Status {
    unsafe { write(engine, save, |it, to| it.save(to)) }
}

/// Writes the flight recording of an engine that has the setting `record`: its last so many seconds, which the
/// `ninegrid` command runs, explains and draws. It also works once a tick has failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_save_recording(engine: *mut EngineHandle, save: *mut Bytes) -> Status {
    unsafe { write(engine, save, |it, to| it.save_recording(to)) }
}

/// Makes an engine that goes on exactly as the saved one would, with the same ids. tick_rate and seed
/// come from the save, and the rest from the settings, as for ng_engine_new().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_engine_restore(
    save: Bytes,
    settings: *const Setting,
    count: usize,
    engine: *mut *mut EngineHandle,
) -> Status {
    guard(|| unsafe {
        let (engine, save) = (out("engine", engine)?, array("save", save.data, save.size)?);
        engine.write(EngineHandle::around(Engine::restore(save, config(settings, count)?)?));
        Ok(())
    })
}

/// Saves one map with everything on it, and leaves it in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_save_map(engine: *mut EngineHandle, map: u64, save: *mut Bytes) -> Status {
    unsafe { write(engine, save, |it, to| it.save_map(it.map_id(map), to)) }
}

/// Like ng_save_map(), and takes the map out. No event comes of that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_take_map(engine: *mut EngineHandle, map: u64, save: *mut Bytes) -> Status {
    unsafe { write(engine, save, |it, to| it.take_map(it.map_id(map), to)) }
}

/// Adds a saved map, which goes on with its fights and timers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_put_map(engine: *mut EngineHandle, save: Bytes, arrival: *mut Arrival) -> Status {
    unsafe { put(engine, save, arrival, |it, from| it.put_map(from)) }
}

/// Takes an entity out with its settings and whatever is attached to it. Its pairs end in the next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_take_entity(engine: *mut EngineHandle, entity: u64, save: *mut Bytes) -> Status {
    unsafe { write(engine, save, |it, to| it.take_entity(it.entity_id(entity), to).map(drop)) }
}

/// Spawns an entity that was taken out of any engine. It is the first of the arrival.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_put_entity(
    engine: *mut EngineHandle,
    save: Bytes,
    map: u64,
    at: Point,
    arrival: *mut Arrival,
) -> Status {
    unsafe { put(engine, save, arrival, |it, from| it.put_entity(from, it.map_id(map), at)) }
}
