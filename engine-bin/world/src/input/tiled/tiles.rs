//! The tiles of a layer, in any of Tiled's encodings, unpacked as a stream.

use std::io::{BufReader, Read};

use base64::Engine;

use super::element::Element;
use super::tilesets::TILE_BITS;
use crate::input::problem::Problem;
use crate::text::quoted;

/// Visits the tiles that are not empty, each with its cell and its number. `block` is the layer's `data`,
/// or one chunk of it, and covers `size` tiles from `corner`.
pub fn each_filled(
    data: &Element,
    block: &Element,
    corner: [i64; 2],
    [width, height]: [i64; 2],
    mut visit: impl FnMut([i64; 2], u32) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let damaged =
        |cause: &dyn std::fmt::Display| block.place.error(format!("the layer's tiles are damaged: {cause}"));
    let mut count = 0;
    let mut take = |tile: u32| {
        if count == width * height {
            return Err(damaged(&format_args!("there are more than {width} by {height}")));
        }
        count += 1;
        match tile & TILE_BITS {
            0 => Ok(()),
            _ => visit([corner[0] + (count - 1) % width, corner[1] + (count - 1) / width], tile),
        }
    };
    match data.attribute("encoding") {
        None | Some("csv") => {
            for text in block.text.split([',', '\n']).map(str::trim).filter(|text| !text.is_empty()) {
                take(
                    text.parse().map_err(|_| damaged(&format_args!("{} is no tile number", quoted(text))))?,
                )?;
            }
        }
        Some("base64") => {
            let packed = base64::prelude::BASE64_STANDARD
                .decode(block.text.replace(char::is_whitespace, ""))
                .map_err(|error| damaged(&error))?;
            let mut stream = BufReader::new(match data.attribute("compression") {
                None => Box::new(&packed[..]) as Box<dyn Read>,
                Some("zlib") => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
                Some("gzip") => Box::new(flate2::read::GzDecoder::new(&packed[..])),
                Some("zstd") => Box::new(
                    ruzstd::decoding::StreamingDecoder::new(&packed[..]).map_err(|error| damaged(&error))?,
                ),
                Some(other) => {
                    return Err(data
                        .place
                        .error(format!("the compression {} is not supported", quoted(other))));
                }
            });
            let mut bytes = [0; 4];
            loop {
                match stream.read_exact(&mut bytes) {
                    Ok(()) => take(u32::from_le_bytes(bytes))?,
                    Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => break,
                    Err(error) => return Err(damaged(&error)),
                }
            }
        }
        Some(other) => {
            return Err(data.place.error(format!("the encoding {} is not supported", quoted(other))));
        }
    }
    if count == width * height {
        Ok(())
    } else {
        Err(damaged(&format_args!("there are {count}, not {width} by {height}")))
    }
}
