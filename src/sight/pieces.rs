//! The map manager's job: marking intruders in group cells, through the nine pieces.
//!
//! Invariant: after the check of tick t, a cell holds one live mark for each player whose anchor
//! its alert area covers, and no other. "Player" includes the monsters that others hunt.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::cell::{AlertArea, GroupId, Intruder, MonsterGroupCell};
use super::roster::{Roster, Whereabouts};
use crate::fault::{Fault, Planted};
use crate::geometry::{Point, Rect, Squares, within};
use crate::ids::{MapSlot, Slot};
use crate::snapshot::Positions;
use crate::store::{BATCH, Levels, SlotSet, grown, levels_of, prefetch, recycle};

/// How many ticks a stale mark is left, so that one pruning clears several.
const PRUNE_AFTER: u64 = 32;

/// The hand-off. It travels to the manager and back, and never names an intruder of a cell.
#[derive(Default)]
pub(crate) struct PositionCheck {
    pub tick: u64,
    /// In order of their ids.
    pub new_cells: Vec<Arc<MonsterGroupCell>>,
    /// Cells whose alert area the heartbeat changed.
    pub reshaped: Vec<GroupId>,
    /// Players that used up their slack or changed, and whether each is still to be watched for.
    pub movers: Vec<(Slot, bool)>,

    /// The answer: cells in which a mark was made or renewed.
    pub changed_cells: SlotSet,
    pub marks: u64,
    pub stale_marks: u64,
    /// The tick in which stale marks are next due for pruning.
    pub next_prune: Option<u64>,
    pub took: Duration,
}

impl PositionCheck {
    pub fn is_needed(&self) -> bool {
        !(self.reshaped.is_empty() && self.movers.is_empty())
            || self.next_prune.is_some_and(|tick| tick <= self.tick)
    }
}

/// One square of a map, and the group registered in it.
#[derive(Clone, Copy, Default)]
struct MapPiece {
    group: GroupId,
    alert_rect: Rect,
}

#[derive(Default)]
pub(crate) struct MapManager {
    pieces: Vec<Levels<MapPiece>>,
    /// Each cell and its area as registered, indexed by group id less one.
    cells: Vec<(Arc<MonsterGroupCell>, Option<AlertArea>)>,
    players: Roster,
    checked: SlotSet,
    entered: Vec<(GroupId, Slot)>,
    /// Cells that someone checked in this tick has left.
    left: SlotSet,
    to_prune: VecDeque<(u64, GroupId)>,
    awaits_pruning: SlotSet,
    marks: u64,
    stale_marks: u64,
    groups_before: Vec<GroupId>,
    planted: Planted,
}

fn nine_pieces(
    pieces: &[Levels<MapPiece>],
    map: MapSlot,
    anchor: Point,
    mut intrudes_on: impl FnMut(GroupId),
) {
    for level in levels_of(pieces, map) {
        level.squares.visit(Squares::nine(level.square(anchor)), |_, piece| {
            if piece.alert_rect.contains(anchor) {
                intrudes_on(piece.group);
            }
        });
    }
}

impl MapManager {
    pub fn new(planted: Planted) -> Self {
        Self { planted, ..Self::default() }
    }

    pub fn run(&mut self, check: &mut PositionCheck, snapshot: &Positions) {
        let started = Instant::now();
        log::trace!("tick {}: checking {} positions", check.tick, check.movers.len());
        assert_eq!(snapshot.tick, check.tick, "the hand-off and the snapshot are of one tick");
        self.cells.extend(check.new_cells.drain(..).map(|cell| (cell, None)));
        self.prune(check.tick);
        for batch in check.reshaped.chunks(BATCH) {
            self.load_cells(batch);
            batch.iter().for_each(|&group| self.register(group, check.tick));
            batch.iter().for_each(|&group| check.changed_cells.insert(group));
        }
        for batch in check.movers.chunks(BATCH) {
            self.load_players(batch, snapshot);
            for &(slot, watched) in batch {
                self.game_object_position_check(slot, watched, snapshot, &mut check.changed_cells);
            }
            self.mark();
        }
        let left = std::mem::take(&mut self.left);
        left.in_batches(|batch| {
            self.load_cells(batch);
            batch.iter().for_each(|&group| self.unmark(group, check.tick, false));
        });
        self.left = left;
        self.left.clear();
        self.checked.clear();
        recycle(&mut check.reshaped);
        recycle(&mut check.movers);
        if self.planted.is(Fault::SkipHandOff) && check.tick.is_multiple_of(7) {
            check.changed_cells.clear();
        }
        (check.marks, check.stale_marks) = (self.marks, self.stale_marks);
        check.next_prune = self.to_prune.front().map(|&(tick, _)| tick);
        check.took = started.elapsed();
        log::trace!("tick {}: {} marks stand", check.tick, self.marks);
    }

