//! A tick's events as flat arrays.

use std::ptr::null;

use ninegrid::{Counters, Create, Tick, Timings, ViewChange};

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

/// All that one player's client must be told in a tick. Send the bytes as they are.
#[repr(C)]
pub struct Frame {
    pub viewer: EntityRef,
    pub data: *const u8,
    pub size: usize,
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
    /// None, unless the engine has the setting `frames`. Those of players that were removed come first.
    pub frames: *const Frame,
    pub frame_count: usize,
}

#[derive(Default)]
pub(crate) struct FlatTick {
    events: Option<Events>,
    alerts: Vec<Alert>,
    views: Vec<ViewBatch>,
    changes: Vec<Change>,
    batches: Vec<UpdateBatch>,
    updates: Vec<Update>,
    frames: Vec<Frame>,
    /// The frames point into it.
    held: Option<Tick>,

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

    pub fn read(&mut self, tick: &Tick) -> *const Events {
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
        let frames = self.held.insert(tick.clone()).frames().into_iter().flatten();
        refill(
            &mut self.frames,
            frames.map(|it| Frame {
                viewer: it.viewer.into(),
                data: it.bytes.as_ptr(),
                size: it.bytes.len(),
            }),
        );
        (self.counters, self.timings) = (*tick.counters(), *tick.timings());
        self.events.insert(Events {
            tick: tick.number(),
            alerts: self.alerts.as_ptr(),
            alert_count: self.alerts.len(),
            views: self.views.as_ptr(),
            view_count: self.views.len(),
            updates: self.batches.as_ptr(),
            update_count: self.batches.len(),
            frames: self.frames.as_ptr(),
            frame_count: self.frames.len(),
        })
    }

    pub fn counter(&self, name: &str) -> Option<u64> {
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
                stale_marks forced_pairs slots route_steps route_backlog resting strolls),
        })
    }
}
