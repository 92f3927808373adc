//! A question for a route: where on the navmesh it starts and ends, and which search answers it.

use ninegrid::RouteQuery;

use crate::funnel::Route;
use crate::navmesh::Spot;
use crate::overpasses::mark_overpasses;
use crate::plane::{Place, apart_in_space, squared};
use crate::priced::cheapest;
use crate::rays::Solid;
use crate::search::shortest;
use crate::walkable::Walkable;

/// In agents' heights: how far a walker that is off the navmesh looks for it.
const SNAP_WITHIN: [f32; 2] = [1.0, 8.0];

/// The nearest place within a radius, of those that will do. Only the polygons that are wanted are looked at.
fn nearest(
    walkable: Walkable,
    to: Place,
    radius: f32,
    is_wanted: impl Fn(u32) -> bool,
    will_do: impl Fn(Place) -> bool,
    steps: &mut u32,
) -> Option<Spot> {
    let mut spots = Vec::new();
    for number in walkable.near(to, radius) {
        if is_wanted(number) {
            *steps += 1;
            let place = walkable.navmesh.nearest_on(walkable.polygon(number), to);
            if apart_in_space(place, to) <= radius {
                spots.push((number, place));
            }
        }
    }
    spots.sort_by_key(|&(_, place)| apart_in_space(place, to).to_bits());
    spots.into_iter().find(|&(_, place)| will_do(place))
}

/// Where one who stands at a place is on the navmesh, or would step onto it.
pub(crate) fn footing(
    walkable: Walkable,
    solid: Option<&Solid>,
    place: Place,
    steps: &mut u32,
) -> Option<Spot> {
    let height = walkable.navmesh.build.agent_height;
    if let Some(spot) = walkable.floor(place)
        && (spot.1[2] - place[2]).abs() <= height / 2.0
    {
        return Some(spot);
    }
    let raised = |[x, y, z]: Place| [x, y, z + height / 2.0];
    let is_open = |to| solid.is_none_or(|solid| solid.is_clear(raised(place), raised(to)));
    SNAP_WITHIN
        .iter()
        .find_map(|heights| nearest(walkable, place, heights * height, |_| true, is_open, steps))
}

/// Fills in the route, if there is one. Its steps are counted either way.
pub(crate) fn find(
    walkable: Walkable,
    solid: Option<&Solid>,
    query: &RouteQuery,
    route: &mut Route,
) -> Option<()> {
    let navmesh = walkable.navmesh;
    // One that has been knocked into a wall sees no floor, and leaves by the nearest.
    let start = footing(walkable, solid, query.from, &mut route.steps)
        .or_else(|| footing(walkable, None, query.from, &mut route.steps))?;
    let islands = walkable.islands_from(start.0);
    let can_get_to = |number| islands.binary_search(&walkable.island(number)).is_ok();
    let goal = match walkable.floor(query.to) {
        Some(spot) if can_get_to(spot.0) && query.will_do(spot.1) => spot,
        _ => {
            nearest(walkable, query.to, query.reach, can_get_to, |end| query.will_do(end), &mut route.steps)?
        }
    };
    if squared(start.1, query.from) > 0.0
        || (start.1[2] - query.from[2]).abs() > navmesh.build.agent_height / 2.0
    {
        route.corners.push(start.1);
    }
    if navmesh.costs[0] == navmesh.costs[1] {
        shortest(walkable, start, goal, query.longest, route)?;
    } else {
        cheapest(walkable, start, goal, query.longest, route)?;
    }
    if route.corners.last() != Some(&goal.1) {
        route.corners.push(goal.1);
    }
    mark_overpasses(walkable, query, route);
    Some(())
}
