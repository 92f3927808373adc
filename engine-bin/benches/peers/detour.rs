//! Recast and Detour as a peer, if there is a C++ compiler and Recast to build it with.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use ninegrid_level::Mesh;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/bindings/cpp/tests/recast_peer.cpp");
const PEER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/recast_peer");
const TRIANGLES: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/triangles.obj");
pub const TILES: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/tiles.bin");

pub type Pair = [[f32; 3]; 2];

pub struct Detour(());

fn ask(arguments: &[&OsStr], pairs: &[Pair]) -> String {
    let mut peer = Command::new(PEER);
    let mut child =
        peer.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it is built");
    let places = String::from_iter(pairs.as_flattened().iter().map(|[x, y, z]| format!("{x} {z} {y}\n")));
    child.stdin.take().expect("it is piped").write_all(places.as_bytes()).expect("the peer reads");
    let output = child.wait_with_output().expect("the peer ends");
    assert!(output.status.success(), "the peer has failed");
    String::from_utf8_lossy(&output.stdout).into()
}

impl Detour {
    pub fn build() -> Option<Self> {
        let flags =
            ["-O2", "-std=c++17", "-I/usr/include/recastnavigation", "-lDetour", "-lRecast", "-o", PEER];
        if Command::new("c++").arg(SOURCE).args(flags).status().is_ok_and(|status| status.success()) {
            return Some(Self(()));
        }
        eprintln!("Detour is left out: it needs c++ and librecast-dev");
        None
    }

    /// Bakes a mesh into `TILES`, for the default agent and with its cells. Returns the microseconds that a route takes.
    pub fn bake_and_time(&self, mesh: &Mesh, pairs: &[Pair]) -> f64 {
        let mut obj = String::new();
        for (number, &[a, b, c]) in mesh.triangles().iter().enumerate() {
            for [x, y, z] in [a, c, b] {
                obj += &format!("v {x} {z} {y}\n");
            }
            obj += &format!("f {} {} {}\n", 3 * number + 1, 3 * number + 2, 3 * number + 3);
        }
        std::fs::write(TRIANGLES, obj).expect("the folder can be written");
        ask(&[TRIANGLES, TILES, "512"].map(OsStr::new), pairs).trim().parse().expect("it prints a number")
    }

    pub fn has_routes(&self, tiles: &Path, pairs: &[Pair]) -> Vec<bool> {
        ask(&[tiles.as_os_str()], pairs).lines().map(|line| line == "1").collect()
    }
}
