//! The frame around everything that is saved.
//!
//! ```text
//! | "ninegrid" | sort: 1 byte | version: 4 | length: 8 | MessagePack: `length` bytes | CRC-32 of all before: 4 |
//! ```
//!
//! Numbers are little-endian. A reader takes no byte past the end, so a host may append its own.
//!
//! Readers and writers of the schema are a third of all the library's code. Every function that leads here is generic
//! or `#[inline]`, so that they are compiled once, and only into a program that saves or restores.

use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Family, LoneMap, Recording, World, v1};
use crate::error::{Error, ErrorKind, Result};

const MAGIC: &[u8; 8] = b"ninegrid";
const VERSION: u32 = 2;
const HEADER: usize = 21;
const SORTS: [&str; 4] = ["a whole world", "one map", "one entity", "a recording"];

/// What a save can hold.
pub(crate) trait Contents: Serialize + DeserializeOwned {
    /// Its place in [`SORTS`].
    const SORT: u8;
}

impl Contents for World {
    const SORT: u8 = 0;
}

impl Contents for LoneMap {
    const SORT: u8 = 1;
}

impl Contents for Family {
    const SORT: u8 = 2;
}

impl Contents for Recording {
    const SORT: u8 = 3;
}

pub(crate) fn holds<T: Contents>(file: &[u8]) -> bool {
    file.get(MAGIC.len()) == Some(&T::SORT)
}

fn io_error(verb: &str, error: &io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("the save cannot be {verb}: {error}"))
}

pub(crate) fn seal<T: Contents>(contents: &T) -> Vec<u8> {
    let mut bytes = [&MAGIC[..], &[T::SORT], &VERSION.to_le_bytes(), &[0; 8]].concat();
    rmp_serde::encode::write_named(&mut bytes, contents).expect("the schema is plain data");
    let length = (bytes.len() - HEADER) as u64;
    bytes[HEADER - 8..HEADER].copy_from_slice(&length.to_le_bytes());
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

pub(crate) fn write(bytes: &[u8], mut to: impl Write) -> Result<()> {
    to.write_all(bytes).and_then(|()| to.flush()).map_err(|error| io_error("written", &error))
}

pub(crate) fn open<T: Contents>(mut from: impl Read) -> Result<T> {
    let mut bytes = Vec::new();
    // Memory grows with what arrives, whatever the header claims.
    let mut read = |count: u64, bytes: &mut Vec<u8>| {
        let got = from.by_ref().take(count).read_to_end(bytes).map_err(|error| io_error("read", &error))?;
        if !bytes.iter().zip(MAGIC).all(|(byte, right)| byte == right) {
            return Err(Error::new(ErrorKind::BadSave, "this is not a ninegrid save"));
        }
        if got as u64 == count {
            Ok(())
        } else {
            Err(Error::bad_save(format_args!("is cut short, at {} bytes", bytes.len())))
        }
    };
    read(HEADER as u64, &mut bytes)?;
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
    let version = number(&bytes[9..13]);
    let length = number(&bytes[13..]);
    if version > VERSION.into() {
        return Err(Error::bad_save(format_args!(
            "is of the newer format {version}, and this release reads up to {VERSION}; upgrade"
        )));
    }
    read(length.saturating_add(4), &mut bytes)?;
    let (sealed, checksum) = bytes.split_at(bytes.len() - 4);
    if number(checksum) != crc32fast::hash(sealed).into() {
        return Err(Error::bad_save("is damaged: its checksum is wrong"));
    }
    if bytes[8] != T::SORT {
        let held = SORTS.get(usize::from(bytes[8])).unwrap_or(&"something else");
        return Err(Error::bad_save(format_args!("holds {held}, not {}", SORTS[usize::from(T::SORT)])));
    }
    match version {
        1 if T::SORT != Recording::SORT => {
            decode(&v1::upgrade(T::SORT, &sealed[HEADER..]).map_err(Error::damaged_save)?)
        }
        _ => decode(&sealed[HEADER..]),
    }
}

/// The checksum was right, so what does not fit the schema is most likely a field that came later.
fn decode<T: Contents>(bytes: &[u8]) -> Result<T> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(bytes);
    reader.set_max_depth(32);
    T::deserialize(&mut reader).map_err(|error| {
        let cause = error.to_string();
        Error::newer_save(cause.split(", expected").next().unwrap_or_default().escape_debug())
    })
}
