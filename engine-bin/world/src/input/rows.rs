//! Tells a spawn table from a trace, and hands it to its reader.

use std::sync::Arc;

use super::columns::{Grounds, Role};
use super::header::Header;
use super::loader::Loader;
use super::problem::Source;
use super::sheet::{MapNames, Sheet};
use super::trace::clock;

impl Loader<'_> {
    /// Without `is_trace`, as whichever it looks like.
    pub(super) fn read_sheet(&mut self, source: Arc<Source>, is_trace: Option<bool>) {
        let Some(header) = Header::find(&source, &self.columns) else {
            let message = "no header row has the columns `x` and `y`, separated by commas, semicolons, tabs or bars; \
                if they have other names, give --columns x=NAME,y=NAME, or `columns` in a scenario";
            return self.problems.push(source.at(0..0).error(message));
        };
        self.columns_met.extend(header.names.iter().cloned());
        let maps = &self.scenario.maps;
        let default = if let [only] = &maps[..] { only.name.clone() } else { "world".into() };
        let known = maps.iter().map(|map| map.name.clone()).collect();
        let names = &mut MapNames { known, default, takes_new: self.fits_maps || maps.is_empty() };
        let sheet = &mut Sheet::new(source, header);
        let outcome = if is_trace == Some(true) || self.is_trace(sheet, is_trace.is_none()) {
            self.read_trace(sheet, names)
        } else {
            self.read_table(sheet, names)
        };
        self.problems.ok(outcome);
    }

    /// A spawn table may have a respawn time and an id too, but it has kinds, or no id twice.
    fn is_trace(&mut self, sheet: &Sheet, may_be: bool) -> bool {
        let (header, clock) = (&sheet.header, clock(&sheet.header).map(|(_, grounds)| grounds));
        let (kind, player) = (header.candidate(Role::KIND), header.candidate(Role::PLAYER));
        // Players have a `class` too.
        let has_kinds = kind.is_some_and(|(_, grounds)| grounds != Grounds::Usual);
        let repeats =
            (clock.is_some() || kind.is_none()) && player.is_some_and(|(column, _)| sheet.repeats(column));
        let is_of_one = player.is_none()
            && kind.or(header.candidate(Role::COUNT)).is_none()
            && super::trace::clock(header)
                .and_then(|(role, _)| header.candidate(role))
                .is_some_and(|it| sheet.rises(it.0));
        if may_be && (clock == Some(Grounds::Mapped) || is_of_one || clock.is_some() && repeats && !has_kinds)
        {
            return true;
        }
        let advice = if may_be { "give --columns time=NAME,name=NAME" } else { "move it to `traces`" };
        let doubt =
            header.place.error(format!("read as a table of monsters; if it is a trace of players, {advice}"));
        if repeats
            || may_be && clock.is_some() && kind.is_none()
            || player.is_some_and(|it| it.1 == Grounds::Usual)
        {
            self.problems.push(doubt.warning());
        } else if may_be && clock.is_some() {
            self.problems.push(doubt.note());
        }
        false
    }
}
