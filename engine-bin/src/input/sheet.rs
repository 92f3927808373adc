//! CSV as people save it: the separator, the header and the rows.

use std::sync::Arc;

use csv::{ReaderBuilder, StringRecord};

use super::keys::{Key, Shape};
use super::model::{Name, unknown_map};
use super::node::{Node, narrow};
use super::numbers::Notation;
use super::problem::{Place, Problem, Problems, Source};

use crate::text::{quoted, suggestion};

/// How far down the header may stand, below titles and empty rows.
const HEADER_WITHIN: usize = 100;

const TOTALS: [&str; 7] = ["total", "totals", "grand total", "sum", "summe", "合计", "总计"];

pub struct Sheet {
    source: Arc<Source>,
    separator: u8,
    /// In lower case, with `_` for spaces and hyphens.
    columns: Vec<String>,
    used: Vec<bool>,
    header: Place,
    first_row: usize,
    notation: Notation,
}

pub struct Row<'a> {
    sheet: &'a Sheet,
    cells: &'a StringRecord,
    pub place: Place,
}

fn trimmed(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}'))
}

/// The reader takes a quote for text when a space comes before it.
fn unquoted(cell: &str) -> &str {
    let text = trimmed(cell);
    text.strip_prefix('"')
        .and_then(|text| text.strip_suffix('"'))
        .filter(|_| cell.starts_with(' '))
        .map_or(text, trimmed)
}

pub fn column_name(cell: &str) -> String {
    unquoted(cell)
        .trim_start_matches('#')
        .split(|c: char| c.is_whitespace() || c == '-')
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
        .to_lowercase()
}

/// Visits each record from byte `start` on with its span, until `visit` returns false.
fn records(
    text: &str,
    start: usize,
    separator: u8,
    mut visit: impl FnMut(&StringRecord, std::ops::Range<usize>) -> bool,
) {
    let mut reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(&text.as_bytes()[start..]);
    let (mut record, mut from) = (StringRecord::new(), start);
    while reader.read_record(&mut record).unwrap_or(false) {
        let to = start + reader.position().byte() as usize;
        from += text[from..to].len() - text[from..to].trim_start_matches('\n').len();
        if !visit(&record, from..to) {
            return;
        }
        from = to;
    }
}

impl Sheet {
    pub fn new(source: Arc<Source>) -> Result<Self, Problem> {
        let header_by = |separator| {
            let (mut found, mut tried) = (None, 0);
            records(&source.text, 0, separator, |record, span| {
                let columns: Vec<String> = record.iter().map(column_name).collect();
                found = ["x", "y"]
                    .iter()
                    .all(|axis| columns.iter().any(|column| column == axis))
                    .then_some((separator, columns, span));
                tried += 1;
                found.is_none() && tried < HEADER_WITHIN
            });
            found
        };
        let Some((separator, columns, span)) =
            b",;\t|".iter().copied().filter_map(header_by).min_by_key(|(.., span)| span.start)
        else {
            return Err(source.at(0..0).error(
                "no header row has the columns `x` and `y`, separated by commas, semicolons or tabs",
            ));
        };
        let notation = Notation::new(separator == b';');
        Ok(Self {
            header: source.at(span.clone()),
            first_row: span.end,
            used: vec![false; columns.len()],
            source,
            separator,
            columns,
            notation,
        })
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.columns.iter().any(|column| names.contains(&column.as_str()))
    }

    /// Whether some row has the same cell as an earlier one, in the first of these columns.
    pub fn repeats(&self, names: &[&str]) -> bool {
        let column = names.iter().find_map(|name| self.columns.iter().position(|column| column == name));
        let (mut seen, mut repeats) = (std::collections::HashSet::new(), false);
        self.each_row(&mut Problems::default(), |row| {
            repeats = repeats || row.text(column).is_some_and(|cell| !seen.insert(cell.to_owned()));
            Ok(())
        });
        repeats
    }

    pub fn header(&self) -> &Place {
        &self.header
    }

    /// The column with the first of these names that there is.
    pub fn column(&mut self, names: &[&str]) -> Result<Option<usize>, Problem> {
        let Some(index) = names.iter().find_map(|name| self.columns.iter().position(|column| column == name))
        else {
            return Ok(None);
        };
        if self.columns[index + 1..].contains(&self.columns[index]) {
            return Err(self
                .header
                .error(format!("two columns are named `{}`; rename or remove one", self.columns[index])));
        }
        self.used[index] = true;
        Ok(Some(index))
    }

