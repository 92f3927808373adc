//! The places in a tile's cells that have a floor and headroom, and the steps between them.

use std::ops::Range;

use super::columns::{Columns, Fragment};
use super::tile::{SIDE, Tile, WAYS, beside, centre};
use crate::plane::{height_in, holds};

const NO_STEP: u32 = u32::MAX;
/// How often stairs are sampled over two cells.
const SAMPLES: u8 = 12;

/// One storey of one cell.
pub(super) struct Floor {
    pub cell: u32,
    /// Its lowest and its highest height, which differ on a slope.
    pub foot: f32,
    pub top: f32,
    /// The lowest that can be trodden on in the cell, as at the foot of a step. What is lower shows only through cracks.
    pub base: f32,
    ceiling: f32,
    steps: [u32; 4],
}

impl Floor {
    /// The floor that one steps onto in one of the `WAYS`. Each step has one that leads back.
    pub fn step(&self, way: usize) -> Option<usize> {
        (self.steps[way] != NO_STEP).then_some(self.steps[way] as usize)
    }

    pub fn neighbours(&self) -> impl Iterator<Item = usize> {
        (0..4).filter_map(|way| self.step(way))
    }
}

/// Adds the floors of a cell, from the lowest up.
fn stack(tile: &Tile, cell: usize, column: &[Fragment], floors: &mut Vec<Floor>) {
    let mut walkable = column.iter().filter(|it| tile.faces[it.face as usize].is_floor).peekable();
    let mut overhead = column.iter().peekable();
    while let Some(&Fragment { low, high: mut top, .. }) = walkable.next() {
        while let Some(next) = walkable.next_if(|next| next.low <= top) {
            top = top.max(next.high);
        }
        // Where there is a step within the cell, its upper side counts.
        if walkable.peek().is_some_and(|next| next.low <= top + tile.climb()) {
            continue;
        }
        // What is lower than a step is trodden on, and takes away from the headroom.
        let mut clutter = 0.0_f32;
        while let Some(underfoot) = overhead.next_if(|it| it.high <= top + tile.climb()) {
            clutter = clutter.max(underfoot.high - top);
        }
        let ceiling = overhead.peek().map_or(f32::INFINITY, |it| it.low);
        let foot = low.max(top - tile.agent.height / 2.0);
        if ceiling - foot - clutter >= tile.headroom() {
            floors.push(Floor { cell: cell as u32, foot, top, base: foot, ceiling, steps: [NO_STEP; 4] });
        }
    }
}

/// Whether two floors that are more than a step apart have lower steps between them, so far aside from their centres.
fn has_stairs(tile: &Tile, columns: &Columns, [from, to]: [&Floor; 2], way: usize, aside: f32) -> bool {
    let [x, y, _] = centre(from.cell as usize);
    let [x, y] = [x + aside * WAYS[way][1], y + aside * WAYS[way][0]];
    let lowest = from.foot.min(to.foot) - tile.flight();
    let mut last = from.top;
    for sample in 0..SAMPLES {
        let along = 2.0 * (f32::from(sample) + 0.5) / f32::from(SAMPLES) - 0.5;
        let place = [x + along * WAYS[way][0], y + along * WAYS[way][1], 0.0];
        let floor = if along < 0.5 { from } else { to };
        let mut height = f32::NEG_INFINITY;
        for fragment in columns.between(floor.cell as usize, lowest, floor.top) {
            let face = &tile.faces[fragment.face as usize];
            if face.is_floor && holds(&face.corners, place, 0.001) {
                height = height.max(height_in(face.corners, place));
            }
        }
        if height.is_infinite() {
            continue;
        }
        if (height - last).abs() > tile.climb() {
            return false;
        }
        last = height;
    }
    (to.top - last).abs() <= tile.climb()
}

fn can_step(tile: &Tile, columns: &Columns, pair @ [from, to]: [&Floor; 2], way: usize) -> bool {
    // A ceiling may slope as its floor does.
    let has_room =
        |one: &Floor, other: &Floor| one.ceiling + (one.top - one.foot) - other.foot >= tile.headroom();
    if !has_room(from, to) || !has_room(to, from) {
        return false;
    }
    let rise = (to.foot - from.top).max(from.foot - to.top);
    let has_stairs_at = |aside| has_stairs(tile, columns, pair, way, aside);
    rise <= tile.climb() || rise <= tile.flight() && [0.0, -0.49, 0.49].into_iter().any(has_stairs_at)
}

/// The foot of a step within a cell goes on into a cell that is at most two steps away.
fn lower_bases(tile: &Tile, floors: &mut [Floor]) {
    for _ in 0..2 {
        let bases = Vec::from_iter(floors.iter().map(|floor| floor.base));
        for floor in floors.iter_mut() {
            for way in 0..4 {
                if let Some(next) = floor.step(way) {
                    floor.base = floor.base.min(bases[next]).max(floor.foot - tile.flight());
                }
            }
        }
    }
}

/// In the order of their cells.
pub(super) fn find_floors(tile: &Tile, columns: &Columns) -> Vec<Floor> {
    let mut floors = Vec::with_capacity(SIDE * SIDE);
    let mut storeys: Vec<Range<usize>> = Vec::with_capacity(SIDE * SIDE);
    for cell in 0..SIDE * SIDE {
        let first = floors.len();
        stack(tile, cell, columns.of(cell), &mut floors);
        storeys.push(first..floors.len());
    }
    for (cell, ours) in storeys.iter().enumerate() {
        for way in [0, 1] {
            let Some(next) = beside(cell, way) else { continue };
            let mut theirs = storeys[next].clone();
            for from in ours.clone() {
                while !theirs.is_empty() && floors[theirs.start].top < floors[from].foot - tile.flight() {
                    theirs.start += 1;
                }
                // Floors are a headroom apart, so no more than two are near enough.
                let is_open = |&to: &usize| can_step(tile, columns, [&floors[from], &floors[to]], way);
                if let Some(to) = theirs.clone().take(2).find(is_open) {
                    floors[from].steps[way] = to as u32;
                    floors[to].steps[way + 2] = from as u32;
                    theirs.start = to + 1;
                }
            }
        }
    }
    lower_bases(tile, &mut floors);
    floors
}
