//! Output files, whose errors name them.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::input::Problem;

type Stream = BufWriter<Box<dyn Write>>;

pub struct Sink {
    name: String,
    stream: Stream,
}

pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-")
}

impl Sink {
    /// `-` is standard output.
    pub fn create(path: &Path) -> Result<Self, String> {
        if is_standard_output(path) {
            return Ok(Self::standard_output());
        }
        Self::of_file(path, File::create(path))
    }

    pub fn append(path: &Path) -> Result<Self, String> {
        Self::of_file(path, File::options().append(true).open(path))
    }

    fn of_file(path: &Path, file: io::Result<File>) -> Result<Self, String> {
        let file = file.map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        Ok(Self {
            name: path.display().to_string(),
            stream: BufWriter::with_capacity(1 << 16, Box::new(file)),
        })
    }

    pub fn standard_output() -> Self {
        Self {
            name: "standard output".into(),
            stream: BufWriter::with_capacity(1 << 16, Box::new(io::stdout())),
        }
    }

    pub fn standard_error() -> Self {
        Self { name: "standard error".into(), stream: BufWriter::new(Box::new(io::stderr())) }
    }

    pub fn write(&mut self, write: impl FnOnce(&mut Stream) -> io::Result<()>) -> Result<(), String> {
        write(&mut self.stream).map_err(|error| format!("cannot write {}: {error}", self.name))
    }

    pub fn flush(&mut self) -> Result<(), String> {
        self.write(Write::flush)
    }

    /// Writes the text and flushes.
    pub fn say(&mut self, text: &str) -> Result<(), String> {
        self.write(|out| out.write_all(text.as_bytes()).and_then(|()| out.flush()))
    }
}

/// Refuses outputs that would overwrite an input or one another.
pub fn check_outputs(outputs: &[&Path], inputs: &[PathBuf]) -> Result<(), Problem> {
    let settled = |path: &Path| {
        Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    let same = |a: &Path, b: &Path| match (a.metadata(), b.metadata()) {
        _ if is_standard_output(a) || is_standard_output(b) => a == b,
        // Opening a pipe to compare it could block, and devices take any number of writers.
        (Ok(one), Ok(other)) => {
            one.is_file() && other.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
        }
        _ => a == b || settled(a).is_some_and(|a| Some(a) == settled(b)),
    };
    for (index, &output) in outputs.iter().enumerate() {
        if inputs.iter().any(|input| same(output, input)) {
            return Err(Problem::of_file(
                output,
                "this is an input too, and would be overwritten; name another output file",
            ));
        }
        if outputs[..index].iter().any(|earlier| same(output, earlier)) {
            return Err(Problem::of_file(
                output,
                "two outputs would be written here; give each its own file",
            ));
        }
    }
    Ok(())
}
