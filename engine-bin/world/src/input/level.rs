//! A 3D level from its files: a mesh to bake, a navmesh, or a level that has been baked.

use std::path::Path;
use std::sync::Arc;

use ninegrid::Up;
use ninegrid_level::{Agent, Filter, Level, Mesh};

use super::columns;
use super::fields::Fields;
use super::formats::{extension, is_baked, is_mesh};
use super::landscape::Landscape;
use super::loader::{BULK, Loader, failure, read};
use super::problem::Problem;

const IN_CENTIMETRES: &str =
    "this level dwarfs its agent; if its units are centimetres, give units_per_metre = 100 in its [[map]]";
const SHRUNK_TWICE: &str = "this looks like a navmesh, and baking has shrunk it a second time; \
    if it is one, name it as the `navmesh` of a [[map]], not as its `file`";

pub(super) fn agent(keys: Option<&Fields>) -> Agent {
    let usual = Agent::default();
    let given = |key| keys?.length(key);
    let metre = given("units_per_metre").unwrap_or(1.0);
    usual
        .radius(given("agent_radius").unwrap_or(usual.radius * metre))
        .height(given("agent_height").unwrap_or(usual.height * metre))
        .max_climb(given("max_climb").unwrap_or(usual.max_climb * metre))
        .max_slope(given("max_slope").unwrap_or(usual.max_slope))
}

fn filter(keys: Option<&Fields>) -> Result<Filter, Problem> {
    let mut filter = Filter::default();
    let Some(keys) = keys else { return Ok(filter) };
    for pair in keys.items("area_costs") {
        let [area, cost] = pair.floats().unwrap_or_default();
        if f32::from(area as u8) != area {
            return Err(pair
                .place
                .error(format!("area_costs names area {area}, but Detour's areas are 0 to 63")));
        }
        filter = filter.area_cost(area as u8, cost);
    }
    if let Some(flags) = keys.whole("exclude_flags") {
        filter = filter.exclude_flags(flags as u16);
    }
    Ok(filter)
}

/// At the key that the message opens with, or else at the key that names the file.
fn blame(path: &Path, key: &str, keys: Option<&Fields>, message: &dyn std::fmt::Display) -> Problem {
    let message = message.to_string();
    let first_word = message.split(' ').next().unwrap_or_default();
    let place = keys.map(|keys| keys.place_of(if keys.get(first_word).is_some() { first_word } else { key }));
    failure(path, place, &message)
}

/// All that a level is made from.
#[derive(Debug)]
struct Recipe<'a> {
    file: Option<&'a Path>,
    navmesh: Option<&'a Path>,
    up: Up,
    agent: Agent,
    filter: Filter,
}

impl Loader<'_> {
    /// Maps that name the same files and settings share one level. A direct run has no `keys`.
    pub(super) fn read_level(
        &mut self,
        file: Option<&Path>,
        navmesh: Option<&Path>,
        keys: Option<&Fields>,
    ) -> Option<Arc<Landscape>> {
        let is_z_up = match keys.and_then(|keys| keys.text("up")) {
            Some(up) => up == "z",
            None => self.columns.up == Some(columns::Up::Z),
        };
        let up = if is_z_up { Up::Z } else { Up::Y };
        let recipe =
            Recipe { file, navmesh, up, agent: agent(keys), filter: self.problems.ok(filter(keys))? };
        let name = format!("{recipe:?}");
        if let Some(known) = self.levels.get(&name) {
            return known.clone();
        }
        let landscape = self.make_level(&recipe, keys).map(|level| Arc::new(Landscape::of_level(level)));
        self.levels.insert(name, landscape.clone());
        landscape
    }

    fn make_level(&mut self, recipe: &Recipe, keys: Option<&Fields>) -> Option<Arc<Level>> {
        let named_at = |key| keys.map(|keys| keys.place_of(key));
        let mesh = match recipe.file {
            Some(path) if is_baked(path) => {
                return self.read_binary(path, named_at("file"), Level::from_bytes);
            }
            Some(path) => Some(self.read_mesh(path, "file", keys, recipe.up)?),
            None => None,
        };
        let Some(path) = recipe.navmesh else { return self.bake(recipe.file?, mesh?, recipe.agent, keys) };
        let level = if is_mesh(path) {
            Level::from_faces(&self.read_mesh(path, "navmesh", keys, recipe.up)?, mesh, recipe.agent)
        } else if is_baked(path) {
            self.problems.push(blame(path, "navmesh", keys, &"a baked level must be named as the `file`"));
            return None;
        } else {
            let (_, bytes) = self.open_bytes(path, &BULK, named_at("navmesh"))?;
            Level::from_detour_with(&bytes, mesh, &recipe.filter)
        };
        self.problems.ok(level.map_err(|error| blame(path, "navmesh", keys, &error)))
    }

    fn read_mesh(&mut self, path: &Path, key: &str, keys: Option<&Fields>, up: Up) -> Option<Mesh> {
        let named_at = keys.map(|keys| keys.place_of(key));
        let (path, bytes) = self.open_bytes(path, &BULK, named_at)?;
        let mesh = if extension(&path) == "obj" {
            Mesh::from_obj(&bytes, up)
        } else {
            Mesh::from_gltf(&bytes, up, |name| {
                let buffer = path.parent().unwrap_or(&path).join(name);
                read(self.scenario.files.push_mut(buffer), &BULK).map_err(std::io::Error::other)
            })
        };
        self.problems.ok(mesh.map_err(|error| failure(&path, named_at, &error)))
    }

    fn bake(&mut self, path: &Path, mesh: Mesh, agent: Agent, keys: Option<&Fields>) -> Option<Arc<Level>> {
        let hint = mesh.dwarfs(agent).then_some(IN_CENTIMETRES);
        if let Some(hint) = hint {
            self.problems.push(blame(path, "file", keys, &hint).warning());
        }
        let level = match self.options.show_baking {
            Some(show) => Level::bake(mesh, agent, show(path, hint)),
            None => Level::bake(mesh, agent, |_, _| {}),
        };
        let level = self.problems.ok(level.map_err(|error| blame(path, "file", keys, &error)))?;
        if level.seems_shrunk_twice() {
            self.problems.push(blame(path, "file", keys, &SHRUNK_TWICE).warning());
        }
        Some(level)
    }
}
