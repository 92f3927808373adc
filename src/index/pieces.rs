//! Marking intruders in the groups' cells, through the pieces around them. For sight, this is the
//! map manager's job.
//!
//! Invariant: after the check of tick t, a cell holds one live mark for each visitor whose footprint
//! covers its piece and who meets its layer mask, and no other.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cell::Cells;
use super::group::GroupId;
use super::layer_mask::LayerMask;
use super::shape::{Levels, PieceKey, Shape};
use crate::each::Each;
use crate::fault::{Fault, Planted};
use crate::geometry::{Point, Squares};
use crate::ids::Row;
use crate::store::{Arena, BitSet, Paged, Span, bits, grown};

/// How many ticks a stale mark is left, so that one pruning clears several.
const PRUNE_AFTER: u64 = 32;

/// A visitor is taken out of a list this short at once, and out of a longer one together with the rest.
const SHORT: u32 = 64;

/// What a visitor looks for. One with no levels is marked nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct MarkFilter {
    pub reach: f32,
    pub looks_at: LayerMask,
    pub levels: Levels,
}

/// A visitor as it was last checked.
#[derive(Clone, Copy, Default)]
struct LastCheck {
    at: Point,
    filter: MarkFilter,
}

impl LastCheck {
    #[inline]
    fn footprint(&self, shape: &Shape, level: u8) -> Squares {
        let nothing = Squares { min: [0; 2], max: [-1; 2] };
        if self.filter.levels >> level & 1 == 1 {
            shape.footprint(level, self.at, self.filter.reach)
        } else {
            nothing
        }
    }
}

/// One square of a map: the groups in it, and the visitors within its reach.
#[derive(Default)]
struct MapPiece {
    groups: SmallVec<[GroupId; 2]>,
    /// Kept for a group that is founded later.
    visitors: Span,
}

/// The hand-off for one map: what the manager has to check, and all that it keeps for that. The heartbeat reads no
/// intruder from it.
pub(crate) struct PositionCheck {
    shape: Shape,
    pub(super) planted: Planted,
    pub(super) cells: Arc<RwLock<Cells>>,
    pub(super) dissolved: Vec<(GroupId, PieceKey)>,
    pub(super) founded: Vec<(GroupId, PieceKey, LayerMask)>,
    /// Visitors that used up their slack, or changed.
    pub(super) movers: Vec<(Row, MarkFilter)>,

    /// The answer: cells that hold a mark, and those that someone left in the latest check.
    pub(super) occupied: BitSet,
    pub(super) left: BitSet,
    pub marks: u64,
    pub stale_marks: u64,

    pieces: FxHashMap<PieceKey, MapPiece>,
    piece_visitors: Arena<Row>,
    /// By group: its piece and layer mask.
    homes: Vec<(PieceKey, LayerMask)>,
    visitors: Paged<LastCheck>,
    checked: BitSet,
    pieces_left: Vec<PieceKey>,
    to_prune: VecDeque<(u64, GroupId)>,
    awaits_pruning: BitSet,
}

impl PositionCheck {
    pub(super) fn new(shape: Shape, planted: Planted) -> Self {
        Self {
            shape,
            planted,
            cells: Arc::default(),
            dissolved: Vec::new(),
            founded: Vec::new(),
            movers: Vec::new(),
            occupied: BitSet::default(),
            left: BitSet::default(),
            marks: 0,
            stale_marks: 0,
            pieces: FxHashMap::default(),
            piece_visitors: Arena::default(),
            homes: Vec::new(),
            visitors: Paged::default(),
            checked: BitSet::default(),
            pieces_left: Vec::new(),
            to_prune: VecDeque::new(),
            awaits_pruning: BitSet::default(),
        }
    }

    pub(super) fn is_needed(&self, tick: u64) -> bool {
        !(self.dissolved.is_empty() && self.founded.is_empty() && self.movers.is_empty())
            || self.to_prune.front().is_some_and(|&(due, _)| due <= tick)
    }

    pub(super) fn has_stale_marks(&self) -> bool {
        !self.to_prune.is_empty()
    }

    /// `at` are the positions of that tick.
    pub fn run(&mut self, tick: u64, at: &[Point]) {
        debug_assert!(self.checked.is_empty(), "each check starts afresh");
        let shared = Arc::clone(&self.cells);
        let cells = &mut *shared.write();
        self.prune(cells, tick);
        for index in 0..self.dissolved.len() {
            self.dissolve(cells, self.dissolved[index]);
        }
        for index in 0..self.founded.len() {
            self.register(cells, self.founded[index]);
        }
        for index in 0..self.movers.len() {
            let (row, filter) = self.movers[index];
            self.game_object_position_check(cells, row, LastCheck { at: at[row as usize], filter });
        }
        self.leave_pieces();
        self.unmark(cells, tick);
        self.checked.clear();
        self.dissolved.clear();
        crate::store::recycle(&mut self.founded);
        crate::store::recycle(&mut self.movers);
    }

    fn mark(&mut self, cells: &mut Cells, group: GroupId, row: Row) {
        if self.planted.is(Fault::DropMark) {
            self.planted = Planted::default();
            return;
        }
        cells.mark(group, row);
        self.occupied.insert(group);
        self.marks += 1;
    }

