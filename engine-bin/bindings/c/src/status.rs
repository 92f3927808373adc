//! The boundary: pointers are checked on the way in, and errors and panics become a status.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use heck::ToUpperCamelCase;
use ninegrid::ErrorKind;
use ninegrid::calls::{Id, message, respell};

/// How a call ended.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    /// All well.
    Ok = 0,
    /// A pointer is null or misaligned, text is not UTF-8, or an enum value is unknown.
    BadArgument = 1,
    /// A number, a key or a combination of settings makes no sense.
    InvalidValue = 2,
    /// The entity was despawned, or never was.
    UnknownEntity = 3,
    /// The map was removed, or never was.
    UnknownMap = 4,
    /// The call or setting is for another kind of entity.
    WrongKind = 5,
    /// The place is outside the map.
    OffMap = 6,
    /// The world is not in a state that allows the call.
    NotNow = 7,
    /// A number or a count would pass its limit.
    Limit = 8,
    /// The query needs a setting of the engine that is off.
    NotEnabled = 9,
    /// The answer does not fit the array. The count says how long that must be.
    TooSmall = 10,
    /// A save is cut short, damaged, of another sort, or from a newer release.
    BadSave = 11,
    /// The engine is in another call.
    Busy = 12,

    /// A tick differed from the all-pairs reference. The engine has failed.
    Mismatch = 14,
    /// The library panicked, a thread could not start, or a callback gave up. The engine has failed.
    Panic = 15,
    /// A world's file cannot be read. The message has a line for each problem, with its place.
    BadFile = 16,
}

/// Whose names for settings and calls a message uses.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Language {
    /// Those of this header.
    C = 1,
    /// Those of ninegrid.hpp.
    Cpp = 2,
    /// Those of the package for C#.
    Csharp = 3,
}

const LANGUAGES: [Language; 3] = [Language::C, Language::Cpp, Language::Csharp];

impl Language {
    pub(crate) fn chosen(number: u32) -> Result<Self> {
        choose("language", number, &LANGUAGES.map(|language| (language as u32, language)))
    }

    pub(crate) fn spell(self, text: &str) -> String {
        respell(text, |name| match (self, name) {
            (Self::C, "tick_with") => "ng_tick_with()".into(),
            (Self::Cpp, "tick_with") => "tick_with()".into(),
            (Self::Csharp, "tick_with") => "Tick(isClear)".into(),
            (Self::Csharp, _) => name.to_upper_camel_case(),
            (Self::C | Self::Cpp, _) => name.into(),
        })
    }
}

pub(crate) fn name_of(id: Id) -> String {
    match id {
        Id::Entity(bits) => format!("entity {bits}"),
        Id::Map(bits) => format!("map {bits}"),
    }
}

/// The value that a number from the host stands for.
pub(crate) fn choose<T: Copy>(name: &str, number: u32, choices: &[(u32, T)]) -> Result<T> {
    let found = choices.iter().find(|choice| choice.0 == number);
    found.map(|choice| choice.1).ok_or_else(|| bad_argument(name, format_args!("has no value {number}")))
}

pub(crate) struct Failure(pub Status, pub String);

pub(crate) type Result<T> = std::result::Result<T, Failure>;

impl From<ErrorKind> for Status {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::UnknownEntity => Status::UnknownEntity,
            ErrorKind::UnknownMap => Status::UnknownMap,
            ErrorKind::WrongKind => Status::WrongKind,
            ErrorKind::OffMap => Status::OffMap,
            ErrorKind::NotNow => Status::NotNow,
            ErrorKind::Limit => Status::Limit,
            ErrorKind::NotEnabled => Status::NotEnabled,
            ErrorKind::BadSave => Status::BadSave,

            ErrorKind::Mismatch => Status::Mismatch,
            ErrorKind::Thread => Status::Panic,
            _ => Status::InvalidValue,
        }
    }
}

impl From<ninegrid::Error> for Failure {
    fn from(error: ninegrid::Error) -> Self {
        Self(error.kind().into(), message(&error, name_of))
    }
}

