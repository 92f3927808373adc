//! Regions: floors that steps connect within a rectangle, of which none is over another. So each can be drawn flat.

use std::ops::Range;

use super::clearance::Clearance;
use super::floors::Floor;
use super::tile::{BORDER, SIDE, TILE, column_and_row};

/// Columns and rows.
type Rectangle = [Range<usize>; 2];

pub(super) struct Region {
    pub floors: Vec<usize>,
    rectangle: Rectangle,
}

fn holds(rectangle: &Rectangle, floor: &Floor) -> bool {
    let [column, row] = column_and_row(floor.cell as usize);
    rectangle[0].contains(&column) && rectangle[1].contains(&row)
}

impl Region {
    pub fn surrounds(&self, floor: &Floor) -> bool {
        holds(&self.rectangle, floor)
    }
}

fn halves(rectangle: &Rectangle) -> [Rectangle; 2] {
    let long = usize::from(rectangle[1].len() > rectangle[0].len());
    let middle = rectangle[long].start + rectangle[long].len() / 2;
    let mut halves = [rectangle.clone(), rectangle.clone()];
    halves[0][long].end = middle;
    halves[1][long].start = middle;
    halves
}

/// Floors that wind over themselves are halved until they do not, which keeps the borders between regions straight.
pub(super) fn find_regions(floors: &[Floor], clearances: &[Clearance]) -> Vec<Region> {
    let mut regions = Vec::new();
    let whole = [BORDER..BORDER + TILE, BORDER..BORDER + TILE];
    let mut waiting = vec![(whole, Vec::from_iter(0..floors.len()))];
    let mut is_free = vec![false; floors.len()];
    // For each cell, the flood that has last come there.
    let mut flooded = vec![0; SIDE * SIDE];
    let mut flood = 0;
    while let Some((rectangle, candidates)) = waiting.pop() {
        for &number in &candidates {
            is_free[number] = clearances[number].is_kept && holds(&rectangle, &floors[number]);
        }
        for first in candidates {
            if !std::mem::take(&mut is_free[first]) {
                continue;
            }
            flood += 1;
            let mut members = vec![first];
            let mut overlaps = false;
            let mut done = 0;
            while let Some(&number) = members.get(done) {
                done += 1;
                overlaps |= std::mem::replace(&mut flooded[floors[number].cell as usize], flood) == flood;
                for next in (0..4).filter_map(|way| floors[number].step(way)) {
                    if std::mem::take(&mut is_free[next]) {
                        members.push(next);
                    }
                }
            }
            if overlaps {
                waiting.extend(halves(&rectangle).map(|half| (half, members.clone())));
            } else {
                regions.push(Region { floors: members, rectangle: rectangle.clone() });
            }
        }
    }
    regions
}
