//! The objects that are the game's own business.

use super::layers::Layer;
use super::objects::Object;
use super::patrol::{corners, narrowed};
use super::projection::Projection;
use super::properties::{own_properties, properties};
use super::shape::{Shape, bounds};
use crate::input::problem::Problem;
use crate::own::Marker;

pub fn marker(object: &Object, layer: &Layer, projection: Projection) -> Result<Marker, Problem> {
    let (points, _) = corners(&object.element, layer, projection)?;
    let shape = Shape::new(&object.element, layer.offset, projection)?;
    let area = match &object.tile {
        _ if !points.is_empty() => bounds(points.iter().copied()),
        Some((tile, _)) => shape.footprint(&tile.look).bounds(),
        None => shape.bounds(),
    };
    Ok(Marker {
        id: object.element.parsed("id")?.unwrap_or(0),
        name: object.element.attribute("name").unwrap_or_default().into(),
        kind: object.element.class().unwrap_or_default().into(),
        layer: layer.element.attribute("name").unwrap_or_default().into(),
        at: narrowed([area[0].midpoint(area[2]), area[1].midpoint(area[3])]),
        area: narrowed(area),
        points: points.into_iter().map(narrowed).collect(),
        properties: own_properties(&properties(&object.element)),
    })
}
