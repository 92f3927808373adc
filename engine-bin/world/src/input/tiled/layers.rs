//! A map's tile and object layers, and which of them are obstacles.

use super::element::Element;
use super::projection::{Pixels, Projection};
use crate::input::fields::Fields;
use crate::input::keys::TILED_LAYERS;
use crate::input::problem::Problem;
use crate::input::runs::check_tiles;
use crate::text::{quoted, suggestion};

/// With what its groups add to it.
pub struct Layer<'a> {
    pub element: &'a Element,
    /// Its own, and those of its groups.
    names: Vec<&'a str>,
    /// In the map's pixels.
    pub offset: Pixels,
    /// Its index in [`TILED_LAYERS`], for each sort of obstacle that it is.
    pub obstacles: Vec<usize>,
}

pub const WALL: usize = 0;

/// The tiles that a map, layer or chunk covers: its corner and its size.
pub fn extent(element: &Element) -> Result<([i64; 2], [i64; 2]), Problem> {
    let signed = |name| element.parsed::<i32>(name).map(|value| i64::from(value.unwrap_or(0)));
    let size = |name| element.parsed::<u32>(name).map(|value| i64::from(value.unwrap_or(0)));
    let size = [size("width")?, size("height")?];
    check_tiles(size[0] as u64 * size[1] as u64, &element.place)?;
    Ok(([signed("x")?, signed("y")?], size))
}

impl<'a> Layer<'a> {
    /// `keys` are those of the scenario's `[[map]]`.
    pub fn all(
        root: &'a Element,
        projection: Projection,
        keys: Option<&Fields>,
    ) -> Result<Vec<Self>, Problem> {
        let mut layers = Vec::new();
        Self { element: root, names: Vec::new(), offset: [0.0; 2], obstacles: Vec::new() }
            .flatten(projection, &mut layers)?;
        for (sort, key) in TILED_LAYERS.iter().enumerate() {
            for item in keys.map_or(&[][..], |keys| keys.items(key.name)) {
                let name = item.text().unwrap_or_default();
                let named = layers.iter_mut().filter(|layer| layer.names.contains(&name));
                if named.map(|layer| layer.obstacles.push(sort)).count() == 0 {
                    let hint = suggestion(name, layers.iter().flat_map(|layer| layer.names.iter().copied()));
                    return Err(item.place.error(format!("the map has no layer {}{hint}", quoted(name))));
                }
            }
        }
        if keys.is_none_or(|keys| keys.get(TILED_LAYERS[WALL].name).is_none()) {
            let collides = |layer: &&mut Self| {
                layer.obstacles.is_empty()
                    && layer.names.iter().any(|name| name.to_lowercase().contains("collision"))
            };
            layers.iter_mut().filter(collides).for_each(|layer| layer.obstacles.push(WALL));
        }
        Ok(layers)
    }

    fn flatten(&self, projection: Projection, layers: &mut Vec<Self>) -> Result<(), Problem> {
        for element in self
            .element
            .children
            .iter()
            .filter(|child| matches!(&*child.tag, "layer" | "objectgroup" | "group"))
        {
            let [x, y] = projection.to_map(element.pair(["offsetx", "offsety"])?);
            let names = self.names.iter().copied().chain(element.attribute("name")).collect();
            let layer = Self {
                element,
                names,
                offset: [self.offset[0] + x, self.offset[1] + y],
                obstacles: Vec::new(),
            };
            if element.tag == "group" { layer.flatten(projection, layers)? } else { layers.push(layer) }
        }
        Ok(())
    }

    /// Where the layer's offset takes a tile.
    pub fn shifted(&self, at: [i64; 2], projection: Projection) -> [i64; 2] {
        [0, 1].map(|axis| {
            at[axis] + (self.offset[axis] / projection.unit()[axis]).clamp(-1e9, 1e9).round() as i64
        })
    }
}

/// An infinite map reaches as far as its chunks do.
pub fn map_bounds(root: &Element, layers: &[Layer], projection: Projection) -> Result<[i64; 4], Problem> {
    let (_, [width, height]) = extent(root)?;
    let mut chunks = layers.iter().flat_map(|layer| {
        layer.element.all("data").flat_map(|data| data.all("chunk")).map(move |chunk| (layer, chunk))
    });
    chunks.try_fold([0, 0, width, height], |[x0, y0, x1, y1], (layer, chunk)| {
        let (corner, [width, height]) = extent(chunk)?;
        let [x, y] = layer.shifted(corner, projection);
        Ok([x0.min(x), y0.min(y), x1.max(x + width), y1.max(y + height)])
    })
}
