//! What a tile's number stands for, in the tilesets of a map or a template.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::element::Element;
use super::projection::Projection;
use super::properties::properties;
use super::shape::{Look, Shape};
use crate::input::keys;
use crate::input::loader::{BULK, Loader};
use crate::input::numbers::Notation;
use crate::input::problem::Problem;

/// The rest of a tile's number says how it is flipped.
pub const TILE_BITS: u32 = 0x0FFF_FFFF;

/// A map or a template, with the folder that its links start from.
pub type Owner<'a> = (&'a Element, &'a Path);

pub struct Tile {
    /// All that its tileset says of it.
    pub entry: Option<Element>,
    pub look: Rc<Look>,
}

/// What of a tile is wall.
#[derive(PartialEq)]
pub enum Solid {
    Nothing,
    All,
    Shapes,
}

impl Tile {
    fn new(tileset: &Element, id: u32, map: Projection) -> Result<Self, Problem> {
        // Old JSON has a tile's properties apart from the rest.
        let mut entries = tileset.all("tile").filter(|entry| entry.parsed("id").ok().flatten() == Some(id));
        let mut entry = entries.next().cloned();
        entry
            .iter_mut()
            .for_each(|entry| entries.by_ref().for_each(|more| entry.inherit(more, |_| true, |_| true)));
        let mut sizes = vec![tileset.pair(["tilewidth", "tileheight"])?];
        if let Some(entry) = &entry {
            sizes.extend([entry.pair(["imagewidth", "imageheight"])?]);
            sizes.extend(entry.child("image").map(|image| image.pair(["width", "height"])).transpose()?);
            sizes.push(entry.pair(["width", "height"])?);
        }
        let size = sizes.into_iter().rfind(|size| size[0] > 0.0 && size[1] > 0.0).unwrap_or(map.tile);
        let offset = tileset.child("tileoffset").map_or(Ok([0.0; 2]), |offset| offset.pair(["x", "y"]))?;
        let grid =
            match tileset.child("grid").filter(|grid| grid.attribute("orientation") == Some("isometric")) {
                Some(grid) => Projection {
                    tile: grid.pair(["width", "height"])?.map(|side| side.max(1.0)),
                    is_isometric: true,
                },
                None => Projection { tile: size, is_isometric: false },
            };
        let objects =
            entry.iter().flat_map(|entry| entry.all("objectgroup")).flat_map(|group| group.all("object"));
        let shapes = objects.map(|object| Shape::new(object, [0.0; 2], grid)).collect::<Result<_, _>>()?;
        let anchor = anchor(tileset.attribute("objectalignment"), map);
        let fills_cell = tileset.attribute("tilerendersize") == Some("grid");
        let keeps_aspect = tileset.attribute("fillmode") == Some("preserve-aspect-fit");
        Ok(Self { entry, look: Look { size, offset, anchor, shapes, grid, fills_cell, keeps_aspect }.into() })
    }

    /// The wall property decides, by default `collides`; without it, its collision shapes do.
    pub fn solid(&self, named: Option<&str>) -> Result<Solid, Problem> {
        let (mut all, key) = (self.entry.iter().flat_map(properties), named.unwrap_or("collides"));
        Ok(
            match all.find(|property| property.name == key && (named.is_some() || !property.text.is_empty()))
            {
                Some(it)
                    if it.text.is_empty()
                        || Notation::default().value(&it.text, key, keys::Shape::Flag, it.place)?.flag()
                            == Some(true) =>
                {
                    Solid::All
                }
                None if !self.look.shapes.is_empty() => Solid::Shapes,
                _ => Solid::Nothing,
            },
        )
    }
}

fn anchor(alignment: Option<&str>, map: Projection) -> [f64; 2] {
    let default = if map.is_isometric { "bottom" } else { "bottomleft" };
    let alignment = alignment.filter(|&name| name != "unspecified").unwrap_or(default);
    [["left", "right"], ["top", "bottom"]]
        .map(|ends| ends.iter().position(|end| alignment.contains(end)).map_or(0.5, |end| end as f64))
}

/// Templates and tilesets, each read once.
pub struct Library {
    pub projection: Projection,
    files: HashMap<PathBuf, Option<Rc<Element>>>,
    /// By the address of their tileset, which lives as long as the map is read.
    tiles: HashMap<(*const Element, u32), Rc<Tile>>,
}

impl Library {
    pub fn new(projection: Projection) -> Self {
        Self { projection, files: HashMap::new(), tiles: HashMap::new() }
    }

    pub fn linked(&mut self, loader: &mut Loader, path: PathBuf, from: &Element) -> Option<Rc<Element>> {
        let read = |path: &PathBuf| {
            let source = loader.open(path, &BULK, Some(&from.place))?;
            loader.problems.ok(Element::parse(&source)).map(Rc::new)
        };
        self.files.entry(path).or_insert_with_key(read).clone()
    }

    /// One that no tileset has is plain, and of the map's size.
    pub fn tile(
        &mut self,
        loader: &mut Loader,
        (owner, folder): Owner,
        gid: u32,
    ) -> Result<Rc<Tile>, Problem> {
        let number = gid & TILE_BITS;
        let numbered = owner
            .all("tileset")
            .filter_map(|tileset| Some((tileset.parsed::<u32>("firstgid").ok()??, tileset)));
        let (first, tileset) = numbered
            .filter(|&(first, _)| first <= number)
            .max_by_key(|&(first, _)| first)
            .unwrap_or((0, owner));
        if let Some(known) = self.tiles.get(&(std::ptr::from_ref(tileset), number - first)) {
            return Ok(known.clone());
        }
        let external = tileset.attribute("source").map(|file| folder.join(file)).and_then(|path| {
            if !path.exists() && self.files.insert(path.clone(), None).is_none() {
                let message = format!(
                    "{} is missing, so its tiles have no class, properties or collision shapes",
                    path.display()
                );
                loader.problems.push(tileset.place.error(message).warning());
            }
            self.linked(loader, path, tileset)
        });
        let tile =
            Rc::new(Tile::new(external.as_deref().unwrap_or(tileset), number - first, self.projection)?);
        self.tiles.insert((std::ptr::from_ref(tileset), number - first), tile.clone());
        Ok(tile)
    }
}
