//! A tick, and its events as flat arrays.

use std::ffi::{c_char, c_void};
use std::ptr::null;

use ninegrid::{Counters, Create, Tick, Timings, ViewChange};

use crate::engine::{EngineHandle, Host, answer};
use crate::status::{Failure, Status, bad_argument, text};
use crate::values::{AlertKind, EntityRef, Point3, Reason};

/// Something that a monster or a trigger noticed or did, or that befell a walker.
#[repr(C)]
pub struct Alert {
    pub kind: AlertKind,
    pub reason: Reason,
    pub observer: EntityRef,
    /// Its id is 0 if the alert is about nobody.
    pub subject: EntityRef,
}

/// One entity that a client must create or delete.
#[repr(C)]
pub struct Change {
    pub subject: EntityRef,
    pub reason: Reason,
    /// These are 0 in a delete.
    pub at: Point3,
    pub facing: f32,
    /// What it is attached to, or 0.
    pub parent: u64,
}

/// Everything that one player's client must delete and create in a tick. Delete first.
#[repr(C)]
pub struct ViewBatch {
    pub viewer: EntityRef,
    pub disappeared: *const Change,
    pub disappeared_count: usize,
    pub appeared: *const Change,
    pub appeared_count: usize,
}

/// The new place and facing of one entity.
#[repr(C)]
pub struct Update {
    pub subject: EntityRef,
    pub at: Point3,
    /// From -180 to 180 degrees.
    pub facing: f32,
}

/// Every new place that one player's client must be sent in a tick.
#[repr(C)]
pub struct UpdateBatch {
    pub viewer: EntityRef,
    pub moves: *const Update,
    pub move_count: usize,
}

/// All that one tick has to tell.
#[repr(C)]
pub struct Events {
    /// Ticks count from 1.
    pub tick: u64,
    /// An observer's alerts stand together, its ends before its begins.
    pub alerts: *const Alert,
    pub alert_count: usize,
    /// Those of players that were removed come first.
    pub views: *const ViewBatch,
    pub view_count: usize,
    /// None, unless the engine has the setting `updates`.
    pub updates: *const UpdateBatch,
    pub update_count: usize,
}

/// What the veto is asked: is this line clear?
#[repr(C)]
pub struct Sightline {
    pub observer: EntityRef,
    pub subject: EntityRef,
    pub map: u64,
    pub from: Point3,
    pub to: Point3,
}

#[derive(Default)]
pub(crate) struct FlatTick {
    events: Option<Events>,
    alerts: Vec<Alert>,
    views: Vec<ViewBatch>,
    changes: Vec<Change>,
    batches: Vec<UpdateBatch>,
    updates: Vec<Update>,

    counters: Counters,
    timings: Timings,
}

fn refill<T>(items: &mut Vec<T>, with: impl Iterator<Item = T>) {
    items.clear();
    with.for_each(|item| items.push(item));
}

/// Hands out an array piece by piece, once it has stopped growing.
fn take<T>(rest: &mut &[T], count: usize) -> *const T {
    rest.split_off(..count).unwrap_or_default().as_ptr()
}

impl FlatTick {
    fn read_views(&mut self, tick: &Tick) {
        let delete = |it: &ViewChange| Change {
            subject: it.subject().into(),
            reason: it.reason().into(),
            at: [0.0; 3].into(),
            facing: 0.0,
            parent: 0,
        };
        let create = |it: Create| Change {
            subject: it.subject.into(),
            reason: it.reason.into(),
            at: it.point.into(),
            facing: it.facing,
            parent: it.parent.map_or(0, |parent| parent.id().to_bits()),
        };
        self.changes.clear();
        refill(
            &mut self.views,
            tick.views().map(|batch| {
                self.changes.extend(batch.disappeared().iter().map(delete));
                self.changes.extend(batch.creates().map(create));
                ViewBatch {
                    viewer: batch.viewer().into(),
                    disappeared: null(),
                    disappeared_count: batch.disappeared().len(),
                    appeared: null(),
                    appeared_count: batch.appeared().len(),
                }
            }),
        );
        let rest = &mut &self.changes[..];
        for view in &mut self.views {
            (view.disappeared, view.appeared) =
                (take(rest, view.disappeared_count), take(rest, view.appeared_count));
        }
    }

    fn read_updates(&mut self, tick: &Tick) {
        let update = |it: ninegrid::Update| Update {
            subject: it.subject.into(),
            at: it.point.into(),
            facing: it.facing,
        };
        self.updates.clear();
        refill(
            &mut self.batches,
            tick.updates().into_iter().flatten().map(|batch| {
                self.updates.extend(batch.moves().map(update));
                UpdateBatch { viewer: batch.viewer().into(), moves: null(), move_count: batch.moves().len() }
            }),
        );
        let rest = &mut &self.updates[..];
        self.batches.iter_mut().for_each(|batch| batch.moves = take(rest, batch.move_count));
    }

    fn read(&mut self, tick: &Tick) -> *const Events {
        refill(
            &mut self.alerts,
            tick.alerts().map(|alert| Alert {
                kind: alert.kind().into(),
                reason: alert.reason().map_or(Reason::None, Reason::from),
                observer: alert.observer().into(),
                subject: alert.subject().map(EntityRef::from).unwrap_or_default(),
            }),
        );

        self.read_views(tick);
        self.read_updates(tick);
        (self.counters, self.timings) = (*tick.counters(), *tick.timings());
        self.events.insert(Events {
            tick: tick.number(),
            alerts: self.alerts.as_ptr(),
            alert_count: self.alerts.len(),
            views: self.views.as_ptr(),
            view_count: self.views.len(),
            updates: self.batches.as_ptr(),
            update_count: self.batches.len(),
        })
    }

    fn counter(&self, name: &str) -> Option<u64> {
        macro_rules! by_name {
            ($of:expr, $name:expr, $($field:ident)*) => {
                match $name {
                    $(stringify!($field) => $of.$field,)*
                    _ => return None,
                }
            };
        }
        Some(match name.strip_suffix("_ns") {
            Some(phase) => {
                by_name!(self.timings, phase, total work chain commands movement publish sight marking view behaviour verify)
                    .as_nanos() as u64
            }
            None => by_name!(self.counters, name,
                players monsters objects sight_pairs view_pairs pairs_tested pairs_possible groups marks
                stale_marks forced_pairs slots route_steps route_backlog),
        })
    }
}

/// Runs one tick. The events last until the next tick, so commands can be given while they are read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_tick(engine: *mut EngineHandle, events: *mut *const Events) -> Status {
    unsafe { answer(engine, ("events", events), |host| Ok(host.tick.read(&host.engine.tick()?))) }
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
        answer(engine, ("events", events), |Host { engine, tick, .. }| {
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
            Ok(tick.read(&engine.tick_with(is_clear)?))
        })
    }
}

/// A figure of the latest tick. Counts: players, monsters, objects, sight_pairs, view_pairs, pairs_tested,
/// pairs_possible, groups, marks, stale_marks, forced_pairs, slots, route_steps and route_backlog.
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
