//! Triangles and a navmesh, as the engine's ground.

use std::fmt;
use std::sync::Arc;

use ninegrid::{Ground, MapDef, RouteQuery, Up};
use parking_lot::Mutex;

use crate::bake::{Agent, bake};
use crate::error::Result;
use crate::fingerprint::Fingerprint;
use crate::mesh::Mesh;
use crate::navmesh::Navmesh;
use crate::plane::{MOST, Place, apart_in_space, bounds, squared};
use crate::rays::Solid;
use crate::search::Spot;

/// How many carved navmeshes are kept, and how many polygons they may have together.
const MOST_CARVINGS: usize = 256;
const MOST_CARVED_POLYGONS: usize = 1 << 20;
/// In agents' heights: how far a walker that is off the navmesh looks for it.
const SNAP_WITHIN: [f32; 2] = [1.0, 8.0];

/// Walls, and the navmesh without them.
type Carving = (Vec<[f32; 4]>, Arc<Navmesh>);

/// A 3D level. Any number of maps, in any number of engines, can share one.
pub struct Level {
    solid: Option<Solid>,
    navmesh: Navmesh,
    agent_height: f32,
    bounds: [Place; 2],
    fingerprint: Fingerprint,
    /// A cache, the latest last.
    carvings: Mutex<Vec<Carving>>,
}

impl Level {
    /// Bakes a navmesh for an agent. `progress` is told how many tiles are done, and how many there are.
    ///
    /// # Errors
    /// If nothing is walkable; for a bad number in `agent`; if the level is over 6,000 agent heights tall, or is
    /// wider than both 8,192 agent radii and 819 agent heights.
    pub fn bake(mesh: Mesh, agent: Agent, progress: impl FnMut(usize, usize)) -> Result<Arc<Self>> {
        let navmesh = bake(&mesh, agent, progress)?;
        let mut fingerprint = mesh.fingerprint;
        fingerprint.add(&[agent.radius, agent.height, agent.max_climb, agent.max_slope]);
        Ok(Self::new(Some(mesh), navmesh, agent.height, fingerprint))
    }

    /// Takes the navmesh from a tile set as RecastDemo saves it. Off-mesh links and the costs of areas are left out.
    /// Without a mesh, a line of sight is clear only where one could walk along it.
    ///
    /// # Errors
    /// If it is damaged, of another sort, or has nothing walkable.
    pub fn from_detour(tile_set: &[u8], mesh: Option<Mesh>) -> Result<Arc<Self>> {
        let (navmesh, agent_height) = crate::detour::read(tile_set)?;
        let mut fingerprint = mesh.as_ref().map(|mesh| mesh.fingerprint).unwrap_or_default();
        for polygon in &navmesh.polygons {
            fingerprint.add(polygon.corners.as_flattened());
        }
        Ok(Self::new(mesh, navmesh, agent_height, fingerprint))
    }

    fn new(mesh: Option<Mesh>, navmesh: Navmesh, agent_height: f32, fingerprint: Fingerprint) -> Arc<Self> {
        let corners = mesh.iter().flat_map(|mesh| mesh.triangles.as_flattened());
        let bounds = bounds(corners.chain(navmesh.polygons.iter().flat_map(|polygon| &polygon.corners)));
        Arc::new(Self {
            solid: mesh.map(Solid::new),
            navmesh,
            agent_height,
            bounds,
            fingerprint,
            carvings: Mutex::default(),
        })
    }

    /// A map that covers the level, with the level as its ground. Set its `eye_height` if your units are not metres.
    pub fn map(self: &Arc<Self>) -> MapDef {
        let [low, high] = self.bounds;
        let origin = [0, 1].map(|axis| (low[axis].floor() - 1.0).max(-MOST));
        MapDef::new([0, 1].map(|axis| (high[axis].ceil() + 1.0).min(MOST) - origin[axis]))
            .origin(origin)
            .ground(self.clone())
    }

    /// The corners of each polygon of the navmesh.
    pub fn polygons(&self) -> impl Iterator<Item = &[[f32; 3]]> {
        self.navmesh.polygons.iter().map(|polygon| &polygon.corners[..])
    }