    /// Tries one visitor against the groups in the pieces around it: for a player, at most nine on
    /// each level. It is marked at once; what it has left is cleared afterwards, a cell at a time.
    fn game_object_position_check(&mut self, cells: &mut Cells, row: Row, now: LastCheck) {
        let before = std::mem::replace(self.visitors.entry(row), now);
        let looked_at = before.filter.looks_at;
        let looks_at = now.filter.looks_at;
        self.checked.insert(row);
        for level in bits(before.filter.levels | now.filter.levels).map(|level| level as u8) {
            let [old, new] = [before, now].each(|it| it.footprint(&self.shape, level));
            let mut visit = |square, was_in: bool, is_in: bool| {
                let key = PieceKey { square, level };
                let piece = self.pieces.entry(key).or_default();
                match (was_in, is_in) {
                    (false, _) => self.piece_visitors.push(&mut piece.visitors, row),
                    (_, false) if piece.visitors.len > SHORT || piece.groups.is_empty() => {
                        self.pieces_left.push(key)
                    }
                    (_, false) => self.piece_visitors.retain(&mut piece.visitors, |other| other != row),
                    _ => {}
                }
                for group in piece.groups.clone() {
                    let layer_mask = self.homes[group as usize].1;
                    match (was_in && looked_at.meets(layer_mask), is_in && looks_at.meets(layer_mask)) {
                        (false, true) => self.mark(cells, group, row),
                        (true, false) if !self.planted.is(Fault::MissUnmark) => self.left.insert(group),
                        _ => {}
                    }
                }
            };
            old.visit(|square| {
                if !new.contains(square) || looked_at != looks_at {
                    visit(square, true, new.contains(square));
                }
            });
            new.visit(|square| {
                if !old.contains(square) {
                    visit(square, false, true);
                }
            });
        }
    }

    fn leave_pieces(&mut self) {
        self.pieces_left.sort_unstable_by_key(|key| (key.square, key.level));
        self.pieces_left.dedup();
        for key in &self.pieces_left {
            let Some(piece) = self.pieces.get_mut(key) else { continue };
            self.piece_visitors.retain(&mut piece.visitors, |row| {
                !self.checked.contains(row)
                    || self.visitors.value(row).footprint(&self.shape, key.level).contains(key.square)
            });
            if piece.visitors.len == 0 && piece.groups.is_empty() {
                self.pieces.remove(key);
            }
        }
        crate::store::recycle(&mut self.pieces_left);
    }

    fn unmark(&mut self, cells: &mut Cells, tick: u64) {
        for group in self.left.iter() {
            let (key, layer_mask) = self.homes[group as usize];
            for mark in cells.of_mut(group) {
                if self.checked.contains(mark.row()) & !mark.is_stale() {
                    let now = self.visitors.value(mark.row());
                    if !(now.footprint(&self.shape, key.level).contains(key.square)
                        && now.filter.looks_at.meets(layer_mask))
                    {
                        mark.make_stale(tick);
                        self.marks -= 1;
                        self.stale_marks += 1;
                    }
                }
            }
            if !self.awaits_pruning.contains(group) && !self.planted.is(Fault::NeverPrune) {
                self.awaits_pruning.insert(group);
                self.to_prune.push_back((tick + PRUNE_AFTER, group));
            }
        }
    }

    /// Takes up a new group, for standing visitors too.
    fn register(&mut self, cells: &mut Cells, (group, key, layer_mask): (GroupId, PieceKey, LayerMask)) {
        *grown(&mut self.homes, group as usize) = (key, layer_mask);
        let piece = self.pieces.entry(key).or_default();
        piece.groups.push(group);
        let visitors = piece.visitors;
        cells.open(group);
        for index in 0..visitors.len as usize {
            let row = self.piece_visitors.of(visitors)[index];
            if self.visitors.value(row).filter.looks_at.meets(layer_mask) {
                self.mark(cells, group, row);
            }
        }
    }

    fn dissolve(&mut self, cells: &mut Cells, (group, key): (GroupId, PieceKey)) {
        let piece = self.pieces.entry(key).or_default();
        piece.groups.retain(|other| *other != group);
        if piece.visitors.len == 0 && piece.groups.is_empty() {
            self.pieces.remove(&key);
        }
        self.marks -= cells.retain(group, |mark| mark.is_stale());
        let stale = cells.retain(group, |_| false);
        if !self.planted.is(Fault::NeverPrune) {
            self.stale_marks -= stale;
        }
        self.occupied.remove(group);
    }

    /// Runs first in a check, because the heartbeat still needs the marks made stale in this one.
    fn prune(&mut self, cells: &mut Cells, tick: u64) {
        while let Some((_, group)) = self.to_prune.pop_front_if(|&mut (due, _)| due <= tick) {
            self.awaits_pruning.remove(group);
            self.stale_marks -= cells.retain(group, |mark| !mark.is_stale());
            self.occupied.set(group, !cells.of(group).is_empty());
        }
    }
}
