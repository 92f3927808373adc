//! Which floors are far enough from walls and ledges.
//!
//! Cells only say where to look: distances are taken to places on the triangles themselves. A gap that the agent barely
//! fits may hold no cell's centre with its full radius around, so the cells along the middle of any gap that is wide
//! enough are kept too. Those always form a chain.

use super::columns::Columns;
use super::floors::Floor;
use super::tile::{Tile, WAYS, beside, centre};
use crate::plane::{Corners, Place, between, nearest_on_edges, slice, squared, winding};

/// In radii: a gap that is this wide stays open. It is half way between what fits at all and what is promised.
const OPEN_GAP: f32 = 2.05;
/// In cells: how far the centre of one can be from a line that touches it.
const HALF_DIAGONAL: f32 = 0.71;
/// Twice the share of a cell that a face must cover to count as a slope there. Rounding gives an upright one a little.
const SLIVER: f32 = 0.02;

#[derive(Clone, Copy)]
pub(super) struct Clearance {
    /// From the cell's centre to the nearest wall or ledge, up to a cell more than the radius; and where that is.
    pub distance: f32,
    nearest: Option<Place>,
    pub is_in_gap: bool,
    pub is_kept: bool,
}

/// Of the places that have been offered, the best by each of three measures, where less is better.
#[derive(Default)]
struct Best([Option<(f32, Place)>; 3]);

impl Best {
    fn offer(&mut self, index: usize, measure: f32, place: Place) {
        if self.0[index].is_none_or(|(least, _)| measure < least) {
            self.0[index] = Some((measure, place));
        }
    }

    fn places(&self) -> Corners {
        self.0.iter().flatten().map(|&(_, place)| place).collect()
    }
}

/// What stops a step: places on its edge, and the height of its top.
struct Stop {
    places: Corners,
    top: f32,
}

/// What stands in the next cell: its nearest place, and those furthest to either side.
fn wall(tile: &Tile, columns: &Columns, floor: &Floor, next: usize, way: usize) -> Option<Stop> {
    let mut top = f32::NEG_INFINITY;
    let body = [floor.top + tile.climb(), floor.foot + tile.headroom()];
    let [x, y, _] = centre(floor.cell as usize);
    let across = WAYS[(way + 1) % 4];
    let mut best = Best::default();
    for fragment in columns.between(next, body[0], body[1]) {
        let piece = slice(&tile.faces[fragment.face as usize].within(next), 2, body);
        if piece.is_empty() {
            continue;
        }
        top = top.max(fragment.high);
        for (index, aside) in [0.0, -3.0, 3.0].into_iter().enumerate() {
            let from = [x + aside * across[0], y + aside * across[1], 0.0];
            let place = nearest_on_edges(&piece, from);
            best.offer(index, squared(place, from), place);
        }
    }
    top.is_finite().then(|| Stop { places: best.places(), top })
}

/// Where a floor ends within its cell, and how far a slope that is too steep reaches into that from the next.
fn ledge(tile: &Tile, columns: &Columns, floor: &Floor, next: usize, way: usize) -> Stop {
    let along = |way: usize, [x, y, _]: Place| x * WAYS[way % 4][0] + y * WAYS[way % 4][1];
    let cell = floor.cell as usize;
    let mut rim = Best::default();
    let mut slope = Best::default();
    for fragment in columns.between(cell, floor.foot - tile.climb(), floor.top + tile.climb()) {
        let face = &tile.faces[fragment.face as usize];
        if face.is_floor {
            for corner in face.within(cell) {
                // An edge that runs straight across gives both its ends.
                rim.offer(0, 0.01 * along(way + 1, corner) - along(way, corner), corner);
                rim.offer(1, 0.01 * along(way + 3, corner) - along(way, corner), corner);
            }
        } else if winding(&face.within(next)) > SLIVER {
            for corner in face.within(cell) {
                for (index, aside) in [0.0, -1.0, 1.0].into_iter().enumerate() {
                    slope.offer(index, along(way, corner) + aside * along(way + 1, corner), corner);
                }
            }
        }
    }
    let mut places = rim.places();
    if let [one, other] = places[..] {
        places.push(between(one, other, 0.5));
    }
    places.extend(slope.places());
    Stop { places, top: f32::INFINITY }
}

/// One for each floor.
pub(super) fn measure(tile: &Tile, columns: &Columns, floors: &[Floor]) -> Vec<Clearance> {
    let radius = tile.radius();
    let reach = (radius + 1.0).max(2.0);
    let open = Clearance { distance: reach, nearest: None, is_in_gap: false, is_kept: true };
    let mut clearances = vec![open; floors.len()];

    // What stops a step is felt only over steps, so never on another storey.
    let mut told_of = vec![usize::MAX; floors.len()];
    let mut waiting = Vec::new();
    for (first, floor) in floors.iter().enumerate() {
        for way in 0..4 {
            if floor.step(way).is_some() {
                continue;
            }
            let Some(next) = beside(floor.cell as usize, way) else { continue };
            let Stop { places, top } = wall(tile, columns, floor, next, way)
                .unwrap_or_else(|| ledge(tile, columns, floor, next, way));
            let stop = 4 * first + way;
            told_of[first] = stop;
            waiting.push(first);
            while let Some(number) = waiting.pop() {
                // The side of a flight of stairs is no wall for one who is on them.
                if top < floors[number].top + tile.climb() {
                    continue;
                }
                let here = centre(floors[number].cell as usize);
                let clearance = &mut clearances[number];
                let mut is_near = false;
                for &place in &places {
                    let distance = squared(here, place).sqrt();
                    is_near |= distance < reach;
                    if distance < clearance.distance {
                        clearance.distance = distance;
                        clearance.nearest = Some(place);
                        clearance.is_kept = distance >= radius;
                    }
                }
                if !is_near {
                    continue;
                }
                for next in floors[number].neighbours() {
                    if std::mem::replace(&mut told_of[next], stop) != stop {
                        waiting.push(next);
                    }
                }
            }
        }
    }
    keep_gaps(floors, radius, &mut clearances);
    clearances
}

/// The middle of a gap runs between two neighbours whose nearest walls are far apart.
fn keep_gaps(floors: &[Floor], radius: f32, clearances: &mut [Clearance]) {
    for (number, floor) in floors.iter().enumerate() {
        let Some(ours) = clearances[number].nearest else { continue };
        for next in floor.neighbours() {
            let Some(theirs) = clearances[next].nearest else { continue };
            let gap = squared(ours, theirs).sqrt();
            // The two places are not quite opposite, so the gap is a little narrower than it seems.
            let least = radius.max(gap / 2.0 - 0.25) - HALF_DIAGONAL;
            if gap >= OPEN_GAP * radius && clearances[number].distance >= least {
                clearances[number].is_in_gap = true;
                clearances[number].is_kept = true;
            }
        }
    }
}
