//! The shape of a Tiled object, and the tiles whose centres it holds.

use super::element::Element;
use crate::input::problem::Problem;
use crate::input::runs::{Runs, check_tiles};

type Pixels = [f64; 2];

enum Outline {
    Rectangle,
    Ellipse,
    Capsule,
    Polygon(Vec<Pixels>),
    /// A point or a polyline.
    Thin,
}

pub struct Shape {
    outline: Outline,
    /// The point it is rotated about.
    pivot: Pixels,
    /// Its bounding box before rotation, from the pivot.
    corner: Pixels,
    size: Pixels,
    sin_cos: (f64, f64),
    tile: Pixels,
}

impl Shape {
    /// `anchor` says where in its box the pivot lies, from 0 to 1 on each axis.
    pub fn new(object: &Element, offset: Pixels, anchor: Pixels, tile: Pixels) -> Result<Self, Problem> {
        let mut size = [object.number("width")?, object.number("height")?];
        let mut corner = [-anchor[0] * size[0], -anchor[1] * size[1]];
        let kind = object.children.iter().find(|child| child.tag != "properties");
        let outline = match kind.map(|child| (child.tag.as_str(), child)) {
            Some(("ellipse", _)) => Outline::Ellipse,
            Some(("capsule", _)) => Outline::Capsule,
            Some(("point" | "polyline", _)) => Outline::Thin,
            Some(("polygon", polygon)) => {
                let number = |text: &str| text.parse().ok().filter(|number: &f64| number.abs() < 1e12);
                let point =
                    |text: &str| text.split_once(',').and_then(|(x, y)| Some([number(x)?, number(y)?]));
                let points: Option<Vec<Pixels>> =
                    polygon.attribute("points").unwrap_or_default().split_whitespace().map(point).collect();
                let points = points
                    .filter(|points| !points.is_empty())
                    .ok_or_else(|| polygon.place.error("the polygon's points are damaged"))?;
                let bounds = bounds(points.iter().copied());
                (corner, size) = ([bounds[0], bounds[1]], [bounds[2] - bounds[0], bounds[3] - bounds[1]]);
                Outline::Polygon(points)
            }
            None | Some(("text", _)) => Outline::Rectangle,
            Some((other, child)) => {
                return Err(child.place.error(format!(
                    "objects of the shape {} are not supported",
                    crate::text::quoted(other)
                )));
            }
        };
        let pivot = [object.number("x")? + offset[0], object.number("y")? + offset[1]];
        // Rounded, so that a quarter turn is exact.
        let (sin, cos) = libm::sincos(object.number("rotation")?.to_radians());
        let exact = |value: f64| if value.abs() < 1e-12 { 0.0 } else { value };
        Ok(Self { outline, pivot, corner, size, sin_cos: (exact(sin), exact(cos)), tile })
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.outline, Outline::Thin) || self.size[0] <= 0.0 || self.size[1] <= 0.0
    }

    /// Its bounding rectangle on the map, in tiles.
    pub fn bounds(&self) -> [f64; 4] {
        let (sin, cos) = self.sin_cos;
        bounds([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].into_iter().map(|[across, down]| {
            let (x, y) = (self.corner[0] + across * self.size[0], self.corner[1] + down * self.size[1]);
            [
                (self.pivot[0] + x * cos - y * sin) / self.tile[0],
                (self.pivot[1] + x * sin + y * cos) / self.tile[1],
            ]
        }))
    }

    fn holds(&self, tile: [i64; 2]) -> bool {
        let (sin, cos) = self.sin_cos;
        let [dx, dy] = [0, 1].map(|axis| (tile[axis] as f64 + 0.5) * self.tile[axis] - self.pivot[axis]);
        let point = [dx * cos + dy * sin, dy * cos - dx * sin];
        let half = self.size.map(|side| side / 2.0);
        let [x, y] = [0, 1].map(|axis| (point[axis] - self.corner[axis] - half[axis]).abs());
        match &self.outline {
            Outline::Rectangle => x <= half[0] && y <= half[1],
            Outline::Ellipse => (x / half[0]).powi(2) + (y / half[1]).powi(2) <= 1.0,
            Outline::Capsule => {
                let radius = half[0].min(half[1]);
                (x - half[0] + radius).max(0.0).powi(2) + (y - half[1] + radius).max(0.0).powi(2)
                    <= radius * radius
            }
            Outline::Polygon(points) => in_polygon(point, points),
            Outline::Thin => false,
        }
    }

    /// Adds the tiles of `map` that it covers. `work` counts the tests made for the whole file.
    pub fn cover(
        &self,
        map: [i64; 4],
        into: &mut Runs,
        work: &mut u64,
        object: &Element,
    ) -> Result<(), Problem> {
        let bounds = self.bounds();
        let [x0, y0] = [0, 1].map(|axis| ((bounds[axis] - 0.5).ceil() as i64).max(map[axis]));
        let [x1, y1] = [2, 3].map(|axis| ((bounds[axis] - 0.5).floor() as i64 + 1).min(map[axis]));
        if self.is_empty() || x0 >= x1 || y0 >= y1 {
            return Ok(());
        }
        let corners = match &self.outline {
            Outline::Rectangle if self.sin_cos.0 * self.sin_cos.1 == 0.0 => {
                into.0.push([x0, y0, x1, y1].map(|edge| edge as f32));
                return Ok(());
            }
            Outline::Polygon(points) => points.len() as u64,
            _ => 1,
        };
        *work = work.saturating_add((((x1 - x0) * (y1 - y0)) as u64).saturating_mul(corners.div_ceil(4)));
        check_tiles(*work, &object.place)?;
        (y0..y1)
            .flat_map(|y| (x0..x1).map(move |x| [x, y]))
            .filter(|&tile| self.holds(tile))
            .try_for_each(|tile| into.add(tile, &object.place))
    }
}

fn bounds(points: impl Iterator<Item = Pixels>) -> [f64; 4] {
    let nothing = [f64::INFINITY, f64::INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY];
    points.fold(nothing, |[x0, y0, x1, y1], [x, y]| [x0.min(x), y0.min(y), x1.max(x), y1.max(y)])
}

/// By the even-odd rule, the outline included.
fn in_polygon([x, y]: Pixels, points: &[Pixels]) -> bool {
    let mut inside = false;
    for (a, b) in points.iter().zip(points.iter().cycle().skip(1)) {
        let side = (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0]);
        if side == 0.0 && (x - a[0]) * (x - b[0]) <= 0.0 && (y - a[1]) * (y - b[1]) <= 0.0 {
            return true;
        }
        inside ^= (a[1] > y) != (b[1] > y) && (side > 0.0) == (b[1] > a[1]);
    }
    inside
}
