//! A table's header: where it stands, its separator, and which column has which role.

use std::sync::Arc;

use csv::StringRecord;

use super::columns::{Columns, Grounds, Role, Up, column_name};
use super::problem::{Place, Problem, Problems, Source};
use super::records::{records, unquoted};
use crate::text::{quoted, some_quoted, suggestion_of_setting};

/// How far down it may stand, below titles and empty rows.
const WITHIN: usize = 100;

pub struct Header {
    pub place: Place,
    /// The byte at which the rows begin.
    pub end: usize,
    pub separator: u8,
    pub names: Vec<String>,
    /// The same, as the file spells them.
    pub spellings: Vec<String>,
    pub used: Vec<bool>,
    pub x_and_y: [usize; 2],
    columns: Columns,
    /// The keys that a reader asked for, and that have a column only by a usual name.
    guesses: Vec<(&'static str, usize)>,
}

#[derive(Clone, Copy)]
pub struct Axes {
    pub ground: [usize; 2],
    pub height: Option<usize>,
}

pub fn names_in(record: &StringRecord) -> Vec<String> {
    record.iter().map(|cell| column_name(unquoted(cell))).collect()
}

/// The first name that is much like a known one, with the hint that says so.
pub fn first_slip<'a, 'b>(
    names: impl Iterator<Item = &'a str>,
    known: impl Iterator<Item = &'b str> + Clone,
) -> Option<(&'a str, String)> {
    let hints =
        names.filter(|name| name.len() > 4).map(|name| (name, suggestion_of_setting(name, known.clone())));
    hints.into_iter().find(|(_, hint)| !hint.is_empty())
}

impl Header {
    /// The first row that has both axes, by any separator.
    pub fn find(source: &Arc<Source>, columns: &Columns) -> Option<Self> {
        let by = |&separator: &u8| {
            let (mut found, mut tried) = (None, 0);
            records(&source.text, 0, separator, |record, span| {
                let names = names_in(record);
                if let [Some((x, _)), Some((y, _))] =
                    [Role::X, Role::Y].map(|role| columns.find(&names, role))
                {
                    let (used, columns, guesses) = (vec![false; names.len()], columns.clone(), Vec::new());
                    found = Some(Self {
                        end: span.end,
                        place: source.at(span),
                        separator,
                        names,
                        spellings: record.iter().map(|cell| unquoted(cell).into()).collect(),
                        used,
                        x_and_y: [x, y],
                        columns,
                        guesses,
                    });
                }
                tried += 1;
                found.is_none() && tried < WITHIN
            });
            found
        };
        b",;\t|".iter().filter_map(by).min_by_key(|header| header.place.line())
    }

    /// The column that may have this role, whether or not it would be taken.
    pub fn candidate(&self, role: Role) -> Option<(usize, Grounds)> {
        self.columns.find(&self.names, role)
    }

    pub fn take(&mut self, role: Role) -> Result<Option<usize>, Problem> {
        let Some((index, grounds)) = self.candidate(role) else { return Ok(None) };
        if grounds == Grounds::Usual {
            self.guesses.push((role.key, index));
        }
        if self.names[index + 1..].contains(&self.names[index]) {
            let name = quoted(&self.names[index]);
            return Err(self.place.error(format!("two columns are named {name}; rename or remove one")));
        }
        self.used[index] = true;
        Ok(Some(index))
    }

    /// For a table that lacks a column which it needs.
    pub fn lacks(&self, what: &str) -> Problem {
        self.place.error(format!("{what}; `columns` in a scenario, or --columns, says which column is which"))
    }

    pub fn take_axes(&mut self, problems: &mut Problems) -> Result<Axes, Problem> {
        let (Some(x), Some(y)) = (self.take(Role::X)?, self.take(Role::Y)?) else {
            return Err(self.lacks("the table needs the columns `x` and `y`"));
        };
        let z = match (self.columns.up, self.candidate(Role::Z)) {
            (None, Some((z, Grounds::Own | Grounds::Usual))) => {
                self.used[z] = true;
                let z = quoted(&self.names[z]);
                problems.push(
                    self.place
                        .error(format!(
                            "{z} is left out, since it or `y` may be the height; say which with --up, or `up` in a scenario"
                        ))
                        .warning(),
                );
                None
            }
            (Some(_), None) => {
                problems.push(
                    self.place
                        .error("there is no column `z`, so `x` and `y` are the ground, with no height")
                        .note(),
                );
                None
            }
            _ => self.take(Role::Z)?,
        };
        Ok(match (self.columns.up, z) {
            (Some(Up::Y), Some(z)) => Axes { ground: [x, z], height: Some(y) },
            _ => Axes { ground: [x, y], height: z },
        })
    }

    /// The columns that have a name, and that nobody asked for.
    pub fn unused(&self) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(|&index| !self.used[index] && !self.names[index].is_empty())
    }

    /// Says what was guessed, and which columns nobody asked for. One of those may be a slip for one of `known`. If they
    /// `are_kept`, only such a slip is news.
    pub fn account<'a>(
        &self,
        known: impl Iterator<Item = &'a str> + Clone,
        are_kept: bool,
        problems: &mut Problems,
    ) {
        if !self.guesses.is_empty() {
            let guessed = self.guesses.iter().map(|&(key, index)| format!("{key}={}", self.names[index]));
            let guessed = Vec::from_iter(guessed).join(",");
            problems.push(self.place.error(format!("read as with --columns {guessed}")).note());
        }

        let unused = Vec::from_iter(self.unused().map(|index| self.names[index].as_str()));
        let absent = known.filter(|known| self.names.iter().all(|name| name != known));
        let slip = first_slip(unused.iter().copied(), absent);

        if !are_kept && !unused.is_empty() {
            let names = some_quoted(unused.iter().copied());
            let hint = slip.map(|(_, hint)| hint).unwrap_or_default();
            problems.push(self.place.error(format!("ignoring the columns {names}{hint}")).note());
        } else if let Some((name, hint)) = slip {
            problems
                .push(self.place.error(format!("the column {} is no setting{hint}", quoted(name))).note());
        }
    }
}
