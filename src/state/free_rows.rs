//! The rows of a map that name no entity.
//!
//! Frames name an entity by its row, and clients send that number back. So a row that has been left is held back for a
//! while: a click on a rat that has just died must not hit whatever was spawned next.

use std::collections::VecDeque;

use crate::ids::{Row, Time};

const SECONDS_HELD_BACK: f64 = 3.0;

#[derive(Default)]
pub(super) struct FreeRows {
    /// The next to be used is last.
    pub ready: Vec<Row>,
    /// Each with the time at which it is ready, the earliest first.
    pub held_back: VecDeque<(Row, Time)>,
}

impl FreeRows {
    pub fn put(&mut self, row: Row, now: Time, tick_rate: f64) {
        self.held_back.push_back((row, now + (SECONDS_HELD_BACK * tick_rate) as Time + 1));
    }

    pub fn take(&mut self, now: Time) -> Option<Row> {
        while let Some((row, _)) = self.held_back.pop_front_if(|&mut (_, until)| until <= now) {
            self.ready.push(row);
        }
        self.ready.pop()
    }

    /// Those that are held back come last.
    pub fn all(&self) -> Vec<Row> {
        self.ready.iter().copied().chain(self.held_back.iter().map(|&(row, _)| row)).collect()
    }
}
