//! The work of view, as tasks that either thread may take.
//!
//! No two tasks of a phase write the same thing, and their results are put in order afterwards. So
//! the events are the same whichever thread takes which.

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::{Mutex, RwLock};

use super::view::{Desk, MapView};
use crate::ids::MapSlot;
use crate::index::Kernel;
use crate::state::World;

#[derive(Clone, Copy)]
pub(super) enum Worker {
    Heartbeat,
    Manager,
}

#[derive(Clone, Copy)]
pub(super) enum Task {
    Index,
    /// One of so many parts of the groups.
    Scan([usize; 2]),
    Judge {
        shard: usize,
    },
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
    pub desks: [Mutex<Desk>; 2],
}

impl Stage {
    pub fn new(kernel: Kernel) -> Self {
        let (world, taken) = (World::default(), AtomicUsize::new(0));
        Self { world, kernel, views: Vec::new(), tasks: Vec::new(), taken, desks: Default::default() }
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
        self.desks.iter_mut().for_each(|desk| desk.get_mut().tasks_done = 0);
    }

    /// Does one task that no thread has taken yet, if there is one. The threads start from opposite
    /// ends, so each mostly gets what it had a tick ago, and has in its cache.
    pub fn run_next(&self, worker: Worker) -> bool {
        if self.taken.fetch_add(1, Ordering::Relaxed) >= self.tasks.len() {
            return false;
        }
        let desk = &mut *self.desks[worker as usize].lock();
        let number = [self.tasks.len() - 1 - desk.tasks_done, desk.tasks_done][worker as usize];
        desk.tasks_done += 1;
        log::trace!("tick {}: view shard {number}", self.world.tick);
        let (slot, task) = self.tasks[number];
        let (world, view) = (&self.world, self.view(slot).expect("only maps with view have tasks"));
        match task {
            Task::Index => view.write().update(world, slot),
            Task::Scan(part) => view.read().scan(world, slot, part, self.kernel, worker, desk),
            Task::Judge { shard } => view.read().judge(world, slot, shard, number, desk),
        }
        true
    }
}
