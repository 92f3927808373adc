//! Rows are gathered by name, so one slip in typing would quietly make a second map or player.

use std::collections::HashMap;

use super::model::Name;
use super::problem::{Place, Problems};
use super::world::Scenario;
use crate::text::quoted;

pub(super) fn warn_of_twins(scenario: &Scenario, problems: &mut Problems) {
    warn("maps", scenario.maps.iter().map(|map| (&map.name, &map.place)), problems);
    warn("players", scenario.tracks.iter().map(|track| (&track.name, &track.rows[0].place)), problems);
}

fn warn<'a>(sort: &str, named: impl Iterator<Item = (&'a Name, &'a Place)>, problems: &mut Problems) {
    let mut first_spellings = HashMap::new();
    for (name, place) in named {
        let first = *first_spellings.entry(name.trim_end_matches('.').to_lowercase()).or_insert(name);
        if first != name {
            let (first, name) = (quoted(first), quoted(name));
            let message = format!("{first} and {name} are two {sort}; if they are one, spell them alike");
            problems.push(place.error(message).warning());
        }
    }
}
