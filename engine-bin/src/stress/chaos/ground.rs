//! Maps with ground, and a checker that nobody leaves the floor. It reads the triangles, never the navmesh.

use std::sync::{Arc, LazyLock};

use ninegrid::{Config, Ground, Heights, MapDef, RouteQuery, Up};
use ninegrid_level::{Agent, Level, Mesh};

use super::Finding;

const HILLS: [f32; 4] = [-20.0, -20.0, 40.0, 25.0];
/// How far the navmesh may be from the triangles, as on stairs; and the height at which nobody passes through any.
const LEEWAY: f32 = 1.2;
const WAIST: f32 = 1.0;
/// How far from the floor a leg may be: a sixteenth of the eye height, and rounding.
pub const OFF_THE_FLOOR: f32 = 0.101;
/// A third of the eye height.
const BETWEEN_SAMPLES: f32 = 0.54;

static KEEP: LazyLock<(Mesh, Arc<Level>)> = LazyLock::new(|| {
    let mesh =
        Mesh::from_obj(include_bytes!("../../../scenarios/keep.obj"), Up::Y).expect("the sample is sound");
    (mesh.clone(), Level::bake(mesh, Agent::default(), |_, _| {}).expect("the sample has floors"))
});

static HILL_GROUND: LazyLock<Arc<Heights>> = LazyLock::new(|| {
    let heights = (0..130).map(|index| hill_height([index % 13, index / 13])).collect();
    Arc::new(Heights::new(HILLS, 13, heights, 45.0).expect("the hills are sound"))
});

/// They roll, and a few are cliffs.
fn hill_height([column, row]: [i32; 2]) -> f32 {
    if (column * 7 + row * 3) % 23 == 0 { 9.0 } else { ((column * column + 3 * row) % 5) as f32 * 0.7 }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Land {
    Flat,
    Keep,
    Hills,
}

/// One of ours in the guise of a host's own, so that a recording has to keep its answers.
struct OfHost(Arc<dyn Ground>);

impl Ground for OfHost {
    fn fingerprint(&self) -> u64 {
        !self.0.fingerprint()
    }

    fn height(&self, at: [f32; 2], near: f32) -> Option<f32> {
        self.0.height(at, near)
    }

    fn is_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        self.0.is_clear(from, to)
    }

    fn route(&self, query: &RouteQuery) -> Option<Vec<[f32; 3]>> {
        self.0.route(query)
    }

    fn tile_barriers(&self) -> Option<Vec<[f32; 4]>> {
        self.0.tile_barriers()
    }

    fn up(&self) -> Option<Up> {
        self.0.up()
    }
}

/// A config that can restore what chaos has saved.
pub fn with_grounds(mut config: Config) -> Config {
    for ground in [KEEP.1.clone() as Arc<dyn Ground>, HILL_GROUND.clone()] {
        config = config.ground(ground.clone()).ground(Arc::new(OfHost(ground)));
    }
    config
}

/// For a recording of chaos.
pub(super) fn unpack_ground(bytes: &[u8]) -> Result<Arc<dyn Ground>, String> {
    if let Some((hills, _)) = Heights::unpack(bytes) {
        return Ok(Arc::new(hills));
    }
    Ok(Level::from_bytes(bytes).map_err(|error| error.to_string())?)
}

fn crosses(from: [f32; 3], to: [f32; 3], [a, b, c]: [[f32; 3]; 3]) -> bool {
    let volume = |apex: [f32; 3], base: [[f32; 3]; 3]| {
        let [p, q, r] = base.map(|corner| [0, 1, 2].map(|axis| f64::from(corner[axis] - apex[axis])));
        p[0] * (q[1] * r[2] - q[2] * r[1])
            + p[1] * (q[2] * r[0] - q[0] * r[2])
            + p[2] * (q[0] * r[1] - q[1] * r[0])
    };
    let sides = [[a, b], [b, c], [c, a]].map(|[one, other]| volume(from, [to, one, other]));
    volume(from, [a, b, c]) * volume(to, [a, b, c]) < 0.0
        && (sides.iter().all(|&it| it >= 0.0) || sides.iter().all(|&it| it <= 0.0))
}

