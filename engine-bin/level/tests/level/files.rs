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

/// Twice the area of each triangle as seen along an axis, which is below 0 for one that is seen from behind.
fn areas(mesh: &Mesh, axis: usize) -> Vec<f32> {
    let [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
    let area = |[a, b, c]: &[[f32; 3]; 3]| (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
    mesh.triangles().iter().map(area).collect()
}

#[test]
fn a_concave_face_is_not_filled_in_however_it_lies_and_wherever_it_starts() {
    let horseshoe = vec![[0, 0], [20, 0], [20, 20], [16, 20], [16, 4], [4, 4], [4, 20], [0, 20]];
    let dart = vec![[0, 0], [10, 4], [20, 0], [10, 20]];
    let window = vec![[0, 0], [9, 0], [9, 9], [0, 9], [0, 0], [3, 3], [3, 6], [6, 6], [6, 3], [3, 3]];
    for (mut face, area) in [(horseshoe, 208.0), (dart, 160.0), (window, 72.0)] {
        for (axis, sign) in [(0, 1.0), (1, 1.0), (2, 1.0), (0, -1.0), (1, -1.0), (2, -1.0)] {
            for _ in 0..face.len() {
                face.rotate_left(1);
                let mut obj = String::new();
                for &[u, v] in &face {
                    let mut place = [7.0, u as f32, sign * v as f32];
                    place.rotate_right(axis);
                    obj += &format!("v {} {} {}\n", place[0], place[1], place[2]);
                }
                obj +=
                    &format!("f{}", String::from_iter((1..=face.len()).map(|corner| format!(" {corner}"))));
                let areas = areas(&Mesh::from_obj(obj.as_bytes(), Up::Z).unwrap(), axis);
                assert!(areas.iter().all(|area| area * sign >= 0.0), "{obj}");
                assert_eq!(areas.iter().sum::<f32>(), 2.0 * sign * area, "{obj}");
            }
        }
    }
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
    assert_eq!((tiles, engine.route(map, [5.0, 5.0], [395.0, 15.0])), (11, Ok(Some(vec![[395.0, 15.0]]))));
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
    let (tiles, mut refused) = (include_bytes!("keep.bin").to_vec(), 0);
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
    assert!(refused > 20);
}
