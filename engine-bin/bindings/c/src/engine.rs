//! The handle of an engine, and the way into it.

use std::collections::VecDeque;
use std::ffi::{CString, c_char};
use std::sync::{Mutex, MutexGuard, TryLockError};

use ninegrid::{Engine, EntityId, Pose};

use crate::flat_tick::FlatTick;
use crate::settings::{Listing, Setting, config};
use crate::status::{Failure, Result, Status, check_pointer, guard, out};
use crate::values::{Refusal, Renamed};

/// A world of maps and entities, and the means to advance it.
pub struct EngineHandle(Mutex<Host>);

/// An engine, and the memory that it has lent to the host.
pub(crate) struct Host {
    pub engine: Engine,
    pub tick: FlatTick,
    pub listing: Listing,
    pub explanation: CString,
    pub saved: Vec<u8>,
    pub renamed: Vec<Renamed>,
    pub moves: Vec<(EntityId, Pose)>,
    pub refusals: Vec<Refusal>,
    /// Those that the host has yet to read, if it keeps them.
    pub warnings: Option<VecDeque<String>>,
    pub warning: CString,
}

impl EngineHandle {
    pub(crate) fn around(mut engine: Engine) -> *mut Self {
        ninegrid::calls::keep_warnings(&mut engine);
        let host = Host {
            engine,
            tick: FlatTick::default(),
            listing: Listing::default(),
            explanation: CString::default(),
            saved: Vec::new(),
            renamed: Vec::new(),
            moves: Vec::new(),
            refusals: Vec::new(),
            warnings: None,
            warning: CString::default(),
        };
        Box::into_raw(Box::new(Self(Mutex::new(host))))
    }

    unsafe fn enter<'a>(handle: *mut Self) -> Result<MutexGuard<'a, Host>> {
        check_pointer("engine", handle, 1)?;
        unsafe { &*handle }.0.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Failure(Status::Busy, "the engine is in another call".into()),
            TryLockError::Poisoned(_) => Failure(Status::Panic, "an earlier call panicked".into()),
        })
    }
}

pub(crate) unsafe fn with(engine: *mut EngineHandle, call: impl FnOnce(&mut Host) -> Result<()>) -> Status {
    guard(|| call(&mut *unsafe { EngineHandle::enter(engine) }?))
}

pub(crate) unsafe fn answer<T>(
    engine: *mut EngineHandle,
    (name, to): (&str, *mut T),
    call: impl FnOnce(&mut Host) -> Result<T>,
) -> Status {
    unsafe {
        with(engine, |host| {
            out(name, to)?.write(call(host)?);
            Ok(())
        })
    }
}

/// The library's version, as "MAJOR.MINOR.PATCH".
#[unsafe(no_mangle)]
pub extern "C" fn ng_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Makes an engine with no maps. Its settings, with their defaults, are the numbers tick_rate (20), seed
/// (1), threads (2), record (0 seconds) and verify_one_in (1); the flags updates, frames and
/// verify (off); the flag vector_kernel (on); and the word up ("z"), which says
/// whether y or z is the height wherever a place is three numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_engine_new(
    settings: *const Setting,
    count: usize,
    engine: *mut *mut EngineHandle,
) -> Status {
    guard(|| unsafe {
        out("engine", engine)?.write(EngineHandle::around(Engine::new(config(settings, count)?)?));
        Ok(())
    })
}

/// Frees an engine and all that it has lent, and joins its threads. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_engine_free(engine: *mut EngineHandle) -> Status {
    guard(|| match unsafe { EngineHandle::enter(engine) }.map(drop) {
        _ if engine.is_null() => Ok(()),
        Ok(()) | Err(Failure(Status::Panic, _)) => {
            drop(unsafe { Box::from_raw(engine) });
            Ok(())
        }
        refused => refused,
    })
}
