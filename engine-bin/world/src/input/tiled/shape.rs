//! The shape of a Tiled object, and the tiles whose centres it holds.

use std::rc::Rc;

use super::element::Element;
use super::projection::{Pixels, Projection};
use crate::input::problem::{Place, Problem};
use crate::input::runs::{Runs, check_tiles};

const FLIPPED_ACROSS: u32 = 1 << 31;
const FLIPPED_DOWN: u32 = 1 << 30;
const FLIPPED_DIAGONALLY: u32 = 1 << 29;

/// How a tile of a tileset is drawn, and what of it collides.
pub struct Look {
    pub size: Pixels,
    pub offset: Pixels,
    /// Where in its box an object's position lies, from 0 to 1 on each axis.
    pub anchor: Pixels,
    pub shapes: Vec<Shape>,
    /// That of the tileset's own grid, on which the shapes are drawn.
    pub grid: Projection,
    /// In a layer it is drawn at the size of the map's tiles.
    pub fills_cell: bool,
    /// In a box of other proportions it is drawn as large as fits, in the middle.
    pub keeps_aspect: bool,
}

#[derive(Clone)]
enum Outline {
    Rectangle,
    Ellipse,
    Capsule,
    Polygon(Vec<Pixels>),
    Polyline(Vec<Pixels>),
    /// A point or a text.
    Thin,
    /// A tile's collision shapes, with its flips. The box is then upright on the screen.
    Shapes(Rc<Look>, u32),
}

#[derive(Clone)]
pub struct Shape {
    outline: Outline,
    /// The point it is rotated about.
    pivot: Pixels,
    /// Its bounding box before rotation, from the pivot.
    corner: Pixels,
    size: Pixels,
    sin_cos: (f64, f64),
    projection: Projection,
}

/// Those of a polygon or a polyline, from its object's place.
pub fn points_in(line: &Element) -> Result<Vec<Pixels>, Problem> {
    let number = |text: &str| text.parse().ok().filter(|number: &f64| number.abs() < 1e12);
    let point = |text: &str| text.split_once(',').and_then(|(x, y)| Some([number(x)?, number(y)?]));
    let points: Option<Vec<Pixels>> =
        line.attribute("points").unwrap_or_default().split_whitespace().map(point).collect();
    points
        .filter(|points| !points.is_empty())
        .ok_or_else(|| line.place.error(format!("the {}'s points are damaged", line.tag)))
}

fn outline_of(object: &Element) -> Result<Outline, Problem> {
    Ok(
        match object.children.iter().find(|child| {
            ["ellipse", "capsule", "point", "polyline", "polygon", "text"].contains(&&*child.tag)
        }) {
            Some(polygon) if polygon.tag == "polygon" => Outline::Polygon(points_in(polygon)?),
            Some(line) if line.tag == "polyline" => points_in(line).map_or(Outline::Thin, Outline::Polyline),
            Some(child) if child.tag == "ellipse" => Outline::Ellipse,
            Some(child) if child.tag == "capsule" => Outline::Capsule,
            Some(_) => Outline::Thin,
            None => Outline::Rectangle,
        },
    )
}

impl Shape {
    /// `offset` is its layer's, in the map's pixels.
    pub fn new(object: &Element, offset: Pixels, projection: Projection) -> Result<Self, Problem> {
        let (outline, [x, y]) = (outline_of(object)?, object.pair(["x", "y"])?);
        let (corner, size) = match &outline {
            Outline::Polygon(points) => {
                let [x0, y0, x1, y1] = bounds(points.iter().copied());
                ([x0, y0], [x1 - x0, y1 - y0])
            }
            _ => ([0.0; 2], object.pair(["width", "height"])?),
        };
        // Rounded, so that a quarter turn is exact.
        let (sin, cos) = libm::sincos(object.number("rotation")?.to_radians());
        let exact = |value: f64| if value.abs() < 1e-12 { 0.0 } else { value };
        Ok(Self {
            outline,
            pivot: [x + offset[0], y + offset[1]],
            corner,
            size,
            sin_cos: (exact(sin), exact(cos)),
            projection,
        })
    }

