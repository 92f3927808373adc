//! What the readers of one world share, and how they open a file.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, GBK, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::model::Name;
use super::problem::{Place, Problem, Problems, Source};
use super::world::Scenario;

/// What the command line says about reading a world.
#[derive(Clone, Default)]
pub struct Options {
    pub encoding: Option<&'static encoding_rs::Encoding>,
    /// For direct runs only.
    pub radius: Option<f32>,
    pub view_radius: Option<f32>,
    pub commands: Vec<PathBuf>,
    /// The world will come from a save.
    pub resumes: bool,
}

/// The state of reading one world from its files.
pub(super) struct Loader<'a> {
    pub options: &'a Options,
    pub problems: &'a mut Problems,
    pub scenario: Scenario,
    /// The world declares no maps, so tables and traces bring their own.
    pub fits_maps: bool,
    /// By commands, each where it is first named.
    pub maps_named: BTreeMap<Name, Place>,
    pub maps_added: BTreeSet<Name>,
}

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The most bytes that a sort of file may have, and what to say past that.
pub struct SizeLimit(u64, &'static str);

pub const SCENARIO: SizeLimit =
    SizeLimit(32 << 20, "a scenario may have at most 32 MiB; put bulk data in a spawn table");
/// Decoding at most triples the size, which keeps offsets within 32 bits.
pub const BULK: SizeLimit = SizeLimit(1 << 30, "a table, map or command log may have at most 1 GiB");

/// With fewer bytes outside ASCII than this, a guess at a rarer encoding is not trusted.
const ENOUGH_EVIDENCE: usize = 200;

impl Loader<'_> {
    /// Reads a file as text with `\n` line ends. `named_at` is where another file names it.
    pub(super) fn open(
        &mut self,
        path: &Path,
        limit: &SizeLimit,
        named_at: Option<&Place>,
    ) -> Option<Arc<Source>> {
        // A path that was written on Windows.
        let path = &if path.exists() {
            path.into()
        } else {
            PathBuf::from(path.to_string_lossy().replace('\\', "/"))
        };
        self.scenario.files.push(path.clone());
        let failure = |cause: &dyn std::fmt::Display| match named_at {
            Some(place) => place.error(format!("{}: {cause}", path.display())),
            None => Problem::of_file(path, cause),
        };
        let bytes = self.problems.ok(read(path, limit).map_err(|cause| failure(&cause)))?;
        let (encoding, guessed) = choose_encoding(&bytes, self.options.encoding, extension(path).as_str());
        let (text, encoding, damaged) = encoding.decode(&bytes);
        let text = text.trim_end_matches('\u{1A}');
        let source = Source::new(
            path.display(),
            if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() },
        );
        let at = |offset: usize| source.at(offset..offset + 1);
        if let Some(offset) = source.text.find('\0') {
            self.problems.push(at(offset).error("this is not a text file: it holds a zero byte"));
            return None;
        }
        if damaged {
            let message =
                format!("this is not valid {}; name the file's encoding with --encoding", encoding.name());
            self.problems.push(at(source.text.find('\u{FFFD}').unwrap_or(0)).error(message));
            return None;
        }
        if !guessed && encoding != UTF_8 && !bytes.is_ascii() && std::str::from_utf8(&bytes).is_ok() {
            let message =
                format!("read as {} because of --encoding, though it is valid UTF-8", encoding.name());
            self.problems.push(Problem::of_file(path, message).warning());
        }
        if guessed {
            self.problems.push(
                Problem::of_file(
                    path,
                    format_args!("read as {}, a guess that --encoding overrides", encoding.name()),
                )
                .note(),
            );
        }
        Some(source)
    }
}

fn read(path: &Path, &SizeLimit(most, complaint): &SizeLimit) -> Result<Vec<u8>, String> {
    let file = std::fs::File::open(path).map_err(|error| error.to_string())?;
    let mut bytes = Vec::new();
    if file.metadata().is_ok_and(|metadata| metadata.len() > most) {
        return Err(complaint.into());
    }
    file.take(most + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    if bytes.len() as u64 > most { Err(complaint.into()) } else { Ok(bytes) }
}

/// The encoding, and whether it is a guess.
fn choose_encoding(
    bytes: &[u8],
    named: Option<&'static Encoding>,
    extension: &str,
) -> (&'static Encoding, bool) {
    let zeros =
        |parity: usize| bytes.iter().take(400).skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    let is_utf8 = || zeros(0) + zeros(1) == 0 && std::str::from_utf8(bytes).is_ok();
    let is_table = matches!(extension, "csv" | "tsv" | "txt");
    match (Encoding::for_bom(bytes), named) {
        (Some((marked, _)), _) => (marked, false),
        // The option is meant for tables, and must not garble the scenario that names them.
        (None, Some(named)) if is_table || !is_utf8() => (named, false),
        _ if is_utf8() && is_table && is_chinese_by_chance(bytes) => (GBK, true),
        _ if is_utf8() => (UTF_8, false),
        _ if zeros(1) > 4 * zeros(0) => (UTF_16LE, true),
        _ if zeros(0) > 4 * zeros(1) => (UTF_16BE, true),
        _ => guess_legacy(bytes),
    }
}

/// Whether the bytes pair up as common Chinese characters do in GBK.
fn is_hanzi(run: &[u8]) -> bool {
    run.len().is_multiple_of(2)
        && run.iter().all(|&byte| byte > 0xA0)
        && run.iter().step_by(2).all(|byte| (0xB0..=0xF7).contains(byte))
}

/// A few short Chinese names in GBK can be valid UTF-8 too, where they spell no word: each is a
/// whole cell of one or two odd letters.
fn is_chinese_by_chance(bytes: &[u8]) -> bool {
    let mut foreign =
        bytes.split(|byte| b",;\t|\"\r\n".contains(byte)).filter(|cell| !cell.is_ascii()).peekable();
    foreign.peek().is_some()
        && foreign.all(|cell| cell.len() <= 4 && is_hanzi(cell) && cell.iter().all(|&byte| byte < 0xE0))
}

fn guess_legacy(bytes: &[u8]) -> (&'static Encoding, bool) {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii());
    let sample: Vec<u8> = lines.take(5000).flatten().copied().collect();
    let high_runs = || sample.split(u8::is_ascii).filter(|run| !run.is_empty());
    // UTF-8 with a damaged spot must be refused there, not read as something else throughout.
    if high_runs().filter(|run| std::str::from_utf8(run).is_ok()).count() * 2 > high_runs().count() + 1 {
        return (UTF_8, false);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, true);
    let guess = detector.guess(None, Utf8Detection::Deny);
    let high_bytes: usize = high_runs().map(<[u8]>::len).sum();
    let trusted =
        guess == WINDOWS_1252 || guess == GBK || high_bytes >= ENOUGH_EVIDENCE && !guess.is_single_byte();
    let common_hanzi = high_runs().all(is_hanzi);
    let within_words =
        sample.windows(2).any(|pair| pair.iter().any(u8::is_ascii_lowercase) && !pair.is_ascii());
    let accents_in_words = high_runs().all(|run| run.len() <= 3);
    match () {
        () if common_hanzi && !within_words && high_bytes < ENOUGH_EVIDENCE => (GBK, true),
        () if trusted => (guess, true),
        () if common_hanzi && !guess.is_single_byte() => (GBK, true),
        () if accents_in_words => (WINDOWS_1252, true),
        () => (guess, true),
    }
}
