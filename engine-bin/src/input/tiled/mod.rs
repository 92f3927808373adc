//! Tiled maps, in XML or JSON: collision layers become walls, and spawn objects monsters.
//!
//! The `tiled` crate is not used to read them: it has no JSON, gives no line for an error, and
//! unpacks every layer without a bound. The tests use it as an independent reader.

mod element;
mod objects;
mod shape;
mod tiles;

use std::path::Path;
use std::sync::Arc;

use ninegrid::MapDef;

use super::loader::Loader;
use super::model::Name;
use super::problem::{Problem, Source};
use super::runs::{Runs, check_tiles};
use crate::text::{counted, quoted};
use element::Element;
use objects::{Library, is_spawn, unused_properties};
use shape::Shape;

/// A tile or object layer, with what its groups add to it.
struct Layer<'a> {
    element: &'a Element,
    collides: bool,
    /// In pixels.
    offset: [f64; 2],
}

fn flatten<'a>(
    group: &'a Element,
    collides: bool,
    offset: [f64; 2],
    layers: &mut Vec<Layer<'a>>,
) -> Result<(), Problem> {
    for element in
        group.children.iter().filter(|child| matches!(child.tag.as_str(), "layer" | "objectgroup" | "group"))
    {
        let collides = collides
            || element.attribute("name").is_some_and(|name| name.to_lowercase().contains("collision"));
        let offset = [offset[0] + element.number("offsetx")?, offset[1] + element.number("offsety")?];
        if element.tag == "group" {
            flatten(element, collides, offset, layers)?
        } else {
            layers.push(Layer { element, collides, offset })
        }
    }
    Ok(())
}

/// The tiles that a map, layer or chunk covers: its corner and its size.
fn extent(element: &Element) -> Result<([i64; 2], [i64; 2]), Problem> {
    let signed = |name| element.parsed::<i32>(name).map(|value| i64::from(value.unwrap_or(0)));
    let size = |name| element.parsed::<u32>(name).map(|value| i64::from(value.unwrap_or(0)));
    let size = [size("width")?, size("height")?];
    check_tiles(size[0] as u64 * size[1] as u64, &element.place)?;
    Ok(([signed("x")?, signed("y")?], size))
}

/// One map while it is read.
struct Import<'a> {
    root: &'a Element,
    folder: &'a Path,
    name: &'a Name,
    /// A tile's size in pixels.
    tile: [f64; 2],
    bounds: [i64; 4],
    walls: Runs,
    unpacked: u64,
    library: Library,
}

