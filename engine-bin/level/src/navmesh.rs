//! Convex polygons to walk on, and which adjoin which.
//!
//! Two polygons are linked where their edges run along one another at about one height. That one rule joins the
//! polygons of a tile, the tiles, and the pieces that a wall leaves.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::error::{Error, Result};
use crate::plane::{Place, between, bounds, edges, share_along, side, squared, winding};

pub(crate) type Corners = SmallVec<[Place; 6]>;

/// A polygon as it is baked or read: its corners, and the triangles that give its heights.
pub(crate) type Outline = (Corners, Vec<[Place; 3]>);

/// The way into a neighbour. Its ends are on the left and the right of one who goes through.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub to: u32,
    pub left: Place,
    pub right: Place,
}

#[derive(Clone, Default)]
pub(crate) struct Polygon {
    /// Anticlockwise. One that has been cut up has none.
    pub corners: Corners,
    pub links: SmallVec<[Link; 4]>,
    /// How many links the polygons before it have, so that each link has a number.
    pub first_link: u32,
    /// Where its triangles start and end among the details.
    pub details: [u32; 2],
    /// The same for all that one can walk between.
    pub island: u32,
}

/// The polygons whose boxes touch each square.
#[derive(Clone, Default)]
struct Grid {
    origin: [f32; 2],
    per_unit: f32,
    size: [usize; 2],
    starts: Vec<u32>,
    polygons: Vec<u32>,
}

impl Grid {
    fn new(polygons: &[Polygon], slack: f32) -> Self {
        let [low, high] = bounds(polygons.iter().flat_map(|polygon| &polygon.corners));
        let extent = [0, 1].map(|axis| (high[axis] - low[axis]).max(slack));
        let squares = 8.0 * polygons.len() as f32;
        let per_unit = (squares / extent[0] / extent[1]).sqrt().min(squares / extent[0].max(extent[1]));
        let mut grid = Self {
            origin: [low[0], low[1]],
            per_unit,
            size: extent.map(|side| (side * per_unit) as usize + 1),
            ..Self::default()
        };
        let mut entries = Vec::new();
        for (number, polygon) in (0..).zip(polygons).filter(|(_, polygon)| !polygon.corners.is_empty()) {
            entries
                .extend(grid.squares(bounds(&polygon.corners), slack).map(|square| (square as u32, number)));
        }
        entries.sort_unstable();
        grid.starts = (0..=grid.size[0] * grid.size[1])
            .map(|square| entries.partition_point(|it| (it.0 as usize) < square) as u32)
            .collect();
        grid.polygons = entries.into_iter().map(|(_, polygon)| polygon).collect();
        grid
    }

    #[inline]
    fn index(&self, axis: usize, along: f32) -> usize {
        (((along - self.origin[axis]) * self.per_unit) as usize).min(self.size[axis] - 1)
    }

    fn squares(&self, [low, high]: [Place; 2], margin: f32) -> impl Iterator<Item = usize> + use<> {
        let [columns, rows] =
            [0, 1].map(|axis| self.index(axis, low[axis] - margin)..=self.index(axis, high[axis] + margin));
        let width = self.size[0];
        rows.flat_map(move |row| columns.clone().map(move |column| row * width + column))
    }

    #[inline]
    fn of(&self, square: usize) -> &[u32] {
        &self.polygons[self.starts[square] as usize..self.starts[square + 1] as usize]
    }
}

#[derive(Clone)]
pub(crate) struct Navmesh {
    pub polygons: Vec<Polygon>,
    /// How many links they have together.
    pub links: u32,
    details: Arc<[[Place; 3]]>,
    grid: Grid,
    /// The highest step.
    pub climb: f32,
    /// How far off a polygon a place may be and still count as on it: more than any rounding.
    pub slack: f32,
}

impl Navmesh {
    pub fn new(outlines: Vec<Outline>, climb: f32, agent_height: f32) -> Result<Self> {
        let (mut polygons, mut details) = (Vec::new(), Vec::new());
        for (mut corners, triangles) in
            outlines.into_iter().filter(|(corners, _)| corners.len() > 2 && winding(corners) != 0.0)
        {
            if winding(&corners) < 0.0 {
                corners.reverse();
            }
            let first = details.len();
            details.extend(triangles.into_iter().filter(|&[a, b, c]| side(a, b, c) != 0.0));
            if details.len() == first {
                details.extend(edges(&corners[1..]).take(corners.len() - 2).map(|[b, c]| [corners[0], b, c]));
            }
            polygons.push(Polygon {
                corners,
                details: [first as u32, details.len() as u32],
                ..Polygon::default()
            });
        }
        if polygons.is_empty() {
            return Err(Error::new("nothing is walkable"));
        }
        let size = bounds(polygons.iter().flat_map(|it| &it.corners))
            .as_flattened()
            .iter()
            .fold(0.0, |most, along| along.abs().max(most));
        let slack = (agent_height / 400.0).max(4.0 * f32::EPSILON * size);
        let mut navmesh =
            Self { polygons, links: 0, details: details.into(), grid: Grid::default(), climb, slack };
        navmesh.relink(0..navmesh.polygons.len() as u32);
        Ok(navmesh)
    }

