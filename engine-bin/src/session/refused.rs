//! Why a command, a query or a tick was not carried out.

use std::fmt;

use ninegrid::ErrorKind;

#[derive(Debug)]
pub struct Refused {
    /// For programs: the name of an [`ErrorKind`], `malformed` or `name_taken`.
    pub kind: &'static str,
    pub reason: String,
}

impl Refused {
    pub fn new(kind: ErrorKind, reason: impl Into<String>) -> Self {
        Self { kind: kind.name(), reason: reason.into() }
    }

    pub fn malformed(reason: impl Into<String>) -> Self {
        Self { kind: "malformed", reason: reason.into() }
    }

    pub(super) fn name_taken(reason: String) -> Self {
        Self { kind: "name_taken", reason }
    }

    pub(super) fn past_limit(reason: String) -> Self {
        Self::new(ErrorKind::Limit, reason)
    }
}

impl From<ninegrid::Error> for Refused {
    fn from(error: ninegrid::Error) -> Self {
        Self::new(error.kind(), error.to_string())
    }
}

impl From<ninegrid_world::Error> for Refused {
    fn from(error: ninegrid_world::Error) -> Self {
        match error {
            ninegrid_world::Error::Engine(error) => error.into(),
            ninegrid_world::Error::Spawn(kind, reason) => Self::new(kind, reason),
            other => Self::malformed(other.to_string()),
        }
    }
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)
    }
}

impl std::error::Error for Refused {}
