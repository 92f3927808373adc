//! A navmesh as it is baked, read or stored: loose polygons, which nothing joins yet.

use serde::{Deserialize, Serialize};

use crate::plane::{Corners, Place};

#[derive(Serialize, Deserialize)]
pub(crate) struct Plan {
    pub outlines: Vec<Outline>,
    pub off_mesh_links: Vec<OffMeshLink>,
    pub build: Build,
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
