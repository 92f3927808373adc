//! Why a file did not open, or its contents were not spawned.

use std::fmt;

use ninegrid::ErrorKind;

/// A call that fails with one has changed nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Error {
    /// What is wrong with the files: a line for each problem, which names its place.
    File(String),
    /// There is no such spawn, or its area has no open place.
    Spawn(ErrorKind, String),
    /// The engine refused a map or an entity.
    Engine(ninegrid::Error),
}

impl From<ninegrid::Error> for Error {
    fn from(error: ninegrid::Error) -> Self {
        Self::Engine(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(message) | Self::Spawn(_, message) => f.write_str(message),
            Self::Engine(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
