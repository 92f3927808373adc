//! Tells a spawn table from a trace, and hands it to its reader.

use std::path::Path;

use super::loader::{BULK, Loader};
use super::problem::Place;
use super::sheet::{MapNames, Sheet};
use super::trace;

impl Loader<'_> {
    /// Reads a spawn table or a trace; without `is_trace`, whichever it looks like.
    pub(super) fn read_sheet(&mut self, path: &Path, named_at: Option<&Place>, is_trace: Option<bool>) {
        let Some(mut sheet) =
            self.open(path, &BULK, named_at).and_then(|source| self.problems.ok(Sheet::new(source)))
        else {
            return;
        };
        let maps = &self.scenario.maps;
        let default = if let [only] = &maps[..] { only.name.clone() } else { "world".into() };
        let mut names = MapNames {
            known: maps.iter().map(|map| map.name.clone()).collect(),
            default,
            takes_new: self.fits_maps || maps.is_empty(),
        };
        let read = if is_trace.unwrap_or_else(|| trace::looks_like_one(&sheet)) {
            Self::read_trace
        } else {
            Self::read_table
        };
        if is_trace.is_none() && sheet.has(&["time", "tick"]) && !trace::looks_like_one(&sheet) {
            self.problems.push(
                sheet
                    .header()
                    .error("read as a spawn table; if it is a trace, name it in a scenario's `traces`")
                    .note(),
            );
        }
        let outcome = read(self, &mut sheet, &mut names);
        self.problems.ok(outcome);
    }
}