    /// Brings all up to date after a change, which has touched only the links of these polygons.
    pub fn relink(&mut self, changed: impl IntoIterator<Item = u32>) {
        self.grid = Grid::new(&self.polygons, self.slack);
        for number in changed {
            let corners = &self.polygons[number as usize].corners;
            let mut links = SmallVec::new();
            for edge in edges(corners) {
                for to in self.near(bounds(&edge), 0.0).into_iter().filter(|&other| other != number) {
                    let theirs = edges(&self.polygons[to as usize].corners);
                    links.extend(
                        theirs.filter_map(|other| self.overlap(edge, other)).map(|[right, left]| Link {
                            to,
                            left,
                            right,
                        }),
                    );
                }
            }
            self.polygons[number as usize].links = links;
        }
        self.links = 0;
        for polygon in &mut self.polygons {
            (polygon.first_link, polygon.island) = (self.links, u32::MAX);
            self.links += polygon.links.len() as u32;
        }
        for first in 0..self.polygons.len() as u32 {
            let mut reached = SmallVec::<[u32; 32]>::from_slice(&[first]);
            while let Some(polygon) = reached.pop().map(|number| &mut self.polygons[number as usize]) {
                if polygon.island == u32::MAX {
                    polygon.island = first;
                    reached.extend(polygon.links.iter().map(|link| link.to));
                }
            }
        }
    }

    /// The part of an edge that another, of a polygon on its other side, shares with it.
    fn overlap(&self, [a, b]: [Place; 2], [c, d]: [Place; 2]) -> Option<[Place; 2]> {
        let (length, [start, end]) = (squared(a, b).sqrt(), [d, c].map(|corner| share_along(a, b, corner)));
        let ends = [
            if start <= 0.0 { a } else { between(a, b, start) },
            if end >= 1.0 { b } else { between(a, b, end) },
        ];
        let meets = |ours: Place| {
            let theirs = between(c, d, share_along(c, d, ours));
            squared(ours, theirs) <= self.slack * self.slack / 4.0
                && (ours[2] - theirs[2]).abs() <= self.climb + self.slack
        };
        ((end.min(1.0) - start.max(0.0)) * length > self.slack && ends.into_iter().all(meets)).then_some(ends)
    }

    /// In order, the polygons that may come within `margin` of a box.
    pub fn near(&self, area: [Place; 2], margin: f32) -> Vec<u32> {
        let mut numbers =
            Vec::from_iter(self.grid.squares(area, margin).flat_map(|square| self.grid.of(square)).copied());
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    #[inline]
    pub fn holds(&self, polygon: &Polygon, place: Place) -> bool {
        edges(&polygon.corners).all(|[a, b]| {
            let side = side(a, b, place);
            side >= 0.0 || side * side <= self.slack * self.slack * squared(a, b)
        })
    }

    /// A place in a polygon, at the height of its surface.
    pub fn on_surface(&self, polygon: &Polygon, place @ [x, y, _]: Place) -> Place {
        let mut best = (f32::NEG_INFINITY, polygon.corners[0][2]);
        for &[a, b, c] in &self.details[polygon.details[0] as usize..polygon.details[1] as usize] {
            let whole = side(a, b, c);
            let weights = [side(b, c, place), side(c, a, place), side(a, b, place)].map(|part| part / whole);
            let least = weights[0].min(weights[1]).min(weights[2]);
            if least > best.0 {
                let [u, v, w] = weights.map(|weight| weight.max(0.0));
                best = (least, a[2] + (v * (b[2] - a[2]) + w * (c[2] - a[2])) / (u + v + w));
            }
            if least >= 0.0 {
                break;
            }
        }
        [x, y, best.1]
    }

    /// Of the polygons over and under a place, the nearest; and the place on it.
    pub fn floor(&self, place @ [x, y, z]: Place) -> Option<(u32, Place)> {
        let square = self.grid.index(1, y) * self.grid.size[0] + self.grid.index(0, x);
        let holding = self
            .grid
            .of(square)
            .iter()
            .map(|&number| (number, &self.polygons[number as usize]))
            .filter(|(_, it)| self.holds(it, place));
        holding
            .map(|(number, polygon)| (number, self.on_surface(polygon, place)))
            .min_by_key(|(_, floor)| (floor[2] - z).abs().to_bits())
    }

    /// The place on a polygon that is nearest from above.
    pub fn nearest_on(&self, polygon: &Polygon, place: Place) -> Place {
        if self.holds(polygon, place) {
            return self.on_surface(polygon, place);
        }
        let feet =
            edges(&polygon.corners).map(|[a, b]| between(a, b, share_along(a, b, place).clamp(0.0, 1.0)));
        self.on_surface(polygon, feet.min_by_key(|&foot| squared(foot, place).to_bits()).unwrap_or(place))
    }
}
