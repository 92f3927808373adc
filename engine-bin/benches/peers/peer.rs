//! Sight and radius view as a careful server author would build them on a spatial library.
//!
//! What stands still is indexed once. Only players that moved query, once for both jobs, and a
//! stamp array turns the old and new lists into events. A standing player's view of a moving one
//! follows by symmetry. In every workload where monsters move or are replaced, all players move.

use ninegrid_cli::stress::digest::{Change, Checksum};
use ninegrid_cli::stress::workload::{Job, Replacement, SIGHT_RADIUS, VIEW_RADIUS, Workload};

use crate::Contender;
use crate::indexes::{Entry, Index};

/// Cell sizes for what stands and what moves. Without the second, one grid holds both.
pub type Tuning = (i32, Option<i32>);

/// Each player's list from its last query, and the means to compare it with the next.
struct Diff {
    lists: Vec<Vec<u32>>,
    found: Vec<u32>,
    stamps: Vec<u32>,
    stamp: u32,
}

impl Diff {
    fn new(players: usize, ids: usize) -> Self {
        Self { lists: vec![Vec::new(); players], found: Vec::new(), stamps: vec![0; ids], stamp: 0 }
    }

    #[inline]
    fn finish(&mut self, player: u32, mut emit: impl FnMut(bool, u32)) {
        let old = &mut self.lists[player as usize];
        if *old != self.found {
            self.stamp += 2;
            old.iter().for_each(|&id| self.stamps[id as usize] = self.stamp);
            for &id in &self.found {
                if std::mem::replace(&mut self.stamps[id as usize], self.stamp + 1) != self.stamp {
                    emit(true, id);
                }
            }
            old.iter().filter(|&&id| self.stamps[id as usize] == self.stamp).for_each(|&id| emit(false, id));
            old.clone_from(&self.found);
        }
        self.found.clear();
    }
}

pub struct Peer<I> {
    job: Job,
    players: u32,
    positions: Vec<[f32; 2]>,
    moves: Vec<bool>,
    standing: I,
    moving: Option<I>,
    has_indexed_movers: bool,
    sight: Diff,
    view: Diff,
    events: Vec<(Change, u32, u32)>,
    first: bool,
}

impl<I: Index> Peer<I> {
    pub fn new(workload: &Workload, job: Job, (standing_cell, moving_cell): Tuning) -> Self {
        let (players, ids) = (workload.spec.players, workload.ids());
        let mut moves = vec![false; ids];
        workload.movers().for_each(|id| moves[id as usize] = true);
        let indexed =
            (0..).zip(workload.start.iter().copied()).skip(if job == Job::Sight { players } else { 0 });
        let has_indexed_movers = indexed.clone().any(|(id, _)| moves[id as usize]);
        let (moving, standing): (Vec<Entry>, Vec<Entry>) =
            indexed.partition(|&(id, _)| moves[id as usize] && moving_cell.is_some());
        let mut positions = workload.start.clone();
        positions.resize(ids, [0.0; 2]);
        Self {
            job,
            players: players as u32,
            positions,
            standing: I::new(&standing, ids, standing_cell),
            moving: moving_cell.filter(|_| has_indexed_movers).map(|cell| I::new(&moving, ids, cell)),
            has_indexed_movers,
            moves,
            sight: Diff::new(players, ids),
            view: Diff::new(players, ids),
            events: Vec::new(),
            first: true,
        }
    }

    #[inline]
    fn query(&mut self, player: u32, at: [f32; 2]) {
        let (job, players, sight, view) =
            (self.job, self.players, &mut self.sight.found, &mut self.view.found);
        for index in [Some(&self.standing), self.moving.as_ref()].into_iter().flatten() {
            match job {
                Job::Sight => index.around(at, SIGHT_RADIUS, |id, _| sight.push(id)),
                Job::Both => index.around(at, VIEW_RADIUS, |id, squared| {
                    view.push(id);
                    if squared <= SIGHT_RADIUS * SIGHT_RADIUS && id >= players {
                        sight.push(id);
                    }
                }),
                _ => index.around(at, VIEW_RADIUS, |id, _| view.push(id)),
            }
        }
        if job != Job::View {
            self.sight.finish(player, |begins, monster| {
                self.events.push((if begins { Change::Spotted } else { Change::Lost }, monster, player))
            });
        }
        if job != Job::Sight {
            self.view.finish(player, |begins, subject| {
                let change = if begins { Change::Appear } else { Change::Disappear };
                if subject != player {
                    self.events.push((change, player, subject));
                }
                if !self.first && subject < players && !self.moves[subject as usize] {
                    self.events.push((change, subject, player));
                }
            });
        }
    }
}

impl<I: Index> Contender for Peer<I> {
    fn tick(&mut self, workload: &Workload, checksum: &mut Checksum) {
        let (player_moves, monster_moves) =
            workload.moves.split_at(workload.moves.partition_point(|&(id, _)| id < self.players));
        if self.has_indexed_movers && !workload.moves.is_empty() {
            let moves = if self.job == Job::Sight { monster_moves } else { &workload.moves };
            self.moving.as_mut().unwrap_or(&mut self.standing).move_all(moves.iter().copied());
        }
        for &Replacement { old, new, at } in &workload.replacements {
            self.standing.replace((old, self.positions[old as usize]), (new, at));
            self.positions[new as usize] = at;
        }
        if self.first {
            (0..self.players).for_each(|player| self.query(player, workload.start[player as usize]));
            self.first = false;
        }
        player_moves.iter().for_each(|&(player, at)| self.query(player, at));
        self.events
            .drain(..)
            .for_each(|(change, observer, subject)| checksum.add(change, observer.into(), subject.into()));
        checksum.end_tick();
    }
}
