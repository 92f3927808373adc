//! glTF files as exporters write them.

use base64::Engine;
use gltf::json::{Value, deserialize};
use ninegrid::{Ground, Up};
use ninegrid_level::{Agent, Level, Mesh};

/// One triangle, under a node that mirrors it, under one that lifts it. The other accessors are for variations.
const ROOF: &str = r#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"buffers":[{"byteLength":112}],
    "nodes":[{"translation":[0,5,0],"children":[1]},{"name":"roof","mesh":0,"scale":[-1,1,1]}],
    "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"bufferViews":[{"buffer":0,"byteLength":112}],
    "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3","min":[0,0,0],"max":[30,0,30]},
        {"bufferView":0,"byteOffset":36,"componentType":5126,"count":2,"type":"VEC3"},
        {"bufferView":0,"byteOffset":60,"componentType":5126,"count":2,"type":"VEC4"},
        {"bufferView":0,"byteOffset":92,"componentType":5122,"count":3,"type":"VEC3","min":[0,0,0],"max":[30,0,30]}]}"#;
const PLACED: [[f32; 3]; 3] = [[0.0, 0.0, 5.0], [0.0, 30.0, 5.0], [-30.0, 0.0, 5.0]];

fn buffer() -> Vec<u8> {
    let corners = [0, 0, 0, 0, 0, 30, 30, 0, 0];
    let floats = [&corners[..], &[0, 0, 0, 100, 0, 0], &[0, 0, 0, 1, 0, 1, 0, 0]].concat();
    let mut bytes =
        Vec::from_iter(floats.into_iter().flat_map(|number: i16| f32::from(number).to_le_bytes()));
    bytes.extend(corners.into_iter().chain([0]).flat_map(i16::to_le_bytes));
    bytes
}

fn glb(json: &str) -> Vec<u8> {
    deserialize::from_str::<Value>(json).expect("the test's JSON is sound");
    let glb = gltf::Glb {
        header: gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 },
        json: json.as_bytes().into(),
        bin: Some(buffer().into()),
    };
    glb.to_vec().unwrap()
}

fn triangles(file: &[u8]) -> Vec<[[f32; 3]; 3]> {
    Mesh::from_glb(file, Up::Y).unwrap().triangles().into()
}

#[test]
fn a_glb_is_placed_by_its_nodes() {
    let mesh = Mesh::from_glb(&glb(ROOF), Up::Y).unwrap();
    assert_eq!(mesh.triangles(), [PLACED]);
    let level = Level::bake(mesh, Agent::default(), |_, _| {}).unwrap();
    assert_eq!(
        level.blocker([-5.0, 5.0, 0.0], [-5.0, 5.0, 9.0]).unwrap(),
        "triangle 1 of \"roof\", at [-5.0, 5.0] and a height of 5.0,"
    );
}

#[test]
fn each_instance_is_read() {
    let instancing =
        r#""mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":1,"ROTATION":2}}}"#;
    let json = ROOF.replace(r#""mesh":0"#, instancing);
    assert_eq!(triangles(&glb(&json)), [PLACED, PLACED.map(|[x, y, z]| [-100.0 - x, -y, z])]);
    let uneven = Mesh::from_glb(&glb(&json.replace(r#""TRANSLATION":1"#, r#""TRANSLATION":0"#)), Up::Y);
    assert!(uneven.unwrap_err().to_string().contains("instances of node 1"));
}

#[test]
fn only_an_extension_that_compresses_geometry_is_refused() {
    let requiring = |name: &str| {
        let dressing =
            format!(r#""extensionsRequired":["{name}"],"textures":[{{"extensions":{{}}}}],"scenes""#);
        ROOF.replace(r#""scenes""#, &dressing)
    };
    for name in ["KHR_texture_transform", "KHR_lights_punctual", "EXT_texture_webp", "ACME_sparkles"] {
        assert_eq!(triangles(&glb(&requiring(name))), [PLACED]);
    }
    let quantised = requiring("KHR_mesh_quantization").replace(r#""POSITION":0"#, r#""POSITION":3"#);
    assert_eq!(triangles(&glb(&quantised)), [PLACED]);
    for name in ["KHR_draco_mesh_compression", "EXT_meshopt_compression"] {
        let complaint = Mesh::from_glb(&glb(&requiring(name)), Up::Y).unwrap_err().to_string();
        assert_eq!(complaint, format!("{name} cannot be read; export the level without compression"));
    }
}

#[test]
fn a_text_file_holds_its_buffer_or_names_it() {
    let with_uri =
        |uri: &str| ROOF.replace(r#"[{"byteLength""#, &format!(r#"[{{"uri":"{uri}","byteLength""#));
    let encoded = base64::engine::general_purpose::STANDARD.encode(buffer());
    assert_eq!(
        triangles(with_uri(&format!("data:application/octet-stream;base64,{encoded}")).as_bytes()),
        [PLACED]
    );

    let named = with_uri("my%20roof.bin");
    let mesh = Mesh::from_gltf(named.as_bytes(), Up::Y, |name| {
        assert_eq!(name, "my roof.bin");
        Ok(buffer())
    });
    assert_eq!(mesh.unwrap().triangles(), [PLACED]);
    assert!(Mesh::from_glb(named.as_bytes(), Up::Y).unwrap_err().to_string().contains("my roof.bin"));
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let glb = glb(ROOF);
    assert!((0..glb.len()).all(|at| Mesh::from_glb(&glb[..at], Up::Y).is_err()));
}