impl From<ninegrid_world::Error> for Failure {
    fn from(error: ninegrid_world::Error) -> Self {
        match error {
            ninegrid_world::Error::Engine(error) => error.into(),
            ninegrid_world::Error::Spawn(kind, message) => Self(kind.into(), message),
            other => Self(Status::BadFile, other.to_string()),
        }
    }
}

thread_local! {
    /// In each of the languages.
    static LAST_ERROR: RefCell<[CString; 3]> = RefCell::default();
}

/// The message of the latest call on this thread that failed, as UTF-8. It lasts until the next does.
#[unsafe(no_mangle)]
pub extern "C" fn ng_last_error() -> *const c_char {
    ng_last_error_in(Language::C as u32)
}

/// Like ng_last_error(), for a wrapper. `language` is an ng_language, and an unknown one is taken for C.
#[unsafe(no_mangle)]
pub extern "C" fn ng_last_error_in(language: u32) -> *const c_char {
    let index = LANGUAGES.iter().position(|&it| it as u32 == language).unwrap_or(0);
    LAST_ERROR.try_with(|messages| messages.borrow()[index].as_ptr()).unwrap_or(c"".as_ptr())
}

pub(crate) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

pub(crate) fn guard(call: impl FnOnce() -> Result<()>) -> Status {
    let panicked = |payload: Box<dyn std::any::Any + Send>| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        Err(Failure(Status::Panic, format!("the library panicked: {}", text.unwrap_or("no message"))))
    };
    let Err(Failure(status, message)) = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(panicked) else {
        return Status::Ok;
    };
    let messages = LANGUAGES.map(|language| match status {
        // These quote source code or files, which have names of their own.
        Status::Panic | Status::Mismatch | Status::BadSave | Status::BadFile => c_text(&message),
        _ => c_text(&language.spell(&message)),
    });
    // A thread that is ending may have lost its storage, and still gets the status.
    _ = LAST_ERROR.try_with(|last| last.replace(messages));
    status
}

pub(crate) fn bad_argument(name: &str, complaint: impl std::fmt::Display) -> Failure {
    Failure(Status::BadArgument, format!("{name} {complaint}"))
}

pub(crate) fn check_pointer<T>(name: &str, pointer: *const T, count: usize) -> Result<()> {
    if pointer.is_null() {
        return Err(bad_argument(name, "is null"));
    }
    if !pointer.is_aligned() {
        return Err(bad_argument(name, "is misaligned"));
    }
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(bad_argument(name, format_args!("cannot have {count} items")));
    }
    Ok(())
}

pub(crate) unsafe fn array<'a, T>(name: &str, items: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_pointer(name, items, count).map(|()| unsafe { std::slice::from_raw_parts(items, count) })
}

pub(crate) unsafe fn text<'a>(name: &str, text: *const c_char) -> Result<&'a str> {
    check_pointer(name, text, 1)?;
    unsafe { CStr::from_ptr(text) }.to_str().map_err(|_| bad_argument(name, "is not UTF-8"))
}

/// Taken before the work is done, so that a null one changes nothing.
pub(crate) unsafe fn out<'a, T>(name: &str, to: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    check_pointer(name, to, 1).map(|()| unsafe { &mut *to.cast() })
}

/// Writes as many as fit, and counts them all.
pub(crate) unsafe fn fill<T>(
    items: impl Iterator<Item = T>,
    to: *mut T,
    capacity: usize,
    count: *mut usize,
) -> Result<()> {
    if capacity > 0 {
        check_pointer("the array", to, capacity)?;
    }
    let count = unsafe { out("count", count) }?.write(0);
    for item in items {
        if *count < capacity {
            unsafe { to.add(*count).write(item) };
        }
        *count += 1;
    }
    if *count > capacity {
        return Err(Failure(
            Status::TooSmall,
            format!("the answer has {count} items, and room for {capacity}"),
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|| panic!("on purpose")), Status::Panic);
        assert_eq!(unsafe { text("it", ng_last_error()) }.ok(), Some("the library panicked: on purpose"));
    }
}
