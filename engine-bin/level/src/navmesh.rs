//! Convex polygons to walk on, and the links between them. A navmesh never changes once it is made.

use smallvec::SmallVec;

use crate::grid::Grid;
use crate::plan::{Build, OffMeshLink};
use crate::plane::{Corners, Place, apart_in_space, holds, nearest_on_edges, squared, winding};
use crate::surface::Surface;

/// A polygon, and a place on it.
pub(crate) type Spot = (u32, Place);

/// The island that a one-way jump leaves, and the one that it lands on.
pub(crate) type Crossing = [u32; 2];

/// The way into a neighbour. Its ends are on the left and the right of one who goes through.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub to: u32,
    pub left: Place,
    pub right: Place,
    /// Which of the navmesh's jumps it is, if any. Both its ends are then where that starts.
    pub jump: Option<u32>,
}

/// An off-mesh link in one direction, with its ends on the navmesh.
pub(crate) struct Jump {
    pub from: Spot,
    pub to: Spot,
    pub is_two_way: bool,
    pub cost: f32,
}

#[derive(Clone, Default)]
pub(crate) struct Polygon {
    /// Anticlockwise. One that a wall has cut up has none.
    pub corners: Corners,
    pub links: SmallVec<[Link; 4]>,
    /// How many links the polygons before it have, so that each link has a number.
    pub first_link: u32,
    /// Its own number; or, for a piece that a wall has left, that of the whole.
    pub whole: u32,
    pub cost: f32,
}

pub(crate) struct Navmesh {
    pub polygons: Vec<Polygon>,
    /// For each polygon: its heights, Detour's tile that it is from, and its island.
    pub surfaces: Vec<Surface>,
    pub tiles: Vec<u32>,
    pub islands: Vec<u32>,
    pub crossings: Vec<Crossing>,
    /// How many links the polygons have together.
    pub links: u32,
    pub jumps: Vec<Jump>,
    pub off_mesh_links: Vec<OffMeshLink>,
    pub grid: Grid,
    pub build: Build,
    /// The lowest and the highest cost of any polygon or jump.
    pub costs: [f32; 2],
    /// How far off a polygon a place may be and still count as on it: more than any rounding.
    pub slack: f32,
}

/// Turns the corners anticlockwise, and says whether they have an area.
pub(crate) fn orient(corners: &mut [Place]) -> bool {
    if corners.len() < 3 || winding(corners) == 0.0 {
        return false;
    }
    if winding(corners) < 0.0 {
        corners.reverse();
    }
    true
}

impl Navmesh {
    /// Where the ends of an off-mesh link are on the polygons, if both are near enough to one.
    pub fn moorings(&self, link: &OffMeshLink) -> Option<[Spot; 2]> {
        let radius = link.radius + self.slack;
        let rise = self.build.max_climb + self.build.agent_height / 2.0;
        let moor = |end: Place| {
            let near = self.grid.near([end; 2], radius).into_iter();
            near.map(|number| (number, self.nearest_on(&self.polygons[number as usize], end)))
                .filter(|&(_, place)| {
                    squared(place, end) <= radius * radius && (place[2] - end[2]).abs() <= rise
                })
                .min_by_key(|&(_, place)| apart_in_space(place, end).to_bits())
        };
        Some([moor(link.ends[0])?, moor(link.ends[1])?])
    }

    /// Whether there is a link back for this one.
    pub fn is_two_way(&self, link: &Link) -> bool {
        link.jump.is_none_or(|jump| self.jumps[jump as usize].is_two_way)
    }

    /// A place in a polygon, at the height of its floor.
    #[inline]
    pub fn on_surface(&self, polygon: &Polygon, place: Place) -> Place {
        self.surfaces[polygon.whole as usize].under(place)
    }

    /// The place on a polygon that is nearest from above.
    pub fn nearest_on(&self, polygon: &Polygon, place: Place) -> Place {
        let is_over = holds(&polygon.corners, place, self.slack);
        self.on_surface(polygon, if is_over { place } else { nearest_on_edges(&polygon.corners, place) })
    }
}
