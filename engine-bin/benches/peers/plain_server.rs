//! A whole server's tick as a server author would write it, in flat arrays over a grid.
//!
//! It walks every monster, traces each stroll and each line of sight through the tiles, and tells each client what came,
//! went and moved. It does less than the engine: nobody chases or finds a route, patrols go through walls, and hills hide
//! nobody.

use std::sync::Arc;

use ninegrid_cli::dice::{Dice, clamp_to};
use ninegrid_cli::stress::digest::{Change, Checksum};
use ninegrid_cli::stress::workload::{VIEW_RADIUS, Workload};

use crate::countryside::{Countryside, FOV, PITCH, SIGHT, SPEED, WANDER};
use crate::peer::{Diff, Fate};
use crate::{Contender, SEED};

const CELL: f32 = 32.0;
const STEP: f32 = SPEED / 20.0;

#[derive(Clone, Copy, Default)]
struct Walk {
    step: [f32; 2],
    steps_left: u32,
    waypoint: u32,
}

pub struct PlainServer {
    land: Arc<Countryside>,
    dice: Dice,
    players: usize,
    /// Of the players, and then of the monsters.
    places: Vec<[f32; 2]>,
    heights: Vec<f32>,
    walks: Vec<Walk>,
    cells: Vec<Vec<u32>>,
    across: usize,
    sight: Diff,
    view: Diff,
}

impl PlainServer {
    pub fn new(workload: &Workload, land: Arc<Countryside>) -> Self {
        let players = workload.spec.players;
        let count = workload.start.len();
        let across = land.side / CELL as usize + 1;
        let mut server = Self {
            dice: Dice::new(SEED),
            players,
            places: workload.start.clone(),
            heights: vec![0.0; count],
            walks: vec![Walk::default(); count],
            cells: vec![Vec::new(); across * across],
            across,
            sight: Diff::new(players, count),
            view: Diff::new(players, count),
            land,
        };
        for (id, &at) in (0..).zip(&workload.start) {
            let cell = server.cell(at);
            server.cells[cell].push(id);
        }
        server
    }

    fn cell(&self, [x, y]: [f32; 2]) -> usize {
        (y / CELL) as usize * self.across + (x / CELL) as usize
    }

    #[inline]
    fn put(&mut self, id: usize, to: [f32; 2]) {
        let [old, new] = [self.places[id], to].map(|at| self.cell(at));
        if old != new {
            self.cells[old].retain(|&other| other != id as u32);
            self.cells[new].push(id as u32);
        }
        self.places[id] = to;
        let columns = self.land.columns;
        let [column, row] = to.map(|along| ((along / PITCH) as usize).min(columns - 2));
        let [u, v] = [to[0] / PITCH - column as f32, to[1] / PITCH - row as f32];
        let corners = &self.land.heights[row * columns + column..];
        let [near, far] =
            [0, columns].map(|first| corners[first] + (corners[first + 1] - corners[first]) * u);
        self.heights[id] = near + (far - near) * v;
    }

    /// By samples a third of a tile apart.
    fn is_clear(&self, from: [f32; 2], [dx, dy]: [f32; 2]) -> bool {
        let samples = (3.0 * dx.abs().max(dy.abs())) as u32 + 1;
        let [dx, dy] = [dx / samples as f32, dy / samples as f32];
        !(1..=samples).any(|it| self.land.is_solid([from[0] + dx * it as f32, from[1] + dy * it as f32]))
    }

    fn set_off(&mut self, id: usize) {
        let (post, waypoints) = &self.land.monsters[id - self.players];
        let waypoint = (self.walks[id].waypoint + 1) % 4;
        let side = self.land.side as f32;
        let goal = match waypoints.get(waypoint as usize) {
            Some(&goal) => goal,
            None => clamp_to([0.0, 0.0, side, side], self.dice.near(*post, WANDER)),
        };
        let from = self.places[id];
        let way = [goal[0] - from[0], goal[1] - from[1]];
        if !waypoints.is_empty() || self.is_clear(from, way) {
            let steps = ((way[0] * way[0] + way[1] * way[1]).sqrt() / STEP) as u32 + 1;
            self.walks[id] =
                Walk { step: way.map(|along| along / steps as f32), steps_left: steps, waypoint };
        }
    }

    fn look_around(&mut self, player: usize, cone: f32) {
        let at @ [x, y] = self.places[player];
        let span = |along: f32| {
            let [low, high] = [along - VIEW_RADIUS, along + VIEW_RADIUS].map(|edge| (edge / CELL) as usize);
            low..=high.min(self.across - 1)
        };
        for cell in span(y).flat_map(|row| span(x).map(move |column| (row, column))) {
            for &id in &self.cells[cell.0 * self.across + cell.1] {
                let there = self.places[id as usize];
                let way @ [dx, dy] = [at[0] - there[0], at[1] - there[1]];
                let squared = dx * dx + dy * dy;
                if squared > VIEW_RADIUS * VIEW_RADIUS || id as usize == player {
                    continue;
                }
                self.view.found.push(id);
                if squared <= SIGHT * SIGHT && id as usize >= self.players {
                    let [ahead_x, ahead_y] = self.walks[id as usize].step;
                    if ahead_x * dx + ahead_y * dy >= cone * STEP * squared.sqrt()
                        && self.is_clear(there, way)
                    {
                        self.sight.found.push(id);
                    }
                }
            }
        }
    }
}

impl Contender for PlainServer {
    fn tick(&mut self, workload: &Workload, checksum: &mut Checksum) {
        for &(id, to) in &workload.moves {
            if !self.land.is_solid(to) {
                self.put(id as usize, to);
            }
        }
        for id in self.players..self.places.len() {
            if self.walks[id].steps_left == 0 {
                self.set_off(id);
            }
            let Walk { step, steps_left, .. } = &mut self.walks[id];
            if *steps_left > 0 {
                *steps_left -= 1;
                let to = [self.places[id][0] + step[0], self.places[id][1] + step[1]];
                self.put(id, to);
            }
        }
        let cone = (FOV / 2.0).to_radians().cos();
        for player in 0..self.players {
            self.look_around(player, cone);
            let viewer = player as u64;
            self.sight.finish(player as u32, |fate, monster| match fate {
                Fate::Begins => checksum.add(Change::Spotted, monster.into(), viewer),
                Fate::Ends => checksum.add(Change::Lost, monster.into(), viewer),
                Fate::Lasts => {}
            });
            self.view.finish(player as u32, |fate, subject| match fate {
                Fate::Begins => checksum.add(Change::Appear, viewer, subject.into()),
                Fate::Ends => checksum.add(Change::Disappear, viewer, subject.into()),
                Fate::Lasts => checksum.add_update(viewer, subject.into(), self.places[subject as usize]),
            });
        }
        std::hint::black_box(&self.heights);
        checksum.end_tick();
    }
}
