//! Cutting walls and shut doors out of a navmesh.

use std::collections::BTreeMap;
use std::ops::Range;

use ninegrid::RouteQuery;
use rustc_hash::FxHashMap;

use crate::grid::Grid;
use crate::islands::{crossings, parted};
use crate::navmesh::{Link, Navmesh, Polygon, Spot};
use crate::plane::{Corners, Place, bounds, clip, edges, holds, middle, shared, split, winding};
use crate::walkable::{Carving, Walkable};

/// A hole is wider than its wall by so many slacks, so that no route grazes the wall.
const CLEARANCE: f32 = 10.0;

/// The low and the high corner of a box in which nobody's feet may be.
pub(crate) type Hole = [Place; 2];

/// One for each wall, and no wider.
pub(crate) fn holes(query: &RouteQuery) -> impl Iterator<Item = Hole> {
    let walls = query.walls.iter().zip(query.wall_heights);
    walls.map(|(&[x0, y0, x1, y1], &[low, high])| [[x0, y0, low], [x1, y1, high]])
}

fn has_area(corners: &Corners) -> bool {
    corners.len() > 2 && winding(corners) > 0.0
}

fn overlap([low, high]: [Place; 2], hole: Hole) -> bool {
    (0..2).all(|axis| low[axis] < hole[1][axis] && hole[0][axis] < high[axis])
}

/// Whether a hole is at the height of the floor, somewhere in that part of a polygon which is under or over it.
fn is_on_storey(navmesh: &Navmesh, polygon: &Polygon, hole: Hole) -> bool {
    let mut inside = clip(&polygon.corners, hole);
    if !has_area(&inside) {
        return false;
    }
    inside.push(middle(&inside));
    for place in &mut inside {
        *place = navmesh.on_surface(polygon, *place);
    }
    let [[.., lowest], [.., highest]] = bounds(&inside);
    lowest <= hole[1][2] && highest >= hole[0][2]
}

/// The convex pieces that are left of a polygon around some holes.
fn cut(corners: Corners, holes: &[Hole], pieces: &mut Vec<Corners>) {
    let mut waiting = vec![(corners, holes.to_vec())];
    while let Some((corners, mut holes)) = waiting.pop() {
        let area = bounds(&corners);
        holes.retain(|&hole| overlap(area, hole) && has_area(&clip(&corners, hole)));
        if holes.is_empty() {
            pieces.push(corners);
            continue;
        }
        // Halving the longer side keeps the pieces stout. Long strips have many links, which make searches slow.
        let long = usize::from(area[1][1] - area[0][1] > area[1][0] - area[0][0]);
        let centre = middle(&area)[long];
        let [low, high] = holes.swap_remove(
            (0..holes.len())
                .min_by_key(|&it| (middle(&holes[it])[long] - centre).abs().to_bits())
                .unwrap_or(0),
        );
        let mut inside = corners;
        for axis in [long, 1 - long] {
            let [before, rest] = split(&inside, axis, low[axis]);
            let [within, after] = split(&rest, axis, high[axis]);
            waiting.extend([before, after].into_iter().filter(has_area).map(|part| (part, holes.clone())));
            inside = within;
        }
    }
}

/// Whether a line in space meets a hole.
pub(crate) fn bars(hole: Hole, line: [Place; 2]) -> bool {
    if !overlap(bounds(&line), hole) {
        return false;
    }
    let [[.., lowest], [.., highest]] = bounds(&clip(&line, hole));
    lowest <= highest && lowest <= hole[1][2] && highest >= hole[0][2]
}

/// A carving while it is made.
struct Carver<'a> {
    navmesh: &'a Navmesh,
    carving: Carving,
    /// For each polygon that is cut up, the numbers of its pieces.
    pieces_of: BTreeMap<u32, Range<u32>>,
}

