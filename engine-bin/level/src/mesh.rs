//! The triangles of a level.

use std::fmt;

use ninegrid::Up;
use rustc_hash::FxHashSet;

use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::plane::{MOST, Place, fan, is_sound, normal, swap_up};
use crate::triangulate::triangulate;

pub(crate) const MOST_TRIANGLES: usize = 8_000_000;
/// Filling a concave face can take the square of this.
const MOST_CONCAVE_CORNERS: usize = 16_384;

/// The triangles of a level: at least one, and at most 8 million.
#[derive(Clone)]
pub struct Mesh {
    /// With z up. One faces up if it runs anticlockwise from above.
    pub(crate) triangles: Vec<[Place; 3]>,
    /// The first triangle of each object, and its name.
    pub(crate) objects: Vec<(usize, String)>,
    /// Of the faces as they were given, so that it does not depend on how they are filled.
    pub(crate) fingerprint: Fingerprint,
}

/// The triangles of a face, which run the way that it does.
fn fill(face: &[Place]) -> Result<Vec<[Place; 3]>> {
    let mut facing = [0.0; 3];
    for part in fan(face).map(normal) {
        facing = [0, 1, 2].map(|axis| facing[axis] + part[axis]);
    }
    let axis = (0..3).max_by(|&a, &b| facing[a].abs().total_cmp(&facing[b].abs())).unwrap_or(0);
    if fan(face).all(|triangle| normal(triangle)[axis] * facing[axis] >= 0.0) {
        return Ok(fan(face).collect());
    }
    if face.len() > MOST_CONCAVE_CORNERS {
        return Err(Error::new(format_args!(
            "a concave face has {} corners, past the limit of 16,384; export the level as triangles",
            face.len()
        )));
    }
    let in_plane = if facing[axis] > 0.0 { [1, 2] } else { [2, 1] }.map(|turn| (axis + turn) % 3);
    let points = Vec::from_iter(face.iter().map(|corner| in_plane.map(|axis| f64::from(corner[axis]))));
    let edges = Vec::from_iter((0..face.len()).map(|from| [from, (from + 1) % face.len()]));
    Ok(triangulate(&points, &edges).iter().map(|triangle| triangle.map(|corner| face[corner])).collect())
}

impl Mesh {
    /// From triangles whose corners run anticlockwise when seen from the front, in a right-handed space.
    ///
    /// # Errors
    /// If there are none or too many, or a coordinate is not finite or is larger than 1,048,576.
    pub fn new(triangles: impl IntoIterator<Item = [[f32; 3]; 3]>, up: Up) -> Result<Self> {
        let mut mesh = Self::empty();
        mesh.begin_object("");
        for triangle in triangles {
            mesh.add_face(&triangle, up)?;
        }
        mesh.finish()
    }

    pub(crate) fn empty() -> Self {
        Self { triangles: Vec::new(), objects: Vec::new(), fingerprint: Fingerprint::default() }
    }

    pub(crate) fn begin_object(&mut self, name: &str) {
        self.objects.push((self.triangles.len(), name.into()));
    }

    /// Adds a face of three or more corners to the latest object.
    pub(crate) fn add_face(&mut self, face: &[Place], up: Up) -> Result<()> {
        if let Some(corner) = face.iter().find(|corner| !is_sound(corner)) {
            let which = self.describe(self.triangles.len());
            return Err(Error::new(format_args!(
                "{which} has the corner {corner:?}; a coordinate must be finite, and at most {MOST} in size"
            )));
        }
        let with_z_up = |[a, b, c]: [Place; 3]| if up == Up::Y { [a, c, b].map(swap_up) } else { [a, b, c] };
        for triangle in fan(face) {
            self.fingerprint.add(with_z_up(triangle).as_flattened());
        }
        match *face {
            [a, b, c] => self.triangles.push(with_z_up([a, b, c])),
            _ => self.triangles.extend(fill(face)?.into_iter().map(with_z_up)),
        }
        if self.triangles.len() > MOST_TRIANGLES {
            return Err(too_many_triangles());
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<Self> {
        if self.triangles.is_empty() { Err(Error::new("the mesh has no triangles")) } else { Ok(self) }
    }

    /// Triangles count from 1 in each object.
    pub(crate) fn describe(&self, triangle: usize) -> String {
        let later = self.objects.partition_point(|&(first, _)| first <= triangle);
        match self.objects[..later].last() {
            Some((first, name)) if !name.is_empty() => {
                format!("triangle {} of {name:?}", triangle - first + 1)
            }
            _ => format!("triangle {}", triangle + 1),
        }
    }

    /// In order, without the copies of any.
    pub(crate) fn distinct_triangles(&self) -> Vec<[Place; 3]> {
        let mut seen = FxHashSet::default();
        let is_new = |triangle: &[Place; 3]| seen.insert(triangle.map(|corner| corner.map(f32::to_bits)));
        self.triangles.iter().copied().filter(is_new).collect()
    }

    /// The corners of each triangle, with their heights last.
    pub fn triangles(&self) -> &[[[f32; 3]; 3]] {
        &self.triangles
    }
}

pub(crate) fn too_many_triangles() -> Error {
    Error::new("the mesh passes the limit of 8 million triangles; export its collision geometry alone")
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mesh({} triangles)", self.triangles.len())
    }
}