fn meets_keep(from: [f32; 3], to: [f32; 3]) -> bool {
    KEEP.0.triangles().iter().any(|&triangle| crosses(from, to, triangle))
}

impl Land {
    pub fn map(self, is_of_host: bool) -> Option<MapDef> {
        let (def, ground): (_, Arc<dyn Ground>) = match self {
            Self::Flat => return None,
            Self::Keep => (KEEP.1.map(), KEEP.1.clone()),
            Self::Hills => (MapDef::new([60.0, 45.0]).origin([HILLS[0], HILLS[1]]), HILL_GROUND.clone()),
        };
        Some(def.ground(if is_of_host { Arc::new(OfHost(ground)) } else { ground }))
    }

    /// Whether a tile is on a face of the hills that is steeper than 45 degrees at one of its corners.
    pub fn is_cliff(self, tile: [i32; 2]) -> bool {
        let [column, row] = [(tile[0] / 5).min(11), (tile[1] / 5).min(8)];
        let height = |across: i32, along: i32| hill_height([column + across, row + along]);
        let is_steep =
            |[x, y]: [i32; 2]| (height(1, y) - height(0, y)).hypot(height(x, 1) - height(x, 0)) > 5.0;
        self == Self::Hills && [[0, 0], [1, 0], [0, 1], [1, 1]].into_iter().any(is_steep)
    }

    pub fn is_on_floor(self, [x, y, z]: [f32; 3]) -> bool {
        match self {
            Self::Flat => true,
            Self::Keep => meets_keep([x, y, z + LEEWAY], [x, y, z - LEEWAY]),
            Self::Hills => {
                let [across, along] = [(x - HILLS[0]) / 5.0, (y - HILLS[1]) / 5.0];
                let weight = |index: i32, at: f32| (1.0 - (index as f32 - at).abs()).max(0.0);
                let parts = (0..130)
                    .map(|index| [index % 13, index / 13])
                    .map(|it| hill_height(it) * weight(it[0], across) * weight(it[1], along));
                // Only where two edges of the grid meet can a dip and a crest hide between two samples.
                let is_at_corner =
                    [across, along].iter().all(|it| (it - it.round()).abs() * 5.0 < BETWEEN_SAMPLES);
                (parts.sum::<f32>() - z).abs() <= OFF_THE_FLOOR * if is_at_corner { 2.0 } else { 1.0 }
            }
        }
    }

    /// Whether the ground has it on a floor.
    pub fn carries(self, [x, y, z]: [f32; 3]) -> bool {
        let floor = match self {
            Self::Flat => Some(z),
            Self::Keep => KEEP.1.height([x, y], z),
            Self::Hills => HILL_GROUND.height([x, y], z),
        };
        floor.is_some_and(|floor| (floor - z).abs() <= OFF_THE_FLOOR)
    }

    /// For one tick of a walker. Only a short step is sure to have gone round no corner, and only a slow walker not
    /// to have taken the stairs to the floor above.
    pub fn check_step(self, from: [f32; 3], to: [f32; 3], longest: f32) -> Result<(), Finding> {
        let at_waist = |[x, y, z]: [f32; 3]| [x, y, z + WAIST];
        let is_short = distance([from[0], from[1]], [to[0], to[1]]) < 0.5 && longest < 10.0;
        require!(
            self.is_on_floor(to) || self == Self::Keep && !self.carries(from),
            "ground: a walker left the floor, from {from:?} to {to:?}"
        );
        require!(
            !(self == Self::Keep
                && is_short
                && self.carries(from)
                && meets_keep(at_waist(from), at_waist(to))),
            "ground: a walker passed through geometry, from {from:?} to {to:?}"
        );
        Ok(())
    }
}

pub fn distance(a: [f32; 2], b: [f32; 2]) -> f64 {
    (f64::from(a[0]) - f64::from(b[0])).hypot(f64::from(a[1]) - f64::from(b[1]))
}
