//! The ground of a map: a mesh, Detour's tiles, or heights.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use ninegrid::{Heights, MapDef, Up, Value};
use ninegrid_level::{Agent, Level, Mesh};

use super::columns;
use super::fields::Fields;
use super::height_grid;
use super::landscape::Landscape;
use super::loader::{BULK, Loader, extension, failure};
use super::problem::Place;
use crate::text::printable;

/// Baking says nothing until it has taken so long.
const QUIET_FOR: Duration = Duration::from_secs(1);

pub(super) fn is_mesh(path: &Path) -> bool {
    matches!(extension(path).as_str(), "obj" | "glb")
}

/// A bar on a terminal; elsewhere, a line for each quarter.
fn baking_progress(path: &Path) -> impl FnMut(usize, usize) {
    let (started, name, mut told) = (Instant::now(), printable(&path.to_string_lossy()).into_owned(), 0);
    let style =
        ProgressStyle::with_template("baking {msg} {wide_bar} {eta} left").expect("the template is valid");
    let bar = ProgressBar::no_length().with_style(style).with_message(name.clone());
    move |done, tiles| match done * 4 / tiles {
        _ if done == tiles => bar.finish_and_clear(),
        _ if started.elapsed() < QUIET_FOR => {}
        _ if std::io::stderr().is_terminal() => {
            bar.update(|state| (state.set_len(tiles as u64), state.set_pos(done as u64)).0)
        }
        quarter if quarter >= told => {
            told = quarter + 1;
            eprintln!("baking {name}: {done} of {tiles} tiles");
        }
        _ => {}
    }
}

fn agent(keys: Option<&Fields>) -> Agent {
    let mut agent = Agent::default();
    let Agent { radius, height, max_climb, max_slope, .. } = &mut agent;
    for (key, value) in [
        ("agent_radius", radius),
        ("agent_height", height),
        ("max_climb", max_climb),
        ("max_slope", max_slope),
    ] {
        *value = keys.and_then(|keys| keys.length(key)).unwrap_or(*value);
    }
    agent
}

impl Loader<'_> {
    /// Reports the keys of ground that have nothing to bear on.
    pub(super) fn check_ground_keys(&mut self, keys: &Fields) {
        let (has, has_mesh) =
            (|key| keys.get(key).is_some(), keys.text("file").is_some_and(|file| is_mesh(file.as_ref())));
        let bakes = has_mesh && !has("navmesh");
        for (names, is_fine, need) in [
            ("up", has_mesh, "a mesh as the `file`"),
            ("agent_radius agent_height max_climb", bakes, "a mesh to bake as the `file`, and no `navmesh`"),
            ("max_slope", bakes || has("heights"), "`heights`, or a mesh to bake"),
            ("height_scale", has("heights"), "`heights`"),
            ("heights", !has_mesh && !has("navmesh"), "a map without a mesh or a navmesh"),
            ("navmesh", has_mesh || !has("file"), "a mesh as the `file`, or no file"),
        ] {
            for name in names.split(' ').filter(|name| has(name) && !is_fine) {
                self.problems.push(keys.place_of(name).error(format!("`{name}` needs {need}")));
            }
        }
    }

    /// Maps that name the same files and settings share one level. A direct run has no `keys`.
    pub(super) fn read_level(
        &mut self,
        mesh: Option<&Path>,
        navmesh: Option<&Path>,
        keys: Option<&Fields>,
    ) -> Option<Arc<Landscape>> {
        let is_z_up = keys
            .and_then(|keys| keys.text("up"))
            .map_or(self.columns.up == Some(columns::Up::Z), |up| up == "z");
        let (up, agent) = (if is_z_up { Up::Z } else { Up::Y }, agent(keys));
        let recipe = format!("{mesh:?} {navmesh:?} {up} {agent:?}");
        if let Some(known) = self.levels.get(&recipe) {
            return known.clone();
        }
        let level = self
            .make_level(mesh, navmesh, (up, agent), keys)
            .map(|level| Arc::new(Landscape::of_level(level)));
        self.levels.insert(recipe, level.clone());
        level
    }

    fn make_level(
        &mut self,
        file: Option<&Path>,
        navmesh: Option<&Path>,
        (up, agent): (Up, Agent),
        keys: Option<&Fields>,
    ) -> Option<Arc<Level>> {
        let mesh = match file {
            Some(path) => Some(self.read_binary(path, keys.map(|it| it.place_of("file")), |bytes| {
                match extension(path).as_str() {
                    "glb" => Mesh::from_glb(bytes, up),
                    _ => Mesh::from_obj(bytes, up),
                }
            })?),
            None => None,
        };
        if let Some(path) = navmesh {
            return self.read_binary(path, keys.map(|it| it.place_of("navmesh")), |bytes| {
                Level::from_detour(bytes, mesh)
            });
        }
        let (path, mesh) = file.zip(mesh)?;
        let blame = |error: ninegrid_level::Error| {
            let message = error.to_string();
            let named_at = keys.map(|keys| {
                keys.place_of(
                    message.split(' ').next().filter(|key| keys.get(key).is_some()).unwrap_or("file"),
                )
            });
            failure(path, named_at, &message)
        };
        self.problems.ok(Level::bake(mesh, agent, baking_progress(path)).map_err(blame))
    }

    fn read_binary<T, E: std::fmt::Display>(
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
            Some(path) => self
                .open(&path, &BULK, Some(&node.place))
                .and_then(|text| self.problems.ok(height_grid::of_text(&text)))?,
            None => self.problems.ok(height_grid::of_rows(node.items()))?,
        };
        let (scale, tile) =
            (keys.length("height_scale").unwrap_or(1.0), keys.length("tile_size").unwrap_or(1.0));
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
