//! A mesh from a glTF file, binary or text.

use std::borrow::Cow;

use base64::Engine;
use gltf::accessor::{DataType, Item, Iter};
use gltf::json::{Value, deserialize};
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Glb, Node, Primitive, Semantic, buffer, scene};
use ninegrid::Up;

use crate::error::{Error, Result, guarded};
use crate::mesh::{MOST_TRIANGLES, Mesh, too_many_triangles};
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
    Error::new(format_args!("the glTF file is damaged: {cause}"))
}

fn unreadable(accessor: &Accessor) -> Error {
    damaged(format_args!("accessor {} cannot be read from its buffer", accessor.index()))
}

fn items(list: Option<&mut Value>) -> &mut [Value] {
    list.and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
}

fn keep_only(object: &mut Value, keys: &[&str]) {
    if let Some(object) = object.as_object_mut() {
        object.retain(|key, _| keys.contains(&key.as_str()));
    }
}

/// What bears on geometry. The rest is dropped unread, so that nothing in it can get the file refused.
fn geometry(json: &[u8]) -> Result<Document> {
    let json = json.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(json);
    let mut root: Value = deserialize::from_slice(json).map_err(damaged)?;
    for name in items(root.get_mut("extensionsRequired")) {
        if let Some(name) = name.as_str().filter(|name| name.contains("draco") || name.contains("meshopt")) {
            return Err(Error::new(format_args!(
                "{name} cannot be read; export the level without compression"
            )));
        }
    }
    keep_only(
        &mut root,
        &["asset", "scene", "scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers"],
    );
    for node in items(root.get_mut("nodes")) {
        keep_only(
            node,
            &["name", "children", "mesh", "matrix", "translation", "rotation", "scale", "extensions"],
        );
    }
    for mesh in items(root.get_mut("meshes")) {
        for primitive in items(mesh.get_mut("primitives")) {
            keep_only(primitive, &["attributes", "indices", "mode"]);
            if let Some(attributes) = primitive.get_mut("attributes") {
                keep_only(attributes, &["POSITION"]);
            }
        }
    }
    Document::from_json(deserialize::from_value(root).map_err(damaged)?).map_err(damaged)
}

struct File<'a> {
    document: Document,
    buffers: Vec<Cow<'a, [u8]>>,
}

impl<'a> File<'a> {
    fn open(bytes: &'a [u8], mut read: impl FnMut(&str) -> std::io::Result<Vec<u8>>) -> Result<Self> {
        let (json, mut blob) = if bytes.starts_with(b"glTF") {
            let Glb { json, bin, .. } = Glb::from_slice(bytes).map_err(damaged)?;
            (json, bin)
        } else {
            (bytes.into(), None)
        };
        let document = geometry(&json)?;
        let mut buffers = Vec::new();
        for buffer in document.buffers() {
            buffers.push(match buffer.source() {
                buffer::Source::Bin => blob.take().unwrap_or_default(),
                buffer::Source::Uri(uri) if uri.starts_with("data:") => {
                    let encoded = uri.split_once(',').map_or("", |(_, encoded)| encoded);
                    let decoded = base64::engine::general_purpose::STANDARD.decode(encoded);
                    decoded
                        .map_err(|cause| damaged(format_args!("buffer {}: {cause}", buffer.index())))?
                        .into()
                }
                buffer::Source::Uri(uri) => {
                    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
                    let missing =
                        |cause| Error::new(format_args!("its buffer {name:?} cannot be read: {cause}"));
                    read(&name).map_err(missing)?.into()
                }
            });
        }
        Ok(Self { document, buffers })
    }

    fn data(&self, buffer: &buffer::Buffer) -> Option<&[u8]> {
        self.buffers.get(buffer.index()).map(|bytes| &**bytes)
    }

    /// `one` is the number that stands for 1, if the accessor says that it is normalised.
    fn widened<T: Item + Copy + Into<f32>, const N: usize>(
        &self,
        accessor: &Accessor,
        one: T,
    ) -> Result<Vec<[f32; N]>>
    where
        [T; N]: Item,
    {
        if accessor.count() > 3 * MOST_TRIANGLES {
            return Err(too_many_triangles());
        }
        if accessor.count() == 0 || accessor.size() != size_of::<[T; N]>() {
            return Err(unreadable(accessor));
        }
        let vectors = Iter::<[T; N]>::new(accessor.clone(), |buffer| self.data(&buffer));
        let widen = |number: T| {
            if accessor.normalized() { (number.into() / one.into()).max(-1.0) } else { number.into() }
        };
        Ok(vectors
            .ok_or_else(|| unreadable(accessor))?
            .take(accessor.count())
            .map(|it| it.map(widen))
            .collect())
    }

    /// They may be quantised.
    fn vectors<const N: usize>(&self, accessor: &Accessor) -> Result<Vec<[f32; N]>>
    where
        [i8; N]: Item,
        [u8; N]: Item,
        [i16; N]: Item,
        [u16; N]: Item,
        [f32; N]: Item,
    {
        match accessor.data_type() {
            DataType::I8 => self.widened(accessor, i8::MAX),
            DataType::U8 => self.widened(accessor, u8::MAX),
            DataType::I16 => self.widened(accessor, i16::MAX),
            DataType::U16 => self.widened(accessor, u16::MAX),
            DataType::F32 => self.widened(accessor, 1.0_f32),
            DataType::U32 => Err(unreadable(accessor)),
        }
    }