    /// Tries one player against the groups in the nine pieces around it, and notes the cells it has
    /// entered and left. They are marked and cleared in batches.
    fn game_object_position_check(
        &mut self,
        slot: Slot,
        watched: bool,
        snapshot: &Positions,
        changed: &mut SlotSet,
    ) {
        let now = watched.then(|| {
            let map = snapshot.identities[slot as usize].map;
            let side = 2.0 * snapshot.maps[usize::from(map)].piece_size;
            Whereabouts { map, side, anchor: snapshot.at[slot as usize] }
        });
        let before = self.players.refile(slot, now);
        self.checked.insert(slot);

        let mut groups_before = std::mem::take(&mut self.groups_before);
        if let Some(was) = before {
            nine_pieces(&self.pieces, was.map, was.anchor, |group| groups_before.push(group));
        }
        if let Some(is) = now {
            nine_pieces(&self.pieces, is.map, is.anchor, |group| {
                changed.insert(group);
                if let Some(kept) = groups_before.iter().position(|&before| before == group) {
                    groups_before.swap_remove(kept);
                } else if self.planted.is(Fault::DropMark) {
                    self.planted = Planted::default();
                } else {
                    prefetch(&self.cells[group as usize - 1]);
                    self.entered.push((group, slot));
                }
            });
        }
        if !self.planted.is(Fault::MissUnmark) {
            groups_before.iter().for_each(|&group| self.left.insert(group));
        }
        groups_before.clear();
        self.groups_before = groups_before;
    }

    fn mark(&mut self) {
        self.entered.iter().for_each(|&(group, _)| prefetch(&*self.cells[group as usize - 1].0));
        self.marks += self.entered.len() as u64;
        for (group, slot) in self.entered.drain(..) {
            self.cells[group as usize - 1].0.lock().intruders.push(Intruder::new(slot));
        }
    }

    fn load_cells(&self, batch: &[GroupId]) {
        batch.iter().for_each(|&group| prefetch(&self.cells[group as usize - 1]));
        batch.iter().for_each(|&group| prefetch(&*self.cells[group as usize - 1].0));
    }

    fn load_players(&self, batch: &[(Slot, bool)], snapshot: &Positions) {
        for &(slot, _) in batch {
            self.players.prefetch(slot);
            prefetch(&snapshot.identities[slot as usize]);
            prefetch(&snapshot.at[slot as usize]);
        }
        for deep in [false, true] {
            for &(slot, _) in batch {
                let (map, at) = (snapshot.identities[slot as usize].map, snapshot.at[slot as usize]);
                // The old place is next to the new one, and loaded with it, except after a jump.
                let is_far = |was: &Whereabouts| was.map != map || !within(was.anchor, at, was.side / 4.0);
                let jumped_from =
                    self.players.whereabouts(slot).filter(is_far).map(|was| (was.map, was.anchor));
                for (map, at) in [(map, at)].into_iter().chain(jumped_from) {
                    self.players.prefetch_square(map, at, deep);
                    if deep {
                        continue;
                    }
                    for level in levels_of(&self.pieces, map) {
                        level.squares.visit(Squares::nine(level.square(at)), |_, piece| prefetch(piece));
                    }
                }
            }
        }
    }

    /// Takes up a cell's new alert area, for standing players too.
    fn register(&mut self, group: GroupId, tick: u64) {
        let (cell, registered) = &mut self.cells[group as usize - 1];
        let mut contents = cell.lock();
        let (before, now) = (std::mem::replace(registered, contents.area), contents.area);
        match (before, now) {
            (_, Some(area)) => {
                let level = grown(&mut self.pieces, area.map.into()).entry(area.piece_size);
                *level.squares.entry(area.piece) = MapPiece { group, alert_rect: area.rect };
                self.players.visit(area.map, area.rect, |slot, anchor| {
                    if area.covers(area.map, anchor)
                        && !before.is_some_and(|was| was.covers(area.map, anchor))
                    {
                        contents.intruders.push(Intruder::new(slot));
                        self.marks += 1;
                    }
                });
            }
            (Some(was), None) => self.pieces[usize::from(was.map)].remove(was.piece_size, was.piece),
            (None, None) => {}
        }
        drop(contents);
        if before.is_some_and(|was| now.is_none_or(|area| !area.rect.encloses(&was.rect))) {
            self.unmark(group, tick, true);
        }
    }

    /// Makes stale the marks that the cell's area no longer covers: of `everyone`, or only of those
    /// checked in this tick.
    fn unmark(&mut self, group: GroupId, tick: u64, everyone: bool) {
        let (cell, area) = &self.cells[group as usize - 1];
        let mut stale = 0;
        for intruder in cell.lock().intruders.iter_mut() {
            if !intruder.is_stale() && (everyone || self.checked.contains(intruder.slot())) {
                let stays = area
                    .zip(self.players.whereabouts(intruder.slot()))
                    .is_some_and(|(area, is)| area.covers(is.map, is.anchor));
                if !stays {
                    intruder.make_stale();
                    stale += 1;
                }
            }
        }
        self.marks -= stale;
        self.stale_marks += stale;
        if stale > 0 && !self.awaits_pruning.contains(group) && !self.planted.is(Fault::NeverPrune) {
            self.awaits_pruning.insert(group);
            self.to_prune.push_back((tick + PRUNE_AFTER, group));
        }
    }

    /// Runs first in a check, because the heartbeat still needs the marks made stale in this one.
    fn prune(&mut self, tick: u64) {
        while let Some((_, group)) = self.to_prune.pop_front_if(|&mut (due, _)| due <= tick) {
            self.to_prune.get(8).inspect(|&&(_, later)| prefetch(&self.cells[later as usize - 1]));
            self.to_prune.get(4).inspect(|&&(_, later)| prefetch(&*self.cells[later as usize - 1].0));
            self.awaits_pruning.remove(group);
            let intruders = &mut self.cells[group as usize - 1].0.lock().intruders;
            let before = intruders.len();
            intruders.retain(|intruder| !intruder.is_stale());
            self.stale_marks -= (before - intruders.len()) as u64;
            if intruders.capacity() > 256 && intruders.len() < intruders.capacity() / 16 {
                intruders.shrink_to_fit();
            }
        }
    }
}
