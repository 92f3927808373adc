//! The shortest route on a navmesh: straight if that can be; else A* over the links, with a string pulled tight as it goes.
//!
//! Ways are compared by their tight length. One that chose a place on each link would pay for crossing a long link at
//! the wrong end, and lose to a way several times as long.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::funnel::{Bend, Funnel, Route, Ways};
use crate::navmesh::{Link, Spot};
use crate::plane::{Place, between, share_along, side};
use crate::walkable::Walkable;

/// A second way to a link is followed only if it saves this share of the route. Among pillars, countless ones save less.
const WORTH: f32 = 0.02;

/// A way as far as a link.
#[derive(Clone, Copy)]
struct Node {
    link: u32,
    funnel: Funnel,
    /// The polygons that the link leads out of and into.
    behind: u32,
    ahead: u32,
    /// The last bend on the way to the goal, were nothing else in the way.
    last: u32,
}

/// The best ways to a link. Which of them wins depends on where one goes from there, so each is followed.
#[derive(Clone, Copy, Default)]
struct Record {
    /// The search that has last come here.
    search: u64,
    /// To its left end, to its right end, and through it to the goal.
    lengths: [f32; 3],
    nodes: [u32; 3],
}

impl Record {
    /// Whether the way is kept, as the best for something.
    #[inline]
    fn offer(&mut self, node: u32, lengths: [f32; 3], slack: f32) -> bool {
        for (index, margin) in [WORTH * lengths[2], WORTH * lengths[2], slack].into_iter().enumerate() {
            if lengths[index] + margin < self.lengths[index] {
                self.lengths[index] = lengths[index];
                self.nodes[index] = node;
            }
        }
        self.nodes.contains(&node)
    }
}

#[derive(Default)]
struct Search {
    searches: u64,
    records: Vec<Record>,
    nodes: Vec<Node>,
    /// Each is an estimate of a whole route, and under it the number of a node.
    open: BinaryHeap<Reverse<u64>>,
    ways: Ways,
}

thread_local! {
    static SEARCH: RefCell<Search> = RefCell::default();
}

/// A place if it is beyond a link, or else its mirror image, to which the way through the link is as long.
#[inline]
fn beyond(&Link { left, right, .. }: &Link, place: Place) -> Place {
    if side(right, left, place) <= 0.0 {
        return place;
    }
    between(place, between(right, left, share_along(right, left, place)), 2.0)
}

impl Search {
    /// The most promising way that is still the best for something.
    fn next(&mut self) -> Option<Node> {
        loop {
            let number = self.open.pop()?.0 as u32;
            let node = self.nodes[number as usize];
            if self.records[node.link as usize].nodes.contains(&number) {
                return Some(node);
            }
        }
    }

    fn run(
        &mut self,
        walkable: Walkable,
        (start, from): Spot,
        (goal, to): Spot,
        longest: f32,
        route: &mut Route,
    ) -> Option<()> {
        let slack = walkable.navmesh.slack;
        self.searches += 1;
        self.records.resize(self.records.len().max(walkable.links() as usize), Record::default());
        self.nodes.clear();
        self.open.clear();
        let mut node = Node { link: 0, funnel: self.ways.start(from), behind: start, ahead: start, last: 0 };
        while node.ahead != goal {
            route.steps += 1;
            let polygon = walkable.polygon(node.ahead);
            for (number, link) in (polygon.first_link..).zip(&polygon.links) {
                let (funnel, behind) = match link.jump {
                    Some(jump) => {
                        (self.ways.jump(node.funnel, &walkable.navmesh.jumps[jump as usize]), link.to)
                    }
                    None if link.to == node.behind => continue,
                    None => (self.ways.advance(node.funnel, link, slack), node.ahead),
                };
                let record = &mut self.records[number as usize];
                if record.search != self.searches {
                    *record =
                        Record { search: self.searches, lengths: [f32::INFINITY; 3], nodes: [u32::MAX; 3] };
                }
                let Bend { length: estimate, previous: last, .. } = self.ways.reach(funnel, beyond(link, to));
                let [left, right] = funnel.map(|bend| self.ways.length(bend));
                if estimate <= longest
                    && record.offer(self.nodes.len() as u32, [left, right, estimate], slack)
                {
                    self.open.push(Reverse(u64::from(estimate.to_bits()) << 32 | self.nodes.len() as u64));
                    self.nodes.push(Node { link: number, funnel, behind, ahead: link.to, last });
                }
            }
            node = self.next()?;
        }
        self.ways.trace(node.last, route);
        Some(())
    }
}

/// Adds the corners between two spots, unless the way is longer than `longest`.
pub(crate) fn shortest(
    walkable: Walkable,
    start: Spot,
    goal: Spot,
    longest: f32,
    route: &mut Route,
) -> Option<()> {
    if walkable.is_straight(start, goal, |_, _| route.steps += 1) {
        return Some(());
    }
    SEARCH.with_borrow_mut(|search| search.run(walkable, start, goal, longest, route))
}
