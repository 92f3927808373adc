//! The stored form of worlds, maps and entities. It imports no live type, so no change elsewhere alters it.

mod envelope;
mod schema;
#[rustfmt::skip]
mod v1;

pub(crate) use envelope::{open, seal, write};
pub(crate) use schema::*;

#[cfg(test)]
mod tests {
    #[test]
    fn the_reader_of_version_1_is_frozen() {
        let source = include_str!("v1.rs").replace('\r', "");
        assert_eq!(
            crc32fast::hash(source.as_bytes()),
            0x418D_3894,
            "change the schema's defaults, and never v1.rs"
        );
    }
}
