//! Meshes from OBJ and binary glTF files.

use gltf::mesh::Mode;
use gltf::{Gltf, Node, buffer};
use ninegrid::Up;

use crate::error::{Error, Result, guarded};
use crate::mesh::Mesh;
use crate::plane::Place;

/// By columns.
type Transform = [[f32; 4]; 4];

const IDENTITY: Transform =
    [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];

fn applied(transform: &Transform, vector: [f32; 4]) -> [f32; 4] {
    [0, 1, 2, 3].map(|row| (0..4).map(|column| transform[column][row] * vector[column]).sum())
}

fn is_mirror([a, b, c, _]: &Transform) -> bool {
    a[0] * (b[1] * c[2] - b[2] * c[1])
        + a[1] * (b[2] * c[0] - b[0] * c[2])
        + a[2] * (b[0] * c[1] - b[1] * c[0])
        < 0.0
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format_args!("the glTF file is damaged, or needs what cannot be read: {cause}"))
}

impl Mesh {
    /// From a Wavefront OBJ file. Most tools write those with y up.
    ///
    /// # Errors
    /// If it is damaged, and those of [`new`](Self::new).
    pub fn from_obj(bytes: &[u8], up: Up) -> Result<Self> {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let options = tobj::LoadOptions {
            triangulate: true,
            ignore_lines: true,
            ignore_points: true,
            ..Default::default()
        };
        let read = || {
            let loaded = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()));
            loaded.map_err(|error| Error::new(format_args!("the OBJ file is damaged: {error}")))
        };
        let mut mesh = Self::empty();
        for tobj::Model { name, mesh: part } in guarded("the OBJ file is damaged", read)?.0 {
            let (corners, name) =
                (part.positions.as_chunks().0, if name == "unnamed_object" { "" } else { &name });
            mesh.add(
                name,
                part.indices
                    .as_chunks()
                    .0
                    .iter()
                    .map(|indexes: &[u32; 3]| indexes.map(|it| corners[it as usize])),
                up,
            )?;
        }
        mesh.finish()
    }

    /// From the default scene of a binary glTF file, with its nodes' transforms. The format has y up.
    ///
    /// # Errors
    /// If it is damaged, is compressed or keeps its geometry in another file, and those of [`new`](Self::new).
    pub fn from_glb(bytes: &[u8], up: Up) -> Result<Self> {
        guarded("the glTF file is damaged", || {
            let (file, mut mesh) = (Gltf::from_slice(bytes).map_err(damaged)?, Self::empty());
            let roots =
                file.default_scene().or(file.scenes().next()).into_iter().flat_map(|scene| scene.nodes());
            let (mut nodes, mut is_seen) =
                (Vec::from_iter(roots.map(|node| (node, IDENTITY))), vec![false; file.nodes().len()]);
            while let Some((node, outer)) = nodes.pop() {
                if std::mem::replace(&mut is_seen[node.index()], true) {
                    return Err(damaged(format_args!("node {} has two parents", node.index())));
                }
                let transform = node.transform().matrix().map(|column| applied(&outer, column));
                mesh.add_node(&file, &node, &transform, up)?;
                nodes.extend(node.children().map(|child| (child, transform)));
            }
            mesh.finish()
        })
    }

    fn add_node(&mut self, file: &Gltf, node: &Node, transform: &Transform, up: Up) -> Result<()> {
        let name = node.name().unwrap_or_default();
        let unreadable =
            || damaged(format_args!("the geometry of node {} is not all in this file", node.index()));
        for primitive in node.mesh().into_iter().flat_map(|mesh| mesh.primitives()) {
            let reader = primitive
                .reader(|it| file.blob.as_deref().filter(|_| matches!(it.source(), buffer::Source::Bin)));
            let corners: Vec<Place> = reader
                .read_positions()
                .ok_or_else(unreadable)?
                .take(3 * crate::mesh::MOST_TRIANGLES)
                .collect();
            let indexes: Vec<u32> = match primitive.indices() {
                Some(_) => reader
                    .read_indices()
                    .ok_or_else(unreadable)?
                    .into_u32()
                    .take(3 * crate::mesh::MOST_TRIANGLES + 3)
                    .collect(),
                None => (0..corners.len() as u32).collect(),
            };
            if indexes.iter().any(|&index| index as usize >= corners.len()) {
                return Err(unreadable());
            }
            let runs = indexes.windows(3);
            let triangles: Vec<[u32; 3]> = match primitive.mode() {
                Mode::Triangles => indexes.as_chunks().0.into(),
                Mode::TriangleStrip => runs
                    .enumerate()
                    .map(|(index, run)| [run[0], run[1 + index % 2], run[2 - index % 2]])
                    .collect(),
                Mode::TriangleFan => runs.map(|run| [run[1], run[2], indexes[0]]).collect(),
                _ => Vec::new(),
            };
            let place = |index: u32| {
                let [x, y, z] = corners[index as usize];
                let [x, y, z, _] = applied(transform, [x, y, z, 1.0]);
                [x, y, z]
            };
            let turned = |[a, b, c]: [u32; 3]| if is_mirror(transform) { [a, c, b] } else { [a, b, c] };
            self.add(name, triangles.into_iter().map(|triangle| turned(triangle).map(place)), up)?;
        }
        Ok(())
    }
}
