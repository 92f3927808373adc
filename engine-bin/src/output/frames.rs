//! A tick's frames among its JSON Lines.

use std::io::{self, Write};

use ninegrid::Tick;

use crate::session::Names;

/// A line that says whose they are and how long, then their bytes as they are, and then an end of line. Nothing, if
/// there is no frame.
pub fn write_frames(out: &mut impl Write, tick: &Tick, names: &Names) -> io::Result<()> {
    let frames = Vec::from_iter(tick.frames().into_iter().flatten());
    if frames.is_empty() {
        return Ok(());
    }
    write!(out, r#"{{"tick":{},"event":"frames","to":"#, tick.number())?;
    serde_json::to_writer(
        &mut *out,
        &Vec::from_iter(frames.iter().map(|frame| names.of(frame.viewer.tag()))),
    )?;
    out.write_all(br#","sizes":"#)?;
    serde_json::to_writer(&mut *out, &Vec::from_iter(frames.iter().map(|frame| frame.bytes.len())))?;
    out.write_all(b"}\n")?;
    for frame in frames {
        out.write_all(frame.bytes)?;
    }
    out.write_all(b"\n")
}
