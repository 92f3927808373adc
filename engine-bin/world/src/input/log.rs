//! Command logs of any length.
//!
//! A log is checked before the run, and read again as its ticks come. Only lines that are out of order
//! are kept in memory; or all of them, if the log is not a UTF-8 file that can be read twice.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::command::{Line, MAX_LINE};
use super::entity::Catalog;
use super::model::Timed;
use super::problem::{Place, Problem, Problems, Source};

/// The next line with its end, or nothing. One that is too long is cut just past the limit.
pub fn read_line(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    input.take(MAX_LINE as u64 + 3).read_until(b'\n', &mut line)?;
    if line.len() > MAX_LINE && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(line)
}

pub(super) fn is_streamable(path: &Path) -> bool {
    let Some(file) = path.is_file().then(|| File::open(path).ok()).flatten() else { return false };
    let mut input = BufReader::new(file);
    let mut lines = std::iter::from_fn(|| {
        Some(read_line(&mut input)).filter(|line| !line.as_ref().is_ok_and(Vec::is_empty))
    });
    lines.all(|line| {
        line.is_ok_and(|line| {
            let is_cut = |error: std::str::Utf8Error| error.error_len().is_none();
            std::str::from_utf8(&line).err().is_none_or(is_cut)
                && !line.trim_ascii_end().iter().any(|byte| b"\0\r".contains(byte))
        })
    })
}

/// A line that holds something.
pub(super) struct Text {
    pub place: Place,
    is_ended: bool,
}

impl Text {
    /// Logs that were joined keep their byte-order marks.
    pub(super) fn json(&self) -> &str {
        self.place.source.text.trim_start_matches('\u{FEFF}').trim_end_matches('\u{1A}')
    }

    pub(super) fn is_torn(&self) -> bool {
        !self.is_ended
            && serde_json::from_str::<serde::de::IgnoredAny>(self.json()).is_err_and(|error| error.is_eof())
    }
}

pub(super) struct Lines {
    name: String,
    input: Box<dyn BufRead + Send>,
    pub number: usize,
}

impl Lines {
    pub(super) fn of_file(path: &Path) -> Result<Self, Problem> {
        let file = File::open(path).map_err(|error| Problem::of_file(path, error))?;
        Ok(Self { name: path.display().to_string(), input: Box::new(BufReader::new(file)), number: 0 })
    }

    pub(super) fn of_text(source: &Source) -> Self {
        Self { name: source.name.clone(), input: Box::new(io::Cursor::new(source.text.clone())), number: 0 }
    }

    pub(super) fn next(&mut self) -> Result<Option<Text>, Problem> {
        loop {
            let bytes =
                read_line(&mut self.input).map_err(|error| Problem::of_file(self.name.as_ref(), error))?;
            if bytes.is_empty() {
                return Ok(None);
            }
            self.number += 1;
            let line = String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).to_owned();
            let place = Source::from_line(&self.name, self.number, line).at(0..bytes.len());
            let text = Text { place, is_ended: bytes.ends_with(b"\n") || bytes.len() > MAX_LINE };
            if !text.json().trim().is_empty() || bytes.len() > MAX_LINE {
                return Ok(Some(text));
            }
        }
    }
}

/// A log that `pipe --record` wrote.
pub struct RecordedLog {
    pub name: String,
    pub first_tick: u64,
    /// It has a `begin` line, and so needs no earlier log.
    pub is_whole: bool,
    pub(super) lines: Lines,
}

impl RecordedLog {
    /// Its commands and ticks from `tick` on, as they were written, without the first so many commands of that tick.
    pub fn lines_from(
        &mut self,
        tick: u64,
        mut done: usize,
    ) -> impl Iterator<Item = Result<String, Problem>> {
        #[derive(serde::Deserialize)]
        struct Head {
            tick: u64,
            r#do: String,
        }
        let mut is_wanted = move |text: &Text| match serde_json::from_str::<Head>(text.json()) {
            Ok(head) if head.tick < tick || head.r#do == "begin" => false,
            Ok(head) if head.tick == tick && head.r#do != "tick" && done > 0 => {
                done -= 1;
                false
            }
            _ => !text.is_torn(),
        };
        let lines = std::iter::from_fn(|| self.lines.next().transpose());
        lines
            .filter(move |text| text.as_ref().map_or(true, &mut is_wanted))
            .map(|text| Ok(text?.json().into()))
    }
}

/// The commands of a checked log that are in order of tick.
pub(super) struct Stream {
    lines: Lines,
    /// The line of the last of them. Whatever is appended meanwhile has not been checked.
    last: usize,
    tick: u64,
}

impl Stream {
    pub fn new(lines: Lines, last: usize) -> Self {
        Self { lines, last, tick: 0 }
    }

    pub fn next(&mut self, catalog: &Catalog) -> Option<Result<Timed, Problem>> {
        while self.lines.number < self.last {
            let text = match self.lines.next() {
                Ok(text) => text,
                Err(problem) => return Some(Err(problem)),
            };
            let read = |text: &Text| {
                Line::from_json(text.json(), &text.place, true, catalog, &mut Problems::default())
            };
            match text.as_ref().and_then(read).zip(text) {
                Some(((tick, Line::Command(command)), Text { place, .. })) if tick >= self.tick => {
                    self.tick = tick;
                    return Some(Ok(Timed { tick, command, place }));
                }
                Some(_) => {}
                None => {
                    return Some(Err(Problem::of_file(
                        self.lines.name.as_ref(),
                        "the log has changed since it was checked",
                    )));
                }
            }
        }
        None
    }
}
