//! The ground of a declared map, with what the command line needs to know of it besides.

use std::sync::Arc;

use ninegrid::{Ground, Heights, MapDef};
use ninegrid_level::Level;

/// Hills are drawn as at most so many squares along each axis.
const HILL_SQUARES: f32 = 96.0;

/// What to draw, and where to scatter.
pub struct Landscape {
    pub ground: Arc<dyn Ground>,
    /// The same, unless it is hills.
    pub level: Option<Arc<Level>>,
    /// Its size and its ground, and nothing else.
    pub def: MapDef,
    /// Where one can stand.
    pub polygons: Vec<Vec<[f32; 3]>>,
    /// Rising: the lowest height, the heights between storeys, and the highest.
    pub storeys: Vec<f32>,
}

fn middle(corners: &[[f32; 3]]) -> [f32; 3] {
    [0, 1, 2].map(|axis| corners.iter().map(|corner| corner[axis]).sum::<f32>() / corners.len() as f32)
}

impl Landscape {
    pub fn of_level(level: Arc<Level>) -> Self {
        let polygons = level.polygons().map(Vec::from).collect();
        Self { level: Some(level.clone()), ..Self::new(level.map(), polygons, level) }
    }

    pub fn of_hills(hills: Heights, [x0, y0, x1, y1]: [f32; 4]) -> Self {
        let side = (x1 - x0).max(y1 - y0) / HILL_SQUARES;
        let corner = |column: u32, row: u32| {
            let at @ [x, y] = [(x0 + column as f32 * side).min(x1), (y0 + row as f32 * side).min(y1)];
            [x, y, hills.height(at, 0.0).unwrap_or_default()]
        };
        let [columns, rows] = [x1 - x0, y1 - y0].map(|length| (length / side).ceil() as u32);
        let square = |x, y| vec![corner(x, y), corner(x + 1, y), corner(x + 1, y + 1), corner(x, y + 1)];
        let polygons =
            (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))).map(|(x, y)| square(x, y)).collect();
        let ground = Arc::new(hills);
        Self::new(MapDef::new([x1 - x0, y1 - y0]).origin([x0, y0]).ground(ground.clone()), polygons, ground)
    }

    /// One that a flight recording holds.
    pub fn unpack(bytes: &[u8]) -> Result<Self, String> {
        if let Some((hills, area)) = Heights::unpack(bytes) {
            return Ok(Self::of_hills(hills, area));
        }
        Ok(Self::of_level(Level::from_bytes(bytes).map_err(|error| error.to_string())?))
    }

    /// A storey ends where a floor lies over another of that storey.
    fn new(def: MapDef, mut polygons: Vec<Vec<[f32; 3]>>, ground: Arc<dyn Ground>) -> Self {
        polygons.sort_by(|a, b| middle(a)[2].total_cmp(&middle(b)[2]));
        let heights = || polygons.iter().flatten().map(|corner| corner[2]);
        let [lowest, highest] = [heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max)];
        let mut storeys = vec![lowest];
        for [x, y, z] in polygons.iter().map(|polygon| middle(polygon)) {
            let base = storeys[storeys.len() - 1];
            let [own, below] = [z, base].map(|near| ground.height([x, y], near).unwrap_or(z));
            if below < own && (below >= base || storeys.len() == 1) {
                storeys.push(z - (own - below) / 4.0);
            }
        }
        storeys.push(highest);
        Self { ground, level: None, def, polygons, storeys }
    }

    /// Counted from 0.
    pub fn storey_at(&self, z: f32) -> usize {
        self.storeys[1..self.storeys.len() - 1].partition_point(|&base| base <= z)
    }

    pub fn storey_of(&self, polygon: &[[f32; 3]]) -> usize {
        self.storey_at(middle(polygon)[2])
    }

    pub fn height_range(&self) -> [f32; 2] {
        [self.storeys[0], self.storeys[self.storeys.len() - 1]]
    }

    /// From 0 for the lowest to 1 for the highest.
    pub fn shade_of(&self, polygon: &[[f32; 3]]) -> f32 {
        let [low, high] = self.height_range();
        (middle(polygon)[2] - low) / (high - low).max(1e-6)
    }
}