    fn triangles(&self, primitive: &Primitive) -> Result<Vec<[Place; 3]>> {
        let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(Vec::new()) };
        let corners = self.vectors::<3>(&positions)?;
        let corners = match primitive.indices() {
            None => corners,
            Some(accessor) if accessor.count() > 3 * MOST_TRIANGLES => return Err(too_many_triangles()),
            Some(accessor) if accessor.count() == 0 => Vec::new(),
            Some(accessor) => {
                let indexes = primitive.reader(|buffer| self.data(&buffer)).read_indices();
                let indexes = indexes.ok_or_else(|| unreadable(&accessor))?.into_u32().take(accessor.count());
                let listed: Option<_> = indexes.map(|index| corners.get(index as usize).copied()).collect();
                listed.ok_or_else(|| {
                    damaged(format_args!("accessor {} names a missing vertex", accessor.index()))
                })?
            }
        };
        let runs = corners.windows(3);
        Ok(match primitive.mode() {
            Mode::Triangles => corners.as_chunks().0.into(),
            Mode::TriangleStrip => runs
                .enumerate()
                .map(|(index, run)| [run[0], run[1 + index % 2], run[2 - index % 2]])
                .collect(),
            Mode::TriangleFan => runs.map(|run| [run[1], run[2], corners[0]]).collect(),
            _ => Vec::new(),
        })
    }

    /// Where each copy of a node's mesh is, given where the node is.
    fn copies(&self, node: &Node, transform: &Transform) -> Result<Vec<Transform>> {
        let Some(instancing) = node.extension_value("EXT_mesh_gpu_instancing") else {
            return Ok(vec![*transform]);
        };
        let broken = || damaged(format_args!("the instances of node {} are incomplete", node.index()));
        let accessor = |key: &str| match instancing["attributes"].get(key) {
            None => Ok(None),
            Some(index) => {
                let accessor = index.as_u64().and_then(|index| self.document.accessors().nth(index as usize));
                accessor.map(Some).ok_or_else(broken)
            }
        };
        let translations = accessor("TRANSLATION")?.map_or(Ok(Vec::new()), |it| self.vectors::<3>(&it))?;
        let rotations = accessor("ROTATION")?.map_or(Ok(Vec::new()), |it| self.vectors::<4>(&it))?;
        let scales = accessor("SCALE")?.map_or(Ok(Vec::new()), |it| self.vectors::<3>(&it))?;
        let counts = [translations.len(), rotations.len(), scales.len()];
        let most = counts.into_iter().fold(1, usize::max);
        if counts.iter().any(|&count| count != 0 && count != most) {
            return Err(broken());
        }
        let copy = |index: usize| {
            let own = scene::Transform::Decomposed {
                translation: translations.get(index).copied().unwrap_or([0.0; 3]),
                rotation: rotations.get(index).copied().unwrap_or([0.0, 0.0, 0.0, 1.0]),
                scale: scales.get(index).copied().unwrap_or([1.0; 3]),
            };
            own.matrix().map(|column| applied(transform, column))
        };
        Ok((0..most).map(copy).collect())
    }

    fn mesh(&self, up: Up) -> Result<Mesh> {
        let mut mesh = Mesh::empty();
        let mut nodes = Vec::new();
        if let Some(scene) = self.document.default_scene().or(self.document.scenes().next()) {
            nodes.extend(scene.nodes().map(|node| (node, IDENTITY)));
        }
        let mut is_seen = vec![false; self.document.nodes().len()];
        while let Some((node, outer)) = nodes.pop() {
            if std::mem::replace(&mut is_seen[node.index()], true) {
                return Err(damaged(format_args!("node {} has two parents", node.index())));
            }
            let transform = node.transform().matrix().map(|column| applied(&outer, column));
            nodes.extend(node.children().map(|child| (child, transform)));
            let Some(shape) = node.mesh() else { continue };
            let mut triangles = Vec::new();
            for primitive in shape.primitives() {
                triangles.extend(self.triangles(&primitive)?);
                if triangles.len() > MOST_TRIANGLES {
                    return Err(too_many_triangles());
                }
            }
            mesh.begin_object(node.name().unwrap_or_default());
            for copy in self.copies(&node, &transform)? {
                let place = |[x, y, z]: Place| {
                    let [x, y, z, _] = applied(&copy, [x, y, z, 1.0]);
                    [x, y, z]
                };
                for &[a, b, c] in &triangles {
                    mesh.add_face(&if is_mirror(&copy) { [a, c, b] } else { [a, b, c] }.map(place), up)?;
                }
            }
        }
        mesh.finish()
    }
}

impl Mesh {
    /// From the default scene of a glTF file, binary or text, with its nodes' transforms and instances. The format has
    /// y up. `read` is asked for each buffer that is a file of its own, by its path from the glTF file's folder.
    ///
    /// # Errors
    /// If it is damaged or compressed, or `read` fails; and those of [`new`](Self::new).
    pub fn from_gltf(
        bytes: &[u8],
        up: Up,
        read: impl FnMut(&str) -> std::io::Result<Vec<u8>>,
    ) -> Result<Self> {
        guarded("the glTF file is damaged", || File::open(bytes, read)?.mesh(up))
    }

    /// Like [`from_gltf`](Self::from_gltf), for a file that holds all its geometry.
    ///
    /// # Errors
    /// Those of [`from_gltf`](Self::from_gltf), and if a buffer is a file of its own.
    pub fn from_glb(bytes: &[u8], up: Up) -> Result<Self> {
        Self::from_gltf(bytes, up, |_| Err(std::io::Error::other("export the level as one .glb file")))
    }
}
