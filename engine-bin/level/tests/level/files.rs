//! Meshes and tile sets, sound and damaged.

use ninegrid::{Config, Engine, Ground, Up};
use ninegrid_level::{Agent, Level, Mesh};

use crate::fights::{KEEP, mesh};

const HALL: &str = "v 0 0 0\nv 0 0 20\nv 30 0 20\nv 30 0 0\nf 1 2 3 4\n";

fn complaint(obj: &str, up: Up) -> String {
    Mesh::from_obj(obj.as_bytes(), up)
        .and_then(|mesh| Level::bake(mesh, Agent::default(), |_, _| {}))
        .unwrap_err()
        .to_string()
}

/// One triangle, under a node that mirrors and lifts it.
fn glb() -> Vec<u8> {
    let json = r#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"buffers":[{"byteLength":36}],
        "nodes":[{"translation":[0,5,0],"children":[1]},{"name":"roof","mesh":0,"scale":[-1,1,1]}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"bufferViews":[{"buffer":0,"byteLength":36}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3","min":[0,0,0],"max":[30,0,30]}]}"#;
    let json = format!("{json:width$}", width = json.len().next_multiple_of(4));
    let corners = [0.0, 0.0, 0.0, 0.0, 0.0, 30.0, 30.0, 0.0, 0f32].map(f32::to_le_bytes).concat();
    let word = |number: usize| (number as u32).to_le_bytes();
    [
        b"glTF",
        &word(2)[..],
        &word(64 + json.len()),
        &word(json.len()),
        b"JSON",
        json.as_bytes(),
        &word(36),
        b"BIN\0",
        &corners,
    ]
    .concat()
}

#[test]
fn a_mesh_that_cannot_be_used_says_why() {
    for (obj, up, words) in [
        ("", Up::Y, "no triangles"),
        ("v 0 0 0\nf 1 2 3", Up::Y, "damaged"),
        ("v 0 0 zero", Up::Y, "damaged"),
        (&HALL.replace("30", "nan"), Up::Y, "must be finite"),
        (&HALL.replace("30", "90000"), Up::Y, "past the limit"),
        (&HALL.replace("1 2 3 4", "4 3 2 1"), Up::Y, "do the floors face up"),
        (HALL, Up::Z, "is `up` the right axis"),
    ] {
        assert!(complaint(obj, up).contains(words), "{obj}: {}", complaint(obj, up));
    }
}

#[test]
fn an_obj_is_the_same_with_a_byte_order_mark_materials_and_windows_line_ends() {
    let dressed = format!(
        "\u{FEFF}{}",
        HALL.replace("f 1 2 3 4", "mtllib gone.mtl\nusemtl stone\nvn 0 1 0\nf -4//1 -3//1 -2//1 -1//1")
            .replace('\n', "\r\n")
    );
    let [plain, dressed] = [HALL, &dressed].map(|obj| Mesh::from_obj(obj.as_bytes(), Up::Y).unwrap());
    assert_eq!(plain.triangles(), dressed.triangles());
}

#[test]
fn a_glb_is_placed_by_its_nodes() {
    let level = Level::bake(Mesh::from_glb(&glb(), Up::Y).unwrap(), Agent::default(), |_, _| {}).unwrap();
    assert!(
        level.height([-5.0, 5.0], 0.0).is_some_and(|z| (z - 5.0).abs() < 0.3)
            && level.height([5.0, 5.0], 0.0).is_none()
    );
    assert_eq!(
        level.blocker([-5.0, 5.0, 0.0], [-5.0, 5.0, 9.0]).unwrap(),
        "triangle 1 of \"roof\", at [-5.0, 5.0] and a height of 5.0,"
    );
}

#[test]
fn a_large_level_is_baked_in_tiles_that_join() {
    let mut tiles = 0;
    let plain = Mesh::from_obj(HALL.replace("30", "400").as_bytes(), Up::Y).unwrap();
    let (level, mut engine) = (
        Level::bake(plain, Agent::default(), |_, all| tiles = all).unwrap(),
        Engine::new(Config::new()).unwrap(),
    );
    let map = engine.add_map(level.map()).unwrap();
    assert_eq!((tiles, engine.route(map, [5.0, 5.0], [395.0, 15.0])), (6, Ok(Some(vec![[395.0, 15.0]]))));
}

#[test]
fn another_agent_makes_another_level() {
    let giant = Agent::default().height(4.5);
    let [same, other] = [Agent::default(), giant].map(|agent| Level::bake(mesh(), agent, |_, _| {}).unwrap());
    assert!(same.fingerprint() == KEEP.fingerprint() && other.fingerprint() != KEEP.fingerprint());
    assert!(same.height([23.0, 8.0], 0.0) < Some(1.0) && other.height([23.0, 8.0], 0.0) > Some(3.0));
}

#[test]
fn a_damaged_file_is_refused_or_works() {
    let (tiles, glb, mut refused) = (include_bytes!("keep.bin").to_vec(), glb(), 0);
    for at in (0..tiles.len()).step_by(7) {
        assert!(Level::from_detour(&tiles[..at], None).is_err());
        let mut damaged = tiles.clone();
        damaged[at] ^= 0x45;
        let (level, mut engine) =
            (Level::from_detour(&damaged, None), Engine::new(Config::new().threads(1)).unwrap());
        refused += usize::from(level.is_err());
        if let Some(map) = level.ok().and_then(|level| engine.add_map(level.map()).ok()) {
            _ = engine.route(map, [36.0, 8.0, 4.0], [12.0, 32.0, 0.0]);
        }
    }
    assert!(refused > 20 && (0..glb.len()).all(|at| Mesh::from_glb(&glb[..at], Up::Y).is_err()));
}
