//! The ground of a map: which of its keys go together, and hills.

use std::path::Path;
use std::sync::Arc;

use ninegrid::{Heights, MapDef, Value};

use super::fields::Fields;
use super::formats::{extension, is_level, is_mesh, is_raw};
use super::height_grid;
use super::landscape::Landscape;
use super::level::agent;
use super::loader::{BULK, Loader, failure};
use super::problem::Place;

impl Loader<'_> {
    /// Reports the keys of ground that have nothing to bear on.
    pub(super) fn check_ground_keys(&mut self, keys: &Fields) {
        let has = |key| keys.get(key).is_some();
        let names =
            |key, is_of_sort: fn(&Path) -> bool| keys.text(key).is_some_and(|it| is_of_sort(it.as_ref()));
        let has_mesh = names("file", is_mesh);
        let has_faces = names("navmesh", is_mesh);
        let bakes = has_mesh && !has("navmesh");
        for (names, is_fine, need) in [
            ("up", has_mesh || has_faces, "a mesh as the `file` or the `navmesh`"),
            ("agent_radius", bakes, "a mesh to bake as the `file`, and no `navmesh`"),
            (
                "agent_height max_climb",
                bakes || has_faces,
                "a mesh to bake as the `file`, or a mesh as the `navmesh`",
            ),
            ("max_slope", bakes || has("heights"), "`heights`, or a mesh to bake"),
            ("area_costs exclude_flags", has("navmesh") && !has_faces, "Detour's tiles as the `navmesh`"),
            ("height_scale", has("heights"), "`heights`"),
            ("heights", !names("file", is_level) && !has("navmesh"), "a map without a mesh or a navmesh"),
            ("navmesh", has_mesh || !has("file"), "a mesh as the `file`, or no file"),
        ] {
            for name in names.split(' ') {
                if has(name) && !is_fine {
                    self.problems.push(keys.place_of(name).error(format!("`{name}` needs {need}")));
                }
            }
        }
    }

    pub(super) fn read_binary<T, E: std::fmt::Display>(
        &mut self,
        path: &Path,
        named_at: Option<&Place>,
        read: impl FnOnce(&[u8]) -> Result<T, E>,
    ) -> Option<T> {
        let (path, bytes) = self.open_bytes(path, &BULK, named_at)?;
        self.problems.ok(read(&bytes).map_err(|cause| failure(&path, named_at, &cause)))
    }

    /// The heights span the map. One with neither a `size` nor a file gets a tile between each two heights.
    pub(super) fn read_hills(
        &mut self,
        keys: &Fields,
        folder: &Path,
        from_file: Option<&MapDef>,
    ) -> Option<Arc<Landscape>> {
        let node = keys.get("heights")?;
        let (columns, mut heights) = match node.text().map(|file| folder.join(file)) {
            Some(path) if extension(&path) == "png" => {
                self.read_binary(&path, Some(&node.place), height_grid::of_png)?
            }
            Some(path) if is_raw(&path) => self.read_binary(&path, Some(&node.place), height_grid::of_raw)?,
            Some(path) => self
                .open(&path, &BULK, Some(&node.place))
                .and_then(|text| self.problems.ok(height_grid::of_text(&text)))?,
            None => self.problems.ok(height_grid::of_rows(node.items()))?,
        };
        let (scale, tile) = (
            keys.length("height_scale").unwrap_or(1.0),
            keys.length("tile_size").or(keys.length("units_per_metre")).unwrap_or(1.0),
        );
        heights.iter_mut().for_each(|height| *height *= scale);
        let point =
            |key| match from_file.and_then(|def| def.settings().find(|(setting, _)| setting.key() == key)) {
                Some((_, Value::Point(point))) => Some(point),
                _ => keys.floats(key),
            };
        let fitted = [columns, heights.len() / columns.max(1)].map(|count| (count.max(2) - 1) as f32 * tile);
        let ([x, y], [width, depth]) = (point("origin").unwrap_or_default(), point("size").unwrap_or(fitted));
        let (area, blame) = ([x, y, x + width, y + depth], |error| keys.blame(&error));
        let hills = self
            .problems
            .ok(Heights::new(area, columns, heights, agent(Some(keys)).max_slope).map_err(blame))?;
        Some(Arc::new(Landscape::of_hills(hills, area)))
    }
}
