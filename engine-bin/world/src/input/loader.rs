//! What the readers of one world share, and how they open a file.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::columns::{Columns, Mapping, TimeUnit, Up};
use super::formats::{advice_on, foreign_format, is_table};
use super::landscape::Landscape;
use super::model::Name;
use super::problem::{Place, Problem, Problems, Source};
use super::world::Scenario;
use crate::text::{quoted, suggestion};

/// Is told how many of a level's tiles have been baked, and how many there are.
pub type Progress = Box<dyn FnMut(usize, usize)>;

/// What the command line says about reading a world.
#[derive(Clone, Default)]
pub struct Options {
    pub encoding: Option<&'static encoding_rs::Encoding>,
    /// For direct runs only.
    pub radius: Option<f32>,
    pub view_radius: Option<f32>,
    /// These come before a scenario's own.
    pub columns: Vec<Mapping>,
    pub up: Option<Up>,
    pub time_unit: Option<TimeUnit>,
    pub commands: Vec<PathBuf>,
    /// The world will come from a save.
    pub resumes: bool,
    /// That save stands in place of the scenario.
    pub is_blank: bool,
    /// Is given the file of a mesh that is to be baked, and perhaps a hint why that may take long.
    pub show_baking: Option<fn(&Path, Option<&'static str>) -> Progress>,
    /// A server is reading. It has no flags, and is given what the files hold for the game.
    pub is_for_host: bool,
}

/// The state of reading one world from its files.
pub(super) struct Loader<'a> {
    pub options: &'a Options,
    pub problems: &'a mut Problems,
    pub scenario: Scenario,
    pub columns: Columns,
    /// The names of all columns and properties.
    pub columns_met: BTreeSet<String>,
    /// The world declares no maps, so tables and traces bring their own.
    pub fits_maps: bool,
    /// By commands, each where it is first named.
    pub maps_named: BTreeMap<Name, Place>,
    pub maps_added: BTreeSet<Name>,
    /// By their files and settings; none for one that has failed.
    pub levels: BTreeMap<String, Option<Arc<Landscape>>>,
}

/// The most bytes that a sort of file may have, and what to say past that.
pub struct SizeLimit(pub u64, &'static str);

pub const SCENARIO: SizeLimit =
    SizeLimit(32 << 20, "a scenario may have at most 32 MiB; put bulk data in a spawn table");
/// Decoding at most triples the size, which keeps offsets within 32 bits.
pub const BULK: SizeLimit = SizeLimit(1 << 30, "a table, map, mesh or command log may have at most 1 GiB");

impl Loader<'_> {
    /// Refuses a mapping to a column that no file has.
    pub(super) fn check_mappings(&mut self) {
        let unmet =
            self.columns.mappings.iter().filter(|mapping| !self.columns_met.contains(&mapping.column));
        for Mapping { key, column, place } in unmet {
            let hint = suggestion(column, self.columns_met.iter().map(String::as_str));
            let message = format!("no table or spawn object has {}, to give `{key}`{hint}", quoted(column));
            self.problems.push(match place {
                Some(place) => place.error(message),
                None => Problem::general(format!("--columns: {message}")),
            });
        }
    }

    /// Also returns the path as it was found. `named_at` is where another file names it.
    pub(super) fn open_bytes(
        &mut self,
        path: &Path,
        limit: &SizeLimit,
        named_at: Option<&Place>,
    ) -> Option<(PathBuf, Vec<u8>)> {
        // A path that was written on Windows.
        let path = if path.exists() {
            path.into()
        } else {
            PathBuf::from(path.to_string_lossy().replace('\\', "/"))
        };
        self.scenario.files.push(path.clone());
        let bytes =
            foreign_format(&path).map_or_else(|| read(&path, limit), |complaint| Err(complaint.into()));
        self.problems.ok(bytes.map_err(|cause| failure(&path, named_at, &cause))).map(|bytes| (path, bytes))
    }

    /// Reads a file as text with `\n` line ends.
    pub(super) fn open(
        &mut self,
        path: &Path,
        limit: &SizeLimit,
        named_at: Option<&Place>,
    ) -> Option<Arc<Source>> {
        if let Some(advice) = advice_on(path) {
            self.problems.push(failure(path, named_at, &advice));
            return None;
        }
        let (ref path, bytes) = self.open_bytes(path, limit, named_at)?;
        let guess = guess_encoding(&bytes);
        // The option is meant for tables, and must not garble the scenario that names them.
        let is_utf8 = guess == UTF_8 && !bytes.contains(&0);
        let named = if is_table(path) || !is_utf8 { self.options.encoding } else { None };
        let (text, encoding, damaged) = named.unwrap_or(guess).decode(&bytes);
        let text = text.trim_end_matches('\u{1A}');
        let source = Source::new(
            path.display(),
            if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() },
        );
        let at = |offset: usize| source.at(offset..offset + 1);
        let advice = |with_flags| if self.options.is_for_host { "save it as UTF-8" } else { with_flags };
        if let Some(offset) = source.text.find('\0') {
            let advice = advice("give --encoding utf-16le");
            self.problems.push(
                at(offset)
                    .error(format!("this is not a text file: it holds a zero byte; for UTF-16, {advice}")),
            );
            return None;
        }
        if damaged {
            let advice = advice("name the file's encoding with --encoding");
            let message = format!("this is not valid {}; {advice}", encoding.name());
            self.problems.push(at(source.text.find('\u{FFFD}').unwrap_or(0)).error(message));
            return None;
        }
        if encoding != UTF_8 && is_utf8 && !bytes.is_ascii() {
            let message =
                format!("read as {} because of --encoding, though it is valid UTF-8", encoding.name());
            self.problems.push(Problem::of_file(path, message).warning());
        }
        if named.is_none() && encoding == guess && guess != UTF_8 {
            let doubt = if self.options.is_for_host {
                "a guess; if that is wrong, save it as UTF-8"
            } else {
                "a guess that --encoding overrides"
            };
            self.problems
                .push(Problem::of_file(path, format_args!("read as {}, {doubt}", encoding.name())).note());
        }
        Some(source)
    }
}

pub(super) fn failure(path: &Path, named_at: Option<&Place>, cause: &dyn std::fmt::Display) -> Problem {
    match named_at {
        Some(place) => place.error(format!("{}: {cause}", path.display())),
        None => Problem::of_file(path, cause),
    }
}

pub(super) fn read(path: &Path, &SizeLimit(most, complaint): &SizeLimit) -> Result<Vec<u8>, String> {
    let file = std::fs::File::open(path).map_err(|error| error.to_string())?;
    let mut bytes = Vec::new();
    if file.metadata().is_ok_and(|metadata| metadata.len() > most) {
        return Err(complaint.into());
    }
    file.take(most + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    if bytes.len() as u64 > most { Err(complaint.into()) } else { Ok(bytes) }
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}
