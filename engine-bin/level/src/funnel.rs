//! Strings pulled tight through a row of links, many at once.

use crate::navmesh::{Jump, Link};
use crate::plane::{Place, apart_in_space, share_along, side, squared};

/// The corners of a route after its start.
#[derive(Default)]
pub(crate) struct Route {
    pub corners: Vec<Place>,
    /// The numbers of the corners that are got to by an off-mesh link.
    pub landings: Vec<usize>,
    /// What finding it took, in polygons that were looked at.
    pub steps: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Bend {
    pub place: Place,
    /// The length of the way to it, and the bend before it, which has a lower number.
    pub length: f32,
    pub previous: u32,
    /// Whether a way sets off from here in any direction: it is the start, or the end of a jump.
    is_source: bool,
}

/// The bends at the left and the right end of a link. The ways to them part somewhere, and enclose all ways through it.
pub(crate) type Funnel = [u32; 2];

/// The tight ways from the start, which is the first bend, as a tree.
#[derive(Default)]
pub(crate) struct Ways(Vec<Bend>);

impl Ways {
    pub fn start(&mut self, place: Place) -> Funnel {
        self.0.clear();
        [self.add(Bend { place, length: 0.0, previous: 0, is_source: true }); 2]
    }

    #[inline]
    fn add(&mut self, bend: Bend) -> u32 {
        self.0.push(bend);
        self.0.len() as u32 - 1
    }

    #[inline]
    pub fn length(&self, bend: u32) -> f32 {
        self.0[bend as usize].length
    }

    /// A place beyond a funnel's link, as the next bend of the shortest way through.
    #[inline]
    pub fn reach(&self, mut funnel: Funnel, place: Place) -> Bend {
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
        Bend { place, length: last.length + squared(last.place, place).sqrt(), previous, is_source: false }
    }

    /// The funnel beyond a link that is walked through.
    #[inline]
    pub fn advance(&mut self, funnel: Funnel, &Link { left, right, .. }: &Link, slack: f32) -> Funnel {
        // A link that one sets off in narrows nothing.
        let Bend { place: source, is_source, .. } = self.0[funnel[0] as usize];
        if is_source
            && funnel[0] == funnel[1]
            && side(right, left, source) <= 0.0
            && (0.0..=1.0).contains(&share_along(right, left, source))
        {
            return funnel;
        }
        [(funnel[0], left), (funnel[1], right)].map(|(bend, end)| {
            // So short a step would have no direction to turn from.
            if squared(self.0[bend as usize].place, end) <= slack * slack {
                return bend;
            }
            self.add(self.reach(funnel, end))
        })
    }

    /// The funnel at the end of a jump.
    pub fn jump(&mut self, funnel: Funnel, &Jump { from: (_, from), to: (_, to), .. }: &Jump) -> Funnel {
        let previous = self.add(self.reach(funnel, from));
        let length = self.length(previous) + apart_in_space(from, to);
        [self.add(Bend { place: to, length, previous, is_source: true }); 2]
    }

    /// Adds the bends after the start, up to `last`.
    pub fn trace(&self, last: u32, route: &mut Route) {
        let mut bends = Vec::new();
        let mut number = last;
        while number != 0 {
            number = bends.push_mut(self.0[number as usize]).previous;
        }
        for bend in bends.iter().rev() {
            if bend.is_source {
                route.landings.push(route.corners.len());
            }
            route.corners.push(bend.place);
        }
    }
}
