//! What a level's maker wants to know of it: its islands, and the signs of two common mistakes.

use std::fmt;

use crate::agent::Agent;
use crate::islands::label_islands;
use crate::level::{Level, faces_as_navmesh};
use crate::mesh::Mesh;
use crate::navmesh::Navmesh;
use crate::plane::{Place, apart_in_space, bounds, normal, winding};
use crate::routing::footing;
use crate::walkable::Walkable;

/// The parts of a [`Level`] between which nobody can walk either way, with all doors open. They are numbered from 0, the
/// largest first.
pub struct Islands<'a> {
    level: &'a Level,
    of_polygons: Vec<usize>,
    areas: Vec<f32>,
}

/// For each polygon its island, and for each island its area.
fn survey(navmesh: &Navmesh) -> (Vec<usize>, Vec<f32>) {
    let count = navmesh.polygons.len();
    let mut linked = vec![Vec::new(); count];
    for &[from, to] in &navmesh.crossings {
        linked[from as usize].push(to);
        linked[to as usize].push(from);
    }
    let joined = label_islands(count, |island| linked[island].iter().copied());
    let labels = Vec::from_iter(navmesh.islands.iter().map(|&island| joined[island as usize] as usize));
    let mut areas = vec![0.0; count];
    for (polygon, &label) in navmesh.polygons.iter().zip(&labels) {
        areas[label] += winding(&polygon.corners) / 2.0;
    }
    let mut order = Vec::from_iter((0..count).filter(|&number| labels[number] == number));
    order.sort_by(|&a, &b| areas[b].total_cmp(&areas[a]));
    let mut ranks = vec![0; count];
    for (rank, &label) in order.iter().enumerate() {
        ranks[label] = rank;
    }
    (labels.iter().map(|&label| ranks[label]).collect(), order.iter().map(|&label| areas[label]).collect())
}

impl Islands<'_> {
    /// Of each, as seen from above.
    pub fn areas(&self) -> &[f32] {
        &self.areas
    }

    /// The island of one who stands at a place, if there is a floor within an agent's height of it.
    pub fn at(&self, place: [f32; 3]) -> Option<usize> {
        let navmesh = &self.level.navmesh;
        let (polygon, floor) =
            footing(Walkable::without_walls(navmesh), self.level.solid.as_ref(), place, &mut 0)?;
        (apart_in_space(floor, place) <= navmesh.build.agent_height)
            .then(|| self.of_polygons[polygon as usize])
    }
}

impl fmt::Debug for Islands<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} islands", self.areas.len())
    }
}

/// Steeper than any floor of a navmesh.
fn is_upright(triangle: [Place; 3]) -> bool {
    let [x, y, z] = normal(triangle);
    x * x + y * y > 16.0 * z * z
}

impl Level {
    /// Works out which parts of the level are cut off from which.
    pub fn islands(&self) -> Islands<'_> {
        let (of_polygons, areas) = survey(&self.navmesh);
        Islands { level: self, of_polygons, areas }
    }

    /// Whether it was baked from what looks like a navmesh, and so belongs in [`from_faces`](Self::from_faces): a mesh
    /// with no walls, which baking has cut apart or mostly taken away.
    #[doc(hidden)]
    pub fn seems_shrunk_twice(&self) -> bool {
        let build = self.navmesh.build;
        let Some(solid) = &self.solid else { return false };
        let triangles = &solid.mesh.triangles;
        let walls = triangles.iter().filter(|&&it| is_upright(it) || normal(it)[2] < 0.0).count();
        let given: f32 = triangles.iter().map(|triangle| winding(triangle).abs() / 2.0).sum();
        let (_, baked) = survey(&self.navmesh);
        let share = baked.iter().sum::<f32>() / given;
        let [low, high] = bounds(triangles.as_flattened());
        let is_heap = given > 16.0 * (high[0] - low[0]) * (high[1] - low[1]);
        if !build.is_baked || 20 * walls > triangles.len() || share > 0.9 || is_heap {
            return false;
        }
        // Steep land loses much too, but has next to no rim.
        let agent = Agent::default().height(build.agent_height).max_climb(build.max_climb);
        let Ok(faces) = faces_as_navmesh(&solid.mesh, agent) else { return false };
        let at_rim = faces.polygons.iter().filter(|triangle| triangle.links.len() < 3).count();
        let (_, whole) = survey(&faces);
        let sizeable = |areas: &[f32]| areas.partition_point(|&area| area > given / 100.0);
        3 * at_rim > faces.polygons.len()
            && (baked[0] < 0.45 * whole[0] || sizeable(&baked) > sizeable(&whole))
    }
}

fn median(mut numbers: Vec<f32>) -> Option<f32> {
    numbers.sort_unstable_by(f32::total_cmp);
    numbers.get(numbers.len() / 2).copied()
}

impl Mesh {
    /// Whether its units seem to be far smaller than the agent's, as when it is in centimetres. That is so if it is wide, and
    /// most of its walls are a dozen agents high; or, without walls, if it is vast and made of vast faces.
    #[doc(hidden)]
    pub fn dwarfs(&self, agent: Agent) -> bool {
        let in_heights = |corners: &[Place]| {
            let [low, high] = bounds(corners);
            [(high[0] - low[0]).max(high[1] - low[1]) / agent.height, (high[2] - low[2]) / agent.height]
        };
        let [width, _] = in_heights(self.triangles.as_flattened());
        if width < 200.0 {
            return false;
        }
        let walls = self.triangles.iter().filter(|&&triangle| is_upright(triangle));
        match median(walls.map(|wall| in_heights(wall)[1]).collect()) {
            Some(height) => height > 12.0,
            None => {
                width > 1000.0
                    && median(self.triangles.iter().map(|it| in_heights(it)[0]).collect()) > Some(50.0)
            }
        }
    }
}
