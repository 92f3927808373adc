//! The cheapest route on a navmesh whose areas differ in cost.
//!
//! A cheapest way bends where the cost changes, so it is no tight string. This A* chooses a place on each link to learn
//! which polygons to cross, and the string is then pulled through those.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::funnel::{Route, Ways};
use crate::navmesh::{Link, Spot};
use crate::plane::{Place, apart_in_space, between, side, squared};
use crate::walkable::Walkable;

/// A way as far as a place in a polygon.
#[derive(Clone, Copy)]
struct Node<'a> {
    spot: Spot,
    cost: f32,
    /// The node before it, the link from there, and that link's number.
    came_by: Option<(usize, &'a Link, u32)>,
}

/// The place on a link that is nearest to the line between two places.
fn crossing(&Link { left, right, .. }: &Link, from: Place, to: Place) -> Place {
    let [to_left, to_right] = [left, right].map(|end| side(from, to, end));
    if to_left > 0.0 && to_right < 0.0 {
        return between(left, right, to_left / (to_left - to_right));
    }
    let by_way_of = |end: Place| squared(from, end).sqrt() + squared(end, to).sqrt();
    if by_way_of(left) <= by_way_of(right) { left } else { right }
}

fn straight_cost(walkable: Walkable, start: Spot, goal: Spot, route: &mut Route) -> Option<f32> {
    let mut cost = 0.0;
    let mut here = start.1;
    let is_straight = walkable.is_straight(start, goal, |polygon, link| {
        let next = crossing(link, start.1, goal.1);
        cost += polygon.cost * squared(here, next).sqrt();
        here = next;
        route.steps += 1;
    });
    is_straight.then(|| cost + walkable.polygon(goal.0).cost * squared(here, goal.1).sqrt())
}

/// The links of the cheapest way, from the last to the first, if that costs under `most`.
fn corridor<'a>(
    walkable: Walkable<'a>,
    start: Spot,
    (goal, to): Spot,
    most: f32,
    route: &mut Route,
) -> Option<Vec<&'a Link>> {
    let navmesh = walkable.navmesh;
    let mut nodes = vec![Node { spot: start, cost: 0.0, came_by: None }];
    let mut open = BinaryHeap::from([Reverse((0, 0))]);
    // For each link, its cheapest estimate; or none once a way has gone on from it.
    let mut estimates = FxHashMap::<u32, Option<f32>>::default();
    let mut number = loop {
        let Reverse((_, number)) = open.pop()?;
        let Node { spot: (within, here), cost, came_by } = nodes[number];
        if within == goal && came_by.is_some() {
            break number;
        }
        if came_by.is_some_and(|(.., link)| estimates.insert(link, None) == Some(None)) {
            continue;
        }
        route.steps += 1;
        let polygon = walkable.polygon(within);
        for (link_number, link) in (polygon.first_link..).zip(&polygon.links) {
            let mut place = crossing(link, here, to);
            let mut cost = cost + polygon.cost * squared(here, place).sqrt();
            if let Some(jump) = link.jump.map(|jump| &navmesh.jumps[jump as usize]) {
                cost += jump.cost * apart_in_space(place, jump.to.1);
                place = jump.to.1;
            }
            let rate = if link.to == goal { walkable.polygon(goal).cost } else { navmesh.costs[0] };
            let estimate = cost + rate * squared(place, to).sqrt();
            let best = estimates.entry(link_number).or_insert(Some(most));
            if best.is_some_and(|best| estimate < best) {
                *best = Some(estimate);
                open.push(Reverse((estimate.to_bits(), nodes.len())));
                nodes.push(Node { spot: (link.to, place), cost, came_by: Some((number, link, link_number)) });
            }
        }
    };
    let mut links = Vec::new();
    while let Some((previous, link, _)) = nodes[number].came_by {
        links.push(link);
        number = previous;
    }
    Some(links)
}

/// Adds the corners between two spots. It gives up on a way that costs more than any of the length `longest` could.
pub(crate) fn cheapest(
    walkable: Walkable,
    start: Spot,
    goal: Spot,
    longest: f32,
    route: &mut Route,
) -> Option<()> {
    let navmesh = walkable.navmesh;
    let straight = straight_cost(walkable, start, goal, route);
    // A way round has to save more than rounding.
    let most = straight.map_or(longest * navmesh.costs[1], |cost| 0.999 * cost);
    let Some(links) = corridor(walkable, start, goal, most, route) else {
        return straight.map(|_| ());
    };
    let mut ways = Ways::default();
    let mut funnel = ways.start(start.1);
    for link in links.into_iter().rev() {
        funnel = match link.jump {
            Some(jump) => ways.jump(funnel, &navmesh.jumps[jump as usize]),
            None => ways.advance(funnel, link, navmesh.slack),
        };
    }
    ways.trace(ways.reach(funnel, goal.1).previous, route);
    Some(())
}