    fn around(&self, walls: &[[f32; 4]]) -> Arc<Navmesh> {
        let mut carvings = self.carvings.lock();
        let carving = match carvings.iter().rposition(|(theirs, _)| theirs == walls) {
            Some(index) => carvings.remove(index),
            None => (walls.into(), Arc::new(self.navmesh.carved(walls))),
        };
        if carvings.len() >= (MOST_CARVED_POLYGONS / self.navmesh.polygons.len()).clamp(2, MOST_CARVINGS) {
            carvings.remove(0);
        }
        Arc::clone(&carvings.push_mut(carving).1)
    }

    /// The nearest place on the navmesh within a radius, of those that will do.
    fn nearest(
        navmesh: &Navmesh,
        to: Place,
        radius: f32,
        island: Option<u32>,
        will_do: impl Fn(Place) -> bool,
    ) -> Option<Spot> {
        let polygons = navmesh
            .near([to; 2], radius)
            .into_iter()
            .map(|number| (number, &navmesh.polygons[number as usize]));
        let joined = polygons.filter(|(_, polygon)| island.is_none_or(|island| island == polygon.island));
        let mut spots =
            Vec::from_iter(joined.map(|(number, polygon)| (number, navmesh.nearest_on(polygon, to))));
        spots.retain(|&(_, place)| apart_in_space(place, to) <= radius);
        spots.sort_by_key(|&(_, place)| apart_in_space(place, to).to_bits());
        spots.into_iter().find(|&(_, place)| will_do(place))
    }

    /// Where one who stands at a place is on the navmesh, or would step onto it.
    fn footing(&self, navmesh: &Navmesh, place: Place) -> Option<Spot> {
        let raised = |[x, y, z]: Place| [x, y, z + self.agent_height / 2.0];
        let is_open = |to| self.solid.as_ref().is_none_or(|solid| solid.is_clear(raised(place), raised(to)));
        let underfoot =
            navmesh.floor(place).filter(|(_, floor)| (floor[2] - place[2]).abs() <= self.agent_height / 2.0);
        underfoot.or_else(|| {
            SNAP_WITHIN
                .iter()
                .find_map(|heights| Self::nearest(navmesh, place, heights * self.agent_height, None, is_open))
        })
    }
}

impl Ground for Level {
    fn fingerprint(&self) -> u64 {
        self.fingerprint.0
    }

    fn height(&self, [x, y]: [f32; 2], near: f32) -> Option<f32> {
        self.navmesh.floor([x, y, near]).map(|(_, floor)| floor[2])
    }

    fn is_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        if let Some(solid) = &self.solid {
            return solid.is_clear(from, to);
        }
        // The ends are at the height of eyes.
        let [from, to] =
            [from, to].map(|[x, y, z]| self.footing(&self.navmesh, [x, y, z - 0.6 * self.agent_height]));
        from.zip(to).is_some_and(|(from, to)| self.navmesh.is_straight(from, to))
    }

    fn route(&self, query: &RouteQuery) -> Option<Vec<[f32; 3]>> {
        let carved = (!query.walls.is_empty()).then(|| self.around(query.walls));
        let navmesh = carved.as_deref().unwrap_or(&self.navmesh);
        let start = self.footing(navmesh, query.from)?;
        let island = navmesh.polygons[start.0 as usize].island;
        let is_there = |&(number, floor): &Spot| {
            navmesh.polygons[number as usize].island == island && query.will_do(floor)
        };
        let goal = navmesh.floor(query.to).filter(is_there);
        let goal = goal.or_else(|| {
            Self::nearest(navmesh, query.to, query.reach, Some(island), |end| query.will_do(end))
        })?;
        let is_astray = squared(start.1, query.from) > 0.0
            || (start.1[2] - query.from[2]).abs() > self.agent_height / 2.0;
        let mut corners = Vec::from_iter(is_astray.then_some(start.1));
        navmesh.route(start, goal, query, &mut corners)?;
        Some(corners)
    }

    fn blocker(&self, from: [f32; 3], to: [f32; 3]) -> Option<String> {
        let Some(solid) = &self.solid else { return Some("the edge of the navmesh".into()) };
        let (triangle, [x, y, z]) = solid.first_hit(from, to)?;
        Some(format!("{}, at [{x:.1}, {y:.1}] and a height of {z:.1},", solid.mesh.describe(triangle)))
    }

    fn up(&self) -> Option<Up> {
        Some(Up::Z)
    }
}

impl fmt::Debug for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Level({} polygons within {:?})", self.navmesh.polygons.len(), self.bounds)
    }
}
