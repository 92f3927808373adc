//! A level as a file, so that a server need not bake at each start.
//!
//! ```text
//! | "ninegrid level\n" | version: 1 byte | CRC-32 of the rest: 4 bytes | postcard |
//! ```

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::level::Level;
use crate::mesh::Mesh;
use crate::navmesh::Navmesh;
use crate::plan::{Outline, Plan};
use crate::plane::{Place, is_sound};

const MAGIC: &[u8] = b"ninegrid level\n";
const VERSION: u8 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    fingerprint: u64,
    /// Both are empty for a level without a mesh.
    triangles: Cow<'a, [[Place; 3]]>,
    objects: Cow<'a, [(usize, String)]>,
    plan: Plan,
}

/// The plan that gives the same navmesh again.
fn plan_of(navmesh: &Navmesh) -> Plan {
    let mut outlines = Vec::new();
    for (number, polygon) in navmesh.polygons.iter().enumerate() {
        outlines.push(Outline {
            corners: polygon.corners.clone(),
            triangles: navmesh.surfaces[number].triangles.to_vec(),
            cost: polygon.cost,
            tile: navmesh.tiles[number],
        });
    }
    Plan { outlines, off_mesh_links: navmesh.off_mesh_links.clone(), build: navmesh.build }
}

fn damaged() -> Error {
    Error::new("the baked level is damaged or cut short; bake it again")
}

impl Level {
    /// The whole level, for [`from_bytes`](Self::from_bytes).
    pub fn to_bytes(&self) -> Vec<u8> {
        let mesh = self.solid.as_ref().map(|solid| &solid.mesh);
        let stored = Stored {
            fingerprint: self.fingerprint.0,
            triangles: mesh.map_or(&[][..], |mesh| &mesh.triangles).into(),
            objects: mesh.map_or(&[][..], |mesh| &mesh.objects).into(),
            plan: plan_of(&self.navmesh),
        };
        let body = postcard::to_stdvec(&stored).expect("a level is plain data");
        [MAGIC, &[VERSION], &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    /// The level that [`to_bytes`](Self::to_bytes) was asked of. It gives the same answers, and opens the same saves.
    ///
    /// # Errors
    /// If it is damaged, of another sort, or from a newer release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Arc<Self>> {
        let Some(rest) = bytes.strip_prefix(MAGIC) else {
            return Err(Error::new("this is no level that ninegrid has baked"));
        };
        let (&[version, checksum @ ..], body) = rest.split_first_chunk::<5>().ok_or_else(damaged)?;
        if version != VERSION {
            return Err(Error::new("the level was baked by a newer release; bake it again with this one"));
        }
        if checksum != crc32fast::hash(body).to_le_bytes() {
            return Err(damaged());
        }
        let Stored { fingerprint, triangles, objects, plan } =
            postcard::from_bytes(body).map_err(|_| damaged())?;
        let is_in_order = objects.is_sorted_by_key(|&(first, _)| first);
        if !(plan.is_sound() && is_in_order && triangles.as_flattened().iter().all(is_sound)) {
            return Err(damaged());
        }
        let fingerprint = Fingerprint(fingerprint);
        let mesh = Mesh { triangles: triangles.into_owned(), objects: objects.into_owned(), fingerprint };
        Ok(Self::new(mesh.finish().ok(), Navmesh::new(plan, damaged)?, fingerprint))
    }
}
