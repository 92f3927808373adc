//! Grids of heights, from a scenario, a text file, a grey PNG or a raw heightmap.

use std::sync::Arc;

use png::{BitDepth, Decoder, Limits, Transformations};

use super::keys::Shape;
use super::node::{Node, narrow};
use super::numbers::Notation;
use super::problem::{Problem, Source};
use super::records::{records, trimmed};

const MOST_HEIGHTS: usize = 1 << 26;

/// How many columns there are, and the heights row by row.
pub type Grid = (usize, Vec<f32>);

/// The rows must be lists of numbers.
pub fn of_rows(rows: &[Node]) -> Result<Grid, Problem> {
    let columns = rows.first().map_or(0, |row| row.items().len());
    match rows.iter().find(|row| row.items().len() != columns) {
        Some(row) => Err(row
            .place
            .error(format!("this row has {} heights, and the first has {columns}", row.items().len()))),
        None => {
            Ok((columns, rows.iter().flat_map(Node::items).filter_map(Node::number).map(narrow).collect()))
        }
    }
}

pub fn of_text(source: &Arc<Source>) -> Result<Grid, Problem> {
    let separator =
        [b';', b'\t', b','].into_iter().find(|it| source.text.as_bytes().contains(it)).unwrap_or(b' ');
    let (mut notation, mut grid, mut outcome) = (Notation::new(separator == b';'), (0, Vec::new()), Ok(()));
    records(&source.text, 0, separator, |record, _| {
        record.iter().for_each(|cell| notation.observe(trimmed(cell)));
        true
    });
    records(&source.text, 0, separator, |record, span| {
        let (place, before) = (source.at(span), grid.1.len());
        let mut cells =
            Vec::from_iter(record.iter().map(trimmed).filter(|cell| separator != b' ' || !cell.is_empty()));
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        outcome = cells.into_iter().try_for_each(|cell| {
            grid.1.extend(notation.value(cell, "heights", Shape::Number, &place)?.number().map(narrow));
            Ok(())
        });
        let count = grid.1.len() - before;
        grid.0 = if before == 0 { count } else { grid.0 };
        if outcome.is_ok() && count != grid.0 && count > 0 {
            outcome = Err(place.error(format!("this row has {count} heights, and the first has {}", grid.0)));
        }
        outcome.is_ok()
    });
    outcome.map(|()| grid)
}

/// A square of 16-bit or 8-bit samples with no header, as terrain editors export it. They count as a PNG's do.
pub fn of_raw(bytes: &[u8]) -> Result<Grid, String> {
    // Twice a square is never a square, so the size tells the two apart.
    let is_wide = 2 * (bytes.len() / 2).isqrt().pow(2) == bytes.len();
    let count = if is_wide { bytes.len() / 2 } else { bytes.len() };
    let side = count.isqrt();
    if side * side != count || side < 2 {
        return Err(format!(
            "{} bytes are no square of 16-bit or 8-bit heights; export a heightmap of another shape as a grey PNG",
            bytes.len()
        ));
    }
    if count > MOST_HEIGHTS {
        return Err("the heightmap passes the limit of 8,192 by 8,192 heights".into());
    }
    if !is_wide {
        return Ok((side, bytes.iter().map(|&sample| sample.into()).collect()));
    }
    // Some editors put the high byte first. Read the wrong way, any land is noise.
    let samples = bytes.as_chunks().0;
    let roughness = |read: fn([u8; 2]) -> u16| {
        samples.windows(2).map(|pair| u64::from(read(pair[0]).abs_diff(read(pair[1])))).sum::<u64>()
            / count as u64
    };
    let usual = roughness(u16::from_le_bytes);
    let is_swapped = side >= 16 && usual > 4096 && 4 * roughness(u16::from_be_bytes) < usual;
    let read = if is_swapped { u16::from_be_bytes } else { u16::from_le_bytes };
    Ok((side, samples.iter().map(|&sample| f32::from(read(sample)) / 257.0).collect()))
}

/// Black is 0 and white is 255, however many bits there are.
pub fn of_png(bytes: &[u8]) -> Result<Grid, String> {
    let damaged = |error| format!("the PNG cannot be read: {error}");
    let mut decoder =
        Decoder::new_with_limits(std::io::Cursor::new(bytes), Limits { bytes: 8 * MOST_HEIGHTS });
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let (width, height) = reader.info().size();
    let fits = u64::from(width) * u64::from(height) <= MOST_HEIGHTS as u64;
    let size = if fits { reader.output_buffer_size() } else { None };
    let mut pixels = vec![0; size.ok_or("the PNG passes the limit of 8,192 by 8,192 heights")?];
    let frame = reader.next_frame(&mut pixels).map_err(damaged)?;
    let (depth, samples) =
        (if frame.bit_depth == BitDepth::Sixteen { 2 } else { 1 }, frame.color_type.samples());
    let grey = |(index, pixel): (u32, &[u8])| match pixel
        .chunks(depth)
        .take(if samples < 3 { 1 } else { 3 })
        .all(|it| it == &pixel[..depth])
    {
        true => Ok(f32::from(u16::from_be_bytes([pixel[0], pixel[depth - 1]])) / 257.0),
        false => Err(format!(
            "the pixel at {:?} has a colour; heights need a grey picture",
            [index % width, index / width]
        )),
    };
    Ok((
        width as usize,
        (0..)
            .zip(pixels[..frame.buffer_size()].chunks(depth * samples))
            .map(grey)
            .collect::<Result<_, _>>()?,
    ))
}
