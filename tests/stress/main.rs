//! The threads and the memory under load. Quick by default; `NINEGRID_STRESS=50` runs fifty times
//! as much, which takes the soak to a million ticks.
//!
//! The tests watch the whole process, so they take turns.

mod memory;
mod saboteur;
mod sharing;
mod threads;

use std::sync::{Mutex, MutexGuard, PoisonError};

fn scaled(count: u64) -> u64 {
    count
        * std::env::var("NINEGRID_STRESS")
            .map_or(1, |factor| factor.parse().expect("NINEGRID_STRESS is a whole number"))
}

fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}
