//! The lines that a ground has traced lately, so that it is asked again only when an end has moved.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::each::Each;

/// However few are asked for in a tick, so many are kept.
const LEAST_KEPT: usize = 2048;

type Ends = [[u32; 3]; 2];

#[derive(Default)]
struct Generations {
    young: FxHashMap<Ends, bool>,
    old: FxHashMap<Ends, bool>,
    asked_in_tick: usize,
}

/// A cache: it is not saved, and changes no answer.
#[derive(Default)]
pub(super) struct TracedLines(Mutex<Generations>);

impl TracedLines {
    pub fn is_clear(&self, ends: [[f32; 3]; 2], trace: impl FnOnce() -> bool) -> bool {
        let key = ends.each(|end| end.each(f32::to_bits));
        let mut lines = self.0.lock();
        lines.asked_in_tick += 1;
        if let Some(&is_clear) = lines.young.get(&key) {
            return is_clear;
        }
        let kept = lines.old.get(&key).copied();
        let is_clear = kept.unwrap_or_else(|| parking_lot::MutexGuard::unlocked(&mut lines, trace));
        lines.young.insert(key, is_clear);
        is_clear
    }

    /// Forgets those that have not been asked for in a while.
    pub fn end_tick(&mut self) {
        let Generations { young, old, asked_in_tick } = self.0.get_mut();
        if young.len() > LEAST_KEPT + 2 * std::mem::take(asked_in_tick) {
            std::mem::swap(young, old);
            young.clear();
        }
    }
}
