//! The arithmetic on one block, as vector code and as its scalar twin.
//!
//! Both give the same bits: no fused multiply-add, and the same order of operations.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, i32x8, mask32x8, u32x8, u64x4};

use super::block::{Candidates, Placed, Probe, Roaming, SLOT_BITS, TOP_BIT};
use crate::geometry::{PAD, Point, distance_squared};
use crate::ids::Slot;
use crate::store::Block;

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
            $crate::lanes::Kernel::Vector(level) => fearless_simd::dispatch!(level, simd => {
                let $math = (simd,);
                $body
            }),
            $crate::lanes::Kernel::Scalar => {
                let $math = ();
                $body
            }
        }
    };
}
pub(crate) use with_kernel;

/// Masks have one bit a lane. `(simd,)` is the vector form and `()` the scalar twin.
pub(crate) trait LaneMath: Copy {
    /// Lanes whose "within bound" differs from their live bit.
    fn doubtful(self, block: &Placed, from: Point) -> u32;
    /// The same, with coordinates from `positions`.
    fn doubtful_roaming(self, block: &Roaming, from: Point, positions: &[Point]) -> u32;
    /// Lanes that the probe admits.
    fn admitted(self, block: &Placed, probe: &Probe) -> u32;
    /// Appends the lanes that the probe admits.
    fn sift(self, blocks: &[Placed], probe: &Probe, into: &mut Candidates);
    /// Lanes that hold `slot`.
    fn holding(self, block: &Roaming, slot: Slot) -> u32;
    /// Lanes whose top bit is set.
    fn live(self, block: &Roaming) -> u32;

    #[inline(always)]
    fn count_admitted(self, blocks: &[Placed], probe: &Probe) -> usize {
        let mut count = 0;
        for block in blocks {
            count += self.admitted(block, probe).count_ones() as usize;
        }
        count
    }
}

fn mask(test: impl Fn(usize) -> bool) -> u32 {
    (0..8).map(|lane| u32::from(test(lane)) << lane).sum()
}

impl LaneMath for () {
    fn doubtful(self, block: &Placed, from: Point) -> u32 {
        mask(|i| distance_squared([block.x[i], block.y[i]], from) <= block.rest.bound[i])
            ^ self.live(&block.rest)
    }

    fn doubtful_roaming(self, block: &Roaming, from: Point, positions: &[Point]) -> u32 {
        mask(|i| distance_squared(positions[block.get(i).slot() as usize], from) <= block.bound[i])
            ^ self.live(block)
    }

    fn admitted(self, block: &Placed, probe: &Probe) -> u32 {
        mask(|i| probe.admits(block.get(i)))
    }

    fn sift(self, blocks: &[Placed], probe: &Probe, into: &mut Candidates) {
        into.still.make_room(blocks.len());
        into.moving.make_room(blocks.len());
        for lane in blocks.iter().flat_map(|block| (0..8).map(|i| block.get(i))) {
            if probe.admits(lane) {
                if lane.moves() { &mut into.moving } else { &mut into.still }.push(lane);
            }
        }
    }

    fn holding(self, block: &Roaming, slot: Slot) -> u32 {
        mask(|i| block.get(i).slot() == slot)
    }

    fn live(self, block: &Roaming) -> u32 {
        mask(|i| block.who[i] & TOP_BIT != 0)
    }
}

#[inline(always)]
fn squared<S: Simd>(x: f32x8<S>, y: f32x8<S>, from: Point) -> f32x8<S> {
    let (dx, dy) = (x - from[0], y - from[1]);
    dx * dx + dy * dy
}

#[inline(always)]
fn top_bits<S: Simd>(simd: S, block: &Roaming) -> mask32x8<S> {
    u32x8::load_array_ref(simd, &block.who).bitcast::<i32x8<S>>().simd_lt(0)
}

#[inline(always)]
fn doubtful<S: Simd>(simd: S, squared: f32x8<S>, block: &Roaming) -> u32 {
    (squared.simd_le(f32x8::load_array_ref(simd, &block.bound)) ^ top_bits(simd, block)).to_bitmask() as u32
}

#[inline(always)]
fn admitted<S: Simd>(simd: S, block: &Placed, probe: &Probe) -> mask32x8<S> {
    let drift = top_bits(simd, &block.rest)
        .select(f32x8::splat(simd, probe.drift[1]), f32x8::splat(simd, probe.drift[0]));
    let range = (f32x8::load_array_ref(simd, &block.rest.bound) + probe.reach + drift) * PAD;
    squared(f32x8::load_array_ref(simd, &block.x), f32x8::load_array_ref(simd, &block.y), probe.at)
        .simd_le(range * range)
}

impl<S: Simd> LaneMath for (S,) {
    #[inline(always)]
    fn doubtful(self, block: &Placed, from: Point) -> u32 {
        let (x, y) = (f32x8::load_array_ref(self.0, &block.x), f32x8::load_array_ref(self.0, &block.y));
        doubtful(self.0, squared(x, y, from), &block.rest)
    }

