//! Rings with fewer corners, by Douglas and Peucker's method. No shortcut passes over a corner of another stretch, so rings
//! stay apart and no gap closes.

use super::rings::Corner;
use crate::plane::{Place, bounds, nearest_on_line, share_along, squared};

/// In cells: the least that is left between two stretches.
const MARGIN: f32 = 0.04;

/// Some corners of one ring. The numbers go on past its last corner.
#[derive(Clone, Copy)]
struct Stretch {
    ring: usize,
    first: usize,
    last: usize,
}

fn distance(line: [Place; 2], place: Place) -> f32 {
    squared(nearest_on_line(line, place), place).sqrt()
}

/// Whether any corner that is not of a stretch is within `width` of its shortcut.
fn is_crowded(rings: &[Vec<Corner>], stretch: Stretch, line: [Place; 2], width: f32) -> bool {
    let [low, high] = bounds(&line);
    for (number, ring) in rings.iter().enumerate() {
        for (index, &Corner { place, .. }) in ring.iter().enumerate() {
            if (0..2).any(|axis| place[axis] < low[axis] - width || place[axis] > high[axis] + width) {
                continue;
            }
            let own = stretch.first..=stretch.last;
            let is_own =
                number == stretch.ring && (own.contains(&index) || own.contains(&(index + ring.len())));
            let share = share_along(line[0], line[1], place);
            if !is_own && 0.0 < share && share < 1.0 && distance(line, place) <= width {
                return true;
            }
        }
    }
    false
}

/// The corner at which a stretch has to be parted, unless one line will do for it.
fn parting(rings: &[Vec<Corner>], stretch: Stretch) -> Option<usize> {
    let ring = &rings[stretch.ring];
    let line = [stretch.first, stretch.last].map(|index| ring[index % ring.len()].place);
    let mut worst = None;
    let mut worst_excess = 0.0;
    let mut width = 0.0_f32;
    for index in stretch.first + 1..stretch.last {
        let corner = ring[index % ring.len()];
        let off = distance(line, corner.place);
        width = width.max(off);
        if off / corner.leeway > worst_excess {
            worst_excess = off / corner.leeway;
            worst = Some(index);
        }
    }
    let worst = worst?;
    (worst_excess > 1.0 || is_crowded(rings, stretch, line, width + MARGIN)).then_some(worst)
}

/// The corners that stay in any case, in order.
fn anchors(ring: &[Corner]) -> Vec<usize> {
    let anchors = Vec::from_iter((0..ring.len()).filter(|&index| ring[index].leeway == 0.0));
    if !anchors.is_empty() {
        return anchors;
    }
    let furthest_from =
        |from: usize| (0..ring.len()).max_by_key(|&it| squared(ring[from].place, ring[it].place).to_bits());
    let one = furthest_from(0).unwrap_or(0);
    let other = furthest_from(one).unwrap_or(0);
    vec![one.min(other), one.max(other)]
}

pub(super) fn straighten(rings: &[Vec<Corner>]) -> Vec<Vec<Place>> {
    let mut straightened = Vec::new();
    for (number, ring) in rings.iter().enumerate() {
        let mut ends = anchors(ring);
        ends.push(ends[0] + ring.len());
        let stretch = |first, last| Stretch { ring: number, first, last };
        let mut waiting = Vec::from_iter(ends.windows(2).rev().map(|pair| stretch(pair[0], pair[1])));
        let mut places = Vec::new();
        while let Some(next) = waiting.pop() {
            match parting(rings, next) {
                Some(index) => waiting.extend([stretch(index, next.last), stretch(next.first, index)]),
                None => places.push(ring[next.first % ring.len()].place),
            }
        }
        if places.len() < 3 {
            places = ring.iter().map(|corner| corner.place).collect();
        }
        straightened.push(places);
    }
    straightened
}
