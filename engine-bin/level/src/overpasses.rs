//! Extra corners for a route that passes over or under a door of another storey.
//!
//! The engine checks the straight line between two corners against the doors. Where the floor rises or falls between them,
//! that line may cut through a door that the walker never meets.

use ninegrid::RouteQuery;

use crate::carving::{Hole, bars, holes};
use crate::funnel::Route;
use crate::plane::{Place, between, clip, share_along, squared};
use crate::walkable::Walkable;

/// Adds the places on the floor where a stretch comes to the area of a hole, and where it leaves one.
fn add_crossings(walkable: Walkable, [from, to]: [Place; 2], holes: &[Hole], route: &mut Route) {
    let margin = walkable.navmesh.slack;
    let mut shares = Vec::new();
    for &[[x0, y0, _], [x1, y1, _]] in holes {
        let area = [[x0 - margin, y0 - margin, 0.0], [x1 + margin, y1 + margin, 0.0]];
        shares.extend(clip(&[from, to], area).iter().map(|&place| share_along(from, to, place)));
    }
    let length = squared(from, to).sqrt();
    shares.retain(|share| (margin..length - margin).contains(&(share * length)));
    shares.sort_by(f32::total_cmp);
    shares.dedup_by(|next, last| (*next - *last) * length < margin);

    // Short strides keep to the storey.
    let stride = walkable.navmesh.build.agent_height / 4.0 / length;
    let mut here = from;
    let mut done = 0.0;
    for share in shares {
        while done < share {
            done = share.min(done + stride.max(1e-4));
            let [x, y, _] = between(from, to, done);
            here = walkable.floor([x, y, here[2]]).map_or([x, y, here[2]], |(_, floor)| floor);
            route.steps += 1;
        }
        route.corners.push(here);
    }
}

pub(crate) fn mark_overpasses(walkable: Walkable, query: &RouteQuery, route: &mut Route) {
    let holes = Vec::from_iter(holes(query).filter(|[low, high]| low[2].is_finite() || high[2].is_finite()));
    if holes.is_empty() {
        return;
    }
    let landings = std::mem::take(&mut route.landings);
    let mut last = query.from;
    for (number, corner) in std::mem::take(&mut route.corners).into_iter().enumerate() {
        if landings.contains(&number) {
            route.landings.push(route.corners.len());
        } else if holes.iter().any(|&hole| bars(hole, [last, corner])) {
            add_crossings(walkable, [last, corner], &holes, route);
        }
        route.corners.push(corner);
        last = corner;
    }
}
