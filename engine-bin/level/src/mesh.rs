//! The triangles of a level.

use std::fmt;

use ninegrid::Up;

use crate::error::{Error, Result};
use crate::plane::{MOST, Place, is_sound, swap_up};

pub(crate) const MOST_TRIANGLES: usize = 8_000_000;

/// The triangles of a level: at least one, and at most 8 million.
#[derive(Clone)]
pub struct Mesh {
    /// With z up. One faces up if it runs anticlockwise from above.
    pub(crate) triangles: Vec<[Place; 3]>,
    /// The first triangle of each object, and its name.
    objects: Vec<(usize, String)>,
}

impl Mesh {
    /// From triangles whose corners run anticlockwise when seen from the front, in a right-handed space.
    ///
    /// # Errors
    /// If there are none or too many, or a coordinate is not finite or is larger than 1,048,576.
    pub fn new(triangles: impl IntoIterator<Item = [[f32; 3]; 3]>, up: Up) -> Result<Self> {
        let mut mesh = Self::empty();
        mesh.add("", triangles, up)?;
        mesh.finish()
    }

    pub(crate) fn empty() -> Self {
        Self { triangles: Vec::new(), objects: Vec::new() }
    }

    pub(crate) fn add(
        &mut self,
        name: &str,
        triangles: impl IntoIterator<Item = [Place; 3]>,
        up: Up,
    ) -> Result<()> {
        self.objects.push((self.triangles.len(), name.into()));
        for corners @ [a, b, c] in triangles {
            if self.triangles.len() == MOST_TRIANGLES {
                return Err(Error::new(
                    "the mesh passes the limit of 8 million triangles; export its collision geometry alone",
                ));
            }
            self.triangles.push(if up == Up::Y { [a, c, b].map(swap_up) } else { corners });
            if let Some(corner) = corners.iter().find(|corner| !is_sound(corner)) {
                let which = self.describe(self.triangles.len() - 1);
                return Err(Error::new(format_args!(
                    "{which} has the corner {corner:?}; a coordinate must be finite, and at most {MOST} in size"
                )));
            }
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<Self> {
        if self.triangles.is_empty() { Err(Error::new("the mesh has no triangles")) } else { Ok(self) }
    }

    /// Triangles count from 1 in each object.
    pub(crate) fn describe(&self, triangle: usize) -> String {
        match &self.objects[self.objects.partition_point(|&(first, _)| first <= triangle) - 1] {
            (first, name) if !name.is_empty() => format!("triangle {} of {name:?}", triangle - first + 1),
            _ => format!("triangle {}", triangle + 1),
        }
    }

    /// The corners of each triangle, with their heights last.
    pub fn triangles(&self) -> &[[[f32; 3]; 3]] {
        &self.triangles
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = u32> {
        self.triangles.as_flattened().as_flattened().iter().map(|along| along.to_bits())
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mesh({} triangles)", self.triangles.len())
    }
}
