//! The arithmetic on sixteen members, as vector code and as its scalar twin.
//!
//! Both give the bits that the rules get: no fused multiply-add, and the same order of operations.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16};

use crate::geometry::{Point, distance_squared};

pub(super) const LANES: usize = 16;
/// The x of a lane that is vacant, or of a member at a moment when it is not there.
pub(super) const AWAY: f32 = f32::INFINITY;

pub(super) type Column = [f32; LANES];

/// The instructions chosen when the engine was made.
#[derive(Clone, Copy)]
pub(crate) enum Kernel {
    Vector(Level),
    Scalar,
}

impl Kernel {
    pub fn new(vector: bool) -> Self {
        if vector { Self::Vector(Level::new()) } else { Self::Scalar }
    }

    pub fn name(self) -> &'static str {
        match self {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Vector(level) if level.as_avx512().is_some() => "avx512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Vector(level) if level.as_avx2().is_some() => "avx2",
            Self::Vector(level) if !level.is_fallback() => "simd128",
            _ => "scalar",
        }
    }
}

/// Runs `$body` with `$math` bound to the kernel's [`LaneMath`]. Only what is inlined into the
/// body is compiled for the wider instructions, hence the `inline(always)` along those paths.
macro_rules! with_kernel {
    ($kernel:expr, $math:ident => $body:expr) => {
        match $kernel {
            Kernel::Vector(level) => fearless_simd::dispatch!(level, simd => {
                let $math = (simd,);
                $body
            }),
            Kernel::Scalar => {
                let $math = ();
                $body
            }
        }
    };
}
pub(super) use with_kernel;

/// Members, column by column. Masks have one bit a lane.
#[derive(Clone, Copy)]
pub(super) struct Lanes<'a> {
    pub was: [&'a Column; 2],
    pub at: [&'a Column; 2],
    /// Squared, as a [`Probe`]'s are.
    pub bounds: [&'a Column; 2],
    pub fuzzy: u16,
    pub moved: u16,
}

/// A visitor. Its masks are all ones or all zeros. As fields of their own, its coordinates are
/// broadcast straight from memory.
#[derive(Clone, Copy, Default)]
pub(super) struct Probe {
    pub was_x: f32,
    pub was_y: f32,
    pub x: f32,
    pub y: f32,
    /// The squares of the inner and outer bound.
    pub bounds: [f32; 2],
    pub fuzzy: u16,
    pub moved: u16,
    pub row: u32,
}

impl Probe {
    #[inline(always)]
    pub fn new(
        row: u32,
        [[was_x, was_y], [x, y]]: [Point; 2],
        bounds: [f32; 2],
        fuzzy: bool,
        moved: bool,
    ) -> Self {
        let [fuzzy, moved] = [fuzzy, moved].map(|flag| u16::from(flag).wrapping_neg());
        Self { was_x, was_y, x, y, bounds, fuzzy, moved, row }
    }
}

/// `(simd,)` is the vector form and `()` the scalar twin.
pub(super) trait LaneMath: Copy {
    /// The lanes that were within a bound, and those that are: the lanes' `OWN`, or the probe's.
    fn within<const OWN: bool>(self, lanes: &Lanes, probe: &Probe, bound: usize) -> [u16; 2];

    /// The lanes whose verdict may have changed. `PLAIN` says that both bounds are one, and that
    /// nothing is fuzzy.
    #[inline(always)]
    fn in_doubt<const OWN: bool, const PLAIN: bool>(self, lanes: &Lanes, probe: &Probe) -> u16 {
        let [was, is] = self.within::<OWN>(lanes, probe, 1);
        if PLAIN {
            return was ^ is;
        }
        let [was_inner, is_inner] = self.within::<OWN>(lanes, probe, 0);
        let stirred = (lanes.fuzzy | probe.fuzzy) & (lanes.moved | probe.moved);
        (was ^ is) | (was_inner ^ is_inner) | (was | is) & stirred
    }
}

impl LaneMath for () {
    fn within<const OWN: bool>(self, lanes: &Lanes, probe: &Probe, bound: usize) -> [u16; 2] {
        [(lanes.was, [probe.was_x, probe.was_y]), (lanes.at, [probe.x, probe.y])].map(|([xs, ys], from)| {
            let most = |lane: usize| if OWN { lanes.bounds[bound][lane] } else { probe.bounds[bound] };
            (0..LANES)
                .map(|lane| u16::from(distance_squared([xs[lane], ys[lane]], from) <= most(lane)) << lane)
                .sum()
        })
    }
}

#[inline(always)]
fn squared<S: Simd>(simd: S, [xs, ys]: [&Column; 2], x: f32, y: f32) -> f32x16<S> {
    let (dx, dy) = (f32x16::load_array_ref(simd, xs) - x, f32x16::load_array_ref(simd, ys) - y);
    dx * dx + dy * dy
}

impl<S: Simd> LaneMath for (S,) {
    #[inline(always)]
    fn within<const OWN: bool>(self, lanes: &Lanes, probe: &Probe, bound: usize) -> [u16; 2] {
        let most = match OWN {
            true => f32x16::load_array_ref(self.0, lanes.bounds[bound]),
            false => f32x16::splat(self.0, probe.bounds[bound]),
        };
        let (was, is) = (
            squared(self.0, lanes.was, probe.was_x, probe.was_y),
            squared(self.0, lanes.at, probe.x, probe.y),
        );
        [was.simd_le(most).to_bitmask() as u16, is.simd_le(most).to_bitmask() as u16]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_vector_kernel_equals_its_scalar_twin(
            members in prop::array::uniform16((-20f32..20.0, -20f32..20.0, -1i32..=1, 0..4)),
            base in prop::sample::select(vec![0.0f32, 1e6]),
        ) {
            let (was, at) = ([base + 0.4, base], [base + 0.1, base - 0.3]);
            let probe = Probe::new(0, [was, at], [100.0, 144.0], false, true);
            let (xs, ys) = (members.map(|it| base + it.0), members.map(|it| base + it.1));
            let old_xs = members.map(|it| if it.3 == 0 { AWAY } else { base + it.0 + 0.2 });
            let border = members.map(|(x, y, ulps, _)| {
                f32::from_bits(distance_squared([base + x, base + y], at).to_bits().saturating_add_signed(ulps))
            });
            let lanes = Lanes { was: [&old_xs, &ys], at: [&xs, &ys], bounds: [&border; 2], fuzzy: 0, moved: 0 };
            let answers = |kernel| with_kernel!(kernel, math => {
                [math.within::<true>(&lanes, &probe, 0), math.within::<false>(&lanes, &probe, 1)]
            });
            for level in [Level::new(), Level::baseline()] {
                prop_assert_eq!(answers(Kernel::Vector(level)), answers(Kernel::Scalar));
            }
        }
    }
}
