//! The frame around what the command line and the realm store beside the engine's saves.
//!
//! ```text
//! | version: 1 byte | MessagePack, with every field under its name |
//! ```
//!
//! A later field takes `#[serde(default)]` and no new version. Version 1 was postcard.

use serde::Serialize;
use serde::de::DeserializeOwned;

const VERSION: u8 = 2;

pub fn write(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = vec![VERSION];
    rmp_serde::encode::write_named(&mut bytes, value).expect("stored types are plain data");
    bytes
}

/// Also returns the bytes that follow. `V1` is read from version 1, and writes itself as version 2 first was.
pub fn read<T: DeserializeOwned, V1: DeserializeOwned + Serialize>(
    bytes: &[u8],
) -> Result<(T, &[u8]), String> {
    let unknown = |cause: &dyn std::fmt::Display| format!("it is from a newer release, or damaged ({cause})");
    match bytes.split_first() {
        Some((1, rest)) => {
            let (old, rest) = postcard::take_from_bytes::<V1>(rest).map_err(|error| unknown(&error))?;
            Ok((read::<T, V1>(&write(&old))?.0, rest))
        }
        Some((&VERSION, mut rest)) => {
            Ok((rmp_serde::from_read(&mut rest).map_err(|error| unknown(&error))?, rest))
        }
        _ => Err(unknown(&"unknown version")),
    }
}