    /// One note for all the columns that nobody asked for.
    pub fn note_unused<'a>(&self, known: impl Iterator<Item = &'a str> + Clone, problems: &mut Problems) {
        let unused = || {
            self.columns
                .iter()
                .zip(&self.used)
                .filter(|&(column, used)| !used && !column.is_empty())
                .map(|(column, _)| column)
        };
        let names: Vec<String> = unused().take(20).map(|column| quoted(column)).collect();
        let hint = unused()
            .filter(|column| column.len() > 4)
            .map(|column| suggestion(column, known.clone().filter(|known| !self.has(&[known]))))
            .find(|hint| !hint.is_empty());
        if !names.is_empty() {
            problems.push(
                self.header
                    .error(format!("ignoring the columns {}{}", names.join(", "), hint.unwrap_or_default()))
                    .note(),
            );
        }
    }

    pub fn learn_notation(&mut self, numeric: &[usize]) {
        records(&self.source.text, self.first_row, self.separator, |record, _| {
            numeric
                .iter()
                .filter_map(|&column| record.get(column))
                .for_each(|cell| self.notation.observe(unquoted(cell)));
            true
        });
    }

    /// Visits the rows that are not empty, and reports what `visit` finds wrong with each.
    pub fn each_row(&self, problems: &mut Problems, mut visit: impl FnMut(&Row) -> Result<(), Problem>) {
        records(&self.source.text, self.first_row, self.separator, |cells, span| {
            let raw = self.source.text[span.clone()].trim_end();
            let row = Row { sheet: self, cells, place: self.source.at(span) };
            let repeats_header = || cells.iter().map(column_name).eq(self.columns.iter().cloned());
            let outcome = if raw.contains('\n') && raw.matches('"').count() % 2 == 1 {
                Err(row.place.error("a quote opens in this row and never closes"))
            } else if cells.iter().zip(&self.used).any(|(cell, &used)| used && trimmed(cell).contains('\n')) {
                Err(row.place.error("a quoted cell runs on into the next rows; is a quote missing?"))
            } else if raw.starts_with('#') {
                Err(row.place.error("tables have no comments; delete this row, or put quotes around a first cell that starts with #"))
            } else if cells
                .iter()
                .map(trimmed)
                .find(|cell| !cell.is_empty())
                .is_some_and(|cell| TOTALS.iter().any(|word| word.eq_ignore_ascii_case(cell)))
            {
                Err(row.place.error("this looks like a row of totals; delete it"))
            } else if cells.iter().skip(self.columns.len()).any(|cell| !trimmed(cell).is_empty()) {
                let (cells, columns) = (cells.len(), self.columns.len());
                Err(row.place.error(format!("this row has {cells} cells, but the header has {columns}; a cell that holds the separator needs quotes, with no space before them")))
            } else if cells.iter().all(|cell| trimmed(cell).is_empty()) {
                Ok(())
            } else {
                visit(&row).or_else(|problem| if repeats_header() { Ok(()) } else { Err(problem) })
            };
            problems.ok(outcome);
            !problems.is_hopeless()
        });
    }
}

impl Row<'_> {
    /// `None` for a blank cell.
    pub fn text(&self, column: Option<usize>) -> Option<&str> {
        self.cells.get(column?).map(unquoted).filter(|text| !text.is_empty())
    }

    pub fn value(&self, column: Option<usize>, key: &Key) -> Result<Option<Node>, Problem> {
        let Some(text) = self.text(column) else { return Ok(None) };
        let node = self.sheet.notation.value(text, key.name, key.shape, &self.place)?;
        key.check(&node).map(|()| Some(node))
    }

    pub fn number(
        &self,
        column: Option<usize>,
        name: &'static str,
        shape: Shape,
    ) -> Result<Option<f64>, Problem> {
        Ok(self.value(column, &Key { name, shape, required: false, doc: "" })?.and_then(|node| node.number()))
    }

    pub fn position(&self, [x, y]: [Option<usize>; 2]) -> Result<[f32; 2], Problem> {
        let along = |column, name| {
            self.number(column, name, Shape::Number)?
                .map(narrow)
                .ok_or_else(|| self.place.error(format!("`{name}` is blank")))
        };
        Ok([along(x, "x")?, along(y, "y")?])
    }
}

/// Gives the many rows of one map one shared name.
pub struct MapNames {
    pub known: std::collections::BTreeSet<Name>,
    pub default: Name,
    pub takes_new: bool,
}

impl MapNames {
    pub fn of(&mut self, row: &Row, column: Option<usize>) -> Result<Name, Problem> {
        let name = row.text(column).unwrap_or(&self.default);
        match self.known.get(name) {
            Some(known) => Ok(known.clone()),
            None if self.takes_new => {
                Ok(Name::from(name)).inspect(|name| _ = self.known.insert(name.clone()))
            }
            None => Err(row.place.error(unknown_map(name, self.known.iter().map(|name| &**name)))),
        }
    }
}