impl Carver<'_> {
    fn polygon(&self, number: u32) -> &Polygon {
        Walkable { navmesh: self.navmesh, carving: Some(&self.carving) }.polygon(number)
    }

    fn polygon_mut(&mut self, number: u32) -> &mut Polygon {
        match self.navmesh.polygons.get(number as usize) {
            Some(whole) => self.carving.changed.entry(number).or_insert_with(|| whole.clone().into()),
            None => &mut self.carving.pieces[number as usize - self.navmesh.polygons.len()],
        }
    }

    /// A polygon's pieces, or itself if it is whole.
    fn parts(&self, whole: u32) -> Range<u32> {
        self.pieces_of.get(&whole).cloned().unwrap_or(whole..whole + 1)
    }

    fn cut_up(&mut self, number: u32, holes: &[Hole]) {
        let whole = &self.navmesh.polygons[number as usize];
        let mut pieces = Vec::new();
        cut(whole.corners.clone(), holes, &mut pieces);
        let first = (self.navmesh.polygons.len() + self.carving.pieces.len()) as u32;
        self.pieces_of.insert(number, first..first + pieces.len() as u32);
        let blank = Polygon { whole: number, cost: whole.cost, ..Polygon::default() };
        self.carving.pieces.extend(pieces.into_iter().map(|corners| Polygon { corners, ..blank.clone() }));
        self.carving.changed.insert(number, blank.into());
    }

    /// Links two polygons both ways, where the second has an edge along a part of the first's.
    fn join(&mut self, one: u32, part: [Place; 2], other: u32) {
        let slack = self.navmesh.slack;
        let found = edges(&self.polygon(other).corners).find_map(|theirs| shared(part, theirs, slack));
        let Some([a, b]) = found else { return };
        for (from, to, ends) in [(one, other, [b, a]), (other, one, [a, b])] {
            let [left, right] = ends.map(|end| self.navmesh.on_surface(self.polygon(from), end));
            self.polygon_mut(from).links.push(Link { to, left, right, jump: None });
        }
    }

    /// Gives the pieces of a polygon their share of its links, and links to one another.
    fn relink(&mut self, whole: u32) {
        let navmesh = self.navmesh;
        let first_piece = navmesh.polygons.len() as u32;
        let doorways = navmesh.polygons[whole as usize].links.iter().filter(|link| link.jump.is_none());
        for link in doorways.clone() {
            self.polygon_mut(link.to).links.retain(|back| back.to != whole);
        }
        for piece in self.parts(whole) {
            let corners = self.polygon(piece).corners.clone();
            let near = self.carving.grid.near(bounds(&corners), 0.0);
            for edge in edges(&corners) {
                for other in near.iter().map(|index| first_piece + index) {
                    if other > piece && self.polygon(other).whole == whole {
                        self.join(piece, edge, other);
                    }
                }
                for link in doorways.clone() {
                    // Of two that are both cut up, the first joins them.
                    let is_done = link.to < whole && self.pieces_of.contains_key(&link.to);
                    if !is_done && let Some(part) = shared(edge, [link.left, link.right], navmesh.slack) {
                        for other in self.parts(link.to) {
                            self.join(piece, part, other);
                        }
                    }
                }
            }
        }
    }

    /// The polygons at the ends of a jump, unless a wall bars it. If they have changed, so does its link.
    fn reroute(&mut self, number: u32, holes: &[Hole]) -> Option<[u32; 2]> {
        let jump = &self.navmesh.jumps[number as usize];
        let part_at = |(whole, place): Spot| match self.pieces_of.get(&whole) {
            None => Some(whole),
            Some(pieces) => {
                pieces.clone().find(|&it| holds(&self.polygon(it).corners, place, self.navmesh.slack))
            }
        };
        let mut ends = part_at(jump.from).zip(part_at(jump.to)).map(<[u32; 2]>::from);
        if holes.iter().any(|&hole| bars(hole, [jump.from.1, jump.to.1])) {
            ends = None;
        }
        if ends != Some([jump.from.0, jump.to.0]) {
            self.polygon_mut(jump.from.0).links.retain(|link| link.jump != Some(number));
            if let Some([from, to]) = ends {
                let link = Link { to, left: jump.from.1, right: jump.from.1, jump: Some(number) };
                self.polygon_mut(from).links.push(link);
            }
        }
        ends
    }
}

impl Carving {
    pub fn new(navmesh: &Navmesh, walls: impl Iterator<Item = Hole>) -> Self {
        let margin = CLEARANCE * navmesh.slack;
        let widened = |[low, high]: Hole| {
            [[low[0] - margin, low[1] - margin, low[2]], [high[0] + margin, high[1] + margin, high[2]]]
        };
        let holes = Vec::from_iter(walls.map(widened));
        let mut holes_in = BTreeMap::<u32, Vec<Hole>>::new();
        for &hole in &holes {
            for number in navmesh.grid.near(hole, 0.0) {
                if is_on_storey(navmesh, &navmesh.polygons[number as usize], hole) {
                    holes_in.entry(number).or_default().push(hole);
                }
            }
        }

        let carving = Self {
            pieces: Vec::new(),
            grid: Grid::new(&[], navmesh.slack, 1.0),
            changed: FxHashMap::default(),
            links: navmesh.links,
            parted: Vec::new(),
            crossings: Vec::new(),
        };
        let mut carver = Carver { navmesh, carving, pieces_of: BTreeMap::new() };
        for (&number, holes) in &holes_in {
            carver.cut_up(number, holes);
        }
        let boxes = Vec::from_iter(carver.carving.pieces.iter().map(|piece| bounds(&piece.corners)));
        carver.carving.grid = Grid::new(&boxes, navmesh.slack, 2.0);
        for &number in holes_in.keys() {
            carver.relink(number);
        }
        let mut jumps = Vec::new();
        for (number, jump) in (0..).zip(&navmesh.jumps) {
            if let Some(ends) = carver.reroute(number, &holes) {
                jumps.push((jump, ends));
            }
        }

        let mut carving = carver.carving;
        carving.pieces.shrink_to_fit();
        for polygon in carving.pieces.iter_mut().chain(carving.changed.values_mut().map(Box::as_mut)) {
            polygon.first_link = carving.links;
            carving.links += polygon.links.len() as u32;
        }
        carving.parted = carving.find_parted(navmesh);
        let walkable = Walkable { navmesh, carving: Some(&carving) };
        carving.crossings = crossings(jumps.into_iter(), |number| walkable.island(number));
        carving
    }

    fn find_parted(&self, navmesh: &Navmesh) -> Vec<[u32; 2]> {
        let walkable = Walkable { navmesh, carving: Some(self) };
        let pieces = (navmesh.polygons.len() as u32..).take(self.pieces.len());
        let mut seeds = Vec::from_iter(self.changed.keys().copied().chain(pieces));
        seeds.retain(|&number| !walkable.polygon(number).corners.is_empty());
        seeds.sort_unstable_by_key(|&number| (walkable.island(number), number));
        let mut all = Vec::new();
        for seeds in seeds.chunk_by(|&a, &b| walkable.island(a) == walkable.island(b)) {
            all.extend(parted(walkable, seeds));
        }
        all.sort_unstable();
        all.shrink_to_fit();
        all
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        (self.pieces.len() + self.changed.len()) * size_of::<Polygon>()
            + self.grid.bytes()
            + size_of_val(&self.parted[..])
            + size_of_val(&self.crossings[..])
    }
}
