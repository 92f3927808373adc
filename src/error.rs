//! The one error type.

use std::fmt;

use crate::named::named_enum;

/// The result of every call that can be refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused, or why the engine failed.
///
/// A refused call changes nothing. The message names the value and the mend, and its wording may
/// change between releases: match on [`kind`](Error::kind).
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    setting: Option<&'static str>,
    message: String,
    /// The id that the message names, as it stands there.
    id: Option<(String, Id)>,
    moves: Vec<(usize, Error)>,
}

/// An id as its bits, which another language turns into the number that its caller holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Id {
    /// Those of an [`EntityId`](crate::EntityId).
    Entity(u64),
    /// Those of a [`MapId`](crate::MapId).
    Map(u64),
}

named_enum! {
    /// The sort of an [`Error`].
    ErrorKind {
        /// A number or a combination of settings makes no sense.
        InvalidValue = "invalid_value",
        /// The entity was despawned, or its id comes from another engine.
        UnknownEntity = "unknown_entity",
        /// The map was removed, or its id comes from another engine.
        UnknownMap = "unknown_map",
        /// The call or setting is for another kind of entity.
        WrongKind = "wrong_kind",
        /// The place is outside the map.
        OffMap = "off_map",
        /// The world is not in a state that allows the call, such as a map that still has players.
        NotNow = "not_now",
        /// A number or a count would pass its limit.
        Limit = "limit",
        /// The query needs a [`Config`](crate::Config) setting that is off.
        NotEnabled = "not_enabled",
        /// The command queue is full. Nothing was sent; try again.
        Full = "full",
        /// The heartbeat has stopped.
        Stopped = "stopped",

        /// A tick differed from the all-pairs reference. The engine has failed for good.
        Mismatch = "mismatch",
        /// A thread of the engine panicked or could not start. The engine has failed for good, unless the
        /// panic was in a closure given to [`Handle::ask`](crate::Handle::ask).
        Thread = "thread",
        /// A save is cut short, damaged, of another sort, or from a newer release.
        BadSave = "bad_save",
        /// The reader or writer of a save gave an error.
        Io = "io",
    }
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, setting: None, message: message.into(), id: None, moves: Vec::new() }))
    }

    /// A bad value of one setting; the message is `setting` followed by `complaint`.
    #[cold]
    pub(crate) fn invalid(setting: &'static str, complaint: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidValue, format!("{setting} {complaint}")).about(setting)
    }

    #[cold]
    pub(crate) fn panicked(thread: &str, payload: &(dyn std::any::Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Self::new(ErrorKind::Thread, format!("the {thread} thread panicked: {text}"))
    }

    #[cold]
    pub(crate) fn bad_save(complaint: impl fmt::Display) -> Self {
        Self::new(ErrorKind::BadSave, format!("the save {complaint}"))
    }

    #[cold]
    pub(crate) fn damaged_save(cause: impl fmt::Display) -> Self {
        Self::bad_save(format_args!("is damaged: {cause}"))
    }

    #[cold]
    pub(crate) fn newer_save(cause: impl fmt::Display) -> Self {
        Self::bad_save(format_args!("is from a newer release, or damaged ({cause}); try upgrading"))
    }

    /// Like the first of some refused moves, and with all of them.
    #[cold]
    pub(crate) fn of_moves(moves: Vec<(usize, Self)>) -> Option<Self> {
        let (index, first) = moves.first()?.clone();
        let mut error = match moves.len() - 1 {
            0 => first.after(format_args!("move {index}")),
            more => first.after(format_args!("move {index} (and {more} more)")),
        };
        error.0.moves = moves;
        Some(error)
    }

    #[cold]
    pub(crate) fn after(mut self, place: impl fmt::Display) -> Self {
        self.0.message = format!("{place}: {}", self.0.message);
        self
    }

    pub(crate) fn about(mut self, setting: &'static str) -> Self {
        self.0.setting = Some(setting);
        self
    }

    /// Notes that the message holds `written`, which stands for an id.
    #[cold]
    pub(crate) fn naming(mut self, written: impl fmt::Debug, id: Id) -> Self {
        self.0.id = Some((format!("{written:?}"), id));
        self
    }

    pub(crate) fn id(&self) -> Option<&(String, Id)> {
        self.0.id.as_ref()
    }

    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The setting at fault as scenario files spell it, such as `"radius"`, if there is one.
    pub fn setting(&self) -> Option<&str> {
        self.0.setting
    }

    /// For a refused [`move_many`](crate::Engine::move_many) or `advance_many`: the index of each move at fault, and its own error.
    pub fn moves(&self) -> &[(usize, Self)] {
        &self.0.moves
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.0.kind, self.0.message)
    }
}

impl std::error::Error for Error {}

/// Refuses a save whose checksum is right, but whose contents no engine could have written.
pub(crate) fn ensure(holds: bool, what: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::damaged_save(format_args!("{what} make no sense"))) }
}
