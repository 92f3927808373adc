//! Routes on a navmesh: straight if that can be; else A* over the polygons, and a string pulled tight through them.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::navmesh::{Link, Navmesh};
use crate::plane::{Place, between, share_along, side, squared};

/// A polygon, and a place on it.
pub(crate) type Spot = (u32, Place);

#[derive(Clone, Copy, Default)]
struct Node {
    /// The search that has last come here.
    search: u64,
    cost: f32,
    estimate: f32,
    /// Where it is entered, from which polygon, and by which of that one's links.
    entry: Place,
    previous: u32,
    link: u32,
    is_closed: bool,
}

#[derive(Default)]
struct Scratch {
    searches: u64,
    nodes: Vec<Node>,
    open: BinaryHeap<Reverse<u64>>,
    gates: Vec<Link>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// The place on a link by which the way from one place to another is shortest, or nearly.
#[inline]
fn crossing(&Link { left, right, .. }: &Link, from: Place, to: Place) -> Place {
    let [ours, theirs] = [from, to].map(|place| side(right, left, place).abs());
    let [start, end] = [from, to].map(|place| share_along(right, left, place));
    between(
        right,
        left,
        (start + (end - start) * ours / (ours + theirs).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0),
    )
}

impl Navmesh {
    pub fn is_straight(&self, (mut number, from): Spot, (goal, to): Spot) -> bool {
        for _ in 0..self.polygons.len() {
            if number == goal {
                return true;
            }
            let is_ahead = |link: &&Link| {
                side(from, to, link.left) >= 0.0
                    && side(from, to, link.right) <= 0.0
                    && side(link.right, link.left, to) < 0.0
            };
            match self.polygons[number as usize].links.iter().find(is_ahead) {
                Some(link) => number = link.to,
                None => return false,
            }
        }
        false
    }

    /// Adds the corners after the start. The two must be on one island.
    pub fn route(&self, start: Spot, goal: Spot, corners: &mut Vec<Place>) -> Option<()> {
        if !self.is_straight(start, goal) {
            SCRATCH.with_borrow_mut(|scratch| {
                self.find_gates(start, goal, scratch)?;
                pull_tight(start.1, &scratch.gates, corners);
                Some(())
            })?;
        }
        corners.extend((corners.last() != Some(&goal.1)).then_some(goal.1));
        Some(())
    }

    fn find_gates(
        &self,
        (start, from): Spot,
        (goal, to): Spot,
        Scratch { searches, nodes, open, gates }: &mut Scratch,
    ) -> Option<()> {
        *searches += 1;
        nodes.resize(nodes.len().max(self.polygons.len()), Node::default());
        nodes[start as usize] = Node { search: *searches, entry: from, ..Node::default() };
        open.clear();
        open.push(Reverse(start.into()));
        while let number = open.pop()?.0 as u32
            && number != goal
        {
            let Node { cost, entry, is_closed, .. } = nodes[number as usize];
            if is_closed {
                continue;
            }
            nodes[number as usize].is_closed = true;
            for (index, link) in (0..).zip(&self.polygons[number as usize].links) {
                let next = &mut nodes[link.to as usize];
                let is_seen = next.search == *searches;
                if is_seen && next.is_closed {
                    continue;
                }
                let at = crossing(link, entry, to);
                let cost = cost + squared(entry, at).sqrt();
                let estimate = cost + squared(at, to).sqrt();
                if !is_seen || estimate < next.estimate {
                    *next = Node {
                        search: *searches,
                        cost,
                        estimate,
                        entry: at,
                        previous: number,
                        link: index,
                        is_closed: false,
                    };
                    open.push(Reverse(u64::from(estimate.to_bits()) << 32 | u64::from(link.to)));
                }
            }
        }
        gates.clear();
        gates.push(Link { to: goal, left: to, right: to });
        let mut number = goal;
        while number != start {
            let Node { previous, link, .. } = nodes[number as usize];
            gates.push(self.polygons[previous as usize].links[link as usize]);
            number = previous;
        }
        gates.reverse();
        Some(())
    }
}

/// The funnel: from the latest corner, the view narrows from gate to gate, until one of its sides passes the other.
fn pull_tight(mut apex: Place, gates: &[Link], corners: &mut Vec<Place>) {
    let mut first = 0;
    'corners: while first < gates.len() {
        // The left side and the right one, each with the gate that it is from.
        let mut sides = [(apex, first); 2];
        for (index, gate) in gates.iter().enumerate().skip(first) {
            // A gate that it stands in narrows nothing.
            if index == first
                && index + 1 < gates.len()
                && side(gate.right, gate.left, apex) <= 0.0
                && (0.0..=1.0).contains(&share_along(gate.right, gate.left, apex))
            {
                first += 1;
                continue 'corners;
            }
            for (hand, end, sign) in [(0, gate.left, 1.0), (1, gate.right, -1.0)] {
                let [(ours, _), (other, at)] = [sides[hand], sides[1 - hand]];
                if sign * side(apex, ours, end) > 0.0 {
                    continue;
                }
                if sign * side(apex, other, end) < 0.0 {
                    corners.push(other);
                    (apex, first) = (other, at + 1);
                    continue 'corners;
                }
                sides[hand] = (end, index);
            }
        }
        return;
    }
}
