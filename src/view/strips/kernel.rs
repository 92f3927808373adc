//! The sweep's arithmetic on sixteen entries, as vector code and as its scalar twin.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::list::{Columns, Entry, LANES};
use crate::geometry::within;

/// `(simd,)` is the vector form and `()` the scalar twin. Slices hold [`LANES`] entries.
pub(super) trait SweepMath: Copy {
    fn count_below(self, xs: &[f32], limit: f32) -> usize;
    /// The lanes that have crossed the longer of the two reaches in this tick, or that plus the
    /// margin. Without a `margin`, there is none and the entry's reach is the longer.
    fn crossed(self, lanes: &Columns, entry: &Entry, margin: Option<f32>) -> u64;
}

impl SweepMath for () {
    fn count_below(self, xs: &[f32], limit: f32) -> usize {
        xs.iter().filter(|&&x| x < limit).count()
    }

    fn crossed(self, lanes: &Columns, entry: &Entry, margin: Option<f32>) -> u64 {
        let bit = |lane| {
            let other = lanes.entry(lane);
            let crosses = |reach| within(other.was, entry.was, reach) != within(other.at, entry.at, reach);
            let reach = if margin.is_some() { other.reach.max(entry.reach) } else { entry.reach };
            u64::from(crosses(reach) || crosses(reach + margin.unwrap_or(0.0))) << lane
        };
        (0..LANES).map(bit).sum()
    }
}

#[inline(always)]
fn squared<S: Simd>(simd: S, [xs, ys]: [&[f32]; 2], [x, y]: [f32; 2]) -> f32x16<S> {
    let (dx, dy) = (f32x16::from_slice(simd, xs) - x, f32x16::from_slice(simd, ys) - y);
    dx * dx + dy * dy
}

impl<S: Simd> SweepMath for (S,) {
    #[inline(always)]
    fn count_below(self, xs: &[f32], limit: f32) -> usize {
        f32x16::from_slice(self.0, xs).simd_lt(limit).to_bitmask().count_ones() as usize
    }

    #[inline(always)]
    fn crossed(self, lanes: &Columns, entry: &Entry, margin: Option<f32>) -> u64 {
        let (was, now) = (squared(self.0, lanes.was, entry.was), squared(self.0, lanes.at, entry.at));
        let Some(margin) = margin else {
            let bound = entry.reach * entry.reach;
            return (was.simd_le(bound) ^ now.simd_le(bound)).to_bitmask();
        };
        let reach = f32x16::from_slice(self.0, lanes.reach).max(entry.reach);
        let [inner, outer] = [reach * reach, (reach + margin) * (reach + margin)];
        ((was.simd_le(inner) ^ now.simd_le(inner)) | (was.simd_le(outer) ^ now.simd_le(outer))).to_bitmask()
    }
}

#[cfg(test)]
mod tests {
    use super::super::list::AWAY;
    use super::*;
    use crate::geometry::distance_squared;
    use crate::lanes::{Kernel, with_kernel};
    use fearless_simd::Level;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn the_vector_kernel_equals_its_scalar_twin(
            lanes in prop::collection::vec((-20f32..20.0, -20f32..20.0, -1i32..=1, 0..4), LANES),
            base in prop::sample::select(vec![0.0f32, 1e6]),
            margin in prop::sample::select(vec![None, Some(0.0f32), Some(1.5)]),
        ) {
            let entry = Entry { who: 0, reach: 6.0, was: [base + 0.4, base], at: [base + 0.1, base - 0.3] };
            let (mut xs, mut ys, mut was_ys, mut reach) = (vec![], vec![], vec![], vec![]);
            for (x, y, ulps, sort) in lanes {
                let at = [base + x, base + y];
                let border = distance_squared(at, entry.at).sqrt().to_bits().saturating_add_signed(ulps);
                xs.push(at[0]);
                ys.push(at[1]);
                was_ys.push(if sort == 0 { AWAY } else { at[1] + 0.2 });
                reach.push(if sort == 1 { 0.0 } else { f32::from_bits(border) });
            }
            let lanes = Columns { who: &[0; LANES], reach: &reach, was: [&xs, &was_ys], at: [&xs, &ys] };
            let answers = |kernel| with_kernel!(kernel, math => (math.crossed(&lanes, &entry, margin), math.count_below(&xs, base)));
            for level in [Level::new(), Level::baseline()] {
                prop_assert_eq!(answers(Kernel::Vector(level)), answers(Kernel::Scalar));
            }
        }
    }
}
