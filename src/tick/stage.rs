//! The work of view, as tasks that either thread may take.
//!
//! No two tasks of a phase write the same thing, and their results are put in order afterwards. So
//! the events are the same whichever thread takes which.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::{Mutex, RwLock};

use super::view::{MapView, ViewScratch};
use crate::ids::MapSlot;
use crate::index::Kernel;
use crate::snapshot::Outbox;
use crate::state::World;

#[derive(Clone, Copy)]
pub(super) enum Worker {
    Heartbeat,
    Manager,
}

pub(super) enum Task {
    Index,
    /// The viewers in these chunks of rows.
    Serve(Range<u32>),
}

/// One thread's room to work in, and what it has to tell.
#[derive(Default)]
pub(super) struct WorkerScratch {
    tasks_done: usize,
    view: ViewScratch,
    pub outbox: Outbox,
}

pub(super) struct Stage {
    /// The engine lends its world while tasks run.
    pub world: World,
    pub kernel: Kernel,
    /// By map; none for one whose view is off.
    pub views: Vec<Option<Box<RwLock<MapView>>>>,
    pub tasks: Vec<(MapSlot, Task)>,
    taken: AtomicUsize,
    /// By [`Worker`].
    pub scratches: [Mutex<WorkerScratch>; 2],
}

impl Stage {
    pub fn new(kernel: Kernel) -> Self {
        let (world, taken) = (World::default(), AtomicUsize::new(0));
        Self { world, kernel, views: Vec::new(), tasks: Vec::new(), taken, scratches: Default::default() }
    }

    pub fn view(&self, map: MapSlot) -> Option<&RwLock<MapView>> {
        self.views.get(usize::from(map))?.as_deref()
    }

    pub fn view_mut(&mut self, map: MapSlot) -> Option<&mut MapView> {
        Some(self.views.get_mut(usize::from(map))?.as_mut()?.get_mut())
    }

    pub fn clear_tasks(&mut self) {
        self.tasks.clear();
        *self.taken.get_mut() = 0;
        self.scratches.iter_mut().for_each(|scratch| scratch.get_mut().tasks_done = 0);
    }

    /// Does one task that no thread has taken yet, if there is one. The threads start from opposite
    /// ends, so each mostly gets what it had a tick ago, and has in its cache.
    pub fn run_next(&self, worker: Worker) -> bool {
        if self.taken.fetch_add(1, Ordering::Relaxed) >= self.tasks.len() {
            return false;
        }
        let scratch = &mut *self.scratches[worker as usize].lock();
        let number = [self.tasks.len() - 1 - scratch.tasks_done, scratch.tasks_done][worker as usize];
        scratch.tasks_done += 1;
        log::trace!("tick {}: view task {number}", self.world.tick);
        let (slot, ref task) = self.tasks[number];
        let (world, view) = (&self.world, self.view(slot).expect("only maps with view have tasks"));
        match task {
            Task::Index => view.write().update(world, slot, self.kernel.level()),
            Task::Serve(chunks) => {
                let (WorkerScratch { view: scratch, outbox, .. }, level) = (scratch, self.kernel.level());
                let start = outbox.mark();
                view.read().serve((world, slot), chunks.clone(), level, scratch, outbox);
                outbox.close_part(number, slot, start);
            }
        }
        true
    }
}