    #[inline(always)]
    fn doubtful_roaming(self, block: &Roaming, from: Point, positions: &[Point]) -> u32 {
        // Whole points as integers, which are inserted into registers rather than stored and reloaded.
        let point = |lane: usize| {
            let [x, y] = positions[(block.who[lane] & SLOT_BITS) as usize];
            u64::from(x.to_bits()) | u64::from(y.to_bits()) << 32
        };
        let low = u64x4::load_array(self.0, [point(0), point(1), point(2), point(3)]).bitcast::<f32x8<S>>();
        let high = u64x4::load_array(self.0, [point(4), point(5), point(6), point(7)]).bitcast::<f32x8<S>>();
        let (x, y) = low.deinterleave(high);
        doubtful(self.0, squared(x, y, from), block)
    }

    #[inline(always)]
    fn admitted(self, block: &Placed, probe: &Probe) -> u32 {
        admitted(self.0, block, probe).to_bitmask() as u32
    }

    #[inline(always)]
    fn sift(self, blocks: &[Placed], probe: &Probe, into: &mut Candidates) {
        let Candidates { still, moving } = into;
        still.make_room(blocks.len());
        moving.make_room(blocks.len());
        let (xs, ys, reaches, whos, mut len) =
            (&mut still.x[..], &mut still.y[..], &mut still.reach[..], &mut still.who[..], still.len);
        let (moving_reaches, moving_whos, mut moving_len) =
            (&mut moving.reach[..], &mut moving.who[..], moving.len);
        for block in blocks {
            let (admitted, moves) = (admitted(self.0, block, probe), top_bits(self.0, &block.rest));
            let (x, y) = (f32x8::load_array_ref(self.0, &block.x), f32x8::load_array_ref(self.0, &block.y));
            let reach = f32x8::load_array_ref(self.0, &block.rest.bound);
            let who = u32x8::load_array_ref(self.0, &block.rest.who);
            let (stands, roams) = (admitted & !moves, admitted & moves);
            let (x, y) = (x.compress(stands), y.compress(stands));
            let [(still_reach, still_who), (moving_reach, moving_who)] = [
                (reach.compress(stands), who.compress(stands)),
                (reach.compress(roams), who.compress(roams)),
            ];

            x.store_slice(&mut xs[len..len + 8]);
            y.store_slice(&mut ys[len..len + 8]);
            still_reach.store_slice(&mut reaches[len..len + 8]);
            still_who.store_slice(&mut whos[len..len + 8]);
            moving_reach.store_slice(&mut moving_reaches[moving_len..moving_len + 8]);
            moving_who.store_slice(&mut moving_whos[moving_len..moving_len + 8]);
            len += stands.to_bitmask().count_ones() as usize;
            moving_len += roams.to_bitmask().count_ones() as usize;
        }
        (still.len, moving.len) = (len, moving_len);
    }

    #[inline(always)]
    fn holding(self, block: &Roaming, slot: Slot) -> u32 {
        (u32x8::load_array_ref(self.0, &block.who) & SLOT_BITS).simd_eq(slot).to_bitmask() as u32
    }

    #[inline(always)]
    fn live(self, block: &Roaming) -> u32 {
        top_bits(self.0, block).to_bitmask() as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::Lane;
    use proptest::prelude::*;

    fn answers(
        kernel: Kernel,
        block: &Placed,
        probe: &Probe,
        positions: &[Point],
    ) -> ([u32; 5], Vec<Vec<u32>>) {
        let mut found = Candidates::default();
        let masks = with_kernel!(kernel, math => {
            math.sift(&[*block, *block], probe, &mut found);
            [
                math.doubtful(block, probe.at),
                math.doubtful_roaming(&block.rest, probe.at, positions),
                math.admitted(block, probe),
                math.holding(&block.rest, 3),
                math.live(&block.rest),
            ]
        });
        let Candidates { still, moving } = found;
        let exact = |column: &[f32]| column[..still.len].iter().map(|value| value.to_bits()).collect();
        let columns = vec![
            exact(&still.x),
            exact(&still.y),
            exact(&still.reach),
            still.who[..still.len].to_vec(),
            moving.who[..moving.len].to_vec(),
        ];
        (masks, columns)
    }

    proptest! {
        #[test]
        fn the_vector_kernel_equals_its_scalar_twin(
            lanes in prop::collection::vec((-20f32..20.0, -20f32..20.0, -1i32..=1, any::<bool>(), any::<bool>()), 0..=8),
            base in prop::sample::select(vec![0.0f32, 1e6]),
        ) {
            let probe = Probe::from_owner([base + 0.1, base - 0.3], 3.5);
            let (mut block, mut positions) = (Placed::VACANT, vec![[0.0; 2]]);
            for (i, (x, y, ulps, top, on_border)) in lanes.into_iter().enumerate() {
                let at = [base + x, base + y];
                let border = f32::from_bits(distance_squared(at, probe.at).to_bits().saturating_add_signed(ulps));
                block.set(i, Lane::indexed(i as u32 + 1, at, if on_border { border } else { 8.0 }, top));
                positions.push(at);
            }
            let scalar = answers(Kernel::Scalar, &block, &probe, &positions);
            for level in [Level::new(), Level::baseline()] {
                prop_assert_eq!(&answers(Kernel::Vector(level), &block, &probe, &positions), &scalar);
            }
        }
    }
}
