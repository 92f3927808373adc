//! Recorded traces: rows of when, who and where.

use std::collections::BTreeMap;

use super::columns::{Grounds, Role, TimeUnit};
use super::header::Header;
use super::keys::Shape;
use super::loader::Loader;
use super::model::{Name, Track, Waypoint};
use super::problem::{Place, Problem};
use super::sheet::{MapNames, Sheet};

/// The column of times or of ticks, by the surer of the two.
pub fn clock(header: &Header) -> Option<(Role, Grounds)> {
    let found =
        [Role::TIME, Role::TICK].into_iter().filter_map(|role| Some((role, header.candidate(role)?.1)));
    found.min_by_key(|&(_, grounds)| grounds)
}

struct Sample {
    when: f64,
    map: Name,
    at: [f32; 2],
    z: Option<f32>,
    place: Place,
}

impl Loader<'_> {
    pub(super) fn read_trace(&mut self, sheet: &mut Sheet, maps: &mut MapNames) -> Result<(), Problem> {
        let header = &mut sheet.header;
        let (axes, role) =
            (header.take_axes(self.problems)?, clock(header).map_or(Role::TIME, |(role, _)| role));
        let (when, who, map) = (header.take(role)?, header.take(Role::PLAYER)?, header.take(Role::MAP)?);
        let Some(when_column) = when else {
            return Err(header.lacks("a trace needs a column `time` or `tick`"));
        };
        let (clock, shape) = (role.key, if role.key == "time" { Shape::Number } else { Shape::Whole });
        let is_named_so = header.candidate(Role::PLAYER).is_some_and(|(_, grounds)| grounds == Grounds::Own);
        let id = if is_named_so { header.take(Role::ID)? } else { None };
        header.account([].into_iter(), false, self.problems);
        sheet.learn_notation(axes, when);
        if who.is_none() && sheet.repeats(when_column) {
            return Err(sheet.header.lacks("times repeat, so the trace needs a column `name` or `id`"));
        }
        // A trace of one player needs no names, and is called after its file.
        let source = &sheet.header.place.source.name;
        let only = who
            .is_none()
            .then(|| std::path::Path::new(source).file_stem().unwrap_or_default().to_string_lossy());

        let mut players = BTreeMap::<String, Vec<Sample>>::new();
        let mut ids = BTreeMap::<String, String>::new();
        sheet.each_row(self.problems, |row| {
            let when = row
                .number(when, clock, shape)?
                .ok_or_else(|| row.place.error(format!("`{clock}` is blank")))?;
            let name = row
                .text(who)
                .or(only.as_deref())
                .ok_or_else(|| row.place.error("the row names no player"))?;
            if id != who
                && let Some(id) = row.text(id)
                && ids.entry(name.into()).or_insert_with(|| id.into()) != id
            {
                return Err(row.place.error(
                    "two ids share this name; remove the column that does not tell the players apart",
                ));
            }
            let (at, z) = row.position(axes)?;
            let sample = Sample { when, at, z, map: maps.of(row, map)?, place: row.place.clone() };
            players.entry(name.into()).or_default().push(sample);
            Ok(())
        });

        let earliest = players.values().flatten().map(|sample| sample.when).fold(f64::INFINITY, f64::min);
        if clock == "tick" && earliest == 0.0 {
            self.problems.push(
                sheet
                    .header
                    .place
                    .error("the trace counts ticks from 0, so each row is taken one tick later")
                    .note(),
            );
        }
        let times = || players.values().flatten().map(|sample| sample.when);
        let span = times().fold(earliest, f64::max) - earliest;
        if clock == "time"
            && self.columns.time_unit.is_none()
            && span >= 1000.0
            && times().all(|time| time.fract() == 0.0)
        {
            let span = if span >= 7200.0 {
                format!("{:.0} hours", span / 3600.0)
            } else {
                format!("{:.0} minutes", span / 60.0)
            };
            let message = format!(
                "the times are read as seconds, and span {span}; if they are milliseconds, give --time-unit ms, or `time_unit` in a scenario"
            );
            self.problems.push(sheet.header.place.error(message).warning());
        }
        let ticks_a_unit =
            self.scenario.tick_rate / if self.columns.time_unit == Some(TimeUnit::Ms) { 1000.0 } else { 1.0 };
        let tick_of = |when: f64| match clock {
            // The hair keeps a half from being rounded down by the error of the subtraction.
            "time" => (((when - earliest) * ticks_a_unit + 1e-6).round() as u64).saturating_add(1),
            _ => when as u64 + u64::from(earliest == 0.0),
        };
        let mut tracks = Vec::new();
        for (name, mut samples) in players {
            samples.sort_by(|a, b| a.when.total_cmp(&b.when));
            let last_of_each_tick =
                samples.chunk_by(|a, b| tick_of(a.when) == tick_of(b.when)).filter_map(<[Sample]>::last);
            let rows = last_of_each_tick.map(|sample| Waypoint {
                tick: tick_of(sample.when),
                map: sample.map.clone(),
                at: sample.at,
                z: sample.z,
                place: sample.place.clone(),
            });
            tracks.push(Track { name: name.into(), rows: rows.collect() });
        }
        self.scenario.tracks.extend(tracks);
        Ok(())
    }
}
