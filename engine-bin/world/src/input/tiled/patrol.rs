//! The lines that are drawn on a map, and the patrols that follow them.

use super::element::Element;
use super::layers::Layer;
use super::projection::Projection;
use super::properties::Property;
use super::shape::{Shape, points_in};
use crate::input::problem::Problem;

/// In tiles: the corners of a polygon or a polyline, and whether it is a polygon.
pub fn corners(
    object: &Element,
    layer: &Layer,
    projection: Projection,
) -> Result<(Vec<[f64; 2]>, bool), Problem> {
    let Some(line) = object.children.iter().find(|it| it.tag == "polygon" || it.tag == "polyline") else {
        return Ok((Vec::new(), false));
    };
    let shape = Shape::new(object, layer.offset, projection)?;
    Ok((points_in(line)?.into_iter().map(|point| shape.on_map(point)).collect(), line.tag == "polygon"))
}

pub fn narrowed<const N: usize>(numbers: [f64; N]) -> [f32; N] {
    numbers.map(|number| number as f32)
}

/// The waypoints of a spawn's `path`.
pub struct Patrol {
    corners: Vec<[f32; 2]>,
    is_closed: bool,
}

impl Patrol {
    /// Whether this property gives one.
    pub fn is_named_by(property: &Property) -> bool {
        property.name == "path" && property.sort == "object" && property.text != "0"
    }

    /// None, unless the object is a polygon or a polyline.
    pub fn along(line: &Element, layer: &Layer, projection: Projection) -> Result<Option<Self>, Problem> {
        let (corners, is_closed) = corners(line, layer, projection)?;
        Ok((!corners.is_empty())
            .then(|| Self { corners: corners.into_iter().map(narrowed).collect(), is_closed }))
    }

    /// A loop on a polyline comes back the way that it went.
    pub fn waypoints(&self, is_looped: bool) -> Vec<[f32; 2]> {
        let mut waypoints = self.corners.clone();
        if is_looped && !self.is_closed && waypoints.len() > 2 {
            waypoints.extend(self.corners[1..self.corners.len() - 1].iter().rev());
        }
        waypoints
    }
}
