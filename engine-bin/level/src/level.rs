//! Triangles and a navmesh, as the engine's ground.

use std::fmt;
use std::sync::Arc;

use ninegrid::{Ground, MapDef, RouteQuery, Up};

use crate::agent::Agent;
use crate::bake::bake;
use crate::carvings::Carvings;
use crate::detour::Filter;
use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::funnel::Route;
use crate::mesh::Mesh;
use crate::navmesh::Navmesh;
use crate::plan::{Build, Outline, Plan};
use crate::plane::{MOST, Place, bounds, normal};
use crate::rays::Solid;
use crate::routing::{find, footing};
use crate::walkable::Walkable;

/// A 3D level. Any number of maps, in any number of engines, can share one.
pub struct Level {
    pub(crate) solid: Option<Solid>,
    pub(crate) navmesh: Navmesh,
    bounds: [Place; 2],
    pub(crate) fingerprint: Fingerprint,
    carvings: Carvings,
}

/// Each face that is not upright, whichever way it faces: exporters differ in that.
pub(crate) fn faces_as_navmesh(faces: &Mesh, agent: Agent) -> Result<Navmesh> {
    let mut outlines = Vec::new();
    for triangle in faces.distinct_triangles() {
        let [x, y, z] = normal(triangle);
        if 100.0 * z.abs() > x.abs().max(y.abs()) {
            outlines.push(Outline::new(triangle[..].into(), Vec::new()));
        }
    }
    let build = Build { agent_height: agent.height, max_climb: agent.max_climb, is_baked: false };
    Navmesh::new(Plan { outlines, off_mesh_links: Vec::new(), build }, || {
        Error::new("nothing is walkable: all faces are upright; is `up` the right axis?")
    })
}

impl Level {
    /// Bakes a navmesh for an agent. `progress` is told how many tiles are done, and how many there are.
    ///
    /// The triangles are sorted into cells of half a radius, so a steep bank that is narrower than that counts as a step,
    /// and a crack of up to a whole radius may be walked over. In a gap that barely fits, walkers keep only about half a
    /// radius from the walls. A radius of under a tenth of the height gets coarser cells on a level that is over 1,000
    /// radii across, and one of under a fiftieth always does; gaps then need two more cells.
    ///
    /// # Errors
    /// If nothing is walkable; for a bad number in `agent`; if the level is over 6,000 agent heights tall, or is
    /// wider than both 8,192 agent radii and 819 agent heights; and for a heap of large faces that would take long.
    pub fn bake(mesh: Mesh, agent: Agent, progress: impl FnMut(usize, usize)) -> Result<Arc<Self>> {
        let navmesh = bake(&mesh, agent, progress)?;
        let mut fingerprint = mesh.fingerprint;
        fingerprint.add(&[agent.radius, agent.height, agent.max_climb, agent.max_slope]);
        Ok(Self::new(Some(mesh), navmesh, fingerprint))
    }

    /// Takes the navmesh from a tile set as RecastDemo or KBEngine saves it, with its off-mesh links and without its
    /// disabled polygons. Without a mesh, a line of sight is clear only where one could walk along it.
    ///
    /// # Errors
    /// If it is damaged, of another sort, or has nothing walkable.
    pub fn from_detour(tile_set: &[u8], mesh: Option<Mesh>) -> Result<Arc<Self>> {
        Self::from_detour_with(tile_set, mesh, &Filter::default())
    }

    /// Like [`from_detour`](Self::from_detour), with the costs of areas and the flags to leave out.
    ///
    /// # Errors
    /// Those of [`from_detour`](Self::from_detour), and for a bad number in `filter`.
    pub fn from_detour_with(tile_set: &[u8], mesh: Option<Mesh>, filter: &Filter) -> Result<Arc<Self>> {
        let mut fingerprint = mesh.as_ref().map(|mesh| mesh.fingerprint).unwrap_or_default();
        let plan = crate::detour::read(tile_set, filter, &mut fingerprint)?;
        let navmesh = Navmesh::new(plan, || {
            Error::new("nothing is walkable: each polygon has no flags, or one of exclude_flags")
        })?;
        Ok(Self::new(mesh, navmesh, fingerprint))
    }

    /// Takes a navmesh that was exported as a mesh, and walks its faces as they are. Of the agent, only the height and
    /// the highest step count. Without `mesh`, a line of sight is clear only where one could walk along it.
    ///
    /// # Errors
    /// If all faces are upright, or thousands lie on one another; and for a bad number in `agent`.
    pub fn from_faces(faces: &Mesh, mesh: Option<Mesh>, agent: Agent) -> Result<Arc<Self>> {
        agent.check()?;
        let mut fingerprint = mesh.as_ref().map(|mesh| mesh.fingerprint).unwrap_or_default();
        fingerprint.add(&[agent.height, agent.max_climb]);
        fingerprint.add(faces.triangles.as_flattened().as_flattened());
        Ok(Self::new(mesh, faces_as_navmesh(faces, agent)?, fingerprint))
    }

    pub(crate) fn new(mesh: Option<Mesh>, navmesh: Navmesh, fingerprint: Fingerprint) -> Arc<Self> {
        let corners = mesh.iter().flat_map(|mesh| mesh.triangles.as_flattened());
        let bounds = bounds(corners.chain(navmesh.polygons.iter().flat_map(|polygon| &polygon.corners)));
        Arc::new(Self {
            solid: mesh.map(Solid::new),
            navmesh,
            bounds,
            fingerprint,
            carvings: Carvings::default(),
        })
    }

    /// A map that covers the level, with the level as its ground. If your units are not metres, set its
    /// `units_per_metre`, and bake for an [`Agent`] in your units.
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
}

impl Ground for Level {
    fn fingerprint(&self) -> u64 {
        self.fingerprint.0
    }

    fn height(&self, [x, y]: [f32; 2], near: f32) -> Option<f32> {
        Walkable::without_walls(&self.navmesh).floor([x, y, near]).map(|(_, floor)| floor[2])
    }

    fn is_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        if let Some(solid) = &self.solid {
            return solid.is_clear(from, to);
        }
        let walkable = Walkable::without_walls(&self.navmesh);
        // The ends are at the height of eyes.
        let drop = 0.6 * self.navmesh.build.agent_height;
        match [from, to].map(|[x, y, z]| footing(walkable, None, [x, y, z - drop], &mut 0)) {
            [Some(from), Some(to)] => walkable.is_straight(from, to, |_, _| {}),
            _ => false,
        }
    }

    fn route(&self, query: &RouteQuery) -> Option<Vec<[f32; 3]>> {
        let carving = self.carvings.around(&self.navmesh, query);
        let walkable = Walkable { navmesh: &self.navmesh, carving: carving.as_deref() };
        let mut route = Route { steps: 1, ..Route::default() };
        let found = find(walkable, self.solid.as_ref(), query, &mut route);
        query.charge(route.steps);
        found?;
        for &corner in &route.landings {
            query.link(corner);
        }
        Some(route.corners)
    }

    fn blocker(&self, from: [f32; 3], to: [f32; 3]) -> Option<String> {
        let Some(solid) = &self.solid else { return Some("the edge of the navmesh".into()) };
        let (triangle, [x, y, z]) = solid.first_hit(from, to)?;
        Some(format!("{}, at [{x:.1}, {y:.1}] and a height of {z:.1},", solid.mesh.describe(triangle)))
    }

    fn can_pack(&self) -> bool {
        true
    }

    fn pack(&self) -> Vec<u8> {
        self.to_bytes()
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
