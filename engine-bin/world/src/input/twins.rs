//! Rows are gathered by name, so one slip in typing would quietly make a second map, player or kind.

use std::collections::{BTreeSet, HashMap};

use unicode_normalization::UnicodeNormalization;

use super::model::Name;
use super::problem::{Place, Problem, Problems};
use super::world::Scenario;
use crate::text::quoted;

pub(super) fn warn_of_twins(scenario: &Scenario, problems: &mut Problems) {
    warn("maps", scenario.maps.iter().map(|map| (&map.name, &map.place)), problems);
    warn("players", scenario.tracks.iter().map(|track| (&track.name, &track.rows[0].place)), problems);
    let (declared, imported) = (&scenario.catalog.kinds, &scenario.catalog.imported);
    let declared_alike = HashMap::<_, _>::from_iter(
        BTreeSet::from_iter(declared.keys()).into_iter().map(|kind| (likeness(kind), kind)),
    );
    for (kind, place) in imported.iter().filter(|(kind, _)| !declared.contains_key(*kind)) {
        if let Some(twin) = declared_alike.get(&likeness(kind)) {
            problems.push(twins("kinds", twin, kind, place));
        }
    }
}

/// What is left of a name without its letter case, a final full stop, and its choice among Unicode's spellings.
fn likeness(name: &str) -> String {
    String::from_iter(name.nfkc()).trim_end_matches('.').to_lowercase()
}

fn twins(sort: &str, first: &str, second: &str, place: &Place) -> Problem {
    let (first, second) = (quoted(first), quoted(second));
    place
        .error(format!(
            "{first} and {second} are two {sort}, though they look alike; if they are one, spell them alike"
        ))
        .warning()
}

fn warn<'a>(sort: &str, named: impl Iterator<Item = (&'a Name, &'a Place)>, problems: &mut Problems) {
    let mut first_spellings = HashMap::new();
    for (name, place) in named {
        let first = *first_spellings.entry(likeness(name)).or_insert(name);
        if first != name {
            problems.push(twins(sort, first, name, place));
        }
    }
}
