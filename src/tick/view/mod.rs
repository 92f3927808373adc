//! Deciding what each client of one map knows, and what it must be sent.
//!
//! One viewer is one piece of work, and shares nothing with another. It [scans](scan) what it knows and watches, and
//! only the few pairs that this leaves in doubt are [judged](decide). It finds the rest by one of three
//! [paths](crate::index::Path): its own [lists], the [table] of a crowd, or its [team](teams). One at its [limit]
//! ranks them. What comes of it is [settled](settle) within each client's [budget].
//! Viewers are served in order of row, so the events do not depend on how the work is cut.

mod budget;
mod decide;
mod fog;
mod framing;
mod limit;
mod lingering;
mod lists;
mod scan;
mod serve;
mod settle;
mod table;
mod teams;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use decide::Decision;
use limit::{Places, Ranker};
use lists::ListMaker;
use parking_lot::Mutex;
use scan::{Doubts, Job, Room, Scene, Served};

use super::frames::{News, Writer};
use crate::ids::{MapSlot, Pair, Row, Time};
use crate::index::{CarryOver, ViewIndex, ViewerInfo};
use crate::rules::Viewer;
use crate::simd::Kernel;
use crate::snapshot::PairLog;
use crate::state::{Force, Map, OnMap, ViewMut, World};
use crate::store::{BitSet, Buffer, CHUNK_ROWS};

/// A task has at least this many viewers, unless it is a map's last.
const VIEWERS_IN_TASK: u32 = 128;

#[derive(Default)]
pub(super) struct MapView {
    index: Option<ViewIndex>,
    carry_over: Mutex<CarryOver>,
    /// Only in an engine with frames.
    news: Option<Box<News>>,
    /// Each player that a chaser is after, and that chaser, in order.
    pub chasers: Vec<Pair>,
    pub log: PairLog,
    tested: AtomicU64,
}

impl MapView {
    pub fn index(&self) -> &ViewIndex {
        self.index.as_ref().expect("the index is built before it is used")
    }

    /// Brings the index up to this tick.
    pub fn update(&mut self, on @ (world, _, map): OnMap, kernel: Kernel) {
        let index = self.index.get_or_insert_with(|| ViewIndex::new(map, &world.config));
        let mut unannounced = &BitSet::EMPTY;
        if world.config.frames {
            let news = self.news.get_or_insert_default();
            news.update(world, map);
            unannounced = &news.unannounced;
        }
        index.update(on, kernel, self.carry_over.get_mut(), unannounced);
        map.fights.list_chasers(&mut self.chasers);
        *self.tested.get_mut() = 0;
    }

    /// Cuts the viewers that are awake into tasks, each a run of chunks.
    pub fn tasks(&self, mut add: impl FnMut(Range<u32>)) {
        let mut chunks = 0..0;
        let mut viewers = 0;
        for (index, word) in self.index().awake.words() {
            let chunk = index * 64 / CHUNK_ROWS;
            if chunk >= chunks.end && viewers >= VIEWERS_IN_TASK {
                add(chunks.clone());
                viewers = 0;
            }
            chunks = if viewers == 0 { chunk } else { chunks.start }..chunk + 1;
            viewers += word.count_ones();
        }
        if viewers > 0 {
            add(chunks);
        }
    }

    /// How many pairs this tick looked at.
    pub fn tested(&self) -> u64 {
        self.tested.load(Ordering::Relaxed)
    }

    /// Whether it has something to do in the next tick, even if nothing changes.
    pub fn is_busy(&mut self) -> bool {
        let CarryOver { owed, rechecking, .. } = self.carry_over.get_mut();
        !(owed.is_empty() && rechecking.is_empty())
    }
}

/// One thread's room to work in.
#[derive(Default)]
pub(crate) struct ViewScratch {
    /// Those of one chunk that are being served, and those of them whose lists are new.
    rows: Vec<Row>,
    renewed: BitSet,
    served: Vec<Served>,
    jobs: Buffer<Job>,
    rim_doubts: Buffer<Doubts>,
    room: Room,
    /// Those of the served that have to be decided.
    pending: [u64; CHUNK_ROWS as usize / 64],
    crowd_room: Room,
    forced: Vec<(Row, Force)>,
    lingering: Vec<(Row, Time)>,
    team_share: teams::Share,
    /// For the [`PairLog`].
    flips: Vec<u32>,
    lists: ListMaker,
    decision: Decision,
    places: Places,
    queue: budget::UpdateQueue,
    /// Those of the served that have a batch, and where in the outbox that is.
    batches: Vec<(Row, [u32; 3])>,
    /// Their updates without the steps along legs, and where those of each end.
    sifted: Buffer,
    sifted_ends: Vec<usize>,
    frame_writer: Writer,
    /// As in [`CarryOver`](crate::index::CarryOver), until the task is over.
    owed: BitSet,
    outdated: BitSet,
    rechecking: BitSet,
    heavy: BitSet,
    under_force: BitSet,
    pairs_gained: i64,
    tested: usize,
}

/// What all the viewers of a task read.
struct Task<'a> {
    world: &'a World,
    slot: MapSlot,
    map: &'a Map,
    index: &'a ViewIndex,
    chasers: &'a [Pair],
    news: Option<&'a News>,
    scene: Scene<'a>,
    kernel: Kernel,
}

impl<'a> Task<'a> {
    #[inline(always)]
    fn ranker(&self, viewer: &'a Viewer<'a>, info: &ViewerInfo, view: &'a ViewMut) -> Ranker<'a> {
        Ranker { viewer, packed: self.scene.packed, view: view.read(), limit: self.index.limit_of(info) }
    }

    /// The pairs whose player is among some rows.
    #[inline(always)]
    fn chasers_of(&self, rows: Range<Row>) -> &'a [Pair] {
        let chasers = &self.chasers[self.chasers.partition_point(|&(target, _)| target < rows.start)..];
        &chasers[..chasers.partition_point(|&(target, _)| target < rows.end)]
    }

    /// Whether a client is sent everything again. One whose player has been removed gets its deletes all the same.
    #[inline(always)]
    fn starts_over(&self, row: Row) -> bool {
        self.map.directives.resent.contains(row) && self.world.is_alive(self.map.entities.body(row).slot)
    }
}
