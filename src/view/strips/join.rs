//! Running down two lists at once, to find the pairs whose nearness has changed.

use super::kernel::SweepMath;
use super::list::{Columns, Entry, LANES, WIDE, slot_of};
use crate::error::Result;
use crate::geometry::within;
use crate::lanes::{Kernel, with_kernel};
use crate::store::{bits, prefetch};
use crate::view::rule::Crossing;

/// How many outer entries go through each stage at a time, so that their cache misses overlap.
const AT_ONCE: usize = 64;

/// Each of `outer` is tried against its window of `inner`.
#[derive(Clone, Copy)]
pub(super) struct Join<'a> {
    pub outer: Columns<'a>,
    /// With its padding, which `inner_len` leaves out.
    pub inner: Columns<'a>,
    pub inner_len: usize,
    /// Of the whole list that `outer` is part of.
    pub outer_len: usize,
    pub inner_moves: bool,
    pub outer_views: bool,
    /// The one reach of all these pairs, if it is known to be one. Then no column of them is read.
    pub reach: Option<f32>,
    /// How far apart along x a pair can be now, if it is near now or was a tick ago.
    pub window: f32,
    pub margin: f32,
}

/// One outer entry, and inner ones whose nearness to it has changed.
#[derive(Clone, Copy, Default)]
pub(super) struct Changed {
    outer: u32,
    first_lane: u32,
    pub lanes: u64,
}

impl Join<'_> {
    /// Hands what has changed to `found`, some at a time. Returns how many pairs it tried.
    pub fn run(&self, kernel: Kernel, found: &mut dyn FnMut(&[Changed]) -> Result<()>) -> Result<u64> {
        // A window that mostly fits in one step keeps the loop free of branches that are hard to predict.
        let span = self.inner.at[0][self.inner_len - 1] - self.inner.at[0][0];
        let wide =
            self.inner.who.len() >= self.inner_len + WIDE && self.inner_len as f32 * self.window > 4.0 * span;
        let plain = self.reach.is_some() && self.margin == 0.0;
        with_kernel!(kernel, math => match (wide, plain, self.inner_moves) {
            (false, false, _) => self.sweep::<LANES, false, true>(math, found),
            (false, true, _) => self.sweep::<LANES, true, true>(math, found),
            (true, false, _) => self.sweep::<WIDE, false, true>(math, found),
            (true, true, true) => self.sweep::<WIDE, true, true>(math, found),
            (true, true, false) => self.sweep::<WIDE, true, false>(math, found),
        })
    }

    #[inline(always)]
    fn sweep<const STEP: usize, const PLAIN: bool, const MAY_MOVE: bool>(
        &self,
        math: impl SweepMath,
        found: &mut dyn FnMut(&[Changed]) -> Result<()>,
    ) -> Result<u64> {
        let mut inner = self.inner.evened();
        if !MAY_MOVE {
            inner.was = inner.at;
        }
        let ([xs, ys], window, margin) = (inner.at, self.window, (!PLAIN).then_some(self.margin));
        let common_reach = self.reach.unwrap_or(0.0);
        let (mut starts, mut masks) = ([0; AT_ONCE], [0; AT_ONCE]);
        let (mut waiting, mut count) = ([Changed::default(); AT_ONCE], 0);
        let (mut cursors, mut tested) = ([0; 2], 0);
        if self.outer.who.len() < self.outer_len {
            cursors.fill(xs.partition_point(|&x| x < self.outer.at[0][0] - window));
        }
        let lags = 3 * self.inner_len < STEP * self.outer_len;
        for first in (0..self.outer.who.len()).step_by(AT_ONCE) {
            let outer = self.outer.slice(first, (self.outer.who.len() - first).min(AT_ONCE));
            let entry = |index: usize| {
                let entry = outer.entry(index);
                if PLAIN { Entry { reach: common_reach, ..entry } } else { entry }
            };
            outer.prefetch();
            // Rounding is monotonic, so it takes no entry out of the window.
            let lefts = outer.at[0].iter().map(|x| x - window);
            if self.inner_len > STEP * self.outer_len {
                bisect_together(math, xs, self.inner_len, lefts, &mut starts[..outer.who.len()]);
            } else {
                for (left, start) in lefts.zip(&mut starts) {
                    let found = skip_below::<STEP>(math, xs, cursors[0], left);
                    // Going on from the start before last lets two searches run at once.
                    (cursors, *start) = ([if lags { cursors[1] } else { found }, found], found as u32);
                }
            }
            for &start in &starts[..outer.who.len()] {
                (0..STEP / LANES).for_each(|vector| prefetch(&ys[start as usize..][..STEP][vector * LANES]));
            }
            let mut unfinished = 0u64;
            for index in 0..outer.who.len() {
                let (entry, start) = (entry(index), starts[index] as usize);
                let lanes = inner.slice(start, STEP);
                masks[index] = changed::<STEP>(math, &lanes, &entry, margin);
                let goes_on = lanes.at[0][STEP - 1] <= entry.at[0] + window;
                unfinished |= u64::from((masks[index] != 0) | goes_on) << index;
                tested += STEP.min(self.inner_len - start);
            }
            for index in bits(unfinished).map(|index| index as usize) {
                let (entry, mut first_lane, mut lanes) = (entry(index), starts[index] as usize, masks[index]);
                loop {
                    waiting[count] =
                        Changed { outer: (first + index) as u32, first_lane: first_lane as u32, lanes };
                    count += usize::from(lanes != 0);
                    inner.who.get(first_lane + lanes.trailing_zeros() as usize).map(prefetch);
                    if count == AT_ONCE {
                        found(&waiting[..std::mem::take(&mut count)])?;
                    }
                    first_lane += STEP;
                    if xs[first_lane - 1] > entry.at[0] + window {
                        break;
                    }
                    lanes = changed::<STEP>(math, &inner.slice(first_lane, STEP), &entry, margin);
                    tested += STEP.min(self.inner_len - first_lane);
                }
            }
        }
        found(&waiting[..count]).map(|()| tested as u64)
    }

    #[inline(always)]
    pub fn crossings(&self, changed: &[Changed], mut found: impl FnMut(Crossing)) {
        let [outer, inner] = [self.outer.evened(), self.inner.evened()];
        for changed in changed {
            let entry = outer.entry(changed.outer as usize);
            for lane in bits(changed.lanes) {
                let other = inner.entry((changed.first_lane + lane) as usize);
                let reach = self.reach.unwrap_or_else(|| other.reach.max(entry.reach));
                let near = |reach| [within(other.was, entry.was, reach), within(other.at, entry.at, reach)];
                let (one, other) = (slot_of(entry.who), slot_of(other.who));
                let pair = if self.outer_views { (one, other) } else { (other, one) };
                found(Crossing::new(pair, near(reach), near(reach + self.margin)));
            }
        }
    }
}