    /// The box of an object that shows this tile, on the screen.
    fn drawn_as(&self, look: &Look) -> (Pixels, Pixels) {
        let size = [0, 1].map(|axis| if self.size[axis] == 0.0 { look.size[axis] } else { self.size[axis] });
        look.drawn_in([0, 1].map(|axis| -look.anchor[axis] * size[axis]), size)
    }

    /// The ground under an object that shows this tile. On an isometric map, that is the diamond at its foot.
    pub fn footprint(self, look: &Look) -> Self {
        let (corner, size) = self.drawn_as(look);
        if !self.projection.is_isometric {
            return Self { corner, size, ..self };
        }
        let foot = self.projection.to_map([corner[0] + size[0] / 2.0, corner[1] + size[1]]);
        let side = size[0] / self.projection.tile[0] * self.projection.tile[1];
        Self { corner: foot.map(|along| along - side), size: [side; 2], ..self }
    }

    /// The collision shapes of an object that shows this tile.
    pub fn with_shapes_of(self, look: &Rc<Look>, gid: u32) -> Self {
        let (corner, size) = self.drawn_as(look);
        Self { outline: Outline::Shapes(look.clone(), gid), corner, size, ..self }
    }

    /// The collision shapes of this tile in the first cell of a layer, whose lower left corner it shares.
    pub fn of_cell(look: &Rc<Look>, gid: u32, projection: Projection) -> Self {
        let turned = |[across, down]: Pixels| {
            if gid & FLIPPED_DIAGONALLY == 0 { [across, down] } else { [down, across] }
        };
        let frame = if look.fills_cell { projection.tile } else { look.size };
        let left = if projection.is_isometric { -projection.tile[0] / 2.0 } else { 0.0 };
        // A turned tile keeps its middle, where its turned frame has that.
        let (inset, size) = look.drawn_in([0.0; 2], frame);
        let middle =
            [0, 1].map(|axis| inset[axis] + size[axis] / 2.0 - frame[axis] / 2.0 + turned(frame)[axis] / 2.0);
        let (origin, size) = ([left, projection.tile[1] - turned(frame)[1]], turned(size));
        let corner = [0, 1].map(|axis| origin[axis] + middle[axis] - size[axis] / 2.0);
        Self {
            outline: Outline::Shapes(look.clone(), gid),
            pivot: [0.0; 2],
            corner,
            size,
            sin_cos: (0.0, 1.0),
            projection,
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.outline, Outline::Thin | Outline::Polyline(_))
            || self.size[0] <= 0.0
            || self.size[1] <= 0.0
    }

    /// Turns a point about the pivot, as on the screen: with `way` 1 from its box to the map, and with -1 back.
    fn turned(&self, point: Pixels, way: f64) -> Pixels {
        let ((sin, cos), is_upright) = (self.sin_cos, matches!(self.outline, Outline::Shapes(..)));
        if self.sin_cos == (0.0, 1.0) && !is_upright {
            return point;
        }
        let [x, y] = if is_upright && way > 0.0 { point } else { self.projection.to_screen(point) };
        let turned = [x * cos - y * sin * way, x * sin * way + y * cos];
        if is_upright && way < 0.0 { turned } else { self.projection.to_map(turned) }
    }

    /// In tiles: where a point of its box lies.
    pub fn on_map(&self, point: Pixels) -> [f64; 2] {
        let turned = self.turned(point, 1.0);
        [0, 1].map(|axis| (self.pivot[axis] + turned[axis]) / self.projection.unit()[axis])
    }

    /// Its bounding rectangle on the map, in tiles.
    pub fn bounds(&self) -> [f64; 4] {
        bounds(
            [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].into_iter().map(|share| {
                self.on_map([0, 1].map(|axis| self.corner[axis] + share[axis] * self.size[axis]))
            }),
        )
    }

