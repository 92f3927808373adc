//! The worlds that the benchmark, the stress command and the tests share.
//!
//! A workload only says who is where in each tick. Positions lie on a lattice of 1/64, where
//! distances are exact, so that every implementation must agree on every event.

use std::collections::VecDeque;

use crate::dice::{Dice, clamp_to};

pub const SIGHT_RADIUS: f32 = 10.0;
pub const VIEW_RADIUS: f32 = 30.0;
pub const ZONE_SIZE: f32 = 20.0;
const CAMP_SIZE: usize = 5;
const CAMP_RADIUS: f32 = 15.0;
/// Players who stop and go change between the two with this chance in a tick.
const PAUSE_CHANCE: f64 = 0.02;
const TURN_CHANCE: f64 = 0.02;

#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub name: &'static str,
    pub side: f32,
    pub players: usize,
    pub monsters: usize,
    /// Out of ten, how many players and how many monsters move.
    pub moving: [usize; 2],
    /// Each tick, 1% of the players teleport and 0.1% of the monsters are replaced.
    pub churns: bool,
    /// How far a mover goes in a tick.
    pub step: f32,
    pub pauses: bool,
}

pub const OPEN: Spec = Spec {
    name: "open",
    side: 4096.0,
    players: 10_000,
    monsters: 100_000,
    moving: [10, 0],
    churns: false,
    step: 0.35,
    pauses: false,
};

pub const SPECS: [Spec; 8] = [
    OPEN,
    Spec { name: "patrol", moving: [10, 3], ..OPEN },
    Spec { name: "idle", moving: [1, 0], ..OPEN },
    Spec { name: "errands", pauses: true, ..OPEN },
    Spec { name: "mounted", step: 1.5, ..OPEN },
    Spec { name: "churn", churns: true, ..OPEN },
    Spec { name: "siege", side: 200.0, players: 2_000, monsters: 2_000, ..OPEN },
    Spec { name: "large", side: 12_953.0, players: 100_000, monsters: 1_000_000, ..OPEN },
];

impl Spec {
    pub fn named(name: &str) -> Option<Self> {
        SPECS.into_iter().find(|spec| spec.name == name)
    }
}

#[derive(Clone)]
struct Mover {
    id: u32,
    at: [f32; 2],
    step: [f32; 2],
    rests: bool,
}

/// A monster that is removed, and the one that is spawned for it.
#[derive(Clone, Copy)]
pub struct Replacement {
    pub old: u32,
    pub new: u32,
    pub at: [f32; 2],
}

/// Entities are numbered from 0, players first. A replacement takes a number not used in that tick.
#[derive(Clone)]
pub struct Workload {
    pub spec: Spec,
    /// Where each entity starts.
    pub start: Vec<[f32; 2]>,
    /// What happens in the current tick.
    pub moves: Vec<(u32, [f32; 2])>,
    pub replacements: Vec<Replacement>,
    movers: Vec<Mover>,
    /// Only where the workload churns.
    living_monsters: Vec<u32>,
    spare_ids: VecDeque<u32>,
    dice: Dice,
}

fn on_lattice(point: [f32; 2]) -> [f32; 2] {
    point.map(|along| (along * 64.0 + 0.5) as i32 as f32 / 64.0)
}

impl Workload {
    pub fn new(spec: Spec, seed: u64) -> Self {
        let (mut dice, bounds) = (Dice::new(seed), [0.0, 0.0, spec.side, spec.side]);
        let mut start: Vec<_> = (0..spec.players).map(|_| dice.point_in(bounds)).collect();
        let mut camp = [0.0; 2];
        start.extend((0..spec.monsters).map(|index| {
            if index % CAMP_SIZE == 0 {
                camp = dice.point_in(bounds);
            }
            clamp_to(bounds, dice.near(camp, CAMP_RADIUS))
        }));
        Self::starting_at(spec, start, dice)
    }

    /// A workload over given places, players first.
    pub fn starting_at(spec: Spec, mut start: Vec<[f32; 2]>, mut dice: Dice) -> Self {
        start.iter_mut().for_each(|at| *at = on_lattice(*at));
        let moving = (0..)
            .zip(&start)
            .filter(|&(id, _)| id as usize % 10 < spec.moving[usize::from(id as usize >= spec.players)]);
        let movers = moving
            .map(|(id, &at)| Mover {
                id,
                at,
                step: dice.heading(spec.step),
                rests: spec.pauses && dice.chance(0.5),
            })
            .collect();
        let (first_monster, count) = (spec.players as u32, start.len() as u32);
        let (living_monsters, spare_ids) = match spec.churns {
            true => {
                ((first_monster..count).collect(), (count..count + spec.monsters as u32 / 1000).collect())
            }
            false => Default::default(),
        };
        Self {
            spec,
            start,
            moves: Vec::new(),
            replacements: Vec::new(),
            movers,
            living_monsters,
            spare_ids,
            dice,
        }
    }

    /// One more than the highest number an entity can have.
    pub fn ids(&self) -> usize {
        self.start.len() + self.spare_ids.len()
    }

    pub fn movers(&self) -> impl Iterator<Item = u32> {
        self.movers.iter().map(|mover| mover.id)
    }

    /// Fills `moves` and `replacements` for the next tick.
    pub fn advance(&mut self) {
        let (Spec { side, churns, step, pauses, .. }, dice) = (self.spec, &mut self.dice);
        let bounds = [0.0, 0.0, side, side];
        self.moves.clear();
        for mover in &mut self.movers {
            mover.rests ^= pauses && dice.chance(PAUSE_CHANCE);
            if mover.rests {
                continue;
            }
            if dice.chance(TURN_CHANCE) {
                mover.step = dice.heading(step);
            }
            for axis in 0..2 {
                if !(0.0..=side).contains(&(mover.at[axis] + mover.step[axis])) {
                    mover.step[axis] = -mover.step[axis];
                }
                mover.at[axis] += mover.step[axis];
            }
            if churns && dice.chance(0.01) {
                mover.at = dice.point_in(bounds);
            }
            self.moves.push((mover.id, on_lattice(mover.at)));
        }
        self.replacements.clear();
        let Some(stride) = self.living_monsters.len().checked_div(self.spare_ids.len()) else { return };
        for (index, spare) in self.spare_ids.iter_mut().enumerate() {
            let seat = index * stride + dice.below(stride);
            let at = on_lattice(clamp_to(bounds, dice.near(self.start[self.spec.players + seat], 2.0)));
            self.replacements.push(Replacement { old: self.living_monsters[seat], new: *spare, at });
            std::mem::swap(spare, &mut self.living_monsters[seat]);
        }
    }
}
