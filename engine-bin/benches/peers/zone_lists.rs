//! Zone view the plain way: a dense array of per-zone lists, and one batch per viewer, with its updates.

use ninegrid_cli::stress::digest::{Change, Checksum};
use ninegrid_cli::stress::workload::{Replacement, Workload, ZONE_SIZE};

use crate::Contender;

type Zone = [i32; 2];

/// The engine's default.
const MARGIN: f32 = ZONE_SIZE / 10.0;

pub struct ZoneLists {
    across: i32,
    players: u32,
    /// Each zone's players, and its monsters.
    lists: Vec<[Vec<u32>; 2]>,
    zones: Vec<Zone>,
    /// The last tick in which each entity changed zone.
    shifted_in: Vec<u32>,
    tick: u32,
    /// What each viewer must delete, and create.
    batches: Vec<[Vec<u32>; 2]>,
    viewers: Vec<u32>,
}

impl ZoneLists {
    pub fn new(workload: &Workload) -> Self {
        let across = (workload.spec.side / ZONE_SIZE).ceil() as i32;
        Self {
            across,
            players: workload.spec.players as u32,
            lists: vec![Default::default(); (across * across) as usize],
            zones: vec![[0; 2]; workload.ids()],
            shifted_in: vec![0; workload.ids()],
            tick: 0,
            batches: vec![Default::default(); workload.spec.players],
            viewers: Vec::new(),
        }
    }

    #[inline]
    fn zone_at(&self, at: [f32; 2]) -> Zone {
        at.map(|along| ((along / ZONE_SIZE) as i32).min(self.across - 1))
    }

    fn shift(&mut self, id: u32, from: Option<Zone>, to: Option<Zone>) {
        let side = usize::from(id >= self.players);
        self.shifted_in[id as usize] = self.tick;
        if let Some(zone @ [x, y]) = from {
            let list = &mut self.lists[(y * self.across + x) as usize][side];
            list.swap_remove(list.iter().position(|&other| other == id).expect("it is in its zone"));
            self.visit(id, zone, to, false);
        }
        if let Some(zone @ [x, y]) = to {
            self.visit(id, zone, from, true);
            self.lists[(y * self.across + x) as usize][side].push(id);
            self.zones[id as usize] = zone;
        }
    }

    /// Tells the players around a mover, but for those who are about to create it.
    fn tell_of_move(&self, id: u32, at: [f32; 2], checksum: &mut Checksum) {
        let centre = self.zones[id as usize];
        let around = |axis: usize| (centre[axis] - 1).max(0)..(centre[axis] + 2).min(self.across);
        for y in around(1) {
            for x in around(0) {
                for &viewer in &self.lists[(y * self.across + x) as usize][0] {
                    let has_shifted =
                        [id, viewer].iter().any(|&it| self.shifted_in[it as usize] == self.tick);
                    if viewer != id && !(has_shifted && self.batches[viewer as usize][1].contains(&id)) {
                        checksum.add_update(viewer.into(), id.into(), at);
                    }
                }
            }
        }
    }

    /// Meets everyone in the nine around `centre` but not in the nine around `kept`.
    fn visit(&mut self, id: u32, centre: Zone, kept: Option<Zone>, begins: bool) {
        let around = |axis: usize| (centre[axis] - 1).max(0)..(centre[axis] + 2).min(self.across);
        let mut post = |viewer: u32, subject: u32, other: u32| {
            let batch = &mut self.batches[viewer as usize];
            if batch[0].is_empty() && batch[1].is_empty() {
                self.viewers.push(viewer);
            }
            // The other may have shifted earlier in this tick, with the opposite effect.
            let opposite = &mut batch[usize::from(!begins)];
            match (self.shifted_in[other as usize] == self.tick)
                .then(|| opposite.iter().position(|&listed| listed == subject))
            {
                Some(Some(at)) => _ = opposite.swap_remove(at),
                _ => batch[usize::from(begins)].push(subject),
            }
        };
        for y in around(1) {
            for x in around(0)
                .filter(|x| kept.is_none_or(|kept| (x - kept[0]).abs() > 1 || (y - kept[1]).abs() > 1))
            {
                let [players, monsters] = &self.lists[(y * self.across + x) as usize];
                players.iter().for_each(|&player| post(player, id, player));
                if id < self.players {
                    players.iter().chain(monsters).for_each(|&other| post(id, other, other));
                }
            }
        }
    }
}

impl Contender for ZoneLists {
    fn tick(&mut self, workload: &Workload, checksum: &mut Checksum) {
        self.tick += 1;
        if self.tick == 1 {
            (0..).zip(&workload.start).for_each(|(id, &at)| self.shift(id, None, Some(self.zone_at(at))));
        }
        for &(id, at) in &workload.moves {
            let from = self.zones[id as usize];
            let keeps = |axis: usize| {
                let low = from[axis] as f32 * ZONE_SIZE;
                (low - MARGIN <= at[axis]) & (at[axis] < low + ZONE_SIZE + MARGIN)
            };
            if !(keeps(0) & keeps(1)) {
                self.shift(id, Some(from), Some(self.zone_at(at)));
            }
        }
        for &Replacement { old, new, at } in &workload.replacements {
            self.shift(old, Some(self.zones[old as usize]), None);
            self.shift(new, None, Some(self.zone_at(at)));
        }
        workload.moves.iter().for_each(|&(id, at)| self.tell_of_move(id, at, checksum));
        for viewer in self.viewers.drain(..) {
            let [deletes, creates] = &mut self.batches[viewer as usize];
            deletes
                .drain(..)
                .for_each(|subject| checksum.add(Change::Disappear, viewer.into(), subject.into()));
            creates.drain(..).for_each(|subject| checksum.add(Change::Appear, viewer.into(), subject.into()));
        }
        checksum.end_tick();
    }
}