    fn holds(&self, point: Pixels) -> bool {
        let point = self.turned([0, 1].map(|axis| point[axis] - self.pivot[axis]), -1.0);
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
            Outline::Thin | Outline::Polyline(_) => false,
            Outline::Shapes(look, gid) => {
                x < half[0]
                    && y < half[1]
                    && look.collides_at(
                        [0, 1].map(|axis| (point[axis] - self.corner[axis]) / self.size[axis]),
                        *gid,
                    )
            }
        }
    }

    fn cost(&self) -> u64 {
        match &self.outline {
            Outline::Polygon(points) => (points.len() as u64).div_ceil(4),
            Outline::Shapes(look, _) => look.shapes.iter().map(Self::cost).sum(),
            _ => 1,
        }
    }

    /// In tiles: the line that it comes down to, if it is a polyline, or at least a tile long and under a tile wide.
    pub fn spine(&self) -> Vec<[f64; 2]> {
        let unit = self.projection.unit();
        let long = usize::from(self.size[1] / unit[1] > self.size[0] / unit[0]);
        let is_sliver = self.size[long] >= unit[long] && self.size[1 - long] < unit[1 - long];
        match &self.outline {
            Outline::Polyline(points) => points.iter().map(|&point| self.on_map(point)).collect(),
            Outline::Thin | Outline::Shapes(..) => Vec::new(),
            _ if is_sliver => {
                let mut ends = [[0, 1].map(|axis| self.corner[axis] + self.size[axis] / 2.0); 2];
                ends[0][long] = self.corner[long];
                ends[1][long] = self.corner[long] + self.size[long];
                ends.map(|end| self.on_map(end)).into()
            }
            _ => Vec::new(),
        }
    }

    /// Adds the tiles of `map` that it covers. `work` counts the tests made for the whole file.
    pub fn cover(
        &self,
        map: [i64; 4],
        into: &mut Runs,
        work: &mut u64,
        place: &Place,
    ) -> Result<(), Problem> {
        let bounds = self.bounds();
        let [x0, y0] = [0, 1].map(|axis| ((bounds[axis] - 0.5).ceil() as i64).max(map[axis]));
        let [x1, y1] = [2, 3].map(|axis| ((bounds[axis] - 0.5).floor() as i64 + 1).min(map[axis]));
        if self.is_empty() || x0 >= x1 || y0 >= y1 {
            return Ok(());
        }
        let (sin, cos) = self.sin_cos;
        if matches!(self.outline, Outline::Rectangle)
            && (sin == 0.0 || cos == 0.0 && !self.projection.is_isometric)
        {
            into.0.push([x0, y0, x1, y1].map(|edge| edge as f32));
            return Ok(());
        }
        *work = work.saturating_add((((x1 - x0) * (y1 - y0)) as u64).saturating_mul(self.cost()));
        check_tiles(*work, place)?;
        let unit = self.projection.unit();
        (y0..y1)
            .flat_map(|y| (x0..x1).map(move |x| [x, y]))
            .filter(|tile| self.holds([0, 1].map(|axis| (tile[axis] as f64 + 0.5) * unit[axis])))
            .try_for_each(|tile| into.add(tile, place))
    }
}

impl Look {
    /// The corner and size at which it is drawn, in a box with that corner and size.
    fn drawn_in(&self, corner: Pixels, frame: Pixels) -> (Pixels, Pixels) {
        let scale =
            [0, 1].map(|axis| if self.size[axis] > 0.0 { frame[axis] / self.size[axis] } else { 1.0 });
        let (scale, size) = match scale[0].min(scale[1]) {
            least if self.keeps_aspect => ([least; 2], self.size.map(|side| side * least)),
            _ => (scale, frame),
        };
        (
            [0, 1].map(|axis| {
                corner[axis] + self.offset[axis] * scale[axis] + (frame[axis] - size[axis]) / 2.0
            }),
            size,
        )
    }

    /// `share` is how far across and down the drawn tile the point is, from 0 to 1.
    fn collides_at(&self, share: [f64; 2], gid: u32) -> bool {
        let [across, down] = [(0, FLIPPED_ACROSS), (1, FLIPPED_DOWN)]
            .map(|(axis, flip)| if gid & flip == 0 { share[axis] } else { 1.0 - share[axis] });
        let [across, down] = if gid & FLIPPED_DIAGONALLY == 0 { [across, down] } else { [down, across] };
        let ([x, y], [width, height]) = ([across * self.size[0], down * self.size[1]], self.grid.tile);
        let point = if self.grid.is_isometric {
            self.grid.to_map([x - width / 2.0, y - self.size[1] + height])
        } else {
            [x, y]
        };
        self.shapes.iter().any(|shape| !shape.is_empty() && shape.holds(point))
    }
}

pub fn bounds(points: impl Iterator<Item = Pixels>) -> [f64; 4] {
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
