//! The CSV of places, with a row whenever an entity is spawned or its place changes.

use std::borrow::Cow;
use std::io::{self, Write};

use ninegrid::{Entity, Tick};

use crate::session::Names;

#[derive(Default)]
pub struct PositionLog {
    /// By tag.
    last_written: Vec<Option<Entity>>,
}

/// A name as a cell that stays one piece of text. A spreadsheet would run one that starts like a
/// formula, and in some countries split one at a semicolon, which a CSV writer leaves unquoted.
fn cell(name: &str) -> Cow<'_, str> {
    let formula = name.starts_with(['\t', '\r']) || name.trim_start().starts_with(['=', '+', '-', '@']);
    let text: Cow<str> = if formula { format!("'{name}").into() } else { name.into() };
    if text.contains([',', ';', '"', '\t', '\r', '\n']) {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text
    }
}

impl PositionLog {
    pub const HEADER: &str = "tick,name,map,x,y\n";

    pub fn write(&mut self, out: &mut impl Write, tick: &Tick, names: &Names) -> io::Result<()> {
        for entity in tick.snapshot().entities() {
            let tag = entity.tag as usize;
            if tag >= self.last_written.len() {
                self.last_written.resize(tag + 1, None);
            }
            if self.last_written[tag].replace(entity) != Some(entity) {
                let (name, map, [x, y]) =
                    (cell(names.of(entity.tag)), cell(names.of_map(entity.map)), entity.position);
                writeln!(out, "{},{name},{map},{x},{y}", tick.number())?;
            }
        }
        Ok(())
    }
}