impl Loader<'_> {
    pub(super) fn read_tiled(
        &mut self,
        source: &Arc<Source>,
        path: &Path,
        name: &Name,
    ) -> Result<MapDef, Problem> {
        let root = &Element::parse(source)?;
        let tile = [root.number("tilewidth")?, root.number("tileheight")?];
        if root.tag != "map" || tile[0] <= 0.0 || tile[1] <= 0.0 {
            return Err(root
                .place
                .error("this is not a Tiled map, which has layers, a `tilewidth` and a `tileheight`"));
        }
        if let Some(other) = root.attribute("orientation").filter(|&orientation| orientation != "orthogonal")
        {
            return Err(root
                .place
                .error(format!("the map is {}; only orthogonal maps can be read", quoted(other))));
        }
        let mut layers = Vec::new();
        flatten(root, false, [0.0; 2], &mut layers)?;
        let (bounds, folder) = (map_bounds(root, &layers, tile)?, path.parent().unwrap_or(path));
        let mut import = Import {
            root,
            folder,
            name,
            tile,
            bounds,
            walls: Runs::default(),
            unpacked: 0,
            library: Library::new(),
        };
        let mut objects = Vec::new();
        for layer in &layers {
            for object in layer.element.all("object") {
                let (object, anchor) =
                    self.resolve(&mut import.library, import.root, import.folder, object)?;
                if layer.collides || is_spawn(&object) {
                    objects.push((Shape::new(&object, layer.offset, anchor, tile)?, object));
                }
            }
        }
        if matches!(root.attribute("infinite"), Some("1" | "true")) {
            objects.iter().for_each(|(shape, _)| import.widen_to(shape.bounds()));
        }
        let [x0, y0, x1, y1] = import.bounds;
        check_tiles(((x1 - x0) as u64).saturating_mul((y1 - y0) as u64), &root.place)?;
        layers.iter().filter(|layer| layer.collides).try_for_each(|layer| import.add_tiles(layer))?;
        self.add_objects(&mut import, &objects)?;

        let [x0, y0, x1, y1] = import.bounds.map(|edge| edge as f32);
        import.walls.0.retain(|run| run[2] > x0 && run[0] < x1 && run[3] > y0 && run[1] < y1);
        Ok(MapDef::new([x1 - x0, y1 - y0]).origin([x0, y0]).walls(import.walls.0))
    }

    fn add_objects(&mut self, import: &mut Import, objects: &[(Shape, Element)]) -> Result<(), Problem> {
        let (mut bare, mut unused) = (Vec::new(), std::collections::BTreeSet::new());
        for (shape, object) in objects {
            let mut covered = Runs::default();
            shape.cover(import.bounds, &mut covered, &mut import.unpacked, object)?;
            if !is_spawn(object) {
                bare.extend(covered.0.is_empty().then_some(object));
                import.walls.0.extend(covered.0);
                continue;
            }
            let [x0, y0, x1, y1] = shape.bounds();
            let middle = [x0.midpoint(x1) as f32, y0.midpoint(y1) as f32];
            if shape.is_empty() && object.number("x")? == 0.0 && object.number("y")? == 0.0 {
                covered.0.push(import.bounds.map(|edge| edge as f32));
            } else if covered.0.is_empty() {
                covered.0.push([middle[0], middle[1], middle[0], middle[1]]);
            }
            let added = self.add_spawn(object, import.name, covered.0);
            // A JSON map gives no line, so the id has to lead to the object.
            let id = object.attribute("id").map(|id| format!(" (object {})", quoted(id))).unwrap_or_default();
            self.problems.ok(added.map_err(|mut problem| {
                problem.message += &id;
                problem
            }));
            unused.extend(unused_properties(object));
        }
        if !unused.is_empty() {
            let names: Vec<_> = unused.iter().take(20).map(|name| quoted(name)).collect();
            self.problems.push(
                import.root.place.error(format!("ignoring the spawn properties {}", names.join(", "))).note(),
            );
        }
        if let Some(first) = bare.first() {
            let objects = counted(bare.len() as u64, "collision object");
            self.problems.push(
                first
                    .place
                    .error(format!(
                        "no wall comes of {objects}: a point, a polyline, a sliver or a shape off the map holds no tile centre"
                    ))
                    .warning(),
            );
        }
        Ok(())
    }
}

/// An infinite map reaches as far as its chunks do.
fn map_bounds(root: &Element, layers: &[Layer], tile: [f64; 2]) -> Result<[i64; 4], Problem> {
    let (_, [width, height]) = extent(root)?;
    let mut chunks = layers.iter().flat_map(|layer| {
        layer.element.all("data").flat_map(|data| data.all("chunk")).map(move |chunk| (layer, chunk))
    });
    chunks.try_fold([0, 0, width, height], |[x0, y0, x1, y1], (layer, chunk)| {
        let (corner, [width, height]) = extent(chunk)?;
        let [x, y] = layer.shifted(corner, tile);
        Ok([x0.min(x), y0.min(y), x1.max(x + width), y1.max(y + height)])
    })
}

impl Layer<'_> {
    /// Where the layer's offset takes a tile.
    fn shifted(&self, at: [i64; 2], tile: [f64; 2]) -> [i64; 2] {
        [0, 1].map(|axis| at[axis] + (self.offset[axis] / tile[axis]).clamp(-1e9, 1e9).round() as i64)
    }
}

impl Import<'_> {
    fn widen_to(&mut self, area: [f64; 4]) {
        for axis in 0..2 {
            self.bounds[axis] = self.bounds[axis].min(area[axis].max(-1e9).floor() as i64);
            self.bounds[axis + 2] = self.bounds[axis + 2].max(area[axis + 2].min(1e9).ceil() as i64);
        }
    }

    fn add_tiles(&mut self, layer: &Layer) -> Result<(), Problem> {
        let Some(data) = layer.element.child("data") else { return Ok(()) };
        let whole = (!matches!(self.root.attribute("infinite"), Some("1" | "true")) || !data.text.is_empty())
            .then_some((data, layer.element));
        for (block, sized) in data.all("chunk").map(|chunk| (chunk, chunk)).chain(whole) {
            let (corner, size) = extent(sized)?;
            self.unpacked += (size[0] * size[1]) as u64;
            check_tiles(self.unpacked, &block.place)?;
            tiles::add_filled(data, block, layer.shifted(corner, self.tile), size, &mut self.walls)?;
        }
        Ok(())
    }
}
