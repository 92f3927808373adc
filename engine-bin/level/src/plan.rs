//! A navmesh as it is baked, read or stored: loose polygons, which nothing joins yet.

use serde::{Deserialize, Serialize};

use crate::plane::{Corners, MOST, Place};

#[derive(Serialize, Deserialize)]
pub(crate) struct Plan {
    pub outlines: Vec<Outline>,
    pub off_mesh_links: Vec<OffMeshLink>,
    pub build: Build,
}

impl Plan {
    /// Whether all its numbers are in range. A baked polygon may reach a little past the largest coordinate.
    pub fn is_sound(&self) -> bool {
        let are_near = |places: &[Place]| places.as_flattened().iter().all(|along| along.abs() <= 2.0 * MOST);
        let is_length = |length: f32| (0.0..=MOST).contains(&length);
        let is_outline = |it: &Outline| {
            are_near(&it.corners) && are_near(it.triangles.as_flattened()) && is_length(it.cost)
        };
        let is_link = |it: &OffMeshLink| are_near(&it.ends) && is_length(it.radius) && is_length(it.cost);
        let Build { agent_height, max_climb, .. } = self.build;
        agent_height > 0.0
            && is_length(agent_height)
            && is_length(max_climb)
            && self.outlines.iter().all(is_outline)
            && self.off_mesh_links.iter().all(is_link)
    }
}

/// What a navmesh was made for, and how.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Build {
    pub agent_height: f32,
    pub max_climb: f32,
    /// The edges of a baked polygon may be far from its floor, as they cross hills. Those of others are on it.
    pub is_baked: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Outline {
    /// They may run either way.
    pub corners: Corners,
    /// They give its heights. If there are none, its corners do.
    pub triangles: Vec<[Place; 3]>,
    /// Of each unit that is walked on it.
    pub cost: f32,
    /// Which of Detour's tiles it is from, or 0.
    pub tile: u32,
}

impl Outline {
    pub fn new(corners: Corners, triangles: Vec<[Place; 3]>) -> Self {
        Self { corners, triangles, cost: 1.0, tile: 0 }
    }
}

/// A jump, a rope or a ladder.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct OffMeshLink {
    pub ends: [Place; 2],
    /// How far from a polygon an end may be.
    pub radius: f32,
    pub is_two_way: bool,
    pub cost: f32,
}
