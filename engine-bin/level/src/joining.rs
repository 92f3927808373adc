//! Links between the polygons of a navmesh, wherever their edges run along one another at about one height.

use crate::error::{Error, Result};
use crate::navmesh::{Link, Navmesh};
use crate::plane::{Place, between, bounds, edges, middle, share_along, shared, squared};

/// How many pairs of polygons may be looked at: a few for any navmesh, and some more for each polygon. Only a heap of
/// faces on one spot comes near it, which would take minutes to join.
const MOST_PAIRS: usize = 1_000_000;
const PAIRS_FOR_POLYGON: usize = 128;

/// The part of a shared edge that can be stepped over, from the polygon that it is of into one with the edge `theirs`.
fn passable(navmesh: &Navmesh, pair: [usize; 2], ours: [Place; 2], [c, d]: [Place; 2]) -> Option<[Place; 2]> {
    let climb = navmesh.build.max_climb + navmesh.slack;
    if navmesh.build.is_baked {
        // Baked polygons keep away from a step that is too high, so these either adjoin or are a storey apart.
        let [one, other] = pair.map(|number| navmesh.surfaces[number].under(middle(&ours))[2]);
        return ((one - other).abs() <= climb.midpoint(navmesh.build.agent_height)).then_some(ours);
    }
    let rises = ours.map(|end| between(c, d, share_along(c, d, end))[2] - end[2]);
    let lowest = rises[0].min(rises[1]);
    let highest = rises[0].max(rises[1]);
    if navmesh.tiles[pair[0]] != navmesh.tiles[pair[1]] {
        // Two tiles round one floor each in its own way. Detour joins them all along if they come this near anywhere.
        return (lowest <= 2.0 * climb && highest >= -2.0 * climb).then_some(ours);
    }
    if lowest >= -climb && highest <= climb {
        return Some(ours);
    }
    if lowest > climb || highest < -climb {
        return None;
    }
    let share_at = |rise: f32| ((rise - rises[0]) / (rises[1] - rises[0])).clamp(0.0, 1.0);
    let part = rises.map(|rise| between(ours[0], ours[1], share_at(rise.clamp(-climb, climb))));
    (squared(part[0], part[1]) > navmesh.slack * navmesh.slack).then_some(part)
}

/// Links are made in pairs, so each has one that leads back.
pub(crate) fn join_edges(navmesh: &mut Navmesh) -> Result<()> {
    let slack = navmesh.slack;
    let gap = navmesh.build.agent_height.max(2.0 * navmesh.build.max_climb) + 2.0 * slack;
    let mut boxes = Vec::from_iter(navmesh.polygons.iter().map(|polygon| bounds(&polygon.corners)));
    for ([low, high], surface) in boxes.iter_mut().zip(&navmesh.surfaces) {
        *low = [low[0] - slack, low[1] - slack, surface.heights[0]];
        *high = [high[0] + slack, high[1] + slack, surface.heights[1] + gap];
    }
    let mut pairs_left = MOST_PAIRS + PAIRS_FOR_POLYGON * boxes.len();
    for (one, &[low, high]) in boxes.iter().enumerate() {
        let corners = navmesh.polygons[one].corners.clone();
        for other in navmesh.grid.near([low, high], 0.0).into_iter().map(|other| other as usize) {
            if other <= one
                || (0..3).any(|axis| boxes[other][0][axis] > high[axis] || boxes[other][1][axis] < low[axis])
            {
                continue;
            }
            if pairs_left == 0 {
                let [x, y, z] = middle(&corners);
                return Err(Error::new(format_args!(
                    "too many faces lie on one another near [{x:.1}, {y:.1}], at a height of {z:.1}; remove the copies"
                )));
            }
            pairs_left -= 1;
            let other_corners = navmesh.polygons[other].corners.clone();
            for edge in edges(&corners) {
                for theirs in edges(&other_corners) {
                    let Some(ours) = shared(edge, theirs, slack) else { continue };
                    let Some([a, b]) = passable(navmesh, [one, other], ours, theirs) else { continue };
                    for (from, to, ends) in [(one, other, [b, a]), (other, one, [a, b])] {
                        let [left, right] = ends.map(|end| navmesh.surfaces[from].under(end));
                        navmesh.polygons[from].links.push(Link { to: to as u32, left, right, jump: None });
                    }
                }
            }
        }
    }
    Ok(())
}
