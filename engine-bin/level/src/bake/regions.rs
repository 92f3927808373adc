//! Regions: floors that steps connect within a rectangle, of which none is over another. So each can be drawn flat.

use std::ops::Range;

use super::clearance::Clearance;
use super::floors::Floor;
use super::tile::{BORDER, SIDE, TILE, column_and_row};

/// Columns and rows.
type Rectangle = [Range<usize>; 2];

pub(super) struct Region {
    pub floors: Vec<usize>,
    /// The floors within two steps of those, over which its polygons may reach.
    pub fringe: Vec<usize>,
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

/// The fringe of some floors, and whether any two of them all are in one cell. `taken` is left as it was: empty.
fn fringe(floors: &[Floor], members: &[usize], taken: &mut [Option<u32>]) -> (Vec<usize>, bool) {
    let mut overlaps = false;
    let mut take = |number: usize| {
        let owner = &mut taken[floors[number].cell as usize];
        let was_free = owner.is_none();
        overlaps |= *owner.get_or_insert(number as u32) != number as u32;
        was_free
    };
    for &number in members {
        take(number);
    }
    let mut ring_around = |inner: &[usize]| {
        let mut ring = Vec::new();
        for &number in inner {
            for next in floors[number].neighbours() {
                if take(next) {
                    ring.push(next);
                }
            }
        }
        ring
    };
    let mut fringe = ring_around(members);
    fringe.extend(ring_around(&fringe));
    for &number in members.iter().chain(&fringe) {
        taken[floors[number].cell as usize] = None;
    }
    (fringe, overlaps)
}

/// Floors that wind over themselves are halved until they do not, which keeps the borders between regions straight.
pub(super) fn find_regions(floors: &[Floor], clearances: &[Clearance]) -> Vec<Region> {
    let mut regions = Vec::new();
    let whole = [BORDER..BORDER + TILE, BORDER..BORDER + TILE];
    let mut waiting = vec![(whole, Vec::from_iter(0..floors.len()))];
    let mut is_free = vec![false; floors.len()];
    let mut taken = vec![None; SIDE * SIDE];
    while let Some((rectangle, candidates)) = waiting.pop() {
        for &number in &candidates {
            is_free[number] = clearances[number].is_kept && holds(&rectangle, &floors[number]);
        }
        for first in candidates {
            if !std::mem::take(&mut is_free[first]) {
                continue;
            }
            let mut members = vec![first];
            let mut done = 0;
            while let Some(&number) = members.get(done) {
                done += 1;
                for next in floors[number].neighbours() {
                    if std::mem::take(&mut is_free[next]) {
                        members.push(next);
                    }
                }
            }
            let (fringe, overlaps) = fringe(floors, &members, &mut taken);
            if overlaps && members.len() > 1 {
                waiting.extend(halves(&rectangle).map(|half| (half, members.clone())));
            } else {
                regions.push(Region { floors: members, fringe, rectangle: rectangle.clone() });
            }
        }
    }
    regions
}
