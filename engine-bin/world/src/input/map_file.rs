//! The maps that a scenario declares, each perhaps from a file.

use std::path::Path;

use ninegrid::MapDef;

use super::fields::Fields;
use super::formats::{extension, is_level};
use super::grid;
use super::keys::{self, TILED_LAYERS, TILED_TILES};
use super::loader::{BULK, Loader};
use super::map::spec;
use super::model::Name;
use super::node::Node;
use super::problem::Place;

impl Loader<'_> {
    pub(super) fn read_map(&mut self, node: &Node, folder: &Path) {
        let fields = Fields::read(node, &keys::of_declared_map(), "a map", self.problems);
        let Some(name) = fields.name("name") else { return };
        let is_tiled = fields
            .text("file")
            .is_some_and(|file| extension(file.as_ref()) != "map" && !is_level(file.as_ref()));
        for key in
            TILED_LAYERS.iter().chain(&TILED_TILES).filter(|key| !is_tiled && fields.get(key.name).is_some())
        {
            self.problems.push(
                fields.place_of(key.name).error(format!("`{}` needs a Tiled map as the `file`", key.name)),
            );
        }
        let errors = self.problems.errors;
        self.check_ground_keys(&fields);
        let [file, navmesh] = ["file", "navmesh"].map(|key| fields.text(key).map(|file| folder.join(file)));
        let is_level = navmesh.is_some() || file.as_deref().is_some_and(is_level);
        let is_given = |key: &&str| {
            fields.get(key).is_some() && (is_level || file.is_some()) && !(is_level && *key == "tile_size")
        };
        if let Some(key) = ["size", "origin", "tile_size"].into_iter().find(is_given) {
            self.problems
                .push(fields.place_of(key).error(format!("`{key}` comes from the map's file; leave it out")));
        }
        if self.problems.errors > errors {
            return;
        }
        let (mut from_file, mut landscape) = (None, None);
        if is_level {
            landscape = self.read_level(file.as_deref(), navmesh.as_deref(), Some(&fields));
        } else if let Some(file) = &file {
            from_file = self.read_map_file(file, &name, Some(&fields)).map(|(def, _)| def);
        }
        let has_hills = fields.get("heights").is_some();
        if has_hills && file.is_some() == from_file.is_some() {
            landscape = self.read_hills(&fields, folder, from_file.as_ref());
        }
        if let Some(landscape) = landscape {
            from_file = Some(
                from_file.map_or_else(|| landscape.def.clone(), |def| def.ground(landscape.ground.clone())),
            );
            if let Some(metre) = fields.length("units_per_metre") {
                self.scenario.catalog.units_per_metre.insert(name.clone(), metre);
            }
            self.scenario.catalog.landscapes.insert(name, landscape);
        }
        if from_file.is_some()
            || !(is_level || has_hills || file.is_some()) && (fields.sound || fields.get("size").is_some())
        {
            self.scenario.maps.extend(self.problems.ok(spec(&fields, from_file)));
        }
    }

    /// The size and walls of a Tiled map or a grid. Its monsters are added to the scenario.
    /// A direct run has no `keys`.
    pub(super) fn read_map_file(
        &mut self,
        path: &Path,
        name: &Name,
        keys: Option<&Fields>,
    ) -> Option<(MapDef, Place)> {
        let named_at = keys.map(|keys| keys.place_of("file"));
        let source = self.open(path, &BULK, named_at)?;
        let def = match extension(path).as_str() {
            "map" => grid::read(&source),
            "tmx" | "tmj" | "json" | "xml" => self.read_tiled(&source, path, name, keys),
            _ => Err(named_at
                .unwrap_or(&source.at(0..0))
                .error("a map's file must be a Tiled map (.tmx, .tmj, .json), a Moving AI grid (.map) or a level (.obj, .glb, .gltf, .level)")),
        };
        Some((self.problems.ok(def)?, source.at(0..0)))
    }
}
