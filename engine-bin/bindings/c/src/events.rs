//! Running a tick, and its figures.

use std::ffi::{c_char, c_void};

use crate::engine::{EngineHandle, answer};
use crate::flat_tick::Events;
use crate::status::{Failure, Status, bad_argument, text};
use crate::values::{EntityRef, Point3};

/// What the veto is asked: is this line clear?
#[repr(C)]
pub struct Sightline {
    pub observer: EntityRef,
    pub subject: EntityRef,
    pub map: u64,
    pub from: Point3,
    pub to: Point3,
}

/// Runs one tick. The events last until the next tick, so commands can be given while they are read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_tick(engine: *mut EngineHandle, events: *mut *const Events) -> Status {
    unsafe {
        answer(engine, ("events", events), |host| {
            let tick = host.engine.tick()?;
            host.pass_on_warnings();
            Ok(host.tick.read(&tick))
        })
    }
}

/// Like ng_tick(), for a host with a collision mesh of its own. The veto is asked about each pair of a
/// monster with `ask_host` that passes every other rule: on this thread, at most once a tick, in an order that
/// the commands alone decide. It returns 1 if the line is clear and 0 if not; anything else gives up, and
/// fails the engine. It must return: no exception, no longjmp.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_tick_with(
    engine: *mut EngineHandle,
    veto: Option<unsafe extern "C" fn(context: *mut c_void, line: *const Sightline) -> i32>,
    context: *mut c_void,
    events: *mut *const Events,
) -> Status {
    unsafe {
        answer(engine, ("events", events), |host| {
            let veto = veto.ok_or_else(|| bad_argument("veto", "is null"))?;
            let is_clear = |line: &ninegrid::Sightline| {
                let line = Sightline {
                    observer: line.observer.into(),
                    subject: line.subject.into(),
                    map: line.map.to_bits(),
                    from: line.from.into(),
                    to: line.to.into(),
                };
                match veto(context, &line) {
                    verdict @ (0 | 1) => verdict == 1,
                    other => std::panic::resume_unwind(Box::new(format!("the veto gave up, with {other}"))),
                }
            };
            let tick = host.engine.tick_with(is_clear)?;
            host.pass_on_warnings();
            Ok(host.tick.read(&tick))
        })
    }
}

/// A figure of the latest tick. Counts: players, monsters, objects, sight_pairs, view_pairs, pairs_tested,
/// pairs_possible, groups, marks, stale_marks, forced_pairs, slots, route_steps, route_backlog, resting and
/// strolls.
/// Nanoseconds: total_ns by the clock; work_ns over all threads, and chain_ns, its longest run of steps;
/// commands_ns, movement_ns, publish_ns, sight_ns, marking_ns, view_ns, behaviour_ns and verify_ns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_counter(
    engine: *mut EngineHandle,
    name: *const c_char,
    value: *mut u64,
) -> Status {
    unsafe {
        answer(engine, ("value", value), |host| {
            let name = text("name", name)?;
            host.tick
                .counter(name)
                .ok_or_else(|| Failure(Status::InvalidValue, format!("there is no counter {name:?}")))
        })
    }
}
