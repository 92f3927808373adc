//! Tiled objects, with what they inherit from templates and tiles, and the monsters they spawn.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use ninegrid::{EntityDef, EntityKind};

use super::element::Element;
use super::tiles::TILE_BITS;
use crate::input::entity::check_count;
use crate::input::keys::{Key, Shape, monster_setting};
use crate::input::loader::{BULK, Loader};
use crate::input::model::{Name, Spawn, Spot};
use crate::input::numbers::Notation;
use crate::input::problem::Problem;
use crate::input::sheet::column_name;

/// Templates and tilesets, each read once.
pub type Library = HashMap<PathBuf, Option<Rc<Element>>>;

const COUNTS: [&str; 2] = ["count", "max_beings"];

/// The properties of a spawn object that mean nothing here.
pub fn unused_properties(object: &Element) -> impl Iterator<Item = String> {
    properties(object)
        .map(|(name, ..)| name)
        .filter(|name| monster_setting(name).is_none() && !COUNTS.contains(&name.as_str()))
}

pub fn is_spawn(object: &Element) -> bool {
    object
        .attribute("type")
        .or(object.attribute("class"))
        .is_some_and(|class| class.trim().eq_ignore_ascii_case("spawn"))
}

/// Own properties come before inherited ones.
fn properties(object: &Element) -> impl Iterator<Item = (String, &str, &Element)> {
    object.all("properties").flat_map(|list| list.all("property")).filter_map(|property| {
        let value = property.attribute("value").unwrap_or(&property.text).trim();
        Some((column_name(property.attribute("name")?), value, property)).filter(|_| !value.is_empty())
    })
}

impl Loader<'_> {
    fn linked(&mut self, library: &mut Library, path: PathBuf, from: &Element) -> Option<Rc<Element>> {
        let read = |path: &PathBuf| {
            self.open(path, &BULK, Some(&from.place))
                .and_then(|source| self.problems.ok(Element::parse(&source)))
                .map(Rc::new)
        };
        library.entry(path).or_insert_with_key(read).clone()
    }

    /// The object with all it inherits, and where in its box its position lies.
    pub(super) fn resolve(
        &mut self,
        library: &mut Library,
        map: &Element,
        folder: &Path,
        object: &Element,
    ) -> Result<(Element, [f64; 2]), Problem> {
        let (mut whole, mut tilesets_in) = (object.clone(), (map, folder));
        let template_path = object.attribute("template").map(|file| folder.join(file));
        let template = template_path.clone().and_then(|path| self.linked(library, path, object));
        if let (Some(template), Some(path)) = (&template, &template_path) {
            let base = template
                .child("object")
                .ok_or_else(|| template.place.error("the template holds no object"))?;
            whole.inherit(base, |name| !matches!(name, "x" | "y"), |_| true);
            if object.attribute("gid").is_none() {
                tilesets_in = (template, path.parent().unwrap_or(folder));
            }
        }
        let Some(tile) = whole.parsed::<u32>("gid")?.map(|gid| gid & TILE_BITS).filter(|&tile| tile > 0)
        else {
            return Ok((whole, [0.0; 2]));
        };

        let numbered = tilesets_in
            .0
            .all("tileset")
            .filter_map(|tileset| Some((tileset.parsed::<u32>("firstgid").ok()??, tileset)));
        let Some((first, tileset)) =
            numbered.filter(|&(first, _)| first <= tile).max_by_key(|&(first, _)| first)
        else {
            return Ok((whole, [0.0, 1.0]));
        };
        let external = tileset.attribute("source").map(|file| tilesets_in.1.join(file)).and_then(|path| {
            if !path.exists() && library.insert(path.clone(), None).is_none() {
                let message = format!(
                    "{} is missing, so its tiles give their objects no class or properties",
                    path.display()
                );
                self.problems.push(tileset.place.error(message).warning());
            }
            self.linked(library, path, tileset)
        });
        let tileset = external.as_deref().unwrap_or(tileset);
        if let Some(base) =
            tileset.all("tile").find(|base| base.parsed("id").ok().flatten() == Some(tile - first))
        {
            whole.inherit(base, |name| matches!(name, "type" | "class"), |tag| tag == "properties");
        }
        let alignment = tileset
            .attribute("objectalignment")
            .filter(|&name| name != "unspecified")
            .unwrap_or("bottomleft");
        let along = |low, high| {
            if alignment.contains(low) {
                0.0
            } else if alignment.contains(high) {
                1.0
            } else {
                0.5
            }
        };
        Ok((whole, [along("left", "right"), along("top", "bottom")]))
    }

    pub(super) fn add_spawn(
        &mut self,
        object: &Element,
        map: &Name,
        areas: Vec<[f32; 4]>,
    ) -> Result<(), Problem> {
        let value = |key: &Key, text, property: &Element| {
            let node = Notation::default().value(text, key.name, key.shape, &property.place)?;
            key.check(&node).map(|()| node)
        };
        let (catalog, kind) = (
            &mut self.scenario.catalog,
            object.attribute("name").map(str::trim).filter(|name| !name.is_empty()).unwrap_or("monster"),
        );
        let mut def = EntityDef::clone(&catalog.imported_kind(kind));
        for (name, text, property) in properties(object).collect::<Vec<_>>().into_iter().rev() {
            if let Some(setting) = monster_setting(&name) {
                def = catalog.set(def, &setting, &value(&setting, text, property)?);
            }
        }
        def.check(EntityKind::Monster).map_err(|error| object.place.error(error.to_string()))?;
        // The object's own count comes before an inherited one, whichever name each goes by.
        let count = match properties(object).find(|(name, ..)| COUNTS.contains(&name.as_str())) {
            Some((_, text, property)) => {
                value(&Key { name: "count", shape: Shape::Whole, required: false, doc: "" }, text, property)?
                    .whole()
            }
            None => None,
        };
        let count = check_count(count.unwrap_or(1)).map_err(|message| object.place.error(message))?;
        let (name, numbers) = catalog.number(kind, count, &object.place)?;
        self.scenario.spawns.push(Spawn {
            kind: EntityKind::Monster,
            name,
            numbers: Some(numbers),
            map: Some(map.clone()),
            spot: Spot::Among { areas: areas.into(), or_nearest: true },
            def: Arc::new(def),
            place: object.place.clone(),
        });
        Ok(())
    }
}
