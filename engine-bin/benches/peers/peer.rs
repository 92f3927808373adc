//! Sight, radius view and updates as a careful server author would build them on a spatial index.
//!
//! What stands still is indexed once. Only players that moved query, in spatial order and once for
//! all jobs, and a stamp array turns the old and new lists into events. What a standing player learns
//! of a moving one follows by symmetry. Wherever monsters move or are replaced, all players move.

use ninegrid_cli::stress::digest::{Change, Checksum};
use ninegrid_cli::stress::host::Job;
use ninegrid_cli::stress::workload::{Replacement, SIGHT_RADIUS, VIEW_RADIUS, Workload};

use crate::Contender;
use crate::indexes::{Entry, Index};

/// Cell sizes for what stands and what moves. Without the second, one grid holds both.
pub type Tuning = (i32, Option<i32>);

/// How often the players are put in spatial order again.
const SORTED_EVERY: u32 = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Begins,
    Lasts,
    Ends,
}

/// Each player's list from its last query, and the means to compare it with the next.
pub struct Diff {
    pub lists: Vec<Vec<u32>>,
    pub found: Vec<u32>,
    stamps: Vec<u32>,
    stamp: u32,
}

impl Diff {
    pub fn new(players: usize, ids: usize) -> Self {
        Self { lists: vec![Vec::new(); players], found: Vec::new(), stamps: vec![0; ids], stamp: 0 }
    }

    #[inline]
    pub fn finish(&mut self, player: u32, mut emit: impl FnMut(Fate, u32)) {
        let old = &mut self.lists[player as usize];
        if *old == self.found {
            old.iter().for_each(|&id| emit(Fate::Lasts, id));
        } else {
            self.stamp += 2;
            old.iter().for_each(|&id| self.stamps[id as usize] = self.stamp);
            for &id in &self.found {
                let lasts = std::mem::replace(&mut self.stamps[id as usize], self.stamp + 1) == self.stamp;
                emit(if lasts { Fate::Lasts } else { Fate::Begins }, id);
            }
            old.iter()
                .filter(|&&id| self.stamps[id as usize] == self.stamp)
                .for_each(|&id| emit(Fate::Ends, id));
            old.clone_from(&self.found);
        }
        self.found.clear();
    }
}

pub struct Peer<I> {
    job: Job,
    players: u32,
    positions: Vec<[f32; 2]>,
    /// The latest tick in which each entity moved.
    moved_in: Vec<u32>,
    tick: u32,
    movers: Vec<u32>,
    order: Vec<u32>,
    standing: I,
    moving: Option<I>,
    sight: Diff,
    view: Diff,
    /// What the standing players learn in this tick: who, of whom, and whether it comes or goes.
    news: Vec<(u32, u32, Fate)>,
}

impl<I: Index> Peer<I> {
    pub fn new(workload: &Workload, job: Job, (standing_cell, moving_cell): Tuning) -> Self {
        let (players, ids, movers) =
            (workload.spec.players, workload.ids(), Vec::from_iter(workload.movers()));
        let (moving, standing): (Vec<Entry>, Vec<Entry>) = (0..)
            .zip(workload.start.iter().copied())
            .partition(|(id, _)| moving_cell.is_some() && movers.binary_search(id).is_ok());
        let mut positions = workload.start.clone();
        positions.resize(ids, [0.0; 2]);
        Self {
            job,
            players: players as u32,
            positions,
            moved_in: vec![1; ids],
            tick: 0,
            order: (0..players as u32).collect(),
            standing: I::new(&standing, ids, standing_cell),
            moving: moving_cell.map(|cell| I::new(&moving, ids, cell)),
            sight: Diff::new(players, ids),
            view: Diff::new(players, ids),
            news: Vec::new(),
            movers,
        }
    }

    #[inline]
    fn query<const UPDATES: bool>(&mut self, player: u32, checksum: &mut Checksum) {
        let (players, at) = (self.players, self.positions[player as usize]);
        for index in [Some(&self.standing), self.moving.as_ref()].into_iter().flatten() {
            index.around(at, VIEW_RADIUS, |id, squared| {
                self.view.found.push(id);
                self.sight.found.push(id);
                let is_spotter = (squared <= SIGHT_RADIUS * SIGHT_RADIUS) & (id >= players);
                self.sight.found.truncate(self.sight.found.len() - usize::from(!is_spotter));
            });
        }
        self.sight.finish(player, |fate, monster| match fate {
            Fate::Begins => checksum.add(Change::Spotted, monster.into(), player.into()),
            Fate::Ends => checksum.add(Change::Lost, monster.into(), player.into()),
            Fate::Lasts => {}
        });
        self.view.finish(player, |fate, subject| {
            if fate == Fate::Lasts && !UPDATES || subject == player {
                return;
            }
            let moved = self.moved_in[subject as usize] == self.tick;
            let mut tell = |viewer: u32, subject: u32, moved: bool| match fate {
                Fate::Begins => checksum.add(Change::Appear, viewer.into(), subject.into()),
                Fate::Ends => checksum.add(Change::Disappear, viewer.into(), subject.into()),
                Fate::Lasts if moved => {
                    checksum.add_update(viewer.into(), subject.into(), self.positions[subject as usize])
                }
                Fate::Lasts => {}
            };
            tell(player, subject, moved);
            if subject < players && !moved {
                tell(subject, player, true);
                self.news.extend((fate != Fate::Lasts).then_some((subject, player, fate)));
            }
        });
    }
}

impl<I: Index> Contender for Peer<I> {
    fn tick(&mut self, workload: &Workload, checksum: &mut Checksum) {
        self.tick += 1;
        for &(id, to) in &workload.moves {
            (self.positions[id as usize], self.moved_in[id as usize]) = (to, self.tick);
        }
        let index = self.moving.as_mut().unwrap_or(&mut self.standing);
        if I::IS_REBUILT {
            index.move_all(self.movers.iter().map(|&id| (id, self.positions[id as usize])));
        } else {
            index.move_all(workload.moves.iter().copied());
        }
        for &Replacement { old, new, at } in &workload.replacements {
            self.standing.replace((old, self.positions[old as usize]), (new, at));
            self.positions[new as usize] = at;
        }
        if self.tick == 2 {
            self.order.retain(|player| self.movers.binary_search(player).is_ok());
        }
        if self.tick % SORTED_EVERY == 2 {
            self.order.sort_by_cached_key(|&id| {
                (self.positions[id as usize][1] as u32 / 64, self.positions[id as usize][0] as u32)
            });
        }
        for index in 0..self.order.len() {
            match self.order[index] {
                player if self.moved_in[player as usize] != self.tick => {}
                player if self.job == Job::Serve => self.query::<true>(player, checksum),
                player => self.query::<false>(player, checksum),
            }
        }
        for (viewer, subject, fate) in self.news.drain(..) {
            let list = &mut self.view.lists[viewer as usize];
            if fate == Fate::Begins { list.push(subject) } else { list.retain(|&other| other != subject) }
        }
        checksum.end_tick();
    }
}
