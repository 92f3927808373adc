//! The CSV of places, with a row whenever an entity is spawned or its place changes.

use std::borrow::Cow;
use std::io::{self, Write};

use ninegrid::{EntityId, MapId, Tick};

use crate::session::Names;

pub struct PositionLog {
    with_z: bool,
    /// By tag.
    last_written: Vec<Option<Row>>,
}

type Row = (EntityId, MapId, [f32; 2], Option<f32>);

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
    pub fn new(with_z: bool) -> Self {
        Self { with_z, last_written: Vec::new() }
    }

    pub fn header(&self) -> &'static str {
        if self.with_z { "tick,name,map,x,y,z\n" } else { "tick,name,map,x,y\n" }
    }

    pub fn write(&mut self, out: &mut impl Write, tick: &Tick, names: &Names) -> io::Result<()> {
        for entity in tick.snapshot().entities() {
            let tag = entity.tag as usize;
            if tag >= self.last_written.len() {
                self.last_written.resize(tag + 1, None);
            }
            let row @ (.., z) = (entity.id, entity.map, entity.position, self.with_z.then_some(entity.z));
            if self.last_written[tag].replace(row) != Some(row) {
                let z = z.map(|z| format!(",{z}")).unwrap_or_default();
                let (name, map, [x, y]) =
                    (cell(names.of(entity.tag)), cell(names.of_map(entity.map)), entity.position);
                writeln!(out, "{},{name},{map},{x},{y}{z}", tick.number())?;
            }
        }
        Ok(())
    }
}
