//! The arithmetic on sixteen members at once.
//!
//! It gives the bits that the rules get: no fused multiply-add, and the same order of operations.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use crate::each::Each;
use crate::geometry::{PAD, Point, Rect};

pub(super) const LANES: usize = 16;
/// The x of a lane that is vacant, or of a member at a moment when it is not there.
pub(super) const AWAY: f32 = f32::INFINITY;

const INNER: usize = 0;
const OUTER: usize = 1;

pub(super) type Column = [f32; LANES];

/// Members, column by column. Masks have one bit a lane.
#[derive(Clone, Copy)]
pub(super) struct Lanes<'a> {
    pub was: [&'a Column; 2],
    pub at: [&'a Column; 2],
    /// Before and now, in a tall grid.
    pub z: [&'a Column; 2],
    /// Squared, as a [`KernelVisitor`]'s are.
    pub bounds: [&'a Column; 2],
    pub needs_rule: u16,
    pub moved: u16,
}

/// For each of sixteen blocks, a rectangle around its members and as far as they reach.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Extents {
    min: [Column; 2],
    max: [Column; 2],
}

impl Default for Extents {
    fn default() -> Self {
        Self { min: Rect::NOTHING.min.each(|it| [it; LANES]), max: Rect::NOTHING.max.each(|it| [it; LANES]) }
    }
}

impl Extents {
    pub fn of(&self, lane: usize) -> Rect {
        Rect { min: self.min.each(|it| it[lane]), max: self.max.each(|it| it[lane]) }
    }

    pub fn extend(&mut self, lane: usize, by: Rect) {
        let Rect { min, max } = self.of(lane).union(by);
        [self.min[0][lane], self.min[1][lane], self.max[0][lane], self.max[1][lane]] =
            [min[0], min[1], max[0], max[1]];
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        for column in self.min.iter().chain(&self.max) {
            crate::store::prefetch(column);
        }
    }
}

/// How far apart along an axis two can be that are within these squared bounds. A square may round to zero.
#[inline(always)]
pub(super) fn reach_of([_, outer]: [f32; 2]) -> f32 {
    outer.sqrt() * PAD + 1e-18
}

/// A visitor. Its masks are all ones or all zeros. As fields of their own, its coordinates are
/// broadcast straight from memory.
#[derive(Clone, Copy, Default)]
pub(super) struct KernelVisitor {
    pub was_x: f32,
    pub was_y: f32,
    pub x: f32,
    pub y: f32,
    pub z: [f32; 2],
    /// The squares of the inner and outer bound.
    pub bounds: [f32; 2],
    pub needs_rule: u16,
    pub moved: u16,
    pub row: u32,
}

impl KernelVisitor {
    #[inline(always)]
    pub fn new(
        row: u32,
        [[was_x, was_y], [x, y]]: [Point; 2],
        z: [f32; 2],
        bounds: [f32; 2],
        needs_rule: bool,
        moved: bool,
    ) -> Self {
        let [needs_rule, moved] = [needs_rule, moved].each(|flag| u16::from(flag).wrapping_neg());
        Self { was_x, was_y, x, y, z, bounds, needs_rule, moved, row }
    }

    /// It can have a pair in doubt only with a block whose extent meets this.
    #[inline(always)]
    pub fn sweep<M: Measure>(&self) -> Rect {
        let step = Rect::around([self.was_x, self.was_y], 0.0).union(Rect::around([self.x, self.y], 0.0));
        if M::OWN { step } else { step.widened(reach_of(self.bounds)) }
    }
}

/// What a grid's bounds mean.
pub(super) trait Measure {
    /// The bounds are the members' own, and not the visitors'.
    const OWN: bool;
    /// Height is part of the distance.
    const SPHERE: bool = false;
}

pub(super) struct Circles<const OWN: bool>;

pub(super) struct Spheres;

impl<const OWN: bool> Measure for Circles<OWN> {
    const OWN: bool = OWN;
}

impl Measure for Spheres {
    const OWN: bool = true;
    const SPHERE: bool = true;
}

/// The lanes whose extent meets `area`.
#[inline(always)]
pub(super) fn meeting<S: Simd>(simd: S, Extents { min, max }: &Extents, area: Rect) -> u16 {
    let meets = f32x16::load_array_ref(simd, &min[0]).simd_le(area.max[0])
        & f32x16::load_array_ref(simd, &min[1]).simd_le(area.max[1])
        & f32x16::load_array_ref(simd, &max[0]).simd_ge(area.min[0])
        & f32x16::load_array_ref(simd, &max[1]).simd_ge(area.min[1]);
    meets.to_bitmask() as u16
}

/// The lanes whose verdict may have changed. `PLAIN` says that both bounds are one, and that nothing needs the rule.
#[inline(always)]
pub(super) fn in_doubt<S: Simd, M: Measure, const PLAIN: bool>(
    simd: S,
    lanes: &Lanes,
    visitor: &KernelVisitor,
) -> u16 {
    let [was, is] = within::<S, M>(simd, lanes, visitor, OUTER);
    if PLAIN {
        return (was ^ is).to_bitmask() as u16;
    }
    let [was_inner, is_inner] = within::<S, M>(simd, lanes, visitor, INNER);
    let crossed = ((was ^ is) | (was_inner ^ is_inner)).to_bitmask() as u16;
    let [was_near, is_near] =
        if M::SPHERE { within::<S, Circles<true>>(simd, lanes, visitor, OUTER) } else { [was, is] };
    let was_near = was_near.to_bitmask() as u16;
    let is_near = is_near.to_bitmask() as u16;
    let needs_asking = (lanes.needs_rule | visitor.needs_rule) & (lanes.moved | visitor.moved);
    // One that arrives or leaves is near at one end of the tick only, whatever its height.
    crossed | (was_near | is_near) & needs_asking | (was_near ^ is_near) & lanes.needs_rule
}

/// The lanes that were within a bound, and those that are.
#[inline(always)]
fn within<S: Simd, M: Measure>(
    simd: S,
    lanes: &Lanes,
    visitor: &KernelVisitor,
    bound: usize,
) -> [mask32x16<S>; 2] {
    let most = if M::OWN {
        f32x16::load_array_ref(simd, lanes.bounds[bound])
    } else {
        f32x16::splat(simd, visitor.bounds[bound])
    };
    let &Lanes { was, at, z, .. } = lanes;
    let before = squared::<S, M>(simd, [was[0], was[1], z[0]], [visitor.was_x, visitor.was_y, visitor.z[0]]);
    let now = squared::<S, M>(simd, [at[0], at[1], z[1]], [visitor.x, visitor.y, visitor.z[1]]);
    [before.simd_le(most), now.simd_le(most)]
}

#[inline(always)]
fn squared<S: Simd, M: Measure>(simd: S, [xs, ys, zs]: [&Column; 3], [x, y, z]: [f32; 3]) -> f32x16<S> {
    let dx = f32x16::load_array_ref(simd, xs) - x;
    let dy = f32x16::load_array_ref(simd, ys) - y;
    let dz = f32x16::load_array_ref(simd, zs) - z;
    if M::SPHERE { dx * dx + dy * dy + dz * dz } else { dx * dx + dy * dy }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::geometry::distance_squared;
    use crate::simd::{Kernel, with_simd};

    proptest! {
        #[test]
        fn every_kernel_has_the_bits_of_the_rule_at_a_border(
            members in prop::array::uniform16((-20f32..20.0, -20f32..20.0, -1i32..=1, 0..4)),
            base in prop::sample::select(vec![0.0f32, 1e6]),
        ) {
            let (was, at) = ([base + 0.4, base], [base + 0.1, base - 0.3]);
            let visitor = KernelVisitor::new(0, [was, at], [0.5, -1.0], [100.0, 144.0], false, true);
            let (xs, ys) = (members.map(|it| base + it.0), members.map(|it| base + it.1));
            let old_xs = members.map(|it| if it.3 == 0 { AWAY } else { base + it.0 + 0.2 });
            let zs = members.map(|it| (it.3 - 2) as f32 * 1.5);
            let border = members.map(|(x, y, ulps, _)| {
                f32::from_bits(distance_squared([base + x, base + y], at).to_bits().saturating_add_signed(ulps))
            });
            let lanes = Lanes { was: [&old_xs, &ys], at: [&xs, &ys], z: [&zs; 2], bounds: [&border; 2], needs_rule: 0, moved: 0 };
            let mut extents = Extents::default();
            for lane in 1..LANES {
                extents.extend(lane, Rect::around([xs[lane], ys[lane]], 4.0));
            }
            let answers = |kernel| with_simd!(kernel, simd => {
                [
                    within::<_, Circles<true>>(simd, &lanes, &visitor, INNER)[1].to_bitmask() as u16,
                    in_doubt::<_, Circles<false>, false>(simd, &lanes, &visitor),
                    in_doubt::<_, Spheres, true>(simd, &lanes, &visitor),
                    meeting(simd, &extents, Rect::around(at, 5.0)),
                ]
            });
            let by_rule: u16 = (0..LANES).map(|lane| u16::from(members[lane].2 >= 0) << lane).sum();
            prop_assert_eq!(answers(Kernel::Scalar)[0], by_rule);
            for kernel in [Kernel::widest(), Kernel::baseline()] {
                prop_assert_eq!(answers(kernel), answers(Kernel::Scalar));
            }
        }
    }
}
