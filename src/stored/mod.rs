//! The stored form of worlds, maps and entities. It imports no live type, so no change elsewhere alters it.

mod common;
mod envelope;
mod packed;
mod recording;
mod schema;
mod steppers;
#[rustfmt::skip]
mod v1;
mod walkers;

pub(crate) use common::Goal;
pub(crate) use envelope::{holds, open, seal, write};
pub(crate) use packed::Packed;
pub(crate) use recording::*;
pub(crate) use schema::*;
pub(crate) use walkers::*;

#[cfg(test)]
mod tests {
    #[test]
    fn the_reader_of_version_1_is_frozen() {
        let source = include_str!("v1.rs").replace('\r', "");
        assert_eq!(
            crc32fast::hash(source.as_bytes()),
            0x1281_A4DB,
            "change the schema's defaults, and never v1.rs"
        );
    }
}
