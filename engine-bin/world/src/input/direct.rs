//! Worlds without a scenario: a table, trace, Tiled map, grid or level, on maps sized to fit.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use ninegrid::{EntityDef, MapDef, ViewMode};

use super::formats::{is_level, is_tile_set};
use super::keys::MAX_COORDINATE;
use super::loader::Loader;
use super::model::{MapSpec, Name, Spot};
use super::problem::{Place, Problem, Source};

impl Loader<'_> {
    /// `table` is the text of a file that is no map.
    pub(super) fn read_direct(&mut self, path: &Path, table: Option<Arc<Source>>) {
        let mut undeclared = EntityDef::new();
        if let Some(radius) = self.options.radius {
            undeclared = undeclared.radius(radius);
        }
        self.scenario.catalog.undeclared = Arc::new(undeclared);
        if let Some(table) = table {
            self.fits_maps = true;
            self.read_sheet(table, None);
            self.fit_maps();
        } else {
            let name: Name = path.file_stem().unwrap_or_default().to_string_lossy().into();
            let is_navmesh = is_tile_set(path);
            if is_navmesh || is_level(path) {
                let level = if is_navmesh {
                    self.read_level(None, Some(path), None)
                } else {
                    self.read_level(Some(path), None, None)
                };
                if let Some(level) = level {
                    self.add_fitted(
                        name.clone(),
                        level.def.clone(),
                        Source::new(path.display(), String::new()).at(0..0),
                    );
                    self.scenario.catalog.landscapes.insert(name, level);
                }
            } else if let Some((def, place)) = self.read_map_file(path, &name, None) {
                self.add_fitted(name, def, place);
            }
        }
        if let Some(last) =
            self.scenario.tracks.iter().filter_map(|track| track.rows.last()).map(|row| row.tick).max()
        {
            self.scenario.ticks = last;
            self.problems.push(Problem::of_file(path, "read as a trace of players").note());
        }
        if self.scenario.maps.is_empty() && self.problems.errors == 0 {
            self.problems.push(Problem::of_file(path, "the table has no rows"));
        }
    }

    /// Makes a map around the rows that name it, with room to walk at its edges.
    pub(super) fn fit_maps(&mut self) {
        if !self.fits_maps {
            return;
        }
        let spawns = self.scenario.spawns.iter().flat_map(|spawn| {
            let corners = match &spawn.spot {
                Spot::At(at) => vec![*at],
                Spot::Among { areas, .. } => areas.as_flattened().as_chunks().0.to_vec(),
            };
            spawn
                .map
                .iter()
                .flat_map(move |map| corners.clone().into_iter().map(move |at| (map, at, &spawn.place)))
        });
        let rows = self
            .scenario
            .tracks
            .iter()
            .flat_map(|track| &track.rows)
            .map(|row| (&row.map, row.at, &row.place));
        let (mut index, mut maps) = (HashMap::new(), Vec::new());
        for (name, [x, y], place) in spawns.chain(rows) {
            let index = *index.entry(name).or_insert(maps.len());
            if index == maps.len() {
                maps.push((name.clone(), [x, y, x, y], place.clone()));
            }
            let [x0, y0, x1, y1] = maps[index].1;
            maps[index].1 = [x0.min(x), y0.min(y), x1.max(x), y1.max(y)];
        }
        let room = 5.0 * self.options.radius.unwrap_or(10.0).max(1.0);
        for (name, bounds, place) in maps {
            // What does not fit the limits is then refused row by row.
            let room = |axis: usize| {
                room.min((MAX_COORDINATE - 2.0 - (bounds[axis + 2] - bounds[axis])) / 2.0).max(0.0)
            };
            let origin = [0, 1]
                .map(|axis| (bounds[axis] - room(axis)).floor().clamp(-MAX_COORDINATE, MAX_COORDINATE - 1.0));
            let size = [0, 1].map(|axis| {
                ((bounds[axis + 2] + room(axis)).ceil().min(MAX_COORDINATE) - origin[axis])
                    .clamp(1.0, MAX_COORDINATE)
            });
            self.add_fitted(name, MapDef::new(size).origin(origin), place);
        }
    }

    fn add_fitted(&mut self, name: Name, mut def: MapDef, place: Place) {
        if let Some(radius) = self.options.view_radius {
            def = def.view(ViewMode::Radius).view_radius(radius);
        } else if let Some(radius) = self.options.radius.filter(|&radius| radius > 0.0) {
            def = def.zone_size((2.0 * radius).clamp(0.125, MAX_COORDINATE));
        }
        self.scenario.maps.push(MapSpec { name, def, place, key_places: Vec::new() });
    }
}