/// For each limit, the first index whose x is not below it. `xs` is padded after `len`.
#[inline(always)]
fn bisect_together(
    math: impl SweepMath,
    xs: &[f32],
    len: usize,
    limits: impl Iterator<Item = f32> + Clone,
    found: &mut [u32],
) {
    found.fill(0);
    let mut candidates = len + 1;
    while candidates > LANES {
        let half = candidates / 2;
        for (limit, first) in limits.clone().zip(&mut *found) {
            *first += std::hint::select_unpredictable(xs[*first as usize + half - 1] < limit, half as u32, 0);
        }
        candidates -= half;
    }
    for (limit, first) in limits.zip(found) {
        *first += math.count_below(&xs[*first as usize..][..LANES], limit) as u32;
    }
}

/// The first index from `start` on whose x is not below `limit`.
#[inline(always)]
fn skip_below<const STEP: usize>(math: impl SweepMath, xs: &[f32], mut start: usize, limit: f32) -> usize {
    loop {
        let (step, mut passed) = (&xs[start..start + STEP], 0);
        for vector in 0..STEP / LANES {
            xs.get(start + (16 + vector) * LANES).map(prefetch);
            passed += math.count_below(&step[vector * LANES..][..LANES], limit);
        }
        start += passed;
        if passed < STEP {
            return start;
        }
    }
}

#[inline(always)]
fn changed<const STEP: usize>(
    math: impl SweepMath,
    step: &Columns,
    entry: &Entry,
    margin: Option<f32>,
) -> u64 {
    let mut mask = 0;
    for vector in 0..STEP / LANES {
        mask |= math.crossed(&step.slice(vector * LANES, LANES), entry, margin) << (vector * LANES);
    }
    mask
}
