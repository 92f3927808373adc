//! Routes on a navmesh: straight if that can be; else A* over the links, with a string pulled tight as it goes.
//!
//! Ways are compared by their tight length. One that chose a place on each link would pay for crossing a long link at
//! the wrong end, and lose to a way several times as long.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ninegrid::RouteQuery;

use crate::navmesh::{Link, Navmesh};
use crate::plane::{Place, between, share_along, side, squared};

/// A second way to a link is followed only if it saves this share of the route. Among pillars, countless ones save less.
const WORTH: f32 = 0.02;

/// A polygon, and a place on it.
pub(crate) type Spot = (u32, Place);

#[derive(Clone, Copy)]
struct Bend {
    place: Place,
    /// The length of the way to it, and the bend before it, which has a lower number.
    length: f32,
    previous: u32,
}

/// The bends at the left and the right end of a link. The ways to them part somewhere, and enclose all ways through it.
type Funnel = [u32; 2];

/// The tight ways from the start, which is the first bend, as a tree.
#[derive(Default)]
struct Ways(Vec<Bend>);

impl Ways {
    /// A place beyond a funnel's link, as the next bend of the shortest way through.
    #[inline]
    fn reach(&self, mut funnel: Funnel, place: Place) -> Bend {
        let previous = loop {
            let hand = usize::from(funnel[1] > funnel[0]);
            let bend = self.0[funnel[hand] as usize];
            if funnel[0] == funnel[1]
                || [1.0, -1.0][hand] * side(self.0[bend.previous as usize].place, bend.place, place) > 0.0
            {
                break funnel[hand];
            }
            funnel[hand] = bend.previous;
        };
        let last = self.0[previous as usize];
        Bend { place, length: last.length + squared(last.place, place).sqrt(), previous }
    }

    #[inline]
    fn advance(&mut self, funnel: Funnel, &Link { left, right, .. }: &Link, slack: f32) -> Funnel {
        // A link that the start stands in narrows nothing.
        let start = self.0[0].place;
        if funnel == [0; 2]
            && side(right, left, start) <= 0.0
            && (0.0..=1.0).contains(&share_along(right, left, start))
        {
            return funnel;
        }
        [(funnel[0], left), (funnel[1], right)].map(|(bend, end)| {
            // So short a step would have no direction to turn from.
            if squared(self.0[bend as usize].place, end) <= slack * slack {
                return bend;
            }
            self.0.push(self.reach(funnel, end));
            self.0.len() as u32 - 1
        })
    }
}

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
                (self.lengths[index], self.nodes[index]) = (lengths[index], node);
            }
        }
        self.nodes.contains(&node)
    }
}

#[derive(Default)]
struct Scratch {
    searches: u64,
    records: Vec<Record>,
    nodes: Vec<Node>,
    open: BinaryHeap<Reverse<u64>>,
    ways: Ways,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// A place if it is beyond a link, or else its mirror image, to which the way through the link is as long.
#[inline]
fn beyond(&Link { left, right, .. }: &Link, place: Place) -> Place {
    if side(right, left, place) <= 0.0 {
        return place;
    }
    between(place, between(right, left, share_along(right, left, place)), 2.0)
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
    pub fn route(&self, start: Spot, goal: Spot, query: &RouteQuery, corners: &mut Vec<Place>) -> Option<()> {
        if !self.is_straight(start, goal) {
            SCRATCH.with_borrow_mut(|scratch| {
                let last_bend = self.find_last_bend(start, goal, query.longest, scratch);
                query.charge(scratch.ways.0.len() as u32);
                let first = corners.len();
                let mut number = last_bend?;
                while number != 0 {
                    let bend = scratch.ways.0[number as usize];
                    corners.push(bend.place);
                    number = bend.previous;
                }
                corners[first..].reverse();
                Some(())
            })?;
        }
        corners.extend((corners.last() != Some(&goal.1)).then_some(goal.1));
        Some(())
    }

    fn find_last_bend(
        &self,
        (start, from): Spot,
        (goal, to): Spot,
        longest: f32,
        Scratch { searches, records, nodes, open, ways }: &mut Scratch,
    ) -> Option<u32> {
        *searches += 1;
        records.resize(records.len().max(self.links as usize), Record::default());
        nodes.clear();
        open.clear();
        ways.0.clear();
        ways.0.push(Bend { place: from, length: 0.0, previous: 0 });
        let mut node = Node { link: 0, funnel: [0; 2], behind: start, ahead: start, last: 0 };
        while node.ahead != goal {
            let polygon = &self.polygons[node.ahead as usize];
            for (number, link) in (polygon.first_link..).zip(&polygon.links) {
                if link.to == node.behind {
                    continue;
                }
                let record = &mut records[number as usize];
                if record.search != *searches {
                    *record = Record { search: *searches, lengths: [f32::INFINITY; 3], nodes: [u32::MAX; 3] };
                }
                let funnel = ways.advance(node.funnel, link, self.slack);
                let Bend { length: estimate, previous: last, .. } = ways.reach(funnel, beyond(link, to));
                let [left, right] = funnel.map(|bend| ways.0[bend as usize].length);
                if estimate <= longest
                    && record.offer(nodes.len() as u32, [left, right, estimate], self.slack)
                {
                    open.push(Reverse(u64::from(estimate.to_bits()) << 32 | nodes.len() as u64));
                    nodes.push(Node { link: number, funnel, behind: node.ahead, ahead: link.to, last });
                }
            }
            let is_best =
                |number: &u32| records[nodes[*number as usize].link as usize].nodes.contains(number);
            node = nodes[std::iter::from_fn(|| Some(open.pop()?.0 as u32)).find(is_best)? as usize];
        }
        Some(node.last)
    }
}
