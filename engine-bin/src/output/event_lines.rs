//! Events as lines of JSON.

use std::io::{self, Write};

use ninegrid::Tick;

use super::event::{Event, events};
use crate::session::Names;

/// Frames take the place of creates and deletes, if the engine writes them.
pub fn events_beside_frames(tick: &Tick) -> impl Iterator<Item = Event> {
    let has_frames = tick.frames().is_ok();
    events(tick).filter(move |event| !(has_frames && matches!(event.name, "appear" | "disappear")))
}

/// One JSON object a line, and then any frames.
pub fn write_events(out: &mut impl Write, tick: &Tick, names: &Names) -> io::Result<()> {
    for event in events_beside_frames(tick) {
        event.write(out, tick.number(), names)?;
    }
    super::write_frames(out, tick, names)
}

impl Event {
    pub fn write(&self, out: &mut impl Write, tick: u64, names: &Names) -> io::Result<()> {
        write!(out, r#"{{"tick":{tick},"event":"{}","observer":"#, self.name)?;
        serde_json::to_writer(&mut *out, names.of(self.observer))?;
        if let Some(subject) = self.subject {
            out.write_all(br#","subject":"#)?;
            serde_json::to_writer(&mut *out, names.of(subject))?;
        }
        if let Some(reason) = self.reason {
            write!(out, r#","reason":"{reason}""#)?;
        }
        if let Some([x, y, z, facing]) = self.pose {
            write!(out, r#","at":[{x},{y}],"z":{z},"facing":{facing}"#)?;
        }
        writeln!(out, "}}")
    }
}
