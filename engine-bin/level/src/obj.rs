//! A mesh from a Wavefront OBJ file.

use ninegrid::Up;

use crate::error::{Error, Result, guarded};
use crate::mesh::Mesh;

impl Mesh {
    /// From a Wavefront OBJ file. Most tools write those with y up. Its faces may be concave.
    ///
    /// # Errors
    /// If it is damaged, and those of [`new`](Self::new).
    pub fn from_obj(bytes: &[u8], up: Up) -> Result<Self> {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let options = tobj::LoadOptions { ignore_lines: true, ignore_points: true, ..Default::default() };
        let read = || {
            let loaded = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()));
            loaded.map_err(|error| Error::new(format_args!("the OBJ file is damaged: {error}")))
        };
        let mut mesh = Self::empty();
        let mut face = Vec::new();
        for tobj::Model { name, mesh: part } in guarded("the OBJ file is damaged", read)?.0 {
            mesh.begin_object(if name == "unnamed_object" { "" } else { &name });
            let corners = part.positions.as_chunks().0;
            // An object that has only triangles lists no counts.
            let mut counts = part.face_arities.iter();
            let mut indexes = &part.indices[..];
            while let Some(own) = indexes.split_off(..counts.next().map_or(3, |&count| count as usize)) {
                face.clear();
                face.extend(own.iter().map(|&index| corners[index as usize]));
                mesh.add_face(&face, up)?;
            }
        }
        mesh.finish()
    }
}
