//! A map from its keys.

use ninegrid::MapDef;

use super::fields::Fields;
use super::keys::Key;
use super::model::MapSpec;
use super::problem::Problem;

const AREAS: [&str; 3] = ["walls", "barriers", "screens"];

/// `from_file` is what its file gave, if it has one.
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
    /// Each at the key that it opens with.
    pub fn warnings(&self) -> Vec<Problem> {
        let at_key = |warning: String| {
            let key = self.key_places.iter().find(|(key, _)| warning.split(' ').next() == Some(key));
            key.map_or(&self.place, |(_, place)| place).error(warning).warning()
        };
        self.def.warnings().into_iter().map(at_key).collect()
    }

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
