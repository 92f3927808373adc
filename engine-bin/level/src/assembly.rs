//! Making a navmesh of a plan: its surfaces, links, jumps and islands.

use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::islands::{crossings, label_islands};
use crate::joining::join_edges;
use crate::navmesh::{Jump, Link, Navmesh, Polygon, orient};
use crate::plan::{OffMeshLink, Outline, Plan};
use crate::plane::bounds;
use crate::surface::Surface;

impl Navmesh {
    /// `if_empty` gives the complaint about a plan with nothing to walk on.
    pub fn new(plan: Plan, if_empty: impl FnOnce() -> Error) -> Result<Self> {
        let Plan { mut outlines, off_mesh_links, build } = plan;
        outlines.retain_mut(|outline| orient(&mut outline.corners));
        if outlines.is_empty() {
            return Err(if_empty());
        }
        let boxes = Vec::from_iter(outlines.iter().map(|outline| bounds(&outline.corners)));
        let [low, high] = bounds(boxes.as_flattened());
        let size = (-low[0]).max(-low[1]).max(high[0]).max(high[1]);
        let slack = (build.agent_height / 400.0).max(4.0 * f32::EPSILON * size);
        let mut navmesh = Self {
            polygons: Vec::with_capacity(outlines.len()),
            surfaces: Vec::with_capacity(outlines.len()),
            tiles: outlines.iter().map(|outline| outline.tile).collect(),
            islands: Vec::new(),
            crossings: Vec::new(),
            links: 0,
            jumps: Vec::new(),
            off_mesh_links,
            grid: Grid::new(&boxes, slack, 8.0),
            build,
            costs: [f32::INFINITY, 0.0],
            slack,
        };
        for (whole, Outline { mut corners, triangles, cost, .. }) in (0..).zip(outlines) {
            let surface = Surface::new(&corners, triangles, slack);
            for corner in &mut corners {
                *corner = surface.under(*corner);
            }
            navmesh.surfaces.push(surface);
            navmesh.polygons.push(Polygon { corners, whole, cost, ..Polygon::default() });
        }
        join_edges(&mut navmesh)?;
        navmesh.add_jumps();
        for polygon in &mut navmesh.polygons {
            polygon.first_link = navmesh.links;
            navmesh.links += polygon.links.len() as u32;
        }
        for cost in navmesh.polygons.iter().map(|it| it.cost).chain(navmesh.jumps.iter().map(|it| it.cost)) {
            navmesh.costs = [navmesh.costs[0].min(cost), navmesh.costs[1].max(cost)];
        }
        navmesh.islands = label_islands(navmesh.polygons.len(), |number| {
            navmesh.polygons[number].links.iter().filter(|link| navmesh.is_two_way(link)).map(|link| link.to)
        });
        let ends = navmesh.jumps.iter().map(|jump| (jump, [jump.from.0, jump.to.0]));
        navmesh.crossings = crossings(ends, |number| navmesh.islands[number as usize]);
        Ok(navmesh)
    }

    fn add_jumps(&mut self) {
        for link in &self.off_mesh_links {
            let Some([from, to]) = self.moorings(link) else { continue };
            let OffMeshLink { is_two_way, cost, .. } = *link;
            self.jumps.push(Jump { from, to, is_two_way, cost });
            if is_two_way {
                self.jumps.push(Jump { from: to, to: from, is_two_way, cost });
            }
        }
        for (number, &Jump { from: (from, start), to: (to, _), .. }) in (0..).zip(&self.jumps) {
            self.polygons[from as usize].links.push(Link {
                to,
                left: start,
                right: start,
                jump: Some(number),
            });
        }
    }
}
