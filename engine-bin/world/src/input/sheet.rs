//! The rows of a table, as people save them.

use std::sync::Arc;

use csv::StringRecord;

use super::header::{Axes, Header, names_in};
use super::keys::{Key, Shape, key};
use super::model::{Name, unknown_map};
use super::node::{Node, narrow};
use super::numbers::Notation;
use super::problem::{Place, Problem, Problems, Source};
use super::records::{records, trimmed, unquoted};
use crate::text::{counted, quoted};

/// What a row under the header calls a column of numbers, before any size.
const NUMBER_TYPES: [&str; 12] = [
    "real", "float", "double", "decimal", "number", "numeric", "int", "integer", "smallint", "long", "f", "i",
];

pub struct Sheet {
    source: Arc<Source>,
    pub header: Header,
    notation: Notation,
}

pub struct Row<'a> {
    sheet: &'a Sheet,
    cells: &'a StringRecord,
    pub place: Place,
}

impl Sheet {
    pub fn new(source: Arc<Source>, header: Header) -> Self {
        Self { source, notation: Notation::new(header.separator == b';'), header }
    }

    /// Whether some row has the same cell as an earlier one in this column.
    pub fn repeats(&self, column: usize) -> bool {
        let (mut seen, mut repeats) = (std::collections::HashSet::new(), false);
        self.each_row(&mut Problems::default(), |row| {
            repeats = repeats || row.text(Some(column)).is_some_and(|cell| !seen.insert(cell.to_owned()));
            Ok(())
        });
        repeats
    }

    /// Whether there are several rows, and each has a higher number in this column than the one before.
    pub fn rises(&self, column: usize) -> bool {
        let mut numbers = Vec::new();
        self.each_row(&mut Problems::default(), |row| {
            numbers.push(
                row.text(Some(column))
                    .and_then(|cell| cell.replace(',', ".").parse().ok())
                    .unwrap_or(f64::NAN),
            );
            Ok(())
        });
        numbers.len() > 1 && numbers.is_sorted_by(|a, b| a < b)
    }

    pub fn learn_notation(&mut self, axes: Axes, others: impl IntoIterator<Item = usize>) {
        let (numeric, text) =
            (Vec::from_iter(axes.ground.into_iter().chain(axes.height).chain(others)), &self.source.text);
        records(text, self.header.end, self.header.separator, |record, span| {
            if !is_comment(&text[span]) {
                for cell in numeric.iter().filter_map(|&column| record.get(column)) {
                    self.notation.observe(unquoted(cell));
                }
            }
            true
        });
    }

    /// Visits the rows that hold data, and reports what `visit` finds wrong with each.
    pub fn each_row(&self, problems: &mut Problems, mut visit: impl FnMut(&Row) -> Result<(), Problem>) {
        let (Header { names, separator, end, .. }, mut comments, mut is_first) = (&self.header, None, true);
        records(&self.source.text, *end, *separator, |cells, span| {
            let raw = self.source.text[span.clone()].trim_end();
            let row = Row { sheet: self, cells, place: self.source.at(span) };
            row.swallowed_rows().into_iter().for_each(|warning| problems.push(warning));
            if cells.iter().all(|cell| trimmed(cell).is_empty()) {
                return true;
            }
            if is_comment(raw) && !raw.contains('\n') {
                comments.get_or_insert((row.place, 0)).1 += 1;
            } else if std::mem::take(&mut is_first) && row.is_of_types() {
                problems.push(row.place.error("skipping this row of types").note());
            } else {
                let read = row.check_cells(raw).and_then(|()| visit(&row));
                let mut read_cells =
                    cells.iter().zip(&self.header.used).filter(|(_, used)| **used && read.is_ok());
                if let Some((cell, _)) = read_cells.find(|(cell, _)| is_formula_error(cell)) {
                    problems.push(
                        row.place
                            .error(format!(
                                "{} is read as a name, but is a spreadsheet's error",
                                quoted(cell)
                            ))
                            .warning(),
                    );
                }
                problems.ok(read.or_else(|problem| if names_in(cells) == *names { Ok(()) } else { Err(problem) }));
            }
            !problems.is_hopeless()
        });
        if let Some((first, count)) = comments {
            problems.push(
                first
                    .error(format!("skipping {} starting with //, first here", counted(count, "row")))
                    .note(),
            );
        }
    }
}

