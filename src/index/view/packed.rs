//! What the vector code reads of each entity, and of each viewer.

use std::num::NonZeroU32;

use crate::each::Each;
use crate::geometry::Point;
use crate::index::circles::Circle;
use crate::rules::{Rank, view_radius};
use crate::settings::Pace;
use crate::state::{Appearance, Map};

/// An entity in sixteen bytes: x, y, z and the flags.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(16))]
pub(crate) struct Packed(pub [u32; 4]);

impl Packed {
    /// In this tick.
    pub const MOVED: u32 = 1;
    /// Further than the first update ring.
    pub const JUMPED: u32 = 1 << 1;
    /// It came, went, changed zone or was edited in this tick.
    pub const CHANGED: u32 = 1 << 2;
    /// It, or one that it carries, has a setting that the vector code does not know.
    pub const SPECIAL: u32 = 1 << 3;
    /// It is seen with its parent, wherever it is itself.
    pub const CHILD: u32 = 1 << 4;
    /// A child that takes no place under a limit.
    pub const FREE: u32 = 1 << 5;
    /// Of any other child, a number that it shares with its siblings; or 0. Of a root, its [extent](Self::flags_of_extent).
    pub const FAMILY: u32 = 0x1_FFFF << 6;
    /// The high bits of its [key](Rank::key), which its priority gives.
    pub const CLASS: u32 = 0xFF << 23;

    /// A root that has a `visible_from`, or carries one who has.
    pub const FAR: u32 = 1 << 31;

    /// Distance alone does not say who sees it.
    pub const UNUSUAL: u32 = Self::SPECIAL | Self::CHILD | Self::FAMILY;
    pub const OF_ONE_TICK: u32 = Self::MOVED | Self::JUMPED | Self::CHANGED;
    /// The rule has to be asked about it.
    pub const ASK: u32 = Self::CHANGED | Self::SPECIAL;

    #[inline(always)]
    pub(super) fn new([x, y, z]: [f32; 3], flags: u32) -> Self {
        Self([x.to_bits(), y.to_bits(), z.to_bits(), flags])
    }

    #[inline(always)]
    pub fn point(&self) -> [f32; 3] {
        [self.0[0], self.0[1], self.0[2]].each(f32::from_bits)
    }

    #[inline(always)]
    pub fn flags(&self) -> u32 {
        self.0[3]
    }

    #[inline(always)]
    pub fn has(&self, flags: u32) -> bool {
        self.flags() & flags != 0
    }

    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        !self.has(Self::UNUSUAL)
    }

    /// The high bits of how far from a root on the ground anyone is whom it carries, rounded up.
    pub(super) fn flags_of_extent(extent: f32) -> u32 {
        (extent.to_bits() + 0x3FFF) >> 8 & Self::FAMILY
    }
}

/// Whether layers and distance from the viewer are all that decide who sees it.
///
/// It is written as a list of what qualifies, so that a new setting is safe until it is listed.
pub(super) fn is_plain(subject: &Appearance) -> bool {
    let &Appearance { looks_at, layers, hidden, true_sight, priority, team, .. } = subject;
    let &Appearance { view_radius, view_limit, create_limit, update_limit, .. } = subject;
    *subject
        == Appearance {
            looks_at,
            layers,
            hidden,
            true_sight,
            priority,
            team,
            view_radius,
            view_limit,
            create_limit,
            update_limit,
            ..Appearance::default()
        }
}

/// How far a viewer sees. Each pair of numbers is for beginning, and for lasting.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ViewRange {
    /// On the ground. With zones, distance ends nothing, and begins nothing unless heights or walls count.
    pub squared: [f32; 2],
    /// Infinite without a `view_vertical`.
    pub vertical: [f32; 2],
    /// No plain subject that it knows is further away than this on the ground.
    pub furthest: f32,
    pub margin: f32,
    pub layers: u32,
    pub is_by_zones: bool,
    pub true_sight: bool,
}

impl ViewRange {
    pub(super) fn new(Map { def, paces, .. }: &Map, viewer: &Appearance) -> Self {
        let radius = view_radius(def, viewer);
        let margin = def.margin(radius);
        let furthest = def.furthest_view(radius);
        let squared = match radius {
            None if paces.are_plain_or(&[Pace::ViewRings]) => [-1.0, f32::MAX],
            None => [f32::MAX; 2],
            Some(0.0) => [-1.0; 2],
            Some(radius) => [radius * radius, furthest * furthest],
        };
        Self {
            squared,
            vertical: def.view_vertical.map_or([f32::INFINITY; 2], |most| [most, most + margin]),
            furthest,
            margin,
            // One whom a teammate sees may bring a parent that is on other layers.
            layers: if viewer.team == 0 { Circle::fold(viewer.looks_at) } else { u32::MAX },
            is_by_zones: radius.is_none(),
            true_sight: viewer.true_sight,
        }
    }

    /// It sees every plain subject that is eligible, and nearer than this.
    #[inline]
    pub fn sure(&self, Map { def, paces, .. }: &Map) -> f32 {
        if !paces.are_plain_or(&[Pace::ViewRings]) {
            0.0
        } else if self.is_by_zones {
            def.zone_size - 2.0 * self.margin
        } else {
            self.squared[0].max(0.0).sqrt()
        }
    }
}

/// How a viewer's rim gives a place in one word: as two 16-bit numbers from the viewer's anchor. That is coarse, so
/// it only tells which pairs to judge.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rim {
    origin: Point,
    scale: f32,
    /// Squared: an unknown one within the first may begin, and a known one beyond the second may end.
    pub bounds: [i32; 2],
}

impl Rim {
    /// More than all the rounding of two places comes to.
    const BLUR: f32 = 6.0;

    /// For a viewer that keeps within `slack` of the centre of its circle.
    pub fn new(circle: &Circle, slack: f32, range: &ViewRange) -> Self {
        let scale = 16_000.0 / (circle.radius + slack);
        let [begins, lasts] = range.squared.each(|squared| squared.max(0.0).sqrt() * scale);
        let bounds = [begins + Self::BLUR, lasts - Self::BLUR].each(|bound| (bound * bound.abs()) as i32);
        Self { origin: circle.centre, scale, bounds }
    }

    /// The lowest bit is left 0.
    #[inline(always)]
    pub fn word(&self, at: Point) -> u32 {
        // Adding this leaves the nearest whole number in the low bits.
        const SHIFT: f32 = 12_582_912.0;
        let [x, y] = [0, 1].each(|axis| ((at[axis] - self.origin[axis]) * self.scale + SHIFT).to_bits());
        y << 16 | x & 0xFFFE
    }
}

/// How a viewer finds those that it has yet to know.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Path {
    /// It keeps lists of those near it.
    #[default]
    Lists,
    /// It has far more near it than it knows, and searches the [table](super::table).
    Table,
    /// Its [team](super::teams) looks for it.
    Team,
}

/// What the index remembers of one viewer.
#[derive(Clone, Copy, Default)]
pub(crate) struct ViewerInfo {
    pub range: ViewRange,
    pub rim: Rim,
    /// Its own `view_limit`.
    pub limit: Option<NonZeroU32>,
    pub create_limit: u32,
    pub update_limit: u32,
    pub team: u32,
    pub path: Path,
    /// How many more times its lists are read, and how many more may join them, before they are made anew.
    pub reads_left: u16,
    pub room_left: u32,
    /// Of one that searches the table: the worst rank that it held when it was last served, or the last if it had
    /// room. The first, if it has not searched yet.
    pub worst: Rank,
}
