//! The engine's limits, and the checks that name them.

use crate::each::Each;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Point;

pub(crate) const MAX_COORDINATE: f32 = 1_048_576.0;
pub(crate) const MAX_ENTITIES: usize = 16_000_000;
/// Above [`MAX_ENTITIES`], since a row that was left is taken until its tick is over.
pub(crate) const MAX_ROWS: usize = (1 << 24) - 64;
pub(crate) const MAX_MAPS: usize = 65_535;
/// The most attachments from a child to the one that carries them all.
pub(crate) const MAX_NESTING: usize = 8;
pub(crate) const DATA_SLOTS: u8 = 8;
/// In bytes.
pub(crate) const MAX_DATA: usize = 1024;
pub(crate) const MAX_MESSAGE: usize = 4096;
/// With that, every place is a whole number of 31 bits.
pub(crate) const FINEST_PRECISION: f32 = 1.0 / 1024.0;
const MAX_SQUARES_ALONG_AXIS: f64 = (1 << 24) as f64;

#[cold]
pub(crate) fn past_limit(setting: &'static str, message: String) -> Error {
    Error::new(ErrorKind::Limit, message).about(setting)
}

#[inline]
pub(crate) fn coordinate(setting: &'static str, value: f32) -> Result<()> {
    if value.abs() <= MAX_COORDINATE { Ok(()) } else { Err(no_coordinate(setting, value)) }
}

#[cold]
fn no_coordinate(setting: &'static str, value: f32) -> Error {
    if !value.is_finite() {
        return Error::invalid(setting, format_args!("must be a finite number, not {value}"));
    }
    past_limit(setting, format!("{setting} is {value:?}, past the limit of {MAX_COORDINATE}"))
}

pub(crate) fn optional_coordinate(setting: &'static str, value: Option<f32>) -> Result<()> {
    coordinate(setting, value.unwrap_or(0.0))
}

#[inline]
pub(crate) fn point(setting: &'static str, [x, y]: Point) -> Result<()> {
    coordinate(setting, x)?;
    coordinate(setting, y)
}

#[inline]
pub(crate) fn length(setting: &'static str, value: f32) -> Result<()> {
    coordinate(setting, value)?;
    if value < 0.0 {
        return Err(Error::invalid(setting, format_args!("must not be negative, but is {value}")));
    }
    Ok(())
}

pub(crate) fn size(setting: &'static str, value: f32) -> Result<()> {
    coordinate(setting, value)?;
    if value <= 0.0 {
        return Err(Error::invalid(setting, format_args!("must be above 0, but is {value}")));
    }
    Ok(())
}

pub(crate) fn up_to(setting: &'static str, value: f32, most: f32) -> Result<()> {
    if (0.0..=most).contains(&value) {
        return Ok(());
    }
    Err(Error::invalid(setting, format_args!("must be from 0 to {most}, not {value}")))
}

pub(crate) fn seconds(setting: &'static str, value: f64) -> Result<()> {
    if value >= 0.0 {
        return Ok(());
    }
    Err(Error::invalid(setting, format_args!("must be 0 or more seconds, not {value}")))
}

/// How many squares of `side` cover a map of `extent`, on each axis.
pub(crate) fn squares(setting: &'static str, side: f32, extent: Point) -> Result<[i32; 2]> {
    size(setting, side)?;
    let counts = extent.each(|length| (f64::from(length) / f64::from(side)).ceil());
    if counts[0].max(counts[1]) > MAX_SQUARES_ALONG_AXIS {
        return Err(past_limit(
            setting,
            format!(
                "{setting} {side:?} cuts the map into more than the limit of \
                 {MAX_SQUARES_ALONG_AXIS} along one axis; raise it"
            ),
        ));
    }
    Ok(counts.each(|count| count as i32))
}

/// For a limit of which 0 means none.
#[inline(always)]
pub(crate) fn or_endless(limit: u32) -> u32 {
    if limit == 0 { u32::MAX } else { limit }
}