fn is_formula_error(cell: &str) -> bool {
    let cell = trimmed(cell);
    cell == "#N/A"
        || cell.starts_with('#')
            && cell.ends_with(['!', '?'])
            && !cell.contains(|c: char| c.is_lowercase() || c == ' ')
}

fn is_comment(raw: &str) -> bool {
    raw.trim_start_matches([' ', '\t']).starts_with("//")
}

impl Row<'_> {
    fn is_of_types(&self) -> bool {
        self.sheet.header.x_and_y.iter().all(|&column| {
            let cell = self.text(Some(column)).unwrap_or_default().to_lowercase();
            NUMBER_TYPES.contains(&cell.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default())
        })
    }

    fn check_cells(&self, raw: &str) -> Result<(), Problem> {
        let (cells, Header { names, used, .. }) = (self.cells, &self.sheet.header);
        Err(self.place.error(if raw.contains('\n') && raw.matches('"').count() % 2 == 1 {
            "a quote opens in this row and never closes".into()
        } else if is_comment(raw) || cells.iter().zip(used).any(|(cell, &used)| used && trimmed(cell).contains('\n')) {
            "a quoted cell runs on into the next rows; is a quote missing?".into()
        } else if is_formula_error(&cells[0]) && used[0] {
            format!("{} is a spreadsheet's error; mend the formula, and save the sheet again", quoted(trimmed(&cells[0])))
        } else if raw.starts_with('#') && !is_formula_error(&cells[0]) {
            "start a comment with //, or put quotes around a first cell that starts with #".into()
        } else if cells.iter().skip(names.len()).any(|cell| !trimmed(cell).is_empty()) {
            let (cells, columns) = (cells.len(), names.len());
            format!("this row has {cells} cells, but the header has {columns}; a cell that holds the separator needs quotes, with no space before them")
        } else {
            return Ok(());
        }))
    }

    /// Two stray quotes make one cell of all that is between them.
    fn swallowed_rows(&self) -> Option<Problem> {
        let Header { separator, x_and_y: [x, y], .. } = self.sheet.header;
        let is_like_a_row = |line: &str| line.matches(char::from(separator)).count() >= x.max(y);
        let mut later_lines = self.cells.iter().flat_map(|cell| cell.split('\n').skip(1));
        (self.cells.as_slice().contains('\n') && later_lines.any(is_like_a_row)).then(|| {
            let (line, more) = (self.place.line(), self.cells.as_slice().trim_end().matches('\n').count());
            let lines = if more > 1 {
                format!("lines {} to {}", line + 1, line + more)
            } else {
                format!("line {}", line + 1)
            };
            self.place
                .error(format!("a quoted cell of this row swallows {lines}; is a quote missing?"))
                .warning()
        })
    }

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
        Ok(self.value(column, &key(name, shape, ""))?.and_then(|node| node.number()))
    }

    pub fn position(&self, Axes { ground, height, .. }: Axes) -> Result<([f32; 2], Option<f32>), Problem> {
        let along = |column: usize| {
            let (name, Some(text)) = (&self.sheet.header.names[column], self.text(Some(column))) else {
                return Ok(None);
            };
            let number = self.sheet.notation.value(text, name, Shape::Number, &self.place)?.number();
            number.filter(|number| number.is_finite()).map(|number| Some(narrow(number))).ok_or_else(|| {
                self.place.error(format!("{} must be a finite number, not {}", quoted(name), quoted(text)))
            })
        };
        let given = |column: usize| {
            along(column)?.ok_or_else(|| {
                self.place.error(format!("{} is blank", quoted(&self.sheet.header.names[column])))
            })
        };
        Ok(([given(ground[0])?, given(ground[1])?], height.map_or(Ok(None), along)?))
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
                let name = Name::from(name);
                self.known.insert(name.clone());
                Ok(name)
            }
            None => Err(row.place.error(unknown_map(name, self.known.iter().map(|name| &**name)))),
        }
    }
}
