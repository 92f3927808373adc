//! Lanes, the blocks that hold eight of them, and the test for "near enough to list".

use crate::geometry::{PAD, Point, distance_squared};
use crate::ids::Slot;
use crate::store::{Block, prefetch};

pub(super) const SLOT_BITS: u32 = (1 << 24) - 1;
/// In an index: the entity moves. In a watchlist: the pair is live.
pub(super) const TOP_BIT: u32 = 1 << 31;

/// One entity in an index or a watchlist.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lane {
    pub at: Point,
    /// In an index, the entity's own reach. In a watchlist, the squared distance to compare with.
    pub bound: f32,
    /// The slot, and flags above it.
    pub who: u32,
}

impl Lane {
    #[inline]
    pub fn indexed(slot: Slot, anchor: Point, reach: f32, moving: bool) -> Self {
        Self { at: anchor, bound: reach, who: slot | if moving { TOP_BIT } else { 0 } }
    }

    #[inline(always)]
    pub fn slot(&self) -> Slot {
        self.who & SLOT_BITS
    }

    #[inline(always)]
    pub fn moves(&self) -> bool {
        self.who & TOP_BIT != 0
    }

    /// How far from this indexed lane the anchor of a probe with no reach of its own is admitted.
    #[inline]
    pub fn reach_with(&self, slack: f32) -> f32 {
        (self.bound + if self.moves() { 2.0 * slack } else { slack }) * PAD * PAD
    }
}

/// Lanes without coordinates, for entities whose position is looked up each tick.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Roaming {
    pub bound: [f32; 8],
    pub who: [u32; 8],
}

/// Lanes with their coordinates.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Placed {
    pub x: [f32; 8],
    pub y: [f32; 8],
    pub rest: Roaming,
}

impl Block for Roaming {
    type Item = Lane;
    const LANES: u32 = 8;
    const VACANT: Self = Self { bound: [-1.0; 8], who: [0; 8] };

    #[inline(always)]
    fn get(&self, lane: usize) -> Lane {
        Lane { at: [0.0; 2], bound: self.bound[lane], who: self.who[lane] }
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, item: Lane) {
        (self.bound[lane], self.who[lane]) = (item.bound, item.who);
    }
}

impl Block for Placed {
    type Item = Lane;
    const LANES: u32 = 8;
    const VACANT: Self = Self { x: [f32::INFINITY; 8], y: [f32::INFINITY; 8], rest: Roaming::VACANT };

    #[inline(always)]
    fn get(&self, lane: usize) -> Lane {
        Lane { at: [self.x[lane], self.y[lane]], ..self.rest.get(lane) }
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, item: Lane) {
        [self.x[lane], self.y[lane]] = item.at;
        self.rest.set(lane, item);
    }

    #[inline(always)]
    fn prefetch(&self) {
        prefetch(self);
        prefetch(&self.rest);
    }
}

/// Asks which indexed lanes could come within reach before either side is indexed again.
///
/// The arithmetic is symmetric, so a probe from an owner admits an entity exactly when a probe
/// [`from_listed`](Self::from_listed) admits the owner.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Probe {
    pub at: Point,
    pub reach: f32,
    /// The drift to allow for when the lane is still, and when it moves.
    pub drift: [f32; 2],
}

impl Probe {
    /// From the owner of a watchlist, towards those it may have to list.
    #[inline]
    pub fn from_owner(anchor: Point, slack: f32) -> Self {
        Self { at: anchor, reach: 0.0, drift: [slack, 2.0 * slack] }
    }

    /// From an indexed entity, towards the owners that list it.
    #[inline]
    pub fn from_listed(lane: Lane, slack: f32) -> Self {
        Self { at: lane.at, reach: lane.bound, drift: [if lane.moves() { 2.0 * slack } else { slack }; 2] }
    }

    #[inline(always)]
    pub fn admits(&self, lane: Lane) -> bool {
        let range = (lane.bound + self.reach + self.drift[usize::from(lane.moves())]) * PAD;
        distance_squared(lane.at, self.at) <= range * range
    }
}

/// Admitted lanes, column by column, with room for a whole vector past the end.
#[derive(Default)]
pub(crate) struct Columns {
    pub x: Vec<f32>,
    pub y: Vec<f32>,
    pub reach: Vec<f32>,
    pub who: Vec<u32>,
    pub len: usize,
}

impl Columns {
    #[inline(always)]
    pub(super) fn make_room(&mut self, blocks: usize) {
        if self.who.len() < self.len + 8 * blocks + 8 {
            self.grow(2 * (self.len + 8 * blocks) + 1024);
        }
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        [&mut self.x, &mut self.y, &mut self.reach].into_iter().for_each(|column| column.resize(len, 0.0));
        self.who.resize(len, 0);
    }

    #[inline]
    pub(super) fn push(&mut self, lane: Lane) {
        [self.x[self.len], self.y[self.len]] = lane.at;
        (self.reach[self.len], self.who[self.len]) = (lane.bound, lane.who);
        self.len += 1;
    }
}

/// What a probe admitted. The coordinates of the moving are not filled in.
#[derive(Default)]
pub(crate) struct Candidates {
    pub still: Columns,
    pub moving: Columns,
}
