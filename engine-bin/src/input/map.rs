//! Maps, from their keys and from files.

use std::path::Path;

use ninegrid::MapDef;

use super::fields::Fields;
use super::keys::{self, Key, MAP_FILE};
use super::model::{MapSpec, Name};
use super::node::Node;
use super::problem::{Place, Problem};
use super::{Loader, decode, extension, grid};

/// The most tiles that an imported map may unpack to.
pub const MAX_TILES: u64 = 1 << 28;
/// Each costs memory before the engine packs them into bits.
const MAX_WALL_RUNS: usize = 1 << 24;

const AREAS: [&str; 3] = ["walls", "barriers", "screens"];

pub fn check_tiles(tiles: u64, place: &Place) -> Result<(), Problem> {
    if tiles <= MAX_TILES {
        Ok(())
    } else {
        Err(place.error(format!("the map unpacks to more than the limit of {MAX_TILES} tiles")))
    }
}

/// Tiles as rectangles `[x0, y0, x1, y1]`, joined along rows as they come.
#[derive(Default)]
pub struct Runs(pub Vec<[f32; 4]>);

impl Runs {
    pub fn add(&mut self, [x, y]: [i64; 2], place: &Place) -> Result<(), Problem> {
        let (x, y, count) = (x as f32, y as f32, self.0.len());
        match self.0.last_mut() {
            Some(run) if [run[1], run[2], run[3]] == [y, x, y + 1.0] => run[2] += 1.0,
            _ if count == MAX_WALL_RUNS => {
                return Err(place.error(format!(
                    "the walls break into more than the limit of {MAX_WALL_RUNS} separate runs of tiles"
                )));
            }
            _ => self.0.push([x, y, x + 1.0, y + 1.0]),
        }
        Ok(())
    }
}

/// A map from its keys. `from_file` is what its file gave, if it has one.
pub fn spec(fields: &Fields, from_file: Option<MapDef>) -> Result<MapSpec, Problem> {
    let mut def = from_file
        .or(fields.floats("size").map(MapDef::new))
        .ok_or_else(|| fields.place.error("a map needs `size`"))?;
    for key in MapDef::SETTINGS.iter().map(Key::from) {
        if let Some(node) = fields.get(key.name) {
            def = def.with(key.name, key.shape.value(node)).map_err(|error| fields.blame(&error))?;
        }
    }
    let mut key_places = fields.places();
    // The engine names a bad wall by its numbers.
    key_places.extend(
        AREAS
            .iter()
            .flat_map(|key| fields.items(key))
            .filter_map(|wall| Some((format!("{:?}", wall.floats::<4>()?), wall.place.clone()))),
    );
    Ok(MapSpec {
        name: fields.name("name").unwrap_or_default(),
        def,
        place: fields.place.clone(),
        key_places,
    })
}

impl MapSpec {
    /// The engine's complaint, at the key it is about.
    pub fn blame(&self, error: &ninegrid::Error) -> Problem {
        let message = error.to_string();
        let about = |key: &str| {
            Some(key) == error.setting()
                || key.starts_with('[')
                    && error.setting().is_some_and(|key| AREAS.contains(&key))
                    && message.contains(key)
        };
        self.key_places
            .iter()
            .rfind(|(key, _)| about(key))
            .map_or(&self.place, |(_, place)| place)
            .error(&message)
    }
}

impl Loader<'_> {
    pub(super) fn read_map(&mut self, node: &Node, folder: &Path) {
        let fields = Fields::read(node, &[keys::of_map(), vec![MAP_FILE]].concat(), "a map", self.problems);
        let Some(name) = fields.name("name") else { return };
        let mut from_file = None;
        if let Some(file) = fields.text("file") {
            if let Some(key) =
                ["size", "origin", "tile_size"].into_iter().find(|key| fields.get(key).is_some())
            {
                return self.problems.push(
                    fields.place_of(key).error(format!("`{key}` comes from the map's file; leave it out")),
                );
            }
            from_file = self
                .read_map_file(&folder.join(file), &name, Some(fields.place_of("file")))
                .map(|(def, _)| def);
        }
        if from_file.is_some()
            || fields.get("file").is_none() && (fields.sound || fields.get("size").is_some())
        {
            self.scenario.maps.extend(self.problems.ok(spec(&fields, from_file)));
        }
    }

    /// The size and walls of a Tiled map or a grid. Its monsters are added to the scenario.
    pub(super) fn read_map_file(
        &mut self,
        path: &Path,
        name: &Name,
        named_at: Option<&Place>,
    ) -> Option<(MapDef, Place)> {
        let source = self.open(path, &decode::BULK, named_at)?;
        let def = match extension(path).as_str() {
            "map" => grid::read(&source),
            "tmx" | "tmj" | "json" | "xml" => self.read_tiled(&source, path, name),
            _ => Err(named_at
                .unwrap_or(&source.at(0..0))
                .error("a map's file must be a Tiled map (.tmx, .tmj, .json) or a Moving AI grid (.map)")),
        };
        Some((self.problems.ok(def)?, source.at(0..0)))
    }
}
