//! Errors, warnings and notes that name their place.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::text::printable;

/// Past this many, more errors would only bury the first.
const MOST_ERRORS: usize = 100;
const LONGEST_LINE_SHOWN: usize = 400;

/// The decoded text of one input.
pub struct Source {
    pub name: String,
    pub text: String,
    /// Those that come before the text.
    lines_before: usize,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn new(name: impl fmt::Display, text: String) -> Arc<Self> {
        Self::from_line(name, 1, text)
    }

    /// A part of an input.
    pub fn from_line(name: impl fmt::Display, line: usize, text: String) -> Arc<Self> {
        Arc::new(Self {
            name: printable(&name.to_string()).into(),
            text,
            lines_before: line - 1,
            line_starts: OnceLock::new(),
        })
    }

    pub fn at(self: &Arc<Self>, span: Range<usize>) -> Place {
        let offset = |offset: usize| self.text.floor_char_boundary(offset) as u32;
        Place { source: Arc::clone(self), start: offset(span.start), end: offset(span.end) }
    }

    /// A line and column as parsers give them: from 1.
    pub fn at_line(self: &Arc<Self>, line: usize, column: usize) -> Place {
        let start =
            self.line_starts().get(line.saturating_sub(1)).map_or(self.text.len(), |&start| start as usize)
                + column.saturating_sub(1);
        self.at(start..start + 1)
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect()
        })
    }
}

/// A stretch of a source.
#[derive(Clone)]
pub struct Place {
    pub source: Arc<Source>,
    start: u32,
    end: u32,
}

impl Place {
    pub fn line(&self) -> usize {
        self.source.lines_before + self.source.line_starts().partition_point(|&start| start <= self.start)
    }

    pub fn error(&self, message: impl Into<String>) -> Problem {
        Problem { severity: Severity::Error, place: Some(self.clone()), message: message.into() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone)]
pub struct Problem {
    severity: Severity,
    place: Option<Place>,
    pub message: String,
}

impl Problem {
    pub fn general(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, place: None, message: message.into() }
    }

    pub fn of_file(path: &Path, message: impl fmt::Display) -> Self {
        Self::general(format!("{}: {message}", path.display()))
    }

    pub fn warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    pub fn note(self) -> Self {
        Self { severity: Severity::Note, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Its place and its message.
    pub fn one_line(&self) -> String {
        let message = printable(&self.message);
        self.place.as_ref().map_or_else(|| message.to_string(), |place| format!("{place}: {message}"))
    }

    /// An error shows its line; a warning or note only names it.
    pub fn render(&self, coloured: bool) -> String {
        let (label, message) =
            (["error", "warning", "note"][self.severity as usize], printable(&self.message));
        let Some(place) = &self.place else { return format!("{label}: {message}") };
        let line_start = place.source.line_starts()[place.line() - place.source.lines_before - 1] as usize;
        let line = place.source.text[line_start..].split('\n').next().unwrap_or_default();
        if self.severity != Severity::Error
            || line.len() > LONGEST_LINE_SHOWN
            || line.is_empty()
            || printable(&line.replace('\t', " ")).len() != line.len()
        {
            return format!("{label}: {place}: {message}");
        }
        let span = [place.start, place.end.max(place.start)]
            .map(|offset| (offset as usize - line_start).min(line.len()));
        let snippet = Snippet::source(line).line_start(place.line()).path(&place.source.name);
        let report = Level::ERROR
            .primary_title(message)
            .element(snippet.annotation(AnnotationKind::Primary.span(span[0]..span[1])));
        if coloured { Renderer::styled() } else { Renderer::plain() }.render(&[report]) + "\n"
    }
}

#[derive(Default)]
pub struct Problems {
    list: Vec<Problem>,
    pub errors: u64,
    pub warnings: u64,
}

impl Problems {
    pub fn push(&mut self, problem: Problem) {
        self.errors += u64::from(problem.severity == Severity::Error);
        self.warnings += u64::from(problem.severity == Severity::Warning);
        if problem.severity != Severity::Error || self.errors <= MOST_ERRORS as u64 {
            self.list.push(problem);
        } else if self.errors == MOST_ERRORS as u64 + 1 {
            self.list.push(Problem::general(format!("only the first {MOST_ERRORS} errors are shown")).note());
        }
    }

    pub fn ok<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.push(problem)).ok()
    }

    /// Readers of long files stop here.
    pub fn is_hopeless(&self) -> bool {
        self.errors > MOST_ERRORS as u64
    }

    pub fn drain(&mut self) -> impl Iterator<Item = Problem> {
        self.list.drain(..)
    }
}
